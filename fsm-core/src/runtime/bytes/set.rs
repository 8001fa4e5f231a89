//! A set of bytes, and how to find where a run of them ends.
//!
//! A set is built in a constant from the chart's own patterns, so those may name constants that the
//! macro can't see. The scan is always inlined, so that the optimiser can unroll it for that set.
//! Which instructions come of it depends on small things, so measure any change.

/// If a set's stops make more ranges than this, the scan looks up each byte in a table.
const MOST_RANGES: usize = 6;
/// The bytes in one of the processor's vectors.
const VECTOR: usize = 16;
const HAS_VECTORS: bool =
    cfg!(any(target_feature = "sse2", target_feature = "neon", target_feature = "simd128"));

#[derive(Clone, Copy)]
pub struct ByteSet {
    members: [bool; 256],
    pub(super) size: usize,
    /// A byte that isn't a member is a stop. These are the first ranges of stops, in order.
    stops: [Range; MOST_RANGES],
    range_count: usize,
}

#[derive(Clone, Copy)]
struct Range {
    first: u8,
    last: u8,
}

/// Goes through all bytes, for generated code to pick the members.
pub struct ByteSetBuilder {
    members: [bool; 256],
    bytes_given: usize,
}

impl ByteSetBuilder {
    pub const EMPTY: Self = ByteSetBuilder { members: [false; 256], bytes_given: 0 };

    pub const fn next_byte(&mut self) -> Option<u8> {
        self.bytes_given += 1;
        if self.bytes_given <= 256 { Some((self.bytes_given - 1) as u8) } else { None }
    }

    pub const fn insert(&mut self, byte: u8) {
        self.members[byte as usize] = true;
    }

    pub const fn build(&self) -> ByteSet {
        let (members, stops) = (self.members, [Range { first: 0, last: 0 }; MOST_RANGES]);
        let (mut set, mut byte) = (ByteSet { members, size: 0, stops, range_count: 0 }, 0);
        while byte < 256 {
            let first = byte;
            while byte < 256 && members[byte] == members[first] {
                byte += 1;
            }
            if members[first] {
                set.size += byte - first;
                continue;
            }
            if set.range_count < MOST_RANGES {
                set.stops[set.range_count] = Range { first: first as u8, last: (byte - 1) as u8 };
            }
            set.range_count += 1;
        }
        set
    }
}

impl ByteSet {
    /// Skips the members at the start of `bytes`, and returns the rest.
    ///
    /// Testing a word finds the end of a run sooner, and testing a vector covers more bytes. So the
    /// scan tries a word first, which is enough for a short run.
    #[inline(always)]
    pub(super) fn skip<'b>(&self, mut bytes: &'b [u8]) -> &'b [u8] {
        if self.size == 256 {
            return &[];
        }
        while let (true, Some((word, later))) = (self.has_few_ranges(), bytes.split_first_chunk()) {
            let stops = self.stops_in(usize::from_le_bytes(*word));
            if stops != 0 {
                return bytes.get(stops.trailing_zeros() as usize / 8..).unwrap_or_default();
            }
            bytes = if HAS_VECTORS { self.skip_vectors(later) } else { later };
            // If a whole vector is left, `skip_vectors` has found a stop in it.
            if let (true, Some(vector)) = (HAS_VECTORS, bytes.first_chunk()) {
                return bytes.get(self.first_stop(vector)..).unwrap_or_default();
            }
        }
        while let [byte, later @ ..] = bytes {
            if !self.holds_all(&[*byte]) {
                break;
            }
            bytes = later;
        }
        bytes
    }

    #[inline(always)]
    fn skip_vectors<'b>(&self, mut bytes: &'b [u8]) -> &'b [u8] {
        while let Some((vector, later)) = bytes.split_first_chunk::<VECTOR>() {
            if !self.holds_all(vector) {
                break;
            }
            bytes = later;
        }
        bytes
    }

    /// The index of the vector's first stop. This tests all of the vector's words at once, since a
    /// branch for each would often be mispredicted.
    #[inline(always)]
    fn first_stop(&self, vector: &[u8; VECTOR]) -> usize {
        let (vector, mut stops) = (u128::from_le_bytes(*vector), 0);
        for word in 0..u128::BITS / usize::BITS {
            let shift = word * usize::BITS;
            stops |= (self.stops_in((vector >> shift) as usize) as u128) << shift;
        }
        stops.trailing_zeros() as usize / 8
    }

    /// With no early end and no `bool`s, this loop becomes a few vector instructions.
    #[inline(always)]
    pub(super) fn holds_all<const N: usize>(&self, bytes: &[u8; N]) -> bool {
        let mut any_stop = 0;
        for &byte in bytes {
            any_stop |= self.stop_mark(byte);
        }
        any_stop == 0
    }

    /// Returns zero for a member, and anything else for a stop.
    #[inline(always)]
    fn stop_mark(&self, byte: u8) -> u8 {
        if !self.has_few_ranges() {
            return u8::from(!self.members[usize::from(byte)]);
        }
        // If every byte is a stop, the width of that one range wraps to zero.
        let mut mark = u8::from(self.size == 0);
        for &Range { first, last } in self.stops.iter().take(self.range_count) {
            mark |=
                last.wrapping_sub(first).wrapping_add(1).saturating_sub(byte.wrapping_sub(first));
        }
        mark
    }

    /// Sets the top bit of each of the word's bytes that is a stop.
    ///
    /// A sum of two numbers of seven bits can't carry into the next byte, and its top bit compares
    /// them. So the bytes up to 127 and those above get an answer each, from their low seven bits.
    ///
    /// Each range sets the bit from its first byte upward, and clears it above its last. That spares the
    /// earlier ranges only because they ascend and don't overlap.
    #[inline(always)]
    fn stops_in(&self, word: usize) -> usize {
        const ONES: usize = usize::from_ne_bytes([0x01; size_of::<usize>()]);
        const TOP_BITS: usize = ONES * 0x80;
        let (low_bits, mut answers) = (word & !TOP_BITS, [0; 2]);
        for &Range { first, last } in self.stops.iter().take(self.range_count) {
            for (answer, least) in answers.iter_mut().zip([0, 0x80]) {
                if first <= least + 0x7F && last >= least {
                    *answer |= low_bits + ONES * usize::from(0x80 - first.saturating_sub(least));
                    *answer &= ONES * usize::from(0x80 + (last - least).min(0x7F)) - low_bits;
                }
            }
        }
        (!word & answers[0] | word & answers[1]) & TOP_BITS
    }

    #[inline(always)]
    fn has_few_ranges(&self) -> bool {
        self.range_count <= MOST_RANGES
    }
}
