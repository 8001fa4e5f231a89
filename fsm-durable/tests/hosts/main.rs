//! Each promise, on both hosts. Those on Restate are ignored, since they need a server: `with-restate` runs them.
//!
//! All tests share that server, so each has machines with names of its own.

mod calls;
mod deploys;
mod host;
mod outputs;
mod tasks;
mod time;

use std::time::Duration;

/// Makes two tests of each function that takes a `Host`.
macro_rules! on_both_hosts {
    ($($test:ident),* $(,)?) => {
        mod sqlite {
            $(#[tokio::test]
            async fn $test() {
                crate::host::in_time(super::$test(crate::host::Host::sqlite())).await;
            })*
        }

        #[cfg(feature = "restate")]
        mod restate {
            $(#[tokio::test]
            #[ignore = "needs a Restate server"]
            async fn $test() {
                crate::host::in_time(super::$test(crate::host::Host::restate())).await;
            })*
        }
    };
}
use on_both_hosts;

async fn sleep(millis: u64) {
    tokio::time::sleep(Duration::from_millis(millis)).await;
}

async fn until(holds: impl Fn() -> bool) {
    while !holds() {
        sleep(5).await;
    }
}

/// What the chart's code, a task or a handler has done so far.
#[derive(Default)]
struct Log(std::sync::Mutex<Vec<String>>);

impl Log {
    fn say(&self, line: impl ToString) {
        self.0.lock().unwrap().push(line.to_string());
    }

    fn lines(&self) -> Vec<String> {
        self.0.lock().unwrap().clone()
    }

    async fn wait_for(&self, count: usize) -> Vec<String> {
        until(|| self.lines().len() >= count).await;
        self.lines()
    }
}
