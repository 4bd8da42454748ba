//! Finds an extreme and its place quickly.
//!
//! That is the least of 64-bit numbers, each with a key above a position. It is enough to look at the keys, which are narrow
//! and can often be read where they lie. Masks and NaNs take some lanes out, and are heeded only if that changes the result.

use std::ops::Range;

use smallvec::SmallVec;

use super::Context;
use crate::{
    base::{dtype::Ty, error::Result},
    cpu::{
        code::Code,
        kernels::{Vectors, lanewise::Lanewise},
        lower::{
            Lowering,
            dag::{Dag, Op, Value},
        },
        machine::{Machine, Supplies},
        walk::{Access, Cursor, LANES, Walk},
    },
    fuse::{Fused, Origin},
    graph::{Fold, Func},
};

/// The number of a lane that is taken out.
const NOTHING: i64 = i64::MAX;
/// The byte that says that a lane counts.
const COUNTS: u8 = 1;

pub(super) struct Search {
    /// The keys of all lanes.
    quick: Keys,
    /// If some lanes may be taken out: keys that are the worst possible there, and their code.
    careful: Option<(Keys, Code)>,
}

/// What the results of some code are.
struct Keys {
    ty: Ty,
    /// One for each unrolled index.
    sites: Vec<Site>,
    vectors: Vectors,
}

#[derive(Clone, Copy)]
struct Site {
    /// The result that has its key, or the complement of that, or the f32 that has it.
    key: usize,
    is_complement: bool,
    /// The result that says which lanes count, unless all do.
    counts: Option<usize>,
    positions: Access,
}

/// The least number so far, and its lane.
type Best = (i64, usize);

impl Search {
    /// `None` unless a program gives such numbers, or else [`NOTHING`]. The code is that of the quick keys.
    pub fn of(context: Context, fold: Fold, fused: &Fused, walk: &Walk) -> Option<(Self, Code)> {
        let (program, step) = (&fused.program, |number: u8| &fused.program.steps[usize::from(number)]);
        let is_nothing = |number| matches!(step(number).func, Func::Const(own) if program.constants[usize::from(own)] == NOTHING as u64);
        let (mut number, mut tests) = (step(program.result()), Vec::new());
        while number.func == Func::Select && is_nothing(number.args()[2]) {
            tests.push(number.args()[0]);
            number = step(number.args()[1]);
        }
        let (Fold::Min, Func::WithHighWord, &[low, key]) = (fold, number.func, number.args()) else { return None };
        let Func::Input(load) = step(low).func else { return None };
        let positions = Some(&fused.operands[usize::from(load)]).filter(|own| own.origin == Origin::Position)?;
        let (access, (first, end)) = (walk.access(&positions.layout), positions.layout.span());
        if access.strides[LANES] < 0 || first < 0 || end > u32::MAX.into() {
            return None;
        }
        let positions: Vec<_> =
            walk.unrolled_offsets(&positions.layout).iter().map(|&own| access.advanced(own)).collect();
        let keys = |tests: &[u8]| Keys::new(context, fused, walk, key, tests, &positions);
        let ((quick, code), careful) = (keys(&[]), (!tests.is_empty()).then(|| keys(&tests)));
        Some((Self { quick, careful }, code))
    }

    /// What gives the careful keys, if it has any.
    pub fn machine<'a>(&'a self, walk: &Walk, supplies: Supplies<'a>) -> Result<Option<Machine<'a>>> {
        self.careful.as_ref().map(|(_, code)| Machine::new(code, code.lanes(walk.extents[LANES]), supplies)).transpose()
    }

    /// The least number of some lanes, for each unrolled index.
    pub fn run(
        &self,
        walk: &Walk,
        quick: &mut Machine,
        careful: Option<&mut Machine>,
        lanes: Range<usize>,
    ) -> SmallVec<[i64; 4]> {
        let mut best = self.quick.least(walk, quick, lanes.clone());
        if let Some(((keys, _), machine)) = self.careful.as_ref().zip(careful) {
            let counts = |(site, &(_, lane)): (&Site, &Best)| {
                machine.run(&Cursor { lanes: 1, ..walk.cursor(lane) }, &mut []);
                site.counts.is_none_or(|result| machine.result(result, 1) == [COUNTS])
            };
            if !keys.sites.iter().zip(&best).all(counts) {
                best = keys.least(walk, machine, lanes);
            }
        }
        best.into_iter().map(|(number, _)| number).collect()
    }
}

impl Keys {
    /// Those of a step of a program, where all of some other steps are not zero.
    fn new(context: Context, fused: &Fused, walk: &Walk, key: u8, tests: &[u8], positions: &[Access]) -> (Self, Code) {
        let (mut dag, mut lowering) = (Dag::default(), Lowering::new(fused, walk, context.nodes, context.vectors));
        let (mut keys, mut counted, mut sites) = (Vec::new(), Vec::new(), Vec::new());
        for (number, &positions) in positions.iter().enumerate() {
            let steps = lowering.steps(&mut dag, number, None);
            let (key, is_complement) = narrowest_key(&dag, steps[usize::from(key)]);
            let worst = worst_key(&mut dag, key, is_complement);
            let (one, zero) = (dag.integer(COUNTS.into()), dag.integer(0));
            let counts = tests.iter().fold(one, |own, &test| dag.select(steps[usize::from(test)], own, zero));
            let key = dag.select(counts, key, worst);
            let counts = (!tests.is_empty()).then(|| place_in(&mut counted, counts));
            sites.push(Site { key: place_in(&mut keys, key), is_complement, counts, positions });
        }
        sites.iter_mut().filter_map(|site| site.counts.as_mut()).for_each(|result| *result += keys.len());
        let (ty, mut results) = dag.terms(&keys);
        results.extend(counted.into_iter().map(|own| dag.spread(own, Ty::U8, 1)));
        (Self { ty, sites, vectors: context.vectors }, Code::new(dag, &results, context.vectors))
    }

    fn least(&self, walk: &Walk, machine: &mut Machine, lanes: Range<usize>) -> SmallVec<[Best; 4]> {
        let mut start = lanes.start;
        let mut best = SmallVec::<[Best; 4]>::from_elem((NOTHING, start), self.sites.len());
        for at in walk.blocks(lanes, machine.lanes()) {
            machine.run(&at, &mut []);
            // A least and a greatest key mostly come of the same result.
            let mut last = None;
            for (site, best) in self.sites.iter().zip(&mut best) {
                let first_counted = |own| self.vectors.find(Ty::U8, machine.result(own, at.lanes), COUNTS.into());
                // From a lane that counts on, the first of the least keys is one that counts.
                let Some(first) = site.counts.map_or(Some(0), first_counted) else { continue };
                let keys_from = |lane: usize| &machine.result(site.key, at.lanes)[lane * self.ty.size()..];
                let extremes = match last {
                    Some((of, extremes)) if of == (site.key, first) => extremes,
                    _ => self.vectors.extremes(self.ty, keys_from(first)),
                };
                last = Some(((site.key, first), extremes));
                let (key, near) = extremes[usize::from(site.is_complement)];
                let number =
                    |lane: usize| key << 32 | (site.positions.at(&at) + lane as i64 * site.positions.strides[LANES]);
                if number(first + near) < best.0 {
                    let own = if site.is_complement { !key } else { key };
                    let lane =
                        first + near + self.vectors.find(self.ty, keys_from(first + near), own).expect("it was there");
                    *best = (number(lane), start + lane).min(*best);
                }
            }
            start += at.lanes;
        }
        best
    }
}

/// What a key is made of, and whether it is the complement of that.
fn narrowest_key(dag: &Dag, key: Value) -> (Value, bool) {
    let is_complement = dag[key].op == Op::Lanewise(Lanewise::Of(Func::Xor)) && dag.known(dag[key].args[1]) == Some(-1);
    let key = dag.unconverted(if is_complement { dag[key].args[0] } else { key });
    (dag.ordered_float(key).unwrap_or(key), is_complement)
}

/// A constant that beats none of the values that such a key can have, other than NaN.
fn worst_key(dag: &mut Dag, key: Value, is_complement: bool) -> Value {
    let (ty, (low, high)) = (dag[key].ty, dag[key].bounds);
    match ty {
        Ty::F32 => dag.constant(ty, ty.encode(if is_complement { f64::NEG_INFINITY } else { f64::INFINITY })),
        _ => dag.integer(if is_complement { low } else { high }),
    }
}

/// The place of a value in a list, to which it is added if it is new.
fn place_in(list: &mut Vec<Value>, value: Value) -> usize {
    list.iter().position(|&own| own == value).unwrap_or_else(|| {
        list.push(value);
        list.len() - 1
    })
}
