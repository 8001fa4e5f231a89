//! `every`, `restart!`, `cancel!` and optional durations.

use crate::{Log, ms, names};
use core::time::Duration;
use fsm_core::state_machine;

state_machine! {
    machine Metronome {
        context log: &mut Log;
        let period: u64 = 100;
        events { Slow, Again }
        initial Ticking;
        state Ticking {
            every ms(*period) if !log.flag do { log.say("tick"); }
            every 250ms do { log.say("tock"); } => Resting;
            on Slow do { *period = 200; }
            on Again => Ticking;

            initial Playing;
            state Playing;
            state Resting;
        }
    }
}

#[test]
fn every_starts_again_without_drift_whatever_its_guard_says() {
    let log = &mut Log::default();
    let mut metronome = Metronome::new(log);
    (0..8).for_each(|_| metronome.advance(ms(70), log));
    assert_eq!(log.take(), "tick, tick, tock, tick, tick, tick, tock");
    log.flag = true;
    metronome.advance(ms(150), log);
    assert_eq!((log.take().as_str(), metronome.next_timeout()), ("", Some(ms(40))));
    log.flag = false;
    assert!(metronome.handle(MetronomeEvent::Slow, log).is_handled());
    metronome.advance(ms(290), log);
    assert_eq!(log.take(), "tock, tick, tick, tock");
    assert!(metronome.handle(MetronomeEvent::Again, log).is_handled());
    assert_eq!(metronome.next_timeout(), Some(ms(200)));
}

state_machine! {
    machine Watchdog {
        context log: &mut Log;
        let patience: Option<Duration> = Some(ms(100));
        events { Feed, Calm, Both, Set(Option<Duration>), Leave }
        trace(step) {
            if log.flag {
                log.say(step);
            }
        }

        initial Watching;
        on Feed do { restart!(hunger); }
        on Set(new) do { restart! { hunger } *patience = new; }
        on Calm do { cancel!(hunger); cancel!(beat); }
        on Both do { cancel!(hunger); restart!(hunger); restart!(beat); }
        every beat = 1s do {
            log.say("beat");
            if patience.is_none() {
                cancel!(beat);
            }
        }
        state Watching {
            after hunger = *patience do { log.say("bark"); }
            on Leave do { restart!(hunger); } => Away;
        }
        state Away {
            // It shares a slot with `hunger`.
            after 500ms => Watching;
        }
    }
}

fn watchdog(log: &mut Log, events: impl IntoIterator<Item = WatchdogEvent>) -> Watchdog {
    let mut dog = Watchdog::new(log);
    dog.advance(ms(60), log);
    events.into_iter().for_each(|event| assert!(dog.handle(event, log).is_handled()));
    dog
}

#[test]
fn a_restart_comes_after_the_step_and_evaluates_the_duration_again() {
    use WatchdogEvent::{Both, Calm, Feed, Leave, Set};
    let log = &mut Log::default();
    let mut left = |events: Vec<_>| watchdog(log, events).next_timeout();
    assert_eq!(left(vec![]), Some(ms(40)));
    assert_eq!(left(vec![Feed]), Some(ms(100)));
    assert_eq!(left(vec![Set(Some(ms(7)))]), Some(ms(7)));
    assert_eq!(left(vec![Set(None)]), Some(ms(940)));
    assert_eq!(left(vec![Calm]), None);
    assert_eq!(left(vec![Calm, Both]), Some(ms(100)));
    assert_eq!(left(vec![Leave, Feed]), Some(ms(500)));
    assert_eq!(left(vec![Leave, Calm]), Some(ms(500)));
}

#[test]
fn a_spent_timer_can_be_restarted_and_an_every_can_cancel_itself() {
    let log = &mut Log::default();
    let mut dog = watchdog(log, []);
    dog.advance(ms(500), log);
    assert!(dog.handle(WatchdogEvent::Feed, log).is_handled());
    dog.advance(ms(500), log);
    assert!(dog.handle(WatchdogEvent::Set(None), log).is_handled());
    dog.advance(ms(9000), log);
    assert_eq!((log.take().as_str(), dog.next_timeout()), ("bark, bark, beat, beat", None));
}

#[test]
fn a_trace_sees_the_requests_that_count() {
    let log = &mut Log::default();
    let mut dog = watchdog(log, []);
    log.flag = true;
    assert!(dog.handle(WatchdogEvent::Both, log).is_handled());
    assert!(dog.handle(WatchdogEvent::Calm, log).is_handled());
    assert_eq!(
        log.take(),
        "Watchdog stays on Both, restart beat, restart hunger, \
         Watchdog stays on Calm, cancel beat, cancel hunger"
    );
}

state_machine! {
    machine Chatter {
        outputs { Word }
        initial Talking;
        state Talking { every 30ms do { emit!(Word); } after 100ms => Quiet; }
        final state Quiet;
    }

    machine Listener {
        error: ();
        // A timer's name is no variable, so nothing here moves the field.
        initial Listening;
        state Listening {
            let silence: String = String::new();
            child chatter: Chatter emits { Word => restart!(silence) }
            after silence = 50ms do { cancel!(silence); } => Bored;
        }
        final state Bored;
    }
}

#[test]
fn an_emits_arm_may_restart_a_timer() {
    let mut listener = Listener::new().unwrap();
    listener.advance(ms(139)).unwrap();
    assert!(
        matches!(listener.state(), ListenerState::Listening { silence, .. } if silence.is_empty())
    );
    listener.advance(ms(1)).unwrap();
    assert_eq!(names(&listener), "Bored");
}

state_machine! {
    machine Poller {
        context log: &mut Log;
        error: ();
        initial Polling;
        state Polling {
            every 100ms try {
                if log.flag {
                    Err(())?
                }
            } do { log.say("poll"); }
        }
    }
}

#[test]
fn an_every_whose_step_fails_stays_due_and_keeps_its_beat() {
    let log = &mut Log { flag: true, ..Log::default() };
    let mut poller = Poller::new(log).unwrap();
    assert_eq!((poller.advance(ms(350), log), poller.next_timeout()), (Err(()), Some(ms(0))));
    log.flag = false;
    assert_eq!((poller.advance(ms(180), log), poller.next_timeout()), (Ok(()), Some(ms(70))));
    assert_eq!(log.take(), ["poll"; 5].join(", "));
}

state_machine! {
    #[fsm(catch_up)]
    machine Dialer {
        context log: &mut Log;
        let period: core::time::Duration;
        error: ();
        events { Retry, Quit }
        every 1s do { log.say("beat"); }
        on Quit => Over;
        initial Dialing;
        state Dialing {
            every *period try {
                if log.flag {
                    Err(())?
                }
            } => match log.take().is_empty() {
                true => stay,
                false => Up,
            }
        }
        state Up {
            exit { cancel!(limit); }
            after limit = 300ms => Over;
            on Retry => Up;
        }
        final state Over;
    }
}

#[test]
fn what_a_retried_timer_starts_counts_from_the_retry() {
    let log = &mut Log { flag: true, ..Log::default() };
    let mut dialer = Dialer::new(ms(100), log).unwrap();
    assert_eq!(dialer.advance(ms(60_000), log), Err(()));
    log.flag = false;
    assert_eq!((dialer.advance(ms(0), log), dialer.next_timeout()), (Ok(()), Some(ms(300))));
}

#[test]
fn catching_up_makes_up_for_no_failed_period() {
    let log = &mut Log { flag: true, ..Log::default() };
    let mut dialer = Dialer::new(ms(100), log).unwrap();
    assert_eq!(dialer.advance(ms(350), log), Err(()));
    log.flag = false;
    assert_eq!((dialer.catch_up(ms(20), log), dialer.next_timeout()), (Ok(()), Some(ms(100))));
}

#[test]
fn a_cancel_in_an_exit_spares_the_next_visit() {
    let log = &mut Log::default();
    let mut dialer = Dialer::new(ms(100), log).unwrap();
    log.say("answer");
    assert_eq!((dialer.advance(ms(200), log), dialer.next_timeout()), (Ok(()), Some(ms(200))));
    assert!(dialer.handle(DialerEvent::Retry, log).unwrap().is_handled());
    assert_eq!(dialer.next_timeout(), Some(ms(300)));
}

#[test]
fn the_machines_own_timers_start_afresh_after_it_has_finished() {
    let log = &mut Log::default();
    let mut dialer = Dialer::new(ms(5000), log).unwrap();
    assert_eq!((dialer.advance(ms(400), log), dialer.reset(log)), (Ok(()), Ok(())));
    assert_eq!(dialer.next_timeout(), Some(ms(600)), "it hadn't finished");
    assert!(dialer.handle(DialerEvent::Quit, log).unwrap().is_handled());
    assert_eq!((dialer.reset(log), dialer.next_timeout()), (Ok(()), Some(ms(1000))));
    assert!(dialer.handle(DialerEvent::Quit, log).unwrap().is_handled());
    assert_eq!(dialer.change_state(DialerState::Dialing, log), Ok(()));
    assert_eq!((dialer.advance(ms(2000), log), log.take().as_str()), (Ok(()), "beat, beat"));
}

#[test]
fn a_timer_of_zero_is_named_in_its_panic() {
    state_machine! {
        machine Owner {
            context log: &mut Log;
            error: ();
            initial On;
            state On { child dialer: Dialer(ms(0)); after ms(7) => On; }
        }
    }
    let log = &mut Log::default();
    let (mut dialer, mut owner) = (Dialer::new(ms(0), log).unwrap(), Owner::new(log).unwrap());
    let messages = [
        crate::panic_message(|| dialer.advance(ms(1), log)),
        crate::panic_message(|| owner.advance(ms(1), log)),
    ];
    for message in messages {
        assert!(message.contains("`every *period` in `Dialing` keeps firing"), "{message}");
    }
}

macro_rules! restart {
    ($log:ident) => {
        $log.say("the user's own")
    };
}

state_machine! {
    machine Unnamed {
        context log: &mut Log;
        let every: u8 = 1;
        let task: u8 = 2;
        initial Only;
        state Only { after ms(u64::from(every + task)) do { restart!(log); } }
    }
}

#[test]
fn the_new_words_are_the_users_where_they_were_before() {
    let log = &mut Log::default();
    Unnamed::new(log).advance(ms(3), log);
    assert_eq!(log.take(), "the user's own");
}

#[test]
fn a_request_counts_though_its_always_goes_on_to_fail() {
    state_machine! {
        machine Fuse {
            context is_cut: &bool;
            error: ();
            initial Burning;
            state Burning {
                after bang = 1s => Out;
                always if *is_cut try { cancel!(bang); Err::<(), ()>(())?; } => Out;
            }
            final state Out;
        }
    }
    let mut fuse = Fuse::new(&false).unwrap();
    assert_eq!((fuse.advance(ms(0), &true), fuse.next_timeout()), (Err(()), None));
}
