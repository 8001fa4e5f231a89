//! Everything outside a machine that its code can reach: a log, dice, a clock and futures.
//!
//! The dice change only when an action is noted or a call begins. So a guard may be evaluated again
//! with no harm, but one that is evaluated at the wrong moment soon gives a different answer.

use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

pub const LONGEST_LOG: usize = 100_000;

/// Tells one piece of a chart's code from all others.
pub type Label = u32;

/// An index into `VARIANTS`.
pub type Variant = usize;

/// A chart has the first few of these events.
pub const VARIANTS: [&str; 6] = ["A", "B", "C", "D", "P", "Q"];

/// The variants from here on carry a number.
pub const FIRST_WITH_PAYLOAD: Variant = 4;

#[derive(Clone, Copy)]
pub struct Event {
    pub variant: Variant,
    pub payload: u8,
}

/// It prints as the chart's own event does.
impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(VARIANTS[self.variant])?;
        if self.variant >= FIRST_WITH_PAYLOAD { write!(f, "({})", self.payload) } else { Ok(()) }
    }
}

/// The error type of every chart that has one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Fault(pub Label);

#[derive(Default)]
struct World {
    log: Vec<String>,
    dice: u64,
    now: Duration,
    sleepers: Vec<(Duration, Waker)>,
    awaits: usize,
    running_jobs: Vec<Label>,
    /// How many jobs or feeds have been made with each label.
    made: BTreeMap<Label, u32>,
}

thread_local!(static WORLD: RefCell<World> = RefCell::default());

pub fn begin(seed: u64) {
    WORLD.set(World { dice: seed, ..World::default() });
}

/// Ends a run that would go on for ever, with a panic that prints nothing.
pub fn log(line: String) {
    WORLD.with_borrow_mut(|world| world.log.push(line));
    if log_length() == LONGEST_LOG {
        std::panic::resume_unwind(Box::new(()));
    }
}

pub fn log_length() -> usize {
    WORLD.with_borrow(|world| world.log.len())
}

pub fn take_log() -> Vec<String> {
    WORLD.with_borrow_mut(|world| std::mem::take(&mut world.log))
}

pub fn shake_dice() {
    WORLD.with_borrow_mut(|world| world.dice = fastrand::Rng::with_seed(world.dice).u64(..));
}

fn dice(label: Label) -> fastrand::Rng {
    fastrand::Rng::with_seed(WORLD.with_borrow(|world| world.dice) ^ (u64::from(label) << 20))
}

pub fn note(label: Label, values: &[u8]) {
    log(format!("note {label} {values:?}"));
    shake_dice();
}

pub fn roll(label: Label) -> u8 {
    dice(label).u8(..4)
}

/// A roll that shows in the log.
pub fn ask(label: Label) -> u8 {
    log(format!("ask {label}"));
    roll(label)
}

/// A roll that may fail.
pub fn risk(label: Label) -> Result<u8, Fault> {
    if dice(!label).u8(..5) == 0 { Err(Fault(label)) } else { Ok(roll(label)) }
}

/// A roll that has to be awaited.
#[allow(dead_code, reason = "only the real machines await it")]
pub async fn slow_roll(label: Label) -> u8 {
    let mut has_yielded = false;
    let yielding = poll_fn(|context| {
        if std::mem::replace(&mut has_yielded, true) {
            return Poll::Ready(());
        }
        dawdle(label);
        context.waker().wake_by_ref();
        Poll::Pending
    });
    yielding.await;
    roll(label)
}

/// The time that a `slow_roll` takes, which is mostly none.
pub fn dawdle(label: Label) {
    WORLD.with_borrow_mut(|world| world.awaits += 1);
    if dice(!label).u8(..7) == 0 {
        pass(Duration::from_millis(250));
    }
}

/// How often the chart's own code has awaited.
pub fn awaits() -> usize {
    WORLD.with_borrow(|world| world.awaits)
}

pub fn nonzero(value: u8) -> Option<u8> {
    (value > 0).then_some(value)
}

pub fn span(value: u8) -> Duration {
    Duration::from_millis([500, 1000, 1750, 6000][usize::from(value)])
}

pub fn optional_span(value: u8) -> Option<Duration> {
    nonzero(value).map(span)
}

/// A number below 4 for the time left on a timer.
pub fn digest(left: Option<Duration>) -> u8 {
    left.map_or(0, |left| 1 + (left.as_millis() / 50 % 3) as u8)
}

pub fn now() -> Duration {
    WORLD.with_borrow(|world| world.now)
}

/// Moves the clock. It wakes only the sleepers that are due, so that a lost wake-up shows.
pub fn pass(time: Duration) {
    WORLD.with_borrow_mut(|world| {
        world.now += time;
        let (due, rest) = world.sleepers.drain(..).partition(|(until, _)| *until <= world.now);
        world.sleepers = rest;
        Vec::into_iter(due).for_each(|(_, waker)| waker.wake());
    });
}

/// Sleeps until the clock shows this time.
pub struct Until(pub Duration);

impl Future for Until {
    type Output = ();

    fn poll(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        if now() >= self.0 {
            return Poll::Ready(());
        }
        WORLD.with_borrow_mut(|world| world.sleepers.push((self.0, context.waker().clone())));
        Poll::Pending
    }
}

/// A future that a runner waits for. It logs this line when it gives its result.
pub trait Awaited {
    fn line(&self) -> String;
    fn is_ready(&self) -> bool;
    fn take(&mut self) -> u8;
}

fn poll_at(time: Duration, awaited: &mut dyn Awaited, context: &mut Context<'_>) -> Poll<u8> {
    Pin::new(&mut Until(time)).poll(context).map(|()| awaited.take())
}

/// Tells apart the jobs or feeds that one piece of code has made.
fn next_number(label: Label) -> u32 {
    WORLD.with_borrow_mut(|world| *world.made.entry(label).and_modify(|it| *it += 1).or_default())
}

/// A task's future, which gives its value back after a while.
pub struct Job {
    label: Label,
    number: u32,
    value: u8,
    end: Duration,
}

pub fn job(label: Label, value: u8) -> Job {
    log(format!("job {label} {value}"));
    WORLD.with_borrow_mut(|world| world.running_jobs.push(label));
    let time = Duration::from_millis([0, 250, 500, 1000, 3000][dice(label).usize(..5)]);
    Job { label, number: next_number(label), value, end: now() + time }
}

impl Awaited for Job {
    fn line(&self) -> String {
        format!("result of job {}.{}", self.label, self.number)
    }

    fn is_ready(&self) -> bool {
        now() >= self.end
    }

    fn take(&mut self) -> u8 {
        log(self.line());
        self.value
    }
}

impl Future for Job {
    type Output = u8;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<u8> {
        poll_at(self.end, &mut *self, context)
    }
}

impl Drop for Job {
    fn drop(&mut self) {
        WORLD.with_borrow_mut(|World { running_jobs, .. }| {
            let index = running_jobs.iter().position(|&label| label == self.label);
            running_jobs.swap_remove(index.expect("it was listed when it was made"));
        });
    }
}

/// The jobs that have been made and not yet dropped.
pub fn running_jobs() -> Vec<Label> {
    let mut labels = WORLD.with_borrow(|world| world.running_jobs.clone());
    labels.sort_unstable();
    labels
}

/// What a listener listens to. Messages come in bursts, and wait until they are received.
#[derive(Serialize, Deserialize)]
pub struct Feed {
    label: Label,
    number: u32,
    arrival: Duration,
}

pub fn feed(label: Label) -> Feed {
    let number = next_number(label);
    Feed { label, number, arrival: now() + Duration::from_millis(250) * ((label + number) % 4) }
}

/// A feed for the caller of `step_or` or `meanwhile`, with a message at this time.
pub fn callers_feed(arrival: Duration) -> Feed {
    Feed { label: 0, number: 0, arrival }
}

impl Feed {
    #[allow(dead_code, reason = "only the real machines poll it")]
    pub fn receive(&mut self) -> impl Future<Output = u8> {
        poll_fn(|context| poll_at(self.arrival, self, context))
    }
}

impl Awaited for Feed {
    fn line(&self) -> String {
        format!("result of feed {}.{}", self.label, self.number)
    }

    fn is_ready(&self) -> bool {
        now() >= self.arrival
    }

    fn take(&mut self) -> u8 {
        log(self.line());
        let mut dice =
            fastrand::Rng::with_seed(self.arrival.as_nanos() as u64 + u64::from(self.label));
        self.arrival += Duration::from_millis([1, 1, 500, 1000, 2000, 7000][dice.usize(..6)]);
        dice.u8(..4)
    }
}

/// Runs code whose questions don't count, since the manual doesn't say which of them it asks.
pub fn unlogged<T>(code: impl FnOnce() -> T) -> T {
    let log = take_log();
    let result = code();
    WORLD.with_borrow_mut(|world| world.log = log);
    result
}
