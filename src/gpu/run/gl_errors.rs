//! Asks OpenGL whether it has run out of memory, which wgpu never does.
//!
//! A buffer that OpenGL could not allocate looks like any other, and the commands that use it are
//! skipped, so a download gives whatever its staging buffer held before.

use super::Gpu;
use crate::base::error::{Error, Result};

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

#[cfg(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd", target_os = "netbsd"))]
#[expect(unsafe_code, reason = "wgpu has no safe way to OpenGL's errors")]
fn take_errors(device: &wgpu::Device) -> Result<()> {
    use glow::HasContext;
    /// A driver has at most a flag for each kind of error.
    const MAX_ERRORS: usize = 8;

    // SAFETY: the raw device is only borrowed, and nothing of it is destroyed.
    let Some(raw) = (unsafe { device.as_hal::<wgpu::hal::api::Gles>() }) else { return Ok(()) };
    let context = raw.context().lock();
    let mut outcome = Ok(());
    for _ in 0..MAX_ERRORS {
        // SAFETY: the lock makes the context current on this thread, and the call takes no pointer.
        match unsafe { context.get_error() } {
            glow::NO_ERROR => break,
            glow::OUT_OF_MEMORY => outcome = Err(Error::OutOfMemory { bytes: 0 }),
            glow::CONTEXT_LOST => return Err(Error::Device("the OpenGL context was reset".to_owned())),
            _ => {}
        }
    }
    outcome
}

/// Here wgpu has no OpenGL back end.
#[cfg(not(any(windows, target_os = "linux", target_os = "android", target_os = "freebsd", target_os = "netbsd")))]
fn take_errors(_: &wgpu::Device) -> Result<()> {
    Ok(())
}
