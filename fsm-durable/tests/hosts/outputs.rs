//! How outputs reach their handler.

use crate::Log;
use crate::host::Host;
use fsm_core::state_machine;
use fsm_durable::{Client, Output, Registry, Workflow};
use std::sync::Arc;

crate::on_both_hosts!(
    outputs_come_in_order_through_failures_and_a_restart,
    a_handler_sends_to_other_machines_and_to_its_own,
);

async fn outputs_come_in_order_through_failures_and_a_restart(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Spout {
            events: u8;
            outputs: u8;
            initial On;
            state On { on first @ _ do { emit!(first); emit!(first + 1); } }
        }
    }
    let log = Arc::new(Log::default());
    let registry = |is_mended: bool| {
        let log = log.clone();
        let handler = move |Output { id, value, .. }: Output<u8>, _| {
            log.say(format!("{value} {id}"));
            let count = log.lines().len();
            async move {
                assert!(count != 1, "the handler's own panic");
                if value == 2 && !is_mended { Err("no luck".into()) } else { Ok(()) }
            }
        };
        Registry::new().with(Workflow::<Spout>::with_outputs((), handler))
    };
    host.deploy(registry(false)).await;
    let spout = host.machine::<Spout>("a");
    spout.start(()).await.unwrap();
    for first in [1, 3] {
        spout.send(first).await.unwrap();
    }
    let problems = host.problems.wait_for(3).await;
    assert!(
        problems[0].ends_with("a panic: the handler's own panic")
            && problems[2].ends_with("tried again: no luck")
    );

    host.deploy(registry(true)).await;
    crate::until(|| log.lines().last().unwrap().starts_with('4')).await;
    let mut lines = log.lines();
    lines.dedup();
    let (values, mut ids): (Vec<_>, Vec<_>) =
        lines.iter().map(|line| line.split_once(' ').unwrap()).unzip();
    ids.dedup();
    assert_eq!((values, ids.len()), (vec!["1", "2", "3", "4"], 4));
}

async fn a_handler_sends_to_other_machines_and_to_its_own(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Relay {
            let next: String;
            let hits: u8 = 0;
            events: u8;
            outputs: (String, u8);
            initial On;
            state On {
                on 0 => Off;
                on left @ _ do { *hits += 1; emit!((next.clone(), left - 1)); }
            }
            final state Off;
        }
    }
    let pass_on = async |Output { id, value: (next, left), .. }, client: Client| {
        client.machine::<Relay>(next).send_once(&id, left).await?;
        Ok(())
    };
    host.deploy(Registry::new().with(Workflow::<Relay>::with_outputs((), pass_on))).await;
    let [first, second] = ["a", "b"].map(|key| host.machine::<Relay>(key));
    for relay in [&first, &second] {
        relay.start(host.key("b")).await.unwrap();
    }
    first.send(5).await.unwrap();
    assert_eq!(
        (second.wait_for(RelayStateId::Off).await.unwrap().hits, first.get().await.unwrap().hits),
        (4, 1)
    );
}
