//! The files on show. They are read again whenever the page asks, and compiled if they have changed.

use crate::charts::{Charts, Machine, Selection};
use crate::files::Places;
use crate::recording::Vocabulary;
use crate::source::{self, Source};
use anyhow::{Context, Result};
use fsm_chart::MACHINE;
use serde_json::{Value, json};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

pub struct Watched {
    selection: Selection,
    places: Places,
    /// A hash of the files that have charts.
    version: u64,
    machines: Vec<Shown>,
    /// Each machine's vocabulary from when it was last sound, under its label. A log goes on while
    /// its chart is being edited.
    vocabularies: Vec<(String, Arc<Vocabulary>)>,
    problems: String,
}

/// A machine that the page can list.
pub struct Shown {
    /// Such as `Door in src/front.rs`.
    pub label: String,
    pub machine: Machine,
    pub source: Rc<Source>,
}

impl Shown {
    /// The machine's name as it is in the chart.
    pub fn name(&self) -> &str {
        &self.machine.model.name(MACHINE).text
    }
}

impl Watched {
    pub fn new(selection: Selection) -> Result<Self> {
        let (places, (machines, vocabularies, problems)) =
            (selection.places()?, Default::default());
        // Later on, a file may be missing for a moment. Now that is a mistake in the command.
        places.files()?;
        let mut watched = Self { selection, places, version: 0, machines, vocabularies, problems };
        watched.refresh();
        Ok(watched)
    }

    /// Reads the files again, and says whether anything has changed.
    pub fn refresh(&mut self) -> bool {
        let (mut sources, mut problems) = (Vec::new(), String::new());
        let files = self.places.files().inspect_err(|error| problems += &source::describe(error));
        for path in files.unwrap_or_default() {
            match Source::read(&path) {
                Ok(source) => sources.extend(source.may_have_charts().then_some(source)),
                Err(error) => problems += &source::describe(&error),
            }
        }
        let mut hasher = DefaultHasher::new();
        (&sources, &problems).hash(&mut hasher);
        if std::mem::replace(&mut self.version, hasher.finish()) == self.version {
            return false;
        }
        (self.machines, self.problems) = (Vec::new(), problems);
        // Otherwise `proc_macro2` would keep every text that it has ever read.
        proc_macro2::extra::invalidate_current_thread_spans();
        for (charts, source) in self.selection.read(&sources).into_iter().zip(sources) {
            match charts {
                Ok(charts) => self.add(Rc::new(source), charts),
                Err(error) => self.problems += &error.0,
            }
        }
        let sound = self.machines.iter().filter(|shown| shown.machine.is_sound);
        let fresh =
            Vec::from_iter(sound.map(|shown| {
                (shown.label.clone(), Arc::new(Vocabulary::of(&shown.machine.model)))
            }));
        self.vocabularies.retain(|(old, _)| fresh.iter().all(|(new, _)| new != old));
        self.vocabularies.splice(..0, fresh);
        true
    }

    fn add(&mut self, source: Rc<Source>, charts: Charts) {
        self.problems.extend(charts.found().map(|found| source.show(found)));
        self.problems.extend(charts.notes(&source));
        for machine in charts.machines {
            let label = format!("{} in {}", machine.name, source.path.display());
            self.machines.push(Shown { label, machine, source: source.clone() });
        }
    }

    pub fn summary(&self, is_following: bool) -> Value {
        let machines = self.machines.iter().map(|shown| {
            let file = shown.source.path.to_string_lossy();
            json!({ "label": shown.label, "name": shown.name(), "file": file, "isSound": shown.machine.is_sound })
        });
        json!({
            "version": self.version.to_string(),
            "machines": Vec::from_iter(machines),
            "problems": self.problems,
            "isFollowing": is_following,
        })
    }

    pub fn sound(&self, label: &str) -> Result<&Shown> {
        let found =
            self.machines.iter().find(|shown| shown.label == label && shown.machine.is_sound);
        found.context("that machine can't be shown now")
    }

    /// The machine of this name. Of several, it is the one nearest to this other machine.
    pub fn named(&self, name: &str, near: &Shown) -> Option<&Shown> {
        let all = self.machines.iter().filter(|shown| shown.name() == name);
        all.min_by_key(|shown| {
            (
                shown.source.path != near.source.path,
                shown.source.path.parent() != near.source.path.parent(),
            )
        })
    }

    /// All vocabularies, with the one that has the label `first` in front. Those of machines that
    /// are gone are included only while a file has a mistake.
    pub fn vocabularies(&self, first: &str) -> Vec<Arc<Vocabulary>> {
        let is_there = |label: &str| {
            !self.problems.is_empty() || self.machines.is_empty() || self.sound(label).is_ok()
        };
        let mut all = Vec::from_iter(self.vocabularies.iter().filter(|(label, _)| is_there(label)));
        all.sort_by_key(|(label, _)| label != first);
        all.into_iter().map(|(_, vocabulary)| vocabulary.clone()).collect()
    }

    /// The label and the vocabulary for a recorded machine. Of several with its name, it is one that has
    /// the active states, and if possible the one on show.
    pub fn recorded(&self, name: &str, active: &str, on_show: &str) -> Option<(&str, &Vocabulary)> {
        let all = self.vocabularies.iter().filter(|(_, vocabulary)| vocabulary.name == name);
        let best = all.min_by_key(|(label, vocabulary)| {
            (vocabulary.active(active).any(|state| state.is_none()), label != on_show)
        });
        best.map(|(label, vocabulary)| (label.as_str(), vocabulary.as_ref()))
    }
}
