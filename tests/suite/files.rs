//! Files as people have them, through the command.

use std::fs;

use serde_json::Value;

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
    assert!(expected.len() > 40);
    for (name, content) in expected {
        let ran = folder.eval(&["a", &format!("a={name}")]);
        match content.as_str() {
            Some(reason) => ran.fails(1, &[&name, reason]),
            None => assert_eq!(ran.json(), content, "{name}"),
        }
    }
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
