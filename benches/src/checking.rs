//! The two-phase commit of `examples/commit`, under our checker and under Stateright. Both get the
//! same world, so only the checkers differ.

#[path = "../../examples/commit/charts.rs"]
mod charts;
#[path = "../../examples/commit/world.rs"]
mod world;

use fsm_core::check::{Check, World};
use stateright::{Checker, Model, Property};
use world::{Move, Transaction};

pub const CONTENDERS: [&str; 2] = ["stateright", "fsm-core"];

struct Commit<const COUNT: usize>;

impl<const COUNT: usize> Model for Commit<COUNT> {
    type State = Transaction<COUNT>;
    type Action = Move;

    fn init_states(&self) -> Vec<Self::State> {
        vec![Transaction::new(Transaction::<COUNT>::ALL)]
    }

    fn actions(&self, state: &Self::State, actions: &mut Vec<Move>) {
        state.moves(actions);
    }

    fn next_state(&self, state: &Self::State, action: Move) -> Option<Self::State> {
        let mut next = state.clone();
        next.make(action);
        // Our checker skips a move that changes nothing, so this does too.
        (next != *state).then_some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![Property::always("all decide alike", |_, state: &Self::State| state.is_consistent())]
    }
}

/// How many states there are with this many managers.
pub fn count<const COUNT: usize>(contender: &str) -> usize {
    if contender == "stateright" {
        let checker = Commit::<COUNT>.checker().threads(1).spawn_bfs().join();
        assert!(checker.discoveries().is_empty());
        return checker.unique_state_count();
    }
    let check = Check::new(|| Transaction::<COUNT>::new(Transaction::<COUNT>::ALL));
    let report = check.always("all decide alike", Transaction::is_consistent).search().unwrap();
    assert!(report.is_proof());
    report.states()
}
