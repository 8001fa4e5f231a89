//! Outputs and children in the chart, the engine and snapshots.

use crate::ms;
use fsm_core::chart::{Call, Trigger};
use fsm_core::engine::{Engine, Labelled, MachineId, Undelivered};
use fsm_core::{Outcome, Update, sink, state_machine};
use serde_json::json;

state_machine! {
    #[fsm(serde)]
    #[derive(Clone, Debug, PartialEq)]
    machine Egg {
        let millis: u64;
        events: KitchenEvent;
        outputs { Ring }
        initial Boiling;
        state Boiling {
            after ms(*millis) do { emit!(Ring); } => Ready;
            on KitchenEvent::Drop => Broken;
        }
        final state Ready;
        final state Broken;
    }

    #[fsm(serde)]
    #[derive(Clone, Debug, PartialEq)]
    machine Kitchen {
        #[derive(Clone, Debug, PartialEq)]
        events { Boil(u8), Drop }
        #[derive(Debug, PartialEq)]
        outputs { Open, Rang(u8) }
        child pots[pot: u8; 2]: Egg emits { Ring => emit!(Rang(pot)) }
        child extra[pot: u8]: Egg emits { Ring => {} }
        defer Boil if pots.is_full();
        on Boil(pot)
            do { let _ = (start!(pots[pot], 10 * u64::from(pot)), start!(extra[pot], 500)); }
        initial Serving;
        state Serving {
            child own: Egg(1000) emits { Ring => emit!(Rang(0)) }
            enter { emit!(Open); }
            forward Drop to own;
            on own.done(Ready) => Closed;
        }
        final state Closed;
    }
}

use KitchenEvent::Boil;
use KitchenOutput::{Open, Rang};

#[test]
fn the_chart_lists_outputs_and_children_with_their_charts() {
    let chart = Kitchen::CHART;
    assert_eq!(chart.outputs(), ["Open", "Rang"]);
    let children = chart
        .child_machines()
        .map(|child| (child.name(), child.state(), child.key(), child.chart().outputs()));
    assert_eq!(
        Vec::from_iter(children),
        [
            ("pots", None, Some("pot: u8; 2"), &["Ring"][..]),
            ("extra", None, Some("pot: u8"), &["Ring"]),
            ("own", Some("Serving"), None, &["Ring"])
        ]
    );
    assert_eq!(
        Vec::from_iter(
            chart.transitions()[1..]
                .iter()
                .map(|transition| (transition.trigger(), transition.child()))
        ),
        [
            (Trigger::Forward("Drop"), Some("own")),
            (Trigger::ChildDone("own.done(Ready)"), Some("own"))
        ]
    );
    let diagram = chart.graphviz().to_string();
    for line in [
        r"any state\nchild pots[pot: u8; 2]: Egg\nchild extra[pot: u8]: Egg\nBoil(pot) / stay\nBoil [pots.is_full()] / defer",
        r"Serving\nchild own: Egg\nDrop / forward to own",
        " own.done(Ready) ",
    ] {
        assert!(diagram.contains(line), "{diagram}");
    }
}

#[test]
fn a_path_says_what_it_assumes_of_a_child() {
    let paths = Kitchen::CHART.paths().unwrap();
    let forwarding = paths.to_transitions[1].1.as_ref().unwrap();
    assert_eq!(
        (forwarding[1].call, &forwarding[1].assumes[..]),
        (Call::Event("Drop"), &["`own` takes it".to_owned()][..])
    );
    let closing = paths.to_states[1].1.as_ref().unwrap();
    assert_eq!(closing.last().unwrap().assumes, ["`own` finishes", "`on own.done(Ready)` matches"]);
}

#[test]
fn the_engine_tells_whose_output_it_is() {
    let mut engine = Engine::with_sink(Vec::new());
    let [a, b] = [(); 2].map(|()| engine.register_with(Kitchen::new));
    assert_eq!(engine.send(b, Boil(1), &mut ()), Ok(Outcome::Stayed));
    engine.broadcast_with(&Boil(2), &mut (), |_, outcome| assert!(outcome.is_handled()));
    assert_eq!(engine.next_timeout(), Some(ms(10)));
    engine.tick(ms(20), &mut ());
    engine.reset(a, &mut ());
    assert_eq!(
        *engine.sink(),
        [(a, Open), (b, Open), (a, Rang(2)), (b, Rang(1)), (b, Rang(2)), (a, Open)]
    );

    engine.pause(a);
    assert_eq!(engine.send(a, Boil(1), &mut ()), Err(Undelivered::Paused(Boil(1))));
    assert_eq!(engine.next_timeout(), Some(ms(480)));
    engine.pause(b);
    assert_eq!(engine.next_timeout(), None);
}

#[test]
fn the_engine_takes_errors_borrowed_outputs_and_a_mix() {
    state_machine! {
        machine Talker {
            error: u8;
            let name: String;
            outputs<'a> { Said(&'a str) }
            initial On;
            state On {
                enter {
                    emit!(Said(name));
                    if name.is_empty() {
                        Err(1)?;
                    }
                }
                update { emit!(Said(name)); Err(2)?; }
            }
        }
    }
    let (heard, mut errors) = (std::cell::RefCell::new(Vec::new()), Vec::new());
    let out = sink(|(id, TalkerOutput::Said(text)): (MachineId, TalkerOutput<'_>)| {
        heard.borrow_mut().push((id, text.len()))
    });
    let mut engine = Engine::with_sink(out);
    assert_eq!(engine.try_register_with(|out| Talker::new(String::new(), out)), Err(1));
    let id = engine.try_register_with(|out| Talker::new("abc".into(), out)).unwrap();
    engine.try_tick(ms(1), &mut (), |id, error| errors.push((id, error)));
    let heard = heard.take();
    assert_eq!(
        (&heard[1..], errors, engine.contains(heard[0].0)),
        (&[(id, 3); 2][..], vec![(id, 2)], false)
    );

    type Outputs = Vec<(MachineId, KitchenOutput)>;
    let mut mix = Engine::<Box<dyn Update<(), Labelled<Outputs>>>, _>::with_sink(Outputs::new());
    let id = mix.register_with(|out| Box::new(Kitchen::new(out)));
    mix.tick(ms(1000), &mut ());
    assert_eq!(*mix.sink(), [(id, Open), (id, Rang(0))]);
}

#[test]
fn an_engine_that_skips_idle_parents_equals_a_plain_loop() {
    for seed in 0..10 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let (mut engine, mut theirs) = (Engine::with_sink(Vec::new()), Vec::new());
        let mut plain = Vec::from_iter((0..5).map(|_| {
            let id = engine.register_with(Kitchen::new);
            (id, Kitchen::new(&mut sink(|output| theirs.push((id, output)))))
        }));
        for _ in 0..400 {
            let (dt, event, (id, kitchen)) =
                (ms(rng.u64(..8)), Boil(rng.u8(1..9)), &mut plain[rng.usize(..5)]);
            if rng.u8(..5) == 0 {
                let outcome =
                    kitchen.handle(event.clone(), &mut sink(|output| theirs.push((*id, output))));
                assert_eq!(engine.send(*id, event, &mut ()), Ok(outcome));
            } else if rng.u8(..20) == 0 {
                assert_eq!(engine.get(*id), Some(&*kitchen));
            }
            engine.tick(dt, &mut ());
            for (id, kitchen) in &mut plain {
                kitchen.update(dt, &mut sink(|output| theirs.push((*id, output))));
            }
            assert_eq!(
                engine.next_timeout(),
                plain.iter().filter_map(|(_, machine)| machine.next_timeout()).min()
            );
        }
        assert!(*engine.sink() == theirs && engine.sink().len() > 30);
    }
}

fn busy_kitchen() -> Kitchen {
    let out = &mut Vec::new();
    let mut kitchen = Kitchen::new(out);
    assert!([2, 1, 3].map(|pot| kitchen.handle(Boil(pot), out).is_handled()) == [true; 3]);
    kitchen.advance(ms(4), out);
    kitchen
}

#[test]
fn a_snapshot_holds_the_children_with_their_time_left() {
    let older = serde_json::from_str::<Kitchen>(include_str!("stored/kitchen-v2.json"));
    assert_eq!(older.unwrap(), busy_kitchen());
    let stored = include_str!("stored/kitchen-v3.json");
    assert_eq!(
        serde_json::to_value(busy_kitchen()).unwrap(),
        serde_json::from_str::<serde_json::Value>(stored).unwrap()
    );
    for format in crate::formats::FORMATS {
        let mut kitchen: Kitchen = format.open(&format.save(&busy_kitchen()).unwrap()).unwrap();
        assert_eq!(kitchen, busy_kitchen());
        let mut out = Vec::new();
        kitchen.advance(ms(36), &mut out);
        assert_eq!(out, [Rang(1), Rang(2), Rang(3)]);
        assert_eq!(kitchen.handle(KitchenEvent::Drop, &mut out), Outcome::Transitioned);
    }
}

#[test]
fn a_snapshot_whose_children_do_not_fit_is_an_error() {
    let stored = serde_json::to_value(busy_kitchen()).unwrap();
    let pots = &stored["fields"]["pots"];
    let third = json!({ "key": 9, "machine": pots[0]["machine"] });
    let opened = |key: &str, value: Option<serde_json::Value>| {
        let mut snapshot = stored.clone();
        let fields = snapshot["fields"].as_object_mut().unwrap();
        fields.remove(key);
        fields.extend(value.map(|value| (key.to_owned(), value)));
        serde_json::from_value::<Kitchen>(snapshot).map_err(|error| error.to_string())
    };
    for (key, value) in
        [("pots", json!([pots[0], pots[1], third])), ("extra", json!([third, third]))]
    {
        assert!(opened(key, Some(value)).unwrap_err().contains("no room for another `Egg`"));
    }
    // A child that is newer than the snapshot: those by key start empty, but one alone needs a start.
    assert!(opened("pots", None).unwrap().pots.is_empty());
    assert!(opened("Serving.own", None).unwrap_err().contains("lacks `Serving.own`"));
}

#[test]
fn children_are_saved_with_the_right_time_or_not_at_all_after_a_call_was_cut() {
    for was_looked_at in [false, true] {
        let mut kitchen = busy_kitchen();
        if was_looked_at {
            assert_eq!(kitchen.extra.get(&1).unwrap().next_timeout(), Some(ms(496)));
        }
        let out = &mut sink(|_: KitchenOutput| std::panic::resume_unwind(Box::new(())));
        let cut = std::panic::AssertUnwindSafe(|| kitchen.advance(ms(6), out));
        assert!(std::panic::catch_unwind(cut).is_err());
        // If nobody has looked, the earlier call's update is still to come, and serves for both.
        if was_looked_at {
            let refusal = serde_json::to_string(&kitchen).unwrap_err().to_string();
            assert!(refusal.contains("`advance` by zero"));
            kitchen.advance(ms(0), &mut Vec::new());
        }
        let restored: Kitchen =
            serde_json::from_str(&serde_json::to_string(&kitchen).unwrap()).unwrap();
        assert_eq!(restored.extra.get(&1).unwrap().next_timeout(), Some(ms(490)));
    }
}
