//! Colour spaces, video formats and compositing. Python's tests hold the reference against OpenCV and Pillow.

use fastrand::Rng;
use wgpix::{ColorSpace::*, DType::*, *};

use crate::support::*;

const FRAMES: [ColorSpace; 8] = [Nv12, Nv21, I420, Yv12, Yuyv, Uyvy, Yvyu, P010];

/// The shape of an image in a space.
fn shape_in(space: ColorSpace, batch: &[usize], height: usize, width: usize) -> Vec<usize> {
    let own = match space {
        Nv12 | Nv21 | I420 | Yv12 | P010 => vec![height / 2 * 3, width],
        BayerRggb | BayerGrbg | BayerBggr | BayerGbrg => vec![height, width],
        Yuyv | Uyvy | Yvyu => vec![height, width, 2],
        Gray => vec![height, width, 1],
        Rgba | Bgra => vec![height, width, 4],
        _ => vec![height, width, 3],
    };
    [batch, &own].concat()
}

/// Odd sides, or twice that for video.
fn sides(rng: &mut Rng, spaces: [ColorSpace; 2], scale: usize) -> [usize; 2] {
    let unit = if spaces.iter().any(|space| FRAMES.contains(space)) { 2 } else { 1 };
    [rng.usize(..8 * scale) | 1, rng.usize(..30 * scale) | 1].map(|side| side * unit)
}

/// Each recipe, and each way of storing a pixel.
#[rustfmt::skip]
const CONVERSIONS: [(ColorSpace, ColorSpace, DType); 26] = [
    (Bgr, Gray, U8), (Rgba, Gray, F32), (Gray, Bgr, U8), (Rgb, Bgra, U16), (Bgra, Rgb, F64), (Rgb, YCrCb, U16),
    (Yuv, Bgr, F32), (Xyz, Rgba, U8), (Bgr, Hsv, U8), (Hsv, Rgb, U8), (Rgb, Hls, U8), (Hls, Hsv, F32), (Bgr, Lab, U8),
    (Lab, Bgr, U8), (Rgb, Lab, F32), (Nv12, Rgb, U8), (I420, Bgra, U8), (Yvyu, Bgr, U8), (P010, Rgb, U16),
    (Nv21, Yv12, U8), (Rgb, Nv12, U8), (Bgra, I420, U8), (Bgr, Uyvy, U8), (Rgb, P010, U16), (BayerGbrg, Bgr, U8),
    (BayerRggb, Gray, U16),
];

#[test]
fn conversions_match_the_reference_on_odd_sizes_and_batches() {
    for (source, target, dtype) in CONVERSIONS {
        for seed in 0..cases(6).into() {
            check(&GPU, &format!("{source} to {target} in {dtype}"), seed, |engine, rng| {
                let [height, width] = sides(rng, [source, target], 2);
                let shape = shape_in(source, &[3][..seed as usize % 2], height, width);
                convert_color(random(engine, rng, dtype, &shape), source, target).eval()
            });
        }
    }
}

#[test]
fn conversions_match_between_views_and_when_split() {
    for (number, (source, target, dtype)) in (0..).zip(CONVERSIONS) {
        for (engine, scale) in [(&*GPU, 1), (&*TINY, 12)] {
            for seed in (0..cases(1).into()).map(|round: u64| 100 * round + number) {
                check(engine, &format!("{source} to {target} in {dtype}"), seed, |engine, rng| {
                    let [height, width] = sides(rng, [source, target], scale).map(|side| side + 10 * (scale - 1));
                    let (_, image) = random_view(engine, rng, dtype, &shape_in(source, &[], height, width));
                    let converted = Expr::from(convert_color(image, source, target));
                    let (parent, view) = random_view(engine, rng, dtype, converted.shape()?);
                    view.assign(converted).map(|()| parent)
                });
            }
        }
    }
}

/// A compiler may take such moves for a rotation of the word, and get that wrong.
#[test]
fn channels_change_places_within_a_word() -> Result<()> {
    let orders: [(DType, &[isize]); 5] =
        [(U16, &[2, 1, 0]), (U16, &[1, 0]), (I16, &[3, 2, 1]), (U8, &[2, 3, 0, 1]), (U8, &[1, 0, 3])];
    for (dtype, order) in orders {
        let image = GPU.upload(&(0..96u8).collect::<Vec<_>>(), [24, 4])?;
        let moved = take(convert(&image, dtype).eval()?, order, 1).eval()?;
        let expected: Vec<_> = (0..24).flat_map(|pixel| order.iter().map(move |&at| 4 * pixel + at as u8)).collect();
        assert_eq!(convert(&moved, U8).eval()?.to_bytes()?, expected, "{order:?} of {dtype}");
    }
    Ok(())
}

#[test]
fn pixels_are_stored_in_any_region_and_through_a_mask() {
    for (engine, rows) in [(&*GPU, 9), (&*TINY, 400)] {
        for seed in 0..cases(12).into() {
            check(engine, "a masked region", seed, |engine, rng| {
                let (height, width, left) = (rng.usize(rows / 2..rows), rng.usize(5..90), rng.usize(..20));
                let canvas = random(engine, rng, U8, &[height + 1, width + left, 3]);
                let hsv = convert_color(random(engine, rng, U8, &[height, width, 3]), Rgb, Hsv);
                canvas.slice(s![1.., left..])?.assign_where(random_mask(engine, rng, &[height, width]), hsv)?;
                Ok(canvas)
            });
        }
    }
    check(&GPU, "in place", 0, |engine, rng| {
        let image = random(engine, rng, U8, &[31, 45, 3]);
        image.assign(convert_color(&image, Bgr, YCrCb)).map(|()| image)
    });
}

#[test]
fn float_rules_match_on_every_kind_of_device() {
    for engine in [&*FAST_MATH, &*BASIC, &*PORTABLE] {
        for (source, target, dtype) in [(Hsv, Rgb, U8), (Rgb, Hls, U8), (Rgb, Hsv, F32)] {
            check(engine, &format!("{source} to {target} in {dtype}"), 0, |engine, rng| {
                convert_color(random(engine, rng, dtype, &[37, 53, 3]), source, target).eval()
            });
        }
    }
}

/// An effort of 256 takes all 2²⁴ colours.
#[test]
fn every_colour_matches_in_each_space_of_bytes() {
    let blues = cases(1).min(256);
    let bytes: Vec<_> = (0..blues << 16)
        .flat_map(|n| [n as u8, (n >> 8) as u8, (n >> 16).wrapping_add(n % 65536 * 7 % 255) as u8])
        .collect();
    let spaces = [Hsv, Hls, Lab, Xyz, YCrCb, Yuv].into_iter().flat_map(|space| [(Rgb, space), (space, Rgb)]);
    let both_ranges = |(source, target)| {
        let has_hue = [source, target].iter().any(|space| [Hsv, Hls].contains(space));
        [None, Some(ColorRange::Full)]
            .into_iter()
            .take(1 + usize::from(has_hue))
            .map(move |range| (source, target, range))
    };
    std::thread::scope(|scope| {
        for (source, target, range) in spaces.chain([(Rgb, Gray), (Rgb, Yuyv)]).flat_map(both_ranges) {
            let convert = move |image| {
                range.into_iter().fold(convert_color(image, source, target), |call, range| call.range(range))
            };
            let (case, shape, bytes) =
                (format!("{source} to {target}, {range:?}"), [256 * blues as usize, 256, 3], &bytes);
            scope.spawn(move || check(&GPU, &case, 0, |engine, _| convert(engine.upload(bytes, shape)?).eval()));
        }
        // Each block of a frame has one of the colours as its Y, U and V.
        scope.spawn(|| {
            check(&GPU, "video", 0, |engine, _| {
                let codes = engine.upload(&bytes, [256 * blues as usize, 256, 3])?;
                convert_color(take(&codes, &[0, 1, 0, 2], 2).reshape([256 * blues as usize, 512, 2]), Yuyv, Rgb).eval()
            })
        });
    });
}

#[test]
fn one_colour_has_its_known_codes() -> Result<()> {
    for engine in engines() {
        let image = engine.full([2, 2, 3], [200, 100, 50], U8)?;
        let cases = [
            (YCrCb, [124, 182, 86], [200, 100, 50]),
            (Yuv, [124, 92, 195], [200, 99, 51]),
            (Xyz, [127, 118, 63], [199, 101, 50]),
            (Hsv, [10, 191, 200], [200, 100, 50]),
            (Hls, [10, 125, 153], [200, 100, 50]),
            (Lab, [137, 164, 173], [200, 101, 51]),
        ];
        for (space, there, back) in cases {
            let converted = convert_color(&image, Rgb, space).eval()?;
            assert_eq!(converted.to_vec::<u8>()?[..3], there, "{space}");
            assert_eq!(values::<u8>(convert_color(&converted, space, Rgb))[..3], back, "{space}");
        }
        assert_eq!(values::<u8>(convert_color(&image, Rgb, Gray)), [124; 4]);
        assert_eq!(values::<u8>(convert_color(&image, Rgb, Nv21))[3..], [123, 175, 91]);
        assert_eq!(values::<u8>(convert_color(&image, Rgb, Nv12).matrix(ColorMatrix::Bt709))[3..], [117, 96, 174]);
        let deep = convert_color(&image, Rgb, P010).matrix(ColorMatrix::Bt2020).eval()?;
        assert_eq!(deep.to_vec::<u16>()?[3..], [488 << 6, 375 << 6, 695 << 6]);
        let back = convert_color(&deep | 63, P010, Rgb).matrix(ColorMatrix::Bt2020).dtype(U8);
        assert_eq!(values::<u8>(back)[..3], [200, 100, 50]);
    }
    Ok(())
}

#[test]
fn planes_with_a_pitch_equal_one_packed_frame() -> Result<()> {
    let image = random(&GPU, &mut Rng::with_seed(0), U8, &[18, 22, 3]);
    for (format, planes) in [(Nv12, &[Plane::Y, Plane::Uv][..]), (Yv12, &[Plane::Y, Plane::V, Plane::U])] {
        let pitched = |&plane: &Plane| {
            let value = Expr::from(convert_color(&image, Rgb, format).plane(plane));
            let mut shape = value.shape()?.to_vec();
            shape[1] += 10;
            let view = GPU.zeros(&shape, U8)?.slice(s![.., ..shape[1] - 10])?;
            view.assign(value).map(|()| view)
        };
        let decoded = match &planes.iter().map(pitched).collect::<Result<Vec<_>>>()?[..] {
            [y, uv] => convert_color((y, uv), format, Bgr),
            [y, v, u] => convert_color((y, v, u), format, Bgr),
            _ => unreachable!(),
        };
        assert_same(
            "planes",
            &decoded.eval()?,
            &convert_color(convert_color(&image, Rgb, format), format, Bgr).eval()?,
        );
    }
    Ok(())
}

#[test]
fn conversions_fuse_with_what_comes_before_and_after() -> Result<()> {
    let engine = open(EngineOptions::new());
    let (frame, image) = (engine.zeros([54, 64], U8)?, engine.zeros([36, 64, 3], U8)?);
    let jobs = [
        Expr::from(add_weighted(convert_color(&frame, Nv12, Rgb), 0.7, &image, 0.3, 0.0)),
        in_range(convert_color(&image, Bgr, Hsv), [35, 80, 80], [85, 255, 255]),
        in_range(convert_color(&frame, I420, Hsv), [35, 80, 80], [85, 255, 255]),
        convert_color(&image + 1, Rgb, I420).into(),
        convert_color(&image, Rgb, Nv12).matrix(ColorMatrix::Bt709).into(),
        Expr::from(convert(convert_color(&frame, Nv12, Rgb), F16).alpha(0.004)).permute(&[2, 0, 1]),
    ];
    for (number, job) in jobs.iter().enumerate() {
        assert_eq!(dispatches(&engine, || job.eval()), 1, "job {number}");
    }
    Ok(())
}

#[test]
fn compositing_and_transforms_match_the_reference() {
    for (engine, rows) in [(&*GPU, 9), (&*TINY, 300)] {
        for seed in 0..cases(3).into() {
            let case = |name, work: fn([Array; 3]) -> Expr| {
                check(engine, name, seed, |engine, rng| {
                    let (height, width) = (rng.usize(rows / 2..rows), rng.usize(60..90));
                    work([4, 4, 3].map(|channels| random(engine, rng, U8, &[height, width, channels]))).eval()
                });
            };
            case("over", |[a, b, _]| alpha_composite(a, b).into());
            case("atop", |[a, _, c]| alpha_composite(c, a).op(CompositeOp::Atop).premultiplied(true).into());
            case("Pillow's over", |[a, b, _]| alpha_composite(a, b).pillow(true).into());
            case("paste", |[a, _, c]| {
                alpha_blend(c, Expr::from(&a).slice(s![.., .., ..3]), Expr::from(&a).slice(s![.., .., 3]))
            });
            case("there and back", |[a, ..]| unpremultiply(premultiply(a)));
            case("sepia", |[.., c]| transform(c, &[[0.39, 0.77, 0.19], [0.35, 0.69, 0.17], [0.27, 0.53, 0.13]]));
            case("five of four", |[a, ..]| transform(a, &[[0.5, 0.1, -0.2, 0.3, 9.0]; 5]));
        }
    }
}

#[test]
fn a_refusal_names_what_was_given_and_what_is_needed() -> Result<()> {
    let zeros = |shape: &[usize], dtype| REFERENCE.zeros(shape, dtype).unwrap();
    let rgb = zeros(&[4, 6, 3], U8);
    assert_refused(convert_color(zeros(&[4, 6], U8), Bgr, Gray), &["bgr", "3 or 4 channels", "[4, 6] has 1"]);
    assert_refused(convert_color(&rgb, Rgba, Rgb), &["4 channels", "has 3"]);
    assert_refused(convert_color(zeros(&[4, 6, 3], U16), Rgb, Hsv), &["hsv", "u8 or f32, not u16"]);
    assert_refused(convert_color(zeros(&[5, 6, 3], U8), Rgb, Nv12), &["even height and width", "5 high"]);
    assert_refused(convert_color(zeros(&[4, 5, 2], U8), Yuyv, Rgb), &["even width", "5 wide"]);
    assert_refused(convert_color(zeros(&[7, 6], U8), Nv12, Rgb), &["3H/2", "[7, 6]"]);
    assert_refused(convert_color(zeros(&[6, 6], U8), P010, Rgb), &["u16, not u8"]);
    assert_refused(convert_color((zeros(&[4, 6], U8), zeros(&[2, 3], U8)), Nv12, Rgb), &["[2, 3, 2]", "not [2, 3]"]);
    assert_refused(convert_color((&rgb, &rgb), Rgb, Gray), &["one array, not 2"]);
    assert_refused(
        convert_color(&rgb, Rgb, Lab).matrix(ColorMatrix::Bt709),
        &["`matrix` does not apply from rgb to lab"],
    );
    assert_refused(convert_color(&rgb, Gray, Rgb), &["1 channel,", "has 3"]);
    assert_refused(convert_color(&rgb, Rgb, Nv12).bits(10), &["not 10 in u8"]);
    assert_refused(convert_color(&rgb, Rgb, BayerRggb), &["only be the source"]);
    assert_refused(transform(&rgb, &[[1.0, 2.0]]), &["3 channels", "[2]"]);
    assert_refused(alpha_composite(&rgb, &rgb), &["overlay", "4 channels"]);
    assert_refused(alpha_blend(&rgb, &rgb, 0.5), &["0 to 255", "0.5"]);
    for (source, target, dtype) in CONVERSIONS {
        for (batch, height) in [(0, 4), (1, 0)] {
            assert!(
                convert_color(GPU.zeros(shape_in(source, &[batch], height, 4), dtype)?, source, target)
                    .eval()?
                    .is_empty()
            );
        }
    }
    Ok(())
}
