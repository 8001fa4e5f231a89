//! What a check hasn't covered, and what the test can do about it.

use super::alone::one_line;
use super::coverage::Coverage;
use core::fmt::{self, Display, Formatter};
use std::{string::String, vec::Vec};

/// One thing that a check has left out. A report with a gap is not a proof.
#[derive(Clone, PartialEq)]
pub(super) enum Gap {
    /// The search tried moves only at the instants of timers, for this reason.
    BetweenTimers(Obstacle),
    /// A machine with a running timer isn't on the timeline.
    OwnTime,
    /// The search stopped following runs in which a failed `every` had fallen far behind.
    FailingEvery,
    /// A chart with code for `update` never ran a frame.
    Updates(&'static str),
    /// No child was ever given this sample.
    Sample(&'static str),
    /// A child has tasks or listeners, but can take no sample.
    DeafChild(&'static str),
}

/// Why the search can't follow many values of a timer at once.
#[derive(Clone, PartialEq)]
pub(super) enum Obstacle {
    TimeIsRead,
    TimeIsCopied,
    TimeIsGiven,
    LateTimer,
    WorkInEachCall,
    StaysDue,
    ManyTimers,
    /// The search has let timers take more values than they may have, and met this problem.
    Unconfirmed(String),
}

pub(super) fn of_coverage(coverage: &Coverage, needs_updates: bool) -> Vec<Gap> {
    let started = || coverage.charts.iter().filter(|reached| reached.has_started());
    let lacks_updates =
        started().filter(|reached| reached.chart.data.has_updates && !reached.has_updated);
    let updates =
        lacks_updates.filter(|_| needs_updates).map(|reached| Gap::Updates(reached.chart.name()));
    let undelivered = coverage.samples.iter().filter(|(_, was_given)| !**was_given);
    let children =
        || started().flat_map(|reached| reached.chart.child_machines()).map(|child| child.chart());
    let deaf = started().map(|reached| reached.chart).filter(|chart| {
        let takes_none = !chart.data.has_coverage && !chart.data.activities.is_empty();
        takes_none && !coverage.samples.is_empty() && children().any(|child| child.is(chart))
    });
    let samples = undelivered.map(|(name, _)| Gap::Sample(name));
    updates.chain(samples).chain(deaf.map(|chart| Gap::DeafChild(chart.name()))).collect()
}

impl Display for Gap {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Gap::BetweenTimers(obstacle) => {
                write!(f, "moves between timers, except in random runs, because {obstacle}")
            }
            Gap::OwnTime => f.write_str(
                "moves between timers, because a machine with a timer isn't on the timeline; drive it \
                 in `World::keep_time`, or add `only_at_timers()` if your moves pass time in every way \
                 that the program does",
            ),
            Gap::FailingEvery => f.write_str(
                "runs in which an `every` keeps failing for long, since it falls behind without end; take \
                 its error with `on error`",
            ),
            Gap::Updates(machine) => write!(
                f,
                "the code that `{machine}` has for `update`; add `updates(dt)` or a move that calls \
                 `update`, or `without_updates()` if it makes no difference"
            ),
            Gap::Sample(name) => write!(
                f,
                "`{}`, which no child was ever given; one has to start whose events have this very \
                 type, parameters included, and that has `#[fsm(check)]` and a task or a listener",
                one_line(name)
            ),
            Gap::DeafChild(machine) => write!(
                f,
                "the results of the tasks and listeners of `{machine}`; give it `#[fsm(check)]`"
            ),
        }
    }
}

impl Display for Obstacle {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Obstacle::TimeIsRead => {
                f.write_str("code reads a timer, through `left!`, a reader, `next_timeout` or `==` on machines")
            }
            Obstacle::TimeIsCopied => f.write_str("a move keeps a copy or a snapshot of a running timer"),
            Obstacle::TimeIsGiven => {
                f.write_str("a move gives time to a machine that is on the timeline")
            }
            Obstacle::LateTimer => f.write_str(
                "a timer is late, or an `every` that has failed makes up for the periods it missed",
            ),
            Obstacle::WorkInEachCall => f.write_str(
                "an `advance` with no timer due changes the machine, as when it retries what has \
                 failed, so it matters how time is cut into calls",
            ),
            Obstacle::StaysDue => f.write_str(
                "a timer stays due, so no time can pass; the closure for `drive` has to call `advance`",
            ),
            Obstacle::ManyTimers => f.write_str("more than 64 timers run at once"),
            Obstacle::Unconfirmed(problem) => write!(
                f,
                "the search can neither rule out nor find the times for this, which can happen with \
                 pauses and with durations far apart: {problem}"
            ),
        }
    }
}
