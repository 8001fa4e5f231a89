//! The files on show. They are read again whenever the page asks, and compiled if they have changed.

use crate::charts::{Machine, Selection};
use crate::package;
use crate::source::{self, Source};
use anyhow::Result;
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};

pub struct Watched<'w> {
    selection: &'w Selection,
    /// A hash of the files that have charts.
    version: u64,
    /// Each under its label.
    machines: Vec<(String, Machine)>,
    problems: String,
}

impl<'w> Watched<'w> {
    pub fn new(selection: &'w Selection) -> Result<Self> {
        let mut own = Self { selection, version: 0, machines: Vec::new(), problems: String::new() };
        own.refresh()?;
        Ok(own)
    }

    pub fn refresh(&mut self) -> Result<()> {
        let (mut sources, mut problems) = (Vec::new(), String::new());
        for path in package::files(&self.selection.paths)? {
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
        sources.iter().for_each(|source| self.add(source));
        Ok(())
    }

    fn add(&mut self, source: &Source) {
        let charts = match self.selection.read(source) {
            Ok(charts) => charts,
            Err(error) => return self.problems += &error.0,
        };
        self.problems.extend(charts.found().map(|found| source.show(found)));
        self.problems.extend(charts.notes(source));
        for machine in charts.machines {
            let label = format!("{} in {}", machine.name(), source.path.display());
            let namesakes = self.machines.iter().filter(|own| own.0.starts_with(&label)).count();
            self.machines.push((
                if namesakes > 0 { format!("{label} ({})", namesakes + 1) } else { label },
                machine,
            ));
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
