//! What holds a machine's children. A chart's code and the state enums show them under the names
//! that `child` gave them.
//!
//! | Declared as | Held in |
//! |---|---|
//! | `child link: Link;` | [`Single`] |
//! | `child flights[id: u16; 16]: Flight;` | [`Bounded`] |
//! | `child flights[id: u16]: Flight;` | `Growable`, with the `alloc` feature |
//!
//! They only show the children. A chart changes them with `send!`, `start!` and `stop!`. The
//! default of each is empty, which is what to give `change_state`.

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

/// Keeps the error about the missing feature from bringing others.
#[cfg(not(feature = "alloc"))]
#[doc(hidden)]
pub type Growable<K, M> = Bounded<K, M, 0>;
