//! The seeded calls that a machine gets, and the executor that polls them.

use super::world::{self, Event};
use std::fmt::Debug;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::time::Duration;

/// Each chart is started this many times, and then gets this many calls.
pub const RUNS: u64 = 6;
const CALLS: usize = 40;

pub const YIELD: &str = "the runner yields";

/// Which calls a machine can take.
#[derive(Clone, Copy, Debug, Default)]
pub struct Abilities {
    pub events: usize,
    pub can: bool,
    pub catch_up: bool,
    pub serde: bool,
    pub run: bool,
    /// Whether it is taken apart and put together again, which only a chart with no child is.
    pub parts: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Call {
    Handle(Event),
    Can(Event),
    Advance(Duration),
    Update(Duration),
    CatchUp(Duration),
    Reset,
    /// Saves the machine, and goes on with what is restored.
    Restore,
    /// Takes the machine apart, and goes on with `from_parts`.
    FromParts,
    /// Takes the machine apart, and goes on with a new one that is given its state.
    ChangeState,
    Run,
    /// Makes a runner, which gets the calls that follow.
    Runner,
}

#[derive(Clone, Copy, Debug)]
pub enum RunnerCall {
    Step,
    /// The caller's future ends when the clock shows this time.
    StepOr(Duration),
    Meanwhile(Duration),
    Handle(Event),
    /// Saves the machine, drops the runner, and goes on with what is restored.
    Restore,
    Drop,
}

/// What a caller can see of a machine.
#[derive(Debug)]
pub struct View {
    #[allow(dead_code, reason = "it is there to be logged")]
    pub active: Vec<String>,
    pub next_timeout: Option<Duration>,
    pub is_finished: bool,
}

pub struct Script {
    random: fastrand::Rng,
    abilities: Abilities,
    calls_left: usize,
}

/// Gives `drive` one of the seed's scripts, and returns the log.
pub fn log(seed: u64, run: u64, abilities: Abilities, drive: &dyn Fn(&mut Script)) -> Vec<String> {
    let seed = seed * RUNS + run;
    world::begin(seed);
    let mut script =
        Script { random: fastrand::Rng::with_seed(seed), abilities, calls_left: CALLS };
    if let Err(panic) = catch_unwind(AssertUnwindSafe(|| drive(&mut script))) {
        // The limits' messages name their machine, so a constant one is that of something else.
        if let Some(message) = panic.downcast_ref::<&str>() {
            world::log(format!("> {message}"));
        }
        let has_run_away = world::log_length() == world::LONGEST_LOG;
        world::log(if has_run_away { "it runs away" } else { "panic" }.into());
    }
    world::take_log()
}

pub fn reply(reply: &dyn Debug) {
    world::log(format!("= {reply:?}"));
}

impl Script {
    /// `None` when it is time to stop the machine.
    pub fn call(&mut self, view: View) -> Option<Call> {
        self.look(&view);
        if self.calls_left == 0 {
            world::log("> Stop".into());
            return None;
        }
        let Abilities { events, can, catch_up, serde, run, parts } = self.abilities;
        let call = loop {
            break match self.random.u8(..25) {
                0..8 if view.is_finished => Call::Reset,
                0..10 if events > 0 => Call::Handle(self.event()),
                10..13 => Call::Advance(self.time(&view)),
                13..15 => Call::Update(self.time(&view)),
                15 if self.random.bool() => Call::Reset,
                16 if can => Call::Can(self.event()),
                17 if catch_up => Call::CatchUp(self.time(&view) * self.random.u32(1..4).pow(3)),
                18..21 if serde => Call::Restore,
                21 if run => Call::Run,
                22 | 23 if run => Call::Runner,
                24 if parts && self.random.bool() => Call::FromParts,
                24 if parts => Call::ChangeState,
                _ => continue,
            };
        };
        Some(self.begin(call))
    }

    pub fn runner_call(&mut self, view: View) -> RunnerCall {
        self.look(&view);
        // The caller is sometimes slow to come back, which makes timers late.
        if self.random.u8(..4) == 0 {
            self.let_time_pass();
        }
        let call = match self.random.u8(..20) {
            _ if self.calls_left == 0 => RunnerCall::Drop,
            roll if view.is_finished && roll < 12 => RunnerCall::Drop,
            0 | 1 => RunnerCall::Drop,
            2 if self.abilities.serde => RunnerCall::Restore,
            3..7 if self.abilities.events > 0 => RunnerCall::Handle(self.event()),
            7..10 => RunnerCall::StepOr(world::now() + self.time(&view)),
            10..12 => RunnerCall::Meanwhile(world::now() + self.time(&view)),
            _ => RunnerCall::Step,
        };
        self.begin(call)
    }

    /// Polls a runner's future, and moves the clock whenever it waits. Sooner or later it gives up.
    pub fn wait<T: Debug>(&mut self, future: impl Future<Output = T>) {
        let mut future = pin!(future);
        let mut poll = |context: &mut Context<'_>| future.as_mut().poll(context).map(|t| reply(&t));
        self.wait_for(&mut poll);
    }

    /// This part isn't generic, so that it is compiled only once.
    fn wait_for(&mut self, poll: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>) {
        let flag = Arc::new(Flag(AtomicBool::new(true)));
        let waker = Waker::from(flag.clone());
        loop {
            while flag.0.swap(false, Ordering::Relaxed) {
                let awaits = world::awaits();
                if poll(&mut Context::from_waker(&waker)).is_ready() {
                    return;
                }
                if flag.0.load(Ordering::Relaxed) && world::awaits() == awaits {
                    world::log(YIELD.into());
                }
            }
            self.let_time_pass();
            if self.random.u8(..6) == 0 {
                return world::log("the future is dropped".into());
            }
        }
    }

    fn look(&self, view: &View) {
        world::log(format!("{view:?}, jobs {:?}", world::running_jobs()));
    }

    fn begin<C: Debug>(&mut self, call: C) -> C {
        self.calls_left = self.calls_left.saturating_sub(1);
        world::shake_dice();
        world::log(format!("> {call:?}"));
        call
    }

    fn event(&mut self) -> Event {
        Event { variant: self.random.usize(..self.abilities.events), payload: self.random.u8(..4) }
    }

    /// Times are mostly round, so that timers often tie, or end just when a call does.
    fn time(&mut self, view: &View) -> Duration {
        let next = view.next_timeout.unwrap_or_default().min(Duration::from_secs(10));
        match self.random.u8(..10) {
            0 => Duration::ZERO,
            1 | 2 => next,
            3 => next.saturating_sub(Duration::from_nanos(1)),
            4 => Duration::from_secs(self.random.u64(4..12)),
            _ => Duration::from_millis(250) * self.random.u32(1..10),
        }
    }

    fn let_time_pass(&mut self) {
        let millis = [100, 250, 250, 500, 500, 1000, 2000, 5500][self.random.usize(..8)];
        world::pass(Duration::from_millis(millis));
        world::log(format!("the clock shows {:?}", world::now()));
    }
}

struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, Ordering::Relaxed);
    }
}
