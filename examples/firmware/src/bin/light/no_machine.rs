//! Uses the pins and nothing else, so that the rest of the program's size can be subtracted.

use embedded_hal::digital::{InputPin, OutputPin};
use fsm_core::Outcome;

pub enum LightEvent {
    Hold,
    Release,
}

pub struct Light<B, L>(B, L);

impl<B: InputPin, L: OutputPin> Light<B, L> {
    pub fn new(button: B, lamp: L) -> Self {
        Light(button, lamp)
    }

    pub fn handle(&mut self, event: LightEvent) -> Outcome<LightEvent> {
        Outcome::Unhandled(event)
    }

    pub fn update(&mut self, _: u32) {
        if matches!(self.0.is_high(), Ok(true)) { self.1.set_high() } else { self.1.set_low() }
            .ok();
    }
}
