//! Seeded runs in which timers, tasks and listeners race, in a parent and its children.

use crate::{ms, outlasts};
use fastrand::Rng;
use fsm_core::run::Tokio;
use fsm_core::state_machine;
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::pin::pin;
use std::time::Duration;
use tokio::sync::mpsc::{UnboundedReceiver as Receiver, unbounded_channel};
use tokio::time::{Instant, sleep};

/// Makes the futures, and keeps the books on them.
struct World {
    random: RefCell<Rng>,
    visits: Cell<u32>,
    books: RefCell<Books>,
}

#[derive(Default)]
struct Books {
    /// By number, how often each future has been dropped.
    drops: Vec<u32>,
    /// The visit of each future that has been made and not dropped.
    alive: BTreeMap<usize, u32>,
    /// The number of the runner's call that is under way.
    call: u32,
    /// With the call in which each ended.
    ended_visits: BTreeMap<u32, u32>,
    /// Results that haven't been offered, by future: the visit, and the call if a block was awaiting.
    obtained: BTreeMap<usize, (u32, Option<u32>)>,
    awaiting_blocks: u32,
    offered: u32,
    heard: Vec<u32>,
}

/// A future's result.
struct Answer {
    future: usize,
    visit: u32,
}

struct Tracked<'w>(&'w World, usize);

impl Drop for Tracked<'_> {
    fn drop(&mut self) {
        let books = &mut *self.0.books.borrow_mut();
        books.drops[self.1] += 1;
        books.alive.remove(&self.1);
    }
}

impl World {
    /// Few values, so that ties are common.
    fn delay(&self) -> Duration {
        ms(self.random.borrow_mut().u64(0..4) * 5)
    }

    fn visit(&self) -> u32 {
        self.visits.replace(self.visits.get() + 1)
    }

    fn end(&self, visit: u32) {
        let books = &mut *self.books.borrow_mut();
        books.ended_visits.insert(visit, books.call);
    }

    fn ask(&self, visit: u32) -> impl Future<Output = Answer> {
        let books = &mut *self.books.borrow_mut();
        let (tracked, delay) = (Tracked(self, books.drops.len()), self.delay());
        books.drops.push(0);
        books.alive.insert(tracked.1, visit);
        async move {
            let tracked = tracked;
            sleep(delay).await;
            let books = &mut *self.books.borrow_mut();
            assert!(
                books.alive.values().all(|visit| !books.ended_visits.contains_key(visit)),
                "a stale future lives"
            );
            books
                .obtained
                .insert(tracked.1, (visit, (books.awaiting_blocks > 0).then_some(books.call)));
            Answer { future: tracked.1, visit }
        }
    }

    /// Says whether to leave the state.
    fn offered(&self, answer: &Answer, visit: u32) -> bool {
        let books = &mut *self.books.borrow_mut();
        assert_eq!(answer.visit, visit, "a result was offered in a later visit");
        assert!(books.obtained.remove(&answer.future).is_some());
        books.offered += 1;
        self.random.borrow_mut().bool()
    }

    async fn pause(&self) {
        if self.random.borrow_mut().u8(..3) == 0 {
            self.books.borrow_mut().awaiting_blocks += 1;
            sleep(self.delay()).await;
            self.books.borrow_mut().awaiting_blocks -= 1;
        }
    }
}

macro_rules! races {
    ($module:ident $(, $async:ident, $await:ident)?) => {
        mod $module {
            use super::*;

            state_machine! {
                machine Helper {
                    context world: &World;
                    events { Answered(Answer) }
                    initial Asking;
                    state Asking {
                        let visit: u32 = world.visit();
                        exit { world.end(*visit); }
                        task Answered = world.ask(*visit);
                        on Answered(answer) => match world.offered(&answer, *visit) { true => Over, false => Asking }
                        after world.delay() + ms(1) => Asking;
                    }
                    final state Over;
                }

                $($async)? machine Racer {
                    context world: &World;
                    let words: Receiver<u32>;
                    events { First(Answer), Second(Answer), Listened(Answer), Word(Option<u32>), Poke }
                    listen Word = words.recv();
                    on Word(Some(word)) do { world.books.borrow_mut().heard.push(word); $(world.pause().$await;)? }
                    on Word(None) => Over;
                    initial Racing;
                    parallel state Racing {
                        state Own {
                            initial Asking;
                            state Asking {
                                let visit: u32 = world.visit();
                                enter { $(world.pause().$await;)? }
                                exit { world.end(*visit); $(world.pause().$await;)? }
                                task First = world.ask(*visit);
                                task Second = world.ask(*visit);
                                listen Listened = world.ask(*visit);
                                on First(answer) | Second(answer) | Listened(answer) =>
                                    match world.offered(&answer, *visit) { true => Asking, false => stay }
                                on Poke => Asking;
                                after world.delay() + ms(1) => Asking;
                            }
                        }
                        state Others {
                            initial Helped;
                            state Helped {
                                child helper: Helper;
                                child helpers[id: u32]: Helper;
                                every 10ms do { let _ = start!(helpers[world.visit() % 3]); $(world.pause().$await;)? }
                                every 15ms do { stop!(helpers[world.visit() % 3]); $(world.pause().$await;)? }
                                on helper.done => Helped;
                            }
                        }
                    }
                    final state Over;
                }
            }

            /// Sends `0..WORDS` at random times, and then closes the channel.
            fn start(seed: u64) -> (World, Receiver<u32>, impl Future) {
                let (post, words) = unbounded_channel();
                let mut random = Rng::with_seed(seed);
                let world = World { random: random.fork().into(), visits: 0.into(), books: RefCell::default() };
                let posting = async move {
                    for word in 0..WORDS {
                        sleep(ms(random.u64(0..3) * 5)).await;
                        post.send(word).unwrap();
                    }
                };
                (world, words, posting)
            }

            #[tokio::test(start_paused = true)]
            async fn nothing_is_stale_lost_or_starved() {
                let mut offered = 0;
                for seed in 0..SEEDS {
                    let ((world, words, posting), began) = (start(seed), Instant::now());
                    let mut racer = Racer::new(words, &world)$(.$await)?;
                    let stepping = async {
                        let mut runner = pin!(racer.runner(Tokio));
                        while runner.as_mut().step(&world).await {
                            // The caller dawdles and has events of its own, so that much is ready at once.
                            sleep(world.delay() / 5).await;
                            world.books.borrow_mut().call += 1;
                            if world.delay().is_zero() {
                                let _ = runner.as_mut().handle(RacerEvent::Poke, &world)$(.$await)?;
                                world.books.borrow_mut().call += 1;
                            }
                        }
                    };
                    tokio::join!(stepping, posting);
                    assert!(began.elapsed() < ms(20_000), "seed {seed}");
                    let books = world.check();
                    assert!(books.heard.iter().copied().eq(0..WORDS), "seed {seed}");
                    offered += books.offered;
                    // A step that is under way cancels the tasks of the visits that it ends.
                    for (visit, call) in books.obtained.values() {
                        assert_eq!(call.expect("a result was lost"), books.ended_visits[visit], "seed {seed}");
                    }
                }
                assert!(offered > 10 * SEEDS as u32, "{offered}");
            }

            #[tokio::test(start_paused = true)]
            async fn every_future_is_dropped_once_wherever_run_is_dropped() {
                for seed in 0..SEEDS {
                    let (world, words, posting) = start(seed / 20);
                    let mut racer = Racer::new(words, &world)$(.$await)?;
                    // The first twenty polls of one run, each in turn.
                    let running = async {
                        let (mut run, mut polls) = (pin!(racer.run(Tokio, &world)), 0);
                        std::future::poll_fn(|context| {
                            polls += 1;
                            if polls > seed % 20 { std::task::Poll::Ready(()) } else { run.as_mut().poll(context) }
                        })
                        .await
                    };
                    tokio::join!(running, outlasts(100, posting));
                    assert!(world.check().obtained.values().all(|(_, call)| call.is_some()), "seed {seed}");
                }
            }
        }
    };
}

const SEEDS: u64 = 200;
const WORDS: u32 = 30;

impl World {
    fn check(self) -> Books {
        let books = self.books.into_inner();
        assert!(books.drops.iter().all(|&drops| drops == 1));
        books
    }
}

races!(plain);
races!(awaiting, async, await);
