//! `forward`, which splits a chart over several machines.

use crate::{Log, names, panic_message};
use fsm_core::{Outcome, state_machine};

#[derive(Debug, PartialEq)]
enum Input {
    Type(String),
    Key(u8),
    Save,
    Wait,
    Quit,
}

state_machine! {
    #[fsm(deferred = 1)]
    machine Editor {
        context log: &mut Log;
        events: Input;
        initial Empty;
        state Empty {
            defer Input::Wait;
            on Input::Key(0 | 1) do { log.say("child key"); }
            on Input::Type(text) => Written { text };
            on Input::Save if false => Empty;
        }
        state Written { let text: String; on Input::Save do { log.say(text); } => Saved; }
        final state Saved;
    }

    machine Screen {
        context log: &mut Log;
        events: Input;
        initial Editing;
        on Input::Quit => Closed;
        state Editing {
            child editor: Editor;
            defer Input::Key(99);
            on Input::Key(0) do { log.say("parent first"); }
            on Input::Key(7) do { raise!(Input::Wait); }
            forward _ to editor;
            on Input::Key(number @ ..9) do { log.say(format!("parent {number}")); }
            on editor.done => Closed;
        }
        final state Closed;
    }
}

#[test]
fn a_forward_stands_among_the_transitions_and_gives_the_childs_outcome() {
    let log = &mut Log::default();
    let mut screen = Screen::new(log);
    for (event, outcome, said) in [
        (Input::Key(0), Outcome::Stayed, "parent first"),
        (Input::Key(1), Outcome::Stayed, "child key"),
        (Input::Key(2), Outcome::Stayed, "parent 2"),
        (Input::Key(20), Outcome::Unhandled(Input::Key(20)), ""),
        (Input::Key(99), Outcome::Deferred, ""),
        (Input::Save, Outcome::Rejected(Input::Save), ""),
        (Input::Wait, Outcome::Deferred, ""),
        // The parent has room, but doesn't defer this one.
        (Input::Wait, Outcome::Full(Input::Wait), ""),
        (Input::Type("a".into()), Outcome::Transitioned, ""),
        (Input::Save, Outcome::Transitioned, "a"),
    ] {
        assert_eq!((screen.handle(event, log), log.take().as_str()), (outcome, said));
    }
    assert!(screen.is_finished());
    assert_eq!(Screen::new(log).handle(Input::Quit, log), Outcome::Transitioned);
}

#[test]
fn a_raised_event_that_the_child_has_no_room_for_is_a_panic() {
    let log = &mut Log::default();
    let mut screen = Screen::new(log);
    assert!(screen.handle(Input::Key(7), log).is_handled());
    assert!(
        panic_message(|| screen.handle(Input::Key(7), log)).contains("to a child that had no room")
    );
}

#[test]
fn declared_events_are_forwarded_by_name_and_may_borrow() {
    state_machine! {
        machine Outer<T: Default> {
            context log: &mut Log;
            events<'a> { Data(&'a str), Named { number: u8 }, Tick }
            initial On;
            state On { child inner: Inner<T>; forward Data | Named to inner; on Tick => On; }
        }
        machine Inner<T: Default> {
            context log: &mut Log;
            let _value: T = T::default();
            events: OuterEvent<'_>;
            initial On;
            state On {
                on OuterEvent::Data(text) if !text.is_empty() do { log.say(text); }
                on OuterEvent::Named { number } do { log.say(number); }
            }
        }
    }
    let log = &mut Log::default();
    let mut outer = Outer::<u8>::new(log);
    let text = String::from("text");
    assert!(matches!(
        outer.handle(OuterEvent::Data(&text[..0]), log),
        Outcome::Rejected(OuterEvent::Data(""))
    ));
    for event in [OuterEvent::Data(&text), OuterEvent::Named { number: 1 }, OuterEvent::Tick] {
        assert!(outer.handle(event, log).is_handled());
    }
    assert_eq!(log.take(), "text, 1");
}

#[test]
fn regions_may_each_forward_what_no_other_takes() {
    state_machine! {
        machine Split {
            context log: &mut Log;
            events: Input;
            initial Both;
            parallel state Both {
                state Left {
                    child editor: Editor;
                    on Input::Key(5) do { log.say("left"); }
                    forward Input::Type(_) | Input::Save to editor;
                    on Input::Key(4..) do { log.say("left again"); }
                }
                state Right { initial Up; state Up { on Input::Key(_) => Down; } state Down; }
            }
        }
    }
    let log = &mut Log::default();
    let mut split = Split::new(log);
    for event in [Input::Type("a".into()), Input::Key(5), Input::Save] {
        assert!(split.handle(event, log).is_handled());
    }
    assert_eq!((log.take().as_str(), names(&split).as_str()), ("left, a", "Both Left Right Down"));
}

#[test]
fn a_trace_sees_what_became_of_a_forward() {
    state_machine! {
        machine Traced {
            context log: &mut Log;
            events: Input;
            trace(step) { log.say(step); }
            initial On;
            state On { child editor: Editor; forward _ to editor; }
        }
    }
    let log = &mut Log::default();
    let mut traced = Traced::new(log);
    log.take();
    let _ = [Input::Save, Input::Quit, Input::Key(0)].map(|event| traced.handle(event, log));
    assert_eq!(
        log.take(),
        "On forward _ rejected by editor, rejected Input, unhandled Input, child key, \
         On stays forward _"
    );
}
