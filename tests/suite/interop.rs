//! The caller's device, buffers, textures, WGSL and host libraries.

use std::sync::{
    Arc,
    atomic::{AtomicUsize, Ordering},
};

use wgpix::{
    interop::wgpu31::{self, wgpu},
    *,
};

use crate::support::*;

/// A device with WebGPU's default limits, as far as the adapter has them.
pub fn callers_device() -> (wgpu::Device, wgpu::Queue) {
    device_within(wgpu::Limits::default())
}

pub fn device_within(limits: wgpu::Limits) -> (wgpu::Device, wgpu::Queue) {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default())).unwrap();
    let required_limits = limits.or_worse_values_from(&adapter.limits());
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }))
        .unwrap()
}

fn buffer(device: &wgpu::Device, size: u64, usage: wgpu::BufferUsages) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false })
}

#[test]
fn a_callers_buffer_is_wrapped_in_place_and_its_handler_kept() -> Result<()> {
    let ((device, queue), errors) = (callers_device(), Arc::new(AtomicUsize::new(0)));
    let counter = errors.clone();
    device.on_uncaptured_error(Arc::new(move |_| _ = counter.fetch_add(1, Ordering::Relaxed)));
    let engine = wgpu31::engine(&device, &queue, EngineOptions::new())?;
    let theirs = buffer(&device, 32, wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_DST);
    queue.write_buffer(&theirs, 0, &(0..32).collect::<Vec<u8>>());

    let rows = wgpu31::wrap_buffer(&engine, &theirs, [2, 3], DType::U8, 5, Some(10))?;
    let whole = wgpu31::wrap_buffer(&engine, &theirs, [32], DType::U8, 0, None)?;
    rows.assign(&rows + whole.slice(s![4..7])?)?;
    assert_eq!(whole.to_vec::<u8>()?[4..19], [4, 9, 11, 13, 8, 9, 10, 11, 12, 13, 14, 19, 21, 23, 18]);

    let refused = |buffer: &wgpu::Buffer, offset, pitch| {
        wgpu31::wrap_buffer(&engine, buffer, [2, 3], DType::U16, offset, pitch).is_err()
    };
    assert!(
        refused(&theirs, 1, None)
            && refused(&theirs, 0, Some(4))
            && refused(&theirs, 22, None)
            && refused(&theirs, u64::MAX - 1, None)
    );
    assert!(!refused(&theirs, 2, None), "the refusals above must come from their faults");
    assert!(refused(&buffer(&device, 32, wgpu::BufferUsages::COPY_DST), 0, None));
    let destroyed = buffer(&device, 32, wgpu::BufferUsages::STORAGE);
    destroyed.destroy();
    assert!(refused(&destroyed, 0, None));
    assert_eq!(errors.load(Ordering::Relaxed), 0);
    buffer(&device, 32, wgpu::BufferUsages::empty());
    assert_eq!(errors.load(Ordering::Relaxed), 1);
    Ok(())
}

#[test]
fn an_exposed_buffer_shows_no_old_data_and_is_never_recycled() -> Result<()> {
    let engine = open(EngineOptions::new());
    drop(engine.full([64], 0xEE, DType::U8)?);
    let view = wgpu31::buffer(&engine.full([3], 7, DType::U8)?)?;
    assert_eq!((engine.stats().buffers_reused, view.offset, &view.strides[..]), (1, 0, &[1][..]));
    engine.full([64], 0xDD, DType::U8)?;
    let all = wgpu31::wrap_buffer(&engine, &view.buffer, [64], DType::U8, 0, None)?;
    assert_eq!(all.to_vec::<u8>()?, [&[7; 3][..], &[0; 61]].concat());

    // While the array lives, wrapping all of its buffer reaches beyond it.
    let short = engine.full([3], 9, DType::U8)?;
    let all = wgpu31::wrap_buffer(&engine, &wgpu31::buffer(&short)?.buffer, [64], DType::U8, 0, None)?;
    all.assign(&all + 1)?;
    assert_eq!(all.to_vec::<u8>()?, [&[10; 3][..], &[1; 61]].concat());
    Ok(())
}

#[test]
fn arrays_go_to_textures_and_back() -> Result<()> {
    let device = wgpu31::device(&GPU).unwrap().0;
    use wgpu::TextureFormat::*;
    for (format, dtype, channels) in [(Rgba8Unorm, DType::U8, 4), (R16Uint, DType::U16, 1), (Rg32Uint, DType::U32, 2)] {
        let texture = device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width: 37, height: 5, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format,
            usage: wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
            view_formats: &[],
            texture_binding_view_dimension: None,
        });
        let a = random(&GPU, &mut fastrand::Rng::with_seed(1), dtype, &[5, 37, channels]).flip(&[1])?;
        wgpu31::copy_to_texture(&a, &texture)?;
        assert_same("texture", &wgpu31::copy_from_texture(&GPU, &texture)?, &a);
        assert!(matches!(wgpu31::copy_to_texture(&a.slice(s![1..])?, &texture), Err(Error::Shape { .. })));
    }
    Ok(())
}

#[test]
fn a_callers_wgsl_fuses_and_may_reuse_our_names() -> Result<()> {
    let source = "const LANES = 3u;\nstruct Cursor { x: u32 }\nfn blend(c: Cursor) -> u32 { return c.x * LANES; }\n\
                  fn evaluate(a: u32, b: i32) -> i32 { return i32(blend(Cursor(a))) - b; }";
    let (engine, function) = (open(EngineOptions::new()), WgslFunction::new(source, "evaluate")?);
    let other = WgslFunction::new("fn blend(x: f32) -> f32 { return floor(x / 2.0); }", "blend")?;
    let a = engine.upload(&[1u8, 2, 200], [3])?;
    let chain = other.apply([function.apply([&a + 100, [1, 2, 3].into()])]) + 0.5;
    assert_eq!(dispatches(&engine, || chain.eval()), 1);
    assert_eq!(values::<f32>(chain), [151.5, 152.5, 381.5]);
    assert_refused(function.apply([&a]), &["takes 2"]);
    assert_refused(other.apply([REFERENCE.zeros([1], DType::F32)?]), &["GPU engine"]);

    let refusal = |source| WgslFunction::new(source, "f").unwrap_err().to_string();
    assert!(refusal("fn f(x: f32) -> f32 {\n  return y;\n}").contains("wgsl:2:10"));
    assert!(refusal("\nfn f(x: vec2f) -> f32 { return x.x; }").contains("wgsl:2:1"));
    assert!(refusal("fn g() {}").contains("no function `f`"));
    Ok(())
}

#[test]
fn images_convert_both_ways() -> Result<()> {
    use image::GenericImageView;
    let picture = image::ImageBuffer::from_fn(5, 4, |x, y| image::Rgb([x as u16, y as u16, 999]));
    let part = GPU.upload_image_view(&*picture.view(1, 2, 3, 2))?;
    let whole = GPU.upload_image(&picture.clone().into())?;
    assert_same("view", &part, &whole.slice(s![2..4, 1..4])?);
    assert_eq!(whole.flip(&[1])?.to_image()?, image::imageops::flip_horizontal(&picture).into());
    assert!(GPU.zeros([2, 2], DType::I8)?.to_image().is_err());
    Ok(())
}

#[cfg(feature = "ndarray")]
#[test]
fn ndarrays_convert_both_ways() -> Result<()> {
    let host = ndarray::Array::from_shape_fn((4, 5), |(y, x)| (10 * y + x) as i16);
    let view = host.slice(ndarray::s![..;-2, 1..]).reversed_axes();
    assert_eq!(GPU.upload_ndarray(&view)?.to_ndarray::<i16>()?, view.into_dyn());
    assert_eq!(GPU.upload_ndarray(&host)?.permute(&[1, 0])?.to_ndarray::<i16>()?, host.t().into_dyn());
    Ok(())
}

#[test]
fn a_wgsl_helper_may_be_called_with_numbers_that_no_constant_expression_allows() -> Result<()> {
    let source = "fn scaled(a: u32, bits: u32, divisor: u32) -> u32 {
            return select((a << bits) / divisor, 2u * a, divisor == 0u);
        }
        fn twice(a: u32) -> u32 { return scaled(a, 33u, 0u); }";
    let twice = WgslFunction::new(source, "twice")?;
    assert_eq!(values::<u32>(twice.apply([GPU.upload(&[1u32, 21], [2])?])), [2, 42]);
    Ok(())
}
