//! Makes a script's calls on the interpreter, as `driver` has them made on the real machine.

use super::children::Link;
use super::runner::Runner;
use super::{Machine, Variable};
use crate::chart::Chart;
use crate::shared::script::{Call, RunnerCall, Script, reply};
use crate::shared::world::{Fault, callers_feed, unlogged};
use std::fmt::Debug;
use std::rc::Rc;

/// A runner looks into the real log to learn which of several ready sources goes first.
pub fn drive(chart: &Chart, script: &mut Script, real_log: &[String]) {
    if let Err(fault) = try_to_drive(chart, script, real_log) {
        reply(&fault);
    }
}

/// A `new` that fails ends the script.
fn try_to_drive(chart: &Chart, script: &mut Script, real_log: &[String]) -> Result<(), Fault> {
    let context = Variable::default();
    let new = || {
        Machine::new(chart, Some(1), context.clone(), Link::new(chart, None), Rc::default(), false)
    };
    let mut machine = new()?;
    while let Some(call) = script.call(machine.view()) {
        match call {
            Call::Handle(event) => machine.reply(|machine| machine.handle(event)),
            Call::Can(event) => reply(&unlogged(|| machine.can(event))),
            Call::Advance(time) => machine.reply(|machine| machine.advance(time)),
            Call::Update(time) => machine.reply(|machine| machine.update(time)),
            Call::CatchUp(time) => machine.reply(|machine| machine.catch_up(time)),
            Call::Reset => machine.reply(Machine::reset),
            // A snapshot reopens equal.
            Call::Restore => {}
            Call::FromParts => machine.resume_from_parts(),
            Call::ChangeState => {
                let donor = std::mem::replace(&mut machine, new()?);
                machine.reply(|machine| machine.change_state(donor));
            }
            Call::Run => script.wait(Runner::new(&mut machine, real_log).run()),
            Call::Runner => drive_runner(Runner::new(&mut machine, real_log), script),
        }
        machine.use_readers();
    }
    machine.reply(Machine::stop);
    Ok(())
}

fn drive_runner(mut runner: Runner<'_, '_>, script: &mut Script) {
    loop {
        match script.runner_call(runner.machine.view()) {
            RunnerCall::Step => script.wait(runner.step()),
            RunnerCall::StepOr(end) => script.wait(runner.step_or(callers_feed(end))),
            RunnerCall::Meanwhile(end) => script.wait(runner.meanwhile(callers_feed(end))),
            RunnerCall::Handle(event) => reply(&runner.handle(event)),
            RunnerCall::Restore => return runner.give_way_to_snapshot(),
            RunnerCall::Drop => return,
        }
        // The machine knows the time until the call ended or was dropped.
        runner.credit();
    }
}

impl Machine<'_> {
    fn reply<T: Debug + 'static>(&mut self, call: impl FnOnce(&mut Self) -> T) {
        let value = call(self);
        reply(&self.result(value));
    }

    fn use_readers(&self) {
        let (fields, timers) = self.chart.readers();
        for field in fields {
            let is_active = self.active.contains(&self.chart.fields[field].state);
            reply(&is_active.then(|| self.fields[field].get()));
        }
        timers.into_iter().for_each(|name| reply(&self.time_left(name)));
    }

    /// What a call returns: the value, which is in a `Result` if the chart has `error:`.
    pub(super) fn result<T: Debug + 'static>(&mut self, value: T) -> Box<dyn Debug> {
        match self.chart.headers.has_error {
            true => Box::new(self.errors.take().map_or(Ok(value), Err)),
            false => Box::new(value),
        }
    }
}
