use fsm_core::state_machine;
use serde::{Deserialize, Serialize};

async fn fetch(_: u32) {}

state_machine! {
    #[fsm(durable)]
    machine Listening {
        context count: &mut u32;
        #[fsm(skip)]
        let cache: u32 = 0;
        #[derive(Serialize, Deserialize)]
        events { Heard }
        initial On;
        state On { listen Heard = fetch(1); on Heard do { *count += *cache; } }
    }

    #[fsm(durable)]
    async machine Awaiting<T> { let value: T; initial On; final state On; }

    #[fsm(durable)]
    machine Borrowing { events: &str; initial On; state On { on _ => On; } }

    #[fsm(durable = Named)]
    machine Naming { initial On; final state On; }
}

state_machine! {
    #[fsm(durable)]
    machine Underived { events { Go } initial On; state On { on Go => On; } }
}

state_machine! {
    #[fsm(serde)]
    machine Plain { initial On; state On { after 1s => On; } }

    #[fsm(durable)]
    machine Parent { child plain: Plain; initial On; state On { after 1s => On; } }
}

state_machine! {
    #[fsm(durable)]
    machine Changing {
        let tries: u32 = 0;
        events: ();
        initial On;
        state On { task { *tries += 1; fetch(*tries) }; on _ => On; }
    }
}

fn main() {}
