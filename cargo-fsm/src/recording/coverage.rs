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

/// What no instance of a machine has reached.
pub struct Unreached {
    pub states: Vec<NodeId>,
    pub branches: BTreeSet<BranchId>,
    /// The states that have any of those inside them, which a fold would hide.
    pub around: BTreeSet<NodeId>,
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
    pub fn unreached(&self, machine: &Vocabulary) -> Option<Unreached> {
        let reached = self.machines.get(&machine.name).filter(|_| !self.has_gaps)?;
        let is_unreached = |state: &NodeId| !reached.texts.contains(machine.state_name(*state));
        let states = Vec::from_iter(machine.tree.below(MACHINE).filter(is_unreached));
        let (taken, others): (Vec<_>, Vec<_>) = (machine.lines.iter())
            .filter(|(_, meaning)| meaning.kind == Kind::Transition)
            .partition(|(line, meaning)| {
                reached.texts.contains(*line) || meaning.is_polled && !reached.has_polled_steps
            });
        let taken = BTreeSet::from_iter(taken.iter().flat_map(|(_, meaning)| &meaning.branches));
        let (mut branches, mut sources) = (BTreeSet::new(), Vec::new());
        for (_, meaning) in others {
            for &branch in meaning.branches.iter().filter(|branch| !taken.contains(branch)) {
                branches.insert(branch);
                sources.push(meaning.state);
            }
        }
        let around =
            states.iter().chain(&sources).flat_map(|&state| machine.tree.outward(state).skip(1));
        Some(Unreached { around: around.collect(), states, branches })
    }
}
