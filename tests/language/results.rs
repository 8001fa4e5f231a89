//! `on done(…)`, and patterns that are disjoint: two ways for data to move.

use crate::{Log, names};
use fsm_core::state_machine;

state_machine! {
    machine Release {
        context log: &mut Log;
        events { Build(String), Break(u16, &'static str), Pass(Vec<u8>), Fail }
        initial Checking;
        parallel state Checking {
            on done(Built { path }, Passed { report: bytes }) if !path.is_empty()
                try { path.push('!'); } do { bytes.push(0); }
                => Shipping { path, size: bytes.into_boxed_slice().len() };
            on done(Broken { code: 404, why: "gone", .. }) do { log.say("not found"); }
            on done(Failed, Broken { code: code @ 500.., why })
                do { *code += 1; log.say(format!("{code} {why}")); }
            on done(Built { path }, Failed)
                => match path.len() { 0 => stay, _ => Shipping { path, size: 0 } }
            on done do { log.say("otherwise"); }
            state Building {
                initial Compiling;
                state Compiling {
                    on Build(path) => Built { path };
                    on Break(code, why) => Broken { code, why };
                }
                final state Built { let path: String; exit { log.say(format!("exit {path}")); } }
                final state Broken { let code: u16; let why: &'static str; }
            }
            state Testing {
                initial Running;
                state Running { on Pass(report) => Passed { report }; on Fail => Failed; }
                final state Passed { let report: Vec<u8>; }
                final state Failed;
            }
        }
        final state Shipping {
            let path: String;
            let size: usize;
            enter { log.say(format!("ship {path} {size}")); }
        }
    }
}

#[test]
fn on_done_picks_final_states_and_binds_their_fields() {
    use ReleaseEvent::*;
    let log = &mut Log::default();
    for (events, expected) in [
        ([Build("app".into()), Pass(vec![1, 2])], "exit app!, ship app! 3"),
        ([Build(String::new()), Pass(vec![])], "otherwise"),
        ([Fail, Break(404, "gone")], "not found"),
        ([Fail, Break(404, "moved")], "otherwise"),
        ([Fail, Break(500, "down")], "501 down"),
        ([Pass(vec![]), Break(500, "down")], "otherwise"),
        ([Fail, Build("lib".into())], "exit lib, ship lib 0"),
    ] {
        let mut release = Release::new(log);
        assert!(events.map(|event| release.handle(event, log).is_handled()) == [true; 2]);
        assert_eq!(log.take(), expected);
    }
}

#[test]
fn done_with_brackets_is_still_an_event_where_it_was_one() {
    #[allow(non_camel_case_types)]
    struct done(u8);
    state_machine! {
        machine Foreign {
            events: done;
            initial Outer;
            state Outer {
                on done(Inner { number }) => Over { number };
                initial First;
                state First { on done(number) => Inner { number }; }
                final state Inner { let number: u8; }
            }
            final state Over { let number: u8; }
        }
        machine Declared {
            #[allow(non_camel_case_types)]
            events { done(u8) }
            initial First;
            state First { on done(number) => Over { number }; }
            final state Over { let number: u8; }
        }
    }
    let (mut foreign, mut declared) = (Foreign::new(), Declared::new());
    assert!(
        foreign.handle(done(1)).is_handled()
            && declared.handle(DeclaredEvent::done(2)).is_handled()
    );
    assert!(matches!(
        (foreign.state(), declared.state()),
        (ForeignState::Over { number: 1 }, DeclaredState::Over { number: 2 })
    ));
}

#[test]
fn a_region_may_move_a_payload_that_no_other_can_match() {
    enum Channel {
        Audio,
        Video,
    }
    state_machine! {
        machine Player {
            context log: &mut Log;
            events { Data(Channel, String), Port { number: u8, text: Option<String> } }
            initial Both;
            parallel state Both {
                on Port { number: 0x2, .. } do { log.say("outer"); }
                state Sound {
                    on Data(Channel::Audio, text) do { log.say(text + " heard"); }
                    on Port { number: b'\x01', text }
                        if let Some(first) = text.iter().flat_map(|text| text.chars()).next()
                        do { log.say(first); drop(text); }
                    on Port { number: 3, .. } do { log.say("sound"); }
                }
                state Picture {
                    initial Dark;
                    state Dark { on Data(Channel::Video, text) => Shown { text }; }
                    state Shown {
                        let text: String;
                        enter { log.say(text); }
                        on Port { number: 3 | 4, .. } => Dark;
                    }
                }
            }
        }
    }
    let log = &mut Log::default();
    let mut player = Player::new(log);
    let port = |number| PlayerEvent::Port { number, text: Some("xy".into()) };
    for event in [
        PlayerEvent::Data(Channel::Audio, "a".into()),
        PlayerEvent::Data(Channel::Video, "v".into()),
        port(1),
        port(2),
        port(3),
    ] {
        assert!(player.handle(event, log).is_handled());
    }
    assert_eq!(
        (log.take().as_str(), names(&player).as_str()),
        ("a heard, v, x, outer, sound", "Both Sound Picture Dark")
    );
}
