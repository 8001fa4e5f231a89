//! Tasks, listeners and timers in a runner, mostly on tokio's paused clock.

mod awaiting;
mod between;
mod children;
mod cost;
mod crowds;
mod durable;
mod failing;
mod late;
mod listeners;
mod pausing;
mod races;
mod tasks;
mod time;
mod types;
mod waiting;

use std::sync::Mutex;
use std::time::Duration;
use tokio::time::{Instant, sleep};

/// The context of most charts here. Each line has the milliseconds at which it was said.
pub struct Log {
    start: Instant,
    lines: Mutex<Vec<String>>,
}

impl Log {
    pub fn start() -> Self {
        Self { start: Instant::now(), lines: Mutex::default() }
    }

    pub fn say(&self, line: impl std::fmt::Display) {
        self.lines.lock().unwrap().push(format!("{} {line}", self.start.elapsed().as_millis()));
    }

    /// What was said since the last look.
    pub fn take(&self) -> String {
        std::mem::take(&mut *self.lines.lock().unwrap()).join(", ")
    }

    /// Gives the value after a while, or says that it was dropped before that.
    pub async fn work<T>(&self, name: &str, millis: u64, value: T) -> T {
        struct Unfinished<'l>(&'l Log, &'l str);

        impl Drop for Unfinished<'_> {
            fn drop(&mut self) {
                self.0.say(format_args!("drop {}", self.1));
            }
        }

        let unfinished = Unfinished(self, name);
        sleep(ms(millis)).await;
        std::mem::forget(unfinished);
        value
    }
}

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Whether the future is still waiting after this long. It is then dropped.
pub async fn outlasts(millis: u64, future: impl Future) -> bool {
    tokio::time::timeout(ms(millis), future).await.is_err()
}
