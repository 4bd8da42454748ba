//! How to choose and limit an engine.

use std::{fmt, str::FromStr};

use crate::base::error::{Error, error};

/// What an engine runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// Vulkan.
    Vulkan,
    /// Apple's Metal.
    Metal,
    /// Direct3D 12.
    Dx12,
    /// OpenGL ES 3.1 or OpenGL 4.3, and later.
    Gl,
    /// A browser's WebGPU.
    WebGpu,
    /// The host's processor.
    Cpu,
    /// The reference in plain Rust, which results are checked against.
    Reference,
}

impl fmt::Display for Backend {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&format!("{self:?}").to_lowercase())
    }
}

impl FromStr for Backend {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let all = [Self::Vulkan, Self::Metal, Self::Dx12, Self::Gl, Self::WebGpu, Self::Cpu, Self::Reference];
        let found = all.into_iter().find(|backend| backend.to_string().eq_ignore_ascii_case(name));
        found.ok_or_else(|| {
            error!(
                Argument,
                "backend", "unknown back end {name:?}; use vulkan, metal, dx12, gl, webgpu, cpu or reference"
            )
        })
    }
}

/// What a device is taken to lack, so that the code for other devices can be run on this one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Profile {
    /// As on Metal: no instruction is trusted with infinities or NaN, and there is no f64.
    pub fast_math: bool,
    /// `fma` rounds twice.
    pub no_fma: bool,
    /// There is no f64.
    pub no_f64: bool,
    /// WebGPU's default limits.
    pub default_limits: bool,
    /// A processor has no AVX-512.
    pub no_avx512: bool,
    /// It has no AVX2 either.
    pub no_avx2: bool,
}

/// Names between commas, such as `no-fma,no-f64`.
impl FromStr for Profile {
    type Err = Error;

    fn from_str(names: &str) -> Result<Self, Error> {
        names.split(',').try_fold(Self::default(), |profile, name| match name {
            "fast-math" => Ok(Self { fast_math: true, ..profile }),
            "no-fma" => Ok(Self { no_fma: true, ..profile }),
            "no-f64" => Ok(Self { no_f64: true, ..profile }),
            "default-limits" => Ok(Self { default_limits: true, ..profile }),
            "no-avx512" => Ok(Self { no_avx512: true, ..profile }),
            "no-avx2" => Ok(Self { no_avx2: true, ..profile }),
            _ => Err(error!(
                Argument,
                "profile", "unknown name {name:?}; use fast-math, no-fma, no-f64, default-limits, no-avx512 or no-avx2"
            )),
        })
    }
}

/// Settings for [`Engine::with_options`](crate::Engine::with_options).
#[derive(Debug, Clone)]
#[must_use]
pub struct EngineOptions {
    pub(crate) backend: Option<Backend>,
    pub(crate) adapter: Option<String>,
    pub(crate) index: Option<usize>,
    pub(crate) portable: bool,
    pub(crate) profile: Profile,
    pub(crate) pool_bytes: u64,
    pub(crate) memory_limit: u64,
    pub(crate) binding_limit: u64,
    pub(crate) pipeline_capacity: usize,
    pub(crate) threads: usize,
    /// Whether adapters that run on the CPU are left out.
    pub(crate) hardware_only: bool,
}

impl Default for EngineOptions {
    fn default() -> Self {
        Self {
            backend: None,
            adapter: None,
            index: None,
            portable: false,
            profile: Profile::default(),
            pool_bytes: 1 << 30,
            memory_limit: u64::MAX,
            binding_limit: u64::MAX,
            pipeline_capacity: 1024,
            threads: 0,
            hardware_only: false,
        }
    }
}

impl EngineOptions {
    /// The defaults: the best adapter, with all that it offers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Uses this back end or fails. Takes the place of `WGPU_BACKEND`.
    pub fn backend(self, backend: Backend) -> Self {
        Self { backend: Some(backend), ..self }
    }

    /// Uses an adapter whose name contains this, in any case. Takes the place of `WGPU_ADAPTER_NAME`.
    pub fn adapter(self, name: impl Into<String>) -> Self {
        Self { adapter: Some(name.into()), ..self }
    }

    /// Uses the adapter that has this [index](crate::AdapterInfo::index), since two cards of one kind share a name. Takes the
    /// place of `WGPIX_ADAPTER_INDEX`.
    pub fn index(self, index: usize) -> Self {
        Self { index: Some(index), ..self }
    }

    /// Forces software floats, WebGPU's default limits and no optional feature, such as a processor's wider vectors.
    /// Results are the same, and slower.
    pub fn portable(self, portable: bool) -> Self {
        Self { portable, ..self }
    }

    /// For tests and benchmarks. Any release may change it.
    #[doc(hidden)]
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// The most bytes of idle buffers to keep for reuse; by default 1 GiB.
    pub fn pool_bytes(self, pool_bytes: u64) -> Self {
        Self { pool_bytes, ..self }
    }

    /// The most bytes of device memory for arrays and the pool together. Beyond it, calls fail
    /// as if the device had run out.
    pub fn memory_limit(self, memory_limit: u64) -> Self {
        Self { memory_limit, ..self }
    }

    /// The most bytes of one buffer that a dispatch binds, if the device allows more; at least
    /// 64 KiB. Work on longer arrays is split.
    pub fn binding_limit(self, binding_limit: u64) -> Self {
        Self { binding_limit, ..self }
    }

    /// The most compiled kernels to keep; by default 1,024.
    pub fn pipeline_capacity(self, pipeline_capacity: usize) -> Self {
        Self { pipeline_capacity, ..self }
    }

    /// The most threads that the CPU engine works on, or that copy a GPU's transfers, the caller's included. By default, and
    /// for 0, it is `RAYON_NUM_THREADS` or else one for each core. Unless it is 1, a GPU also has a thread that submits long runs
    /// of small calls. Results are the same for any number.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }
}
