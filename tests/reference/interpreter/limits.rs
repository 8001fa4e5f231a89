//! The limits at which a machine panics.

pub const MAX_STEPS: usize = 1024;

/// The default of the options `queue` and `deferred`.
pub const DEFAULT_ROOM: usize = 8;

/// Panics as the real machine does, but prints nothing.
pub fn exceed_limit() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

/// The steps of one settling. Children that finish together count as one, and so do events that
/// wait together in a queue that grows. What follows from each of them is counted by itself.
#[derive(Default)]
pub struct StepCount {
    steps: Tally,
    raised: Tally,
    finished: Tally,
}

impl StepCount {
    pub fn step(&mut self) {
        self.steps.add_one_of(1);
    }

    pub fn raised_event(&mut self, waiting: usize) {
        self.raised.add_one_of(waiting);
        self.steps = Tally::default();
    }

    pub fn finished_child(&mut self, waiting: usize) {
        self.finished.add_one_of(waiting);
        (self.steps, self.raised) = Default::default();
    }
}

#[derive(Default)]
struct Tally {
    groups: usize,
    rest_of_group: usize,
}

impl Tally {
    fn add_one_of(&mut self, group: usize) {
        match self.rest_of_group.checked_sub(1) {
            Some(rest) => self.rest_of_group = rest,
            None if self.groups == MAX_STEPS => exceed_limit(),
            None => (self.groups, self.rest_of_group) = (self.groups + 1, group.saturating_sub(1)),
        }
    }
}
