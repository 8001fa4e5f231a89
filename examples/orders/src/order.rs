//! The second release of the chart. Each `was` and `removed` is for the rows of the first.

use crate::partners::{Answer, Partners};
use crate::payment::Payment;

fsm_core::state_machine! {
    #[fsm(serde, can, catch_up, check, run, removed = "coupon")]
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub machine Order {
        context partners: &Partners;
        pub let id: u32;
        #[fsm(was = "price")]
        pub let cents: u32;
        #[derive(Clone, Debug, PartialEq)]
        events { Confirm, Cancel, Booked(Answer) }

        never Shipping before Paying;
        never Cancelled after Shipping;
        reachable Shipped || Cancelled;

        initial Unconfirmed;
        #[fsm(was = "Placed")]
        state Unconfirmed {
            let is_reminded: bool = false;
            on Confirm => Paying;
            on Cancel => Cancelled;
            after reminder = 12h do { *is_reminded = true; }
            after expiry = 48h => Cancelled;
        }
        state Paying {
            child payment: Payment(format!("order {id}"), *cents);
            on payment.done(Paid { receipt }) => Shipping { receipt };
            on payment.done => Cancelled;
        }
        state Shipping {
            let receipt: u32;
            task Booked = partners.ship(format!("order {id}"));
            on Booked(Answer::Done(_)) => Shipped { receipt };
            after 200ms => Shipping { receipt };
        }
        final state Shipped { let receipt: u32; }
        final state Cancelled;
    }
}

/// What a customer may ask for.
pub const ACTIONS: [(&str, OrderEvent); 2] =
    [("confirm", OrderEvent::Confirm), ("cancel", OrderEvent::Cancel)];

impl Order {
    /// The buttons to show.
    pub fn actions(&self, partners: &Partners) -> Vec<&'static str> {
        let possible = ACTIONS.iter().filter(|(_, event)| self.can(event, partners));
        possible.map(|&(name, _)| name).collect()
    }
}
