//! Orders that live in SQLite, and go on after a crash or a new release of their chart.

pub mod first_release;
pub mod order;
pub mod partners;
pub mod payment;
pub mod shop;
pub mod store;
