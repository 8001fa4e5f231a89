//! An engine with a sink, and machines with and without outputs in it.

use crate::ms;
use core::ops::ControlFlow;
use fsm_core::dynamic::Graph;
use fsm_core::engine::{Clock, Engine, EngineSink, Labelled, MachineId};
use fsm_core::{Reactive, Update, state_machine};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

#[derive(Clone)]
struct Poke;

state_machine! {
    machine Bell {
        context volume: &u32;
        events: Poke;
        outputs: u32;
        initial On;
        state On {
            on _ do { emit!(0); }
            every 10ms do { emit!(*volume); }
        }
    }

    machine Fuse {
        initial Lit;
        state Lit { after 10ms => Spent; }
        final state Spent;
    }
}

type Outputs = Vec<(MachineId, u32)>;

#[test]
fn one_engine_holds_machines_with_and_without_outputs() {
    type Out = Labelled<Outputs>;
    let mut engine: Engine<Box<dyn Reactive<Poke, u32, Out>>, Out> = Engine::with_sink(Vec::new());
    let mut graph = Graph::new();
    graph.add_state("Louder", |_, volume: &mut u32| *volume += 1).unwrap();

    let volume = &mut 1;
    let first = engine.register_with(|out| Box::new(Bell::new(volume, out)));
    let fuse = engine.register(Box::new(Fuse::new()));
    engine.register(Box::new(graph));
    let last = engine.register_with(|out| Box::new(Bell::new(volume, out)));
    assert_eq!(engine.broadcast(&Poke, volume), 2);
    engine.tick(ms(10), volume);
    assert_eq!(*engine.sink(), [(first, 0), (last, 0), (first, 1), (last, 2)]);
    assert_eq!(Vec::from_iter(engine.drain_finished().map(|(id, _)| id)), [fuse]);
}

#[test]
fn generic_code_drives_an_engine_with_or_without_a_sink() {
    fn wait<M: Update<u32, S>, S: EngineSink>(engine: &mut Engine<M, S>) {
        engine.tick(ms(10), &mut 7);
    }
    let (mut bells, mut fuses) = (Engine::with_sink(Outputs::new()), Engine::new());
    let bell = bells.register_with(|out| Bell::new(&7, out));
    fuses.register(Fuse::new());
    wait(&mut bells);
    wait(&mut fuses);
    assert_eq!(*bells.sink(), [(bell, 7)]);
    assert_eq!(fuses.drain_finished().count(), 1);
}

#[test]
fn a_shared_tick_and_the_loop_deliver_outputs() {
    let mut engine = Engine::with_sink(Outputs::new());
    let bell = engine.register_with(|out| Bell::new(&1, out));
    engine.tick_shared(ms(19), &2);
    assert_eq!(engine.sink_mut().pop(), Some((bell, 2)));
    let heard = engine
        .run(Clock::new(ms(1)), &mut 3, |engine, _| ControlFlow::Break(engine.sink_mut().pop()));
    assert_eq!(heard, Some((bell, 3)));
}

#[test]
fn outputs_keep_their_ids_after_a_removal_and_cost_no_allocation() {
    let mut engine = Engine::with_sink(Outputs::with_capacity(200));
    let ids = Vec::from_iter((0..200).map(|_| engine.register_with(|out| Bell::new(&1, out))));
    engine.unregister(ids[3]);
    let counted = allocation_counter::measure(|| engine.tick(ms(10), &mut 1));
    assert_eq!(counted.count_total, 0);
    assert_eq!(*engine.sink(), Vec::from_iter(engine.ids().iter().map(|&id| (id, 1))));
}

#[test]
fn a_constructor_that_panics_leaves_no_machine() {
    let mut engine = Engine::with_sink(Outputs::new());
    let register = AssertUnwindSafe(|| {
        engine.register_with(|out| {
            out.extend([1]);
            resume_unwind(Box::new(()))
        })
    });
    assert!(catch_unwind(register).is_err());
    let (failed, _) = engine.sink()[0];
    let fuse = engine.register(Fuse::new());
    assert_eq!((engine.contains(failed), engine.ids()), (false, &[fuse][..]));
}
