//! Finds what moves in a sequence of frames, against a running background.
//!
//! The picture is the last frame, with the moving pixels tinted.

mod common;

use common::Outcome;
use wgpix::*;

/// The picture, and the moving pixels of each frame.
fn watch(engine: &Engine) -> Outcome<(Array, Vec<u32>)> {
    let (scene, intruder) =
        (common::photograph(engine, 1)?, common::photograph(engine, 0)?.slice(s![80..160, 130..220])?);
    let smooth = |frame: &Array| gaussian_blur(convert_color(frame, ColorSpace::Rgb, ColorSpace::Gray), 5);
    let (frame, background) = (copy(&scene).eval()?, convert(smooth(&scene), DType::F32).eval()?);
    let (moving, mut counts) = (engine.zeros(&scene.shape()[..2], DType::U8)?, Vec::new());
    for left in (5..340).step_by(30) {
        frame.assign(&scene)?;
        frame.slice(s![200..280, left..left + 90])?.assign(&intruder)?;

        // One kernel makes the frame grey, blurs it and marks what has changed. A second closes the gaps.
        let difference = absdiff(smooth(&frame), convert(&background, DType::U8));
        moving.assign(dilate(threshold(difference, 25.0, 255.0, Threshold::Binary)).iterations(2))?;
        counts.push(count_nonzero(&moving).eval()?);
        background.assign(add_weighted(&background, 0.97, smooth(&frame), 0.03, 0.0).dtype(DType::F32))?;
    }
    frame.assign_where(&moving, &frame + [0, 90, 0])?;
    Ok((frame, stack(counts, 0).eval()?.to_vec()?))
}

fn main() -> Outcome<()> {
    let ((picture, counts), (reference, expected)) = (watch(&common::engine()?)?, watch(&Engine::reference())?);
    println!("Moving pixels in each frame: {counts:?}");
    if counts != expected {
        return Err("the counts differ from the CPU reference's".into());
    }
    common::validate_and_save(&picture, &reference, "motion_mask.png")
}
