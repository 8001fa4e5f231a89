//! One line of time for a parent and its children.

use crate::{Log, ms, panic_message};
use core::time::Duration;
use fsm_core::{Status, state_machine};

state_machine! {
    #[derive(Debug, Clone, PartialEq)]
    machine Alarm {
        context log: &mut Log;
        let name: &'static str;
        let wait: u64;
        outputs { Rang }
        initial Set;
        state Set {
            after ms(*wait) do { log.say(name); emit!(Rang); } => Set;
            always if log.flag do { log.say("settled"); } => Off;
        }
        state Off {
            on update do { log.say("polled"); }
            update(dt) { log.say(format!("{name} {dt:?}")); }
        }
    }
}

#[test]
fn timers_fire_earliest_first_and_ties_go_in_written_order() {
    state_machine! {
        machine House {
            context log: &mut Log;
            events { Heard }
            initial Both;
            on Heard do { log.say("heard"); }
            child first: Alarm("machine's child", 10) emits { Rang => {} }
            after 10ms do { log.say("machine"); }
            parallel state Both {
                state Left {
                    child some[id: u8; 4]: Alarm emits {
                        Rang
                            => if id == 3 {
                                raise!(Heard)
                            }
                    }
                    child more[id: u8]: Alarm emits { Rang => {} }
                    enter {
                        start!(some[2], "some 2", 10).unwrap();
                        start!(some[1], "some 1", 10).unwrap();
                        start!(some[3], "early", 7).unwrap();
                        start!(more[2], "more 2", 10).unwrap();
                        start!(more[1], "more 1", 10).unwrap();
                    }
                    after 10ms do { log.say("Left"); }
                    initial Inner;
                    state Inner { after 10ms do { log.say("Inner"); } }
                }
                state Right { after 10ms do { log.say("Right"); } }
            }
        }
    }
    let log = &mut Log::default();
    let mut house = House::new(log);
    assert_eq!(house.next_timeout(), Some(ms(7)));
    house.advance(ms(15), log);
    assert_eq!(
        log.take(),
        "early, heard, machine, machine's child, Left, some 1, some 2, more 1, more 2, Inner, Right, early, heard"
    );
    assert_eq!(house.next_timeout(), Some(ms(5)));
    let HouseState::Both { left, .. } = house.state();
    assert_eq!(left.more.get(&1).unwrap().next_timeout(), Some(ms(5)));
}

#[test]
fn a_child_whose_state_is_left_fires_no_more_and_a_new_one_gets_the_time_left_over() {
    state_machine! {
        machine Relay {
            context log: &mut Log;
            events { Next }
            initial First;
            state First { child a: Alarm("a", 3) emits { Rang => raise!(Next) } on Next => Second; }
            state Second { child b: Alarm("b", 4) emits { Rang => {} } }
        }
    }
    let log = &mut Log::default();
    let mut relay = Relay::new(log);
    relay.advance(ms(12), log);
    assert_eq!((log.take().as_str(), relay.next_timeout()), ("a, b, b", Some(ms(3))));
}

#[test]
fn every_call_lets_children_settle_and_their_frames_follow_their_states() {
    state_machine! {
        machine Game {
            context log: &mut Log;
            initial Outer;
            state Outer {
                child alarm: Alarm("alarm", 1000) emits { Rang => {} }
                on update do { log.say("parent polled"); }
                update { log.say("Outer"); }
                initial Inner;
                state Inner { update { log.say("Inner"); } }
            }
        }
    }
    let log = &mut Log::default();
    let mut game = Game::new(log);
    log.flag = true;
    game.advance(Duration::ZERO, log);
    assert_eq!(log.take(), "settled");
    game.update(ms(2), log);
    assert_eq!(log.take(), "parent polled, Outer, polled, alarm 2ms, Inner");
}

state_machine! {
    #[derive(Debug, Clone, PartialEq)]
    machine Fuse {
        let wait: Duration;
        initial Burning;
        state Burning { after *wait => Spent; }
        final state Spent;
    }

    #[derive(Debug, Clone, PartialEq)]
    machine Crate {
        let count: u32;
        let wait: Duration;
        child fuses[id: u32]: Fuse;
        enter {
            for id in 0..*count {
                start!(fuses[id], *wait).unwrap();
            }
        }
        initial Waiting;
        state Waiting { on fuses[_].done if fuses.is_empty() => Empty; }
        final state Empty;
    }
}

#[test]
fn many_timers_at_one_instant_are_no_stall_but_a_childs_loop_is() {
    state_machine! {
        #[fsm(max_steps = 4)]
        machine Depot {
            initial On;
            state On { child all: Crate(3000, ms(1)); on all.done => Off; }
            final state Off;
        }
        machine Spin { initial On; state On { after Duration::ZERO => On; } }
        machine Holder { initial On; state On { child spin: Spin; } }
    }
    let mut depot = Depot::new();
    depot.advance(ms(1));
    assert!(depot.is_finished());
    assert!(
        panic_message(|| Holder::new().advance(ms(1)))
            .contains("`Holder` took more than 1024 steps")
    );
}

#[test]
fn a_parent_is_idle_only_if_its_children_are_and_passes_time_on() {
    state_machine! {
        machine Watcher {
            context log: &mut Log;
            initial On;
            state On { child alarm: Alarm("alarm", 5) emits { Rang => {} } }
        }
    }
    assert!(!Watcher::new(&mut Log::default()).is_idle());
    let mut idle = Crate::new(2, ms(10));
    let mut twin = idle.clone();
    assert!(idle.is_idle());
    idle.pass_time(ms(4));
    twin.advance(ms(1));
    twin.advance(ms(3));
    assert_eq!((&idle, idle.fuses.get(&1).unwrap().next_timeout()), (&twin, Some(ms(6))));
}

#[test]
fn the_longest_durations_stay_exact() {
    let mut long = Crate::new(1, Duration::MAX);
    long.advance(Duration::MAX - Duration::from_nanos(1));
    assert_eq!(long.next_timeout(), Some(Duration::from_nanos(1)));
    long.advance(Duration::MAX);
    assert!(long.is_finished());
}
