//! Filters among other work: fused, in views, in place, and past the binding limit.

use fastrand::Rng;
use wgpix::{ColorSpace::*, DType::*, *};

use crate::{filters::BORDERS, support::*};

type Chain = fn(&Array, &Array) -> Expr;

/// Of an RGB image and a grey one.
const FUSED: &[(&str, Chain)] = &[
    ("an unsharp mask", |a, _| add_weighted(a, 1.5, gaussian_blur(a, 5), -0.5, 0.0).into()),
    ("a motion mask", |a, grey| {
        threshold(absdiff(gaussian_blur(convert_color(a, Rgb, Gray), 5), grey), 25.0, 255.0, Threshold::Binary)
    }),
    ("a gradient's magnitude", |_, grey| magnitude(sobel(grey, [0, 1]).dtype(F32), sobel(grey, [1, 0]).dtype(F32))),
    ("a difference of Gaussians", |a, _| absdiff(gaussian_blur(a, 3), gaussian_blur(a, 7))),
    ("the grey of a blur", |a, _| convert_color(gaussian_blur(a, 3), Rgb, Gray).into()),
    ("gains after a median", |a, _| median_blur(a, 3) * [0.9, 1.1, 1.3]),
    ("a crop of a blur", |a, _| Expr::from(box_filter(a, 3)).slice(s![2.., 3..-1])),
    ("blurred planes", |a, _| Expr::from(convert(gaussian_blur(a, 3), F16)).permute(&[2, 0, 1])),
    ("a long blur", |_, grey| gaussian_blur(grey, 31).into()),
    ("a morphological gradient", |_, grey| morphology(grey, MorphologyOp::Gradient).into()),
];

fn images(engine: &Engine, rng: &mut Rng, [height, width]: [usize; 2]) -> [Array; 2] {
    [random(engine, rng, U8, &[height, width, 3]), random(engine, rng, U8, &[height, width])]
}

#[test]
fn what_surrounds_a_filter_runs_in_its_kernel() -> Result<()> {
    let engine = open(EngineOptions::new());
    for (seed, &(name, chain)) in (0..).zip(FUSED) {
        let sides = if seed % 2 == 0 { [37, 45] } else { [40, 64] };
        let work = |engine: &Engine, rng: &mut Rng| {
            let [a, grey] = images(engine, rng, sides);
            chain(&a, &grey).eval()
        };
        assert_eq!(dispatches(&engine, || work(&engine, &mut Rng::new())), 1, "{name}");
        check(&engine, name, seed, work);
    }
    Ok(())
}

#[test]
fn an_image_that_is_stored_for_a_filter_is_computed_once() -> Result<()> {
    let engine = open(EngineOptions::new());
    let page = warp_affine(engine.zeros([40, 64], DType::U8)?, &[[[0.9, 0.3, 1.0], [-0.3, 0.9, 2.0]]]);
    assert_eq!(dispatches(&engine, || adaptive_threshold(page, 3).eval()), 2);
    Ok(())
}

/// They have several workgroups across and down, and others for their edges.
#[test]
fn wide_images_match() {
    let works: [Chain; 4] = [
        |a, _| gaussian_blur(a, 5).border(Border::Wrap).into(),
        |_, grey| erode(grey).size([3, 15]).anchor([0, 2]).into(),
        |_, grey| absdiff(gaussian_blur(grey, 21), median_blur(grey, 3)).slice(s![.., 2..]),
        |_, grey| gaussian_blur(convert(grey, F32), 3).into(),
    ];
    for (number, work) in (0..).zip(works) {
        for round in 0..u64::from(cases(2)) {
            check(&GPU, "a wide image", 10 * round + number, |engine, rng| {
                let sides = [rng.usize(20..50), 16 * rng.usize(40..140) + round as usize % 2 * rng.usize(1..16)];
                let [a, grey] = images(engine, rng, sides);
                work(&a, &grey).eval()
            });
        }
    }
}

#[test]
fn any_view_of_a_filter_matches() {
    let views: [Chain; 8] = [
        |a, _| Expr::from(erode(a)).flip(&[0, 1]),
        |a, _| Expr::from(erode(a)).slice(&[Slice::from(..).step(2), Slice::from(..).step(3)]),
        |_, grey| Expr::from(erode(grey)).rot90(1),
        |a, _| Expr::from(erode(a)).slice(s![5, .., 1]),
        |_, grey| shift(erode(grey), 1, 3) - shift(erode(grey), 0, -2),
        |_, grey| pad(erode(grey), &[(2, 3)]).into(),
        |_, grey| sum(dilate(erode(grey))).axis(&[0]).into(),
        |a, grey| resize(erode(a).mask(less(grey, 99)), [20, 31]).into(),
    ];
    for (seed, view) in (0..).zip(views) {
        check(&GPU, "a view", seed, |engine, rng| {
            let [a, grey] = images(engine, rng, [23, 42]);
            view(&a, &grey).eval()
        });
    }
}

#[test]
fn sources_and_destinations_may_be_views() {
    for seed in 0..u64::from(cases(8)) {
        check(&GPU, "views", seed, |engine, rng| {
            let (dtype, shape) =
                (pick(rng, &[U8, U8, U16, F32]), [rng.usize(1..30), rng.usize(1..50), rng.usize(1..5)]);
            let ((_, a), (parent, out)) =
                (random_view(engine, rng, dtype, &shape), random_view(engine, rng, dtype, &shape));
            out.assign(dilate(&a).size([2, 3]).border(pick(rng, &BORDERS))).map(|()| parent)
        });
    }
}

#[test]
fn a_filter_works_in_place_and_under_a_mask() {
    check(&GPU, "in place", 0, |engine, rng| {
        let [a, grey] = images(engine, rng, [130, 151]);
        a.assign(gaussian_blur(&a, 5))?;
        a.assign_where(less(&grey, 128), gaussian_blur(&a, 5))?;
        a.slice(s![1..])?.assign(a.slice(s![1..])? - gaussian_blur(a.slice(s![..-1])?, 5) / 2).map(|()| a)
    });
}

#[test]
fn images_past_the_binding_limit_have_no_seams() {
    type Work = fn(&Array, Border) -> Expr;
    let works: [(DType, &[usize], Work); 6] = [
        (U8, &[170, 190, 3], |a, border| a - gaussian_blur(a, [7, 5]).border(border).value(9) / 2),
        (U8, &[3, 40_001], |a, border| erode(a).size([2, 5]).anchor([0, 4]).border(border).into()),
        (F32, &[30, 25, 41], |a, border| laplacian(a).axes([0, 1, 2]).border(border).into()),
        (U16, &[60, 30, 41], |a, border| gaussian_blur(a, 3).axes([0, 1, 2]).border(border).into()),
        (U8, &[300, 250], |a, border| box_filter(a, [35, 41]).border(border).into()),
        (U8, &[2, 120, 200, 3], |a, border| bilateral_filter(a, 3, 90.0, 1.0).border(border).into()),
    ];
    for (number, (dtype, shape, work)) in (0..).zip(works) {
        for round in 0..u64::from(cases(if number == 0 { 5 } else { 1 })) {
            let border = BORDERS[(round + number + 3) as usize % 5];
            check(&TINY, &format!("{shape:?} with {border:?}"), round, |engine, rng| {
                work(&random(engine, rng, dtype, shape), border).eval()
            });
        }
    }
}

#[test]
fn new_sizes_weights_and_borders_compile_nothing() -> Result<()> {
    let engine = open(EngineOptions::new());
    let blur = |sides: [usize; 2], sigma: f64, border| {
        gaussian_blur(engine.zeros(sides, U8)?, 5).sigma(sigma).border(border).eval()
    };
    blur([40, 64], 1.0, Border::Reflect)?;
    let before = engine.stats().pipelines_compiled;
    for (number, border) in (1..).zip(BORDERS) {
        blur([50 * number, 80 * number], 0.7 * number as f64, border)?;
    }
    assert_eq!(engine.stats().pipelines_compiled, before);
    Ok(())
}
