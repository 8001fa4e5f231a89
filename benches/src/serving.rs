//! A server on tokio with a listener, a task and three timers: under `run`, and as a `select!` loop.
//!
//! Both keep their sleeps and move them, as a careful engineer would.

use fsm_core::run::Tokio;
use std::pin::pin;
use std::time::Duration;
use tokio::sync::mpsc::{self, Receiver, Sender};
use tokio::task::yield_now;
use tokio::time::{Instant, interval_at, sleep};

pub const MESSAGES: u64 = 100_000;
/// One message in this many is a job, which takes a task.
const JOB: u64 = 4;

async fn work(job: u64) -> u64 {
    yield_now().await;
    job * 3
}

fsm_core::state_machine! {
    machine Server {
        let inbox: Receiver<u64>;
        let sum: u64 = 0;
        events { Message(Option<u64>), Worked(u64) }
        initial Idle;
        every 1h do { *sum = 0; }
        state Idle {
            listen Message = inbox.recv();
            on Message(Some(job)) if job % JOB == 0 => Working { job };
            on Message(Some(note)) do { *sum += note; restart!(silence); }
            on Message(None) => Closed;
            after silence = 30s => Closed;
        }
        state Working {
            let job: u64;
            task Worked = work(*job);
            on Worked(result) do { *sum += result; } => Idle;
            after 30s => Idle;
        }
        final state Closed;
    }
}

async fn with_run(inbox: Receiver<u64>) -> u64 {
    let mut server = Server::new(inbox);
    server.run(Tokio).await;
    server.sum
}

async fn by_hand(mut inbox: Receiver<u64>) -> u64 {
    const TIMEOUT: Duration = Duration::from_secs(30);
    const HOUR: Duration = Duration::from_secs(3600);
    let (mut sum, mut timeout, mut task) = (0, pin!(sleep(TIMEOUT)), pin!(None));
    let mut hourly = interval_at(Instant::now() + HOUR, HOUR);
    loop {
        let is_working = task.is_some();
        tokio::select! {
            message = inbox.recv(), if !is_working => match message {
                Some(job) if job % JOB == 0 => task.set(Some(work(job))),
                Some(note) => sum += note,
                None => return sum,
            },
            result = async { task.as_mut().as_pin_mut().unwrap().await }, if is_working => {
                sum += result;
                task.set(None);
            }
            () = &mut timeout => if is_working { task.set(None) } else { return sum },
            _ = hourly.tick() => {
                sum = 0;
                continue;
            }
        }
        timeout.as_mut().reset(Instant::now() + TIMEOUT);
    }
}

async fn send_all(outbox: Sender<u64>) {
    for message in 0..MESSAGES {
        outbox.send(message).await.unwrap();
    }
}

/// With room for one message the server waits for each; with room for all it hardly ever does.
pub fn run(contender: &str, room: usize) {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().build().unwrap();
    let (outbox, inbox) = mpsc::channel(room);
    runtime.spawn(send_all(outbox));
    let server = match contender {
        "run" => runtime.spawn(with_run(inbox)),
        _ => runtime.spawn(by_hand(inbox)),
    };
    let expected =
        (0..MESSAGES).map(|message| if message % JOB == 0 { message * 3 } else { message });
    assert_eq!(runtime.block_on(server).unwrap(), expected.sum::<u64>());
}
