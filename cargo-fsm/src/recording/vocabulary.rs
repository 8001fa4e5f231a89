//! Every line that a machine's steps can print, and what it means in the chart.
//!
//! The lines are those of `fsm_core::Step`. The browser tests hold the two against each other.

use super::{Kind, is_polled};
use fsm_chart::{BranchId, MACHINE, Node, NodeId, Tree};
use fsm_compiler::model::{EventType, Model};
use std::collections::HashMap;

const BLOCKS: [&str; 7] = ["enter", "exit", "update", "do", "guard", "try", "match"];

/// The lines and state names of one machine. Unlike a model, a vocabulary can go to the thread that
/// reads a log.
pub struct Vocabulary {
    pub name: String,
    pub tree: Vec<Node>,
    state_names: Vec<String>,
    states: HashMap<String, NodeId>,
    pub lines: HashMap<String, Meaning>,
    pub is_traced: bool,
}

/// What one line of a trace stands for.
pub struct Meaning {
    pub kind: Kind,
    pub is_polled: bool,
    /// The state that the line names first, or else the machine.
    pub state: NodeId,
    /// The branches that are taken, or that a guard says no to.
    pub branches: Vec<BranchId>,
}

impl Vocabulary {
    pub fn of(model: &Model) -> Self {
        let state_names = Vec::from_iter(model.states.iter().map(|state| state.name.text.clone()));
        let states =
            model.tree.below(MACHINE).map(|state| (state_names[state.index()].clone(), state));
        let mut vocabulary = Self {
            name: model.name(MACHINE).text.clone(),
            tree: model.tree.clone(),
            states: states.collect(),
            state_names,
            lines: HashMap::new(),
            is_traced: model.is_traced(),
        };
        vocabulary.add_states(model);
        vocabulary.add_transitions(model);
        vocabulary.add_names(model);
        vocabulary
    }

    pub fn state(&self, name: &str) -> Option<NodeId> {
        self.states.get(name).copied()
    }

    pub fn state_name(&self, state: NodeId) -> &str {
        &self.state_names[state.index()]
    }

    /// The states that a step's `active` names, with `None` for each that the chart lacks.
    pub fn active(&self, names: &str) -> impl Iterator<Item = Option<NodeId>> {
        names.split_terminator(',').map(|name| self.state(name))
    }

    /// Writes states as a step's `active` names them.
    pub(super) fn active_text(&self, states: impl IntoIterator<Item = NodeId>) -> String {
        let states = states.into_iter().filter(|&state| state != MACHINE);
        Vec::from_iter(states.map(|state| self.state_name(state))).join(",")
    }

    /// Adds a line. If a state has the same name as its machine, the line stands for the state.
    fn add(&mut self, line: String, kind: Kind, state: NodeId) -> &mut Meaning {
        let meaning =
            Meaning { kind, is_polled: is_polled(kind, "", false), state, branches: Vec::new() };
        self.lines.entry(line).and_modify(|meaning| meaning.state = state).or_insert(meaning)
    }

    fn add_states(&mut self, model: &Model) {
        for state in model.tree.states() {
            let name = model.name(state).text.as_str();
            for (word, kind) in
                [("enter", Kind::Enter), ("exit", Kind::Exit), ("update", Kind::Update)]
            {
                self.add(format!("{word} {name}"), kind, state);
            }
            let children = model[state]
                .children
                .map(|child| format!("child {}", model.child_name(child).text));
            for block in
                BLOCKS.map(String::from).into_iter().chain(children).filter(|_| model.is_fallible())
            {
                self.add(format!("{block} failed in {name}"), Kind::Fail, state);
            }
        }
    }

    fn add_transitions(&mut self, model: &Model) {
        for transition in model.all_transitions() {
            let declared = &model[transition];
            let (source, guard) = (&model.name(declared.source).text, model.refusal_text(declared));
            for trigger in model.trigger_texts(declared) {
                for (number, branch) in declared.branches.iter().enumerate() {
                    let taken = match branch.targets() {
                        [] => format!("{source} stays {trigger}"),
                        targets => format!("{source} -> {} {trigger}", model.target_text(targets)),
                    };
                    let refused = declared
                        .may_refuse()
                        .then(|| (format!("{source} {trigger} rejected by {guard}"), Kind::Guard));
                    for (line, kind) in refused.into_iter().chain([(taken, Kind::Transition)]) {
                        let meaning = self.add(line, kind, declared.source);
                        meaning.is_polled = is_polled(kind, &trigger, branch.target.is_some());
                        meaning.branches.push(BranchId { transition, number });
                    }
                }
            }
        }
    }

    /// The lines that name an event, an output, a child, a timer or a task.
    fn add_names(&mut self, model: &Model) {
        let mut add = |words: &[&str], kind: Kind, names: &[String]| {
            for (word, name) in
                words.iter().flat_map(|word| names.iter().map(move |name| (word, name)))
            {
                self.add(format!("{word} {name}"), kind, MACHINE);
            }
        };
        let names = |ty: &EventType, variants: Vec<String>| match ty {
            EventType::Foreign(ty) => vec![ty.text()],
            EventType::None | EventType::Declared { .. } => variants,
        };
        let events =
            names(&model.event_type, model.events.iter().map(|event| event.name.clone()).collect());
        add(&["unhandled", "rejected", "no room for", "drop"], Kind::Drop, &events);
        add(&["defer"], Kind::Other, &events);
        let outputs = model.outputs.iter().map(|variant| variant.name.text.clone());
        add(&["emit"], Kind::Emit, &names(&model.output_type, outputs.collect()));
        let children =
            Vec::from_iter(model.all_children().map(|child| model.child_name(child).text.clone()));
        add(&["start"], Kind::Start, &children);
        add(&["stop"], Kind::Other, &children);
        add(
            &["drop"],
            Kind::Drop,
            &Vec::from_iter(children.iter().map(|child| format!("{child}.done"))),
        );
        let timers = model.named_timers.iter().map(|timer| timer.name.text.clone());
        add(&["restart", "cancel"], Kind::Other, &Vec::from_iter(timers));
        let tasks = model.with_chart(|chart| {
            Vec::from_iter(chart.activities.iter().map(|activity| activity.name().to_owned()))
        });
        add(&["start task", "cancel task"], Kind::Other, &tasks);
    }
}
