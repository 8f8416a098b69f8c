//! Columns and ages, as kubectl prints them.

use console::{Alignment, measure_text_width, pad_str};
use k8s_openapi::jiff::SignedDuration;

/// Lays out rows whose cells are printable already, and may have colours.
pub fn table<const COLUMNS: usize>(rows: &[[String; COLUMNS]]) -> String {
    let mut widths = [0; COLUMNS];
    for row in rows {
        for (width, cell) in widths.iter_mut().zip(row) {
            *width = measure_text_width(cell).max(*width);
        }
    }
    let mut text = String::new();
    for row in rows {
        let cells =
            row.iter().zip(widths).map(|(it, width)| pad_str(it, width, Alignment::Left, None));
        text.extend([cells.collect::<Vec<_>>().join("   ").trim_end(), "\n"]);
    }
    text
}

pub fn short_duration(duration: SignedDuration) -> String {
    match duration.as_secs().max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..600 => format!("{}m{}s", seconds / 60, seconds % 60),
        seconds @ ..10_800 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
