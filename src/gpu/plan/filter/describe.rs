//! Describes a kernel's filters.

use super::{
    Course,
    forms::{Kind, may_doubt},
    holding::holding,
};
use crate::{
    fuse::{self, Fused, Origin},
    gpu::plan::{
        CHUNK_BYTES, Core, Dispatch, Family, Filter, Pass, Planner, SourceParams, Stencil, Window, sample::add_routine,
    },
    graph::{TableFunc, border::Border},
};

impl Planner<'_> {
    /// Adds a program's filter to its dispatch, and tells that filter's loads where their lanes lie.
    pub(super) fn add_filter(
        &self,
        dispatch: &mut Dispatch,
        fused: &Fused,
        number: usize,
        course: &Course,
        kind: Kind,
    ) {
        let (filter, kernel) = (&fused.filters[number], &mut dispatch.kernel);
        let (window, part, group) = (filter.window(), filter.part, filter.part.shape[3] as i64);
        let loads =
            fused.operands.iter().zip(&mut kernel.loads).filter(|(own, _)| own.origin == Origin::Filter(number));
        for (operand, load) in loads {
            let [.., column, channel] = part.coordinates(operand.layout.offset);
            load.picks = Some([((column - course.start[2]) * group + channel) as i8; _]);
            kernel.sources[load.source].step = Some((course.step() as i64 * group) as i8);
        }

        let (first_source, first_entry) = (dispatch.sources.len(), dispatch.data.len());
        let (along, outer) = course.strides.split_last().expect("a sweep has rows");
        for (axis, before) in [0, window.anchor[1], window.anchor[2] * part.spacing].into_iter().enumerate() {
            let offset = (course.start[axis] - before as i64) as i32;
            let mut params = SourceParams { offset, pixel: along[axis] as i32, ..SourceParams::default() };
            params.outer.iter_mut().zip(outer).for_each(|(param, stride)| *param = stride[axis] as i32);
            dispatch.sources.push(params);
        }
        dispatch.data.extend(entries(filter));
        let core = match (kind, &filter.rule.stencil) {
            (Kind::Stencil, Some(stencil)) => {
                let routine = add_routine(dispatch, &stencil.program, &stencil.results, &[]);
                for [whole, _, float, pair] in &mut dispatch.data[routine.first_constant..] {
                    (*float, *pair) = ((*whole as f32).to_bits(), *whole << 16 | *whole);
                }
                Core::Stencil(Box::new(Stencil {
                    routine,
                    held: holding(&stencil.program, window.size[1], self.limits),
                    depth: window.size[0],
                    width: window.size[2],
                    spacing: if window.size[2] > 1 { part.spacing } else { 1 },
                }))
            }
            (Kind::Lanes, _) => Core::Lanes,
            _ => Core::Runs,
        };
        let has_passes = kind != Kind::Stencil || may_doubt(filter, self.limits);
        let last = &filter.rule.passes[filter.rule.passes.len() - 1].close;
        let mut image = self.add_image(dispatch, &filter.source, true);
        if let (Kind::Stencil, Family::Sweep { advance, is_skewed: false, .. }) = (kind, dispatch.kernel.family) {
            for (own, params) in image.windows.iter_mut().zip(&dispatch.sources[image.first_window..]) {
                own.alignment = alignment(own, params, course, advance, window.anchor[2] * part.spacing);
            }
        }
        let described = Filter {
            ty: last.program.ty(last.results[0]),
            lanes: course.span(dispatch.kernel.lanes),
            image,
            is_deep: window.size[0] > 1,
            first_source,
            first_entry,
            core,
            passes: if has_passes { self.add_passes(dispatch, filter) } else { Vec::new() },
        };
        dispatch.kernel.filters.push(described);
        dispatch.kernel.source_params = dispatch.sources.len();
    }

    fn add_passes(&self, dispatch: &mut Dispatch, filter: &fuse::Filter) -> Vec<Pass> {
        let table = self.add_table(dispatch, TableFunc::Entry, filter.turns);
        let entries = filter.entries.map(|entries| self.add_table(dispatch, TableFunc::Entry, entries));
        let describe = |pass: &crate::graph::filter::Pass| Pass {
            table,
            weights: pass.weights,
            routines: pass.routines().map(|own| add_routine(dispatch, &own.program, &own.results, entries.as_slice())),
        };
        filter.rule.passes.iter().map(describe).collect()
    }
}

/// See [`Window::alignment`]. Runs start so many lanes apart, and their lines so many columns before them.
fn alignment(
    window: &Window,
    params: &SourceParams,
    course: &Course,
    advance: usize,
    before: usize,
) -> Option<(usize, usize)> {
    let (step, (along, outer)) = (window.step? as i64, course.strides.split_last()?);
    let columns = outer.iter().map(|stride| stride[2]).chain([along[2] * advance as i64]);
    let first = i64::from(params.offset) + course.start[2] * step;
    let distances = columns.map(|own| own * step).chain(params.outer[..3].iter().map(|&own| own.into()));
    let low_bits = distances.fold(first, |all, own| all | own);
    let unit = [CHUNK_BYTES, size_of::<u32>()].into_iter().find(|&unit| low_bits % unit as i64 == 0)?;
    Some((unit, (-step * before as i64).rem_euclid(unit as i64) as usize))
}

/// What `shaders/families/filter.wgsl` has among the parameters.
fn entries(filter: &fuse::Filter) -> impl Iterator<Item = [u32; 4]> {
    let (rule, window, part) = (&filter.rule, filter.window(), filter.part);
    let edge = |axis: usize| {
        let extent = [part.depth, part.shape[1], part.shape[2] / part.spacing][axis];
        match rule.border.period(extent) {
            Some((period, mirror)) => {
                let mirror = mirror.map_or(u32::MAX, |mirror| mirror as u32);
                [extent as u32, period as u32, mirror, ((1 << 16) / period) as u32]
            }
            None => [extent as u32, if rule.border == Border::Constant { u32::MAX } else { 0 }, 0, 0],
        }
    };
    let ty = filter.source.pixel.ty();
    let fill = if ty.is_float() { rule.fill } else { ty.decode_int(rule.fill) as u64 };
    let fill = [fill as u32, (fill >> 32) as u32, part.spacing as u32, part.first_image as u32];
    let reach = [window.anchor[0], window.margins(2).1 * part.spacing, window.size[1], 0].map(|own| own as u32);
    let passes = rule.passes.iter().map(|pass| [pass.first_word, pass.turns, pass.rounds, 0].map(|own| own as u32));
    [edge(0), edge(1), edge(2), fill, reach].into_iter().chain(passes)
}
