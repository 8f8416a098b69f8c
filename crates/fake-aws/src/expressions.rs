//! The `rate`, `cron` and `at` expressions of EventBridge's rules and of Scheduler.

use std::{ops::RangeInclusive, sync::LazyLock};

use regex::Regex;

use crate::constraint::whole;

const MONTHS: &str = "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC";
const WEEKDAYS: &str = "SUN MON TUE WED THU FRI SAT";

static RATE: LazyLock<Regex> =
    LazyLock::new(|| whole(r"rate\(([1-9]\d*) (?:minute|hour|day)(s?)\)"));
static AT: LazyLock<Regex> = LazyLock::new(|| {
    whole(r"at\(\d{4}-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])T([01]\d|2[0-3]):[0-5]\d:[0-5]\d\)")
});

/// A rule's unit must be plural unless the number is 1, and a rule has no `at`.
pub fn suits_a_rule(expression: &str) -> bool {
    match RATE.captures(expression) {
        Some(parts) => (&parts[1] == "1") == parts[2].is_empty(),
        None => is_cron(expression),
    }
}

pub fn suits_a_schedule(expression: &str) -> bool {
    RATE.is_match(expression) || AT.is_match(expression) || is_cron(expression)
}

/// The last year of a `cron` expression, if it has an end.
pub fn last_year(expression: &str) -> Option<u32> {
    let [.., years] = cron_fields(expression)?;
    years.split([',', '-']).try_fold(0, |last, year| Some(last.max(year.parse().ok()?)))
}

fn cron_fields(expression: &str) -> Option<[&str; 6]> {
    let fields = expression.strip_prefix("cron(")?.strip_suffix(')')?;
    fields.split(' ').collect::<Vec<_>>().try_into().ok()
}

fn is_cron(expression: &str) -> bool {
    let Some([minutes, hours, days, months, weekdays, years]) = cron_fields(expression) else {
        return false;
    };
    // Exactly one of the two fields for the day is a question mark.
    let has_days = match (days, weekdays) {
        ("?", weekdays) => is_weekdays(weekdays),
        (days, "?") => is_days(days),
        _ => false,
    };
    has_days
        && is_list(minutes, &(0..=59), "")
        && is_list(hours, &(0..=23), "")
        && is_list(months, &(1..=12), MONTHS)
        && is_list(years, &(1970..=2199), "")
}

/// `L` is the last day of the month, and `W` the nearest weekday.
fn is_days(field: &str) -> bool {
    let is_day = |day| is_value(day, &(1..=31), "");
    matches!(field, "L" | "LW")
        || field.strip_suffix('W').or(field.strip_prefix("L-")).is_some_and(is_day)
        || is_list(field, &(1..=31), "")
}

/// `6L` is the last Friday of the month, and `6#3` the third.
fn is_weekdays(field: &str) -> bool {
    let is_weekday = |day| is_value(day, &(1..=7), WEEKDAYS);
    field == "L"
        || field.strip_suffix('L').is_some_and(is_weekday)
        || field
            .split_once('#')
            .is_some_and(|(day, n)| is_weekday(day) && is_value(n, &(1..=5), ""))
        || is_list(field, &(1..=7), WEEKDAYS)
}

/// Each item is `*`, a value or a range, and may have a step.
fn is_list(field: &str, range: &RangeInclusive<u32>, names: &str) -> bool {
    field.split(',').all(|item| {
        let (span, step) = item.split_once('/').unwrap_or((item, "1"));
        let is_span = span == "*" || span.splitn(2, '-').all(|end| is_value(end, range, names));
        is_span && is_value(step, &(0..=*range.end() + 1), "")
    })
}

fn is_value(word: &str, range: &RangeInclusive<u32>, names: &str) -> bool {
    names.split_whitespace().any(|name| name.eq_ignore_ascii_case(word))
        || word.parse().is_ok_and(|number| range.contains(&number))
}
