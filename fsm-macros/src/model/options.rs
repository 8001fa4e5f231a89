//! `#[fsm(…)]`: the machine's options, and the lints' levels.

use crate::diagnostics::{Diagnostics, closest, listed, suggest};
use crate::rust::token;
use crate::syntax::ast::{Attrs, Setting};

const OPTIONS: [&str; 6] =
    ["queue", "deferred", "max_steps", "max_configurations", "serde", "typestate"];
const LEVELS: [&str; 2] = ["allow", "warn"];
const LINTS: [&str; 6] =
    ["unreachable", "dead_end", "unused_event", "shadowed", "history_resets", "broken_by_reset"];

pub struct Options {
    pub queue: usize,
    pub deferred: usize,
    pub max_steps: usize,
    pub max_configurations: usize,
    pub serde: bool,
    pub typestate: bool,
}

#[derive(Clone, Copy)]
pub enum Lint {
    Unreachable,
    DeadEnd,
    UnusedEvent,
    Shadowed,
    HistoryResets,
    BrokenByReset,
}

impl Lint {
    pub fn name(self) -> &'static str {
        LINTS[self as usize]
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Allow,
    Warn,
    Deny,
}

#[derive(Clone, Copy)]
pub struct Levels([Level; LINTS.len()]);

impl Default for Levels {
    /// A lint that is newer than the first release only warns.
    fn default() -> Self {
        let mut levels = [Level::Warn; LINTS.len()];
        levels[..Lint::BrokenByReset as usize].fill(Level::Deny);
        Levels(levels)
    }
}

impl Options {
    pub fn read(attrs: &Attrs, found: &mut Diagnostics) -> Self {
        let mut options = Options {
            queue: 8,
            deferred: 8,
            max_steps: 1024,
            max_configurations: 25_000,
            serde: false,
            typestate: false,
        };
        for (index, setting) in attrs.settings.iter().enumerate() {
            let name = &setting.name;
            match name.text.as_str() {
                "queue" => number(setting, &mut options.queue, found),
                "deferred" => number(setting, &mut options.deferred, found),
                "max_steps" => number(setting, &mut options.max_steps, found),
                "max_configurations" => number(setting, &mut options.max_configurations, found),
                "serde" => options.serde = flag(setting, found),
                "typestate" => options.typestate = flag(setting, found),
                _ => continue,
            }
            if let Some(first) = attrs.settings[..index].iter().find(|s| s.name.text == name.text) {
                found.error(name, format!("`{name}` is given twice; keep one"));
                found.other_side(&first.name, &format!("the first `{name}` is here"));
            }
        }
        options
    }
}

fn number(setting: &Setting, option: &mut usize, found: &mut Diagnostics) {
    let value = match setting.value.as_slice() {
        [equals, value] if equals.is("=") => value.text.replace('_', "").parse().ok(),
        _ => None,
    };
    let name = &setting.name;
    match value.filter(|&value: &usize| value > 0) {
        Some(value) => *option = value,
        None => {
            found.error(name, format!("`{name}` takes a number from 1 up: `{name} = {option}`"))
        }
    }
}

fn flag(setting: &Setting, found: &mut Diagnostics) -> bool {
    if !setting.value.is_empty() {
        let message = format!("`{}` takes no value; remove this", setting.name);
        found.error(token::site(&setting.value), message);
    }
    true
}

impl Levels {
    pub const SILENT: Self = Levels([Level::Allow; LINTS.len()]);

    pub fn of(self, lint: Lint) -> Level {
        self.0[lint as usize]
    }

    /// The levels of an item with these attributes, inside one that has `self`.
    pub fn inner(mut self, attrs: &Attrs, on_machine: bool, found: &mut Diagnostics) -> Self {
        for setting in &attrs.settings {
            let name = &setting.name;
            match name.text.as_str() {
                "allow" => self.set(setting, Level::Allow, found),
                "warn" => self.set(setting, Level::Warn, found),
                option if OPTIONS.contains(&option) && on_machine => {}
                option if OPTIONS.contains(&option) => {
                    found.error(
                        name,
                        format!("`{name}` is an option of the machine; move it there"),
                    );
                }
                unknown => {
                    let known = OPTIONS.into_iter().chain(LEVELS);
                    let all = format!("there are {}", listed(known.clone(), "and"));
                    let advice = suggest(closest(unknown, known), &all);
                    found.error(name, format!("no option `{name}`; {advice}"));
                }
            }
        }
        self
    }

    fn set(&mut self, setting: &Setting, level: Level, found: &mut Diagnostics) {
        let list = match setting.value.as_slice() {
            [list] if list.is_parens() && !list.children().is_empty() => list.children(),
            _ => {
                let message = format!("name the lints, as in `{}(dead_end)`", setting.name);
                return found.error(&setting.name, message);
            }
        };
        for word in list.iter().filter(|token| !token.is(",")) {
            let guess = closest(&word.text, LINTS.into_iter().chain(["all"]));
            if guess != Some(&word.text) {
                let all = format!("there are {}", listed(LINTS.into_iter().chain(["all"]), "and"));
                let message = format!("no lint `{}`; {}", word.text, suggest(guess, &all));
                found.error(word.site(), message);
            }
            for (lint, own) in LINTS.into_iter().zip(&mut self.0) {
                if guess == Some(lint) || guess == Some("all") {
                    *own = level;
                }
            }
        }
    }
}
