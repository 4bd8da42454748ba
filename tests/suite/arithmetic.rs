//! Element-wise operations: properties over regions, masks and aliasing, and known answers.

use proptest::{
    prelude::*,
    test_runner::{Config, RngSeed},
};
use wgpix::*;

use crate::support::*;

#[derive(Debug, Clone, Copy)]
enum Second {
    Array,
    Number,
    List,
    /// The destination itself.
    InPlace,
    /// Another region of the destination's parent.
    Overlapping,
}

proptest! {
    #![proptest_config(Config { cases: cases(96), rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn regions_match_the_reference_and_nothing_else_changes(
        dtype in prop::sample::select(DType::ALL),
        (height, width, channels) in (1..12usize, 1..70usize, 1..6usize),
        corners in prop::array::uniform3((0..3usize, 0..6usize)),
        second in prop::sample::select(&[Second::Array, Second::Number, Second::List, Second::InPlace, Second::Overlapping]),
        (operation, masked, seed) in (0..8, any::<bool>(), any::<u64>()),
    ) {
        check(&GPU, "region", seed, |engine, rng| {
            let parents = [(); 3].map(|()| random(engine, rng, dtype, &[height + 2, width + 5, channels]));
            let region = |parent: usize, corner: usize| {
                let (y, x) = corners[corner];
                parents[parent].slice(s![y..y + height, x..x + width])
            };
            let (a, destination) = (region(0, 0)?, region(2, 2)?);
            let b: Expr = match second {
                Second::Array => region(1, 1)?.into(),
                Second::Number => 37.5.into(),
                Second::List => [3, -200, 70000, 0, 9][..channels].into(),
                Second::InPlace => (&destination).into(),
                Second::Overlapping => region(2, 1)?.into(),
            };
            let value = match operation {
                0 => a + b,
                1 => a - b,
                2 => b - a,
                3 => add_weighted(a, 0.7, b, 0.3, 10.0).into(),
                4 => a & b,
                5 => a | b,
                6 => !(a ^ b),
                _ => b,
            };
            if masked { destination.assign_where(random_mask(engine, rng, &[height, width]), value)? } else { destination.assign(value)? }
            Ok(parents[2].clone())
        });
    }
}

#[test]
fn u8_operations_are_exact_on_every_pair() -> Result<()> {
    let all: Vec<u8> = (0..=255).collect();
    for engine in [&*GPU, &PORTABLE, &REFERENCE] {
        let (a, b) = (engine.upload(&all, [256, 1])?, engine.upload(&all, [256])?);
        let table = |f: &dyn Fn(f32, f32) -> f32| -> Vec<u8> {
            (0..65536).map(|i| f((i / 256) as f32, (i % 256) as f32).round_ties_even() as u8).collect()
        };
        for (alpha, beta, gamma) in
            [(0.5, 0.5, 0.0), (0.7, 0.3, 0.0), (0.7, 0.3, 10.0), (0.1, 0.9, 0.5), (-1.3, 2.1, 40.0)]
        {
            let expected = table(&|a, b| a.mul_add(alpha as f32, b.mul_add(beta as f32, gamma as f32)));
            assert!(
                values::<u8>(add_weighted(&a, alpha, &b, beta, gamma)) == expected,
                "{alpha}, {beta}, {gamma} on {engine:?}"
            );
        }
        assert!(values::<u8>(&a + &b) == table(&|a, b| a + b));
        assert!(values::<u8>(&a - &b) == table(&|a, b| a - b));
        assert!(values::<u8>(absdiff(&a, &b)) == table(&|a, b| (a - b).abs()));
        assert!(values::<u8>(&a / &b) == table(&|a, b| if b == 0.0 { 0.0 } else { a / b }));
    }
    Ok(())
}

#[test]
fn the_rules_that_leave_opencv_hold() -> Result<()> {
    for engine in engines() {
        let floats = engine.upload(&[f32::NAN, 3e9, -0.5], [3])?;
        assert_eq!(values::<i32>(convert(&floats, DType::I32)), [0, i32::MAX, 0]);
        let small = engine.upload(&[10u8, 0, 45], [3])?;
        assert_eq!(values::<u8>(absdiff(&small, [-5, 300, 0])), [15, 255, 45]);
        assert_eq!(values::<u8>(2.5 / &small), [0, 0, 0]);
        assert_eq!(values::<u8>(&small * 0.7), [7, 0, 31], "a fractional factor works in f64");
        assert_eq!(values::<u8>(&small & -1), [0, 0, 0], "a scalar saturates first");
        assert_eq!(values::<i32>(engine.upload(&[16_777_217], [1])? + 0.25), [16_777_217]);
        assert_eq!(values::<u8>(in_range(engine.upload(&[0u32], [1])?, -9, -1)), [0]);
        assert_eq!(values::<i8>(abs(engine.upload(&[-128i8, -3], [2])?)), [127, 3]);
    }
    Ok(())
}

#[test]
fn mistakes_name_their_operation_and_cause() -> Result<()> {
    let (image, plane) = (REFERENCE.zeros([4, 6, 3], DType::U8)?, REFERENCE.zeros([4, 6], DType::U8)?);
    let wide = REFERENCE.zeros([4, 6, 3], DType::U16)?;
    assert_refused((&image + &plane) * 2, &["add:", "[4, 6, 3]", "[4, 6]", "[4, 6, 1]"]);
    assert_refused(&image - &wide, &["subtract:", "u8", "u16", "dtype"]);
    assert_refused(&image ^ [1, 2], &["bitwise_xor:", "has 2"]);
    assert_refused(add(1, 2), &["must be an array"]);
    assert_refused(add(&image, 1).mask(&wide), &["u8 or i8"]);
    assert_refused(add(&plane, 1).mask(&image), &["leading axes"]);
    assert_refused(sqrt(&image), &["sqrt:", "convert"]);
    assert_refused(lut(&image, [1, 2]), &["lut:", "[256]"]);
    assert_refused(Expr::from(&image).slice(s![4]), &["index 4", "axis 0"]);
    assert_refused(&image + GPU.zeros([3], DType::U8)?, &["two engines"]);
    assert!(matches!(image.assign(&wide), Err(Error::Type { .. })));
    assert!(matches!(plane.broadcast([2, 4, 6])?.assign(1), Err(Error::Argument { .. })));
    assert!(matches!(image.to_vec::<f32>(), Err(Error::Type { .. })));
    assert!(matches!(REFERENCE.upload(&[1u8; 5], [2, 3]), Err(Error::Shape { .. })));
    Ok(())
}
