//! Counts and measures the bright objects of a picture. Only a histogram, a count and the table come back from the device.
//!
//! The picture that it writes has each object in a colour of its own.

mod common;

use common::Outcome;
use wgpix::*;

const LEAST_AREA: u32 = 60;
const COLUMNS: usize = 7;
const AREA: isize = 4;
const COLOURS: [[u8; 3]; 7] =
    [[230, 60, 50], [60, 180, 75], [255, 210, 25], [0, 130, 200], [245, 130, 48], [170, 80, 220], [70, 220, 220]];

/// The picture, and a row for each label.
fn count(engine: &Engine) -> Outcome<(Array, Vec<f64>)> {
    let grey = convert_color(common::photograph(engine, 1)?, ColorSpace::Rgb, ColorSpace::Gray).eval()?;
    let opened = morphology(greater(&grey, otsu(&grey).get()?), MorphologyOp::Open);
    let labels = connected_components(opened).eval()?.labels;
    let table = component_stats(&labels).eval()?;

    // Each pixel looks up the area of its own label.
    let is_large = greater_equal(take_by(table.slice(s![.., AREA])?, &labels, 0), LEAST_AREA);
    let palette = engine.upload(COLOURS.as_flattened(), [COLOURS.len(), 3])?;
    let colours = take_by(palette, &labels % COLOURS.len() as u32, 0);
    let dimmed = convert_color(&grey / 2, ColorSpace::Gray, ColorSpace::Rgb);
    Ok((select(is_large & not_equal(&labels, 0), colours, dimmed).eval()?, table.to_vec()?))
}

fn main() -> Outcome<()> {
    let ((picture, table), (reference, expected)) = (count(&common::engine()?)?, count(&Engine::reference())?);
    if table != expected {
        return Err("the table differs from the CPU reference's".into());
    }
    let rows = table.as_chunks::<COLUMNS>().0;
    let large: Vec<_> =
        rows.iter().enumerate().skip(1).filter(|(_, row)| row[AREA as usize] >= LEAST_AREA.into()).collect();
    println!("{} objects, and {} specks.", large.len(), rows.len() - 1 - large.len());
    println!("label  left   top width height   area       x       y");
    for (label, [left, top, width, height, area, x, y]) in large {
        println!("{label:5} {left:5} {top:5} {width:5} {height:6} {area:6} {x:7.1} {y:7.1}");
    }
    common::validate_and_save(&picture, &reference, "count_objects.png")
}
