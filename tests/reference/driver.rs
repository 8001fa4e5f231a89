//! Prints the function that makes a script's calls on a real machine. It has to be printed, since
//! the methods' parameters differ from chart to chart. `interpreter::drive` is its twin.

use crate::chart::{Chart, Context, Outputs};
use crate::source::{self, event_type, joined, variant, when};

/// A module with the chart, and a function `main` that prints its logs.
pub fn module(chart: &Chart, seed: u64) -> String {
    let abilities = chart.headers.abilities;
    format!(
        "use shared::{{harness::*, script::*, world::*}};
        use std::pin::pin;
        {}
        pub fn main() {{ print_logs({seed}, {abilities:?}, &drive) }}
        {}{}",
        source::macro_call(chart),
        conversions(chart),
        drive(chart),
    )
}

fn conversions(chart: &Chart) -> String {
    let (name, events) = (&chart.name, event_type(chart));
    let arms = joined(0..chart.headers.abilities.events, "", |number| {
        format!("{number} => {events}::{},", variant(number, "event.payload"))
    });
    let event = format!(
        "fn own(event: Event) -> {events} {{ match event.variant {{ {arms} _ => unreachable!() }} }}"
    );
    let output = format!(
        "impl From<{name}Output> for u8 {{ fn from({name}Output::Out(n): {name}Output) -> u8 {{ n }} }}"
    );
    let has_outputs = chart.headers.outputs == Some(Outputs::Declared);
    [when(!arms.is_empty(), &event), when(has_outputs, &output)].concat()
}

/// The arguments that end every call which runs the chart's code.
fn lent(chart: &Chart) -> String {
    let context = match chart.headers.context {
        None => "",
        Some(Context::Shared) => "&ctx, ",
        Some(Context::Mutable) => "&mut ctx, ",
    };
    [context, when(chart.headers.outputs.is_some(), "&mut Out")].concat()
}

/// The call, polled to its end if the machine is async.
fn finished(chart: &Chart, call: String) -> String {
    if chart.headers.is_async { format!("finish(pin!({call}))") } else { call }
}

fn drive(chart: &Chart) -> String {
    let (name, headers, lent) = (&chart.name, chart.headers, lent(chart));
    let abilities = headers.abilities;
    let call = |start: &str| finished(chart, format!("{start}{lent})"));
    let arm = |pattern: &str, start: &str| format!("Call::{pattern} => reply(&{}),", call(start));
    let context = when(headers.context.is_some(), "&ctx");
    let can = finished(chart, format!("machine.can(&own(event), {context})"));
    let or_return = |call: String| match headers.has_error {
        true => format!("match {call} {{ Ok(machine) => machine, Err(e) => return reply(&e) }}"),
        false => call,
    };
    let argument = when(chart.parameter().is_some(), "Datum(1), ");
    let new = or_return(call(&format!("{name}::new({argument}")));
    let from_parts = or_return(call(&format!("{name}::from_parts(machine.into_parts(), ")));
    let change_state = call("machine.change_state(state, ");
    let with_parts = format!(
        "Call::FromParts => machine = {from_parts},
        Call::ChangeState => {{
            let state = machine.into_parts().state;
            machine = {new};
            reply(&{change_state});
        }}"
    );
    let arms = [
        when(abilities.parts, &with_parts),
        when(abilities.events > 0, &arm("Handle(event)", "machine.handle(own(event), ")),
        &arm("Advance(time)", "machine.advance(time, "),
        &arm("Update(time)", "machine.update(time, "),
        &arm("Reset", "machine.reset("),
        when(abilities.catch_up, &arm("CatchUp(time)", "machine.catch_up(time, ")),
        when(abilities.can, &format!("Call::Can(event) => reply(&unlogged(|| {can})),")),
        when(abilities.serde, "Call::Restore => machine = restored(&machine),"),
        when(abilities.run, &format!("Call::Run => script.wait(machine.run(Manual, {lent})),")),
        when(abilities.run, &format!("Call::Runner => {{ {} }}", runner(chart))),
    ]
    .join("\n");
    let stop = call("machine.stop(");
    let stop = if headers.has_error { stop + ".map(drop)" } else { format!("drop({stop})") };
    let (fields, timers) = chart.readers();
    let readings = [
        joined(fields, "", |field| format!("reply(&machine.f{field}().map(Datum::get));")),
        joined(timers, "", |timer| format!("reply(&machine.t{timer}());")),
    ]
    .concat();
    format!(
        "fn drive(script: &mut Script) {{
            let mut ctx = Datum(0);
            let mut machine = {new};
            while let Some(call) = script.call(view(&machine)) {{
                match call {{ {arms} _ => unreachable!() }}
                {readings}
            }}
            reply(&{stop});
        }}"
    )
}

fn runner(chart: &Chart) -> String {
    let (abilities, lent) = (chart.headers.abilities, lent(chart));
    let handle = finished(chart, format!("runner.handle(own(event), {lent})"));
    let optional = [
        when(abilities.events > 0, &format!("RunnerCall::Handle(event) => reply(&{handle}),")),
        when(abilities.serde, "RunnerCall::Restore => break Some(restored(runner.machine())),"),
    ]
    .join("\n");
    format!(
        "let saved = {{
            let mut runner = pin!(machine.runner(Manual));
            loop {{
                let runner = runner.as_mut();
                match script.runner_call(view(runner.machine())) {{
                    RunnerCall::Step => script.wait(runner.step({lent})),
                    RunnerCall::StepOr(end) => script.wait(runner.step_or(callers_feed(end).receive(), {lent})),
                    RunnerCall::Meanwhile(end) => script.wait(runner.meanwhile(callers_feed(end).receive())),
                    {optional}
                    _ => break None,
                }}
            }}
        }};
        if let Some(saved) = saved {{ machine = saved; }}"
    )
}
