//! Sharing a device, buffers and textures with wgpu 31.
//!
//! # Order of work
//!
//! An engine records commands and submits them in batches, on the device's one queue.
//!
//! - Work that you submit before a call into wgpix runs before that call's work.
//! - wgpix's work runs before what you submit after [`Engine::flush`], [`buffer`],
//!   [`copy_from_texture`], [`copy_to_texture`] or any wait. Without one of those, your submission
//!   may overtake it. Flush before you read its results, and before you overwrite its inputs.

use std::sync::Arc;

use wgpu::{BufferUsages, TextureFormat, TextureUsages};

use crate::{
    api::{Array, Engine, Expr},
    base::{
        dtype::{DType, Ty},
        error::{Result, ensure, error},
        format::{ChannelOrder, ChannelType, PixelFormat},
        layout::{Layout, check_shape},
        options::EngineOptions,
    },
    device::{GpuDevice, GpuStorage, Storage},
    gpu::{
        plan::CHUNK_BYTES,
        run::{Gpu, Waiting},
    },
};

pub use wgpu;

/// An engine on your device. It works within the device's limits, and installs no handlers.
#[cfg(not(target_family = "wasm"))]
pub fn engine(device: &wgpu::Device, queue: &wgpu::Queue, options: EngineOptions) -> Result<Engine> {
    pollster::block_on(Gpu::share(device.clone(), queue.clone(), &options, Waiting::Block))
        .map(|gpu| Engine(gpu.into()))
}

/// An engine on your device, without blocking.
pub async fn engine_async(device: &wgpu::Device, queue: &wgpu::Queue, options: EngineOptions) -> Result<Engine> {
    Gpu::share(device.clone(), queue.clone(), &options, Waiting::Yield).await.map(|gpu| Engine(gpu.into()))
}

/// An engine's device and queue; `None` for the CPU engine.
pub fn device(engine: &Engine) -> Option<(&wgpu::Device, &wgpu::Queue)> {
    engine.0.as_gpu().map(|gpu| (&gpu.device, &gpu.queue))
}

fn gpu<'a>(operation: &'static str, engine: &'a Engine) -> Result<&'a GpuDevice> {
    engine.0.as_gpu().ok_or_else(|| error!(Argument, operation, "the CPU engine has no wgpu device"))
}

fn gpu_storage<'a>(operation: &'static str, array: &'a Array) -> Result<&'a GpuStorage> {
    array.storage.as_gpu().ok_or_else(|| error!(Argument, operation, "the CPU engine has no wgpu device"))
}

/// An array over your buffer, which it keeps alive. It starts `offset` bytes in. `row_pitch` is
/// the bytes from one index of the first axis to the next, if they are not packed.
///
/// # Errors
///
/// The buffer must belong to the engine's device, be unmapped, and have `STORAGE` usage. Kernels
/// move 16 bytes at a time, so the array must end within its last whole 16 bytes.
pub fn wrap_buffer(
    engine: &Engine,
    buffer: &wgpu::Buffer,
    shape: impl AsRef<[usize]>,
    dtype: DType,
    offset: u64,
    row_pitch: Option<u64>,
) -> Result<Array> {
    const NAME: &str = "wrap_buffer";
    let (gpu, shape, size) = (gpu(NAME, engine)?, shape.as_ref(), dtype.size() as u64);
    check_shape(NAME, shape)?;
    ensure!(
        buffer.usage().contains(BufferUsages::STORAGE),
        Argument,
        NAME,
        "the buffer needs STORAGE usage, but has {:?}",
        buffer.usage()
    );
    let mut layout = Layout::contiguous(shape);
    let row = layout.strides.first().map_or(size, |&stride| stride as u64 * size);
    let pitch = row_pitch.unwrap_or(row);
    ensure!(
        offset.is_multiple_of(size) && pitch.is_multiple_of(size),
        Argument,
        NAME,
        "the offset {offset} and row pitch {pitch} must be multiples of {size} for {dtype}"
    );
    ensure!(pitch >= row, Argument, NAME, "the row pitch {pitch} is less than a row of {row} bytes");
    let rows = shape.first().copied().unwrap_or(1) as u64;
    let end = if layout.count() == 0 {
        offset
    } else {
        pitch.saturating_mul(rows - 1).saturating_add(row).saturating_add(offset)
    };
    let bytes = buffer.size() / CHUNK_BYTES as u64 * CHUNK_BYTES as u64;
    ensure!(
        end <= bytes,
        Shape,
        NAME,
        "the array ends at byte {end}, but the buffer's whole {CHUNK_BYTES}-byte chunks end at {bytes}; make it longer"
    );
    layout.offset = (offset / size) as i64;
    if rows > 1 && end > offset {
        layout.strides[0] = (pitch / size) as i64;
    }
    gpu.check_buffer(buffer)?;
    let storage = gpu.lend(buffer, || Arc::new(Storage::Gpu(GpuStorage::adopt(gpu, buffer, bytes))));
    Ok(Array { engine: engine.clone(), storage, dtype, layout })
}

/// Where an array's elements lie in a buffer.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct BufferView {
    /// Has `STORAGE`, `COPY_SRC` and `COPY_DST` usage, unless it is one that you wrapped.
    pub buffer: wgpu::Buffer,
    /// The byte of the first element.
    pub offset: u64,
    /// The bytes from one index of each axis to the next.
    pub strides: Vec<i64>,
}

/// An array's buffer, with all work so far submitted. The engine never recycles it afterwards.
pub fn buffer(array: &Array) -> Result<BufferView> {
    let GpuStorage { gpu, block, bytes, .. } = gpu_storage("buffer", array)?;
    let buffer = block.buffer.clone();
    let mut first_time = false;
    gpu.lend(&buffer, || {
        first_time = true;
        array.storage.clone()
    });
    if first_time {
        // The buffer may be a recycled one, with an old array's bytes beyond this one's.
        let layout = Layout { offset: *bytes as i64, ..Layout::contiguous(&[(buffer.size() - bytes) as usize]) };
        Array { dtype: DType::U8, layout, ..array.clone() }.assign(0)?;
    }
    gpu.submit_pending()?;
    let size = array.dtype.size() as i64;
    Ok(BufferView {
        buffer,
        offset: (array.layout.offset * size) as u64,
        strides: array.layout.strides.iter().map(|stride| stride * size).collect(),
    })
}

/// The pixels of a texture's first mip level, with rows padded as copies need them.
fn padded_rows(
    operation: &'static str,
    engine: &Engine,
    texture: &wgpu::Texture,
    usage: TextureUsages,
) -> Result<(Array, wgpu::TexelCopyBufferLayout)> {
    ensure!(
        texture.usage().contains(usage),
        Argument,
        operation,
        "the texture needs {usage:?}, but has {:?}",
        texture.usage()
    );
    let single = texture.depth_or_array_layers() == 1 && texture.sample_count() == 1;
    ensure!(single, Argument, operation, "the texture must have one layer and one sample");
    let format = PixelFormat::try_from(texture.format())?;
    let ty = match format.channel_type() {
        ChannelType::HalfFloat => Ty::F16,
        _ if format.is_packed() => Ty::U8,
        _ => format.code_type(),
    };
    let (height, width, pixel) = (texture.height() as usize, texture.width() as usize, format.pixel_bytes());
    let pitch = (width * pixel).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize);
    let mut rows = engine.allocate(&[height, pitch / pixel, pixel / ty.size()], ty.dtype().unwrap_or(DType::U8))?;
    rows.layout.slice(1, 0, 1, width);
    Ok((rows, wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(pitch as u32), rows_per_image: None }))
}

/// Copies a texture to a new array `[height, width, channels]`, on the GPU.
///
/// The elements are the stored codes: u8 for `Rgba8Unorm`, f16 for `Rgba16Float`, and the four
/// bytes of `Rgb10a2Unorm`. The texture needs `COPY_SRC` usage.
pub fn copy_from_texture(engine: &Engine, texture: &wgpu::Texture) -> Result<Array> {
    const NAME: &str = "copy_from_texture";
    let gpu = gpu(NAME, engine)?;
    let (rows, layout) = padded_rows(NAME, engine, texture, TextureUsages::COPY_SRC)?;
    let to = wgpu::TexelCopyBufferInfo { buffer: &gpu_storage(NAME, &rows)?.block.buffer, layout };
    gpu.encode(|encoder| encoder.copy_texture_to_buffer(texture.as_image_copy(), to, texture.size()))?;
    // Padding would hold a recycled buffer's old bytes, which `buffer` could expose.
    if rows.storage.bound_bytes() == (rows.len() * rows.dtype.size()) as u64 {
        Ok(rows)
    } else {
        Expr::from(rows).eval()
    }
}

/// Writes a value to a texture, on the GPU. The texture needs `COPY_DST` usage.
///
/// The value has the shape and type that [`copy_from_texture`] gives, or is the u8 bytes that
/// [`pack`](crate::pack) gives. One channel needs no axis of its own.
pub fn copy_to_texture(value: &Array, texture: &wgpu::Texture) -> Result<()> {
    const NAME: &str = "copy_to_texture";
    let gpu = gpu(NAME, value.engine())?;
    let (mut rows, layout) = padded_rows(NAME, value.engine(), texture, TextureUsages::COPY_DST)?;
    if value.dtype == DType::U8
        && let Some(bytes) = rows.layout.resized(rows.dtype.size(), 1)
    {
        (rows.layout, rows.dtype) = (bytes, DType::U8);
    }
    let (wanted, given) = (rows.shape(), value.shape());
    let fits = wanted == given || (wanted[2] == 1 && wanted[..2] == *given);
    ensure!(fits, Shape, NAME, "the texture holds {wanted:?} of {}, but the array is {given:?}", rows.dtype);
    rows.write(NAME, None, Expr::from(value).reshape(wanted))?;
    let from = wgpu::TexelCopyBufferInfo { buffer: &gpu_storage(NAME, &rows)?.block.buffer, layout };
    gpu.encode(|encoder| encoder.copy_buffer_to_texture(from, texture.as_image_copy(), texture.size()))
}

/// Every texture format that stores the same bytes as a pixel format.
fn equivalents() -> impl Iterator<Item = (TextureFormat, ChannelOrder, ChannelType)> {
    use {ChannelOrder as O, ChannelType as T, TextureFormat::*};
    let by_channels = [
        (T::UnormInt8, [R8Unorm, Rg8Unorm, Rgba8Unorm]),
        (T::SnormInt8, [R8Snorm, Rg8Snorm, Rgba8Snorm]),
        (T::UnormInt16, [R16Unorm, Rg16Unorm, Rgba16Unorm]),
        (T::SnormInt16, [R16Snorm, Rg16Snorm, Rgba16Snorm]),
        (T::HalfFloat, [R16Float, Rg16Float, Rgba16Float]),
        (T::Float, [R32Float, Rg32Float, Rgba32Float]),
        (T::SignedInt8, [R8Sint, Rg8Sint, Rgba8Sint]),
        (T::SignedInt16, [R16Sint, Rg16Sint, Rgba16Sint]),
        (T::SignedInt32, [R32Sint, Rg32Sint, Rgba32Sint]),
        (T::UnsignedInt8, [R8Uint, Rg8Uint, Rgba8Uint]),
        (T::UnsignedInt16, [R16Uint, Rg16Uint, Rgba16Uint]),
        (T::UnsignedInt32, [R32Uint, Rg32Uint, Rgba32Uint]),
    ];
    let others = [
        (Bgra8Unorm, O::Bgra, T::UnormInt8),
        (Rgba8UnormSrgb, O::Srgba, T::UnormInt8),
        (Bgra8UnormSrgb, O::Sbgra, T::UnormInt8),
        (Depth16Unorm, O::Depth, T::UnormInt16),
        (Depth32Float, O::Depth, T::Float),
        (Rgb10a2Unorm, O::Abgr, T::UnormInt2_101010),
    ];
    let spread = |(ty, formats): (_, [_; 3])| {
        formats.into_iter().zip([O::R, O::Rg, O::Rgba]).map(move |(format, order)| (format, order, ty))
    };
    by_channels.into_iter().flat_map(spread).chain(others)
}

impl TryFrom<TextureFormat> for PixelFormat {
    type Error = crate::base::error::Error;

    fn try_from(format: TextureFormat) -> Result<Self> {
        let found = equivalents().find(|&(known, ..)| known == format);
        let (_, order, ty) =
            found.ok_or_else(|| error!(Argument, "pixel format", "no pixel format stores {format:?}"))?;
        Self::new(order, ty)
    }
}

impl TryFrom<PixelFormat> for TextureFormat {
    type Error = crate::base::error::Error;

    fn try_from(format: PixelFormat) -> Result<Self> {
        let found = equivalents().find(|&(_, order, ty)| (order, ty) == (format.order(), format.channel_type()));
        found
            .map(|(texture, ..)| texture)
            .ok_or_else(|| error!(Argument, "pixel format", "no texture format stores {format}"))
    }
}
