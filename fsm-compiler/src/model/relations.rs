//! Finds the patterns that one event may meet, and that are equal, disjoint or exhaustive.

use super::{EventType, Model, Transition};
use crate::rust::{are_disjoint, cover_type, cover_variant};
use fsm_chart::{Accepts, EventId, Related, TransitionId, Tree, Trigger};
use std::collections::{BTreeMap, BTreeSet};

/// The most pairs of patterns that are compared, since the number of pairs grows quadratically. A
/// search treats the pairs beyond the limit as unrelated.
const MOST_FOR_SEARCHES: usize = 5_000;
const MOST_FOR_PATHS: usize = 256;
/// The most patterns that are tested together for being exhaustive.
const LONGEST_COVER: usize = 64;

impl Model {
    /// The pairs of patterns that are equal or disjoint. Unless `is_searched`, the result only
    /// serves test paths, so only pairs with a parallel state between them are compared.
    pub(super) fn related_patterns(&self, is_searched: bool) -> Vec<Related> {
        let (mut all, mut testing) = (Vec::new(), Vec::new());
        if !is_searched && !self.has_regions() {
            return all;
        }
        let mut left = if is_searched { MOST_FOR_SEARCHES } else { MOST_FOR_PATHS };
        for id in self.all_transitions() {
            let transition = &self[id];
            if !self.tests_a_value(transition) {
                continue;
            }
            for &earlier in &testing {
                let other: &Transition = &self.transitions[earlier];
                if left == 0 {
                    return all;
                }
                let may_meet = match is_searched {
                    true => self.can_be_active_together(transition.source, other.source),
                    false => self.have_a_parallel_between(transition.source, other.source),
                };
                if !may_meet || !self.see_the_same(transition, other) {
                    continue;
                }
                left -= 1;
                if transition.text == other.text {
                    all.push(Related::Equal(earlier as u32, id.0));
                } else if self.have_disjoint_patterns(transition, other) {
                    all.push(Related::Disjoint(earlier as u32, id.0));
                }
            }
            testing.push(id.index());
        }
        all
    }

    /// The lists of transitions whose patterns together match every payload of an event. Each list
    /// is the shortest start of what a step tries from one state. With `events: Type;`, the event
    /// is `None`.
    pub(super) fn exhaustive_patterns(&self) -> BTreeSet<(Option<EventId>, Vec<TransitionId>)> {
        let tests = |transition: &Transition| {
            transition.trigger == Trigger::Event && self.tests_a_value(transition)
        };
        let states = self.tree.states();
        let mut covers = BTreeSet::new();
        for state in
            states.filter(|&state| self[state].transitions.iter().any(|id| tests(&self[id])))
        {
            let mut by_event = BTreeMap::<_, Vec<_>>::new();
            for id in self.candidates(state, &tests) {
                let events = self[id].events.iter().map(|named| named.event);
                for event in BTreeSet::from_iter(
                    events.map(|event| (!self.has_foreign_events()).then_some(event)),
                ) {
                    by_event.entry(event).or_default().push(id);
                }
            }
            for (event, mut tried) in
                by_event.into_iter().filter(|(_, transitions)| self[transitions[0]].source == state)
            {
                tried.truncate(LONGEST_COVER);
                if self.are_exhaustive(event, &tried) {
                    let lengths = Vec::from_iter(0..tried.len());
                    tried.truncate(
                        lengths.partition_point(|&len| !self.are_exhaustive(event, &tried[..len])),
                    );
                    covers.insert((event, tried));
                }
            }
        }
        covers
    }

    fn are_exhaustive(&self, event: Option<EventId>, transitions: &[TransitionId]) -> bool {
        let patterns =
            Vec::from_iter(transitions.iter().filter_map(|&id| self[id].pattern.as_ref()));
        match (&self.event_type, event) {
            (EventType::Foreign(ty), _) => cover_type(&patterns, ty),
            (_, event) => event.is_some_and(|event| cover_variant(&patterns, self.variant(event))),
        }
    }

    fn tests_a_value(&self, transition: &Transition) -> bool {
        let mut tests = transition.accepts == Accepts::Some;
        for named in &transition.events {
            tests |= named.accepts == Accepts::Some || self.has_foreign_events();
        }
        tests
    }

    fn see_the_same(&self, transition: &Transition, other: &Transition) -> bool {
        let mut share_an_event = self.has_foreign_events();
        for named in &transition.events {
            share_an_event |= other.names(named.event);
        }
        match (transition.trigger, other.trigger) {
            (Trigger::Event, Trigger::Event) => share_an_event,
            (Trigger::ChildDone, Trigger::ChildDone) => transition.child == other.child,
            (Trigger::Error, Trigger::Error) => true,
            (Trigger::Done, Trigger::Done) => transition.source == other.source,
            _ => false,
        }
    }

    pub fn have_disjoint_patterns(&self, transition: &Transition, other: &Transition) -> bool {
        let (Some(ours), Some(theirs)) = (&transition.pattern, &other.pattern) else {
            return false;
        };
        let names_variants = transition.trigger == Trigger::ChildDone
            || transition.trigger == Trigger::Event && !self.has_foreign_events();
        are_disjoint(&ours.tokens, &theirs.tokens, names_variants)
            || are_disjoint(&ours.key, &theirs.key, false)
    }
}
