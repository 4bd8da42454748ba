//! Warps against the reference. Python's tests hold that against OpenCV.

use fastrand::Rng;
use wgpix::{DType::*, Interpolation::*, *};

use crate::support::*;

const BORDERS: [Border; 6] =
    [Border::Constant, Border::Replicate, Border::Reflect, Border::Reflect101, Border::Wrap, Border::Transparent];

fn random_affine(rng: &mut Rng) -> [[f64; 3]; 2] {
    let [first, second, _] = random_matrix(rng);
    [first, second]
}

#[test]
fn known_answers() -> Result<()> {
    for engine in engines() {
        let row = engine.upload(&[0u8, 100, 255, 7, 50], [1, 5])?;
        let (x, y) = (engine.upload(&[-0.5f32, 0.5, 1.5, 2.3, 4.25], [1, 5])?, engine.zeros([1, 1], F32)?);
        let cases = [(Nearest, [0, 0, 255, 255, 50]), (Linear, [4, 50, 178, 181, 40]), (Cubic, [0, 35, 210, 201, 45])];
        for (method, expected) in cases {
            assert_eq!(values::<u8>(remap(&row, &x, &y).method(method).value(9)), expected, "{method:?}");
        }
    }
    Ok(())
}

#[test]
fn each_method_and_border_matches_from_one_pixel_up() {
    let kinds = [Nearest, Linear, Cubic].into_iter().flat_map(|method| BORDERS.map(|border| (method, border)));
    for (number, (method, border)) in (0..).zip(kinds) {
        for round in 0..u64::from(cases(2)) {
            check(&GPU, &format!("{method:?} with {border:?}"), 100 * round + number, |engine, rng| {
                let kind = (number + round / 2) as usize;
                let (dtype, channels) = [(U8, 3), (F32, 1), (I16, 2), (U8, 5), (F16, 4), (U16, 1), (F64, 1)][kind % 7];
                let ([height, width], to) = (random_sides(rng), random_sides(rng));
                let (a, old) = (
                    random(engine, rng, dtype, &[height, width, channels]),
                    random(engine, rng, dtype, &[to[0], to[1], channels]),
                );
                let call = if kind.is_multiple_of(4) {
                    warp_perspective(&a, &[random_matrix(rng)])
                } else {
                    warp_affine(&a, &[random_affine(rng)])
                };
                let value = if border == Border::Transparent { Expr::from(&old) } else { 77.into() };
                old.assign(call.shape(to).method(method).border(border).value(value))?;
                Ok(old)
            });
        }
    }
}

/// The maps have NaN, infinities, denormals and huge numbers among their places.
#[test]
fn wild_coordinates_match_on_each_kind_of_gpu() {
    let kinds = [(U8, Linear, Border::Reflect), (F32, Linear, Border::Constant), (U16, Cubic, Border::Wrap)];
    for (number, engine) in (0..).zip(profiles()) {
        for seed in (number..).take(cases(2) as usize) {
            check(engine, "remap", seed, |engine, rng| {
                let (dtype, method, border) = kinds[seed as usize % kinds.len()];
                let (a, [x, y]) =
                    (random(engine, rng, dtype, &[40, 50]), [(); 2].map(|()| random(engine, rng, F32, &[60, 71])));
                remap(&a, &x, &y).method(method).border(border).eval()
            });
        }
    }
}

/// Its four weights come out of one loop of software floats. Those of a place halfway are -3, 19, 19 and -3 over 32.
#[test]
fn a_cubic_warp_works_with_floats_in_software() -> Result<()> {
    let row = PORTABLE.upload(&[32u8, 64, 160, 96], [1, 4])?;
    for dtype in [U8, F32, F64] {
        let row = convert(&row, dtype).eval()?;
        let warped = warp_affine(&row, &[[[1.0, 0.0, -1.5], [0.0, 1.0, 0.0]]]).shape([1, 1]).method(Cubic).eval()?;
        assert_eq!(values::<f64>(convert(&warped, F64)), [121.0], "{dtype:?}");
    }
    Ok(())
}

/// Its first tap lies before the buffer, and the second is the buffer's first word.
#[test]
fn the_first_pixel_blends_with_the_border() -> Result<()> {
    for engine in [&*GPU, &PORTABLE] {
        let a = engine.upload(&[8f32, 1.0, 1.0, 1.0, 1.0, 1.0], [2, 3])?;
        assert_eq!(values::<f32>(warp_affine(&a, &[[[1.0, 0.0, 0.5], [0.0, 1.0, 0.5]]]))[0], 2.0);
    }
    Ok(())
}

/// All of its own elements have been shifted out.
#[test]
fn an_image_that_is_one_number_still_has_edges() -> Result<()> {
    for engine in engines() {
        let eights = shift(engine.zeros([1, 3], U8)?, 1, 3).low(8).high(8);
        assert_eq!(values::<u8>(warp_affine(eights.clone(), &[[[1.0, 0.0, 0.5], [0.0, 1.0, 0.0]]])), [4, 8, 8]);
        assert_eq!(values::<u8>(gaussian_blur(eights, [1, 3]).border(Border::Constant)), [6, 8, 6]);
    }
    Ok(())
}

#[test]
fn each_image_of_a_batch_takes_its_own_matrix() -> Result<()> {
    let rng = &mut Rng::with_seed(0);
    let (batch, matrices) = (random(&GPU, rng, U8, &[5, 30, 41, 3]), [(); 5].map(|()| random_affine(rng)));
    let (together, on_host) =
        (warp_affine(&batch, &matrices).eval()?, REFERENCE.upload_bytes(&batch.to_bytes()?, batch.shape(), U8)?);
    for (image, matrix) in matrices.into_iter().enumerate() {
        assert_same("a batch", &together.slice(s![image])?, &warp_affine(on_host.slice(s![image])?, &[matrix]).eval()?);
    }
    Ok(())
}

#[test]
fn a_warp_works_in_place() {
    check(&GPU, "in place", 0, |engine, rng| {
        let a = random(engine, rng, U8, &[130, 151, 3]);
        a.assign(warp_affine(&a, &[random_affine(rng)]).border(Border::Transparent).value(&a)).map(|()| a)
    });
}

#[test]
fn sources_past_the_binding_limit_match() {
    for (seed, &border) in (0..cases(6).into()).zip(BORDERS.iter().cycle()) {
        check(&TINY, &format!("{border:?}"), seed, |engine, rng| {
            let a = random(engine, rng, [U8, F32][seed as usize % 2], &[170, 190, 3 - seed as usize % 2 * 2]);
            let method = [Linear, Nearest, Cubic][seed as usize % 3];
            warp_affine(&a, &[random_affine(rng)]).shape([200, 117]).method(method).border(border).value(5).eval()
        });
    }
}

#[test]
fn a_map_over_indices_takes_no_memory() -> Result<()> {
    let engine = open(EngineOptions::new());
    let a = random(&engine, &mut Rng::with_seed(0), U8, &[40, 50, 3]);
    let places = Expr::from(convert(engine.indices([40, 50]), F32));
    let mirrored = Expr::from(remap(&a, 49 - places.slice(s![1]), places.slice(s![0])));
    assert_eq!(dispatches(&engine, || mirrored.eval()), 1);
    assert_same("a mirror", &mirrored.eval()?, &a.flip(&[1])?);
    Ok(())
}

#[test]
fn mistakes_are_named() -> Result<()> {
    let (a, same) = (REFERENCE.zeros([3, 6, 8, 1], U8)?, [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
    let map = REFERENCE.zeros([2, 4, 5], F32)?;
    assert_refused(warp_affine(&a, &[[[f64::NAN, 0.0, 0.0], same[1]]]), &["warp_affine", "matrix", "NaN"]);
    assert_refused(warp_affine(&a, &[same; 2]), &["batch of 3", "not 2"]);
    assert_refused(warp_affine(&a, &[same]).shape([4, 0]), &["result is empty", "0 wide"]);
    assert_refused(warp_affine(&a, &[same]).method(Lanczos4), &["lanczos4"]);
    assert_refused(warp_affine(&a, &[same]).value([1, 2]), &["list"]);
    assert_refused(remap(&a, &map, &map), &["batch of 3", "[2, 4, 5]"]);
    assert_refused(remap(&a, &map, map.slice(s![.., ..3])?), &["broadcast"]);
    Ok(())
}
