//! What `feed` needs: a place in the input, sets of bytes to scan for, and tables of shifts.

mod set;
mod shifts;

pub use set::{ByteSet, ByteSetBuilder};
pub use shifts::{ShiftTable, ShiftTableBuilder};

use fsm_chart::impossible;

/// The bytes that a call was given, and how far it has come.
pub struct Input<'b> {
    start: &'b [u8],
    /// From the byte being offered on, and from the next one on.
    offered: &'b [u8],
    rest: &'b [u8],
}

impl<'b> Input<'b> {
    #[inline]
    pub fn new(bytes: &'b [u8]) -> Self {
        Input { start: bytes, offered: bytes, rest: bytes }
    }

    /// For `handle`, whose only byte is the one being offered.
    #[inline]
    pub fn only(byte: &'b u8) -> Self {
        Input { rest: &[], ..Input::new(core::slice::from_ref(byte)) }
    }

    #[inline]
    pub fn take_byte(&mut self) -> Option<u8> {
        let (&byte, rest) = self.rest.split_first()?;
        (self.offered, self.rest) = (self.rest, rest);
        Some(byte)
    }

    /// Takes the bytes that follow while they are in the set. Gives them with the byte being offered.
    #[inline(always)]
    pub fn take_run(&mut self, set: &ByteSet) -> &'b [u8] {
        self.rest = set.skip(self.rest);
        let run = self.offered.get(..self.offered.len().wrapping_sub(self.rest.len()));
        run.unwrap_or_else(|| impossible())
    }

    /// Makes the byte being offered the last.
    #[inline]
    pub fn end_here(&mut self) {
        self.start = self.start.get(..self.taken()).unwrap_or_default();
        (self.offered, self.rest) = (self.offered.get(..1).unwrap_or_default(), &[]);
    }

    /// With the byte being offered.
    #[inline]
    pub fn taken(&self) -> usize {
        self.start.len() - self.rest.len()
    }
}
