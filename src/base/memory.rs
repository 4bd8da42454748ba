//! Host memory whose lack is an error, not an abort.

use std::sync::Arc;

use super::error::{Error, Result};

/// Bytes that are never changed. An `Arc<[u8]>` cannot be made without the risk of an abort.
pub(crate) type SharedBytes = Arc<Vec<u8>>;

/// Zeroed host memory, or an error where there is not enough.
pub(crate) fn allocate<T: bytemuck::Zeroable>(len: usize) -> Result<Vec<T>> {
    let bytes = (len as u64).saturating_mul(size_of::<T>() as u64);
    bytemuck::allocation::try_zeroed_vec(len).map_err(|()| Error::OutOfMemory { bytes })
}

/// The first `len` items.
pub(crate) fn collect<T: bytemuck::Zeroable>(len: usize, items: impl IntoIterator<Item = T>) -> Result<Vec<T>> {
    let mut all = allocate(len)?;
    all.iter_mut().zip(items).for_each(|(slot, item)| *slot = item);
    Ok(all)
}

/// A copy of some bytes, as elements of a type whose size divides their length.
pub(crate) fn copy_of<T: bytemuck::Pod>(bytes: &[u8]) -> Result<Vec<T>> {
    let mut copy = allocate(bytes.len() / size_of::<T>())?;
    bytemuck::cast_slice_mut(&mut copy).copy_from_slice(bytes);
    Ok(copy)
}

/// The low `size` bytes of each of `len` elements, end to end.
pub(crate) fn packed(size: usize, len: usize, elements: impl IntoIterator<Item = u64>) -> Result<Vec<u8>> {
    let mut out: Vec<u8> = allocate(len.saturating_mul(size))?;
    for (slot, bits) in out.chunks_exact_mut(size).zip(elements) {
        slot.iter_mut().zip(bits.to_le_bytes()).for_each(|(slot, byte)| *slot = byte);
    }
    Ok(out)
}
