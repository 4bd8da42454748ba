//! Decides which nodes of a graph share a pass over memory, and what is known of their values.

mod emit;
mod fused;
mod magnitude;
mod region;

pub(crate) use self::{
    fused::{Fused, Guards, Operand, Origin},
    magnitude::{Size, step_sizes},
    region::MAX_LOOPING_STEPS,
};
