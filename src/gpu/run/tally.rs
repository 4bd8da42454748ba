//! Notices work that a driver has ended early.
//!
//! When Metal's watchdog kills a compute pass, wgpu reports it as complete, and OpenGL reports no
//! reset at all. So there each pass ends by adding one to a count on the device, and every download
//! brings that count along. If it is behind the host's, a pass did not reach its end.

use super::Gpu;
use crate::{base::error::Result, gpu::wgsl};

pub(super) const TALLY_BYTES: u64 = size_of::<u32>() as u64;

pub(super) struct Tally {
    pipeline: wgpu::ComputePipeline,
    group: wgpu::BindGroup,
    pub buffer: wgpu::Buffer,
    /// The passes encoded so far. It wraps, as the device's count does.
    pub passes: u32,
}

impl Tally {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let pipeline = gpu.create_pipeline(&wgsl::tally()?, 0)?;
        let buffer = gpu.guard_memory(|| {
            gpu.device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("wgpix tally"),
                size: TALLY_BYTES,
                usage: wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: false,
            })
        })?;
        Ok(Self { group: gpu.bind_alone(&pipeline, &buffer)?, pipeline: pipeline.pipeline.clone(), buffer, passes: 0 })
    }

    /// Adds the last dispatch of a pass.
    pub fn end_pass(&mut self, pass: &mut wgpu::ComputePass) {
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &self.group, &[0]);
        pass.dispatch_workgroups(1, 1, 1);
        self.passes = self.passes.wrapping_add(1);
    }
}
