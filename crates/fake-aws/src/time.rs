//! Timestamps as AWS spells them.

use std::time::{SystemTime, UNIX_EPOCH};

/// `2026-01-31T12:00:00.000` in UTC. The services differ in how they write the zone after it.
pub fn timestamp(time: SystemTime) -> String {
    let since_epoch = time.duration_since(UNIX_EPOCH).unwrap();
    let seconds = since_epoch.as_secs();
    let (mut year, mut month, mut day) = (1970, 1, seconds / 86_400);
    while day >= days_in(year, month) {
        day -= days_in(year, month);
        year += month / 12;
        month = month % 12 + 1;
    }
    format!(
        "{year}-{month:02}-{:02}T{:02}:{:02}:{:02}.{:03}",
        day + 1,
        seconds / 3600 % 24,
        seconds / 60 % 60,
        seconds % 60,
        since_epoch.subsec_millis(),
    )
}

/// Seconds since 1970, as the JSON protocols spell a member of type timestamp.
pub fn epoch_seconds(time: SystemTime) -> f64 {
    let seconds = time.duration_since(UNIX_EPOCH).unwrap().as_secs_f64();
    (seconds * 1000.0).floor() / 1000.0
}

fn days_in(year: u64, month: u64) -> u64 {
    let leap = year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
    match month {
        2 => 28 + u64::from(leap),
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}
