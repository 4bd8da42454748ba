//! Fetches memory while kernels compute.
//!
//! Only a block's first and last kernels touch memory, and they would wait for it while the others left it idle. A processor
//! has room for few requests, so the fetches have to be spread among the arithmetic.

use std::ops::Range;

use super::CACHE_LINE;

const MAX_STRETCHES: usize = 8;
pub(in crate::cpu) const WHOLE_SHARE: usize = 256;

/// The addresses that will soon be needed, in order.
#[derive(Default)]
pub(in crate::cpu) struct Ahead {
    stretches: [Range<usize>; MAX_STRETCHES],
    /// Those that are left, and their bytes.
    left: Range<usize>,
    bytes: usize,
    /// How much of that the running kernel is to fetch, out of [`WHOLE_SHARE`].
    pub share: usize,
}

impl Ahead {
    pub fn clear(&mut self) {
        (self.left, self.bytes) = (0..0, 0);
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.add_addresses(bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len());
    }

    fn add_addresses(&mut self, addresses: Range<usize>) {
        if let Some(place) = self.stretches.get_mut(self.left.end) {
            self.bytes += addresses.len();
            (*place, self.left.end) = (addresses, self.left.end + 1);
        }
    }

    /// Takes on what another has left.
    pub fn take_over(&mut self, other: &mut Self) {
        other.left.by_ref().for_each(|number| self.add_addresses(other.stretches[number].clone()));
        other.clear();
    }

    /// The bytes to fetch in each of some equal parts of that kernel's time.
    #[inline(always)]
    pub fn pace(&self, parts: usize) -> usize {
        if self.bytes == 0 { 0 } else { (self.bytes * self.share / WHOLE_SHARE).div_ceil(parts.max(1)) }
    }

    /// Starts to fetch up to so many bytes.
    #[inline(always)]
    pub fn fetch(&mut self, mut bytes: usize) {
        while bytes > 0 && !self.left.is_empty() {
            let stretch = &mut self.stretches[self.left.start];
            let len = stretch.len().min(bytes.next_multiple_of(CACHE_LINE));
            (stretch.start..stretch.start + len).step_by(CACHE_LINE).for_each(prefetch);
            (stretch.start, self.bytes, bytes) = (stretch.start + len, self.bytes - len, bytes.saturating_sub(len));
            self.left.start += usize::from(stretch.start >= stretch.end);
        }
    }
}

/// Asks for the line at an address to be brought into the cache, and does not wait for it.
#[inline(always)]
#[cfg_attr(not(target_arch = "x86_64"), expect(unused_variables, reason = "only x86 has a stable way"))]
pub(in crate::cpu) fn prefetch(address: usize) {
    #[cfg(target_arch = "x86_64")]
    #[expect(unsafe_code, reason = "the instruction has no safe form")]
    // SAFETY: every x86-64 has the instruction, which takes any address and changes nothing that a program can see.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(std::ptr::without_provenance(address));
    }
}
