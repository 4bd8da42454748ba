//! A renderer draws a frame on its own device; wgpix processes it and hands it back, all on the GPU.

#[expect(dead_code, reason = "this example brings its own device and picture")]
mod common;

use common::Outcome;
use wgpix::{
    interop::wgpu31::{self, wgpu},
    *,
};

const TRIANGLE: &str = "
    struct Corner { @builtin(position) position: vec4f, @location(0) colour: vec3f }
    @vertex fn corner(@builtin(vertex_index) index: u32) -> Corner {
        let angle = f32(index) * 2.0944 + 0.5;
        return Corner(vec4f(0.9 * sin(angle), 0.9 * cos(angle), 0.0, 1.0), vec3f(vec3u(index) == vec3u(0u, 1u, 2u)));
    }
    @fragment fn paint(corner: Corner) -> @location(0) vec4f { return vec4f(corner.colour, 1.0); }";

fn render(device: &wgpu::Device, queue: &wgpu::Queue) -> wgpu::Texture {
    let frame = device.create_texture(&wgpu::TextureDescriptor {
        label: Some("frame"),
        size: wgpu::Extent3d { width: 500, height: 400, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: wgpu::TextureFormat::Rgba8Unorm,
        usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC | wgpu::TextureUsages::COPY_DST,
        view_formats: &[],
        texture_binding_view_dimension: None,
    });
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor {
        label: None,
        source: wgpu::ShaderSource::Wgsl(TRIANGLE.into()),
    });
    let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: None,
        vertex: wgpu::VertexState { module, entry_point: None, compilation_options: Default::default(), buffers: &[] },
        fragment: Some(wgpu::FragmentState {
            module,
            entry_point: None,
            compilation_options: Default::default(),
            targets: &[Some(frame.format().into())],
        }),
        primitive: Default::default(),
        depth_stencil: None,
        multisample: Default::default(),
        multiview_mask: None,
        cache: None,
    });
    let (mut encoder, view) =
        (device.create_command_encoder(&Default::default()), &frame.create_view(&Default::default()));
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(wgpu::Color::BLACK), store: wgpu::StoreOp::Store };
    let color_attachments =
        &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_pipeline(&pipeline);
    pass.draw(0..3, 0..1);
    drop(pass);
    queue.submit([encoder.finish()]);
    frame
}

/// Adds a mirrored ghost, and keeps alpha opaque.
fn effect(frame: &Array) -> Result<Array> {
    (add_weighted(frame, 1.0, shift(frame.flip(&[1])?, 0, 20), 0.5, 0.0) | [0, 0, 0, 255]).eval()
}

fn main() -> Outcome<()> {
    let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let engine = wgpu31::engine(&device, &queue, EngineOptions::new())?;

    let frame = render(&device, &queue);
    let drawn = wgpu31::copy_from_texture(&engine, &frame)?;
    wgpu31::copy_to_texture(&effect(&drawn)?, &frame)?;
    println!("The frame is back in its texture, with {} bytes read back.", engine.stats().downloaded_bytes);

    // A renderer would present the frame now. This reads it, only to check it.
    let reference = effect(&Engine::reference().upload(&drawn.to_vec::<u8>()?, drawn.shape())?)?;
    common::validate_and_save(&wgpu31::copy_from_texture(&engine, &frame)?, &reference, "shared_device.png")
}
