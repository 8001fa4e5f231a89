//! What a `trace(step)` block sees.

use core::fmt;

/// One thing that a machine is about to do, or has just found. It prints as one plain line.
///
/// Everything is named by its text in the chart, so payloads need no `Debug`. A graph that is built
/// at run time has no static names, so it reports a `Step<&str>`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Step<Text = &'static str> {
    /// A state is about to be entered: `enter Chase`.
    Enter {
        /// The state, or the machine itself.
        state: Text,
    },
    /// A state is about to be left: `exit Patrol`.
    Exit {
        /// The state, or the machine itself.
        state: Text,
    },
    /// A state's `update` block is about to run: `update Chase`.
    Update {
        /// The state, or the machine itself.
        state: Text,
    },
    /// A transition has run its exits and is about to run its `do`: `Patrol -> Chase on SeePlayer`.
    Transition {
        /// The state that the transition is written in.
        source: Text,
        /// The transition's target, or `None` for `stay`.
        target: Option<Text>,
        /// Such as `on SeePlayer`, `after 2s` or `always`.
        trigger: Text,
    },
    /// A guard said no: `Patrol on SeePlayer rejected by distance < 5`.
    Rejected {
        /// The state that the transition is written in.
        source: Text,
        /// Such as `on SeePlayer`, `after 2s` or `always`.
        trigger: Text,
        /// The guard's source text, or the child that rejected a forwarded event.
        guard: Text,
    },
    /// No transition was for the caller's event, which goes back as `Unhandled`: `unhandled Coin`.
    EventUnhandled {
        /// The variant's name, or the type's with `events: Type;`.
        event: Text,
    },
    /// Every guard said no to the caller's event, which goes back as `Rejected`: `rejected Coin`.
    EventRejected {
        /// The variant's name, or the type's with `events: Type;`.
        event: Text,
    },
    /// There was no room to defer the caller's event, which goes back as `Full`: `no room for Coin`.
    EventFull {
        /// The variant's name, or the type's with `events: Type;`.
        event: Text,
    },
    /// The code that has just run gave an output: `emit Beep`.
    Emitted {
        /// The variant's name, or the type's with `outputs: Type;`.
        output: Text,
    },
    /// An event was put aside for later: `defer Job`.
    Deferred {
        /// The variant's name, or the type's with `events: Type;`.
        event: Text,
    },
    /// An event was dropped because no transition took it: `drop Job`. This happens to a raised or
    /// deferred event, a runner's result, a child's `done`, and a `send!` whose outcome is ignored.
    Dropped {
        /// The variant's name, or the type's with `events: Type;`.
        event: Text,
    },
    /// A child is about to be started: `start link`.
    Start {
        /// The child's name in the chart.
        child: Text,
    },
    /// A child is about to be stopped: `stop link`.
    Stop {
        /// The child's name in the chart.
        child: Text,
    },
    /// A step has asked for a timer to start again: `restart silence`.
    Restart {
        /// The timer's name in the chart.
        timer: Text,
    },
    /// A step has asked for a timer to stop: `cancel silence`.
    Cancel {
        /// The timer's name in the chart.
        timer: Text,
    },
    /// A runner is about to make a task's future: `start task Dialed`.
    StartTask {
        /// The variant before the task's `=`, or else the task's expression.
        task: Text,
    },
    /// A state is left before its task has finished: `cancel task Dialed`.
    CancelTask {
        /// The variant before the task's `=`, or else the task's expression.
        task: Text,
    },
    /// User code or a child returned an error: `enter failed in Online`.
    Failed {
        /// The state that the code is written in.
        state: Text,
        /// `enter`, `exit`, `update`, `do`, `guard`, `try`, `match`, or such as `child link`.
        block: Text,
    },
}

impl<'t> Step<&'t str> {
    /// The line in pieces, so that every formatter prints the same.
    fn pieces(self) -> [&'t str; 5] {
        match self {
            Self::Enter { state } => ["enter ", state, "", "", ""],
            Self::Exit { state } => ["exit ", state, "", "", ""],
            Self::Update { state } => ["update ", state, "", "", ""],
            Self::Transition { source, target: Some(target), trigger } => {
                [source, " -> ", target, " ", trigger]
            }
            Self::Transition { source, target: None, trigger } => {
                [source, " stays ", trigger, "", ""]
            }
            Self::Rejected { source, trigger, guard } => {
                [source, " ", trigger, " rejected by ", guard]
            }
            Self::EventUnhandled { event } => ["unhandled ", event, "", "", ""],
            Self::EventRejected { event } => ["rejected ", event, "", "", ""],
            Self::EventFull { event } => ["no room for ", event, "", "", ""],
            Self::Emitted { output } => ["emit ", output, "", "", ""],
            Self::Deferred { event } => ["defer ", event, "", "", ""],
            Self::Dropped { event } => ["drop ", event, "", "", ""],
            Self::Start { child } => ["start ", child, "", "", ""],
            Self::Stop { child } => ["stop ", child, "", "", ""],
            Self::Restart { timer } => ["restart ", timer, "", "", ""],
            Self::Cancel { timer } => ["cancel ", timer, "", "", ""],
            Self::StartTask { task } => ["start task ", task, "", "", ""],
            Self::CancelTask { task } => ["cancel task ", task, "", "", ""],
            Self::Failed { state, block } => [block, " failed in ", state, "", ""],
        }
    }
}

impl fmt::Display for Step<&str> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.pieces().iter().try_for_each(|piece| f.write_str(piece))
    }
}

#[cfg(feature = "defmt")]
impl defmt::Format for Step<&str> {
    fn format(&self, f: defmt::Formatter<'_>) {
        let [a, b, c, d, e] = self.pieces();
        defmt::write!(f, "{=str}{=str}{=str}{=str}{=str}", a, b, c, d, e);
    }
}
