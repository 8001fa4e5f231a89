//! Patterns that test a payload. Such a pattern may match or not, unless another pattern's answer
//! decides it.

use super::Assumption;
use super::run::Run;
use crate::{Accepts, EventId, Related, TransitionId};

impl Run<'_> {
    pub fn accepts_all(&self, accepts: Accepts) -> bool {
        match accepts {
            Accepts::All => true,
            Accepts::AllIfWordsBind => self.index.options.words_bind,
            Accepts::Some => false,
        }
    }

    pub fn surely_matches(&self, id: TransitionId, event: Option<EventId>) -> bool {
        for named in self.index.transition(id).events.all() {
            if matches!(event, Some(event) if event.0 == named.event.0)
                && self.accepts_all(named.accepts)
            {
                return true;
            }
        }
        false
    }

    /// `event` is `None` for a `done` or an error.
    pub fn may_match(&mut self, id: TransitionId, event: Option<EventId>) -> bool {
        let matches = match self
            .decided(id, event)
            .or_else(|| self.is_last_of_cover(id, event).then_some(true))
        {
            Some(matches) => matches,
            None => {
                let matches = self.choose(2) == 1;
                // Where an event stands for a pattern, it is usual that no other matches.
                if matches || event.is_none() || !self.index.chart.events_overlap {
                    self.assume(Assumption::Matches(id, matches));
                }
                matches
            }
        };
        self.matched.push((id, matches));
        matches
    }

    fn is_last_of_cover(&self, id: TransitionId, event: Option<EventId>) -> bool {
        let has_failed = |&other: &TransitionId| {
            self.matched.contains(&(other, false)) || self.decided(other, event) == Some(false)
        };
        self.index.covers[id.index()].iter().any(|cover| {
            cover.event.is_none_or(|covered| Some(covered) == event)
                && cover.transitions.iter().filter(|&&other| other != id).all(has_failed)
        })
    }

    fn decided(&self, id: TransitionId, event: Option<EventId>) -> Option<bool> {
        for &number in &self.index.related[id.index()] {
            let (Related::Equal(one, other) | Related::Disjoint(one, other)) =
                self.index.chart.related[number];
            let other = TransitionId(if one == id.0 { other } else { one });
            let mut answer = if self.surely_matches(other, event) { Some(true) } else { None };
            for &(asked, matches) in &self.matched {
                answer = if asked == other { Some(matches) } else { answer };
            }
            match (self.index.chart.related[number], answer) {
                (Related::Equal(..), Some(_)) => return answer,
                (Related::Disjoint(..), Some(true)) => return Some(false),
                _ => {}
            }
        }
        None
    }
}
