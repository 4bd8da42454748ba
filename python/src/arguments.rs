//! Python objects as the arguments of a call.

use pyo3::{
    intern,
    prelude::*,
    types::{PyFloat, PyInt, PyList, PyTuple},
};
use wgpix::script::{Argument, Kind, Tensor};

use crate::value::Value;

/// `engine` is the `wgpix.Engine` that host arrays go to.
pub fn argument(kind: Kind, object: &Bound<'_, PyAny>, engine: &Bound<'_, PyAny>) -> PyResult<Argument<Tensor>> {
    if object.is_none() {
        return Ok(Argument::None);
    }
    Ok(match kind {
        Kind::Array | Kind::Operand | Kind::Mask | Kind::Table | Kind::Bytes | Kind::AxesOrArray | Kind::Out => {
            operand(object, engine)?
        }
        Kind::ArrayLike => match on_device(object)? {
            Some(tensor) => Argument::Array(tensor),
            None => operand(&engine.call_method1(intern!(object.py(), "_upload"), (object,))?, engine)?,
        },
        Kind::Arrays => {
            Argument::Arrays(object.try_iter()?.map(|item| operand(&item?, engine)).collect::<PyResult<_>>()?)
        }
        Kind::Number => Argument::Number(object.extract()?),
        Kind::Integer | Kind::Axis => Argument::Integer(object.extract()?),
        Kind::Flag => Argument::Flag(object.is_truthy()?),
        Kind::Axes | Kind::Indices | Kind::Shape => Argument::Integers(object.extract()?),
        Kind::Widths => Argument::Pairs(object.extract()?),
        Kind::Range => Argument::Numbers(object.extract()?),
        Kind::DType | Kind::Name(_) => Argument::Name(object.extract()?),
    })
}

/// An array, a number or a list of numbers.
pub fn operand(object: &Bound<'_, PyAny>, engine: &Bound<'_, PyAny>) -> PyResult<Argument<Tensor>> {
    if object.is_instance_of::<PyFloat>() || object.is_instance_of::<PyInt>() {
        return object.extract().map(Argument::Number);
    }
    if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        return object.extract().map(Argument::Numbers);
    }
    match on_device(object)? {
        Some(tensor) => Ok(Argument::Array(tensor)),
        // That gives a float or a `Value`.
        None => operand(&engine.call_method1(intern!(object.py(), "_load"), (object,))?, engine),
    }
}

/// The elements of a `wgpix.Array`, or of the [`Value`] inside one.
fn on_device(object: &Bound<'_, PyAny>) -> PyResult<Option<Tensor>> {
    let inner = object.getattr_opt(intern!(object.py(), "_native"))?;
    let value = inner.as_ref().unwrap_or(object).cast::<Value>().ok();
    value.map(|value| value.get().tensor().cloned()).transpose()
}
