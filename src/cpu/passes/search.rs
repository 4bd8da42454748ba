//! Finds an extreme and its place quickly.
//!
//! That is the least of 64-bit numbers, each with a key above a position. Keys alone are narrow, and bound the numbers of a
//! block, so only a block or two need those.

use std::ops::Range;

use smallvec::SmallVec;

use super::Context;
use crate::{
    base::dtype::Ty,
    cpu::{
        code::Code,
        kernels::{GROUP, Vectors, lanewise::Lanewise},
        lower::{
            Lowering,
            dag::{Dag, Op},
        },
        machine::Machine,
        walk::{Access, Cursor, LANES, Walk},
    },
    fuse::{Fused, Origin},
    graph::{Fold, Func},
};

/// The most lanes whose numbers are found at once.
pub(super) const FEW_LANES: usize = 4 * GROUP;

pub(super) struct Screen {
    /// It gives the key of each unrolled index, or the complement of that, or the f32 that has it.
    pub code: Code,
    ty: Ty,
    /// For each of those: which result it is, whether that is the complement, and the position.
    sites: Vec<(usize, bool, Access)>,
    vectors: Vectors,
}

impl Screen {
    /// `None` unless a program gives such numbers, or else the greatest of all.
    pub fn of(context: Context, fused: &Fused, walk: &Walk) -> Option<Self> {
        let (program, step) = (&fused.program, |number: u8| &fused.program.steps[usize::from(number)]);
        let is_nothing = |number| matches!(step(number).func, Func::Const(own) if program.constants[usize::from(own)] == i64::MAX as u64);
        let mut number = step(program.result());
        while number.func == Func::Select && is_nothing(number.args()[2]) {
            number = step(number.args()[1]);
        }
        let (Func::WithHighWord, &[low, key]) = (number.func, number.args()) else { return None };
        let Func::Input(load) = step(low).func else { return None };
        let positions = Some(&fused.operands[usize::from(load)]).filter(|own| own.origin == Origin::Position)?;
        let (access, (first, end)) = (walk.access(&positions.layout), positions.layout.span());
        if access.strides[LANES] < 0 || first < 0 || end > u32::MAX.into() {
            return None;
        }
        let (mut dag, mut lowering) = (Dag::default(), Lowering::new(fused, walk, context.nodes, context.vectors));
        let (mut keys, mut sites) = (Vec::new(), Vec::new());
        for (site, offset) in walk.unrolled_offsets(&positions.layout).into_iter().enumerate() {
            let key = lowering.steps(&mut dag, site, None)[usize::from(key)];
            let is_complement =
                dag[key].op == Op::Lanewise(Lanewise::Of(Func::Xor)) && dag.known(dag[key].args[1]) == Some(-1);
            let key = dag.unconverted(if is_complement { dag[key].args[0] } else { key });
            let key = dag.ordered_float(key).unwrap_or(key);
            keys.extend((!keys.contains(&key)).then_some(key));
            sites.push((keys.iter().position(|&own| own == key)?, is_complement, access.advanced(offset)));
        }
        let (ty, keys) = dag.terms(&keys);
        Some(Self { code: Code::new(dag, &keys, context.vectors), ty, sites, vectors: context.vectors })
    }

    /// Lowers the totals to the least numbers of some lanes. `exact` gives those numbers, and `keys` runs this code.
    pub fn search(&self, walk: &Walk, [exact, keys]: [&mut Machine; 2], lanes: Range<usize>, totals: &mut [i64]) {
        let len = if lanes.len() > keys.lanes().min(walk.extents[LANES]) {
            keys.lanes()
        } else {
            FEW_LANES.min(keys.lanes())
        };
        let (mut bounds, mut first) = (Vec::new(), lanes.start);
        for at in walk.blocks(lanes, len) {
            keys.run(&at, &mut []);
            let extremes = |result: usize| self.vectors.extremes(self.ty, keys.result(result, at.lanes));
            let extremes: SmallVec<[_; 4]> = (0..self.code.results.len()).map(extremes).collect();
            bounds.extend((0..totals.len()).map(|site| (self.bound(&extremes, &at, site), site, first, at.lanes)));
            first += at.lanes;
        }
        bounds.sort_unstable();
        for (bound, site, first, len) in bounds {
            if bound >= totals[site] {
                continue;
            }
            let mut evaluate = |first: usize, lanes: usize, totals: &mut [i64]| {
                exact.run(&Cursor { lanes, ..walk.cursor(first) }, &mut []);
                for (site, total) in totals.iter_mut().enumerate() {
                    *total = self.vectors.fold(Fold::Min, Ty::I64, *total, exact.result(site, lanes));
                }
            };
            // The first of the least keys settles a block, unless a mask or a NaN takes that out.
            let (result, is_complement, positions) = self.sites[site];
            let (at, key) = (Cursor { lanes: len, ..walk.cursor(first) }, bound >> 32);
            keys.run(&at, &mut []);
            let group =
                self.vectors.group_with(self.ty, keys.result(result, len), if is_complement { !key } else { key });
            let group = group.expect("the key was found there");
            let lanes = GROUP.min(len - group);
            evaluate(first + group, lanes, totals);
            if lanes == len || totals[site] <= key << 32 | positions.at(&walk.cursor(first + group + lanes - 1)) {
                continue;
            }
            if len > FEW_LANES {
                self.search(walk, [exact, keys], first..first + len, totals);
            } else {
                evaluate(first, len, totals);
            }
        }
    }

    /// No number of a block is less than this, given the extremes of each result there.
    fn bound(&self, extremes: &[[i64; 2]], at: &Cursor, site: usize) -> i64 {
        let (result, is_complement, positions) = self.sites[site];
        let [least, greatest] = extremes[result];
        (if is_complement { !greatest } else { least }) << 32 | positions.at(at)
    }
}
