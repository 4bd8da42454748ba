//! The GPU engine: `plan` describes dispatches, `wgsl` writes their shaders, and `run` runs them.

pub(crate) mod plan;
pub(crate) mod run;
pub(crate) mod wgsl;
