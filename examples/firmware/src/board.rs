//! Parts for the emulator, which follow a script and report by semihosting. On real hardware, your
//! drivers take their place.

use crate::emulator::now;
use crate::machines::{charger::Battery, link::Radio};
use core::{convert::Infallible, ops::Range};
use cortex_m_semihosting::hprintln;
use embedded_hal::digital::{ErrorType, InputPin};

/// Pressed during these milliseconds.
pub struct Pin(pub &'static [Range<u32>]);
pub struct Cell;
pub struct Transceiver;

impl ErrorType for Pin {
    type Error = Infallible;
}

impl InputPin for Pin {
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(self.0.iter().any(|press| press.contains(&now())))
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        self.is_high().map(|is_high| !is_high)
    }
}

impl Battery for Cell {
    fn has_supply(&mut self) -> bool {
        now() >= 5000
    }

    fn millivolts(&mut self) -> u16 {
        match now() {
            ..3800 => 3700,
            3800..9000 => 3200,
            _ => 4200,
        }
    }

    fn set_charging(&mut self, is_on: bool) {
        hprintln!("{} ms: charging {}", now(), if is_on { "on" } else { "off" });
    }
}

impl Radio for Transceiver {
    fn set_power(&mut self, is_on: bool) {
        hprintln!("{} ms: radio {}", now(), if is_on { "on" } else { "off" });
    }

    fn join(&mut self, channel: u8) -> bool {
        let is_heard = (1400..5000).contains(&now());
        hprintln!(
            "{} ms: channel {} {}",
            now(),
            channel,
            if is_heard { "joined" } else { "silent" }
        );
        is_heard
    }

    fn transmit(&mut self, byte: u8) {
        hprintln!("{} ms: sent {}", now(), byte);
    }
}
