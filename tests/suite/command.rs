//! The `wgpix` command: programs, exit statuses, and the reference against OpenCV.

use std::{fs, path::PathBuf, process::Command};

use serde_json::{Value, json};

use crate::support::*;

/// A test binary that was copied to another machine finds the command through a variable.
fn program() -> String {
    std::env::var("WGPIX_TEST_COMMAND").unwrap_or(env!("CARGO_BIN_EXE_wgpix").into())
}

/// A scratch folder that the command runs in.
pub struct Folder(tempfile::TempDir);

#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// The command with its arguments, not yet started.
    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(program());
        command.args(args).current_dir(&self.0);
        command
    }

    pub fn run_with(&self, args: &[&str], variables: &[(&str, &str)]) -> Ran {
        Ran::of(self.command(args).envs(variables.iter().copied()))
    }

    pub fn run(&self, args: &[&str]) -> Ran {
        self.run_with(args, &[])
    }

    /// Runs with a cap on its address space.
    #[cfg(target_os = "linux")]
    pub fn run_within(&self, mebibytes: usize, args: &[&str]) -> Ran {
        let script = format!("ulimit -v {} && exec \"$0\" \"$@\"", mebibytes << 10);
        // Each thread and each of malloc's arenas reserves addresses, so their numbers are fixed.
        let variables = ["MALLOC_ARENA_MAX", "LP_NUM_THREADS", "RAYON_NUM_THREADS"].map(|name| (name, "2"));
        Ran::of(Command::new("sh").args(["-c", &script, &program()]).args(args).envs(variables).current_dir(&self.0))
    }

    /// Runs `eval` on the reference.
    pub fn eval(&self, args: &[&str]) -> Ran {
        self.run(&[&["eval", "--backend", "reference"], args].concat())
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let (output, text) = (command.output().unwrap(), |bytes| String::from_utf8(bytes).unwrap());
        let status = output.status.code().unwrap_or_else(|| panic!("a signal ended it: {output:?}"));
        Self { status, out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        assert_eq!(self.status, 0, "{self:?}");
        self
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.succeeds().out).unwrap()
    }

    #[track_caller]
    pub fn fails(self, status: i32, words: &[&str]) {
        assert!(
            self.status == status && words.iter().all(|word| self.err.contains(word)),
            "{self:?} lacks status {status} or one of {words:?}"
        );
    }
}

/// Each key is a type and a program over that type's `a`, `b` and mask `m`.
#[test]
fn the_reference_gives_opencvs_bytes() {
    let (folder, files) = (Folder::new(), archive(&fixture("opencv.npz")));
    let mut checked = 0;
    for (key, expected) in &files {
        let (set, program) = key.split_once(' ').unwrap();
        if !["a", "b", "m"].contains(&program) {
            ["a", "b", "m"]
                .iter()
                .for_each(|name| fs::write(folder.path(name), &files[&format!("{set} {name}")]).unwrap());
            folder.eval(&[program, "a=a", "b=b", "m=m", "-o", "out.raw"]).succeeds();
            assert!(fs::read(folder.path("out.raw")).unwrap() == npy_data(expected), "{key}");
            checked += 1;
        }
    }
    assert!(checked > 250, "only {checked} fixtures");
}

#[test]
fn statements_behave_as_if_they_ran_at_once() {
    let cases = [
        ("b = a + 1; a[0] = 9; b", json!([2, 3, 4])),
        ("b = a[1:]; a[1] = 9; b", json!([9, 3])),
        ("b = copy(a); a[...] = 0; b", json!([1, 2, 3])),
        ("b = a * 2; c = b[::-1]; c[0] = 0; b", json!([2, 4, 0])),
        ("b = a; a += 10\nb # the same array", json!([11, 12, 13])),
        ("a[1:] = a[:-1]; a", json!([1, 1, 2])),
        // The value comes before the target, except in an update, whose target is evaluated once.
        ("add(a, 1, out=a)[...] = a * 10; a", json!([10, 20, 30])),
        ("add(a, 1, out=a)[:1] += a[2]; a", json!([6, 3, 4])),
        ("b = a + 1; c = b * 2; b += 10; [b, c]", json!([[12, 13, 14], [4, 6, 8]])),
        ("b = permute(stack([a, a]), [1, 0]) + 1; reshape(b, 6)[0] = 0; b", json!([[0, 2], [3, 3], [4, 4]])),
        ("norm(a, 'l1', minus=a[::-1])", json!(4.0)),
        ("add(a, 100, mask=a > 1, out=a); a", json!([1, 102, 103])),
        ("roll(a, shift=1, axis=0)", json!([3, 1, 2])),
        ("add(a, 100, mask=a > 1)", json!([0, 102, 103])),
        ("~a & 0x0F | -(-2) * 8", json!([30, 29, 28])),
        ("reshape(pad(a, (1, 0)), (2, -1))[:, None, 1]", json!([[1], [3]])),
        ("[sum(a), convert(a, 'float32')[0] / 0]", json!([6.0, "inf"])),
        ("b, c = a + 1, a[::-1]; a[0], a[1] = 8, 9; b, c", json!([[2, 3, 4], [3, 9, 8]])),
        ("labels, n = connected_components((a != 2)[None]); labels *= n; labels", json!([[3, 0, 6]])),
        ("component_stats(connected_components(a[None])[0])[1]", json!([0.0, 0.0, 3.0, 1.0, 3.0, 1.0, 0.0])),
        ("h, w = a[None].shape[-2:]; [h, w, a.ndim, a.size, a.dtype, a.shape[::-1]]", json!([1, 3, 1, 3, "u8", [3]])),
        ("m = moments(a[None]); [m.m10 / m.m00 * 3, min_max_loc(a).max_index[0]]", json!([4, 2])),
        ("[a, [4, a]][-1][1][0]", json!(1)),
        ("min_max_loc(a)", json!({"min": 1.0, "max": 3.0, "min_index": [0], "max_index": [2]})),
    ];
    for (program, expected) in cases {
        assert_eq!(
            Folder::new().eval(&[&format!("a = full([3], [1, 2, 3], 'u8'); {program}")]).json(),
            expected,
            "{program}"
        );
    }
}

#[test]
fn operators_bind_as_in_python() {
    let program = "a = indices(4)[0]; a <<= 1; a **= 2; [-2 ** 2, 2 ** 3 ** 2, 2 ** -1, -7 // 2, -7 % 3, 1 + 1 << 2, a // 3 % 7 >> 1]";
    assert_eq!(Folder::new().eval(&[program]).json(), json!([-4, 512, 0.5, -4, 2, 8, [0, 0, 2, 2]]));
}

#[test]
fn long_runs_of_views_and_of_writes_finish() {
    let views = format!("x = zeros(9001, 'u8') + 1; {}x", "x = x[1:]; ".repeat(9000));
    assert_eq!(Folder::new().eval(&[&views]).json(), json!([1]));
    let held: String = (0..4000).map(|n| format!("x{n} = a + {n}; b[0] = {n}; ")).collect();
    let writes = format!("a = zeros(1, 'i32'); b = copy(a); {held}x3999 + b");
    assert_eq!(Folder::new().eval(&[&writes]).json(), json!([7998]));
}

#[test]
fn mistakes_are_shown_in_place() {
    let folder = Folder::new();
    folder
        .eval(&["x = 1\n2 + add_wieghted(x)"])
        .fails(1, &["line 2, column 5", "did you mean `add_weighted`", "      ^^^^^^^^^^^^"]);
    folder.eval(&["add(1,, 2)"]).fails(1, &["column 7"]);
    folder.eval(&["add(1, 2, dtpe='u8')"]).fails(1, &["did you mean `dtype`"]);
    folder.eval(&["é + zeros([2], 'u8')"]).fails(1, &["unknown name `é`"]);
    folder.eval(&["zeros([2], 'u8') + zeros([3], 'u8')"]).fails(1, &["column 18", "[2]", "[3]"]);
    folder.eval(&["x = reshape(permute(zeros([2, 3], 'u8') + 1, [1, 0]), 6); 0"]).fails(1, &["column 5", "not packed"]);
    folder
        .eval(&["a = zeros(1, 'u8'); norm(a, 'l1', 0, a, a)"])
        .fails(1, &["too many", "mask=, *, minus=, keepdims=, dtype=)"]);
    folder.eval(&["roll(zeros(1, 'u8'), 0, 1.5)"]).fails(1, &["column 25", "a whole number, not 1.5"]);
    folder.eval(&["x, y = 1, 2, 3; x"]).fails(1, &["column 8", "a list of 2 values"]);
    folder.eval(&["x, 2 = 1, 2; x"]).fails(1, &["column 4", "only a name or a slice"]);
    folder.eval(&["[1, 2][-3]"]).fails(1, &["no index -3"]);
    folder.eval(&["zeros(1, 'u8').shap"]).fails(1, &["column 16", "`shape`"]);
    folder.eval(&["min_max_loc(zeros(1, 'u8')).maks"]).fails(1, &["did you mean `max`"]);
    folder.eval(&["x = 1; x.(2)"]).fails(1, &["expected a name"]);
    folder.eval(&["x = 1"]).fails(1, &["must end with an expression"]);
    for deep in ["(", "[", "-", "abs(", "a["] {
        folder.eval(&[&deep.repeat(20_000)]).fails(1, &["nested more than 64"]);
    }
    folder.eval(&[&format!("a = [1]; {}a", "a = [a, a]; ".repeat(99))]).fails(1, &["a million"]);
    assert_eq!(folder.eval(&[&format!("zeros([], 'u16'){}", "+1".repeat(30_000))]).json(), 30_000);
    folder.eval(&["a", "a.png"]).fails(2, &["NAME=FILE"]);
    folder.eval(&["1", "-o", "a.gif"]).fails(2, &[".png"]);
    folder.run(&["eval", "1", "--backend", "cuda"]).fails(2, &["vulkan"]);
}

#[test]
fn check_and_stats_run_on_the_gpu() {
    let (folder, photo) = (Folder::new(), fixture("../../examples/data/cat.jpg"));
    let program = "add_weighted(a, 0.7, flip(a, [1]), 0.3, 0) - [10, 0, 0]";
    let ran = folder
        .run(&["eval", program, &format!("a={}", photo.display()), "-o", "out.png", "--check", "--stats"])
        .succeeds();
    let stats: Value = serde_json::from_str(ran.err.lines().last().unwrap()).unwrap();
    assert_eq!(stats["backend"], GPU.info().adapter.backend.to_string());
    assert_eq!((&stats["dispatches"], &stats["pipelines_compiled"]), (&json!(1), &json!(1)));
    assert_eq!(image::image_dimensions(folder.path("out.png")).unwrap(), image::image_dimensions(photo).unwrap());
    assert!(folder.run(&["info"]).succeeds().out.contains(&GPU.info().adapter.name));
    assert_eq!(folder.run(&["formats"]).succeeds().out.lines().count(), 1 + 185);
    folder.run_with(&["eval", "1"], &[("WGPU_ADAPTER_NAME", "no such card")]).fails(1, &["no such card"]);
}

#[test]
fn an_adapter_is_chosen_by_its_index() {
    let (folder, own) = (Folder::new(), GPU.info().adapter);
    let (backend, index) = (own.backend.to_string(), own.index.to_string());
    let listing = folder.run(&["info", "--backend", &backend, "--index", &index]).succeeds().out;
    let chosen = listing.lines().find(|line| line.starts_with('*')).unwrap();
    assert!(chosen.contains(&own.name) && chosen.ends_with(&format!("index {index}")), "{listing}");

    folder.run(&["eval", "1", "--index", "99"]).fails(1, &["index 99", &own.name]);
    folder.run(&["eval", "1", "--backend", "cpu", "--index", "1"]).fails(1, &["no index 1"]);
    folder.run_with(&["eval", "1"], &[("WGPIX_ADAPTER_INDEX", "99")]).fails(1, &["index 99"]);
    folder.run_with(&["eval", "1"], &[("WGPIX_ADAPTER_INDEX", "first")]).fails(1, &["WGPIX_ADAPTER_INDEX", "first"]);
    folder.run_with(&["eval", "1", "--index", &index], &[("WGPIX_ADAPTER_INDEX", "99")]).succeeds();
}

/// The Vulkan loader lists a driver as often as it is named.
#[test]
#[ignore = "needs Mesa's software Vulkan"]
fn two_adapters_of_one_name_have_two_indices() {
    let folder = Folder::new();
    let manifests = ["first.json", "second.json"].map(|name| folder.path(name));
    for manifest in &manifests {
        let driver = json!({"library_path": "libvulkan_lvp.so", "api_version": "1.1.0"});
        fs::write(manifest, json!({"file_format_version": "1.0.0", "ICD": driver}).to_string()).unwrap();
    }
    let drivers = std::env::join_paths(manifests).unwrap().into_string().unwrap();
    let variables = [("VK_ICD_FILENAMES", drivers.as_str()), ("WGPU_BACKEND", "vulkan")];
    let listing = folder.run_with(&["info", "--index", "1"], &variables).succeeds().out;
    let twins: Vec<_> = listing.lines().filter(|line| line.contains("vulkan") && line.contains("llvmpipe")).collect();
    assert!(twins[0].starts_with(' ') && twins[0].ends_with("index 0"), "{listing}");
    assert!(twins[1].starts_with('*') && twins[1].ends_with("index 1"), "{listing}");
}

#[cfg(unix)]
#[test]
fn the_commands_in_the_docs_run() {
    let folder = Folder::new();
    fs::create_dir(folder.path("frames")).unwrap();
    for (from, to) in [("cat", "day.jpg"), ("coffee", "night.jpg"), ("cat", "frames/1.jpg")] {
        fs::copy(format!("examples/data/{from}.jpg"), folder.path(to)).unwrap();
    }
    let pages = ["README.md", "docs/command.md"].map(|page| fs::read_to_string(page).unwrap()).concat();
    let lines: Vec<_> = pages.lines().filter_map(|line| line.strip_prefix("wgpix eval ")).collect();
    assert!(lines.len() >= 4);
    for line in lines {
        let output = Command::new("sh")
            .args(["-c", &format!("\"$0\" eval {line}"), &program()])
            .current_dir(&folder.0)
            .output()
            .unwrap();
        assert!(output.status.success(), "{line}: {output:?}");
    }
}

fn assert_published_digests(backend: &str) {
    let docs = fs::read_to_string("docs/backends.md").unwrap();
    let table = Folder::new().run(&["selftest", "--backend", backend]).succeeds().out;
    let digests: Vec<_> = table.lines().filter(|line| line.starts_with("digest")).collect();
    assert!(!digests.is_empty(), "{table}");
    assert!(digests.iter().all(|line| docs.contains(line)), "docs/backends.md lacks a digest of\n{table}");
}

#[test]
fn selftest_gives_the_published_digests_on_the_cpu() {
    assert_published_digests("cpu");
}

#[test]
#[ignore = "takes minutes on a software driver; .ci/run has it"]
fn selftest_gives_the_published_digests_on_the_gpu() {
    assert_published_digests(&GPU.info().adapter.backend.to_string());
}

/// Mesa can be made to answer as NVIDIA's driver does.
#[test]
#[ignore = "needs Mesa's software OpenGL"]
fn an_opengl_3_context_runs_kernels_or_is_not_listed() {
    let with_glsl = |version, args: &[&str]| {
        let old =
            [("WGPU_BACKEND", "gl"), ("MESA_GL_VERSION_OVERRIDE", "3.3"), ("MESA_GLSL_VERSION_OVERRIDE", version)];
        Folder::new().run_with(args, &old)
    };
    let listing = ["info", "--backend", "cpu"];
    assert!(with_glsl("430", &listing).succeeds().out.contains("(3.3 "));
    for row in ["group reductions", "histogram", "views"] {
        with_glsl("430", &["selftest", "--only", row]).succeeds();
    }
    assert!(!with_glsl("330", &listing).succeeds().out.contains("llvmpipe"));
    with_glsl("330", &["eval", "1"]).fails(1, &["did not open"]);
}
