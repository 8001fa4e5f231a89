//! Which of several ready sources goes first.
//!
//! The manual says only that they take turns. So the interpreter goes along with what the real
//! runner did, for as long as that is fair. Once it isn't, the two logs differ.

use crate::shared::world;
use std::collections::BTreeMap;
use std::rc::Rc;

#[derive(Clone)]
pub struct RealLog(pub Rc<[String]>);

impl RealLog {
    /// Whether the real machine logged this line at the point that the interpreter has reached.
    pub fn goes_on_with(&self, line: &str) -> bool {
        self.0.get(world::log_length()).is_some_and(|next| next == line)
    }
}

/// Sources are known by the lines that they log. The name of a timer starts with this word.
pub const TIMER: &str = "timer";

#[derive(Default)]
pub struct Turns {
    /// For each source that was ready and had to wait, those that have gone before it since.
    overtakers: BTreeMap<String, Vec<String>>,
}

impl Turns {
    /// Picks one of those that are ready. The timer, if there is one, is the last of them.
    pub fn pick(&mut self, ready: &[String], real: &RealLog) -> Option<usize> {
        self.overtakers.retain(|waiting, _| ready.contains(waiting));
        let wanted =
            ready.iter().position(|line| real.goes_on_with(line)).or(ready.len().checked_sub(1))?;
        // A source that has had its turn in this round may see another go in this one and the next.
        let has_waited_enough = |waiting: &String| {
            let overtakers = self.overtakers.get(waiting).into_iter().flatten();
            let most = if waiting.starts_with(TIMER) { 1 } else { 2 };
            !ready[wanted].starts_with(TIMER)
                && overtakers.filter(|&it| *it == ready[wanted]).count() >= most
        };
        let picked = ready.iter().position(has_waited_enough).unwrap_or(wanted);
        for waiting in ready {
            self.overtakers.entry(waiting.clone()).or_default().push(ready[picked].clone());
        }
        self.overtakers.remove(&ready[picked]);
        Some(picked)
    }
}
