//! Arrays beyond a binding, chains beyond a kernel, and shapes beyond everything.

use wgpix::{interop::wgpu31, *};

use crate::{interop::device_within, support::*};

#[test]
fn every_family_splits_at_the_binding_limit() {
    let format = PixelFormat::from_names("sRGB", "UNORM_INT8").unwrap();
    let indices: Vec<_> = (0..50).map(|i| i * i % 300).collect();
    type Work<'a> = &'a dyn Fn(&Array) -> Result<Expr>;
    let cases: [(&str, DType, Work); 14] = [
        ("mirror", DType::U8, &|a| Ok(a + a.flip(&[0, 1])?)),
        ("transpose", DType::U8, &|a| Ok(a.permute(&[1, 0, 2])?.into())),
        ("planar", DType::F64, &|a| Ok(a.permute(&[2, 0, 1])?.into())),
        ("roll", DType::U16, &|a| Ok(pad(roll(a, 0, 111), &[(3, 1)]).into())),
        ("take", DType::I16, &|a| Ok(take(a, &indices, 0))),
        ("large table", DType::U16, &|a| Ok(lut(a, a.reshape([a.len()])?.slice(s![..65536])?))),
        ("device reverse", DType::U8, &|a| Ok(reverse(a, a.engine().upload(&[0, 2], [2])?).into())),
        ("pack", DType::F32, &|a| Ok(unpack(pack(a, format), format).into())),
        ("float sum", DType::F32, &|a| Ok(sum(clamp(a, -9, 9)).into())),
        ("strided float sum", DType::F64, &|a| Ok(sum(clamp(a.rot90(1)?, -9, 9)).into())),
        ("integer sum", DType::U8, &|a| Ok(sum(a).into())),
        ("columns", DType::F32, &|a| Ok(mean(clamp(a, -9, 9)).axis(&[0]).into())),
        ("channels", DType::I32, &|a| Ok(max(a).axis(&[0, 1]).into())),
        ("many bins", DType::U16, &|a| Ok(histogram(a, 40_000, (0.0, 65536.0)).into())),
    ];
    for (name, dtype, work) in cases {
        check(&TINY, name, 1, |engine, rng| work(&random(engine, rng, dtype, &[300, 260, 3]))?.eval());
    }
}

#[test]
fn every_family_runs_within_downlevel_limits() -> Result<()> {
    let (device, queue) = device_within(wgpu31::wgpu::Limits::downlevel_defaults());
    assert_eq!(device.limits().max_compute_workgroup_storage_size, 16352);
    let engine = wgpu31::engine(&device, &queue, EngineOptions::new())?;
    type Work = fn(&Array) -> Expr;
    let cases: [(&str, DType, Work); 8] = [
        ("transpose of words", DType::U8, |a| Expr::from(a).permute(&[1, 0, 2])),
        ("transpose of bytes", DType::U8, |a| copy(a).reshape([64, 272]).permute(&[1, 0])),
        ("few bins", DType::U8, |a| histogram(a, 256, (0.0, 256.0)).into()),
        ("the most bins that a workgroup holds", DType::U16, |a| histogram(a, 4087, (0.0, 4087.0)).into()),
        ("one bin more", DType::U16, |a| histogram(a, 4088, (0.0, 4088.0)).into()),
        ("channels", DType::I32, |a| sum(a).axis(&[0, 1]).into()),
        ("columns", DType::F32, |a| max(a).axis(&[0]).into()),
        ("blend", DType::U8, |a| add_weighted(a, 0.7, Expr::from(a).flip(&[0]), 0.3, 0.0).into()),
    ];
    for (name, dtype, work) in cases {
        check(&engine, name, 1, |engine, rng| work(&random(engine, rng, dtype, &[64, 68, 4])).eval());
    }
    Ok(())
}

#[test]
fn a_long_chain_splits_and_overflows_no_stack() -> Result<()> {
    let work = || -> Result<()> {
        for engine in engines() {
            let a = engine.upload(&[1u32, 2], [2])?;
            let chain = (0..100_000).fold(Expr::from(&a), |x, _| x + &a);
            assert_eq!(values::<u32>(&chain), [100_001, 200_002]);
            assert_eq!(
                values::<u32>((0..60).fold(chain, |x, _| &x | &x)),
                [100_001, 200_002],
                "shared nodes count once"
            );
        }
        Ok(())
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap()
}

#[test]
fn a_chain_can_have_any_number_of_inputs() -> Result<()> {
    let arrays = (0..100u16).map(|value| PORTABLE.upload(&[value; 5], [5])).collect::<Result<Vec<_>>>()?;
    assert_eq!(values::<u16>(arrays.iter().fold(Expr::from(&arrays[0]), |total, next| total + next)), [4950; 5]);
    assert_eq!(values::<u16>(stack(&arrays, 0).slice(s![.., 0])), (0..100).collect::<Vec<_>>());
    Ok(())
}

#[test]
fn many_software_divisions_survive_a_driver_that_ends_long_loops() {
    check(&PORTABLE, "divisions", 1, |engine, rng| {
        let a = abs(clamp(random(engine, rng, DType::F64, &[300, 40]), -9, 9)) + 1;
        sum((0..14).fold(a.clone(), |x, _| &a / x)).axis(&[0]).eval()
    });
}

#[test]
fn many_software_products_survive_a_driver_that_ends_long_loops() {
    let folds: [fn(Expr) -> Expr; 3] = [|x| x, |x| sum(x).axis(&[0]).into(), |x| cumsum(x).axis(0).into()];
    for fold in folds {
        check(&PORTABLE, "products", 1, |engine, rng| {
            let a = clamp(random(engine, rng, DType::F64, &[1024, 16]), -1, 1).eval()?;
            fold((0..100).fold(Expr::from(&a), |x, _| x * &a + &a)).eval()
        });
    }
}

#[test]
fn huge_shapes_are_refused_at_once() -> Result<()> {
    for engine in engines() {
        let limit = engine.info().buffer_limit;
        let error = engine.zeros([1 << 20, 1 << 20], DType::F64).unwrap_err();
        assert!(
            matches!(error, Error::TooLarge { bytes: 8_796_093_022_208, limit: named, .. } if named == limit),
            "{error}"
        );
        assert!(matches!(engine.zeros([usize::MAX, usize::MAX, 0], DType::U8), Err(Error::Shape { .. })));
        assert!(matches!(engine.zeros([1; 7], DType::U8), Err(Error::Shape { .. })));
        let one = engine.upload(&[7u8], [1])?;
        assert!(matches!(one.broadcast([1 << 40])?.to_vec::<u8>(), Err(Error::TooLarge { .. })));
        assert_refused(pad(&one, &[(usize::MAX, 1)]), &["pad:", "limit"]);
        assert_eq!(values::<u8>(shift(&one, 0, isize::MIN).high(3)), [3]);
        assert_eq!(values::<u8>(roll(one.slice(s![isize::MIN..isize::MAX;isize::MAX])?, 0, isize::MIN)), [7]);
    }
    Ok(())
}

#[test]
fn empty_arrays_give_empty_results() -> Result<()> {
    for engine in engines() {
        let empty = engine.zeros([0, 3], DType::F32)?;
        assert_eq!(shift(&empty + [1, 2, 3], 0, 1).eval()?.shape(), [0, 3]);
        assert_eq!(values::<f64>(mean(&empty).axis(&[0])), [0.0; 3]);
        assert_eq!(values::<f32>(max(&empty)), [f32::NEG_INFINITY]);
        assert_eq!(values::<f32>(pad(&empty, &[(1, 0), (0, 0)]).value(2)), [2.0; 3]);
        assert_eq!(min_max_loc(&empty).get()?, None);
    }
    Ok(())
}
