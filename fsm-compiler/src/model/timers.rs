//! Timers' names, which any block may use.

use super::declarations::{Unresolved, mark_first};
use super::{Model, NamedTimer};
use crate::diagnostics::Diagnostics;
use crate::rust::Token;
use crate::syntax::ast::Delay;
use fsm_chart::{NamedTimerId, NamedTimerIds, TransitionId};

impl Model {
    pub(super) fn declare_timers(&mut self, bodies: &[Unresolved], found: &mut Diagnostics) {
        let mut next = 0;
        for own in bodies {
            for ast in &own.body.transitions {
                if let Some(delay) = &ast.delay {
                    self.declare_timer(TransitionId::at(next), delay, found);
                }
                next += 1;
            }
        }
    }

    fn declare_timer(&mut self, transition: TransitionId, delay: &Delay, found: &mut Diagnostics) {
        let Some(name) = &delay.name else { return };
        if let Some(first) = self.named_timer(&name.text) {
            error!(
                found,
                name.site(),
                "timer `{name}` is declared twice; rename one, as names are unique in a machine"
            );
            return mark_first(&self.named_timers[first.index()].name, found);
        }
        let is_optional = delay.literal.is_none() && !delay.code.makes_a_duration();
        self.named_timers.push(NamedTimer { name: name.clone(), transition, is_optional });
    }

    pub fn all_named_timers(&self) -> NamedTimerIds {
        NamedTimerIds::new(0, self.named_timers.len())
    }

    fn named_timer(&self, name: &str) -> Option<NamedTimerId> {
        self.all_named_timers().find(|&timer| self[timer].name.is(name))
    }

    /// The name of this transition's timer, if it has one.
    pub fn timer_name(&self, transition: TransitionId) -> Option<NamedTimerId> {
        self.all_named_timers().find(|&timer| self[timer].transition == transition)
    }

    /// The timer that `restart!` or `cancel!` names.
    pub fn called_timer(&self, arguments: &[Token]) -> Option<NamedTimerId> {
        if let [name] = arguments { self.named_timer(name.word()) } else { None }
    }
}
