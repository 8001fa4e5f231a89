//! Children with no limit, whose timers all fall within one `advance`.

use std::time::Duration;

fsm_core::state_machine! {
    /// Retries three times, then gives up.
    machine Request {
        let pause: Duration;
        outputs { Retry }
        initial Waiting { tries: 0 };
        state Waiting {
            let tries: u8;
            after *pause if *tries < 3 do { emit!(Retry); } => Waiting { tries: tries + 1 };
            after *pause => GaveUp;
        }
        final state GaveUp;
    }

    machine Pool {
        let size: u32;
        let pauses: u64;
        let ended: u32 = 0;
        outputs { Retry }
        child requests[id: u32]: Request emits { Retry => emit!(Retry) }
        enter {
            let mut rng = fastrand::Rng::with_seed(1);
            for id in 0..*size {
                start!(requests[id], Duration::from_nanos(1000 + rng.u64(..*pauses))).unwrap();
            }
        }
        initial Open;
        state Open { on requests[_].done do { *ended += 1; } }
    }

    /// So that the pool is driven as a child, one timer at a time.
    machine Owner {
        let size: u32;
        let pauses: u64;
        outputs { Retry }
        child pool: Pool(*size, *pauses) emits { Retry => emit!(Retry) }
        initial On;
        state On;
    }
}

/// Starts this many children with this many different pauses, and runs them all to their end.
pub fn run(size: u32, pauses: u64) {
    let mut retries = 0;
    let out = &mut fsm_core::sink(|OwnerOutput::Retry| retries += 1);
    let mut owner = Owner::new(size, pauses, out);
    owner.advance(Duration::from_secs(3600), out);
    assert_eq!((owner.pool.get().map(|pool| pool.ended), retries), (Some(size), 3 * size));
}
