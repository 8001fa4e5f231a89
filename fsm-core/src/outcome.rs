//! What a machine's methods return.

use core::fmt;

/// What a machine did with an event. If the machine neither took nor deferred the event, the
/// outcome holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[must_use = "an event that wasn't taken comes back in the outcome"]
#[non_exhaustive]
pub enum Outcome<E> {
    /// A transition took the event and left a state.
    Transitioned,
    /// A transition took the event and left no state.
    Stayed,
    /// The machine keeps the event, and tries it again later.
    Deferred,
    /// A pattern matched, but its guard said no.
    Rejected(E),
    /// No active state has a transition for the event.
    Unhandled(E),
    /// A state defers the event, but there is no room for it.
    Full(E),
}

impl<E> Outcome<E> {
    /// Whether the machine took or deferred the event.
    pub const fn is_handled(&self) -> bool {
        matches!(self, Self::Transitioned | Self::Stayed | Self::Deferred)
    }

    /// `Ok` if the machine took or deferred the event.
    ///
    /// # Errors
    ///
    /// The event, if it came back.
    pub fn into_result(self) -> Result<(), E> {
        match self {
            Self::Transitioned | Self::Stayed | Self::Deferred => Ok(()),
            Self::Rejected(event) | Self::Unhandled(event) | Self::Full(event) => Err(event),
        }
    }
}

/// The error of a typestate method, which takes the machine by value and so must give it back.
pub struct Interrupted<M, E> {
    /// The machine, settled in a legal state.
    pub machine: M,
    /// The first error of the call.
    pub error: E,
}

impl<M, E: fmt::Debug> fmt::Debug for Interrupted<M, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interrupted").field("error", &self.error).finish_non_exhaustive()
    }
}

impl<M, E: fmt::Display> fmt::Display for Interrupted<M, E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl<M, E: core::error::Error> core::error::Error for Interrupted<M, E> {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.error.source()
    }
}

/// The error of `feed`. It also says how far `feed` got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct FeedError<E> {
    /// How many bytes the machine took, including the byte or the run that failed.
    pub taken: usize,
    /// The first error of that byte or run.
    pub error: E,
}

impl<E: fmt::Display> fmt::Display for FeedError<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.error.fmt(f)
    }
}

impl<E: core::error::Error> core::error::Error for FeedError<E> {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.error.source()
    }
}
