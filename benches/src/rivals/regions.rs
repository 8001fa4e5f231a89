//! A panel with four regions that all hear the same keys.

use super::{Key, Pair, key, stir};

pub const PAIRS: [Pair; 2] = [
    Pair {
        name: "regions",
        what: "four regions that share their events",
        target: 1.25,
        ours: plain,
        by_hand: plain_by_hand,
    },
    Pair {
        name: "guarded",
        what: "the same with guards, `enter` and `exit`",
        target: 1.25,
        ours: guarded,
        by_hand: guarded_by_hand,
    },
];

fsm_core::state_machine! {
    machine Panel {
        context sum: &mut u64;
        events { Up, Down, Mode, Reset }
        initial On;
        parallel state On {
            state Fan {
                initial Still;
                state Still { on Up do { stir(sum, 1); } => Slow; }
                state Slow {
                    on Up do { stir(sum, 2); } => Fast;
                    on Down | Reset do { stir(sum, 3); } => Still;
                }
                state Fast {
                    on Down do { stir(sum, 4); } => Slow;
                    on Reset do { stir(sum, 5); } => Still;
                }
            }
            state Heat {
                initial Cold;
                state Cold { on Mode do { stir(sum, 6); } => Warm; }
                state Warm {
                    on Up do { stir(sum, 7); } => Hot;
                    on Mode | Reset do { stir(sum, 8); } => Cold;
                }
                state Hot { on Down | Mode do { stir(sum, 9); } => Warm; }
            }
            state Lamp {
                initial Dark;
                state Dark { on Up | Down | Mode do { stir(sum, 10); } => Lit; }
                state Lit { on Reset do { stir(sum, 11); } => Dark; }
            }
            state Units {
                initial Celsius;
                state Celsius { on Mode do { stir(sum, 12); } => Kelvin; }
                state Kelvin { on Mode | Reset do { stir(sum, 13); } => Celsius; }
            }
        }
    }

    machine Guarded {
        context sum: &mut u64;
        events { Up, Down, Mode, Reset }
        let limit: u8;
        initial On;
        parallel state On {
            state Fan {
                initial Still;
                state Still { on Up if *limit > 0 => Slow; }
                state Slow {
                    enter { stir(sum, 1); }
                    on Up if *limit > 1 => Fast;
                    on Down | Reset => Still;
                }
                state Fast { enter { stir(sum, 2); } on Down => Slow; on Reset => Still; }
            }
            state Heat {
                initial Cold;
                state Cold { on Mode if *limit > 2 => Warm; }
                state Warm { enter { stir(sum, 3); } on Up => Hot; on Mode | Reset => Cold; }
                state Hot { exit { stir(sum, 4); } on Down | Mode => Warm; }
            }
            state Lamp {
                initial Dark;
                state Dark { on Up | Down | Mode => Lit; }
                state Lit { enter { stir(sum, 5); } exit { stir(sum, 6); } on Reset => Dark; }
            }
            state Units {
                initial Celsius;
                state Celsius { on Mode => Kelvin; }
                state Kelvin { on Mode | Reset => Celsius; }
            }
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Level {
    #[default]
    Low,
    Middle,
    High,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Switch {
    #[default]
    Off,
    On,
}

#[derive(Clone, Copy, Default)]
struct ByHand {
    fan: Level,
    heat: Level,
    lamp: Switch,
    units: Switch,
}

#[inline(never)]
fn plain(numbers: &[u8]) -> u64 {
    use PanelEvent::*;
    let sum = &mut 0;
    let mut panel = Panel::new(sum);
    for &number in numbers {
        let event = match key(number) {
            Key::Up => Up,
            Key::Down => Down,
            Key::Mode => Mode,
            Key::Reset => Reset,
        };
        let _ = panel.handle(event, sum);
    }
    *sum + u64::from(panel.is_in(PanelStateId::Kelvin))
}

#[inline(never)]
fn plain_by_hand(numbers: &[u8]) -> u64 {
    use {Key::*, Level::*};
    fn go<S>(state: &mut S, next: S, sum: &mut u64, number: u32) {
        stir(sum, number);
        *state = next;
    }
    let (sum, ByHand { fan, heat, lamp, units }) = (&mut 0, &mut ByHand::default());
    for key in numbers.iter().copied().map(key) {
        match (*fan, key) {
            (Low, Up) => go(fan, Middle, sum, 1),
            (Middle, Up) => go(fan, High, sum, 2),
            (Middle, Down | Reset) => go(fan, Low, sum, 3),
            (High, Down) => go(fan, Middle, sum, 4),
            (High, Reset) => go(fan, Low, sum, 5),
            _ => {}
        }
        match (*heat, key) {
            (Low, Mode) => go(heat, Middle, sum, 6),
            (Middle, Up) => go(heat, High, sum, 7),
            (Middle, Mode | Reset) => go(heat, Low, sum, 8),
            (High, Down | Mode) => go(heat, Middle, sum, 9),
            _ => {}
        }
        match (*lamp, key) {
            (Switch::Off, Up | Down | Mode) => go(lamp, Switch::On, sum, 10),
            (Switch::On, Reset) => go(lamp, Switch::Off, sum, 11),
            _ => {}
        }
        match (*units, key) {
            (Switch::Off, Mode) => go(units, Switch::On, sum, 12),
            (Switch::On, Mode | Reset) => go(units, Switch::Off, sum, 13),
            _ => {}
        }
    }
    *sum + u64::from(*units == Switch::On)
}

#[inline(never)]
fn guarded(numbers: &[u8]) -> u64 {
    use GuardedEvent::*;
    let sum = &mut 0;
    let mut panel = Guarded::new(std::hint::black_box(3), sum);
    for &number in numbers {
        let event = match key(number) {
            Key::Up => Up,
            Key::Down => Down,
            Key::Mode => Mode,
            Key::Reset => Reset,
        };
        let _ = panel.handle(event, sum);
    }
    *sum + u64::from(panel.is_in(GuardedStateId::Kelvin))
}

/// It decides first, so that all exits come before any enter.
#[inline(never)]
fn guarded_by_hand(numbers: &[u8]) -> u64 {
    use {Key::*, Level::*};
    let (sum, mut now, limit) = (&mut 0, ByHand::default(), std::hint::black_box(3u8));
    for key in numbers.iter().copied().map(key) {
        let next = ByHand {
            fan: match (now.fan, key) {
                (Low, Up) if limit > 0 => Middle,
                (Middle, Up) if limit > 1 => High,
                (Middle, Down | Reset) | (High, Reset) => Low,
                (High, Down) => Middle,
                (same, _) => same,
            },
            heat: match (now.heat, key) {
                (Low, Mode) if limit > 2 => Middle,
                (Middle, Up) => High,
                (Middle, Mode | Reset) => Low,
                (High, Down | Mode) => Middle,
                (same, _) => same,
            },
            lamp: if let Reset = key { Switch::Off } else { Switch::On },
            units: match (now.units, key) {
                (Switch::Off, Mode) => Switch::On,
                (Switch::On, Mode | Reset) => Switch::Off,
                (same, _) => same,
            },
        };
        if (now.lamp, next.lamp) == (Switch::On, Switch::Off) {
            stir(sum, 6);
        }
        if now.heat == High && next.heat != High {
            stir(sum, 4);
        }
        match next.fan {
            Middle if now.fan != Middle => stir(sum, 1),
            High if now.fan != High => stir(sum, 2),
            _ => {}
        }
        if next.heat == Middle && now.heat != Middle {
            stir(sum, 3);
        }
        if (now.lamp, next.lamp) == (Switch::Off, Switch::On) {
            stir(sum, 5);
        }
        now = next;
    }
    *sum + u64::from(now.units == Switch::On)
}
