//! Guards that patrol, chase, attack and flee, stepped by the engine's clock. The thief is a graph
//! built at run time, in the same engine.
//!
//! `--trace` shows each exit, transition and entry. `--diagram` prints the guards' chart for
//! Mermaid, and `--diagram=dot` for Graphviz. When its output is piped, it prints plain lines and
//! doesn't wait.
//!
//! `--record` plays one game after another in real time, and also prints each step as JSON for
//! `cargo fsm view --follow`.

mod minds;
mod world;

use fsm_core::Reactive;
use fsm_core::engine::{Clock, Engine};
use minds::{FULL_HEALTH, Guard, GuardEvent};
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::process::ExitCode;
use world::{Body, Spot, World};

type Minds = Engine<Box<dyn Reactive<GuardEvent, World>>>;

const CLOCK: Clock = Clock::per_second(10);
const MOST_TICKS: u32 = 300;
const ROUTES: [[Spot; 2]; 3] =
    [[Spot(14, 1), Spot(14, 9)], [Spot(24, 9), Spot(24, 1)], [Spot(38, 1), Spot(18, 1)]];

fn new_world(is_tracing: bool) -> World {
    let guards = ROUTES.iter().zip('A'..).map(|(route, name)| Body {
        name,
        spot: route[0],
        health: FULL_HEALTH,
        doing: "",
    });
    let door = Spot(1, 5);
    let thief = Body { name: '@', spot: door, health: 20, doing: "" };
    World {
        thief,
        guards: guards.collect(),
        treasure: Some(Spot(37, 5)),
        door,
        is_tracing,
        news: Vec::new(),
    }
}

fn set_up(is_tracing: bool) -> (Minds, World) {
    let (mut minds, mut world) = (Minds::new(), new_world(is_tracing));
    minds.register(Box::new(minds::thief().expect("the thief's names are consistent")));
    for (id, route) in ROUTES.into_iter().enumerate() {
        minds.register(Box::new(Guard::new(id, route, &mut world)));
    }
    (minds, world)
}

/// Runs the game to its end, calling `show` after each tick.
fn play(
    minds: &mut Minds,
    world: &mut World,
    is_live: bool,
    mut show: impl FnMut(u32, &mut World) -> io::Result<()>,
) -> io::Result<()> {
    let (mut ticks, mut has_rung) = (0, false);
    let mut after_tick = |minds: &mut Minds, world: &mut World| {
        if world.treasure.is_none() && !std::mem::replace(&mut has_rung, true) {
            world.news.push("the alarm rings".to_owned());
            minds.broadcast(&GuardEvent::Alarm, world);
        }
        ticks += 1;
        match show(ticks, world) {
            Ok(()) if !world.is_over() && ticks < MOST_TICKS => ControlFlow::Continue(()),
            result => ControlFlow::Break(result),
        }
    };
    if is_live {
        return minds.run(CLOCK, world, after_tick);
    }
    loop {
        minds.tick(CLOCK.step(), world);
        if let ControlFlow::Break(result) = after_tick(minds, world) {
            return result;
        }
    }
}

fn print_news(tick: u32, world: &mut World) -> io::Result<()> {
    world.news.drain(..).try_for_each(|line| writeln!(io::stdout(), "{tick:3} {line}"))
}

/// It ends only when nobody reads its output.
fn record(is_tracing: bool) -> io::Result<()> {
    tracing_subscriber::fmt().json().with_max_level(tracing::Level::TRACE).init();
    let (mut minds, mut world) = set_up(is_tracing);
    loop {
        play(&mut minds, &mut world, true, print_news)?;
        world = new_world(is_tracing);
        for id in Vec::from_iter(minds.iter().map(|(id, _)| id)) {
            minds.reset(id, &mut world);
        }
    }
}

fn run(is_tracing: bool) -> io::Result<()> {
    let mut out = io::stdout();
    let is_live = out.is_terminal();
    let (mut minds, mut world) = set_up(is_tracing);
    play(&mut minds, &mut world, is_live, |tick, world| {
        if is_live {
            let latest = &world.news[world.news.len().saturating_sub(7)..];
            // Home, then clear the screen.
            return writeln!(out, "\x1b[H\x1b[J{world}\n{}", latest.join("\n"));
        }
        print_news(tick, world)
    })?;
    let has_escaped = world.is_over() && world.thief.health > 0;
    writeln!(
        out,
        "{}",
        if has_escaped { "The thief got away." } else { "The guards kept the treasure." }
    )
}

fn main() -> ExitCode {
    let (mut is_tracing, mut is_recording) = (false, false);
    for argument in std::env::args().skip(1) {
        let diagram = match argument.as_str() {
            "--trace" => {
                is_tracing = true;
                continue;
            }
            "--record" => {
                is_recording = true;
                continue;
            }
            "--diagram" | "--diagram=mermaid" => Guard::CHART.mermaid(),
            "--diagram=dot" => Guard::CHART.graphviz(),
            _ => {
                eprintln!(
                    "unknown flag `{argument}`; there are --trace, --record, --diagram and --diagram=dot"
                );
                return ExitCode::FAILURE;
            }
        };
        print!("{diagram}");
        return ExitCode::SUCCESS;
    }
    match if is_recording { record(is_tracing) } else { run(is_tracing) } {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            eprintln!("{error}");
            ExitCode::FAILURE
        }
        _ => ExitCode::SUCCESS,
    }
}

#[cfg(test)]
#[test]
fn the_game_ends_and_shows_every_behaviour() {
    let (mut minds, mut world) = set_up(true);
    play(&mut minds, &mut world, false, |_, _| Ok(())).unwrap();
    assert!(world.is_over());
    for line in
        ["A patrols", "A chases", "A attacks", "A flees", "alarm", "Patrol -> Alert on Alarm"]
    {
        assert!(world.news.iter().any(|news| news.contains(line)), "{line}");
    }
}
