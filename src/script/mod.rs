//! What the command and the Python package are built on. Any release may change it.

mod catalogue;
#[cfg(not(target_family = "wasm"))]
mod cuda;
mod host;
mod trace;

#[cfg(not(target_family = "wasm"))]
pub use self::cuda::{CudaMemory, CudaView, copy_from_cuda, cuda_array};
pub use self::{
    catalogue::{GROUPS, find, operations},
    host::{borrow, cpu_engines},
    trace::{Outcome, Scope, Tensor, Trace},
};
pub use crate::base::options::Profile;
pub use crate::ops::declaration::{
    Argument, Example, Field, Fields, Group, Kind, Literal, Operation, Parameter, Record, Role,
};
pub use crate::ops::filters::{element::structuring_element, gaussian::gaussian_kernel};
