//! Stands in for a UART with one byte of buffer.

use core::sync::atomic::{AtomicU32, Ordering::Relaxed};
use embassy_sync::blocking_mutex::raw::CriticalSectionRawMutex;
use embassy_sync::signal::Signal;

pub struct Uart {
    byte: Signal<CriticalSectionRawMutex, u8>,
    /// The bytes that have come in, and that no finished read has returned.
    unread: AtomicU32,
}

impl Uart {
    pub const fn new() -> Self {
        Self { byte: Signal::new(), unread: AtomicU32::new(0) }
    }

    /// Overwrites a byte that nothing has read.
    pub fn receive(&self, byte: u8) {
        self.unread.fetch_add(1, Relaxed);
        self.byte.signal(byte);
    }

    /// Not cancel-safe: the bytes so far are in the future.
    pub async fn read_exact<const N: usize>(&self) -> [u8; N] {
        let mut bytes = [0; N];
        for byte in &mut bytes {
            *byte = self.byte.wait().await;
        }
        self.unread.fetch_sub(N as u32, Relaxed);
        bytes
    }

    pub fn lost(&self) -> u32 {
        self.unread.load(Relaxed)
    }
}
