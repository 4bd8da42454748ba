//! Where the command's results go, and that no file is lost on the way.

use std::{
    fs,
    os::unix::{
        fs::{FileTypeExt, symlink},
        process::ExitStatusExt,
    },
    process::Command,
};

use serde_json::json;

use crate::command::{Folder, Ran};

/// A folder with these `.npy` files, which hold 0, 1, 2...
fn with_arrays(names: &[&str]) -> Folder {
    let folder = Folder::new();
    for (value, name) in names.iter().enumerate() {
        fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
        folder.eval(&[&format!("full([], {value}, 'u8')"), "-o", "new.npy"]).succeeds();
        fs::rename(folder.path("new.npy"), folder.path(name)).unwrap();
    }
    folder
}

fn value_of(folder: &Folder, name: &str) -> serde_json::Value {
    folder.eval(&["a", &format!("a={name}")]).json()
}

#[test]
fn no_spelling_of_an_output_overwrites_an_input() {
    let folder = with_arrays(&["in/x.npy", "in/y.npy", "in/deep/z.npy"]);
    for (link, target) in [("link", "in"), ("down", "in/deep"), ("dangling", "new/../in"), ("circle", "circle")] {
        symlink(target, folder.path(link)).unwrap();
    }
    let absolute = folder.path("new/../in").display().to_string();
    for spelling in ["new/../in", "./in/.", "in/a/b/../..", "link", "new/../link", "down/..", "dangling", &absolute] {
        folder.eval(&["a + 9", "a=in/*.npy", "-o", &format!("{spelling}/{{stem}}.npy")]).fails(2, &["never changed"]);
    }
    folder.eval(&["a", "a=in/*.npy", "-o", "out/{stem}/../same.npy"]).fails(2, &["several results"]);
    folder.eval(&["a", "a=in/x.npy", "-o", "circle/x.npy"]).fails(1, &["circle/x.npy", "in a circle"]);
    assert_eq!([value_of(&folder, "in/x.npy"), value_of(&folder, "in/y.npy")], [json!(0), json!(1)]);

    folder.eval(&["a + 9", "a=in/*.npy", "-o", "new/../out/{stem}.npy"]).succeeds();
    assert_eq!(value_of(&folder, "out/y.npy"), 10);
    assert!(!folder.path("new").exists());
}

#[test]
fn a_link_is_followed_and_a_fifo_or_a_device_is_written_to() {
    let folder = with_arrays(&["old.npy"]);
    for (link, target) in [("to old.npy", "old.npy"), ("to new.npy", "new.npy"), ("null.npy", "/dev/null")] {
        symlink(target, folder.path(link)).unwrap();
        folder.eval(&["full([], 7, 'u8')", "-o", link]).succeeds();
        assert!(folder.path(link).is_symlink(), "{link}");
    }
    assert_eq!([value_of(&folder, "old.npy"), value_of(&folder, "new.npy")], [json!(7), json!(7)]);
    assert!(fs::metadata("/dev/null").unwrap().file_type().is_char_device());

    // TIFF is the format whose writer goes back in the file.
    let fifo = folder.path("fifo.tif");
    assert!(Command::new("mkfifo").arg(&fifo).status().unwrap().success());
    let reader = std::thread::spawn(move || fs::read(fifo).unwrap());
    for name in ["fifo.tif", "file.tif"] {
        folder.eval(&["full([2, 5], 7, 'u8')", "-o", name]).succeeds();
    }
    assert!(fs::metadata(folder.path("fifo.tif")).unwrap().file_type().is_fifo());
    assert_eq!(reader.join().unwrap(), fs::read(folder.path("file.tif")).unwrap());
}

#[test]
fn inputs_that_share_a_stem_are_told_apart_by_name_or_folder() {
    let folder = with_arrays(&["in/a/f.npy", "in/b/f.npy", "in/b/c/f.npy", "in/{dir}.npy"]);
    fs::copy(folder.path("in/b/f.npy"), folder.path("in/a/f.old")).unwrap();
    folder.eval(&["a", "a=in/*/f.npy", "-o", "{stem}.npy"]).fails(2, &["{name}", "{dir}"]);
    let cases = [
        ("in/a/f.*", "{name}.npy", "f.old.npy", 1),
        ("./in/*/f.npy", "{dir}_{stem}.npy", "b_f.npy", 1),
        ("in/**/f.npy", "out/{dir}/{name}", "out/b/c/f.npy", 2),
        ("in/*.npy", "{stem} of {dir}.npy", "{dir} of in.npy", 3),
    ];
    for (pattern, output, written, value) in cases {
        folder.eval(&["a", &format!("a={pattern}"), "-o", output]).succeeds();
        assert_eq!(value_of(&folder, written), value, "{output}");
    }
}

#[test]
fn a_closed_pipe_ends_a_batch_quietly() {
    let (folder, (reader, writer)) = (with_arrays(&["1.npy", "2.npy", "3.npy"]), std::io::pipe().unwrap());
    drop(reader);
    let ran = Ran::of(folder.command(&["eval", "a", "a=*.npy", "--backend", "reference"]).stdout(writer));
    assert_eq!((ran.status, ran.err.as_str()), (0, ""));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_stderr_changes_no_status() {
    let folder = with_arrays(&["1.npy"]);
    fs::write(folder.path("2.npy"), "rubbish").unwrap();
    for (input, status) in [("a=1.npy", 0), ("a=2.npy", 1), ("a=*.npy", 1), ("a", 2)] {
        let mut command = folder.command(&["eval", "a", input, "--stats", "--backend", "reference"]);
        assert_eq!(Ran::of(command.stderr(fs::File::create("/dev/full").unwrap())).status, status, "{input}");
    }
}

#[test]
fn an_interruption_leaves_no_temporary_file() {
    let folder = Folder::new();
    folder.eval(&["zeros([2000, 2000, 3], 'u8')", "-o", "frame.npy"]).succeeds();
    (0..300).for_each(|number| symlink("frame.npy", folder.path(&format!("{number}.in"))).unwrap());
    let is_writing = || {
        let mut names = fs::read_dir(folder.path("")).unwrap().map(|entry| entry.unwrap().file_name());
        names.any(|name| name.as_encoded_bytes().starts_with(b".wgpix"))
    };
    for (signal, number) in [("-INT", 2), ("-TERM", 15)] {
        let arguments = ["eval", "a", "a=*.in", "-o", "{stem}.jpg", "--backend", "reference"];
        let mut batch = folder.command(&arguments).spawn().unwrap();
        while !is_writing() {
            assert_eq!(batch.try_wait().unwrap(), None, "it ended before a temporary file was seen");
        }
        let kill = Command::new("sh").args(["-c", &format!("kill {signal} {}", batch.id())]).status();
        assert!(kill.unwrap().success());
        assert_eq!(batch.wait().unwrap().signal(), Some(number));
        assert!(!is_writing(), "{signal}");
    }
}
