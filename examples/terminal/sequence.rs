//! What lies between a sequence's `ESC` and its last byte.

const MOST_VALUES: usize = 32;
const MOST_INTERMEDIATES: usize = 2;

#[derive(Default)]
pub struct Sequence {
    values: [u16; MOST_VALUES],
    /// For each value, whether a `:` joins the next one to it.
    is_joined: [bool; MOST_VALUES],
    value_count: usize,
    /// The value whose digits are being read.
    number: u16,
    intermediates: [u8; MOST_INTERMEDIATES],
    intermediate_count: usize,
    is_too_long: bool,
}

impl Sequence {
    /// For `1;38:5:9` these are `[1]` and `[38, 5, 9]`.
    pub fn parameters(&self) -> impl Iterator<Item = &[u16]> {
        let mut start = 0;
        self.is_joined[..self.value_count].split_inclusive(|is_joined| !is_joined).map(
            move |group| {
                start += group.len();
                &self.values[start - group.len()..start]
            },
        )
    }

    /// With a private marker, such as the `?` in `ESC [ ? 25 h`.
    pub fn intermediates(&self) -> &[u8] {
        &self.intermediates[..self.intermediate_count]
    }

    /// Whether a part of it found no room.
    pub fn is_too_long(&self) -> bool {
        self.is_too_long
    }

    pub(super) fn clear(&mut self) {
        (self.value_count, self.number, self.intermediate_count, self.is_too_long) =
            (0, 0, 0, false);
    }

    pub(super) fn collect(&mut self, byte: u8) {
        match self.intermediates.get_mut(self.intermediate_count) {
            Some(place) => (*place, self.intermediate_count) = (byte, self.intermediate_count + 1),
            None => self.is_too_long = true,
        }
    }

    /// Takes a digit, a `:` or a `;`.
    pub(super) fn parameter(&mut self, byte: u8) {
        match byte {
            b'0'..=b'9' => {
                self.number = self.number.saturating_mul(10).saturating_add((byte - b'0').into())
            }
            _ => self.end_value(byte == b':'),
        }
    }

    pub(super) fn end_parameter(&mut self) {
        self.end_value(false);
    }

    fn end_value(&mut self, is_joined: bool) {
        if self.value_count < MOST_VALUES {
            self.values[self.value_count] = std::mem::take(&mut self.number);
            self.is_joined[self.value_count] = is_joined;
            self.value_count += 1;
        } else {
            self.is_too_long = true;
        }
    }
}
