//! Native and software floats against Rust's own, on millions of seeded and edge operands.

use fastrand::Rng;
use wgpix::*;

use crate::support::*;

const LEN: usize = 1 << 19;

macro_rules! against_rust {
    ($name:ident, $float:ty, $dtype:expr, $nan:expr) => {
        #[test]
        fn $name() -> Result<()> {
            let mut rng = Rng::with_seed(7);
            let [a, mut b] =
                [(); 2].map(|()| bytemuck::pod_collect_to_vec::<u8, $float>(&noise(&mut rng, $dtype, LEN)));
            let alpha = 0.7 as $float;
            // Sums and fused products that all but cancel.
            for i in (0..LEN).step_by(8) {
                b[i] = -<$float>::from_bits(a[i].to_bits() ^ [0, 1, 2, 3][rng.usize(..4)]);
                b[i + 1] = -(a[i + 1] * alpha);
            }
            for engine in profiles() {
                let (x, y) = (engine.upload(&a, [LEN])?, engine.upload(&b, [LEN])?);
                let operations: [(&str, Expr, &dyn Fn($float, $float) -> $float); 10] = [
                    ("add", &x + &y, &|a, b| a + b),
                    ("subtract", &x - &y, &|a, b| a - b),
                    ("multiply", &x * &y, &|a, b| a * b),
                    ("divide", &x / &y, &|a, b| a / b),
                    ("sqrt", sqrt(&x), &|a, _| a.sqrt()),
                    ("fma", scale_add(&x, 0.7, &y), &|a, b| a.mul_add(alpha, b)),
                    ("fma, tiny weight", scale_add(&x, 3e-30, &y), &|a, b| a.mul_add(3e-30, b)),
                    ("unfused", &x * 0.7 + &y, &|a, b| a * alpha + b),
                    ("in order", (&x + 12582912) - 12582912 + &y - &y, &|a, b| (a + 12582912.0) - 12582912.0 + b - b),
                    ("less", convert(less(&x, &y), $dtype).into(), &|a, b| if a < b { 255.0 } else { 0.0 }),
                ];
                for (name, expr, rust) in operations {
                    for (i, got) in values::<$float>(expr).into_iter().enumerate() {
                        let expected = rust(a[i], b[i]).to_bits();
                        let expected = if expected << 1 > <$float>::INFINITY.to_bits() << 1 { $nan } else { expected };
                        assert_eq!(got.to_bits(), expected, "{name} of {:e} and {:e} on {engine:?}", a[i], b[i]);
                    }
                }
            }
            Ok(())
        }
    };
}

against_rust!(f32_is_ieee, f32, DType::F32, 0x7FC0_0000);
against_rust!(f64_is_ieee, f64, DType::F64, 0x7FF8 << 48);

#[test]
fn conversions_match_between_all_types() {
    for engine in profiles() {
        for &from in DType::ALL {
            for &to in DType::ALL.iter().filter(|to| from.is_float() || to.is_float()) {
                check(engine, &format!("{from} to {to}"), 1, |engine, rng| {
                    convert(random(engine, rng, from, &[30_000]), to).eval()
                });
            }
        }
    }
}

#[test]
fn products_of_integers_round_in_order_with_their_signs() -> Result<()> {
    let (a, b): (Vec<u8>, Vec<u8>) = (0..=u16::MAX).map(|pair| (pair as u8, (pair >> 8) as u8)).unzip();
    let (x, y) = (GPU.upload(&a, [a.len()])?, GPU.upload(&b, [b.len()])?);
    for (first, second) in [(1.0 / 255.0, 0.7f32), (-0.3, 1e-7), (6e-8, 3e7)] {
        let product = multiply(&x, &y).scale(first.into());
        let exact = a.iter().zip(&b).map(|(&a, &b)| f32::from(a) * first * f32::from(b));
        let scaled = Expr::from(product.clone().dtype(DType::F32)) * second;
        let (bits, rounded) = (values::<f32>(&scaled), values::<u16>(convert(scaled, DType::U16)));
        for (i, (exact, byte)) in exact.zip(values::<u8>(product)).enumerate() {
            let expected =
                (exact.round_ties_even() as u8, (exact * second).to_bits(), (exact * second).round_ties_even() as u16);
            assert_eq!((byte, bits[i].to_bits(), rounded[i]), expected, "{} x {first} x {}", a[i], b[i]);
        }
    }
    Ok(())
}

/// Weights of every size, so that some can be split and some cannot.
#[test]
fn weighted_bytes_are_fused_on_a_device_with_no_fma() {
    let pairs: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
    let usual = [[0.7, 0.3, 10.0], [0.5, 0.5, 0.0], [1.0, -1.0, -0.0], [0.0; 3], [1.0 / 255.0, 254.0 / 255.0, 0.0]];
    let mut rng = Rng::with_seed(3);
    let mut weight = || (rng.f64() - 0.4) * 2f64.powi(rng.i32(-9..4));
    let drawn: Vec<_> = (0..cases(25)).map(|_| [weight(), weight(), 100.0 * weight()]).collect();
    for [alpha, beta, gamma] in usual.into_iter().chain(drawn) {
        for (dtype, result) in [(DType::U8, DType::U8), (DType::U8, DType::F32), (DType::I8, DType::F32)] {
            check(&BASIC, &format!("{alpha}, {beta}, {gamma} of {dtype} to {result}"), 0, |engine, _| {
                let pairs = engine.upload_bytes(&pairs, [1 << 16, 2], dtype)?;
                let (a, b) = (pairs.slice(s![.., 0])?, pairs.slice(s![.., 1])?);
                let scaled = convert(&a, result).alpha(alpha).beta(gamma).eval()?;
                stack([add_weighted(&a, alpha, &b, beta, gamma).dtype(result).eval()?, scaled], 0).eval()
            });
        }
    }
}

/// Operands with few digits make sums that are ties but for the product's last ones.
#[test]
fn an_emulated_fma_rounds_once() -> Result<()> {
    let mut rng = Rng::with_seed(4);
    let mut sparse = |exponents: std::ops::Range<u32>| {
        let digits = (0..3).fold(0, |digits, _| digits | 1 << rng.u32(..23));
        let digits = if rng.bool() { digits } else { !digits & 0x7F_FFFF };
        f32::from_bits(u32::from(rng.bool()) << 31 | rng.u32(exponents) << 23 | digits)
    };
    let (a, c): (Vec<_>, Vec<_>) = (0..LEN).map(|_| (sparse(126..128), sparse(100..155))).unzip();
    let (x, z) = (BASIC.upload(&a, [LEN])?, BASIC.upload(&c, [LEN])?);
    for weight in (0..8).map(|_| sparse(126..128)) {
        let expected = a.iter().zip(&c).map(|(&a, &c)| a.mul_add(weight, c).to_bits());
        assert!(
            values::<f32>(scale_add(&x, weight.into(), &z)).into_iter().map(f32::to_bits).eq(expected),
            "{weight:e}"
        );
    }
    Ok(())
}

#[test]
fn every_half_converts_both_ways() {
    let halves: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
    let steps: [fn(Array) -> Expr; 3] = [
        |a| convert(a, DType::F32).into(),
        |a| &a + Expr::from(&a).flip(&[0]),
        // Half a place more is a tie, for the normal halves that are powers of two.
        |a| convert(convert(a, DType::F32) * (1.0 + 1.0 / 2048.0), DType::F16).into(),
    ];
    for step in steps {
        check(&GPU, "halves", 0, |engine, _| step(engine.upload_bytes(&halves, [1 << 16], DType::F16)?).eval());
    }
}

#[test]
fn chains_of_one_byte_match_as_tables() {
    type Chain = fn(&Array) -> Result<Expr>;
    let chains: [(&str, Chain); 6] = [
        ("gains", |a| Ok(a * [0.5, -0.7, 1.1])),
        ("a model's input", |a| {
            let normalised = (convert(a.flip(&[2])?, DType::F32) - [123.7, 116.3, 0.0]) / [58.4, 0.0, 1e-42];
            Ok(Expr::from(convert(normalised, DType::F16)).permute(&[2, 0, 1]))
        }),
        ("a computed byte", |a| Ok(absdiff(a, a.flip(&[1])?) * 0.7 + a)),
        ("a table for each channel", |a| Ok(lut(a, a.reshape([a.len() / 3, 3])?.slice(s![..256])?) * 0.3)),
        ("gains beside a border", |a| Ok(pad(a * [0.5, 0.7, 1.1], &[(1, 2), (2, 1), (0, 1)]).into())),
        ("gains on some channels", |a| {
            let some = a.slice(s![.., 1.., 1..])?;
            some.assign(&some * [0.3, 1.7]).map(|()| a.into())
        }),
    ];
    for (engine, dtype) in [(&GPU, DType::U8), (&GPU, DType::I8), (&PORTABLE, DType::U8)] {
        for (name, chain) in chains {
            check(engine, name, 1, |engine, rng| chain(&random(engine, rng, dtype, &[37, 131, 3]))?.eval());
        }
    }
}

#[test]
fn every_quotient_of_bytes_rounds_to_even() {
    let pairs: Vec<u8> = (0..=u16::MAX).flat_map(u16::to_le_bytes).collect();
    for (dtype, result) in [(DType::U8, DType::U8), (DType::I8, DType::I8), (DType::I8, DType::I32)] {
        check(&GPU, &format!("{dtype} to {result}"), 0, |engine, _| {
            let pairs = engine.upload_bytes(&pairs, [1 << 16, 2], dtype)?;
            divide(pairs.slice(s![.., 0])?, pairs.slice(s![.., 1])?).dtype(result).eval()
        });
    }
}

#[test]
fn a_fused_chain_equals_its_steps() -> Result<()> {
    for dtype in [DType::U8, DType::I16, DType::F16, DType::F32] {
        let mut rng = Rng::with_seed(2);
        let [a, b] = [(); 2].map(|()| random(&GPU, &mut rng, dtype, &[50_000]));
        let steps: [&dyn Fn(Expr) -> Expr; 5] = [
            &|x| add_weighted(x, 0.7, &b, 0.3, 10.0).into(),
            &|x| x - &a,
            &|x| multiply(x, &b).scale(0.01).into(),
            &|x| absdiff(x, &a),
            &|x| maximum(x, &b),
        ];
        let fused = steps.iter().fold(Expr::from(&a), |x, step| step(x)).eval()?;
        assert_same("chain", &fused, &steps.iter().try_fold(a.clone(), |x, step| step(x.into()).eval())?);
    }
    Ok(())
}

/// A compiler that sees one value twice is tempted to cancel it, or to factor it out.
#[test]
fn an_operand_that_comes_twice_is_not_simplified() -> Result<()> {
    type Chain = fn(&Array) -> Expr;
    let chains: [(&str, Chain); 9] = [
        ("a - a", |a| a - a),
        ("a / a", |a| a / a),
        ("minimum(a, a) - a", |a| minimum(a, a) - a),
        ("(a + 1) - (a + 1)", |a| (a + 1) - (a + 1)),
        ("a less its first channel", |a| a - Expr::from(a).slice(s![.., ..1])),
        ("a known zero", |a| convert(a ^ a, DType::F32) * -3),
        ("add_weighted", |a| add_weighted(a, 0.6, a, 0.3, 0.0).into()),
        ("scale_add", |a| scale_add(a, 0.3, a)),
        ("a * 0.6 + a * 0.3", |a| a * 0.6 + a * 0.3),
    ];
    for dtype in [DType::U8, DType::I16, DType::F32, DType::F64] {
        for (name, chain) in chains {
            check(&GPU, &format!("{name} of {dtype}"), 1, |engine, rng| {
                chain(&random(engine, rng, dtype, &[3000, 2])).eval()
            });
        }
    }
    for engine in engines() {
        let x = engine.upload(&[f64::INFINITY, 1.0], [2])?;
        assert_eq!(
            values::<f64>(minimum(&x, &x) - &x).iter().map(|x| x.to_bits()).collect::<Vec<_>>(),
            [0x7FF8 << 48, 0]
        );
        let bytes: Vec<u8> = (0..=255).collect();
        let a = engine.upload(&bytes, [256])?;
        let blend = |a: f32| a.mul_add(0.6, a * 0.3).round_ties_even() as u8;
        assert!(
            values::<u8>(add_weighted(&a, 0.6, &a, 0.3, 0.0)).into_iter().eq(bytes.iter().map(|&a| blend(a.into())))
        );
        for dtype in [DType::F32, DType::F64] {
            let total = sum(engine.full([4096], -0.0, dtype)?);
            assert_eq!(values::<f64>(total)[0].to_bits(), 0, "a sum starts from +0");
        }
    }
    Ok(())
}
