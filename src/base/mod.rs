//! Element types, shapes and strides, slices, pixel formats, options, errors and threads.

pub(crate) mod cache;
pub(crate) mod dtype;
pub(crate) mod error;
pub(crate) mod format;
pub(crate) mod info;
pub(crate) mod layout;
pub(crate) mod memory;
pub(crate) mod names;
pub(crate) mod options;
pub(crate) mod slice;
pub(crate) mod threads;
