//! Shifts, reversals and the other movements: worked examples, and the fast paths.

use wgpix::*;

use crate::support::*;

#[test]
fn shift_fills_from_the_end_that_data_leaves() -> Result<()> {
    for engine in engines() {
        let line = engine.upload(&[1u8, 2, 3, 4], [4])?;
        for (amount, expected) in
            [(1, [8, 1, 2, 3]), (3, [8, 8, 8, 1]), (4, [8; 4]), (0, [1, 2, 3, 4]), (-1, [2, 3, 4, 9]), (-7, [9; 4])]
        {
            assert_eq!(values::<u8>(shift(&line, 0, amount).low(8).high(9)), expected, "by {amount}");
        }
        let plane = line.reshape([1, 2, 2])?;
        assert_eq!(values::<u8>(shift(&plane, 1, -1).high([7, 8])), [3, 4, 7, 8]);
        assert_eq!(values::<u8>(shift(&plane, -1, -1).high([7, 8])), [2, 8, 4, 8]);
        line.assign(shift(&line, 0, 1))?;
        assert_eq!(line.to_vec::<u8>()?, [0, 1, 2, 3]);
    }
    Ok(())
}

#[test]
fn movement_keeps_every_bit_of_data_and_fills() -> Result<()> {
    let odd = [0x7F80_0001, 0x8000_0000, 1, 0xFFC1_2345].map(f32::from_bits);
    for engine in engines() {
        let moved = values::<f32>(shift(reverse(engine.upload(&odd, [4])?, [0]), 0, 1).low(odd[0]));
        assert_eq!(bytemuck::cast_slice::<_, u32>(&moved), [0x7F80_0001, 0xFFC1_2345, 1, 0x8000_0000]);
    }
    Ok(())
}

#[test]
fn shift_carry_repeats_the_edge_unless_it_is_zero() -> Result<()> {
    let (a, b, zero, tiny) = ([1f32, 0.0, 0.0], [0f32, 1.0, 0.0], [0f32, -0.0, 0.0], [0f32, 0.0, 1e-45]);
    let (low, high) = ([0.6f32, 0.8, 0.0], [0f32, 0.0, -1.0]);
    let cases = [
        ([a, b, zero], 2, [a, a, a]),
        ([a, b, zero], -1, [b, zero, high]),
        ([zero, a, b], 1, [low, zero, a]),
        ([zero, a, b], -5, [b, b, b]),
        ([tiny, a, b], 1, [tiny, tiny, a]),
    ];
    for engine in engines() {
        for (source, amount, expected) in cases {
            let cells = engine.upload(source.as_flattened(), [3, 3])?;
            assert_eq!(
                values::<f32>(shift_carry(&cells, 0, amount, low, high).component_axis(1)),
                expected.as_flattened()
            );
            let planar = Expr::from(shift_carry(cells.permute(&[1, 0])?, 1, amount, low, high));
            assert_eq!(values::<f32>(planar.permute(&[1, 0])), expected.as_flattened());
        }
    }
    Ok(())
}

#[test]
fn reverse_takes_a_set_of_axes_in_either_numbering() -> Result<()> {
    let (columns, rows, all, none) = ([3, 2, 1, 6, 5, 4], [4, 5, 6, 1, 2, 3], [6, 5, 4, 3, 2, 1], [1, 2, 3, 4, 5, 6]);
    let cases: [(&[i32], _, _); 6] = [
        (&[0], columns, rows),
        (&[-1], rows, columns),
        (&[0, 1], all, all),
        (&[0, -2], columns, rows),
        (&[], none, none),
        (&[0, 7], columns, rows),
    ];
    for engine in engines() {
        let a = engine.upload(&none, [2, 3])?;
        for (list, acl, numpy) in cases {
            for (innermost_first, expected) in [(true, acl), (false, numpy)] {
                let on_device = reverse(&a, engine.upload(list, [list.len()])?).innermost_first(innermost_first);
                assert_eq!(values::<i32>(on_device), expected, "{list:?}");
                match reverse(&a, list).innermost_first(innermost_first) {
                    on_host if list.contains(&7) => assert_refused(on_host, &["reverse:", "axis 7"]),
                    on_host => assert_eq!(values::<i32>(on_host), expected, "{list:?}"),
                }
            }
        }
    }
    Ok(())
}

#[test]
fn a_device_list_is_read_when_the_expression_runs() -> Result<()> {
    let engine = open(EngineOptions::new());
    let (a, axes) = (engine.upload(&[1u8, 2, 3, 4], [2, 2])?, engine.upload(&[0], [1])?);
    let reversed = Expr::from(reverse(&a, &axes));
    axes.assign(&axes + 1)?;
    let result = reversed.eval()?;
    assert_eq!(engine.stats().downloaded_bytes, 0);
    assert_eq!(result.to_vec::<u8>()?, [2, 1, 4, 3]);
    Ok(())
}

#[test]
fn the_rest_follow_numpy() -> Result<()> {
    for engine in engines() {
        let a = engine.upload(&[1u16, 2, 3, 4, 5, 6], [2, 3])?;
        assert_eq!(values::<u16>(roll(&a, 1, -4)), [2, 3, 1, 5, 6, 4]);
        assert_eq!(a.rot90(1)?.to_vec::<u16>()?, [3, 6, 2, 5, 1, 4]);
        assert_eq!(a.rot90(-1)?.to_vec::<u16>()?, [4, 1, 5, 2, 6, 3]);
        assert_eq!(values::<u16>(pad(&a, &[(0, 1), (1, 0)]).value(9)), [9, 1, 2, 3, 9, 4, 5, 6, 9, 9, 9, 9]);
        assert_eq!(values::<u16>(take(&a, &[2, 0, 0, -2], 1)), [3, 1, 1, 2, 6, 4, 4, 5]);
        assert_eq!(values::<u16>(stack([a.slice(s![1])?, a.slice(s![0])?], -1)), [4, 1, 5, 2, 6, 3]);
        assert_eq!(values::<u16>((&a + 0).permute(&[1, 0]).reshape([6])), [1, 4, 2, 5, 3, 6]);
        assert_eq!(a.slice(s![Slice::Ellipsis, 2..0;-1, Slice::NewAxis])?.to_vec::<u16>()?, [3, 2, 6, 5]);
        assert!(a.permute(&[1, 0])?.reshape([6]).is_err());
        assert_refused(take(&a, &[3], 1), &["take:", "index 3"]);
    }
    Ok(())
}

#[test]
fn swapping_the_low_bytes_of_a_word_keeps_them() -> Result<()> {
    let bytes: Vec<u8> = (0..240).collect();
    for channels in [2, 3, 4, 5] {
        let a = GPU.upload(&bytes, [240 / channels, channels])?;
        let backwards: Vec<_> = bytes.chunks(channels).flat_map(|pixel| pixel.iter().rev().copied()).collect();
        assert_eq!(values::<u8>(reverse(&a, [1])), backwards, "{channels} channels");
        assert_eq!(values::<f64>(sum(a.flip(&[1])?)), [28_680.0], "{channels} channels");
    }
    Ok(())
}

#[test]
fn transposes_match_by_tiles_and_in_general() {
    for (dtype, channels) in
        [(DType::U8, 1), (DType::U8, 2), (DType::U16, 1), (DType::U8, 3), (DType::U8, 4), (DType::F32, 1)]
    {
        for (height, width) in [(260, 580), (131, 77)] {
            for turns in [1, 3] {
                check(&GPU, &format!("{dtype} {height}x{width}x{channels}"), 1, |engine, rng| {
                    let parent = random(engine, rng, dtype, &[2, width + 4, height + 8, channels]);
                    let turned = random(engine, rng, dtype, &[height, width, 2, channels]).permute(&[2, 0, 1, 3])?;
                    let turned = copy(turned).eval()?.permute(&[1, 2, 0, 3])?.rot90(turns)?.permute(&[2, 0, 1, 3])?;
                    parent.slice(s![.., 4.., 4..-4])?.assign(turned).map(|()| parent)
                });
            }
        }
    }
    check(&GPU, "to planes", 1, |engine, rng| {
        copy(random(engine, rng, DType::U16, &[700, 801, 3]).permute(&[2, 0, 1])?).eval()
    });
}

/// The sides lie around the widths of the tiles, and the margins put rows at every byte of a word.
#[test]
fn transposes_of_any_sides_leave_their_surroundings() {
    for (dtype, channels) in [(DType::U8, 1), (DType::U8, 2), (DType::U8, 3), (DType::U16, 1)] {
        for seed in 0..u64::from(cases(25)) {
            check(&GPU, &format!("{channels} of {dtype}"), seed, |engine, rng| {
                let [height, width] = [(); 2].map(|()| pick(rng, &[32, 57, 117, 185, 373]) + rng.usize(..9));
                let ([before, after], images) = ([(); 2].map(|()| rng.usize(..3)), rng.usize(1..3));
                let source = random(engine, rng, dtype, &[images, width, after + height, channels]).slice(s![
                    ..,
                    ..,
                    after..
                ])?;
                let flipped = pick(rng, &[&[][..], &[1], &[2], &[1, 2]]);
                let parent = random(engine, rng, dtype, &[images, height, before + width + after, channels]);
                parent
                    .slice(s![.., .., before..before + width])?
                    .assign(source.flip(flipped)?.permute(&[0, 2, 1, 3])?)?;
                Ok(parent)
            });
        }
    }
}
