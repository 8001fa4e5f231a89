//! Machines that are set aside, and tried again.

use crate::host::Host;
use fsm_core::state_machine;
use fsm_durable::{Error, Outcome, Registry, Workflow};
use serde::{Deserialize, Serialize};

crate::on_both_hosts!(
    a_machine_that_panics_is_set_aside_until_a_deploy,
    a_record_from_a_newer_release_waits_for_that_release,
    a_panic_in_storing_an_output_concerns_only_its_machine,
    a_task_that_an_older_release_lacks_runs_when_the_newer_is_back,
);

async fn a_machine_that_panics_is_set_aside_until_a_deploy(mut host: Host) {
    state_machine! {
        #[fsm(durable)]
        machine Fragile {
            context is_mended: &bool;
            let count: u8 = 0;
            #[derive(Serialize, Deserialize)]
            events { Count, InEvent, InTimer, InTask, Worked }
            initial Idle;
            on Count do { *count += 1; }
            state Idle {
                on InEvent do { *count += 1; assert!(is_mended, "in an event"); } => Over;
                on InTimer => Waiting;
                on InTask => Working;
            }
            state Waiting {
                after 10ms do { *count += 1; assert!(is_mended, "in a timer"); } => Over;
            }
            state Working {
                task Worked = async move { assert!(is_mended, "in a task") };
                on Worked do { *count += 1; } => Over;
            }
            final state Over;
        }
    }
    use FragileEvent::{Count, InEvent, InTask, InTimer};
    host.deploy(Registry::new().with(Workflow::<Fragile>::new(false))).await;
    for (number, (key, event)) in
        [("an event", InEvent), ("a timer", InTimer), ("a task", InTask)].into_iter().enumerate()
    {
        let machine = host.machine::<Fragile>(key);
        machine.start(()).await.unwrap();
        assert_eq!(machine.send(event).await.is_ok(), number > 0);
        let problem = host.problems.wait_for(number + 1).await.remove(number);
        assert!(
            problem.starts_with(&format!("Fragile \"{key} "))
                && problem.ends_with(&format!("a panic: in {key}")),
            "{problem}"
        );
        assert!(
            matches!(machine.send_once("again", Count).await, Err(Error::SetAside(why)) if why.ends_with(key))
        );
        assert!(matches!(machine.wait_for(FragileStateId::Over).await, Err(Error::SetAside(_))));
        assert_eq!(machine.get().await.unwrap().count, 0);
    }
    host.machine::<Fragile>("sound").start(()).await.unwrap();
    assert_eq!(host.machine::<Fragile>("sound").send(Count).await, Ok(Outcome::Stayed));

    host.deploy(Registry::new().with(Workflow::<Fragile>::new(true))).await;
    assert_eq!(
        host.machine::<Fragile>("an event").send_once("again", InEvent).await,
        Ok(Outcome::Transitioned)
    );
    for key in ["an event", "a timer", "a task"] {
        // Looking doesn't step it, so the host has to come back to it by itself.
        while !host.machine::<Fragile>(key).get().await.unwrap().is_finished() {
            crate::sleep(20).await;
        }
        assert_eq!(host.machine::<Fragile>(key).get().await.unwrap().count, 1);
    }
    assert_eq!(host.problems.lines().len(), 3);
}

async fn a_record_from_a_newer_release_waits_for_that_release(mut host: Host) {
    state_machine! {
        #[fsm(durable = "Parcel")]
        machine Older {
            events: char;
            initial Packed;
            state Packed { on 'd' => Delivered; }
            final state Delivered;
        }

        #[fsm(durable = "Parcel")]
        machine Newer {
            events: char;
            initial Packed;
            on 'd' => Delivered;
            state Packed { on 'c' => AtCustoms; }
            state AtCustoms;
            final state Delivered;
        }
    }
    let new = Registry::new().with(Workflow::<Newer>::new(()));
    host.deploy(new.clone()).await;
    for key in ["home", "abroad"] {
        host.machine::<Newer>(key).start(()).await.unwrap();
    }
    host.machine::<Newer>("abroad").send('c').await.unwrap();

    host.deploy(Registry::new().with(Workflow::<Older>::new(()))).await;
    assert_eq!(host.machine::<Older>("home").send('d').await, Ok(Outcome::Transitioned));
    let refusal = host.machine::<Older>("abroad").send('d').await.unwrap_err().to_string();
    assert!(
        refusal.contains("set aside: its record won't open") && refusal.contains("AtCustoms"),
        "{refusal}"
    );
    assert!(host.problems.wait_for(1).await[0].ends_with(&refusal));

    host.deploy(new).await;
    assert!(host.machine::<Newer>("abroad").get().await.unwrap().is_in(NewerStateId::AtCustoms));
    assert_eq!(host.machine::<Newer>("abroad").send('d').await, Ok(Outcome::Transitioned));
}

async fn a_panic_in_storing_an_output_concerns_only_its_machine(mut host: Host) {
    #[derive(Deserialize)]
    struct Mine;
    impl Serialize for Mine {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            panic!("in an output")
        }
    }
    state_machine! {
        #[fsm(durable)]
        machine Miner {
            events: bool;
            outputs: Mine;
            initial On;
            state On { on true do { emit!(Mine); } on false => stay; }
        }
    }
    let workflow = Workflow::<Miner>::with_outputs((), |_, _| async { Ok(()) });
    host.deploy(Registry::new().with(workflow)).await;
    for (key, lays_one, expected) in [
        ("a", true, Err(Error::SetAside("a panic: in an output".into()))),
        ("b", false, Ok(Outcome::Stayed)),
    ] {
        host.machine::<Miner>(key).start(()).await.unwrap();
        assert_eq!(host.machine::<Miner>(key).send(lays_one).await, expected);
    }
}

async fn a_task_that_an_older_release_lacks_runs_when_the_newer_is_back(mut host: Host) {
    state_machine! {
        #[fsm(durable = "Review")]
        machine Older { events: (); initial Open; state Open { on () => Over; } final state Over; }

        #[fsm(durable = "Review")]
        machine Newer {
            context is_answered: &bool;
            events: ();
            initial Open;
            state Open {
                task async move {
                    if !is_answered {
                        std::future::pending().await
                    }
                };
                on () => Over;
            }
            final state Over;
        }
    }
    host.deploy(Registry::new().with(Workflow::<Newer>::new(false))).await;
    host.machine::<Newer>("a").start(()).await.unwrap();
    host.deploy(Registry::new().with(Workflow::<Older>::new(()))).await;
    // Restate takes a moment to try the task on the older worker.
    crate::sleep(1500).await;
    host.deploy(Registry::new().with(Workflow::<Newer>::new(true))).await;
    host.machine::<Newer>("a").wait_for(NewerStateId::Over).await.unwrap();
}
