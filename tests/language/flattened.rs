//! Small nested charts are flattened, unless they have a `trace`.

use crate::Log;

macro_rules! nested {
    ($name:ident { $($extra:tt)* }) => {
        fsm_core::state_machine! {
            machine $name {
                context log: &mut Log;
                #[derive(Debug)]
                events { Next, Up, Type, Stop }
                $($extra)*
                initial A;
                on Stop do { log.say("stop"); } => B;
                state A {
                    exit { log.say("exit A"); }
                    on Up do { log.say("up"); } => B;
                    on Type => A2;
                    initial A1;
                    state A1 {
                        enter { log.say("enter A1"); }
                        on Next | Up if log.flag => A2;
                        on Next do { log.say("stays"); }
                    }
                    state A2 {
                        enter { log.say("enter A2"); }
                        exit { log.say("exit A2"); }
                        on Next => A1;
                        initial r#Deep;
                        state r#Deep { exit { log.say("exit Deep"); } on Next if log.flag => Deeper; }
                        state Deeper { on Type => stay; on Stop if log.flag => Over; }
                    }
                }
                state B { enter { log.say("enter B"); } on Next | Up => A; }
                final state Over;
            }
        }
    };
}

nested!(Flat {});
nested!(Traced { trace(_step) {} });

#[test]
fn a_flattened_chart_does_what_the_nested_one_does() {
    macro_rules! run {
        ($machine:ident, $event:ident, $seed:expr) => {{
            let (mut rng, log) = (fastrand::Rng::with_seed($seed), &mut Log::default());
            let mut machine = $machine::new(log);
            Vec::from_iter((0..40).map(|_| {
                log.flag = rng.bool();
                let events = [$event::Next, $event::Up, $event::Type, $event::Stop];
                let outcome = format!("{:?}", machine.handle(rng.choice(events).unwrap(), log));
                (outcome, format!("{:?}", machine.active()), log.take())
            }))
        }};
    }
    for seed in 0..100 {
        assert_eq!(run!(Flat, FlatEvent, seed), run!(Traced, TracedEvent, seed), "seed {seed}");
    }
}
