#![allow(non_upper_case_globals)]

use fsm_core::state_machine;

fn count() -> u8 {
    1
}

state_machine! {
    machine Lost {
        events { Get(u8) }
        initial A;
        state A {
            on Get(1) do { return 5; }
            on Get(2) do { if count() > 1 { return count(); } }
            on Get(3) do { if count() > 1 { return Err("no"); } return Ok(()); }
            on Get(_) do { return println!("fine"); }
        }
    }

    machine Rebooted {
        events { Boot, Ping }
        never Booting;
        enter { raise!(Boot); }
        initial Booting;
        state Booting { on Boot => Up; }
        state Up { on Ping => Up; }
    }
}

state_machine! {
    machine Misled {
        context world: &mut u8;
        let total: u8 = 0;
        events { Go(u8) }
        initial A;
        state A {
            enter { self.total += 1; }
            exit { if *world > 0 { return Err("no"); } }
            on Go(1) do { return Err("no"); } => A;
            on Go(_) do { continue; }
        }
    }

    machine Twins {
        events { Go }
        initial A;
        state A { initial Idle; state Idle { on Go => B; } }
        state B { initial Idle; state Idle { let n: u8 = 0; on Go => Idle { n: 1 }; } }
    }
}

const limit: u8 = 3;

state_machine! {
    machine Constant {
        events { Go(u8) }
        never A;
        initial A;
        state A { enter { raise!(Go(1)); } on Go(limit) => B; }
        final state B;
    }

    machine Binding {
        events { Go(u8) }
        initial A;
        state A { on Go(_any) => A; on Go(1) => stay; }
    }
}

macro_rules! or_fail {
    ($value:expr) => {
        match $value {
            Some(value) => value,
            None => return Err(()),
        }
    };
}

state_machine! {
    machine Failing {
        error: ();
        events { Go(Option<u8>) }
        initial A;
        state A {
            enter { if count() > 1 { return 5; } }
            on Go(n) => B { _n: or_fail!(n) };
        }
        final state B { let _n: u8; }
    }
}

fn main() {}
