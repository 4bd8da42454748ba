//! A magnetic domain wall travels along a strip, and shifts keep it centred with its region map.
//!
//! The picture has one band per snapshot: the wall stays, and the regions slide past it.

#[expect(dead_code, reason = "this example has no photograph")]
mod common;

use common::Outcome;
use wgpix::*;

const HEIGHT: usize = 24;
const WIDTH: usize = 384;

fn simulate(engine: &Engine) -> Outcome<Array> {
    // Planar components: z is up on the left and down on the right, and y points through the wall.
    let across = || (0..WIDTH).map(|x| (x as f32 - WIDTH as f32 / 2.0) / 12.0);
    let profile: Vec<f32> =
        across().map(|_| 0.0).chain(across().map(|x| 1.0 / x.cosh())).chain(across().map(|x| -x.tanh())).collect();
    let field = copy(engine.upload(&profile, [3, 1, WIDTH])?.broadcast([3, HEIGHT, WIDTH])?).eval()?;
    let region_at = |x: usize| (x / 50 % 3) as u8;
    let regions =
        copy(engine.upload(&(0..WIDTH).map(region_at).collect::<Vec<_>>(), [WIDTH])?.broadcast([HEIGHT, WIDTH])?)
            .eval()?;

    let (mut travelled, mut snapshots) = (0, Vec::new());
    for step in 0..160 {
        // In place of a solver: half a cell of upwind transport.
        let (up, down) = ([0, 0, 1], [0, 0, -1]);
        field.assign(add_weighted(&field, 0.5, shift_carry(&field, -1, 1, up, down), 0.5, 0.0))?;

        let imbalance: f64 = mean(field.slice(s![2])?).eval()?.to_vec()?[0];
        if imbalance > 4.0 / WIDTH as f64 {
            field.assign(shift_carry(&field, -1, -1, up, down))?;
            regions.assign(shift(&regions, -1, -1).high(region_at(WIDTH + travelled)))?;
            travelled += 1;
        }
        if step % 20 == 0 {
            let colours = convert(field.permute(&[1, 2, 0])?, DType::U8).alpha(100.0).beta(150.0);
            let band = colours - (&regions * 25).reshape([HEIGHT, WIDTH, 1]);
            snapshots.push(pad(band, &[(0, 2), (0, 0), (0, 0)]).eval()?);
        }
    }
    println!("{engine:?}: the window moved {travelled} cells.");
    Ok(stack(&snapshots, 0).reshape([snapshots.len() * (HEIGHT + 2), WIDTH, 3]).eval()?)
}

fn main() -> Outcome<()> {
    common::validate_and_save(&simulate(&common::engine()?)?, &simulate(&Engine::reference())?, "moving_window.png")
}
