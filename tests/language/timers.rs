//! `after`.

use crate::{Log, ms, names, panic_message};
use core::time::Duration;
use fsm_core::state_machine;

#[test]
fn leftover_time_counts_so_timers_never_drift() {
    state_machine! {
        machine Blink {
            let flips: u32 = 0;
            initial Off;
            state Off { after 30ms do { *flips += 1; } => On; }
            state On { after 70ms do { *flips += 1; } => Off; }
        }
    }
    let mut blink = Blink::new();
    (0..1000).for_each(|_| blink.advance(ms(17)));
    assert_eq!((blink.flips, blink.next_timeout()), (340, Some(ms(30))));
    blink.advance(ms(1029));
    assert_eq!((blink.flips, blink.next_timeout()), (360, Some(ms(1))));
}

#[test]
fn ties_go_in_written_order_and_a_refused_timer_is_spent() {
    state_machine! {
        machine Ties {
            context log: &mut Log;
            after 10ms do { log.say("machine"); }
            initial Outer;
            state Outer {
                initial Inner;
                state Inner {
                    after 10ms do { log.say("inner"); }
                    after 5ms if log.tell("asked", false) => Inner;
                }
                after 10ms do { log.say("outer"); }
            }
        }
    }
    let log = &mut Log::default();
    let mut ties = Ties::new(log);
    ties.advance(Duration::MAX, log);
    assert_eq!((log.take().as_str(), ties.next_timeout()), ("asked, machine, outer, inner", None));
}

#[test]
fn leaving_stops_a_timer_and_finishing_stops_all() {
    state_machine! {
        machine Stops {
            events { Go, End }
            after 1h => A;
            on End => Over;
            initial A;
            state A {
                let delay: u64 = 0;
                enter { *delay = 20; }
                after Duration::from_millis(*delay) => A;
                on Go => B;
            }
            state B;
            final state Over;
        }
    }
    let mut stops = Stops::new();
    assert_eq!(stops.next_timeout(), Some(ms(20)));
    assert!(stops.handle(StopsEvent::Go).is_handled());
    assert_eq!(stops.next_timeout(), Some(ms(3_600_000)));
    assert!(stops.handle(StopsEvent::End).is_handled());
    stops.advance(Duration::MAX);
    assert_eq!((names(&stops).as_str(), stops.next_timeout()), ("Over", None));
}

#[test]
fn literals_are_exact() {
    state_machine! {
        machine Units {
            initial Only;
            state Only {
                after 7ns => stay;
                after 1.5us => stay;
                after 1_000.25ms => stay;
                after 2.1s => stay;
                after 0.5min => stay;
                after 2h => stay;
            }
        }
    }
    let mut units = Units::new();
    let mut now = Duration::ZERO;
    let due = core::iter::from_fn(|| {
        let wait = units.next_timeout()?;
        units.advance(wait);
        now += wait;
        Some(now.as_nanos())
    });
    assert_eq!(
        Vec::from_iter(due),
        [7, 1500, 1_000_250_000, 2_100_000_000, 30_000_000_000, 7_200_000_000_000]
    );
}

#[test]
fn timers_that_take_no_time_end_in_a_panic_not_a_hang() {
    state_machine! {
        machine Spin {
            initial Only;
            state Only { after 0s => Only; }
        }
    }
    assert!(panic_message(|| Spin::new().advance(ms(1))).contains("max_steps"));
}

#[test]
fn a_timer_whose_step_panics_is_still_due() {
    state_machine! {
        machine Fragile {
            context log: &mut Log;
            initial A;
            state A {
                exit { assert!(log.flag, "boom"); }
                after 1ms => B;
            }
            final state B;
        }
    }
    let log = &mut Log::default();
    let mut fragile = Fragile::new(log);
    assert_eq!(panic_message(|| fragile.advance(ms(1), log)), "boom");
    assert_eq!(fragile.next_timeout(), Some(Duration::ZERO));
    log.flag = true;
    fragile.advance(Duration::ZERO, log);
    assert!(fragile.is_finished());
}

state_machine! {
    machine Poller {
        let period: Duration;
        let is_ready: bool = false;
        initial Polling;
        state Polling { every *period if *is_ready => Ready; }
        final state Ready;
    }
}

#[test]
#[should_panic = "every *period"]
fn an_every_of_zero_whose_guard_says_no_is_named_in_a_panic() {
    Poller::new(Duration::ZERO).advance(Duration::from_secs(1));
}
