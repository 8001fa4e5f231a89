//! Claims on the order of things: `never … before` and `never … after`.

use super::run::{Cut, Run};
use crate::{Logic, NodeId};

#[derive(Clone, Copy)]
pub struct Order<'a> {
    pub condition: &'a [Logic],
    pub awaited: NodeId,
    pub is_after: bool,
}

impl Run<'_> {
    /// Ends every step that enters a state.
    pub fn check_order(&mut self) -> Result<(), Cut> {
        let Some(Order { condition, awaited, is_after }) = self.index.options.order else {
            return Ok(());
        };
        let holds = |next: u16| {
            let value = Logic::value(condition, &|state| self.has_entered_before(state, next));
            matches!(value, Some(true))
        };
        let (had_entered, enters) =
            (self.config.has_entered_awaited, awaited.is_among(&self.entering));
        let counts = match is_after {
            true => had_entered || enters,
            // In the step that enters the awaited state, only the states entered before it count.
            false => !had_entered && (!enters || holds(awaited.0)),
        };
        if counts && holds(u16::MAX) {
            return Err(Cut::ClaimBroken);
        }
        self.config.has_entered_awaited |= enters;
        // After that, a `before` claim cares only where a `reset` may start from.
        if enters && !is_after && !self.index.options.tries_reset {
            Err(Cut::RunEnds)
        } else {
            Ok(())
        }
    }
}
