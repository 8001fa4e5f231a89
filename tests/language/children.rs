//! Children: when they start and stop, and how events, outputs and results pass.

use crate::{Log, ms, names, panic_message};
use fsm_core::{Outcome, state_machine};

state_machine! {
    #[derive(Debug, Clone, PartialEq)]
    pub machine Job {
        context log: &mut Log;
        pub let name: &'static str;
        #[derive(Debug, PartialEq)]
        events { Poke, Pass, Fail(String), Never }
        outputs { Hello, Poked(u8), Bye }

        initial Running;
        enter { log.say(format!("+{name}")); emit!(Hello); }
        exit { log.say(format!("-{name}")); emit!(Bye); }
        state Running {
            on Poke do { emit!(Poked(1)); }
            on Pass => Passed;
            on Fail(reason) => Failed { reason };
            on Never if false => Passed;
        }
        final state Passed;
        final state Failed { let reason: String; }
    }
}

#[test]
fn a_child_is_like_a_state_inside_the_one_that_declares_it() {
    state_machine! {
        machine Parent {
            context log: &mut Log;
            events { Leave, Back }
            initial Outer;
            child own: Job("own") emits { _ => {} }
            enter { log.say("+machine"); }
            exit { log.say("-machine"); }
            state Outer {
                let label: &'static str = "a";
                child a: Job(*label) emits { _ => {} }
                child b: Job("b",) emits { _ => {} };
                deep history Last;
                enter { log.say("+Outer"); assert!(a.get().is_none()); }
                exit { log.say("-Outer"); assert!(a.get().is_none()); }
                on Leave => Away;
                initial Inner;
                state Inner {
                    child c: Job("c") emits { _ => {} }
                    enter { log.say("+Inner"); assert!(a.is_in(JobStateId::Running)); }
                    exit { log.say("-Inner"); assert!(b.get().is_some()); }
                }
            }
            state Away { on Back => Last; }
        }
    }
    let log = &mut Log::default();
    let mut parent = Parent::new(log);
    assert_eq!(log.take(), "+machine, +own, +Outer, +a, +b, +Inner, +c");
    let ParentState::Outer { a, .. } = parent.state() else { panic!() };
    assert_eq!(a.get().map(|job| job.name), Some("a"));
    let _ = parent.handle(ParentEvent::Leave, log);
    assert_eq!(log.take(), "-c, -Inner, -b, -a, -Outer");
    let _ = parent.handle(ParentEvent::Back, log);
    assert_eq!(log.take(), "+Outer, +a, +b, +Inner, +c");
    parent.reset(log);
    assert_eq!(log.take(), "-c, -Inner, -b, -a, -Outer, +Outer, +a, +b, +Inner, +c");
    let parts = parent.stop(log);
    assert_eq!(log.take(), "-c, -Inner, -b, -a, -Outer, -own, -machine");
    assert!(parts.own.get().is_none());
}

macro_rules! pool {
    ($name:ident $($room:tt)*) => {
        state_machine! {
            #[derive(Debug, Clone, PartialEq)]
            machine $name {
                context log: &mut Log;
                events: Order;
                outputs: String;
                initial Open;
                state Open {
                    child jobs[id: u8 $($room)*]: Job emits {
                        Poked(times) if id > 5 => emit!(format!("big {id} {times}")),
                        Poked(_) => { emit!(format!("poked {id}")); }
                        Hello | Bye => if id == 9 { emit!("nine".to_owned()) },
                    }
                    enter { start!(jobs[5], "five").unwrap(); }
                    on Order::Start(id, name) do { let started = start!(jobs[id], name); log.say(format!("{started:?}")); }
                    on Order::Send(id, event) do { let outcome = send!(jobs[id], event); log.say(format!("{outcome:?}")); }
                    on Order::All(event) do { send!(jobs[..], { log.say("make"); event() }); }
                    on Order::Stop(id) do { let parts = stop!(jobs[id]); log.say(format!("{:?}", parts.map(|parts| parts.state))); }
                    on Order::Close => Closed;
                    on jobs[7].done do { log.say("seven"); }
                    on jobs[id].done(Failed { reason }) do { let owned: String = reason; log.say(format!("{id} {owned}")); }
                    on jobs[_].done(job @ _) do { log.say(format!("{} passed, {} left", job.name, jobs.len())); }
                }
                final state Closed;
            }
        }
    };
}

enum Order {
    Start(u8, &'static str),
    Send(u8, JobEvent),
    All(fn() -> JobEvent),
    Stop(u8),
    Close,
}

pool!(Bounded; 3);
pool!(Growable);

macro_rules! test_pool {
    ($test:ident, $machine:ident, $state:ident, $fourth:expr) => {
        #[test]
        fn $test() {
            let (log, out) = (&mut Log::default(), &mut Vec::new());
            let mut pool = $machine::new(log, out);
            assert_eq!(log.take(), "+five");
            let mut order = |pool: &mut $machine, order: Order| {
                assert!(pool.handle(order, log, out).is_handled());
                [log.take(), std::mem::take(out).join(", ")].join(" | ")
            };
            assert_eq!(order(&mut pool, Order::Start(9, "nine")), "+nine, Ok(()) | nine");
            assert_eq!(order(&mut pool, Order::Start(9, "twin")), r#"Err("twin") | "#);
            assert_eq!(order(&mut pool, Order::Start(2, "two")), "+two, Ok(()) | ");
            let $state::Open { jobs } = pool.state() else { panic!() };
            assert!(jobs.iter().map(|(id, job)| (*id, job.name)).eq([(2, "two"), (5, "five"), (9, "nine")]));
            assert_eq!((jobs.len(), jobs.is_empty(), jobs.is_full()), (3, false, $fourth.starts_with("Err")));
            assert_eq!((jobs.get(&5).is_some(), jobs.get(&6).is_some()), (true, false));
            assert_eq!(order(&mut pool.clone(), Order::Start(7, "seven")), $fourth);

            assert_eq!(order(&mut pool, Order::Send(2, JobEvent::Poke)), "Stayed | poked 2");
            assert_eq!(order(&mut pool, Order::Send(2, JobEvent::Never)), "Rejected(Never) | ");
            assert_eq!(order(&mut pool, Order::Send(3, JobEvent::Poke)), "Unhandled(Poke) | ");
            assert_eq!(order(&mut pool, Order::All(|| JobEvent::Poke)), "make, make, make | poked 2, poked 5, big 9 1");
            assert_eq!(order(&mut pool.clone(), Order::Close), "-two, -five, -nine | nine");
            assert_eq!(
                order(&mut pool.clone(), Order::All(|| JobEvent::Pass)),
                "make, make, make, -two, two passed, 2 left, -five, five passed, 1 left, -nine, nine passed, 0 left | nine"
            );
            assert_eq!(order(&mut pool, Order::Stop(5)), "-five, Some(Running) | ");
            assert_eq!(order(&mut pool, Order::Stop(5)), "None | ");
            assert_eq!(order(&mut pool, Order::Send(2, JobEvent::Fail("no".into()))), "Transitioned, -two, 2 no | ");
            order(&mut pool, Order::Start(7, "x"));
            assert_eq!(order(&mut pool, Order::Send(7, JobEvent::Pass)), "Transitioned, -x, seven | ");
        }
    };
}

test_pool!(bounded_children_go_by_key, Bounded, BoundedState, r#"Err("seven") | "#);
test_pool!(growable_children_go_by_key, Growable, GrowableState, "+seven, Ok(()) | ");

#[test]
fn a_finished_child_is_taken_after_raised_events_and_before_deferred_ones() {
    state_machine! {
        machine Boss {
            context log: &mut Log;
            events { Later, Finish, Quit, Raised, Goodbye }
            initial Waiting;
            on Later do { log.say("deferred"); }
            on Goodbye do { log.say("goodbye"); }
            state Waiting {
                defer Later;
                on Finish => Working { quits: false };
                on Quit => Working { quits: true };
            }
            state Working {
                let quits: bool;
                child job: Job("job") emits { Bye => raise!(Goodbye), _ => {} }
                on job.done do { log.say("outer done"); }
                initial Busy;
                state Busy {
                    enter { send!(job, JobEvent::Pass); raise!(Raised); }
                    on Raised if *quits => Gone;
                    on Raised do { log.say("raised"); }
                    on job.done(Failed) => Gone;
                    on job.done(Passed) if log.tell("inner guard", false) => Gone;
                }
            }
            state Gone;
        }
    }
    let log = &mut Log::default();
    for (event, expected) in [
        (BossEvent::Finish, "+job, raised, -job, inner guard, outer done, goodbye, deferred"),
        (BossEvent::Quit, "+job, -job, goodbye, deferred"),
    ] {
        let mut boss = Boss::new(log);
        assert!(matches!(boss.handle(BossEvent::Later, log), Outcome::Deferred));
        let _ = boss.handle(event, log);
        assert_eq!(log.take(), expected);
    }
}

state_machine! {
    machine Instant { initial Over; final state Over; }
}

#[test]
fn many_that_finish_at_once_need_no_queue_and_no_steps_but_a_loop_still_panics() {
    state_machine! {
        #[fsm(queue = 1, max_steps = 2)]
        machine Crowd {
            let done: u32 = 0;
            events { Count }
            child all[id: u32]: Instant;
            initial On;
            state On {
                enter {
                    for id in 0..5000 {
                        start!(all[id]).unwrap();
                    }
                }
                on all[_].done do { raise!(Count); }
                on Count do { *done += 1; }
            }
        }
        #[fsm(max_steps = 20)]
        machine Spinner {
            initial On;
            state On { child quick: Instant; on quick.done => On; }
        }
    }
    assert_eq!(Crowd::new().done, 5000);
    assert!(panic_message(Spinner::new).contains("`Spinner` took more than 20 steps"));
}

#[test]
fn a_childs_done_is_shared_by_regions_like_an_event() {
    state_machine! {
        machine Both {
            context log: &mut Log;
            events { End(JobEvent) }
            initial Top;
            parallel state Top {
                child job: Job("job") emits { _ => {} }
                on End(event) do { send!(job, event) }
                state Left {
                    initial A;
                    state A {
                        on job.done(Failed { reason }) do { drop(reason); } => B;
                        on job.done(ref all @ Passed) if all.name == "job" => C;
                    }
                    state B;
                    state C;
                }
                state Right { initial X; state X { on job.done(Passed) => Y; } state Y; }
            }
        }
    }
    let log = &mut Log::default();
    for (event, expected) in
        [(JobEvent::Pass, "Top Left C Right Y"), (JobEvent::Fail("x".into()), "Top Left B Right X")]
    {
        let mut both = Both::new(log);
        let _ = both.handle(BothEvent::End(event), log);
        assert_eq!(names(&both), expected);
    }
}

#[test]
fn the_machines_own_children_run_through_reset_and_rest_once_it_has_finished() {
    state_machine! {
        machine Ticker {
            context log: &mut Log;
            initial On;
            update { log.say("frame"); }
            state On { after 10ms do { log.say("tick"); } => On; }
        }
        machine Owner {
            context log: &mut Log;
            events { End }
            pub child ticker: Ticker;
            initial Idle;
            state Idle { on End => Over; }
            final state Over;
        }
    }
    let log = &mut Log::default();
    let mut owner = Owner::new(log);
    owner.advance(ms(4), log);
    owner.reset(log);
    owner.change_state(OwnerState::Idle, log);
    assert_eq!(owner.next_timeout(), Some(ms(6)));
    let _ = owner.handle(OwnerEvent::End, log);
    owner.update(ms(100), log);
    assert_eq!((owner.next_timeout(), log.take().as_str()), (None, ""));
    owner.reset(log);
    owner = Owner::from_parts(owner.into_parts(), log);
    owner.update(ms(6), log);
    assert_eq!(log.take(), "tick, frame");
}

#[test]
fn a_trace_sees_children_start_stop_and_drop() {
    state_machine! {
        machine Traced {
            context log: &mut Log;
            events { Go }
            trace(step) { log.say(step); }
            initial On;
            state On {
                child job: Job("job") emits { _ => {} }
                on Go do {
                    send!(job, JobEvent::Never);
                    let _kept = send!(job, JobEvent::Never);
                    send!(job, JobEvent::Pass);
                }
                on job.done(Failed) => On;
            }
        }
    }
    let log = &mut Log::default();
    let mut traced = Traced::new(log);
    assert_eq!(log.take(), "enter Traced, enter On, start job, +job");
    let _ = traced.handle(TracedEvent::Go, log);
    assert_eq!(log.take(), "On stays on Go, drop Never, stop job, -job, drop job.done");
}

#[test]
fn the_macros_stand_wherever_a_macro_can_and_keep_their_fragments() {
    macro_rules! parent {
        ($jobs:ident, $job:ty, $key:expr, $event:expr) => {
            state_machine! {
                machine Parent {
                    context out: &mut Log;
                    events { Note }
                    outputs { Poked(u8) }
                    initial On;
                    state On {
                        child $jobs[key: u8; 1 + 1]: $job emits { Poked(_) => emit!(Poked(key)), _ => {} }
                        enter {
                            // These are the names of the expansion's own variables too.
                            let (child, event, errors) = (1, 1, "job");
                            start!($jobs[$key * 2 + child - event], errors).unwrap();
                            macro_rules! poke { () => { send!($jobs[6], $event); }; }
                            poke!();
                            (0..2).for_each(|_| { send!($jobs[..], $event); });
                            send! { $jobs[6], $event }
                            emit! { Poked(0) }
                            raise! { Note }
                            assert!(send!($jobs[6], $event).is_handled());
                        }
                        on Note do { out.say("noted"); }
                    }
                }
            }
        };
    }
    parent!(jobs, Job, 1 + 2, JobEvent::Poke);
    let (log, mut keys) = (&mut Log::default(), Vec::new());
    Parent::new(log, &mut fsm_core::sink(|ParentOutput::Poked(key)| keys.push(key)));
    assert_eq!((log.take().as_str(), keys), ("+job, noted", vec![6, 6, 6, 6, 0, 6]));
}
