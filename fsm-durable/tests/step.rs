//! The step on its own, with a clock that the test sets.

use fsm_core::state_machine;
use fsm_durable::{Durable, Error, Input, Step, Time, open, run_task, step};
use serde::{Deserialize, Serialize};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

fn hour(hours: u64) -> SystemTime {
    UNIX_EPOCH + Duration::from_secs(hours * 3600)
}

fn start<M: Durable<Context = (), Arguments = ()>>() -> Step<M> {
    step("key", None, Input::Start(()), Time::at(hour(0)), &()).unwrap()
}

fn then<M: Durable<Context = ()>>(
    last: &Step<M>,
    input: Input<M::Arguments, M::Event>,
    hours: u64,
) -> Step<M> {
    step("key", Some(&last.record), input, Time::at(hour(hours)), &()).unwrap()
}

/// The input for the result of a step's task.
async fn finished<M: Durable<Context = ()>>(
    last: &Step<M>,
    task: usize,
) -> Input<M::Arguments, M::Event> {
    let result = run_task::<M>(&last.record, last.tasks[task], &(), || ()).await;
    Input::TaskFinished(last.tasks[task], result.unwrap().unwrap())
}

state_machine! {
    #[fsm(durable)]
    machine Lease {
        let renewals: u32 = 0;
        outputs: u32;
        initial Held;
        state Held { after 7h do { *renewals += 1; emit!(*renewals); } => Held; }
    }

    #[fsm(durable)]
    machine Invoice {
        outputs: String;
        child leases[key: u8]: Lease emits { count => emit!(format!("{key}: {count}")) };
        initial Sent;
        state Sent {
            enter { _ = start!(leases[1]); }
            after 24h do { emit!("reminded".into()); } => Reminded;
        }
        state Reminded { enter { _ = start!(leases[2]); } after 48h => Expired; }
        final state Expired;
    }

    #[fsm(durable)]
    machine Fetch {
        let tries: u32 = 1;
        #[derive(Serialize, Deserialize)]
        events { Got(u32), Again, Pause }
        initial Both;
        parallel state Both {
            state Work {
                pause while Paused;
                initial Asking;
                state Asking {
                    task Got = std::future::ready(*tries);
                    on Got(which) => Known { which };
                    on Again do { *tries += 1; } => Asking;
                    after 2h do { *tries += 1; } => Asking;
                }
                state Known { pub let which: u32; pub after stale = 10h => Asking; }
            }
            state Switch {
                initial Running;
                state Running { on Pause => Paused; }
                state Paused { after 5h => Running; }
            }
        }
    }
}

#[test]
fn the_result_is_the_same_however_often_the_machine_is_loaded() {
    let run = |mut hours: Vec<u64>| {
        hours.sort_unstable();
        let (mut last, mut outputs) = (start::<Invoice>(), Vec::new());
        for hours in hours.into_iter().chain([80]) {
            last = then(&last, Input::Wake, hours);
            outputs.append(&mut last.outputs);
        }
        (last.record, last.finished_at, outputs)
    };
    let (once, mut random) = (run(Vec::new()), fastrand::Rng::with_seed(1));
    assert_eq!((once.1, once.2.len(), &*once.2[3].value), (Some(hour(72)), 17, "reminded"));
    for count in 0..30 {
        assert_eq!(run((0..count).map(|_| random.u64(0..80)).collect()), once);
    }
}

#[test]
fn an_every_leaves_out_the_beats_of_an_outage_and_keeps_its_time() {
    state_machine! {
        #[fsm(durable)]
        machine Beacon { outputs: (); initial On; state On { every 3h do { emit!(()); } } }
    }
    let late = then(&start::<Beacon>(), Input::Wake, 100);
    assert_eq!((late.outputs.len(), late.wake_at), (1, Some(hour(102))));
    let time = Time { input: hour(102), now: hour(110) };
    let waited = step::<Beacon>("key", Some(&late.record), Input::Wake, time, &()).unwrap();
    assert_eq!((waited.outputs.len(), waited.wake_at), (1, Some(hour(111))));
    assert_eq!(then(&waited, Input::Wake, 5).wake_at, Some(hour(111)), "time doesn't go back");
}

#[test]
fn a_timeout_counts_from_when_its_task_starts() {
    let first = then(&start::<Fetch>(), Input::Wake, 50);
    assert_eq!((first.wake_at, &first.tasks), (None, &start::<Fetch>().tasks));
    let started = then(&first, Input::TaskStarted(first.tasks[0]), 60);
    assert_eq!(then(&started, Input::TaskStarted(first.tasks[0]), 61).wake_at, Some(hour(62)));
    let second = then(&started, Input::Wake, 100);
    assert_eq!(
        (second.wake_at, open::<Fetch>(&second.record, hour(100)).unwrap().tries),
        (None, 2)
    );
    assert_ne!(second.tasks, first.tasks);

    let mut unhosted = Fetch::new();
    unhosted.advance(Duration::from_secs(5 * 3600));
    assert_eq!(unhosted.tries, 3, "with no host, the chart means what it always does");
}

#[tokio::test]
async fn a_result_of_an_old_visit_or_an_old_machine_is_dropped() {
    let first = start::<Fetch>();
    let second = then(&first, Input::Event(FetchEvent::Again), 1);
    let ignored = then(&second, finished(&first, 0).await, 1);
    assert_eq!((&ignored.active, &ignored.tasks), (&second.active, &second.tasks));
    assert_eq!(run_task::<Fetch>(&second.record, first.tasks[0], &(), || ()).await, Ok(None));

    let reborn = step::<Fetch>("key", None, Input::Start(()), Time::at(hour(1)), &()).unwrap();
    assert_eq!(then(&reborn, finished(&first, 0).await, 1).tasks, reborn.tasks);
    let known =
        open::<Fetch>(&then(&ignored, finished(&second, 0).await, 1).record, hour(4)).unwrap();
    assert_eq!((known.which(), known.stale()), (Some(&2), Some(Duration::from_secs(7 * 3600))));
}

#[tokio::test]
async fn a_result_for_a_paused_state_is_stored_and_taken_when_the_pause_ends() {
    let paused = then(&start::<Fetch>(), Input::Event(FetchEvent::Pause), 0);
    let waiting = then(&paused, finished(&paused, 0).await, 1);
    assert_eq!((waiting.tasks.len(), waiting.wake_at), (0, Some(hour(5))));
    assert_eq!(then(&waiting, Input::Wake, 9).wake_at, Some(hour(15)));
}

#[test]
fn a_task_keeps_its_id_through_a_new_release() {
    state_machine! {
        #[fsm(durable = "Fetch", removed = "tries")]
        machine Renamed {
            #[derive(Serialize, Deserialize)]
            events { Logged, #[fsm(was = "Got")] Fetched(u32) }
            initial Both;
            parallel state Both {
                #[fsm(was = "Running")]
                state Logging { task Logged = async {}; on Logged => stay; }
                #[fsm(was = "Asking")]
                state Fetching {
                    task Fetched = async { 0 };
                    on Fetched(_) => stay;
                    after 2h => Fetching;
                }
            }
        }
    }
    let old = then(&start::<Fetch>(), Input::Event(FetchEvent::Again), 0);
    let new =
        step::<Renamed>("key", Some(&old.record), Input::Wake, Time::at(hour(1)), &()).unwrap();
    assert!(new.tasks.len() == 2 && new.tasks[1] == old.tasks[0] && new.tasks[0] != old.tasks[0]);
}

#[test]
fn a_record_opens_only_as_its_own_machine_under_its_own_key_and_version() {
    let record = start::<Lease>().record;
    let why = |result: Result<_, Error>| match result {
        Err(Error::SetAside(why)) => why,
        other => panic!("{other:?}"),
    };
    assert_eq!(
        why(open::<Invoice>(&record, hour(0)).map(drop)),
        "its record won't open: it is a `Lease`, and not a `Invoice`"
    );
    let other_key = step::<Lease>("other", Some(&record), Input::Wake, Time::at(hour(0)), &());
    assert_eq!(why(other_key.map(drop)), "its record is that of the key `key`");
    let newer = record.replacen("\"version\":1,", "\"version\":2,\"more\":0,", 1);
    assert!(
        why(open::<Lease>(&newer, hour(0)).map(drop))
            .ends_with("it has version 2, and this release reads only 1")
    );
    assert!(why(open::<Lease>(&record[..50], hour(0)).map(drop)).contains("EOF"));
}

#[test]
fn timers_that_never_let_time_pass_set_the_machine_aside() {
    state_machine! {
        #[fsm(durable)]
        machine Spinning {
            let pause: Duration = Duration::ZERO;
            initial A;
            state A { after *pause => A; }
        }
    }
    let result = step::<Spinning>(
        "key",
        Some(&start::<Spinning>().record),
        Input::Wake,
        Time::at(hour(1)),
        &(),
    );
    assert_eq!(
        result.err(),
        Some(Error::SetAside("its timers keep firing with no time passing".into()))
    );
}

/// The file stands for users' data, and is never rewritten.
#[tokio::test]
async fn a_record_of_version_1_opens_whole() {
    let record = include_str!("stored/record-v1.json");
    let woken = step::<Fetch>("key", Some(record), Input::Wake, Time::at(hour(9)), &()).unwrap();
    assert_eq!(
        (open::<Fetch>(&woken.record, hour(9)).unwrap().which(), woken.wake_at),
        (Some(&2), Some(hour(15)))
    );
}

state_machine! {
    #[fsm(durable)]
    machine Poller {
        let polls: u32 = 0;
        let answered_after: Option<u32> = None;
        events: ();
        outputs: u32;
        task async {};
        on () do { answered_after.get_or_insert(*polls); }
        initial Waiting;
        state Waiting { after 1s do { *polls += 1; emit!(*polls); } => Waiting; }
    }
}

#[tokio::test]
async fn a_long_outage_is_made_up_for_in_small_steps_and_a_result_keeps_its_time() {
    let first = start::<Poller>();
    let mut last = then(&first, finished(&first, 0).await, 1);
    let mut polls = Vec::new();
    loop {
        assert!(last.tasks.is_empty() && last.outputs.len() < 100);
        polls.extend(last.outputs.iter().map(|output| output.value));
        if last.wake_at > Some(hour(2)) {
            break;
        }
        last = then(&last, Input::Wake, 2);
    }
    assert_eq!(polls, Vec::from_iter(1..=7200));
    assert_eq!(open::<Poller>(&last.record, hour(2)).unwrap().answered_after, Some(3600));
}

#[test]
fn an_event_is_refused_while_its_machine_is_far_behind() {
    let record = start::<Poller>().record;
    let refusal = step::<Poller>("key", Some(&record), Input::Event(()), Time::at(hour(999)), &());
    assert_eq!(refusal.err(), Some(Error::Behind));
}
