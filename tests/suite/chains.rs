//! Seeded chains of every operation, over views of every type, against the reference.

use fastrand::Rng;
use wgpix::*;

use crate::support::*;

fn pick<T: Copy>(rng: &mut Rng, options: &[T]) -> T {
    options[rng.usize(..options.len())]
}

fn number(rng: &mut Rng) -> f64 {
    pick(rng, &[0.0, 1.0, 2.0, 0.5, 0.7, -3.0, 7.6, 300.0, -0.3, 1e10, 1e-30])
}

/// Something to combine with `x`: a view, a broadcast, a number or a list.
fn operand(engine: &Engine, rng: &mut Rng, dtype: DType, shape: &[usize]) -> Expr {
    match (rng.u8(..6), shape.last()) {
        (0, _) => number(rng).into(),
        (1, Some(&last)) => (0..last).map(|_| number(rng)).collect::<Vec<_>>().into(),
        (2, _) => {
            let shape: Vec<_> = shape.iter().map(|&extent| if rng.bool() { extent } else { 1 }).collect();
            random(engine, rng, dtype, &shape).into()
        }
        _ => random_view(engine, rng, dtype, shape).1.into(),
    }
}

fn element_wise(engine: &Engine, rng: &mut Rng, x: Expr) -> Result<Expr> {
    let (dtype, shape) = (x.dtype()?, x.shape()?.to_vec());
    let (other, to) = (pick(rng, DType::ALL), pick(rng, DType::ALL));
    let (same, mixed) = (operand(engine, rng, dtype, &shape), operand(engine, rng, other, &shape));
    let leading = rng.usize(..=shape.len());
    let mask = random_mask(engine, rng, &shape[..leading]);
    let [p, q, r] = [(); 3].map(|()| number(rng));
    let kind = pick(
        rng,
        &[Threshold::Binary, Threshold::BinaryInv, Threshold::Trunc, Threshold::ToZero, Threshold::ToZeroInv],
    );
    Ok(match rng.u8(..27) {
        0 => x + same,
        1 => same - x,
        2 => x * same,
        3 => x / same,
        4 => absdiff(x, same),
        5 => add(x, mixed).dtype(to).into(),
        6 => subtract(x, mixed).dtype(to).into(),
        7 => multiply(x, mixed).scale(p).dtype(to).into(),
        8 => divide(mixed, x).scale(p).dtype(to).into(),
        9 => add_weighted(x, p, mixed, q, r).dtype(to).into(),
        10 => scale_add(x, p, same),
        11 => minimum(x, same),
        12 => maximum(same, x),
        13 => !(x & same),
        14 => &x ^ (&x | same),
        15 => less(x, same),
        16 => greater_equal(x, same),
        17 => not_equal(x, same),
        18 => in_range(x, same, 300),
        19 => convert(x, to).into(),
        20 => convert(x, to).alpha(p).beta(q).into(),
        21 => convert_scale_abs(x).alpha(p).into(),
        22 => threshold(x, p, q, kind),
        23 => select(mask, x, same),
        24 if dtype.is_float() => sqrt(x),
        25 if dtype.size() == 1 => lut(x, random(engine, rng, to, &[256, shape.last().copied().unwrap_or(1)])),
        _ => abs(x).mask(mask),
    })
}

fn movement(engine: &Engine, rng: &mut Rng, x: Expr) -> Result<Expr> {
    let (dtype, shape) = (x.dtype()?, x.shape()?.to_vec());
    if shape.is_empty() || shape.contains(&0) {
        return Ok(x);
    }
    let (rank, axis) = (shape.len() as isize, rng.usize(..shape.len()));
    let (extent, axis) = (shape[axis] as isize, axis as isize);
    let amount = rng.isize(-extent..=extent);
    let fill: Vec<_> = (0..shape[shape.len() - 1]).map(|_| number(rng)).collect();
    let mut axes: Vec<_> = (0..rank).collect();
    rng.shuffle(&mut axes);
    Ok(match rng.u8(..12) {
        0 => shift(x, axis, amount).low(fill).high(7).into(),
        1 => roll(x, axis, amount),
        2 => pad(x, &axes.iter().map(|_| (rng.usize(..2), rng.usize(..3))).collect::<Vec<_>>()).value(9).into(),
        3 => take(x, &(0..pick(rng, &[2, 3, 4, 11])).map(|_| rng.isize(-extent..extent)).collect::<Vec<_>>(), axis),
        4 if rank < 5 => stack(
            [x.flip(&[axis]), random_view(engine, rng, dtype, &shape).1.into(), x],
            rng.isize(..=rank).rem_euclid(rank + 1),
        ),
        5 => x.permute(&axes),
        6 => x.reshape(axes.iter().map(|&axis| shape[axis as usize]).collect::<Vec<_>>()),
        7 => reverse(x, engine.upload(&[axis as i32, 9, -1], [3])?).innermost_first(rng.bool()).into(),
        8 if rank > 1 => shift_carry(x, axes[0], amount, 1, 2).component_axis(axes[1]).into(),
        9 => x.slice(&[Slice::from(rng.usize(..shape[0])..).step(pick(rng, &[1, 2, -1]))]),
        _ => x.flip(&[axis]),
    })
}

fn reduction(engine: &Engine, rng: &mut Rng, x: Expr) -> Result<Expr> {
    let shape = x.shape()?.to_vec();
    let axes: Vec<_> = (0..shape.len() as isize).filter(|_| rng.u8(..3) > 0).collect();
    let leading = rng.usize(..=shape.len());
    let mask = if rng.bool() { random_mask(engine, rng, &shape[..leading]) } else { engine.full([], 1, DType::U8)? };
    // Raw bits would make nearly every float sum infinite or NaN.
    let x = if x.dtype()?.is_float() && rng.u8(..4) > 0 { clamp(x, -1e4, 1e4) } else { x };
    Ok(match rng.u8(..7) {
        0 => norm(x, pick(rng, &[Norm::Inf, Norm::L1, Norm::L2])).axis(&axes).mask(mask).into(),
        1 if shape.iter().product::<usize>() < 20_000 => {
            histogram(x, pick(rng, &[1, 10, 256]), (-20.5, 300.0)).axis(&axes).mask(mask).into()
        }
        _ => pick(rng, &[sum as fn(Expr) -> builder::Reduction, mean, min, max, count_nonzero])(x)
            .axis(&axes)
            .mask(mask)
            .into(),
    })
}

/// A chain, either evaluated or assigned to a view. The view's whole parent is returned.
fn chain(engine: &Engine, rng: &mut Rng, scale: usize) -> Result<Array> {
    let shape = match rng.u8(..6) {
        0 => vec![rng.usize(..100 * scale * scale)],
        1 => vec![rng.usize(1..20 * scale), rng.usize(1..40 * scale)],
        2 => (0..rng.usize(..6)).map(|_| rng.usize(1..5 + scale / 3)).collect(),
        _ => vec![rng.usize(1..9 * scale), rng.usize(1..40 * scale), pick(rng, &[1, 2, 3, 3, 3, 4, 4, 5])],
    };
    let dtype = if rng.u8(..4) == 0 { DType::U8 } else { pick(rng, DType::ALL) };
    let (parent, view) = random_view(engine, rng, dtype, &shape);
    let mut x = Expr::from(&view);
    for _ in 0..rng.usize(1..5) {
        x = pick(rng, &[element_wise, element_wise, element_wise, movement, movement])(engine, rng, x)?;
    }
    if rng.u8(..4) == 0 {
        x = reduction(engine, rng, x)?;
    }
    if rng.bool() {
        return x.eval();
    }
    let (dtype, shape) = (x.dtype()?, x.shape()?.to_vec());
    let in_place = (dtype, &shape[..]) == (view.dtype(), view.shape());
    let (parent, view) = if in_place { (parent, view) } else { random_view(engine, rng, dtype, &shape) };
    match rng.usize(..=2 * shape.len() + 1) {
        leading if leading <= shape.len() => view.assign_where(random_mask(engine, rng, &shape[..leading]), x)?,
        _ => view.assign(x)?,
    }
    Ok(parent)
}

fn run(engine: &Engine, first_seed: u64, count: u32, scale: usize) {
    for seed in first_seed..first_seed + u64::from(cases(count)) {
        check(engine, "chain", seed, |engine, rng| chain(engine, rng, scale));
    }
}

#[test]
fn chains_match_the_reference() {
    run(&GPU, 0, 200, 1);
}

#[test]
fn chains_match_in_software_floats() {
    run(&PORTABLE, 1 << 20, 100, 1);
}

#[test]
fn chains_match_when_split_at_the_binding_limit() {
    run(&TINY, 2 << 20, 60, 12);
}
