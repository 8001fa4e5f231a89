//! Pins for the emulator: a button that is pressed at set times, and a lamp that reports by
//! semihosting. On real hardware, your HAL's pins take their place.

use crate::emulator::now;
use core::convert::Infallible;
use cortex_m_semihosting::hprintln;
use embedded_hal::digital::{ErrorType, InputPin, OutputPin};

pub struct Button;
pub struct Lamp;

impl ErrorType for Button {
    type Error = Infallible;
}

impl InputPin for Button {
    #[inline(never)]
    fn is_high(&mut self) -> Result<bool, Infallible> {
        Ok(matches!(now(), 200 | 2700 | 7000))
    }

    fn is_low(&mut self) -> Result<bool, Infallible> {
        self.is_high().map(|is_high| !is_high)
    }
}

impl ErrorType for Lamp {
    type Error = Infallible;
}

impl OutputPin for Lamp {
    #[inline(never)]
    fn set_low(&mut self) -> Result<(), Infallible> {
        hprintln!("{} ms: lamp off", now());
        Ok(())
    }

    #[inline(never)]
    fn set_high(&mut self) -> Result<(), Infallible> {
        hprintln!("{} ms: lamp on", now());
        Ok(())
    }
}
