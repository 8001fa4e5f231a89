//! A remote control: three buttons, a charger and a radio link.

use super::button::Button;
use super::charger::{Battery, Charger};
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
    #[fsm(queue = 4)]
    pub machine Remote<P: InputPin, B: Battery, R: Radio> {
        context board: &mut Board<P, B, R>;
        events { Click(u8), Hold(u8), Flat }
        #[derive(Debug, PartialEq)]
        outputs { Unanswered { tries: u8 }, Flat, Busy }

        child buttons[id: u8; BUTTONS]: Button<P> with board.pins[usize::from(id)] emits {
            Clicked => raise!(Click(id)),
            Held => raise!(Hold(id)),
        }
        child charger: Charger with board.battery emits { Flat => raise!(Flat) }
        enter {
            for id in 0..BUTTONS as u8 {
                start!(buttons[id]).expect("there is room for each");
            }
        }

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
