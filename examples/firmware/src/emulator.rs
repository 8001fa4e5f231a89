//! What both programs need of QEMU: a clock, and a way to end.

use core::sync::atomic::{AtomicU32, Ordering};
use cortex_m::peripheral::syst::SystClkSource;
use cortex_m_semihosting::debug;

pub const TICK_MILLIS: u32 = 10;
/// A hundredth of a real tick at 25 MHz, so that the demonstration is quick.
const CYCLES_PER_TICK: u32 = 2500;

static NOW: AtomicU32 = AtomicU32::new(0);

/// The simulated time in milliseconds.
pub fn now() -> u32 {
    NOW.load(Ordering::Relaxed)
}

/// Calls `tick` for ten simulated seconds, or until it says that something is wrong.
// One function with its caller, so that no register is spilled for the sake of the closure.
#[inline(always)]
pub fn run(mut tick: impl FnMut() -> bool) -> ! {
    let Some(core) = cortex_m::Peripherals::take() else { fail() };
    let mut clock = core.SYST;
    clock.set_clock_source(SystClkSource::Core);
    // It counts down to zero inclusive, and starts from whatever it holds.
    clock.set_reload(CYCLES_PER_TICK - 1);
    clock.clear_current();
    clock.enable_counter();
    for count in 1..=1000 {
        while !clock.has_wrapped() {}
        NOW.store(count * TICK_MILLIS, Ordering::Relaxed);
        if !tick() {
            fail();
        }
    }
    exit(debug::EXIT_SUCCESS)
}

pub fn fail() -> ! {
    exit(debug::EXIT_FAILURE)
}

fn exit(status: debug::ExitStatus) -> ! {
    loop {
        debug::exit(status);
    }
}

#[cfg(not(feature = "no-panic"))]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    fail()
}

/// The program links only if nothing can reach this.
#[cfg(feature = "no-panic")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo<'_>) -> ! {
    unsafe extern "C" {
        safe fn this_program_can_panic() -> !;
    }
    this_program_can_panic()
}
