//! Fetches memory while kernels compute.
//!
//! Only a block's first and last kernels touch memory, and they would wait for it while the others left it idle. A processor
//! has room for few requests, so the fetches have to be spread among the arithmetic.

use std::ops::Range;

use super::CACHE_LINE;

const MAX_STRETCHES: usize = 8;
pub(in crate::cpu) const WHOLE_SHARE: usize = 256;

/// The lines that will soon be needed, in order.
#[derive(Default)]
pub(in crate::cpu) struct Ahead {
    /// The addresses that are left of the stretch that it is fetching. It may go a few lines beyond the end.
    current: Range<usize>,
    stretches: [Range<usize>; MAX_STRETCHES],
    /// Those that are left, and their bytes.
    left: Range<usize>,
    bytes: usize,
    /// How much of that the running kernel is to fetch, out of [`WHOLE_SHARE`].
    pub share: usize,
}

impl Ahead {
    pub fn clear(&mut self) {
        (self.current, self.left, self.bytes) = (0..0, 0..0, 0);
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.add_addresses(bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len());
    }

    fn add_addresses(&mut self, addresses: Range<usize>) {
        if let Some(place) = self.stretches.get_mut(self.left.end).filter(|_| !addresses.is_empty()) {
            self.bytes += addresses.len();
            (*place, self.left.end) = (addresses, self.left.end + 1);
        }
    }

    /// Takes on what another has left.
    pub fn take_over(&mut self, other: &mut Self) {
        self.add_addresses(other.current.clone());
        other.left.by_ref().for_each(|number| self.add_addresses(other.stretches[number].clone()));
        other.clear();
    }

    /// The lines to fetch in each of some equal parts of that kernel's time.
    #[inline(always)]
    pub fn pace(&self, parts: usize) -> usize {
        match (self.bytes + self.current.len()) * self.share / (WHOLE_SHARE * CACHE_LINE) {
            0 => 0,
            lines => (lines as u32).div_ceil(parts.max(1) as u32) as usize,
        }
    }

    /// Starts to fetch a few lines.
    #[inline(always)]
    pub fn fetch(&mut self, lines: usize) {
        if self.current.is_empty() {
            let Some(number) = self.left.next() else { return };
            self.current = self.stretches[number % MAX_STRETCHES].clone();
            self.bytes -= self.current.len();
        }
        let (mut address, end) = (self.current.start, self.current.start + lines * CACHE_LINE);
        self.current.start = end;
        while address < end {
            prefetch(address);
            address += CACHE_LINE;
        }
    }

    /// Starts to fetch up to so many bytes.
    pub fn fetch_many(&mut self, mut bytes: usize) {
        while bytes > 0 && !(self.current.is_empty() && self.left.is_empty()) {
            self.fetch(0);
            let len = self.current.len().min(bytes);
            self.fetch(len.div_ceil(CACHE_LINE));
            bytes -= len;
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
