//! The lint for a transition that others always beat.

use super::report_if_bound;
use crate::diagnostics::Diagnostics;
use crate::model::options::Lint;
use crate::model::{Model, Transition};
use crate::rust::{Token, text};
use fsm_chart::{
    Accepts, EventId, EventIds, NodeId, Rules, TransitionId, TransitionIds, Tree, Trigger,
};
use proc_macro2::Ident;

/// Looks for the transitions that are always taken in place of the transition `ours`.
struct Contest<'m> {
    model: &'m Model,
    ours: TransitionId,
    /// The event at stake, and the alternative of the pattern that names it.
    wanted: Option<(EventId, &'m [Token])>,
    first_winner: Option<&'m Transition>,
    /// The other transitions win only if these words are bindings.
    bare_words: Vec<Ident>,
}

pub fn shadowed(model: &Model, found: &mut Diagnostics) {
    for ours in model.all_transitions() {
        let mut contest =
            Contest { model, ours, wanted: None, first_winner: None, bare_words: Vec::new() };
        let (true, Some(rival)) = (contest.is_lost(), contest.first_winner) else { continue };
        let transition = &model[ours];
        let (why, fix) = match rival.source == transition.source {
            true => ("an earlier transition always takes it first", "move it up"),
            false => ("every state inside takes it first", "guard those"),
        };
        let (words, text) = (transition.words(), &transition.text);
        let has_said = report_if_bound(
            &contest.bare_words,
            Lint::Shadowed,
            transition.levels,
            transition.site,
            found,
            format_args!("`{words}{text}` is shadowed: {why}; {fix}, remove it"),
        );
        if has_said {
            other_side!(found, rival.site, "this takes it first");
        }
    }
}

impl<'m> Contest<'m> {
    /// Whether all that the transition would take is taken first.
    fn is_lost(&mut self) -> bool {
        let (model, ours) = (self.model, &self.model[self.ours]);
        if ours.is_doubtful {
            return false;
        }
        let (Some(pattern), Trigger::Event) = (&ours.pattern, ours.trigger) else {
            // Each timer is a trigger of its own.
            return ours.trigger != Trigger::After && self.is_beaten();
        };
        for &alternative in &pattern.alternatives() {
            let name =
                if model.has_foreign_events() { &text(alternative) } else { alternative[0].word() };
            let events = match model.event(name) {
                Some(event) => EventIds::new(event.index(), event.index() + 1),
                None => model.all_events(),
            };
            for event in events {
                self.wanted = Some((event, alternative));
                if !self.is_beaten() {
                    return false;
                }
            }
        }
        true
    }

    fn is_beaten(&mut self) -> bool {
        let ours = &self.model[self.ours];
        let earlier =
            TransitionIds::new(self.model[ours.source].transitions.start, self.ours.index());
        self.any_wins(earlier)
            // A `done` or an error may belong to the state itself. Then no inner state is asked.
            || !matches!(ours.trigger, Trigger::Done | Trigger::Error) && self.wins_in_every_leaf(ours.source)
    }

    /// Whether the search from each leaf inside `state` meets a winner before it gets to `state`.
    fn wins_in_every_leaf(&mut self, state: NodeId) -> bool {
        let (tree, mut any) = (self.model.tree.as_slice(), false);
        for inner in tree.inner_states(state) {
            if tree.finishes(inner) {
                continue;
            }
            let may_pause =
                self.model[inner].pause.is_some() && self.model[self.ours].trigger.heeds_pause();
            if may_pause
                || !self.any_wins(self.model[inner].transitions) && !self.wins_in_every_leaf(inner)
            {
                return false;
            }
            any = true;
        }
        any
    }

    fn any_wins(&mut self, transitions: TransitionIds) -> bool {
        for id in transitions {
            let other = &self.model[id];
            if !other.may_refuse() && !other.is_doubtful && self.wins(other) {
                if self.first_winner.is_none() {
                    self.first_winner = Some(other);
                }
                return true;
            }
        }
        false
    }

    fn wins(&mut self, other: &Transition) -> bool {
        let model = self.model;
        let (Some((event, ours)), Some(theirs)) = (self.wanted, &other.pattern) else {
            let ours = &model[self.ours];
            let binds_all = other.trigger == Trigger::Error && other.accepts != Accepts::Some;
            let accepts_all = other.accepts == Accepts::All && other.finals.is_empty() || binds_all;
            let wins = (other.trigger, other.child) == (ours.trigger, ours.child)
                && (accepts_all || other.text == ours.text)
                && model.passed_over_in(other).is_empty();
            self.bare_words.extend(other.bare_words.iter().filter(|_| wins && binds_all).cloned());
            return wins;
        };
        if !other.names(event) {
            return false;
        }
        for &alternative in &theirs.alternatives() {
            if text(alternative) == text(ours) {
                return true;
            }
        }
        if !other.always_takes(event) {
            return false;
        }
        for word in &other.bare_words {
            self.bare_words.push(word.clone());
        }
        true
    }
}
