//! Finds what moves in a sequence of frames, against a running background. Only the boxes come back from the device.
//!
//! The picture is the last frame, with the moving pixels tinted and their boxes drawn.

mod common;

use common::Outcome;
use wgpix::*;

/// With a fixed number of rows, the table needs no wait for the count of objects.
const MOST_OBJECTS: usize = 64;
const LEAST_AREA: f64 = 400.0;

/// Left, top, width and height.
type Boxes = Vec<[isize; 4]>;

fn smooth(frame: &Array) -> Outcome<Array> {
    Ok(gaussian_blur(convert_color(frame, ColorSpace::Rgb, ColorSpace::Gray), 21).eval()?)
}

/// What differs from the background, which then takes in a little of the frame.
fn moving(frame: &Array, background: &Array) -> Outcome<(Array, Boxes)> {
    let blurred = smooth(frame)?;
    let mask = dilate(greater(absdiff(&blurred, convert(background, DType::U8)), 20)).iterations(2).eval()?;
    background.assign(accumulate_weighted(&blurred, background, 0.02))?;
    let table =
        component_stats(connected_components(&mask).eval()?.labels).count(MOST_OBJECTS).eval()?.to_vec::<f64>()?;
    let objects = table.as_chunks::<7>().0.iter().skip(1).filter(|row| row[4] >= LEAST_AREA);
    Ok((mask, objects.map(|row| [0, 1, 2, 3].map(|column| row[column] as isize)).collect()))
}

/// The picture, and the boxes of each frame.
fn watch(engine: &Engine) -> Outcome<(Array, Vec<Boxes>)> {
    let (scene, intruder) =
        (common::photograph(engine, 1)?, common::photograph(engine, 0)?.slice(s![170..250, 190..280])?);
    let (frame, background) = (copy(&scene).eval()?, convert(smooth(&scene)?, DType::F32).eval()?);
    let mut found = Vec::new();
    for left in (5..130).step_by(30) {
        frame.assign(&scene)?;
        frame.slice(s![180..260, left..left + 90])?.assign(&intruder)?;
        frame.slice(s![left + 20..left + 60, 380..420])?.assign(20)?;
        let (mask, boxes) = moving(&frame, &background)?;
        frame.assign_where(&mask, &frame + [0, 50, 0])?;
        for &[x, y, width, height] in &boxes {
            let (region, inside) = (frame.slice(s![y..y + height, x..x + width])?, s![2..-2, 2..-2]);
            region.assign(pad(region.slice(inside)?, &[(2, 2), (2, 2), (0, 0)]).value([0, 255, 0]))?;
        }
        found.push(boxes);
    }
    Ok((frame, found))
}

fn main() -> Outcome<()> {
    let ((picture, found), (reference, expected)) = (watch(&common::engine()?)?, watch(&Engine::reference())?);
    found.iter().enumerate().for_each(|(number, boxes)| println!("Frame {number}: {boxes:?}"));
    if found != expected {
        return Err("the boxes differ from the CPU reference's".into());
    }
    common::validate_and_save(&picture, &reference, "motion_mask.png")
}
