//! The engine, and the memory that arrays share.

use std::{
    fmt,
    sync::{
        Arc, Weak,
        atomic::{AtomicBool, Ordering},
    },
};

use parking_lot::{Mutex, RwLock};

use crate::{
    api::{Array, IntoExpr},
    base::{
        dtype::{DType, Element},
        error::{Error, Result, ensure},
        info::{AdapterInfo, ExactFloats, Info, Stats},
        layout::{Layout, check_shape, count},
        memory,
        options::{Backend, EngineOptions},
    },
    gpu::{
        plan::CHUNK_BYTES,
        run::{self, Block, Gpu, Waiting},
    },
};

/// The bytes of the largest array of the CPU engine.
const HOST_LIMIT: u64 = if usize::BITS < 64 { isize::MAX as u64 } else { 1 << 38 };

/// A device with its pipeline cache and buffer pool, or the CPU reference.
///
/// Clones share everything. Calls record work and return at once; only reading an array back and
/// [`synchronize`](Self::synchronize) wait for it. On native targets, threads can share an engine.
///
/// ```
/// let engine = wgpix::Engine::new()?;
/// let a = engine.upload(&[10u8, 200, 250], [3])?;
/// assert_eq!((&a + 50).eval()?.to_vec::<u8>()?, [60, 250, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
#[derive(Clone)]
pub struct Engine(Arc<Shared>);

struct Shared {
    gpu: Option<Gpu>,
    /// The storage of each buffer that the caller also has, so that aliases are known as such.
    lent: Mutex<Vec<Weak<Storage>>>,
}

/// The memory behind an array and its views.
pub(crate) struct Storage {
    pub engine: Engine,
    /// The bytes that hold elements. A pooled buffer has more.
    pub bytes: u64,
    pub memory: Memory,
}

pub(crate) enum Memory {
    Host(RwLock<Vec<u8>>),
    /// A `lent` buffer is known to the caller, and so is never recycled.
    Device {
        block: Block,
        lent: AtomicBool,
    },
}

impl Storage {
    /// The bytes that kernels may bind: all of a buffer that the caller can wrap.
    pub fn bound_bytes(&self) -> u64 {
        match &self.memory {
            Memory::Device { block, lent } if lent.load(Ordering::Relaxed) => {
                block.buffer.size() / CHUNK_BYTES as u64 * CHUNK_BYTES as u64
            }
            _ => self.bytes,
        }
    }

    pub fn block(&self) -> Option<&Block> {
        match &self.memory {
            Memory::Device { block, .. } => Some(block),
            Memory::Host(_) => None,
        }
    }
}

impl Drop for Storage {
    fn drop(&mut self) {
        if let (Memory::Device { block, lent }, Some(gpu)) = (&mut self.memory, self.engine.device()) {
            if *lent.get_mut() { gpu.disown(block.clone()) } else { gpu.release(block.clone()) }
        }
    }
}

#[cfg(not(target_family = "wasm"))]
impl Engine {
    /// The best GPU, or the CPU engine with a logged warning if there is none.
    ///
    /// # Errors
    ///
    /// Fails instead of falling back when `WGPU_BACKEND` or `WGPU_ADAPTER_NAME` is set.
    pub fn new() -> Result<Self> {
        Self::gpu().or_else(Self::fall_back)
    }

    /// The best GPU that `WGPU_BACKEND` and `WGPU_ADAPTER_NAME` allow.
    ///
    /// # Errors
    ///
    /// [`Error::NoAdapter`] if there is none.
    pub fn gpu() -> Result<Self> {
        Self::with_options(EngineOptions::new())
    }

    /// An engine as the options ask. It never falls back to the CPU.
    pub fn with_options(options: EngineOptions) -> Result<Self> {
        pollster::block_on(Self::open(options, Waiting::Block))
    }

    /// Every adapter that `WGPU_BACKEND` allows.
    pub fn adapters() -> Vec<AdapterInfo> {
        pollster::block_on(run::adapters())
    }

    /// Waits until all work recorded so far is done.
    pub fn synchronize(&self) -> Result<()> {
        self.device().map_or(Ok(()), |gpu| pollster::block_on(gpu.synchronize(Waiting::Block)))
    }
}

impl Engine {
    /// The reference in plain Rust: the same bytes as any GPU, slowly.
    pub fn cpu() -> Self {
        Self::on(None)
    }

    /// The best GPU, or the CPU engine with a logged warning, without blocking.
    pub async fn new_async() -> Result<Self> {
        Self::gpu_async().await.or_else(Self::fall_back)
    }

    /// The best GPU, without blocking.
    pub async fn gpu_async() -> Result<Self> {
        Self::with_options_async(EngineOptions::new()).await
    }

    /// An engine as the options ask, without blocking.
    pub async fn with_options_async(options: EngineOptions) -> Result<Self> {
        Self::open(options, Waiting::Yield).await
    }

    /// Every adapter that `WGPU_BACKEND` allows, without blocking.
    pub async fn adapters_async() -> Vec<AdapterInfo> {
        run::adapters().await
    }

    /// Completes when all work recorded so far is done.
    pub async fn synchronize_async(&self) -> Result<()> {
        match self.device() {
            Some(gpu) => gpu.synchronize(Waiting::Yield).await,
            None => Ok(()),
        }
    }

    /// Sends recorded work to the device now, without waiting for it.
    pub fn flush(&self) -> Result<()> {
        self.device().map_or(Ok(()), Gpu::submit_pending)
    }

    /// Frees the pool's idle buffers and both caches. Arrays are unaffected.
    pub fn trim(&self) -> Result<()> {
        self.device().map_or(Ok(()), Gpu::trim)
    }

    /// The counters as they stand.
    pub fn stats(&self) -> Stats {
        self.device().map(Gpu::stats).unwrap_or_default()
    }

    /// The adapter, the limits and the float instructions in use.
    pub fn info(&self) -> Info {
        let Some(gpu) = self.device() else {
            let adapter = AdapterInfo {
                name: "CPU reference".into(),
                backend: Backend::Cpu,
                driver: "wgpix".into(),
                software: true,
            };
            let all = ExactFloats { add_multiply: true, fma: true, divide: true, sqrt: true };
            return Info {
                adapter,
                buffer_limit: HOST_LIMIT,
                binding_limit: HOST_LIMIT,
                bindings: usize::MAX,
                f32: all,
                f64: all,
            };
        };
        Info {
            adapter: run::describe(gpu.device.adapter_info()),
            buffer_limit: gpu.buffer_limit(),
            binding_limit: gpu.limits.binding_bytes,
            bindings: gpu.limits.bindings,
            f32: gpu.behaviour.f32,
            f64: gpu.behaviour.f64,
        }
    }

    /// Copies elements in C order to a new array.
    ///
    /// # Errors
    ///
    /// Fails unless `data` has as many elements as `shape`, and the engine has room.
    pub fn upload<T: Element>(&self, data: &[T], shape: impl AsRef<[usize]>) -> Result<Array> {
        self.upload_bytes(bytemuck::cast_slice(data), shape, T::DTYPE)
    }

    /// Like [`upload`](Self::upload), from little-endian bytes of a type chosen at run time.
    pub fn upload_bytes(&self, bytes: &[u8], shape: impl AsRef<[usize]>, dtype: DType) -> Result<Array> {
        let shape = shape.as_ref();
        check_shape("upload", shape)?;
        let (wanted, size) = (count(shape), dtype.size());
        let given = bytes.len() as f64 / size as f64;
        ensure!(
            given == wanted as f64,
            Shape,
            "upload",
            "{shape:?} has {wanted} elements, but {given} of {dtype} were given"
        );
        let array = self.allocate(shape, dtype)?;
        match (&array.storage.memory, self.device()) {
            (Memory::Device { block, .. }, Some(gpu)) => gpu.upload(block, bytes)?,
            (Memory::Host(host), _) => host.write().copy_from_slice(bytes),
            (Memory::Device { .. }, None) => unreachable!("the CPU engine allocates host memory"),
        }
        Ok(array)
    }

    /// A new array of zeros.
    pub fn zeros(&self, shape: impl AsRef<[usize]>, dtype: DType) -> Result<Array> {
        self.filled("zeros", shape.as_ref(), 0, dtype)
    }

    /// A new array of one number, or of a list with one value per entry of the last axis.
    /// Values saturate to `dtype`.
    pub fn full(&self, shape: impl AsRef<[usize]>, value: impl IntoExpr, dtype: DType) -> Result<Array> {
        self.filled("full", shape.as_ref(), value, dtype)
    }

    fn filled(&self, operation: &'static str, shape: &[usize], value: impl IntoExpr, dtype: DType) -> Result<Array> {
        check_shape(operation, shape)?;
        let array = self.allocate(shape, dtype)?;
        array.write(operation, None, value.into_expr())?;
        Ok(array)
    }

    async fn open(options: EngineOptions, waiting: Waiting) -> Result<Self> {
        match options.backend {
            Some(Backend::Cpu) => Ok(Self::cpu()),
            _ => Ok(Self::on(Some(Gpu::open(&options, waiting).await?))),
        }
    }

    fn fall_back(error: Error) -> Result<Self> {
        if ["WGPU_BACKEND", "WGPU_ADAPTER_NAME"].iter().any(|name| std::env::var_os(name).is_some()) {
            return Err(error);
        }
        log::warn!("{error}; using the CPU engine, which is slow");
        Ok(Self::cpu())
    }

    pub(crate) fn on(gpu: Option<Gpu>) -> Self {
        Self(Arc::new(Shared { gpu, lent: Mutex::default() }))
    }

    pub(crate) fn device(&self) -> Option<&Gpu> {
        self.0.gpu.as_ref()
    }

    /// A packed array with any contents, of a shape that passed [`check_shape`].
    pub(crate) fn allocate(&self, shape: &[usize], dtype: DType) -> Result<Array> {
        let bytes = count(shape) as u64 * dtype.size() as u64;
        let memory = match self.device() {
            Some(gpu) => Memory::Device { block: gpu.allocate(bytes)?, lent: AtomicBool::new(false) },
            None if bytes > HOST_LIMIT => return Err(Error::TooLarge { bytes, limit: HOST_LIMIT }),
            None => Memory::Host(RwLock::new(memory::allocate(bytes as usize)?)),
        };
        let storage = Storage { engine: self.clone(), bytes, memory };
        Ok(Array { storage: Arc::new(storage), dtype, layout: Layout::contiguous(shape) })
    }

    /// The storage of a buffer that the caller has; `new` makes it if there is none yet.
    pub(crate) fn lend(&self, buffer: &wgpu::Buffer, new: impl FnOnce() -> Arc<Storage>) -> Arc<Storage> {
        let holds = |storage: &Arc<Storage>| storage.block().is_some_and(|block| block.buffer == *buffer);
        let mut known = self.0.lent.lock();
        known.retain(|storage| storage.strong_count() > 0);
        known.iter().filter_map(Weak::upgrade).find(holds).unwrap_or_else(|| {
            let storage = new();
            if let Memory::Device { lent, .. } = &storage.memory {
                lent.store(true, Ordering::Relaxed);
            }
            known.push(Arc::downgrade(&storage));
            storage
        })
    }
}

/// Engines are equal if one is a clone of the other.
impl PartialEq for Engine {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Engine {}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let adapter = self.info().adapter;
        write!(f, "Engine({}, {})", adapter.name, adapter.backend)
    }
}
