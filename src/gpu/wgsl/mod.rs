//! Assembles a kernel's WGSL: bindings, and a straight list of calls into `shaders/`.
//!
//! Every load becomes the packed words of one run (`reads`). `evaluate` applies the steps to them,
//! through the functions that `calls` names, and `hooks` adds what the kernel's family asks for.

mod calls;
mod evaluate;
mod fences;
mod filter;
mod flatten;
mod floats;
mod glsl;
mod hooks;
mod image;
mod lanes;
pub(crate) mod library;
mod module;
mod reads;
mod routine;
mod sample;
mod statements;
mod sweep;

use self::{calls::Calls, module::type_code};
pub(crate) use self::{
    flatten::flatten,
    glsl::Glsl,
    module::{Module, Shader},
};
use super::plan::{Family, Feed, Kernel, ObjectKernel};
use crate::{
    base::{dtype::Ty, error::Result, info::ExactFloats},
    graph::Fold,
};

/// The first read-only binding; the parameters and the destination come before it.
const FIRST_SOURCE_BINDING: usize = 2;

/// What shaders need to know of a device.
#[derive(Debug, Clone, Copy, Default)]
pub(crate) struct Behaviour {
    /// The instructions that the probe found exact.
    pub f32: ExactFloats,
    pub f64: ExactFloats,
    /// Whether f32 sums and products are exact on infinities and NaN too, and when they overflow.
    pub specials: bool,
    /// Whether conversions between f32 and halves are exact.
    pub halves: bool,
    /// Whether nothing is sure to contain a read beyond a binding.
    pub unguarded: bool,
    /// Whether its compiler stops inlining in a long shader, and may then reuse a stale result of a function.
    pub inlines_little: bool,
}

/// Appends a formatted line to a string.
macro_rules! line {
    ($text:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $text.push_str(&line);
        $text.push('\n');
    }};
}
use line;

/// The texts of some items, between commas.
fn list<T>(items: impl IntoIterator<Item = T>, text: impl FnMut(T) -> String) -> String {
    items.into_iter().map(text).collect::<Vec<_>>().join(", ")
}

pub(crate) fn assemble(kernel: &Kernel, device: Behaviour) -> Result<Shader> {
    match kernel.family {
        Family::Transpose { skewed } => transpose(kernel, skewed),
        Family::Map => walking(kernel, device, "map_main", hooks::for_map, &[]),
        Family::Sweep { .. } if kernel.filters.is_empty() => {
            let lane_bytes = if kernel.starts_early() { kernel.group() * kernel.evaluated().1.size() } else { 0 };
            walking(kernel, device, "sweep_main", sweep::add_hooks, &[("EARLY_LANE_BYTES", lane_bytes as f64)])
        }
        Family::Sweep { .. } => {
            walking(kernel, device, "strips_main", sweep::add_hooks, &[("HELPERS", kernel.has_helpers().into())])
        }
        Family::ReduceAlong(fold, _) => reduction(kernel, device, "reduce_along_main", fold),
        Family::ReduceAcross(fold) => reduction(kernel, device, "reduce_across_main", fold),
        Family::Count(_) => walking(kernel, device, "count_main", hooks::for_count, &[]),
        Family::Scan { sums, .. } => {
            let settings = [("STORED_SUMS", f64::from(sums as u8)), ("RESULT_TYPE", type_code(kernel.evaluated().1))];
            walking(kernel, device, "scan_main", hooks::for_scan, &settings)
        }
        Family::Objects(ObjectKernel(entry_point)) => {
            Ok(Shader { has_trusted_loops: true, ..without_sources("ObjectParams").link(entry_point, &[])? })
        }
    }
}

/// The shader that tries the instructions of f32 or f64.
pub(crate) fn probe(ty: Ty) -> Result<Shader> {
    without_sources("MapParams").link(if ty == Ty::F32 { "probe_f32" } else { "probe_f64" }, &[])
}

/// The shader that counts a pass as finished.
pub(crate) fn tally() -> Result<Shader> {
    Module::default().link("tally_main", &[])
}

/// A module that has the parameters, but does not walk.
fn without_sources(family_params: &str) -> Module {
    let module = Module::default();
    module.constant("SOURCES", "u32", 1);
    module.family_params(family_params);
    module
}

fn transpose(kernel: &Kernel, skewed: bool) -> Result<Shader> {
    let (module, pixel_bytes) = (without_sources("TransposeParams"), kernel.channels * kernel.evaluated().1.size());
    let entry_point = match pixel_bytes {
        _ if skewed => "transpose_skewed_main",
        4 => "transpose_words_main",
        _ => "transpose_main",
    };
    module.link(entry_point, &[("PIXEL_BYTES", pixel_bytes as f64)])
}

fn reduction(kernel: &Kernel, device: Behaviour, entry_point: &'static str, fold: Fold) -> Result<Shader> {
    const FEW_STEPS: usize = 8;
    let (terms, ty) = kernel.evaluated();
    let in_software = ty.is_float() && !device.f64.add_multiply;
    let settings = [
        ("READS_AHEAD", (kernel.outer_axes == 0 && terms < FEW_STEPS && !in_software).into()),
        ("FOLD", f64::from(fold as u8)),
        ("TERM_TYPE", type_code(ty)),
        ("RESULT_TYPE", type_code(kernel.steps[kernel.steps.len() - 1].ty)),
    ];
    walking(kernel, device, entry_point, hooks::for_reduction, &settings)
}

/// The shader of a family that walks its indices and evaluates the kernel's steps on the way.
fn walking(
    kernel: &Kernel,
    device: Behaviour,
    entry_point: &'static str,
    add_hooks: fn(&Calls),
    family_settings: &[(&str, f64)],
) -> Result<Shader> {
    let mut module = Module::new(kernel.all_steps().map(|step| step.ty));
    module.has_wide_shifts = device.f64.add_multiply;
    module.constant("LANES", "i32", kernel.lanes);
    module.constant("OUTER_AXES", "i32", kernel.outer_axes);
    module.constant("CHANNELS", "i32", kernel.channels);
    module.constant("SOURCES", "u32", kernel.source_params.max(1));
    module.alias("Run", module.array_type("u32", kernel.run_words()));

    let (mut calls, reads) = (Calls::new(&module, kernel, device), reads::read_all(&module, kernel));
    calls.samples = (0..kernel.samples.len()).map(|number| sample::declare(&calls, number)).collect();
    (0..kernel.tables.len()).for_each(|number| reads::declare_table_function(&module, kernel, number));
    (0..kernel.filters.len()).for_each(|number| filter::declare(&calls, number));
    evaluate::declare(&calls, &reads);
    reads.declare_bindings(&module);
    match kernel.family {
        Family::Sweep { .. } if kernel.filters.is_empty() => sample::declare_sweep_hooks(&calls, &reads),
        Family::Sweep { .. } => filter::declare_strip_hooks(&calls),
        _ => declare_merge(&module, kernel),
    }
    add_hooks(&calls);
    kernel.functions.iter().for_each(|function| module.declare(&function.name, function.source.clone()));

    let in_place = kernel.sources.iter().any(|source| source.feed == Feed::Destination);
    let settings = [
        ("PHASED", kernel.phased.into()),
        ("IN_PLACE", in_place.into()),
        ("CLAMP_READS", device.unguarded.into()),
        ("FUSED_FMA", device.f32.fma.into()),
        ("TRUSTS_SPECIALS", device.specials.into()),
    ];
    // A caller's function might never return.
    let has_trusted_loops = matches!(kernel.family, Family::Sweep { .. }) && kernel.functions.is_empty();
    Ok(Shader { has_trusted_loops, ..module.link(entry_point, &[&settings, family_settings].concat())? })
}

/// For a walk whose runs can meet several rows.
fn declare_merge(module: &Module, kernel: &Kernel) {
    let (ty, run_words) = (kernel.evaluated().1, kernel.run_words());
    let lane_bytes = kernel.group() * ty.size();
    let merged = list(0..run_words, |w| match kernel.group() {
        1 => module.call_for(ty, "merge_word", format!("old[{w}], value[{w}], first, last, {w}u")),
        _ => {
            let bytes = list(["first", "last"], |lane| format!("{lane} * {lane_bytes} - {}", 4 * w));
            module.call("merge_bytes", format!("old[{w}], value[{w}], {bytes}"))
        }
    });
    module.formula("merge_runs", "(old: Run, value: Run, first: i32, last: i32) -> Run", format!("Run({merged})"));
}
