//! What [`Durable`](crate::durable::Durable) and generated code know of each other.

use super::child::family::{self, Command};
use super::child::{DeliveryOf, FamilyMember, Holder};
use super::run::{ActivityResult, CallStatus, Lent, Phase, Round, StartTasks, Waiting};
use super::{Activities, Activity, activities::Ticket};
pub use alloc::{boxed::Box, vec::Vec};
use core::cell::Cell;
use core::future::poll_fn;
use core::pin::pin;
use core::task::Poll;
pub use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Takes a task's result out of a family and back in, as the event of the machine whose task it is.
#[diagnostic::on_unimplemented(
    message = "`{Self}` isn't durable",
    label = "this machine would be stored, as a child or on its own",
    note = "give it `#[fsm(durable)]`"
)]
pub trait StoreResults: FamilyMember {
    fn write_result<S: Serializer>(
        result: &DeliveryOf<Self>,
        serializer: S,
    ) -> Result<S::Ok, S::Error>;

    /// Gives `None` if no task in the family has this ticket.
    fn read_result<'de, D: Deserializer<'de>>(
        &self,
        ticket: Ticket,
        event: D,
    ) -> Result<Option<DeliveryOf<Self>>, D::Error>;
}

impl<const COUNT: usize> Activities<COUNT> {
    /// Makes a result of an event, if one of these tasks has the ticket.
    pub fn result_for<E>(
        &self,
        ticket: Ticket,
    ) -> Option<impl FnOnce(E) -> ActivityResult<E> + use<E, COUNT>> {
        let activity =
            self.0.iter().position(|activity| activity.in_runner.0.ticket == Some(ticket))?;
        let was_full = self.0[activity].in_runner.0.is_blocked;
        Some(move |event| ActivityResult { activity, event, was_full })
    }
}

/// The child in whose family a task has this ticket.
pub fn child_with<H: Holder>(holder: &H, ticket: Ticket) -> Option<(H::Key, &H::Machine)> {
    let has_it = |child: &H::Machine| {
        let found = Cell::new(false);
        family::each_ticket(child, &|other| found.set(found.get() || other == ticket));
        found.get()
    };
    holder.entries().find(|(_, child, _)| has_it(child)).map(|(key, child, _)| (key.clone(), child))
}

/// Runs one task of a family. `slots` is where a runner would keep all the family's futures. It starts
/// every task that hasn't finished, so this copy of the machine first marks all the others as finished.
pub async fn make_task<'c, M: FamilyMember, C: ?Sized + 'c, T: StartTasks<'c, M, C>>(
    mut machine: M,
    ticket: Ticket,
    slots: T,
    mut context: impl Lent<'c, C>,
) -> Option<T::Delivery> {
    let mut slots = pin!(slots);
    keep_only(&mut machine, ticket)?;
    slots.as_mut().start(&mut machine, context.access(), &mut CallStatus::default());
    drop(machine);
    let result = poll_fn(|context| {
        slots.as_mut().poll(&mut Round { context, phase: Phase::Background });
        slots.as_mut().take(Waiting::Unseen).map_or(Poll::Pending, Poll::Ready)
    });
    Some(result.await)
}

/// Gives `None` if no task has the ticket.
fn keep_only(machine: &mut impl FamilyMember, ticket: Ticket) -> Option<()> {
    let found = Cell::new(None);
    let finish_other = |task: &mut Activity, _| match task.in_runner.0.ticket == Some(ticket) {
        true => found.set(Some(())),
        false => task.has_finished = true,
    };
    family::apply(machine, Command::Tasks(&finish_other));
    found.get()
}
