//! A remote control: three buttons, a charger and a radio link.

use super::button::Button;
use super::charger::{Battery, BusError, Charger};
use super::link::{Link, LinkEvent, Radio};
use embedded_hal::digital::InputPin;

const BUTTONS: usize = 3;
const POWER: u8 = 0;
const CHANNEL: u8 = 11;

pub struct Board<P, B, R> {
    pub pins: [P; BUTTONS],
    pub battery: B,
    pub radio: R,
}

fsm_core::state_machine! {
    // With this much room the compiler can tell that the queue never overflows.
    #[fsm(queue = 6)]
    pub machine Remote<P: InputPin, B: Battery, R: Radio> {
        context board: &mut Board<P, B, R>;
        error: BusError;
        events { Click(u8), Hold(u8), Flat }
        #[derive(Debug, PartialEq)]
        outputs { Unanswered { tries: u8 }, Flat, Busy, ChargerFault(BusError) }

        child buttons[id: u8; BUTTONS]: Button<P> with board.pins[usize::from(id) % BUTTONS] emits {
            Clicked => raise!(Click(id)),
            Held => raise!(Hold(id)),
        }
        child charger: Charger with board.battery emits { Flat => raise!(Flat) }
        enter {
            for id in 0..BUTTONS as u8 {
                // There is room for each.
                let _ = start!(buttons[id]);
            }
        }
        on charger.done(Fault { why }) do { emit!(ChargerFault(why)); }

        initial Off;
        state Off { on Hold(POWER) => On; }
        state On {
            child link: Link(CHANNEL) with board.radio;
            on Click(id) do {
                if !send!(link, LinkEvent::Transmit(id)).is_handled() {
                    emit!(Busy);
                }
            }
            on Hold(POWER) => Off;
            on Flat do { emit!(Flat); } => Off;
            on link.done(Unanswered { tries }) do { emit!(Unanswered { tries }); } => Off;
        }
    }
}
