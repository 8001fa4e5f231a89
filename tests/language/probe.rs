//! Points of user code at which a test can fail, panic or wait, and values that count their drops.

use crate::pause;
use std::cell::RefCell;
use std::panic::resume_unwind;

thread_local! {
    /// For each token made, how often it was dropped.
    pub static DROPS: RefCell<Vec<u32>> = const { RefCell::new(Vec::new()) };
}

#[derive(Debug)]
pub struct Token(usize);

impl Token {
    pub fn new() -> Self {
        DROPS.with_borrow_mut(|drops| {
            drops.push(0);
            Token(drops.len() - 1)
        })
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        DROPS.with_borrow_mut(|drops| drops[self.0] += 1);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Fail,
    Panic,
    Cancel,
}

/// A point of user code: its name, and the leaves that a cut there must leave active.
pub type Point = (&'static str, &'static str);
pub const POISONED: &str = "poisoned";

#[derive(Default)]
pub struct Probe {
    pub fault: Option<(Fault, usize)>,
    pub passed: Vec<Point>,
    pub struck: Option<Point>,
}

impl Probe {
    fn strikes(&mut self, point: Point, possible: &[Fault]) -> Option<Fault> {
        self.passed.push(point);
        let (fault, _) = self
            .fault
            .filter(|(fault, at)| *at == self.passed.len() - 1 && possible.contains(fault))?;
        self.struck = Some(point);
        if fault == Fault::Panic {
            // Unlike `panic!`, this prints nothing.
            resume_unwind(Box::new(()));
        }
        Some(fault)
    }

    /// Where code can only panic.
    pub fn value<T>(&mut self, name: &'static str, leaves: &'static str, value: T) -> T {
        self.strikes((name, leaves), &[Fault::Panic]);
        value
    }

    /// Where it may also await.
    pub async fn wait(&mut self, name: &'static str, leaves: &'static str) {
        if self.strikes((name, leaves), &[Fault::Panic, Fault::Cancel]).is_some() {
            pause().await;
        }
    }

    /// Where it may also fail.
    pub async fn risk(
        &mut self,
        name: &'static str,
        leaves: &'static str,
    ) -> Result<bool, &'static str> {
        match self.strikes((name, leaves), &[Fault::Fail, Fault::Panic, Fault::Cancel]) {
            Some(Fault::Fail) => return Err(name),
            Some(_) => pause().await,
            None => {}
        }
        Ok(true)
    }
}
