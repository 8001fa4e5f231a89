//! The order of events and timers, and outages.

use crate::host::Host;
use crate::{Log, sleep};
use fsm_core::state_machine;
use fsm_durable::{Outcome, Registry, Workflow};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::time::Duration;

crate::on_both_hosts!(
    an_approval_that_came_in_time_beats_its_deadline,
    after_an_outage_timers_have_kept_their_times_and_no_retry_or_beat_is_spent,
);

async fn an_approval_that_came_in_time_beats_its_deadline(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Approval {
            context log: &Log;
            #[derive(Serialize, Deserialize)]
            events { Ask, Approve }
            initial New;
            // This holds the host up until long after both timers are due.
            state New {
                on Ask do { log.say("asked"); std::thread::sleep(Duration::from_secs(3)); }
                    => Asked;
            }
            state Asked { after 1ms => Reminded; }
            state Reminded { on Approve => Approved; after 2s => Expired; }
            final state Approved;
            final state Expired;
        }
    }
    let log = Arc::new(Log::default());
    host.deploy(Registry::new().with(Workflow::<Approval>::new(log.clone()))).await;
    let approval = host.machine::<Approval>("a");
    approval.start(()).await.unwrap();
    let approve = async {
        log.wait_for(1).await;
        sleep(10).await;
        approval.send(ApprovalEvent::Approve).await
    };
    let (_, outcome) = tokio::join!(approval.send(ApprovalEvent::Ask), approve);
    assert_eq!(outcome, Ok(Outcome::Transitioned));
    assert!(approval.get().await.unwrap().is_in(ApprovalStateId::Approved));
}

async fn after_an_outage_timers_have_kept_their_times_and_no_retry_or_beat_is_spent(
    mut host: Host,
) {
    state_machine! {
        #[fsm(durable)]
        machine Outage {
            context log: &Log;
            let beats: u32 = 0;
            let timeouts: u32 = 0;
            #[derive(Serialize, Deserialize)]
            events { Answered }
            initial Before;
            state Before { after 1500ms => During; }
            state During { every 100ms do { *beats += 1; } after 1s => Asking; }
            state Asking {
                task Answered = async { log.say("asked") };
                on Answered => Over;
                after 300ms do { *timeouts += 1; } => Asking;
            }
            final state Over;
        }
    }
    let log = Arc::new(Log::default());
    let registry = Registry::new().with(Workflow::<Outage>::new(log.clone()));
    host.deploy(registry.clone()).await;
    host.machine::<Outage>("a").start(()).await.unwrap();
    host.stop().await;
    sleep(3500).await;

    host.deploy(registry).await;
    let over = host.machine::<Outage>("a").wait_for(OutageStateId::Over).await.unwrap();
    assert_eq!((over.beats, over.timeouts, log.lines().len()), (1, 0, 1));
}
