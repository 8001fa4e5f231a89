//! A debounced button that tells a click from a long press.

use embedded_hal::digital::InputPin;

fsm_core::state_machine! {
    pub machine Button<P: InputPin> {
        context pin: &mut P;
        #[derive(Debug, PartialEq)]
        outputs { Clicked, Held }

        initial Up;
        state Up { on update if is_down(pin) => Bouncing; }
        state Bouncing {
            after 20ms if is_down(pin) => Down;
            after 20ms => Up;
        }
        state Down {
            on update if !is_down(pin) do { emit!(Clicked); } => Up;
            after 1s do { emit!(Held); } => StillDown;
        }
        state StillDown { on update if !is_down(pin) => Up; }
    }
}

fn is_down(pin: &mut impl InputPin) -> bool {
    pin.is_high().unwrap_or(false)
}
