//! Tests that reach inside. They build their cases with the public functions, and only `devices`
//! needs a GPU.

mod devices;
mod plans;
mod snapshots;
mod translation;

use crate::{
    api::{Array, Engine, IntoExpr, evaluate},
    base::{dtype::DType, info::ExactFloats},
    gpu::{
        plan::{DISCRETE_BUDGET, Limits, Plan},
        wgsl::Behaviour,
    },
};

const EXACT: ExactFloats = ExactFloats { add_multiply: true, fma: true, divide: true, sqrt: true };
const NATIVE: Behaviour =
    Behaviour { f32: EXACT, f64: EXACT, specials: true, halves: true, unguarded: false, inlines_little: false };

/// WebGPU's default limits, on hardware.
const LIMITS: Limits = Limits {
    binding_bytes: 1 << 27,
    offset_alignment: 256,
    bindings: 8,
    workgroup_bytes: 16384,
    short_loops: false,
    compares_pairs: false,
    work: DISCRETE_BUDGET,
    f32: EXACT,
    f64: EXACT,
};

/// A stand-in for an array on a device. Plans depend only on its shape and type.
fn zeros(shape: &[usize], dtype: DType) -> Array {
    Engine::reference().allocate(shape, dtype).unwrap()
}

/// The plan that evaluates an expression to a new array.
fn plan_eval(expr: impl IntoExpr, limits: Limits) -> Plan {
    evaluate::plan_of(expr.into_expr().term("test").unwrap(), limits).unwrap()
}

/// The plan that assigns an expression to an array.
fn plan_assign(destination: &Array, expr: impl IntoExpr, limits: Limits) -> Plan {
    let term = destination.assigned("test", None, expr.into_expr()).unwrap();
    evaluate::plan_of_write(&term, destination, limits).unwrap()
}
