//! How many kernels a graph takes, where it is split, and how it reads what it writes.

use super::{LIMITS, plan_assign, plan_eval, zeros};
use crate::{
    api::evaluate,
    base::dtype::DType::*,
    gpu::plan::{Core, Counters, Family, Feed, Held, INTEGRATED_BUDGET, Limits, Plan},
    graph::Fold,
    *,
};

const IMAGE: &[usize] = &[40, 50, 3];
const SMALL_BINDINGS: Limits = Limits { binding_bytes: 1 << 16, ..LIMITS };

fn families(plan: &Plan) -> Vec<Family> {
    plan.dispatches.iter().map(|dispatch| dispatch.kernel.family).collect()
}

fn reads_in_place(plan: &Plan) -> bool {
    let mut sources = plan.dispatches.iter().flat_map(|dispatch| &dispatch.kernel.sources);
    sources.any(|source| source.feed == Feed::Destination)
}

/// What every plan must keep to: the limits, and no buffer bound for both reading and writing.
#[track_caller]
fn assert_legal(plan: &Plan, limits: Limits) {
    for dispatch in &plan.dispatches {
        let (destination, sources) = dispatch.bindings.split_first().unwrap();
        assert!(dispatch.bindings.len() <= limits.bindings, "{dispatch:?}");
        assert!(sources.iter().all(|source| source.buffer != destination.buffer), "{dispatch:?}");
        assert!(dispatch.work <= limits.work, "{dispatch:?}");
        for binding in &dispatch.bindings {
            assert!(binding.size <= limits.binding_bytes, "{binding:?}");
            assert_eq!(binding.offset % limits.offset_alignment, 0, "{binding:?}");
            assert!(binding.offset + binding.size <= plan.buffers[binding.buffer].bytes, "{binding:?}");
        }
    }
}

#[test]
fn each_kind_of_work_takes_its_kernels() -> Result<()> {
    use Family::*;
    let (a, b, large) = (zeros(IMAGE, U8), zeros(IMAGE, U8), zeros(&[500, 700, 3], U8));
    let (along, across) = (|results| ReduceAlong(Fold::Sum, results), ReduceAcross(Fold::Max));
    let cases: [(&str, Expr, &[Family]); 17] = [
        ("a chain", maximum(absdiff(add_weighted(&a, 0.7, &b, 0.3, 0.0) - [1, 2, 3], &a), 3), &[Map]),
        ("views of a chain", (&a + &b).flip(&[1]).slice(s![1..;2]).permute(&[2, 0, 1]) + 1, &[Map]),
        ("movements", pad(roll(shift(&a, 1, 2), 0, 3), &[(1, 1)]).into(), &[Map]),
        ("a reshape that is no view", (a.flip(&[1])? + 1).reshape([6000]) + 1, &[Map]),
        ("one that cuts across the old axes", (a.flip(&[1])? + 1).reshape([375, 16]), &[Map, Map]),
        ("eight parts blend", stack([&a; 8], 0), &[Map]),
        ("nine parts are written one by one", stack([&a; 9], 0), &[Map; 9]),
        ("a plain transpose", copy(zeros(&[64, 64], U8).rot90(1)?), &[Transpose { skewed: false }]),
        ("one with odd sides", copy(zeros(&[65, 63], U8).rot90(1)?), &[Transpose { skewed: true }]),
        ("a transpose with arithmetic", zeros(&[64, 64], U8).rot90(1)? + 1, &[Map]),
        ("a short mean, with its division", mean(&a + &b).into(), &[along(1)]),
        ("long sums of channels", sum(&large).axis(&[0, 1]).into(), &[along(3), along(3)]),
        ("sums of each row's channels", sum(&large).axis(&[1]).into(), &[along(3)]),
        ("maxima of columns", convert(max(&a).axis(&[0]), I32).into(), &[across]),
        ("sums of each pixel's channels", sum(&a + &b).axis(&[2]).into(), &[Map]),
        ("a reduction within a chain", &a - max(&a), &[ReduceAlong(Fold::Max, 1), Map]),
        (
            "a histogram clears its bins first",
            histogram(&a, 8, (0.0, 8.0)).into(),
            &[Map, Count(Counters::Local(4088))],
        ),
    ];
    for (case, expr, expected) in cases {
        let plan = plan_eval(expr, LIMITS);
        assert_eq!(families(&plan), expected, "{case}");
        assert_legal(&plan, LIMITS);
    }
    Ok(())
}

#[test]
fn costly_steps_on_one_byte_become_a_table() {
    let (a, b, wide) = (zeros(IMAGE, U8), zeros(IMAGE, U8), zeros(IMAGE, U16));
    let normalised = convert((convert(&a, F32) - [1, 2, 3]) / [4, 5, 6], F16);
    let cases = [
        ("a fraction, which takes f64", &a * 0.7, Some(1)),
        ("a gain for each channel", &a * [0.5, 0.7, 1.1], Some(3)),
        ("a table", lut(&a, zeros(&[256], F32)), Some(1)),
        ("channels that have become planes", Expr::from(normalised).permute(&[2, 0, 1]), Some(3)),
        ("a computed byte, within a chain", absdiff(&a, &b) * 0.7 + &b, Some(1)),
        ("the terms of a reduction", max(&a * 0.7).into(), Some(1)),
        ("cheap steps", convert(&a, F32).alpha(0.5).into(), None),
        ("two bytes", add_weighted(&a, 0.7, &b, 0.3, 0.0).into(), None),
        ("16 bits", &wide * 0.7, None),
    ];
    for (case, expr, channels) in cases {
        let plan = plan_eval(expr, LIMITS);
        let tables: Vec<_> =
            plan.dispatches.iter().map(|own| own.kernel.entries.as_ref().map(|table| table.1)).collect();
        assert_eq!(tables, [channels], "{case}");
    }
}

#[test]
fn a_lane_is_a_pixel_where_channels_have_values_of_their_own() -> Result<()> {
    use ColorSpace::*;
    let (a, frame) = (zeros(IMAGE, U8), zeros(&[60, 50], U8));
    let (hsv, shifted) = (Expr::from(convert_color(&a, Rgb, Hsv)), zeros(&[6001], U8).slice(s![1..])?.reshape(IMAGE)?);
    let cases = [
        ("a colour space", plan_eval(&hsv, LIMITS), 3),
        ("a frame, and what follows it", plan_eval(convert_color(&frame, Nv12, Rgba) + [1, 2, 3, 4], LIMITS), 4),
        ("planes that become channels", plan_eval(stack([&frame, &frame], 2), LIMITS), 2),
        ("a test of all channels", plan_eval(in_range(&hsv, [1, 2, 3], 9), LIMITS), 1),
        ("a gain for each channel", plan_eval(&a * [1, 2, 3], LIMITS), 1),
        ("pixels that do not start at a multiple of their size", plan_assign(&shifted, &hsv, LIMITS), 1),
    ];
    for (case, plan, group) in cases {
        assert_eq!(plan.dispatches.iter().map(|own| own.kernel.group()).collect::<Vec<_>>(), [group], "{case}");
        assert_eq!(plan.buffers.len(), 2, "{case} has a temporary");
    }
    Ok(())
}

#[test]
fn pixels_of_long_buffers_fit_the_fewest_bindings() -> Result<()> {
    let limits = Limits { bindings: 4, ..SMALL_BINDINGS };
    let (a, b, planes) = (zeros(&[300, 260, 4], U8), zeros(&[300, 260, 4], U8), zeros(&[4, 300, 260], U8));
    for overlay in [b, planes.permute(&[1, 2, 0])?] {
        assert_legal(&plan_eval(alpha_composite(&a, overlay), limits), limits);
    }
    assert_legal(&plan_eval(convert_color(convert(a, F32), ColorSpace::Rgb, ColorSpace::Lab), limits), limits);
    Ok(())
}

#[test]
fn packed_axes_merge_and_regions_keep_their_rows() -> Result<()> {
    let a = zeros(&[4, 40, 50, 3], U8);
    let outer_axes = |expr: Expr| plan_eval(expr, LIMITS).dispatches[0].kernel.outer_axes;
    assert_eq!(outer_axes(&a + 1), 0);
    assert_eq!(outer_axes(a.slice(s![.., .., 1..])? + 1), 1);
    assert_eq!(outer_axes(a.slice(s![.., 1.., 1..])? + 1), 2);
    Ok(())
}

#[test]
fn a_chain_splits_at_the_limits_of_one_kernel() {
    let arrays: Vec<_> = (0..20).map(|_| zeros(&[100], F32)).collect();
    let total = |count: usize| arrays[1..count].iter().fold(Expr::from(&arrays[0]), |total, next| total + next);
    let repeated = |count: usize, step: fn(Expr) -> Expr| (0..count).fold(Expr::from(&arrays[0]), |x, _| step(x));
    let four_bindings = Limits { bindings: 4, ..LIMITS };
    let cases = [
        ("seven sources fit eight bindings", total(7), LIMITS, 1),
        ("eight do not", total(8), LIMITS, 2),
        ("each later kernel adds two", total(9), four_bindings, 4),
        ("twelve roots", repeated(12, sqrt), LIMITS, 1),
        ("thirteen roots", repeated(13, sqrt), LIMITS, 2),
        ("ninety scalars", repeated(90, |x| x + 1), LIMITS, 1),
        ("a hundred scalars", repeated(100, |x| x + 1), LIMITS, 2),
        ("shared nodes count once", repeated(60, |x| &x + &x), LIMITS, 1),
    ];
    for (case, expr, limits, kernels) in cases {
        let plan = plan_eval(expr, limits);
        assert_eq!(plan.dispatches.len(), kernels, "{case}");
        assert_legal(&plan, limits);
    }
}

#[test]
fn long_arrays_split_at_the_binding_limit() -> Result<()> {
    let (a, wide) = (zeros(&[300, 260, 3], U8), zeros(&[300, 260, 3], U16));
    let flat = plan_eval(&a + 1, SMALL_BINDINGS);
    assert_eq!(families(&flat), [Family::Map; 4]);
    assert!(flat.dispatches.iter().all(|dispatch| dispatch.kernel == flat.dispatches[0].kernel));
    let cases = [
        &a + a.flip(&[0, 1])?,
        copy(a.permute(&[1, 0, 2])?),
        sum(convert(&a, F32)).into(),
        lut(&wide, zeros(&[65536], U16)),
        histogram(&wide, 40_000, (0.0, 65536.0)).into(),
    ];
    for expr in cases {
        let plan = plan_eval(&expr, SMALL_BINDINGS);
        assert!(plan.dispatches.len() > plan_eval(&expr, LIMITS).dispatches.len(), "{expr:?}");
        assert_legal(&plan, SMALL_BINDINGS);
    }
    Ok(())
}

#[test]
fn slow_steps_split_at_the_budget_of_work() {
    let (bytes, floats) = (zeros(&[2160, 3840, 3], U8), zeros(&[2160, 3840, 3], F32));
    let small_gpu = Limits { work: INTEGRATED_BUDGET, ..LIMITS };
    let software = Limits { f32: ExactFloats::default(), ..small_gpu };
    let blend = Expr::from(add_weighted(&bytes, 0.7, &bytes, 0.3, 0.0));
    let cases = [
        ("a native blend", blend.clone(), small_gpu, 1),
        ("the blend in software", blend, software, 4),
        ("an integer sum", &bytes + 1, software, 1),
        ("roots, which NaNs would send to software", sqrt(sqrt(&floats)), small_gpu, 4),
        ("the roots on a card", sqrt(sqrt(&floats)), LIMITS, 1),
        ("a sum of roots, and two passes over its blocks", sum(sqrt(&floats)).into(), small_gpu, 3 + 2),
        ("their histogram, cleared first", histogram(sqrt(&floats), 9, (0.0, 1.0)).into(), small_gpu, 1 + 4),
    ];
    for (case, expr, limits, kernels) in cases {
        let plan = plan_eval(expr, limits);
        assert_eq!(plan.dispatches.len(), kernels, "{case}");
        assert_legal(&plan, limits);
    }
}

#[test]
fn only_the_element_being_written_is_read_in_place() -> Result<()> {
    let (a, b, table) = (zeros(IMAGE, U8), zeros(IMAGE, U8), zeros(&[256], U8));
    let (top, bottom) = (a.slice(s![..20])?, a.slice(s![20..])?);
    let cases = [
        ("another array", &a, &b + 1, 1, false),
        ("the same elements", &a, &a + &b, 1, true),
        ("the same region", &top, !&top, 1, true),
        ("a mirror", &a, a.flip(&[1])? + 1, 2, false),
        ("a shift", &a, shift(&a, 0, 1).into(), 2, false),
        ("another region of the buffer", &top, bottom.into(), 2, false),
        ("a table that is the destination", &table, lut(&table, &table), 2, false),
    ];
    for (case, destination, expr, kernels, in_place) in cases {
        let plan = plan_assign(destination, expr, LIMITS);
        assert_eq!((plan.dispatches.len(), reads_in_place(&plan)), (kernels, in_place), "{case}");
        assert_legal(&plan, LIMITS);
    }
    Ok(())
}

#[test]
fn a_node_that_fits_no_kernel_is_an_error() -> Result<()> {
    let arrays: Vec<_> = (0..4).map(|_| zeros(&[9], F32)).collect();
    let function = WgslFunction::new("fn f(a: f32, b: f32, c: f32, d: f32) -> f32 { return a + b + c + d; }", "f")?;
    let cases = [
        (function.apply(&arrays), 4, "apply: this device lets a WGSL function read 3 arrays at most"),
        (in_range(&arrays[0], &arrays[1], &arrays[2]), 3, "no kernel that reads 2 buffers"),
    ];
    for (expr, bindings, words) in cases {
        // As the result, and as a temporary of a later kernel.
        for expr in [expr.clone(), sum(expr).into()] {
            let error = evaluate::plan_of(expr.term("test")?, Limits { bindings, ..LIMITS }).unwrap_err();
            assert!(error.to_string().contains(words), "{error}");
            assert_legal(&plan_eval(expr, LIMITS), LIMITS);
        }
    }
    Ok(())
}

#[test]
fn a_frame_becomes_a_models_input_in_one_sweep_with_no_temporary() {
    for (frame, sides) in [([2, 1620, 1920], [640, 640]), ([3, 45, 50], [223, 97])] {
        let rgb = convert_color(zeros(&frame, U8), ColorSpace::Nv12, ColorSpace::Rgb);
        let boxed = Expr::from(letterbox(rgb, sides).value(114)).flip(&[3]);
        let normalised = convert((convert(boxed, F32) - [123.7, 116.3, 103.5]) / [58.4, 57.1, 57.4], F16);
        let plan = plan_eval(Expr::from(normalised).permute(&[0, 3, 1, 2]), LIMITS);
        assert!(matches!(families(&plan)[..], [Family::Sweep { is_planar: true, .. }]), "{:?}", families(&plan));
        assert!(plan.buffers[2..].iter().all(|buffer| buffer.constant.is_some()));
        assert!(plan.dispatches[0].kernel.samples[0].kept_rows.is_some());
    }
}

const BOXES: [[i32; 4]; 2] = [[0, 0, 400, 300], [9, 9, 20, 200]];

#[test]
fn samples_keep_to_the_smallest_limits() {
    let (a, limits) = (zeros(&[2, 300, 400, 3], U8), Limits { bindings: 4, ..SMALL_BINDINGS });
    let map = zeros(&[200, 300], F32);
    let cases: [Expr; 5] = [
        resize(&a, [100, 700]).method(Interpolation::Cubic).into(),
        resize(&a, [7, 9]).method(Interpolation::Area).into(),
        remap(&a, &map + &zeros(&[200, 300], F32), &map * 2).border(Border::Wrap).into(),
        crop_resize(Expr::from(&a).slice(s![0]), &BOXES, [30, 30]).antialias(true).into(),
        letterbox(convert_color(zeros(&[450, 400], U8), ColorSpace::I420, ColorSpace::Bgr), [64, 64]).into(),
    ];
    cases.into_iter().for_each(|case| assert_legal(&plan_eval(case, limits), limits));
}

#[test]
fn a_sample_that_no_bindings_hold_is_an_error() -> Result<()> {
    let (a, [x, y, old]) = (zeros(&[2, 300, 400, 3], U8), [F32, F32, U8].map(|dtype| zeros(&[90, 70], dtype)));
    let cases: [(Expr, _, _); 3] = [
        (crop_resize(&a, &BOXES, [30, 30]).image(&[1, 0]).into(), 4, "4 storage buffers"),
        (remap(zeros(&[9, 9], U8), &x, &y).border(Border::Transparent).value(&old).into(), 4, "4 storage buffers"),
        (resize(&a, [3, 9000]).method(Interpolation::Cubic).into(), 8, "bindings of 65536 bytes"),
    ];
    for (expr, bindings, words) in cases {
        let error = evaluate::plan_of(expr.term("test")?, Limits { bindings, ..SMALL_BINDINGS }).unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        let enough = Limits { bindings: 5, ..LIMITS };
        assert_legal(&plan_eval(expr, enough), enough);
    }
    Ok(())
}

#[test]
fn a_separable_filter_of_31_taps_is_one_stencil_with_no_temporary() {
    let weights: Vec<_> = (1..=31).map(f64::from).map(f64::recip).collect();
    for (dtype, channels) in [U8, U16, I16, F32].into_iter().flat_map(|dtype| [1, 3, 4].map(|count| (dtype, count))) {
        let a = zeros(&[200, 301, channels], dtype);
        let filters: [Expr; 4] = [
            gaussian_blur(&a, 31).into(),
            correlate_separable(&a, &[&weights]).into(),
            box_filter(&a, 31).into(),
            erode(&a).size(31).into(),
        ];
        for (number, filter) in filters.into_iter().enumerate() {
            let plan = plan_eval(filter, LIMITS);
            let [dispatch] = &plan.dispatches[..] else { panic!("{number} of {a:?} takes {:?}", families(&plan)) };
            assert!(matches!(dispatch.kernel.filters[0].core, Core::Stencil(_)), "{number} of {a:?}");
            assert!(plan.buffers[2..].iter().all(|buffer| buffer.constant.is_some()), "{number} of {a:?}");
        }
    }
}

#[test]
fn a_stencil_holds_small_integers_as_pairs_or_floats() {
    let holds = |filter: Expr, limits: Limits| {
        let plan = plan_eval(filter, limits);
        let Core::Stencil(stencil) = &plan.dispatches[0].kernel.filters[0].core else { panic!("it has no stencil") };
        [Held::Pair, Held::Float].map(|form| stencil.held.contains(&form))
    };
    let (bytes, with_halves) = (zeros(&[40, 64], U8), Limits { compares_pairs: true, ..LIMITS });
    assert_eq!(holds(gaussian_blur(&bytes, 5).into(), LIMITS), [true, false]);
    assert!(holds(gaussian_blur(&bytes, 21).into(), LIMITS)[1]);
    assert_eq!(holds(erode(&bytes).into(), with_halves), [true, false]);
    assert_eq!(holds(erode(&bytes).into(), LIMITS), [false, false]);
    assert_eq!(holds(gaussian_blur(zeros(&[40, 64], U16), 21).into(), LIMITS), [false, false]);
}

#[test]
fn lines_are_read_by_chunks_where_all_start_alike() {
    let alignment = |width: usize| {
        let plan = plan_eval(gaussian_blur(zeros(&[40, width], U8), 3), LIMITS);
        plan.dispatches[0].kernel.filters[0].image.windows[0].alignment
    };
    assert_eq!([64, 65].map(alignment), [Some((16, 15)), None]);
}

#[test]
fn filters_keep_to_the_smallest_limits() {
    let (a, limits) = (zeros(&[2, 300, 400, 3], U8), Limits { bindings: 4, ..SMALL_BINDINGS });
    let (small, other) = (zeros(&[30, 41], F32), zeros(&[30, 41], F32));
    let cases: [Expr; 5] = [
        &a - gaussian_blur(&a, 21).border(Border::Wrap),
        box_filter(&a, 100).into(),
        laplacian(&a).axes([0, 1, 2]).into(),
        bilateral_filter(&small * &other, 5, 1.0, 1.0) + &other,
        sobel(&small + &other, [0, 1]) * sobel(&other, [1, 0]) + erode(&small),
    ];
    cases.into_iter().for_each(|case| assert_legal(&plan_eval(case, limits), limits));
}

#[test]
fn a_window_that_no_binding_holds_is_an_error() -> Result<()> {
    let disc = Expr::from(erode(zeros(&[900, 900], U8)).size([301, 601]).shape(ElementShape::Cross));
    let error = evaluate::plan_of(disc.term("test")?, SMALL_BINDINGS).unwrap_err();
    assert!(error.to_string().contains("bindings of 65536 bytes"), "{error}");
    Ok(())
}
