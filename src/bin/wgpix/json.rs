//! Results as JSON.

use serde_json::Value;
use wgpix::{DType, Engine, convert};

use crate::files::Host;

/// More than this belongs in a file.
const MAX_ELEMENTS: usize = 1 << 24;

/// JSON has no NaN or infinity, so those are strings.
pub fn of_number(number: f64, whole: bool) -> Value {
    match number {
        _ if number.is_nan() => "nan".into(),
        _ if number.is_infinite() => number.to_string().into(),
        _ if whole && number.abs() < 2f64.powi(53) => (number as i64).into(),
        _ => number.into(),
    }
}

/// Nested lists, or one number for rank 0.
pub fn of_host(array: &Host) -> Result<Value, String> {
    let entries = array.shape.iter().take_while(|&&extent| extent > 0).product::<usize>();
    if entries > MAX_ELEMENTS {
        return Err(format!("the result has {entries} elements, too many to print; write it to a file with -o"));
    }
    let numbers = array
        .upload(&Engine::cpu())
        .and_then(|array| convert(array, DType::F64).eval()?.to_vec())
        .map_err(|error| error.to_string())?;
    Ok(nested(&array.shape, &mut numbers.into_iter().map(|number| of_number(number, !array.dtype.is_float()))))
}

fn nested(shape: &[usize], elements: &mut impl Iterator<Item = Value>) -> Value {
    match shape.split_first() {
        Some((&extent, inner)) => (0..extent).map(|_| nested(inner, elements)).collect(),
        None => elements.next().unwrap_or_default(),
    }
}
