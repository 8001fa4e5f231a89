//! What a runner leaves for others: the executor, and the caller's own futures.

use crate::{Log, ms, outlasts};
use fsm_core::{run::Tokio, state_machine};
use std::cell::Cell;
use std::future::ready;
use std::pin::pin;
use tokio::sync::Mutex;
use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};
use tokio::time::sleep;

struct Database {
    log: Log,
    connection: Mutex<()>,
}

async fn query(database: &Database) {
    let _connection = database.connection.lock().await;
    sleep(ms(20)).await;
}

state_machine! {
    machine Saga {
        context database: &Database;
        events { Answered, Look }
        initial Asking;
        state Asking {
            task Answered = query(database);
            every 10ms do { database.log.say("tick"); }
            on Answered => Done;
            on Look => stay;
            after 50ms => TimedOut;
        }
        final state Done;
        final state TimedOut;
    }
}

#[tokio::test(start_paused = true)]
async fn a_task_goes_on_while_the_caller_waits_for_what_it_holds() {
    let database = &Database { log: Log::start(), connection: Mutex::new(()) };
    let mut saga = Saga::new(database);
    let mut runner = pin!(saga.runner(Tokio));
    assert!(runner.as_mut().step(database).await);
    runner.as_mut().meanwhile(query(database)).await;
    runner.as_mut().meanwhile(sleep(ms(100))).await;
    assert!(runner.machine().is_in(SagaStateId::Asking), "it takes no step");
    assert!(!runner.as_mut().handle(SagaEvent::Look, database).is_handled());
    assert!(runner.machine().is_in(SagaStateId::Done), "the result goes before the timers");
    assert_eq!(database.log.take(), "10 tick");
}

#[tokio::test(start_paused = true)]
async fn meanwhile_starts_no_task() {
    let database = &Database { log: Log::start(), connection: Mutex::new(()) };
    let mut saga = Saga::new(database);
    let mut runner = pin!(saga.runner(Tokio));
    let is_free = async { database.connection.try_lock().is_ok() };
    assert!(runner.as_mut().meanwhile(is_free).await);
    runner.as_mut().meanwhile(sleep(ms(4))).await;
    assert_eq!(runner.machine().next_timeout(), Some(ms(6)));
}

state_machine! {
    machine Busy {
        context spins: &Cell<u32>;
        let inbox: UnboundedReceiver<u32>;
        let heard: u32 = 0;
        events { Spin, Message(Option<u32>) }
        initial On;
        state On {
            listen Spin = ready(());
            listen Message = inbox.recv();
            on Spin do {
                spins.set(spins.get() + 1);
                assert!(spins.get() < 10_000, "it starves the rest");
            }
            on Message(Some(_)) do { *heard += 1; }
            on Message(None) => Off;
        }
        final state Off;
    }
}

#[tokio::test]
async fn a_runner_that_always_has_work_lets_other_tasks_run_and_hears_its_listeners() {
    let ((sender, inbox), spins) = (unbounded_channel(), &Cell::new(0));
    tokio::spawn(async move { (0..1000).for_each(|number| sender.send(number).unwrap()) });
    let mut busy = Busy::new(inbox, spins);
    busy.run(Tokio, spins).await;
    assert_eq!(busy.heard, 1000);
}

#[tokio::test(start_paused = true)]
async fn the_callers_future_takes_turns_with_the_listeners() {
    let ((_sender, inbox), spins) = (unbounded_channel(), &Cell::new(0));
    let mut busy = Busy::new(inbox, spins);
    let (mut runner, mut own) = (pin!(busy.runner(Tokio)), 0);
    for _ in 0..100 {
        own += runner.as_mut().step_or(ready(1), spins).await.unwrap_or(0);
    }
    assert_eq!((own, spins.get()), (50, 50));
    assert!(!outlasts(1, runner.as_mut().step(spins)).await);
}

#[tokio::test(start_paused = true)]
async fn settling_that_emits_in_every_step_starves_neither_the_timers_nor_the_caller() {
    state_machine! {
        #[fsm(run)]
        machine Chatty {
            context has_work: &mut bool;
            outputs: char;
            initial On;
            state On {
                always if *has_work do { *has_work = false; emit!('w'); }
                after 2s do { emit!('t'); }
            }
        }
    }
    let (out, mut own) = (&mut String::new(), 0);
    let mut chatty = Chatty::new(&mut false, out);
    let mut runner = pin!(chatty.runner(Tokio));
    for _ in 0..10 {
        own += runner.as_mut().step_or(ready(1), &mut true, out).await.unwrap_or(0);
        runner.as_mut().meanwhile(sleep(ms(1000))).await;
    }
    assert_eq!((out.matches('w').count(), out.matches('t').count(), own), (10, 1, 4));
}
