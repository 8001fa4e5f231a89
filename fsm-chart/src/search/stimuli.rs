//! What can come from outside a machine that is at rest.

use super::Stimulus;
use super::config::{Call, Config};
use super::index::Index;
use crate::EventIds;
use alloc::vec::Vec;

impl Index<'_> {
    /// All that may happen next, leaving out what no active state would notice.
    pub fn stimuli(&self, config: &Config) -> Vec<Stimulus> {
        let (mut config, mut all) = (config.clone(), Vec::new());
        if config.has_failed_to_start() {
            return all;
        }
        if self.options.tries_reset {
            all.push(Stimulus::Reset);
        }
        if self.is_finished(&config) {
            return all;
        }
        // A new call tries `always` again first. If none has failed, that may change nothing.
        let call = if config.always_failed { config.call } else { Call::Opened };
        for event in EventIds::new(0, self.chart.events.len()) {
            if call == Call::Opened && config.has_any(&self.concerned[event.index()]) {
                all.push(Stimulus::Event(event));
            }
        }
        if call != Call::Over {
            for &timer in &self.timers {
                if self.is_running(&config, timer) {
                    all.push(Stimulus::Timer(timer));
                }
            }
            for child in self.children() {
                let state = self.chart.children[child.index()].state;
                if self.may_be_there(&config, child) && !self.is_paused(&config, state) {
                    all.push(Stimulus::Children);
                    break;
                }
            }
            if self.updates_raise || config.has_any(&self.with_polled) {
                all.push(Stimulus::Update);
            }
        }
        if config.always_failed || config.has_any(&self.with_always) || config.wake(false) {
            all.push(Stimulus::Recheck);
        }
        all
    }
}
