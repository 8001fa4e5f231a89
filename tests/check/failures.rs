//! Each sort of failure, with its shortest run.

use AccountEvent::*;
use fsm_core::check::{Alone, Check};
use fsm_core::{check, state_machine};

state_machine! {
    #[fsm(serde, check, queue = 2)]
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    machine Account {
        let balance: i32 = 0;
        #[fsm(skip)]
        let is_new: bool = true;
        events { Deposit(i32), Withdraw(i32), Audit, Freeze, Close }
        initial Open;
        state Open {
            invariant *balance >= 0;
            on Deposit(sum) if *balance < 10 do { *balance += sum; }
            on Withdraw(sum) if *balance > 0 do { *balance -= sum; }
            on Audit do {
                *is_new = false;
                for _ in 0..*balance / 4 {
                    raise!(Close);
                }
            }
            on Freeze => Frozen;
            on Close if *balance == 0 => Closed;
        }
        state Frozen { after 1h if *balance < 10 => Open; }
        final state Closed;
    }
}

type Checked = Check<'static, Alone<'static, Account, ()>>;

fn overdrawing() -> Checked {
    check!(Account::new(), [Close, Freeze, Deposit(5), Withdraw(7)])
}

#[test]
fn a_broken_invariant_prints_its_run_and_the_run_as_rust() {
    let failure = overdrawing().search().unwrap_err().to_string();
    let (place, rest) = failure.split_once(": ").unwrap();
    assert!(place.starts_with(&format!("a panic at {}:17:", file!())), "{place}");
    assert_eq!(
        rest,
        r#"`invariant *balance >= 0` is false in `Open`
  1. start -> Open
  2. Deposit(5) -> Open
       balance = 5 (was 0)
  3. Withdraw(7) -> a panic
to keep it as a test, end the check with
    .replay(["Deposit(5)", "Withdraw(7)"]).unwrap();
or make the calls yourself
    let mut machine = Account::new();
    let _ = machine.handle(Deposit(5));
    let _ = machine.handle(Withdraw(7));"#
    );
    assert_eq!(
        overdrawing().replay(["Deposit(5)", "Withdraw( 7 )"]).unwrap_err().to_string(),
        failure
    );
    overdrawing().replay(["Deposit(5)", "Freeze", "next timer"]).unwrap();
}

#[test]
#[should_panic = "move 2: `next timer` isn't possible here, only [Close, Freeze, Deposit(5), Withdraw(7)]"]
fn a_replay_that_no_longer_fits_says_so() {
    let _ = overdrawing().replay(["Deposit(5)", "next timer"]);
}

#[test]
fn a_property_and_a_full_queue_are_found() {
    let check = || check!(Account::new(), [Audit, Deposit(1), Deposit(4)]);
    let failure = check().always("not 6", |account| account.balance != 6).search().unwrap_err();
    assert_eq!(failure.problem(), r#""not 6" is false"#);
    assert_eq!(failure.moves(), ["Deposit(1)", "Deposit(1)", "Deposit(4)"]);
    let failure = check().search().unwrap_err();
    assert!(failure.problem().contains("queue"), "{failure}");
    assert_eq!(failure.moves(), ["Deposit(4)", "Deposit(4)", "Deposit(4)", "Audit"]);
    assert!(check().always("never", |_| false).search().unwrap_err().moves().is_empty());
}

#[test]
fn a_state_with_no_way_to_its_goal_is_found() {
    let check = || check!(Account::new(), [Close, Freeze, Deposit(5), Withdraw(5)]);
    let failure = check().can_finish().search().unwrap_err();
    assert_eq!(failure.problem(), "after this run, it can no longer finish");
    assert_eq!(failure.moves(), ["Deposit(5)", "Deposit(5)", "Freeze"]);
    assert!(check().can_finish().replay(["Deposit(5)", "Deposit(5)", "Freeze"]).is_err());
    check().can_finish().replay(["Close"]).unwrap();
    let failure = check().can_reach("money", |account| account.balance > 0).search().unwrap_err();
    assert_eq!(failure.moves(), ["Close"]);
}

#[test]
fn a_snapshot_that_loses_something_is_found() {
    let reopening =
        |check: Checked| check.reopens(serde_json::to_string, |text| serde_json::from_str(text));
    reopening(check!(Account::new(), [Deposit(5), Freeze, Close])).prove();
    let failure = reopening(check!(Account::new(), [Deposit(5), Audit])).search().unwrap_err();
    assert_eq!(failure.problem(), "the snapshot doesn't reopen equal");
    assert_eq!(failure.moves(), ["Audit"]);
}

#[test]
fn a_machine_that_is_not_clone_gets_random_runs_and_a_shrunk_one() {
    struct Log(Vec<u8>);
    state_machine! {
        machine Lock {
            let log: Log = Log(Vec::new());
            events { Key(Box<u8>) }
            initial Shut;
            state Shut { on Key(key) do { log.0.push(*key); } }
        }
    }
    let key = |key| LockEvent::Key(Box::new(key));
    for seed in 0..20 {
        let failure = check!(Lock::new(), [key(1), key(2), key(3), key(4)])
            .always("stays shut", |lock| !lock.log.0.ends_with(&[3, 1, 4, 1]))
            .seed(seed)
            .sample()
            .unwrap_err();
        assert_eq!(failure.moves(), ["key(3)", "key(1)", "key(4)", "key(1)"]);
        assert!(failure.to_string().contains(&format!("from seed {seed}, shrunk")));
    }
}

#[test]
fn random_runs_take_over_at_the_limit() {
    let check = check!(Account::new(), [Freeze, Deposit(1)]).limit(3);
    let failure = check.always("small", |account| account.balance < 9).search().unwrap_err();
    assert_eq!(failure.moves(), ["Deposit(1)"; 9]);
}

#[test]
fn states_whose_hashes_are_equal_are_told_apart() {
    #[derive(Clone, PartialEq, Eq)]
    struct Colliding(u8);
    impl core::hash::Hash for Colliding {
        fn hash<H: core::hash::Hasher>(&self, _: &mut H) {}
    }
    state_machine! {
        #[derive(Clone, PartialEq, Eq, Hash)]
        machine Wheel {
            context place: &mut Colliding;
            initial Turning;
            state Turning { every 1s do { place.0 = place.0.wrapping_add(1); } }
        }
    }
    let check = || check!(place = &mut Colliding(0), Wheel::new(place), []);
    assert_eq!(check().can_reach("round", |wheel| wheel.context().0 == 0).prove().states(), 256);
    let failure = check().always("still", |wheel| wheel.context().0 == 0).search().unwrap_err();
    assert!(failure.to_string().ends_with(
        "let place = &mut Colliding(0);
    let mut machine = Wheel::new(place);
    let _ = machine.advance(machine.next_timeout().unwrap(), place);"
    ));
}

/// It isn't `Debug`.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Seal(u8);

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Voter {
        let term: u32 = 0;
        initial Following;
        state Following { every 1s do { *term += 1; } }
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Election {
        context ballots: &mut Vec<u8>;
        let seal: Seal = Seal(0);
        events { Vote }
        initial Waiting;
        state Waiting { on Vote do { seal.0 += 1; ballots.push(7); } => Open { round: 1 }; }
        state Open { let round: u8; child voter: Voter; after 1500ms => Closed; }
        final state Closed;
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Greeter {
        context name: &str;
        events { Greet }
        initial Quiet;
        state Quiet { on Greet if name == "Ada" => Done; }
        final state Done;
    }
}

#[test]
fn a_run_shows_what_changes_in_states_children_the_context_and_the_tests_own_values() {
    let failure = check!(ballots = &mut Vec::new(), Election::new(ballots), [ElectionEvent::Vote])
        .showing("seal", |election| election.seal.0)
        .always("unfinished", |election| !election.is_finished())
        .search()
        .unwrap_err();
    let run = r#""unfinished" is false
  1. start -> Waiting
  2. ElectionEvent::Vote -> Open (Voter: Following)
       round = 1
       Voter.term = 0
       ballots = [7] (was [])
       seal = 1 (was 0)
  3. next timer -> Open (Voter: Following)
       Voter.term = 1 (was 0)
  4. next timer -> Closed
"#;
    assert!(failure.to_string().starts_with(run), "{failure}");
}

#[test]
fn a_context_may_be_a_reference_already() {
    let greeting = |name: &str| {
        check!(name = name, Greeter::new(name), [GreeterEvent::Greet]).can_finish().search().is_ok()
    };
    assert!(greeting("Ada") && !greeting("Bob"));

    let ballots = &mut vec![1];
    check!(votes = ballots, Election::new(votes), [ElectionEvent::Vote])
        .always("each run has its own copy", |world| [1, 7].starts_with(world.context()))
        .prove();
}
