//! Validating UTF-8, against a `match` for each byte.

use super::text::{self, ACCENTED, ASCII, CHINESE, CYRILLIC, MIXED};
use super::{BUFFER, Race};

fsm_core::state_machine! {
    #[fsm(feed)]
    machine Utf8 {
        events: u8;
        initial Start;
        state Start {
            on ..=0x7F => stay;
            on 0xC2..=0xDF => OneMore;
            on 0xE0 => AfterE0;
            on 0xED => AfterEd;
            on 0xE1..=0xEF => TwoMore;
            on 0xF0 => AfterF0;
            on 0xF1..=0xF3 => ThreeMore;
            on 0xF4 => AfterF4;
        }
        state AfterF0 { on 0x90..=0xBF => TwoMore; }
        state AfterF4 { on 0x80..=0x8F => TwoMore; }
        state ThreeMore { on 0x80..=0xBF => TwoMore; }
        state AfterE0 { on 0xA0..=0xBF => OneMore; }
        state AfterEd { on 0x80..=0x9F => OneMore; }
        state TwoMore { on 0x80..=0xBF => OneMore; }
        state OneMore { on 0x80..=0xBF => Start; }
    }
}

/// Both give the place of the first byte that can't be UTF-8.
#[inline(never)]
fn ours(input: &[u8]) -> u64 {
    let (mut utf8, mut valid) = (Utf8::new(), 0);
    for bytes in input.chunks(BUFFER) {
        let taken = utf8.feed(bytes);
        valid += taken as u64;
        if taken < bytes.len() {
            break;
        }
    }
    valid
}

#[inline(never)]
fn by_hand(input: &[u8]) -> u64 {
    use Utf8State::*;
    let mut state = Start;
    for (place, byte) in input.iter().enumerate() {
        state = match (state, byte) {
            (Start, ..=0x7F) | (OneMore, 0x80..=0xBF) => Start,
            (Start, 0xE0) => AfterE0,
            (Start, 0xED) => AfterEd,
            (Start, 0xF0) => AfterF0,
            (Start, 0xF4) => AfterF4,
            (Start, 0xF1..=0xF3) => ThreeMore,
            (Start, 0xE1..=0xEF)
            | (AfterF0, 0x90..=0xBF)
            | (AfterF4, 0x80..=0x8F)
            | (ThreeMore, 0x80..=0xBF) => TwoMore,
            (Start, 0xC2..=0xDF)
            | (AfterE0, 0xA0..=0xBF)
            | (AfterEd, 0x80..=0x9F)
            | (TwoMore, 0x80..=0xBF) => OneMore,
            _ => return place as u64,
        };
    }
    input.len() as u64
}

/// Also with one byte spoiled.
fn agree(input: &[u8]) {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..1000 {
        let mut spoiled = input[..200].to_vec();
        spoiled[rng.usize(..200)] = rng.u8(..);
        assert_eq!(ours(&spoiled), by_hand(&spoiled));
    }
}

pub fn races() -> impl Iterator<Item = Race> {
    [ASCII, ACCENTED, CYRILLIC, CHINESE, MIXED].into_iter().map(|script| Race {
        name: format!("validating UTF-8, {}: speed over a `match`'s", script.0),
        target: Some(1.8),
        input: text::lines(script),
        ours,
        theirs: by_hand,
        agree,
    })
}
