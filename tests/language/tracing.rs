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
        (See(9), "Patrol on See rejected by distance < 5 && !log.flag, rejected See"),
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
fn events_that_go_back_and_outputs_are_steps() {
    state_machine! {
        #[fsm(deferred = 1)]
        machine Till {
            context log: &mut Log;
            events { Sell, Count, Close }
            outputs<'a> { Line(#[allow(dead_code)] &'a bool), Total }
            trace(step) { log.say(step); }
            initial Open;
            state Open {
                defer Count;
                // The output borrows the context, which the trace needs too.
                on Sell do {
                    for flag in [&log.flag; 2] {
                        emit!(Line(flag));
                    }
                    emit!(Total);
                }
                exit { emit!(Total); }
                after 1s => Shut;
            }
            state Shut { on Count => stay; on Close => Open; }
        }
    }
    let (log, out) = (&mut Log::default(), &mut fsm_core::sink(|_: TillOutput<'_>| ()));
    let mut till = Till::new(log, out);
    log.take();
    for (event, expected) in [
        (TillEvent::Close, "unhandled Close"),
        (TillEvent::Sell, "Open stays on Sell, emit Line, emit Line, emit Total"),
        (TillEvent::Count, "defer Count"),
        (TillEvent::Count, "no room for Count"),
    ] {
        let _ = till.handle(event, log, out);
        assert_eq!(log.take(), expected);
    }
    till.advance(ms(1000), log, out);
    assert_eq!(
        log.take(),
        "exit Open, emit Total, Open -> Shut after 1s, enter Shut, Shut stays on Count"
    );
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
