//! A problem, and the run that leads to it.

use super::hooks::catching;
use super::step::{self, Step};
use super::world::each_machine;
use super::{Check, World, timeline};
use crate::runtime::Timer;
use crate::runtime::child::family::Shown;
use core::cell::Cell;
use core::fmt::{self, Debug, Display, Formatter, Write};
use fsm_chart::{NodeId, Tree};
use std::string::{String, ToString};
use std::{collections::BTreeMap, format, vec::Vec};

/// A problem that a check has found, and a run that leads to it. Printing it shows both, and then
/// the run again as Rust.
pub struct Failure {
    problem: String,
    moves: Vec<String>,
    /// The world at the start, and after each move that didn't panic.
    descriptions: Vec<Description>,
    calls: Vec<String>,
    /// What is printed after the run.
    notes: Vec<String>,
}

/// The active leaves and the values of a world at one point of a run, as text.
struct Description {
    leaves: String,
    /// Names and values. A name may occur twice, since nested states may have fields of the same
    /// name.
    values: Vec<(String, String)>,
}

impl<W: World> Check<'_, W> {
    pub(super) fn failure(&self, problem: String, run: &[Step<W::Move>]) -> Failure {
        let (mut descriptions, mut plain) = (Vec::new(), run.to_vec());
        // If the last move panics, there is no world to show after it.
        let _ = catching(|| {
            let mut world = (self.start)();
            descriptions.push(self.describe(&world));
            for at in 0..run.len() {
                if let (Step::NextTimer(_), true) = (&run[at], has_failed_timer(&mut world)) {
                    // The printed Rust can't use `next_timeout` here, since it gives zero for a
                    // failed timer.
                    plain[at] =
                        Step::Wait(timeline::next_due(&mut world, |_| true).unwrap_or_default());
                }
                step::make_last(&mut world, &run[..=at]);
                descriptions.push(self.describe(&world));
            }
            Ok(())
        });
        let calls = self.write_calls.as_ref().map(|write| write(&plain)).unwrap_or_default();
        Failure {
            problem,
            moves: run.iter().map(Step::name).collect(),
            descriptions,
            calls,
            notes: Vec::new(),
        }
    }

    fn describe(&self, world: &W) -> Description {
        let mut values = fields(world);
        for show in &self.values {
            show(world, &mut |name, value| {
                values.extend(value.map(|value| (name.into(), format!("{value:?}"))));
            });
        }
        Description { leaves: leaves(world), values }
    }
}

fn has_failed_timer(world: &mut impl World) -> bool {
    let any = Cell::new(false);
    timeline::show_timers(world, &|_, timer| {
        any.set(any.get() || matches!(timer, Timer::Failed { .. }))
    });
    any.get()
}

fn active_leaves(machine: Shown<'_>) -> impl Iterator<Item = &'static str> {
    let data = machine.chart.data;
    let is_active_leaf =
        move |&state: &NodeId| data.is_leaf(state) && (machine.is_in)(state.index() - 1);
    data.states().filter(is_active_leaf).map(|state| data.states[state.index()].name)
}

/// The active leaves, such as `a: Online (Flight: Sent) (Flight: Lost); b: Idle`.
fn leaves(world: &impl World) -> String {
    let (mut text, mut open) = (String::new(), 0);
    each_machine(world, &mut |name, machine| {
        let kept = machine.depth.saturating_sub(1);
        text += &")".repeat(open - kept);
        open = machine.depth;
        let start = text.len();
        let _ = match (machine.depth, start) {
            (0, 0) => write!(text, "{name}"),
            (0, _) => write!(text, "; {name}"),
            _ => write!(text, " ({}", machine.chart.name()),
        };
        text += if text.len() > start { ": " } else { "" };
        text += &Vec::from_iter(active_leaves(machine)).join(", ");
    });
    text + &")".repeat(open)
}

/// Each field that is `Debug`, under a name such as `a.term`, `a.Flight.tries` or `a.Flight#2.tries`.
fn fields(world: &impl World) -> Vec<(String, String)> {
    let (mut all, mut path, mut namesakes) = (Vec::new(), Vec::<String>::new(), BTreeMap::new());
    each_machine(world, &mut |name, machine| {
        path.truncate(machine.depth);
        let label = if machine.depth == 0 { name.to_string() } else { machine.chart.name().into() };
        let count = namesakes.entry((path.concat(), label.clone())).and_modify(|seen| *seen += 1);
        path.push(match *count.or_insert(1) {
            1 if label.is_empty() => label,
            1 => format!("{label}."),
            number => format!("{label}#{number}."),
        });
        (machine.fields)(&mut |field, value| {
            all.extend(value.map(|value| (path.concat() + field, format!("{value:?}"))));
        });
    });
    all
}

impl Description {
    fn write_changes(&self, before: &Description, f: &mut Formatter<'_>) -> fmt::Result {
        for entry @ (name, value) in &self.values {
            if before.values.contains(entry) {
                continue;
            }
            write!(f, "\n       {name} = {value}")?;
            if let Some((_, old)) = before.values.iter().rfind(|(other, _)| other == name) {
                write!(f, " (was {old})")?;
            }
        }
        Ok(())
    }
}

impl Failure {
    /// What is wrong.
    pub fn problem(&self) -> &str {
        &self.problem
    }

    /// The run's moves, with the waits and the timers between them.
    pub fn moves(&self) -> &[String] {
        &self.moves
    }

    pub(super) fn with_notes(mut self, notes: impl IntoIterator<Item = String>) -> Self {
        self.notes.extend(notes);
        self
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        let moves = ["start"].into_iter().chain(self.moves.iter().map(String::as_str));
        for (number, name) in moves.enumerate() {
            let description = self.descriptions.get(number);
            write!(
                f,
                "\n  {}. {name} -> {}",
                number + 1,
                description.map_or("a panic", |seen| &seen.leaves)
            )?;
            if let (Some(description), Some(before)) = (description, number.checked_sub(1)) {
                description.write_changes(&self.descriptions[before], f)?;
            }
        }
        for note in &self.notes {
            write!(f, "\n{note}")?;
        }
        write!(
            f,
            "\nto keep it as a test, end the check with\n    .replay({:?}).unwrap();",
            self.moves
        )?;
        if !self.calls.is_empty() {
            write!(f, "\nor make the calls yourself\n    {}", self.calls.join("\n    "))?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` reads well.
impl Debug for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Failure {}
