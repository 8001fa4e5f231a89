//! A volume control inside a radio, which passes its outputs on. `Reset` turns the radio on and off.

use super::{Key, Pair, key, stir};
use fsm_core::sink;

pub const PAIRS: [Pair; 3] = [
    Pair { name: "output", what: "an output", target: 1.1, ours: alone, by_hand: alone_by_hand },
    Pair {
        name: "send",
        what: "an event sent to a child, and its output",
        target: 1.1,
        ours: sending,
        by_hand,
    },
    Pair { name: "forward", what: "the same, forwarded", target: 1.1, ours: forwarding, by_hand },
];

fsm_core::state_machine! {
    machine Volume {
        events: Key;
        outputs { Level(u32) }
        initial Quiet;
        state Quiet {
            on Key::Up do { emit!(Level(1)); } => Loud;
            on Key::Mode do { emit!(Level(2)); } => Muted;
        }
        state Loud {
            on Key::Down do { emit!(Level(3)); } => Quiet;
            on Key::Mode do { emit!(Level(4)); } => Muted;
        }
        state Muted { on Key::Mode do { emit!(Level(5)); } => Quiet; }
    }

    machine Sending {
        events: Key;
        outputs { Volume(u32) }
        initial Off;
        state Off { on Key::Reset => On; }
        state On {
            child volume: Volume emits { Level(level) => emit!(Volume(level)) }
            on Key::Reset => Off;
            on key @ _ do { send!(volume, key); }
        }
    }

    machine Forwarding {
        events: Key;
        outputs { Volume(u32) }
        initial Off;
        state Off { on Key::Reset => On; }
        state On {
            child volume: Volume emits { Level(level) => emit!(Volume(level)) }
            on Key::Reset => Off;
            forward _ to volume;
        }
    }
}

#[derive(Clone, Copy)]
enum ByHand {
    Quiet,
    Loud,
    Muted,
}

impl ByHand {
    fn handle(&mut self, key: Key, out: &mut impl FnMut(u32)) {
        let mut go = |level, next| {
            out(level);
            next
        };
        *self = match (*self, key) {
            (Self::Quiet, Key::Up) => go(1, Self::Loud),
            (Self::Quiet, Key::Mode) => go(2, Self::Muted),
            (Self::Loud, Key::Down) => go(3, Self::Quiet),
            (Self::Loud, Key::Mode) => go(4, Self::Muted),
            (Self::Muted, Key::Mode) => go(5, Self::Quiet),
            (same, _) => same,
        };
    }
}

#[inline(never)]
fn alone(numbers: &[u8]) -> u64 {
    let mut sum = 0;
    let out = &mut sink(|VolumeOutput::Level(level)| stir(&mut sum, level));
    let mut volume = Volume::new(out);
    numbers.iter().for_each(|&number| _ = volume.handle(key(number), out));
    sum
}

#[inline(never)]
fn alone_by_hand(numbers: &[u8]) -> u64 {
    let (mut sum, mut volume) = (0, ByHand::Quiet);
    numbers
        .iter()
        .for_each(|&number| volume.handle(key(number), &mut |level| stir(&mut sum, level)));
    sum
}

#[inline(never)]
fn sending(numbers: &[u8]) -> u64 {
    let mut sum = 0;
    let out = &mut sink(|SendingOutput::Volume(level)| stir(&mut sum, level));
    let mut radio = Sending::new(out);
    numbers.iter().for_each(|&number| _ = radio.handle(key(number), out));
    sum
}

#[inline(never)]
fn forwarding(numbers: &[u8]) -> u64 {
    let mut sum = 0;
    let out = &mut sink(|ForwardingOutput::Volume(level)| stir(&mut sum, level));
    let mut radio = Forwarding::new(out);
    numbers.iter().for_each(|&number| _ = radio.handle(key(number), out));
    sum
}

#[inline(never)]
fn by_hand(numbers: &[u8]) -> u64 {
    let (mut sum, mut radio) = (0, None::<ByHand>);
    for key in numbers.iter().copied().map(key) {
        match (&mut radio, key) {
            (None, Key::Reset) => radio = Some(ByHand::Quiet),
            (Some(_), Key::Reset) => radio = None,
            (Some(volume), key) => volume.handle(key, &mut |level| stir(&mut sum, level)),
            (None, _) => {}
        }
    }
    sum
}
