use crate::{Log, ms, outlasts};
use fsm_core::run::Tokio;
use fsm_core::{Outcome, state_machine};
use std::pin::pin;

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    machine Dialer {
        context log: &Log;
        let takes: u64;
        events { Dialed(u32), Retry, Leave }
        outputs { Connected(u32) }
        trace(step) { log.say(step); }

        initial Dialing;
        on Leave => Gone;
        state Dialing {
            task Dialed = log.work("dial", *takes, 7);
            on Dialed(port) do { emit!(Connected(port)); } => Gone;
            on Retry => Dialing;
            after 5s => Gone;
        }
        final state Gone;
    }
}

fn dialer(takes: u64, log: &Log) -> Dialer {
    let dialer = Dialer::new(takes, log, &mut Vec::new());
    log.take();
    dialer
}

#[tokio::test(start_paused = true)]
async fn a_result_becomes_an_event() {
    let (log, mut out) = (&Log::start(), Vec::new());
    dialer(30, log).run(Tokio, log, &mut out).await;
    assert!(matches!(out[..], [DialerOutput::Connected(7)]));
    assert_eq!(
        log.take(),
        "0 start task Dialed, 30 exit Dialing, 30 Dialing -> Gone on Dialed, 30 emit Connected, \
         30 enter Gone"
    );
}

#[tokio::test(start_paused = true)]
async fn a_timer_cancels_a_task() {
    let log = &Log::start();
    dialer(3_600_000, log).run(Tokio, log, &mut Vec::new()).await;
    assert_eq!(
        log.take(),
        "0 start task Dialed, 5000 cancel task Dialed, 5000 exit Dialing, \
         5000 Dialing -> Gone after 5s, 5000 enter Gone, 5000 drop dial"
    );
}

#[tokio::test(start_paused = true)]
async fn a_step_is_cancel_safe_and_a_new_visit_gets_a_new_task() {
    let (log, out) = (&Log::start(), &mut Vec::new());
    let mut dialer = dialer(100, log);
    let mut runner = pin!(dialer.runner(Tokio));
    assert!(outlasts(30, runner.as_mut().step(log, out)).await);
    assert!(outlasts(30, runner.as_mut().step(log, out)).await);
    assert_eq!(log.take(), "0 start task Dialed");
    assert!(matches!(runner.as_mut().handle(DialerEvent::Retry, log, out), Outcome::Transitioned));
    assert!(log.take().ends_with("60 drop dial"));
    assert!(runner.as_mut().step(log, out).await);
    assert!(log.take().starts_with("60 start task Dialed, 160 exit Dialing"));
    assert!(runner.machine().is_finished() && !runner.as_mut().step(log, out).await);
}

#[tokio::test(start_paused = true)]
async fn without_a_runner_a_test_sends_the_events() {
    let (log, out) = (&Log::start(), &mut Vec::new());
    let mut dialer = dialer(100, log);
    assert!(dialer.handle(DialerEvent::Dialed(1), log, out).is_handled());
    assert!(dialer.handle(DialerEvent::Leave, log, out).into_result().is_err());
    assert!(!log.take().contains("task"));
}

#[tokio::test(start_paused = true)]
async fn a_dropped_runner_credits_the_time_and_leaves_no_trace_in_the_machine() {
    let (log, out) = (&Log::start(), &mut Vec::new());
    let (mut dialer, mut twin) = (dialer(9000, log), dialer(9000, log));
    assert!(outlasts(1200, dialer.run(Tokio, log, out)).await);
    assert_eq!(log.take(), "0 start task Dialed, 1200 drop dial");
    twin.advance(ms(1200), log, out);
    assert_eq!((dialer.next_timeout(), &dialer), (Some(ms(3800)), &twin));
}

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    machine Pair {
        context log: &Log;
        events { Quick, Slow, Beat, Again }
        initial Both;
        task Beat = log.work("beat", 1000, ());
        on Beat do { log.say("beat"); }
        state Both {
            task Quick = log.work("quick", 10, ());
            task async { log.work("slow", 50, PairEvent::Slow).await };
            on Quick do { log.say("quick"); }
            on Slow do { log.say("slow"); }
            on Again => Both;
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_new_runner_starts_only_what_has_not_finished_in_this_visit() {
    let log = &Log::start();
    let mut pair = Pair::new(log);
    assert!(outlasts(20, pair.run(Tokio, log)).await);
    assert_eq!(log.take(), "10 quick, 20 drop beat, 20 drop slow");
    assert_ne!(pair, Pair::new(log));
    let mut pair = pair.clone();
    assert!(outlasts(2000, pair.run(Tokio, log)).await);
    assert_eq!(log.take(), "70 slow, 1020 beat");

    // The machine's own task lasts through every visit, and through `reset`.
    assert!(pair.handle(PairEvent::Again, log).is_handled());
    pair.reset(log);
    assert!(outlasts(2000, pair.run(Tokio, log)).await);
    assert_eq!(log.take(), "2030 quick, 2070 slow");
}

state_machine! {
    machine Counter {
        context total: &mut u32;
        let tries: u32 = 0;
        events { Got(u32) }
        initial Counting;
        state Counting {
            let step: u32 = 5;
            task Got = {
                (*total, *tries, *step) = (*total + 1, *tries + 1, *step + 1);
                std::future::ready(*step)
            }
            on Got(step_was) if *tries < 3 do { *total += step_was; } => Counting;
            on Got(_) => Over;
        }
        final state Over;
    }
}

#[tokio::test]
async fn the_expression_may_change_fields_and_the_context() {
    let total = &mut 0;
    Counter::new(total).run(Tokio, total).await;
    assert_eq!(*total, 3 + 2 * 6);
}

state_machine! {
    machine Narrow {
        context log: &Log;
        events { Job(u32), Open }
        initial Closed;
        on Job(number) do { log.say(number); }
        state Closed {
            task Job = log.work("job", 10, 9);
            defer Job;
            on Open => Opened;
        }
        state Opened;
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_is_full_waits_in_the_machine_beyond_its_visit_and_its_runner() {
    let log = &Log::start();
    let mut narrow = Narrow::new(log);
    (1..=8).for_each(|job| assert!(narrow.handle(NarrowEvent::Job(job), log).is_handled()));
    assert!(pin!(narrow.runner(Tokio)).step(log).await);
    assert!(matches!(narrow.handle(NarrowEvent::Job(10), log), fsm_core::Outcome::Full(_)));
    assert!(narrow.handle(NarrowEvent::Open, log).is_handled());
    assert_eq!(log.take().replace("10 ", ""), "1, 2, 3, 4, 5, 6, 7, 8, 9");
}
