//! Selecting a transition, and what it leaves and enters.

use crate::{Log, ms, names, panic_message};
use fsm_core::{Outcome, state_machine};

state_machine! {
    machine Nest {
        context log: &mut Log;
        #[derive(Debug, PartialEq)]
        events { Sibling, Again, Inward, Outward, Whole, Stay, Guarded(u8), Deep, End }

        enter { log.say("+Nest"); }
        exit { log.say("-Nest"); }
        initial Outer;
        on End => Over;
        on Guarded(n) if log.tell("machine?", n == 3) => stay;

        state Outer {
            enter { log.say("+Outer"); }
            exit { log.say("-Outer"); }
            initial A;
            on Inward => B;
            on Guarded(n) if log.tell("outer?", n == 2) => stay;
            on Deep => Other;
            state A {
                enter { log.say("+A"); }
                exit { log.say("-A"); }
                on Sibling do { log.say("do"); } => B;
                on Again => A;
                on Outward => Outer;
                on Whole => (Outer, B);
                on Stay do { log.say("stay"); }
                on Guarded(0) => stay;
                on Guarded(n) if log.tell("inner?", n == 1) => stay;
            }
            state B {
                enter { log.say("+B"); }
                exit { log.say("-B"); }
            }
        }
        state Other {
            initial Innermost;
            state Middle {
                enter { log.say("+Middle"); }
                state Innermost { enter { log.say("+Innermost"); } }
            }
        }
        final state Over { enter { log.say("+Over"); } }
    }
}

fn from_start(event: NestEvent) -> (Outcome<NestEvent>, String) {
    let log = &mut Log::default();
    let mut nest = Nest::new(log);
    assert_eq!(log.take(), "+Nest, +Outer, +A");
    (nest.handle(event, log), log.take())
}

#[test]
fn a_transition_leaves_as_little_as_possible() {
    use NestEvent::*;
    for (event, expected) in [
        (Sibling, "-A, do, +B"),
        (Again, "-A, +A"),
        (Inward, "-A, +B"),
        (Outward, "-A, -Outer, +Outer, +A"),
        (Whole, "-A, -Outer, +Outer, +B"),
        (Deep, "-A, -Outer, +Middle, +Innermost"),
    ] {
        assert_eq!(from_start(event), (Outcome::Transitioned, expected.to_owned()));
    }
    assert_eq!(from_start(Stay), (Outcome::Stayed, "stay".to_owned()));
}

#[test]
fn the_search_goes_outward_until_a_guard_accepts() {
    let asked = |n| from_start(NestEvent::Guarded(n));
    assert_eq!(asked(0), (Outcome::Stayed, String::new()));
    assert_eq!(asked(1).1, "inner?");
    assert_eq!(asked(2).1, "inner?, outer?");
    assert_eq!(
        asked(4),
        (Outcome::Rejected(NestEvent::Guarded(4)), "inner?, outer?, machine?".to_owned())
    );
}

#[test]
fn a_finished_machine_takes_nothing() {
    let log = &mut Log::default();
    let mut nest = Nest::new(log);
    assert!(nest.handle(NestEvent::End, log).is_handled());
    assert!(nest.is_finished());
    assert_eq!(log.take(), "+Nest, +Outer, +A, -A, -Outer, +Over");
    assert_eq!(nest.handle(NestEvent::End, log).into_result(), Err(NestEvent::End));
    assert_eq!(nest.handle(NestEvent::Guarded(3), log), Outcome::Unhandled(NestEvent::Guarded(3)));
}

#[test]
fn state_ids_have_names_and_an_order() {
    let nest = Nest::new(&mut Log::default());
    assert_eq!(names(&nest), "Outer A");
    assert!(matches!(nest.state(), NestState::Outer { state: NestOuterState::A }));
    assert_eq!(NestStateId::ALL.len(), 7);
    assert_eq!("Middle".parse(), Ok(NestStateId::Middle));
    assert!("middle".parse::<NestStateId>().is_err());
    assert_eq!(format!("{:>3}", NestStateId::B), "  B");
    assert_eq!(nest.active().next_back(), Some(NestStateId::A));
}

#[test]
fn patterns_bind_as_in_match() {
    state_machine! {
        machine Patterns {
            context log: &mut Log;
            #[derive(Debug, PartialEq)]
            events<'a> {
                Own(String),
                Lend(&'a str),
                Point { x: i32, y: i32 },
                Left(u8),
                Right(u8),
                Other
            }
            initial Only;
            state Only {
                on Own(ref mut text) if text.is_empty() do { text.push('!'); log.say(text); }
                on Own(text) if text.len() == 1 do { log.say(text); }
                on Lend(text) do { log.say(text); }
                on Point { x: 0, y } | Point { x: y, y: 0 } do { log.say(y); }
                on Left(n) | Right(n) if log.tell("asked", n > 0) do { log.say(n); }
                on whole @ _ if log.flag do { log.say(format!("{whole:?}")); }
            }
        }
    }
    use PatternsEvent::*;
    let log = &mut Log::default();
    let mut machine = Patterns::new(log);
    let local = String::from("lent");
    for event in [Own(String::new()), Own("a".into()), Lend(&local), Point { x: 7, y: 0 }, Right(2)]
    {
        assert_eq!(machine.handle(event, log), Outcome::Stayed);
    }
    assert_eq!(log.take(), "!, a, lent, 7, asked, 2");
    assert_eq!(machine.handle(Own("kept".into()), log), Outcome::Rejected(Own("kept".into())));
    assert_eq!(machine.handle(Left(0), log), Outcome::Rejected(Left(0)));
    log.flag = true;
    assert!(machine.handle(Other, log).is_handled());
    assert_eq!(log.take(), "asked, Other");
}

#[test]
fn if_let_try_and_match_bind_for_the_rest_of_the_transition() {
    state_machine! {
        machine Parser {
            context log: &mut Log;
            events { Text(String) }
            initial Waiting;
            state Waiting {
                let words: Vec<String> = vec!["first".to_owned()];
                let seen: u32 = 0;
                exit { log.say("exit"); }
                on Text(text)
                    if let Ok(mut n) = text.parse::<u32>()
                        && let Some(half) = n.checked_div(2)
                        && half > 0
                    try { n += 1; let label = log.tell("try", format!("{text}/{n}")); }
                    => match log.tell("match", n) {
                        3 do { log.say(label); } => stay,
                        big if big > *seen do { log.say(label); } => Got { value: big },
                        _ => Waiting,
                    }
                on Text(_) if let Some(word) = words.first() do { *seen += 1; log.say(word); }
            }
            final state Got { let value: u32; }
        }
    }
    let log = &mut Log::default();
    let mut parser = Parser::new(log);
    for (text, expected) in
        [("1", "first"), ("2", "try, match, 2/3"), ("8", "try, match, exit, 8/9")]
    {
        assert!(parser.handle(ParserEvent::Text(text.into()), log).is_handled());
        assert_eq!(log.take(), expected);
    }
    assert!(matches!(parser.state(), ParserState::Got { value: 9 }));
}

#[test]
fn return_ends_its_block_and_not_the_step() {
    macro_rules! leave {
        () => {
            return
        };
    }
    state_machine! {
        machine Early {
            context log: &mut Log;
            events { Go }
            initial A;
            state A {
                update {
                    if !log.flag {
                        return;
                    }
                    log.say("late");
                }
                exit {
                    if !log.flag {
                        return;
                    }
                    log.say("late");
                }
                on Go do {
                    if !log.flag {
                        leave!();
                    }
                    log.say("late");
                } => B;
            }
            state B {
                enter {
                    log.say("+B");
                    if !log.flag {
                        return;
                    }
                    log.say("late");
                }
                after 1s => A;
            }
        }
    }
    let log = &mut Log::default();
    let mut early = Early::new(log);
    early.update(ms(1), log);
    assert!(early.handle(EarlyEvent::Go, log).is_handled());
    assert_eq!((log.take().as_str(), early.next_timeout()), ("+B", Some(ms(1000))));
}

#[test]
fn always_runs_before_and_after_each_call_and_is_passed_over_once_there() {
    state_machine! {
        machine Life {
            context log: &mut Log;
            events { Hit }
            initial Alive;
            always if log.flag => Dead;
            state Alive { on Hit do { log.say("hit"); } }
            state Dead { enter { log.say("+Dead"); } }
        }
    }
    let log = &mut Log::default();
    let mut life = Life::new(log);
    log.flag = true;
    assert!(matches!(life.handle(LifeEvent::Hit, log), Outcome::Unhandled(_)));
    life.update(ms(1), log);
    assert_eq!(log.take(), "+Dead");
}

#[test]
fn an_update_fires_timers_then_polls_once_then_runs_the_blocks() {
    state_machine! {
        machine Frame {
            context log: &mut Log;
            update(dt) { log.say(format!("machine {dt:?}")); }
            initial A;
            state A { after 1ms do { log.say("timer"); } => B; }
            state B { on update do { log.say("poll"); } => C; }
            state C {
                update { log.say("C"); }
                on update => A;
                initial Inner;
                state Inner { update(dt) { log.say(format!("Inner {dt:?}")); } }
            }
        }
    }
    let log = &mut Log::default();
    let mut frame = Frame::new(log);
    frame.update(ms(5), log);
    assert_eq!(log.take(), "timer, poll, machine 5ms, C, Inner 5ms");
    frame.advance(ms(5), log);
    assert_eq!((log.take(), names(&frame)), (String::new(), "C Inner".to_owned()));
}

#[test]
fn max_steps_is_the_most_that_one_settling_may_take() {
    state_machine! {
        #[fsm(max_steps = 10)]
        machine Count {
            let left: u32;
            initial Counting;
            state Counting { always if *left > 0 do { *left -= 1; } }
        }
    }
    assert_eq!(Count::new(10).left, 0);
    let message = panic_message(|| Count::new(11));
    assert!(message.contains("`Count`") && message.contains("max_steps"), "{message}");
}

#[test]
fn a_foreign_event_type_takes_plain_patterns() {
    const ESCAPE: u8 = 27;
    state_machine! {
        machine Digits {
            let number: u32 = 0;
            events: u8;
            initial Reading;
            state Reading {
                on digit @ b'0'..=b'9' do { *number = *number * 10 + u32::from(digit - b'0'); }
                on ESCAPE => Done;
            }
            final state Done;
        }
        machine Words {
            events: (&str, Option<&'_ u8>);
            initial Waiting;
            state Waiting { on ("go", Some(n)) if *n > 0 => Gone; }
            final state Gone;
        }
    }
    let mut digits = Digits::new();
    let outcomes = [b'4', b'x', b'2', ESCAPE].map(|byte| digits.handle(byte).into_result());
    assert_eq!((outcomes, digits.number), ([Ok(()), Err(b'x'), Ok(()), Ok(())], 42));
    assert!(Words::new().handle((&String::from("go"), Some(&1))).is_handled());
}
