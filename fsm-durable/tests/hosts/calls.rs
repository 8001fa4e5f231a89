//! Starting, sending, looking, waiting and expiring.

use crate::host::Host;
use crate::sleep;
use fsm_core::state_machine;
use fsm_durable::{Error, Outcome, Registry, Workflow, limits};
use futures_util::future::join_all;
use serde::{Deserialize, Serialize};
use std::time::Duration;

crate::on_both_hosts!(
    each_call_says_what_became_of_it,
    acknowledged_events_outlast_a_restart_and_one_with_a_key_is_taken_once,
    a_finished_machine_expires_after_its_time,
    a_new_machine_under_an_old_key_has_its_own_idempotency_keys,
    what_is_too_large_or_would_change_is_refused_and_floats_come_back,
);

async fn each_call_says_what_became_of_it(mut host: Host) {
    state_machine! {
        #[fsm(durable, deferred = 1)]
        machine Safe {
            let code: u16;
            let owner: String;
            error: &'static str;
            #[derive(Serialize, Deserialize)]
            events { Try(u16), Take, Kick }
            initial Shut;
            state Shut {
                on Try(tried) if tried == *code => Open;
                on Kick try { *code = 0; Err("ouch")?; } => Broken;
                defer Take;
            }
            state Open { on Take => Empty; }
            final state Empty;
            final state Broken;
        }
    }
    use SafeEvent::{Kick, Take, Try};
    host.deploy(Registry::new().with(Workflow::<Safe>::new(()))).await;
    let safe = host.machine::<Safe>("a/b?ü%2F#");
    assert_eq!(
        (safe.send(Take).await, safe.get().await.err()),
        (Err(Error::NotFound), Some(Error::NotFound))
    );
    assert_eq!(safe.wait_for(SafeStateId::Open).await.err(), Some(Error::NotFound));
    safe.start((7, "Ann".into())).await.unwrap();
    assert_eq!(
        (safe.start((8, "Bob".into())).await, safe.expire().await),
        (Err(Error::Exists), Err(Error::Unfinished))
    );
    assert_eq!(safe.wait_for(SafeStateId::Shut).await.unwrap().owner, "Ann");

    let sending = async {
        sleep(100).await;
        assert_eq!(safe.send(Try(1)).await, Ok(Outcome::Rejected));
        assert_eq!(safe.send(Kick).await, Err(Error::Failed("\"ouch\"".into())));
        assert_eq!(
            (safe.send(Take).await, safe.send(Take).await),
            (Ok(Outcome::Deferred), Err(Error::Full))
        );
        assert_eq!(safe.send(Try(7)).await, Ok(Outcome::Transitioned));
    };
    let (empty, broken, ()) = tokio::join!(
        safe.wait_for(SafeStateId::Empty),
        safe.wait_for(SafeStateId::Broken),
        sending
    );
    assert_eq!((empty.unwrap().code, broken.err()), (7, Some(Error::Finished)));
    assert_eq!((safe.send(Take).await, safe.expire().await), (Ok(Outcome::Unhandled), Ok(())));
    assert_eq!(
        (safe.get().await.err(), safe.start((9, "Cy".into())).await),
        (Some(Error::NotFound), Ok(()))
    );
    assert_eq!(host.problems.lines(), [""; 0]);
}

async fn acknowledged_events_outlast_a_restart_and_one_with_a_key_is_taken_once(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Tally {
            let sum: u32 = 0;
            events: u32;
            initial On;
            state On { on amount @ _ do { *sum += amount; } }
        }
    }
    let registry = Registry::new().with(Workflow::<Tally>::new(()));
    host.deploy(registry.clone()).await;
    let tally = host.machine::<Tally>("a");
    assert_eq!(tally.send_once("früh ", 1000).await, Err(Error::NotFound));
    tally.start(()).await.unwrap();
    let once = join_all((0..10).map(|_| tally.send_once("früh ", 1000))).await;
    let plain = join_all((0..50).map(|_| tally.send(1))).await;
    assert!(once.into_iter().chain(plain).all(|outcome| outcome == Ok(Outcome::Stayed)));

    host.deploy(registry).await;
    let (tally, other) = (host.machine::<Tally>("a"), host.machine::<Tally>("b"));
    other.start(()).await.unwrap();
    for (machine, key) in [(&tally, "früh "), (&tally, "früh"), (&other, "früh ")] {
        assert_eq!(machine.send_once(key, 200).await, Ok(Outcome::Stayed));
    }
    assert_eq!((tally.get().await.unwrap().sum, other.get().await.unwrap().sum), (1250, 200));
}

async fn a_finished_machine_expires_after_its_time(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Fuse { initial Lit; state Lit { after 50ms => Spent; } final state Spent; }
    }
    let keep = Duration::from_millis(500);
    host.deploy(Registry::new().with(Workflow::<Fuse>::new(()).keep_finished(keep))).await;
    let (fuse, started) = (host.machine::<Fuse>("a"), std::time::Instant::now());
    fuse.start(()).await.unwrap();
    while fuse.get().await.err() != Some(Error::NotFound) {
        sleep(20).await;
    }
    assert!(started.elapsed() > keep);
}

async fn what_is_too_large_or_would_change_is_refused_and_floats_come_back(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Bag {
            let texts: Vec<String> = Vec::new();
            let numbers: Vec<Option<f64>> = Vec::new();
            #[derive(Serialize, Deserialize)]
            events { Text(String), Numbers(Vec<Option<f64>>) }
            initial On;
            state On {
                on Text(text) do { texts.push(text); }
                on Numbers(more) do { numbers.extend(more); }
            }
        }
    }
    host.deploy(Registry::new().with(Workflow::<Bag>::new(()))).await;
    let refusal = |result: Result<Outcome, Error>| result.unwrap_err().to_string();
    let with_key = async |key: &str| {
        host.client().machine::<Bag>(key).start(()).await.unwrap_err().to_string()
    };
    assert_eq!(with_key(&"k".repeat(257)).await, "the key has 257 bytes, and the limit is 256");
    assert!(with_key("..").await.contains("can't be empty, `.` or `..`"));

    let (bag, mut random) = (host.machine::<Bag>("a"), fastrand::Rng::with_seed(1));
    bag.start(()).await.unwrap();
    let numbers = Vec::from_iter(
        (0..500).map(|_| Some(f64::from_bits(random.u64(..))).filter(|own| own.is_finite())),
    );
    bag.send(BagEvent::Numbers(numbers.clone())).await.unwrap();
    assert!(
        refusal(bag.send(BagEvent::Numbers(vec![Some(f64::NAN)])).await)
            .starts_with("the event can't be stored")
    );
    let text = |bytes: usize| BagEvent::Text("x".repeat(bytes));
    assert_eq!(
        refusal(bag.send(text(limits::MESSAGE)).await),
        "the event has 262155 bytes, and the limit is 262144"
    );
    for _ in 0..8 {
        bag.send(text(250_000)).await.unwrap();
    }
    assert!(refusal(bag.send(text(250_000)).await).starts_with("the machine has 22"));
    bag.send(text(1)).await.unwrap();
    let bag = bag.get().await.unwrap();
    assert_eq!((bag.texts.len(), bag.numbers), (9, numbers));
}

async fn a_new_machine_under_an_old_key_has_its_own_idempotency_keys(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Coupon {
            events: ();
            initial Valid;
            state Valid { on () => Used; }
            final state Used;
        }
    }
    host.deploy(Registry::new().with(Workflow::<Coupon>::new(()))).await;
    let coupon = host.machine::<Coupon>("a");
    for _ in 0..3 {
        coupon.start(()).await.unwrap();
        for _ in 0..2 {
            assert_eq!(coupon.send_once("click", ()).await, Ok(Outcome::Transitioned));
        }
        assert_eq!(coupon.expire().await, Ok(()));
    }
}
