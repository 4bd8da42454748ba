//! Generates the function of a routine.

use super::{
    calls::{Calls, Effort},
    lanes::lane_type,
    list,
    statements::{Line, statements_for},
};
use crate::{
    base::dtype::Ty,
    gpu::plan::{Kernel, Routine},
    graph::Func,
};

/// What a routine's steps take on this device.
#[derive(Default)]
pub(super) struct Cost {
    /// Whether one may set `doubtful`.
    pub is_checked: bool,
    /// Whether one is in software, or emulated.
    pub is_long: bool,
}

/// A routine's steps, as [`Calls`] wants them.
pub(super) fn kernel_of(routine: &Routine) -> Kernel {
    Kernel { steps: routine.steps.clone(), magnitudes: routine.magnitudes.clone(), ..Kernel::default() }
}

/// Its parameters are its inputs, in order. Every result is a `vec2u`, whose high word may be unused.
pub(super) fn declare(outer: &Calls, name: &str, routine: &Routine, exact: bool, finds_taps: bool) -> Cost {
    let (module, own) = (outer.module, kernel_of(routine));
    let calls = Calls {
        routine: Some(routine.first_constant),
        finds_taps,
        avoids_loops: outer.avoids_loops,
        ..Calls::new(module, &own, outer.behaviour)
    };
    let (mut inputs, mut lines) = (Vec::new(), Vec::<Line>::new());
    for (index, step) in routine.steps.iter().enumerate() {
        match step.func {
            Func::Input(input) => inputs.push((input, format!("v{index}: {}", lane_type(step.ty)))),
            Func::Channels => {}
            _ => lines.push((index, calls.lane(index, exact))),
        }
    }
    inputs.sort();
    let results = module.array_type("vec2u", routine.results.len());
    module.function(
        name,
        format!("({}) -> {results}", list(inputs, |(_, parameter)| parameter)),
        &statements_for(&calls, &lines, &routine.results),
        format!("{results}({})", list(&routine.results, |result| format!("vec2u(v{result})"))),
    );
    Cost {
        is_checked: lines.iter().any(|(_, (_, effort))| *effort == Effort::Checked),
        is_long: lines.iter().any(|&(step, (_, effort))| effort == Effort::Soft || calls.is_emulated(step)),
    }
}

pub(super) fn result_type(routine: &Routine, number: usize) -> Ty {
    routine.steps[usize::from(routine.results[number])].ty
}

/// A result of a routine as a lane, given the `vec2u` that holds it.
pub(super) fn result(routine: &Routine, held: &str, number: usize) -> String {
    format!("{held}{}", if result_type(routine, number).size() == 8 { "" } else { ".x" })
}
