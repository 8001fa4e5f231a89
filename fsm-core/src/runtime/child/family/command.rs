//! The changes that the runtime makes to a machine and all its children.

use crate::runtime::child::FamilyMember;
use crate::runtime::{Activity, Hosting, Recorder, Slot, Timer, Timers};
use core::time::Duration;

/// A change that goes to a machine and to all its children.
#[derive(Clone, Copy)]
pub enum Command<'c> {
    /// Lets this much time pass, in which no timer comes due.
    Pass(Duration),
    /// The step of the timer in this slot begins.
    Fire(usize),
    /// Children by key learn late of time that has passed. This has them all catch up.
    TellTime,
    /// Moves the family's time ahead and back, whatever becomes due.
    Shift {
        ahead: Duration,
        back: Duration,
        is_missed: bool,
    },
    /// A runner's `Shift`, of which children with no limit may learn late.
    Credit {
        ahead: Duration,
        back: Duration,
    },
    EndCatchUp,
    /// Forgets the tasks of a runner that is gone.
    ForgetRunner,
    /// The model checker replaces each timer, in an order that only the active states decide.
    Edit(&'c dyn Fn(Timer) -> Timer),
    /// A host of durable machines steps the family, whose time is this far behind the clock.
    Host(Duration),
    /// That host is shown each outstanding task, and whether a timeout stands beside it.
    Tasks(&'c dyn Fn(&mut Activity, bool)),
}

impl Command<'_> {
    #[inline(always)]
    pub fn timers<const SLOTS: usize>(self, timers: &mut Timers<SLOTS, impl Slot>) {
        match self {
            Command::Pass(time) => timers.pass(time),
            Command::Fire(slot) => timers.fire(slot),
            Command::Shift { ahead, back, is_missed } => timers.shift(ahead, back, is_missed),
            Command::Credit { ahead, back } => timers.shift(ahead, back, false),
            Command::EndCatchUp => timers.end_catch_up(),
            #[cfg(feature = "check")]
            Command::Edit(edit) => timers.edit(edit),
            #[cfg(not(feature = "check"))]
            Command::Edit(_) => {}
            Command::TellTime | Command::ForgetRunner | Command::Host(_) | Command::Tasks(_) => {}
        }
    }

    #[inline]
    pub fn hosting(self, hosting: &mut Hosting) {
        if let Command::Host(lag) = self {
            hosting.set_lag(lag);
        }
    }

    #[inline]
    pub fn task(self, task: &mut Activity, has_timeout: bool) {
        if let (Command::Tasks(show), false) = (self, task.has_finished) {
            show(task, has_timeout);
        }
    }

    #[inline]
    pub fn recorder<const WORDS: usize>(self, recorder: &mut Recorder<WORDS>) {
        match self {
            Command::Pass(time) => recorder.shift(time, Duration::ZERO),
            Command::Shift { ahead, back, .. } | Command::Credit { ahead, back } => {
                recorder.shift(ahead, back);
            }
            _ => {}
        }
    }

    /// Like `timers`, for timers that may be paused. `paused` has an item for each slot.
    #[inline]
    pub fn pausable_timers<const SLOTS: usize>(
        self,
        timers: &mut Timers<SLOTS, impl Slot>,
        paused: &[bool],
    ) {
        if self.reaches_paused() {
            self.timers(timers);
        } else {
            timers.change_unpaused(paused, |timers| self.timers(timers));
        }
    }

    /// Whether the command concerns timers and children that are paused.
    #[inline]
    pub fn reaches_paused(self) -> bool {
        !matches!(self, Command::Pass(_) | Command::Shift { .. } | Command::Credit { .. })
    }
}

/// Applies a command to a machine and its children. A machine that has finished gets no time, and
/// shows no tasks.
#[inline]
pub(crate) fn apply(machine: &mut impl FamilyMember, command: Command<'_>) {
    if let Command::ForgetRunner = command {
        machine.activities().iter_mut().for_each(Activity::forget_runner);
    }
    let is_for_running = !command.reaches_paused() || matches!(command, Command::Tasks(_));
    if !(machine.has_lost_state() || is_for_running && machine.is_finished()) {
        machine.apply(command);
    }
}

#[inline]
pub(crate) fn pass(machine: &mut impl FamilyMember, time: Duration) {
    apply(machine, Command::Pass(time));
}

/// Begins `catch_up`.
#[inline]
pub fn miss(machine: &mut impl FamilyMember, time: Duration) {
    apply(machine, Command::Shift { ahead: time, back: Duration::ZERO, is_missed: true });
}

/// Ends `catch_up`, in a family in which timers may be paused.
#[inline]
pub fn end_catch_up(machine: &mut impl FamilyMember) {
    apply(machine, Command::EndCatchUp);
}

/// Ends a call that has let time pass.
#[inline]
pub fn tell_time(machine: &mut impl FamilyMember) {
    apply(machine, Command::TellTime);
}

pub fn pass_time(machine: &mut impl FamilyMember, time: Duration) {
    pass(machine, time);
    tell_time(machine);
}
