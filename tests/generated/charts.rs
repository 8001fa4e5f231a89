//! Seeded random charts with every feature that the prover must understand.

use crate::outline::Outline;
use fastrand::Rng;
use fsm_chart::Kind;

const MACHINE: usize = fsm_chart::MACHINE.index();

/// The last carries a `u8`.
const EVENTS: usize = 4;

pub struct Chart {
    /// The items inside the machine.
    pub items: String,
    pub states: Vec<String>,
    /// Whether the chart alone decides every step.
    pub is_certain: bool,
    /// Whether it has `events: Type;`.
    pub has_foreign_events: bool,
}

impl Chart {
    /// The chart as the machine `M`, with this `trace` block and these claims.
    pub fn source(&self, trace: &str, claims: &str) -> String {
        let (events, declaration) = match self.has_foreign_events {
            true => ("crate::Foreign", "events: crate::Foreign;"),
            false => {
                ("MEvent", "#[derive(Clone, Copy, Debug, PartialEq)] events { E0, E1, E2, E3(u8) }")
            }
        };
        format!(
            "use {{crate::{{Helper, ONE}}, {events}::*}};
            type Event = {events};
            fsm_core::state_machine! {{
                #[fsm(allow(all), warn(broken_by_reset), queue = 3, deferred = 2, max_steps = 50, max_configurations = 4000)]
                pub machine M {{
                    context c: &mut crate::Dice; error: (); {declaration}
                    trace(step) {{ {trace} }}
                    {claims}\n{}
                }}
            }}\n",
            self.items
        )
    }
}

struct Maker {
    rng: Rng,
    tree: Outline,
    is_certain: bool,
    /// In a large chart nearly anything can happen, which would hide a run that the prover misses.
    is_small: bool,
    has_timer: bool,
    skips_first_state: bool,
    /// How many states there are that only one transition leads to, which shows that it was taken.
    witnesses: usize,
    is_parent: bool,
    catches: bool,
    pauses: bool,
    /// The states around the one being written that have a child, and whether that goes by key.
    children: Vec<(usize, bool)>,
    /// The states that have a timer with a name.
    named_timers: Vec<usize>,
}

/// What a chart has beyond what all may have.
#[derive(Clone, Copy)]
pub struct Extras {
    /// Also `defer … if` and `on done(…)`.
    pub children: bool,
    /// With `every`, `restart!`, `cancel!` and optional durations; also tasks and listeners.
    pub named_timers: bool,
    /// `on error` and `pause while`.
    pub interruptions: bool,
}

pub fn chart(seed: u64, extras: Extras) -> Chart {
    let is_parent = extras.children;
    let mut maker = Maker {
        rng: Rng::with_seed(seed),
        tree: Outline::new(),
        is_certain: seed.is_multiple_of(3),
        is_small: is_parent
            || extras.named_timers
            || extras.interruptions
            || !seed.is_multiple_of(4),
        catches: extras.interruptions && !seed.is_multiple_of(3),
        pauses: extras.interruptions && (seed.is_multiple_of(3) || seed.is_multiple_of(2)),
        has_timer: false,
        skips_first_state: seed % 10 == 9,
        witnesses: 0,
        is_parent,
        children: Vec::new(),
        named_timers: Vec::new(),
    };
    maker.grow(MACHINE, 0);
    for state in maker.tree.below(MACHINE) {
        if !maker.tree.is_leaf(state) && maker.chance(40) {
            let kind = if maker.rng.bool() { Kind::History } else { Kind::DeepHistory };
            maker.tree.add(kind, state);
        }
    }
    for state in maker.tree.states().filter(|_| extras.named_timers) {
        let has_room = !(maker.is_certain && maker.has_timer);
        if maker.tree.kind(state) != Kind::Final && has_room && maker.chance(35) {
            maker.named_timers.push(state);
            maker.has_timer = true;
        }
    }
    let states = maker.tree.below(MACHINE).map(|state| format!("S{state}"));
    let states = states.chain(maker.skips_first_state.then(|| "Boot".to_owned())).collect();
    let mut items = maker.items(MACHINE);
    items.extend((0..maker.witnesses).map(|number| format!("state W{number} {{ on E0 => S1; }}")));
    Chart { items, states, is_certain: maker.is_certain, has_foreign_events: seed % 6 == 1 }
}

impl Maker {
    fn chance(&mut self, percent: u32) -> bool {
        self.rng.u32(..100) < percent
    }

    fn grow(&mut self, state: usize, depth: u32) {
        for _ in 0..self.rng.u32(2..4) {
            // A pause needs regions, so even a small chart gets one parallel state.
            let splits = self.pauses && self.tree.is_leaf(MACHINE);
            let opens = depth
                < if self.is_small { 1 + u32::from(self.tree.is_parallel(state)) } else { 3 }
                && (self.tree.is_parallel(state)
                    || self.tree.states().len() < 12
                        && (self.tree.is_leaf(MACHINE) || self.chance(50)));
            let kind = if splits
                || opens
                    && depth < 2
                    && !self.is_small
                    && self.chance(if self.tree.is_parallel(state) { 15 } else { 70 })
            {
                Kind::Parallel
            } else {
                Kind::Plain
            };
            let child = self.tree.add(kind, state);
            if opens {
                self.grow(child, depth + 1);
            }
        }
        if !self.tree.is_parallel(state) && self.chance(if depth == 0 { 10 } else { 50 }) {
            self.tree.add(Kind::Final, state);
        }
    }

    fn items(&mut self, state: usize) -> String {
        let mut items = Vec::new();
        if !self.tree.is_leaf(state) && !self.tree.is_parallel(state) {
            items.push(format!("initial S{};", state + 1));
        }
        // Only `new` runs this, so `reset` may lead where it doesn't.
        let starts_itself = state == MACHINE && self.chance(50);
        for word in ["enter", "exit"] {
            let is_there = if state == MACHINE {
                starts_itself
            } else {
                self.chance(if self.is_small && word == "enter" { 35 } else { 12 })
            };
            let fails = self.catches && self.chance(30);
            let block =
                [fails.then(|| "c.fail()?;".to_owned()), is_there.then(|| self.raise(true))];
            items.extend((is_there || fails).then(|| {
                format!("{word} {{ {} }}", block.map(Option::unwrap_or_default).concat())
            }));
        }
        // The start leaves the initial state at once, so only `reset` can rest there.
        if state == MACHINE && self.skips_first_state {
            items.retain(|item| !item.starts_with("enter"));
            items[0] = "initial Boot; enter { raise!(E0); } state Boot { on E0 => S1; }".to_owned();
        }
        // It holds, and makes the machine settle through the code that checks it.
        if state != MACHINE && (state + self.tree.states().len()).is_multiple_of(7) {
            items.push(format!("invariant is_in!(S{state});"));
        }
        let outer_children = self.children.len();
        if self.tree.kind(state) != Kind::Final {
            if self.is_parent && !self.is_certain && self.chance(30) {
                items.push(self.child(state));
            }
            items.extend(self.behaviour(state));
            items.extend(self.interruptions(state));
        }
        for history in self.tree.histories(state) {
            items.push(format!(
                "{} history S{history} {};",
                if self.tree.kind(history) == Kind::History { "" } else { "deep" },
                self.history_default(state)
            ));
        }
        for child in self.tree.children(state) {
            let word = [(Kind::Parallel, "parallel"), (Kind::Final, "final")]
                .iter()
                .find(|(kind, _)| *kind == self.tree.kind(child));
            items.push(format!(
                "{} state S{child} {{ {} }}",
                word.map_or("", |(_, word)| word),
                self.items(child)
            ));
        }
        self.children.truncate(outer_children);
        items.join("\n")
    }

    fn child(&mut self, state: usize) -> String {
        let key = self.rng.choice(["", "", "[id: u8; 2]", "[id: u8]"]).unwrap();
        self.children.push((state, !key.is_empty()));
        let arm = if self.rng.bool() {
            format!("raise!(E{})", self.rng.usize(..EVENTS - 1))
        } else {
            "{}".to_owned()
        };
        let mut items = format!("child k{state}{key}: Helper<Event> emits {{ Beep => {arm} }}");
        if !key.is_empty() {
            items += &format!(
                "on {} do {{ let _ = start!(k{state}[c.roll(3) as u8]); }}",
                self.pattern()
            );
        } else if self.tree.states().all(|any| !self.tree.is_parallel(any)) && self.rng.bool() {
            items += &format!("forward E{} to k{state};", self.rng.usize(..EVENTS - 1));
        }
        items
    }

    /// Transitions on the children of this state and those around it.
    fn parenting(&mut self, state: usize) -> Vec<String> {
        let mut items = Vec::new();
        for (owner, has_key) in self.children.clone() {
            if owner == state || self.chance(30) {
                let result = self.rng.choice(["", "", "(Good)", "(Bad { code: 0 })"]).unwrap();
                items.push(self.transition(state, &format!("on k{owner}.done{result}")));
            }
            let call = match has_key {
                true if self.rng.bool() => format!("stop!(k{owner}[1]);"),
                true => format!("send!(k{owner}[..], E0);"),
                false => format!("send!(k{owner}, E0);"),
            };
            if self.chance(40) {
                items.push(format!(
                    "on {} try {{ {call} }} {};",
                    self.pattern(),
                    self.branch(state)
                ));
            }
        }
        if self.is_parent && self.chance(25) {
            let guard = if self.is_certain {
                self.known()
            } else {
                self.rng.choice(["c.flip()", "c.risk()?"]).unwrap().to_owned()
            };
            items.push(format!("defer E{} if {guard};", self.rng.usize(..EVENTS - 1)));
        }
        let inner = self.tree.children(state);
        let last = inner.last().and_then(|&last| match self.tree.is_parallel(state) {
            true => self.tree.children(last).pop(),
            false => Some(last),
        });
        let can_end = self.is_parent && state != MACHINE && self.tree.can_finish(state);
        if let Some(last) = last.filter(|&last| can_end && self.tree.kind(last) == Kind::Final) {
            items.push(self.transition(state, &format!("on done(S{last})")));
        }
        items
    }

    /// Only a timer that fires again shows whether the prover knows that it can.
    fn timing(&mut self, state: usize) -> Vec<String> {
        let mut items = Vec::new();
        if self.named_timers.contains(&state) {
            let word = if self.rng.bool() { "every" } else { "after" };
            let optional = "c.flip().then_some(core::time::Duration::from_millis(3))";
            let duration = if !self.is_certain && self.chance(30) { optional } else { "4ms" };
            let (known, branch) = (self.known(), self.branch(state));
            items.push(format!("{word} t{state} = {duration} if {known} {branch};"));
            items.extend(self.chance(30).then(|| "task E0 = async {};".to_owned()));
            items.extend(self.chance(30).then(|| format!("listen E3 = async {{ 1 }} if {known};")));
        }
        if !self.named_timers.is_empty() && self.chance(40) {
            items.push(format!("on {} do {{ {} }}", self.pattern(), self.request()));
        }
        items
    }

    fn interruptions(&mut self, state: usize) -> Vec<String> {
        let mut items = Vec::new();
        while self.catches && self.chance(30) {
            let trigger = self.rng.choice(["on error", "on error(())", "on error(_why)"]).unwrap();
            items.push(self.transition(state, trigger));
        }
        if self.catches && self.chance(20) {
            items.push(format!("on {} do {{ c.fail()?; }}", self.pattern()));
        }
        let is_other =
            |&other: &usize| self.tree.side_by_side(other, state) && self.tree.is_leaf(other);
        let others = Vec::from_iter(self.tree.states().filter(is_other));
        if self.pauses && !others.is_empty() && self.chance(35) {
            let not = if self.chance(30) { "!" } else { "" };
            items.push(format!("pause while {not}S{};", self.rng.choice(others).unwrap()));
        }
        items
    }

    fn request(&mut self) -> String {
        let verb = if self.chance(65) { "restart" } else { "cancel" };
        format!("{verb}!(t{});", self.rng.choice(&self.named_timers).unwrap())
    }

    fn known(&mut self) -> String {
        let not = if self.rng.bool() { "!" } else { "" };
        format!("{not}is_in!(S{})", self.rng.usize(self.tree.below(MACHINE)))
    }

    fn history_default(&mut self, state: usize) -> String {
        let inner = self.rng.usize(self.tree.below(state));
        if self.rng.bool() { format!("=> S{inner}") } else { String::new() }
    }

    fn pattern(&mut self) -> String {
        let payloads: &[&str] =
            if self.is_certain { &["_", "..", "_n"] } else { &["_", "_n", "0", "1..", "ONE"] };
        match self.rng.usize(..EVENTS) {
            _ if self.chance(4) => "_".to_owned(),
            0 if self.chance(25) => "E0 | E1".to_owned(),
            3 => format!("E3({})", self.rng.choice(payloads).unwrap()),
            event => format!("E{event}"),
        }
    }

    fn behaviour(&mut self, state: usize) -> Vec<String> {
        let count = if self.tree.is_leaf(state) {
            self.rng.usize(if self.is_small { 1..3 } else { 2..4 })
        } else {
            usize::from(self.chance(if self.is_small && state != MACHINE { 80 } else { 30 }))
        };
        let mut triggers: Vec<String> =
            (0..count).map(|_| format!("on {}", self.pattern())).collect();
        triggers.extend(
            (self.tree.is_leaf(state) && self.chance(if self.is_certain { 10 } else { 20 }))
                .then(|| "always".to_owned()),
        );
        triggers.extend(self.chance(10).then(|| "on update".to_owned()));
        triggers.extend(
            (state != MACHINE && self.tree.can_finish(state)).then(|| "on done".to_owned()),
        );
        // Which of two timers is due first is not the chart's to say.
        if self.chance(15) && !(self.is_certain && std::mem::replace(&mut self.has_timer, true)) {
            triggers.push(format!("after {}ms", self.rng.u32(1..9)));
        }
        let mut items = self.parenting(state);
        items.extend(self.timing(state));
        items.extend(triggers.iter().map(|trigger| self.transition(state, trigger)));
        items.extend(
            (state != MACHINE && self.chance(12))
                .then(|| format!("defer E{};", self.rng.usize(..EVENTS - 1))),
        );
        items.extend(
            (!self.is_certain && self.chance(10))
                .then(|| format!("update {{ {} }}", self.raise(true))),
        );
        items
    }

    fn transition(&mut self, source: usize, trigger: &str) -> String {
        let known = self.known();
        let unknown = [
            format!("{known} && c.flip()"),
            format!("c.flip() || {known}"),
            "c.flip()".to_owned(),
            "c.risk()?".to_owned(),
            format!("c.roll(3) as i32 <= 0 || c.flip() && {known}"),
            format!("size_of::<Option<u8>>() > 1 || {known} && c.flip()"),
        ];
        // Nothing but an error keeps the machine in this state.
        if trigger == "always" && !self.is_certain && self.chance(60) {
            return format!("always try {{ c.fail()?; }} => S{};", self.other_child(source));
        }
        let guard = match (trigger == "always" || self.chance(30), self.is_certain) {
            (false, _) => String::new(),
            (true, true) => format!("if {known}"),
            (true, false) => format!("if {}", self.rng.choice(unknown).unwrap()),
        };
        match self.rng.u32(..10) {
            0 if !self.is_certain => format!(
                "{trigger} {guard} => match c.flip() {{ true {}, false {} }}",
                self.branch(source),
                self.branch(source)
            ),
            1 if !self.is_certain => format!(
                "{trigger} {guard} try {{ c.risk()?; {} }} {};",
                self.raise(false),
                self.branch(source)
            ),
            2 => format!("{trigger} {guard} try {{}} {};", self.branch(source)),
            _ => format!("{trigger} {guard} {};", self.branch(source)),
        }
    }

    fn other_child(&mut self, state: usize) -> usize {
        let others =
            self.tree.children(self.tree.parent(state)).into_iter().filter(|&s| s != state);
        self.rng.choice(Vec::from_iter(others)).unwrap()
    }

    fn branch(&mut self, source: usize) -> String {
        let action =
            if self.chance(12) { format!("do {{ {} }}", self.raise(false)) } else { String::new() };
        if self.is_small && self.chance(30) {
            self.witnesses += 1;
            return format!("{action} => W{}", self.witnesses - 1);
        }
        let around = if self.chance(85) { self.tree.parent(source) } else { MACHINE };
        let places: Vec<usize> =
            (1..self.tree.nodes().end).filter(|&node| self.tree.is_inside(node, around)).collect();
        let target = self.rng.choice(places).unwrap();
        let beside: Vec<usize> =
            self.tree.states().filter(|&state| self.tree.side_by_side(state, target)).collect();
        match self.rng.choice(beside) {
            _ if self.chance(8) => format!("{action} => stay"),
            Some(other) if self.chance(15) => format!("{action} => (S{target}, S{other})"),
            _ => format!("{action} => S{target}"),
        }
    }

    /// Statements that may raise an event or act on a timer. A block that `is_own` may also fail or return.
    fn raise(&mut self, is_own: bool) -> String {
        let raise = match self.rng.usize(..EVENTS) {
            _ if !self.named_timers.is_empty() && self.chance(40) => self.request(),
            3 => "raise!(E3(1));".to_owned(),
            event => format!("raise!(E{event});"),
        };
        match if self.is_certain { 0 } else { self.rng.u32(..if is_own { 11 } else { 5 }) } {
            0 | 1 => raise,
            2 => format!("while c.flip() {{ {raise} }}"),
            3 | 4 => format!("if c.flip() {{ {raise} }}"),
            5 => format!("if c.flip() {{ return; }} {raise}"),
            6 => format!("c.fail()?; {raise}"),
            7 => format!(
                "macro_rules! again {{ () => {{ {raise} }} }} raise!(E0); again!(); again!();"
            ),
            _ => "raise!(E3(c.fail()?));".to_owned(),
        }
    }
}
