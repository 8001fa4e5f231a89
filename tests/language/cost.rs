//! What a machine costs in bytes and allocations.

use crate::ms;
use core::fmt::Write;
use fsm_core::state_machine;

#[test]
fn a_machine_without_data_is_one_byte() {
    state_machine! {
        machine Flat {
            events { Go }
            initial A;
            state A { enter { raise!(Go); } on Go => B; }
            state B { always if true => C; }
            final state C;
        }
        machine Nested {
            events { Go }
            initial A;
            state A { initial A1; state A1 { on Go => A2; } state A2 { on Go => B; } }
            state B { initial B1; state B1 { on Go => B2; } state B2 { on Go => A; } }
        }
    }
    assert!(Flat::new().is_finished() && Nested::new().handle(NestedEvent::Go).is_handled());
    assert_eq!((size_of::<Flat>(), size_of::<Nested>()), (1, 1));
}

#[test]
fn timers_and_children_are_as_small_as_by_hand() {
    state_machine! {
        machine Button {
            events { Edge }
            initial Up;
            state Up { on Edge => Falling; }
            state Falling { on Edge => Up; after 4s => Down; }
            state Down { on Edge => Up; }
        }
        machine Lease { initial Held; state Held { after 1000000h => Held; } }
        machine Panel { pub child button: Button; initial On; state On; }
    }
    assert_eq!(Lease::new().next_timeout(), Some(ms(3_600_000_000_000)));
    assert!(Button::new().handle(ButtonEvent::Edge).is_handled());
    assert!(Panel::new().button.is_in(ButtonStateId::Up));
    assert_eq!([size_of::<Button>(), size_of::<Lease>(), size_of::<Panel>()], [8, 12, 8]);
}

/// Counts what is written to it.
struct Length(usize);

impl Write for Length {
    fn write_str(&mut self, text: &str) -> core::fmt::Result {
        self.0 += text.len();
        Ok(())
    }
}

state_machine! {
    #[fsm(serde)]
    machine Everything {
        context out: &mut Length;
        error: core::fmt::Error;
        let rounds: u32 = 0;
        events { Go(u8), Job(u8), Ping, Away }
        trace(step) { write!(out, "{step}").unwrap(); }
        initial Both;
        state Gone { after 1ms => Back; }
        parallel state Both {
            let token: [u8; 4] = [0; 4];
            deep history Back;
            on Away do { *rounds += u32::from(token[0]); } => Gone;
            on done do { *rounds += 1; } => Both;
            state L {
                initial L1;
                state L1 { defer Job; on Go(n) if n > 0 do { raise!(Ping); } => L2; }
                state L2 {
                    on Job(n) try { write!(out, "{n}")?; } => match n { 0 => stay, _ => L3 }
                }
                final state L3;
            }
            state R {
                initial R1;
                state R1 { update { token[1] = 1; } on Go(_) => R2; }
                state R2 { on Ping => R3; }
                state R3 { on update => R4; }
                state R4 { always if is_in!(L3) => R5; }
                final state R5;
            }
        }
    }
}

#[test]
fn nothing_allocates_with_every_feature_in_use() {
    use EverythingEvent::*;
    assert_eq!(
        allocation_counter::measure(|| drop(std::hint::black_box(Box::new(1)))).count_total,
        1
    );
    let counted = allocation_counter::measure(|| {
        let out = &mut Length(0);
        let mut machine = Everything::new(out).unwrap();
        machine.update(ms(1), out).unwrap();
        assert!(machine.handle(Job(1), out).unwrap().is_handled());
        let buffer = &mut [0; 200];
        machine = postcard::from_bytes(postcard::to_slice(&machine, buffer).unwrap()).unwrap();
        for event in [Go(1), Away] {
            assert!(machine.handle(event, out).unwrap().is_handled());
        }
        machine.update(ms(1), out).unwrap();
        assert_eq!(machine.rounds, 1);

        let chart = Everything::CHART;
        write!(out, "{}{}", chart.mermaid().highlight(&machine), chart.graphviz()).unwrap();
        assert_eq!(chart.events_for(&machine).count(), 2);
        machine.reset(out).unwrap();
        machine.stop(out).unwrap();
    });
    assert_eq!(counted.count_total, 0);
}
