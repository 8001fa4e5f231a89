//! When tasks start, run again and end.

use crate::host::Host;
use crate::{Log, sleep};
use fsm_core::state_machine;
use fsm_durable::{Client, Registry, Workflow, task_id};
use serde::{Deserialize, Serialize};
use std::future::pending;
use std::sync::{Arc, OnceLock};

crate::on_both_hosts!(
    a_task_starts_after_its_step_is_stored,
    a_task_runs_again_under_its_id_and_is_cancelled_with_its_state,
    the_tasks_of_children_run_side_by_side,
);

async fn a_task_starts_after_its_step_is_stored(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Mirror {
            context client: &OnceLock<Client>;
            let key: String;
            events: bool;
            initial Idle;
            state Idle { on _ => Looking; }
            state Looking {
                task is_looking(client, key.clone());
                on true => Seen;
                on false => Unseen;
            }
            final state Seen;
            final state Unseen;
        }
    }
    async fn is_looking(client: &OnceLock<Client>, key: String) -> bool {
        client
            .get()
            .unwrap()
            .machine::<Mirror>(key)
            .get()
            .await
            .unwrap()
            .is_in(MirrorStateId::Looking)
    }
    let client = Arc::new(OnceLock::new());
    host.deploy(Registry::new().with(Workflow::<Mirror>::new(client.clone()))).await;
    client.get_or_init(|| host.client());
    for key in ["a", "b", "c", "d"] {
        let mirror = host.machine::<Mirror>(key);
        mirror.start(host.key(key)).await.unwrap();
        mirror.send(true).await.unwrap();
        assert!(mirror.wait_for(MirrorStateId::Seen).await.is_ok());
    }
}

async fn a_task_runs_again_under_its_id_and_is_cancelled_with_its_state(mut host: Host) {
    struct Running<'r>(&'r Log);
    impl Drop for Running<'_> {
        fn drop(&mut self) {
            self.0.say("dropped");
        }
    }
    async fn hang(log: &Log) {
        log.say(task_id().unwrap());
        let _running = Running(log);
        pending().await
    }
    state_machine! {
        #[fsm(durable)]
        machine Caller {
            context log: &Log;
            #[derive(Serialize, Deserialize)]
            events { Answered, Poke, Again, Stop }
            initial Calling;
            state Calling {
                task Answered = hang(log);
                on Poke => stay;
                on Again => Calling;
                on Answered | Stop => Over;
            }
            final state Over;
        }
    }
    let log = Arc::new(Log::default());
    let registry = Registry::new().with(Workflow::<Caller>::new(log.clone()));
    host.deploy(registry.clone()).await;
    host.machine::<Caller>("a").start(()).await.unwrap();
    let first = log.wait_for(1).await.remove(0);
    host.machine::<Caller>("a").send(CallerEvent::Poke).await.unwrap();

    host.deploy(registry).await;
    assert_eq!(log.wait_for(3).await, [&first, "dropped", &first]);
    host.machine::<Caller>("a").send(CallerEvent::Again).await.unwrap();
    let mut next = log.wait_for(5).await.split_off(3);
    next.sort();
    assert!(
        next[0].starts_with("Caller/a ") && next[0] != first && next[1] == "dropped",
        "{next:?}"
    );
    host.machine::<Caller>("a").send(CallerEvent::Stop).await.unwrap();
    assert_eq!(log.wait_for(6).await[5..], ["dropped"]);
}

async fn the_tasks_of_children_run_side_by_side(mut host: Host) {
    /// It ends only once all three are under way.
    async fn meet(log: &Log, number: u64) -> u64 {
        log.say(task_id().unwrap());
        log.wait_for(3).await;
        sleep(number).await;
        number * number
    }
    state_machine! {
        #[fsm(durable)]
        machine Square {
            context log: &Log;
            let number: u64;
            events: u64;
            initial Working;
            state Working {
                task meet(log, *number);
                on result @ _ => Done { square: result };
                after 1h => Working;
            }
            final state Done { let square: u64; }
        }

        #[fsm(durable)]
        machine Squares {
            context log: &Log;
            let sum: u64 = 0;
            initial Adding;
            state Adding {
                child squares[number: u64]: Square;
                enter { (1..=3).for_each(|number| _ = start!(squares[number], number)); }
                on squares[_].done(Done { square }) do { *sum += square; }
                always if squares.is_empty() => Added;
            }
            final state Added;
        }
    }
    let log = Arc::new(Log::default());
    host.deploy(Registry::new().with(Workflow::<Squares>::new(log.clone()))).await;
    let squares = host.machine::<Squares>("a");
    squares.start(()).await.unwrap();
    assert_eq!(squares.wait_for(SquaresStateId::Added).await.unwrap().sum, 14);
    assert_eq!(std::collections::BTreeSet::from_iter(log.lines()).len(), 3);
}
