//! Lints for parts of a chart that do nothing, or lose data. They assume that any guard may be true
//! or false.

use super::report;
use crate::diagnostics::{Diagnostics, Listed};
use crate::model::options::Lint;
use crate::model::{Entered, Inside, Model, Occasion};
use fsm_chart::{Kind, MACHINE, NodeId, NodeIds, Rules, Tree};

/// For each node, whether it may ever be entered. In doubt, the answer is yes.
pub fn reached(model: &Model) -> Vec<bool> {
    let tree = model.tree.as_slice();
    let mut search = Search { model, reached: vec![false; tree.len()], open: Vec::new() };
    search.reach(MACHINE);
    search.enter(&model.start());
    for node in tree.nodes() {
        if model.lost.has(&model.name(node).text) {
            for outer in tree.outward(node) {
                search.reach(outer);
            }
            search.reach_all(tree.below(node));
        }
    }
    while !search.open.is_empty() {
        while let Some(state) = search.open.pop() {
            search.follow_transitions(state);
        }
        // A shallow history enters the remembered state by default, which may reach new states.
        for history in tree.histories() {
            if search.reached[history.index()] && tree.kind(history) == Kind::History {
                for inner in &model.remembered(history).inner {
                    if search.reached[inner.state.index()] {
                        search.enter(inner);
                    }
                }
            }
        }
    }
    search.reached
}

struct Search<'m> {
    model: &'m Model,
    reached: Vec<bool>,
    open: Vec<NodeId>,
}

impl Search<'_> {
    fn reach(&mut self, node: NodeId) {
        if !self.reached[node.index()] {
            self.reached[node.index()] = true;
            self.open.push(node);
        }
    }

    fn reach_all(&mut self, states: NodeIds) {
        for state in states {
            self.reach(state);
        }
    }

    fn follow_transitions(&mut self, state: NodeId) {
        for id in self.model[state].transitions {
            for branch in &self.model[id].branches {
                if let (Some(scope), Some(target), [_, ..]) =
                    (&branch.scope, &branch.target, branch.targets())
                {
                    self.enter(&self.model.arrival(scope, target));
                }
            }
        }
    }

    fn enter(&mut self, entered: &Entered<'_>) {
        let all = self.model.tree.below(entered.state);
        match entered.inside {
            Inside::Unknown => self.reach_all(all),
            Inside::History(history) if !self.reached[history.index()] => {
                self.reach(history);
                let fallback = self.model.fallback(history);
                match fallback.inside {
                    // A history that leads back to itself is reported already.
                    Inside::History(next) if next == history => self.reach_all(all),
                    _ => self.enter(&fallback),
                }
            }
            _ => {
                for inner in &entered.inner {
                    self.reach(inner.state);
                    self.enter(inner);
                }
            }
        }
    }
}

pub fn unreachable(model: &Model, reached: &[bool], found: &mut Diagnostics) {
    for node in model.tree.nodes() {
        // Only the outermost is reported: the states inside it are no separate mistake.
        if model.doubts.targets
            || reached[node.index()]
            || !reached[model.tree.parent(node).index()]
        {
            continue;
        }
        let name = model.name(node);
        report(
            Lint::Unreachable,
            model[node].levels,
            name.site(),
            found,
            format_args!(
                "`{name}` is unreachable: no path from the initial state enters it; add a \
                 transition to it, remove it"
            ),
        );
    }
}

pub fn dead_end(model: &Model, reached: &[bool], found: &mut Diagnostics) {
    let tree = model.tree.as_slice();
    let mut reported_in = MACHINE;
    for leaf in tree.below(MACHINE) {
        let is_plain_leaf = tree.is_leaf(leaf) && tree.kind(leaf) == Kind::Plain;
        // Regions that are stuck together are one mistake.
        if !is_plain_leaf
            || !reached[leaf.index()]
            || can_go_on(model, leaf)
            || tree.side_by_side(reported_in, leaf)
        {
            continue;
        }
        let name = model.name(leaf);
        let has_said = report(
            Lint::DeadEnd,
            model[leaf].levels,
            name.site(),
            found,
            format_args!(
                "`{name}` is a dead end: nothing can happen once it is entered; make it a `final \
                 state`, give it a transition"
            ),
        );
        reported_in = if has_said { leaf } else { reported_in };
    }
}

/// Whether anything in, around or beside the leaf can act.
fn can_go_on(model: &Model, leaf: NodeId) -> bool {
    let tree = model.tree.as_slice();
    for outer in tree.outward(leaf) {
        let end = if tree.is_parallel(outer) { tree.span(outer).end } else { outer.index() + 1 };
        for state in NodeIds::new(outer.index(), end) {
            let declared = &model[state];
            // An error can only follow from something else that happens.
            let is_lively = declared.transitions.iter().any(|id| !model[id].is_on(Occasion::Error))
                || declared.children.size() > 0
                || declared.update.is_some()
                || declared.is_damaged;
            if is_lively && (state == outer || tree.side_by_side(state, leaf)) {
                return true;
            }
        }
    }
    false
}

pub fn unused_event(model: &Model, found: &mut Diagnostics) {
    let mut is_used = vec![model.doubts.used_events || model.lost.has("_"); model.events.len()];
    for transition in &model.transitions {
        for named in &transition.events {
            is_used[named.event.index()] = true;
        }
    }
    for event in model.all_events() {
        let Some(variant) = &model[event].variant else { continue };
        let name = &variant.name;
        if !is_used[event.index()] && !model.lost.has(&name.text) {
            report(
                Lint::UnusedEvent,
                model[event].levels,
                name.site(),
                found,
                format_args!(
                    "event `{name}` is unused: no transition takes it; add an `on {name}`, remove it"
                ),
            );
        }
    }
}

/// History restores which states were active, never their data.
pub fn history_resets(model: &Model, reached: &[bool], found: &mut Diagnostics) {
    for history in model.tree.histories() {
        for state in model.tree.below(model.tree.parent(history)) {
            if reached[history.index()]
                && reached[state.index()]
                && model.tree.remembers(history, state)
            {
                check_restored(model, history, state, found);
            }
        }
    }
}

fn check_restored(model: &Model, history: NodeId, state: NodeId, found: &mut Diagnostics) {
    let (mut names, mut first) = (Vec::new(), None);
    for field in model[state].fields {
        // A child is meant to start afresh.
        if model[field].child.is_some() {
            continue;
        }
        first = first.or(Some(field));
        // A field without a default is a hard error already.
        if model[field].default.is_none() {
            return;
        }
        names.push(model[field].name.text.as_str());
    }
    let Some(first) = first else { return };
    let level = |node: NodeId| model[node].levels.of(Lint::HistoryResets) as u8;
    let levels = model[if level(state) < level(history) { state } else { history }].levels;
    let (name, state, names) = (model.name(history), model.name(state), Listed(&names));
    let has_said = report(
        Lint::HistoryResets,
        levels,
        name.site(),
        found,
        format_args!(
            "`{name}` may restore `{state}`, but would reset {names}; move the data to a state \
             that isn't left"
        ),
    );
    if has_said {
        other_side!(found, model[first].name.site(), "this goes back to its default");
    }
}

/// Reports a guarded transition on an event that its state also defers. A deferred event waits
/// until a state is entered, but a later event meets the guard at once.
pub fn overtaken(model: &Model, found: &mut Diagnostics) {
    for transition in &model.transitions {
        let (source, Some(guard)) = (transition.source, &transition.guard) else { continue };
        let mut stays = false;
        for branch in &transition.branches {
            stays |= !model.tree.is_left(source, branch.extent());
        }
        for &event in &model[source].always_defers {
            if !stays || !transition.names(event) {
                continue;
            }
            let (event, state) = (&model[event].name, model.name(source));
            // `defer` binds nothing, so not every guard can move there.
            let is_movable = transition.bindings().is_empty() && guard.chain.is_empty();
            let condition = if is_movable { &format!("!({})", guard.text) } else { "…" };
            report(
                Lint::Overtaken,
                transition.levels,
                transition.site,
                found,
                format_args!(
                    "a later `{event}` can overtake one that `{state}` has deferred, which waits until a \
                     state is entered; keep their order with `defer {event} if {condition};`"
                ),
            );
            break;
        }
    }
}
