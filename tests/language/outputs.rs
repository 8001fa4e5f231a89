//! `outputs` and `emit!`.

use crate::{Log, block_on, ms};
use fsm_core::{AsyncHandle, Handle, Reactive, Update, sink, state_machine};
use std::collections::VecDeque;

state_machine! {
    #[fsm(typestate)]
    machine Bell {
        context log: &mut Log;
        events { Ring(u8), Mute }
        #[derive(Debug, PartialEq)]
        outputs { Hello, Ding(u8), Dong { left: u8 }, Bye }

        initial Ready;
        enter { emit!(Hello); }
        exit { emit!(BellOutput::Bye); }
        state Ready {
            on Ring(times) try { emit!(Ding(times)); log.say("between"); } do { emit!(Ding(0)); }
                => Ringing;
        }
        state Ringing {
            update {
                for left in [1, 0] {
                    emit!(Dong { left });
                }
            }
            exit {
                emit!(ding({
                    emit!(Hello);
                    9
                }));
            }
            on Mute => Ready;
            after 5ms => Ready;
        }
    }
}

use BellOutput::*;

fn ding(times: u8) -> BellOutput {
    Ding(times)
}

#[test]
fn every_method_that_runs_code_hands_outputs_over() {
    let (log, mut out) = (&mut Log::default(), Vec::new());
    let mut bell = Bell::new(log, &mut out);
    assert!(bell.handle(BellEvent::Ring(3), log, &mut out).is_handled());
    bell.update(ms(1), log, &mut out);
    bell.advance(ms(4), log, &mut out);
    assert_eq!(out, [Hello, Ding(3), Ding(0), Dong { left: 1 }, Dong { left: 0 }, Hello, Ding(9)]);

    let mut queue = VecDeque::new();
    bell.change_state(BellState::Ringing, log, &mut queue);
    bell.reset(log, &mut queue);
    Bell::from_parts(bell.stop(log, &mut queue), log, &mut queue);
    assert_eq!(queue, [Hello, Ding(9), Bye]);
}

#[test]
fn an_output_is_handed_over_at_once() {
    state_machine! {
        machine Eager {
            context lines: &std::cell::RefCell<Log>;
            outputs: u8;
            initial Done;
            final state Done {
                enter { emit!(1); lines.borrow_mut().say("between"); emit!(1 + 1); }
            }
        }
    }
    let log = std::cell::RefCell::default();
    Eager::new(&log, &mut sink(|number: u8| log.borrow_mut().say(number)));
    assert_eq!(log.borrow_mut().take(), "1, between, 2");
}

#[test]
fn an_output_may_borrow_a_field_a_local_or_the_event() {
    state_machine! {
        machine Echo<T: Clone> {
            let prefix: T;
            events<'a> { Say(&'a str) }
            outputs<'a, 'b> { Both(&'a T, &'b str) }
            initial On;
            state On {
                on Say(text) do { emit!(Both(prefix, text)); emit!(Both(prefix, &text.repeat(2))); }
            }
        }
        machine Plain {
            outputs: (&str, Option<&u8>);
            initial Done;
            final state Done {
                enter { let number = 7; emit!((&*String::from("own"), Some(&number))); }
            }
        }
    }
    let mut log = Log::default();
    let mut out = sink(|EchoOutput::Both(prefix, text): EchoOutput<'_, '_, char>| {
        log.say(format!("{prefix}{text}"))
    });
    let mut echo = Echo::new('>', &mut out);
    assert!(echo.handle(EchoEvent::Say("a"), &mut out).is_handled());
    assert!(Handle::handle(&mut echo, EchoEvent::Say("b"), &mut (), &mut out).is_handled());
    Plain::new(&mut sink(|pair: (&str, Option<&u8>)| log.say(format!("{pair:?}"))));
    assert_eq!(log.take(), r#">a, >aa, >b, >bb, ("own", Some(7))"#);
}

#[test]
fn typestate_and_the_traits_take_a_sink() {
    let (log, mut out) = (&mut Log::default(), Vec::new());
    let Ok(ready) = BellInReady::try_from(Bell::new(log, &mut out)) else { panic!() };
    let ringing: BellInRinging = ready.ring(2, log, &mut out);
    let mut bell: Box<dyn Reactive<BellEvent, Log, Vec<BellOutput>>> =
        Box::new(Bell::from(ringing));
    assert_eq!(std::mem::take(&mut out), [Hello, Ding(2), Ding(0)]);
    bell.update(ms(1), log, &mut out);
    assert!(bell.handle(BellEvent::Mute, log, &mut out).is_handled());
    bell.reset(log, &mut out);
    assert_eq!(out, [Dong { left: 1 }, Dong { left: 0 }, Hello, Ding(9)]);
}

#[test]
fn outputs_before_an_error_or_an_await_are_kept() {
    state_machine! {
        async machine Dialer {
            error: &'static str;
            events { Dial }
            outputs: u8;
            initial Idle;
            state Idle {
                on Dial do { emit!(1); crate::pause().await; emit!(2); Err("busy")?; emit!(3); }
            }
        }
    }
    let mut out = Vec::new();
    let mut dialer = block_on(Dialer::new(&mut out)).unwrap();
    let result = block_on(AsyncHandle::handle(&mut dialer, DialerEvent::Dial, &mut (), &mut out));
    assert_eq!((result.err(), out), (Some("busy"), vec![1, 2]));
}

#[test]
fn the_macros_are_the_users_own_where_nothing_is_declared() {
    macro_rules! emit {
        ($log:ident) => {
            $log.say("emit")
        };
    }
    macro_rules! send {
        ($log:ident) => {
            $log.say("send")
        };
    }
    state_machine! {
        machine Old {
            context log: &mut Log;
            let outputs: u8 = 0;
            let child: u8 = 0;
            let forward: u8 = 0;
            #[cfg(any())]
            outputs { Gone }
            initial Done;
            final state Done {
                enter { emit!(log); send!(log); log.say(*outputs + *child + *forward); }
            }
        }
    }
    let log = &mut Log::default();
    Old::new(log);
    assert_eq!(log.take(), "emit, send, 0");
}

#[test]
fn raise_takes_any_expression() {
    const LAST: ChainEvent = ChainEvent::Step(4);
    impl ChainEvent {
        fn next(self) -> Self {
            let Self::Step(number) = self;
            Self::Step(number + 1)
        }
    }
    state_machine! {
        machine Chain {
            context log: &mut Log;
            events { Step(u8) }
            initial On;
            state On {
                enter {
                    let first = ChainEvent::Step(0);
                    raise!(first);
                    raise!(ChainEvent::Step(1));
                    raise!(Step(1).next());
                    raise!(if log.flag { LAST } else { ChainEvent::Step(3) });
                    raise!(Step({
                        raise!(LAST);
                        5
                    }));
                }
                on Step(number) do { log.say(number); }
            }
        }
    }
    let log = &mut Log::default();
    Chain::new(log);
    assert_eq!(log.take(), "0, 1, 2, 3, 4, 5");
}
