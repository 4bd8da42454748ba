//! Area resizes by whole ratios whose sums round, so that their order matters, or whose last blocks the edge cuts.

use super::{
    Interpolation,
    filters::Span,
    rules::{Options, Spans},
    separable::along,
};
use crate::{
    base::{dtype::Ty, error::Result, layout::View},
    ops::movement::join,
    term::{
        Term,
        formula::map,
        operand::cast,
        sampler::{Found, Places},
    },
};

/// OpenCV adds a whole block's pixels in groups of this many.
const GROUP: usize = 4;

/// A stretch of an axis whose blocks are all as long.
#[derive(Clone, Copy)]
struct Stretch {
    start: usize,
    blocks: usize,
    len: usize,
    is_cut: bool,
}

/// The whole blocks, and then the one that is cut.
fn stretches(span: Span) -> impl Iterator<Item = Stretch> {
    let len = span.step() as usize;
    let whole = Stretch { start: 0, blocks: span.to.min(span.from / len), len, is_cut: false };
    let start = whole.blocks * len;
    let cut = Stretch { start, blocks: span.to - whole.blocks, len: span.from - start, is_cut: true };
    [whole, cut].into_iter().filter(|stretch| stretch.blocks > 0)
}

/// The mean of each block of `[N, H, W, C]`.
pub(super) fn means(operation: &'static str, source: &Term, [down, across]: Spans) -> Result<Term> {
    let part = |own: [Stretch; 2]| {
        let cut_out = |part: Term, side: usize| part.range(1 + side, own[side].start, own[side].blocks * own[side].len);
        let part = (0..2).fold(source.clone(), cut_out);
        let (count, is_cut) = ((own[0].len * own[1].len) as f64, own[0].is_cut || own[1].is_cut);
        let has_cut_blocks = stretches(down).chain(stretches(across)).any(|stretch| stretch.is_cut);
        if has_cut_blocks && !is_cut {
            // Without the cut ones, the rest may have a quicker rule.
            let spans = [down.shortened(own[0].blocks), across.shortened(own[1].blocks)];
            return Options { method: Interpolation::Area, ..Options::DEFAULT }.resize(operation, &part, spans);
        }
        let totals = totals(operation, &part, own, if is_cut { 1 } else { GROUP })?;
        let share = f64::from(1.0 / count as f32);
        let means = map(operation, [&totals], |[total]| {
            let total = total.cast(Ty::F32);
            if is_cut { total / count } else { total * share }.cast(source.ty)
        })?;
        Ok(if is_cut { means.stored() } else { means })
    };
    let band = |rows| Ok(join(stretches(across).map(|columns| part([rows, columns])).collect::<Result<Vec<_>>>()?, 2));
    Ok(join(stretches(down).map(band).collect::<Result<Vec<_>>>()?, 1))
}

/// The sum of each block in the order of its rows: of its groups, and then of the pixels that are left over.
fn totals(operation: &'static str, part: &Term, [rows, columns]: [Stretch; 2], group: usize) -> Result<Term> {
    let (images, channels, count) = (part.shape[0], part.shape[3], rows.len * columns.len);
    let blocks = part.clone().reshape(&[images, rows.blocks, rows.len, columns.blocks, columns.len, channels]);
    let cells = blocks.view(View::Permute([0, 1, 2, 4, 3, 5][..].into()));
    let cells = cells.reshape(&[images * rows.blocks, count, columns.blocks, channels]);
    let (ty, groups) = (if part.ty == Ty::U8 { Ty::I64 } else { Ty::F32 }, count / group);
    let mut total = if groups == 0 {
        Term::filled(ty, &[], ty.encode(-0.0))
    } else {
        let places = Places::new(Term::filled(Ty::I32, &[1; 4], 0), |_, turn| Found {
            indices: (0..group).map(|cell| turn * group as f64 + cell as f64).collect(),
            weights: Vec::new(),
            turns: Some((turn.number(Ty::I32, groups as f64), groups)),
        });
        let axis = places.combined([part.ty, ty], |turn| {
            let own = turn.values[1..].iter().fold(turn.values[0].cast(ty), |own, value| own + value.cast(ty));
            turn.total.map_or(own, |total| total + own)
        });
        along(&cells, 0, axis)
    };
    for cell in groups * group..count {
        total =
            map(operation, [&total, &cast(operation, &cells.range(1, cell, 1), ty)?], |[total, cell]| total + cell)?;
    }
    Ok(total.reshape(&[images, rows.blocks, columns.blocks, channels]))
}
