//! Host memory whose lack is an error, not an abort.

use super::error::{Error, Result};

/// Zeroed host memory, or an error where there is not enough.
pub(crate) fn allocate<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory { bytes })
}
