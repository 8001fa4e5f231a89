//! `feed`, on any cutting of its input, does what `handle` does byte by byte.
//!
//! Each random chart is written twice. The twin has no `feed`, and a plain `on` for each `on many`, so
//! it is a machine of the kind that the reference interpreter checks.

use crate::outline::Outline;
use crate::project::Project;
use fastrand::Rng;
use fsm_chart::Kind;
use std::fmt::Write;
use std::ops::RangeInclusive;

/// Those of the driver, whose input is mostly made of these and their neighbours.
const EDGES: [u8; 12] = [0, 9, 10, 32, 34, 65, 127, 128, 160, 191, 224, 255];
/// No chart defers it, so a raised event never finds the queue full.
const RAISED: u8 = 250;

#[derive(Clone, Copy, PartialEq)]
enum Shape {
    /// No code at all, which suits a table of shifts.
    Bare,
    Nested,
    /// Each region has bytes of its own, so it may have runs.
    Apart,
    Shared,
}

struct Maker {
    rng: Rng,
    tree: Outline,
    shape: Shape,
    has_runs: bool,
    /// What a quarter of the charts have, each by itself.
    extras: Vec<&'static str>,
    labels: usize,
}

impl Maker {
    fn new(seed: u64) -> Self {
        let mut rng = Rng::with_seed(seed);
        let shape = [Shape::Bare, Shape::Nested, Shape::Nested, Shape::Apart, Shape::Shared]
            [seed as usize % 5];
        let has_runs = matches!(shape, Shape::Nested | Shape::Apart) && rng.u8(..4) > 0;
        let extras = [
            "always",
            "async",
            "child",
            "defer",
            "defer if",
            "error",
            "field",
            "invariant",
            "on error",
            "pause",
            "raise",
            "timer",
            "trace",
        ];
        let extras =
            extras.into_iter().filter(|_| shape != Shape::Bare && rng.u8(..4) == 0).collect();
        Maker { rng, tree: Outline::new(), shape, has_runs, extras, labels: 0 }
    }

    fn has(&self, extra: &str) -> bool {
        self.extras.contains(&extra)
    }

    fn sometimes(&mut self, extra: &str) -> bool {
        self.has(extra) && self.rng.u8(..3) == 0
    }

    fn grow(&mut self, parent: usize, depth: usize) {
        for _ in 0..self.rng.usize(2..4) {
            let state = self.tree.add(Kind::Plain, parent);
            if depth > 0 && self.rng.u8(..3) == 0 {
                self.grow(state, depth - 1);
            }
        }
    }

    fn chart(&mut self) -> String {
        if matches!(self.shape, Shape::Apart | Shape::Shared) {
            let parallel = self.tree.add(Kind::Parallel, 0);
            for _ in 0..2 {
                let region = self.tree.add(Kind::Plain, parallel);
                self.grow(region, 0);
            }
        }
        self.grow(0, if self.shape == Shape::Bare { 1 } else { 2 });
        if self.rng.u8(..3) == 0 {
            self.tree.add(Kind::Final, 0);
        }
        let mut headers = String::from("context c: &mut Log; events: u8;");
        if self.has("error") || self.has("on error") {
            headers += "error: u64;";
        }
        // A trace would show where the runs are cut.
        if self.has("trace") && !self.has_runs {
            headers += "trace(step) { c.trace(step); }";
        }
        let asyncness = if self.has("async") { "async" } else { "" };
        format!("pub {asyncness} machine M {{ {headers} {} }}", self.items(0))
    }

    fn items(&mut self, state: usize) -> String {
        let (mut items, children) = (String::new(), self.tree.children(state));
        if let (Some(first), false) = (children.first(), self.tree.is_parallel(state)) {
            write!(items, "initial S{first};").unwrap();
        }
        if self.tree.kind(state) != Kind::Final {
            items += &self.extra_items(state);
            for _ in 0..if children.is_empty() { self.rng.usize(2..6) } else { self.rng.usize(..3) }
            {
                items += &self.transition(state);
            }
        }
        for child in children {
            let kind = match self.tree.kind(child) {
                Kind::Parallel => "parallel",
                Kind::Final => "final",
                _ => "",
            };
            write!(items, "\n{kind} state S{child} {{ {} }}", self.items(child)).unwrap();
        }
        items
    }

    fn extra_items(&mut self, state: usize) -> String {
        let label = self.label();
        // Settling comes less often with runs, so only without them may its guards leave a mark.
        let is_due = if self.has_runs { "c.is_due()" } else { "c.is_due_noted()" };
        let (byte, target) = (self.byte(self.bytes_of(state)).min(RAISED - 1), self.target());
        let beside = self.tree.states().rfind(|&other| self.tree.side_by_side(state, other));
        let all = [
            ("always", format!("always if {is_due} do {{ c.act({label}); }} => S{target};")),
            ("invariant", format!("invariant {is_due} || true;")),
            ("child", format!("child k{state}: Echo;")),
            ("defer", format!("defer {byte};")),
            ("defer if", format!("defer {byte} if c.is_due();")),
            ("on error", format!("on error(why) do {{ c.act(why); }} => S{target};")),
            ("timer", format!("after 2ms do {{ c.act({label}); }} => S{target};")),
            ("pause", beside.map_or(String::new(), |other| format!("pause while S{other};"))),
            (
                "error",
                if state == 0 { String::new() } else { format!("exit {{ c.risk({label})?; }}") },
            ),
        ];
        let mut items = String::from_iter(
            all.into_iter().filter(|(extra, _)| self.sometimes(extra)).map(|entry| entry.1),
        );
        if self.has("field") {
            write!(items, "let n{state}: u64 = 0;").unwrap();
        }
        if self.shape != Shape::Bare && self.rng.bool() {
            write!(items, "enter {{ c.note({label}); }}").unwrap();
        }
        items
    }

    fn transition(&mut self, state: usize) -> String {
        let (pattern, label, target) = (self.pattern(state), self.label(), self.target());
        let count = if self.has("field") {
            format!("*n{state} += 1; c.note(*n{state});")
        } else {
            String::new()
        };
        let mut action = format!("c.act({label} + u64::from(byte)); {count}");
        if self.sometimes("raise") {
            write!(action, "if c.may_raise() {{ raise!({RAISED}); }}").unwrap();
        }
        if self.has("async") {
            action += "core::future::ready(()).await;";
        }
        let may_fail = self.sometimes("error") || self.sometimes("on error");
        let risk = match may_fail {
            true if self.rng.bool() => format!("c.risk({label})?;"),
            true => format!("if let Err(error) = c.risk({label}) {{ return Err(error); }}"),
            false => String::new(),
        };
        let guard = match self.rng.u8(..5) {
            0 if may_fail => format!("if c.risk({label})?"),
            0 => "if c.allows(byte)".to_owned(),
            _ => String::new(),
        };
        match self.rng.u8(..if self.shape == Shape::Bare { 4 } else { 10 }) {
            0 | 1 => format!("on {pattern} => stay;"),
            2 | 3 => format!("on {pattern} => S{target};"),
            4..=6 if self.has_runs => format!(
                "on MANY({pattern}) do {{ for &byte in c.run(RUN) {{ c.note({label} + u64::from(byte)); {count} }} }}"
            ),
            7 => format!("on byte @ ({pattern}) {guard} do {{ c.act({label}); }} => S{target};"),
            8 => format!(
                "on byte @ ({pattern}) => match byte % 3 {{ 0 => S{target}, 1 => stay, _ do {{ {action} }} => stay }}"
            ),
            _ => format!("on byte @ ({pattern}) {guard} do {{ {action} {risk} }}"),
        }
    }

    fn bytes_of(&self, state: usize) -> RangeInclusive<u8> {
        let regions = self.tree.children(1);
        let is_in = |region: usize| state == region || self.tree.is_inside(state, region);
        match self.shape {
            Shape::Apart if state <= 1 => 0..=10,
            Shape::Apart if is_in(regions[0]) => 11..=127,
            Shape::Apart if is_in(regions[1]) => 128..=255,
            _ => 0..=255,
        }
    }

    fn byte(&mut self, bytes: RangeInclusive<u8>) -> u8 {
        let edge = EDGES[self.rng.usize(..EDGES.len())].wrapping_add_signed(self.rng.i8(-1..=1));
        edge.clamp(*bytes.start(), *bytes.end())
    }

    fn pattern(&mut self, state: usize) -> String {
        let (bytes, is_free) = (self.bytes_of(state), self.shape != Shape::Apart);
        let count = [1, 1, 1, 2, 3, 12][self.rng.usize(..6)];
        let alternatives = (0..count).map(|_| {
            let (one, other) = (self.byte(bytes.clone()), self.byte(bytes.clone()));
            match self.rng.u8(..if count > 3 { 3 } else { 8 }) {
                0 if is_free => "QUOTE".to_owned(),
                0..=2 => one.to_string(),
                3 if is_free => "_".to_owned(),
                4 if is_free => format!("{one}.."),
                _ => format!("{}..={}", one.min(other), one.max(other)),
            }
        });
        Vec::from_iter(alternatives).join(" | ")
    }

    fn target(&mut self) -> usize {
        self.rng.usize(self.tree.below(0))
    }

    fn label(&mut self) -> usize {
        self.labels += 1;
        self.labels * 1000
    }
}

fn module(seed: u64) -> String {
    let mut maker = Maker::new(seed);
    let chart = maker.chart();
    let fed = chart.replace("MANY", "many run @ ").replace("RUN", "run");
    let twin = chart.replace("MANY", "one @ ").replace("RUN", "&[one]");
    let wait = if maker.has("async") { "finish" } else { "" };
    let result = if chart.contains("error: u64") { "" } else { "Ok" };
    format!(
        "use crate::chart0::*;
        mod fed {{ use super::*; fsm_core::state_machine! {{ #[fsm(feed, allow(all), deferred = 3)] {fed} }} }}
        mod twin {{ use super::*; fsm_core::state_machine! {{ #[fsm(allow(all), deferred = 3)] {twin} }} }}
        use {{fed::M as Fed, twin::M as Twin}};
        pub fn run() {{ compare!({wait}, {result}) }}"
    )
}

#[test]
#[ignore = "compiles 30 charts twice; CI runs it"]
fn feed_does_what_handle_does_and_allocates_nothing() {
    let count = std::env::var("CHARTS").map_or(30, |count| count.parse().unwrap());
    let project = Project { name: "bytes", features: "alloc,serde" };
    let driver = include_str!("bytes.rs.txt").replace("EDGES", &format!("{EDGES:?}"));
    assert_eq!(project.cargo("build", [driver].into_iter().chain((1..=count).map(module))), []);
    let mut with_long_runs = 0;
    for number in 1..=count {
        let output = project.run(number as usize, &[]);
        let longest =
            output.strip_prefix("the longest run has ").and_then(|rest| rest.trim().parse().ok());
        let longest: usize = longest.unwrap_or_else(|| panic!("chart {number}: {output}"));
        with_long_runs += u64::from(longest > 40);
    }
    assert!(with_long_runs > count / 5, "{with_long_runs}");
}
