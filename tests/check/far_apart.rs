//! Durations that are far apart. A small limit shows that the search doesn't go round by round.

use crate::replayed;
use core::time::Duration;
use fsm_core::{check, state_machine};

const LIMIT: usize = 2000;
const HOUR: Duration = Duration::from_secs(3600);

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Logger {
        let hour: Duration;
        /// In hours.
        let window: u32;
        let flush: Duration;
        let is_lit: bool = false;
        let is_even: bool = true;
        events { Write }
        every 1ms do { *is_lit = !*is_lit; }
        every *flush do { *is_even = !*is_even; }
        initial On;
        parallel state On {
            state Lease {
                initial Fresh;
                state Fresh { after *hour * *window => Old; }
                state Old { after *hour * (24 - *window) => Expired; }
                state Expired;
            }
            state Disk {
                initial Idle;
                state Idle { on Write if is_in!(Fresh) => Writing; }
                state Writing { invariant !is_in!(Expired); after *hour * 3 => Written; }
                state Written;
            }
        }
    }
}

#[test]
fn a_day_beside_a_millisecond_is_proved() {
    let is_over = |machine: &Logger| machine.is_in(LoggerStateId::Expired);
    let report = check!(Logger::new(HOUR, 20, HOUR / 10), [LoggerEvent::Write])
        .can_reach("the end", |machine| is_over(machine))
        .eventually("the end", |machine| is_over(machine))
        .limit(20_000)
        .prove();
    assert_eq!(report.states(), 32);
}

#[test]
fn a_race_at_the_end_of_such_a_day_gets_a_short_run() {
    let check = check!(Logger::new(HOUR, 23, 48 * HOUR), [LoggerEvent::Write]);
    let failure = check.limit(LIMIT).search().unwrap_err();
    assert!(failure.problem().contains("invariant") && failure.moves().len() < 30, "{failure}");
    // A replay makes each tick.
    replayed(|| check!(Logger::new(Duration::from_secs(1), 23, HOUR), [LoggerEvent::Write]));
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Link {
        let lifetime: Duration;
        events { Kick }
        initial Up;
        state Up {
            after *lifetime => Worn;
            initial Watching;
            state Watching { on Kick => Watching; after 1ms => Dead; }
        }
        final state Worn;
        final state Dead;
    }
}

#[test]
fn a_move_that_has_to_come_in_each_round_is_repeated() {
    let is_new = |machine: &Link| !machine.is_in(LinkStateId::Worn);
    let check = check!(Link::new(24 * HOUR), [LinkEvent::Kick]).limit(LIMIT);
    let failure = check.always("new", |machine| is_new(machine)).search().unwrap_err();
    let start = ["wait 500us", "LinkEvent::Kick", "repeat the last 2 steps 172799997 times"];
    assert_eq!(failure.moves()[..3], start, "{failure}");
    assert!(failure.to_string().contains("for _ in 0..172799997_u64 {"), "{failure}");
    replayed(|| {
        check!(Link::new(Duration::from_secs(1)), [LinkEvent::Kick])
            .always("new", |machine| is_new(machine))
    });
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Blinker {
        let lifetime: Duration;
        let is_lit: bool = false;
        initial On;
        state On {
            every 1ms do { *is_lit = !*is_lit; }
            after *lifetime => Off;
        }
        final state Off { invariant !*is_lit; }
    }
}

#[test]
fn what_depends_on_the_exact_count_of_rounds_is_no_false_alarm() {
    let millis = Duration::from_millis;
    check!(Blinker::new(millis(200)), []).prove();
    replayed(|| check!(Blinker::new(millis(201)), []));
    let failure =
        check!(Blinker::new(24 * HOUR + millis(1)), []).limit(LIMIT).search().unwrap_err();
    assert!(failure.moves().iter().any(|line| line.starts_with("wait 23h 59m 59s")), "{failure}");
    let report = check!(Blinker::new(24 * HOUR), []).limit(LIMIT).runs(1, 1).search().unwrap();
    let doubt = "the search can neither rule out nor find the times for this";
    assert!(!report.is_proof() && report.to_string().contains(doubt), "{report}");
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Lamp {
        let lifetime: Duration;
        initial On;
        state On {
            after *lifetime if is_in!(Lit) => Stuck;
            after *lifetime * 2 => Off;
            initial Lit;
            state Lit { after 1ms => Dark; }
            state Dark { after 1ms => Lit; }
        }
        final state Off;
        final state Stuck;
    }
}

#[test]
fn a_search_that_cannot_count_the_rounds_gives_up_long_before_its_limit() {
    let judged = std::cell::Cell::new(0);
    let check = check!(Lamp::new(HOUR), [])
        .always("never stuck", |machine| !machine.is_in(LampStateId::Stuck));
    let check = check.within(|_| {
        judged.set(judged.get() + 1);
        true
    });
    assert!(!check.runs(0, 0).search().unwrap().is_proof());
    assert!(judged.get() < 20_000, "{judged:?}");
}
