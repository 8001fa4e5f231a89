//! Model-checks two-phase commit, and then a coordinator that forgets to wait for one manager.

mod charts;
mod world;

use fsm_core::check::Check;
use world::Transaction;

fn check<const COUNT: usize>(needed: charts::Managers) -> Check<'static, Transaction<COUNT>> {
    Check::new(move || Transaction::new(needed))
        .always("all decide alike", Transaction::is_consistent)
}

fn main() {
    check::<5>(Transaction::<5>::ALL).can_finish().prove();
    println!("\n{}", check::<3>(0b011).search().expect_err("manager 2 isn't asked"));
}

#[test]
fn the_protocol_has_the_known_number_of_states() {
    assert_eq!(check::<3>(Transaction::<3>::ALL).can_finish().prove().states(), 288);
    let report = check::<5>(Transaction::<5>::ALL).can_finish().prove();
    assert_eq!((report.states(), report.unreached_transitions()), (8832, Some(Vec::new())));
}

#[test]
fn the_planted_bug_gives_its_shortest_run() {
    let run = [
        "ManagerPrepares(0)",
        "CoordinatorHearsPrepared(0)",
        "ManagerPrepares(1)",
        "CoordinatorHearsPrepared(1)",
        "CoordinatorTriesToCommit",
        "ManagerHearsCommit(0)",
        "ManagerGivesUp(2)",
    ];
    let failure = check::<3>(0b011).search().unwrap_err();
    assert_eq!(failure.moves(), run);
    assert!(
        failure
            .to_string()
            .contains("-> coordinator: Committed; 0: Committed; 1: Prepared; 2: Aborted")
    );
    assert!(check::<3>(0b011).replay(run).is_err());
}
