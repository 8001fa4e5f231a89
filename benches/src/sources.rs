//! Each contender's source for a chart. Those without nested states get it flattened.

use crate::charts::{Chart, Flattened};

type Source = fn(&Chart) -> String;

pub const CONTENDERS: [(&str, Source); 6] = [
    ("match", by_hand),
    ("fsm-core", ours),
    ("statig", statig),
    ("smlang", smlang),
    ("rust-fsm", rust_fsm),
    ("boxed", boxed),
];

fn each<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect()
}

fn variants(chart: &Chart) -> String {
    each(0..chart.events, |event| format!("E{event},"))
}

fn event_enum(chart: &Chart) -> String {
    format!("#[derive(Clone, Copy)] pub enum Event {{ {} }}", variants(chart))
}

fn all_flattened(chart: &Chart) -> Vec<Flattened> {
    chart.leaves().flat_map(|leaf| chart.flattened(leaf)).collect()
}

/// `prepare` turns numbers into events, and returns a run that gives the sum and the last state.
///
/// The loop is a function of its own. Code around it would move its branches, and with them its time.
fn harness(chart: &Chart, event: &str, ty: &str, start: &str, step: &str, end: &str) -> String {
    let all = each(0..chart.events, |number| format!("{event}::E{number},"));
    format!(
        "#[inline(never)]
        fn handle_all(mut machine: {ty}, events: &[{event}], mut total: u64) -> ({ty}, u64) {{
            let sum = &mut total;
            for &event in events {{ {step} }}
            (machine, total)
        }}
        fn run(events: &[{event}]) -> (u64, usize) {{
            let sum = &mut 0u64;
            {start}
            (machine, *sum) = handle_all(machine, events, *sum);
            {end}
        }}
        pub fn prepare(numbers: &[u8]) -> Box<dyn Fn() -> (u64, usize)> {{
            let events: Vec<_> = numbers.iter().map(|&number| [{all}][usize::from(number)]).collect();
            Box::new(move || run(std::hint::black_box(&events)))
        }}"
    )
}

fn number_of(chart: &Chart, value: &str, pattern: impl Fn(usize) -> String) -> String {
    format!(
        "match {value} {{ {} }}",
        each(chart.leaves(), |leaf| format!("{} => {leaf},", pattern(leaf)))
    )
}

fn by_hand(chart: &Chart) -> String {
    let arms = each(chart.leaves(), |leaf| {
        let inner = each(chart.flattened(leaf), |t| {
            format!("Event::E{} => {{ {} *state = State::S{}; }}", t.event, t.code, t.target)
        });
        format!("State::S{leaf} => match event {{ {inner} _ => return false }},\n")
    });
    let start = format!("let mut machine = State::S{}; {}", chart.leaf_of(0), chart.entering(0));
    let end = format!("(*sum, {})", number_of(chart, "machine", |leaf| format!("State::S{leaf}")));
    format!(
        "{} #[derive(Clone, Copy)] pub enum State {{ {} }}
        #[inline] pub fn handle(state: &mut State, event: Event, sum: &mut u64) -> bool {{ match *state {{ {arms} }} true }} {}",
        event_enum(chart),
        each(chart.leaves(), |leaf| format!("S{leaf},")),
        harness(chart, "Event", "State", &start, "handle(&mut machine, event, sum);", &end)
    )
}

fn ours(chart: &Chart) -> String {
    fn inside(chart: &Chart, parent: Option<usize>) -> String {
        let block = |word: &str, code: String| {
            if code.is_empty() { code } else { format!("{word} {{ {code} }}") }
        };
        let initial = each(chart.children(parent).next(), |first| format!("initial S{first};"));
        initial
            + &each(chart.children(parent), |state| {
                let transitions = each(chart.from(state), |(event, target)| {
                    format!("on E{event} {} => S{target};", block("do", chart.action(state, event)))
                });
                let (enter, exit) =
                    (block("enter", chart.enter(state)), block("exit", chart.exit(state)));
                format!(
                    "state S{state} {{ {enter} {exit} {transitions} {} }}\n",
                    inside(chart, Some(state))
                )
            })
    }
    let end = "(*sum, machine.active().next_back().unwrap().name()[1..].parse().unwrap())";
    format!(
        "fsm_core::state_machine! {{ #[fsm(allow(unused_event))] pub machine M {{ context sum: &mut u64; #[derive(Clone, Copy)] events {{ {} }} {} }} }} {}",
        variants(chart),
        inside(chart, None),
        harness(
            chart,
            "MEvent",
            "M",
            "let mut machine = M::new(sum);",
            "let _ = machine.handle(event, sum);",
            end
        )
    )
}

fn statig(chart: &Chart) -> String {
    let leaves: Vec<usize> = chart.leaves().collect();
    let context =
        if chart.actions > 0 || chart.has_enter_and_exit { "context: &mut u64," } else { "" };
    let body =
        |code: String| if code.is_empty() { code } else { format!("let sum = context; {code}") };
    let handlers = each(0..chart.parents.len(), |state| {
        let kind = if leaves.contains(&state) { "state" } else { "superstate" };
        let mut options =
            each(chart.parents[state], |parent| format!("superstate = \"s{parent}\","));
        let mut actions = String::new();
        if chart.has_enter_and_exit {
            options += &format!("entry_action = \"enter{state}\", exit_action = \"exit{state}\"");
            actions = format!(
                "#[action] fn enter{state}({context}) {{ {} }} #[action] fn exit{state}({context}) {{ {} }}",
                body(chart.enter(state)),
                body(chart.exit(state))
            );
        }
        let arms = each(chart.from(state), |(event, target)| {
            format!(
                "Event::E{event} => {{ {} Transition(State::s{}()) }}",
                body(chart.action(state, event)),
                chart.leaf_of(target)
            )
        });
        format!(
            "#[{kind}({options})] fn s{state}({context} event: &Event) -> Outcome<State> {{ match event {{ {arms} _ => Super }} }} {actions}\n"
        )
    });
    let argument = if context.is_empty() { "&mut ()" } else { "sum" };
    let start =
        format!("let mut machine = M.uninitialized_state_machine().init_with_context({argument});");
    let end = format!(
        "(*sum, {})",
        number_of(chart, "machine.state()", |leaf| format!("State::S{leaf} {{}}"))
    );
    format!(
        "use statig::prelude::*; {} pub struct M; #[state_machine(initial = \"State::s{}()\")] impl M {{ {handlers} }} {}",
        event_enum(chart),
        chart.leaf_of(0),
        harness(
            chart,
            "Event",
            "statig::blocking::InitializedStateMachine<M>",
            &start,
            &format!("machine.handle_with_context(&event, {argument});"),
            &end
        )
    )
}

fn smlang(chart: &Chart) -> String {
    let all = all_flattened(chart);
    let initial = all.iter().position(|t| t.source == chart.leaf_of(0));
    let rows = each(all.iter().enumerate(), |(index, t)| {
        let star = if Some(index) == initial { "*" } else { "" };
        let action = if t.code.is_empty() { String::new() } else { format!("/ a{index}") };
        format!("{star}S{} + E{} {action} = S{},\n", t.source, t.event, t.target)
    });
    let actions = each(all.iter().enumerate().filter(|(_, t)| !t.code.is_empty()), |(index, t)| {
        format!(
            "fn a{index}(&mut self) -> Result<(), ()> {{ let sum = &mut self.0; {} Ok(()) }}",
            t.code
        )
    });
    let start = format!("{} let mut machine = StateMachine::new(Sum(*sum));", chart.entering(0));
    let end = format!(
        "(machine.context().0, {})",
        number_of(chart, "machine.state()", |leaf| format!("States::S{leaf}"))
    );
    format!(
        "smlang::statemachine! {{ derive_events: [Clone, Copy], transitions: {{ {rows} }} }}
        pub struct Sum(u64); impl StateMachineContext for Sum {{ {actions} }} {}",
        harness(
            chart,
            "Events",
            "StateMachine<Sum>",
            &start,
            "let _ = machine.process_event(event);",
            &end
        )
    )
}

fn rust_fsm(chart: &Chart) -> String {
    let all = all_flattened(chart);
    let output = |t: &Flattened| {
        if t.code.is_empty() { String::new() } else { format!("[A{}x{}]", t.source, t.event) }
    };
    let rows =
        each(&all, |t| format!("S{}(E{}) => S{} {},\n", t.source, t.event, t.target, output(t)));
    let actions = each(all.iter().filter(|t| !t.code.is_empty()), |t| {
        format!("Ok(Some(m::Output::A{}x{})) => {{ {} }}", t.source, t.event, t.code)
    });
    let start = format!("{} let mut machine = m::StateMachine::new();", chart.entering(0));
    let step = format!("match machine.consume(&event) {{ {actions} _ => {{}} }}");
    let end = format!(
        "(*sum, {})",
        number_of(chart, "machine.state()", |leaf| format!("m::State::S{leaf}"))
    );
    format!(
        "rust_fsm::state_machine! {{ #[derive(Clone, Copy)] m(S{}) {rows} }} {}",
        chart.leaf_of(0),
        harness(chart, "m::Input", "m::StateMachine", &start, &step, &end)
    )
}

fn boxed(chart: &Chart) -> String {
    let states = each(chart.leaves(), |leaf| {
        let arms = each(chart.flattened(leaf), |t| {
            format!("Event::E{} => {{ {} Some(Box::new(S{})) }}", t.event, t.code, t.target)
        });
        format!(
            "struct S{leaf}; impl State for S{leaf} {{
                fn number(&self) -> usize {{ {leaf} }}
                fn handle(&mut self, event: Event, sum: &mut u64) -> Option<Box<dyn State>> {{ match event {{ {arms} _ => None }} }}
            }}"
        )
    });
    let start = format!(
        "{} let mut machine: Box<dyn State> = Box::new(S{});",
        chart.entering(0),
        chart.leaf_of(0)
    );
    format!(
        "{} trait State {{ fn number(&self) -> usize; fn handle(&mut self, event: Event, sum: &mut u64) -> Option<Box<dyn State>>; }} {states} {}",
        event_enum(chart),
        harness(
            chart,
            "Event",
            "Box<dyn State>",
            &start,
            "if let Some(next) = machine.handle(event, sum) { machine = next; }",
            "(*sum, machine.number())"
        )
    )
}
