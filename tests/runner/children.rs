use crate::{Log, ms, outlasts};
use fsm_core::run::Tokio;
use fsm_core::state_machine;
use std::pin::pin;
use tokio::sync::mpsc::{UnboundedReceiver as Receiver, unbounded_channel};
use tokio::time::sleep;

state_machine! {
    machine Fetch {
        context log: &Log;
        let takes: u64;
        events { Fetched(u64) }
        outputs { Page(u64) }
        initial Fetching;
        state Fetching {
            task Fetched = log.work("fetch", *takes, *takes);
            on Fetched(page) do { emit!(Page(page)); } => Done;
            after 100ms => Done;
        }
        final state Done;
    }

    /// It knows nothing of tasks.
    machine Batch {
        context log: &Log;
        events { Add(u8, u64), Cancel(u8) }
        outputs { Page(u8, u64) }
        child fetches[id: u8]: Fetch emits { Page(page) => emit!(Page(id, page)) }
        initial Open;
        state Open {
            on Add(id, takes) do { stop!(fetches[id]); start!(fetches[id], takes).unwrap(); }
            on Cancel(id) do { stop!(fetches[id]); }
            on fetches[id].done do { log.say(format_args!("done {id}")); }
        }
    }

    #[fsm(run)]
    machine Crawler {
        context log: &Log;
        events: BatchEvent;
        outputs: (u8, u64);
        initial Crawling;
        state Crawling {
            child batch: Batch emits { Page(id, page) => emit!((id, page)) }
            forward _ to batch;
            after 1s => Over;
        }
        final state Over;
    }
}

#[tokio::test(start_paused = true)]
async fn a_runner_runs_the_tasks_of_children_at_any_depth() {
    let (log, out) = (&Log::start(), &mut Vec::new());
    let mut crawler = Crawler::new(log, out);
    let mut runner = pin!(crawler.runner(Tokio));
    for (id, takes) in [(1, 40), (2, 20), (3, 500), (4, 60), (5, 60)] {
        assert!(runner.as_mut().handle(BatchEvent::Add(id, takes), log, out).is_handled());
    }
    assert!(runner.as_mut().step(log, out).await);
    // The same key is a new child, with a task of its own.
    for event in [BatchEvent::Cancel(4), BatchEvent::Add(5, 70)] {
        assert!(runner.as_mut().handle(event, log, out).is_handled());
    }
    while runner.as_mut().step(log, out).await {}
    assert_eq!(out, &[(2, 20), (1, 40), (5, 70)]);
    assert_eq!(
        log.take(),
        "20 done 2, 20 drop fetch, 20 drop fetch, 40 done 1, 90 done 5, 100 done 3, 100 drop fetch"
    );
}

#[tokio::test(start_paused = true)]
async fn more_tasks_than_the_runner_has_bits_in_place() {
    let (log, out) = (&Log::start(), &mut Vec::new());
    let mut crawler = Crawler::new(log, out);
    for id in 0..=255 {
        assert!(crawler.handle(BatchEvent::Add(id, 300 - u64::from(id)), log, out).is_handled());
    }
    crawler.run(Tokio, log, out).await;
    assert_eq!((out.len(), log.take().matches("drop fetch").count()), (56, 200));
}

struct Radio {
    inbox: std::sync::Arc<tokio::sync::Notify>,
    sent: u32,
}

state_machine! {
    machine Link {
        context radio: &mut Radio;
        events { Heard, Sent }
        outputs { Heard }
        initial Up;
        state Up {
            listen Heard = radio.inbox.notified();
            task Sent = {
                radio.sent += 1;
                sleep(ms(10))
            };
            on Heard do { emit!(Heard); } => Up;
            on Sent => stay;
        }
    }

    machine Line {
        let words: Receiver<u8>;
        events { Word(Option<u8>) }
        outputs { Word(u8) }
        initial Open;
        state Open {
            listen Word = words.recv();
            on Word(Some(word)) do { emit!(Word(word)); }
            on Word(None) => Closed;
        }
        final state Closed;
    }

    machine Quiet {
        context keys: &mut Receiver<Receiver<u8>>;
        initial Still;
        state Still { every 1s do { keys.len(); } }
    }

    machine Hub {
        let radio: Radio;
        let callers: Receiver<Receiver<u8>>;
        let count: u8 = 0;
        events { Caller(Option<Receiver<u8>>) }
        outputs: String;
        child link: Link with radio emits { Heard => emit!("heard".to_owned()) }
        child lines[id: u8; 4]: Line emits { Word(word) => emit!(format!("{id}:{word}")) }
        // It has no listener, so its parent's may borrow its context.
        child quiet: Quiet with callers;
        initial Open;
        state Open {
            listen Caller = callers.recv();
            on Caller(Some(words)) do { *count += 1; start!(lines[*count], words).unwrap(); }
            on lines[id].done do { emit!(format!("{id} hung up")); }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn childrens_listeners_wait_beside_their_parents() {
    let (inbox, (call, callers), out) =
        (std::sync::Arc::default(), unbounded_channel(), &mut Vec::new());
    let mut hub = Hub::new(Radio { inbox: std::sync::Arc::clone(&inbox), sent: 0 }, callers, out);
    let calling = async {
        for words in [[1, 2], [3, 4]] {
            let (say, line) = unbounded_channel();
            words.into_iter().for_each(|word| say.send(word).unwrap());
            call.send(line).unwrap();
        }
        sleep(ms(50)).await;
        inbox.notify_one();
    };
    tokio::join!(outlasts(100, hub.run(Tokio, out)), calling);
    assert_eq!(out, &["1:1", "1:2", "2:3", "1 hung up", "2:4", "2 hung up", "heard"]);
    assert_eq!(hub.radio.sent, 2);
}

state_machine! {
    #[fsm(deferred = 1)]
    machine Stubborn {
        context log: &Log;
        let jobs: u8 = 0;
        events { Job(u8), Relent }
        initial Deaf;
        listen Job = async {
            *jobs += 1;
            *jobs
        } if *jobs < 3;
        state Deaf { defer Job; on Relent => Willing; }
        state Willing { on Job(job) do { log.say(job); } }
    }

    #[fsm(run)]
    machine Boss {
        context log: &Log;
        initial First;
        state First { child old: Stubborn; after 10ms => Second; }
        state Second {
            let is_replaced: bool = false;
            child new: Stubborn;
            after 10ms if !*is_replaced => Second { is_replaced: true };
            after 20ms do { send!(new, StubbornEvent::Relent); }
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_result_that_waits_for_room_goes_with_its_child() {
    let log = &Log::start();
    assert!(outlasts(100, Boss::new(log).run(Tokio, log)).await);
    assert_eq!(log.take(), "40 1, 40 2, 40 3");
}
