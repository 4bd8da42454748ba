//! Scans, order statistics and tone. Python's tests hold the reference against OpenCV and NumPy.

use wgpix::{DType::*, *};

use crate::support::*;

#[test]
fn running_sums_match_along_any_axis_at_any_length() {
    let shapes: [&[usize]; 6] = [&[70_001], &[3, 5000], &[5000, 3], &[33, 65, 3], &[2, 40_000], &[1, 1]];
    for engine in [&*GPU, &*TINY] {
        for dtype in [U8, I32, F32, F64] {
            for (shape, axis) in shapes.into_iter().flat_map(|shape| [(shape, 0), (shape, -1)]) {
                check(engine, &format!("{dtype} {shape:?} along {axis}"), 0, |engine, rng| {
                    cumsum(clamp(random(engine, rng, dtype, shape), -1e9, 1e9)).axis(axis).eval()
                });
            }
        }
    }
    for engine in profiles() {
        check(engine, "special values", 0, |engine, rng| cumsum(random(engine, rng, F32, &[999, 4])).axis(1).eval());
    }
    check(&TINY, "a view", 0, |engine, rng| cumsum(random(engine, rng, U16, &[300, 211]).rot90(1)?).eval());
}

#[test]
fn tone_matches_the_reference_on_views_batches_and_when_split() {
    type Work = fn(Array, Array) -> Expr;
    let all: [(&str, DType, Work); 10] = [
        ("normalize", U16, |a, mask| normalize(a).kind(Normalization::MinMax).alpha(255.0).dtype(U8).mask(mask).into()),
        ("equalize_hist", U8, |a, _| equalize_hist(a >> 1).into()),
        ("clahe", U8, |a, _| clahe(a).clip_limit(2.0).tiles([3, 4]).into()),
        ("deep clahe", U16, |a, _| clahe(a).tiles([2, 1]).bit_shift(4).axes([1, 0]).into()),
        ("integral", U8, |a, _| integral(a).into()),
        ("squares", I16, |a, _| integral(a).squares(true).into()),
        ("percentile", U16, |a, mask| percentile(a, [2, 50]).mask(mask).into()),
        ("medians", I8, |a, _| percentile(a, 50).axis(&[0]).into()),
        ("std", U8, |a, mask| std(a).axis(&[0, 1]).mask(mask).keepdims(true).into()),
        ("argmax", F32, |a, mask| argmax(a).axis(&[1]).mask(mask).into()),
    ];
    for (name, dtype, work) in all {
        for (engine, shape) in [(&*GPU, &[37, 53][..]), (&*GPU, &[2, 18, 24, 3]), (&*TINY, &[201, 171, 2])] {
            for seed in 0..cases(1).into() {
                check(engine, &format!("{name} of {shape:?}"), seed, |engine, rng| {
                    work(random_view(engine, rng, dtype, shape).1, random_mask(engine, rng, &shape[..2])).eval()
                });
            }
        }
    }
}

#[test]
fn edge_cases_have_their_known_answers() -> Result<()> {
    for engine in engines() {
        let (flat, nothing) = (engine.full([4, 4], 7, U8)?, engine.zeros([4, 4], U8)?);
        assert_eq!(values::<u8>(equalize_hist(&flat)), [7; 16]);
        assert_eq!(values::<u8>(normalize(&flat).kind(Normalization::MinMax).alpha(9.0).beta(3.0)), [3; 16]);
        assert_eq!(values::<f64>(percentile(&flat, 50).mask(&nothing)), [0.0]);
        assert_eq!(values::<i32>(argmin(&flat).mask(&nothing)), [-1]);
        assert_eq!(otsu(engine.upload(&[0u8, 100, 200], [3])?).get()?, 100.0);
        let zeros = engine.upload(&[f32::NAN, 0.0, -0.0, 0.0], [4])?;
        assert_eq!([values::<i32>(argmin(&zeros)), values(argmax(convert(&zeros, F64)))], [[1], [1]]);
        assert_eq!(values::<f64>(std(engine.upload(&[1e9 - 1.0, 1e9 + 1.0], [2])?)), [1.0]);
        assert_eq!(values::<i32>(integral(engine.full([1, 2], i32::MAX, I32)?).dtype(I32))[5], -2);
        let empty = engine.zeros([0, 5], U8)?;
        assert!(
            equalize_hist(&empty).eval()?.is_empty()
                && clahe(&empty).eval()?.is_empty()
                && cumsum(&empty).eval()?.is_empty()
        );
        assert_eq!((values::<i32>(integral(&empty)), values::<f64>(percentile(&empty, 9))), (vec![0; 6], vec![0.0]));
    }
    let image = REFERENCE.zeros([4, 4], U8)?;
    assert_refused(equalize_hist(convert(&image, U16)), &["u8, not u16"]);
    assert_refused(clahe(&image).tiles([0, 8]), &["tiles", "[0, 8]"]);
    assert_refused(percentile(&image, 101), &["0 to 100", "101"]);
    assert_refused(integral(&image).dtype(U16), &["not u16"]);
    Ok(())
}
