//! The world of one machine: its events come in any order, and time passes to the next timer.

use super::hooks::{Given, give};
use super::{Check, Machines, World};
use crate::runtime::child::family;
use crate::runtime::{CallPart, FamilyMember, never_settles};
use core::fmt::{self, Debug, Display};
use core::hash::{Hash, Hasher};
use core::{any::Any, cell::Cell, ops::Deref, time::Duration};
use std::{boxed::Box, rc::Rc, string::String, vec::Vec};

/// The machine's own `max_steps` isn't known here.
const MOST_TIMERS_AT_ONCE: usize = 100_000;

/// The world that [`check!`](crate::check!) makes. It derefs to the machine.
pub struct Alone<'c, M, C> {
    pub(super) machine: M,
    pub(super) context: C,
    pub(super) calls: Rc<Calls<'c, M, C>>,
}

pub(super) type Offer<'c, M, C> = Box<dyn Fn(&mut M, &mut C) + 'c>;
pub(super) type MakeEvent<'c> = Box<dyn Fn() -> Box<dyn Any> + 'c>;

/// What is the same in every state. Each sample comes with its source text.
pub(super) struct Calls<'c, M, C> {
    pub events: Vec<(&'static str, Offer<'c, M, C>)>,
    pub for_children: Vec<(&'static str, MakeEvent<'c>)>,
    /// Its flag says that an `always` has failed in this call.
    pub work: fn(&mut M, &mut C, CallPart, &mut bool),
    pub frame: Cell<Option<Duration>>,
}

/// A move of [`Alone`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Call(pub(super) Verb);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Verb {
    Event(usize, &'static str),
    ForChild { sample: usize, text: &'static str, nth: usize },
    NextTimer,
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

impl<M: FamilyMember, C> Alone<'_, M, C> {
    /// No trait has `advance`, so this takes the steps that a parent would.
    fn advance(&mut self, mut dt: Duration, then: Option<CallPart>) {
        let (Self { machine, context, calls }, mut always_failed) = (self, false);
        let mut work =
            |machine: &mut M, part| (calls.work)(machine, context, part, &mut always_failed);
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

impl<M: FamilyMember, C> World for Alone<'_, M, C> {
    type Move = Call;

    fn moves(&self, moves: &mut Vec<Call>) {
        if self.machine.is_finished() {
            return;
        }
        let events = self.calls.events.iter().enumerate();
        moves.extend(events.map(|(sample, &(text, _))| Call(Verb::Event(sample, text))));
        for (sample, &(text, _)) in self.calls.for_children.iter().enumerate() {
            let children = 0..family::size(&self.machine) - 1;
            moves.extend(children.map(|nth| Call(Verb::ForChild { sample, text, nth })));
        }
        moves.extend(self.machine.next_timeout().map(|_| Call(Verb::NextTimer)));
        moves.extend(self.calls.frame.get().map(|dt| Call(Verb::Update(dt))));
    }

    fn make(&mut self, Call(verb): Call) {
        match verb {
            Verb::Event(sample, _) => {
                self.calls.events[sample].1(&mut self.machine, &mut self.context)
            }
            Verb::ForChild { sample, nth, .. } => {
                let event = self.calls.for_children[sample].1();
                let given = Given { event, skipped: nth, parent: Some(M::CHART) };
                give(given, || self.advance(Duration::ZERO, None));
            }
            Verb::NextTimer => self.advance(self.machine.next_timeout().unwrap_or_default(), None),
            Verb::Update(dt) => self.advance(dt, Some(CallPart::Frame(dt))),
        }
    }

    fn machines(&self, machines: &mut Machines<'_>) {
        machines.show("", &self.machine);
    }
}

impl<'c, M: FamilyMember + 'c, C: 'c> Check<'c, Alone<'c, M, C>> {
    /// Adds `update(dt)` to the moves.
    pub fn updates(self, dt: Duration) -> Self {
        let start = self.start;
        let start = Box::new(move || {
            let world = start();
            world.calls.frame.set(Some(dt));
            world
        });
        Self { start, ..self }
    }

    /// After every move, a snapshot must open equal to the machine.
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

/// `stringify!` breaks long lines.
pub(super) fn one_line(text: &str) -> String {
    Vec::from_iter(text.lines().map(str::trim)).join(" ")
}

impl Debug for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Verb::Event(_, text) => f.write_str(&one_line(text)),
            Verb::ForChild { text, nth, .. } => write!(f, "{} to child {nth}", one_line(text)),
            Verb::NextTimer => f.write_str("next timer"),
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
            calls: self.calls.clone(),
        }
    }
}

impl<M: PartialEq, C: PartialEq> PartialEq for Alone<'_, M, C> {
    fn eq(&self, other: &Self) -> bool {
        self.machine == other.machine && self.context == other.context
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
