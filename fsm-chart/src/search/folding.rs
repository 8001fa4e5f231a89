//! Keeps the queue short while any number of events may come from its front.
//!
//! Each of them may put more behind the rest, so the queue could come to hold every sequence that
//! fits. Folding forgets all but its end, which adds runs and loses none. What is found only beyond a
//! fold is therefore in doubt.

use super::config::Queued;
use super::run::Run;
use crate::Rules;

/// How many entries stay certain. The latest belong to the states that are active.
const KEPT: usize = 2;

impl Run<'_> {
    /// Comes when one of any number of events is taken from the front.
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
