//! A chart is edited between saving and loading, and each load is right or an error.
//!
//! States, fields and timers have numbers that no edit changes. The charts log those, so the test
//! knows what is right without the rules that match a snapshot to its chart.

use crate::project::Project;
use fastrand::Rng;

const CHARTS: u64 = 100;
/// How long the first state had been active when it was saved.
const WAITED: u32 = 15;

#[derive(Clone)]
struct Name {
    now: String,
    was: Option<String>,
}

impl Name {
    fn attribute(&self) -> String {
        self.was.iter().map(|was| format!("#[fsm(was = {was:?})]")).collect()
    }
}

#[derive(Clone)]
struct Field {
    number: u32,
    name: Name,
    is_new: bool,
}

#[derive(Clone)]
struct Timer {
    number: u32,
    name: Option<Name>,
    millis: u32,
    target: usize,
    is_rewritten: bool,
    /// Its duration when it was saved.
    stored: Option<u32>,
}

#[derive(Clone)]
struct Chart {
    /// The first is active, and holds the fields and the timers.
    states: Vec<Name>,
    fields: Vec<Field>,
    timers: Vec<Timer>,
    deferred: Name,
    is_wrapped: bool,
}

fn name(prefix: &str, number: u32) -> Name {
    Name { now: format!("{prefix}{number}"), was: None }
}

fn first_release(rng: &mut Rng) -> Chart {
    // Doubling one of these gives another.
    let mut durations = [10, 20, 40, 80];
    rng.shuffle(&mut durations);
    let timers = (0..rng.u32(1..=4)).zip(durations).map(|(number, millis)| Timer {
        number,
        name: (rng.u32(..4) == 0).then(|| name("t", number)),
        millis,
        target: rng.usize(1..3),
        is_rewritten: false,
        stored: Some(millis),
    });
    Chart {
        timers: timers.collect(),
        states: (0..3).map(|number| name("S", number)).collect(),
        fields: (0..3)
            .map(|number| Field { number, name: name("f", number), is_new: false })
            .collect(),
        deferred: name("Note", 0),
        is_wrapped: false,
    }
}

/// Now and then the `was` is forgotten.
fn rename(name: &mut Name, rng: &mut Rng) {
    if rng.u32(..4) == 0 {
        name.was = (rng.u32(..10) > 0).then(|| name.now.clone());
        name.now += "x";
    }
}

fn edited(mut chart: Chart, rng: &mut Rng) -> Chart {
    let is_slower = rng.u32(..3) == 0;
    for timer in &mut chart.timers {
        match rng.u32(..7) {
            roll if is_slower || roll == 0 => timer.millis *= 2,
            1 => timer.target = 3 - timer.target,
            2 => timer.is_rewritten = true,
            _ => {}
        }
        timer.name.iter_mut().for_each(|name| rename(name, rng));
    }
    for number in 10..rng.u32(10..13) {
        let (name, target) = (rng.bool().then(|| name("t", number)), rng.usize(1..3));
        let millis = 3 * number + 1;
        chart.timers.push(Timer {
            number,
            name,
            millis,
            target,
            is_rewritten: false,
            stored: None,
        });
    }
    let fields = chart.fields.iter_mut().map(|field| &mut field.name);
    for name in fields.chain(&mut chart.states).chain([&mut chart.deferred]) {
        rename(name, rng);
    }
    chart.fields.extend(rng.bool().then(|| Field { number: 9, name: name("f", 9), is_new: true }));
    chart.states.extend(rng.bool().then(|| name("S", 9)));
    chart.is_wrapped = rng.u32(..4) == 0;
    rng.shuffle(&mut chart.fields);
    rng.shuffle(&mut chart.timers);
    chart
}

impl Chart {
    fn source(&self, machine: &str, rng: &mut Rng) -> String {
        let (mut items, mut change, mut show) = (String::new(), String::new(), String::new());
        for Field { number, name, .. } in &self.fields {
            items += &format!("{} let {}: u32 = {number};\n", name.attribute(), name.now);
            change += &format!("*{} += 100;", name.now);
            show += &format!("log.see(\"f{number}\", {});", name.now);
        }
        for Timer { number, name, millis, target, is_rewritten, .. } in &self.timers {
            items += &format!(
                "{} after {} {millis}ms if log.due(\"t{number}\") {} => {};\n",
                name.iter().map(Name::attribute).collect::<String>(),
                name.as_ref().map_or(String::new(), |name| format!("{} =", name.now)),
                if *is_rewritten { "&& true" } else { "" },
                self.states[*target].now
            );
        }
        let note = &self.deferred.now;
        items +=
            &format!("defer {note}; on Change do {{ {change} }} on Show do {{ {show} }} => End;");
        let mut states = Vec::from_iter(self.states.iter().map(|name| {
            format!(
                "{} state {} {{ {} }}\n",
                name.attribute(),
                name.now,
                std::mem::take(&mut items)
            )
        }));
        if self.is_wrapped {
            states[0] = format!("state Outer {{ initial {}; {} }}", self.states[0].now, states[0]);
        }
        rng.shuffle(&mut states);
        format!(
            "fsm_core::state_machine! {{ #[fsm(serde, allow(all))] machine {machine} {{
                context log: &mut crate::Log;
                events {{ Change, Show, {} {note}(u32) }}
                initial {};
                {}
                state End {{ on {note}(n) do {{ log.see(\"note\", n); }} }}
            }} }}\n",
            self.deferred.attribute(),
            self.states[0].now,
            states.concat()
        )
    }

    /// What this chart logs once it has opened the first release's snapshot.
    fn expected(&self) -> String {
        let fields = self.fields.iter().map(|field| {
            format!("f{}={}", field.number, field.number + if field.is_new { 0 } else { 100 })
        });
        let timers = self.timers.iter().filter_map(|timer| {
            let left = timer.stored.map_or(Some(timer.millis), |all| all.checked_sub(WAITED))?;
            Some(format!("t{}={left}", timer.number))
        });
        let mut lines = Vec::from_iter(fields.chain(timers).chain(["note=7".to_owned()]));
        lines.sort();
        lines.join(" ")
    }
}

fn module(old: &Chart, new: &Chart, rng: &mut Rng) -> String {
    format!(
        "{} {} pub fn run() {{
            let log = &mut crate::Log::default();
            let mut old = Old::new(log);
            let _ = (old.handle(OldEvent::Change, log), old.handle(OldEvent::Note0(7), log));
            old.advance(core::time::Duration::from_millis({WAITED}), log);
            crate::load(&old, |mut new: New, log| {{
                while let Some(wait) = new.next_timeout() {{
                    log.now += wait;
                    new.advance(wait, log);
                }}
                let _ = new.handle(NewEvent::Show, log);
            }});
        }}",
        old.source("Old", rng),
        new.source("New", rng)
    )
}

#[test]
#[ignore = "compiles 100 pairs of charts; `.ci/run --all` runs it"]
fn a_snapshot_of_an_edited_chart_opens_right_or_not_at_all() {
    let pairs = (0..CHARTS).map(|seed| {
        let rng = &mut Rng::with_seed(seed);
        let old = first_release(rng);
        let new = edited(old.clone(), rng);
        (module(&old, &new, rng), new.expected())
    });
    let (modules, expected): (Vec<_>, Vec<_>) = pairs.unzip();
    let project = Project { name: "edits", features: "alloc,run,serde" };
    assert_eq!(project.cargo("build", modules.into_iter()), []);
    let mut right = [0; 3];
    for (number, expected) in expected.iter().enumerate() {
        let output = project.run(number, &[]);
        assert_eq!(output.lines().count(), right.len(), "chart {number}");
        for (line, right) in output.lines().zip(&mut right) {
            assert!(
                line == expected || line.starts_with("error: "),
                "chart {number}:\n{output}not {expected}"
            );
            *right += u64::from(line == expected);
        }
    }
    let [json, postcard, first] = right;
    println!(
        "of {CHARTS} edited charts {json} opened, and {first} from version 1; the rest are errors"
    );
    assert!(json == postcard && json > CHARTS * 2 / 3 && first > CHARTS / 8);
}
