//! The model checker, on charts whose states can be counted by hand.

mod eventually;
mod failures;
mod families;
mod far_apart;
mod fischer;
mod gaps;
mod reports;
mod ticks;
mod time;

use fsm_core::check::{Check, Failure, World};

/// The failure of a search, which has to come again when its run is replayed.
#[track_caller]
fn replayed<'c, W>(check: impl Fn() -> Check<'c, W>) -> Failure
where
    W: World + Clone + Eq + std::hash::Hash + 'c,
{
    let failure = check().search().unwrap_err();
    assert_eq!(
        check().replay(failure.moves().iter().map(String::as_str)).unwrap_err().problem(),
        failure.problem()
    );
    failure
}
