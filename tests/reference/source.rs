//! Prints a chart as the source of a `state_machine!`.

use crate::chart::*;
use crate::shared::world::{FIRST_WITH_PAYLOAD, VARIANTS, Variant};

/// The macro call with the chart and all its children's charts.
pub fn macro_call(chart: &Chart) -> String {
    format!("fsm_core::state_machine! {{\n{}}}\n", indented(&machines(chart)))
}

pub fn machines(chart: &Chart) -> String {
    joined(chart.family(), "", |chart| Printer { chart }.machine())
}

pub fn event_type(chart: &Chart) -> String {
    if chart.headers.takes_signals { "Signal".into() } else { format!("{}Event", chart.name) }
}

/// A variant's name, followed by the payload if it carries one.
pub fn variant(variant: Variant, payload: &str) -> String {
    let name = VARIANTS[variant];
    if variant < FIRST_WITH_PAYLOAD { name.into() } else { format!("{name}({payload})") }
}

pub fn joined<T>(
    items: impl IntoIterator<Item = T>,
    separator: &str,
    print: impl FnMut(T) -> String,
) -> String {
    Vec::from_iter(items.into_iter().map(print)).join(separator)
}

pub fn when(condition: bool, text: &str) -> &str {
    if condition { text } else { "" }
}

fn indented(text: &str) -> String {
    joined(text.lines(), "", |line| format!("    {line}\n"))
}

struct Printer<'c> {
    chart: &'c Chart,
}

impl Printer<'_> {
    fn machine(&self) -> String {
        let Chart { name, headers, .. } = self.chart;
        let abilities = headers.abilities;
        let recorded = joined(self.chart.fields_of(MACHINE), ", ", |field| format!("f{field}"));
        let options = [
            when(abilities.can, ", can"),
            when(abilities.catch_up, ", catch_up"),
            when(abilities.serde, ", serde"),
            when(headers.has_tracing, &format!(", tracing({recorded})")),
            when(abilities.run && self.chart.activities.is_empty(), ", run"),
            &joined(headers.queue, "", |room| format!(", queue = {room}")),
            &joined(headers.deferred, "", |room| format!(", deferred = {room}")),
        ]
        .concat();
        let body = indented(&[self.headers(), self.items(MACHINE)].concat().join("\n"));
        let pace = when(headers.is_async, "async ");
        format!("#[fsm(allow(all){options})]\n{pace}machine {name} {{\n{body}}}\n")
    }

    fn headers(&self) -> Vec<String> {
        let Chart { name, headers, .. } = self.chart;
        let mut lines = Vec::new();
        if headers.takes_signals {
            lines.push("events: Signal;".into());
        } else if headers.abilities.events > 0 {
            let variants =
                joined(0..headers.abilities.events, ", ", |number| variant(number, "u8"));
            lines.push(format!("#[derive(Debug)] events {{ {variants} }}"));
        }
        lines.extend(headers.context.map(|context| match context {
            Context::Shared => "context ctx: &Datum;".into(),
            Context::Mutable => "context ctx: &mut Datum;".into(),
        }));
        lines.extend(headers.outputs.map(|outputs| match outputs {
            Outputs::Declared => "outputs { Out(u8) }".into(),
            Outputs::Numbers => "outputs: u8;".into(),
        }));
        lines.extend(headers.has_error.then(|| "error: Fault;".into()));
        let fields = joined(self.chart.fields_of(MACHINE), ", ", |field| format!("f{field}.get()"));
        lines.extend(
            headers
                .has_trace
                .then(|| format!("trace(step) {{ traced({name:?}, step, &[{fields}]); }}")),
        );
        lines
    }

    fn state(&self, id: StateId) -> String {
        let kind = match self.chart.states[id].kind {
            Kind::Plain => "",
            Kind::Parallel => "parallel ",
            Kind::Final => "final ",
        };
        match self.items(id).join("\n") {
            items if items.is_empty() => format!("{kind}state S{id};"),
            items => format!("{kind}state S{id} {{\n{}}}", indented(&items)),
        }
    }

    fn items(&self, id: StateId) -> Vec<String> {
        let (chart, state) = (self.chart, &self.chart.states[id]);
        let mut items = Vec::new();
        for field in chart.fields_of(id) {
            let default = joined(chart.fields[field].default, "", |v| format!(" = {}", datum(v)));
            let vis = when(chart.headers.has_readers && id != MACHINE, "pub ");
            items.push(format!("{vis}let f{field}: Datum{default};"));
        }
        items.extend(state.pause.iter().map(|pause| format!("pause while {};", condition(pause))));
        if !state.initial.is_empty() {
            items.push(format!("initial {};", target(&state.initial)));
        }
        if let Some(History { is_deep, default }) = &state.history {
            let arrow = format!(" => {}", target(default));
            let (deep, default) = (when(*is_deep, "deep "), when(!default.is_empty(), &arrow));
            items.push(format!("{deep}history H{id}{default};"));
        }
        let blocks = [("enter", &state.enter), ("exit", &state.exit), ("update", &state.update)];
        for (keyword, block) in blocks.into_iter().filter(|(_, block)| !block.is_empty()) {
            items.push(format!("{keyword} {{ {} }}", self.block(block)));
        }
        if let Some((variants, tests)) = &state.defer_if {
            items.push(format!("defer {}{};", self.deferred(variants), guard(tests)));
        }
        items.extend(
            state.defer.iter().map(|variants| format!("defer {};", self.deferred(variants))),
        );
        items.extend(chart.children_of(id).into_iter().map(|child| self.child(child)));
        items.extend(chart.activities_of(id).into_iter().map(|activity| self.activity(activity)));
        items.extend(
            chart.transitions_of(id).into_iter().map(|transition| self.transition(transition)),
        );
        items.extend(chart.directly_in(id).into_iter().map(|inner| self.state(inner)));
        items
    }

    /// Declared variants stand bare, and those of the user's own type need their path.
    fn path(&self) -> &str {
        when(self.chart.headers.takes_signals, "Signal::")
    }

    fn deferred(&self, variants: &[Variant]) -> String {
        joined(variants, " | ", |&number| match self.chart.headers.takes_signals {
            true => format!("Signal::{}", variant(number, "_")),
            false => VARIANTS[number].into(),
        })
    }

    fn child(&self, id: ChildId) -> String {
        let Child { name: own_name, chart, form, with, emits, .. } = &self.chart.children[id];
        let name = &chart.name;
        let head = match form {
            Form::Single(None) => format!(": {name}"),
            Form::Single(Some(argument)) => format!(": {name}({})", datum(*argument)),
            Form::Bounded(room) => format!("[k: u8; {room}]: {name}"),
            Form::Unbounded => format!("[k: u8]: {name}"),
        };
        let with = joined(with, "", |field| format!(" with f{field}"));
        let emits = joined(chart.headers.outputs, "", |outputs| {
            format!(" emits {{ {} => {{ {} }} }}", output(outputs, "n"), self.block(emits))
        });
        format!("child {own_name}{head}{with}{emits};")
    }

    fn child_name(&self, id: ChildId) -> &str {
        &self.chart.children[id].name
    }

    fn activity(&self, id: ActivityId) -> String {
        let Activity { variant, label, work, .. } = &self.chart.activities[id];
        let wrapper = format!("{}{}", self.path(), VARIANTS[*variant]);
        match work {
            Work::Task(input) => format!("task {wrapper} = job({label}, {});", value(*input)),
            Work::Listen(tests) => {
                let field = format!("let feed{id}: Feed = feed({label});");
                format!("{field}\nlisten {wrapper} = feed{id}.receive(){};", guard(tests))
            }
        }
    }

    fn transition(&self, id: TransitionId) -> String {
        let transition = &self.chart.transitions[id];
        let mut text = self.trigger(id) + &guard(&transition.guard);
        if let Some((block, result)) = &transition.attempt {
            text += &format!(" try {{ {} let t = {}; }}", self.block(block), value(*result));
        }
        match (&transition.trigger, transition.choice) {
            (Trigger::Forward(..), _) => text + ";",
            (_, None) => text + &self.arm(&transition.arms[0]) + ";",
            (_, Some(choice)) => {
                let arms = joined(&transition.arms, "", |arm| {
                    let pattern = arm.number.map_or("_".into(), |number| number.to_string());
                    format!("    {pattern}{}{},\n", guard(&arm.guard), self.arm(arm))
                });
                format!("{text} => match {} {{\n{arms}}}", value(choice))
            }
        }
    }

    fn trigger(&self, id: TransitionId) -> String {
        match &self.chart.transitions[id].trigger {
            Trigger::Event(pattern) => format!("on {}", self.pattern(pattern)),
            Trigger::Forward(pattern, child) => {
                format!("forward {} to {}", self.pattern(pattern), self.child_name(*child))
            }
            Trigger::Timer(Timer { repeats, name, span }) => {
                let span = match span {
                    Span::Literal(time) => format!("{}ms", time.as_millis()),
                    Span::Computed(input) => format!("span({})", value(*input)),
                    Span::Optional(input) => format!("optional_span({})", value(*input)),
                };
                let keyword = if *repeats { "every" } else { "after" };
                let vis = when(name.is_some() && self.chart.headers.has_readers, "pub ");
                format!("{vis}{keyword} {}{span}", joined(name, "", |name| format!("t{name} = ")))
            }
            Trigger::Always => "always".into(),
            Trigger::Update => "on update".into(),
            Trigger::Error(Faults::All) => "on error".into(),
            Trigger::Error(Faults::Bound) => "on error(e)".into(),
            Trigger::Error(Faults::UpTo(last)) => format!("on error(Fault(..={last}))"),
            Trigger::Done(None) => "on done".into(),
            Trigger::Done(Some(end)) => {
                let fields = joined(self.chart.fields_of(*end), ", ", |field| format!("f{field}"));
                format!("on done(S{end}{})", braced(&fields))
            }
            Trigger::ChildDone(child, end) => {
                let Child { name, chart, form, .. } = &self.chart.children[*child];
                let pattern = joined(*end, "", |end| {
                    // A step that regions may share can't move a field out.
                    let by_ref = when(self.chart.has_regions(), "ref ");
                    let field =
                        joined(chart.fields_of(end).first(), "", |f| format!("f{f}: {by_ref}d"));
                    format!("(S{end}{})", braced(&field))
                });
                format!("on {name}{}.done{pattern}", when(!matches!(form, Form::Single(_)), "[k]"))
            }
        }
    }

    fn pattern(&self, pattern: &Pattern) -> String {
        let payload = match pattern.payload {
            Payload::Any => "_".into(),
            Payload::Is(number) => number.to_string(),
            Payload::Bound(Local::PayloadByRef) => "ref r".into(),
            Payload::Bound(local) => value(Value::Local(local)),
        };
        match &pattern.variants[..] {
            [] => "_".into(),
            all => joined(all, " | ", |&number| {
                format!("{}{}", self.path(), variant(number, &payload))
            }),
        }
    }

    fn arm(&self, arm: &Arm) -> String {
        let action = format!(" do {{ {} }}", self.block(&arm.action));
        format!("{} => {}", when(!arm.action.is_empty(), &action), target(&arm.target))
    }

    fn block(&self, block: &Block) -> String {
        joined(block, " ", |action| self.action(action))
    }

    fn action(&self, action: &Action) -> String {
        match action {
            Action::Note(label, values) => {
                format!("note({label}, &[{}]);", joined(values, ", ", |&item| value(item)))
            }
            Action::Set(target, new) => {
                format!("{{ let v = {}; {}.set(v); }}", value(*new), place(*target))
            }
            Action::Raise(number, payload) => {
                format!("raise!({}{});", self.path(), variant(*number, &value(*payload)))
            }
            Action::Emit(payload) => {
                let outputs = self.chart.headers.outputs.expect("it emits");
                format!("emit!({});", output(outputs, &value(*payload)))
            }
            Action::Restart(timer) => format!("restart!(t{timer});"),
            Action::Cancel(timer) => format!("cancel!(t{timer});"),
            Action::Send { child, key, variant: number, payload, is_noted } => {
                let Child { name, chart, form, .. } = &self.chart.children[*child];
                let key = match (form, key) {
                    (Form::Single(_), _) => String::new(),
                    (_, None) => "[..]".into(),
                    (_, Some(key)) => format!("[{}]", value(*key)),
                };
                let event =
                    format!("{}::{}", event_type(chart), variant(*number, &value(*payload)));
                let send = format!("send!({name}{key}, {event})");
                if *is_noted { format!("{{ let v = {send}; answer(&v); }}") } else { send + ";" }
            }
            Action::Start { child, key, argument } => {
                let argument = joined(*argument, "", |value| format!(", {}", datum(value)));
                let start =
                    format!("start!({}[{}]{argument})", self.child_name(*child), value(*key));
                format!("{{ let v = {start}.is_ok(); answer(&v); }}")
            }
            Action::Stop { child, key } => {
                let name = self.child_name(*child);
                format!("{{ let v = stop!({name}[{}]).is_some(); answer(&v); }}", value(*key))
            }
            Action::Look { child, is_saved } => {
                let seen = if *is_saved { "&restored(v)" } else { "v" };
                let name = self.child_name(*child);
                match self.chart.children[*child].form {
                    Form::Single(_) => {
                        format!("if let Some(v) = {name}.get() {{ look(0, {seen}); }}")
                    }
                    _ => format!("for (key, v) in {name}.iter() {{ look(*key, {seen}); }}"),
                }
            }
            Action::Return => "return;".into(),
            Action::IfZero(test, action) => {
                format!("if {} == 0 {{ {} }}", value(*test), self.action(action))
            }
        }
    }
}

fn output(outputs: Outputs, payload: &str) -> String {
    match outputs {
        Outputs::Declared => format!("Out({payload})"),
        Outputs::Numbers => payload.into(),
    }
}

fn braced(fields: &str) -> String {
    if fields.is_empty() { String::new() } else { format!(" {{ {fields} }}") }
}

fn target(target: &Target) -> String {
    let goals = joined(target, ", ", |goal| match goal {
        Goal::State(state, values) => {
            let fields =
                joined(values, ", ", |&(field, value)| format!("f{field}: {}", datum(value)));
            format!("S{state}{}", braced(&fields))
        }
        Goal::HistoryOf(state) => format!("H{state}"),
    });
    match target.len() {
        0 => "stay".into(),
        1 => goals,
        _ => format!("({goals})"),
    }
}

fn guard(guard: &Guard) -> String {
    let tests = joined(guard, " && ", |test| match test {
        Test::Below(operand, limit) => format!("{} < {limit}", value(*operand)),
        Test::IsIn(state) => format!("is_in!(S{state})"),
        Test::IsNotIn(state) => format!("!is_in!(S{state})"),
        Test::Finds(operand) => format!("let Some(g) = nonzero({})", value(*operand)),
    });
    if guard.is_empty() { tests } else { format!(" if {tests}") }
}

fn condition(tested: &Condition) -> String {
    match tested {
        Condition::In(state) => format!("S{state}"),
        Condition::Not(inner) => format!("!{}", condition(inner)),
        Condition::Both(one, other) => format!("({} && {})", condition(one), condition(other)),
        Condition::Either(one, other) => format!("({} || {})", condition(one), condition(other)),
    }
}

fn datum(given: Value) -> String {
    if let Value::Moved(field) = given {
        format!("f{field}")
    } else {
        format!("Datum({})", value(given))
    }
}

fn place(place: Place) -> String {
    match place {
        Place::Field(field) => format!("f{field}"),
        Place::Context => "ctx".into(),
    }
}

fn value(value: Value) -> String {
    match value {
        Value::Literal(number) => format!("{number}u8"),
        Value::Read(source) => format!("{}.get()", place(source)),
        Value::Moved(field) => format!("f{field}.get()"),
        Value::Local(Local::Payload) => "n".into(),
        Value::Local(Local::PayloadByRef) => "*r".into(),
        Value::Local(Local::Key) => "k".into(),
        Value::Local(Local::Guard) => "g".into(),
        Value::Local(Local::Try) => "t".into(),
        Value::Local(Local::ChildField) => "d.get()".into(),
        Value::Local(Local::Fault) => "((e.0 % 4) as u8)".into(),
        Value::Left(timer) => format!("digest(left!(t{timer}))"),
        Value::Roll(label) => format!("roll({label})"),
        Value::Ask(label) => format!("ask({label})"),
        Value::Risk(label) => format!("risk({label})?"),
        Value::Await(label) => format!("slow_roll({label}).await"),
    }
}
