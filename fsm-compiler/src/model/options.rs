//! `#[fsm(…)]`: the machine's options, and the lints' levels.

use crate::diagnostics::{Diagnostics, Level, Listed, Suggestion, closest};
use crate::rust::{Attrs, Setting, token};

/// Every name that may stand in `#[fsm(…)]`: three that set lints' levels, four for snapshots, and
/// then the machine's options.
#[rustfmt::skip]
const SETTINGS: [&str; 21] = [
    "allow", "warn", "deny", "was", "removed", "skip", "with",
    "queue", "deferred", "max_steps", "max_configurations", "serde", "typestate", "can", "catch_up",
    "const_new", "feed", "run", "check", "tracing", "durable",
];
/// The lints' names, in the order of [`Lint`]. The last name stands for all lints.
const LINTS: [&str; 15] = [
    "unreachable",
    "dead_end",
    "unused_event",
    "shadowed",
    "history_resets",
    "shared_result",
    "unhandled_entry",
    "broken_by_reset",
    "overtaken",
    "serde_attribute",
    "starved",
    "vacuous",
    "broken_by_patterns",
    "update_under_runner",
    "all",
];

/// What an attribute is on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Item {
    Machine,
    State,
    Field,
    /// A history, an event, a child, a timer or a task.
    Stored,
    Other,
}

/// The options in the machine's `#[fsm(…)]`.
pub struct Options {
    pub queue: usize,
    pub deferred: usize,
    pub max_steps: usize,
    pub max_configurations: usize,
    pub serde: bool,
    pub typestate: bool,
    pub can: bool,
    pub catch_up: bool,
    pub const_new: bool,
    pub feed: bool,
    pub run: bool,
    pub tracing: bool,
    /// `durable` also turns on `serde` and `run`.
    pub durable: bool,
    /// The name in `durable = "…"`.
    pub stored_name: Option<String>,
    /// This is always false unless `fsm-core` has the feature `check`.
    pub check: bool,
}

#[derive(Clone, Copy)]
pub enum Lint {
    Unreachable,
    DeadEnd,
    UnusedEvent,
    Shadowed,
    HistoryResets,
    SharedResult,
    UnhandledEntry,
    BrokenByReset,
    Overtaken,
    SerdeAttribute,
    Starved,
    Vacuous,
    BrokenByPatterns,
    UpdateUnderRunner,
}

impl Lint {
    pub fn name(self) -> &'static str {
        LINTS[self as usize]
    }
}

/// The level of every lint at one item of the chart.
#[derive(Clone, Copy)]
pub struct Levels([Level; LINTS.len() - 1]);

impl Options {
    pub fn read(attrs: &Attrs, found: &mut Diagnostics) -> Self {
        let mut options = Options {
            queue: 8,
            deferred: 8,
            max_steps: 1024,
            max_configurations: 25_000,
            serde: false,
            typestate: false,
            can: false,
            catch_up: false,
            const_new: false,
            feed: false,
            run: false,
            tracing: false,
            durable: false,
            stored_name: None,
            check: false,
        };
        for setting in &attrs.settings {
            let name = &setting.name;
            match name.text.as_bytes() {
                b"queue" => number(setting, &mut options.queue, found),
                b"deferred" => number(setting, &mut options.deferred, found),
                b"max_steps" => number(setting, &mut options.max_steps, found),
                b"max_configurations" => number(setting, &mut options.max_configurations, found),
                b"serde" => options.serde = flag(setting, found),
                b"typestate" => options.typestate = flag(setting, found),
                b"can" => options.can = flag(setting, found),
                b"catch_up" => options.catch_up = flag(setting, found),
                b"const_new" => options.const_new = flag(setting, found),
                b"feed" => options.feed = flag(setting, found),
                b"run" => options.run = flag(setting, found),
                b"check" => options.check = flag(setting, found),
                // `resolve_recorded_fields` reads the list of fields.
                b"tracing" => options.tracing = true,
                b"durable" => {
                    (options.durable, options.stored_name) = (true, stored_name(setting, found))
                }
                _ => continue,
            }
            match attrs.setting(&name.text) {
                Some(first) if !std::ptr::eq(first, setting) => {
                    error!(found, name.site(), "`{name}` is given twice; keep one");
                    other_side!(found, first.name.site(), "the first `{name}` is here");
                }
                _ => {}
            }
        }
        options.serde |= options.durable;
        options.run |= options.durable;
        options
    }
}

fn stored_name(setting: &Setting, found: &mut Diagnostics) -> Option<String> {
    let name = setting.text().map(|text| text.to_string()).filter(|text| !text.is_empty());
    if name.is_none() && !setting.value.is_empty() {
        error!(
            found,
            setting.name.site(),
            "`durable` takes nothing, or a name to store the machine under, as in `durable = \"Order\"`"
        );
    }
    name
}

fn number(setting: &Setting, option: &mut usize, found: &mut Diagnostics) {
    let digits = match &setting.value[..] {
        [equals, value] if equals.is("=") => value.text.as_bytes(),
        _ => b"",
    };
    let mut value = 0usize;
    for &byte in digits {
        value = match byte {
            b'_' => value,
            b'0'..=b'9' => value.saturating_mul(10).saturating_add((byte - b'0') as usize),
            _ => 0,
        };
        if !matches!(byte, b'_' | b'0'..=b'9') {
            break;
        }
    }
    let name = &setting.name;
    if value > 0 {
        *option = value;
    } else {
        error!(found, name.site(), "`{name}` takes a number from 1 up: `{name} = {option}`");
    }
}

fn flag(setting: &Setting, found: &mut Diagnostics) -> bool {
    if !setting.value.is_empty() {
        error!(
            found,
            token::site(&setting.value),
            "`{}` takes no value; remove this",
            setting.name
        );
    }
    true
}

fn check_place(setting: &Setting, item: Item, found: &mut Diagnostics) {
    let name = &setting.name;
    let (fits, place, example) = match name.text.as_bytes() {
        b"was" => (
            matches!(item, Item::State | Item::Field | Item::Stored),
            "goes on a state, a field, a history, an event, a child, a timer or a task",
            "OldName",
        ),
        b"removed" => (
            matches!(item, Item::Machine | Item::State),
            "goes on a state or the machine",
            "old_name",
        ),
        b"with" => (item == Item::Field, "goes on a field", "module"),
        b"skip" => (flag(setting, found) && item == Item::Field, "goes on a field", ""),
        _ => (item == Item::Machine, "is an option of the machine", ""),
    };
    if !fits {
        error!(found, name.site(), "`{name}` {place}; move it there");
    } else if !example.is_empty() && setting.text().is_none() {
        error!(found, name.site(), "`{name}` takes a plain string, as in `{name} = \"{example}\"`");
    }
}

impl Levels {
    pub const SILENT: Self = Levels([Level::Allow; LINTS.len() - 1]);

    /// The lints before `broken_by_reset` are errors, and the others warnings.
    pub const USUAL: Self = {
        let (mut levels, mut lint) = ([Level::Warn; LINTS.len() - 1], 0);
        while lint < Lint::BrokenByReset as usize {
            levels[lint] = Level::Deny;
            lint += 1;
        }
        Levels(levels)
    };

    pub fn of(self, lint: Lint) -> Level {
        self.0[lint as usize]
    }

    /// The levels of an item that has these attributes, where `self` is the levels of the item
    /// around it. This also reports settings that are unknown or misplaced.
    pub fn inner(mut self, attrs: &Attrs, item: Item, found: &mut Diagnostics) -> Self {
        for setting in &attrs.settings {
            let name = &setting.name;
            if name.is("allow") || name.is("warn") {
                self.set(setting, if name.is("allow") { Level::Allow } else { Level::Warn }, found);
            } else if name.is("deny") {
                self.set(setting, Level::Deny, found);
            } else if !token::is_among(&name.text, &SETTINGS) {
                error!(
                    found,
                    name.site(),
                    "no option `{name}`; {}",
                    Suggestion(
                        closest(&name.text, &SETTINGS),
                        format_args!("there are {}", Listed(&SETTINGS))
                    )
                );
            } else {
                check_place(setting, item, found);
            }
        }
        self
    }

    fn set(&mut self, setting: &Setting, level: Level, found: &mut Diagnostics) {
        let list = match &setting.value[..] {
            [list] if list.is_parens() && !list.contents().is_empty() => list.contents(),
            _ => {
                return error!(
                    found,
                    setting.name.site(),
                    "name the lints, as in `{}(dead_end)`",
                    setting.name
                );
            }
        };
        for word in list {
            let guess = closest(&word.text, &LINTS);
            if !word.is(",") && !word.is_any(&LINTS) {
                error!(
                    found,
                    word.site(),
                    "no lint `{}`; {}",
                    word.text,
                    Suggestion(guess, format_args!("there are {}", Listed(&LINTS)))
                );
            }
            for (slot, name) in self.0.iter_mut().zip(LINTS) {
                if guess.is_some_and(|guess| guess == name || guess == "all") {
                    *slot = level;
                }
            }
        }
    }
}
