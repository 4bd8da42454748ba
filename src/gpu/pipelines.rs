//! Compiles kernels, and keeps the most recently used.

use std::{num::NonZeroUsize, sync::Arc};

use foldhash::{HashMap, fast::RandomState};
use lru::LruCache;
use wgpu::BufferBindingType;

use super::{Gpu, shader};
use crate::{error::Result, plan::Kernel};

pub(crate) struct Pipeline {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
    pub(super) needs_srgb: bool,
}

pub(super) struct Pipelines {
    cache: LruCache<Kernel, Arc<Pipeline>, RandomState>,
    /// By the number of read-only bindings, so that pipelines can share bind groups.
    layouts: HashMap<usize, wgpu::BindGroupLayout>,
    compiled: u64,
}

impl Pipelines {
    pub fn new(capacity: usize) -> Self {
        let mut cache = LruCache::unbounded_with_hasher(RandomState::default());
        cache.resize(NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN));
        Self { cache, layouts: HashMap::default(), compiled: 0 }
    }

    /// How many were ever compiled, and how many are kept.
    pub fn counts(&self) -> (u64, u64) {
        (self.compiled, self.cache.len() as u64)
    }

    pub fn clear(&mut self) {
        self.cache.clear();
    }
}

impl Gpu {
    /// Compiling holds no lock, so other threads' cached kernels keep running meanwhile.
    pub(super) fn pipeline(&self, kernel: &Kernel) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.pipelines.lock().cache.get(kernel) {
            return Ok(pipeline.clone());
        }
        let shader = shader::assemble(kernel, self.behaviour);
        log::trace!("compiling with {:?}:\n{}", shader.overrides, shader.source);
        let pipeline = Arc::new(self.faults.guard(&self.device, || {
            let sources = kernel.bindings + usize::from(shader.needs_srgb);
            let layout = self.pipelines.lock().layouts.entry(sources).or_insert_with(|| self.layout(sources)).clone();
            let constants: Vec<_> = shader.overrides.iter().map(|(name, value)| (name.as_str(), *value)).collect();
            let pipeline = self.create_pipeline(&shader.source, shader.entry_point, &constants, Some(&layout));
            Pipeline { pipeline, layout, needs_srgb: shader.needs_srgb }
        })?);
        let mut pipelines = self.pipelines.lock();
        pipelines.compiled += 1;
        pipelines.cache.put(kernel.clone(), pipeline.clone());
        Ok(pipeline)
    }

    /// The parameters, the destination, then read-only bindings.
    pub(super) fn layout(&self, sources: usize) -> wgpu::BindGroupLayout {
        let entry = |binding: u32| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: if binding == 0 {
                    BufferBindingType::Uniform
                } else {
                    BufferBindingType::Storage { read_only: binding > 1 }
                },
                has_dynamic_offset: binding == 0,
                min_binding_size: None,
            },
            count: None,
        };
        let entries: Vec<_> = (0..sources as u32 + 2).map(entry).collect();
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some("wgpix"), entries: &entries })
    }

    pub(super) fn create_pipeline(
        &self,
        source: &str,
        entry_point: &str,
        constants: &[(&str, f64)],
        layout: Option<&wgpu::BindGroupLayout>,
    ) -> wgpu::ComputePipeline {
        let label = Some(entry_point);
        let module = self.device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label,
            source: wgpu::ShaderSource::Wgsl(source.into()),
        });
        let layout = layout.map(|layout| {
            self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(layout)],
                immediate_size: 0,
            })
        });
        self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label,
            layout: layout.as_ref(),
            module: &module,
            entry_point: Some(entry_point),
            // Every kernel writes the workgroup memory that it reads.
            compilation_options: wgpu::PipelineCompilationOptions {
                constants,
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

/// Binds each buffer's offset and size, in order.
pub(super) fn bind_group<'a>(
    device: &wgpu::Device,
    layout: &wgpu::BindGroupLayout,
    ranges: impl Iterator<Item = (&'a wgpu::Buffer, u64, u64)>,
) -> wgpu::BindGroup {
    let entry = |((buffer, offset, size), binding)| wgpu::BindGroupEntry {
        binding,
        resource: wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer,
            offset,
            size: wgpu::BufferSize::new(size),
        }),
    };
    let entries: Vec<_> = ranges.zip(0..).map(entry).collect();
    device.create_bind_group(&wgpu::BindGroupDescriptor { label: Some("wgpix"), layout, entries: &entries })
}
