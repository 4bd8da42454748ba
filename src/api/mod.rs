//! The three public types.

mod array;
mod engine;
pub(crate) mod evaluate;
pub(crate) mod expr;

pub use self::{
    array::Array,
    engine::Engine,
    expr::{Expr, IntoExpr},
};
