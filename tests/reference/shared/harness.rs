//! What only the real machines need: the types that their charts name, and ways to look at them.

use super::script::{self, Abilities, Script, View};
use super::world::{self, Until};
use fsm_core::{Machine, StateId, Status, Step};
use serde::{Deserialize, Serialize};
use std::fmt::Debug;
use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// The type of every field and context. It isn't `Clone`, so a field has to be moved.
#[derive(Debug, Serialize, Deserialize)]
pub struct Datum(pub u8);

impl Datum {
    pub fn get(&self) -> u8 {
        self.0
    }

    pub fn set(&mut self, value: u8) {
        self.0 = value;
    }
}

/// The events of a chart with `events: Type;`.
#[derive(Debug, Serialize, Deserialize)]
pub enum Signal {
    A,
    B,
    C,
    D,
    P(u8),
    Q(u8),
}

/// A sink that logs each output at once.
pub struct Out;

impl<T: Into<u8>> Extend<T> for Out {
    fn extend<I: IntoIterator<Item = T>>(&mut self, outputs: I) {
        for output in outputs {
            world::log(format!("output {}", output.into()));
        }
    }
}

/// The world's clock.
pub struct Manual;

impl fsm_core::run::Clock for Manual {
    type Sleep = Until;

    fn now(&mut self) -> Duration {
        world::now()
    }

    fn sleep_until(&mut self, deadline: Duration) -> Until {
        Until(deadline)
    }
}

pub fn view<M: Machine + Status>(machine: &M) -> View {
    let mut active = Vec::new();
    for state in machine.active() {
        active.push(state.name().to_owned());
    }
    View { active, next_timeout: machine.next_timeout(), is_finished: machine.is_finished() }
}

pub fn look<M: Machine + Status>(key: u8, child: &M) {
    world::log(format!("child {key}: {:?}", view(child)));
}

pub fn answer(answer: &dyn Debug) {
    world::log(format!("the child answers {answer:?}"));
}

/// Logs a step without the parts that only quote the chart's source, and the machine's own fields.
pub fn traced(machine: &str, step: Step, fields: &[u8]) {
    let line = match step {
        // How often an `always` is tried in vain is the compiler's own business.
        Step::Rejected { trigger: "always", .. } => return,
        Step::Rejected { source, .. } => format!("{source} rejects"),
        Step::Transition { source, target: None, .. } => format!("{source} stays"),
        Step::Transition { source, target: Some(_), .. } => format!("{source} ->"),
        _ => step.to_string().replace("Signal::", ""),
    };
    world::log(format!("{machine} {fields:?}: {line}"));
}

pub fn restored<M: Serialize + for<'de> Deserialize<'de>>(machine: &M) -> M {
    let snapshot = serde_json::to_string(machine).unwrap();
    serde_json::from_str(&snapshot).unwrap()
}

/// Prints the logs for the test to read, with an empty line after each.
pub fn print_logs(seed: u64, abilities: Abilities, drive: &dyn Fn(&mut Script)) {
    let _audit = tracing::subscriber::set_default(super::audit::Audit);
    for run in 0..script::RUNS {
        println!("{}\n", script::log(seed, run, abilities, drive).join("\n"));
    }
}

/// Polls a future that yields, but never waits for the clock.
pub fn finish<T>(mut future: Pin<&mut dyn Future<Output = T>>) -> T {
    loop {
        if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            return output;
        }
    }
}
