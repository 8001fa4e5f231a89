//! `raise!`, `on done` and `defer`.

use crate::{Log, names, panic_message};
use fsm_core::{Outcome, state_machine};

#[test]
fn always_comes_first_then_raised_events_in_order() {
    state_machine! {
        machine Order {
            context log: &mut Log;
            events<'a> { Line(&'a str), Word(&'a str), Owned(String), Ignored }
            initial A;
            state A {
                on Line(line) do {
                    for word in line.split(' ') {
                        raise!(Word(word));
                    }
                    raise!(Ignored);
                    raise!(Owned(line.to_uppercase()));
                } => B;
                on Ignored => stay;
            }
            state B { always do { log.say("always"); } => C; }
            state C {
                on Word(word) do { log.say(word); }
                on Owned(text) do { log.say(text); }
            }
        }
    }
    let log = &mut Log::default();
    let line = String::from("a b");
    assert_eq!(Order::new(log).handle(OrderEvent::Line(&line), log).into_result().ok(), Some(()));
    assert_eq!(log.take(), "always, a, b, A B");
}

#[test]
fn a_long_chain_of_raised_events_needs_no_stack() {
    state_machine! {
        #[fsm(max_steps = 100_000)]
        machine Chain {
            let count: u32 = 0;
            events { Link(u32) }
            initial Only;
            state Only {
                on Link(left) do {
                    *count += 1;
                    if left > 0 {
                        raise!(Link(left - 1));
                    }
                }
            }
        }
    }
    let run = || {
        let mut chain = Chain::new();
        assert!(chain.handle(ChainEvent::Link(100_000)).is_handled());
        chain.count
    };
    let thread = std::thread::Builder::new().stack_size(64 * 1024).spawn(run).unwrap();
    assert_eq!(thread.join().unwrap(), 100_001);
}

#[test]
fn overflows_panic_with_the_machine_and_the_option() {
    state_machine! {
        #[fsm(queue = 2, deferred = 1, allow(unused_event))]
        machine Tight {
            events { Raise(u8), Wait }
            initial Only;
            state Only {
                defer Wait;
                on Raise(count) do { (0..count).for_each(|_| raise!(Wait)); }
            }
        }
    }
    assert!(Tight::new().handle(TightEvent::Raise(1)).is_handled());
    for (count, option) in [(2, "deferred ="), (3, "queue =")] {
        let message = panic_message(|| Tight::new().handle(TightEvent::Raise(count)));
        assert!(message.contains("`Tight`") && message.contains(option), "{message}");
    }
}

#[test]
fn done_is_queued_inner_first_when_the_last_region_finishes() {
    state_machine! {
        machine Jobs {
            context log: &mut Log;
            events { Left, Right, Both, Undo, Mark }
            initial Work;
            on Mark do { log.say("mark"); }
            parallel state Work {
                on done do { log.say("all"); }
                on Both => (LDone, RDone);
                state L {
                    initial LBusy;
                    on done do { log.say("left"); }
                    on Undo => LBusy;
                    state LBusy { on Left => LDone; }
                    final state LDone {
                        enter {
                            if log.flag {
                                raise!(Undo);
                            }
                        }
                    }
                }
                state R {
                    initial RBusy;
                    on done do { log.say("right"); }
                    state RBusy { on Right => RDone; }
                    final state RDone { enter { raise!(Mark); } }
                }
            }
        }
    }
    use JobsEvent::*;
    for (events, flag, expected) in [
        (vec![Right, Left], false, "mark, right, left, all"),
        (vec![Both], false, "left, mark, right, all"),
        // By its turn, `L` is no longer done.
        (vec![Right, Left], true, "mark, right"),
    ] {
        let log = &mut Log { flag, ..Log::default() };
        let mut jobs = Jobs::new(log);
        events.into_iter().for_each(|event| assert!(jobs.handle(event, log).is_handled()));
        assert_eq!(log.take(), expected);
    }

    let log = &mut Log::default();
    let half_done = JobsState::Work { l: JobsLState::LBusy, r: JobsRState::RDone };
    assert!(Jobs::from_parts(JobsParts { state: half_done }, log).handle(Left, log).is_handled());
    assert_eq!(log.take(), "left, all");
}

state_machine! {
    #[fsm(deferred = 3, allow(overtaken))]
    machine Printer {
        context log: &mut Log;
        #[derive(Debug, PartialEq)]
        events<'a> { Job(String), Clean { deep: bool }, Ready, Peek(&'a mut u8), End }
        initial Busy;
        on End => Over;
        on Clean { deep: true } do { log.say("machine cleans"); }
        state Busy {
            defer Job | Clean;
            on Job(name) if name == "urgent" do { log.say(name); }
            on Peek(n) do { *n += 1; }
            on Ready => Idle;
        }
        state Idle { on Job(name) do { log.say(name); } => Busy; }
        final state Over;
    }
}

#[test]
fn deferred_events_keep_their_order_and_a_full_queue_gives_back() {
    use PrinterEvent::*;
    let log = &mut Log::default();
    let mut printer = Printer::new(log);
    for event in [Job("a".into()), Clean { deep: true }, Job("b".into())] {
        assert_eq!(printer.handle(event, log), Outcome::Deferred);
    }
    assert_eq!(printer.handle(Job("c".into()), log), Outcome::Full(Job("c".into())));
    assert_eq!(printer.handle(Job("urgent".into()), log), Outcome::Stayed);
    assert_eq!(printer.handle(Peek(&mut 0), log), Outcome::Stayed);
    for expected in ["urgent, a", "machine cleans, b", ""] {
        assert!(printer.handle(Ready, log).is_handled());
        assert_eq!(log.take(), expected);
    }
}

#[test]
fn an_unwanted_deferred_event_is_dropped_and_reset_forgets_all() {
    use PrinterEvent::*;
    let log = &mut Log::default();
    let mut printer = Printer::new(log);
    assert!(printer.handle(Job("forgotten".into()), log).is_handled());
    printer.reset(log);
    for event in [Clean { deep: false }, Ready, End] {
        assert!(printer.handle(event, log).is_handled());
    }
    assert_eq!((log.take().as_str(), names(&printer).as_str()), ("", "Over"));
}

#[test]
fn an_event_is_deferred_only_if_no_region_takes_it() {
    state_machine! {
        machine Split {
            context log: &mut Log;
            #[derive(Debug, PartialEq)]
            events { Job(String), Go }
            initial P;
            parallel state P {
                state L { defer Job; }
                state R {
                    initial Closed;
                    state Closed { on Go => Open; }
                    state Open { on Job(name) do { log.say(name); } }
                }
            }
        }
        machine Bytes {
            let sum: u8 = 0;
            events: u8;
            initial Shut;
            state Shut { defer 1..=9; on 0 do { raise!(100); } => Taking; }
            state Taking { on n @ _ do { *sum += n; } }
        }
    }
    let log = &mut Log::default();
    let mut split = Split::new(log);
    assert_eq!(split.handle(SplitEvent::Job("a".into()), log), Outcome::Deferred);
    assert!(split.handle(SplitEvent::Go, log).is_handled());
    assert_eq!(split.handle(SplitEvent::Job("b".into()), log), Outcome::Stayed);
    assert_eq!(log.take(), "a, b");

    let mut bytes = Bytes::new();
    let outcomes = [3, 10, 4, 0].map(|byte| bytes.handle(byte));
    assert_eq!(
        outcomes,
        [Outcome::Deferred, Outcome::Unhandled(10), Outcome::Deferred, Outcome::Transitioned]
    );
    assert_eq!(bytes.sum, 107);
}
