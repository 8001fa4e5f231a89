//! The workloads. `cargo run --release` prints the table, and `cargo bench` is for profiling one.

pub mod carrying;
pub mod charts;
pub mod checking;
pub mod crowd;
pub mod parsing;
pub mod rivals;
pub mod serving;
pub mod sizes;
pub mod sources;
pub mod swarm;

#[allow(warnings, clippy::all, reason = "written by build.rs, alike for every chart")]
mod generated {
    use super::Entry;
    include!(concat!(env!("OUT_DIR"), "/contenders.rs"));
}

pub use generated::ENTRIES;

/// Too many for a branch predictor to learn.
pub const EVENT_COUNT: usize = 1_000_000;

/// Handles all events, and returns the sum that the actions made and the last state.
pub type Run = Box<dyn Fn() -> (u64, usize)>;

/// One contender's version of one chart.
pub struct Entry {
    pub workload: &'static str,
    pub contender: &'static str,
    events: u8,
    prepare: fn(&[u8]) -> Run,
}

impl Entry {
    pub fn is_seeded(&self) -> bool {
        self.workload.starts_with("seed")
    }

    /// `order` is `random`, or `cycle` for every event in turn.
    pub fn run(&self, order: &str) -> Run {
        let mut rng = fastrand::Rng::with_seed(1);
        let numbers: Vec<u8> = match order {
            "random" => (0..EVENT_COUNT).map(|_| rng.u8(..self.events)).collect(),
            _ => (0..self.events).cycle().take(EVENT_COUNT).collect(),
        };
        (self.prepare)(&numbers)
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}/{}", self.workload, self.contender)
    }
}
