//! The types that hold a machine's children. A chart's code and the state enums have a holder under
//! the name that `child` gave it.
//!
//! | Declared as | Held in |
//! |---|---|
//! | `child link: Link;` | [`Single`] |
//! | `child flights[id: u16; 16]: Flight;` | [`Bounded`] |
//! | `child flights[id: u16]: Flight;` | `Growable`, with the `alloc` feature |
//!
//! A holder only lets you read its children. A chart changes them with `send!`, `start!` and
//! `stop!`. Each holder's default is empty, which is the value to give `change_state`.

mod bounded;
#[cfg(all(feature = "run", feature = "std"))]
pub(crate) mod changes;
#[cfg(feature = "alloc")]
mod growable;
mod single;
#[cfg(feature = "serde")]
mod stored;

pub use bounded::Bounded;
#[cfg(feature = "alloc")]
pub use growable::Growable;
#[cfg(feature = "alloc")]
pub(crate) use growable::Listing;
pub use single::Single;

/// Stands in for `Growable` without `alloc`, so that the error about the missing feature is the
/// only one.
#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
pub type Growable<K, M> = Bounded<K, M, 0>;
