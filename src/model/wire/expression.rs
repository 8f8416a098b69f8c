//! Schedule expressions, as far as their mistakes can be told without AWS.

use k8s_openapi::jiff::civil::DateTime;

/// The two services differ in what they take.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Scheduler,
    Rule,
}

/// The fields of a cron expression, each with its least and its greatest number.
const FIELDS: [(&str, u32, u32); 6] = [
    ("minute", 0, 59),
    ("hour", 0, 23),
    ("day of the month", 1, 31),
    ("month", 1, 12),
    ("day of the week, which starts with 1 for Sunday,", 1, 7),
    ("year", 1970, 2199),
];

/// Says what is wrong with an expression, and what to write instead.
pub fn mistake(expression: &str, dialect: Dialect) -> Option<String> {
    match expression.strip_suffix(')').and_then(|rest| rest.split_once('(')) {
        Some(("cron", fields)) => of_cron(fields),
        Some(("rate", rate)) => of_rate(rate, dialect),
        Some(("at", _)) if dialect == Dialect::Rule => {
            Some("a rule cannot run once: write this entry under schedules".into())
        }
        Some(("at", time)) => {
            let is_valid = time.parse::<DateTime>().is_ok_and(|parsed| parsed.to_string() == time);
            let cure = "at(…) takes a day that exists, and a time with no zone: write it like \
                        at(2030-01-31T12:00:00), and the zone in scheduleExpressionTimezone";
            (!is_valid).then(|| cure.into())
        }
        _ => Some("it is no expression: write it like cron(0 3 * * ? *) or rate(5 minutes)".into()),
    }
}

fn of_cron(text: &str) -> Option<String> {
    let fields: Vec<_> = text.split(' ').collect();
    let [_, _, day_of_month, _, day_of_week, _] = fields[..] else {
        return Some(
            "cron(…) has six fields, of which the last is the year: Unix's 0 3 * * * is \
             cron(0 3 * * ? *)"
                .into(),
        );
    };
    if (day_of_month == "?") == (day_of_week == "?") {
        return Some(
            "exactly one of the day of the month and the day of the week must be ?: write it \
             like cron(0 3 * * ? *) or cron(0 3 ? * MON *)"
                .into(),
        );
    }
    fields.iter().zip(FIELDS).find_map(|(field, (name, least, most))| {
        // What follows a '/' is a step, and what follows a '#' counts weeks.
        let items = field.split(',').filter_map(|item| item.split(['/', '#']).next());
        let mut numbers = items.flat_map(|item| item.split('-')).filter_map(|it| it.parse().ok());
        let number: u32 = numbers.find(|number| !(least..=most).contains(number))?;
        Some(format!("the {name} cannot be {number}: write {least} to {most}"))
    })
}

fn of_rate(text: &str, dialect: Dialect) -> Option<String> {
    let parts = text.split_once(' ').and_then(|(count, unit)| {
        let count = count.parse::<u32>().ok().filter(|count| *count > 0)?;
        let singular = unit.strip_suffix('s').unwrap_or(unit);
        ["minute", "hour", "day"].contains(&singular).then_some((count, unit, singular))
    });
    let Some((count, unit, singular)) = parts else {
        return Some(
            "a rate is a whole number of minutes, hours or days: write it like rate(5 minutes)"
                .into(),
        );
    };
    let right = if count == 1 { singular.to_owned() } else { format!("{singular}s") };
    (dialect == Dialect::Rule && unit != right)
        .then(|| format!("EventBridge minds the plural: write rate({count} {right})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_aws_takes_is_no_mistake() {
        for expression in [
            "cron(0 3 * * ? *)",
            "cron(0/15 8-17 ? * MON-FRI *)",
            "cron(15 10 ? * 6L 2030-2040)",
            "cron(0 9 ? JAN,JUL 2#1 *)",
            "cron(0 0 L * ? *)",
            "cron(*/90 * 15W * ? *)",
            "rate(1 minute)",
            "rate(12 hours)",
        ] {
            assert_eq!(mistake(expression, Dialect::Rule), None, "{expression}");
        }
        for expression in ["at(2020-02-29T23:59:00)", "rate(1 minutes)"] {
            assert_eq!(mistake(expression, Dialect::Scheduler), None, "{expression}");
        }
    }

    #[test]
    fn each_mistake_says_what_to_write() {
        for (expression, dialect, cure) in [
            ("0 3 * * *", Dialect::Scheduler, "cron(0 3 * * ? *)"),
            ("cron(0 3 * * *)", Dialect::Scheduler, "six fields"),
            ("cron(0 1 * * * *)", Dialect::Rule, "must be ?"),
            ("cron(0 24 * * ? *)", Dialect::Rule, "0 to 23"),
            ("cron(0 3 ? * 0-4 *)", Dialect::Rule, "1 for Sunday"),
            ("rate(10 seconds)", Dialect::Scheduler, "rate(5 minutes)"),
            ("rate(0 days)", Dialect::Scheduler, "rate(5 minutes)"),
            ("rate(1 minutes)", Dialect::Rule, "rate(1 minute)"),
            ("rate(10 minute)", Dialect::Rule, "rate(10 minutes)"),
            ("at(2030-01-31T12:00:00Z)", Dialect::Scheduler, "no zone"),
            ("at(2030-02-30T12:00:00)", Dialect::Scheduler, "at(2030-01-31T12:00:00)"),
            ("at(2030-01-31T12:00:00)", Dialect::Rule, "schedules"),
        ] {
            let said = mistake(expression, dialect).unwrap_or_default();
            assert!(said.contains(cure), "{expression}: {said}");
        }
    }
}
