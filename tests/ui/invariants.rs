#![deny(warnings)]

use fsm_core::state_machine;

state_machine! {
    async machine Misused {
        error: ();
        let level: Option<u8>;
        events { Go }
        invariant ready()?;
        invariant later().await;
        invariant let Some(_) = level;
        invariant { raise!(Go); true };
        invariant is_in!(Bee);
        invariant;
        never A after;
        reachable A || Bee;
        initial A;
        state A { on Go => Be; }
        final state Be;
    }
}

state_machine! {
    machine Mistyped {
        let level: u8;
        invariant *level;
        invariant { *level += 1; true };
        initial A;
        final state A;
    }

    #[fsm(deny(starved))]
    machine Order {
        events { Pay, Cancel }
        never Paid && Cancelled;
        initial Placed;
        state Placed { on Pay => Paid; after 1h => Cancelled; after 2h do { println!("reminder"); } }
        state Paid { on Cancel => Cancelled; }
        final state Cancelled;
    }

    machine Refunded {
        events { Pay, Cancel }
        never Cancelled after Paid;
        initial Placed;
        state Placed { on Pay => Paid; }
        state Paid { on Cancel => Cancelled; }
        final state Cancelled;
    }

    machine Keys {
        events { Key(u8) }
        reachable L2 && R1;
        initial P;
        parallel state P {
            state L { initial L1; state L1 { on Key(1) => L2; } state L2 { on Key(2) => L1; } }
            state R { initial R1; state R1 { on Key(1) => R2; } state R2 { on Key(2) => R1; } }
        }
    }
}

fn main() {}
