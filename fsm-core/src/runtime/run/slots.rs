//! The place of one task or listener in a runner, and its result's way into the machine.

use super::FieldsAndMutContextAreNotForATaskToKeep as Lent;
use super::watch::CallStatus;
use super::{Access, FollowMachine, Phase, PollTree, Round, StartTasks, TaskTree, Waiting};
use crate::runtime::Activities;
use crate::runtime::activities::Ticket;
use crate::runtime::child::FamilyMember;
use core::future::Pending;
use core::{pin::Pin, task::Poll};
use pin_project_lite::pin_project;

/// The result of one of a machine's own activities.
pub struct ActivityResult<E> {
    pub activity: usize,
    pub event: E,
    pub was_full: bool,
}

impl<const COUNT: usize> Activities<COUNT> {
    /// Notes that a result has arrived. This comes before the result's step, which may leave the
    /// task's state.
    ///
    /// Returns `None` if the result is for a child that has been replaced. Otherwise it returns the
    /// ticket of the task that has now finished, if the result is a task's.
    #[inline]
    pub fn receive(&mut self, activity: usize, was_full: bool) -> Option<Option<Ticket>> {
        let status = &mut self.0[activity];
        if core::mem::take(&mut status.in_runner.0.is_blocked) != was_full {
            return None;
        }
        let ticket = status.in_runner.0.ticket.take();
        status.has_finished |= ticket.is_some();
        Some(ticket)
    }

    /// Undoes `receive` for an event that came back as `Full`.
    pub fn block<E>(
        &mut self,
        activity: usize,
        ticket: Option<Ticket>,
        event: E,
    ) -> ActivityResult<E> {
        let status = &mut self.0[activity];
        status.in_runner.0.is_blocked = true;
        if ticket.is_some() && core::mem::take(&mut status.has_finished) {
            status.in_runner.0.ticket = ticket;
        }
        ActivityResult { activity, event, was_full: true }
    }
}

pin_project! {
    /// Holds one task's future, and its result while that waits. A listener's slot never has a
    /// future, only a result that waits for room.
    pub struct Slot<E, F, Make> {
        #[pin]
        future: Option<F>,
        make: Make,
        activity: usize,
        ticket: Option<Ticket>,
        has_turn: bool,
        result: Option<ActivityResult<E>>,
        // Whether the machine has given that result back.
        is_blocked: bool,
        tried_in: u32,
    }
}

impl<E, F, Make> Slot<E, F, Make> {
    #[inline]
    const fn new(activity: usize, make: Make) -> Self {
        Self {
            future: None,
            make,
            activity,
            ticket: None,
            has_turn: false,
            result: None,
            is_blocked: false,
            tried_in: 0,
        }
    }
}

/// A task's state, which is `None` for the machine, and the closure that makes its future.
pub struct Maker<Id, Make>(Option<Id>, Make);

#[inline]
pub const fn task<'c, M: FamilyMember, C: ?Sized + 'c, F: Future, Make>(
    activity: usize,
    state: Option<M::StateId>,
    make: Make,
) -> Slot<F::Output, F, Maker<M::StateId, Make>>
where
    Make: FnMut(Lent<'_, 'c, M, C>) -> F,
{
    Slot::new(activity, Maker(state, make))
}

#[inline]
pub const fn listener_slot<E>(activity: usize) -> Slot<E, Pending<E>, ()> {
    Slot::new(activity, ())
}

impl<E, F: Future<Output = E>, Make> PollTree for Slot<E, F, Make> {
    type Delivery = ActivityResult<E>;

    #[inline]
    fn poll(self: Pin<&mut Self>, round: &mut Round<'_, '_>) -> Option<ActivityResult<E>> {
        let mut this = self.project();
        let future = this.future.as_mut().as_pin_mut()?;
        let event = match round.phase {
            Phase::Background => match future.poll(round.context) {
                Poll::Ready(event) => event,
                Poll::Pending => return None,
            },
            _ => round.poll(this.has_turn, |context| future.poll(context))?,
        };
        this.future.set(None);
        let result = Some(ActivityResult { activity: *this.activity, event, was_full: false });
        if round.phase != Phase::Background {
            return result;
        }
        (*this.result, *this.is_blocked) = (result, false);
        None
    }
}

impl<E, F: Future<Output = E>, Make> TaskTree for Slot<E, F, Make> {
    #[inline]
    fn sweep(self: Pin<&mut Self>, status: &CallStatus) {
        let mut this = self.project();
        if this.ticket.is_some_and(|ticket| status.is_over(ticket)) {
            this.future.set(None);
            *this.result = None;
        }
    }

    #[inline]
    fn take(self: Pin<&mut Self>, which: Waiting) -> Option<ActivityResult<E>> {
        let this = self.project();
        this.result.take_if(|_| match which {
            Waiting::Unseen => !*this.is_blocked,
            Waiting::Blocked(step) => {
                *this.is_blocked && core::mem::replace(this.tried_in, step) != step
            }
        })
    }

    fn put_back(self: Pin<&mut Self>, delivery: ActivityResult<E>) -> Option<ActivityResult<E>> {
        let this = self.project();
        if delivery.activity != *this.activity {
            return Some(delivery);
        }
        (*this.result, *this.is_blocked) = (Some(delivery), true);
        None
    }
}

impl<M: FamilyMember, E, F: Future<Output = E>, Make> FollowMachine<M> for Slot<E, F, Make> {
    #[inline]
    fn follow(self: Pin<&mut Self>, machine: Option<&mut M>, status: &mut CallStatus) {
        let mut this = self.project();
        let shown = || machine?.activities().get(*this.activity)?.in_runner.0.ticket;
        if let Some(ticket) = this.ticket.take_if(|held| shown() != Some(*held)) {
            status.give_back(ticket);
            this.future.set(None);
            *this.result = None;
        }
    }
}

impl<'c, M: FamilyMember, C: ?Sized, E> StartTasks<'c, M, C> for Slot<E, Pending<E>, ()> {
    #[inline]
    fn start(self: Pin<&mut Self>, _: &mut M, _: Access<'_, 'c, C>, _: &mut CallStatus) {}
}

impl<'c, M: FamilyMember, C: ?Sized + 'c, E, F, Make> StartTasks<'c, M, C>
    for Slot<E, F, Maker<M::StateId, Make>>
where
    F: Future<Output = E>,
    Make: FnMut(Lent<'_, 'c, M, C>) -> F,
{
    #[inline]
    fn start(
        self: Pin<&mut Self>,
        machine: &mut M,
        context: Access<'_, 'c, C>,
        status: &mut CallStatus,
    ) {
        let mut this = self.project();
        let Maker(state, make) = this.make;
        if this.ticket.is_some()
            || machine.activities()[*this.activity].has_finished
            || state.is_some_and(|state| !machine.is_in(state))
        {
            return;
        }
        this.future.set(Some(make(Lent(machine, context))));
        *this.ticket = Some(status.new_ticket());
        machine.activities()[*this.activity].in_runner.0.ticket = *this.ticket;
    }
}
