//! Cloning and saving an engine.

use crate::ms;
use fsm_core::engine::{Engine, Labelled, MachineId};
use fsm_core::state_machine;
use serde_json::{Value, json};
use std::panic::{AssertUnwindSafe, catch_unwind};

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    #[fsm(serde)]
    machine Bell {
        let pace: u64;
        events { Hush }
        outputs: u64;
        initial Ringing;
        state Ringing {
            every ring = ms(*pace) do { emit!(*pace); }
            on Hush => Hushed;
        }
        state Hushed { after rest = 70ms => Ringing; }
    }
}

type Bells = Engine<Bell, Labelled<Vec<(MachineId, u64)>>>;

/// One random call. The engines that get the same number must stay alike.
fn act(engine: &mut Bells, ids: &[MachineId], seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let id = ids[rng.usize(..ids.len())];
    match rng.u8(..20) {
        0 => drop(engine.unregister(id)),
        1 => drop(engine.pause(id)),
        2..4 => drop(engine.resume(id)),
        4..8 => drop(engine.send(id, BellEvent::Hush, &mut ())),
        _ => engine.tick(ms(rng.u64(..30)), &mut ()),
    }
}

fn copies(engine: &Bells) -> [Bells; 5] {
    [
        engine.clone(),
        serde_json::from_value(serde_json::to_value(engine).unwrap()).unwrap(),
        postcard::from_bytes(&postcard::to_allocvec(engine).unwrap()).unwrap(),
        rmp_serde::from_slice(&rmp_serde::to_vec(engine).unwrap()).unwrap(),
        toml::from_str(&toml::to_string(engine).unwrap()).unwrap(),
    ]
}

#[test]
fn a_copy_goes_on_as_the_original_does() {
    for seed in 0..10 {
        let mut engine = Bells::with_sink(Vec::new());
        let ids: Vec<_> =
            (0..80).map(|pace| engine.register_with(|out| Bell::new(20 + pace * 7, out))).collect();
        (0..100).for_each(|step| act(&mut engine, &ids, seed * 1000 + step));
        let mut copies = copies(&engine);
        for engine in copies.iter_mut().chain([&mut engine]) {
            (0..10).for_each(|_| _ = engine.register_with(|out| Bell::new(50, out)));
            (100..300).for_each(|step| act(engine, &ids, seed * 1000 + step));
        }
        for copy in &copies {
            assert_eq!(copy.sink(), engine.sink(), "seed {seed}");
            assert!(copy.iter().eq(engine.iter()), "seed {seed}");
            assert!(ids.iter().all(|&id| copy.is_paused(id) == engine.is_paused(id)));
        }
        let next = engine.register_with(|out| Bell::new(1, out));
        assert!(!ids.contains(&next));
        assert_eq!(copies.map(|mut copy| copy.register_with(|out| Bell::new(1, out))), [next; 5]);
    }
}

fn stored() -> Value {
    serde_json::from_str(include_str!("stored/engine-v1.json")).unwrap()
}

#[test]
fn the_first_format_opens() {
    let engine: Bells = serde_json::from_value(stored()).unwrap();
    let bells =
        engine.iter().map(|(id, bell)| (bell.pace, engine.is_paused(id), bell.next_timeout()));
    assert_eq!(Vec::from_iter(bells), [(30, false, Some(ms(5))), (20, true, Some(ms(20)))]);
    let removed = engine.sink()[0].0;
    assert_eq!((engine.sink()[0].1, engine.contains(removed)), (10, false));
}

#[test]
fn a_save_that_cannot_be_opened_whole_is_refused() {
    let problem = |pointer: &str, value: Value| {
        let mut saved = stored();
        *saved.pointer_mut(pointer).unwrap() = value;
        serde_json::from_value::<Bells>(saved).unwrap_err().to_string()
    };
    assert!(problem("/format", json!(2)).contains("saved in format 2"));
    assert!(problem("/machines", json!([])).contains("don't match"));
    assert!(problem("/machines", json!([stored()["machines"][0]])).contains("don't match"));
    assert!(
        problem("/machines/0/id", stored()["machines"][1]["id"].clone()).contains("don't match")
    );
    let without_sink = serde_json::from_value::<Engine<Bell>>(stored()).unwrap_err();
    assert!(without_sink.to_string().contains("saved with a sink"));
}

#[test]
fn an_engine_may_gain_a_sink() {
    let mut engine = Engine::new();
    let id = engine.register(Bell::new(10, &mut Vec::new()));
    let mut loaded: Bells = toml::from_str(&toml::to_string(&engine).unwrap()).unwrap();
    loaded.tick(ms(10), &mut ());
    assert_eq!(*loaded.sink(), [(id, 10)]);
}

#[test]
fn a_clone_that_panics_loses_no_sleeping_machine() {
    struct Unique;
    impl Clone for Unique {
        fn clone(&self) -> Self {
            panic!("there is only one")
        }
    }
    state_machine! {
        #[derive(Clone)]
        machine Keeper { let _kept: Unique; initial On; state On { after 10ms => On; } }
    }
    let mut engine = Engine::new();
    let id = engine.register(Keeper::new(Unique));
    engine.tick(ms(3), &mut ());
    assert!(catch_unwind(AssertUnwindSafe(|| engine.clone())).is_err());
    assert_eq!(engine.get(id).unwrap().next_timeout(), Some(ms(7)));
}
