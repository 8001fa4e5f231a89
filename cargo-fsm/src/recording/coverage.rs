//! What a recording has reached, also in the steps that it has dropped since.

use super::{Kind, Report, Vocabulary};
use fsm_chart::{BranchId, MACHINE, NodeId, Tree};
use std::collections::{BTreeSet, HashMap, HashSet};

/// The most memory that coverage may use. Real charts need far less.
const MOST_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct Coverage {
    /// By the machine's name.
    machines: HashMap<String, Reached>,
    bytes: usize,
    /// Whether states or transitions may have been reached unnoticed.
    has_gaps: bool,
}

#[derive(Default)]
struct Reached {
    /// The names of states, and the lines of transitions.
    texts: HashSet<String>,
    /// Whether the log has any polled step of this machine. A log may leave them all out.
    has_polled_steps: bool,
}

impl Coverage {
    pub(super) fn note(&mut self, machine: &str, report: &Report<'_>, has_moved: bool) {
        // A run shows only where each call ends.
        self.has_gaps |= report.kind == Kind::Move || self.bytes > MOST_BYTES;
        if self.has_gaps {
            return;
        }
        let reached = self.machines.entry(machine.to_owned()).or_insert_with(|| {
            self.bytes += machine.len() + size_of::<Reached>();
            Reached::default()
        });
        reached.has_polled_steps |= report.is_polled;
        let states = report.active.split_terminator(',').filter(|_| has_moved);
        for text in states.chain((report.kind == Kind::Transition).then_some(report.line)) {
            if !reached.texts.contains(text) {
                self.bytes += text.len() + size_of::<String>();
                reached.texts.insert(text.to_owned());
            }
        }
    }

    /// Whether the chart has all the states and transitions that its machine has reached.
    pub fn fits(&self, machine: &Vocabulary) -> bool {
        let is_known =
            |text: &String| machine.state(text).is_some() || machine.lines.contains_key(text);
        self.machines.get(&machine.name).is_none_or(|reached| reached.texts.iter().all(is_known))
    }

    /// What no instance of this machine has reached, unless the recording can't tell. Transitions that
    /// print the same line count as reached together.
    pub fn unreached(&self, machine: &Vocabulary) -> Option<(Vec<NodeId>, BTreeSet<BranchId>)> {
        let reached = self.machines.get(&machine.name).filter(|_| !self.has_gaps)?;
        let is_unreached = |state: &NodeId| !reached.texts.contains(machine.state_name(*state));
        let (mut taken, mut others) = (BTreeSet::new(), BTreeSet::new());
        for (line, meaning) in
            machine.lines.iter().filter(|(_, meaning)| meaning.kind == Kind::Transition)
        {
            let may_be_taken =
                reached.texts.contains(line) || meaning.is_polled && !reached.has_polled_steps;
            if may_be_taken { &mut taken } else { &mut others }.extend(&meaning.branches);
        }
        Some((machine.tree.below(MACHINE).filter(is_unreached).collect(), &others - &taken))
    }
}
