//! The engine: choosing one, making arrays on it, and waiting for it.

use std::fmt;

use crate::{
    api::{Array, IntoExpr},
    base::{
        dtype::{DType, Element},
        error::{Error, Result, ensure},
        info::{AdapterInfo, Info, Stats},
        layout::{Layout, check_shape, count},
        options::EngineOptions,
    },
    device::Device,
    gpu::run::{self, Waiting},
};

/// A device with its pipeline cache and buffer pool, or the host's processor.
///
/// Clones share everything, and are equal. Calls record work and return at once; only reading an array back and
/// [`synchronize`](Self::synchronize) wait for it. On native targets, threads can share an engine.
///
/// ```
/// let engine = wgpix::Engine::new()?;
/// let a = engine.upload(&[10u8, 200, 250], [3])?;
/// assert_eq!((&a + 50).eval()?.to_vec::<u8>()?, [60, 250, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Engine(pub(crate) Device);

#[cfg(not(target_family = "wasm"))]
impl Engine {
    /// The best GPU, even a software driver, or the CPU engine with a logged warning if there is none.
    ///
    /// # Errors
    ///
    /// Fails instead of falling back when `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` or `WGPIX_ADAPTER_INDEX` is set.
    pub fn new() -> Result<Self> {
        Self::gpu().map(Self::warn_of_software).or_else(|error| Self::fall_back(error, &EngineOptions::new()))
    }

    /// The best GPU that is real hardware, or else the CPU engine with a logged warning. That is many times as fast as the
    /// software driver that [`new`](Self::new) would take. With one of the variables that `new` names, it is `new`.
    ///
    /// # Errors
    ///
    /// Fails if those variables allow no adapter.
    pub fn fastest() -> Result<Self> {
        Self::fastest_with_threads(0)
    }

    /// Likewise, with at most [so many threads](EngineOptions::threads).
    #[doc(hidden)]
    pub fn fastest_with_threads(threads: usize) -> Result<Self> {
        pollster::block_on(Self::open_fastest(threads, Waiting::Block))
    }

    /// The best GPU that `WGPU_BACKEND`, `WGPU_ADAPTER_NAME` and `WGPIX_ADAPTER_INDEX` allow.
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

    /// Every adapter that `WGPU_BACKEND` allows and that runs a kernel when it is tried.
    pub fn adapters() -> Vec<AdapterInfo> {
        pollster::block_on(run::adapters(Waiting::Block))
    }

    /// Waits until all work recorded so far is done.
    pub fn synchronize(&self) -> Result<()> {
        self.0.as_gpu().map_or(Ok(()), |gpu| pollster::block_on(gpu.synchronize(Waiting::Block)))
    }
}

impl Engine {
    /// An engine on the host's processor, with its vector instructions and all its cores. It gives the same bytes as
    /// any GPU, but runs no [`WgslFunction`](crate::WgslFunction).
    pub fn cpu() -> Self {
        Self(Device::cpu(&EngineOptions::new()))
    }

    /// The oracle to check another engine's results against: the obvious algorithm in plain Rust,
    /// which shares no fusion or arithmetic with the shaders.
    pub fn reference() -> Self {
        Self(Device::reference())
    }

    /// The best GPU, or the CPU engine with a logged warning, without blocking.
    pub async fn new_async() -> Result<Self> {
        Self::gpu_async()
            .await
            .map(Self::warn_of_software)
            .or_else(|error| Self::fall_back(error, &EngineOptions::new()))
    }

    /// The best GPU that is real hardware, or else the CPU engine with a logged warning, without blocking.
    pub async fn fastest_async() -> Result<Self> {
        Self::open_fastest(0, Waiting::Yield).await
    }

    /// The best GPU, without blocking.
    pub async fn gpu_async() -> Result<Self> {
        Self::with_options_async(EngineOptions::new()).await
    }

    /// An engine as the options ask, without blocking.
    pub async fn with_options_async(options: EngineOptions) -> Result<Self> {
        Self::open(options, Waiting::Yield).await
    }

    /// Every adapter that `WGPU_BACKEND` allows and that runs a kernel when it is tried, without blocking.
    pub async fn adapters_async() -> Vec<AdapterInfo> {
        run::adapters(Waiting::Yield).await
    }

    /// Completes when all work recorded so far is done.
    pub async fn synchronize_async(&self) -> Result<()> {
        match self.0.as_gpu() {
            Some(gpu) => gpu.synchronize(Waiting::Yield).await,
            None => Ok(()),
        }
    }

    /// Sends recorded work to the device now, without waiting for it.
    pub fn flush(&self) -> Result<()> {
        self.0.as_gpu().map_or(Ok(()), |gpu| gpu.submit_pending())
    }

    /// Frees the pool's idle buffers and the caches. Arrays are unaffected.
    pub fn trim(&self) -> Result<()> {
        self.0.trim()
    }

    /// The counters as they stand.
    pub fn stats(&self) -> Stats {
        self.0.stats()
    }

    /// The adapter, the limits and the float instructions in use.
    pub fn info(&self) -> Info {
        self.0.info()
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
        array.storage.upload(bytes)?;
        Ok(array)
    }

    /// A new array of zeros.
    ///
    /// # Errors
    ///
    /// Refuses more than six axes, and more bytes than a buffer holds.
    ///
    /// # Examples
    ///
    /// ```
    /// let a = wgpix::Engine::cpu().zeros([2], wgpix::DType::F32)?;
    /// assert_eq!(a.to_vec::<f32>()?, [0.0, 0.0]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn zeros(&self, shape: impl AsRef<[usize]>, dtype: DType) -> Result<Array> {
        self.filled("zeros", shape.as_ref(), 0, dtype)
    }

    /// A new array of one number, or of a list with one value per entry of the last axis.
    /// Values saturate to `dtype`.
    ///
    /// # Errors
    ///
    /// Refuses what `zeros` refuses, and a list that does not fit the last axis.
    ///
    /// # Examples
    ///
    /// ```
    /// let a = wgpix::Engine::cpu().full([2, 2], [7, 300], wgpix::DType::U8)?;
    /// assert_eq!(a.to_vec::<u8>()?, [7, 255, 7, 255]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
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
        Device::open(&options, waiting).await.map(Self)
    }

    async fn open_fastest(threads: usize, waiting: Waiting) -> Result<Self> {
        let options = EngineOptions { hardware_only: !is_chosen_by_environment(), threads, ..EngineOptions::new() };
        Self::open(options.clone(), waiting).await.or_else(|error| Self::fall_back(error, &options))
    }

    fn fall_back(error: Error, options: &EngineOptions) -> Result<Self> {
        if is_chosen_by_environment() {
            return Err(error);
        }
        log::warn!("{error}; using the CPU engine");
        Ok(Self(Device::cpu(options)))
    }

    /// Why the machine's GPU is out of reach and what mends that, if a slower engine stands in for it.
    #[doc(hidden)]
    pub fn unreachable_gpu(&self) -> Option<String> {
        (self.info().adapter.software && !is_chosen_by_environment()).then(run::unreachable_gpu).flatten()
    }

    fn warn_of_software(self) -> Self {
        self.unreachable_gpu().inspect(|advice| log::warn!("{advice}; using a software driver, which is slow"));
        self
    }

    /// A packed array with any contents, of a shape that passed [`check_shape`].
    pub(crate) fn allocate(&self, shape: &[usize], dtype: DType) -> Result<Array> {
        let storage = self.0.allocate(count(shape) as u64 * dtype.size() as u64)?;
        Ok(Array { engine: self.clone(), storage, dtype, layout: Layout::contiguous(shape) })
    }
}

impl fmt::Debug for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

fn is_chosen_by_environment() -> bool {
    ["WGPU_BACKEND", "WGPU_ADAPTER_NAME", run::INDEX_VARIABLE].iter().any(|name| std::env::var_os(name).is_some())
}
