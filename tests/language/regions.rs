//! Parallel states.

use crate::{Log, ms, names};
use fsm_core::{Outcome, state_machine};

state_machine! {
    machine Pair {
        context log: &mut Log;
        #[derive(Debug, PartialEq)]
        events { Both, Ask, Leave, Race, Cross, Late, Tuple, Share(u8, String), Own(String) }
        initial P;
        on Ask if log.tell("machine?", log.flag) do { log.say("machine"); }
        on Race => Out;

        parallel state P {
            enter { log.say("+P"); }
            exit { log.say("-P"); }
            on Tuple => (A2, B2);
            state A {
                enter { log.say("+A"); }
                exit { log.say("-A"); }
                initial A1;
                state A1 {
                    exit { log.say("-A1"); }
                    on Both do { log.say("a"); } => A2;
                    on Leave => Out;
                    on Cross => B2;
                    on Late => match log.tell("a?", log.flag) { true => Out, false => A2 }
                    on Share(n, _) do { log.say(n); }
                    on Own(text) do { log.say(text); }
                }
                state A2 { enter { log.say("+A2"); } }
            }
            state B {
                enter { log.say("+B"); }
                exit { log.say("-B"); }
                initial B1;
                state B1 {
                    exit { log.say("-B1"); }
                    on Both do { log.say("b"); } => B2;
                    on Leave | Race => B2;
                    on Ask if log.tell("b?", false) => B2;
                    on Late try { log.say("b try"); } => B2;
                    on Share(n, ref text) if n > 0 do { log.say(text); } => B2;
                }
                state B2 { enter { log.say("+B2"); } }
            }
            state C {
                exit { log.say("-C"); }
                on Both | Late do { log.say("c stays"); }
            }
        }
        state Out;
    }
}

fn from_start(event: PairEvent, flag: bool) -> (Outcome<PairEvent>, String, String) {
    let log = &mut Log { flag, ..Log::default() };
    let mut pair = Pair::new(log);
    assert_eq!(log.take(), "+P, +A, +B");
    (pair.handle(event, log), log.take(), names(&pair))
}

#[test]
fn regions_stay_then_exit_then_do_then_enter_together() {
    assert_eq!(from_start(PairEvent::Both, false).1, "c stays, -B1, -A1, a, b, +A2, +B2");
}

#[test]
fn an_outer_guard_runs_once_and_in_the_first_leafs_search() {
    let (outcome, log, _) = from_start(PairEvent::Ask, false);
    assert_eq!((outcome, log.as_str()), (Outcome::Rejected(PairEvent::Ask), "machine?, b?"));
    let (outcome, log, _) = from_start(PairEvent::Ask, true);
    assert_eq!((outcome, log.as_str()), (Outcome::Stayed, "machine?, b?, machine"));
}

#[test]
fn in_a_conflict_the_earlier_wins_unless_the_later_is_inside_it() {
    assert_eq!(from_start(PairEvent::Leave, false).1, "-C, -B1, -B, -A1, -A, -P");
    assert_eq!(from_start(PairEvent::Race, false).2, "P A A1 B B2 C");
}

#[test]
fn only_the_regions_that_hold_the_source_or_a_target_are_left() {
    assert_eq!(from_start(PairEvent::Cross, false).1, "-B1, -B, -A1, -A, +A, +B, +B2");
    assert_eq!(from_start(PairEvent::Tuple, false).1, "-B1, -B, -A1, -A, +A, +A2, +B, +B2");
}

#[test]
fn try_and_match_go_last_and_alone_unless_their_source_was_left() {
    assert_eq!(from_start(PairEvent::Late, false).1, "c stays, a?, -A1, +A2, b try, -B1, +B2");
    assert_eq!(from_start(PairEvent::Late, true).1, "c stays, a?, -C, -B1, -B, -A1, -A, -P");
}

#[test]
fn a_shared_payload_is_copied_or_lent_and_any_other_moves() {
    assert_eq!(from_start(PairEvent::Share(1, "lent".into()), false).1, "1, -B1, lent, +B2");
    assert_eq!(from_start(PairEvent::Own("moved".into()), false).1, "moved");
}

#[test]
fn a_field_moves_out_of_one_region_while_the_others_keep_theirs() {
    state_machine! {
        #[derive(Debug, PartialEq)]
        machine Store {
            events { Move, Swap }
            initial Open;
            parallel state Open {
                let moves: u32 = 0;
                state Shelf {
                    let label: String = "shelf".into();
                    initial Full;
                    state Full {
                        let item: Box<u8> = Box::new(7);
                        on Move do { *moves += 1; label.push('!'); } => Packed { parcel: item };
                    }
                    state Packed {
                        let parcel: Box<u8>;
                        on Swap => (Full, Till { cash: vec![*parcel], note: label });
                    }
                }
                parallel state Front {
                    state Till { let cash: Vec<u8> = vec![1]; let note: String = String::new(); }
                    state Sign;
                }
                state Light { initial Dim; state Dim { on Move => Bright; } state Bright; }
            }
        }
    }
    let mut store = Store::new();
    assert!(store.handle(StoreEvent::Move).is_handled());
    let expected = StoreState::Open {
        moves: 1,
        shelf: StoreShelfRegion {
            label: "shelf!".into(),
            state: StoreShelfState::Packed { parcel: Box::new(7) },
        },
        front: StoreFrontRegion { till: StoreTillRegion { cash: vec![1], note: String::new() } },
        light: StoreLightState::Bright,
    };
    assert_eq!(store.state(), &expected);
    assert!(store.handle(StoreEvent::Swap).is_handled());
    let StoreState::Open { moves: 1, front, light: StoreLightState::Bright, .. } = store.state()
    else {
        panic!()
    };
    assert_eq!(front.till, StoreTillRegion { cash: vec![7], note: "shelf!".into() });
}

#[test]
fn each_region_has_its_own_timers_and_polls_once() {
    state_machine! {
        machine Clocks {
            initial Both;
            parallel state Both {
                state L {
                    initial L1;
                    state L1 { after 3ms => L2; }
                    state L2 { on update => L3; }
                    state L3 { on update => L1; }
                }
                state R {
                    initial R1;
                    state R1 { after 5ms => R2; }
                    state R2 { on update if is_in!(L2) => R3; }
                    state R3;
                }
            }
        }
    }
    let mut clocks = Clocks::new();
    clocks.advance(ms(4));
    assert_eq!((names(&clocks).as_str(), clocks.next_timeout()), ("Both L L2 R R1", Some(ms(1))));
    clocks.update(ms(1));
    assert_eq!(names(&clocks), "Both L L3 R R3");
}

#[test]
fn two_names_of_one_struct_share_a_step() {
    #[derive(Clone, Copy)]
    struct Point {
        x: i8,
        y: i8,
    }
    type Position = Point;

    state_machine! {
        #[fsm(allow(dead_end))]
        machine Edges {
            events { Moved(Point) }
            initial Both;
            parallel state Both {
                state X {
                    initial Mid;
                    state Mid { on Moved(Point { x: 0, y }) if y == 0 => Left; }
                    state Left;
                }
                state Y {
                    initial Low;
                    state Low { on Moved(Position { y: 0, x }) if x == 0 => Top; }
                    state Top;
                }
            }
        }
    }
    let mut edges = Edges::new();
    assert!(edges.handle(EdgesEvent::Moved(Point { x: 0, y: 0 })).is_handled());
    assert!(edges.is_in(EdgesStateId::Left) && edges.is_in(EdgesStateId::Top));
}
