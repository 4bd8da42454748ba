//! Each filter against the reference. Python's tests hold that against OpenCV.

use fastrand::Rng;
use wgpix::{DType::*, *};

use crate::support::*;

pub const BORDERS: [Border; 5] =
    [Border::Constant, Border::Replicate, Border::Reflect, Border::Reflect101, Border::Wrap];

/// A filter of one class, whose other arguments may be drawn.
type Work = fn(&Array, Border, &mut Rng) -> Expr;
type Case = (&'static str, DType, usize, Work);

fn weights(rng: &mut Rng, len: usize) -> Vec<f64> {
    (0..len).map(|_| (rng.f64() - 0.3) / len as f64).collect()
}

fn anchor(rng: &mut Rng, size: [usize; 2]) -> [usize; 2] {
    size.map(|side| rng.usize(..side))
}

const SUMS: &[Case] = &[
    ("Gaussian", U8, 1, |a, border, rng| gaussian_blur(a, 3).sigma(0.6 + rng.f64()).border(border).value(200).into()),
    ("binomial", U8, 1, |a, border, _| gaussian_blur(a, 3).border(border).value(255).into()),
    ("Gaussian", U8, 3, |a, border, _| gaussian_blur(a, 5).border(border).into()),
    ("Gaussian", U8, 2, |a, border, _| gaussian_blur(a, [9, 21]).border(border).into()),
    ("Gaussian", U8, 4, |a, border, _| gaussian_blur(a, [1, 7]).border(border).value([1, 90, 200, 255]).into()),
    ("long Gaussian", U8, 1, |a, border, _| gaussian_blur(a, [35, 33]).border(border).into()),
    ("Gaussian", U8, 19, |a, border, _| gaussian_blur(a, 3).border(border).into()),
    ("Gaussian", U16, 1, |a, border, _| gaussian_blur(a, [5, 3]).sigma(1.0).border(border).value(60_000).into()),
    ("box", U8, 1, |a, border, rng| box_filter(a, [4, 6]).anchor(anchor(rng, [4, 6])).border(border).into()),
    ("box", I16, 3, |a, border, _| box_filter(a, [3, 2]).normalize(false).dtype(I32).border(border).value(-9).into()),
    ("tall box", U8, 3, |a, border, rng| box_filter(a, [9, 14]).anchor(anchor(rng, [9, 14])).border(border).into()),
    ("long box", U16, 1, |a, border, rng| {
        box_filter(a, [40, 3]).anchor(anchor(rng, [40, 3])).border(border).value(7).into()
    }),
    ("huge box", U16, 2, |a, border, _| box_filter(a, [255, 300]).border(border).into()),
    ("Sobel", U8, 1, |a, border, _| sobel(a, [0, 1]).dtype(I16).border(border).into()),
    ("wrapping Sobel", U8, 1, |a, border, _| sobel(a, [1, 0]).size(17).dtype(I16).border(border).into()),
    ("Laplacian", I16, 2, |a, border, _| laplacian(a).delta(3.0).border(border).into()),
    ("Laplacian", U8, 1, |a, border, _| laplacian(a).size(5).scale(0.1).border(border).into()),
];

const CHAINS: &[Case] = &[
    ("Gaussian", F32, 1, |a, border, _| gaussian_blur(a, 5).sigma(1.3).border(border).into()),
    ("Gaussian", I16, 3, |a, border, _| gaussian_blur(a, 3).sigma(0.9).border(border).into()),
    ("correlate", U8, 1, |a, border, rng| {
        let kernel = [(); 3].map(|()| weights(rng, 2));
        correlate(a, &kernel).anchor(anchor(rng, [3, 2])).dtype(F32).delta(0.5).border(border).into()
    }),
    ("separable", F32, 2, |a, border, rng| {
        correlate_separable(a, &[weights(rng, 3), weights(rng, 2)]).border(border).into()
    }),
    ("Sobel", F64, 1, |a, border, _| sobel(a, [1, 0]).scale(0.3).border(border).value(2.5).into()),
    ("box", F32, 1, |a, border, _| box_filter(a, [2, 3]).border(border).into()),
    ("Scharr", F16, 1, |a, border, _| scharr(a, [0, 1]).border(border).into()),
    ("narrow Gaussian", F32, 1, |a, border, _| gaussian_blur(a, [3, 7]).sigma(0.3).border(border).into()),
    ("large correlate", U16, 1, |a, border, rng| {
        correlate(a, &[(); 11].map(|()| weights(rng, 12))).border(border).into()
    }),
    ("long separable", F32, 1, |a, border, rng| {
        correlate_separable(a, &[weights(rng, 34)]).border(border).value(1).into()
    }),
    ("bilateral", U8, 3, |a, border, _| bilateral_filter(a, 5, 80.0, 2.0).border(border).into()),
    ("sharp bilateral", U8, 1, |a, border, _| bilateral_filter(a, 5, 9.0, 2.0).border(border).value(40).into()),
    ("bilateral", F32, 1, |a, border, _| bilateral_filter(clamp(a, -50, 50), 3, 20.0, 1.0).border(border).into()),
    ("adaptive", U8, 1, |a, border, _| adaptive_threshold(a, 5).gaussian(true).offset(1.5).border(border).into()),
];

const ORDERS: &[Case] = &[
    ("erode", U8, 1, |a, border, _| erode(a).border(border).into()),
    ("dilate", U8, 3, |a, border, rng| dilate(a).size([6, 15]).anchor(anchor(rng, [6, 15])).border(border).into()),
    ("dilate", I16, 1, |a, border, _| dilate(a).size(7).shape(ElementShape::Ellipse).border(border).value(5).into()),
    ("dilate", F32, 2, |a, border, _| dilate(a).element(&[[0, 0, 0], [1, 0, 1], [0, 0, 0]]).border(border).into()),
    ("erode", F64, 1, |a, border, _| erode(a).size(2).border(border).value(f64::NAN).into()),
    ("long erode", U16, 1, |a, border, rng| {
        erode(a).size([70, 33]).anchor(anchor(rng, [70, 33])).border(border).into()
    }),
    ("large disc", U8, 1, |a, border, _| erode(a).size([5, 35]).shape(ElementShape::Ellipse).border(border).into()),
    ("gradient", U32, 1, |a, border, _| morphology(a, MorphologyOp::Gradient).border(border).into()),
    ("median", U8, 1, |a, border, _| median_blur(a, 3).border(border).into()),
    ("median", U8, 3, |a, border, _| median_blur(a, 5).border(border).into()),
    ("median", F32, 1, |a, border, _| median_blur(a, 3).border(border).value(-1).into()),
    ("median", I8, 2, |a, border, _| median_blur(a, 7).border(border).into()),
];

/// Each round has other sides and another border. Half of the widths are whole words, for which kernels differ.
fn check_cases(engine: &Engine, all: &[Case], rounds: u32) {
    for (number, &(name, dtype, channels, work)) in (0..).zip(all) {
        for round in 0..u64::from(cases(rounds)) {
            let border = BORDERS[(round % 5) as usize];
            check(
                engine,
                &format!("{name} of {dtype} × {channels} with {border:?}"),
                1000 * round + number,
                |engine, rng| {
                    let [height, width] = random_sides(rng);
                    let width = if round % 2 == 1 { width.next_multiple_of(16) } else { width };
                    let batch = 1 + round as usize / 5 % 2;
                    work(&random(engine, rng, dtype, &[batch, height, width, channels]), border, rng).eval()
                },
            );
        }
    }
}

#[test]
fn sums_of_integers_match_from_one_pixel_up() {
    check_cases(&GPU, SUMS, 6);
}

#[test]
fn chains_of_floats_match_from_one_pixel_up() {
    check_cases(&GPU, CHAINS, 5);
}

#[test]
fn extremes_and_medians_match_from_one_pixel_up() {
    check_cases(&GPU, ORDERS, 6);
}

#[test]
fn chains_match_on_each_kind_of_gpu() {
    for engine in &profiles()[1..] {
        check_cases(engine, if cases(1) > 1 { CHAINS } else { &CHAINS[..3] }, 1);
    }
}

/// White gives totals that just fit 16 bits or the whole numbers of f32, and others that just do not.
#[test]
fn sums_of_white_keep_every_bit() {
    let kernels: [[&[f64]; 2]; 4] = [
        [&[1.0], &[1.0, 255.0, 1.0]],
        [&[1.0], &[2.0, 255.0, 1.0]],
        [&[1.0, 2.0, 3.0, 229.0, 3.0, 2.0, 1.0], &[1.0, 5.0, 9.0, 243.0, 9.0, 5.0, 1.0]],
        [&[1.0, 2.0, 3.0, 231.0, 3.0, 2.0, 1.0], &[1.0, 5.0, 9.0, 243.0, 9.0, 5.0, 1.0]],
    ];
    for (seed, kernel) in (0..).zip(kernels) {
        check(&GPU, "a sum of white", seed, |engine, rng| {
            let image = maximum(random(engine, rng, U8, &[20, 48]), 254).eval()?;
            image.slice(s![..9])?.assign(255)?;
            Expr::from(correlate_separable(&image, &kernel).dtype(F64)).eval()
        });
    }
    for (seed, size) in (0..).zip([[16, 16], [17, 16]]) {
        check(&GPU, "a box of white", seed, |engine, _| box_filter(engine.full([40, 48], 255, U8)?, size).eval());
    }
}

/// Noise has so many odd floats that nearly every run is redone. Here a few lie among everyday ones.
#[test]
fn a_rare_denormal_or_nan_reaches_just_its_windows() {
    for (seed, engine) in (0..).zip([&*GPU, &FAST_MATH]) {
        check(engine, "sprinkled", seed, |engine, rng| {
            let rare = [1e-42, -1e-39, 1e-25, f32::NAN, f32::INFINITY, 3e38, -0.0];
            let value = |index| {
                if rng.u8(..) == 0 {
                    pick(rng, &rare)
                } else if index < 2000 {
                    0.0
                } else {
                    rng.f32()
                }
            };
            gaussian_blur(engine.upload(&(0..90 * 64).map(value).collect::<Vec<_>>(), [90, 64])?, 5).sigma(1.3).eval()
        });
    }
}

#[test]
fn known_answers() -> Result<()> {
    for engine in engines() {
        let row = engine.upload(&[0u8, 10, 40, 90, 160, 250], [1, 6])?;
        assert_eq!(values::<u8>(gaussian_blur(&row, 5).sigma(1.0)), [9, 19, 49, 99, 158, 189]);
        assert_eq!(values::<u8>(box_filter(&row, [1, 4])), [15, 15, 35, 75, 135, 165]);
        assert_eq!(values::<i16>(sobel(&row, [0, 1]).dtype(I16)), [0, 160, 320, 480, 640, 0]);
        assert_eq!(values::<u8>(bilateral_filter(&row, 3, 50.0, 2.0)), [4, 13, 41, 89, 158, 240]);
        assert_eq!(values::<u8>(box_filter(engine.full([1, 2], 255, U8)?, [1, 2])), [255; 2]);
        assert_eq!(values::<u8>(correlate(&row, &[[0.0]]).delta(7.0)), [7; 6]);
        let zeros = engine.upload(&[0.0, -0.0, f32::NAN, f32::NAN, f32::NAN], [1, 5])?;
        let bits =
            |call: builder::Morphology| values::<f32>(call.border(Border::Replicate)).into_iter().map(f32::to_bits);
        assert!(bits(erode(&zeros)).eq([-0.0, -0.0, -0.0, f32::NAN, f32::NAN].map(f32::to_bits)));
        assert!(bits(dilate(&zeros)).eq([0.0, 0.0, -0.0, f32::NAN, f32::NAN].map(f32::to_bits)));
    }
    Ok(())
}

/// The reference takes the same remembered formulas as any engine, so these have their answers written out.
#[test]
fn filters_that_differ_in_one_argument_are_told_apart() -> Result<()> {
    let row = REFERENCE.upload(&[10u8, 20, 250], [1, 3])?;
    let boxed = || box_filter(&row, [1, 3]);
    for _ in 0..2 {
        assert_eq!(values::<u8>(boxed()), [17, 93, 97]);
        assert_eq!(values::<u8>(boxed().normalize(false)), [50, 255, 255]);
        assert_eq!(values::<u16>(boxed().normalize(false).dtype(U16)), [50, 280, 290]);
        assert_eq!(values::<u8>(boxed().anchor([0, 0])), [93, 97, 93]);
        assert_eq!(values::<u8>(boxed().border(Border::Constant)), [10, 93, 90]);
        assert_eq!(values::<u8>(boxed().border(Border::Constant).value(30)), [20, 93, 100]);
        assert_eq!(values::<u8>(box_filter(row.reshape([1, 1, 3])?, [1, 3])), [10, 20, 250]);
        assert_eq!(values::<f32>(correlate(&row, &[[0.5]]).dtype(F32)), [5.0, 10.0, 125.0]);
        assert_eq!(values::<f32>(correlate(&row, &[[1.5]]).dtype(F32)), [15.0, 30.0, 375.0]);
        assert_eq!(values::<f32>(correlate(&row, &[[1.5]]).dtype(F32).delta(1.0)), [16.0, 31.0, 376.0]);
    }
    Ok(())
}

#[test]
fn volumes_match() {
    let works: [(DType, Work); 6] = [
        (U8, |a, border, _| gaussian_blur(a, [5, 3, 3]).axes([1, 2, 3]).border(border).value(9).into()),
        (U16, |a, border, _| gaussian_blur(a, 3).axes([1, 2, 3]).border(border).into()),
        (F32, |a, border, _| laplacian(a).axes([1, 2, 3]).border(border).value(2).into()),
        (I16, |a, border, _| sobel(a, [1, 0, 0]).scale(0.3).axes([1, 2, 3]).border(border).into()),
        (U8, |a, border, _| box_filter(a, [33, 2, 3]).axes([0, 1, 3]).border(border).into()),
        (U8, |a, border, _| dilate(a).size([4, 1, 3]).axes([1, 2, 3]).border(border).into()),
    ];
    for (number, (dtype, work)) in (0..).zip(works) {
        for round in 0..u64::from(cases(3)) {
            check(&GPU, &format!("volume {number}"), 10 * round + number, |engine, rng| {
                let shape = [2, rng.usize(1..7), rng.usize(2..20), rng.usize(2..40)];
                work(&random(engine, rng, dtype, &shape), BORDERS[(round + number) as usize % 5], rng).eval()
            });
        }
    }
}

#[test]
fn the_largest_kernels_work() -> Result<()> {
    for engine in [&*GPU, &PORTABLE] {
        check(engine, "255 taps", 0, |engine, rng| gaussian_blur(random(engine, rng, U8, &[9, 37]), 255).eval());
        check(engine, "4095 taps", 0, |engine, rng| gaussian_blur(random(engine, rng, I16, &[3, 9]), [1, 4095]).eval());
        check(engine, "median", 0, |engine, rng| median_blur(random(engine, rng, U8, &[7, 13]), 31).eval());
        check(engine, "disc", 0, |engine, rng| {
            dilate(random(engine, rng, U8, &[7, 13]) / 2).size(71).shape(ElementShape::Ellipse).eval()
        });
        check(engine, "bilateral", 0, |engine, rng| {
            bilateral_filter(random(engine, rng, U8, &[5, 7, 3]), 63, 90.0, 20.0).eval()
        });
    }
    let point = GPU.zeros([1, 1100], U8)?;
    point.slice(s![0, 0])?.assign(1)?;
    assert_eq!(values::<f64>(sum(dilate(&point).shape(ElementShape::Cross).iterations(1024))), [1025.0]);
    assert_eq!(values::<f64>(sum(dilate(&point).size([1, 3]).iterations(1050))), [1051.0]);
    Ok(())
}

/// The reference takes the same two steps as a GPU, so these sums are taken tap by tap.
#[test]
fn long_boxes_sum_every_tap_once() -> Result<()> {
    let pixel = |y: usize, x: usize| (251 - 7 * y - 3 * x) as u8;
    let elements: Vec<_> = (0..5 * 9).map(|index| pixel(index / 9, index % 9)).collect();
    for (engine, size @ [height, width]) in engines().into_iter().zip([[70, 259], [259, 35], [67, 1021]]) {
        let clamped = |place: usize, side: usize, extent: usize| place.saturating_sub(side / 2).min(extent - 1);
        let tap = |y, x| i32::from(pixel(clamped(y, height, 5), clamped(x, width, 9)));
        let total = |own: usize| (0..height * width).map(|n| tap(own / 9 + n / width, own % 9 + n % width)).sum();
        let call = box_filter(engine.upload(&elements, [5, 9])?, size).normalize(false).dtype(I32);
        assert_eq!(values::<i32>(call.border(Border::Replicate)), (0..5 * 9).map(total).collect::<Vec<i32>>());
    }
    Ok(())
}

#[test]
fn an_empty_batch_gives_an_empty_result() -> Result<()> {
    let result = sobel(GPU.zeros([0, 5, 6, 3], U8)?, [0, 1]).dtype(I16).eval()?;
    assert_eq!((result.shape(), result.dtype()), (&[0, 5, 6, 3][..], I16));
    Ok(())
}

#[test]
fn mistakes_are_named() -> Result<()> {
    let (a, floats) = (REFERENCE.zeros([6, 8, 2], U8)?, REFERENCE.zeros([6, 8], F32)?);
    assert_refused(gaussian_blur(&a, 4), &["gaussian_blur", "odd", "4"]);
    assert_refused(gaussian_blur(&a, 0), &["a size or a sigma"]);
    assert_refused(gaussian_blur(&a, 0).sigma(1e300), &["limit of a side is 4095"]);
    assert_refused(gaussian_blur(&a, 3).sigma(f64::NAN), &["sigma", "NaN"]);
    assert_refused(gaussian_blur(&a, [3, 3, 3]), &["`size`", "one entry or 2", "not 3"]);
    assert_refused(gaussian_blur(convert(&a, I32), 3), &["u8, u16, i16", "not i32"]);
    assert_refused(gaussian_blur(a.slice(s![0, 0])?, 3), &["an image is [H, W]"]);
    assert_refused(box_filter(&a, [0, 3]), &["[0, 3]", "no taps"]);
    assert_refused(box_filter(&a, 3).anchor([1, 3]), &["anchor [1, 3]", "outside"]);
    assert_refused(box_filter(&a, 3).border(Border::Transparent), &["transparent"]);
    assert_refused(box_filter(&a, 3).border(Border::Constant).value([1, 2, 3]), &["2 channels", "has 3"]);
    assert_refused(correlate(&a, &[vec![1.0], vec![1.0, 2.0]]), &["rows", "differ in length"]);
    assert_refused(correlate(&a, &[[1e300]]), &["weight", "finite in f32"]);
    assert_refused(correlate(&a, &[[1.0; 65]; 65]), &["4225", "limit is 4096"]);
    assert_refused(correlate(&a, &[[1.0]]).axes([0, 1, 2]), &["two axes", "not 3"]);
    assert_refused(sobel(&a, [0, 3]), &["[0, 3]", "from 1 to 2"]);
    assert_refused(sobel(&a, 1).size(33), &["at most 31", "33"]);
    assert_refused(scharr(&a, [1, 1]), &["one order must be 1"]);
    assert_refused(erode(&a).iterations(usize::MAX), &["erode", "limit of a side"]);
    assert_refused(erode(&a).shape(ElementShape::Cross).iterations(1025), &["at most 1024 iterations"]);
    assert_refused(erode(&a).size(3).element(&[[1]]), &["size and a shape of its own"]);
    assert_refused(median_blur(&a, 33), &["for u8", "at most 31", "33"]);
    assert_refused(median_blur(&floats, 17), &["for f32", "at most 15"]);
    assert_refused(bilateral_filter(&a, 3, 1.0, 1.0), &["1 or 3 channels", "not 2"]);
    assert_refused(bilateral_filter(&floats, 0, 1.0, 30.0), &["radius is 45", "limit is 31"]);
    assert_refused(adaptive_threshold(&floats, 3), &["must be u8"]);
    assert_refused(adaptive_threshold(&a, 1), &["at least 3"]);
    Ok(())
}
