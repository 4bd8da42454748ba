//! What an engine reports about itself.

use crate::base::options::Backend;

/// A device that can run kernels.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// The driver's name for it.
    pub name: String,
    /// The API that reaches it.
    pub backend: Backend,
    /// Its place among the adapters of that back end, best first. It is 0 for a device that you opened yourself.
    pub index: usize,
    /// The driver and its version.
    pub driver: String,
    /// Whether it runs on the CPU.
    pub software: bool,
}

/// An engine's adapter, limits and float behaviour.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Info {
    /// What it runs on.
    pub adapter: AdapterInfo,
    /// The bytes of the largest array.
    pub buffer_limit: u64,
    /// The bytes of an array that one dispatch reaches; longer ones take several.
    pub binding_limit: u64,
    /// The buffers that one dispatch reaches, its result included; longer chains take several.
    pub bindings: usize,
    /// The f32 instructions in use.
    pub f32: ExactFloats,
    /// The f64 instructions in use.
    pub f64: ExactFloats,
}

/// Which of a device's float instructions round correctly. Software stands in for the others.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ExactFloats {
    /// Addition and multiplication.
    pub add_multiply: bool,
    /// Fused multiply-add.
    pub fma: bool,
    /// Division.
    pub divide: bool,
    /// Square root.
    pub sqrt: bool,
}

macro_rules! stats {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// An engine's counters. The CPU engine counts only its passes, as dispatches, and its buffers.
        #[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
        #[non_exhaustive]
        pub struct Stats {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Stats {
            /// Every counter with its name.
            pub fn entries(&self) -> impl Iterator<Item = (&'static str, u64)> + use<> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }
        }
    };
}

stats! {
    /// Kernels launched.
    dispatches,
    /// Batches of commands sent to the device.
    submissions,
    /// Kernels compiled.
    pipelines_compiled,
    /// Compiled kernels now kept.
    pipelines_cached,
    /// Bind groups created.
    bind_groups_created,
    /// Bind groups now kept.
    bind_groups_cached,
    /// Buffers created for arrays and temporaries.
    buffers_created,
    /// Buffers taken from the pool instead.
    buffers_reused,
    /// Buffers created for transfers.
    staging_buffers_created,
    /// Bytes of the buffers that arrays now hold.
    live_bytes,
    /// Bytes of the idle buffers in the pool.
    pooled_bytes,
    /// Bytes of the transfer buffers now kept.
    staging_bytes,
    /// Bytes sent to the device.
    uploaded_bytes,
    /// Bytes read back.
    downloaded_bytes,
    /// Bytes of the tables now kept on the device.
    constant_bytes,
    /// Bytes of the memory that is shared with CUDA, in use or idle.
    cuda_bytes,
}
