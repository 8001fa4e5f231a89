//! Why a call wasn't carried out.

use serde::{Deserialize, Serialize};
use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// Why a call wasn't carried out. After any of these but `Unavailable`, nothing of it was stored.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No machine has this key.
    #[error("no machine has this key")]
    NotFound,
    /// A machine has been started under this key already.
    #[error("a machine has this key already")]
    Exists,
    /// Only a machine that has finished can expire.
    #[error("the machine hasn't finished")]
    Unfinished,
    /// The machine has finished in another state than the one that was waited for.
    #[error("the machine has finished in another state")]
    Finished,
    /// The event would be deferred, and there is no room for it. It may be sent again later.
    #[error("there is no room to defer the event")]
    Full,
    /// The machine has very many timers to make up for after an outage. The event may be sent again later.
    #[error("the machine is still making up for an outage")]
    Behind,
    /// Something is beyond one of the [`limits`](crate::limits).
    #[error("{what} has {bytes} bytes, and the limit is {limit}")]
    TooLarge {
        /// Such as "the event".
        what: String,
        /// Its size.
        bytes: usize,
        /// The most that it may have.
        limit: usize,
    },
    /// A key, a value or a setting can't be used.
    #[error("{0}")]
    Invalid(String),
    /// The chart's code has returned an error for this event, or has failed to start. This is its `Debug`.
    #[error("the chart's code has failed: {0}")]
    Failed(String),
    /// The machine has panicked or won't open. Its record is untouched, and is tried again after a deploy.
    #[error("the machine is set aside: {0}")]
    SetAside(String),
    /// The host can't be reached or can't store. The call may have been carried out all the same.
    #[error("the host is unavailable: {0}")]
    Unavailable(String),
}

impl Error {
    /// For a failure that no caller could avoid by sending something else.
    pub(crate) fn set_aside(self) -> Self {
        match self {
            Error::SetAside(_) => self,
            other => Error::SetAside(other.to_string()),
        }
    }

    pub(crate) fn failed(error: impl std::fmt::Debug) -> Self {
        Error::Failed(format!("{error:?}"))
    }

    pub(crate) fn unavailable(error: impl std::fmt::Display) -> Self {
        Error::Unavailable(error.to_string())
    }
}

pub(crate) fn panic_text(panic: &(dyn Any + Send)) -> String {
    let message = panic.downcast_ref::<String>().map(String::as_str);
    format!(
        "a panic: {}",
        message.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message")
    )
}

/// Turns a panic into [`Error::SetAside`]. The work has only a copy of the machine, so a panic leaves
/// nothing half done.
pub(crate) fn without_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    catch_unwind(AssertUnwindSafe(work))
        .unwrap_or_else(|panic| Err(Error::SetAside(panic_text(&*panic))))
}
