//! A driver for embassy-time on SysTick. On a real board the HAL brings one.

use core::cell::RefCell;
use core::task::Waker;
use cortex_m::peripheral::syst::SystClkSource;
use critical_section::Mutex;
use embassy_time_driver::{Driver, TICK_HZ};
use embassy_time_queue_utils::Queue;

const CYCLES_PER_SECOND: u64 = 25_000_000;

/// The ticks so far, and who waits for which.
struct Ticks(Mutex<RefCell<(u64, Queue)>>);

embassy_time_driver::time_driver_impl!(static TICKS: Ticks = Ticks(Mutex::new(RefCell::new((0, Queue::new())))));

impl Driver for Ticks {
    fn now(&self) -> u64 {
        critical_section::with(|section| self.0.borrow_ref(section).0)
    }

    fn schedule_wake(&self, at: u64, waker: &Waker) {
        critical_section::with(|section| {
            let (now, queue) = &mut *self.0.borrow_ref_mut(section);
            queue.schedule_wake(at, waker);
            queue.next_expiration(*now);
        });
    }
}

pub fn start() {
    let mut timer = cortex_m::Peripherals::take().expect("nothing else takes them").SYST;
    timer.set_clock_source(SystClkSource::Core);
    timer.set_reload((CYCLES_PER_SECOND / TICK_HZ) as u32 - 1);
    timer.clear_current();
    timer.enable_interrupt();
    timer.enable_counter();
}

#[cortex_m_rt::exception]
fn SysTick() {
    critical_section::with(|section| {
        let (now, queue) = &mut *TICKS.0.borrow_ref_mut(section);
        *now += 1;
        queue.next_expiration(*now);
    });
}
