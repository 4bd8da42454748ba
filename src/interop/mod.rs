//! Exchanging arrays with other libraries.
//!
//! With the features of the same names, [`Engine`](crate::Engine) and [`Array`](crate::Array)
//! also convert to and from the types of `image` and `ndarray`.

#[cfg(feature = "image")]
mod image;
#[cfg(feature = "ndarray")]
mod ndarray;
pub mod wgpu31;
