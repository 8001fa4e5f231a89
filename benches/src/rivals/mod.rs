//! Regions, children and outputs, each beside what one would write by hand.

mod family;
mod regions;

use crate::EVENT_COUNT;

type Contender = fn(&[u8]) -> u64;

pub struct Pair {
    pub name: &'static str,
    pub what: &'static str,
    pub target: f64,
    pub ours: Contender,
    pub by_hand: Contender,
}

pub fn pairs() -> impl Iterator<Item = Pair> {
    regions::PAIRS.into_iter().chain(family::PAIRS)
}

/// Each picks one of four events.
pub fn numbers() -> Vec<u8> {
    let mut rng = fastrand::Rng::with_seed(1);
    (0..EVENT_COUNT).map(|_| rng.u8(..4)).collect()
}

#[derive(Clone, Copy)]
#[repr(u8)]
pub enum Key {
    Up,
    Down,
    Mode,
    Reset,
}

fn key(number: u8) -> Key {
    [Key::Up, Key::Down, Key::Mode, Key::Reset][usize::from(number % 4)]
}

/// Any change of order shows.
#[inline]
fn stir(sum: &mut u64, number: u32) {
    *sum = sum.rotate_left(1 + number % 61) ^ u64::from(1000 + number);
}
