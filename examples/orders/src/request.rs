use crate::partners::{Answer, Job, Partners};
use serde::{Deserialize, Serialize};
use std::time::Duration;

fsm_core::state_machine! {
    /// Asks a partner until it says yes or no. Silence says neither: the job may have been done.
    #[fsm(durable, check)]
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub machine Request {
        context partners: &Partners;
        /// With the job, it is the idempotency key. That is the same in every attempt, so the job is done once.
        let order: String;
        let job: Job;
        let failures: u32 = 0;
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        events { Answered(Answer) }

        initial Asking;
        state Asking {
            task Answered = partners.ask(order.clone(), *job);
            on Answered(Answer::Done) => Granted;
            on Answered(Answer::Refused) => Refused;
            on Answered(Answer::Busy) => Pausing;
            after timeout = 500ms => Pausing;
        }
        state Pausing {
            enter { *failures = (*failures + 1).min(10); }
            after pause = Duration::from_millis(10 << *failures) => Asking;
        }
        final state Granted;
        final state Refused;
    }
}
