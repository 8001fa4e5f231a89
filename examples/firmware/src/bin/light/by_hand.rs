//! The machine of `light.rs` as one would write it by hand, counting milliseconds.

use embedded_hal::digital::{InputPin, OutputPin};
use fsm_core::Outcome;

pub enum LightEvent {
    Hold,
    Release,
}

#[derive(Clone, Copy)]
enum State {
    Dark,
    Lit,
    Dim(u8),
    Bright(u8),
    Held,
}

pub struct Light<B, L> {
    state: State,
    /// Zero while no timer runs.
    millis_left: u32,
    button: B,
    lamp: L,
}

impl<B: InputPin, L: OutputPin> Light<B, L> {
    pub fn new(button: B, lamp: L) -> Self {
        Light { state: State::Dark, millis_left: 0, button, lamp }
    }

    pub fn handle(&mut self, event: LightEvent) -> Outcome<LightEvent> {
        match (self.state, &event) {
            (State::Held, LightEvent::Release) => self.go(State::Dark),
            (State::Held, _) | (_, LightEvent::Release) => return Outcome::Unhandled(event),
            (_, LightEvent::Hold) => self.go(State::Held),
        }
        Outcome::Transitioned
    }

    pub fn update(&mut self, mut dt: u32) {
        while self.millis_left != 0 {
            if self.millis_left > dt {
                self.millis_left -= dt;
                break;
            }
            dt -= self.millis_left;
            self.go(match self.state {
                State::Lit => State::Dim(0),
                State::Dim(blinks) => State::Bright(blinks + 1),
                State::Bright(blinks) if blinks != 2 => State::Dim(blinks),
                _ => State::Dark,
            });
        }
        if !matches!(self.state, State::Held) && matches!(self.button.is_high(), Ok(true)) {
            self.go(State::Lit);
        }
    }

    fn go(&mut self, next: State) {
        if matches!(self.state, State::Lit | State::Bright(_) | State::Held) {
            self.lamp.set_low().ok();
        }
        self.state = next;
        if matches!(next, State::Lit | State::Bright(_) | State::Held) {
            self.lamp.set_high().ok();
        }
        self.millis_left = match next {
            State::Lit => 2000,
            State::Dim(_) | State::Bright(_) => 200,
            State::Dark | State::Held => 0,
        };
    }
}
