//! Charges a cell while there is a supply, and warns when it runs flat.

pub trait Battery {
    fn has_supply(&mut self) -> bool;
    fn millivolts(&mut self) -> u16;
    fn set_charging(&mut self, is_on: bool);
}

const FLAT: u16 = 3300;
const RECHARGE: u16 = 4000;
const FULL: u16 = 4200;

fsm_core::state_machine! {
    pub machine Charger {
        context battery: &mut dyn Battery;
        #[derive(Debug, PartialEq)]
        outputs { Flat }

        initial Draining;
        state Draining {
            on update if battery.has_supply() => Supplied;
            after 500ms do {
                if battery.millivolts() < FLAT {
                    emit!(Flat);
                }
            } => Draining;
        }
        state Supplied {
            on update if !battery.has_supply() => Draining;
            initial Resting;
            state Resting { on update if battery.millivolts() < RECHARGE => Charging; }
            state Charging {
                enter { battery.set_charging(true); }
                exit { battery.set_charging(false); }
                on update if battery.millivolts() >= FULL => Resting;
            }
        }
    }
}
