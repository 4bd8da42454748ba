//! Chooses the form of each filter of a kernel, and the lanes of its runs.
//!
//! More lanes share more of their taps, but take registers and time to compile.

use super::{Course, FEW_TURNS, columns::Columns, courses, holding::holding};
use crate::{
    base::dtype::Ty,
    fuse::Filter,
    gpu::plan::{CHUNK_BYTES, Limits, Planner, sweep::Rows},
    graph::{Func, Program, Step},
};

/// The registers that a kernel's stencils may keep from turn to turn, and the instructions that a turn should have.
const KEPT_REGISTERS: usize = 96;
const GOOD_LENGTH: usize = 1000;
/// A filter with more instructions than this takes too long to compile, and has to loop instead.
const MAX_LENGTH: usize = 4000;
/// The iterations that filters may take where a driver limits an invocation's. The other steps have as many.
const MAX_ITERATIONS: usize = 1 << 15;

/// A [`Core`](crate::gpu::plan::Core) that is yet to be described.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Stencil,
    Runs,
    Lanes,
}

pub(super) struct Forms {
    /// The lanes from one run to the next.
    pub advance: usize,
    pub kinds: Vec<Kind>,
    /// The turns that stencils take before a strip's first row, and the most rows of a strip.
    pub lead: usize,
    pub most_turns: usize,
}

/// What a filter takes in each turn.
#[derive(Default)]
struct Cost {
    registers: usize,
    instructions: usize,
    iterations: usize,
}

impl Planner<'_> {
    pub(super) fn forms(&self, rows: &Rows, courses: &[Course]) -> Forms {
        let filters = || rows.fused.filters.iter().zip(courses);
        let (least, short_loops) = (rows.least_advance(), self.limits.short_loops);
        let cost = |(filter, course): (&Filter, &Course), kind, advance| {
            cost(filter, kind, course.span(rows.lanes(advance)), self.limits)
        };
        let is_possible = |own: Cost| {
            own.instructions <= MAX_LENGTH && (!short_loops || own.iterations * courses.len() <= MAX_ITERATIONS)
        };
        let kind = |own: (&Filter, &Course)| {
            let mut kinds = own.0.rule.stencil.iter().map(|_| Kind::Stencil).chain([Kind::Runs]);
            kinds.find(|&kind| is_possible(cost(own, kind, least))).unwrap_or(Kind::Lanes)
        };
        let kinds: Vec<_> = filters().map(kind).collect();
        let total = |advance: usize| {
            let instructions = length(&rows.fused.program, self.limits) * rows.lanes(advance);
            let costs = filters().zip(&kinds).map(|(own, &kind)| cost(own, kind, advance));
            costs.fold(Cost { instructions, ..Cost::default() }, |total, own| Cost {
                registers: total.registers + own.registers,
                instructions: total.instructions + own.instructions,
                iterations: total.iterations + own.iterations,
            })
        };
        let is_good = |&advance: &usize| {
            let Cost { registers, instructions, iterations } = total(advance);
            registers <= KEPT_REGISTERS && instructions <= GOOD_LENGTH && (!short_loops || iterations <= MAX_ITERATIONS)
        };
        let wider = std::iter::successors(Some(2 * least), |advance| Some(2 * advance));
        // Lines are read word by word. A warp whose invocations each read a long one touches too many cache lines.
        // A stencil reads few enough of them to afford twice that.
        let read_bytes = filters().zip(&kinds).map(|((filter, course), &kind)| {
            course.step() * filter.source.pixel.ty().size() / if kind == Kind::Stencil { 2 } else { 1 }
        });
        let lane_bytes = read_bytes.fold(rows.lane_bytes(), usize::max);
        let fitting = wider.take_while(|advance| advance * lane_bytes <= CHUNK_BYTES && !kinds.contains(&Kind::Lanes));
        let advance = fitting.take_while(is_good).last().unwrap_or(least);
        let most_turns = match short_loops {
            true => (MAX_ITERATIONS / total(advance).iterations.max(1)).clamp(1, FEW_TURNS),
            false if kinds.iter().all(|&kind| kind == Kind::Stencil) => usize::MAX,
            false => 1,
        };
        let stencils = filters().zip(&kinds).filter(|&(_, &kind)| kind == Kind::Stencil);
        let lead = stencils.map(|((filter, _), _)| filter.window().size[1] - 1).max().unwrap_or(0);
        Forms { advance, kinds, lead, most_turns }
    }

    /// Whether a driver lets some rows' filters run to their end, and leaves room for other steps.
    pub(super) fn fits_loop_limit(&self, rows: &Rows) -> bool {
        let (courses, lanes) = (courses(&rows.fused).unwrap_or_default(), rows.lanes(rows.least_advance()));
        let iterations = |(filter, course): (&Filter, &Course)| course.span(lanes) * iterations(filter);
        !self.limits.short_loops
            || rows.fused.filters.iter().zip(&courses).map(iterations).sum::<usize>() <= MAX_ITERATIONS
    }
}

/// Whether a filter's stencil has floats that could need its passes to redo a lane.
pub(in crate::gpu::plan) fn may_doubt(filter: &Filter, limits: Limits) -> bool {
    let programs = filter.rule.stencil.iter().map(|stencil| &stencil.program).chain([&filter.source.pixel.program]);
    programs.flat_map(|program| &program.steps).any(|step| match step.func {
        Func::Screened => true,
        Func::Cast => step.ty == Ty::F64,
        Func::Fma if !limits.f32.fma => true,
        _ => step.iterates() || (step.fits_fma() && !step.is_tame),
    })
}

fn cost(filter: &Filter, kind: Kind, lanes: usize, limits: Limits) -> Cost {
    let (rule, of_tap) = (&filter.rule, 1 + length(&filter.source.pixel.program, limits));
    let by_lanes = lanes * iterations(filter);
    match (kind, &rule.stencil) {
        (Kind::Stencil, Some(stencil)) => {
            let (program, [depth, height, width]) = (&stencil.program, rule.window.size);
            let held = &holding(program, height, limits);
            let needed = Columns { steps: &program.steps, held, lanes, spacing: filter.part.spacing }.needed();
            let sum = |each: &dyn Fn(&Step) -> usize| -> usize {
                program.steps.iter().zip(&needed).map(|(step, columns)| each(step) * columns.len()).sum()
            };
            let (line, is_input) =
                (lanes + (width - 1) * filter.part.spacing, |step: &Step| matches!(step.func, Func::Input(_)));
            Cost {
                registers: sum(&|step| {
                    if matches!(step.func, Func::Up | Func::ColumnSum) { step.ty.size().div_ceil(4) } else { 0 }
                }),
                instructions: sum(&|step| if is_input(step) { of_tap } else { instructions(program, step, limits) }),
                iterations: height * (depth * (line - lanes + 1) + 1)
                    + if may_doubt(filter, limits) { by_lanes } else { 0 },
            }
        }
        (Kind::Lanes, _) => Cost { iterations: by_lanes, ..Cost::default() },
        _ => {
            let instructions = rule.passes.iter().fold(of_tap, |inner, pass| {
                inner + pass.routines().iter().map(|own| length(&own.program, limits)).sum::<usize>()
            });
            let registers = rule.passes.iter().map(|pass| 2 * pass.start.results.len()).sum::<usize>();
            // A line may have to be mended at every tap, and then redone.
            Cost { registers: lanes * registers, instructions: lanes * instructions, iterations: 3 * by_lanes }
        }
    }
}

/// The iterations of one lane's passes, with floats in software.
fn iterations(filter: &Filter) -> usize {
    const DIVISION: usize = 16;
    let within = |program: &Program| DIVISION * program.steps.iter().filter(|step| step.iterates()).count();
    filter.rule.passes.iter().fold(within(&filter.source.pixel.program), |inner, pass| {
        let turn = inner + 1 + within(&pass.step.program);
        pass.rounds * (pass.turns * turn + 2) + 1 + within(&pass.close.program)
    })
}

fn length(program: &Program, limits: Limits) -> usize {
    program.steps.iter().map(|step| instructions(program, step, limits)).sum()
}

/// The length of a step's code, roughly.
fn instructions(program: &Program, step: &Step, limits: Limits) -> usize {
    const SOFTWARE: usize = 700;
    const EMULATED: usize = 40;
    let has = |ty: Ty| step.ty == ty || step.args().iter().any(|&arg| program.ty(arg) == ty);
    let floats = if has(Ty::F64) { limits.f64 } else { limits.f32 };
    let is_float = (step.fits_fma() || step.iterates() || step.func == Func::Cast) && (has(Ty::F32) || has(Ty::F64));
    match step.func {
        Func::Input(_) | Func::Const(_) | Func::Literal(_) | Func::Bitcast | Func::Right(_) | Func::Either => 0,
        _ if is_float && (!floats.add_multiply || has(Ty::I64)) => SOFTWARE,
        Func::Fma if !floats.fma => {
            if has(Ty::F64) {
                SOFTWARE
            } else {
                EMULATED
            }
        }
        _ if step.iterates() => EMULATED,
        _ if is_float => {
            if step.is_tame {
                2
            } else {
                6
            }
        }
        Func::Lookup(..) => 6,
        _ if has(Ty::I64) => 8,
        _ => 1,
    }
}
