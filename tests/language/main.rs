//! The rules of the language, each shown on a running machine.

mod asking;
mod asynchronous;
mod brief;
mod bytes;
mod catching_up;
mod children;
mod constant;
mod cost;
mod crowds;
mod data;
mod deferring;
mod errors;
mod family_faults;
mod family_time;
mod family_types;
mod faults;
mod flattened;
mod forwarding;
mod generics;
mod history;
mod invariants;
mod lifecycle;
mod looking;
mod named_timers;
mod on_error;
mod outputs;
mod pausing;
mod probe;
mod queues;
mod reading;
mod regions;
mod results;
mod table;
mod timers;
mod tracing;
mod transitions;
mod typestate;

use core::time::Duration;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::{Context, Poll, Waker};

/// The context of most charts here.
#[derive(Default)]
pub struct Log {
    lines: Vec<String>,
    pub flag: bool,
}

impl Log {
    pub fn say(&mut self, line: impl ToString) {
        self.lines.push(line.to_string());
    }

    /// Says the line and gives the answer, for guards and values.
    pub fn tell<T>(&mut self, line: &str, answer: T) -> T {
        self.say(line);
        answer
    }

    /// What was said since the last look.
    pub fn take(&mut self) -> String {
        std::mem::take(&mut self.lines).join(", ")
    }
}

/// The active states' names.
pub fn names(machine: &impl fsm_core::Machine) -> String {
    machine.active().map(|id| id.to_string()).collect::<Vec<_>>().join(" ")
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub fn panic_message<T>(call: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(call)) else { panic!("it should panic") };
    let text = payload.downcast_ref::<&str>().map(|text| text.to_string());
    text.or_else(|| payload.downcast_ref::<String>().cloned()).unwrap_or_default()
}

pub fn poll_once<F: Future>(future: core::pin::Pin<&mut F>) -> Poll<F::Output> {
    future.poll(&mut Context::from_waker(Waker::noop()))
}

/// The smallest executor, which shows that no particular one is needed.
pub fn block_on<F: Future>(future: F) -> F::Output {
    let mut future = core::pin::pin!(future);
    loop {
        if let Poll::Ready(value) = poll_once(future.as_mut()) {
            return value;
        }
    }
}

/// Is pending once.
pub async fn pause() {
    let mut has_paused = false;
    core::future::poll_fn(|_| {
        if std::mem::replace(&mut has_paused, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
