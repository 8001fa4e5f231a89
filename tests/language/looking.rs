//! `left!`, readers, names that repeat, and the fields that a trace sees.

use crate::{Log, ms};
use core::time::Duration;
use fsm_core::{Step, state_machine};

state_machine! {
    #[fsm(serde)]
    #[derive(Debug, PartialEq)]
    machine Dialer {
        pub let number: u8;
        events { Answer }
        initial Ringing;
        state Ringing { on Answer => Connected; }
        final state Connected;
    }

    #[fsm(serde)]
    #[derive(Debug, PartialEq)]
    machine Phone {
        pub let seen: Vec<Option<Duration>> = vec![left!(timeout)];
        events { Next, Look, Wait, Answer }
        initial Idle;
        on Look do { seen.push(left!(timeout)); }
        on Wait do { restart!(timeout); }
        state Idle {
            after 5ms => Idle;
            on Next => Calling;
        }
        state Calling {
            /// How often it has tried.
            pub let tries: u8 = 1;
            pub child line: Dialer(1);
            pub after timeout = 30ms => Idle;
            enter { seen.push(left!(timeout)); }
            on Next => Conference { carried: left!(timeout) };
        }
        state Conference {
            pub let tries: u8 = 2;
            pub(crate) let carried: Option<Duration>;
            pub child line: Dialer(2);
            pub child guests[id: u8; 2]: Dialer;
            pub after timeout = 50ms => Idle;
            enter { start!(guests[7], 3).unwrap(); }
            on Answer do { send!(line, DialerEvent::Answer); }
        }
    }
}

fn send(phone: &mut Phone, event: PhoneEvent) {
    assert!(phone.handle(event).is_handled());
}

#[test]
fn left_is_none_unless_that_very_timer_runs() {
    let mut phone = Phone::new();
    for event in
        [PhoneEvent::Look, PhoneEvent::Next, PhoneEvent::Look, PhoneEvent::Next, PhoneEvent::Look]
    {
        send(&mut phone, event);
        phone.advance(ms(1));
    }
    assert_eq!(phone.seen, [None, None, None, Some(ms(29)), Some(ms(49))]);
    assert_eq!(phone.carried(), Some(&Some(ms(28))));
}

#[test]
fn states_that_are_never_active_together_share_a_reader() {
    let look = |phone: &Phone| {
        (phone.tries().copied(), phone.line().map(|line| line.number), phone.timeout())
    };
    let mut phone = Phone::new();
    assert_eq!((look(&phone), phone.guests()), ((None, None, None), None));
    send(&mut phone, PhoneEvent::Next);
    assert_eq!(look(&phone), (Some(1), Some(1), Some(ms(30))));
    send(&mut phone, PhoneEvent::Next);
    assert_eq!(look(&phone), (Some(2), Some(2), Some(ms(50))));
    assert_eq!(phone.guests().and_then(|guests| guests.get(&7)).map(|guest| guest.number), Some(3));
}

#[test]
fn a_name_that_repeats_means_the_one_that_is_active_also_in_a_snapshot() {
    let mut phone = Phone::new();
    send(&mut phone, PhoneEvent::Next);
    send(&mut phone, PhoneEvent::Next);
    phone.advance(ms(20));
    assert_eq!(serde_json::from_value::<Phone>(serde_json::json!(phone)).unwrap(), phone);
    send(&mut phone, PhoneEvent::Wait);
    send(&mut phone, PhoneEvent::Answer);
    assert_eq!((phone.timeout(), phone.line()), (Some(ms(50)), None));
}

#[test]
fn left_works_in_all_of_a_charts_code() {
    state_machine! {
        machine Ticker {
            outputs { Tick }
            initial On;
            state On { every 4ms do { emit!(Tick); } }
        }

        #[fsm(can)]
        machine Round {
            context log: &mut Log;
            events { Buzz }
            outputs: Option<Duration>;
            trace(step) {
                if let Step::Exit { .. } = step {
                    log.say(format!("{:?}", left!(whole)));
                }
            }
            after whole = 10ms => Over;
            initial Early;
            state Early {
                child ticker: Ticker emits { Tick => emit!(left!(whole)) }
                invariant left!(whole).is_some();
                on Buzz if left!(whole) < Some(ms(7)) => Late;
            }
            state Late {
                pub let at: Option<Duration> = left!(whole);
                pub after half = left!(whole).map(|left| left / 2) => Over;
            }
            final state Over;
        }
    }
    let (log, out) = (&mut Log::default(), &mut Vec::new());
    let mut round = Round::new(log, out);
    assert!(!round.can(&RoundEvent::Buzz, log));
    round.advance(ms(6), log, out);
    assert!(round.handle(RoundEvent::Buzz, log, out).is_handled());
    assert_eq!((round.at(), round.half()), (Some(&Some(ms(4))), Some(ms(2))));
    assert_eq!((log.take().as_str(), &out[..]), ("Some(4ms)", &[Some(ms(6))][..]));
}

#[test]
fn a_trace_sees_the_machines_own_fields_as_they_are_at_that_step() {
    state_machine! {
        machine Counter {
            context count: &mut u32;
            events { Add }
            initial On;
            state On { on Add do { *count += 1; } }
        }

        machine Guard {
            context log: &mut Log;
            let name: &'static str;
            let count: u32 = 0;
            events { Go }
            trace(step) { log.say(format!("{name} {count}: {step}")); }
            initial Post;
            state Post {
                child counter: Counter with count;
                on Go try { *count += 10; } do {
                    assert!(send!(counter, CounterEvent::Add).is_handled());
                    *count += 100;
                }
                update { *count += 1; }
            }
        }
    }
    let log = &mut Log::default();
    let mut guard = Guard::new("Ann", log);
    assert_eq!(log.take(), "Ann 0: enter Guard, Ann 0: enter Post, Ann 0: start counter");
    assert!(guard.handle(GuardEvent::Go, log).is_handled());
    guard.update(ms(1), log);
    assert_eq!(log.take(), "Ann 10: Post stays on Go, Ann 111: update Post");
}
