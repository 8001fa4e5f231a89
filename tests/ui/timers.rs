use fsm_core::state_machine;

state_machine! {
    machine Names {
        events { Go }
        initial First;
        state First {
            after silence = 1s => Second;
            every 0s => stay;
            on Go if { restart!(silence); true } do { restart!(silense); cancel!(other); cancel!(); }
        }
        state Second { after 2s => First; }
    }

    machine Types {
        initial Only;
        state Only { after named = 5u8 + 1 => Only; after Some(core::time::Duration::ZERO) => Only; }
    }

    machine Cancels {
        events { Calm }
        reachable Rung;
        initial Set;
        state Set { after alarm = 1s => Rung; on Calm do { cancel!(alarm); } }
        final state Rung;
    }

    machine MayNotRun {
        let delay: Option<core::time::Duration>;
        reachable Rung;
        initial Set;
        state Set { after alarm = *delay => Rung; }
        final state Rung;
    }

    #[fsm(can)]
    machine Forwards {
        events: CancelsEvent;
        initial Only;
        state Only { child inner: Cancels; forward _ to inner; }
    }

    #[fsm(can)]
    machine Changes {
        context seen: &mut Vec<u8>;
        events { Go }
        initial Only;
        state Only { on Go if seen.pop().is_some() => Only; }
    }
}

fn main() {}
