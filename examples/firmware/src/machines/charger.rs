//! Charges a cell while there is a supply, and warns when it runs flat. Any call of the driver that
//! fails ends in `Fault`, with the switch open.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BusError {
    NoAnswer,
}

pub trait Battery {
    fn has_supply(&mut self) -> Result<bool, BusError>;
    fn millivolts(&mut self) -> Result<u16, BusError>;
    fn limit_current(&mut self, milliamps: u16) -> Result<(), BusError>;
    fn set_charging(&mut self, is_on: bool) -> Result<(), BusError>;
}

const MOST_MILLIAMPS: u16 = 500;
const FLAT: u16 = 3300;
const RECHARGE: u16 = 4000;
const FULL: u16 = 4200;

fsm_core::state_machine! {
    pub machine Charger {
        context battery: &mut dyn Battery;
        error: BusError;
        #[derive(Debug, PartialEq)]
        outputs { Flat }

        initial Draining;
        on error(why) => Fault { why };
        state Draining {
            on update if battery.has_supply()? => Supplied;
            every 500ms do {
                if battery.millivolts()? < FLAT {
                    emit!(Flat);
                }
            }
        }
        state Supplied {
            // If this fails, `Charging` isn't entered, so the switch is never closed.
            enter { battery.limit_current(MOST_MILLIAMPS)?; }
            on update if !battery.has_supply()? => Draining;
            initial Charging;
            state Charging {
                enter { battery.set_charging(true)?; }
                exit { battery.set_charging(false)?; }
                on update if battery.millivolts()? >= FULL => Resting;
            }
            state Resting { on update if battery.millivolts()? < RECHARGE => Charging; }
        }
        final state Fault {
            let why: BusError;
            // It may be the opening of the switch that has failed.
            enter { battery.set_charging(false)?; }
        }
    }
}
