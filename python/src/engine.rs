//! Engines, and the calls on them.

use std::collections::HashMap;

use numpy::PyReadonlyArray1;
use pyo3::{
    prelude::*,
    types::{PyCapsule, PyTuple},
};
use wgpix::{
    AdapterInfo, Backend, EngineOptions,
    script::{self, Kind, Trace},
};

use crate::{
    OrRaise,
    arguments::argument,
    custom::WgslFunction,
    dlpack,
    forks::{Held, check_opening, detached, is_gpu},
    home::Home,
    scope,
};

/// The memory of a NumPy array, which lives as long as this does.
struct Borrowed {
    _owner: Py<PyAny>,
    start: *const u8,
    len: usize,
}

// SAFETY: it only reads the bytes, and `Py` may be on any thread.
unsafe impl Send for Borrowed {}
// SAFETY: likewise.
unsafe impl Sync for Borrowed {}

impl AsRef<[u8]> for Borrowed {
    fn as_ref(&self) -> &[u8] {
        // SAFETY: they are the bytes of a slice of the owner, and NumPy neither frees nor moves the memory of an array that
        // has references. As with any native call, no other thread may write it meanwhile. A safe borrow would need the GIL.
        unsafe { std::slice::from_raw_parts(self.start, self.len) }
    }
}

/// The fields of `wgpix.Adapter`.
type Adapter = (String, String, usize, bool);

fn described(adapter: AdapterInfo) -> Adapter {
    (adapter.name, adapter.backend.to_string(), adapter.index, adapter.software)
}

#[pyfunction]
pub fn adapters(py: Python<'_>) -> PyResult<Vec<Adapter>> {
    check_opening(true)?;
    Ok(detached(py, wgpix::Engine::adapters).into_iter().map(described).collect())
}

#[pyclass(frozen, module = "wgpix._core")]
pub struct Engine(Held<Trace>);

impl Engine {
    fn of(engine: wgpix::Engine) -> Self {
        let on_gpu = is_gpu(engine.info().adapter.backend);
        Self(Held::new(Trace::new(engine), on_gpu))
    }

    fn engine(&self) -> PyResult<&wgpix::Engine> {
        self.0.get().map(Trace::engine)
    }

    fn home<'a, 'py>(&'a self, owner: &'a Bound<'py, PyAny>) -> PyResult<Home<'a, 'py>> {
        Ok(Home { trace: self.0.get()?, on_gpu: self.0.on_gpu, owner })
    }
}

#[pymethods]
impl Engine {
    #[new]
    fn new(
        py: Python<'_>,
        backend: Option<&str>,
        adapter: Option<&str>,
        index: Option<usize>,
        portable: bool,
        pool_bytes: Option<u64>,
        threads: usize,
    ) -> PyResult<Self> {
        let backend = backend.filter(|&name| name != "gpu").map(str::parse::<Backend>).transpose().or_raise()?;
        check_opening(backend.is_none_or(is_gpu))?;
        let mut options = EngineOptions::new().portable(portable).threads(threads);
        options = backend.into_iter().fold(options, EngineOptions::backend);
        options = adapter.into_iter().fold(options, EngineOptions::adapter);
        options = index.into_iter().fold(options, EngineOptions::index);
        options = pool_bytes.into_iter().fold(options, EngineOptions::pool_bytes);
        detached(py, || wgpix::Engine::with_options(options)).or_raise().map(Self::of)
    }

    /// The best GPU that is real hardware, or else the CPU engine.
    #[staticmethod]
    fn fastest(py: Python<'_>, threads: usize) -> PyResult<Self> {
        check_opening(true)?;
        detached(py, || wgpix::Engine::fastest_with_threads(threads)).or_raise().map(Self::of)
    }

    fn adapter(&self) -> PyResult<Adapter> {
        Ok(described(self.engine()?.info().adapter))
    }

    fn unreachable_gpu(&self) -> PyResult<Option<String>> {
        Ok(self.engine()?.unreachable_gpu())
    }

    fn stats(&self) -> PyResult<HashMap<&'static str, u64>> {
        Ok(self.engine()?.stats().entries().collect())
    }

    fn synchronize(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.engine()?;
        detached(py, || engine.synchronize()).or_raise()
    }

    fn trim(&self, py: Python<'_>) -> PyResult<()> {
        let engine = self.engine()?;
        detached(py, || engine.trim()).or_raise()
    }

    /// Here and below, `owner` is the `wgpix.Engine` that holds this one.
    fn upload<'py>(
        &self,
        bytes: PyReadonlyArray1<'_, u8>,
        shape: Vec<usize>,
        dtype: &str,
        owner: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (home, engine, bytes) = (self.home(owner)?, self.engine()?, bytes.as_slice()?);
        let array = detached(owner.py(), || engine.upload_bytes(bytes, shape, dtype.parse()?)).or_raise()?;
        home.array(home.trace.hold(array))
    }

    /// Like `upload`, but the CPU engine reads the bytes where they are. They must not change while the array is in use.
    fn borrow<'py>(
        &self,
        bytes: PyReadonlyArray1<'_, u8>,
        shape: Vec<usize>,
        dtype: &str,
        owner: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let (home, engine, slice) = (self.home(owner)?, self.engine()?, bytes.as_slice()?);
        let lent =
            Box::new(Borrowed { _owner: bytes.as_any().clone().unbind(), start: slice.as_ptr(), len: slice.len() });
        let array = detached(owner.py(), || script::borrow(engine, lent, &shape, dtype.parse()?)).or_raise()?;
        home.array(home.trace.hold(array))
    }

    /// Copies a tensor of CUDA's, and says whether its elements are bool.
    fn copy_from_cuda<'py>(
        &self,
        capsule: &Bound<'_, PyCapsule>,
        owner: &Bound<'py, PyAny>,
    ) -> PyResult<(Bound<'py, PyAny>, bool)> {
        let home = self.home(owner)?;
        let (array, is_bool) = dlpack::copy_of(home.trace.engine(), capsule)?;
        Ok((home.array(home.trace.hold(array))?, is_bool))
    }

    /// Like `call`, for a caller's own function.
    fn apply<'py>(
        &self,
        function: &WgslFunction,
        operands: Vec<Bound<'_, PyAny>>,
        mask: &Bound<'_, PyAny>,
        out: &Bound<'_, PyAny>,
        owner: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let operands = operands.iter().map(|own| argument(Kind::Operand, own, owner)).collect::<PyResult<_>>()?;
        let others = [argument(Kind::Mask, mask, owner)?, argument(Kind::Out, out, owner)?];
        let home @ Home { trace, on_gpu, .. } = self.home(owner)?;
        home.array(scope::run(owner.py(), on_gpu, |scope| trace.apply(&function.0, operands, others, scope))?)
    }

    /// See [`Home::call`].
    fn call<'py>(
        &self,
        name: &str,
        arguments: &Bound<'py, PyTuple>,
        mask: &Bound<'py, PyAny>,
        out: &Bound<'py, PyAny>,
        owner: &Bound<'py, PyAny>,
    ) -> PyResult<Bound<'py, PyAny>> {
        self.home(owner)?.call(name, arguments, mask, out)
    }
}
