//! Checks every shader family without a device.

use naga::{Module, back, valid};

use super::{EXACT, LIMITS, NATIVE, plan_eval, zeros};
use crate::{
    api::evaluate,
    base::dtype::Ty,
    gpu::{
        plan::{Grid, Limits, PARAMS_BYTES, SHARED_STRUCTS, WalkParams},
        wgsl::{self, Behaviour, Shader, assemble, flatten, library::Library, probe},
    },
    graph::{
        Op,
        objects::{Linking, Objects},
    },
    term::Term,
    *,
};

const CAPABILITIES: valid::Capabilities =
    valid::Capabilities::FLOAT64.union(valid::Capabilities::SHADER_INT64).union(valid::Capabilities::SHADER_FLOAT16);

fn validate(source: &str) -> (Module, valid::ModuleInfo) {
    let module =
        naga::front::wgsl::parse_str(source).unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    let info = valid::Validator::new(valid::ValidationFlags::all(), CAPABILITIES).validate(&module);
    let info = info.unwrap_or_else(|error| panic!("{}", error.emit_to_string(source)));
    (module, info)
}

/// Writes SPIR-V and, unless the shader uses f64 or f16, MSL, HLSL and GLSL ES.
fn translate(shader: &Shader) {
    let (module, info) = validate(&shader.source);
    let (stage, name) = (naga::ShaderStage::Compute, shader.entry_point);
    let constants = shader.overrides.iter().cloned().collect();
    let (module, info) =
        back::pipeline_constants::process_overrides(&module, &info, Some((stage, name)), &constants).unwrap();
    let flat = flatten(shader).unwrap();
    let flat_info = valid::Validator::new(valid::ValidationFlags::all(), CAPABILITIES).validate(&flat).unwrap();
    assert!(!back::spv::write_vec(&flat, &flat_info, &Default::default(), None).unwrap().is_empty());
    if shader.source.starts_with("enable ") {
        return;
    }
    let options = back::msl::Options { lang_version: (2, 0), ..Default::default() };
    let (msl, entry_points) = back::msl::write_string(&module, &info, &options, &Default::default()).unwrap();
    assert!(msl.contains("kernel void") && entry_points.entry_point_names[0].is_ok());

    let mut hlsl = String::new();
    back::hlsl::Writer::new(&mut hlsl, &Default::default(), &Default::default()).write(&module, &info, None).unwrap();
    assert!(hlsl.contains("[numthreads("));
    let mut types = std::collections::HashSet::new();
    let twice = hlsl.lines().find(|line| line.starts_with("typedef") && !types.insert(*line));
    assert_eq!(twice, None, "HLSL's compilers refuse this:\n{}", shader.source);

    let mut glsl = String::new();
    let options = back::glsl::Options { version: back::glsl::Version::new_gles(310), ..Default::default() };
    let pipeline = back::glsl::PipelineOptions { shader_stage: stage, entry_point: name.into(), multiview: None };
    back::glsl::Writer::new(&mut glsl, &module, &info, &options, &pipeline, Default::default())
        .unwrap()
        .write()
        .unwrap();
    assert!(glsl.starts_with("#version 310 es"));
}

/// One expression for each family, access pattern and group of functions.
fn families(dtype: DType) -> Result<Vec<Expr>> {
    let engine = Engine::reference();
    let (a, mask) = (engine.zeros([40, 50, 3], dtype)?, engine.zeros([40, 50], DType::U8)?);
    let floats = convert(&a, DType::F32);
    let mut all = vec![
        (&a + &a) ^ maximum(absdiff(&a, [1, 2, 3]), &a),
        (add_weighted(&a, 0.7, a.flip(&[1])?, 0.3, 1.0) * &a / 3).mask(&mask),
        convert(sqrt(convert(shift(a.rot90(1)?, 1, 2), DType::F64)), dtype).into(),
        less(take(&a, &[0, 5, 1, 1, 2, 3, 9, 8, 7], 0), 3),
        copy(engine.zeros([64, 64], dtype)?.rot90(1)?),
        copy(engine.zeros([65, 63], dtype)?.rot90(1)?),
        &a * [0.5, 0.7, 1.1],
        sum(&a).into(),
        max(&a).axis(&[0]).into(),
        mean(&a).axis(&[0, 1]).into(),
        histogram(&a, 8, (0.0, 8.0)).into(),
        cumsum(&a).axis(1).into(),
        round(&a % &a),
        convert_color(&a, ColorSpace::Rgb, ColorSpace::Bgra).into(),
        exp(convert(&a, DType::F64)),
        convert_color(convert_color(&a, ColorSpace::Rgb, ColorSpace::Bgra) + 1, ColorSpace::Rgba, ColorSpace::Bgr)
            .into(),
    ];
    let turned = [[[0.9, 0.3, 1.0], [-0.3, 0.9, 2.0]]];
    all.push(warp_affine(&a, &turned).method(Interpolation::Nearest).into());
    all.push(pad(&a, &[(3, 3), (3, 3), (0, 0)]).border(Border::Reflect).into());
    all.push(dilate(&a).into());
    if matches!(dtype, DType::U8 | DType::F32) {
        let (odd, grey) = (a.slice(s![.., 1.., 0])?, convert_color(&a, ColorSpace::Rgb, ColorSpace::Gray));
        all.extend([gaussian_blur(grey, 5).into(), box_filter(&odd, [40, 7]).into(), median_blur(&odd, 7).into()]);
        all.extend([laplacian(&a).axes([0, 1, 2]).into(), bilateral_filter(&a, 3, 9.0, 1.0).into()]);
        let planes = Expr::from(convert(letterbox(&a, [31, 31]), DType::F16)).permute(&[2, 0, 1]);
        let others =
            [resize(&a, [9, 12]).antialias(true).into(), resize(&a, [1, 7]).into(), warp_affine(&a, &turned).into()];
        all.extend([planes].into_iter().chain(others));
    }
    for (order, ty) in [("sRGB", "UNORM_INT8"), ("RG", "HALF_FLOAT")] {
        let format = PixelFormat::from_names(order, ty)?;
        all.push(
            unpack(pack(floats.clone(), format), format)
                + pack_error(floats.clone(), pack(floats.clone(), format), format),
        );
    }
    Ok(all)
}

#[test]
fn every_family_translates_for_every_type() -> Result<()> {
    let mut kernels = std::collections::HashSet::new();
    for &dtype in DType::ALL {
        for expr in families(dtype)? {
            kernels.extend(
                evaluate::plan_of(expr.term("test")?, LIMITS)?.dispatches.into_iter().map(|dispatch| dispatch.kernel),
            );
        }
    }
    let (mask, labels) = (zeros(&[1, 40, 50], DType::U8), zeros(&[1, 40, 50], DType::I32));
    for (step, input, ty, shape) in [
        (Objects::Label(Linking::BY_BLOCKS), &mask, Ty::I32, &[2001][..]),
        (Objects::Hysteresis, &mask, Ty::U8, &[1, 40, 50]),
        (Objects::SquaredDistance, &mask, Ty::U32, &[1, 40, 50]),
        (Objects::Extents, &labels, Ty::I32, &[1, 5, 10]),
        (Objects::TileMoments, &mask, Ty::I64, &[1, 1, 1, 10]),
    ] {
        let plan = evaluate::plan_of(&Term::new(Op::Objects(step), ty, shape, [input.term()]), LIMITS)?;
        kernels.extend(plan.dispatches.into_iter().map(|dispatch| dispatch.kernel));
    }
    let mut entry_points = std::collections::BTreeSet::new();
    for kernel in &kernels {
        for floats in [
            Behaviour::default(),
            Behaviour { f32: EXACT, ..Behaviour::default() },
            Behaviour {
                f32: ExactFloats { fma: false, ..EXACT },
                specials: true,
                halves: true,
                ..Behaviour::default()
            },
            Behaviour { unguarded: true, ..NATIVE },
        ] {
            let shader = assemble(kernel, floats)?;
            translate(&shader);
            entry_points.insert(shader.entry_point);
        }
    }
    assert_eq!(entry_points.len(), 27);
    Ok(())
}

#[test]
fn comparisons_of_pairs_translate() -> Result<()> {
    let plan = plan_eval(median_blur(zeros(&[40, 64], DType::U8), 3), Limits { compares_pairs: true, ..LIMITS });
    let shader = assemble(&plan.dispatches[0].kernel, NATIVE)?;
    assert!(shader.source.starts_with("enable f16"));
    translate(&shader);
    Ok(())
}

#[test]
fn the_probes_and_the_tally_translate() {
    translate(&wgsl::tally().unwrap());
    [Ty::F32, Ty::F64].into_iter().for_each(|ty| translate(&probe(ty).unwrap()));
}

#[test]
fn parameters_are_laid_out_as_in_rust() {
    for &(name, size, fields) in SHARED_STRUCTS {
        let module = wgsl::Module::default();
        module.constant("SOURCES", "u32", 32);
        module.family_params(name);
        let (module, _) = validate(&module.link("params", &[]).unwrap().source);
        let layout = |name: &str| {
            let (_, ty) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some(name)).unwrap();
            let naga::TypeInner::Struct { members, span } = &ty.inner else { panic!("{name} is {ty:?}") };
            let offsets: Vec<_> = members.iter().map(|m| (m.name.as_deref().unwrap(), m.offset as usize)).collect();
            (offsets, *span as usize)
        };
        let (offsets, span) = layout(name);
        assert_eq!(span.next_multiple_of(16), size, "{name}");
        for field in fields.iter().filter(|(field, _)| *field != "padding") {
            assert!(offsets.contains(field), "{name} has {field:?} in Rust, and {offsets:?} in WGSL");
        }
        let (offsets, span) = layout("Params");
        let family = size_of::<Grid>() + size_of::<WalkParams>();
        let in_rust = [("grid", 0), ("walk", size_of::<Grid>()), ("family", family), ("sources", family + size)];
        assert_eq!(offsets[..4], in_rust, "{name}");
        assert!(span <= PARAMS_BYTES, "{name}");
    }
}

#[test]
fn the_linker_refuses_a_name_that_is_declared_twice_or_never() {
    let refusal = |write: fn(&wgsl::Module)| {
        let module = wgsl::Module::default();
        write(&module);
        module.link("probe_f32", &[]).err().unwrap().to_string()
    };
    assert!(refusal(|module| (1..3).for_each(|n| module.constant("N", "u32", n))).contains("`N` twice"));
    assert!(refusal(|module| module.formula("fence", "() -> u32", "0u")).contains("`fence` twice"));
    assert!(refusal(|module| _ = module.call("no_such_function", "")).contains("declares `no_such_function`"));
    let twice = Library::parse(&["const A = 1;\nfn f() {\n}", "var<private> f: u32;"]);
    assert!(twice.err().unwrap().to_string().contains("`f` twice"));
}

#[test]
fn a_function_is_copied_for_each_type() -> Result<()> {
    let source = "fn size(ty: u32) -> u32 {\n    return ty & 15u;\n}\n\
                  fn bytes(count: u32, ty: u32) -> u32 {\n    return max(count, 1u) * size(ty); // a comment\n}";
    let library = Library::parse(&[source])?;
    let copy = library.declaration("bytes_for_T0_TYPE").unwrap();
    assert_eq!(copy, "fn bytes_for_T0_TYPE(count: u32) -> u32 {\n    return max(count, 1u) * size_for_T0_TYPE;\n}");
    assert!(library.mentioned_in(&copy).eq(["bytes_for_T0_TYPE", "size_for_T0_TYPE"]));
    assert_eq!(
        library.declaration("size_for_T0_TYPE").unwrap().trim(),
        "override size_for_T0_TYPE: u32 = T0_TYPE & 15u;"
    );
    Ok(())
}
