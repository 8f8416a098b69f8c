//! What `--fail-on` looks for.

use super::lines::Totals;
use super::preview::{NoteType, Preview};

#[derive(Clone, Copy, clap::ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Concern {
    Blocked,
    Removal,
    Public,
    Widening,
}

impl Concern {
    pub fn applies_to(self, preview: &Preview) -> bool {
        let totals = Totals::of([preview]);
        match self {
            Self::Blocked => preview.notes.iter().any(|note| note.r#type == NoteType::Blocked),
            Self::Removal => totals.removals > 0,
            Self::Public => totals.public > 0,
            Self::Widening => totals.widenings > 0,
        }
    }
}
