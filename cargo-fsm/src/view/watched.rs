//! The files on show. They are read again whenever the page asks, and compiled if they have changed.

use crate::charts::{Charts, Machine, Selection};
use crate::files::Places;
use crate::source::{self, Source};
use anyhow::Result;
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};

pub struct Watched<'w> {
    selection: &'w Selection,
    places: Places,
    /// A hash of the files that have charts.
    version: u64,
    /// Each under its label.
    machines: Vec<(String, Machine)>,
    problems: String,
}

impl<'w> Watched<'w> {
    pub fn new(selection: &'w Selection) -> Result<Self> {
        let (places, machines, problems) = (selection.places()?, Vec::new(), String::new());
        let mut own = Self { selection, places, version: 0, machines, problems };
        own.refresh()?;
        Ok(own)
    }

    pub fn refresh(&mut self) -> Result<()> {
        let (mut sources, mut problems) = (Vec::new(), String::new());
        for path in self.places.files()? {
            match Source::read(&path) {
                Ok(source) => sources.extend(source.may_have_charts().then_some(source)),
                Err(error) => problems += &source::describe(&error),
            }
        }
        let mut hasher = DefaultHasher::new();
        (&sources, &problems).hash(&mut hasher);
        if std::mem::replace(&mut self.version, hasher.finish()) == self.version {
            return Ok(());
        }
        (self.machines, self.problems) = (Vec::new(), problems);
        // It would else keep every text that it has ever read.
        proc_macro2::extra::invalidate_current_thread_spans();
        for (source, charts) in sources.iter().zip(self.selection.read(&sources)) {
            match charts {
                Ok(charts) => self.add(source, charts),
                Err(error) => self.problems += &error.0,
            }
        }
        Ok(())
    }

    fn add(&mut self, source: &Source, charts: Charts) {
        self.problems.extend(charts.found().map(|found| source.show(found)));
        self.problems.extend(charts.notes(source));
        for machine in charts.machines {
            self.machines.push((format!("{} in {}", machine.name, source.path.display()), machine));
        }
    }

    pub fn summary(&self) -> Value {
        let machines = self
            .machines
            .iter()
            .map(|(label, own)| json!({ "label": label, "isSound": own.is_sound }));
        json!({ "version": self.version.to_string(), "machines": Vec::from_iter(machines), "problems": self.problems })
    }

    pub fn machine(&self, label: &str) -> Option<&Machine> {
        self.machines.iter().find(|own| own.0 == label && own.1.is_sound).map(|own| &own.1)
    }
}
