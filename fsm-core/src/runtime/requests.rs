//! What `restart!` and `cancel!` have asked for, until the step is over.

/// By named timer: whether the last request was to restart it.
pub struct Requests<const TIMERS: usize>([Option<bool>; TIMERS]);

impl<const TIMERS: usize> Requests<TIMERS> {
    #[inline]
    pub const fn none() -> Self {
        Self([None; TIMERS])
    }

    #[inline]
    pub fn restart(&mut self, timer: usize) {
        self.0[timer] = Some(true);
    }

    #[inline]
    pub fn cancel(&mut self, timer: usize) {
        self.0[timer] = Some(false);
    }

    #[inline]
    pub fn take_restart(&mut self, timer: usize) -> bool {
        self.0[timer].take_if(|restarts| *restarts).is_some()
    }

    #[inline]
    pub fn take_cancel(&mut self, timer: usize) -> bool {
        self.0[timer].take_if(|restarts| !*restarts).is_some()
    }
}
