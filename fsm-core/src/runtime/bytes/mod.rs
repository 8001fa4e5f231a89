//! What `feed` needs: a place in the input, sets of bytes to scan for, and tables of shifts.

mod set;
mod shifts;

pub use set::{ByteSet, ByteSetBuilder};
pub use shifts::{ShiftTable, ShiftTableBuilder};

use fsm_chart::impossible;

/// The bytes that a call of `feed` was given, and how far the call has come.
pub struct Input<'b> {
    start: &'b [u8],
    /// The input from the current byte on. The current byte is the one whose step is running.
    from_current: &'b [u8],
    /// The input after the current byte.
    rest: &'b [u8],
}

impl<'b> Input<'b> {
    #[inline]
    pub fn new(bytes: &'b [u8]) -> Self {
        Input { start: bytes, from_current: bytes, rest: bytes }
    }

    /// The input for `handle`, which has only the current byte.
    #[inline]
    pub fn only(byte: &'b u8) -> Self {
        Input { rest: &[], ..Input::new(core::slice::from_ref(byte)) }
    }

    #[inline]
    pub fn take_byte(&mut self) -> Option<u8> {
        let (&byte, rest) = self.rest.split_first()?;
        (self.from_current, self.rest) = (self.rest, rest);
        Some(byte)
    }

    /// Takes the bytes that follow while they are in the set. Returns them together with the
    /// current byte.
    #[inline(always)]
    pub fn take_run(&mut self, set: &ByteSet) -> &'b [u8] {
        self.rest = set.skip(self.rest);
        let run = self.from_current.get(..self.from_current.len().wrapping_sub(self.rest.len()));
        run.unwrap_or_else(|| impossible())
    }

    /// Cuts the input off after the current byte.
    #[inline]
    pub fn end_here(&mut self) {
        self.start = self.start.get(..self.taken()).unwrap_or_default();
        (self.from_current, self.rest) = (self.from_current.get(..1).unwrap_or_default(), &[]);
    }

    /// How many bytes have been taken, including the current one.
    #[inline]
    pub fn taken(&self) -> usize {
        self.start.len() - self.rest.len()
    }
}
