//! Python objects as the arguments of a call.

use numpy::{PyUntypedArray, PyUntypedArrayMethods};
use pyo3::{
    intern,
    prelude::*,
    types::{PyFloat, PyInt, PyList, PyTuple},
};
use wgpix::script::{Argument, Kind, Operation, Tensor};

use crate::array::ArrayBase;

/// An argument for each of an operation's parameters. `objects` are for its own, and may stop short.
pub fn arguments(
    operation: &Operation,
    objects: &Bound<'_, PyTuple>,
    [mask, out]: [&Bound<'_, PyAny>; 2],
    engine: &Bound<'_, PyAny>,
) -> PyResult<Vec<Argument<Tensor>>> {
    let mut all: Vec<_> = operation.all_parameters().map(|_| Argument::None).collect();
    let (own, added) = all.split_at_mut(operation.parameters.len());
    for ((place, parameter), object) in own.iter_mut().zip(operation.parameters).zip(objects.iter_borrowed()) {
        fill(place, parameter.kind, &object, engine)?;
    }
    for index in (0..own.len()).rev() {
        if could_be_a_list(operation, own, index) {
            let list = engine.call_method1(intern!(engine.py(), "_as_list"), (objects.get_item(index)?,))?;
            if !list.is_none() {
                own[index] = Argument::Numbers(list.extract()?);
            }
        }
    }
    if let [for_mask, for_out] = added {
        fill(for_mask, Kind::Mask, mask, engine)?;
        fill(for_out, Kind::Out, out, engine)?;
    }
    Ok(all)
}

/// Puts an [`argument`] in a place that has none. The commonest go straight there, which is quicker than passing them back.
#[inline]
fn fill(
    place: &mut Argument<Tensor>,
    kind: Kind,
    object: &Bound<'_, PyAny>,
    engine: &Bound<'_, PyAny>,
) -> PyResult<()> {
    if object.is_none() {
        return Ok(());
    }
    if let Kind::Array | Kind::Operand | Kind::Out = kind
        && let Ok(array) = object.cast::<ArrayBase>()
    {
        *place = Argument::Array(array.get().tensor()?.clone());
    } else if let Kind::Number = kind {
        *place = Argument::Number(object.extract()?);
    } else {
        *place = argument(kind, object, engine)?;
    }
    Ok(())
}

/// Whether an operand has one axis, and would be refused for standing beside floats of another type.
fn could_be_a_list(operation: &Operation, all: &[Argument<Tensor>], index: usize) -> bool {
    let (Kind::Operand, Argument::Array(own)) = (operation.parameters[index].kind, &all[index]) else { return false };
    let given = || operation.parameters.iter().map(|parameter| parameter.kind).zip(all);
    let is_other_float =
        |other: &Tensor| other.dtype().is_float() && other.dtype() != own.dtype() && !other.shape().is_empty();
    own.shape().len() == 1
        && given()
            .any(|pair| matches!(pair, (Kind::Operand | Kind::Array, Argument::Array(other)) if is_other_float(other)))
        && !given().any(|pair| matches!(pair, (Kind::DType, Argument::Name(_))))
}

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
        Kind::Planes if !object.is_instance_of::<PyTuple>() && !object.is_instance_of::<PyList>() => {
            operand(object, engine)?
        }
        Kind::Arrays | Kind::Planes => {
            Argument::Arrays(object.try_iter()?.map(|item| operand(&item?, engine)).collect::<PyResult<_>>()?)
        }
        Kind::NumberOrArray | Kind::IndicesOrArray | Kind::Boxes if is_array(object)? => operand(object, engine)?,
        Kind::Number | Kind::NumberOrArray => Argument::Number(object.extract()?),
        Kind::Numbers | Kind::Lengths => {
            object.extract().map(Argument::Numbers).or_else(|_| object.extract().map(Argument::Number))?
        }
        Kind::Matrix | Kind::Kernels | Kind::Boxes => Argument::Rows(object.extract()?),
        Kind::Matrices => Argument::Matrices(object.extract()?),
        Kind::Integer | Kind::Count | Kind::Axis => Argument::Integer(object.extract()?),
        Kind::Flag => Argument::Flag(object.is_truthy()?),
        Kind::Axes
        | Kind::Indices
        | Kind::IndicesOrArray
        | Kind::Shape
        | Kind::ShapeOrArray
        | Kind::Sides
        | Kind::Sizes
        | Kind::Orders => Argument::Integers(object.extract()?),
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
        // That gives a float or an array.
        None => operand(&engine.call_method1(intern!(object.py(), "_load"), (object,))?, engine),
    }
}

/// Whether it is on the device, or a NumPy array with axes.
fn is_array(object: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(on_device(object)?.is_some() || object.cast::<PyUntypedArray>().is_ok_and(|host| host.ndim() > 0))
}

/// The elements of a `wgpix.Array`.
fn on_device(object: &Bound<'_, PyAny>) -> PyResult<Option<Tensor>> {
    object.cast::<ArrayBase>().ok().map(|array| array.get().tensor().cloned()).transpose()
}
