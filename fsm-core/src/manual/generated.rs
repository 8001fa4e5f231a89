//! What the macro generates for a small chart.
//!
//! ```
#![doc = include_str!("../../manual/door.rs")]
//! ```
//!
//! These items exist only in the documentation. `change_state` and `from_parts` are private, so they
//! aren't shown.

use crate::state_machine;

/// The target may have no `std`.
macro_rules! println {
    ($text:literal) => {};
}

include!("../../manual/door.rs");
