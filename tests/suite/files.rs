//! Files as people have them, through the command.

use std::fs;

use image::ImageDecoder;
use serde_json::{Value, json};

use crate::{command::Folder, support::*};

/// `files.zip` holds files that other programs wrote, and `expected.json` says what is in them.
fn unpacked() -> (Folder, serde_json::Map<String, Value>) {
    let (folder, files) = (Folder::new(), archive(&fixture("files.zip")));
    files.iter().for_each(|(name, bytes)| fs::write(folder.path(name), bytes).unwrap());
    (folder, serde_json::from_slice(&files["expected.json"]).unwrap())
}

#[test]
fn real_files_load_or_are_refused_with_the_reason() {
    let (folder, expected) = unpacked();
    assert!(expected.len() > 150);
    let is_wrong = |(name, content): (&String, &Value)| {
        let ran = folder.eval(&["a", &format!("a={name}")]);
        let is_right = match content.as_str() {
            Some(reason) => {
                let blames_the_file = |text: &str| text.contains("damaged") || text.contains("truncated");
                let is_fair = blames_the_file(&ran.err) == blames_the_file(reason) || reason == "claims";
                ran.status == 1 && ran.err.contains(name) && ran.err.contains(reason) && is_fair
            }
            None => serde_json::from_str::<Value>(&ran.out).is_ok_and(|elements| elements == *content),
        };
        (!is_right).then(|| format!("{name}: {ran:?} should be {content}"))
    };
    let wrong: Vec<_> = expected.iter().filter_map(is_wrong).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn what_is_flattened_or_left_unread_is_noted() {
    let folder = unpacked().0;
    let notes = [
        ("imagej hyperstack.tif", "(3 slices x 2 channels) are flattened into 6 pages"),
        ("ome hyperstack.tif", "(3 slices x 2 channels) are flattened into 6 pages"),
        ("tifffile hyperstack.tif", "reshape the first axis to [3, 2]"),
        ("animated.png", "only the first image"),
        ("one ImageJ directory.tif", ""),
        ("pages.tif", ""),
    ];
    for (name, note) in notes {
        let said = folder.eval(&["a", &format!("a={name}")]).succeeds().err;
        assert!(said.contains(note) && said.is_empty() == note.is_empty(), "{name}: {said}");
    }
}

/// A few flipped bytes give pixels or an error that names the file, and the batch goes on.
#[test]
fn damaged_files_never_end_the_command() {
    let (folder, mut rng, mut count) = (Folder::new(), fastrand::Rng::with_seed(1), 0);
    for bytes in archive(&fixture("files.zip")).values().filter(|bytes| !bytes.is_empty()) {
        for _ in 0..cases(3) {
            let mut damaged = bytes.clone();
            (0..2).for_each(|_| damaged[rng.usize(..bytes.len().min(300))] ^= 1 << rng.u8(..2));
            fs::write(folder.path(&format!("{count}.in")), damaged).unwrap();
            count += 1;
        }
    }
    let ran = folder.eval(&["0", "a=*.in"]);
    let failures = ran.err.lines().filter(|line| line.starts_with("error: ") && line.contains(".in: ")).count();
    assert_eq!((ran.status, ran.out.lines().count() + failures), (1, count), "{}", ran.err);
    assert!(!ran.err.contains("panicked"), "{}", ran.err);
}

#[test]
fn alpha_is_an_extra_sample_of_one_tiff_page() {
    let folder = Folder::new();
    for (channels, extra) in [(1, None), (2, Some(2u16)), (3, None), (4, Some(2))] {
        folder.eval(&[&format!("zeros([5, 7, {channels}], 'u8')"), "-o", "out.tif"]).succeeds();
        let mut file = tiff::decoder::Decoder::new(fs::File::open(folder.path("out.tif")).unwrap()).unwrap();
        assert_eq!((file.dimensions().unwrap(), file.more_images()), ((7, 5), false));
        assert_eq!(file.find_tag_unsigned(tiff::tags::Tag::ExtraSamples).unwrap(), extra);
    }
}

#[test]
fn the_first_inputs_profile_goes_to_an_output_with_its_channels() {
    let folder = unpacked().0;
    let profile_of = |name: &str| {
        let mut decoder = image::ImageReader::open(folder.path(name)).unwrap().into_decoder().unwrap();
        decoder.icc_profile().unwrap()
    };
    let profile = profile_of("profile.png");
    assert!(profile.is_some());
    for (from, to) in [("jpeg", "out.png"), ("tiff", "out.jpg"), ("webp", "out.png")] {
        folder.eval(&["a + 1", &format!("a=profile.{from}"), "b=colour.bmp", "-o", to]).succeeds();
        assert_eq!(profile_of(to), profile, "{from}");
    }
    folder.eval(&["a", "a=profile.p*", "b=colour.bmp", "-o", "between.tif"]).succeeds();
    folder.eval(&["a", "a=between.tif", "-o", "out.png"]).succeeds();
    assert_eq!(profile_of("out.png"), profile, "through TIFF, from a pattern");
    for arguments in [["a[..., 0]", "a=profile.png", "b=colour.bmp"], ["a", "b=colour.bmp", "a=profile.png"]] {
        folder.eval(&[&arguments[..], &["-o", "out.png"]].concat()).succeeds();
        assert_eq!(profile_of("out.png"), None, "{arguments:?}");
    }
}

#[test]
fn rgb_gives_every_picture_three_channels() {
    let folder = unpacked().0;
    let cases = [
        ("16 bits.pgm", "a[0, 1]", json!([2997, 2997, 2997])),
        ("clear.webp", "a[0, 1]", json!([30, 40, 50])),
        ("white with alpha.tif", "a[0, 1]", json!([252, 252, 252])),
        ("pages.tif", "a[1, 0, 1]", json!([13, 13, 13])),
        ("colour.ppm", "a[0, 1]", json!([30, 40, 50])),
        ("rank 0.npy", "a", json!(7)),
    ];
    for (name, program, expected) in cases {
        assert_eq!(folder.eval(&[program, &format!("a={name}"), "--rgb"]).json(), expected, "{name}");
    }
}

#[test]
fn quality_sets_a_jpegs_size_and_is_95_by_default() {
    let (folder, photo) = (Folder::new(), format!("a={}", fixture("../../examples/data/cat.jpg").display()));
    let written = |options: &[&str]| {
        folder.eval(&[&["a", &photo, "-o", "out.jpg"], options].concat()).succeeds();
        fs::read(folder.path("out.jpg")).unwrap()
    };
    assert_eq!(written(&[]), written(&["--quality", "95"]));
    assert!(2 * written(&["--quality", "30"]).len() < written(&[]).len());
    folder.eval(&["a", &photo, "-o", "out.jpg", "--quality", "0"]).fails(2, &["1..=100"]);
}

#[test]
fn results_come_back_whole_or_are_refused() {
    let folder = Folder::new();
    let round_trips = [
        ("npy", "[2, 0]", "f16"),
        ("npy", "[]", "i8"),
        ("PNG", "[2, 3, 2]", "u16"),
        ("png", "[2, 3]", "u8"),
        ("tif", "[2, 5, 6]", "i16"),
        ("tiff", "[2, 3, 3]", "f32"),
        ("tiff", "[3, 5, 2]", "f16"),
        ("tiff", "[2, 3, 5, 3]", "i8"),
    ];
    for (extension, shape, dtype) in round_trips {
        // Elements differ along the first and last axes, so that a change of order shows.
        let filled = format!("full({shape}, 999.5, '{dtype}')");
        let make = if shape == "[]" { filled } else { format!("shift(shift({filled}, 0, 1, low=7), -1, -1, high=3)") };
        let name = format!("résumé 1.{extension}");
        folder.eval(&[&make, "-o", &name]).succeeds();
        let input = format!("a={name}");
        assert_eq!(folder.eval(&["a", &input]).json(), folder.eval(&[&make]).json(), "{name}");
        // JSON hides the type, but `!=` refuses two types that differ.
        assert_eq!(folder.eval(&[&format!("count_nonzero(a != {make})"), &input]).json(), 0, "{name}");
    }
    fs::write(folder.path("kept.jpg"), "old").unwrap();
    folder.eval(&["zeros([2, 2], 'f32')", "-o", "kept.jpg"]).fails(1, &["convert(x, \"u8\""]);
    folder.eval(&["zeros([2, 2, 4], 'u8')", "-o", "kept.jpg"]).fails(1, &["[..., :3]"]);
    folder.eval(&["zeros([1, 70000], 'u8')", "-o", "kept.jpg"]).fails(1, &["kept.jpg"]);
    folder.eval(&["a", "a=kept.jpg", "-o", "./kept.jpg"]).fails(2, &["never changed"]);
    assert_eq!(fs::read(folder.path("kept.jpg")).unwrap(), b"old");
    assert_eq!(fs::read_dir(folder.path("")).unwrap().count(), 6, "no temporary file is left");
}

#[test]
fn a_batch_reports_a_bad_file_and_finishes_the_others() {
    let folder = Folder::new();
    for value in 0..6 {
        image::GrayImage::from_pixel(4, 3, [value].into()).save(folder.path(&format!("frame {value}.png"))).unwrap();
    }
    fs::write(folder.path("frame 3.png"), "rubbish").unwrap();
    folder
        .run(&["eval", "a[0] = b[0] + a[0]; b[0] = 0; a", "a=frame*.png", "b=frame 5.png", "-o", "out/{stem}.png"])
        .fails(1, &["frame 3.png", "1 of 6"]);
    for value in [0, 1, 2, 4, 5] {
        let result = image::open(folder.path(&format!("out/frame {value}.png"))).unwrap();
        assert_eq!(result.as_bytes()[3..5], [value + 5, value]);
    }
    folder.eval(&["a", "a=frame*.png", "-o", "one.png"]).fails(2, &["{stem}"]);
    folder.eval(&["a", "a=none*.png"]).fails(1, &["no file matches"]);
}
