//! `trace(step)`.

use crate::{Log, block_on, ms, pause};
use fsm_core::state_machine;

state_machine! {
    machine Guard {
        context log: &mut Log;
        error: ();
        events { See(u32), Hear, Order(Box<dyn Fn()>), Noise, Break, End }
        trace(step) { log.say(step); }
        initial Patrol;
        on End do { raise!(Noise); } => Over;
        state Patrol {
            defer Order;
            update {}
            on See(distance) if distance < 5 && !log.flag do { log.say("do"); raise!(Noise); }
                => Chase;
            on Hear | Noise => stay;
            on Break try { Err(())?; } => stay;
        }
        state Chase {
            enter {
                if log.flag {
                    Err(())?;
                }
            }
            after 2s => Patrol;
            on Order(order) if log.flag do { order(); }
        }
        final state Over;
    }
}

#[test]
fn each_step_is_one_plain_line() {
    use GuardEvent::*;
    let log = &mut Log::default();
    let mut guard = Guard::new(log).unwrap();
    assert_eq!(log.take(), "enter Guard, enter Patrol");
    for (event, expected) in [
        (See(9), "Patrol on See rejected by distance < 5 && !log.flag"),
        (Hear, "Patrol stays on Hear"),
        (Break, "try failed in Patrol"),
        (Order(Box::new(|| ())), "defer Order"),
        (
            See(1),
            "exit Patrol, Patrol -> Chase on See, do, enter Chase, drop Noise, \
             Chase on Order rejected by log.flag, drop Order",
        ),
    ] {
        let _ = guard.handle(event, log);
        assert_eq!(log.take(), expected);
    }
    guard.update(ms(2000), log).unwrap();
    assert_eq!(log.take(), "exit Chase, Chase -> Patrol after 2s, enter Patrol, update Patrol");
    log.flag = true;
    assert_eq!(guard.change_state(GuardState::Chase, log), Err(()));
    assert_eq!(log.take(), "exit Patrol, enter Chase, enter failed in Chase");
}

#[test]
fn what_a_finished_machine_drops_is_reported() {
    let log = &mut Log::default();
    let mut guard = Guard::new(log).unwrap();
    assert!(guard.handle(GuardEvent::Order(Box::new(|| ())), log).unwrap().is_handled());
    log.take();
    assert!(guard.handle(GuardEvent::End, log).unwrap().is_handled());
    guard.stop(log).unwrap();
    let expected = "exit Patrol, Guard -> Over on End, enter Over, drop Noise, drop Order, exit Over, exit Guard";
    assert_eq!(log.take(), expected);
}

#[test]
fn shared_steps_foreign_events_and_awaiting_are_traced_too() {
    state_machine! {
        async machine Keys {
            context log: &mut Log;
            events: char;
            trace(step) { pause().await; log.say(step); }
            initial P;
            parallel state P {
                state L { initial L1; state L1 { on 'a'..='z' => L2; defer '1'; } state L2; }
                state R { on 'a' => stay; }
            }
        }
    }
    let log = &mut Log::default();
    let mut keys = block_on(Keys::new(log));
    log.take();
    ['1', 'a'].into_iter().for_each(|key| assert!(block_on(keys.handle(key, log)).is_handled()));
    assert_eq!(
        log.take(),
        "defer char, R stays on 'a', exit L1, L1 -> L2 on 'a'..='z', enter L2, drop char"
    );
}
