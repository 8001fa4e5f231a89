//! A whole chart as one word for each byte.
//!
//! A state is a distance to shift by. Shifting a byte's row by the present state leaves the next
//! state in the lowest bits. The row doesn't depend on the state, so it is loaded ahead, and a byte
//! costs one shift.

use super::{ByteSet, ByteSetBuilder};

/// The bits for one state in a row. They hold any distance within a `u64`.
const WIDTH: usize = 6;
const MASK: u64 = (1 << WIDTH) - 1;
/// The state for a byte that the machine doesn't take. Every byte leads from here to here, so it is
/// enough to test for this state after each chunk.
const STOPPED: u64 = 0;
const CHUNK: usize = 32;

/// The table for a chart with `STATES` leaves, which go by their numbers. A row has room for nine
/// leaves, beside `STOPPED`.
pub struct ShiftTable<const STATES: usize> {
    rows: [u64; 256],
    /// The state that most bytes stay in, as a distance, and those bytes.
    home: u64,
    stays_home: ByteSet,
}

/// Goes through all bytes, for generated code to say where each leads.
pub struct ShiftTableBuilder<const STATES: usize> {
    rows: [u64; 256],
    stays: [ByteSetBuilder; STATES],
}

const fn distance(state: usize) -> u64 {
    ((state + 1) * WIDTH) as u64
}

impl<const STATES: usize> ShiftTableBuilder<STATES> {
    pub const EMPTY: Self = Self { rows: [STOPPED; 256], stays: [ByteSetBuilder::EMPTY; STATES] };

    pub const fn next_byte(&mut self, from: usize) -> Option<u8> {
        self.stays[from].next_byte()
    }

    pub const fn insert(&mut self, from: usize, byte: u8, to: usize) {
        self.rows[byte as usize] |= distance(to) << distance(from);
        if from == to {
            self.stays[from].insert(byte);
        }
    }

    pub const fn build(&self) -> ShiftTable<STATES> {
        let (rows, stays_home) = (self.rows, self.stays[0].build());
        let (mut table, mut state) = (ShiftTable { rows, home: distance(0), stays_home }, 1);
        while state < STATES {
            let stays = self.stays[state].build();
            if stays.size > table.stays_home.size {
                (table.home, table.stays_home) = (distance(state), stays);
            }
            state += 1;
        }
        table
    }
}

impl<const STATES: usize> ShiftTable<STATES> {
    /// The state that the bytes lead to, and how many of them are taken.
    #[inline(always)]
    pub fn feed(&self, state: usize, bytes: &[u8]) -> (usize, usize) {
        let (mut state, mut rest) = (distance(state), bytes);
        while let Some((chunk, later)) = rest.split_first_chunk::<CHUNK>() {
            if !((state == self.home) & self.stays_home.holds_all(chunk)) {
                let next =
                    chunk.iter().fold(state, |state, &byte| self.shifted(state, byte)) & MASK;
                if next == STOPPED {
                    break;
                }
                state = next;
            }
            rest = later;
        }
        while let Some((&byte, later)) = rest.split_first() {
            match self.shifted(state, byte) & MASK {
                STOPPED => break,
                next => (state, rest) = (next, later),
            }
        }
        (state as usize / WIDTH - 1, bytes.len() - rest.len())
    }

    /// The processor's shift ignores the higher bits of the state by itself.
    #[inline(always)]
    fn shifted(&self, state: u64, byte: u8) -> u64 {
        self.rows[usize::from(byte)] >> (state & MASK)
    }
}
