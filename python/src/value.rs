//! An array or an expression, as Python holds it.

use numpy::PyReadwriteArray1;
use pyo3::{
    exceptions::{PyTypeError, PyValueError},
    prelude::*,
    types::{PyBool, PyList, PySlice},
};
use wgpix::{Array, DType, Expr, IntoExpr, Slice, f16};

use crate::{OrRaise, engine::Held};

enum Kind {
    Stored(Array),
    Pending(Expr),
}

#[pyclass(frozen, module = "wgpix._core")]
pub struct Value(Held<Kind>);

/// A [`Value`], a number or a list of numbers.
pub struct Operand(pub Expr);

impl FromPyObject<'_, '_> for Operand {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        Ok(Self(match object.cast::<Value>() {
            Ok(value) => value.get().expr()?,
            Err(_) if object.is_instance_of::<PyList>() => object.extract::<Vec<f64>>()?.into(),
            Err(_) => object.extract::<f64>()?.into(),
        }))
    }
}

/// Takes the same view of an array or of an expression.
macro_rules! view {
    ($value:expr, $method:ident($argument:expr)) => {
        match $value.0.get()? {
            Kind::Stored(array) => array.$method($argument).or_raise().map(Value::stored),
            Kind::Pending(expr) => Value::pending(expr.$method($argument)),
        }
    };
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

impl Value {
    pub fn stored(array: Array) -> Self {
        Self(Held::new(Kind::Stored(array)))
    }

    /// Raises a mistake in the expression now.
    pub fn pending(expr: impl IntoExpr) -> PyResult<Self> {
        let expr = expr.into_expr();
        expr.shape().or_raise()?;
        Ok(Self(Held::new(Kind::Pending(expr))))
    }

    fn expr(&self) -> PyResult<Expr> {
        Ok(match self.0.get()? {
            Kind::Stored(array) => array.into(),
            Kind::Pending(expr) => expr.clone(),
        })
    }

    fn array(&self) -> PyResult<&Array> {
        match self.0.get()? {
            Kind::Stored(array) => Ok(array),
            Kind::Pending(_) => Err(PyValueError::new_err("the value has not been evaluated")),
        }
    }
}

#[pymethods]
impl Value {
    #[getter]
    fn shape(&self) -> PyResult<Vec<usize>> {
        match self.0.get()? {
            Kind::Stored(array) => Ok(array.shape().to_vec()),
            Kind::Pending(expr) => expr.shape().map(<[usize]>::to_vec).or_raise(),
        }
    }

    #[getter]
    fn dtype(&self) -> PyResult<String> {
        self.expr()?.dtype().map(|dtype| dtype.to_string()).or_raise()
    }

    #[getter]
    fn is_stored(&self) -> PyResult<bool> {
        Ok(matches!(self.0.get()?, Kind::Stored(_)))
    }

    fn eval(&self, py: Python<'_>) -> PyResult<Self> {
        let expr = self.expr()?;
        py.detach(|| expr.eval()).or_raise().map(Self::stored)
    }

    fn mask(&self, mask: Operand) -> PyResult<Self> {
        Self::pending(self.expr()?.mask(mask.0))
    }

    fn reads(&self, array: &Self) -> PyResult<bool> {
        Ok(self.expr()?.reads(array.array()?))
    }

    fn assign(&self, py: Python<'_>, value: Operand, mask: Option<Operand>) -> PyResult<()> {
        let array = self.array()?;
        let assign = || match mask {
            Some(mask) => array.assign_where(mask.0, value.0),
            None => array.assign(value.0),
        };
        py.detach(assign).or_raise()
    }

    /// Fills the bytes of a new NumPy array of this one's type and size.
    fn read_into(&self, py: Python<'_>, mut bytes: PyReadwriteArray1<'_, u8>) -> PyResult<()> {
        let (array, bytes) = (self.array()?, bytes.as_slice_mut()?);
        macro_rules! read {
            ($($dtype:ident $rust:ty),*) => {
                match array.dtype() {
                    $(DType::$dtype => bytemuck::try_cast_slice_mut::<u8, $rust>(bytes).ok().map(|out| array.read_into(out)),)*
                    _ => None,
                }
            };
        }
        let read = py.detach(|| read!(U8 u8, I8 i8, U16 u16, I16 i16, U32 u32, I32 i32, F16 f16, F32 f32, F64 f64));
        read.ok_or_else(|| PyValueError::new_err("the bytes do not fit the array's type"))?.or_raise()
    }

    fn slice(&self, keys: Vec<Bound<'_, PyAny>>) -> PyResult<Self> {
        let slices = keys.iter().map(slice_of).collect::<PyResult<Vec<_>>>()?;
        view!(self, slice(&slices))
    }

    fn flip(&self, axes: Vec<isize>) -> PyResult<Self> {
        view!(self, flip(&axes))
    }

    fn permute(&self, axes: Vec<isize>) -> PyResult<Self> {
        view!(self, permute(&axes))
    }

    /// The axes in reverse order.
    fn transposed(&self) -> PyResult<Self> {
        self.permute((0..self.shape()?.len() as isize).rev().collect())
    }

    fn reshape(&self, shape: Vec<usize>) -> PyResult<Self> {
        view!(self, reshape(shape))
    }

    fn broadcast(&self, shape: Vec<usize>) -> PyResult<Self> {
        view!(self, broadcast(shape))
    }

    fn rot90(&self, turns: isize) -> PyResult<Self> {
        view!(self, rot90(turns))
    }
}
