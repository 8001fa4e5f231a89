use fsm_core::state_machine;

state_machine! {
    #[fsm(const_new)]
    machine Busy {
        context pace: &core::time::Duration;
        let names: Vec<String> = vec![String::new()];
        initial All;
        parallel state All {
            state Entering { enter { println!("in"); } }
            state Timed { after *pace => stay; }
            state Polling { initial First; state First { always => Second; } final state Second; }
        }
    }

    #[fsm(const_new)]
    machine Traced {
        trace(step) { println!("{step}"); }
        initial A;
        state A { after 1s => A; }
    }

    machine Choosing {
        events { Go(u8) }
        initial A;
        state A { on Go(n) => match n { 0 if is_in!(A) => A, _ => stay } }
    }
}

static BUSY: Busy = Busy::const_new();

fn main() {}
