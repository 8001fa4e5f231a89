//! A radio link. The radio has power exactly as long as this machine runs.

pub trait Radio {
    fn set_power(&mut self, is_on: bool);
    fn join(&mut self, channel: u8) -> bool;
    fn transmit(&mut self, byte: u8);
}

fsm_core::state_machine! {
    #[fsm(deferred = 4)]
    pub machine Link {
        context radio: &mut dyn Radio;
        let channel: u8;
        events { Transmit(u8) }

        enter { radio.set_power(true); }
        exit { radio.set_power(false); }

        initial Joining { tries: 1 };
        state Joining {
            let tries: u8;
            defer Transmit;
            after 200ms => match radio.join(*channel) {
                true => Joined,
                false if *tries < 3 => Joining { tries: tries + 1 },
                false => Unanswered { tries },
            }
        }
        state Joined { on Transmit(byte) do { radio.transmit(byte); } }
        final state Unanswered { let tries: u8; }
    }
}
