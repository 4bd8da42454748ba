//! Fetches memory while kernels compute.
//!
//! Only a block's first and last kernels touch memory, and they would wait for it while the others left it idle.

use std::ops::Range;

use crate::cpu::kernels::{CACHE_LINE, prefetch};

const MAX_STRETCHES: usize = 8;

/// The addresses that will soon be needed, in order.
#[derive(Default)]
pub(super) struct Ahead {
    stretches: [Range<usize>; MAX_STRETCHES],
    /// Those that are left.
    left: Range<usize>,
}

impl Ahead {
    pub fn clear(&mut self) {
        self.left = 0..0;
    }

    pub fn add(&mut self, bytes: &[u8]) {
        self.add_addresses(bytes.as_ptr().addr()..bytes.as_ptr().addr() + bytes.len());
    }

    fn add_addresses(&mut self, addresses: Range<usize>) {
        if let Some(place) = self.stretches.get_mut(self.left.end) {
            (*place, self.left.end) = (addresses, self.left.end + 1);
        }
    }

    /// Takes on what another has left.
    pub fn take_over(&mut self, other: &mut Self) {
        other.left.by_ref().for_each(|number| self.add_addresses(other.stretches[number].clone()));
    }

    /// Starts to fetch up to so many bytes.
    #[inline(always)]
    pub fn fetch(&mut self, mut bytes: usize) {
        while bytes > 0 && !self.left.is_empty() {
            let stretch = &mut self.stretches[self.left.start];
            let end = stretch.end.min(stretch.start + bytes);
            bytes -= end.saturating_sub(stretch.start);
            while stretch.start < end {
                prefetch(stretch.start);
                stretch.start += CACHE_LINE;
            }
            self.left.start += usize::from(stretch.start >= stretch.end);
        }
    }
}
