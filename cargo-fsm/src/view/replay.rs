//! Pasted text as frames: a `trace`'s lines, or the numbered run of a false claim or a failed check.
//! A logger may have put anything before a line.

use super::Frame;
use fsm_chart::{Chart, MACHINE, NodeId, Tree};
use serde::Serialize;
use std::collections::BTreeSet;

#[derive(Serialize)]
pub struct Replay {
    frames: Vec<Frame>,
    /// How many lines name no step of this machine.
    skipped: usize,
}

struct Reader<'r> {
    chart: &'r Chart<'r>,
    active: BTreeSet<u16>,
}

pub fn read(chart: &Chart<'_>, text: &str) -> Replay {
    let mut reader = Reader { chart, active: BTreeSet::new() };
    let mut replay = Replay { frames: Vec::new(), skipped: 0 };
    for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
        if let (Some(assumed), Some(last)) =
            (line.strip_prefix("assuming "), replay.frames.last_mut())
        {
            last.assumed.push(assumed.into());
            continue;
        }
        match reader.numbered(line).or_else(|| reader.traced(line)) {
            Some(frame) => replay
                .frames
                .push(Frame { active: reader.active.iter().copied().collect(), ..frame }),
            // A check prints the fields that a move has changed under it.
            None if line.split(' ').nth(1) == Some("=") => {}
            None => replay.skipped += 1,
        }
    }
    replay
}

impl Reader<'_> {
    fn node(&self, name: &str) -> Option<NodeId> {
        let names =
            || self.chart.nodes().filter(|node| self.chart.states[node.index()].name == name);
        // A state may have its machine's name.
        names().next_back()
    }

    /// A trace may start in the middle of a run, or lack lines.
    fn enter(&mut self, state: NodeId) {
        let chart = self.chart;
        let goes_with =
            |other: NodeId| chart.holds(other, state) || chart.side_by_side(other, state);
        self.active.retain(|&other| goes_with(NodeId(other)));
        self.active.extend(chart.outward(state).filter(|&own| own != MACHINE).map(|own| own.0));
    }

    /// Such as `2. on Open -> Opened, Idle`. The checker adds children in brackets.
    fn numbered(&mut self, line: &str) -> Option<Frame> {
        let (number, rest) = line.split_once(". ")?;
        let (call, leaves) =
            rest.rsplit_once(" -> ").filter(|_| number.parse::<usize>().is_ok())?;
        let names = leaves.split(" (").next()?.split(", ");
        let leaves = names.map(|name| self.node(name)).collect::<Option<Vec<_>>>()?;
        self.active.clear();
        leaves.into_iter().for_each(|leaf| self.enter(leaf));
        Some(Frame { text: call.into(), ..Frame::default() })
    }

    fn traced(&mut self, line: &str) -> Option<Frame> {
        let words = Vec::from_iter(line.split_whitespace().map(|word| word.trim_matches('"')));
        (0..words.len()).find_map(|start| {
            let arrows = self.step(&words[start..])?;
            Some(Frame { text: words[start..].join(" "), arrows, ..Frame::default() })
        })
    }

    /// Follows the step that starts with these words, and gives its arrows.
    fn step(&mut self, words: &[&str]) -> Option<Vec<String>> {
        match *words {
            ["enter", state, ..] if state != "failed" => self.enter(self.node(state)?),
            ["exit", state, ..] if state != "failed" => {
                let (chart, state) = (self.chart, self.node(state)?);
                self.active.retain(|&other| !chart.holds(state, NodeId(other)));
            }
            [source, "->", ref rest @ ..] => {
                let source = self.node(source)?;
                let targets =
                    rest.iter().map_while(|word| self.node(word.trim_matches(['(', ',', ')'])));
                return Some(targets.map(|target| format!("{}-{}", source.0, target.0)).collect());
            }
            [state, "stays", ..] | [_, "failed", "in", state, ..] => _ = self.node(state)?,
            [state, ref rest @ ..]
                if rest.array_windows().any(|own| *own == ["rejected", "by"]) =>
            {
                _ = self.node(state)?
            }
            ["defer" | "drop", event, ..] if self.chart.events.contains(&event) => {}
            _ => return None,
        }
        Some(Vec::new())
    }
}
