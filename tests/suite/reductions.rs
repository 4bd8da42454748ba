//! Reductions: known answers, and the one order of float sums.

use wgpix::*;

use crate::support::*;

#[test]
fn reductions_give_known_answers() -> Result<()> {
    for engine in both() {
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
    for engine in [&*GPU, &PORTABLE, &TINY, &CPU] {
        let a = engine.upload(&terms, [333, 301])?;
        let scrambled = copy(a.rot90(1)?).eval()?.rot90(-1)?;
        assert_eq!([values::<f64>(sum(&a)), values(sum(scrambled))].concat(), [level[0]; 2], "{engine:?}");
    }
    let columns = GPU.upload(&terms, [terms.len(), 1])?.broadcast([terms.len(), 33])?;
    assert_eq!(values::<f64>(sum(columns).axis(&[0])), [level[0]; 33]);
    Ok(())
}
