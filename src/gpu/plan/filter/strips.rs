//! Deals out the runs and rows of a sweep that filters, as `shaders/families/strips.wgsl` takes them.

use super::{Course, FEW_TURNS, forms::Forms};
use crate::{
    base::layout::count,
    gpu::plan::{Dispatch, Family, FamilyParams, Grid, SECTOR_BYTES, StripParams, sweep::Rows},
};

/// A workgroup's least width, as a power of two.
const WARP_SHIFT: u32 = 5;
/// A volume's workgroup takes many images, so that they share their taps in the cache. With rows that start anywhere,
/// it is narrower still.
const SKEWED_DEEP_SHIFT: u32 = 4;
/// A strip takes up to this many rows for each that leads up to them. Short strips suit memory, but a high window is
/// bound by its arithmetic, so for each it takes twice as many as lead up, if that is more.
const TURNS_PER_ROW: usize = 8;
/// A strip whose taps are whole words may take this many rows however few lead up.
const WIDE_TURNS: usize = 32;
/// Beyond this many invocations, longer ones are better than more.
const ENOUGH_INVOCATIONS: usize = 1 << 17;
/// The edges have workgroups of their own if they are at most this share of a row. Their turns are slow, so a
/// strip there takes at most this share of those that the whole dispatch lasts.
const EDGE_SHARE: usize = 4;

/// Gives a dispatch its workgroups.
pub(super) fn deal(dispatch: &mut Dispatch, rows: &Rows, courses: &[Course], forms: &Forms) {
    let (FamilyParams::Sweep(sweep), [images @ .., height, row]) = (dispatch.family, &rows.layout.shape[..]) else {
        unreachable!("it is a sweep")
    };
    let (images, runs, lead) = (count(images), row.div_ceil(forms.advance), forms.lead);
    let helpers = usize::from(rows.has_helpers(forms.advance));
    let threads = dispatch.kernel.strip_threads();
    let columns = |shift: u32| runs.div_ceil((1 << shift) - helpers);
    let is_deep = rows.fused.filters.iter().any(|filter| filter.window().size[0] > 1);
    let is_skewed = matches!(dispatch.kernel.family, Family::Sweep { is_skewed: true, .. });
    let narrow = if is_deep && is_skewed { SKEWED_DEEP_SHIFT } else { WARP_SHIFT }
        .min((runs + helpers).next_power_of_two().ilog2());
    // Wide ones are a little quicker, unless they leave more invocations idle.
    let fits = |&shift: &u32| 32 * (columns(shift) << shift) <= 33 * (columns(narrow) << narrow);
    let shift = (narrow..=threads.ilog2()).rfind(fits).filter(|_| !is_deep).unwrap_or(narrow);
    let wastes_little = |&stack: &u32| 8 * images.next_multiple_of(1 << stack) <= 9 * images;
    let stack = (0..=threads.ilog2() - shift).rfind(wastes_little).filter(|_| is_deep).unwrap_or(0);
    let columns = columns(shift);
    let has_words = rows.fused.filters.iter().all(|filter| filter.source.pixel.ty().size() >= 4);
    let wanted = TURNS_PER_ROW.max(2 * lead) * lead.max(1);
    let most = forms.most_turns.min(if has_words { wanted.max(WIDE_TURNS) } else { wanted });
    let least = if lead == 0 { 1 } else { FEW_TURNS.max(lead / 2) };
    let evenly = |turns: usize| height.div_ceil(height.div_ceil(turns));
    // Short strips spend their time in leading up. The last long ones leave most of the device idle.
    let each = images * height * runs / ENOUGH_INVOCATIONS;
    let turns = evenly(each.min((4 * lead.max(1) * each).isqrt()).max(least).min(most));
    let edge_turns = turns.max(each).div_ceil(EDGE_SHARE).min(turns);

    let [left, right] = edge_runs(rows, courses, forms.advance);
    // The runs that share a sector fetch rows for each other, so each side has all of those.
    let sharers = rows.fused.filters.iter().map(|own| SECTOR_BYTES / (forms.advance * own.source.pixel.ty().size()));
    let side = sharers.fold((left + helpers).max(right + 2 * helpers), usize::max).next_power_of_two();
    let width = 2 * side;
    let has_edges = left + right > 0 && EDGE_SHARE * width <= runs && width <= threads;
    // Both sides end with a helper. That of the last inner run is an inner one too.
    let edge = if has_edges { side - helpers } else { 0 };
    let stacked = images.next_multiple_of(1 << stack);
    let groups = |turns: usize, width: usize| (stacked * height.div_ceil(turns) * width).div_ceil(threads);
    let edge_groups = if has_edges { groups(edge_turns, width) } else { 0 };
    dispatch.grid = Grid::of(edge_groups + groups(turns, 1 << shift) * columns);
    dispatch.family = FamilyParams::Strips(StripParams {
        origin: sweep.origin,
        row_bytes: sweep.row_bytes,
        plane_bytes: sweep.plane_bytes,
        images: images as u32,
        lead: lead as u32,
        turns: turns as u32,
        shift,
        columns: columns as u32,
        edge_groups: edge_groups as u32,
        edge_turns: edge_turns as u32,
        edge_runs: edge as u32,
        stack,
    });
}

/// How many runs of a row have taps beyond its start, and how many beyond its end.
fn edge_runs(rows: &Rows, courses: &[Course], advance: usize) -> [usize; 2] {
    let runs = rows.layout.shape[rows.layout.shape.len() - 1].div_ceil(advance);
    rows.fused.filters.iter().zip(courses).fold([0; 2], |[left, right], (filter, course)| {
        let ((before, after), part) = (filter.window().margins(2), filter.part);
        let runs_in = |columns: i64| (columns.max(0) as usize).div_ceil(advance * course.step());
        let reach = course.start[2] + (course.span(rows.lanes(advance)) + after * part.spacing) as i64;
        let beyond = if after > 0 { runs.saturating_sub(runs_in(part.shape[2] as i64 + 1 - reach)) } else { 0 };
        [left.max(runs_in((before * part.spacing) as i64 - course.start[2])), right.max(beyond)]
    })
}
