//! Resizes, crops, borders and pyramids against the reference. Python's tests hold that against OpenCV and Pillow.

use fastrand::Rng;
use wgpix::{DType::*, Interpolation::*, *};

use crate::support::*;

const ROW: [u8; 5] = [0, 100, 255, 7, 50];
const METHODS: [Interpolation; 7] = [Nearest, Linear, Cubic, Area, Lanczos4, LinearExact, NearestExact];

#[test]
fn known_answers() -> Result<()> {
    let cases: [(Interpolation, bool, [u8; 3], [u8; 8]); 5] = [
        (Linear, false, [33, 255, 36], [0, 44, 110, 207, 178, 23, 31, 50]),
        (Cubic, false, [23, 255, 23], [0, 31, 112, 242, 197, 18, 12, 54]),
        (Lanczos4, false, [8, 255, 11], [0, 14, 115, 251, 195, 18, 0, 64]),
        (Area, false, [40, 174, 33], [0, 40, 100, 224, 205, 7, 33, 50]),
        (Cubic, true, [44, 173, 29], [0, 32, 109, 234, 197, 15, 21, 53]),
    ];
    for engine in engines() {
        let row = engine.upload(&ROW, [1, 5])?;
        for (method, antialias, three, eight) in cases {
            let to = |width| values::<u8>(resize(&row, [1, width]).method(method).antialias(antialias));
            assert_eq!((to(3), to(8)), (three.into(), eight.into()), "{method:?}");
        }
        assert_eq!(values::<u8>(pyr_down(&row)), [82, 126, 54]);
        let two_rows = engine.upload(&[0u8, 100, 255, 7, 50, 201], [2, 3])?;
        assert_eq!(values::<u8>(resize(&two_rows, [3, 5]))[5..10], [4, 32, 75, 167, 228]);
        let reflected = pad(engine.upload(&[1u8, 2, 3], [3])?, &[(5, 1)]).border(Border::Reflect101);
        assert_eq!(values::<u8>(reflected), [2, 1, 2, 3, 2, 1, 2, 3, 2]);
    }
    Ok(())
}

#[test]
fn every_method_matches_from_one_pixel_up() {
    for (number, (method, dtype)) in (0..).zip(METHODS.into_iter().flat_map(|own| [U8, I16, F32].map(|ty| (own, ty)))) {
        for seed in (0..cases(4).into()).map(|round: u64| 100 * round + number) {
            check(&GPU, &format!("{method:?} of {dtype}"), seed, |engine, rng| {
                let channels = [3, 1, 4, 2, 5][(number + seed / 400) as usize % 5];
                let ([height, width], to) = (random_sides(rng), random_sides(rng));
                resize(random(engine, rng, dtype, &[height, width, channels]), to).method(method).eval()
            });
        }
    }
}

#[test]
fn whole_ratios_match_with_their_cut_blocks() {
    for seed in 0..cases(10).into() {
        check(&GPU, "area", seed, |engine, rng| {
            let (dtype, ratio) =
                ([U8, F32, U16][seed as usize % 3], pick(rng, &[[2, 2], [2, 2], [3, 2], [5, 4], [17, 16]]));
            let shape =
                [ratio[0] * 5 + rng.usize(..2) * (ratio[0] - 1), ratio[1] * 7 + rng.usize(..2) * (ratio[1] - 1), 3];
            resize(random(engine, rng, dtype, &shape), None)
                .scale(ratio.map(|own| 1.0 / own as f64))
                .method(Area)
                .eval()
        });
    }
}

#[test]
fn antialiased_resizes_match() {
    for seed in 0..cases(10).into() {
        check(&GPU, "Pillow", seed, |engine, rng| {
            let (dtype, channels) = [(U8, 3), (U8, 4), (U8, 1), (F16, 2), (U8, 3)][seed as usize % 5];
            let ([height, width], to) = (random_sides(rng), random_sides(rng));
            let call = resize(random(engine, rng, dtype, &[2, height, width, channels]), to).antialias(true);
            call.method(pick(rng, &[Linear, Cubic, Area, Lanczos3])).alpha(channels == 4).eval()
        });
    }
}

/// Such a pixel has more taps than one kernel takes, and than a software driver lets one loop over.
#[test]
fn a_long_side_shrinks_to_almost_nothing() {
    for (shape, to, antialias) in [([3, 70_001], [2, 3], false), ([2500, 3], [1, 3], true), ([90, 70], [1, 2], false)] {
        check(&GPU, "many taps", 0, |engine, rng| {
            resize(random(engine, rng, U8, &shape), to).method(Area).antialias(antialias).eval()
        });
    }
}

#[test]
fn other_kinds_of_gpu_match() {
    for (seed, engine) in (0..).zip(&profiles()[1..]) {
        for (dtype, method) in [(F32, Linear), (U8, Cubic), (U16, Area)] {
            check(engine, &format!("{method:?} of {dtype}"), seed, |engine, rng| {
                resize(random(engine, rng, dtype, &[23, 31, 3]), [17, 14]).method(method).eval()
            });
        }
    }
}

#[test]
fn views_planes_and_regions_match_and_nothing_else_changes() {
    for seed in 0..cases(12).into() {
        check(&GPU, "views", seed, |engine, rng| {
            let (dtype, [height, width], to) = (pick(rng, &[U8, U8, U16, F16]), random_sides(rng), random_sides(rng));
            let (axes, shape, result) = match seed % 3 {
                0 => ([1, 2], [3, height, width], [3, to[0], to[1]]),
                1 => ([2, 0], [width, 2, height], [to[1], 2, to[0]]),
                _ => ([0, 1], [height, width, 3], [to[0], to[1], 3]),
            };
            let resized = resize(random_view(engine, rng, dtype, &shape).1, to).axes(axes);
            let (parent, view) = random_view(engine, rng, dtype, &result);
            if rng.bool() {
                view.assign(resized)?
            } else {
                view.assign_where(random_mask(engine, rng, &result[..2]), resized)?
            }
            Ok(parent)
        });
    }
}

/// Rows that start and end within words, beside bytes that other invocations write at the same time.
#[test]
fn large_odd_results_match() {
    for (seed, channels) in [(0, 3), (1, 1)] {
        check(&GPU, "odd", seed, |engine, rng| {
            let a = random(engine, rng, U8, &[61, 415, channels]);
            resize(&a, [cases(97) as usize, 1033]).eval()
        });
    }
}

#[test]
fn sources_past_the_binding_limit_match() {
    for seed in 0..cases(6).into() {
        check(&TINY, "tiles", seed, |engine, rng| {
            let shape: &[usize] = if seed % 2 == 0 { &[210, 230, 3] } else { &[3, 40, 150, 6] };
            let (a, to) = (random(engine, rng, U8, shape), [rng.usize(3..150), rng.usize(3..150)]);
            match seed % 6 {
                0 | 1 => resize(&a, to).eval(),
                2 => resize(&a, to).method(Lanczos3).antialias(true).eval(),
                3 => crop_resize(&a, &[[0, 0, 150, 40], [70, 3, 99, 30]], [20, 30]).image(&[2, 0]).eval(),
                4 => resize(&a, [5, 4]).method(Area).eval(),
                _ => pad(&a, &[(0, 0), (50, 3), (2, 160), (0, 0)]).border(Border::Wrap).eval(),
            }
        });
    }
}

#[test]
fn pyramids_and_borders_match() {
    let borders = [Border::Replicate, Border::Reflect, Border::Reflect101, Border::Wrap];
    for seed in 0..cases(12).into() {
        check(&GPU, "pyramids", seed, |engine, rng| {
            let ([height, width], border) = (random_sides(rng), pick(rng, &borders));
            let a = random(engine, rng, [U8, F32, I16, F64][seed as usize / 3 % 4], &[height, width, 3]);
            match seed % 3 {
                0 => pyr_down(&a).border(border).eval(),
                1 => pyr_up(&a).shape([2 * height + 1, 2 * width - rng.usize(..2)]).eval(),
                _ => pad(&a, &[(rng.usize(..90), 1), (2, rng.usize(..90)), (0, rng.usize(..2))]).border(border).eval(),
            }
        });
    }
}

/// Boxes of any size, and some at whole ratios to a result, which have rules of their own.
fn boxes(rng: &mut Rng, sides: [usize; 2], to: [usize; 2]) -> Vec<[i32; 4]> {
    let whole = (1..4).map(|ratio| [1, 2, 1 + ratio * to[1] as i32, 2 + ratio * to[0] as i32]);
    (0..5).map(|_| random_box(rng, sides)).chain(whole).collect()
}

#[test]
fn each_crop_equals_a_resized_slice() -> Result<()> {
    let kinds = [(U8, Linear, false), (U8, Area, false), (U8, Cubic, true), (U16, Linear, false), (F32, Area, false)];
    for (seed, &(dtype, method, antialias)) in (0..cases(5).into()).zip(kinds.iter().cycle()) {
        let (rng, to) = (&mut Rng::with_seed(seed), [6, 8]);
        let (bytes, boxes) = (noise(rng, dtype, 2 * 60 * 45 * 3), boxes(rng, [60, 45], to));
        let images: Vec<_> = boxes.iter().map(|_| rng.isize(-2..2)).collect();
        let [a, on_host] = [&GPU, &REFERENCE].map(|engine| engine.upload_bytes(&bytes, [2, 60, 45, 3], dtype).unwrap());
        let crops = crop_resize(&a, &boxes, to).image(&images).method(method).antialias(antialias).eval()?;
        for (number, (&[x0, y0, x1, y1], &image)) in boxes.iter().zip(&images).enumerate() {
            let expected = resize(on_host.slice(s![image, y0..y1, x0..x1])?, to).method(method).antialias(antialias);
            assert_same(&format!("{method:?} of {dtype}, box {number}"), &crops.slice(s![number])?, &expected.eval()?);
        }
    }
    Ok(())
}

#[test]
fn boxes_on_the_device_are_clipped_and_equal_the_hosts() -> Result<()> {
    for engine in engines() {
        for seed in 0..cases(4).into() {
            let rng = &mut Rng::with_seed(seed);
            let (a, to) = (random(engine, rng, U8, &[2, 70, 90, 3]), [rng.usize(5..20), rng.usize(5..20)]);
            let inside = [boxes(rng, [70, 90], to), vec![[0, 0, 90, 70], [80, 0, 90, 9]]].concat();
            let mut given = [inside.as_flattened(), &[5, 5, 5, 9], &[95, 0, 99, 9], &[9, 9, 2, 2]].concat();
            given[32..40].copy_from_slice(&[i32::MIN, -1, i32::MAX, 71, 80, -7, 200, 9]);
            let images = engine.upload(&[7; 13], [13])?;
            let crops = crop_resize_by(&a, engine.upload(&given, [13, 4])?, to).image_by(&images).eval()?;
            assert_same("clipped", &crops.slice(s![..10])?, &crop_resize(&a, &inside, to).image(&[1; 10]).eval()?);
            assert!(values::<u8>(crops.slice(s![10..])?).iter().all(|&value| value == 0));
        }
    }
    Ok(())
}

fn models_input(frames: &Array, sides: [usize; 2], store: impl Fn(Expr) -> Expr) -> Expr {
    let rgb = store(convert_color(frames, ColorSpace::Nv12, ColorSpace::Bgr).into());
    let boxed = store(letterbox(rgb, sides).value([114, 0, 255]).into()).flip(&[3]);
    Expr::from(convert((convert(boxed, F32) - [123.7, 116.3, 103.5]) / [58.4, 57.1, 57.4], F16)).permute(&[0, 3, 1, 2])
}

#[test]
fn a_frame_becomes_a_models_input_in_one_dispatch_with_the_bytes_of_its_steps() -> Result<()> {
    let (engine, rng) = (open(EngineOptions::new()), &mut Rng::with_seed(0));
    for (shape, sides) in [([2, 54, 64], [32, 32]), ([2, 90, 38], [41, 47])] {
        let frames = random(&engine, rng, U8, &shape);
        let fused = models_input(&frames, sides, |value| value);
        assert_eq!(dispatches(&engine, || fused.eval()), 1);
        let on_host = REFERENCE.upload_bytes(&frames.to_bytes()?, shape, U8)?;
        assert_same(
            "fused",
            &fused.eval()?,
            &models_input(&on_host, sides, |value| value.eval().unwrap().into()).eval()?,
        );
    }
    Ok(())
}

#[test]
fn many_boxes_and_a_masked_region_each_take_one_dispatch() -> Result<()> {
    let (engine, rng) = (open(EngineOptions::new()), &mut Rng::with_seed(0));
    let (a, mask) = (random(&engine, rng, U8, &[70, 90, 3]), random_mask(&engine, rng, &[20, 31]));
    let (boxes, canvas) = (boxes(rng, [70, 90], [8, 12]), engine.zeros([50, 50, 3], U8)?);
    let on_device = engine.upload(boxes.as_flattened(), [boxes.len(), 4])?;
    assert_eq!(dispatches(&engine, || crop_resize(&a, &boxes, [8, 12]).eval()), 1);
    assert_eq!(dispatches(&engine, || crop_resize(&a, &boxes, [8, 12]).antialias(true).eval()), 1);
    assert_eq!(dispatches(&engine, || crop_resize_by(&a, &on_device, [8, 12]).eval()), 1);
    assert_eq!(dispatches(&engine, || canvas.slice(s![3..23, 5..36])?.assign_where(&mask, resize(&a, [20, 31]))), 1);
    Ok(())
}

#[test]
fn a_steady_loop_uploads_nothing_and_a_new_size_compiles_nothing() -> Result<()> {
    let engine = open(EngineOptions::new());
    let (a, other) = (engine.zeros([70, 90, 3], U8)?, engine.zeros([9, 301, 3], U8)?);
    let work = |a: &Array, to, turn: f64| {
        resize(a, to).eval()?;
        warp_affine(a, &[[[turn.cos(), turn.sin(), 3.0], [-turn.sin(), turn.cos(), 0.0]]]).shape(to).eval()
    };
    work(&a, [40, 48], 0.3)?;
    let before = engine.stats();
    work(&a, [40, 48], std::f64::consts::FRAC_PI_2)?;
    assert_eq!(engine.stats().uploaded_bytes, before.uploaded_bytes);
    work(&other, [7, 500], 0.0)?;
    assert_eq!(engine.stats().pipelines_compiled, before.pipelines_compiled);
    Ok(())
}

#[test]
fn mistakes_are_named() -> Result<()> {
    let (a, batch) = (REFERENCE.zeros([6, 8, 3], U8)?, REFERENCE.zeros([2, 6, 8, 3], U8)?);
    let on_device = REFERENCE.zeros([2, 4], I32)?;
    assert_refused(resize(&a, [0, 4]), &["resize", "result is empty", "0 high"]);
    assert_refused(resize(&a, None).scale([0.01, 1.0]), &["result is empty"]);
    assert_refused(resize(&a, None).scale([f64::NAN, 1.0]), &["scale", "NaN"]);
    assert_refused(resize(&a, None), &["shape or a scale"]);
    assert_refused(resize(&a, [usize::MAX, 1]), &["limit of a side"]);
    assert_refused(resize(a.slice(s![..0])?, [4, 4]), &["image is empty"]);
    assert_refused(resize(convert(&a, I32), [4, 4]), &["linear", "i32"]);
    assert_refused(resize(&a, [4, 4]).method(Lanczos3), &["lanczos3", "antialias"]);
    assert_refused(resize(&a, [4, 4]).antialias(true).alpha(true), &["alpha", "2 or 4", "3"]);
    assert_refused(
        crop_resize(&a, &[[0, 0, 2, 2], [1, 1, 9, 4]], [4, 4]),
        &["box 1", "[1, 1, 9, 4]", "outside", "8 wide"],
    );
    assert_refused(crop_resize(&a, &[[3, 0, 3, 2]], [4, 4]), &["box 0", "empty"]);
    assert_refused(crop_resize(&batch, &[[0, 0, 2, 2]], [4, 4]), &["batch of 2", "image"]);
    assert_refused(crop_resize(&batch, &[[0, 0, 2, 2]], [4, 4]).image(&[2]), &["index 2"]);
    assert_refused(crop_resize_by(&a, &on_device, [4, 4]).method(Cubic), &["linear u8", "cubic"]);
    assert_refused(crop_resize_by(&a, &on_device, [4, 1 << 21]), &["8388608"]);
    assert_refused(pyr_down(&a).border(Border::Constant), &["border", "constant"]);
    assert_refused(pyr_up(&a).shape([12, 20]), &["[12, 20]", "twice"]);
    assert_refused(pad(a.slice(s![..0])?, &[(1, 1)]).border(Border::Wrap), &["nothing to repeat"]);
    assert_eq!(resize(batch.slice(s![..0])?, [4, 5]).eval()?.shape(), [0, 4, 5, 3]);
    assert_eq!(crop_resize(&a, &[], [4, 5]).eval()?.shape(), [0, 4, 5, 3]);
    Ok(())
}
