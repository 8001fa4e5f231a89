//! Shows the broker that we are there, and notices when it isn't.

use core::time::Duration;

fsm_core::state_machine! {
    /// Two pings are never further apart than `period`.
    #[fsm(check)]
    #[derive(Clone, PartialEq, Eq)]
    pub machine KeepAlive {
        let period: Duration;
        events { Pong }
        outputs { Ping }

        initial Resting;
        state Resting { after *period / 2 => Pinged; }
        state Pinged {
            enter { emit!(Ping); }
            on Pong => Resting;
            after *period / 2 => Silent;
        }
        final state Silent;
    }
}
