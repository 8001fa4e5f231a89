use crate::{Log, ms, outlasts};
use fsm_core::run::Tokio;
use fsm_core::state_machine;
use std::future::ready;
use std::pin::pin;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use tokio::sync::mpsc::{UnboundedReceiver as Receiver, unbounded_channel};
use tokio::time::sleep;

state_machine! {
    #[fsm(deferred = 2)]
    machine Desk {
        context log: &Log;
        let bell: Receiver<()>;
        let is_listening: bool = true;
        events { Hire(Receiver<u32>), Job(Option<u32>), Rung(Option<()>), Mute }

        initial Empty;
        listen Rung = bell.recv();
        on Mute do { *is_listening = !*is_listening; }
        state Empty { on Hire(jobs) => Staffed { jobs }; }
        state Staffed {
            let jobs: Receiver<u32>;
            listen Job = jobs.recv() if *is_listening && !is_in!(Asleep);
            on Job(None) => Closed;

            initial Busy;
            state Busy { defer Job; on Rung(Some(())) => Free; }
            state Free { on Job(Some(job)) do { log.say(job); } on Rung(_) => Asleep; }
            state Asleep;
        }
        final state Closed;
    }
}

#[tokio::test(start_paused = true)]
async fn a_listener_waits_with_its_result_while_others_go_on() {
    let (log, (ring, bell), (post, jobs)) =
        (&Log::start(), unbounded_channel(), unbounded_channel());
    let mut desk = Desk::new(bell, log);
    assert!(desk.handle(DeskEvent::Hire(jobs), log).is_handled());
    (1..=5).for_each(|job| post.send(job).unwrap());
    drop(post);
    let ringing = async {
        sleep(ms(40)).await;
        ring.send(()).unwrap();
    };
    tokio::join!(desk.run(Tokio, log), ringing);
    assert_eq!(log.take(), "40 1, 40 2, 40 3, 40 4, 40 5");
}

#[tokio::test(start_paused = true)]
async fn a_guard_is_asked_each_time_the_runner_waits() {
    let (log, (ring, bell), (post, jobs)) =
        (&Log::start(), unbounded_channel(), unbounded_channel());
    let mut desk = Desk::new(bell, log);
    let mut runner = pin!(desk.runner(Tokio));
    for event in [DeskEvent::Hire(jobs), DeskEvent::Rung(Some(())), DeskEvent::Mute] {
        assert!(runner.as_mut().handle(event, log).is_handled());
    }
    post.send(1).unwrap();
    assert!(outlasts(10, runner.as_mut().step(log)).await);
    assert!(runner.as_mut().handle(DeskEvent::Mute, log).is_handled());
    assert!(runner.as_mut().step(log).await);
    ring.send(()).unwrap();
    assert!(runner.as_mut().step(log).await);
    post.send(2).unwrap();
    assert!(outlasts(10, runner.as_mut().step(log)).await);
    assert_eq!(log.take(), "10 1");
}

state_machine! {
    machine Flood {
        context seen: &mut String;
        events { A, B, C }
        initial All;
        on A do { seen.push('a'); }
        on B do { seen.push('b'); }
        every 1s do { seen.push('T'); }
        parallel state All {
            state Left { let left: u8 = 0; listen A = async { *left = left.wrapping_add(1) }; }
            state Middle {
                initial Inner;
                state Inner { let inner: Vec<u8> = Vec::new(); listen B = async { inner.clear() }; }
            }
            state Right {
                initial Again;
                state Again { task C = ready(()); on C do { seen.push('c'); } => Again; }
            }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn sources_take_turns_and_a_due_timer_waits_for_one_result_from_each() {
    let seen = &mut String::new();
    let mut flood = Flood::new(seen);
    let mut runner = pin!(flood.runner(Tokio));
    for step in 0..15 {
        if step == 4 {
            tokio::time::advance(ms(2000)).await;
        }
        assert!(runner.as_mut().step(seen).await);
    }
    assert_eq!(seen, "cabcabTcabTcabc");
}

state_machine! {
    machine Window {
        context shared: &(Log, AtomicBool);
        let jobs: Receiver<u32>;
        events { Job(Option<u32>) }
        initial Open;
        state Open {
            listen Job = jobs.recv();
            defer Job if shared.1.load(Relaxed);
            on Job(job) do { shared.0.say(job.unwrap()); }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_does_not_overtake_what_a_guard_has_deferred() {
    let (shared, (post, jobs)) = (&(Log::start(), AtomicBool::new(true)), unbounded_channel());
    let mut window = Window::new(jobs, shared);
    let posting = async {
        post.send(1).unwrap();
        sleep(ms(10)).await;
        shared.1.store(false, Relaxed);
        post.send(2).unwrap();
    };
    tokio::join!(outlasts(20, window.run(Tokio, shared)), posting);
    assert_eq!(shared.0.take(), "10 1, 10 2");
}

state_machine! {
    #[fsm(run)]
    machine Gate {
        context is_ready: &mut bool;
        outputs { Request }
        initial Shut;
        state Shut { always if *is_ready => Asked; }
        state Asked { enter { emit!(Request); } after 1h => Shut; }
    }
}

#[tokio::test(start_paused = true)]
async fn a_step_settles_first_and_hands_outputs_over_before_it_waits() {
    let (is_ready, out) = (&mut false, &mut Vec::new());
    let mut gate = Gate::new(is_ready, out);
    let mut runner = pin!(gate.runner(Tokio));
    assert!(outlasts(10, runner.as_mut().step(is_ready, out)).await);
    *is_ready = true;
    assert!(!outlasts(10, runner.as_mut().step(is_ready, out)).await);
    assert_eq!((out.len(), runner.machine().next_timeout()), (1, Some(ms(3_600_000))));
}
