//! The elements that `Array.cuda` gives.

use pyo3::{prelude::*, types::PyCapsule};
use wgpix::{
    DType,
    script::{Argument, CudaMemory, Tensor, cuda_array},
};

use crate::{dlpack, forks::Held, scope};

#[pyclass(frozen, module = "wgpix._core")]
pub struct CudaValue {
    memory: Held<CudaMemory>,
    shape: Vec<usize>,
    dtype: DType,
}

impl CudaValue {
    /// Writes some elements to memory that CUDA can reach, and waits for that. Pending ones are computed straight into it.
    pub fn of(py: Python<'_>, tensor: &Tensor, on_gpu: bool) -> PyResult<Self> {
        let (trace, shape, dtype) = (tensor.trace(), tensor.shape(), tensor.dtype());
        let memory = scope::run(py, on_gpu, |scope| {
            let (array, memory) = cuda_array(trace.engine(), shape, dtype)?;
            trace.assign(&trace.hold(array), Argument::Array(tensor.clone()), scope)?;
            trace.engine().synchronize().map(|()| memory)
        })?;
        Ok(Self { memory: Held::new(memory, on_gpu), shape: shape.into(), dtype })
    }
}

#[pymethods]
impl CudaValue {
    #[getter]
    fn address(&self) -> PyResult<u64> {
        Ok(self.memory.get()?.address)
    }

    #[getter]
    fn device(&self) -> PyResult<i32> {
        Ok(self.memory.get()?.device)
    }

    fn capsule<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyCapsule>> {
        dlpack::capsule(py, self.memory.get()?.clone(), &self.shape, self.dtype)
    }
}
