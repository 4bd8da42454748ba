//! Pixel formats: worked examples, round trips, and the conformance vectors.

use std::path::PathBuf;

use wgpix::{interop::wgpu31::wgpu::TextureFormat, *};

use crate::support::*;

fn format(order: &str, ty: &str) -> PixelFormat {
    PixelFormat::from_names(order, ty).unwrap()
}

#[test]
fn one_pixel_packs_to_known_bytes() -> Result<()> {
    let cases: [(&str, &str, &[u8]); 14] = [
        ("RGBA", "UNORM_INT8", &[0xFF, 0x80, 0x40, 0xBF]),
        ("ARGB", "UNORM_INT8", &[0xBF, 0xFF, 0x80, 0x40]),
        ("ABGR", "UNORM_INT8", &[0xBF, 0x40, 0x80, 0xFF]),
        ("RA", "UNORM_INT8", &[0xFF, 0xBF]),
        ("1RGB", "UNORM_INT8", &[0xFF, 0xFF, 0x80, 0x40]),
        ("sBGRA", "UNORM_INT8", &[0x89, 0xBC, 0xFF, 0xBF]),
        ("RGBA", "SNORM_INT8", &[0x7F, 0x40, 0x20, 0x5F]),
        ("RG", "HALF_FLOAT", &[0, 0x3C, 0, 0x38]),
        ("RGBA", "SFIXED14", &[0, 0x80, 0, 0x60, 0, 0x50, 0, 0x70]),
        ("RGB", "UNORM_SHORT_565", &[0x08, 0xFC]),
        ("RGB", "UNORM_SHORT_555", &[0x08, 0x7E]),
        ("RGB", "UNORM_INT_101010", &[0, 0x01, 0xF8, 0x3F]),
        ("RGBA", "UNORM_INT_101010_2", &[0x02, 0x04, 0xE0, 0xFF]),
        ("ABGR", "UNORM_INT_2_101010", &[0xFF, 0x03, 0x08, 0x90]),
    ];
    for engine in engines() {
        let pixel = engine.upload(&[1.0f32, 0.5, 0.25, 0.75], [4])?;
        for (order, ty, bytes) in cases {
            assert_eq!(values::<u8>(pack(&pixel, format(order, ty))), bytes, "{order} {ty}");
        }
        assert_eq!(values::<u8>(pack(pixel.slice(s![1..])?, format("A", "UNORM_INT8"))), [0xFF], "RGB has alpha 1");

        // Two roundings; then either side of the first sRGB threshold.
        let edges = engine.upload(&[0x3B00_8081, 0x391F_22B3, 0x391F_22B4].map(f32::from_bits), [3])?;
        assert_eq!(values::<u8>(pack(&edges, format("R", "UNORM_INT8"))), [0]);
        assert_eq!(values::<u8>(pack(&edges, format("sRGB", "UNORM_INT8")))[1..], [0, 1]);
        let large = engine.upload(&[65520f32, 0.0, 0.0], [3])?;
        let half = |rounding| values::<u8>(pack(&large, format("R", "HALF_FLOAT")).rounding(rounding));
        assert_eq!([half(Rounding::Rte), half(Rounding::Rtz)], [[0, 0x7C], [0xFF, 0x7B]]);

        let code = engine.upload(&[51u8], [1])?;
        for (order, expected) in [
            ("R", [0.2, 0.0, 0.0, 1.0]),
            ("A", [0.0, 0.0, 0.0, 0.2]),
            ("INTENSITY", [0.2; 4]),
            ("LUMINANCE", [0.2, 0.2, 0.2, 1.0]),
        ] {
            assert_eq!(values::<f32>(unpack(&code, format(order, "UNORM_INT8"))), expected);
        }
        let bgra = format("BGRA", "UNORM_INT8");
        assert_eq!(values::<f32>(pack_error(&pixel, pack(&pixel, bgra), bgra)), [0.25, 0.5, 0.0, -0.25]);
        let (near, half) = (engine.upload(&[1.0f32 + 1.0 / 4096.0, 0.0, 0.0], [3])?, format("R", "HALF_FLOAT"));
        assert_eq!(values::<f32>(pack_error(&near, pack(&near, half), half)), [-0.25, 0.0, 0.0, 0.0]);
    }
    Ok(())
}

#[test]
fn every_8_and_16_bit_code_survives_a_round_trip() -> Result<()> {
    let codes: Vec<u16> = (0..=u16::MAX).collect();
    let short = |format: &PixelFormat| format.order() == ChannelOrder::Rgba && format.pixel_bytes() <= 8;
    let formats =
        PixelFormat::all().filter(short).chain([format("sRGBA", "UNORM_INT8"), format("RGB", "UNORM_SHORT_565")]);
    for format in formats {
        // The lowest SNORM code means -1, as the next does; and signalling NaNs become quiet.
        let restored = |&code: &u16| match format.channel_type() {
            ChannelType::SnormInt8 => u16::from_le_bytes(code.to_le_bytes().map(|byte| byte + u8::from(byte == 0x80))),
            ChannelType::SnormInt16 => code + u16::from(code == 0x8000),
            ChannelType::HalfFloat if code & 0x7FFF > 0x7C00 => code | 0x200,
            _ => code,
        };
        for engine in engines() {
            let bytes = engine.upload(
                bytemuck::cast_slice::<_, u8>(&codes),
                [2 * codes.len() / format.pixel_bytes(), format.pixel_bytes()],
            )?;
            let again: Vec<u16> =
                bytemuck::pod_collect_to_vec(&values::<u8>(pack(unpack(&bytes, format).eval()?, format)));
            assert!(again.into_iter().eq(codes.iter().map(restored)), "{format} on {engine:?}");
        }
    }
    Ok(())
}

#[test]
fn srgb_codes_change_exactly_at_their_thresholds() {
    let light = |code: f64| if code < 10.3 { code / 255.0 / 12.92 } else { ((code / 255.0 + 0.055) / 1.055).powf(2.4) };
    let around = |code: f64| (0..8).map(move |ulps| f32::from_bits((light(code) as f32).to_bits() + ulps - 4));
    let beyond = [-0.0, -1.0, 1e-45, 1.5, f32::MAX, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, -f32::NAN];
    let colours: Vec<f32> = (1..=510).flat_map(|half| around(f64::from(half) / 2.0)).chain(beyond).collect();
    let packed = engines().map(|engine| {
        values::<u8>(pack(engine.upload(&colours, [colours.len() / 3, 3]).unwrap(), format("sRGB", "UNORM_INT8")))
    });
    assert_eq!(packed[0], packed[1]);
    let (codes, rest) = packed[0].split_at(510 * 8);
    assert!((0..255).zip(codes.chunks(16)).all(|(code, run)| (run[0], run[7], run[15]) == (code, code + 1, code + 1)));
    assert_eq!(rest, [0, 0, 0, 255, 255, 255, 0, 0, 0]);
}

#[test]
fn every_srgb_code_unpacks_to_the_curves_value() -> Result<()> {
    let light = |c: f64| if c <= 0.04045 { c / 12.92 } else { ((c + 0.055) / 1.055).powf(2.4) };
    let codes: Vec<u8> = (0..=255).collect();
    let expected: Vec<_> = codes.iter().map(|&code| light((f32::from(code) / 255.0).into()) as f32).collect();
    for engine in engines() {
        let pixels = unpack(engine.upload(&codes, [256, 1])?.broadcast([256, 3])?, format("sRGB", "UNORM_INT8"));
        assert_eq!(values::<f32>(Expr::from(pixels).slice(s![.., 1])), expected);
    }
    Ok(())
}

#[test]
fn formats_on_views_match_the_reference() {
    let formats: Vec<_> = PixelFormat::all().collect();
    for seed in 0..cases(30) {
        let format = formats[seed as usize * 37 % formats.len()];
        check(&GPU, &format.to_string(), seed.into(), |engine, rng| {
            let (source, (parent, bytes)) = (
                random_view(engine, rng, DType::F32, &[5, 23, 3 + seed as usize % 2]).1,
                random_view(engine, rng, DType::U8, &[5, 23, format.pixel_bytes()]),
            );
            if seed % 3 == 0 {
                unpack(&bytes, format).eval()
            } else {
                bytes.assign(pack(source, format)).map(|()| parent)
            }
        });
    }
}

#[test]
fn formats_parse_and_map_to_textures() {
    assert_eq!(PixelFormat::all().count(), 185);
    assert_eq!(TextureFormat::try_from(format("sbgra", "unorm_int8")), Ok(TextureFormat::Bgra8UnormSrgb));
    assert_eq!(PixelFormat::try_from(TextureFormat::Rgb10a2Unorm), Ok(format("ABGR", "UNORM_INT_2_101010")));
    assert!(TextureFormat::try_from(format("RGBA", "UNORM_INT_101010_2")).is_err());
    let illegal = PixelFormat::from_names("DEPTH", "HALF_FLOAT").unwrap_err().to_string();
    assert!(illegal.contains("UNORM_INT16, FLOAT"), "{illegal}");
    assert_refused(
        pack(REFERENCE.zeros([4], DType::I32).unwrap(), format("R", "UNSIGNED_INT8")),
        &["f32 or u32", "i32"],
    );
}

/// What a stored channel must be where the OpenCL conformance suite's own packer is faulty.
fn corrected(ty: &str, value: f32) -> Option<i64> {
    match ty {
        "SIGNED_INT8" if value <= -127.5 => Some(-128),
        "SIGNED_INT16" if value <= -32767.5 => Some(-32768),
        "SIGNED_INT32" | "UNSIGNED_INT32" if value.is_nan() => Some(0),
        "UNSIGNED_INT16" if value > 32767.0 && value <= 65534.5 => Some(value.round_ties_even() as i64),
        "UNSIGNED_INT32" if (2147483648.0..4294967296.0).contains(&value) => Some(value as i64),
        "SFIXED14" if value.is_nan() => Some(0x4000),
        _ => None,
    }
}

#[test]
#[ignore = "needs WGPIX_PIXEL_VECTORS, a folder of vectors that are not in the repository"]
fn the_conformance_vectors_match() -> Result<()> {
    let folder = PathBuf::from(std::env::var_os("WGPIX_PIXEL_VECTORS").expect("set WGPIX_PIXEL_VECTORS"));
    let sets = archive(&folder.join("expected.npz"));
    assert_eq!(sets.len(), 283);
    for (key, file) in sets {
        let [order, ty, kind] = key.split('.').collect::<Vec<_>>()[..] else { panic!("{key}") };
        let input = npy_data(&std::fs::read(folder.join(format!("input_{kind}.npy"))).unwrap()).to_vec();
        let rounding = if ty.ends_with("_RTZ") { Rounding::Rtz } else { Rounding::Rte };
        let (format, mut expected) =
            (format(order, ty.trim_end_matches("_RTZ").trim_end_matches("_RTE")), npy_data(&file).to_vec());
        let stored = match order {
            "Rx" | "INTENSITY" | "LUMINANCE" => "R",
            "RGx" => "RG",
            "RGBx" => "RGBA",
            other => other,
        };
        for (pixel, bytes) in input.chunks(16).zip(expected.chunks_mut(format.pixel_bytes())).filter(|_| kind == "f32")
        {
            for (letter, slot) in stored.chars().zip(bytes.chunks_mut((format.pixel_bytes() / stored.len()).max(1))) {
                let value = "RGBA".find(letter).map(|channel| bytemuck::pod_read_unaligned(&pixel[4 * channel..][..4]));
                if let Some(code) = value.and_then(|value| corrected(ty, value)) {
                    slot.copy_from_slice(&code.to_le_bytes()[..slot.len()]);
                }
            }
        }
        for engine in engines() {
            let packed =
                pack(engine.upload_bytes(&input, [2048, 4], kind.parse()?)?, format).rounding(rounding).eval()?;
            assert_same(&key, &packed, &REFERENCE.upload(&expected, [2048, format.pixel_bytes()])?);
        }
    }
    Ok(())
}
