//! Orders for trips, each of which books a flight and a hotel and charges a card, or else undoes what it has done.

pub mod http;
pub mod order;
pub mod partners;
pub mod request;
