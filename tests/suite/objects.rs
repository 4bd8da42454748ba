//! Edges, components, distances and moments. `python/tests/test_objects.py` holds the reference against OpenCV.

use fastrand::Rng;
use wgpix::*;

use crate::support::*;

const UHD: [usize; 2] = [2160, 3840];

fn picture(engine: &Engine, [height, width]: [usize; 2], mut pixel: impl FnMut(usize, usize) -> u8) -> Array {
    let pixels: Vec<_> = (0..height * width).map(|place| pixel(place / width, place % width)).collect();
    engine.upload(&pixels, [height, width]).unwrap()
}

/// One path that winds inwards, a pixel from itself.
fn spiral([height, width]: [usize; 2], y: usize, x: usize) -> bool {
    let depth = y.min(x).min(height - 1 - y).min(width - 1 - x);
    depth.is_multiple_of(2) != (y == x + 1 && x == depth)
}

/// One path along every other row.
fn snake([_, width]: [usize; 2], y: usize, x: usize) -> bool {
    y.is_multiple_of(2) || x == if y % 4 == 1 { width - 1 } else { 0 }
}

/// A batch of masks in any view: of specks, of blobs, or of next to nothing or everything.
fn masks(engine: &Engine, rng: &mut Rng, shape: [usize; 3]) -> Result<Array> {
    let (density, grain) = (pick(rng, &[0.002, 0.2, 0.41, 0.5, 0.59, 0.8, 0.998]), pick(rng, &[1, 1, 3, 20]));
    let (seed, [images, height, width], shift) = (rng.u64(..), shape, rng.usize(..4));
    let pixel = |place: usize| {
        let own = &mut Rng::with_seed(seed ^ (place / width / grain * width + place % width / grain) as u64);
        if own.f64() < density { own.u8(1..) } else { 0 }
    };
    let all = engine.upload(
        &(0..images * height * width + shift).map(pixel).collect::<Vec<_>>(),
        [images * height * width + shift],
    )?;
    let packed = all.slice(s![shift as isize..])?.reshape([images, height, width, 1])?;
    if rng.u8(..4) == 0 { packed.flip(&[2]) } else { Ok(packed) }
}

fn small_shape(rng: &mut Rng) -> [usize; 3] {
    let [height, width] = [(); 2].map(|()| 200f64.powf(rng.f64()) as usize);
    [pick(rng, &[1, 1, 2, 30_000usize.div_ceil(height * width).min(700)]), height, width]
}

/// Each has several blocks of the forest, under a tiny limit.
const LARGE_SHAPES: [[usize; 3]; 4] = [[1, 391, 703], [3, 1201, 70], [900, 9, 33], [1, 3000, 3]];

fn as_array(engine: &Engine, moments: &[Moments]) -> Result<Array> {
    let values: Vec<_> =
        moments.iter().flat_map(|m| [m.m00, m.m10, m.m01, m.m20, m.m11, m.m02, m.m30, m.m21, m.m12, m.m03]).collect();
    engine.upload(&values, [values.len()])
}

/// Holds all that takes a mask against the reference.
fn check_masks(engine: &Engine, seed: u64, shape: [usize; 3]) {
    let named = |name: &str| format!("{name} of {shape:?}");
    for (connectivity, raster_order) in [(8, false), (8, true), (4, false)] {
        check(engine, &named(&format!("{connectivity}-connected labels")), seed, |engine, rng| {
            let call = connected_components(masks(engine, rng, shape)?).connectivity(connectivity);
            let Components { labels, count, .. } = call.raster_order(raster_order).eval()?;
            concatenate([labels.reshape([labels.len()])?, count], 0).eval()
        });
    }
    check(engine, &named("stats"), seed, |engine, rng| {
        component_stats(connected_components(masks(engine, rng, shape)?).connectivity(4).eval()?.labels).eval()
    });
    check(engine, &named("distances"), seed, |engine, rng| distance_transform(masks(engine, rng, shape)?).eval());
    check(engine, &named("moments"), seed, |engine, rng| {
        as_array(engine, &moments(masks(engine, rng, shape)?).each()?)
    });
}

#[test]
fn small_masks_match_the_reference() {
    (0..cases(40)).map(u64::from).for_each(|seed| check_masks(&GPU, seed, small_shape(&mut Rng::with_seed(seed))));
}

#[test]
fn masks_past_the_binding_limit_have_no_seams() {
    for seed in 0..cases(8) as usize {
        check_masks(&TINY, seed as u64, LARGE_SHAPES[seed % LARGE_SHAPES.len()]);
    }
}

#[test]
fn distances_and_centroids_are_the_same_in_software_floats() {
    check_masks(&PORTABLE, 3, [2, 70, 131]);
}

#[test]
fn edges_match_the_reference() {
    let variants = [(3, false, 1), (3, true, 3), (5, false, 2), (7, true, 1)];
    for seed in 0..cases(16) as usize {
        let (size, l2, channels) = variants[seed % variants.len()];
        // Most of the time goes into compiling, so the sizes keep to two kinds.
        let (engine, shape) = match seed % 8 {
            0 => (&*TINY, [1, 391, 703]),
            _ => (&*GPU, [2 + seed % 3, 9 + seed * 7 % 60, 37 + seed * 12 % 96]),
        };
        check(engine, &format!("edges of {shape:?}, size {size}"), seed as u64, |engine, rng| {
            let image = random(engine, rng, DType::U8, &[shape[0], shape[1], shape[2], channels]);
            let gain = [100.0, 1200.0, 14_000.0][size / 2 - 1];
            canny(image, gain * 2.0 * rng.f64(), gain * (4.0 + 4.0 * rng.f64())).size(size).l2(l2).eval()
        });
    }
}

#[test]
fn the_worst_inputs_are_labelled_at_4k_and_alike_in_every_run() -> Result<()> {
    let rng = &mut Rng::with_seed(1);
    let mut noise = |density: f64| picture(&CPUS[0], UHD, |_, _| (rng.f64() < density).into());
    let drawn = |is_set: &dyn Fn(usize, usize) -> bool| picture(&CPUS[0], UHD, |y, x| is_set(y, x).into());
    // Each with its count of labels for 8 neighbours and for 4, where that is known.
    let inputs = [
        ("spiral", drawn(&|y, x| spiral(UHD, y, x)), Some([2, 2])),
        ("snake", drawn(&|y, x| snake(UHD, y, x)), Some([2, 2])),
        ("checkerboard", drawn(&|y, x| (x + y) % 2 == 0), Some([2, 1 + 2160 * 1920])),
        ("empty", drawn(&|_, _| false), Some([1, 1])),
        ("full", drawn(&|_, _| true), Some([2, 2])),
        ("noise at the threshold of 8", noise(0.407), None),
        ("noise at the threshold of 4", noise(0.593), None),
    ];
    for (name, host, counts) in inputs {
        let mask = GPU.upload(&host.to_vec::<u8>()?, UHD)?;
        for (number, connectivity) in [8, 4].into_iter().enumerate() {
            let labelled = |mask| connected_components(mask).connectivity(connectivity).eval();
            let expected = labelled(&host)?;
            counts.inspect(|own| assert_eq!(expected.count.to_vec::<i32>().unwrap(), [own[number]], "{name}"));
            let labels = GPU.upload(&expected.labels.to_vec::<i32>()?, UHD)?;
            for run in 0..cases(1) {
                let got = labelled(&mask)?;
                assert_same(name, &got.count, &expected.count);
                assert_eq!(values::<u32>(count_nonzero(not_equal(&got.labels, &labels))), [0], "{name}, run {run}");
            }
        }
    }
    Ok(())
}

#[test]
fn one_strong_pixel_keeps_a_weak_edge_through_all_of_4k() -> Result<()> {
    const THICK: usize = 4;
    // A path that met the image's border would have its edge cut there.
    let coarse = UHD.map(|side| side / THICK - 2);
    for path in [spiral, snake] {
        let pixel = |y: usize, x: usize| match [y, x].map(|own| (own / THICK).wrapping_sub(1)) {
            _ if (y, x) == (2 * THICK - 1, 99) => 255,
            [y, x] => 20 * u8::from(y < coarse[0] && x < coarse[1] && path(coarse, y, x)),
        };
        let [image, host] = [&*GPU, &CPUS[0]].map(|engine| picture(engine, UHD, pixel));
        let expected = canny(&host, 50.0, 200.0).eval()?;
        assert!(values::<u32>(count_nonzero(expected.slice(s![1000..1100])?))[0] > 20_000);
        assert_eq!(values::<u32>(count_nonzero(canny(&host, 50.0, 2000.0))), [0]);
        (0..cases(1)).for_each(|_| assert_same("the edges", &canny(&image, 50.0, 200.0).eval().unwrap(), &expected));
    }
    Ok(())
}

#[test]
fn components_are_numbered_by_blocks_unless_by_pixels() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[0f32, 0.0, 0.0, -1.0, f32::NAN, 0.0, -0.0, 0.0], [2, 4])?;
        let labels = |call: builder::ConnectedComponents| call.eval()?.labels.to_vec::<i32>();
        assert_eq!(labels(connected_components(&a))?, [0, 0, 0, 2, 1, 0, 0, 0]);
        assert_eq!(labels(connected_components(&a).raster_order(true))?, [0, 0, 0, 1, 2, 0, 0, 0]);
        assert_eq!(labels(connected_components(&a).connectivity(4))?, [0, 0, 0, 1, 2, 0, 0, 0]);
        assert_eq!(labels(connected_components(&a).axes([1, 0]))?, [0, 0, 0, 2, 1, 0, 0, 0]);
    }
    Ok(())
}

#[test]
fn a_batch_has_a_count_for_each_image_and_padded_tables() -> Result<()> {
    for engine in engines() {
        let found = connected_components(engine.upload(&[1u8, 0, 1, 1, 1, 1], [2, 1, 3])?).axes([1, 2]).eval()?;
        assert_eq!(found.count.to_vec::<i32>()?, [3, 2]);
        let stats = || component_stats(&found.labels).axes([1, 2]);
        let (table, none) = (stats().eval()?, [-1.0, i32::MAX.into(), 0.0, 0.0, 0.0, f64::NAN, f64::NAN]);
        let rows = [
            [1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0],
            [0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0],
            [2.0, 0.0, 1.0, 1.0, 1.0, 2.0, 0.0],
            none,
            [0.0, 0.0, 3.0, 1.0, 3.0, 1.0, 0.0],
            none,
        ];
        assert_same("the table", &table, &engine.upload(rows.as_flattened(), [2, 3, 7])?);
        assert_same("without a wait", &pollster::block_on(stats().count(2).eval_async())?, &table.slice(s![.., ..2])?);
    }
    Ok(())
}

#[test]
fn sums_of_coordinates_carry_into_a_second_word() -> Result<()> {
    for engine in [&*GPU, &CPUS[0]] {
        let table = component_stats(engine.full(UHD, 1, DType::I32)?).eval()?.to_vec::<f64>()?;
        assert_eq!(table[7..], [0.0, 0.0, 3840.0, 2160.0, 3840.0 * 2160.0, 1919.5, 1079.5]);
    }
    Ok(())
}

#[test]
fn far_distances_are_exact_up_to_their_cap() -> Result<()> {
    let cases: [([usize; 2], &[[usize; 2]]); 5] = [
        ([140_000, 2], &[[3, 0], [139_990, 1]]),
        ([2, 600_000], &[[0, 3], [1, 139_990], [0, 599_000]]),
        ([1100, 5000], &[[1099, 0], [0, 4999]]),
        ([4200, 70], &[[2100, 69]]),
        ([50, 70], &[]),
    ];
    for (sides, zeros) in cases {
        let distance = |place: usize| {
            let square =
                |&[y, x]: &[usize; 2]| y.abs_diff(place / sides[1]).pow(2) + x.abs_diff(place % sides[1]).pow(2);
            (zeros.iter().map(square).fold(1 << 32, usize::min) as f32).sqrt()
        };
        let expected = REFERENCE.upload(&(0..sides[0] * sides[1]).map(distance).collect::<Vec<_>>(), sides)?;
        for engine in [&*GPU, &CPUS[0]] {
            let mask = picture(engine, sides, |y, x| (!zeros.contains(&[y, x])).into());
            assert_same(&format!("{sides:?}"), &distance_transform(mask).eval()?, &expected);
        }
    }
    Ok(())
}

#[test]
fn moments_of_integers_are_rounded_once() -> Result<()> {
    let sides = [70, 9000];
    for (dtype, value) in [(DType::U8, 255i128), (DType::I16, -32767), (DType::U32, u32::MAX.into())] {
        let sum = |p: u32, q: u32| {
            let [rows, columns] = [(sides[0], q), (sides[1], p)]
                .map(|(len, power)| (0..len as i128).map(|at| at.pow(power)).sum::<i128>());
            (value * rows * columns) as f64
        };
        for engine in engines() {
            let m = moments(engine.full(sides, value as f64, dtype)?).get()?;
            assert_eq!([m.m00, m.m30, m.m21, m.m12, m.m03], [sum(0, 0), sum(3, 0), sum(2, 1), sum(1, 2), sum(0, 3)]);
        }
    }
    Ok(())
}

#[test]
fn moments_of_other_types_match_the_reference() {
    for dtype in [DType::I8, DType::U16, DType::I32, DType::F32] {
        check(&GPU, &format!("moments of {dtype}"), 1, |engine, rng| {
            let stack = random_view(engine, rng, dtype, &[2, 70, 530]).1;
            let finite = if dtype.is_float() {
                convert(convert(stack, DType::I16), dtype).alpha(0.1).into()
            } else {
                Expr::from(stack)
            };
            as_array(engine, &moments(finite).axes([1, 2]).each()?)
        });
    }
}

#[test]
fn empty_images_have_only_a_background() -> Result<()> {
    for engine in engines() {
        let a = engine.zeros([2, 0, 5, 1], DType::U8)?;
        let found = connected_components(&a).eval()?;
        assert_eq!((found.labels.shape(), found.count.to_vec::<i32>()?), (a.shape(), vec![1, 1]));
        assert_eq!(component_stats(&found.labels).eval()?.slice(s![.., .., 4])?.to_vec::<f64>()?, [0.0, 0.0]);
        assert_eq!(
            (distance_transform(&a).eval()?.shape(), canny(&a, 1.0, 2.0).eval()?.shape()),
            (a.shape(), a.shape())
        );
        assert_eq!(moments(&a).each()?.iter().map(|own| own.nu03).collect::<Vec<_>>(), [0.0, 0.0]);
        assert!(moments(engine.zeros([0, 4, 5, 1], DType::F32)?).each()?.is_empty());
    }
    Ok(())
}

#[test]
fn results_can_replace_their_images() {
    check(&GPU, "in place", 1, |engine, rng| {
        let (whole, view) = random_view(engine, rng, DType::U8, &[40, 50]);
        view.assign(canny(&view, 300.0, 900.0))?;
        view.assign(convert(distance_transform(!&view), DType::U8))?;
        Ok(whole)
    });
}

#[test]
fn mistakes_are_named() -> Result<()> {
    fn refuses<T: std::fmt::Debug>(result: Result<T>, words: &str) {
        assert!(result.as_ref().is_err_and(|error| error.to_string().contains(words)), "{result:?} lacks {words:?}");
    }
    let (colour, floats) = (GPU.zeros([4, 5, 3], DType::U8)?, GPU.zeros([4, 5], DType::F32)?);
    refuses(canny(&floats, 1.0, 2.0).eval(), "must be u8");
    refuses(canny(&colour, 1.0, 2.0).size(4).eval(), "3, 5 or 7");
    refuses(canny(&colour, f64::NAN, 2.0).eval(), "NaN");
    refuses(connected_components(&colour).eval(), "one channel");
    refuses(connected_components(&floats).connectivity(6).eval(), "4 or 8");
    refuses(component_stats(&floats).eval(), "integers");
    refuses(component_stats(colour.slice(s![.., .., 0])?).count(usize::MAX).eval(), "more than i32");
    refuses(distance_transform(floats.slice(s![0])?).eval(), "[H, W]");
    refuses(moments(&colour).axes([1, 2]).get(), "batch");
    let one = GPU.zeros([1, 1], DType::U8)?;
    refuses(distance_transform(one.broadcast([1 << 16, 1 << 15])?).eval(), "too many pixels");
    refuses(moments(one.broadcast([1, 1 << 22])?).get(), "too long");
    refuses(connected_components(TINY.zeros([9, 20_000], DType::U8)?).eval(), "too long to label");
    refuses(distance_transform(TINY.zeros([9000, 40], DType::U8)?).eval(), "too long a side");
    Ok(())
}
