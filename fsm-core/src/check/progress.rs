//! Shows that a long check is alive.

use core::{fmt::Arguments, time::Duration};
use std::{io::Write, time::Instant};

const PAUSE: Duration = Duration::from_secs(5);
const ROUNDS_BETWEEN_LOOKS: usize = 256;

pub(super) struct Progress {
    last_shown: Instant,
    rounds: usize,
}

impl Progress {
    pub fn new() -> Self {
        Self { last_shown: Instant::now(), rounds: 0 }
    }

    #[inline]
    pub fn show(&mut self, line: Arguments<'_>) {
        self.rounds += 1;
        if self.rounds % ROUNDS_BETWEEN_LOOKS == 0 && self.last_shown.elapsed() > PAUSE {
            self.last_shown = Instant::now();
            // The test harness would hold `eprintln!` back until the end.
            let _ = writeln!(std::io::stderr(), "checking: {line}");
        }
    }
}
