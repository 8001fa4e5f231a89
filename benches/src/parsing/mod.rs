//! `feed` against parsers that were tuned by hand.

mod csv;
mod terminal;
mod text;
mod utf8;

/// Of each input, about. That is too much for a branch predictor to learn.
const SIZE: usize = 1 << 20;
/// As much as a parser gets at once, as from a `BufReader`.
const BUFFER: usize = 8192;

/// Two parsers on one input. Each gives a sum over all that it has found.
pub struct Race {
    pub name: String,
    /// The least speed that ours should have, over theirs.
    pub target: Option<f64>,
    pub input: Vec<u8>,
    pub ours: fn(&[u8]) -> u64,
    pub theirs: fn(&[u8]) -> u64,
    /// Panics unless the two find the same in this input, in full.
    agree: fn(&[u8]),
}

impl Race {
    pub fn check(&self) {
        assert_eq!((self.ours)(&self.input), (self.theirs)(&self.input), "{}", self.name);
        (self.agree)(&self.input);
    }
}

pub fn races() -> impl Iterator<Item = Race> {
    csv::races().chain(terminal::races()).chain(utf8::races())
}
