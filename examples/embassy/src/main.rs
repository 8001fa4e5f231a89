//! Firmware on the embassy executor, with no allocator: a modem that is slow to answer, and then
//! sends frames while an LED blinks. `cargo run --release` in this folder runs it in QEMU.

#![no_std]
#![no_main]

mod clock;
mod modem;
mod uart;

use cortex_m_semihosting::{debug, hprintln};
use embassy_executor::Spawner;
use embassy_time::{Instant, Timer};
use fsm_core::run::Embassy;
use modem::{Modem, ModemOutput};
use uart::Uart;

static UART: Uart = Uart::new();

/// The other end of the line. It sleeps through the first attempt to reach it.
#[embassy_executor::task]
async fn peer() {
    Timer::after_millis(130).await;
    for &byte in b"OKfirstframesafe." {
        UART.receive(byte);
        Timer::after_millis(7).await;
    }
}

#[embassy_executor::main]
async fn main(spawner: Spawner) {
    clock::start();
    spawner.must_spawn(peer());
    let out = &mut fsm_core::sink(|output: ModemOutput<'_>| {
        let (what, which) = match output {
            ModemOutput::NoReply => ("no", "reply"),
            ModemOutput::Linked => ("link", "up"),
            ModemOutput::Led(is_lit) => ("LED", if is_lit { "on" } else { "off" }),
            ModemOutput::Frame(text) => ("frame", text),
        };
        hprintln!("{} ms: {} {}", Instant::now().as_millis(), what, which)
    });
    let mut modem = Modem::new(&UART, out);
    modem.run(Embassy, &UART, out).await;
    hprintln!("{} bytes lost", UART.lost());
    debug::exit(debug::EXIT_SUCCESS);
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    loop {
        debug::exit(debug::EXIT_FAILURE);
    }
}
