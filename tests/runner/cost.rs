//! What a runner doesn't do: allocate, or be polled while it waits.

use crate::ms;
use fsm_core::run::{Clock, Tokio};
use fsm_core::state_machine;
use std::cell::Cell;
use std::future::{Future, poll_fn, ready};
use std::pin::{Pin, pin};
use std::task::{Context, Poll, Waker};
use std::time::Duration;
use tokio::sync::mpsc::{UnboundedReceiver as Receiver, unbounded_channel};
use tokio::time::sleep;

state_machine! {
    machine Worker {
        let jobs: Receiver<u64>;
        pub let sum: u64 = 0;
        events { Job(Option<u64>), Worked }
        initial Idle;
        state Idle {
            listen Job = jobs.recv();
            on Job(Some(job)) => Working { job };
            on Job(None) => Over;
            after 1h => Over;
        }
        state Working {
            let job: u64;
            task Worked = sleep(ms(*job));
            on Worked do { *sum += job; } => Idle;
            after 5s => Idle;
        }
        final state Over;
    }
}

#[tokio::test(start_paused = true)]
async fn ten_thousand_machines_run_to_their_end_and_are_polled_only_when_woken() {
    let (posts, workers): (Vec<_>, Vec<_>) = (0..10_000)
        .map(|_| {
            let (post, jobs) = unbounded_channel();
            let work = async {
                let (mut worker, mut polls) = (Worker::new(jobs), 0);
                {
                    let mut run = pin!(worker.run(Tokio));
                    poll_fn(|context| {
                        polls += 1;
                        run.as_mut().poll(context)
                    })
                    .await;
                }
                (worker.sum, polls)
            };
            (post, tokio::spawn(work))
        })
        .unzip();
    sleep(ms(60_000)).await;
    (0..).zip(&posts).for_each(|(number, post)| post.send(1 + number % 4000).unwrap());
    // Long enough for the timeouts that were cancelled.
    sleep(ms(60_000)).await;
    drop(posts);
    for (number, worker) in (0..).zip(workers) {
        // At the start, for the job, for its end, and for the closed channel.
        assert_eq!(worker.await.unwrap(), (1 + number % 4000, 4));
    }
}

/// Jumps to each deadline.
struct Jumping<'n>(&'n Cell<Duration>);

struct Jump<'n>(&'n Cell<Duration>, Duration);

impl Future for Jump<'_> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if self.0.replace(self.1) < self.1 { Poll::Pending } else { Poll::Ready(()) }
    }
}

impl<'n> Clock for Jumping<'n> {
    type Sleep = Jump<'n>;

    fn now(&mut self) -> Duration {
        self.0.get()
    }

    fn sleep_until(&mut self, deadline: Duration) -> Jump<'n> {
        Jump(self.0, deadline)
    }
}

state_machine! {
    machine Sensor {
        context reads: &Cell<u32>;
        events { Read(u32) }
        initial Reading;
        state Reading {
            task Read = async { reads.get() };
            on Read(old) do { reads.set(old + 1); } => Resting;
        }
        state Resting { after 30ms => Reading; }
    }

    machine Lamp {
        initial Lit;
        state Lit { every 7ms => stay; }
    }

    async machine Station {
        context reads: &Cell<u32>;
        let heard: u8 = 0;
        events { Heard }
        initial On;
        state On {
            child sensor: Sensor;
            child lamps[id: u8; 2]: Lamp;
            enter { start!(lamps[1]).unwrap(); }
            listen Heard = ready(()) if *heard < 9;
            on Heard do { *heard += ready(1).await; }
            after 1s => Off;
        }
        final state Off;
    }
}

#[test]
fn run_allocates_nothing_on_a_clock_that_does_not() {
    let (now, reads) = (&Cell::default(), &Cell::new(0));
    let counted = allocation_counter::measure(|| {
        let mut run = pin!(async { Station::new(reads).await.run(Jumping(now), reads).await });
        while run.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {}
    });
    assert_eq!((counted.count_total, reads.get(), now.get()), (0, 34, ms(1000)));
}
