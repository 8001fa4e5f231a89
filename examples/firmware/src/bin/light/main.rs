//! One machine alone, to compare its size with the same written by hand.

#![no_std]
#![no_main]

mod board;
#[path = "../../emulator.rs"]
mod emulator;
#[cfg_attr(feature = "by-hand", path = "by_hand.rs")]
#[cfg_attr(feature = "no-machine", path = "no_machine.rs")]
mod light;

use board::{Button, Lamp};
use core::hint::black_box;
use light::{Light, LightEvent};

#[cortex_m_rt::entry]
fn main() -> ! {
    // `black_box` keeps the optimiser from fitting the machine to this one script.
    let mut light = Light::new(Button, Lamp);
    let light = black_box(&mut light);
    emulator::run(|| {
        let dt = emulator::TICK_MILLIS;
        #[cfg(not(any(feature = "by-hand", feature = "no-machine")))]
        let dt = core::time::Duration::from_millis(dt.into());
        light.update(black_box(dt));
        let event = match emulator::now() {
            6000 => LightEvent::Hold,
            9000 => LightEvent::Release,
            _ => return true,
        };
        black_box(light.handle(black_box(event)).is_handled())
    })
}
