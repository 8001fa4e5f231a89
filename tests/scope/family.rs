//! Outputs and children, in a crate of their own and used from another.

use crate::other::family::plain::{PartEvent as ForeignEvent, Whole as Foreign};

macro_rules! family {
    ($($async:ident)?) => {
        crate::state_machine! {
            #[fsm(serde, typestate)]
            #[derive(Clone, Debug)]
            pub $($async)? machine Part<T: ::core::marker::Copy> {
                context count: &mut u32;
                error: ();
                pub let value: T;
                #[derive(Clone, Debug)]
                events { Poke, End { out: u8 } }
                outputs<'a> { Seen(&'a T), Named { size: u8 } }
                initial On;
                state On {
                    defer Poke if *count > 99;
                    on Poke do { *count += 1; emit!(Seen(value)); }
                    on End { out } => Off { size: out };
                    after 1s => Off { size: 0 };
                }
                final state Off { let size: u8; enter { emit!(Named { size: *size }); } }
            }

            #[fsm(serde)]
            #[derive(Clone, Debug)]
            pub $($async)? machine Whole {
                context count: &mut u32;
                error: ();
                let spare: u32 = 0;
                events: PartEvent;
                outputs: u8;
                trace(_step) { *count += 1; }
                pub child many[id: u8; 2]: Part<u8> with spare emits { Seen(value) => emit!(*value + id), Named { .. } => {} }
                child more[id: u8]: Part<u8> emits { _ => {} }
                on many[id].done(Off { size: 1.. }) do { let _ = start!(more[id], id); }
                initial Outer;
                #[fsm(allow(unhandled_entry))]
                state Outer {
                    child one: Part<u8>(1) emits { Seen(_) => raise!(PartEvent::End { out: 1 }), Named { size } => emit!(size) }
                    enter { start!(many[0], 2).map_err(|_| ())?; }
                    forward _ to one;
                    on done(Last { size }) if *size > 0 do { send!(many[..], PartEvent::End { out: size }); stop!(more[1]); } => Over;
                    initial First;
                    state First { on one.done(Off { size }) => Last { size }; }
                    final state Last { let size: u8; }
                }
                final state Over;
            }
        }
    };
}

/// Without `async`.
pub mod plain {
    family!();
}

/// With it, and without the prelude.
#[no_implicit_prelude]
pub mod waiting {
    family!(async);
}

crate::state_machine! {
    pub machine Borrower {
        context count: &mut u32;
        error: ();
        outputs: u8;
        initial On;
        state On {
            child whole: Foreign emits { number => emit!(number) }
            update { send!(whole, ForeignEvent::Poke); }
            on whole.done(Over) => Off;
        }
        final state Off;
    }
}

#[test]
fn a_child_may_come_from_another_crate() {
    let (count, mut sum) = (&mut 0, 0);
    let out = &mut crate::sink(|number: u8| sum += number);
    let mut borrower = Borrower::new(count, out).unwrap();
    borrower.update(core::time::Duration::ZERO, count, out).unwrap();
    assert_eq!((borrower.is_finished(), sum), (true, 1));
}
