//! Arrays on their way to and from CUDA, on the same GPU. Each side waits on the host for the other's work.

use std::sync::Arc;

use crate::{
    api::{Array, Engine},
    base::{
        dtype::DType,
        error::{Error, Result, ensure},
        layout::{Layout, check_shape, count},
    },
    device::{GpuDevice, GpuStorage, Storage},
    gpu::run::cuda::Lease,
};

/// Memory that CUDA can reach. It is not reused while a clone of this or its array lives, nor before CUDA has finished the
/// work that it had by then.
#[derive(Clone)]
pub struct CudaMemory {
    _lease: Arc<Lease>,
    /// That of the first element.
    pub address: u64,
    /// CUDA's number for the GPU.
    pub device: i32,
}

/// Elements in CUDA's memory.
pub struct CudaView<'a> {
    /// That of the first element.
    pub address: u64,
    /// CUDA's number for the GPU.
    pub device: i32,
    /// The type of the elements.
    pub dtype: DType,
    /// The extent of each axis.
    pub shape: &'a [usize],
    /// The elements from one index of each axis to the next, unless they are packed.
    pub strides: Option<&'a [i64]>,
}

fn gpu(engine: &Engine) -> Result<&GpuDevice> {
    let refusal =
        || Error::Device(format!("the {} engine cannot share memory with CUDA", engine.info().adapter.backend));
    engine.0.as_gpu().ok_or_else(refusal)
}

/// An array with any contents, whose layout spans so many bytes from the start of its memory.
fn leased(engine: &Engine, dtype: DType, layout: Layout, bytes: u64) -> Result<(Array, Arc<Lease>)> {
    let (gpu, lease) = (gpu(engine)?, Arc::new(gpu(engine)?.lease(bytes)?));
    let storage = Arc::new(Storage::Gpu(GpuStorage::leased(gpu, lease.clone(), bytes)));
    Ok((Array { engine: engine.clone(), storage, dtype, layout }, lease))
}

/// A packed array with any contents, and its memory as CUDA sees it. Synchronize the engine before CUDA reads that.
pub fn cuda_array(engine: &Engine, shape: &[usize], dtype: DType) -> Result<(Array, CudaMemory)> {
    check_shape("cuda", shape)?;
    let (array, lease) = leased(engine, dtype, Layout::contiguous(shape), (count(shape) * dtype.size()) as u64)?;
    let (address, device) = (lease.memory().address, gpu(engine)?.cuda()?.link.ordinal());
    Ok((array, CudaMemory { _lease: lease, address, device }))
}

/// A copy of some elements, as they are after the work so far on CUDA's default stream. It keeps their strides, and so copies
/// the bytes between them too.
pub fn copy_from_cuda(engine: &Engine, view: &CudaView) -> Result<Array> {
    const NAME: &str = "from_dlpack";
    let (&CudaView { address, device, dtype, shape, strides }, link) = (view, &gpu(engine)?.cuda()?.link);
    let own = link.ordinal();
    ensure!(
        device == own,
        Argument,
        NAME,
        "the tensor is on CUDA's device {device}, but the engine on its device {own}"
    );
    check_shape(NAME, shape)?;
    let mut layout = Layout::contiguous(shape);
    if layout.count() == 0 {
        return engine.allocate(shape, dtype);
    }
    for (axis, &stride) in strides.unwrap_or_default().iter().enumerate().filter(|&(axis, _)| shape[axis] > 1) {
        layout.strides[axis] = stride;
    }
    let ((lowest, end), size) = (layout.span(), dtype.size() as i64);
    let bytes = ((end - lowest) * size) as u64;
    let (array, lease) = leased(engine, dtype, Layout { offset: -lowest, ..layout }, bytes)?;
    // Kernels may still be reading what the memory held before.
    engine.synchronize()?;
    link.copy(lease.memory(), address.wrapping_add_signed(lowest * size), bytes)?;
    Ok(array)
}
