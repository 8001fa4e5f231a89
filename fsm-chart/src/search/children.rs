//! A child is unknown: whenever it is called it may emit anything, and it may finish.

use super::Assumption;
use super::run::{Cut, Run};
use super::select::Offer;
use crate::{ChildId, NodeId};

impl Run<'_> {
    pub fn call(&mut self, child: ChildId) -> Result<(), Cut> {
        let index = self.index;
        if !index.may_be_there(&self.config, child) {
            return Ok(());
        }
        // Finishing shows through a transition that waits for it, and through what the child's
        // `exit`s emit when settling stops it.
        let raises = index.chart.children[child.index()].raises;
        let shows = !index.awaiting[child.index()].is_empty() || !raises.is_empty();
        self.config.set_bit(index.called(child), shows);
        self.raise(raises)
    }

    /// With `is_start`, those by key are left out, since they start empty.
    pub fn call_children(&mut self, state: NodeId, is_start: bool) -> Result<(), Cut> {
        for child in self.index.children() {
            let own = &self.index.chart.children[child.index()];
            if own.state == state && !(is_start && own.key.is_some()) {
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
            // Its `exit`s may emit. Of those by key, another may have finished too.
            self.call(child)?;
            if index.chart.children[child.index()].key.is_none() {
                self.config.set_bit(index.called(child), false);
                // A `reachable` doesn't say that a child keeps running, unless the chart hears its end.
                self.config.set_bit(index.gone(child), !index.awaiting[child.index()].is_empty());
            }
            self.config.wake(false);
            self.offer(Offer::Finished(child))?;
            return Ok(true);
        }
        Ok(false)
    }
}
