//! Finds the patterns that one event may meet, and that are equal or disjoint.

use super::{Model, Transition};
use crate::rust::are_disjoint;
use fsm_chart::{Accepts, Related, Trigger};

/// The pairs grow as a square. Where the comparing stops, a search only knows less.
const MOST_FOR_CLAIMS: usize = 5_000;
const MOST_FOR_PATHS: usize = 256;

impl Model {
    /// Test paths need only those in different regions.
    pub(super) fn related_patterns(&self) -> Vec<Related> {
        let (mut all, mut testing, has_claims) = (Vec::new(), Vec::new(), !self.claims.is_empty());
        if !has_claims && !self.has_regions() {
            return all;
        }
        let mut left = if has_claims { MOST_FOR_CLAIMS } else { MOST_FOR_PATHS };
        for id in self.all_transitions() {
            let own = &self[id];
            if !self.tests_a_value(own) {
                continue;
            }
            for &earlier in &testing {
                let other: &Transition = &self.transitions[earlier];
                if left == 0 {
                    return all;
                }
                let may_meet = match has_claims {
                    true => self.can_be_active_together(own.source, other.source),
                    false => self.have_a_parallel_between(own.source, other.source),
                };
                if !may_meet || !self.see_the_same(own, other) {
                    continue;
                }
                left -= 1;
                if own.text == other.text {
                    all.push(Related::Equal(earlier as u32, id.0));
                } else if self.have_disjoint_patterns(own, other) {
                    all.push(Related::Disjoint(earlier as u32, id.0));
                }
            }
            testing.push(id.index());
        }
        all
    }

    fn tests_a_value(&self, transition: &Transition) -> bool {
        let mut tests = transition.accepts == Accepts::Some;
        for named in &transition.events {
            tests |= named.accepts == Accepts::Some || self.has_foreign_events();
        }
        tests
    }

    fn see_the_same(&self, own: &Transition, other: &Transition) -> bool {
        let mut share_an_event = self.has_foreign_events();
        for named in &own.events {
            share_an_event |= other.names(named.event);
        }
        match (own.trigger, other.trigger) {
            (Trigger::Event, Trigger::Event) => share_an_event,
            (Trigger::ChildDone, Trigger::ChildDone) => own.child == other.child,
            (Trigger::Error, Trigger::Error) => true,
            (Trigger::Done, Trigger::Done) => own.source == other.source,
            _ => false,
        }
    }

    pub fn have_disjoint_patterns(&self, own: &Transition, other: &Transition) -> bool {
        let (Some(ours), Some(theirs)) = (&own.pattern, &other.pattern) else { return false };
        let names_variants = own.trigger == Trigger::ChildDone
            || own.trigger == Trigger::Event && !self.has_foreign_events();
        are_disjoint(&ours.tokens, &theirs.tokens, names_variants)
            || are_disjoint(&ours.key, &theirs.key, false)
    }
}
