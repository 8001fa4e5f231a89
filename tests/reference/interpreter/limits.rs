//! The limits at which a machine panics.

pub const MAX_STEPS: usize = 1024;

/// The default of the options `queue` and `deferred`.
pub const DEFAULT_ROOM: usize = 8;

/// Panics as the real machine does, but prints nothing.
pub fn exceed_limit() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

/// The steps of one settling. Children that finish together count as one, and what follows from each
/// of them is counted by itself.
#[derive(Default)]
pub struct StepCount {
    steps: usize,
    /// In a queue that grows, the limit is multiplied by the most events raised in a row.
    largest_burst: usize,
    left_waiting: usize,
    groups: usize,
    rest_of_group: usize,
}

impl StepCount {
    pub fn step(&mut self) {
        self.steps += 1;
        if self.steps > MAX_STEPS * self.largest_burst.max(1) {
            exceed_limit();
        }
    }

    pub fn raised_event(&mut self, waiting: usize) {
        self.largest_burst = self.largest_burst.max(waiting.saturating_sub(self.left_waiting));
        self.left_waiting = waiting.saturating_sub(1);
        self.step();
    }

    pub fn finished_child(&mut self, waiting: usize) {
        match self.rest_of_group.checked_sub(1) {
            Some(rest) => self.rest_of_group = rest,
            None if self.groups == MAX_STEPS => exceed_limit(),
            None => {
                (self.groups, self.rest_of_group) = (self.groups + 1, waiting.saturating_sub(1))
            }
        }
        self.steps = 0;
    }
}
