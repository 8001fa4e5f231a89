//! Generic machines, unusual contexts, attributes and `cfg`.

use crate::{ms, names};
use core::fmt::Write;
use fsm_core::{Handle, Update, state_machine};

#[test]
fn each_type_takes_the_parameters_that_it_needs() {
    state_machine! {
        #[derive(Debug)]
        machine Batch<'m, T: Clone, I, F, const N: usize = 2>
            where I: Iterator<Item = T>, F: Fn(T) -> bool {
                let label: &'m str;
                let keep: F;
                events<'e> { Load(I), Peek(&'e mut Option<T>), Done }
                initial Empty;
                state Empty { on Load(items) => Loaded { items }; }
                state Loaded {
                    let items: I;
                    on Done => Empty;
                    initial Reading;
                    state Reading {
                        let seen: [bool; N] = [false; N];
                        on Peek(slot) do {
                            *slot = items.find(|item| keep(item.clone()));
                            seen[0] = !label.is_empty();
                        }
                    }
                }
            }
    }
    type Items = core::ops::Range<u8>;
    let mut batch: Batch<'_, u8, Items, _> = Batch::new("odd", |n| n % 2 == 1);
    let mut slot = None;
    let events: [BatchEvent<'_, u8, Items>; 2] =
        [BatchEvent::Load(0..9), BatchEvent::Peek(&mut slot)];
    events.into_iter().for_each(|event| assert!(batch.handle(event).is_handled()));
    let state: &BatchState<u8, Items, 2> = batch.state();
    let BatchState::Loaded { state, .. } = state else { panic!() };
    let BatchLoadedState::<2>::Reading { seen } = state;
    assert_eq!((slot, seen), (Some(1), &[true, false]));
    assert!(batch.handle(BatchEvent::Done).is_handled());
}

#[test]
fn the_context_may_be_a_parameter_a_trait_object_or_borrow() {
    struct Frame<'a, 'b>(&'a mut String, &'b str);
    state_machine! {
        machine ByParameter<W: Write + ?Sized> {
            context out: &mut W;
            initial A;
            state A { update { out.write_str("parameter ").unwrap(); } }
        }
        machine ByObject {
            context out: &mut dyn Write;
            initial A;
            state A { update { out.write_str("object ").unwrap(); } }
        }
        machine ByFrame {
            context frame: &mut Frame<'_, '_>;
            events { Go }
            initial A;
            state A { on Go do { frame.0.push_str(frame.1); } }
        }
        machine Shared {
            context limits: &[u32];
            initial A;
            state A { on update if limits.len() > 1 => B; }
            final state B;
        }
    }
    let mut text = String::new();
    let mut by_parameter: ByParameter<String> = ByParameter::new(&mut text);
    by_parameter.update(ms(0), &mut text);
    assert_eq!(size_of_val(&by_parameter), 0);
    let mut by_object = ByObject::new(&mut text);
    Update::update(&mut by_object, ms(0), &mut &mut text as &mut dyn Write, &mut ());
    let word = String::from("frame");
    let frame = &mut Frame(&mut text, &word);
    let handler: &mut dyn for<'a, 'b> Handle<ByFrameEvent, Frame<'a, 'b>> =
        &mut ByFrame::new(frame);
    assert!(handler.handle(ByFrameEvent::Go, frame, &mut ()).is_handled());
    assert_eq!(text, "parameter object frame");
    let mut shared = Shared::new(&[]);
    shared.update(ms(0), &[1, 2]);
    assert!(shared.is_finished());
}

#[test]
fn attributes_go_to_what_their_item_becomes() {
    state_machine! {
        #[derive(Clone, Copy, core::fmt::Debug)]
        #[repr(align(8))]
        machine Tagged {
            #[derive(Debug, Default, PartialEq, serde::Serialize)]
            #[repr(u16)]
            states;
            #[derive(Clone, Copy)]
            #[repr(u8)]
            events { Go = 7 }
            initial A;
            #[default]
            #[serde(rename = "first")]
            state A {
                #[allow(unused_variables)]
                on whole @ Go => A;
            }
        }
    }
    let mut tagged = Tagged::new();
    assert!(tagged.handle(TaggedEvent::Go).is_handled());
    assert_eq!((align_of::<Tagged>(), size_of::<TaggedState>(), TaggedEvent::Go as u8), (8, 2, 7));
    assert_eq!(*tagged.state(), TaggedState::default());
    assert_eq!(serde_json::to_string(tagged.state()).unwrap(), "\"first\"");
}

#[test]
fn cfg_works_on_any_item_and_the_checks_see_the_result() {
    #[rustfmt::skip]
    state_machine! {
        #[cfg(not(test))]
        machine Configured { nonsense }

        #[cfg_attr(test, derive(Debug), fsm(queue = 1))]
        machine Configured {
            #[cfg(not(test))]
            context missing: &mut Missing;
            #[cfg(not(test))]
            let absent: Missing;
            #[cfg_attr(all(test, not(miri)), derive(Debug))]
            events { Go(#[cfg(not(test))] Missing, u8), #[cfg(not(test))] Gone }
            #[cfg(test)]
            initial A;
            #[cfg(not(test))]
            initial Ghost;
            #[cfg(not(test))]
            state Ghost { on Gone => A; }
            state A {
                #[cfg(not(test))]
                enter { missing.call(); }
                #[cfg(not(test))]
                on Go(_) => Ghost;
                on Go(n) => match n { #[cfg(not(test))] 1 => Ghost, _ => B }
            }
            #[cfg(test)]
            final state B;
        }
    }
    let mut machine = Configured::new();
    assert_eq!(format!("{:?}", machine.handle(ConfiguredEvent::Go(1))), "Transitioned");
    assert_eq!((names(&machine).as_str(), ConfiguredStateId::ALL.len()), ("B", 2));
    assert_eq!(format!("{machine:?}"), "Configured { state: B }");
}

#[test]
fn a_derive_sees_the_associated_types_in_states_and_in_deferred_events() {
    trait Job {
        type Out;
        type Note<'n>;
    }

    #[derive(Clone, Debug, PartialEq)]
    struct Count;

    impl Job for Count {
        type Out = u8;
        type Note<'n> = char;
    }

    state_machine! {
        #[fsm(typestate, allow(dead_end, unused_event))]
        #[derive(Clone, Debug, PartialEq)]
        machine Retry<J: Job> {
            #[derive(Clone, Debug, PartialEq)]
            events { Got(J::Out), Noted(Vec<J::Note<'static>>) }
            initial Both;
            defer Noted;
            parallel state Both {
                state Work {
                    initial Asking;
                    state Asking { on Got(value) => Holding { value: Some(value) }; }
                    state Outer { state Holding { let value: Option<J::Out>; } }
                }
            }
        }
    }
    let mut retry = Retry::<Count>::new();
    let before = retry.clone();
    assert!(retry.handle(RetryEvent::Got(7)).is_handled());
    assert!(retry.handle(RetryEvent::Noted(vec!['x'])).is_handled());
    assert!(retry != before && format!("{retry:?}").contains("Some(7)"));
}
