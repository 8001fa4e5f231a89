//! The questions that the runtime asks of a machine and all its children.

use crate::Status;
#[cfg(feature = "check")]
use crate::runtime::Timer;
use crate::runtime::activities::Ticket;
use crate::runtime::child::{FamilyMember, Holder};
use crate::runtime::time::difference;
use crate::runtime::{Activities, Slot, Timers, Wait};
use core::time::Duration;

/// What a [`Query`] asks.
#[derive(Clone, Copy)]
enum Question<'l> {
    /// Which timer can fire next in this call. One whose step has failed can't.
    Due,
    /// How long it is until the next timer is due.
    Timeout,
    /// How many children aren't idle.
    Busy,
    /// How many children are poisoned.
    Poisoned,
    /// How many children are restless, and how many timers have failed or have yet to start.
    #[cfg(feature = "alloc")]
    Restless,
    /// Whether any timer that isn't paused has failed or has yet to start. If so, the count isn't zero.
    #[cfg(feature = "alloc")]
    WaitingForCall,
    /// How many machines there are below this one.
    Machines,
    /// How many results wait in a runner for a child to have room.
    #[cfg(feature = "run")]
    Blocked,
    /// How many timers have failed, and wait for a call that gives them another chance.
    #[cfg(feature = "run")]
    Failed,
    /// How the next timer of the children in this slot is written.
    TimerText(usize),
    /// Asks for nothing, but shows the ticket of each task that is to run.
    Tickets(&'l dyn Fn(Ticket)),
    /// Shows each machine, with its depth.
    #[cfg(feature = "check")]
    Members(&'l dyn Fn(Shown<'_>), usize),
    /// Shows each timer that is neither off nor paused.
    #[cfg(feature = "check")]
    Timers(&'l dyn Fn(Timer)),
}

/// A question about a family, and the answer so far.
pub struct Query<'l> {
    question: Question<'l>,
    /// The earliest timer so far: its wait, its place in written order, and its slot.
    earliest: Option<(Wait, usize, usize)>,
    count: usize,
    text: Option<&'static str>,
}

impl<'l> Query<'l> {
    #[inline]
    fn at(machine: &impl FamilyMember, question: Question<'l>) -> Self {
        let mut query = Query { question, earliest: None, count: 0, text: None };
        // The children of a finished machine no longer run.
        let is_about_work = || !matches!(question, Question::Poisoned | Question::Machines);
        if !(machine.has_lost_state() || is_about_work() && machine.is_finished()) {
            machine.query(&mut query);
        }
        query
    }

    #[inline]
    fn keep_if_earliest(&mut self, wait: Option<Wait>, place: usize, slot: usize) {
        if let Some(wait) = wait {
            if self.earliest.is_none_or(|(least, first, _)| (wait, place) < (least, first)) {
                self.earliest = Some((wait, place, slot));
            }
        }
    }

    /// Whether the question concerns children that are paused.
    #[inline]
    pub fn reaches_paused(&self) -> bool {
        match self.question {
            Question::Due | Question::Timeout | Question::Busy => false,
            #[cfg(feature = "alloc")]
            Question::WaitingForCall => false,
            #[cfg(feature = "run")]
            Question::Failed => false,
            #[cfg(feature = "check")]
            Question::Timers(_) => false,
            _ => true,
        }
    }

    /// Whether only the children that are restless and the one that is due first have anything to say.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn is_for_few(&self) -> bool {
        match self.question {
            Question::Due | Question::Timeout | Question::TimerText(_) => true,
            Question::Busy | Question::Poisoned => true,
            Question::Restless | Question::WaitingForCall => true,
            #[cfg(feature = "run")]
            Question::Failed => true,
            _ => false,
        }
    }

    #[inline]
    pub fn activities<const COUNT: usize>(&mut self, activities: &Activities<COUNT>) {
        let all = activities.0.iter().map(|activity| activity.in_runner.0);
        match self.question {
            Question::Tickets(show) => all.filter_map(|task| task.ticket).for_each(show),
            #[cfg(feature = "run")]
            Question::Blocked => self.count += all.filter(|source| source.is_blocked).count(),
            _ => {}
        }
    }

    #[inline(always)]
    pub fn timers<const SLOTS: usize>(&mut self, timers: &Timers<SLOTS, impl Slot>) {
        match self.question {
            Question::Due => {
                (0..SLOTS)
                    .for_each(|slot| self.keep_if_earliest(timers.wait(slot), 2 * slot + 1, slot));
            }
            Question::Timeout => self.keep_if_earliest(timers.next_timeout().map(Wait::Left), 0, 0),
            #[cfg(feature = "alloc")]
            Question::Restless | Question::WaitingForCall => {
                self.count += timers.waiting_for_a_call()
            }
            #[cfg(feature = "run")]
            Question::Failed => self.count += timers.failed(),
            #[cfg(feature = "check")]
            Question::Timers(show) => timers.iter().for_each(show),
            _ => {}
        }
    }

    /// Like `children`, for a holder that lists when its children are due. Their own timers may be
    /// behind the time, or ahead of it after a late timer, so the timeout comes from that list.
    #[cfg(feature = "alloc")]
    #[inline]
    pub(crate) fn few_children<'h, H: Holder + 'h>(
        &mut self,
        holder: &'h H,
        entries: impl Iterator<Item = (&'h H::Key, &'h H::Machine, Duration)>,
        slot: usize,
        earlier: usize,
    ) {
        let Question::Timeout = self.question else {
            return self.children(holder, entries, slot, earlier);
        };
        let listed = holder.first_due().map(|(wait, _)| wait.left());
        // A timer that waits for a call isn't listed. Its timeout is zero, whatever the time.
        let unlisted = entries
            .filter_map(|(_, child, _)| child.next_timeout().filter(|_| waits_for_call(child)));
        self.keep_if_earliest(unlisted.chain(listed).min().map(Wait::Left), 0, 0);
    }

    /// Puts the question to these entries of a holder. The holder comes after `earlier` of the
    /// machine's own slots.
    #[inline]
    pub(crate) fn children<'h, H: Holder + 'h>(
        &mut self,
        holder: &'h H,
        entries: impl Iterator<Item = (&'h H::Key, &'h H::Machine, Duration)>,
        slot: usize,
        earlier: usize,
    ) {
        if let Question::Due = self.question {
            return self.keep_if_earliest(
                holder.first_due().map(|(wait, _)| wait),
                2 * earlier,
                slot,
            );
        }
        for (key, child, untold) in entries {
            match self.question {
                Question::Due | Question::Timeout => {
                    let wait =
                        child.next_timeout().map(|wait| Wait::Left(difference(wait, untold)));
                    self.keep_if_earliest(wait, 0, 0);
                }
                Question::Busy => {
                    self.count += usize::from(!child.is_idle() || child.is_finished())
                }
                Question::Poisoned => self.count += usize::from(is_poisoned(child)),
                #[cfg(feature = "alloc")]
                Question::Restless => self.count += usize::from(is_restless(child)),
                #[cfg(feature = "alloc")]
                Question::WaitingForCall => self.count += usize::from(waits_for_call(child)),
                Question::Machines => self.count += size(child),
                #[cfg(feature = "run")]
                Question::Blocked => self.count += usize::from(has_blocked_result(child)),
                #[cfg(feature = "run")]
                Question::Failed => self.count += failed_timers(child),
                Question::TimerText(wanted) => {
                    if slot == wanted && holder.first_due().is_some_and(|(_, first)| first == key) {
                        self.text = Some(first_timer_text(child));
                    }
                }
                Question::Tickets(show) => each_ticket(child, show),
                #[cfg(feature = "check")]
                Question::Members(show, depth) => each_member(child, depth, show),
                #[cfg(feature = "check")]
                Question::Timers(show) => each_timer(child, show),
            }
        }
    }
}

/// The timer that fires next, with its slot.
#[inline]
pub(super) fn first_timer(machine: &impl FamilyMember) -> Option<(Wait, usize)> {
    Query::at(machine, Question::Due).earliest.map(|(wait, _, slot)| (wait, slot))
}

#[inline]
pub(crate) fn due(machine: &impl FamilyMember) -> Option<Wait> {
    first_timer(machine).map(|(wait, _)| wait)
}

#[cfg(feature = "run")]
#[inline]
pub(crate) fn is_running(machine: &impl FamilyMember) -> bool {
    !machine.has_lost_state() && !machine.is_finished()
}

#[inline]
pub(crate) fn has_finished(machine: &impl FamilyMember) -> bool {
    !machine.has_lost_state() && machine.is_finished()
}

/// Whether a call may have work for the machine, even though no event comes and no timer is due.
#[cfg(feature = "alloc")]
pub(crate) fn is_restless<M: FamilyMember>(machine: &M) -> bool {
    M::NEVER_RESTS
        || machine.has_lost_state()
        || machine.is_finished()
        || !machine.is_idle()
        || Query::at(machine, Question::Restless).count > 0
}

#[cfg(feature = "alloc")]
fn waits_for_call(machine: &impl FamilyMember) -> bool {
    Query::at(machine, Question::WaitingForCall).count > 0
}

#[inline]
pub(crate) fn each_ticket(machine: &impl FamilyMember, show: &dyn Fn(Ticket)) {
    Query::at(machine, Question::Tickets(show));
}

#[cfg(feature = "run")]
pub(crate) fn has_blocked_result(machine: &impl FamilyMember) -> bool {
    Query::at(machine, Question::Blocked).count > 0
}

#[cfg(feature = "run")]
pub(crate) fn failed_timers(machine: &impl FamilyMember) -> usize {
    Query::at(machine, Question::Failed).count
}

/// How the timer that fires next is written.
#[cold]
pub(crate) fn first_timer_text(machine: &impl FamilyMember) -> &'static str {
    let slot = first_timer(machine).map_or(0, |(_, slot)| slot);
    Query::at(machine, Question::TimerText(slot)).text.unwrap_or_else(|| machine.timer_text(slot))
}

/// A machine of any type, as the model checker sees it.
#[cfg(feature = "check")]
#[derive(Clone, Copy)]
pub(crate) struct Shown<'s> {
    pub chart: &'static crate::Chart,
    /// How many machines are above this one.
    pub depth: usize,
    pub is_finished: bool,
    /// Takes the state's place in `StateId::ALL`.
    pub is_in: &'s dyn Fn(usize) -> bool,
    pub fields: &'s dyn Fn(crate::runtime::checking::ShowField<'_>),
}

/// Shows the machine, and then its children at any depth.
#[cfg(feature = "check")]
pub(crate) fn each_member<M: FamilyMember>(machine: &M, depth: usize, show: &dyn Fn(Shown<'_>)) {
    let is_in = &|state: usize| machine.is_in(<M::StateId as crate::StateId>::ALL[state]);
    let (chart, is_finished) = (M::CHART, machine.is_finished());
    show(Shown { chart, depth, is_finished, is_in, fields: &|show| machine.show_fields(show) });
    Query::at(machine, Question::Members(show, depth + 1));
}

/// Shows each of the family's timers that is neither off nor paused.
#[cfg(feature = "check")]
#[inline]
pub(crate) fn each_timer(machine: &impl FamilyMember, show: &dyn Fn(Timer)) {
    Query::at(machine, Question::Timers(show));
}

pub fn next_timeout(machine: &impl FamilyMember) -> Option<Duration> {
    Query::at(machine, Question::Timeout).earliest.map(|(wait, ..)| wait.left())
}

pub fn children_are_idle(machine: &impl FamilyMember) -> bool {
    Query::at(machine, Question::Busy).count == 0
}

pub fn is_poisoned(machine: &impl FamilyMember) -> bool {
    machine.has_lost_state() || Query::at(machine, Question::Poisoned).count > 0
}

/// How many machines there are in the family.
pub fn size(machine: &impl FamilyMember) -> usize {
    1 + Query::at(machine, Question::Machines).count
}
