//! Runs plans on a wgpu device.
//!
//! Uploads, dispatches and readbacks all join one ordered list of commands, so a buffer can go
//! back to the pool as soon as its last command is recorded.

mod adapter;
mod batch;
mod constants;
mod copier;
#[cfg(not(target_family = "wasm"))]
pub(crate) mod cuda;
mod faults;
mod gl;
mod pace;
mod pipelines;
mod pool;
mod probe;
mod raw;
mod record;
mod staging;
#[cfg(not(target_family = "wasm"))]
mod submitter;
mod tally;
mod transfer;
#[cfg(target_os = "linux")]
mod unreachable;

use std::num::NonZeroUsize;

use foldhash::fast::RandomState;
use lru::LruCache;
use parking_lot::{Mutex, MutexGuard};
use smallvec::SmallVec;

use self::{
    batch::Batch, constants::Constants, copier::Copier, faults::Faults, pipelines::Pipelines, pool::Pool,
    staging::Staging, tally::Tally,
};
use crate::{
    base::{
        error::{Error, Result},
        info::{AdapterInfo, Info, Stats},
        options::EngineOptions,
    },
    fuse::PlanCache,
    gpu::{
        plan::{CHUNK_BYTES, Limits, PARAMS_BYTES, Plan},
        wgsl::Behaviour,
    },
};

#[cfg(target_os = "linux")]
pub(crate) use self::unreachable::unreachable_gpu;
pub(crate) use self::{adapter::INDEX_VARIABLE, pool::Block, transfer::Waiting};

const MAX_BIND_GROUPS: NonZeroUsize = NonZeroUsize::new(1024).unwrap();

pub(crate) struct Gpu {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub limits: Limits,
    /// The bytes of the largest buffer.
    pub buffer_limit: u64,
    behaviour: Behaviour,
    plans: PlanCache<Plan>,
    /// Whether the device has memory and power of its own.
    pub discrete: bool,
    backend: wgpu::Backend,
    /// See [`AdapterInfo::index`].
    index: usize,
    /// Whether the device is the caller's.
    #[cfg(not(target_family = "wasm"))]
    is_shared: bool,
    /// See [`gl::is_old`].
    is_old_gl: bool,
    faults: Faults,
    copier: Copier,
    pipelines: Mutex<Pipelines>,
    state: Mutex<State>,
    #[cfg(not(target_family = "wasm"))]
    cuda: std::sync::OnceLock<Result<std::sync::Arc<cuda::Cuda>>>,
}

/// For each binding: its block's number, its offset and its size.
type GroupKey = SmallVec<[[u64; 3]; 4]>;

/// What changes as commands are recorded.
struct State {
    /// It starts when it is first needed, and is dropped before the buffers, which keep the driver loaded.
    #[cfg(not(target_family = "wasm"))]
    submitter: Option<submitter::Submitter>,
    pool: Pool,
    batch: Batch,
    staging: Staging,
    groups: LruCache<GroupKey, wgpu::BindGroup, RandomState>,
    constants: Constants,
    /// Only where the driver can end work without saying so.
    tally: Option<Tally>,
    stats: Stats,
}

/// Every adapter that runs a kernel when it is tried.
pub(crate) async fn adapters(waiting: Waiting) -> Vec<AdapterInfo> {
    let mut working = Vec::new();
    for adapter in adapter::all().await {
        // A portable engine has no probe to run, and its wait runs the tally's kernel.
        let tried = async {
            Gpu::on(&adapter, &EngineOptions::new().portable(true), waiting).await?.synchronize(waiting).await
        };
        match tried.await {
            Ok(()) => working.push(adapter.info()),
            Err(error) => log::info!("{} is not listed: {error}", adapter.info().name),
        }
    }
    working
}

/// Only Linux is looked into.
#[cfg(not(target_os = "linux"))]
pub(crate) fn unreachable_gpu() -> Option<String> {
    None
}

impl Gpu {
    /// Opens the best adapter that the options allow, and that works.
    pub async fn open(options: &EngineOptions, waiting: Waiting) -> Result<Self> {
        let mut failures = Vec::new();
        for adapter in adapter::ranked(options).await? {
            match Self::on(&adapter, options, waiting).await {
                Err(error @ Error::Argument { .. }) => return Err(error),
                Err(error) => failures.push(format!("{} did not open: {error}", adapter.info().name)),
                Ok(gpu) => {
                    failures.iter().for_each(|failure| log::warn!("{failure}"));
                    return Ok(gpu);
                }
            }
        }
        Err(Error::NoAdapter(failures.join("; ")))
    }

    async fn on(found: &adapter::Found, options: &EngineOptions, waiting: Waiting) -> Result<Self> {
        let (device, queue) = adapter::open(&found.adapter, options).await?;
        let faults = Faults::watching(&device);
        Ok(Self { index: found.index, ..Self::start(device, queue, faults, options, waiting).await? })
    }

    /// Uses a caller's device, and leaves its handlers alone.
    pub async fn share(
        device: wgpu::Device,
        queue: wgpu::Queue,
        options: &EngineOptions,
        waiting: Waiting,
    ) -> Result<Self> {
        Ok(Self {
            #[cfg(not(target_family = "wasm"))]
            is_shared: true,
            ..Self::start(device, queue, Faults::default(), options, waiting).await?
        })
    }

    async fn start(
        device: wgpu::Device,
        queue: wgpu::Queue,
        faults: Faults,
        options: &EngineOptions,
        waiting: Waiting,
    ) -> Result<Self> {
        let (limits, buffer_limit) = adapter::limits(&device, options)?;
        let wgpu::AdapterInfo { backend, device_type, vendor, .. } = device.adapter_info();
        let discrete = device_type == wgpu::DeviceType::DiscreteGpu;
        let state = State {
            #[cfg(not(target_family = "wasm"))]
            submitter: None,
            pool: Pool::new(options, buffer_limit),
            batch: faults.guard(&device, || Batch::new(&device, discrete))?,
            staging: Staging::default(),
            groups: LruCache::with_hasher(MAX_BIND_GROUPS, RandomState::default()),
            constants: Constants::new(),
            tally: None,
            stats: Stats::default(),
        };
        let pipelines = Mutex::new(Pipelines::new(options.pipeline_capacity));
        // Only Vulkan is trusted with reads beyond a binding. HLSL compilers, for one, join
        // neighbouring reads, and then all of them fail if one is out of bounds.
        let guarded = backend == wgpu::Backend::Vulkan;
        let inlines_little = (backend, vendor) == (wgpu::Backend::Gl, adapter::NVIDIA);
        let behaviour = Behaviour { unguarded: !guarded || options.portable, inlines_little, ..Behaviour::default() };
        let mut gpu = Self {
            discrete,
            backend,
            index: 0,
            #[cfg(not(target_family = "wasm"))]
            is_shared: false,
            is_old_gl: gl::is_old(&device.adapter_info())
                && device.features().contains(wgpu::Features::PASSTHROUGH_SHADERS),
            device,
            queue,
            limits,
            buffer_limit,
            behaviour,
            plans: PlanCache::new(),
            faults,
            copier: Copier::new(options.threads),
            pipelines,
            state: Mutex::new(state),
            #[cfg(not(target_family = "wasm"))]
            cuda: Default::default(),
        };
        if matches!(backend, wgpu::Backend::Metal | wgpu::Backend::Gl) || options.portable {
            gpu.state.get_mut().tally = Some(Tally::new(&gpu)?);
        }
        if !options.portable {
            gpu.behaviour = gpu.probe(options.profile, waiting).await?;
            (gpu.limits.f32, gpu.limits.f64) = (gpu.behaviour.f32, gpu.behaviour.f64);
            gpu.trim()?;
            gpu.state.get_mut().stats = Stats::default();
        }
        // The probe's memory is not the caller's to pay for.
        gpu.state.get_mut().pool.memory_limit = options.memory_limit;
        Ok(gpu)
    }

    /// Fails once the device is lost.
    pub fn check(&self) -> Result<()> {
        self.faults.check()
    }

    fn lock(&self) -> Result<MutexGuard<'_, State>> {
        self.check().map(|()| self.state.lock())
    }

    pub fn info(&self) -> Info {
        Info {
            adapter: adapter::describe(self.device.adapter_info(), self.index),
            buffer_limit: self.buffer_limit,
            binding_limit: self.limits.binding_bytes,
            bindings: self.limits.bindings,
            f32: self.behaviour.f32,
            f64: self.behaviour.f64,
        }
    }

    pub fn stats(&self) -> Stats {
        let (pipelines_compiled, pipelines_cached) = self.pipelines.lock().counts();
        let state = self.state.lock();
        Stats {
            pipelines_compiled,
            pipelines_cached,
            bind_groups_cached: state.groups.len() as u64,
            // A constant counts as live in the pool, whose limit covers it too.
            live_bytes: state.pool.live_bytes - state.constants.bytes,
            constant_bytes: state.constants.bytes,
            pooled_bytes: state.pool.idle_bytes,
            staging_bytes: state.staging.bytes,
            #[cfg(not(target_family = "wasm"))]
            cuda_bytes: self.open_cuda().map_or(0, |cuda| cuda.bytes()),
            ..state.stats
        }
    }

    /// Frees every idle buffer, constant, bind group and pipeline.
    pub fn trim(&self) -> Result<()> {
        self.plans.clear();
        self.pipelines.lock().clear();
        #[cfg(not(target_family = "wasm"))]
        self.open_cuda().inspect(|cuda| cuda.shrink_to(0));
        self.free_idle_memory(&mut *self.lock()?)
    }

    fn free_idle_memory(&self, state: &mut State) -> Result<()> {
        self.evict_constants(state, 0);
        state.pool.shrink_to(0);
        state.groups.clear();
        self.drain(state)?;
        state.staging.clear();
        Ok(())
    }

    /// Refuses a caller's buffer that belongs to another device, or is destroyed.
    pub fn check_buffer(&self, buffer: &wgpu::Buffer) -> Result<()> {
        if buffer.size() < CHUNK_BYTES as u64 {
            return Ok(());
        }
        let arena = self.lock()?.batch.arena.clone();
        self.faults.guard(&self.device, || {
            let ranges = [(&arena, 0, PARAMS_BYTES as u64), (buffer, 0, CHUNK_BYTES as u64)];
            pipelines::bind_group(&self.device, &self.layout(0), ranges.into_iter());
        })
    }

    /// Submits what is recorded, then the caller's commands.
    pub fn encode(&self, commands: impl FnOnce(&mut wgpu::CommandEncoder)) -> Result<()> {
        let mut state = self.lock()?;
        self.flush(&mut state)?;
        let encoded = self.faults.guard(&self.device, || {
            let mut encoder = self.device.create_command_encoder(&Default::default());
            commands(&mut encoder);
            encoder.finish()
        })?;
        self.submit(&mut state, |_| encoded)
    }
}
