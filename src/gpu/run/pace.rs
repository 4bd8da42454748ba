//! Decides when recorded work is worth a submission of its own.
//!
//! A submission costs the host as much as a dozen small dispatches, and pauses a card for some 20 µs. But a device idles
//! while its work is only recorded. So submissions start small after a wait, and grow while the device is busy with the last.

use std::time::{Duration, Instant};

/// After a wait the device is idle, so this little work is already submitted.
const FIRST_BYTES: u64 = 4 << 20;
/// Submissions quadruple up to this size, and then double: a host may record frames only twice as fast as a card takes them.
const SHORT_BYTES: u64 = 128 << 20;
/// The most that one submission moves, lest a driver's watchdog end it. Discrete cards get more.
const MAX_BYTES: u64 = 4 << 30;
/// A card's kernels write at least this many bytes in the time that it takes to upload one.
const BYTES_PER_UPLOADED: u64 = 16;
/// A host that is slower than its device submits this often.
const MAX_DELAY: Duration = Duration::from_micros(600);

pub(super) struct Pace {
    next_bytes: u64,
    max_bytes: u64,
    /// Since when the recorded work has had [`FIRST_BYTES`].
    ready: Option<Instant>,
}

impl Pace {
    pub fn new(discrete: bool) -> Self {
        Self { next_bytes: FIRST_BYTES, max_bytes: if discrete { 8 * MAX_BYTES } else { MAX_BYTES }, ready: None }
    }

    /// Notes that the device is about to be idle.
    pub fn restart(&mut self) {
        self.next_bytes = FIRST_BYTES;
    }

    /// Notes that a card is busy with an upload, so that what follows need not be hurried to it.
    pub fn uploading(&mut self, bytes: u64) {
        self.next_bytes = self.next_bytes.max(bytes * BYTES_PER_UPLOADED);
    }

    /// Notes that nothing is recorded any more.
    pub fn submitted(&mut self) {
        self.ready = None;
    }

    /// Whether to submit the recorded work, which moves this many bytes.
    pub fn is_due(&mut self, bytes: u64) -> bool {
        if bytes >= self.next_bytes {
            self.next_bytes = (bytes * if bytes < SHORT_BYTES { 4 } else { 2 }).min(self.max_bytes);
            return true;
        }
        // A browser has no clock here.
        !cfg!(target_family = "wasm") && bytes >= FIRST_BYTES && self.is_late(Instant::now())
    }

    fn is_late(&mut self, now: Instant) -> bool {
        now - *self.ready.get_or_insert(now) >= MAX_DELAY
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn submissions_grow_until_a_wait() {
        let mut pace = Pace::new(false);
        for _ in 0..2 {
            for mib in [4, 16, 64, 256, 512, 1024, 2048, 4096, 4096] {
                pace.submitted();
                assert!(!pace.is_due((mib << 20) - 1) && pace.is_due(mib << 20), "{mib} MiB");
            }
            pace.restart();
        }
    }

    #[test]
    fn work_gathers_behind_an_upload_until_a_wait() {
        let mut pace = Pace::new(true);
        pace.uploading(8 << 20);
        pace.uploading(2 << 20);
        assert!(!pace.is_due(100 << 20));
        pace.restart();
        assert!(pace.is_due(FIRST_BYTES));
    }

    #[test]
    fn work_is_late_from_when_it_was_ready() {
        let (mut pace, start) = (Pace::new(true), Instant::now());
        assert_eq!([0, 1, 2].map(|halves| pace.is_late(start + MAX_DELAY / 2 * halves)), [false, false, true]);
        pace.submitted();
        assert!(!pace.is_late(start + MAX_DELAY * 9));
    }
}
