//! `pause while`

use crate::{Log, ms, names};
use fsm_core::{Outcome, Status, state_machine};

state_machine! {
    #[fsm(serde)]
    machine Fuse {
        events { Damp }
        outputs { Spark }
        initial Burning;
        state Burning {
            every 11ms do { emit!(Spark); }
            after end = 40ms => Spent;
            on Damp do { restart!(end); }
        }
        final state Spent;
    }

    #[fsm(serde, can)]
    machine Player {
        context log: &mut Log;
        #[derive(Clone, Copy, Debug, PartialEq)]
        events { Jump, Throw, Land, Hit, Recover, Die }
        initial Alive;
        parallel state Alive {
            on Die => Dead;
            state Body {
                pause while Stunned;
                let frames: u32 = 0;
                exit { log.say("exit Body"); }
                every 25ms do { log.say("breath"); }
                initial Ground;
                state Ground {
                    enter { log.say(format!("ground after {frames} frames")); }
                    on Jump => Air;
                    on Throw => Throwing;
                }
                state Air {
                    defer Throw;
                    update { *frames += 1; }
                    pub after airtime = 30ms => Ground;
                    on Land do { log.say(format!("{:?} early", left!(airtime))); } => Ground;
                    always if *frames == 20 do { *frames += 1; } => Ground;
                }
                state Throwing {
                    child fuse: Fuse emits { Spark => {} }
                    on Jump do { send!(fuse, FuseEvent::Damp); }
                    on fuse.done do { log.say("bang"); } => Ground;
                }
            }
            state Nerves {
                initial Free;
                state Free { on Hit => Stunned; }
                state Stunned { on Recover => Free; }
            }
        }
        final state Dead;
    }
}

use PlayerEvent::*;

fn after(events: &[PlayerEvent], log: &mut Log) -> Player {
    let mut player = Player::new(log);
    events.iter().for_each(|&event| assert!(player.handle(event, log).is_handled()));
    log.take();
    player
}

fn reopened(player: &Player) -> Player {
    serde_json::from_value(serde_json::json!(player)).unwrap()
}

#[test]
fn a_state_that_is_paused_at_any_point_for_any_time_then_does_what_it_would_have() {
    const CALLS: usize = 40;
    let play = |seed: u64, pause: Option<(usize, u64)>| {
        let (mut random, log) = (fastrand::Rng::with_seed(seed), &mut Log::default());
        let mut player = Player::new(log);
        for call in 0..CALLS {
            if let Some((_, millis)) = pause.filter(|&(at, _)| at == call) {
                assert!(player.handle(Hit, log).is_handled());
                player.update(ms(millis), log);
                player = reopened(&player);
                assert_eq!(player.handle(Land, log), Outcome::Unhandled(Land));
                player.advance(ms(millis), log);
                assert!(player.handle(Recover, log).is_handled());
            }
            match random.choice([Some(Jump), Some(Throw), Some(Land), None, None, None]).unwrap() {
                Some(event) => {
                    let outcome = player.handle(event, log);
                    log.say(format!("{outcome:?}"));
                }
                None => player.update(ms(random.u64(..20)), log),
            }
            log.say(format!("{} {:?}", names(&player), player.next_timeout()));
        }
        log.take()
    };
    for seed in 0..10 {
        let unpaused = play(seed, None);
        for pause in (0..CALLS).flat_map(|at| [0, 1, 30, 86_400_000].map(|millis| (at, millis))) {
            assert_eq!(play(seed, Some(pause)), unpaused, "seed {seed}, pause {pause:?}");
        }
    }
}

#[test]
fn a_paused_state_keeps_its_time_and_needs_no_wake_up() {
    let log = &mut Log::default();
    let mut player = after(&[Jump], log);
    player.advance(ms(10), log);
    assert!(!player.is_idle() && player.can(&Land, log));
    assert!(player.handle(Hit, log).is_handled());
    player.update(ms(1000), log);
    assert_eq!((player.airtime(), player.next_timeout()), (Some(ms(20)), None));
    assert!(player.is_idle() && !player.can(&Land, log));
    assert_eq!(Vec::from_iter(Player::CHART.events_for(&player)), ["Recover", "Die"]);
}

#[test]
fn its_defers_hold_and_a_transition_further_out_leaves_it() {
    let log = &mut Log::default();
    let mut player = after(&[Jump, Hit], log);
    assert_eq!(player.handle(Throw, log), Outcome::Deferred);
    assert_eq!(player.handle(Die, log), Outcome::Transitioned);
    assert_eq!(log.take(), "exit Body");
}

#[test]
fn a_deferred_event_waits_for_the_paused_state_that_takes_it() {
    state_machine! {
        machine Desk {
            events { Job, Ready, Resume }
            initial Open;
            parallel state Open {
                state Clerk {
                    pause while Lunch;
                    initial Busy;
                    state Busy { defer Job; on Ready => Free; }
                    state Free { on Job => Busy; }
                }
                state Clock {
                    initial Morning;
                    state Morning { on Ready => Lunch; }
                    state Lunch { on Resume => Morning; }
                }
            }
        }
    }
    let mut desk = Desk::new();
    for event in [DeskEvent::Job, DeskEvent::Ready, DeskEvent::Resume] {
        assert!(desk.handle(event).is_handled());
    }
    assert_eq!(names(&desk), "Open Clerk Busy Clock Morning");
}

#[test]
fn an_engine_passes_over_a_paused_machine_and_owes_it_no_time() {
    let (log, mut engine) = (&mut Log::default(), fsm_core::engine::Engine::new());
    let id = engine.register(after(&[Jump, Hit], log));
    (0..100).for_each(|_| engine.tick(ms(16), log));
    assert!(engine.send(id, Recover, log).unwrap().is_handled());
    engine.tick(ms(16), log);
    assert_eq!(engine.get(id).unwrap().airtime(), Some(ms(14)));
}
