//! Firmware for a Cortex-M4 with no allocator: a remote control made of reusable machines.
//! `cargo run --release` in this folder runs it in QEMU.

#![no_std]
#![no_main]

mod board;
mod emulator;
mod machines;

use board::{Cell, Pin, Transceiver, say};
use core::time::Duration;
use machines::remote::{Board, Remote, RemoteOutput};

#[cortex_m_rt::entry]
fn main() -> ! {
    let pins = [
        Pin(&[100..1200, 6000..7100]),
        Pin(&[1200..1300, 2000..2010]),
        Pin(&[1250..1350, 2500..2600]),
    ];
    let board = &mut Board { pins, battery: Cell, radio: Transceiver };
    let out = &mut fsm_core::sink(|output: RemoteOutput| say(format_args!("{output:?}")));
    let Ok(mut remote) = Remote::new(board, out) else { emulator::fail() };
    let tick = Duration::from_millis(emulator::TICK_MILLIS.into());
    emulator::run(|| remote.update(tick, board, out).is_ok())
}
