//! Reductions.
//!
//! Where there are too few results to share out, the threads fold *chunks* of their terms, and the caller then folds those. A
//! chunk is a whole subtree of a float sum, so the number of threads changes no bit.

use std::ops::Range;

use parking_lot::Mutex;
use smallvec::SmallVec;

use super::{Context, Job, search::Search};
use crate::{
    base::{
        dtype::Ty,
        error::Result,
        layout::{Layout, Shape, count},
        threads::{TASKS_PER_THREAD, Threads},
    },
    cpu::{
        code::Code,
        kernels::{
            GROUP, Vectors,
            folds::neutral,
            moves::fill,
            shuffles::MAX_PICKED,
            tree::{Tree, bits_of_sum},
        },
        lower::{
            Lowering,
            dag::{Dag, Value},
        },
        machine::{Machine, Supplies},
        walk::{Access, Cursor, LANES, Offsets, Walk},
    },
    fuse::{Fused, Origin},
    graph::{Fold, MAX_ARITY, Place, SUM_RADIX},
};

/// Fewer lanes than these leave most of a group idle.
const FEW_LANES: usize = 32;
/// Terms that are read where they lie take no room in the cache, so their blocks can be this long. At a power of two, the
/// streams of a block would meet in the same sets of the cache.
const LANES_IN_PLACE: usize = 255 << 10;
const CHUNKS_PER_THREAD: usize = 2;
/// The caller folds about this much before a helper starts. A short last chunk lets it take that much more.
const HEAD_START_BYTES: usize = 128 << 10;
/// The totals that a thread gathers before it writes them.
const BATCH: usize = 4096;
const TOTAL_BYTES: usize = 8;

pub(in crate::cpu) struct Reduce {
    fold: Fold,
    /// The type of the terms.
    ty: Ty,
    vectors: Vectors,
    /// Its loops have the terms before the results, except that a walk *across* has lanes that are results.
    pub(super) job: Job,
    terms_are: Terms,
    is_across: bool,
    /// Where the totals of the first chunk go, and what each unrolled index adds.
    totals: Access,
    sites: Offsets,
    offset: usize,
    /// Whether its totals are integers that are stored as f64.
    converts: bool,
    results: usize,
    terms: usize,
    chunk: usize,
}

/// What the code's results are.
enum Terms {
    /// Those of each unrolled index.
    Plain,
    /// Floats that stand for their order keys. A NaN has this key.
    Keys(i64),
    /// Integers that count as 1 unless they are zero.
    Nonzero,
    /// One result, which has the terms of all unrolled indices side by side.
    Pixels,
    /// The quick keys of a search.
    Searched(Box<Search>),
}

impl Terms {
    /// The quickest form for a walk that goes along some terms, and its results.
    fn of(dag: &mut Dag, fold: Fold, values: Vec<Value>) -> (Self, Vec<Value>) {
        let keyed: Option<Vec<_>> = values.iter().map(|&value| dag.keyed_float(value)).collect();
        if let Some(all) = keyed.filter(|all| fold != Fold::Sum && all.iter().all(|own| own.1 == all[0].1)) {
            return (Self::Keys(all[0].1), all.into_iter().map(|(float, _)| float).collect());
        }
        let tested: Option<Vec<_>> = values.iter().map(|&value| dag.counted_integer(value)).collect();
        if let Some(all) = tested.filter(|_| fold == Fold::Sum) {
            return (Self::Nonzero, all);
        }
        let is_of_pixels = fold == Fold::Sum
            && (2..=MAX_PICKED).contains(&values.len())
            && matches!(dag[values[0]].ty, Ty::U8 | Ty::U16);
        is_of_pixels
            .then(|| dag.whole_load(&values))
            .flatten()
            .map_or((Self::Plain, values), |own| (Self::Pixels, vec![own]))
    }
}

/// The places and bits of some totals.
type Found = SmallVec<[(i64, i64); 16]>;

/// What one thread has.
struct Worker<'a> {
    machine: Machine<'a>,
    /// That of a search's careful keys.
    careful: Option<Box<Machine<'a>>>,
    /// Those that it has yet to write.
    found: Found,
}

impl Reduce {
    /// The pass that folds some axes of a program's shape into a packed destination. Integer totals may go to one of f64.
    pub fn plan(
        context: Context,
        fold: Fold,
        mut fused: Fused,
        shape: &[usize],
        axes: &[usize],
        destination: &Place,
    ) -> Self {
        let (is_float, kept) =
            (fused.ty().is_float(), (0..shape.len()).map(|axis| if axes.contains(&axis) { 1 } else { shape[axis] }));
        let mut totals = Layout::contiguous(&kept.collect::<Shape>());
        let (results, terms) = (totals.count(), count(shape) / totals.count());
        totals.broadcast(shape);
        // Floats are summed in the order of their axes. Integers follow their memory.
        let (mut order, distance) = ((0..shape.len()).collect::<Shape>(), distances(&fused, shape.len()));
        order.sort_by_key(|&axis| {
            (axes.contains(&axis), if is_float || !axes.contains(&axis) { 0 } else { -distance[axis] })
        });
        fused.merge_axes(&mut totals, &order);
        let (walk, is_across) = walk_of(&totals, &distances(&fused, totals.shape.len()), is_float);

        let sites = walk.unrolled_offsets(&totals);
        let search = if is_across { None } else { Search::of(context, fold, &fused, &walk) };
        let (terms_are, ty, code) = match search {
            Some((search, code)) => (Terms::Searched(Box::new(search)), Ty::I64, code),
            None => {
                let (mut dag, mut lowering) =
                    (Dag::default(), Lowering::new(&fused, &walk, context.nodes, context.vectors));
                let values: Vec<_> = (0..sites.len()).map(|site| lowering.result(&mut dag, site, None)).collect();
                let (terms_are, values) =
                    if is_across { (Terms::Plain, values) } else { Terms::of(&mut dag, fold, values) };
                let (ty, values) = dag.terms(&values);
                (terms_are, ty, Code::new(dag, &values, context.vectors))
            }
        };
        let (totals, mut job) = (walk.access(&totals), Job::new(code, walk));
        if job.code.computes_nothing() && !is_across {
            job.lengthen(LANES_IN_PLACE);
        }
        let mut reduce = Self {
            fold,
            ty,
            vectors: context.vectors,
            job,
            terms_are,
            is_across,
            totals,
            sites,
            offset: destination.layout.offset as usize,
            converts: !is_float && destination.ty == Ty::F64,
            results,
            terms,
            chunk: terms,
        };
        let tasks = reduce.threads(context.threads) * CHUNKS_PER_THREAD;
        if tasks > CHUNKS_PER_THREAD && reduce.units() < tasks {
            let spare =
                if is_float { 0 } else { (HEAD_START_BYTES / (reduce.sites.len() * ty.size())).min(terms / 16) };
            let most = ((terms - spare) * reduce.units()).div_ceil(tasks).max(SUM_RADIX);
            reduce.chunk = if is_float { SUM_RADIX.pow(most.ilog(SUM_RADIX)) } else { most.next_multiple_of(GROUP) };
        }
        reduce
    }

    fn search(&self) -> Option<&Search> {
        if let Terms::Searched(search) = &self.terms_are { Some(search) } else { None }
    }

    fn threads(&self, threads: &Threads) -> usize {
        self.job.threads(threads, self.sites.len() * if self.search().is_some() { 1 } else { self.ty.size() })
    }

    /// The sets of results that are found together.
    fn units(&self) -> usize {
        let (all, width) = (self.job.walk.lanes() / self.terms, self.job.walk.extents[LANES]);
        if self.is_across { all / width * width.div_ceil(self.job.lanes) } else { all }
    }

    pub fn run<'a>(&'a self, supplies: Supplies<'a>, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        let destination = &mut destination[self.offset * TOTAL_BYTES..][..self.results * TOTAL_BYTES];
        self.find_totals(supplies, threads, destination)?;
        if self.converts {
            destination
                .as_chunks_mut()
                .0
                .iter_mut()
                .for_each(|own| *own = (i64::from_le_bytes(*own) as f64).to_le_bytes());
        }
        Ok(())
    }

    fn find_totals<'a>(&'a self, supplies: Supplies<'a>, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        let chunks = self.terms.div_ceil(self.chunk);
        if chunks == 1 {
            return self.fold_chunks(supplies, threads, destination);
        }
        let mut all = supplies.scratch.take(chunks * self.results * TOTAL_BYTES)?;
        self.fold_chunks(supplies, threads, &mut all)?;
        let (all, mut own) = (all.as_chunks::<TOTAL_BYTES>().0, SmallVec::<[_; 32]>::new());
        let total = |result: usize| {
            own.clear();
            own.extend(all.iter().skip(result).step_by(self.results).copied());
            if !self.is_float_sum() {
                return self.vectors.fold(self.fold, Ty::I64, neutral(self.fold), own.as_flattened());
            }
            let mut tree = Tree::default();
            tree.add(self.vectors, Ty::F64, own.as_flattened());
            bits_of_sum(tree.take())
        };
        fill(destination, Ty::I64, (0..self.results).map(total));
        Ok(())
    }

    fn is_float_sum(&self) -> bool {
        self.ty.is_float() && matches!(self.terms_are, Terms::Plain)
    }

    /// Gives a set of packed totals for each chunk.
    fn fold_chunks<'a>(&'a self, supplies: Supplies<'a>, threads: &Threads, destination: &mut [u8]) -> Result<()> {
        let (count, chunks, destination) =
            (self.threads(threads), self.terms.div_ceil(self.chunk), Mutex::new(destination));
        // Collecting them would copy each several times.
        let mut workers = SmallVec::<[_; 2]>::new();
        for _ in 0..count {
            let machine = Machine::new(&self.job.code, self.job.lanes, supplies)?;
            let careful = self.search().map_or(Ok(None), |search| search.machine(&self.job.walk, supplies))?;
            workers.push(Worker { machine, careful: careful.map(Box::new), found: SmallVec::new() });
        }
        let write = |totals: &mut Found| {
            let mut destination = destination.lock();
            for (place, bits) in totals.drain(..) {
                fill(&mut destination[place as usize * TOTAL_BYTES..], Ty::I64, [bits]);
            }
        };
        let (items, tasks) = (self.units() * chunks, count * TASKS_PER_THREAD);
        let each = items.div_ceil(tasks);
        threads.share(&mut workers, items.div_ceil(each), |worker, task| {
            for item in task * each..items.min((task + 1) * each) {
                let (unit, chunk) = (item / chunks, item % chunks);
                let (terms, start) =
                    (chunk * self.chunk..self.terms.min((chunk + 1) * self.chunk), (chunk * self.results) as i64);
                if self.is_across {
                    self.across(worker, unit, terms, start)
                } else {
                    self.along(worker, unit, terms, start)
                }
                if worker.found.len() >= BATCH {
                    write(&mut worker.found);
                }
            }
        });
        workers.iter_mut().for_each(|worker| write(&mut worker.found));
        Ok(())
    }

    /// Folds some terms of one result, or of one for each unrolled index.
    fn along(&self, Worker { machine, careful, found }: &mut Worker, unit: usize, terms: Range<usize>, start: i64) {
        let (walk, lanes) = (&self.job.walk, unit * self.terms + terms.start..unit * self.terms + terms.end);
        let place = start + self.totals.at(&walk.cursor(lanes.start));
        let mut totals = SmallVec::<[_; 4]>::from_elem(neutral(self.fold), self.sites.len());
        if let Some(search) = self.search() {
            totals = search.run(walk, machine, careful.as_deref_mut(), lanes);
        } else if self.is_float_sum() {
            let mut trees: SmallVec<[_; 4]> = self.sites.iter().map(|_| Tree::default()).collect();
            for at in walk.blocks(lanes, self.job.lanes) {
                machine.run(&at, &mut []);
                (0..)
                    .zip(&mut trees)
                    .for_each(|(site, tree)| tree.add(self.vectors, self.ty, machine.result(site, at.lanes)));
            }
            totals = trees.iter_mut().map(|tree| bits_of_sum(tree.take())).collect();
        } else {
            for at in walk.blocks(lanes, self.job.lanes) {
                machine.run(&at, &mut []);
                if let Terms::Pixels = self.terms_are {
                    self.vectors.sum_channels(self.ty, &mut totals, machine.result(0, at.lanes));
                    continue;
                }
                for (site, total) in totals.iter_mut().enumerate() {
                    let terms = machine.result(site, at.lanes);
                    *total = match self.terms_are {
                        Terms::Keys(key) => self.vectors.fold_keys(self.fold, self.ty, key, *total, terms),
                        Terms::Nonzero => *total + self.vectors.count_nonzero(self.ty, terms),
                        _ => self.vectors.fold(self.fold, self.ty, *total, terms),
                    };
                }
            }
        }
        found.extend(self.sites.iter().map(|site| place + site).zip(totals));
    }

    /// Folds some terms of each result of a block.
    fn across(&self, Worker { machine, found, .. }: &mut Worker, unit: usize, terms: Range<usize>, start: i64) {
        let (walk, most) = (&self.job.walk, self.job.lanes);
        let (width, strips) = (walk.extents[LANES], walk.extents[LANES].div_ceil(most));
        let (outer, left) = (unit / strips, unit % strips * most);
        let lanes = most.min(width - left);
        let cursor = |term: usize| Cursor { lanes, ..walk.cursor((outer * self.terms + term) * width + left) };
        let place = start + self.totals.at(&cursor(0));
        let places = (0..).map(|lane| place + lane * self.totals.strides[LANES]);
        if !self.ty.is_float() {
            let mut totals = vec![neutral(self.fold); lanes];
            for term in terms {
                machine.run(&cursor(term), &mut []);
                self.vectors.fold_each(self.fold, self.ty, &mut totals, machine.result(0, lanes));
            }
            return found.extend(places.zip(totals));
        }
        // For each level of the tree, the sums of the runs that are not yet complete.
        let (len, depth) = (terms.len(), terms.len().ilog(SUM_RADIX) as usize + 1);
        let mut levels = vec![0.0; depth * lanes];
        for (done, term) in (1usize..).zip(terms) {
            machine.run(&cursor(term), &mut []);
            self.vectors.add_each(self.ty, &mut levels[..lanes], machine.result(0, lanes));
            for level in (1..depth).take_while(|&level| done == len || done.is_multiple_of(SUM_RADIX.pow(level as u32)))
            {
                let (below, above) = levels[(level - 1) * lanes..][..2 * lanes].split_at_mut(lanes);
                self.vectors.add_each(Ty::F64, above, bytemuck::cast_slice(below));
                below.fill(0.0);
            }
        }
        found.extend(places.zip(levels[(depth - 1) * lanes..].iter().map(|&sum| bits_of_sum(sum))));
    }
}

/// For each axis, the stride of the operand that reads the most memory.
fn distances(fused: &Fused, rank: usize) -> SmallVec<[i64; 6]> {
    let buffers = fused.operands.iter().filter(|operand| matches!(operand.origin, Origin::Buffer(_)));
    let distinct = |layout: &Layout| {
        layout.long_axes().filter(|&(_, stride)| stride != 0).map(|(extent, _)| extent).product::<i64>()
    };
    let main = buffers.max_by_key(|operand| distinct(&operand.layout));
    (0..rank).map(|axis| main.map_or((rank - axis) as i64, |main| main.layout.strides[axis].abs())).collect()
}

/// The walk for some totals, which have no strides along the folded axes, and whether it goes across them.
fn walk_of(totals: &Layout, distances: &[i64], is_float: bool) -> (Walk, bool) {
    let shape = &totals.shape;
    let (mut folded, mut kept): (Vec<_>, Vec<_>) = (0..shape.len()).rev().partition(|&axis| totals.strides[axis] == 0);
    if let Some(long) = folded.iter().position(|&axis| shape[axis] >= FEW_LANES).filter(|_| !is_float) {
        folded.swap(0, long);
    }
    let (row, distance) = folded.first().map_or((1, i64::MAX), |&axis| (shape[axis], distances[axis]));
    let long = kept.iter().copied().filter(|&axis| shape[axis] > MAX_ARITY && distances[axis] > 0);
    let lanes = long
        .min_by_key(|&axis| distances[axis])
        .filter(|&axis| distances[axis] < distance || row < FEW_LANES.min(shape[axis]));
    let channels = kept
        .iter()
        .copied()
        .find(|&axis| shape[axis] <= MAX_ARITY && distances[axis] < distance)
        .filter(|_| lanes.is_none());
    kept.retain(|&axis| ![lanes, channels].contains(&Some(axis)));
    let first = if folded.is_empty() && lanes.is_none() { Some(None) } else { lanes.map(Some) };
    let mut walk = Walk::new(shape, first.into_iter().chain(folded.into_iter().chain(kept).map(Some)));
    walk.unrolled.extend(channels);
    (walk, lanes.is_some())
}
