//! Children of every kind: their contexts, errors, `async`, generics and outputs.

use crate::{Log, block_on, ms, panic_message, pause};
use fsm_core::{Outcome, sink, state_machine};
use std::fmt::Write;

#[test]
fn a_child_gets_the_context_or_the_place_after_with() {
    struct Board {
        log: Log,
        pins: [u32; 2],
        text: String,
    }
    state_machine! {
        machine Counter {
            context count: &mut u32;
            initial On;
            state On { update { *count += 1; } }
        }
        machine Reader {
            context text: &str;
            pub let seen: usize = text.len();
            initial On;
            final state On;
        }
        machine Writer {
            context to: &mut dyn Write;
            initial On;
            state On { update { to.write_char('w').unwrap(); } }
        }
        machine Whole {
            context board: &Board;
            pub let pin: u32 = board.pins[0];
            initial On;
            state On { after 1h => On; }
        }
        machine Bare { initial On; state On { after 1h => On; } }
        machine Device {
            context board: &mut Board;
            let own: u32 = 0;
            let pair: (u32, u32) = (0, 0);
            child pins[id: usize; 2]: Counter with board.pins[id];
            child a: Counter with own;
            child b: Counter with pair.1;
            child reader: Reader with board.text;
            child writer: Writer with board.text;
            child whole: Whole;
            child bare: Bare;
            on reader.done(parts @ _) do { board.log.say(parts.seen); }
            enter { start!(pins[1]).unwrap(); }
            initial On;
            state On;
        }
        machine Viewer {
            context board: &Board;
            initial On;
            state On { child whole: Whole; child text: Reader with board.text; }
        }
    }
    let board = &mut Board { log: Log::default(), pins: [5, 0], text: "abc".into() };
    let mut device = Device::new(board);
    device.update(ms(1), board);
    assert_eq!((board.pins, device.own, device.pair), ([5, 1], 1, (0, 1)));
    assert_eq!((board.log.take().as_str(), board.text.as_str()), ("3", "abcw"));
    assert_eq!(device.whole.get().unwrap().pin, 5);
    assert_eq!(Viewer::new(board).next_timeout(), device.next_timeout().map(|left| left + ms(1)));
}

#[derive(Debug, PartialEq)]
struct Wide(&'static str);

impl From<&'static str> for Wide {
    fn from(text: &'static str) -> Self {
        Wide(text)
    }
}

state_machine! {
    machine Flaky {
        context log: &mut Log;
        error: &'static str;
        let fails_in: &'static str;
        #[derive(Debug)]
        events { Guard, Enter, End }
        enter {
            log.say("+child");
            if *fails_in == "new" {
                Err("new")?;
            }
        }
        exit {
            log.say("-child");
            if *fails_in == "exit" {
                Err("exit")?;
            }
        }
        initial A;
        on End => Over;
        state A {
            on Guard if Err("guard")? => B;
            on Enter => B;
            after 1ms if *fails_in != "timer" || Err("timer")? => B;
        }
        state B { enter { Err("enter")?; } }
        final state Over;
    }

    machine Careful {
        context log: &mut Log;
        error: Wide;
        events { Start(&'static str), Send(FlakyEvent) }
        trace(step) {
            if let fsm_core::Step::Failed { .. } = step {
                log.say(step);
            }
        }
        initial Idle;
        state Idle { on Start(fails_in) => Busy { fails_in }; }
        state Busy {
            let fails_in: &'static str;
            child flaky: Flaky(*fails_in);
            on Send(event) do {
                let outcome = send!(flaky, event);
                log.say(format!("{outcome:?}"));
                if log.flag {
                    Err("own")?;
                }
            }
            on flaky.done do { log.say("done"); }
            after 2ms do { log.say("later"); }
        }
    }
}

#[test]
fn a_childs_error_is_the_parents_and_the_call_goes_on() {
    let log = &mut Log::default();
    let started = |fails_in, log: &mut Log| {
        let mut parent = Careful::new(log).unwrap();
        let error = parent.handle(CarefulEvent::Start(fails_in), log).err();
        (parent, error)
    };
    let (mut parent, error) = started("new", log);
    assert_eq!(
        (error, log.take().as_str()),
        (Some(Wide("new")), "+child, -child, child flaky failed in Busy")
    );
    assert!(parent.handle(CarefulEvent::Send(FlakyEvent::End), log).is_ok());
    assert_eq!(log.take(), "Unhandled(End)");

    let (mut parent, _) = started("exit", log);
    log.take();
    for (event, error, said) in [
        (FlakyEvent::Guard, "guard", "child flaky failed in Busy, Stayed"),
        (FlakyEvent::Enter, "enter", "child flaky failed in Busy, Transitioned"),
        (FlakyEvent::End, "exit", "Transitioned, -child, child flaky failed in Busy, done"),
    ] {
        assert_eq!(parent.handle(CarefulEvent::Send(event), log).err(), Some(Wide(error)));
        assert_eq!(log.take(), said);
    }

    // A timer that has failed stays due, but isn't tried again in the same call.
    let (mut parent, _) = started("timer", log);
    log.take();
    assert_eq!(parent.advance(ms(5), log), Err(Wide("timer")));
    assert_eq!(
        (log.take().as_str(), parent.next_timeout()),
        ("child flaky failed in Busy, later", Some(ms(0)))
    );
    assert_eq!(parent.advance(ms(0), log), Err(Wide("timer")));
}

#[test]
fn an_async_parent_has_children_of_both_kinds_and_stays_send() {
    state_machine! {
        async machine Slow<T: Send + Clone> {
            context log: &mut Log;
            error: &'static str;
            let name: &'static str;
            let value: T;
            events<'a> { Go(&'a str) }
            outputs<'a> { Said(&'a str, T) }
            initial On;
            enter { pause().await; log.say(name); }
            exit { pause().await; log.say("stopped"); }
            state On {
                on Go(text) do { pause().await; emit!(Said(text, value.clone())); }
                after 1ms do { pause().await; } => Off;
            }
            final state Off;
        }
        async machine Middle {
            context log: &mut Log;
            error: Wide;
            events: SlowEvent<'_>;
            outputs: String;
            initial On;
            state On {
                child slow: Slow<u8>("slow", 7)
                    emits { Said(text, value) => emit!(format!("{text}{value}")) }
                child plain[id: String]: Flaky;
                enter { let _ = start!(plain[String::from("k")], ""); }
                forward _ to slow;
                on slow.done try { stop!(plain["k".to_owned()]); } => Off;
            }
            final state Off;
        }
        async machine Top {
            context log: &mut Log;
            error: Wide;
            events { Go }
            outputs: usize;
            initial On;
            state On {
                child middle: Middle emits { text => emit!(text.len()) }
                on Go do {
                    if log.flag {
                        return;
                    }
                    send!(middle, SlowEvent::Go(&String::from("ab")));
                }
                on middle.done => Off;
            }
            final state Off;
        }
    }
    fn send<F: Future + Send>(future: F) -> F::Output {
        block_on(future)
    }
    let (log, out) = (&mut Log::default(), &mut Vec::new());
    let mut top = send(Top::new(log, out)).unwrap();
    assert!(matches!(send(top.handle(TopEvent::Go, log, out)), Ok(Outcome::Stayed)));
    assert_eq!(send(top.update(ms(1), log, out)), Ok(()));
    assert_eq!(
        (log.take().as_str(), &out[..], top.is_finished()),
        ("+child, slow, stopped, -child", &[3][..], true)
    );
    assert!(send(top.reset(log, out)).is_ok() && send(top.stop(log, out)).is_ok());
}

#[test]
fn a_borrowed_output_passes_from_a_generic_child_to_its_parents_sink() {
    state_machine! {
        machine Shower<'t, T: 't> {
            let value: &'t T;
            outputs<'a> { Show(&'a T) }
            initial Over;
            final state Over { let spare: Option<T> = None; enter { emit!(Show(value)); } }
        }
        machine Passer<'t, T, const N: usize> {
            let value: &'t T;
            outputs<'a> { Again(&'a T), Done(bool) }
            initial On;
            state On {
                child all[id: u8; N]: Shower<'t, T> emits { Show(seen) => emit!(Again(seen)) }
                enter { let _ = start!(all[0], *value); }
                on all[_].done(Over { spare }) do { emit!(Done(spare.is_none())); }
            }
        }
    }
    let (value, mut log) = (String::from("local"), Log::default());
    Passer::<_, 2>::new(
        &value,
        &mut sink(|output: PasserOutput<'_, String>| match output {
            PasserOutput::Again(text) => log.say(text),
            PasserOutput::Done(flag) => log.say(flag),
        }),
    );
    assert_eq!(log.take(), "local, true");
}

mod library {
    struct Secret(u8);
    enum Note {
        High(Secret),
        Low,
    }

    fsm_core::state_machine! {
        pub machine Private {
            let secret: Secret;
            outputs: Note;
            initial On;
            final state On { enter { emit!(Note::High(Secret(secret.0))); emit!(Note::Low); } }
        }
        pub machine Public {
            outputs: u8;
            initial On;
            state On {
                child inner: Private(Secret(4))
                    emits { Note::High(Secret(n)) => emit!(n), Note::Low => emit!(0) }
            }
        }
    }
}

#[test]
fn a_public_machine_may_keep_its_types_private() {
    state_machine! {
        machine User {
            outputs: u8;
            initial On;
            state On {
                child public: library::Public emits { 0 => {}, number => emit!(number + 1) }
            }
        }
    }
    let mut out = Vec::new();
    User::new(&mut out);
    assert_eq!(out, [5]);
}

#[test]
fn a_poisoned_child_poisons_its_parent_until_that_is_reset() {
    state_machine! {
        machine Brittle {
            context log: &mut Log;
            events { Break }
            initial Whole;
            exit { log.say("-brittle"); }
            state Whole {
                let text: String = String::new();
                on Break do { drop(text); panic!("cut"); } => Whole;
                after 1ms => Whole;
            }
        }
        machine Keeper {
            context log: &mut Log;
            events { Own, Inner }
            child own: Brittle;
            initial On;
            state On {
                child inner[id: u8]: Brittle;
                enter { start!(inner[0]).unwrap(); }
                on Own do { send!(own, BrittleEvent::Break); }
                on Inner do { send!(inner[0], BrittleEvent::Break); }
            }
        }
    }
    let log = &mut Log::default();
    for event in [KeeperEvent::Own, KeeperEvent::Inner] {
        let mut keeper = Keeper::new(log);
        assert_eq!(panic_message(|| keeper.handle(event, log)), "cut");
        assert!(keeper.is_poisoned());
        assert!(panic_message(|| keeper.advance(ms(1), log)).contains("`Brittle` is poisoned"));
        keeper.reset(log);
        keeper.advance(ms(1), log);
        assert_eq!((keeper.is_poisoned(), log.take().as_str()), (false, "-brittle"));
    }
}
