//! An array of the library's trace, as Python holds it.

use numpy::{PyArrayDyn, PyArrayMethods, PyReadwriteArray1};
use pyo3::{
    exceptions::PyTypeError,
    prelude::*,
    types::{PyBool, PySlice, PyTuple},
};
use wgpix::{DType, Slice, f16, script::Tensor};

use crate::{
    OrRaise,
    arguments::operand,
    cuda::CudaValue,
    forks::{Held, detached},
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

#[pyclass(frozen, module = "wgpix._core")]
pub struct ArrayBase(Held<Tensor>);

impl ArrayBase {
    pub fn new(tensor: Tensor, on_gpu: bool) -> Self {
        Self(Held::new(tensor, on_gpu))
    }

    pub fn tensor(&self) -> PyResult<&Tensor> {
        self.0.get()
    }
}

#[pymethods]
impl ArrayBase {
    #[getter]
    fn shape<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, self.tensor()?.shape())
    }

    #[getter]
    fn dtype(&self) -> PyResult<String> {
        Ok(self.tensor()?.dtype().to_string())
    }

    /// A number that only this array and its views have.
    #[getter]
    fn identity(&self) -> PyResult<usize> {
        Ok(self.tensor()?.identity())
    }

    fn slice(&self, py: Python<'_>, keys: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let (tensor, slices) = (self.tensor()?, keys.iter().map(slice_of).collect::<PyResult<Vec<_>>>()?);
        detached(py, || tensor.slice(&slices)).or_raise().map(|view| Self::new(view, self.0.on_gpu))
    }

    fn transposed(&self, py: Python<'_>) -> PyResult<Self> {
        let tensor = self.tensor()?;
        detached(py, || tensor.transposed()).or_raise().map(|view| Self::new(view, self.0.on_gpu))
    }

    /// `engine` is the `wgpix.Engine` that a host array goes to.
    fn assign(&self, value: &Bound<'_, PyAny>, engine: &Bound<'_, PyAny>) -> PyResult<()> {
        let (out, value) = (self.tensor()?, operand(value, engine)?);
        scope::run(engine.py(), self.0.on_gpu, |scope| out.trace().assign(out, value, scope))
    }

    fn cuda(&self, py: Python<'_>) -> PyResult<CudaValue> {
        CudaValue::of(py, self.tensor()?, self.0.on_gpu)
    }

    /// On the CPU engine, computes the elements straight into the bytes of a NumPy array that they do not depend on, and
    /// returns whether it did.
    fn compute_into(&self, py: Python<'_>, mut bytes: PyReadwriteArray1<'_, u8>) -> PyResult<bool> {
        let (tensor, bytes) = (self.tensor()?, bytes.as_slice_mut()?);
        detached(py, || tensor.compute_into(bytes)).or_raise()
    }

    /// Fills a C-ordered NumPy array of this one's type and size.
    fn read_into(&self, py: Python<'_>, host: &Bound<'_, PyAny>) -> PyResult<()> {
        let tensor = self.tensor()?;
        with_element!(tensor.dtype(), T => {
            let mut host = host.cast::<PyArrayDyn<T>>()?.try_readwrite()?;
            let elements = host.as_slice_mut()?;
            detached(py, || tensor.read()?.read_into(elements)).or_raise()
        })
    }

    /// The elements in a new NumPy array. `None` unless they are few, since this could not report a lack of memory.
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
