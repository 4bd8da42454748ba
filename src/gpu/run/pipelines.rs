//! Compiles kernels, and keeps the most recently used.

use std::{borrow::Cow, num::NonZeroUsize, sync::Arc};

use foldhash::{HashMap, fast::RandomState};
use lru::LruCache;
use smallvec::SmallVec;
use wgpu::BufferBindingType;

use super::{Gpu, raw};
use crate::{
    base::error::Result,
    gpu::{
        plan::{Kernel, PARAMS_BYTES, Plan},
        wgsl::{self, Glsl, Shader},
    },
};

pub(crate) struct Pipeline {
    pub(super) pipeline: wgpu::ComputePipeline,
    pub(super) layout: wgpu::BindGroupLayout,
}

pub(super) struct Pipelines {
    /// By a number that no other pipeline ever has.
    cache: LruCache<u64, (Arc<Kernel>, Arc<Pipeline>), RandomState>,
    numbers: HashMap<Arc<Kernel>, u64>,
    /// By the number of read-only bindings, so that pipelines can share bind groups.
    layouts: HashMap<usize, wgpu::BindGroupLayout>,
    compiled: u64,
}

impl Pipelines {
    pub fn new(capacity: usize) -> Self {
        let mut cache = LruCache::unbounded_with_hasher(RandomState::default());
        cache.resize(NonZeroUsize::new(capacity).unwrap_or(NonZeroUsize::MIN));
        Self { cache, numbers: HashMap::default(), layouts: HashMap::default(), compiled: 0 }
    }

    /// How many were ever compiled, and how many are kept.
    pub fn counts(&self) -> (u64, u64) {
        (self.compiled, self.cache.len() as u64)
    }

    pub fn clear(&mut self) {
        self.cache.clear();
        self.numbers.clear();
    }

    fn get(&mut self, number: u64) -> Option<Arc<Pipeline>> {
        self.cache.get(&number).map(|(_, pipeline)| pipeline.clone())
    }

    fn find(&mut self, kernel: &Kernel) -> Option<Arc<Pipeline>> {
        self.get(*self.numbers.get(kernel)?)
    }

    /// The pipelines of a plan, if it has them all.
    fn of(&mut self, plan: &Plan) -> Option<SmallVec<[Arc<Pipeline>; 2]>> {
        let mut numbers = plan.pipelines.lock();
        if numbers.is_empty() || !numbers.iter().all(|number| self.cache.contains(number)) {
            *numbers =
                plan.dispatches.iter().map(|own| self.numbers.get(&own.kernel).copied()).collect::<Option<_>>()?;
        }
        numbers.iter().map(|&number| self.get(number)).collect()
    }

    fn put(&mut self, kernel: &Kernel, pipeline: Arc<Pipeline>) {
        self.compiled += 1;
        // Another thread may have compiled it too.
        if !self.numbers.contains_key(kernel) {
            let kernel = Arc::new(kernel.clone());
            self.numbers.insert(kernel.clone(), self.compiled);
            if let Some((_, (evicted, _))) = self.cache.push(self.compiled, (kernel, pipeline)) {
                self.numbers.remove(&evicted);
            }
        }
    }
}

impl Gpu {
    /// The pipelines of a plan.
    pub fn compile(&self, plan: &Plan) -> Result<SmallVec<[Arc<Pipeline>; 2]>> {
        self.check()?;
        if let Some(pipelines) = self.pipelines.lock().of(plan) {
            return Ok(pipelines);
        }
        let kernels = || plan.dispatches.iter().map(|dispatch| &dispatch.kernel);
        // OpenGL compiles under one lock, and a browser has one thread.
        #[cfg(not(target_family = "wasm"))]
        if self.backend != wgpu::Backend::Gl {
            use rayon::prelude::*;
            let distinct: foldhash::HashSet<_> = kernels().collect();
            if distinct.len() > 1 {
                distinct.into_par_iter().try_for_each(|kernel| self.pipeline(kernel).map(drop))?;
            }
        }
        kernels().map(|kernel| self.pipeline(kernel)).collect()
    }

    /// Compiling holds no lock, so other threads' cached kernels keep running meanwhile.
    fn pipeline(&self, kernel: &Kernel) -> Result<Arc<Pipeline>> {
        if let Some(pipeline) = self.pipelines.lock().find(kernel) {
            return Ok(pipeline);
        }
        let shader = wgsl::assemble(kernel, self.behaviour)?;
        log::trace!("compiling with {:?}:\n{}", shader.overrides, shader.source);
        let pipeline = self.create_pipeline(&shader, kernel.bindings)?;
        self.pipelines.lock().put(kernel, pipeline.clone());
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

    /// A pipeline whose layout has this many read-only bindings.
    pub(super) fn create_pipeline(&self, shader: &Shader, sources: usize) -> Result<Arc<Pipeline>> {
        let label = Some(shader.entry_point);
        let glsl = self.is_old_gl.then(|| Glsl::of(shader)).transpose()?;
        self.faults.guard(&self.device, || {
            let layout = self.pipelines.lock().layouts.entry(sources).or_insert_with(|| self.layout(sources)).clone();
            let (module, constants) = match &glsl {
                Some(glsl) => (raw::glsl_module(&self.device, glsl), Vec::new()),
                None => self.create_module(shader),
            };
            let pipeline = self.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&self.device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                    label,
                    bind_group_layouts: &[Some(&layout)],
                    immediate_size: 0,
                })),
                module: &module,
                entry_point: label,
                // Every kernel writes the workgroup memory that it reads.
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &constants,
                    zero_initialize_workgroup_memory: false,
                },
                cache: None,
            });
            Arc::new(Pipeline { pipeline, layout })
        })
    }

    /// A module, and the overrides that are still to be applied to it.
    fn create_module<'a>(&self, shader: &'a Shader) -> (wgpu::ShaderModule, Vec<(&'a str, f64)>) {
        // The other back ends write text, in which flattened code would nest too deep.
        let flat = (self.backend == wgpu::Backend::Vulkan).then(|| wgsl::flatten(shader)).flatten();
        let (source, constants) = match flat {
            Some(module) if shader.has_trusted_loops => {
                return (raw::module_with_trusted_loops(&self.device, shader.entry_point, module), Vec::new());
            }
            Some(module) => (wgpu::ShaderSource::Naga(Cow::Owned(module)), Vec::new()),
            None => (
                wgpu::ShaderSource::Wgsl(shader.source.as_str().into()),
                shader.overrides.iter().map(|(name, value)| (name.as_str(), *value)).collect(),
            ),
        };
        let descriptor = wgpu::ShaderModuleDescriptor { label: Some(shader.entry_point), source };
        (self.device.create_shader_module(descriptor), constants)
    }

    /// Binds the parameters and the whole of one buffer, for a pipeline with no sources.
    pub(super) fn bind_alone(&self, pipeline: &Pipeline, buffer: &wgpu::Buffer) -> Result<wgpu::BindGroup> {
        let arena = self.lock()?.batch.arena.clone();
        let ranges = [(&arena, 0, PARAMS_BYTES as u64), (buffer, 0, buffer.size())];
        self.faults.guard(&self.device, || bind_group(&self.device, &pipeline.layout, ranges.into_iter()))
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
