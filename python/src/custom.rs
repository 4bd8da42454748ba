//! A caller's own WGSL function.

use pyo3::prelude::*;

use crate::OrRaise;

#[pyclass(frozen, module = "wgpix._core")]
pub struct WgslFunction(pub wgpix::WgslFunction);

#[pymethods]
impl WgslFunction {
    #[new]
    fn new(source: &str, name: &str) -> PyResult<Self> {
        wgpix::WgslFunction::new(source, name).or_raise().map(Self)
    }
}
