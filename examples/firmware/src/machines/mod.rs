//! Three machines that know only a trait each, and a device made of them.

pub mod button;
pub mod charger;
pub mod link;
pub mod remote;
