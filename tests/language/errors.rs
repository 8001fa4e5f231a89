//! `error: E;`

use crate::{Log, ms, names};
use core::time::Duration;
use fsm_core::{Outcome, state_machine};

#[derive(Default)]
struct Shaky {
    log: Log,
    failing: &'static [&'static str],
    is_ready: bool,
}

impl Shaky {
    fn at(&mut self, place: &'static str) -> Result<bool, &'static str> {
        self.log.say(place);
        if self.failing.contains(&place) { Err(place) } else { Ok(true) }
    }
}

macro_rules! bail {
    ($error:expr) => {
        return Err($error.into())
    };
}

state_machine! {
    machine Risky {
        context shaky: &mut Shaky;
        error: String;
        #[derive(Debug, PartialEq)]
        events { Go, Stay, Bail, Echo }
        exit { shaky.at("-Risky")?; }
        initial A;
        on Echo do { shaky.log.say("echo"); }
        state A {
            enter { shaky.at("+A")?; }
            exit { shaky.at("-A")?; shaky.log.say("rest"); }
            update {
                if shaky.is_ready {
                    return;
                }
                shaky.at("update")?;
            }
            on Go if shaky.at("guard")? try { shaky.at("try")?; }
                => match shaky.at("match")? { _ => B }
            on Stay do { raise!(Echo); shaky.at("do")?; shaky.log.say("rest"); }
            on Bail do { bail!("bailed"); }
            always if shaky.is_ready && shaky.at("always")? => B;
            after 5ms if shaky.at("timer")? => B;
            after 7ms do { shaky.log.say("later"); }
        }
        state B {
            enter { shaky.at("+B")?; }
            after 1s => A;
        }
    }
}

fn failing(places: &'static [&'static str]) -> (Risky, Shaky) {
    let risky = Risky::new(&mut Shaky::default()).unwrap();
    (risky, Shaky { failing: places, ..Shaky::default() })
}

#[test]
fn an_error_before_the_exits_leaves_nothing() {
    for places in [&["guard"], &["try"], &["match"]] {
        let (mut risky, mut shaky) = failing(places);
        assert_eq!(risky.handle(RiskyEvent::Go, &mut shaky), Err(places[0].to_owned()));
        assert!(shaky.log.take().ends_with(places[0]));
        assert_eq!(names(&risky), "A");
    }
}

#[test]
fn an_error_in_a_block_ends_only_that_block_and_the_first_is_returned() {
    let (mut risky, mut shaky) = failing(&["-A", "+B", "do", "update"]);
    assert_eq!(risky.handle(RiskyEvent::Stay, &mut shaky), Err("do".to_owned()));
    assert_eq!(risky.handle(RiskyEvent::Bail, &mut shaky), Err("bailed".to_owned()));
    assert_eq!(risky.update(ms(0), &mut shaky), Err("update".to_owned()));
    assert_eq!(shaky.log.take(), "do, echo, update");
    assert_eq!(risky.handle(RiskyEvent::Go, &mut shaky), Err("-A".to_owned()));
    assert_eq!(
        (shaky.log.take().as_str(), risky.next_timeout()),
        ("guard, try, match, -A, +B", Some(ms(1000)))
    );
    assert_eq!(risky.handle(RiskyEvent::Go, &mut shaky), Ok(Outcome::Unhandled(RiskyEvent::Go)));
}

#[test]
fn a_failed_timer_stays_due_for_the_next_call() {
    let (mut risky, mut shaky) = failing(&["timer"]);
    assert_eq!(risky.advance(ms(10), &mut shaky), Err("timer".to_owned()));
    assert_eq!(
        (shaky.log.take().as_str(), risky.next_timeout()),
        ("timer, later", Some(Duration::ZERO))
    );
    shaky.failing = &[];
    assert_eq!(risky.advance(ms(1), &mut shaky), Ok(()));
    assert_eq!((names(&risky).as_str(), risky.next_timeout()), ("B", Some(ms(999))));
}

#[test]
fn a_failed_always_is_not_tried_again_in_the_same_call() {
    let (mut risky, mut shaky) = failing(&["always"]);
    shaky.is_ready = true;
    assert_eq!(risky.handle(RiskyEvent::Stay, &mut shaky), Err("always".to_owned()));
    assert_eq!(shaky.log.take(), "always, do, rest, echo");
    assert_eq!(risky.update(ms(0), &mut shaky), Err("always".to_owned()));
}

#[test]
fn a_new_that_fails_runs_the_exits() {
    let mut shaky = Shaky { failing: &["+A", "-Risky"], ..Shaky::default() };
    assert_eq!(Risky::new(&mut shaky).err(), Some("+A".to_owned()));
    assert_eq!(shaky.log.take(), "+A, -A, rest, -Risky");
    let (risky, mut shaky) = failing(&["-Risky"]);
    assert_eq!(risky.stop(&mut shaky).err(), Some("-Risky".to_owned()));
}

#[test]
fn a_question_mark_in_a_closure_is_the_closures_own() {
    state_machine! {
        machine Closed {
            events { Go(Option<u8>) }
            initial A;
            state A {
                on Go(n) if (|| Some(n? > 0))().is_some()
                    => B { n: [n].into_iter().find_map(|n| Some(n? + 1)) };
            }
            final state B { let n: Option<u8>; }
        }
    }
    let mut closed = Closed::new();
    assert!(closed.handle(ClosedEvent::Go(Some(1))).is_handled());
    assert!(matches!(closed.state(), ClosedState::B { n: Some(2) }));
}
