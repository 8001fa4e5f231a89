//! What a runner does around its calls of the machine: starting and dropping tasks, and waiting.

use super::Clock;
use super::timekeeper::{Reading, Timekeeper};
use crate::runtime::child::{CallPart, DeliveryOf, FamilyMember, family};
use crate::runtime::run::{
    BindContext, CallStatus, CallTypes, FollowMachine, Lent, MachineCall, Phase, PollTree, Root,
    Round, StartTasks, TaskTree, Waiting,
};
use core::future::poll_fn;
use core::marker::PhantomData;
use core::pin::{Pin, pin};
use core::task::{Context, Poll};
use core::time::Duration;
use pin_project_lite::pin_project;

/// After an error, what failed is tried again once a step has succeeded, or else after a backoff that
/// doubles each time.
const FIRST_BACKOFF: Duration = Duration::from_millis(100);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

/// After this many steps with no wait, the executor gets a turn. A yield for every step would cost
/// more than the step, and tokio stops answering a task after 128 results in one poll.
const STEPS_BETWEEN_YIELDS: u8 = 32;

pin_project! {
    /// The inside of a `Runner`: the machine with its clock, its task slots, and what one step has to
    /// remember for the next.
    #[project = Parts]
    pub(super) struct Driver<'r, M: FamilyMember, K: Clock, T, W> {
        #[pin]
        pub slots: T,
        #[pin]
        alarm: Alarm<K::Sleep>,
        pub timekeeper: Timekeeper<'r, M, K>,
        pub status: CallStatus,
        // The number of the step, which wraps.
        step: u32,
        // The steps since the executor last had a turn.
        busy_steps: u8,
        call: CallState,
        // Whether tasks have been polled outside a wait, so that results may lie in their slots.
        may_hold_results: bool,
        // The interrupt is the future that was given to `step_or`. It takes turns with the tasks and
        // listeners, so that neither side starves the other.
        interrupt_has_turn: bool,
        // Whether the last step ended before its wait, since settling had emitted something.
        has_skipped_wait: bool,
        backoff_until: Option<Duration>,
        next_backoff: Duration,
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

/// How far the last call of the machine has come. If a call isn't over when the next begins, it has
/// been cut short.
#[derive(Clone, Copy, PartialEq, Eq)]
enum CallState {
    Over,
    /// The chart's code is running. If the next call finds this, that code has panicked.
    Running,
    /// The chart's code is awaiting. If the next call finds this, the call's future was dropped.
    Awaiting,
}

/// What has ended a wait.
pub(super) enum Woken<Delivery, Interrupt> {
    MachineCall(MachineCall<Delivery>),
    Interrupt(Interrupt),
    /// A backoff has ended, or nothing was ready for a wait that was not to block.
    Nothing,
}

/// How far a step has come.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Begun,
    /// The machine has settled. The results that it gave back earlier are tried again.
    Opened,
    /// There is nothing to do but wait.
    Waiting,
}

impl<'r, M: Root, K: Clock, T: FollowMachine<M, Delivery = DeliveryOf<M>>, W: 'r>
    Driver<'r, M, K, T, W>
{
    #[inline]
    pub fn new(machine: &'r mut M, clock: K, slots: T) -> Self {
        Self {
            slots,
            alarm: Alarm { sleep: None, deadline: None },
            timekeeper: Timekeeper::new(machine, clock),
            status: CallStatus::default(),
            step: 0,
            busy_steps: 0,
            call: CallState::Over,
            may_hold_results: false,
            interrupt_has_turn: false,
            has_skipped_wait: false,
            backoff_until: None,
            next_backoff: FIRST_BACKOFF,
            calls: PhantomData,
        }
    }

    #[inline]
    #[track_caller]
    pub fn assert_whole(&self) {
        assert!(
            self.call != CallState::Awaiting,
            "a call of this runner was dropped while `{}` awaited in the middle of a transition, so \
             its event is lost; use `step_or` in place of `select!` or a timeout around `step`",
            M::NAME
        );
    }

    /// Tidies up if the last call panicked. Each of the runner's calls begins with this.
    #[inline]
    pub fn recover(self: Pin<&mut Self>) {
        if self.call != CallState::Over {
            self.assert_whole();
            self.end_call(None);
        }
    }

    /// Takes a result that came while no step was waiting for it.
    #[inline]
    pub fn unseen(self: Pin<&mut Self>) -> Option<MachineCall<DeliveryOf<M>>> {
        let this = self.project();
        if !*this.may_hold_results {
            return None;
        }
        let delivery = this.slots.take(Waiting::Unseen);
        *this.may_hold_results = delivery.is_some();
        this.timekeeper.note_progress();
        delivery.map(MachineCall::Deliver)
    }

    /// Yields to the executor, if this runner has taken many steps without waiting.
    #[inline]
    pub fn poll_yield(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let busy_steps = self.project().busy_steps;
        if *busy_steps < STEPS_BETWEEN_YIELDS {
            *busy_steps += 1;
            return Poll::Ready(());
        }
        *busy_steps = 0;
        context.waker().wake_by_ref();
        Poll::Pending
    }

    /// Polls the tasks that have started. Their results stay in their slots.
    #[inline]
    pub fn poll_tasks(self: Pin<&mut Self>, context: &mut Context<'_>) {
        let this = self.project();
        *this.may_hold_results = true;
        this.slots.poll(&mut Round { context, phase: Phase::Background });
    }

    /// The call that settles the machine and retries what has failed. There is none during a
    /// backoff, or if the machine has no such work.
    #[inline]
    pub fn opening(&self) -> Option<MachineCall<DeliveryOf<M>>> {
        (M::OPENS && self.backoff_until.is_none()).then_some(MachineCall::CallPart(CallPart::Open))
    }

    /// Lets each result that the machine has given back be tried once more.
    #[inline]
    pub fn retry_blocked(self: Pin<&mut Self>) {
        let step = self.project().step;
        *step = step.wrapping_add(1);
    }

    #[inline]
    pub fn blocked(self: Pin<&mut Self>) -> Option<MachineCall<DeliveryOf<M>>> {
        let this = self.project();
        this.slots.take(Waiting::Blocked(*this.step)).map(MachineCall::Deliver)
    }

    /// The next of the calls that a step makes before it waits.
    #[inline]
    pub fn next_at_once(
        mut self: Pin<&mut Self>,
        stage: &mut Stage,
    ) -> Option<MachineCall<DeliveryOf<M>>> {
        let mut next_call = None;
        if *stage == Stage::Begun && self.backoff_until.is_none() {
            self.as_mut().retry_blocked();
            (*stage, next_call) = (Stage::Opened, self.opening());
        }
        let next_call = next_call.or_else(|| self.as_mut().unseen());
        let next_call =
            next_call.or_else(|| (*stage == Stage::Opened).then(|| self.as_mut().blocked())?);
        if next_call.is_some() {
            self.timekeeper().credit();
        } else {
            *stage = Stage::Waiting;
        }
        next_call
    }

    /// Waits for a result, a timer or the caller's own future. If `blocks` is false, this only
    /// takes one that is ready already.
    #[inline]
    pub async fn wait<C: ?Sized + 'r, F: Future>(
        self: Pin<&mut Self>,
        blocks: bool,
        mut interrupt: Pin<&mut F>,
        context: &mut impl Lent<'r, C>,
    ) -> Woken<DeliveryOf<M>, F::Output>
    where
        for<'a> &'a W: BindContext<'a, M, C>,
        T: StartTasks<'r, M, C>,
    {
        let Parts {
            mut slots,
            mut alarm,
            timekeeper,
            status,
            backoff_until,
            busy_steps,
            interrupt_has_turn,
            ..
        } = self.project();
        slots.as_mut().start(timekeeper.machine, context.access(), status);
        let timer = timekeeper.deadline();
        let is_due = timer == Some(timekeeper.time.credited);
        let deadline = match (timer, *backoff_until) {
            (Some(timer), Some(backoff)) => Some(timer.min(backoff)),
            (timer, backoff) => timer.or(backoff),
        };
        let woken = {
            let listeners = <&W>::listeners(<&W>::join(timekeeper.machine, context.access()));
            let (mut listeners, clock) = (pin!(listeners), &mut timekeeper.time.clock);
            poll_fn(|context| {
                for phase in [Phase::Turns, if is_due { Phase::Refill } else { Phase::NewRound }] {
                    let round = &mut Round { context, phase };
                    let task = slots.as_mut().poll(round);
                    // The others are polled even after a result, to get their turns back.
                    let delivery = task.or(listeners.as_mut().poll(round));
                    let output =
                        round.poll(interrupt_has_turn, |context| interrupt.as_mut().poll(context));
                    let delivery =
                        delivery.map(|delivery| Woken::MachineCall(MachineCall::Deliver(delivery)));
                    if let woken @ Some(_) = delivery.or(output.map(Woken::Interrupt)) {
                        return Poll::Ready(woken);
                    }
                }
                if blocks && !is_due && alarm.as_mut().poll(clock, deadline, context).is_pending() {
                    *busy_steps = 0;
                    return Poll::Pending;
                }
                Poll::Ready(None)
            })
            .await
        };
        timekeeper.credit();
        let now = timekeeper.time.credited;
        backoff_until.take_if(|until| *until <= now);
        match woken {
            Some(woken) => {
                timekeeper.note_progress();
                woken
            }
            None if timekeeper.begin_timer(now) => {
                Woken::MachineCall(MachineCall::CallPart(CallPart::Fire))
            }
            None => Woken::Nothing,
        }
    }

    #[inline]
    pub fn begin_call(self: Pin<&mut Self>) -> Call<'_, M, K, T> {
        let this = self.project();
        *this.call = CallState::Running;
        let Timekeeper { machine, time, .. } = this.timekeeper;
        let background = Background {
            slots: this.slots,
            time,
            state: this.call,
            may_hold_results: this.may_hold_results,
        };
        Call { machine, status: this.status, background }
    }

    /// Drops every task whose ticket the machine has lost. `full` is a result that the machine gave
    /// back, which is kept for later.
    #[inline]
    pub fn end_call(self: Pin<&mut Self>, full: Option<DeliveryOf<M>>) {
        let Parts { mut slots, timekeeper, status, call, .. } = self.project();
        *call = CallState::Over;
        timekeeper.repay();
        if let Some(delivery) = full {
            slots.as_mut().put_back(delivery);
        }
        let machine = Some(&mut *timekeeper.machine).filter(|machine| family::is_running(*machine));
        slots.follow(machine, status);
        if status.has_marks() {
            status.clear_marks();
        }
    }

    #[inline]
    pub fn end_step(self: Pin<&mut Self>, has_failed: bool) {
        let this = self.project();
        if !has_failed {
            (*this.backoff_until, *this.next_backoff) = (None, FIRST_BACKOFF);
        } else if this.backoff_until.is_none() {
            *this.backoff_until = Some(this.timekeeper.time.credited + *this.next_backoff);
            *this.next_backoff = LONGEST_BACKOFF.min(*this.next_backoff * 2);
        }
    }

    /// Notes whether this step ends with no wait, and says whether the last one did.
    #[inline]
    pub fn skip_wait(self: Pin<&mut Self>, skips: bool) -> bool {
        core::mem::replace(self.project().has_skipped_wait, skips)
    }

    #[inline]
    pub fn timekeeper(self: Pin<&mut Self>) -> &mut Timekeeper<'r, M, K> {
        self.project().timekeeper
    }
}

/// A driver taken apart for one call of the machine.
pub(super) struct Call<'d, M, K, T> {
    pub machine: &'d mut M,
    pub status: &'d CallStatus,
    pub background: Background<'d, K, T>,
}

/// The parts of a driver that keep working while a call of the machine awaits.
pub(super) struct Background<'d, K, T> {
    slots: Pin<&'d mut T>,
    time: &'d mut Reading<K>,
    state: &'d mut CallState,
    may_hold_results: &'d mut bool,
}

impl<K: Clock, T: TaskTree> Background<'_, K, T> {
    /// Awaits a call of the machine, and also says whether the call had to wait. The machine's
    /// tasks keep running meanwhile, since the call may be waiting for one of them.
    #[inline]
    pub fn call<F: Future>(
        mut self,
        status: &CallStatus,
        mut call: Pin<&mut F>,
    ) -> impl Future<Output = (F::Output, bool)> {
        let mut has_awaited = false;
        poll_fn(move |context| {
            status.set_lag(if has_awaited { self.time.lag() } else { Duration::ZERO });
            *self.state = CallState::Running;
            let polled = call.as_mut().poll(context);
            if polled.is_pending() {
                (has_awaited, *self.may_hold_results) = (true, true);
                if status.has_marks() {
                    self.slots.as_mut().sweep(status);
                }
                self.slots.as_mut().poll(&mut Round { context, phase: Phase::Background });
                *self.state = CallState::Awaiting;
            }
            polled.map(|output| (output, has_awaited))
        })
    }
}
