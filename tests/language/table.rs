//! A chart that becomes a lookup table behaves like the same chart as a `match`.

use crate::{Log, names};
use fsm_core::state_machine;

/// Stands in for the private constant of a machine that is no table.
trait NoTable {
    const __TABLE: [(); 0] = [];
}

impl<M> NoTable for M {}

/// A `trace` block keeps a chart from becoming a table.
macro_rules! twins {
    ($test:ident, $($items:tt)*) => {
        #[test]
        fn $test() {
            state_machine! {
                machine Table { #[derive(Clone, Copy, Debug)] events { Next, Back, Hold, End } $($items)* }
                machine Plain { #[derive(Clone, Copy, Debug)] events { Next, Back, Hold, End } trace(_) {} $($items)* }
            }
            assert_eq!((Table::__TABLE.len(), Plain::__TABLE.len()), (4, 0));
            let mut rng = fastrand::Rng::with_seed(1);
            let (ours, theirs) = (&mut Log::default(), &mut Log::default());
            for _ in 0..100 {
                let (mut table, mut plain) = (Table::new(ours), Plain::new(theirs));
                for _ in 0..30 {
                    let (event, flag) = (rng.usize(..31) / 10, rng.bool());
                    (ours.flag, theirs.flag) = (flag, flag);
                    let got = table.handle([TableEvent::Next, TableEvent::Back, TableEvent::Hold, TableEvent::End][event], ours);
                    let wanted = plain.handle([PlainEvent::Next, PlainEvent::Back, PlainEvent::Hold, PlainEvent::End][event], theirs);
                    assert_eq!((format!("{got:?}"), names(&table), ours.take()), (format!("{wanted:?}"), names(&plain), theirs.take()));
                }
            }
        }
    };
}

twins! {
    with_no_code,
    context log: &mut Log;
    initial Ring;
    on End => Over;
    state Ring {
        initial A;
        on Hold => stay;
        state A { on Next => B; on Back => C; }
        state B { on Next => C; on Back => Ring; on Hold => B; }
        state C { on Next => A; }
    }
    final state Over;
}

twins! {
    with_a_little_code,
    context log: &mut Log;
    initial Ring;
    on End => Over;
    state Ring {
        initial A;
        on Hold => stay;
        state A { on Next => B; on Back if log.flag => C; }
        state B { on Next => C; on Back => Ring; on Hold if log.flag do { log.say("held"); } => B; }
        state C { on Next => A; on Back => D; }
        state D { enter { log.say("+D"); } always if log.flag => B; on Next => A; }
    }
    final state Over;
}
