//! Kinds of fault that users of other GPU and image libraries have run into.

use wgpix::*;

use crate::support::*;

#[test]
fn a_one_channel_mask_selects_whole_pixels() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[200u8, 10, 90, 1, 2, 3, 255, 128, 0], [1, 3, 3])?;
        let b = engine.upload(&[100u8, 20, 90, 4, 5, 6, 1, 127, 0], [1, 3, 3])?;
        let mask = engine.upload(&[1u8, 0, 128], [1, 3])?;
        assert_eq!(values::<u8>(add(&a, &b).mask(&mask)), [255, 30, 180, 0, 0, 0, 255, 255, 0]);
        let out = engine.full([1, 3, 3], 9, DType::U8)?;
        out.assign_where(&mask, &a + &b)?;
        assert_eq!(out.to_vec::<u8>()?, [255, 30, 180, 9, 9, 9, 255, 255, 0]);
    }
    Ok(())
}

#[test]
fn a_view_can_start_off_a_word_boundary() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&(0..16u8).map(|i| i * 10).collect::<Vec<_>>(), [2, 8])?;
        let columns = a.slice(s![.., 1..6])?;
        columns.assign(!&columns)?;
        assert_eq!(a.to_vec::<u8>()?, [0, 245, 235, 225, 215, 205, 60, 70, 80, 165, 155, 145, 135, 125, 140, 150]);
    }
    Ok(())
}

#[test]
fn a_flip_works_in_place() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&(1..=15u8).collect::<Vec<_>>(), [1, 5, 3])?;
        a.assign(a.flip(&[1])?)?;
        assert_eq!(a.to_vec::<u8>()?, [13, 14, 15, 10, 11, 12, 7, 8, 9, 4, 5, 6, 1, 2, 3]);
        let large = random(engine, &mut fastrand::Rng::with_seed(3), DType::U8, &[301, 1023, 3]);
        for axes in [&[0][..], &[1], &[0, 1]] {
            let expected = copy(large.flip(axes)?).eval()?;
            large.assign(large.flip(axes)?)?;
            assert_same("flip", &large, &expected);
        }
    }
    Ok(())
}

#[test]
fn one_number_reaches_every_channel() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[40u8, 100, 200, 0, 1, 2], [1, 2, 3])?;
        assert_eq!(values::<u8>(&a * 2), [80, 200, 255, 0, 2, 4]);
        assert_eq!(values::<u8>(&a * [2, 0, 0]), [80, 0, 0, 0, 0, 0]);
        assert_eq!(values::<u8>(255 - &a), [215, 155, 55, 255, 254, 253]);
    }
    Ok(())
}

#[test]
fn a_u16_product_does_not_overflow() -> Result<()> {
    for engine in engines() {
        let (a, expected) =
            (engine.upload(&[255u16, 256, 46341, 50000, 65535], [5])?, [65025, 65535, 65535, 65535, 65535]);
        assert_eq!(values::<u16>(&a * &a), expected);
        a.assign(&a * &a)?;
        assert_eq!(a.to_vec::<u16>()?, expected);
    }
    Ok(())
}

#[test]
fn a_fractional_bound_is_not_rounded() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[6u16, 7, 8], [3])?;
        assert_eq!(values::<u8>(greater(&a, 7.6)), [0, 0, 255]);
        assert_eq!(values::<u8>(less_equal(&a, 7.6)), [255, 255, 0]);
        assert_eq!(values::<u8>(equal(&a, 7.6)), [0, 0, 0]);
        assert_eq!(values::<u8>(greater_equal(&a, 7.4)), [0, 0, 255]);
    }
    Ok(())
}

#[test]
fn a_dispatch_can_exceed_one_grid_axis() -> Result<()> {
    let data: Vec<_> = (0..4100 * 4100).map(|i| (i % 251) as f32).collect();
    let result = values::<f32>(GPU.upload(&data, [4100, 4100])? + 1);
    assert_eq!([0, 4_194_240, 16_776_960, data.len() - 1].map(|i| result[i]), [1.0, 31.0, 121.0, 28.0]);
    assert_eq!(result.iter().map(|&value| f64::from(value)).sum::<f64>(), 2_118_056_878.0);

    // One workgroup per row is the cheapest way to more than 65,535 of them.
    let rows = GPU.upload(&(0..70_001).collect::<Vec<u32>>(), [70_001, 1])?;
    let sums = values::<f64>(sum(rows.broadcast([70_001, 256])?).axis(&[1]));
    assert!(sums.iter().enumerate().all(|(row, &total)| total == 256.0 * row as f64));
    Ok(())
}

#[test]
fn a_byte_count_need_not_be_whole_words() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&(1..=21u8).collect::<Vec<_>>(), [1, 7, 3])?;
        assert_eq!(values::<u8>(&a + 240), (241..=254).chain([255; 7]).collect::<Vec<_>>());
        assert_eq!(a.slice(s![0, 1..2])?.to_vec::<u8>()?, [4, 5, 6]);
    }
    Ok(())
}

#[test]
fn an_image_can_exceed_the_default_binding() -> Result<()> {
    let data = (0..12_000).map(|y| vec![(y % 100) as u8; 12_000]).collect::<Vec<_>>().concat();
    assert_eq!(PORTABLE.info().binding_limit, 134_217_728);
    let result = (PORTABLE.upload(&data, [12_000, 12_000])? + 100).eval()?;
    assert_eq!(result.slice(s![11_184])?.to_vec::<u8>()?, [184; 12_000]);
    assert_eq!(result.slice(s![-1])?.to_vec::<u8>()?, [199; 12_000]);
    assert_eq!(values::<f64>(sum(&result)), [21_528_000_000.0]);
    Ok(())
}

#[test]
fn a_resize_has_opencvs_grid_and_cubic() -> Result<()> {
    for engine in engines() {
        let row = engine.upload(&[0u8, 100, 200, 40], [1, 4])?;
        assert_eq!(values::<u8>(resize(&row, [1, 8])), [0, 25, 75, 125, 175, 160, 80, 40]);
        assert_eq!(values::<u8>(resize(&row, [1, 8]).method(Interpolation::Cubic)), [0, 19, 67, 139, 198, 174, 80, 23]);
        assert_eq!(values::<u8>(resize(&row, [1, 3])), [17, 150, 67]);
    }
    Ok(())
}

#[test]
fn an_identity_warp_changes_nothing() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[10u8, 20, 30, 40, 50, 60], [2, 3])?;
        let identity = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];
        assert_eq!(values::<u8>(warp_perspective(&a, &[identity])), [10, 20, 30, 40, 50, 60]);
        assert_eq!(values::<u8>(warp_affine(&a, &[[[1.0, 0.0, 0.5], identity[1]]])), [5, 15, 25, 20, 45, 55]);
    }
    Ok(())
}

#[test]
fn morphology_repeats_its_element_and_ignores_the_border() -> Result<()> {
    for engine in engines() {
        let point = engine.zeros([5, 5], DType::U8)?;
        point.slice(s![2, 2])?.assign(255)?;
        let grown = dilate(&point).shape(ElementShape::Ellipse).iterations(2);
        assert_eq!(values::<u32>(convert(count_nonzero(grown).axis(&[1]), DType::U32)), [1, 3, 5, 3, 1]);
        let white = engine.full([3, 3], 255, DType::U8)?;
        assert_eq!(values::<u8>(erode(&white).shape(ElementShape::Ellipse).iterations(2)), [255; 9]);
    }
    Ok(())
}
