//! Keeps the queue short while any number of events may come from its front.
//!
//! Each such event may add more at the back, so the queue could come to hold every sequence that
//! fits. Folding forgets all but the end of the queue. That adds runs and loses none. So a run that
//! is found only beyond a fold may not be real.

use super::config::Queued;
use super::run::Run;
use crate::Rules;

/// How many entries stay certain. The latest belong to the states that are active.
const KEPT: usize = 2;

impl Run<'_> {
    /// Folds the queue. Call this when an event is taken from a front entry that stands for any
    /// number.
    pub fn fold_queue(&mut self) {
        let (tree, config, mut kept) = (&self.index.tree, &self.config, 0);
        let last_forgotten = config.raised.iter().rposition(|queued| match *queued {
            _ if queued.is_any_number() => false,
            Queued::Done(state)
                if !config.has(state) || !tree.is_done(state, &|state| config.has(state)) =>
            {
                true
            }
            _ => {
                kept += 1;
                kept > KEPT
            }
        });
        if let Some(last) = last_forgotten {
            let raised = &mut self.config.raised;
            let many =
                raised[last + 1..].iter().take_while(|queued| queued.is_any_number()).count();
            raised.splice(..=last + many, [Queued::Folded]);
            self.has_folded = true;
        }
    }
}
