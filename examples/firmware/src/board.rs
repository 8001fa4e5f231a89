//! Parts for the emulator, which follow a script and report by semihosting. On real hardware, your
//! drivers take their place.

use crate::emulator::now;
use crate::machines::charger::{Battery, BusError};
use crate::machines::link::Radio;
use core::fmt::{Arguments, Write};
use core::{convert::Infallible, ops::Range};
use cortex_m_semihosting::hio;
use embedded_hal::digital::{ErrorType, InputPin};

/// Pressed during these milliseconds.
pub struct Pin(pub &'static [Range<u32>]);
pub struct Cell;
pub struct Transceiver;

/// Prints a line with the time. `hprintln!` would do, but it has a panic in it.
pub fn say(line: Arguments<'_>) {
    if let Ok(mut host) = hio::hstdout() {
        let _ = writeln!(host, "{} ms: {line}", now());
    }
}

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
    fn has_supply(&mut self) -> Result<bool, BusError> {
        Ok(now() >= 5000)
    }

    fn millivolts(&mut self) -> Result<u16, BusError> {
        match now() {
            ..3800 => Ok(3700),
            3800..9000 => Ok(3200),
            9000..9300 => Ok(4200),
            9300..9600 => Ok(3900),
            _ => Err(BusError::NoAnswer),
        }
    }

    fn limit_current(&mut self, milliamps: u16) -> Result<(), BusError> {
        say(format_args!("at most {milliamps} mA"));
        Ok(())
    }

    fn set_charging(&mut self, is_on: bool) -> Result<(), BusError> {
        say(format_args!("charging {}", if is_on { "on" } else { "off" }));
        Ok(())
    }
}

impl Radio for Transceiver {
    fn set_power(&mut self, is_on: bool) {
        say(format_args!("radio {}", if is_on { "on" } else { "off" }));
    }

    fn join(&mut self, channel: u8) -> bool {
        let is_heard = (1400..5000).contains(&now());
        say(format_args!("channel {channel} {}", if is_heard { "joined" } else { "silent" }));
        is_heard
    }

    fn transmit(&mut self, byte: u8) {
        say(format_args!("sent {byte}"));
    }
}
