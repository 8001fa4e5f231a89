//! Statecharts that compile to plain enums and `match`es: no allocation, no `unsafe`, `no_std`.
//!
//! Start with [`state_machine!`]. Every machine has a [`Chart`] and implements [`Machine`],
//! [`Update`] and [`Handle`], or with outputs [`UpdateInto`] and [`HandleInto`]. No feature is on by
//! default:
//!
//! | Feature | Adds |
//! |---|---|
//! | `alloc` | children by key with no limit; the `dynamic` module: machines put together at run time |
//! | `engine` | the `engine` module: many machines stepped together |
//! | `std`, `rayon` | `Engine::run`, `Engine::par_tick` |
//! | `run` | `runner` and `run` for machines with tasks or listeners, and the `run` module |
//! | `tokio`, `embassy` | that, with a clock for it |
//! | `serde` | `#[fsm(serde)]`; serde's traits for state ids and `MachineId` |
//! | `paths` | `Chart::paths`, for tests |
//! | `check` | `check!` and the `check` module: a model checker, for tests |
//! | `defmt` | `defmt::Format` for [`Step`], [`Outcome`] and state ids; machines can derive it |

#![no_std]
#![warn(missing_docs)]

#[cfg(feature = "alloc")]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod chart;
#[cfg(feature = "check")]
pub mod check;
pub mod child;
#[cfg(feature = "alloc")]
pub mod dynamic;
#[cfg(feature = "engine")]
pub mod engine;
mod features;
mod outcome;
#[cfg(feature = "run")]
pub mod run;
#[doc(hidden)]
pub mod runtime;
mod sink;
mod state_id;
mod trace;
mod traits;
mod traits_into;

pub use chart::Chart;
pub use outcome::{Interrupted, Outcome};
pub use sink::{Sink, sink};
pub use state_id::{Active, StateId, UnknownState};
pub use trace::Step;
pub use traits::{
    AsyncHandle, AsyncUpdate, Handle, Machine, Reactive, Status, Update, UpdateShared,
};
pub use traits_into::{AsyncHandleInto, AsyncUpdateInto, HandleInto, ReactiveInto, UpdateInto};

/// Compiles a chart into a struct, its enums and its methods.
///
/// ```
/// fsm_core::state_machine! {
///     machine Turnstile {
///         let takings: u32 = 0;
///         events { Coin(u32), Push }
///
///         initial Locked;
///         state Locked {
///             on Coin(cents) if cents >= 50 do { *takings += cents; } => Unlocked;
///         }
///         state Unlocked {
///             on Push => Locked;
///             after 10s => Locked;
///         }
///     }
/// }
///
/// let mut gate = Turnstile::new();
/// assert!(!gate.handle(TurnstileEvent::Coin(20)).is_handled());
/// assert!(gate.handle(TurnstileEvent::Coin(50)).is_handled());
/// assert!(gate.is_in(TurnstileStateId::Unlocked));
/// ```
///
/// For `machine Door` it generates `Door`, `DoorState`, `DoorStateId`, `DoorEvent` and `DoorParts`.
/// The manual, in the repository's `docs` folder, describes the whole language.
#[macro_export]
macro_rules! state_machine {
    // `$crate` lets the expansion find this crate under any name.
    ($($chart:tt)*) => { $crate::runtime::compile! { [$crate] [] $($chart)* } };
}
