//! The weights and elements of filters, which are worked out on the host.

use pyo3::prelude::*;
use wgpix::script;

use crate::OrRaise;

#[pyfunction]
pub fn gaussian_kernel(size: usize, sigma: f64) -> PyResult<Vec<f64>> {
    script::gaussian_kernel(size, sigma).or_raise()
}

#[pyfunction]
pub fn structuring_element(shape: &str, size: [usize; 2], anchor: [usize; 2]) -> PyResult<Vec<bool>> {
    script::structuring_element(shape.parse().or_raise()?, size, anchor).or_raise()
}
