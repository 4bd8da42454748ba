//! The WGSL that each kernel family generates, compared with `tests/snapshots/`.
//!
//! A snapshot has the generated code, the overrides, and the names that are linked from `shaders/`.
//! After a deliberate change, run `UPDATE_EXPECT=1 cargo test --lib` and read the diff.

use expect_test::expect_file;

use super::{EXACT, LIMITS, NATIVE, plan_assign, plan_eval, zeros};
use crate::{
    base::dtype::DType::*,
    gpu::{
        plan::Plan,
        wgsl::{self, Behaviour},
    },
    *,
};

/// The name that a line of `shaders/` declares at module scope, if any.
fn declared_name(line: &str) -> Option<&str> {
    let keywords = ["fn", "struct", "alias", "const", "override", "var"];
    let mut words = line.split_whitespace().filter(|_| !line.starts_with(' '));
    words.find(|word| keywords.iter().any(|keyword| word.starts_with(keyword)))?;
    words.find(|word| !word.ends_with('>'))?.split(['(', ':']).next()
}

/// Compares the last kernel of a plan with its snapshot.
fn check(name: &str, plan: Plan, device: Behaviour) {
    let shader = wgsl::assemble(&plan.dispatches.last().unwrap().kernel, device).unwrap();
    let is_generated = |part: &&str| part.starts_with("const LANES") || part.starts_with("const SOURCES");
    let generated = shader.source.split("\n\n").find(is_generated).unwrap();
    let library = shader.source.replace(generated, "");
    let mut linked: Vec<_> = library.lines().filter_map(declared_name).collect();
    linked.sort_unstable();
    let mut text = format!("// entry point: {}\n", shader.entry_point);
    text.extend(shader.overrides.iter().map(|(name, value)| format!("// override {name} = {value}\n")));
    text += &format!("\n{generated}\n\n");
    text.extend(linked.chunks(6).map(|names| format!("// linked: {}\n", names.join(" "))));
    expect_file![format!("{}/tests/snapshots/{name}.wgsl", env!("CARGO_MANIFEST_DIR"))].assert_eq(&text);
}

#[test]
fn map_kernels() -> Result<()> {
    let (a, b, mask) = (zeros(&[40, 50, 3], U8), zeros(&[40, 50, 3], U8), zeros(&[40, 50], U8));
    let (floats, doubles) = (zeros(&[40, 50, 4], F32), zeros(&[100], F64));
    let region = a.slice(s![1.., 1..])?;
    let blend = |a: &Array, b: &Array| add_weighted(a, 0.7, b, 0.3, 10.0);
    let srgb = PixelFormat::from_names("sRGBA", "UNORM_INT8")?;
    check("map_packed", plan_eval((&a + &b) ^ 1, LIMITS), NATIVE);
    check("map_blend", plan_eval(blend(&a, &b), LIMITS), NATIVE);
    check("map_blend_software", plan_eval(blend(&a, &b), LIMITS), Behaviour::default());
    let no_fma = Behaviour { f32: ExactFloats { fma: false, ..EXACT }, ..NATIVE };
    check("map_blend_no_fma", plan_eval(blend(&a, &b), LIMITS), no_fma);
    check("map_region_in_place", plan_assign(&region, blend(&region, &b.slice(s![..-1, ..-1])?), LIMITS), NATIVE);
    check("map_masked_list", plan_eval(add(&a, [1, 2, 3]).mask(&mask), LIMITS), NATIVE);
    check("map_checked_floats", plan_eval(&floats * &floats / 3, LIMITS), NATIVE);
    check("map_doubles", plan_eval(sqrt(&doubles + 1), LIMITS), NATIVE);
    let less_one = &doubles - 1;
    let polynomial = (0..4).fold(less_one.clone(), |x, _| maximum(x * &less_one, 0) + 1);
    check("map_shared_fma", plan_eval(polynomial, LIMITS), Behaviour::default());
    check("map_shifted_mirror", plan_eval(shift(a.flip(&[1])?, 0, 2), LIMITS), NATIVE);
    check("map_table", plan_eval(take(&floats, &[0, 5, 1, 1, 2, 3, 9, 8, 7], 0), LIMITS), NATIVE);
    check("map_tabulated", plan_eval(&a * [0.5, 0.7, 1.1], LIMITS), NATIVE);
    check(
        "map_pixels",
        plan_eval(convert_color(zeros(&[60, 50], U8), ColorSpace::Nv12, ColorSpace::Rgb), LIMITS),
        NATIVE,
    );
    check("map_srgb", plan_eval(pack(&floats, srgb), LIMITS), NATIVE);
    Ok(())
}

#[test]
fn sweep_kernels() {
    let a = zeros(&[40, 50, 3], U8);
    check("sweep_resize", plan_eval(resize(&a, [60, 72]), LIMITS), NATIVE);
    check("sweep_skewed_warp", plan_eval(warp_affine(&a, &[[[0.9, 0.3, 1.0], [-0.3, 0.9, 2.0]]]), LIMITS), NATIVE);
}

#[test]
fn a_warp_has_no_inner_form_for_a_compiler_that_inlines_little() {
    let plan = plan_eval(warp_affine(zeros(&[36, 44, 3], U8), &[[[0.9, 0.3, -4.0], [-0.3, 0.9, 7.0]]]), LIMITS);
    for inlines_little in [false, true] {
        let shader = wgsl::assemble(&plan.dispatches[0].kernel, Behaviour { inlines_little, ..NATIVE }).unwrap();
        assert_eq!(shader.source.contains("inner_lane"), !inlines_little);
        assert!(shader.source.contains("for (var lane = at.first"));
    }
}

#[test]
fn filter_kernels() {
    check("strips_skewed_sobel", plan_eval(sobel(zeros(&[40, 51], U8), [0, 1]).dtype(I16), LIMITS), NATIVE);
    check("strips_paired_gaussian", plan_eval(gaussian_blur(zeros(&[40, 48], U8), 3), LIMITS), NATIVE);
    check("strips_checked_gaussian", plan_eval(gaussian_blur(zeros(&[40, 48], F32), 3), LIMITS), NATIVE);
}

#[test]
fn transpose_kernels() -> Result<()> {
    check("transpose_bytes", plan_eval(zeros(&[64, 64, 3], U8).rot90(1)?, LIMITS), NATIVE);
    check("transpose_words", plan_eval(zeros(&[64, 64], F32).rot90(1)?, LIMITS), NATIVE);
    Ok(())
}

#[test]
fn reduce_kernels() {
    let (a, floats) = (zeros(&[40, 50, 3], U8), zeros(&[40, 50], F32));
    check("reduce_along_channels", plan_eval(mean(&a).axis(&[0, 1]), LIMITS), NATIVE);
    check("reduce_along_software", plan_eval(sum(&floats), LIMITS), Behaviour::default());
    check("reduce_across", plan_eval(max(&floats).axis(&[0]), LIMITS), NATIVE);
}

#[test]
fn scan_kernels() {
    check("scan_blocks", plan_eval(cumsum(zeros(&[2000], U8)).dtype(I32), LIMITS), NATIVE);
}

#[test]
fn count_kernels() {
    check("count_local", plan_eval(histogram(zeros(&[2000], U8), 256, (0.0, 256.0)), LIMITS), NATIVE);
    check("count_global", plan_eval(histogram(zeros(&[2000], F32), 5000, (0.0, 1.0)), LIMITS), NATIVE);
}
