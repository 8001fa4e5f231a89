//! Checks that every way into a state says which inner state to enter, and gives each field a
//! value.

use crate::diagnostics::{Diagnostics, Listed, Suggestion, closest};
use crate::ids::FieldId;
use crate::model::{Entered, Entry, Inside, Model, Target};
use crate::rust::Name;
use fsm_chart::{MACHINE, NodeId, Tree};
use std::fmt::{Arguments, Write};

pub fn values_name_fields(model: &Model, found: &mut Diagnostics) {
    for &target in &model.all_targets() {
        for index in 0..if target.is_doubtful { 0 } else { target.nodes.len() } {
            check_values(model, target.nodes[index], &target.entries[index], found);
        }
    }
}

fn check_values(model: &Model, node: NodeId, entry: &Entry, found: &mut Diagnostics) {
    'values: for value in &entry.values {
        let name = &value.name;
        for first in &entry.values {
            if first.code.0 < value.code.0 && first.name.is(&name.text) {
                error!(found, name.site(), "`{name}` is given twice; keep one");
                other_side!(found, first.name.site(), "the first `{name}` is here");
                continue 'values;
            }
        }
        if matches!(value.field, Some(field) if model[field].child.is_some()) {
            error!(
                found,
                name.site(),
                "`{name}` is a child, which starts with its state; give the value to a field, and name \
                 that among the child's arguments"
            );
        }
        if value.field.is_some() || model[node].is_damaged {
            continue;
        }
        let mut report = |advice: Arguments<'_>| {
            error!(found, name.site(), "`{}` has no field `{name}`; {advice}", model.name(node));
        };
        match related_owner(model, node, name) {
            Some(owner) => report(format_args!(
                "it belongs to `{owner}`, so add `{owner} {{ {name}: … }}` to a tuple target"
            )),
            None if model.tree.is_history(node) => {
                report(format_args!("a history takes no values"))
            }
            None => report(format_args!(
                "{}",
                Suggestion(
                    guess_field(model, node, name),
                    format_args!("declare it there with `let {name}: Type;`")
                )
            )),
        }
    }
}

/// A state around or inside `node` that has this field.
fn related_owner<'m>(model: &'m Model, node: NodeId, name: &Name) -> Option<&'m Name> {
    for other in model.tree.below(MACHINE) {
        let is_related = model.tree.holds(other, node) || model.tree.holds(node, other);
        if is_related && model.own_field(other, &name.text).is_some() {
            return Some(model.name(other));
        }
    }
    None
}

fn guess_field<'m>(model: &'m Model, state: NodeId, name: &Name) -> Option<&'m str> {
    let mut known = Vec::new();
    for field in model[state].fields {
        known.push(model[field].name.text.as_str());
    }
    closest(&name.text, &known)
}

pub fn ways_in_are_complete(model: &Model, found: &mut Diagnostics) {
    let mut ways = Ways { model, found, lacking_initial: Vec::new() };
    ways.check_initial(&model.start(), model.name(MACHINE));
    // Each `initial` is checked once by itself, not under every transition that relies on it.
    for state in model.tree.states() {
        match &model[state].initial {
            Some(initial) if !initial.is_doubtful && !model.tree.is_parallel(state) => {
                ways.check(&model.by_default(state), Some(state), Some(initial));
            }
            _ => {}
        }
    }
    for &history in &model.used_histories() {
        let default = model[history].initial.as_ref();
        if !matches!(default, Some(target) if target.is_doubtful) {
            let fallback = model.fallback(history);
            ways.check_initial(&fallback, model.name(history));
            // A history with no default enters only states that the check of `remembered` covers.
            if default.is_some() {
                ways.check(&fallback, Some(history), default);
            }
        }
        ways.check(&model.remembered(history), Some(history), None);
    }
    for transition in &model.transitions {
        for branch in &transition.branches {
            if let (Some(scope), Some(target @ Target { is_doubtful: false, .. })) =
                (&branch.scope, &branch.target)
            {
                ways.check(&model.arrival(scope, target), None, Some(target));
            }
        }
    }
}

/// Checks the ways into states: transitions, `initial`s and histories.
struct Ways<'m> {
    model: &'m Model,
    found: &'m mut Diagnostics,
    lacking_initial: Vec<NodeId>,
}

impl Ways<'_> {
    fn check(&mut self, outer: &Entered<'_>, owner: Option<NodeId>, target: Option<&Target>) {
        for entered in &outer.inner {
            if entered.way.is_from(owner) {
                self.check_fields(entered, target);
                self.check_initial(entered, entered.way.name);
                self.check(entered, owner, target);
            }
        }
    }

    fn check_initial(&mut self, entered: &Entered<'_>, way: &Name) {
        let (state, declared) = (entered.state, &self.model[entered.state]);
        let is_reported = declared.initial.is_some()
            || declared.is_damaged
            || state.is_among(&self.lacking_initial);
        if !matches!(entered.inside, Inside::Unknown) || is_reported {
            return;
        }
        self.lacking_initial.push(state);
        let (name, first) = (&declared.name, self.model.name(NodeId(state.0 + 1)));
        error!(
            self.found,
            name.site(),
            "`{name}` needs an initial state; add `initial {first};` to it"
        );
        if state != MACHINE {
            other_side!(
                self.found,
                way.site(),
                "this enters `{name}` without naming a state inside it"
            );
        }
    }

    /// A value under a wrong name or on the wrong state is reported already.
    fn is_misplaced(&self, field: FieldId, target: Option<&Target>) -> bool {
        let (Some(target), field) = (target, &self.model[field]) else { return false };
        for entry in &target.entries {
            for value in &entry.values {
                let guess = guess_field(self.model, field.state, &value.name);
                if value.field.is_none() && matches!(guess, Some(guess) if field.name.is(guess)) {
                    return true;
                }
            }
        }
        false
    }

    fn check_fields(&mut self, entered: &Entered<'_>, target: Option<&Target>) {
        let model = self.model;
        let (mut missing, mut values, mut first) = (Vec::new(), String::new(), None);
        for field in model[entered.state].fields {
            let is_given = matches!(entered.entry, Some(entry) if entry.value(field).is_some());
            if model[field].default.is_none() && !is_given && !self.is_misplaced(field, target) {
                let name = &model[field].name;
                let _ = write!(values, "{}{name}: …", if missing.is_empty() { "" } else { ", " });
                first = if missing.is_empty() { Some(name) } else { first };
                missing.push(name.text.as_str());
            }
        }
        let Some(first) = first else { return };
        let (state, names, way) = (model.name(entered.state), Listed(&missing), entered.way.name);
        match (target, entered.entry) {
            (None, _) => error!(
                self.found,
                way.site(),
                "`{way}` may restore `{state}`, but not its data; give {names} a default"
            ),
            (_, Some(_)) => error!(
                self.found,
                way.site(),
                "`{state}` needs a value for {names}; write `{state} {{ {values} }}`, or declare a \
                 default"
            ),
            (_, None) => error!(
                self.found,
                way.site(),
                "this also enters `{state}`, which needs a value for {names}; add `{state} {{ \
                 {values} }}` to a tuple target, or declare a default"
            ),
        }
        other_side!(self.found, first.site(), "`{first}` has no default");
    }
}

/// With `initial H;`, a history without a default would fall back on itself.
pub fn histories_have_a_fallback(model: &Model, found: &mut Diagnostics) {
    for &history in &model.used_histories() {
        let mut current = history;
        for _ in model.tree.histories() {
            let Inside::History(next) = model.fallback(current).inside else { break };
            current = next;
            if next == history {
                let name = model.name(history);
                error!(
                    found,
                    name.site(),
                    "`{name}` leads back to itself when it remembers nothing; give it a default: \
                     `history {name} => State;`"
                );
            }
            // Only the first history of a cycle reports it.
            if next.0 <= history.0 {
                break;
            }
        }
    }
}
