//! Reductions: known answers, and the one order of float sums.

use wgpix::*;

use crate::support::*;

#[test]
fn reductions_give_known_answers() -> Result<()> {
    for engine in engines() {
        let (a, mask) = (engine.upload(&[3i16, -4, 0, 12, -4, 12], [3, 2])?, engine.upload(&[1u8, 0, 9], [3])?);
        assert_eq!(values::<f64>(sum(&a).axis(&[0])), [-1.0, 20.0]);
        assert_eq!(values::<f64>(mean(&a).mask(&mask)), [1.75]);
        assert_eq!(values::<i16>(min(&a).axis(&[-1]).mask(&mask)), [-4, i16::MAX, -4]);
        assert_eq!(values::<u32>(count_nonzero(&a)), [5]);
        assert_eq!(
            [Norm::Inf, Norm::L1, Norm::L2Sqr].map(|kind| values::<f64>(norm(&a, kind))[0]),
            [12.0, 35.0, 329.0]
        );
        assert_eq!(values::<f64>(norm(a.slice(s![0])?, Norm::L2)), [5.0]);
        assert_eq!(
            [Norm::Hamming, Norm::Hamming2].map(|kind| values::<f64>(norm(&mask, kind).minus(2))[0]),
            [6.0, 4.0]
        );
        assert_eq!(values::<u32>(histogram(&a, 4, (-4.0, 12.0))), [2, 2, 0, 2]);
        assert_eq!(values::<u32>(histogram(&a, 2, (-4.0, 4.0)).axis(&[0])), [1, 2, 1, 0]);
        let found = min_max_loc(&a).get()?.unwrap();
        assert_eq!((found.min, found.min_index, found.max, found.max_index), (-4.0, vec![0, 1], 12.0, vec![1, 1]));

        let floats = engine.upload(&[f32::NAN, -0.0, 1e-45, 2.0], [4])?;
        assert_eq!(values::<f32>(max(&floats)), [2.0]);
        assert_eq!(values::<u32>(count_nonzero(&floats)), [3]);
        assert_eq!(values::<f64>(sum(&floats))[0].to_bits(), 0x7FF8 << 48);
        assert_eq!(values::<f64>(sum(floats.slice(s![1..3])?)), [f64::from(1e-45f32)]);
        assert_eq!(min_max_loc(floats.slice(s![..1])?).get()?, None);
        assert_eq!(values::<f64>(sum(engine.full([100_000], u32::MAX, DType::U32)?)), [4_294_967_295e5]);
        assert_refused(histogram(&floats, 0, (0.0, 1.0)), &["bins"]);
    }
    Ok(())
}

#[test]
fn a_float_sum_is_the_documented_tree_whatever_the_strides_or_engine() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(5);
    let terms: Vec<f64> = (0..333 * 301).map(|_| (rng.f64() - 0.5) * 2f64.powi(rng.i32(-20..20))).collect();
    let mut level = terms.clone();
    while level.len() > 1 {
        level = level.chunks(16).map(|run| run.iter().fold(0.0, |total, term| total + term)).collect();
    }
    assert_ne!(level[0], terms.iter().sum::<f64>(), "the order must matter for this to test anything");
    for engine in [&*GPU, &PORTABLE, &TINY, &REFERENCE] {
        let a = engine.upload(&terms, [333, 301])?;
        let scrambled = copy(a.rot90(1)?).eval()?.rot90(-1)?;
        assert_eq!([values::<f64>(sum(&a)), values(sum(scrambled))].concat(), [level[0]; 2], "{engine:?}");
    }
    let columns = GPU.upload(&terms, [terms.len(), 1])?.broadcast([terms.len(), 33])?;
    assert_eq!(values::<f64>(sum(columns).axis(&[0])), [level[0]; 33]);
    Ok(())
}

#[test]
fn long_integer_reductions_match_whole_and_by_channel() {
    for (dtype, channels) in [(DType::U8, 1), (DType::U8, 3), (DType::U8, 4), (DType::I16, 2), (DType::F32, 3)] {
        check(&GPU, &format!("{dtype}x{channels}"), 1, |engine, rng| {
            let (a, mask) = (random(engine, rng, dtype, &[211, 333, channels]), random_mask(engine, rng, &[211, 332]));
            let region = a.slice(s![.., 1..])?;
            let whole: Expr =
                if dtype.is_float() { count_nonzero(&a).axis(&[0, 1]) } else { sum(&a).axis(&[0, 1]) }.into();
            let results = [whole, min(&region).axis(&[0, 1]).mask(&mask).into()];
            stack(results.map(|result| convert(result, DType::F64)), 0).eval()
        });
    }
}

#[test]
fn a_reduction_ends_in_its_last_pass() -> Result<()> {
    let engine = open(EngineOptions::new());
    let (small, large) = (engine.full([99], 7, DType::U8)?, engine.full([500, 700, 3], [1, 2, 250], DType::U8)?);
    assert_eq!(dispatches(&engine, || mean(&small).eval()), 1);
    assert_eq!(dispatches(&engine, || mean(&large).axis(&[0, 1]).eval()), 2);
    assert_eq!(values::<f64>(mean(&small)), [693.0 * (1.0 / 99.0)]);
    assert_eq!(values::<f64>(sum(&large).axis(&[0, 1])), [35e4, 70e4, 875e5]);

    // One byte of a word is written, and so is an element that the terms include.
    assert_eq!(dispatches(&engine, || small.slice(s![1])?.assign(max(&large) - 1)), 2);
    small.slice(s![2])?.assign(max(&small) + 1)?;
    assert_eq!(small.to_vec::<u8>()?[..4], [7, 249, 250, 7]);
    Ok(())
}

#[test]
fn every_code_falls_in_numpys_bin() -> Result<()> {
    let codes: Vec<u16> = (0..=u16::MAX).collect();
    let cases = [(256, 65536.0), (256, 65535.0), (256, 65400.0), (257, 65792.0), (4095, 65536.0), (4096, 65536.0)];
    for engine in engines() {
        let a = engine.upload(&codes, [codes.len()])?;
        for (bins, high) in cases {
            let first_code = |bin: usize| (bin as f64 * (high / bins as f64)).ceil().min(65536.0);
            let end = |bin: usize| if bin + 1 == bins { (high + 1.0).min(65536.0) } else { first_code(bin + 1) };
            let expected: Vec<_> = (0..bins).map(|bin| (end(bin) - first_code(bin)) as u32).collect();
            assert_eq!(values::<u32>(histogram(&a, bins, (0.0, high))), expected, "{bins} bins up to {high}");
        }
        assert_eq!(
            values::<u32>(histogram(convert(a.slice(s![..300])?, DType::U8), 256, (0.0, 255.0)))[254..],
            [1, 45]
        );
    }
    Ok(())
}

/// Terms of similar size are added in fixed point, and a wider spread in software.
#[test]
fn float_sums_match_without_f64_at_every_spread_of_sizes() {
    for (dtype, middle) in
        [(DType::F32, 0), (DType::F32, -140), (DType::F32, 118), (DType::F64, 0), (DType::F64, -1060)]
    {
        for spread in [1, 12, 13, 14, 20, 40] {
            check(&BASIC, &format!("{dtype} within {spread} binades of {middle}"), 1, |engine, rng| {
                let mut term =
                    |_| libm::ldexp(f64::from(rng.i32(-1 << 24..1 << 24)), middle - 24 + rng.i32(-spread..spread));
                let terms = engine.upload(&(0..40 * 4096).map(&mut term).collect::<Vec<_>>(), [40, 4096])?;
                sum(convert(terms, dtype).eval()?).axis(&[1]).eval()
            });
        }
    }
}

#[test]
fn columns_fold_alike_however_their_terms_are_shared_out() {
    for dtype in [DType::U8, DType::I16, DType::U32, DType::F32] {
        for shape in [[5, 1501], [128, 37], [129, 37], [256, 64], [700, 99]] {
            for (name, fold) in [("sum", sum as fn(Expr) -> _), ("max", max)] {
                check(&GPU, &format!("{name} of {dtype} {shape:?}"), 1, |engine, rng| {
                    fold(clamp(random(engine, rng, dtype, &shape), -1e9, 1e9)).axis(&[0]).eval()
                });
            }
        }
    }
}

#[test]
fn a_short_axis_folds_as_a_long_one_does() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[-0.0, -0.0, -0.0, 1e30f32, 1.0, -1e30, f32::NAN, 2.0, -3.0], [3, 3])?;
        let sums = values::<f64>(sum(&a).axis(&[1]));
        assert_eq!(sums.iter().map(|sum| sum.to_bits()).collect::<Vec<_>>(), [0, 0, 0x7FF8 << 48]);
        assert_eq!(values::<f32>(max(&a).axis(&[1])), [0.0, 1e30, 2.0]);
        let wide = engine.upload(&[u32::MAX, 1, u32::MAX, 2], [2, 2])?;
        assert_eq!(values::<f64>(sum(&wide).axis(&[0])), [2.0 * f64::from(u32::MAX), 3.0]);
        assert_eq!(values::<u32>(min(&wide).axis(&[1])), [1, 2]);
    }
    Ok(())
}

/// f64 takes a pass for each value and each place, and the other types one for all four.
#[test]
fn extrema_found_in_one_pass_equal_those_of_f64() -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(5);
    for &dtype in DType::ALL {
        for (low, high) in [(f64::NEG_INFINITY, f64::INFINITY), (-0.0, 9.0), (-9.0, 0.0)] {
            let a = clamp(random(&GPU, &mut rng, dtype, &[90, 101]), low, high).eval()?;
            let wide = convert(&a, DType::F64).eval()?;
            let mask = random_mask(&GPU, &mut rng, &[90]);
            let found =
                |a: &Array| Ok::<_, Error>(format!("{:?}", [min_max_loc(a).get()?, min_max_loc(a).mask(&mask).get()?]));
            assert_eq!(found(&a)?, found(&wide)?, "{dtype} from {low} to {high}");
        }
    }
    Ok(())
}

#[test]
fn many_bins_are_counted_window_by_window() {
    check(&GPU, "windows", 1, |engine, rng| {
        let values: Vec<_> = (0..(1 << 22) + 5).map(|_| rng.u16(..40_100)).collect();
        histogram(engine.upload(&values, [values.len()])?, 40_000, (0.0, 40_000.0)).eval()
    });
}

#[test]
fn both_zeros_fall_into_the_bin_that_starts_at_zero() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[-0.0f32, 0.0, -1e-45, 1e-45, f32::NAN, -f32::NAN], [6])?;
        assert_eq!(values::<u32>(histogram(&a, 2, (-1.0, 1.0))), [1, 3]);
        assert_eq!(values::<u32>(histogram(&a, 1, (0.0, 1.0))), [3]);
        assert_eq!(values::<u32>(histogram(&a, 1, (-1.0, -0.0))), [3]);
    }
    Ok(())
}
