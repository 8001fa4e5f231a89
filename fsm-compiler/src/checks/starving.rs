//! Timers that can never fire.

use super::report;
use crate::diagnostics::Diagnostics;
use crate::model::Model;
use crate::model::options::Lint;
use fsm_chart::{Raised, Rules, TransitionId, Tree};

/// Reports a timer whose state is always left first by a shorter timer. A timer of an outer state
/// counts too, since it started no later.
pub fn starved(model: &Model, found: &mut Diagnostics) {
    'timers: for timer in &model.transitions {
        let Some(delay) = timer.literal_delay else { continue };
        for state in model.tree.outward(timer.source) {
            for id in model[state].transitions {
                let sooner = &model[id];
                if matches!(sooner.literal_delay, Some(duration) if duration < delay)
                    && surely_leaves(model, id)
                {
                    let message = format!(
                        "this timer never fires, since `{}{}` always leaves `{}` first; shorten this \
                         one, move it to a state further out",
                        sooner.words(),
                        sooner.text,
                        model.name(state)
                    );
                    report(
                        Lint::Starved,
                        timer.levels,
                        timer.site,
                        found,
                        format_args!("{message}"),
                    );
                    continue 'timers;
                }
            }
        }
    }
}

fn surely_leaves(model: &Model, id: TransitionId) -> bool {
    let timer = &model[id];
    let mut leaves = timer.guard.is_none() && !model.choice_may_fail(timer);
    for branch in &timer.branches {
        leaves &= model.tree.is_left(timer.source, branch.extent());
    }
    for snippet in if leaves { &model.snippets[..] } else { &[] } {
        for raise in &snippet.raises {
            if let Raised::Restart(named) | Raised::Cancel(named) = raise.what {
                leaves &= model.named_timers[named.index()].transition != id;
            }
        }
    }
    leaves
}
