use crate::partners::{Answer, Partners};
use std::time::Duration;

fsm_core::state_machine! {
    /// Asks the bank until it says yes or no. Silence says neither: the card may have been charged.
    #[fsm(serde, check)]
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub machine Payment {
        context partners: &Partners;
        /// The same in every attempt, also after a crash, so the bank charges once.
        let key: String;
        let cents: u32;
        let failures: u32 = 0;
        #[derive(Clone, Debug, PartialEq)]
        events { Answered(Answer) }

        initial Asking;
        state Asking {
            task Answered = partners.charge(key.clone(), *cents);
            on Answered(Answer::Done(receipt)) => Paid { receipt };
            on Answered(Answer::Refused) => Declined;
            on Answered(Answer::Busy) => Pausing;
            after timeout = 200ms => Pausing;
        }
        state Pausing {
            enter { *failures = (*failures + 1).min(10); }
            after pause = Duration::from_millis(10 << *failures) => Asking;
        }
        final state Paid { let receipt: u32; }
        final state Declined;
    }
}
