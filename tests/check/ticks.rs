//! Random charts, checked with zones and again by trying every event at every tick.
//!
//! A chart here is a seeded table, which says how long each timer runs, and what each timer and event
//! does. One real machine with a child follows it, so that no chart needs compiling.

use core::time::Duration;
use fsm_core::check::{Check, Machines, Timeline, World};
use fsm_core::{child::Single, state_machine};
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

/// Three timers can be in any order within a unit of this many ticks.
const TICKS: u32 = 4;
const PLACES: u8 = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Table {
    seed: u64,
    unit: Duration,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Cause {
    Event(u8),
    Timer(u8),
}

/// The machine's place, and the child's.
type Data = (u8, u8);

impl Table {
    fn rng(&self, key: impl Hash) -> fastrand::Rng {
        let mut hasher = DefaultHasher::new();
        (self.seed, key).hash(&mut hasher);
        fastrand::Rng::with_seed(hasher.finish())
    }

    fn duration(&self, timer: u8, place: u8) -> Duration {
        self.unit * self.rng((timer, place)).u32(1..=3)
    }

    /// Many causes do nothing, and few start a timer, so that the order of timers matters.
    fn effect(&self, cause: Cause, data: Data) -> Option<(u8, [Option<bool>; 3])> {
        let mut rng = self.rng((cause, data));
        let acts = rng.u8(..10) < if let Cause::Event(_) = cause { 3 } else { 9 };
        let requests = [(); 3].map(|()| (rng.u8(..3) == 0).then(|| rng.u8(..5) > 0));
        acts.then_some((rng.u8(..PLACES), requests))
    }
}

state_machine! {
    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Beat {
        context table: &Table;
        let place: u8 = 0;
        events { Restart, Cancel }
        outputs: ();
        initial On;
        state On {
            every beat = table.duration(2, *place) do { *place = (*place + 1) % 3; emit!(()); }
            on Restart do { restart!(beat); }
            on Cancel do { cancel!(beat); }
        }
    }

    #[derive(Clone, PartialEq, Eq, Hash)]
    machine Random {
        context table: &Table;
        let place: u8 = 0;
        events: Cause;
        child beat: Beat emits { () => raise!(Cause::Timer(2)) }
        after first = table.duration(0, *place) do { raise!(Cause::Timer(0)); }
        initial On;
        state On {
            after second = table.duration(1, *place) do { raise!(Cause::Timer(1)); }
            on cause @ _
                if let Some((next, requests)) = table.effect(cause, (*place, place_of(beat))) do {
                    *place = next;
                    match requests[0] {
                        Some(true) => restart!(first),
                        Some(false) => cancel!(first),
                        None => {}
                    }
                    match requests[1] {
                        Some(true) => restart!(second),
                        Some(false) => cancel!(second),
                        None => {}
                    }
                    if let Some(restarts) = requests[2] {
                        let _ = send!(
                            beat,
                            if restarts { BeatEvent::Restart } else { BeatEvent::Cancel }
                        );
                    }
                }
        }
    }
}

fn place_of(beat: &Single<Beat>) -> u8 {
    beat.get().unwrap().place
}

/// With a tick, it passes time itself.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Trial {
    machine: Random,
    table: Table,
    tick: Option<Duration>,
}

impl Trial {
    fn data(&self) -> Data {
        (self.machine.place, place_of(&self.machine.beat))
    }
}

impl World for Trial {
    /// An event, or a tick.
    type Move = Option<u8>;

    fn moves(&self, moves: &mut Vec<Option<u8>>) {
        let acts = |&event: &u8| self.table.effect(Cause::Event(event), self.data()).is_some();
        moves.extend((0..2).filter(acts).map(Some));
        moves.extend(self.tick.and_then(|_| self.machine.next_timeout()).map(|_| None));
    }

    fn make(&mut self, next: Option<u8>) {
        match next {
            Some(event) => _ = self.machine.handle(Cause::Event(event), &self.table),
            None => self.machine.advance(self.tick.unwrap(), &self.table),
        }
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show("", &self.machine);
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        if self.tick.is_none() {
            timeline.drive(&mut self.machine, |machine, dt| machine.advance(dt, &self.table));
        }
    }
}

fn with_zones<'c>(seed: u64, unit: Duration) -> Check<'c, Trial> {
    let table = Table { seed, unit };
    Check::new(move || Trial { machine: Random::new(&table), table, tick: None })
}

fn with_ticks<'c>(seed: u64) -> Check<'c, Trial> {
    let (table, tick) = (Table { seed, unit: UNIT }, Some(UNIT / TICKS));
    Check::new(move || Trial { machine: Random::new(&table), table, tick }).only_at_timers()
}

const UNIT: Duration = Duration::from_millis(1);

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("CHARTS").map_or(40, |count| count.parse().unwrap())
}

fn reached<'c>(check: Check<'c, Trial>, all: &'c RefCell<BTreeSet<Data>>) -> BTreeSet<Data> {
    let check = check.always("noted", |trial| {
        all.borrow_mut().insert(trial.data());
        true
    });
    assert!(check.search().unwrap().is_proof());
    all.take()
}

#[test]
fn zones_reach_exactly_the_data_that_ticks_do() {
    let (all, mut needed_waits) = (RefCell::default(), 0);
    for seed in seeds() {
        let expected = reached(with_ticks(seed), &all);
        assert_eq!(reached(with_zones(seed, UNIT), &all), expected, "seed {seed}");
        needed_waits +=
            usize::from(reached(with_zones(seed, UNIT).only_at_timers(), &all) != expected);
        for data in expected {
            crate::replayed(|| {
                with_zones(seed, UNIT).always("elsewhere", move |trial| trial.data() != data)
            });
        }
    }
    assert!(needed_waits > 2, "{needed_waits}");
}

#[test]
fn goals_are_judged_as_with_ticks() {
    let mut verdicts = BTreeSet::new();
    for (seed, place) in seeds().zip((1..PLACES).cycle()) {
        let is_there = move |trial: &Trial| trial.data().0 == place;
        let verdict = |check: Check<'_, Trial>| check.search().map(|report| report.is_proof()).ok();
        let possible = verdict(with_ticks(seed).can_reach("there", is_there));
        assert_eq!(
            verdict(with_zones(seed, UNIT).can_reach("there", is_there)),
            possible,
            "seed {seed}"
        );
        let certain = verdict(with_ticks(seed).eventually("there", is_there).fair(["None"]));
        assert_eq!(
            verdict(with_zones(seed, UNIT).eventually("there", is_there)),
            certain,
            "seed {seed}"
        );
        verdicts.insert((possible, certain));
    }
    assert_eq!(verdicts.len(), 4, "{verdicts:?}");
}

#[test]
fn durations_a_million_times_as_long_need_the_same_search() {
    // Where a limit cuts a search off shows how many zones it has met.
    for (seed, limit) in seeds().flat_map(|seed| [(seed, 30), (seed, 100_000)]) {
        let [short, long] =
            [UNIT, UNIT * 1_000_000].map(|unit| with_zones(seed, unit).limit(limit).runs(0, 0));
        assert_eq!(
            short.search().unwrap().to_string(),
            long.search().unwrap().to_string(),
            "seed {seed}"
        );
    }
}
