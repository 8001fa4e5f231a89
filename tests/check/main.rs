//! The model checker, on charts whose states can be counted by hand.

mod failures;
mod families;
mod reports;
