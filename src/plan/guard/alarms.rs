//! Judges a rollout by its alarms.

use k8s_openapi::jiff::Timestamp;

use crate::model::problem::{Problem, Reason};
use crate::model::rollout::{Cause, Verdict};
use crate::model::signals::Alarms;

#[derive(Debug, PartialEq)]
pub enum Judgement {
    Healthy,
    /// An alarm is missing or cannot be read. That never counts as fine.
    Unknown(Problem),
    /// The alarm with this name rings, or has rung.
    Rang(String),
}

impl Judgement {
    pub fn verdict(&self) -> Option<Verdict> {
        let Self::Rang(alarm) = self else { return None };
        Some(Cause::Alarm.because(format!("alarm {alarm} rang")))
    }
}

/// `began` is when the rollout reached its first step, if it has.
pub fn judge(names: &[String], began: Option<Timestamp>, alarms: &Alarms) -> Judgement {
    let mut judgement = Judgement::Healthy;
    for name in names {
        let problem = match alarms.as_ref().map(|alarms| alarms.get(name)) {
            Ok(Some(alarm)) if alarm.is_ringing => return Judgement::Rang(name.clone()),
            Ok(Some(alarm)) => match (began, &alarm.doubt) {
                (Some(_), _) if alarm.rang_at >= began => return Judgement::Rang(name.clone()),
                (Some(began), Some(doubt)) if alarm.may_have_rung_since(began) => doubt.clone(),
                _ => continue,
            },
            Ok(None) if name.starts_with("arn:") => Reason::DependencyMissing
                .because(format!("no alarm is called {name}: write its name, and not its ARN")),
            Ok(None) => Reason::DependencyMissing.because(format!(
                "alarm {name} does not exist: create it, or take it out of the spec"
            )),
            Err(problem) => problem.clone(),
        };
        if judgement == Judgement::Healthy {
            judgement = Judgement::Unknown(problem);
        }
    }
    judgement
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::signals::Alarm;

    #[test]
    fn only_a_ring_since_the_beginning_counts_and_no_other_alarm_can_hide_it() {
        let at = |second| Timestamp::from_second(second).ok();
        let cleared =
            |rang_at, doubt| Alarm { is_ringing: false, changed_at: at(20), rang_at, doubt };
        let unread = Reason::Throttled.because("no history");
        let alarms = Ok([
            ("rang".into(), cleared(at(10), None)),
            ("unread".into(), cleared(None, Some(unread.clone()))),
        ]
        .into());
        let judge = |names: &[&str], began| {
            judge(&names.iter().map(|name| (*name).into()).collect::<Vec<_>>(), began, &alarms)
        };

        assert_eq!(judge(&["missing", "unread", "rang"], at(10)), Judgement::Rang("rang".into()));
        assert_eq!(judge(&["rang", "unread"], at(11)), Judgement::Unknown(unread));
        assert_eq!(judge(&["rang", "unread"], at(21)), Judgement::Healthy);
        assert_eq!(judge(&["rang", "unread"], None), Judgement::Healthy);
        assert!(matches!(judge(&["missing"], None), Judgement::Unknown(_)));
    }
}
