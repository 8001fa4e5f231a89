//! What `restart!` and `cancel!` have asked for, until the step is over.

use fsm_chart::Array;

pub struct Requests<const TIMERS: usize> {
    /// The last request for each named timer.
    last: Array<Option<Request>, TIMERS>,
    /// Whether an `exit` block is running.
    pub is_exiting: bool,
}

#[derive(Clone, Copy)]
struct Request {
    restarts: bool,
    is_from_exit: bool,
}

impl<const TIMERS: usize> Requests<TIMERS> {
    #[inline]
    pub const fn none() -> Self {
        Self { last: Array([None; TIMERS]), is_exiting: false }
    }

    #[inline]
    pub fn restart(&mut self, timer: usize) {
        self.last[timer] = Some(Request { restarts: true, is_from_exit: self.is_exiting });
    }

    #[inline]
    pub fn cancel(&mut self, timer: usize) {
        self.last[timer] = Some(Request { restarts: false, is_from_exit: self.is_exiting });
    }

    /// The timer's state is being entered. A request from an `exit` block was meant for the state
    /// that was left, so it is forgotten.
    #[inline]
    pub fn note_entry(&mut self, timer: usize) {
        self.last[timer].take_if(|request| request.is_from_exit);
    }

    #[inline]
    pub fn take_restart(&mut self, timer: usize) -> bool {
        self.last[timer].take_if(|request| request.restarts).is_some()
    }

    #[inline]
    pub fn take_cancel(&mut self, timer: usize) -> bool {
        self.last[timer].take_if(|request| !request.restarts).is_some()
    }
}
