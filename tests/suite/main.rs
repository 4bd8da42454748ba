//! Every integration test, in one binary so that it links once.

mod arithmetic;
mod catalogue;
mod chains;
mod colour;
mod command;
mod cpu;
mod cpu_kernels;
mod engine;
mod faults;
mod field_cases;
mod files;
mod filter_plans;
mod filters;
mod floats;
mod geometry;
mod interop;
mod layers;
mod limits;
mod maths;
mod movement;
mod objects;
#[cfg(unix)]
mod outputs;
mod pixel;
mod reductions;
mod release;
mod streams;
mod support;
mod tone;
mod trace;
mod warps;
