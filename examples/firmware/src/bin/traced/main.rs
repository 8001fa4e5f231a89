//! A machine that logs its steps through defmt. Build it with `DEFMT_LOG=trace`.

#![no_std]
#![no_main]

#[allow(dead_code, reason = "this program never asks for the time")]
#[path = "../../emulator.rs"]
mod emulator;

use core::time::Duration;
use defmt_semihosting as _;

fsm_core::state_machine! {
    machine Valve {
        trace(step) { defmt::trace!("{}", step); }
        initial Shut;
        state Shut { after 1s => Open; }
        final state Open;
    }
}

#[cortex_m_rt::entry]
fn main() -> ! {
    let mut valve = Valve::new();
    emulator::run(|| {
        valve.advance(Duration::from_millis(emulator::TICK_MILLIS.into()));
        true
    })
}
