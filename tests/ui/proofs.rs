use fsm_core::state_machine;

state_machine! {
    machine Order {
        let is_trusted: bool;
        events { Pay, Ship, Cancel, Retry(u8) }
        never Shipped before Paid;
        reachable Shipped;
        never Checking;
        initial Placed;
        state Placed { on Pay => Paid; on Retry(1) => Checking; on Cancel => Cancelled; }
        state Checking { always => match *is_trusted { true => Packing, false => Placed } }
        state Paid { on Ship => Packing; }
        state Packing { after 1h if *is_trusted => Shipped; }
        final state Shipped;
        final state Cancelled;
    }

    #[fsm(max_configurations = 5)]
    machine Large {
        events { A, B }
        never L3 && R3;
        initial P;
        parallel state P {
            state L { initial L1; state L1 { on A => L2; } state L2 { on A => L3; } state L3; }
            state R { initial R1; state R1 { on B => R2; } state R2 { on B => R3; } state R3; }
        }
    }
}

fn main() {}
