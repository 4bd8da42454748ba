//! A destination whose parts are interleaved among threads.

use std::marker::PhantomData;

/// Bytes of which several threads each write their own.
pub(super) struct Shared<'a> {
    start: *mut u8,
    len: usize,
    borrow: PhantomData<&'a mut [u8]>,
}

// SAFETY: it only gives out bytes through `part`, whose callers keep them apart.
#[expect(unsafe_code, reason = "a pointer is not Sync")]
unsafe impl Sync for Shared<'_> {}

impl<'a> Shared<'a> {
    pub fn new(bytes: &'a mut [u8]) -> Self {
        Self { start: bytes.as_mut_ptr(), len: bytes.len(), borrow: PhantomData }
    }

    /// # Safety
    ///
    /// No other part that overlaps this one is alive meanwhile.
    #[expect(unsafe_code, reason = "the parts of a strided layout are no chunks of a slice")]
    pub unsafe fn part(&self, start: usize, len: usize) -> &'a mut [u8] {
        assert!(start <= self.len && len <= self.len - start, "{len} bytes at {start} are outside the destination");
        // SAFETY: the range lies within the borrowed bytes, and the caller has it to itself.
        unsafe { std::slice::from_raw_parts_mut(self.start.add(start), len) }
    }
}
