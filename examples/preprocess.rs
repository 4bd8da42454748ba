//! Turns a frame of video into a detector's input in one kernel, and cuts what was "found" out for a classifier.
//!
//! The picture has the detector's input on the left, turned back into bytes, and the crops on the right.

mod common;

use common::Outcome;
use wgpix::{ColorSpace::*, DType::*, *};

const SIDE: usize = 320;
const MEANS: [f64; 3] = [123.7, 116.3, 103.5];
const DEVIATIONS: [f64; 3] = [58.4, 57.1, 57.4];
/// What a detector might give for the eyes, the nose and the whole face: x0 y0 x1 y1 in its input.
const FOUND: [[i32; 4]; 4] = [[95, 110, 150, 160], [200, 125, 250, 175], [155, 200, 215, 250], [60, 70, 280, 266]];

/// From NV12 to normalised planes of f16, with no temporary.
fn detectors_input(frame: &Array) -> Expr {
    let boxed = letterbox(convert_color(frame, Nv12, Rgb), [SIDE, SIDE]).value(114);
    Expr::from(convert((convert(boxed, F32) - MEANS) / DEVIATIONS, F16)).permute(&[2, 0, 1])
}

/// The boxes go back to the frame's own pixels, and are cut out of it, without leaving the device.
fn crops(frame: &Array, found: &Array) -> Outcome<Expr> {
    let (height, width) = (frame.shape()[0] * 2 / 3, frame.shape()[1]);
    let LetterboxGeometry { scale, offset: [left, top], .. } = letterbox_geometry([height, width], [SIDE, SIDE])?;
    let boxes = (found - [left, top, left, top].map(|margin| margin as f64)) / scale;
    Ok(crop_resize_by(convert_color(frame, Nv12, Rgb), boxes, [SIDE / 2, SIDE / 2]).into())
}

fn picture(engine: &Engine) -> Outcome<Array> {
    let frame = convert_color(common::photograph(engine, 0)?, Rgb, Nv12).eval()?;
    let input = detectors_input(&frame).eval()?;
    let shown = convert(convert(input.permute(&[1, 2, 0])?, F32) * DEVIATIONS + MEANS, U8);
    let crops = crops(&frame, &engine.upload(FOUND.as_flattened(), [4, 4])?)?;
    let grid = crops.reshape([2, 2, SIDE / 2, SIDE / 2, 3]).permute(&[0, 2, 1, 3, 4]).reshape([SIDE, SIDE, 3]);
    Ok(concatenate([shown.into(), grid], 1).eval()?)
}

fn main() -> Outcome<()> {
    common::validate_and_save(&picture(&common::engine()?)?, &picture(&Engine::reference())?, "preprocess.png")
}
