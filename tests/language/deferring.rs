//! `defer … if`.

use crate::{Log, ms};
use fsm_core::{Outcome, Status, state_machine};

state_machine! {
    #[fsm(serde, deferred = 4, allow(overtaken))]
    #[derive(Debug, PartialEq)]
    machine Window {
        context log: &mut Log;
        let room: u8 = 1;
        #[derive(Debug, PartialEq)]
        events { Job(u8), Ack, Note, Other, Next }
        initial Open;
        state Open {
            on Job(number) do { *room -= 1; log.say(number); }
            on Ack do { *room += 1; }
            on Other if false => Open;
            on Note if log.tell("note?", false) => Shut;
            on Next => Shut;
            defer Job if log.tell("?", *room == 0 || log.flag);
            defer Note;
        }
        state Shut { on Job(_) | Note do { log.say("shut"); } }
    }
}

#[test]
fn a_guarded_defer_comes_first_and_keeps_the_order() {
    let log = &mut Log::default();
    let mut window = Window::new(log);
    for (event, outcome, said) in [
        (WindowEvent::Job(1), Outcome::Stayed, "?, 1"),
        (WindowEvent::Job(2), Outcome::Deferred, "?"),
        // Each call starts by asking again, but a step that takes nothing doesn't.
        (WindowEvent::Other, Outcome::Rejected(WindowEvent::Other), "?"),
        (WindowEvent::Note, Outcome::Deferred, "?, note?"),
        (WindowEvent::Job(3), Outcome::Deferred, "?, ?"),
        // What a plain `defer` keeps waits for a state to be entered.
        (WindowEvent::Ack, Outcome::Stayed, "?, ?, ?, 2, ?"),
        (WindowEvent::Next, Outcome::Transitioned, "?, shut, shut"),
    ] {
        assert_eq!((window.handle(event, log), log.take().as_str()), (outcome, said));
    }
}

#[test]
fn a_change_between_calls_lets_the_older_event_through_first() {
    let log = &mut Log::default();
    let mut window = Window::new(log);
    log.flag = true;
    assert_eq!(window.handle(WindowEvent::Job(1), log), Outcome::Deferred);
    assert!(!window.is_idle());
    let mut restored: Window =
        serde_json::from_str(&serde_json::to_string(&window).unwrap()).unwrap();
    assert_eq!(restored, window);
    (log.flag, _) = (false, log.take());
    assert_eq!(window.handle(WindowEvent::Job(2), log), Outcome::Deferred);
    restored.advance(ms(0), log);
    assert_eq!(log.take(), "?, 1, ?, ?, 1");
}

#[test]
fn a_step_in_a_child_or_another_region_asks_again() {
    state_machine! {
        machine Worker {
            initial Busy;
            state Busy { after 1ms => Free; }
            state Free { after 1ms => Busy; }
        }
        machine Feeder {
            context log: &mut Log;
            error: ();
            events: u8;
            initial Both;
            parallel state Both {
                state Left {
                    child worker: Worker;
                    defer 1
                        if let Some(worker) = worker.get()
                            && worker.is_in(WorkerStateId::Busy);
                    defer 2 if is_in!(Shut);
                    defer 3 if Err(())?;
                    on number @ (1 | 2) do { log.say(number); }
                }
                state Right { initial Shut; state Shut { on 0 => Wide; } state Wide; }
            }
        }
    }
    let log = &mut Log::default();
    let mut feeder = Feeder::new(log).unwrap();
    assert_eq!(
        [1, 2, 3].map(|event| feeder.handle(event, log)),
        [Ok(Outcome::Deferred), Ok(Outcome::Deferred), Err(())]
    );
    // The child is free only in the middle of this.
    feeder.advance(ms(2), log).unwrap();
    assert_eq!(log.take(), "1");
    assert_eq!((feeder.handle(0, log), log.take().as_str()), (Ok(Outcome::Transitioned), "2"));
}

state_machine! {
    machine Sender {
        context log: &mut Log;
        let is_busy: bool = true;
        events { Job(u8), Ack, Note }
        initial On;
        state On {
            defer Job if *is_busy;
            on Job(number) do { log.say(number); *is_busy = true; }
            on Ack do { *is_busy = false; raise!(Note); raise!(Job(9)); }
            on Note do { log.say("note"); }
            update {
                *is_busy = false;
                if log.flag {
                    raise!(Job(8));
                }
            }
        }
    }
}

#[test]
fn a_raised_event_overtakes_none_that_wait_under_its_guard() {
    let log = &mut Log::default();
    let mut sender = Sender::new(log);
    for event in [SenderEvent::Job(1), SenderEvent::Job(2), SenderEvent::Ack] {
        assert!(sender.handle(event, log).is_handled());
    }
    assert_eq!(log.take(), "note, 1");
    for raises in [true, false, false] {
        log.flag = raises;
        sender.update(crate::ms(1), log);
    }
    assert_eq!(log.take(), "2, 9, 8");
}

#[test]
fn a_child_that_has_finished_makes_room_at_once() {
    state_machine! {
        machine Brief { initial On; state On { after 1s => Off; } final state Off; }

        machine Pool {
            events { Job(u8) }
            child jobs[id: u8; 1]: Brief;
            initial On;
            state On {
                defer Job if jobs.is_full();
                on Job(id) do { start!(jobs[id]).ok(); }
            }
        }
    }
    let mut pool = Pool::new();
    (1..=2).for_each(|id| assert!(pool.handle(PoolEvent::Job(id)).is_handled()));
    pool.advance(crate::ms(1000));
    assert!(pool.jobs.get(&2).is_some());
}
