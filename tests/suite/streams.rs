//! The command on streams of frames, and its other ways of taking a program's inputs.

use std::{
    fs,
    io::{BufRead, BufReader, Write},
    process::{Command, Output, Stdio},
};

use serde_json::{Value, json};

use crate::command::{Folder, Ran};

const COLOUR: &str = "YUV4MPEG2 W4 H2 F30000:1001 A4:3 XCOLORRANGE=FULL C420mpeg2\n";
const GREY: &str = "YUV4MPEG2 W4 H2 F25:1 Cmono\n";

/// A stream whose frames each have one value throughout.
fn y4m(header: &str, bytes: usize, values: &[u8]) -> Vec<u8> {
    let frames = values.iter().flat_map(|&value| [&b"FRAME\n"[..], &vec![value; bytes]].concat());
    header.bytes().chain(frames).collect()
}

fn folder_with(files: &[(&str, &[u8])]) -> Folder {
    let folder = Folder::new();
    files.iter().for_each(|(name, bytes)| fs::write(folder.path(name), bytes).unwrap());
    folder
}

/// Runs `eval` on the CPU engine, with some bytes on a pipe.
fn piped(folder: &Folder, args: &[&str], input: &[u8]) -> Output {
    let mut command = folder.command(&[&["eval", "--backend", "cpu"], args].concat());
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut stdin = child.stdin.take().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(move || stdin.write_all(input));
        child.wait_with_output().unwrap()
    })
}

fn results(ran: Ran) -> Value {
    let lines = ran.succeeds().out.lines().map(|line| serde_json::from_str(line).unwrap()).collect::<Vec<Value>>();
    lines
        .iter()
        .zip(0..)
        .inspect(|(line, number)| assert_eq!(line["frame"], *number))
        .map(|(line, _)| line["result"].clone())
        .collect()
}

#[track_caller]
fn assert_fails(output: &Output, words: &str) {
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains(words), "{output:?}");
}

#[test]
fn frames_go_from_a_pipe_to_a_pipe_with_their_header() {
    let output = piped(&Folder::new(), &["255 - a", "a=-", "-o", "-"], &y4m(COLOUR, 12, &[1, 2, 10]));
    assert_eq!(output.stdout, y4m(COLOUR, 12, &[254, 253, 245]), "{output:?}");
}

#[test]
fn a_result_is_i420_if_it_has_the_shape_of_such_a_frame() {
    let folder = folder_with(&[("colour", &y4m(COLOUR, 12, &[7])), ("grey", &y4m(GREY, 8, &[7]))]);
    let larger = r#"resize(convert_color(a, "i420", "rgb"), (6, 8))"#;
    for (program, more, header) in [
        ("a[:2]", &["a=colour"][..], "W4 H2 F30000:1001 A4:3 XCOLORRANGE=FULL Cmono"),
        (
            &format!(r#"convert_color({larger}, "rgb", "gray")"#),
            &["a=colour"],
            "W8 H6 F30000:1001 A4:3 XCOLORRANGE=FULL Cmono",
        ),
        (
            &format!(r#"convert_color({larger}, "rgb", "I420") + 1"#),
            &["a=colour"],
            "W8 H6 F30000:1001 A4:3 XCOLORRANGE=FULL C420mpeg2",
        ),
        ("a", &["a=colour", "--format", "y4m-mono"], "W4 H3 F30000:1001 A4:3 XCOLORRANGE=FULL Cmono"),
        ("concatenate([a, a[:1]])", &["a=grey", "--format", "y4m-420"], "W4 H2 F25:1 C420jpeg"),
        ("zeros((3, 5), 'u8')", &[], "W5 H3 F25:1 Cmono"),
    ] {
        folder.eval(&[&[program, "-o", "out.y4m"], more].concat()).succeeds();
        let written = fs::read(folder.path("out.y4m")).unwrap();
        assert_eq!(
            String::from_utf8_lossy(&written).lines().next().unwrap(),
            format!("YUV4MPEG2 {header}"),
            "{program}"
        );
    }
    folder.eval(&[larger, "a=colour", "-o", "rgb.y4m"]).fails(1, &[r#"convert_color(x, "rgb", "i420")"#]);
    assert!(!folder.path("rgb.y4m").exists());
}

#[test]
fn the_names_of_init_last_and_no_others() {
    let folder = folder_with(&[
        ("in", &y4m(GREY, 8, &[10, 20, 40, 80])),
        ("sum.txt", b"\xEF\xBB\xBFtotal += a\r\ntotal[0, 0] # so far\r\n"),
    ]);
    let run =
        |init: &str, program: &str| results(folder.run(&["eval", program, "a=in", "k=0.5", "--init", init, "--check"]));
    assert_eq!(run("total = a * 0", "@sum.txt"), json!([10, 30, 70, 150]));
    assert_eq!(
        run("b = convert(a, 'f32')", "b = b * k; [frame, b[0, 0]]"),
        json!([[0, 5.0], [1, 2.5], [2, 1.25], [3, 0.625]])
    );
    assert_eq!(run("last = a; n = 0", "step = a - last; last = a; n += 1; step[0, 0] + n"), json!([1, 12, 23, 44]));
    assert_eq!(run("", "k += 1; k"), json!([1.5, 1.5, 1.5, 1.5]));
    folder.eval(&["a[:1][frame]", "a=in"]).fails(1, &["frame 1: line 1"]);
    folder.eval(&["@missing.txt"]).fails(1, &["cannot read the program missing.txt"]);
}

#[test]
fn a_file_is_never_taken_for_a_number() {
    let folder = folder_with(&[("7", b"P2 1 1 255 42\n")]);
    assert_eq!(folder.eval(&["a + b * c", "a=7", "b=-4", "c=5e-1", "--init", "c = c * 2"]).json(), json!([[38]]));
}

#[test]
fn raw_frames_have_a_stated_shape_and_type() {
    let folder = Folder::new();
    let output = piped(&folder, &["a[::-1] + 1", "a=-", "--raw", "a=2:u16", "-o", "-"], &[1, 0, 2, 1, 3, 0, 255, 0, 9]);
    assert_eq!(output.stdout, [3, 1, 2, 0, 0, 1, 4, 0]);
    assert_fails(&output, "inside frame 2");
    folder.eval(&["a", "a=-", "--raw", "a=0x3:u8"]).fails(2, &["NAME=SHAPE:TYPE"]);
    folder.eval(&["a", "a=-", "--raw", "b=3:u8"]).fails(2, &["`b`"]);
    assert_fails(&piped(&folder, &["a", "a=-", "--raw", "a=999999x999999:f64"], &[0]), "limit");
}

#[test]
fn whatever_ends_a_stream_early_keeps_its_whole_frames() {
    let (whole, kept) = (y4m(GREY, 8, &[1, 2, 3]), y4m(GREY, 8, &[1, 2]));
    let folder = folder_with(&[("short", &kept)]);
    let twice = [&kept[..], &whole].concat();
    for (args, input, words) in [
        (&["a"][..], &whole[..whole.len() - 1], "inside frame 2"),
        (&["a"], &whole[..kept.len() + 3], "inside frame 2"),
        (&["a"], &twice, "frame 2 has no marker"),
        (&["a | b", "b=short"], &whole, "`b` ends after 2 frames, but `a` has more"),
        (&["a[frame // 2:]"], &whole, "the result of frame 2 is u8 [1, 4]"),
        (&["a[frame]; a"], &whole, "frame 2: "),
    ] {
        _ = fs::remove_file(folder.path("out.y4m"));
        assert_fails(&piped(&folder, &[args, &["a=-", "-o", "out.y4m"]].concat(), input), words);
        assert_eq!(fs::read(folder.path("out.y4m")).unwrap(), kept, "{words}");
    }
}

#[test]
fn a_stream_that_cannot_be_read_or_written_says_why() {
    let folder = folder_with(&[("old.y4m", b"old"), ("in.y4m", &y4m(GREY, 8, &[1]))]);
    for (header, words) in [
        ("YUV4MPEG2 W4 H2 C444\n", "-pix_fmt yuv420p"),
        ("YUV4MPEG2 W4 H2 C411\n", "-pix_fmt yuv420p"),
        ("YUV4MPEG2 W3 H2\n", "even sides"),
        ("YUV4MPEG2 W4", "header"),
        ("YUV4MPEG2 W4294967296 H4294967296 Cmono\nFRAME\n", "cannot read stdin"),
        (GREY, "no frames"),
    ] {
        assert_fails(&piped(&folder, &["a", "a=-", "-o", "old.y4m"], header.as_bytes()), words);
        assert_eq!(fs::read(folder.path("old.y4m")).unwrap(), b"old");
    }
    folder.eval(&["a", "a=in.y4m", "-o", "one.png"]).fails(2, &["{frame}"]);
    folder.eval(&["convert(a, 'f32')", "a=in.y4m", "-o", "-"]).fails(1, &["Y4M cannot hold f32"]);
    folder.eval(&["a", "a=-", "b=-"]).fails(2, &["stdin"]);
    folder.eval(&["zeros((1, 1), 'u8')", "-o", "-"]).fails(2, &["--format"]);
}

#[test]
fn each_frame_can_have_a_file_and_each_file_of_a_batch_can_be_a_stream() {
    let folder = folder_with(&[("x.y4m", &y4m(GREY, 8, &[1, 2])), ("y.y4m", &y4m(GREY, 8, &[3]))]);
    folder.eval(&["a", "a=*.y4m", "-o", "{stem}/{frame}.png"]).succeeds();
    assert_eq!(folder.eval(&["[a[0, 0], b[0, 0]]", "a=x/000001.png", "b=y/000000.png"]).json(), json!([2, 3]));
    assert_eq!(folder.eval(&["max(a)", "a=y*.y4m"]).json(), json!({"file": "y.y4m", "frame": 0, "result": 3}));
}

#[test]
fn two_images_on_a_pipe_are_not_one() {
    let folder = Folder::new();
    let picture = |format: &str| piped(&folder, &["full((9, 9), 5, 'u8')", "-o", "-", "--format", format], &[]).stdout;
    let pictures = [picture("png"), picture("jpg"), picture("tif"), picture("npy"), b"P5 1 1 255\n\x05".to_vec()];
    for (first, second) in pictures.iter().zip(pictures.iter().cycle().skip(1)).chain(pictures.iter().zip(&pictures)) {
        assert_eq!(piped(&folder, &["max(a)", "a=-"], first).stdout, b"5\n");
        assert_fails(&piped(&folder, &["max(a)", "a=-"], &[&first[..], second].concat()), "more than one image");
    }
}

/// Each result has to come before the next frame is sent, or this hangs.
#[test]
fn a_live_stream_is_answered_at_once_and_a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    let mut command = folder.command(&["eval", "--backend", "cpu", "max(a)", "a=-", "--raw", "a=1:u8"]);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut stdin, mut lines) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()).lines());
    for frame in 0..3 {
        stdin.write_all(&[7 + frame]).unwrap();
        assert_eq!(lines.next().unwrap().unwrap(), json!({"frame": frame, "result": 7 + frame}).to_string());
    }
    drop(lines);
    while stdin.write_all(&[0]).is_ok() {}
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_long_stream_makes_no_more_buffers_or_kernels_than_a_few() {
    let folder = folder_with(&[("in", &y4m(GREY, 8, &[9; 2000]))]);
    let program = "mean = mean * 0.5 + convert(a, 'f32'); convert(mean, 'u8')";
    let ran = folder.run(&["eval", program, "a=in", "--init", "mean = convert(a, 'f32')", "-o", "out.y4m", "--stats"]);
    let stats: Value = serde_json::from_str(ran.succeeds().err.lines().last().unwrap()).unwrap();
    assert_eq!(stats["frames"], 2000);
    assert!(stats["buffers_created"].as_u64() < Some(16) && stats["pipelines_compiled"].as_u64() < Some(8), "{stats}");
    assert!(fs::read(folder.path("out.y4m")).unwrap().ends_with(&[18; 8]));
}

#[test]
fn ffmpeg_feeds_it_and_reads_what_it_writes() {
    let ffmpeg = |args: &str, stdin: Stdio| {
        let mut command = Command::new("ffmpeg");
        command
            .args(["-v", "error"])
            .args(args.split(' '))
            .stdin(stdin)
            .stdout(Stdio::piped())
            .spawn()
            .expect("this test needs ffmpeg")
    };
    for format in ["yuv420p", "gray"] {
        let source = format!("-f lavfi -i testsrc=size=66x50:duration=0.4 -pix_fmt {format}");
        let expected = ffmpeg(&format!("{source} -f rawvideo -"), Stdio::null()).wait_with_output().unwrap().stdout;
        let mut first = ffmpeg(&format!("{source} -f yuv4mpegpipe -"), Stdio::null());
        let folder = Folder::new();
        let mut command = folder.command(&["eval", "~a", "a=-", "-o", "-"]);
        let mut middle = command.stdin(first.stdout.take().unwrap()).stdout(Stdio::piped()).spawn().unwrap();
        let last = ffmpeg("-i - -f rawvideo -", middle.stdout.take().unwrap().into()).wait_with_output().unwrap();
        assert!([first.wait().unwrap(), middle.wait().unwrap(), last.status].iter().all(|status| status.success()));
        assert!(expected.len() >= 10 * 66 * 50 && last.stdout.iter().map(|byte| !byte).eq(expected), "{format}");
    }
}
