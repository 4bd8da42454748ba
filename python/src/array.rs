//! The base class of `wgpix.Array`, which holds an array of the library's trace.

use std::{
    cell::Cell,
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use numpy::{PyArrayDyn, PyArrayMethods, PyReadwriteArray1};
use pyo3::{
    PyTraverseError, PyVisit,
    exceptions::{PyBaseException, PyTypeError},
    prelude::*,
    sync::PyOnceLock,
    types::{PyBool, PySlice, PyTuple, PyType},
};
use wgpix::{DType, Slice, f16, script::Tensor};

use crate::{
    OrRaise,
    arguments::operand,
    cuda::CudaValue,
    forks::{Held, detached},
    home::Home,
    scope,
};

/// Making a NumPy array in Python takes longer than copying this many elements once more.
const FEW_ELEMENTS: usize = 512;

/// Evaluates an expression with a name for the Rust type of a [`DType`].
macro_rules! with_element {
    ($dtype:expr, $name:ident => $body:expr) => {
        with_element!($dtype, [U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, F16 f16, F32 f32, F64 f64], $name => $body)
    };
    ($dtype:expr, [$($variant:ident $rust:ty),*], $name:ident => $body:expr) => {
        match $dtype {
            $(DType::$variant => {
                type $name = $rust;
                $body
            })*
            other => Err(PyTypeError::new_err(format!("NumPy has no {other}"))),
        }
    };
}

thread_local! {
    /// PyO3 can make an instance of a subclass that Python defines only by calling that class. So `instantiate` leaves the
    /// new array here, and the constructor takes it.
    static NEXT: Cell<Option<ArrayBase>> = const { Cell::new(None) };
}

/// `wgpix.Array` inherits these methods, so those that are not for users have names with a leading underscore.
#[pyclass(frozen, subclass, module = "wgpix._core")]
pub struct ArrayBase {
    /// An array that could not be uploaded in another process has the exception instead, and any use of it raises that.
    contents: Result<Contents, Py<PyBaseException>>,
    is_test: AtomicBool,
}

struct Contents {
    tensor: Held<Tensor>,
    /// The `wgpix.Engine`.
    owner: Py<PyAny>,
}

impl ArrayBase {
    /// A `wgpix.Array` on a `wgpix.Engine`.
    pub fn wrap<'py>(tensor: Held<Tensor>, owner: &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>> {
        Self::instantiate(owner.py(), Ok(Contents { tensor, owner: owner.clone().unbind() }))
    }

    fn instantiate(py: Python<'_>, contents: Result<Contents, Py<PyBaseException>>) -> PyResult<Bound<'_, PyAny>> {
        static ARRAY: PyOnceLock<Py<PyType>> = PyOnceLock::new();
        let class = ARRAY.import(py, "wgpix._array", "Array")?;
        NEXT.set(Some(Self { contents, is_test: AtomicBool::new(false) }));
        class.call0()
    }

    fn contents(&self) -> PyResult<&Contents> {
        self.contents.as_ref().map_err(|cause| Python::attach(|py| cause.bind(py).clone().into()))
    }

    pub fn tensor(&self) -> PyResult<&Tensor> {
        self.contents()?.tensor.get()
    }

    pub fn home<'a, 'py>(&'a self, py: Python<'py>) -> PyResult<Home<'a, 'py>> {
        let Contents { tensor, owner } = self.contents()?;
        Ok(Home { trace: tensor.get()?.trace(), on_gpu: tensor.on_gpu, owner: owner.bind(py) })
    }
}

#[pymethods]
impl ArrayBase {
    #[new]
    fn new() -> PyResult<Self> {
        NEXT.take().ok_or_else(|| PyTypeError::new_err("make an array with wgpix.asarray, zeros or full"))
    }

    /// An array with no engine and no elements, only the reason why.
    #[staticmethod]
    #[pyo3(name = "_stranded")]
    fn stranded(cause: Bound<'_, PyBaseException>) -> PyResult<Bound<'_, PyAny>> {
        Self::instantiate(cause.py(), Err(cause.unbind()))
    }

    fn __traverse__(&self, visit: PyVisit<'_>) -> Result<(), PyTraverseError> {
        visit.call(self.contents.as_ref().map_or_else(Py::as_any, |contents| &contents.owner))
    }

    #[getter(_engine)]
    fn owner(&self) -> PyResult<&Py<PyAny>> {
        Ok(&self.contents()?.owner)
    }

    /// The extent of each axis.
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.tensor()?.shape())
    }

    #[getter(_type_name)]
    fn type_name(&self) -> PyResult<String> {
        Ok(self.tensor()?.dtype().to_string())
    }

    /// A number that only this array and its views have.
    #[getter(_identity)]
    fn identity(&self) -> PyResult<usize> {
        Ok(self.tensor()?.identity())
    }

    /// Whether NumPy would have bools here. It decides only on a warning.
    #[getter(_is_test)]
    fn is_test(&self) -> bool {
        self.is_test.load(Relaxed)
    }

    #[setter(_is_test)]
    fn set_is_test(&self, is_test: bool) {
        self.is_test.store(is_test, Relaxed);
    }

    #[pyo3(name = "_slice")]
    fn slice<'py>(&self, py: Python<'py>, keys: Vec<Bound<'_, PyAny>>) -> PyResult<Bound<'py, PyAny>> {
        let (tensor, slices) = (self.tensor()?, keys.iter().map(slice_of).collect::<PyResult<Vec<_>>>()?);
        self.home(py)?.array(detached(py, || tensor.slice(&slices)).or_raise()?)
    }

    #[pyo3(name = "_transposed")]
    fn transposed<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        let tensor = self.tensor()?;
        self.home(py)?.array(detached(py, || tensor.transposed()).or_raise()?)
    }

    #[pyo3(name = "_assign")]
    fn assign(&self, py: Python<'_>, value: &Bound<'_, PyAny>) -> PyResult<()> {
        let Home { trace, on_gpu, owner } = self.home(py)?;
        let (out, value) = (self.tensor()?, operand(value, owner)?);
        scope::run(py, on_gpu, |scope| trace.assign(out, value, scope))
    }

    #[pyo3(name = "_cuda")]
    fn cuda(&self, py: Python<'_>) -> PyResult<CudaValue> {
        CudaValue::of(py, self.tensor()?, self.home(py)?.on_gpu)
    }

    /// On the CPU engine, computes the elements straight into the bytes of a NumPy array that they do not depend on, and
    /// returns whether it did.
    #[pyo3(name = "_compute_into")]
    fn compute_into(&self, py: Python<'_>, mut bytes: PyReadwriteArray1<'_, u8>) -> PyResult<bool> {
        let (tensor, bytes) = (self.tensor()?, bytes.as_slice_mut()?);
        detached(py, || tensor.compute_into(bytes)).or_raise()
    }

    /// Fills a C-ordered NumPy array of this one's type and size.
    #[pyo3(name = "_read_into")]
    fn read_into(&self, py: Python<'_>, host: &Bound<'_, PyAny>) -> PyResult<()> {
        let tensor = self.tensor()?;
        with_element!(tensor.dtype(), T => {
            let mut host = host.cast::<PyArrayDyn<T>>()?.try_readwrite()?;
            let elements = host.as_slice_mut()?;
            detached(py, || tensor.read()?.read_into(elements)).or_raise()
        })
    }

    /// The elements in a new NumPy array. `None` unless they are few, since this could not report a lack of memory.
    #[pyo3(name = "_read_if_few")]
    fn read_if_few<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        let tensor = self.tensor()?;
        if !(1..=FEW_ELEMENTS).contains(&tensor.shape().iter().product()) {
            return Ok(None);
        }
        with_element!(tensor.dtype(), T => {
            let host = PyArrayDyn::<T>::zeros(py, tensor.shape(), false);
            // SAFETY: nothing else has the new array. The safe borrow would enter it in a table of all that are borrowed.
            let elements = unsafe { host.as_slice_mut() }?;
            detached(py, || tensor.read()?.read_into(elements)).or_raise()?;
            Ok(Some(host.into_any()))
        })
    }
}

fn slice_of(key: &Bound<'_, PyAny>) -> PyResult<Slice> {
    if key.is_instance_of::<PySlice>() {
        // Python clips a bound of any size.
        let part = |name: &str| -> PyResult<_> {
            Ok(key
                .getattr(name)?
                .extract::<Option<i128>>()?
                .map(|n| n.clamp(isize::MIN as i128, isize::MAX as i128) as isize))
        };
        return Ok(Slice::Range { start: part("start")?, stop: part("stop")?, step: part("step")?.unwrap_or(1) });
    }
    match key.extract() {
        _ if key.is_none() => Ok(Slice::NewAxis),
        _ if key.is(key.py().Ellipsis()) => Ok(Slice::Ellipsis),
        Ok(index) if !key.is_instance_of::<PyBool>() => Ok(Slice::Index(index)),
        _ => Err(PyTypeError::new_err(
            "an index is an integer, a slice, None or ...; for a list use take, and for a mask use mask= or select",
        )),
    }
}
