//! Cycles of unguarded `always`, which would never settle.

use crate::diagnostics::Diagnostics;
use crate::model::{Model, Occasion, Transition};
use fsm_chart::{NodeId, Rules, TransitionId, Tree, Trigger};
use std::fmt::Write;

/// A leaf on the path being followed, with the `always` that it is certain to take.
struct ForcedStep {
    leaf: NodeId,
    transition: TransitionId,
    /// The leaves that are active after the transition, and that haven't been followed yet.
    next: Vec<NodeId>,
}

pub fn always_comes_to_rest(model: &Model, found: &mut Diagnostics) {
    let (mut is_seen, mut reported) =
        (vec![false; model.tree.len()], vec![false; model.transitions.len()]);
    let mut path: Vec<ForcedStep> = Vec::new();
    let mut starts = model.tree.states();
    loop {
        let leaf = match &mut path[..] {
            [.., last] if last.next.is_empty() => {
                path.pop();
                continue;
            }
            [.., last] => last.next.remove(0),
            [] => match starts.next() {
                Some(start) => start,
                None => return,
            },
        };
        if !std::mem::replace(&mut is_seen[leaf.index()], true) {
            add_forced_step(model, leaf, &mut path);
            continue;
        }
        for index in 0..path.len() {
            if path[index].leaf == leaf {
                report(model, &path[index..], &mut reported, found);
            }
        }
    }
}

fn report(model: &Model, cycle: &[ForcedStep], reported: &mut [bool], found: &mut Diagnostics) {
    let mut path = String::new();
    for step in cycle {
        if reported[step.transition.index()] {
            return;
        }
        let _ = write!(path, "{} -> ", model.name(step.leaf));
    }
    for step in cycle {
        reported[step.transition.index()] = true;
    }
    let (site, first) = (model[cycle[0].transition].site, model.name(cycle[0].leaf));
    error!(
        found,
        site, "`always` would loop forever: {path}{first}; give one of these transitions a guard"
    );
    if let [_, .., last] = cycle {
        other_side!(found, model[last.transition].site, "this closes the loop");
    }
}

fn add_forced_step(model: &Model, leaf: NodeId, path: &mut Vec<ForcedStep>) {
    let tree = model.tree.as_slice();
    if !tree.is_leaf(leaf) || tree.finishes(leaf) {
        return;
    }
    let candidates = model.candidates(leaf, &|transition| {
        transition.trigger == Trigger::Always && !is_passed_over(model, transition, leaf, false)
    });
    let [id, ..] = candidates[..] else { return };
    let transition = &model[id];
    // An `on error` or a pause may end the loop.
    let is_unsure = transition.guard.is_some()
        || model.may_pause(leaf)
        || model.has_step(Occasion::Error) && may_meet_an_error(model, transition)
        || transition.choice.is_some()
        || model.may_fail(transition.try_block);
    if is_unsure || is_passed_over(model, transition, leaf, true) {
        return;
    }
    for outer in tree.outward(leaf) {
        if model[outer].is_damaged
            || tree.is_parallel(outer) && may_be_broken(model, id, leaf, outer)
        {
            return;
        }
    }
    let (branch, mut next) = (&transition.branches[0], Vec::new());
    if let (Some(scope), Some(target)) = (&branch.scope, &branch.target) {
        if target.is_doubtful {
            return;
        }
        if !tree.is_left(leaf, scope.extent()) {
            next.push(leaf);
        }
        model.arrival(scope, target).walk(&mut |entered| {
            if tree.is_leaf(entered.state) {
                next.push(entered.state);
            }
        });
    } else {
        next.push(leaf);
    }
    path.push(ForcedStep { leaf, transition: id, next });
}

/// Whether a block may fail in or around the states that the transition leaves and enters.
fn may_meet_an_error(model: &Model, transition: &Transition) -> bool {
    let branch = &transition.branches[0];
    let Some(scope) = &branch.scope else { return model.block_may_fail(branch.action) };
    model.tree.below(scope.within).map(|state| &model[state]).any(|state| {
        model.block_may_fail(state.enter)
            || model.block_may_fail(state.exit)
            || state.children.size() > 0
    })
}

/// Whether the transition is passed over while `leaf` is active. With `perhaps`, a target in
/// another region counts as active.
fn is_passed_over(model: &Model, transition: &Transition, leaf: NodeId, perhaps: bool) -> bool {
    let targets = model.passed_over_in(transition);
    for &target in targets {
        if !(model.tree.holds(target, leaf) || perhaps && model.tree.side_by_side(target, leaf)) {
            return false;
        }
    }
    !targets.is_empty()
}

/// Whether another region of `parallel` could select an `always` that takes the machine out of
/// `leaf`.
fn may_be_broken(model: &Model, ours: TransitionId, leaf: NodeId, parallel: NodeId) -> bool {
    let tree = model.tree.as_slice();
    for id in model.all_transitions() {
        let other = &model[id];
        let is_rival = tree.side_by_side(other.source, leaf) || tree.holds(other.source, parallel);
        if id == ours || other.trigger != Trigger::Always || !is_rival {
            continue;
        }
        for branch in &other.branches {
            if let (Some(scope), Some(target)) = (&branch.scope, &branch.target) {
                if target.is_doubtful || tree.is_left(leaf, scope.extent()) {
                    return true;
                }
            }
        }
    }
    false
}
