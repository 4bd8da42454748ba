//! What wgpu leaves undone on OpenGL.
//!
//! It never asks for errors. A buffer that could not be allocated looks like any other, and the
//! commands that use it are skipped, so a download gives what its staging buffer held before.
//!
//! It also asks for version 3.3. Most drivers answer with their newest, but NVIDIA's gives just
//! that, with compute shaders as an extension. wgpu then writes GLSL that has none, and leaves out
//! the barriers between dispatches. On such an *old* context wgpix supplies both.

use super::{Gpu, raw::gl::take_errors};
use crate::base::error::{Error, Result};

/// Whether an adapter is a desktop OpenGL before 4.3, which made compute shaders a part of it.
pub(super) fn is_old(info: &wgpu::AdapterInfo) -> bool {
    // The description starts with the version, or else with "OpenGL ES".
    let mut numbers = info.driver_info.split(['.', ' ']).map(|number| number.parse::<u32>().ok());
    let version = numbers.next().flatten().zip(numbers.next().flatten());
    info.backend == wgpu::Backend::Gl && version.is_some_and(|version| version < (4, 3))
}

impl Gpu {
    /// Like `Faults::guard`, for calls that allocate. The caller holds the engine's state, so that
    /// no other thread takes their errors.
    pub(super) fn guard_memory<T>(&self, calls: impl FnOnce() -> T) -> Result<T> {
        if self.backend != wgpu::Backend::Gl {
            return self.faults.guard(&self.device, calls);
        }
        // OpenGL may keep only its first error, so older ones go first. What they spoilt is unknown.
        self.faults.catch(|| take_errors(&self.device))?.map_err(|error| self.faults.lose(error))?;
        let value = self.faults.guard(&self.device, calls);
        match self.faults.catch(|| take_errors(&self.device))? {
            Ok(()) => value,
            Err(error @ Error::OutOfMemory { .. }) => Err(error),
            Err(error) => Err(self.faults.lose(error)),
        }
    }
}
