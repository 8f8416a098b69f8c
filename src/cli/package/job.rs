//! A *job* is one zip to make, for all the objects that have its recipe.

use std::collections::{BTreeSet, HashMap};

use crate::cli::output::tell;
use crate::manifest::Document;
use crate::model::problem::listing;
use crate::package::{Entry, Recipe};

pub struct Job {
    pub recipe: Recipe,
    pub entries: BTreeSet<Entry>,
    /// Their positions in the input.
    pub objects: Vec<usize>,
    names: Vec<String>,
}

impl Job {
    pub fn title(&self) -> String {
        listing(&self.names)
    }
}

/// Returns the jobs in the order of the input. If an object has none, it says why and returns
/// `None`.
pub fn all(documents: &[Document]) -> Option<Vec<Job>> {
    let mut jobs = HashMap::new();
    let mut is_sound = true;
    for (position, document) in documents.iter().enumerate() {
        let Some(source) = document.source() else { continue };
        let recipe = match Recipe::of(document, &source) {
            Ok(recipe) => recipe,
            Err(error) => {
                tell(format!("error: {}: {}: {error:#}", document.place(), name(document)));
                is_sound = false;
                continue;
            }
        };
        let job = jobs.entry(recipe.clone()).or_insert_with(|| Job {
            recipe,
            entries: BTreeSet::new(),
            objects: Vec::new(),
            names: Vec::new(),
        });
        job.entries.extend(Entry::of(document));
        job.objects.push(position);
        job.names.push(name(document));
    }
    let mut jobs: Vec<_> = jobs.into_values().collect();
    jobs.sort_by_key(|job| job.objects.first().copied());
    is_sound.then_some(jobs)
}

/// Returns the name as kubectl prints it.
pub fn name(document: &Document) -> String {
    format!("{}/{}", document.kind().to_lowercase(), document.name())
}
