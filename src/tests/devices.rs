//! Limits and faults that no public function can give a device.

use crate::{
    device::Device,
    gpu::run::{Gpu, Waiting},
    *,
};

fn engine_with(options: EngineOptions, change: impl FnOnce(&mut Gpu)) -> Engine {
    let mut gpu = pollster::block_on(Gpu::open(&options, Waiting::Block)).expect("this test needs a GPU adapter");
    change(&mut gpu);
    Engine(Device::from(gpu))
}

#[test]
fn work_beyond_the_budget_takes_more_submissions_and_changes_no_bit() -> Result<()> {
    let engine = engine_with(EngineOptions::new(), |gpu| gpu.limits.work = 1 << 24);
    let values: Vec<_> = (0..300 * 260).map(|index| index as f32 / 7.0).collect();
    let cases: [fn(&Array) -> Expr; 5] = [
        |a| sqrt(a),
        |a| sum(sqrt(a)).into(),
        |a| sum(sqrt(Expr::from(a).flip(&[1]))).into(),
        |a| sum(sqrt(a)).axis(&[0]).into(),
        |a| histogram(sqrt(a), 9, (0.0, 99.0)).into(),
    ];
    for (number, case) in cases.into_iter().enumerate() {
        let a = engine.upload(&values, [300, 260])?;
        engine.synchronize()?;
        let before = engine.stats().submissions;
        let result = case(&a).eval()?;
        assert!(engine.stats().submissions >= before + 2, "case {number}");
        let expected = case(&Engine::reference().upload(&values, [300, 260])?).eval()?;
        assert_eq!(result.to_bytes()?, expected.to_bytes()?, "case {number}");
    }
    Ok(())
}
