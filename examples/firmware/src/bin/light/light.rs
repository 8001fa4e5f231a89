//! A stairwell light: it burns for a while after a press, and blinks before it goes out.

use embedded_hal::digital::{InputPin, OutputPin};
use fsm_core::state_machine;

state_machine! {
    pub machine Light<B: InputPin, L: OutputPin> {
        let button: B;
        let lamp: L;
        events { Hold, Release }

        initial Timed;
        state Timed {
            on Hold => Held;
            // Reading a pin needs `&mut`, which a `match` has and a guard doesn't.
            on update => match button.is_high() { Ok(true) => Lit, _ => stay }

            initial Dark;
            state Dark;
            state Lit {
                enter { lamp.set_high().ok(); }
                exit { lamp.set_low().ok(); }
                after 2s => Warning;
            }
            state Warning {
                let blinks: u8 = 0;
                initial Dim;
                state Dim { after 200ms do { *blinks += 1; } => Bright; }
                state Bright {
                    enter { lamp.set_high().ok(); }
                    exit { lamp.set_low().ok(); }
                    after 200ms => match *blinks { 2 => Dark, _ => Dim }
                }
            }
        }
        /// The caretaker's switch keeps the lamp on.
        state Held {
            enter { lamp.set_high().ok(); }
            exit { lamp.set_low().ok(); }
            on Release => Timed;
        }
    }
}
