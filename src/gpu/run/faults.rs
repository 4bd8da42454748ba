//! Turns wgpu's errors, panics and lost devices into values.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::{Arc, OnceLock},
    task::{Context, Poll, Waker},
};

use wgpu::ErrorFilter;

use crate::base::error::{Error, Result};

/// Remembers why a device stopped being usable.
#[derive(Clone, Default)]
pub(super) struct Faults {
    lost: Arc<OnceLock<String>>,
}

impl Faults {
    /// For a device of our own, whose handlers are ours to set.
    pub fn watching(device: &wgpu::Device) -> Self {
        let faults = Self::default();
        let (on_loss, on_error) = (faults.clone(), faults.clone());
        device.set_device_lost_callback(move |reason, message| drop(on_loss.lose(format!("{reason:?} {message}"))));
        device.on_uncaptured_error(Arc::new(move |error| drop(on_error.lose(error))));
        faults
    }

    pub fn check(&self) -> Result<()> {
        self.lost.get().map_or(Ok(()), |cause| Err(Error::DeviceLost(cause.clone())))
    }

    /// Fails every later call, and returns the error that they will give.
    pub fn lose(&self, cause: impl ToString) -> Error {
        Error::DeviceLost(self.lost.get_or_init(|| cause.to_string().trim().to_owned()).clone())
    }

    /// Runs a call that panics when the driver is gone.
    pub fn catch<T>(&self, call: impl FnOnce() -> T) -> Result<T> {
        catch_unwind(AssertUnwindSafe(call))
            .map_err(|panic| self.lose(panic.downcast_ref::<String>().map_or("the driver failed", String::as_str)))
    }

    /// Runs wgpu calls and returns their first error. Running out of memory reports 0 bytes.
    ///
    /// A browser answers error scopes later, so there the errors go to the device's handler,
    /// and surface at the next wait.
    pub fn guard<T>(&self, device: &wgpu::Device, calls: impl FnOnce() -> T) -> Result<T> {
        if cfg!(target_family = "wasm") {
            return Ok(calls());
        }
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| device.push_error_scope(filter));
        let value = self.catch(calls);
        let mut outcome = Ok(());
        for scope in scopes.into_iter().rev() {
            if let Poll::Ready(Some(error)) = pin!(scope.pop()).poll(&mut Context::from_waker(Waker::noop())) {
                outcome = outcome.and(Err(match error {
                    wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory { bytes: 0 },
                    other => Error::Device(other.to_string().trim().to_owned()),
                }));
            }
        }
        self.check().and(outcome).and(value)
    }
}
