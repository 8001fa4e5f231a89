//! Finds the machine's readers. A reader is the method that `pub` on a state's field, a child or a
//! named timer gives the machine.

use super::Model;
use crate::ids::{FieldId, FieldIds};
use crate::rust::{Attrs, Name, Token};
use fsm_chart::{MACHINE, NamedTimerId, NodeId};
use std::collections::BTreeMap;

/// The methods and constants that every machine may have, of its own or through a trait.
#[rustfmt::skip]
const GENERATED: [&str; 19] = [
    "new", "handle", "update", "advance", "reset", "stop", "into_parts", "from_parts", "change_state",
    "state", "is_in", "active", "next_timeout", "is_finished", "is_poisoned", "is_idle", "pass_time",
    "clone", "CHART",
];

/// A field, a child or a timer that has a reader. Several may share one reader.
pub struct Readable<'m> {
    pub name: &'m Name,
    pub vis: &'m [Token],
    pub attrs: &'m Attrs,
    pub state: NodeId,
    pub subject: Subject,
}

#[derive(Clone, Copy)]
pub enum Subject {
    /// A field, which may hold children.
    Field(FieldId),
    Timer(NamedTimerId),
}

impl Model {
    /// Returns a list for each reader, of everything that has the reader's name. The machine's own
    /// fields get no reader, since they are plain fields of its struct.
    pub fn readers(&self) -> Vec<Vec<Readable<'_>>> {
        let fields = FieldIds::new(self[MACHINE].fields.end, self.fields.len()).map(|id| {
            let super::Field { ref name, ref vis, ref attrs, state, .. } = self[id];
            Readable { name, vis, attrs, state, subject: Subject::Field(id) }
        });
        let timers = self.all_named_timers().map(|id| {
            let (super::NamedTimer { name, vis, .. }, transition) =
                (&self[id], &self[self[id].transition]);
            Readable {
                name,
                vis,
                attrs: &transition.attrs,
                state: transition.source,
                subject: Subject::Timer(id),
            }
        });
        let mut by_name: BTreeMap<&str, Vec<_>> = BTreeMap::new();
        for readable in fields.chain(timers).filter(|readable| !readable.vis.is_empty()) {
            by_name.entry(&readable.name.text).or_default().push(readable);
        }
        by_name.into_values().collect()
    }

    /// Whether a reader of this name would clash with what the machine has anyway.
    pub fn is_generated_method(&self, name: &str) -> bool {
        match name {
            "can" => self.options.can,
            "catch_up" => self.options.catch_up,
            "const_new" => self.options.const_new,
            "feed" => self.wants_feed(),
            "run" | "runner" => self.wants_runner(),
            _ => GENERATED.contains(&name) || name.starts_with("__"),
        }
    }
}
