//! What ends the claim of a proof, and what the report says of it.

use crate::replayed;
use core::time::Duration;
use fsm_core::check::{Check, Machines, Report, Timeline, World};
use fsm_core::{check, state_machine};

#[track_caller]
fn assert_gap(report: Report, words: &str) {
    let text = report.to_string();
    let gaps = Vec::from_iter(text.lines().filter(|line| line.starts_with("not covered: ")));
    assert!(!report.is_proof() && gaps.len() == 1 && gaps[0].contains(words), "{text}");
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Parry {
        let is_allowed: bool;
        events { Block }
        initial Swinging;
        state Swinging {
            after swing = 1s => Hit;
            on Block if left!(swing) < Some(Duration::from_millis(300)) => Parried;
        }
        final state Hit;
        final state Parried { invariant *is_allowed; }
    }
}

#[test]
fn a_chart_that_reads_a_timer_gets_random_waits_and_no_proof() {
    let report = check!(Parry::new(true), [ParryEvent::Block]).can_finish().search().unwrap();
    assert!(
        report.unreached_states().is_empty() && report.to_string().contains("can always finish")
    );
    assert_gap(report, "because code reads a timer");
    replayed(|| check!(Parry::new(false), [ParryEvent::Block]));
    check!(Parry::new(false), []).prove();
}

#[test]
fn so_does_a_test_that_reads_one() {
    let check = check!(Parry::new(true), []).runs(1, 1);
    let short =
        check.always("short", |machine| machine.next_timeout() <= Some(Duration::from_secs(1)));
    assert_gap(short.search().unwrap(), "because code reads a timer");
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Tank {
        let level: u8 = 2;
        initial Draining;
        state Draining { update { *level = level.saturating_sub(1); } }
    }
}

#[test]
fn code_for_update_has_to_run() {
    assert_gap(check!(Tank::new(), []).search().unwrap(), "the code that `Tank` has for `update`");
    assert_eq!(check!(Tank::new(), []).updates(Duration::from_millis(16)).prove().states(), 3);
    assert_eq!(check!(Tank::new(), []).without_updates().prove().states(), 1);
}

state_machine! {
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Ask<T: Default> {
        events { Got(T) }
        initial Asking;
        state Asking { task Got = async { T::default() }; on Got(_) => Answered; after 1s => Late; }
        final state Answered;
        final state Late;
    }

    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Saga<T: Default> {
        initial Running;
        state Running { child ask: Ask<T>; on ask.done(Answered) => Done; on ask.done => Running; }
        final state Done;
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Unmarked {
        events { Got(()) }
        initial Asking;
        state Asking { task Got = async {}; on Got(()) => stay; }
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Pair {
        child saga: Saga<u8>;
        child unmarked: Unmarked;
        initial On;
        state On;
    }
}

#[test]
fn a_generic_child_gets_its_samples() {
    let check = || check!(Saga::<u8>::new(), [], children[AskEvent::Got(1_u8)]);
    assert!(check().can_finish().prove().unreached_states().is_empty());
    let ending = || check().eventually("the end", |machine| machine.is_finished());
    assert_eq!(replayed(ending).moves(), ["next timer"]);
    ending().fair(["AskEvent::Got(1_u8)"]).prove();
}

#[test]
fn a_sample_that_no_child_gets_and_a_child_that_gets_none_are_named() {
    let report = check!(Saga::<u8>::new(), [], children[AskEvent::Got(1_u16)]).search().unwrap();
    assert_gap(report, "`AskEvent::Got(1_u16)`, which no child was ever given");
    let report = check!(Pair::new(), [], children[AskEvent::Got(1_u8)]).search().unwrap();
    assert_gap(report, "the tasks and listeners of `Unmarked`");
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Retry {
        error: ();
        let tries: u8 = 0;
        initial Trying;
        state Trying {
            after 1s try { *tries = (*tries + 1) % 3; Err(())?; } => Late;
            after 5s => Late;
        }
        final state Late;
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Poll {
        error: ();
        let is_up: bool = false;
        events { Mend }
        initial Polling;
        state Polling {
            on Mend do { *is_up = true; }
            every 1s try { is_up.then_some(()).ok_or(())?; } => stay;
        }
    }
}

#[test]
fn a_failed_timer_whose_retries_change_something_is_no_proof() {
    let report = check!(Retry::new().unwrap(), []).runs(1, 1).search().unwrap();
    assert!(report.unreached_states().is_empty());
    assert_gap(report, "it matters how time is cut into calls");
    check!(Poll::new().unwrap(), []).prove();
    let report = check!(Poll::new().unwrap(), [PollEvent::Mend]).runs(1, 1).search().unwrap();
    assert_gap(report, "an `every` that has failed");
}

/// Worlds that keep time in wrong ways.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Careless(Parry, Mistake);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Mistake {
    NotDriven,
    AlsoAdvanced,
    NeverAdvanced,
}

impl World for Careless {
    type Move = ();

    fn moves(&self, moves: &mut Vec<()>) {
        moves.extend((self.1 != Mistake::NeverAdvanced).then_some(()));
    }

    fn make(&mut self, (): ()) {
        self.0.advance(Duration::from_millis(250));
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show("", &self.0);
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        match self.1 {
            Mistake::NotDriven => {}
            Mistake::AlsoAdvanced => timeline.drive(&mut self.0, Parry::advance),
            Mistake::NeverAdvanced => timeline.drive(&mut self.0, |_, _| {}),
        }
    }
}

#[test]
fn a_world_that_keeps_time_wrongly_is_told_so() {
    let check = |mistake| Check::new(move || Careless(Parry::new(true), mistake)).runs(1, 1);
    assert_gap(check(Mistake::NotDriven).search().unwrap(), "isn't on the timeline");
    assert_eq!(check(Mistake::NotDriven).only_at_timers().prove().states(), 5);
    assert_gap(check(Mistake::AlsoAdvanced).search().unwrap(), "a move gives time");
    assert_gap(check(Mistake::NeverAdvanced).search().unwrap(), "has to call `advance`");
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Lease {
        let length: Duration;
        initial Held;
        state Held { after *length => Over; }
        final state Over;
    }
}

/// The first lease may be saved and then restored, once.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Recovery {
    leases: [Lease; 2],
    disk: Option<Lease>,
    may_crash: bool,
}

impl World for Recovery {
    type Move = ();

    fn moves(&self, moves: &mut Vec<()>) {
        moves.extend((self.may_crash && !self.leases[0].is_finished()).then_some(()));
    }

    fn make(&mut self, (): ()) {
        match self.disk.take() {
            None => self.disk = Some(self.leases[0].clone()),
            Some(saved) => (self.leases[0], self.may_crash) = (saved, false),
        }
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        self.leases.iter().enumerate().for_each(|(number, lease)| machines.show(number, lease));
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        self.leases
            .iter_mut()
            .for_each(|lease| timeline.drive(lease, |lease, dt| lease.advance(dt)));
    }
}

fn leases(seconds: [u64; 2], may_crash: bool) -> Check<'static, Recovery> {
    let leases = seconds.map(|count| Lease::new(Duration::from_secs(count)));
    Check::new(move || Recovery { leases: leases.clone(), disk: None, may_crash })
}

#[test]
fn a_copy_of_a_running_timer_ends_a_proof_and_random_runs_find_the_rollback() {
    let report = leases([10, 15], true).runs(1, 1).search().unwrap().to_string();
    assert!(report.starts_with("not a proof") && report.contains("keeps a copy"), "{report}");
    let is_in_order =
        |recovery: &Recovery| recovery.leases[0].is_finished() || !recovery.leases[1].is_finished();
    replayed(|| leases([10, 15], true).always("in order", is_in_order));
    leases([10, 15], false).always("in order", is_in_order).prove();
}

#[test]
fn comparing_machines_reads_their_timers() {
    let both_run = |recovery: &Recovery| recovery.leases.iter().all(|lease| !lease.is_finished());
    let alike = leases([10, 10], false).always("alike", move |recovery| {
        !both_run(recovery) || recovery.leases[0] == recovery.leases[1]
    });
    assert!(alike.runs(1, 1).search().unwrap().to_string().contains("code reads a timer"));
    replayed(|| {
        leases([10, 10], false).always("apart", move |recovery| {
            !both_run(recovery) || recovery.leases[0] != recovery.leases[1]
        })
    });
}

#[test]
fn the_longest_duration_is_one_like_any_other() {
    assert_eq!(check!(Lease::new(Duration::MAX), []).can_finish().prove().states(), 2);
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Poller {
        error: ();
        events { Mend }
        initial Broken;
        every 4ms if is_in!(Mended) || Err(())? => stay;
        every 3ms do {}
        state Broken { on Mend => Mended; }
        state Mended;
    }
}

#[test]
fn an_every_that_keeps_failing_is_not_followed_for_ever() {
    let report = check!(Poller::new().unwrap(), [PollerEvent::Mend])
        .runs(1, 1)
        .limit(1000)
        .search()
        .unwrap();
    assert!(
        report.states() < 100 && report.to_string().contains("an `every` keeps failing"),
        "{report}"
    );
}
