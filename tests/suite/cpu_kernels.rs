//! The CPU engine's kernels for common work. Few random chains reach those, or are long enough to leave their edges.

use fastrand::Rng;
use wgpix::{DType::*, *};

use crate::support::*;

type Pixels = fn(&Array) -> Result<Array>;

/// The ways in which pixels lie in memory, as views of images with so many channels.
const PIXELS: [(&str, usize, Pixels); 10] = [
    ("grey", 1, |a| Ok(a.clone())),
    ("pairs", 2, |a| Ok(a.clone())),
    ("RGB", 3, |a| Ok(a.clone())),
    ("RGBA", 4, |a| Ok(a.clone())),
    ("BGR", 3, |a| a.flip(&[-1])),
    ("RGB of RGBA", 4, |a| a.slice(s![.., .., .., ..3])),
    ("RGB of ARGB", 4, |a| a.slice(s![.., .., .., 1..])),
    ("RGB upside down and mirrored", 3, |a| a.flip(&[1, 2])),
    ("RGB transposed", 3, |a| a.permute(&[0, 2, 1, 3])),
    ("five channels", 5, |a| Ok(a.clone())),
];

/// Some work on two images of some sides, in each of those ways.
fn check_pixels(case: &str, dtype: DType, [height, width]: [usize; 2], work: impl Fn(&Array) -> Result<Array>) {
    for (name, channels, view) in PIXELS {
        check_cpus(&format!("{case}, {name} of {dtype}, {height} × {width}"), |engine, rng| {
            work(&view(&random(engine, rng, dtype, &[2, height, width, channels]))?)
        });
    }
}

/// Every byte, down the rows and along them.
fn all_bytes(engine: &Engine) -> Result<[Array; 2]> {
    let bytes: Vec<u8> = (0..=255).collect();
    let all = |shape: [usize; 2]| copy(engine.upload(&bytes, shape)?.broadcast([256, 256])?).eval();
    Ok([all([256, 1])?, all([1, 256])?])
}

#[test]
fn resizes_match_wherever_the_pixels_lie() {
    for (from, to) in [([1, 1], [3, 200]), ([9, 700], [13, 1050]), ([9, 700], [4, 117]), ([3, 4000], [2, 5001])] {
        check_pixels("linear", U8, from, |a| resize(a, to).eval());
    }
    for (dtype, method) in [(U8, Interpolation::Cubic), (U16, Interpolation::Linear), (F32, Interpolation::Area)] {
        check_pixels("resize", dtype, [9, 300], |a| resize(a, [6, 200]).method(method).eval());
    }
    check_pixels("planes", U8, [9, 300], |a| (convert(resize(a, [6, 200]), F32) * 0.5).permute(&[0, 3, 1, 2]).eval());
    for dtype in [U8, U16, I16, F32] {
        check_pixels("halving", dtype, [6, 554], |a| resize(a, [a.shape()[1] / 2, a.shape()[2] / 2]).eval());
    }
}

#[test]
fn warps_of_bytes_match_wherever_the_pixels_lie() {
    let turns = [[[0.9, 0.3, -4.0], [-0.3, 0.9, 20.5]], [[2.5, 0.0, 0.3], [0.1, 3.0, -0.7]]];
    let horizon = [[1.0, 0.2, -3.0], [0.1, 0.8, 2.0], [0.05, -0.1, 1.0]];
    for (sides, border) in
        [[1, 1], [21, 150]].into_iter().flat_map(|own| [(own, Border::Constant), (own, Border::Replicate)])
    {
        check_pixels("affine", U8, sides, |a| {
            let fill = [200.0, 3.0, 77.0, 255.0, 9.0][..a.shape()[3]].to_vec();
            warp_affine(a, &turns).shape([25, 170]).border(border).value(fill).eval()
        });
        check_pixels("perspective", U8, sides, |a| warp_perspective(a, &[horizon]).border(border).eval());
    }
    // Whole groups of lanes have all their taps inside, up to the last pixel of the memory, or all but one.
    for width in [257, 256] {
        check_pixels("shift", U8, [5, width], |a| {
            warp_affine(a, &[[[1.0, 0.0, -0.5], [0.0, 1.0, -0.25]]]).shape([5, 256]).eval()
        });
    }
}

#[test]
fn greys_match_wherever_the_pixels_lie() {
    for width in [1, 128, 1001] {
        check_pixels("grey", U8, [3, width], |a| match a.shape()[3] {
            3 => convert_color(a, ColorSpace::Rgb, ColorSpace::Gray).eval(),
            4 => convert_color(a, ColorSpace::Bgra, ColorSpace::Gray).eval(),
            _ => copy(a).eval(),
        });
    }
}

#[test]
fn mirrors_and_masks_match_wherever_the_pixels_lie() {
    for (dtype, width) in [U8, U16, F32, F64].into_iter().flat_map(|dtype| [(dtype, 128), (dtype, 401)]) {
        check_pixels("mirror", dtype, [3, width], |a| copy(a.flip(&[2])?).eval());
        check_pixels("mask", dtype, [3, width], |a| {
            let (result, mask) =
                (copy(a.flip(&[0])?).eval()?, random_mask(a.engine(), &mut Rng::with_seed(2), &a.shape()[..3]));
            result.assign_where(mask, a).map(|()| result)
        });
    }
}

#[test]
fn products_and_quotients_match_for_all_bytes() {
    for scale in [1.0, 1.0 / 255.0, 1.0 / 256.0, 0.013, -2.5, 4096.0, 1e-20, 1e-42, 1e30] {
        check_cpus("product", |engine, _| all_bytes(engine).and_then(|[a, b]| multiply(a, b).scale(scale).eval()));
    }
    check_cpus("quotient", |engine, _| all_bytes(engine).and_then(|[a, b]| divide(a, b).eval()));
    check_cpus("blend", |engine, rng| {
        all_bytes(engine).and_then(|[a, b]| alpha_blend(random(engine, rng, U8, &[256, 256]), a, b).eval())
    });
}

/// Bytes with moderate numbers have a loop of their own, and so do halves.
#[test]
fn blends_and_products_match_for_any_numbers() {
    let moderate = [[0.7, 0.3, 10.0], [0.5, 0.5, 0.0], [-1.3, 2.1, -0.5], [4096.0, -4096.0, 4096.0], [1e-20, 0.5, 1.0]];
    let others = [[1e9, -3.0, 0.0], [0.5, 1e-44, 0.0], [1.0, 1.0, 3e9], [3e38, -3e38, 7.0], [5e3, 5e3, -1e6]];
    for [alpha, beta, gamma] in moderate.into_iter().chain(others) {
        check_cpus(&format!("weights {alpha} and {beta}, plus {gamma}"), |engine, _| {
            all_bytes(engine).and_then(|[a, b]| add_weighted(a, alpha, b, beta, gamma).eval())
        });
        let halves = |engine: &Engine, rng: &mut Rng| random(engine, rng, U16, &[9000]);
        check_cpus(&format!("halves with weights {alpha} and {beta}, plus {gamma}"), |engine, rng| {
            add_weighted(halves(engine, rng), alpha, halves(engine, rng), beta, gamma).eval()
        });
        check_cpus(&format!("floats with weights {alpha} and {beta}, plus {gamma}"), |engine, rng| {
            add_weighted(random(engine, rng, F32, &[9000]), alpha, random(engine, rng, F32, &[9000]), beta, gamma)
                .eval()
        });
        check_cpus(&format!("halves with a scale of {alpha} / 60000"), |engine, rng| {
            multiply(halves(engine, rng), halves(engine, rng)).scale(alpha / 60000.0).eval()
        });
    }
}

#[test]
fn quotients_by_constants_match_for_all_halves() {
    let halves: Vec<u16> = (0..=u16::MAX).collect();
    for divisor in [3, 7, 10, 255, 257, 1000, 32767, 65535] {
        check_cpus(&format!("over {divisor}"), |engine, _| {
            floor_divide(engine.upload(&halves, [halves.len()])?, divisor).eval()
        });
    }
}

#[test]
fn counts_outgrow_their_narrow_totals() -> Result<()> {
    for (engine, dtype) in CPUS.iter().flat_map(|engine| [U8, I8, U16, I16].map(|dtype| (engine, dtype))) {
        let image = engine.full([301, 1003], if dtype.size() == 1 { 100 } else { 256 }, dtype)?;
        image.slice(s![7, 5..16])?.assign(0)?;
        assert_eq!(values::<u32>(count_nonzero(&image)), [301 * 1003 - 11], "{dtype}");
    }
    Ok(())
}

/// With up to 21 between their exponents, 256 terms have an exact sum, which is found in another order.
#[test]
fn sums_of_floats_keep_their_order_where_it_matters() {
    let negative = [(21, -1.9), (3, -1e-20), (3, -1e20)];
    let others = [(0, 1.0), (21, 0.0), (22, -0.0), (40, 1.0), (3, 1e-42), (3, f32::INFINITY), (3, f32::NAN)];
    for (spread, odd) in others.into_iter().chain(negative) {
        for width in [256, 5000] {
            check_cpus(&format!("a spread of {spread}, and {odd}"), |engine, rng| {
                let mut term = |_| (1.9 + 0.1 * rng.f32()) * if rng.u8(..16) == 0 { 1.0 } else { 2f32.powi(spread) };
                let mut terms: Vec<_> = (0..9 * width).map(&mut term).collect();
                terms[7 * width + rng.usize(..40)] = odd;
                sum(engine.upload(&terms, [3, 3, width])?.slice(s![.., ..;-1])?).axis(&[1, 2]).eval()
            });
        }
    }
}

/// A search reads two halves of a block in pieces, and gives the worst key to what a mask leaves out.
#[test]
fn the_first_extreme_is_found_wherever_it_lies() -> Result<()> {
    const SIDES: [usize; 2] = [130, 1024];
    let views: [Pixels; 3] = [|a| Ok(a.clone()), |a| a.permute(&[1, 0]), |a| a.slice(s![..;-1, 3..])];
    let kinds = [(U8, 0.0, 255.0), (I16, -32768.0, 5.0), (U32, 3.0, 4e9), (F32, -1.0, f64::INFINITY)];
    for ((dtype, low, high), seed) in kinds.into_iter().flat_map(|kind| (0..6).map(move |seed| (kind, seed))) {
        let found = |engine: &Engine| -> Result<Vec<_>> {
            let rng = &mut Rng::with_seed(seed);
            let mut place = || SIDES.map(|side| rng.isize(0..side as isize - 1));
            let (a, mask) = (engine.full(SIDES, high, dtype)?, engine.full(SIDES, 0, U8)?);
            for [row, column] in [place(), place(), place()] {
                a.slice(s![row, column..column + 1])?.assign(low)?;
            }
            let [row, column] = place();
            mask.slice(s![row.., column..])?.assign(7)?;
            let both =
                |view: &Pixels| Ok([min_max_loc(view(&a)?).get()?, min_max_loc(view(&a)?).mask(view(&mask)?).get()?]);
            views.iter().map(both).collect()
        };
        let expected = found(&REFERENCE)?;
        for engine in CPUS.iter() {
            assert_eq!(found(engine)?, expected, "{dtype}, seed {seed}, on {engine:?}");
        }
    }
    Ok(())
}

#[test]
fn extremes_are_found_behind_masks_and_nans() -> Result<()> {
    for (dtype, offset) in [(U8, 0.0), (I16, 0.0), (F32, 0.0), (F32, -1e4), (F32, 1e4)] {
        let found = |engine: &Engine| -> Result<_> {
            let rng = &mut Rng::with_seed(3);
            let (a, mask) = (random(engine, rng, dtype, &[90, 1003]), random_mask(engine, rng, &[90, 1003]));
            let a =
                if offset == 0.0 { a } else { (convert(random(engine, rng, U8, &[90, 1003]), F32) + offset).eval()? };
            Ok([min_max_loc(&a).get()?, min_max_loc(&a).mask(mask).get()?])
        };
        let expected = found(&REFERENCE)?;
        CPUS.iter()
            .try_for_each(|engine| found(engine).map(|got| assert_eq!(got, expected, "{dtype} on {engine:?}")))?;
    }
    Ok(())
}
