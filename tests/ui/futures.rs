use fsm_core::state_machine;

pub struct Net(u8);

impl Net {
    async fn dial(&self) -> u8 {
        self.0
    }

    async fn peek(&self) -> &u8 {
        &self.0
    }
}

state_machine! {
    machine BorrowsAField {
        events { Got(u8) }
        initial Only;
        state Only {
            let own: Net = Net(0);
            task Got = own.dial();
            on Got(_) => Only;
        }
    }

    machine BorrowsAMutableContext {
        context net: &mut Net;
        events { Got(u8) }
        initial Only;
        state Only { task Got = net.dial(); on Got(_) => Only; }
    }

    machine GivesABorrow {
        let own: Net;
        events<'a> { Got(&'a u8) }
        initial Only;
        state Only { listen Got = own.peek(); on Got(_) => Only; }
    }

    machine NoFuture {
        events { Got(u8) }
        initial Only;
        state Only { task Got = 5; on Got(_) => Only; }
    }

    machine WrongOutput {
        context net: &Net;
        events { Got(bool), Done }
        initial Only;
        state Only { task Got = net.dial(); task Done = net.dial(); task net.dial(); on Got(_) | Done => Only; }
    }

    machine Foreign {
        context net: &Net;
        events: Option<bool>;
        initial Only;
        state Only { task Some = net.dial(); on _ => Only; }
    }

    machine Dialer {
        context net: &Net;
        events { Got(u8) }
        initial Only;
        state Only { task Got = net.dial(); on Got(_) => Only; }
    }

    #[fsm(run)]
    machine LendsBriefly {
        context net: &mut Net;
        initial Only;
        state Only { child dialer: Dialer; }
    }

    machine Hearer {
        context net: &mut Net;
        events { Got(u8) }
        initial Only;
        state Only { listen Got = net.dial(); on Got(_) => Only; }
    }

    machine ListensToo {
        let net: Net;
        events { Got(u8) }
        initial Only;
        state Only { child hearer: Hearer with net; listen Got = net.dial(); on Got(_) => Only; }
    }
}

fn main() {}
