//! The chart that wrote the oldest rows. A real shop would keep only such rows, for its tests.

use crate::partners::{Answer, Partners};
use crate::payment::Payment;

fsm_core::state_machine! {
    #[fsm(serde)]
    pub machine Order {
        context partners: &Partners;
        let id: u32;
        let price: u32;
        let coupon: Option<String> = None;
        events { Confirm, Cancel, Booked(Answer) }

        initial Placed;
        state Placed {
            on Confirm => Paying;
            on Cancel => Cancelled;
            after expiry = 24h => Cancelled;
        }
        state Paying {
            child payment: Payment(format!("order {id}"), *price);
            on payment.done(Paid { receipt }) => Shipping { receipt };
            on payment.done(Declined) => Cancelled;
        }
        state Shipping {
            let receipt: u32;
            task Booked = partners.ship(format!("order {id}"));
            on Booked(Answer::Done(_)) => Shipped { receipt };
            after 1s => Shipping { receipt };
        }
        final state Shipped { let receipt: u32; }
        final state Cancelled;
    }
}
