//! The goals that a test can add to a check, and the words for them in messages.

use super::Test;
use std::{format, string::String};

/// A condition that runs must be able to reach, or must reach.
pub(super) struct Goal<'c, W> {
    pub claim: Claim,
    pub is_reached: Test<'c, W>,
}

/// What the test says about a goal, with the goal's name.
#[derive(Clone)]
pub(super) enum Claim {
    /// From every state, some run reaches the goal.
    CanReach(String),
    /// From every state, some run leads to where all machines have finished.
    CanFinish,
    /// Every run reaches the goal.
    WillReach(String),
}

impl Claim {
    /// Whether every run has to reach the goal.
    pub fn is_certain(&self) -> bool {
        matches!(self, Claim::WillReach(_))
    }

    /// The claim in two parts, such as `can` and `reach "paid"`. A message may put a word such as
    /// "always" between them.
    pub fn words(&self) -> (&'static str, String) {
        match self {
            Claim::CanReach(name) => ("can", format!("reach {name:?}")),
            Claim::CanFinish => ("can", "finish".into()),
            Claim::WillReach(name) => ("will", format!("reach {name:?}")),
        }
    }
}
