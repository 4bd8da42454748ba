//! The native half of the Python package.
//!
//! It only translates: the library's catalogue has the functions, and its trace decides when they run.

mod arguments;
mod array;
mod caller;
mod cuda;
mod custom;
mod dlpack;
mod engine;
mod forks;
mod home;
mod kernels;
mod picture;
mod scope;

use pyo3::{
    exceptions::{PyIndexError, PyMemoryError, PyRuntimeError, PyTypeError, PyValueError},
    prelude::*,
};
use wgpix::Error;

/// Turns the library's errors into ordinary Python exceptions.
trait OrRaise<T> {
    fn or_raise(self) -> PyResult<T>;
}

impl<T> OrRaise<T> for wgpix::Result<T> {
    fn or_raise(self) -> PyResult<T> {
        self.map_err(|error| match (&error, error.to_string()) {
            (Error::Shape { .. } | Error::Argument { .. } | Error::Shader(_), message) => {
                PyValueError::new_err(message)
            }
            (Error::Index { .. }, message) => PyIndexError::new_err(message),
            (Error::Type { .. }, message) => PyTypeError::new_err(message),
            (Error::TooLarge { .. } | Error::OutOfMemory { .. }, message) => PyMemoryError::new_err(message),
            (_, message) => PyRuntimeError::new_err(message),
        })
    }
}

#[pymodule]
fn _core(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("version", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<caller::Caller>()?;
    module.add_class::<cuda::CudaValue>()?;
    module.add_class::<custom::WgslFunction>()?;
    module.add_class::<engine::Engine>()?;
    module.add_class::<array::ArrayBase>()?;
    module.add_function(wrap_pyfunction!(engine::adapters, module)?)?;
    module.add_function(wrap_pyfunction!(picture::encode_png, module)?)?;
    module.add_function(wrap_pyfunction!(forks::abandon_devices, module)?)?;
    module.add_function(wrap_pyfunction!(kernels::gaussian_kernel, module)?)?;
    module.add_function(wrap_pyfunction!(kernels::structuring_element, module)?)?;
    module.add_function(wrap_pyfunction!(scope::open_scope, module)?)?;
    module.add_function(wrap_pyfunction!(scope::close_scope, module)?)
}
