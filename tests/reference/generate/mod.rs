//! Makes a legal chart from a seed.
//!
//! Each chart first draws which features it may use. Most charts lack most of them, since the
//! compiler emits different code for each mix, and its quickest code only for plain charts.

mod code;
mod states;
mod transitions;

use crate::chart::*;
use crate::shared::script::Abilities;
use crate::shared::world::{FIRST_WITH_PAYLOAD, Label, VARIANTS, Variant};
use fastrand::Rng;

pub fn chart(seed: u64) -> Chart {
    Generator::new(&mut Rng::with_seed(seed), "M".into(), None).generate()
}

/// The features that a chart may use, beyond those that its headers show.
#[derive(Clone, Copy)]
struct Mix {
    /// The chance that a state or a transition has code where it could.
    code: f64,
    nesting: bool,
    regions: bool,
    /// Whether regions keep to themselves, and leave the last event to the states around them.
    separate_regions: bool,
    finals: bool,
    history: bool,
    fields: bool,
    guards: bool,
    stays: bool,
    decisions: bool,
    always: bool,
    updates: bool,
    raises: bool,
    defers: bool,
    guarded_defers: bool,
    timers: bool,
    long_timers: bool,
    named_timers: bool,
    children: bool,
    forwards: bool,
    tasks: bool,
    listeners: bool,
    catches: bool,
    pauses: bool,
}

struct Generator {
    random: Rng,
    mix: Mix,
    chart: Chart,
    /// How many machines are above this one.
    depth: usize,
    /// Whether a runner will run this machine, or one above it.
    is_run: bool,
    next_label: Label,
}

impl Generator {
    fn new(random: &mut Rng, name: String, parent: Option<&Generator>) -> Self {
        let mut random = random.fork();
        let depth = parent.map_or(0, |parent| parent.depth + 1);
        let richness = match parent {
            None => [0.0, 0.05, 0.15, 0.3, 0.45, 0.7][random.usize(..6)],
            Some(_) => [0.2, 0.4, 0.6][random.usize(..3)],
        };
        let code =
            if richness < 0.2 { [0.0, 0.1, 0.6] } else { [0.3, 0.6, 0.8] }[random.usize(..3)];
        let headers = headers(&mut random, richness, parent.map(|parent| parent.chart.headers));
        let is_run = parent.map_or(headers.abilities.run, |parent| parent.is_run);
        let mut draw = |chance: f64| random.f64() < chance;
        // `forward` needs one event type, a single child, and no regions.
        let forwards = headers.takes_signals && depth == 0 && draw(0.5);
        let regions = !forwards && draw(0.4);
        let mix = Mix {
            forwards,
            code,
            nesting: draw(0.75),
            regions,
            separate_regions: regions && draw(0.5),
            finals: draw(if parent.is_some() {
                0.8
            } else if regions {
                richness * 2.0
            } else {
                richness + 0.1
            }),
            history: draw(richness),
            fields: draw(richness * 1.3),
            guards: draw(richness * 1.5 + 0.2),
            stays: draw(richness * 2.0 + 0.4),
            decisions: draw(richness),
            always: draw(richness),
            updates: draw(richness),
            raises: draw(richness),
            defers: draw(if is_run { 0.7 } else { richness * 0.8 }),
            guarded_defers: draw(richness * 0.7),
            timers: draw(if is_run || parent.is_some() { 0.8 } else { richness * 1.5 }),
            long_timers: draw(0.6),
            named_timers: draw(0.5),
            children: forwards || depth < 2 && draw(richness * if depth == 0 { 0.9 } else { 0.6 }),
            tasks: is_run && draw(0.7),
            listeners: is_run && draw(0.5),
            catches: headers.has_error && draw(0.65),
            pauses: regions && draw(richness * 1.5 + 0.1),
        };
        let next_label = parent.map_or(0, |parent| parent.next_label);
        Generator {
            random,
            mix,
            chart: Chart { name, headers, ..Chart::default() },
            depth,
            is_run,
            next_label,
        }
    }

    fn generate(&mut self) -> Chart {
        self.add_states();
        self.add_children();
        self.chart.headers.abilities.parts = self.chart.children.is_empty() && self.chance(0.4);
        // Any block may name any timer, so all triggers are settled before any code.
        self.add_triggers();
        self.fill_transitions();
        self.fill_states();
        std::mem::take(&mut self.chart)
    }

    fn add_children(&mut self) {
        let count = if self.mix.children { 1 + usize::from(self.chance(0.3)) } else { 0 };
        let hosts = self.states_where(|chart, state| !chart.is_final(state));
        let mut states = Vec::from_iter((0..count).map(|_| self.pick_early(&hosts)));
        states.sort_unstable();
        for (number, state) in states.into_iter().enumerate() {
            let child = self.child(state, format!("{}{}", self.chart.name, ["x", "y"][number]));
            self.chart.children.push(child);
        }
    }

    fn child(&mut self, state: StateId, name: String) -> Child {
        let mut generator = Generator::new(&mut self.random.fork(), name, Some(self));
        let with = self.pick(&self.chart.fields_of(MACHINE)).filter(|_| self.chance(0.4));
        if with.is_some() {
            generator.chart.headers.context = Some(Context::Mutable);
        }
        let chart = generator.generate();
        self.next_label = generator.next_label;
        let form = match self.random.u8(if self.mix.forwards { 1..8 } else { 0..4 }) {
            0 => Form::Bounded(self.random.usize(1..4)),
            1 => Form::Unbounded,
            _ => Form::Single(chart.parameter().map(|_| self.value(&self.scope(state)))),
        };
        // A short queue has to grow.
        if matches!(form, Form::Unbounded) && self.chance(0.6) {
            self.chart.headers.queue = Some(1);
        }
        let emits = self.emits(!matches!(form, Form::Single(_)));
        let earlier = &self.chart.children;
        let is_apart = |other: &&Child| !self.chart.can_be_active_together(other.state, state);
        let name = earlier
            .iter()
            .find(is_apart)
            .map_or(format!("c{}", earlier.len()), |it| it.name.clone());
        Child { state, name, chart, form, with, emits }
    }

    fn chance(&mut self, chance: f64) -> bool {
        self.random.f64() < chance
    }

    fn has_code(&mut self) -> bool {
        self.chance(self.mix.code)
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        self.random.choice(items).copied()
    }

    /// Early states are active more often.
    fn pick_early(&mut self, states: &[StateId]) -> StateId {
        states[self.random.usize(..states.len()).min(self.random.usize(..states.len()))]
    }

    fn states_where(&self, test: impl Fn(&Chart, StateId) -> bool) -> Vec<StateId> {
        (0..self.chart.states.len()).filter(|&state| test(&self.chart, state)).collect()
    }

    fn label(&mut self) -> Label {
        self.next_label += 1;
        self.next_label
    }

    fn events(&self) -> usize {
        self.chart.headers.abilities.events
    }

    /// One or two variants from this one on.
    fn variants(&mut self, first: Variant) -> Vec<Variant> {
        let count = 1 + usize::from(self.chance(0.2));
        self.random.choose_multiple(first..self.events(), count)
    }
}

/// A child can fail, await or have a context only if its parent does.
fn headers(random: &mut Rng, richness: f64, parent: Option<Headers>) -> Headers {
    let few_events = random.usize(2..=FIRST_WITH_PAYLOAD);
    let (queue, deferred) = (random.usize(3..6), random.usize(1..4).min(random.usize(1..4)));
    let mut draw = |chance: f64| random.f64() < chance;
    let takes_signals =
        draw(if parent.is_some_and(|it| it.takes_signals) { 0.8 } else { richness * 0.7 });
    let run = parent.is_none() && draw(richness * 0.7);
    let events = match () {
        () if takes_signals || run || draw(richness * 1.5) => VARIANTS.len(),
        () if parent.is_none() && draw(0.03) => 0,
        () => few_events,
    };
    let has_error = parent.map_or(draw(richness), |parent| parent.has_error && draw(0.7));
    let context = if draw(0.7) { Context::Mutable } else { Context::Shared };
    let outputs = if draw(0.7) { Outputs::Declared } else { Outputs::Numbers };
    Headers {
        abilities: Abilities {
            events,
            can: parent.is_none() && events > 0 && !has_error && draw(0.2),
            catch_up: parent.is_none() && draw(0.4),
            serde: parent.map_or(draw(richness), |parent| parent.abilities.serde),
            run,
            parts: false,
        },
        takes_signals,
        context: match parent {
            None => draw(richness + 0.1).then_some(context),
            Some(parent) => parent.context.filter(|_| draw(0.7)),
        },
        outputs: draw(if parent.is_some() { 0.6 } else { richness }).then_some(outputs),
        has_error,
        has_trace: draw(richness * 0.8),
        has_readers: parent.is_none() && draw(richness),
        is_async: parent.map_or(draw(richness * 0.5), |parent| parent.is_async && draw(0.6)),
        queue: draw(0.1).then_some(queue),
        deferred: draw(0.6).then_some(deferred),
        has_tracing: draw(richness * 0.5),
    }
}
