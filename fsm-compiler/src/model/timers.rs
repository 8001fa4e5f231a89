//! Declares and looks up the names of timers. Any code may use such a name. Timers that can't run
//! together may share one.

use super::declarations::{Unresolved, mark_first};
use super::{Model, NamedTimer, Place};
use crate::diagnostics::Diagnostics;
use crate::rust::{Name, Token, Verb};
use fsm_chart::{NamedTimerId, NamedTimerIds, NodeId, TransitionId, Tree};

impl Model {
    pub(super) fn declare_timers(&mut self, bodies: &[Unresolved], found: &mut Diagnostics) {
        let all = self.tree.nodes().zip(bodies).flat_map(|(state, unresolved)| {
            unresolved.body.transitions.iter().map(move |transition| (state, &transition.delay))
        });
        for (index, (state, delay)) in Vec::from_iter(all).into_iter().enumerate() {
            let Some((delay, name)) =
                delay.as_ref().and_then(|delay| Some((delay, delay.name.as_ref()?)))
            else {
                continue;
            };
            if self.is_timer_name_free(state, name, found) {
                self.named_timers.push(NamedTimer {
                    name: name.clone(),
                    vis: delay.vis.clone(),
                    state,
                    transition: TransitionId::at(index),
                    is_optional: delay.literal.is_none() && !delay.code.makes_a_duration(),
                });
            }
        }
    }

    fn is_timer_name_free(&self, state: NodeId, name: &Name, found: &mut Diagnostics) -> bool {
        let mut namesakes = self.timers_named(&name.text).map(|timer| &self[timer]);
        let Some(first) =
            namesakes.find(|named_timer| self.can_be_active_together(named_timer.state, state))
        else {
            return true;
        };
        error!(found, name.site(), "two timers `{name}` could run at once; rename one");
        mark_first(&first.name, found);
        false
    }

    pub fn all_named_timers(&self) -> NamedTimerIds {
        NamedTimerIds::new(0, self.named_timers.len())
    }

    fn timers_named(&self, name: &str) -> impl Iterator<Item = NamedTimerId> {
        self.all_named_timers().filter(move |&timer| self[timer].name.is(name))
    }

    /// The name of this transition's timer, if it has one.
    pub fn timer_name(&self, transition: TransitionId) -> Option<NamedTimerId> {
        let place = self.named_timers.binary_search_by_key(&transition, |timer| timer.transition);
        place.ok().map(NamedTimerId::at)
    }

    /// The timers that `restart!`, `cancel!` or `left!` names.
    pub fn called_timers(&self, arguments: &[Token]) -> Vec<NamedTimerId> {
        if let [name] = arguments { self.timers_named(name.word()).collect() } else { Vec::new() }
    }

    /// The timers that `left!` may ask about while their state isn't active. Every `left!` in a
    /// value counts, since the value may be computed before its state is entered.
    pub fn timers_read_from_outside(&self) -> Vec<NamedTimerId> {
        let mut all = Vec::new();
        for snippet in &self.snippets {
            for call in snippet.code.facts.calls.iter().filter(|call| call.verb == Verb::Left) {
                let is_outside = |&timer: &NamedTimerId| {
                    snippet.place == Place::Value
                        || !self.tree.holds(self[timer].state, snippet.state)
                };
                all.extend(self.called_timers(&call.arguments).into_iter().filter(is_outside));
            }
        }
        all
    }
}
