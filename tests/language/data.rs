//! Fields: who sees them how, and when they are made, moved and dropped.

use crate::{Log, names, panic_message};
use fsm_core::state_machine;
use std::cell::RefCell;

thread_local!(static DROPS: RefCell<Log> = RefCell::default());

/// Neither `Clone` nor `Default`.
struct Loud(&'static str);

impl Drop for Loud {
    fn drop(&mut self) {
        say(format!("drop {}", self.0));
    }
}

fn say(line: impl ToString) {
    DROPS.with_borrow_mut(|log| log.say(line));
}

fn make(name: &'static str) -> Loud {
    say(format!("make {name}"));
    Loud(name)
}

fn said() -> String {
    DROPS.with_borrow_mut(Log::take)
}

state_machine! {
    machine Mover {
        events { Move, Fresh, Boom, BoomInPlace }
        initial Holder;
        state Holder {
            let kept: Loud = Loud("kept");
            let moves: u32 = 0;
            initial From;
            state From {
                let moved: Loud = Loud("moved");
                let _left: Loud = Loud("left");
                exit { say("exit"); }
                on Move do { say("do"); *moves += 1; moved.0 = "renamed"; }
                    => (Inner { deep: make("deep") }, To { given: moved });
                on Fresh do { say(kept.0); }
                    => (To { given: make("given") }, Inner { deep: make("deep") });
                on Boom do { assert!(moved.0.is_empty(), "boom"); } => From;
                on BoomInPlace do { assert!(kept.0.is_empty(), "boom"); } => From;
            }
            state To {
                let given: Loud;
                let made: Loud = make(if *moves > 0 { given.0 } else { "default" });
                enter { say("enter"); }
                on Move => From;
                state Inner { let deep: Loud; }
            }
        }
    }
}

#[test]
fn the_order_is_exit_do_values_defaults_drops_enter() {
    let mut mover = Mover::new();
    assert!(mover.handle(MoverEvent::Move).is_handled());
    assert_eq!(said(), "exit, do, make deep, make renamed, drop left, enter");
    let MoverState::Holder { kept, moves, state: MoverHolderState::To { given, made, state } } =
        mover.state()
    else {
        panic!("it should be in `To`");
    };
    let MoverToState::Inner { deep } = state;
    assert_eq!(
        (kept.0, *moves, given.0, made.0, deep.0),
        ("kept", 1, "renamed", "renamed", "deep")
    );

    mover.reset();
    said();
    assert!(mover.handle(MoverEvent::Fresh).is_handled());
    assert_eq!(
        said(),
        "exit, kept, make given, make deep, make default, drop moved, drop left, enter"
    );
}

#[test]
fn a_panic_poisons_only_while_a_left_field_is_owned() {
    let mut mover = Mover::new();
    assert_eq!(panic_message(|| mover.handle(MoverEvent::BoomInPlace)), "boom");
    assert_eq!(
        (mover.is_poisoned(), names(&mover).as_str(), said().as_str()),
        (false, "Holder From", "exit")
    );

    assert_eq!(panic_message(|| mover.handle(MoverEvent::Boom)), "boom");
    assert!(mover.is_poisoned());
    assert_eq!(said().matches("drop").count(), 3);
    for message in [
        panic_message(|| mover.handle(MoverEvent::Move)),
        panic_message(|| mover.update(crate::ms(1))),
        panic_message(|| mover.is_in(MoverStateId::Holder)),
        panic_message(|| mover.is_finished()),
        panic_message(|| mover.next_timeout()),
        panic_message(|| _ = mover.state()),
    ] {
        assert!(message.starts_with("`Mover` is poisoned"), "{message}");
    }
    mover.reset();
    assert_eq!((mover.is_poisoned(), names(&mover).as_str()), (false, "Holder From"));
}

#[test]
fn defaults_and_initial_values_see_what_came_before() {
    state_machine! {
        machine Defaults {
            context log: &mut Log;
            pub let base: u32;
            let double: u32 = log.tell("double", *base * 2);
            pub let name: &'static str;
            initial Outer { given: *double + 1 };
            state Outer {
                let given: u32;
                let sum: u32 = *given + *base;
                initial Inner { text: format!("{name} {sum:>width$}", width = 3) };
                final state Inner {
                    let text: String;
                    let length: usize = text.len();
                    enter { log.say(format!("{text} {length}")); }
                }
            }
        }
    }
    let log = &mut Log::default();
    let mut machine = Defaults::new(10, "x", log);
    assert_eq!(log.take(), "double, x  31 5");
    machine.base = 0;
    machine.reset(log);
    assert_eq!(log.take(), "x  21 5");
}

#[test]
fn a_format_string_counts_as_naming_a_field() {
    state_machine! {
        machine Format {
            context log: &mut Log;
            events { Go }
            initial A;
            state A {
                let word: String = "hi".into();
                let width: usize = 4;
                on Go do { log.say(format!("{word:>width$}")); } => A;
            }
        }
    }
    let log = &mut Log::default();
    assert!(Format::new(log).handle(FormatEvent::Go, log).is_handled());
    assert_eq!(log.take(), "  hi");
}

#[test]
fn values_may_hold_commas_and_keywords_may_be_fields() {
    state_machine! {
        machine Odd {
            let update: u8 = 1;
            let error: u8 = 2;
            events { Go };
            initial A;
            state A {
                let on: bool = true;
                on Go if *on && *error > *update => B {
                    map: std::collections::BTreeMap::<u8, u8>::new(),
                    add: |a, b| a + b,
                    exit: match *error {
                        2 => 1,
                        _ => 0
                    } + 1,
                };
            };
            final state B {
                let map: std::collections::BTreeMap<u8, u8>;
                let add: fn(u8, u8) -> u8;
                let exit: u8;
            }
        };
    }
    let mut odd = Odd::new();
    assert!(odd.handle(OddEvent::Go).is_handled());
    assert!(
        matches!(odd.state(), OddState::B { map, add, exit: 2 } if map.is_empty() && add(1, 2) == 3)
    );
}

#[test]
fn a_generic_function_may_be_given_the_context() {
    fn greet(mut out: impl std::fmt::Write) -> bool {
        out.write_str("hi ").is_ok()
    }
    state_machine! {
        machine Greeter {
            context out: &mut String;
            events { Go }
            initial A;
            state A {
                enter { greet(out); }
                on Go if greet(out) do { greet(out); } => A;
            }
        }
    }
    let out = &mut String::new();
    assert!(Greeter::new(out).handle(GreeterEvent::Go, out).is_handled());
    assert_eq!(out, "hi hi hi hi ");
}

#[test]
fn a_transition_may_dereference_the_pointers_that_it_owns() {
    state_machine! {
        machine Unbox {
            context name: &&'static str;
            events { Go }
            initial Boxed;
            state Boxed {
                let boxed: Box<u8> = Box::new(2);
                let lent: &'static u8 = &3;
                let raw: *const u8 = core::ptr::null();
                let plain: u8 = 4;
                on Go do {
                    assert!((&raw const *raw).is_null());
                    #[cfg(any())]
                    drop(*plain);
                } => Open {
                    sum: *boxed + *lent + {
                        let plain = &plain;
                        *plain
                    },
                    kept: name
                };
            }
            final state Open { let sum: u8; let kept: &'static str; }
        }
    }
    let mut unbox = Unbox::new(&"a");
    assert!(unbox.handle(UnboxEvent::Go, &"b").is_handled());
    assert!(matches!(unbox.state(), UnboxState::Open { sum: 9, kept: "b" }));
}
