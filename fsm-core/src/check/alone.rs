//! The world of one machine, whose events come in any order.

use super::hooks::{Given, give, takes_any};
use super::{Check, Machines, Timeline, World};
use crate::runtime::child::family;
use crate::runtime::{CallPart, FamilyMember, Timers, never_settles};
use core::fmt::{self, Debug, Display};
use core::hash::{Hash, Hasher};
use core::{any::Any, cell::Cell, ops::Deref, time::Duration};
use std::{boxed::Box, rc::Rc, string::String, vec::Vec};

/// After this many timers with no time passing, the machine counts as never settling. The machine's
/// own `max_steps` isn't known here.
const MOST_TIMERS_AT_ONCE: usize = 100_000;

/// The world that [`check!`](crate::check!) makes: one machine with its context. It derefs to the
/// machine.
pub struct Alone<'c, M, C> {
    pub(super) machine: M,
    pub(super) context: C,
    /// Runs from the start of an `update` to its end. A search makes an `update` in parts, because
    /// timers may fire within it.
    pub(super) frame: Timers<1>,
    pub(super) calls: Rc<Calls<'c, M, C>>,
}

/// Calls `handle` with one sample event, and says whether the machine took it.
pub(super) type HandleSample<'c, M, C> = Box<dyn Fn(&mut M, &mut C) -> bool + 'c>;
pub(super) type MakeEvent<'c> = Box<dyn Fn() -> Box<dyn Any> + 'c>;

/// The ways to call the machine, which all copies of the world share. Each sample event comes with
/// its source text.
pub(super) struct Calls<'c, M, C> {
    pub events: Vec<(&'static str, HandleSample<'c, M, C>)>,
    pub for_children: Vec<(&'static str, MakeEvent<'c>)>,
    /// Runs one part of a call. The flag says that an `always` has failed earlier in this call.
    pub work: fn(&mut M, &mut C, CallPart, &mut bool),
    /// The `dt` of each `update`, if the test has asked for updates.
    pub frame: Cell<Option<Duration>>,
}

/// A move of [`Alone`]: an event for the machine, an event for a child, or an `update`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Call(pub(super) Verb);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Event(usize, &'static str),
    ForChild { sample: usize, text: &'static str, nth: usize },
    Update(Duration),
}

/// A sink that drops all outputs.
#[derive(Clone, Copy, Debug)]
pub struct Discard;

impl<O> Extend<O> for Discard {
    fn extend<I: IntoIterator<Item = O>>(&mut self, _: I) {}
}

impl<M, C> Alone<'_, M, C> {
    /// The context, if it was given as `&mut`.
    pub fn context(&self) -> &C {
        &self.context
    }
}

impl<M: FamilyMember, C> Calls<'_, M, C> {
    /// Does what the machine's `advance` does, and `then` one more part. No trait has `advance`, so
    /// this runs the parts of that call as a parent would.
    fn advance(&self, machine: &mut M, context: &mut C, mut dt: Duration, then: Option<CallPart>) {
        let mut always_failed = false;
        let mut work =
            |machine: &mut M, part| (self.work)(machine, context, part, &mut always_failed);
        work(machine, CallPart::Open);
        let mut at_once = 0;
        while let Some(wait) =
            family::due(machine).map(|wait| wait.left()).filter(|&wait| wait <= dt)
        {
            at_once = if wait.is_zero() { at_once + 1 } else { 0 };
            if at_once > MOST_TIMERS_AT_ONCE {
                never_settles(M::CHART.name(), MOST_TIMERS_AT_ONCE);
            }
            family::pass(machine, wait);
            dt -= wait;
            work(machine, CallPart::Fire);
        }
        family::pass_time(machine, dt);
        then.into_iter().for_each(|part| work(machine, part));
    }
}

impl<M: FamilyMember, C> Alone<'_, M, C> {
    /// Makes a move, and says whether the machine took any notice of it. With `in_parts`, an
    /// `update` only starts the timer `frame`, and runs when that timer fires.
    pub(super) fn begin(&mut self, Call(verb): Call, in_parts: bool) -> bool {
        let Self { machine, context, frame, calls } = self;
        match verb {
            Verb::Event(sample, _) => {
                let (_, handle) = &calls.events[sample];
                return handle(machine, context);
            }
            Verb::ForChild { sample, text, nth } => {
                let (_, make_event) = &calls.for_children[sample];
                let event = make_event();
                let given = Given { event, name: text, skipped: nth, parent: Some(M::CHART) };
                let advance = || calls.advance(machine, context, Duration::ZERO, None);
                return takes_any(|| drop(give(given, advance)));
            }
            Verb::Update(dt) if in_parts => frame.start(0, dt),
            Verb::Update(dt) => calls.advance(machine, context, dt, Some(CallPart::Frame(dt))),
        }
        true
    }

    pub(super) fn is_in_frame(&self) -> bool {
        self.frame.iter().next().is_some()
    }
}

impl<M: FamilyMember, C> World for Alone<'_, M, C> {
    type Move = Call;

    fn moves(&self, moves: &mut Vec<Call>) {
        if self.machine.is_finished() || self.is_in_frame() {
            return;
        }
        let events = self.calls.events.iter().enumerate();
        moves.extend(events.map(|(sample, &(text, _))| Call(Verb::Event(sample, text))));
        for (sample, &(text, _)) in self.calls.for_children.iter().enumerate() {
            // The move is listed even with no child, so that the report can name a sample that no
            // child ever got.
            let children = 0..(family::size(&self.machine) - 1).max(1);
            moves.extend(children.map(|nth| Call(Verb::ForChild { sample, text, nth })));
        }
        moves.extend(self.calls.frame.get().map(|dt| Call(Verb::Update(dt))));
    }

    fn make(&mut self, next: Call) {
        self.begin(next, false);
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show("", &self.machine);
    }

    fn keep_time(&mut self, timeline: &mut Timeline<'_>) {
        let Self { machine, context, frame, calls } = self;
        timeline.add_timer(frame);
        timeline.drive(machine, |machine, dt| {
            let end =
                frame.take_due().and_then(|slot| frame.mark_fired(slot)).and(calls.frame.get());
            calls.advance(machine, context, dt, end.map(CallPart::Frame));
        });
    }
}

impl<'c, M: FamilyMember + 'c, C: 'c> Check<'c, Alone<'c, M, C>> {
    /// Adds `update(dt)` to the moves, as a [`fair`](Self::fair) one. Time may still pass between two
    /// frames.
    pub fn updates(mut self, dt: Duration) -> Self {
        self.fair.push(Box::new(|call| matches!(call, Call(Verb::Update(_)))));
        let start = self.start;
        let start = Box::new(move || {
            let world = start();
            world.calls.frame.set(Some(dt));
            world
        });
        Self { start, ..self }
    }

    /// Checks after every move that saving the machine and opening the snapshot gives an equal
    /// machine.
    pub fn reopens<Saved, SaveError: Display, OpenError: Display>(
        self,
        save: impl Fn(&M) -> Result<Saved, SaveError> + 'c,
        open: impl Fn(&Saved) -> Result<M, OpenError> + 'c,
    ) -> Self
    where
        M: PartialEq,
    {
        self.reopens_part(|world| &world.machine, save, open)
    }
}

/// Joins the lines of a sample's source text, because `stringify!` breaks long lines.
pub(super) fn one_line(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim)).join(" ")
}

impl Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Verb::Event(_, text) => f.write_str(&one_line(text)),
            Verb::ForChild { text, nth, .. } => write!(f, "{} to child {nth}", one_line(text)),
            Verb::Update(_) => f.write_str("update"),
        }
    }
}

impl<M, C> Deref for Alone<'_, M, C> {
    type Target = M;

    fn deref(&self) -> &M {
        &self.machine
    }
}

impl<M: Clone, C: Clone> Clone for Alone<'_, M, C> {
    fn clone(&self) -> Self {
        Self {
            machine: self.machine.clone(),
            context: self.context.clone(),
            frame: self.frame,
            calls: self.calls.clone(),
        }
    }
}

impl<M: PartialEq, C: PartialEq> PartialEq for Alone<'_, M, C> {
    fn eq(&self, other: &Self) -> bool {
        self.machine == other.machine && self.context == other.context && self.frame == other.frame
    }
}

impl<M: Eq, C: Eq> Eq for Alone<'_, M, C> {}

impl<M: Hash, C: Hash> Hash for Alone<'_, M, C> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.machine, &self.context).hash(hasher);
    }
}

impl<M: Debug, C: Debug> Debug for Alone<'_, M, C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Alone")
            .field("machine", &self.machine)
            .field("context", &self.context)
            .finish()
    }
}
