//! The vocabulary: each function checks its arguments, picks its working type and builds a term.

pub(crate) mod arithmetic;
pub(crate) mod arrays;
pub(crate) mod bits;
pub(crate) mod border;
pub(crate) mod colour;
pub(crate) mod compare;
pub(crate) mod compositing;
pub(crate) mod custom;
pub(crate) mod declaration;
pub(crate) mod filters;
pub(crate) mod geometry;
mod image;
pub(crate) mod mapping;
pub(crate) mod maths;
pub(crate) mod movement;
pub(crate) mod objects;
mod operators;
pub(crate) mod pixel;
pub(crate) mod reduce;
pub(crate) mod tone;
