//! Powers, remainders, coordinates, and scalars that are on the device.

use fastrand::Rng;
use wgpix::{DType::*, *};

use crate::support::*;

type Work = fn(&Array, &Array) -> Expr;

fn check_all(engine: &Engine, dtype: DType, cases_of: &[(&str, Work)]) {
    for &(name, work) in cases_of {
        check(engine, &format!("{name} of {dtype}"), 0, |engine, rng| {
            let shape = [cases(4099) as usize];
            work(&random(engine, rng, dtype, &shape), &random(engine, rng, dtype, &shape)).eval()
        });
    }
}

#[test]
fn functions_of_floats_match_on_every_kind_of_device() {
    let of_both: [(&str, Work); 5] = [
        ("exp", |a, _| exp(a)),
        ("log", |a, _| log(a)),
        ("rounding", |a, _| floor(a) ^ ceil(a) ^ round(a)),
        ("remainder", |a, b| a % b),
        ("floor_divide", |a, b| floor_divide(a, b)),
    ];
    let of_f32: [(&str, Work); 3] =
        [("gamma", |a, _| power(a, 2.2)), ("magnitude", |a, b| magnitude(a, b)), ("phase", |a, b| phase(a, b).into())];
    for engine in profiles() {
        check_all(engine, F32, &of_both);
        check_all(engine, F32, &of_f32);
    }
    for engine in [&*GPU, &*PORTABLE] {
        check_all(engine, F64, &of_both);
        check_all(engine, F64, &[("power", |a, b| power(a, b))]);
    }
}

#[test]
fn steps_that_share_a_software_fma_keep_their_zeros_and_specials() {
    let edges = [0.0, 5e-324, 1e-160, 1e-45, 1e-20, 1.0, 1.1, 3.0, 3e38, f64::MAX, f64::INFINITY, f64::NAN];
    let edges: Vec<_> = edges.into_iter().flat_map(|edge| [edge, -edge]).collect();
    let steps: [(&str, Work); 4] = [
        ("add", |a, b| a + b),
        ("subtract", |a, b| a - b),
        ("multiply", |a, b| a * b),
        ("fma", |a, b| scale_add(a, 3.0, b)),
    ];
    for ((name, step), dtype) in steps.into_iter().flat_map(|step| [(step, F32), (step, F64)]) {
        check(&PORTABLE, name, 0, |engine, _| {
            let b = convert(engine.upload(&edges, [edges.len()])?, dtype).eval()?;
            let a = b.reshape([edges.len(), 1])?;
            // These change no bit, but make the steps many.
            let ones = engine.full([1], 1, dtype)?;
            (0..10).fold(step(&a, &b), |x, _| x * &ones).eval()
        });
    }
}

#[test]
fn functions_of_integers_match() {
    let all: [(&str, Work); 4] = [
        ("quotient", |a, b| floor_divide(a, b)),
        ("remainder", |a, b| a % b),
        ("left", |a, b| a << (b % 40)),
        ("right", |a, b| a >> b),
    ];
    [I8, U16, I32, U32].into_iter().for_each(|dtype| check_all(&GPU, dtype, &all));
}

#[test]
fn exponentials_and_logarithms_reach_the_ends_of_the_type() -> Result<()> {
    for engine in engines() {
        let bits = |expr: Expr| values::<f32>(expr).into_iter().map(f32::to_bits).collect::<Vec<_>>();
        let x = engine.upload(&[1.0f32, 88.5, 89.0, -103.0, -104.0, 1e-40, f32::NAN], [7])?;
        assert_eq!(bits(exp(&x)), [0x402D_F854, 88.5f32.exp().to_bits(), 0x7F80_0000, 1, 0, 0x3F80_0000, 0x7FC0_0000]);
        let x = engine.upload(&[10.0f32, f32::from_bits(1), -0.0, -1.0, f32::INFINITY], [5])?;
        assert_eq!(bits(log(&x)), [0x4013_5D8E, (-103.27893f32).to_bits(), 0xFF80_0000, 0x7FC0_0000, 0x7F80_0000]);
    }
    Ok(())
}

#[test]
fn functions_of_f64_are_within_an_ulp() -> Result<()> {
    let rng = &mut Rng::with_seed(0);
    let check = |name: &str, got: Vec<f64>, expected: Vec<f64>| {
        for (got, expected) in got.into_iter().zip(expected) {
            let is_close = got.to_bits().abs_diff(expected.to_bits()) <= 1 || (got.is_nan() && expected.is_nan());
            assert!(is_close, "{name}: {got:e} should be {expected:e}");
        }
    };
    let [a, b] = [(); 2].map(|()| random(&REFERENCE, rng, F64, &[20_000]));
    let (x, p) = (a.to_vec::<f64>()?, values::<f64>(select(less(abs(&b), 1e6), &b % 40 - 20, &b)));
    check("exp", values(exp(&a)), x.iter().map(|x| x.exp()).collect());
    check("log", values(log(&a)), x.iter().map(|x| x.ln()).collect());
    check(
        "power",
        values(power(&a, REFERENCE.upload(&p, [p.len()])?)),
        x.iter().zip(&p).map(|(x, &p)| x.powf(p)).collect(),
    );
    let exponents = REFERENCE.upload(&[0.0f64, 1.0, 3.0, 10.0, 15.0], [5])?;
    assert_eq!(values::<f64>(power(-10, &exponents)), [1.0, -10.0, -1e3, 1e10, -1e15]);
    Ok(())
}

#[test]
fn a_reduction_serves_as_a_scalar() -> Result<()> {
    let all: [fn(&Array, Expr) -> Expr; 8] = [
        |a, level| greater(a, level),
        |a, level| equal(level, a),
        |a, level| a - level,
        |a, level| level / a,
        |a, level| a * level,
        |a, level| maximum(a, level),
        |a, level| in_range(a, level, 1000),
        |a, level| threshold_by(a, level, 1.0, Threshold::Trunc),
    ];
    for (dtype, level) in [(U8, 99.5), (U8, -0.5), (I16, 4e4 + 0.25), (I32, 2.5), (F16, 0.1), (F32, 0.1)] {
        let a = random(&GPU, &mut Rng::with_seed(1), dtype, &[300]);
        let on_device = GPU.upload(&[level], [])?;
        for (number, work) in all.iter().enumerate() {
            assert_same(
                &format!("{number} of {dtype}"),
                &work(&a, (&on_device).into()).eval()?,
                &work(&a, level.into()).eval()?,
            );
        }
    }
    let engine = open(EngineOptions::new());
    let a = engine.upload(&[1u8, 2, 9].repeat(100), [300])?;
    assert_eq!(dispatches(&engine, || greater(&a, mean(&a)).eval()), 2);
    assert_eq!(values::<u8>(greater(&a, mean(&a)))[..3], [0, 0, 255]);
    assert_eq!(values::<f64>(max(&a) - mean(&a)), [5.0]);
    assert_refused(&a - mean(&a).keepdims(true), &["u8 and f64"]);
    Ok(())
}

#[test]
fn coordinates_take_no_memory() -> Result<()> {
    let engine = open(EngineOptions::new());
    let grid = engine.indices([300, 500]);
    let disc = less(power(grid.slice(s![0]) - 150, 2) + power(grid.slice(s![1]) - 250, 2), 4);
    assert_eq!(dispatches(&engine, || disc.eval()), 1);
    assert_eq!(values::<u32>(count_nonzero(&disc)), [9]);
    assert_refused(engine.indices([1; 6]), &["7 axes"]);
    Ok(())
}

#[test]
fn indices_on_the_device_wrap_once_and_then_clamp() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[10u8, 11, 20, 21, 30, 31], [3, 2])?;
        let taken = take_by(&a, engine.upload(&[-1, -3, -4, 3], [2, 2])?, 0).eval()?;
        assert_eq!((taken.shape(), taken.to_vec::<u8>()?), (&[2, 2, 2][..], vec![30, 31, 10, 11, 10, 11, 30, 31]));
        assert_eq!(values::<u8>(take_by(&a, engine.upload(&[u32::MAX], [1])?, 1)), [11, 21, 31]);
        assert_refused(take_by(&a, engine.zeros([1], F32)?, 0), &["f32", "integers"]);
    }
    check(&TINY, "a source beyond a binding", 0, |engine, rng| {
        take_by(random(engine, rng, U16, &[300, 211]), random(engine, rng, I8, &[5, 40]), 1).eval()
    });
    Ok(())
}

#[test]
fn reshapes_that_are_no_views_match() {
    for seed in 0..cases(24).into() {
        check(&GPU, "joined axes", seed, |engine, rng| {
            let shape = [(); 4].map(|()| pick(rng, &[1, 2, 3, 4, 6]));
            let (_, a) = random_view(engine, rng, U8, &shape);
            let mut x = (a + 1).reshape([shape[0] * shape[1], shape[2] * shape[3]]);
            for _ in 0..rng.usize(..3) {
                let (axis, len) = (rng.isize(0..2), x.shape()?[1]);
                x = match rng.u8(..5) {
                    0 => x.flip(&[axis]),
                    1 => x.slice(&[Slice::from(..), Slice::from(rng.usize(..len)..).step(pick(rng, &[1, 2, 6]))]),
                    2 => concatenate([&x, &!&x], axis),
                    3 => x.reshape([len, x.shape()?[0]]),
                    _ => &x ^ random(engine, rng, U8, x.shape()?),
                };
            }
            x.eval()
        });
    }
}
