//! The engine and its clock.

use crate::ms;
use core::ops::ControlFlow;
use core::sync::atomic::{AtomicU32, Ordering};
use core::time::Duration;
use fsm_core::engine::{Clock, Engine, MachineId, Undelivered};
use fsm_core::{Outcome, Update, state_machine};

type Log = Vec<(u32, &'static str)>;

state_machine! {
    #[derive(Clone, Debug, PartialEq)]
    machine Worker<const LOAD: usize> {
        context log: &mut Log;
        let me: u32;
        let _load: [u8; LOAD] = [0; LOAD];
        #[derive(Clone, Copy, Debug, PartialEq)]
        events { Work, Nap(u64), Watch, Quit }
        initial Waiting;
        on Nap(millis) => Napping { millis };
        state Waiting {
            on Work => Working;
            on Watch => Watching;
            on Quit => Gone;
        }
        state Working {
            update { log.push((*me, "work")); }
            after 40ms => Waiting;
        }
        state Napping {
            let millis: u64;
            defer Work;
            after ms(*millis / 2) do { log.push((*me, "turn")); }
            after ms(*millis) do { log.push((*me, "wake")); } => Waiting;
        }
        state Watching { always if log.len() % 7 == 1 do { log.push((*me, "saw")); } => Waiting; }
        final state Gone;
    }
}

struct Plain<const LOAD: usize> {
    id: MachineId,
    machine: Worker<LOAD>,
    is_paused: bool,
}

fn random_event(rng: &mut fastrand::Rng) -> WorkerEvent {
    use WorkerEvent::*;
    let nap = Nap(rng.u64(..3000));
    rng.choice([Work, nap, nap, nap, nap, Watch, Quit]).unwrap()
}

fn compare_with_a_vec<const LOAD: usize>(seed: u64) {
    let mut rng = fastrand::Rng::with_seed(seed);
    let (mut engine, mut plain, mut ids) = (Engine::new(), Vec::<Plain<LOAD>>::new(), Vec::new());
    let (ours, theirs) = (&mut Log::new(), &mut Log::new());
    let head_start = rng.u32(1..200);
    for me in 0..2500 {
        let id = ids.get(rng.usize(..=ids.len())).copied().unwrap_or_default();
        let place = plain.iter().position(|entry| entry.id == id);
        let (event, action) =
            (random_event(&mut rng), if me < head_start { 0 } else { rng.u32(..1000) });
        match action {
            0..30 => {
                ids.push(engine.register(Worker::new(me, ours)));
                plain.push(Plain {
                    id: ids[ids.len() - 1],
                    machine: Worker::new(me, theirs),
                    is_paused: false,
                });
            }
            30..60 => {
                assert_eq!(engine.unregister(id), place.map(|at| plain.swap_remove(at).machine))
            }
            60..110 => {
                let pauses = rng.bool();
                assert_eq!(
                    if pauses { engine.pause(id) } else { engine.resume(id) },
                    place.is_some()
                );
                place.into_iter().for_each(|at| plain[at].is_paused = pauses);
            }
            110..350 => {
                let expected = match place.map(|at| &mut plain[at]) {
                    None => Err(Undelivered::Gone(event)),
                    Some(entry) if entry.is_paused => Err(Undelivered::Paused(event)),
                    Some(entry) => Ok(entry.machine.handle(event, theirs)),
                };
                assert_eq!(engine.send(id, event, ours), expected);
            }
            350..400 => assert_eq!(engine.get(id), place.map(|at| &plain[at].machine)),
            400..410 => {
                assert_eq!(engine.reset(id, ours), place.map(|at| plain[at].machine.reset(theirs)))
            }
            410..414 if event != WorkerEvent::Quit => {
                let running = plain.iter_mut().filter(|entry| !entry.is_paused);
                let outcomes = running.map(|entry| entry.machine.handle(event, theirs));
                assert_eq!(
                    engine.broadcast(&event, ours),
                    outcomes.filter(Outcome::is_handled).count()
                );
            }
            414..418 => {
                assert!(engine.iter().eq(plain.iter().map(|entry| (entry.id, &entry.machine))))
            }
            418..422 => {
                for (id, machine) in engine.drain_finished() {
                    let at = plain.iter().position(|entry| entry.machine.is_finished()).unwrap();
                    let expected = plain.swap_remove(at);
                    assert_eq!((id, machine), (expected.id, expected.machine));
                }
                assert!(!plain.iter().any(|entry| entry.machine.is_finished()));
            }
            _ => {
                // The longest ticks overflow the engine's own count of time.
                let dt = match action {
                    998 => Duration::from_nanos(u64::MAX / 3),
                    999 => Duration::MAX,
                    _ => ms(rng.u64(..12)),
                };
                engine.tick(dt, ours);
                plain
                    .iter_mut()
                    .filter(|entry| !entry.is_paused)
                    .for_each(|entry| entry.machine.update(dt, theirs));
            }
        }
        assert_eq!(
            (ours.len(), engine.len()),
            (theirs.len(), plain.len()),
            "seed {seed}, step {me}"
        );
    }
    assert_eq!(ours, theirs);
    assert!(engine.iter_mut().eq(plain.iter_mut().map(|entry| (entry.id, &mut entry.machine))));
}

#[test]
fn nobody_can_tell_it_from_a_plain_vec() {
    (0..20).for_each(compare_with_a_vec::<0>);
    // Large machines are boxed.
    (20..30).for_each(compare_with_a_vec::<200>);
}

/// Counts its updates, which a generated machine can't do without being busy.
struct Sleeper {
    updates: u32,
    waited: Duration,
}

impl fsm_core::Status for Sleeper {
    fn is_finished(&self) -> bool {
        false
    }
    fn is_idle(&self) -> bool {
        true
    }
    fn next_timeout(&self) -> Option<Duration> {
        Some(ms(5000) - self.waited)
    }
    fn pass_time(&mut self, dt: Duration) {
        self.waited += dt;
    }
}

impl Update for Sleeper {
    fn update(&mut self, dt: Duration, (): &mut (), _: &mut ()) {
        self.updates += 1;
        self.waited += dt;
    }
    fn reset(&mut self, (): &mut (), _: &mut ()) {}
}

#[test]
fn an_idle_machine_is_skipped_and_still_gets_all_its_time() {
    let mut engine = Engine::new();
    let id = engine.register(Sleeper { updates: 0, waited: Duration::ZERO });
    (0..1000).for_each(|_| engine.tick(ms(1), &mut ()));
    let sleeper = engine.get(id).unwrap();
    assert_eq!((sleeper.updates, sleeper.waited), (0, ms(1000)));
}

#[test]
fn a_panic_keeps_a_ticks_time_from_the_machines_after_it() {
    state_machine! {
        machine Fragile {
            let is_broken: bool;
            initial Starting;
            state Starting { always => match *is_broken { true => Busy, false => Napping } }
            state Busy { update { std::panic::resume_unwind(Box::new(())) } }
            state Napping { after 10s => Done; }
            final state Done;
        }
    }
    for broken in [0, 5, 63, 64, 100, 199] {
        let mut engine = Engine::new();
        let ids =
            Vec::from_iter((0..200).map(|place| engine.register(Fragile::new(place == broken))));
        let tick = std::panic::AssertUnwindSafe(|| engine.tick(ms(4000), &mut ()));
        assert!(std::panic::catch_unwind(tick).is_err());
        engine.pause(ids[broken]);
        engine.tick(ms(7000), &mut ());
        for (place, (_, machine)) in engine.iter().enumerate() {
            assert_eq!(machine.next_timeout(), (place > broken).then_some(ms(3000)), "{place}");
        }
    }
}

#[test]
fn a_tick_allocates_nothing() {
    let log = &mut Log::with_capacity(1000);
    let mut engine = Engine::new();
    for me in 0..300 {
        let id = engine.register(Worker::<0>::new(me, log));
        assert!(engine.send(id, WorkerEvent::Nap(u64::from(me)), log).unwrap().is_handled());
    }
    let counted = allocation_counter::measure(|| (0..400).for_each(|_| engine.tick(ms(1), log)));
    assert_eq!((counted.count_total, log.len()), (0, 600));
}

#[test]
fn boxed_machines_may_differ_and_their_context_may_borrow() {
    struct Frame<'a>(&'a mut String);
    state_machine! {
        machine Writer {
            context frame: &mut Frame<'_>;
            initial A;
            state A { update { frame.0.push('w'); } }
        }
        machine Fuse { initial A; state A { after 2ms => B; } final state B; }
    }
    let mut text = String::new();
    let mut engine: Engine<Box<dyn for<'a> Update<Frame<'a>>>> = Engine::new();
    engine.register(Box::new(Writer::new(&mut Frame(&mut text))));
    let fuse = engine.register(Box::new(Fuse::new()));
    (0..2).for_each(|_| engine.tick(ms(1), &mut Frame(&mut text)));
    assert_eq!(
        (Vec::from_iter(engine.drain_finished().map(|(id, _)| id)), text.as_str()),
        (vec![fuse], "ww")
    );
}

#[test]
fn one_machines_error_does_not_stop_the_others() {
    state_machine! {
        machine Flaky {
            context count: &mut u32;
            error: u32;
            let me: u32;
            initial A;
            state A {
                update {
                    *count += 1;
                    if *me == 1 {
                        Err(*me)?;
                    }
                }
            }
        }
    }
    let (mut engine, mut count, mut errors) = (Engine::new(), 0, Vec::new());
    let ids = [0, 1, 2].map(|me| engine.register(Flaky::new(me, &mut count).unwrap()));
    engine.try_tick(ms(1), &mut count, |id, error| errors.push((id, error)));
    assert_eq!((count, errors), (3, vec![(ids[1], 1)]));
}

#[test]
fn a_shared_context_ticks_on_one_thread_or_many() {
    state_machine! {
        machine Pulse {
            context beats: &AtomicU32;
            initial A;
            state A { after 50ms do { beats.fetch_add(1, Ordering::Relaxed); } => A; }
        }
    }
    let (mut engine, beats) = (Engine::new(), AtomicU32::new(0));
    let ids: Vec<_> = (0..1000).map(|_| engine.register(Pulse::new(&beats))).collect();
    engine.pause(ids[0]);
    (0..110).for_each(|_| engine.par_tick(ms(1), &beats));
    (0..110).for_each(|_| engine.tick_shared(ms(1), &beats));
    assert_eq!(
        (beats.into_inner(), engine.get(ids[1]).unwrap().next_timeout()),
        (999 * 4, Some(ms(30)))
    );
}

#[test]
fn the_clock_carries_the_rest_and_drops_what_is_beyond_its_cap() {
    let mut clock = Clock::per_second(100);
    assert_eq!([4, 4, 4, 18, 1005].map(|millis| clock.advance(ms(millis))), [0, 0, 1, 2, 5]);
    assert_eq!((clock.until_next_tick(), clock.progress()), (ms(5), 0.5));
    assert_eq!(clock.advance(Duration::MAX), 5);
}

#[test]
fn a_rate_that_does_not_divide_a_second_makes_no_timer_a_tick_late() {
    for rate in [30, 60, 90, 120, 144] {
        let mut clock = Clock::per_second(rate).with_catch_up(u32::MAX);
        assert!(clock.step() * (rate / 6) >= Duration::from_secs(1) / 6);
        assert!(clock.step() * (rate - 1) < ms(1000) && clock.step() * rate >= ms(1000));
        assert_eq!([ms(1000), ms(3_600_000)].map(|time| clock.advance(time)), [rate, rate * 3600]);
        assert_eq!(clock.advance(clock.until_next_tick()), 1);
    }
}

#[test]
fn the_loop_ticks_until_it_is_told_to_stop() {
    let log = &mut Log::new();
    let mut engine = Engine::new();
    let id = engine.register(Worker::<0>::new(0, log));
    assert!(engine.send(id, WorkerEvent::Work, log).is_ok());
    let left = engine.run(Clock::new(ms(1)), log, |engine, log| match log.len() {
        3 => ControlFlow::Break(engine.get(id).unwrap().next_timeout()),
        _ => ControlFlow::Continue(()),
    });
    assert_eq!(left, Some(ms(37)));
}

#[test]
fn a_large_machine_takes_its_room_once() {
    let (mut engine, log) = (Engine::new(), &mut Log::new());
    let counted = allocation_counter::measure(|| {
        for me in 0..1024 {
            let id = engine.register(Worker::<1000>::new(me, log));
            assert!(engine.send(id, WorkerEvent::Nap(100), log).is_ok());
        }
    });
    assert!(counted.bytes_current / 1024 < size_of::<Worker<1000>>() as i64 + 100, "{counted:?}");
}
