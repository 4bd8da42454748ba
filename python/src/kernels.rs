//! The weights and elements of filters, which are worked out on the host.

use pyo3::{exceptions::PyValueError, prelude::*};
use wgpix::script;

use crate::OrRaise;

fn count(what: &str, number: isize) -> PyResult<usize> {
    number.try_into().map_err(|_| PyValueError::new_err(format!("{what} cannot be negative, but is {number}")))
}

#[pyfunction]
pub fn gaussian_kernel(size: isize, sigma: f64) -> PyResult<Vec<f64>> {
    script::gaussian_kernel(count("a size", size)?, sigma).or_raise()
}

#[pyfunction]
pub fn structuring_element(shape: &str, size: [isize; 2], anchor: [isize; 2]) -> PyResult<Vec<bool>> {
    let size = [count("a size", size[0])?, count("a size", size[1])?];
    let anchor = [count("an anchor", anchor[0])?, count("an anchor", anchor[1])?];
    script::structuring_element(shape.parse().or_raise()?, size, anchor).or_raise()
}
