//! A user's program. `check` builds it against the packaged crates, and against a git URL.

use core::time::Duration;
use fsm_core::engine::Engine;

fsm_core::state_machine! {
    #[fsm(serde, typestate)]
    machine Kettle {
        let boils: u32 = 0;
        events { Heat(u64), Lift }
        never Boiling && Lifted;
        initial Plugged;
        parallel state Plugged {
            state Base { initial Seated; state Seated { on Lift => Lifted; } state Lifted; }
            state Element {
                initial Cold;
                state Cold {
                    on Heat(s)
                        if let Some(seconds) = s.checked_add(1)
                            && is_in!(Seated)
                        => Boiling { seconds };
                }
                state Boiling {
                    let seconds: u64;
                    after Duration::from_secs(*seconds) do { *boils += u32::from(seconds > 0); }
                        => Cold;
                    on Lift => Cold;
                }
            }
        }
    }
}

fn main() {
    let mut engine = Engine::new();
    let id = engine.register(Kettle::new());
    assert!(engine.send(id, KettleEvent::Heat(1), &mut ()).unwrap().is_handled());
    engine.tick(Duration::from_secs(2), &mut ());
    assert_eq!(engine.get(id).unwrap().boils, 1);
    assert!(engine.send(id, KettleEvent::Lift, &mut ()).unwrap().is_handled());
    assert!(Kettle::CHART.paths().unwrap().to_states.iter().all(|(_, path)| path.is_some()));
    println!("the kettle boiled");
}
