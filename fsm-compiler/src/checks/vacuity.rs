//! The lint for a `never` that the nesting of the states makes true, whatever the transitions do.

use super::report;
use crate::diagnostics::Diagnostics;
use crate::model::options::Lint;
use crate::model::{ClaimKind, Model};
use fsm_chart::{Logic, MACHINE, Node, NodeId, Tree};

/// The lint gives up after trying this many configurations.
const MOST_TRIES: usize = 10_000;

pub fn vacuous(model: &Model, found: &mut Diagnostics) {
    for claim in &model.claims {
        let logic = model.logic(&claim.condition);
        if matches!(claim.kind, ClaimKind::Reachable) || may_be_true(&model.tree, &logic) {
            continue;
        }
        let message = format!(
            "`{}` says nothing, since the nesting of the states alone rules that out; \
             for one state that follows another, write `never Later after Earlier`",
            claim.text
        );
        report(Lint::Vacuous, model[MACHINE].levels, claim.site, found, format_args!("{message}"));
    }
}

/// Whether some configuration makes the condition true. This tries each choice of inner state, in
/// the states that the condition names and in those around them.
fn may_be_true(tree: &[Node], condition: &[Logic]) -> bool {
    let (mut matters, mut chosen) = (vec![false; tree.len()], Vec::new());
    for term in condition {
        let Logic::In(named) = *term else { continue };
        for state in tree.outward(named) {
            matters[state.index()] = true;
        }
    }
    for state in tree.states() {
        if matters[state.index()] && !tree.is_leaf(state) && !tree.is_parallel(state) {
            chosen.push(NodeId(state.0 + 1));
        }
    }
    for _ in 0..MOST_TRIES {
        let is_active = |state: NodeId| {
            for outer in tree.outward(state) {
                if outer != MACHINE && !tree.is_region(outer) && !outer.is_among(&chosen) {
                    return false;
                }
            }
            true
        };
        if !matches!(Logic::value(condition, &is_active), Some(false)) {
            return true;
        }
        if !choose_next(tree, &mut chosen) {
            return false;
        }
    }
    true
}

/// Moves `chosen` on to the next combination, as an odometer does. Returns false after the last
/// one.
fn choose_next(tree: &[Node], chosen: &mut [NodeId]) -> bool {
    for choice in chosen {
        let (siblings, next) = (tree.below(tree.parent(*choice)), tree.span(*choice).end);
        *choice = NodeId::at(if next < siblings.end { next } else { siblings.start });
        if next < siblings.end {
            return true;
        }
    }
    false
}
