use crate::partners::{Job, Partners};
use crate::request::Request;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Trip {
    pub nights: u32,
    pub cents: u32,
}

fsm_core::state_machine! {
    /// A saga. When one part is refused, those before it are undone in the opposite order.
    #[fsm(durable, check)]
    #[derive(Clone, Debug, PartialEq, Eq, Hash)]
    pub machine Order {
        context partners: &Partners;
        let id: String;
        pub let trip: Trip;
        pub let notes: Vec<String> = Vec::new();
        #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
        events { Confirm, Cancel, Note(String) }
        /// The mails to the customer.
        #[derive(Debug, Serialize, Deserialize)]
        outputs { Reminder, Tickets, Apology }

        never Paying before BookingHotel;
        never Booked after ReleasingHotel;
        reachable Booked || Failed || Cancelled;

        initial Unconfirmed;
        on Note(text) do { notes.push(text); }
        state Unconfirmed {
            on Confirm => BookingFlight;
            on Cancel => Cancelled;
            after reminder = 12h do { emit!(Reminder); }
            after expiry = 48h => Cancelled;
        }
        state BookingFlight {
            child request: Request(id.clone(), Job::BookFlight);
            on request.done(Granted) => BookingHotel;
            on request.done => Failed;
        }
        state BookingHotel {
            child request: Request(id.clone(), Job::BookHotel { nights: trip.nights });
            on request.done(Granted) => Paying;
            on request.done => ReleasingFlight;
        }
        state Paying {
            child request: Request(id.clone(), Job::Charge { cents: trip.cents });
            on request.done(Granted) => Booked;
            on request.done => ReleasingHotel;
        }
        state ReleasingHotel {
            child request: Request(id.clone(), Job::ReleaseHotel);
            on request.done => ReleasingFlight;
        }
        state ReleasingFlight {
            child request: Request(id.clone(), Job::ReleaseFlight);
            on request.done => Failed;
        }
        final state Booked { enter { emit!(Tickets); } }
        final state Failed { enter { emit!(Apology); } }
        final state Cancelled;
    }
}
