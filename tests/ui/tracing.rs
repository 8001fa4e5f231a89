use fsm_core::state_machine;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Secret;

state_machine! {
    machine Job { initial Working; final state Working; }

    #[fsm(tracing(idd, job, tries, message, name, name, 5))]
    machine Listing {
        let id: u32;
        let name: u32;
        let message: u32;
        child job: Job;
        initial A;
        state A { let tries: u8 = 0; after 1s => A; }
    }

    #[fsm(tracing = id)]
    machine Assigning { let id: u32; initial A; final state A; }

    #[fsm(tracing, const_new)]
    machine Constant { initial A; state A { after 1s => A; } }

    #[fsm(tracing(secret))]
    machine Opaque { let secret: Secret; initial A; state A { after 1s => A; } }

    #[fsm(tracing)]
    machine Keyed {
        child jobs[_key: Secret; 2]: Job;
        initial A;
        state A { enter { let _ = start!(jobs[Secret]); } on jobs[_].done => A; }
    }
}

fn main() {}
