//! The bytes of RAM that each feature adds to a machine.

#![allow(dead_code, reason = "the machines are only measured")]

use fsm_core::engine::Engine;
use std::time::Duration;

/// A machine of two states, with these items in the first.
macro_rules! size_with {
    ($($item:tt)*) => {{
        fsm_core::state_machine! {
            pub machine M {
                events { Go }
                initial A;
                state A { on Go if std::hint::black_box(true) => B; $($item)* }
                state B { on Go => A; }
            }
        }
        size_of::<M>()
    }};
}

fsm_core::state_machine! {
    pub machine Switch {
        events { Flip }
        initial Off;
        state Off { on Flip => On; }
        state On { on Flip => Off; }
    }

    pub machine Debounced {
        events { Edge }
        initial Up;
        state Up { on Edge => Falling; }
        state Falling { on Edge => Up; after 20ms => Down; }
        state Down { on Edge => Rising; }
        state Rising { on Edge => Down; after 20ms => Up; }
    }

    pub machine Loaded<const BYTES: usize> {
        pub let load: [u8; BYTES] = [1; BYTES];
        initial Waiting;
        state Waiting { after 1s => Waiting; }
    }
}

/// Each with its bytes, and the most that it should take.
pub fn machines() -> Vec<(&'static str, usize, Option<usize>)> {
    vec![
        ("two states", size_with!(), None),
        ("with inner states", size_with!(initial C; state C { on update => D; } state D;), None),
        (
            "with `raise!` and `always`",
            size_with!(enter { raise!(Go); } always if false => B;),
            None,
        ),
        (
            "with a history",
            size_with!(history H; initial C; state C { on update => D; } state D { on update => H; }),
            None,
        ),
        ("with `defer`, 8 events of no data", size_with!(defer Go;), None),
        ("a debounced button: one timer of up to 4 s", size_of::<Debounced>(), Some(8)),
        ("one timer of any literal length", size_with!(after 1000h => B;), Some(16)),
        (
            "one timer with a computed duration",
            size_with!(after Duration::from_secs(1) => B;),
            None,
        ),
        (
            "two timers that run together, up to 4 s",
            size_with!(after 1s do {} after 2s => B;),
            None,
        ),
        ("with a task", size_with!(task Go = async {};), None),
        ("with a child of two states", size_with!(child one: Switch;), None),
        ("with 8 such children by `u8`", size_with!(child some[id: u8; 8]: Switch;), None),
        ("a machine of 32 bytes in the engine", in_engine::<25>(), None),
        ("a machine of 1,000 bytes in the engine", in_engine::<993>(), Some(1250)),
    ]
}

/// The growth of the process for each machine, the allocator's own share included.
fn in_engine<const BYTES: usize>() -> usize {
    const MACHINES: usize = 1 << 18;
    assert_eq!(size_of::<Loaded<BYTES>>(), BYTES + 7);
    let resident = || {
        let status = std::fs::read_to_string("/proc/self/status").expect("Linux");
        let kilobytes =
            status.split("VmRSS:").nth(1).and_then(|rest| rest.split_whitespace().next());
        kilobytes.unwrap().parse::<usize>().unwrap() * 1024
    };
    let (before, engine) = (resident(), Box::leak(Box::new(Engine::new())));
    (0..MACHINES).for_each(|_| _ = engine.register(Loaded::<BYTES>::new()));
    (resident() - before) / MACHINES
}
