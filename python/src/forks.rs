//! What a forked child may go on using. It has its parent's locks, but not the threads that may hold them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

use pyo3::{exceptions::PyRuntimeError, marker::Ungil, prelude::*};
use wgpix::Backend;

static DRIVER_LOADED: AtomicBool = AtomicBool::new(false);
/// The calls that run without the GIL just now. It changes only with the GIL, which a fork holds too.
static CALLS: AtomicUsize = AtomicUsize::new(0);
static GPUS_ABANDONED: AtomicBool = AtomicBool::new(false);
static ALL_ABANDONED: AtomicBool = AtomicBool::new(false);

/// Called in a forked child.
#[pyfunction]
pub fn abandon_devices() {
    GPUS_ABANDONED.store(DRIVER_LOADED.load(Relaxed), Relaxed);
    ALL_ABANDONED.fetch_or(CALLS.load(Relaxed) > 0, Relaxed);
}

/// Runs a call into the library without the GIL.
pub fn detached<T: Ungil>(py: Python<'_>, call: impl Ungil + FnOnce() -> T) -> T {
    CALLS.fetch_add(1, Relaxed);
    let result = py.detach(call);
    CALLS.fetch_sub(1, Relaxed);
    result
}

pub fn is_gpu(backend: Backend) -> bool {
    !matches!(backend, Backend::Cpu | Backend::Reference)
}

/// Why this process cannot use the host's engines, or a GPU, if it cannot.
fn obstacle(on_gpu: bool) -> Option<&'static str> {
    let of_gpu = (on_gpu && GPUS_ABANDONED.load(Relaxed)).then_some("after a GPU was opened");
    of_gpu.or(ALL_ABANDONED.load(Relaxed).then_some("while another thread was using it"))
}

pub fn check_process(on_gpu: bool) -> PyResult<()> {
    obstacle(on_gpu).map_or(Ok(()), |when| {
        Err(PyRuntimeError::new_err(format!(
            "wgpix cannot be used in a process forked {when}; use multiprocessing's 'spawn' start method"
        )))
    })
}

/// Like [`check_process`], before an engine is opened.
pub fn check_opening(on_gpu: bool) -> PyResult<()> {
    check_process(on_gpu)?;
    DRIVER_LOADED.fetch_or(on_gpu, Relaxed);
    Ok(())
}

/// Something that holds a device. In a child that cannot use that it is leaked, since freeing it could hang.
pub struct Held<T> {
    value: Option<T>,
    pub on_gpu: bool,
}

impl<T> Held<T> {
    pub fn new(value: T, on_gpu: bool) -> Self {
        Self { value: Some(value), on_gpu }
    }

    pub fn get(&self) -> PyResult<&T> {
        check_process(self.on_gpu).map(|()| self.value.as_ref().expect("it is taken only when dropped"))
    }
}

impl<T> Drop for Held<T> {
    fn drop(&mut self) {
        if obstacle(self.on_gpu).is_some() {
            std::mem::forget(self.value.take());
        }
    }
}
