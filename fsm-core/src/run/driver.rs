//! What a runner does around its calls of the machine: starting and dropping tasks, and waiting.

use super::Clock;
use super::keeper::{Keeper, Reading};
use crate::runtime::activities::Ticket;
use crate::runtime::child::{Chore, FoundOf, Member, family};
use crate::runtime::run::{
    Board, Calls, Joins, Lent, Phase, Polled, Root, Round, Slots, Starts, Turn, Waiting,
};
use core::future::poll_fn;
use core::marker::PhantomData;
use core::pin::{Pin, pin};
use core::task::{Context, Poll};
use core::time::Duration;
use pin_project_lite::pin_project;

/// After an error, what failed is tried again once a step has succeeded, or else after a pause that
/// doubles each time.
const FIRST_PAUSE: Duration = Duration::from_millis(100);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);

pin_project! {
    #[project = Parts]
    pub(super) struct Driver<'r, M: Member, K: Clock, T, W> {
        #[pin]
        pub slots: T,
        #[pin]
        alarm: Alarm<K::Sleep>,
        pub keeper: Keeper<'r, M, K>,
        pub board: Board,
        tickets: Ticket,
        // The number of the step, which wraps.
        step: u32,
        // Whether a call of the machine is under way, or was cut short.
        is_calling: bool,
        paused_until: Option<Duration>,
        next_pause: Duration,
        calls: PhantomData<fn() -> W>,
    }
}

pin_project! {
    struct Alarm<S> {
        #[pin]
        sleep: Option<S>,
        deadline: Option<Duration>,
    }
}

impl<S: Future<Output = ()>> Alarm<S> {
    #[inline]
    fn poll(
        self: Pin<&mut Self>,
        clock: &mut impl Clock<Sleep = S>,
        deadline: Option<Duration>,
        context: &mut Context<'_>,
    ) -> Poll<()> {
        let mut this = self.project();
        if core::mem::replace(this.deadline, deadline) != deadline {
            match (this.sleep.as_mut().as_pin_mut(), deadline) {
                (Some(sleep), Some(deadline)) => clock.move_deadline(sleep, deadline),
                (_, deadline) => {
                    this.sleep.set(deadline.map(|deadline| clock.sleep_until(deadline)))
                }
            }
        }
        let Some(sleep) = this.sleep.as_pin_mut() else { return Poll::Pending };
        sleep.poll(context).map(|()| *this.deadline = Some(Duration::ZERO))
    }
}

/// How far a step has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Begun,
    /// The machine has settled. Results that were `Full` are offered again.
    Opened,
    /// There is nothing to do but wait.
    Waiting,
}

impl<'r, M: Root, K: Clock, T: Slots<Found = FoundOf<M>>, W: 'r> Driver<'r, M, K, T, W> {
    #[inline]
    pub fn new(machine: &'r mut M, clock: K, slots: T) -> Self {
        Self {
            slots,
            alarm: Alarm { sleep: None, deadline: None },
            keeper: Keeper::new(machine, clock),
            board: Board::default(),
            tickets: 0,
            step: 0,
            is_calling: false,
            paused_until: None,
            next_pause: FIRST_PAUSE,
            calls: PhantomData,
        }
    }

    /// Tidies up after a panic or a dropped future, and gives a result that came meanwhile.
    #[inline]
    pub fn recover(mut self: Pin<&mut Self>) -> Option<Turn<FoundOf<M>>> {
        if !self.is_calling {
            return None;
        }
        self.as_mut().end_call(None);
        self.unoffered()
    }

    #[inline]
    pub fn unoffered(self: Pin<&mut Self>) -> Option<Turn<FoundOf<M>>> {
        self.project().slots.take(Waiting::Unoffered).map(Turn::Deliver)
    }

    /// The calls that a step makes before it waits.
    #[inline]
    pub fn next_at_once(self: Pin<&mut Self>, stage: &mut Stage) -> Option<Turn<FoundOf<M>>> {
        let this = self.project();
        if *stage == Stage::Begun && this.paused_until.is_none() {
            (*stage, *this.step) = (Stage::Opened, this.step.wrapping_add(1));
            if M::OPENS {
                this.keeper.credit();
                return Some(Turn::Chore(Chore::Open));
            }
        }
        let blocked = match stage {
            Stage::Opened => this.slots.take(Waiting::Blocked(*this.step)),
            Stage::Begun | Stage::Waiting => None,
        };
        if blocked.is_some() {
            this.keeper.credit()
        } else {
            *stage = Stage::Waiting
        }
        blocked.map(Turn::Deliver)
    }

    /// Waits for a result or a timer. `None` if it was only a pause that ended.
    #[inline]
    pub async fn wait<C: ?Sized + 'r>(
        self: Pin<&mut Self>,
        context: &mut impl Lent<'r, C>,
    ) -> Option<Turn<FoundOf<M>>>
    where
        for<'a> &'a W: Joins<'a, M, C>,
        T: Starts<'r, M, C>,
    {
        let Parts { mut slots, mut alarm, keeper, board, tickets, paused_until, .. } =
            self.project();
        *tickets = 0;
        slots.as_mut().start(keeper.machine, context.access(), tickets);
        board.make_room(*tickets);
        let timer = keeper.deadline();
        let is_due = timer == Some(keeper.time.credited);
        let deadline = match (timer, *paused_until) {
            (Some(timer), Some(pause)) => Some(timer.min(pause)),
            (timer, pause) => timer.or(pause),
        };
        let found = {
            let listeners = <&W>::listeners(<&W>::join(keeper.machine, context.access()));
            let (mut listeners, clock) = (pin!(listeners), &mut keeper.time.clock);
            poll_fn(|context| {
                for phase in [Phase::Turns, if is_due { Phase::Dealing } else { Phase::NewRound }] {
                    let round = &mut Round { context, phase };
                    let task = slots.as_mut().poll(round);
                    if let found @ Some(_) = task.or(listeners.as_mut().poll(round)) {
                        return Poll::Ready(found);
                    }
                }
                if is_due {
                    Poll::Ready(None)
                } else {
                    alarm.as_mut().poll(clock, deadline, context).map(|()| None)
                }
            })
            .await
        };
        keeper.credit();
        let now = keeper.time.credited;
        paused_until.take_if(|until| *until <= now);
        if found.is_some() {
            keeper.note_progress();
        }
        found
            .map(Turn::Deliver)
            .or_else(|| keeper.begin_timer(now).then_some(Turn::Chore(Chore::Fire)))
    }

    #[inline]
    pub fn begin_call(self: Pin<&mut Self>) -> Call<'_, M, K, T> {
        let this = self.project();
        *this.is_calling = true;
        let Keeper { machine, time, .. } = this.keeper;
        Call { machine, board: this.board, beside: Beside { slots: this.slots, time } }
    }

    /// Drops every task that the machine no longer shows, and keeps what came back `Full`.
    #[inline]
    pub fn end_call(self: Pin<&mut Self>, full: Option<FoundOf<M>>) {
        let Parts { mut slots, keeper, board, tickets, is_calling, .. } = self.project();
        *is_calling = false;
        keeper.repay();
        if let Some(found) = full {
            slots.as_mut().put_back(found);
        }
        if *tickets > 0 {
            board.mark_all(*tickets, true);
            family::each_ticket(keeper.machine, &|ticket| board.mark(ticket, false));
            slots.sweep(board);
            board.mark_all(*tickets, false);
        }
    }

    #[inline]
    pub fn end_step(self: Pin<&mut Self>, has_failed: bool) {
        let this = self.project();
        if !has_failed {
            (*this.paused_until, *this.next_pause) = (None, FIRST_PAUSE);
        } else if this.paused_until.is_none() {
            *this.paused_until = Some(this.keeper.time.credited + *this.next_pause);
            *this.next_pause = LONGEST_PAUSE.min(*this.next_pause * 2);
        }
    }

    #[inline]
    pub fn keeper(self: Pin<&mut Self>) -> &mut Keeper<'r, M, K> {
        self.project().keeper
    }
}

/// A driver taken apart for one call of the machine.
pub(super) struct Call<'d, M, K, T> {
    pub machine: &'d mut M,
    pub board: &'d Board,
    pub beside: Beside<'d, K, T>,
}

pub(super) struct Beside<'d, K, T> {
    slots: Pin<&'d mut T>,
    time: &'d mut Reading<K>,
}

impl<K: Clock, T: Slots> Beside<'_, K, T> {
    /// Awaits a call of the machine. Its tasks go on meanwhile, since it may wait for one of them.
    #[inline]
    pub fn call<F: Future>(
        mut self,
        board: &Board,
        mut call: Pin<&mut F>,
    ) -> impl Future<Output = F::Output> {
        let mut has_awaited = false;
        poll_fn(move |context| {
            board.set_lag(if has_awaited { self.time.lag() } else { Duration::ZERO });
            let polled = call.as_mut().poll(context);
            if polled.is_pending() {
                has_awaited = true;
                self.slots.as_mut().sweep(board);
                self.slots.as_mut().poll(&mut Round { context, phase: Phase::Beside });
            }
            polled
        })
    }
}
