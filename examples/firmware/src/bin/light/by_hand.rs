//! The machine of `light.rs` as one would write it by hand, with the same methods and behaviour.

use core::time::Duration;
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
    timer: Option<Duration>,
    button: B,
    lamp: L,
}

impl<B: InputPin, L: OutputPin> Light<B, L> {
    pub fn new(button: B, lamp: L) -> Self {
        Light { state: State::Dark, timer: None, button, lamp }
    }

    pub fn handle(&mut self, event: LightEvent) -> Outcome<LightEvent> {
        match (self.state, &event) {
            (State::Held, LightEvent::Release) => self.go(State::Dark),
            (State::Held, _) | (_, LightEvent::Release) => return Outcome::Unhandled(event),
            (_, LightEvent::Hold) => self.go(State::Held),
        }
        Outcome::Transitioned
    }

    pub fn update(&mut self, mut dt: Duration) {
        while let Some(left) = self.timer {
            if left > dt {
                self.timer = Some(left.saturating_sub(dt));
                break;
            }
            dt = dt.saturating_sub(left);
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
        self.timer = match next {
            State::Lit => Some(Duration::from_secs(2)),
            State::Dim(_) | State::Bright(_) => Some(Duration::from_millis(200)),
            State::Dark | State::Held => None,
        };
    }
}
