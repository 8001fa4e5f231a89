//! The lines of a `trace` block, with anything that a logger has put around them.
//!
//! Such a line doesn't say whose step it is. If several machines could have printed it, their
//! active states decide. If those don't, the machine that printed the last line is chosen.

use super::vocabulary::Meaning;
use super::{InstanceId, Key, Kind, Recording, Report, Vocabulary};
use aho_corasick::AhoCorasick;
use fsm_chart::{MACHINE, NodeId, Tree};
use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::sync::Arc;

/// A transition leaves far fewer states than this, so a longer row of exits isn't waited out.
const MOST_WAITING: usize = 256;

pub struct Reader {
    trackers: Vec<Tracker>,
    /// Finds the lines of all the machines. It is built on first use, since a log of JSON never
    /// needs it.
    finder: OnceCell<Option<AhoCorasick>>,
    last_chosen: Option<usize>,
    /// Exits that several machines could have printed. The line that follows them tells whose they are.
    waiting: Vec<Line>,
    /// The parent and the child's name, if the last line has started a child.
    starting: Option<(InstanceId, String)>,
}

/// A machine that may have printed lines, and the states that its lines have left it in.
struct Tracker {
    machine: Arc<Vocabulary>,
    /// The active states. They include the machine itself, from its first line until it exits.
    active: BTreeSet<NodeId>,
    /// Whether the machine's start was seen, so that all its active states are known.
    is_known: bool,
}

struct Line {
    step: String,
    /// The indices of the machines that could have printed the line.
    candidates: Vec<usize>,
}

impl Reader {
    pub fn new(machines: Vec<Arc<Vocabulary>>) -> Self {
        let tracker = |machine| Tracker { machine, active: BTreeSet::new(), is_known: false };
        let trackers = machines.into_iter().map(tracker).collect();
        Self {
            trackers,
            finder: OnceCell::new(),
            last_chosen: None,
            waiting: Vec::new(),
            starting: None,
        }
    }

    /// Goes on with edited charts.
    pub fn replace_machines(&mut self, machines: Vec<Arc<Vocabulary>>, recording: &mut Recording) {
        self.settle_exits(None, recording);
        let earlier = std::mem::replace(self, Self::new(machines)).trackers;
        for tracker in &mut self.trackers {
            let Some(old) = earlier.iter().find(|old| old.machine.name == tracker.machine.name)
            else {
                continue;
            };
            let states = old
                .active
                .iter()
                .filter_map(|&state| tracker.machine.state(old.machine.state_name(state)));
            Vec::from_iter(states).into_iter().for_each(|state| tracker.enter(state));
        }
    }

    /// Records the step in this text, and says whether there was one.
    pub fn line(&mut self, text: &str, recording: &mut Recording) -> bool {
        let Some(line) = self.find(text) else { return false };
        let kind = self.trackers[line.candidates[0]].meaning(&line).kind;
        if kind == Kind::Exit && line.candidates.len() > 1 && self.waiting.len() < MOST_WAITING {
            self.waiting.push(line);
            return true;
        }
        // An entry can only follow exits that are over. Any other line may be the one that explains them.
        if kind == Kind::Enter {
            self.settle_exits(None, recording);
        }
        let (tracker, rival) = self.choose(&line);
        self.settle_exits(Some(tracker), recording);
        self.record(
            &line,
            tracker,
            rival.filter(|_| matches!(kind, Kind::Transition | Kind::Guard)),
            recording,
        );
        true
    }

    /// Records the exits that wait. They most likely belong to the machine that printed the `next`
    /// line.
    pub fn settle_exits(&mut self, next: Option<usize>, recording: &mut Recording) {
        for line in std::mem::take(&mut self.waiting) {
            self.last_chosen = next.or(self.last_chosen);
            let (tracker, _) = self.choose(&line);
            self.record(&line, tracker, None, recording);
        }
    }

    /// Finds the first step in the text, and takes the longest match. A match must not begin or end
    /// within a word.
    fn find(&self, text: &str) -> Option<Line> {
        let all = || self.trackers.iter().flat_map(|tracker| tracker.machine.lines.keys());
        let finder = self.finder.get_or_init(|| AhoCorasick::new(all()).ok()).as_ref()?;
        let is_in_word = |letter: char| letter.is_alphanumeric() || letter == '_';
        let found = finder.find_overlapping_iter(text).map(|hit| hit.range());
        let whole = found.filter(|range| {
            !text[..range.start].ends_with(is_in_word) && !text[range.end..].starts_with(is_in_word)
        });
        let place = whole.min_by_key(|range| (range.start, Reverse(range.end)))?;
        let (step, around) = (&text[place.clone()], [&text[..place.start], &text[place.end..]]);
        let trackers = 0..self.trackers.len();
        let mut candidates = Vec::from_iter(
            trackers.filter(|&candidate| self.trackers[candidate].machine.lines.contains_key(step)),
        );
        let is_named = |&candidate: &usize| {
            let mut words = around.iter().flat_map(|text| text.split(|letter| !is_in_word(letter)));
            words.any(|word| word == self.trackers[candidate].machine.name)
        };
        if candidates.iter().any(is_named) {
            candidates.retain(is_named);
        }
        Some(Line { step: step.to_owned(), candidates })
    }

    /// The machine that most likely printed the line, and another that fits the line just as well.
    fn choose(&self, line: &Line) -> (usize, Option<usize>) {
        let fit = |candidate: usize| {
            let tracker = &self.trackers[candidate];
            (
                tracker.expects(tracker.meaning(line)),
                tracker.active.contains(&MACHINE),
                tracker.machine.is_traced,
            )
        };
        let mut ranked = line.candidates.clone();
        ranked.sort_by_key(|&candidate| {
            Reverse((fit(candidate), self.last_chosen == Some(candidate)))
        });
        (ranked[0], ranked.get(1).copied().filter(|&second| fit(second) == fit(ranked[0])))
    }

    fn record(
        &mut self,
        line: &Line,
        tracker: usize,
        rival: Option<usize>,
        recording: &mut Recording,
    ) {
        let rival = rival.map(|candidate| {
            format!("It may be a step of {} instead.", self.trackers[candidate].machine.name)
        });
        let chosen = &mut self.trackers[tracker];
        let (machine, key) = (chosen.machine.clone(), Key::Name(recording.texts.share("")));
        let (meaning, id) = (&machine.lines[&line.step], recording.instance(&machine.name, key));
        let starts = meaning.kind == Kind::Enter && meaning.state == MACHINE;
        if starts && chosen.active.contains(&MACHINE) {
            recording.remarks.insert(format!(
                "`{}` starts more than once. A `trace` doesn't tell instances apart, so they are shown as one; `#[fsm(tracing)]` does.",
                machine.name
            ));
        }
        if rival.is_some() {
            recording.remarks.insert("Some lines fit several machines. Put the machine's name into each line to tell them apart.".into());
        }
        if let Some((parent, child)) =
            self.starting.take().filter(|&(parent, _)| starts && parent != id)
        {
            recording.describe(id, Some(parent), &child, "");
        }
        self.starting = line
            .step
            .strip_prefix("start ")
            .filter(|_| meaning.kind == Kind::Start)
            .map(|child| (id, child.to_owned()));
        chosen.follow(meaning);
        self.last_chosen = Some(tracker);
        let report = Report {
            kind: meaning.kind,
            is_polled: meaning.is_polled,
            seconds: None,
            line: &line.step,
            active: &machine.active_text(chosen.active.iter().copied()),
            notes: &rival.unwrap_or_default(),
        };
        recording.push(id, &report);
    }
}

impl Tracker {
    fn meaning(&self, line: &Line) -> &Meaning {
        &self.machine.lines[&line.step]
    }

    /// Whether the step could come next. A machine whose start wasn't seen could be in any state.
    fn expects(&self, meaning: &Meaning) -> bool {
        let (tree, state) = (&self.machine.tree, meaning.state);
        let is_active = |state: NodeId| self.active.contains(&state);
        let has_active_child = |state: NodeId| tree.inner_states(state).any(is_active);
        let parent = tree.parent(state);
        match meaning.kind {
            _ if self.active.is_empty() => {
                !self.is_known || state == MACHINE && meaning.kind == Kind::Enter
            }
            Kind::Enter => {
                !is_active(state)
                    && is_active(parent)
                    && (tree.is_parallel(parent) || !has_active_child(parent))
            }
            Kind::Exit => is_active(state) && !has_active_child(state),
            // A transition's line comes after its exits, so its state may be gone, with nothing in its place.
            Kind::Transition => tree.outward(state).all(|state| {
                is_active(state) || tree.is_region(state) || !has_active_child(tree.parent(state))
            }),
            _ => is_active(state),
        }
    }

    fn follow(&mut self, meaning: &Meaning) {
        match meaning.kind {
            Kind::Enter if meaning.state == MACHINE => {
                (self.active, self.is_known) = ([MACHINE].into(), true)
            }
            Kind::Exit => {
                self.enter(meaning.state);
                self.active.retain(|&other| !self.machine.tree.holds(meaning.state, other));
            }
            Kind::Enter | Kind::Update | Kind::Guard => self.enter(meaning.state),
            _ => {}
        }
    }

    /// Makes a state active, and leaves whatever can't be active with it. A trace may start in the
    /// middle of a run, or lack lines.
    fn enter(&mut self, state: NodeId) {
        let tree = &self.machine.tree;
        self.active.retain(|&other| {
            tree.holds(other, state) || tree.holds(state, other) || tree.side_by_side(other, state)
        });
        self.active.extend(tree.outward(state));
    }
}
