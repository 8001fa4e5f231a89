//! Children in a search. A child's chart is unknown, so whenever it is called it may emit anything,
//! and it may finish.

use super::Assumption;
use super::run::{Cut, Run};
use super::select::Offer;
use crate::{ChildId, NodeId};

impl Run<'_> {
    pub fn call(&mut self, child: ChildId) -> Result<(), Cut> {
        if !self.index.may_be_there(&self.config, child) {
            return Ok(());
        }
        self.child_may_fail(child);
        self.run_child(child)
    }

    /// Does all that a call or the start of a child may do, except fail.
    pub fn run_child(&mut self, child: ChildId) -> Result<(), Cut> {
        let index = self.index;
        // Finishing shows through a transition that waits for it, and through what the child's
        // `exit`s emit when settling stops it.
        let raises = index.chart.children[child.index()].raises;
        let shows = !index.awaiting[child.index()].is_empty() || !raises.is_empty();
        self.config.set_bit(index.called(child), shows);
        self.raise(raises)
    }

    pub fn call_children(&mut self, state: NodeId) -> Result<(), Cut> {
        for child in self.index.children() {
            if self.index.chart.children[child.index()].state == state {
                self.call(child)?;
            }
        }
        Ok(())
    }

    pub fn forget_children(&mut self, state: NodeId) {
        for child in self.index.children() {
            if self.index.chart.children[child.index()].state == state {
                self.config.set_bit(self.index.called(child), false);
                self.config.set_bit(self.index.gone(child), false);
            }
        }
    }

    pub fn any_called(&self) -> bool {
        let mut any = false;
        for child in self.index.children() {
            any |= self.config.bit(self.index.called(child));
        }
        any
    }

    pub fn offer_finished(&mut self) -> Result<bool, Cut> {
        let index = self.index;
        for child in index.children() {
            if !self.config.bit(index.called(child)) {
                continue;
            }
            if self.choose(2) == 0 {
                self.config.set_bit(index.called(child), false);
                continue;
            }
            self.assume(Assumption::Finishes(child));
            // The child's `exit`s may emit. If children are held by key, another may have finished
            // too.
            self.call(child)?;
            if index.chart.children[child.index()].key.is_none() {
                self.config.set_bit(index.called(child), false);
                // The child counts as gone only if a transition waits for its `done`. A `reachable`
                // claim says nothing about whether a child keeps running.
                self.config.set_bit(index.gone(child), !index.awaiting[child.index()].is_empty());
            }
            self.config.wake(false);
            self.offer(Offer::Finished(child))?;
            return Ok(true);
        }
        Ok(false)
    }
}
