//! A contact sheet of one picture through twelve pixel formats, with each one's largest error.

mod common;

use common::Outcome;
use wgpix::*;

const FORMATS: [(&str, &str); 12] = [
    ("RGBA", "FLOAT"),
    ("RGBA", "HALF_FLOAT"),
    ("BGRA", "UNORM_INT8"),
    ("sRGBA", "UNORM_INT8"),
    ("RGB", "UNORM_SHORT_565"),
    ("RGB", "UNORM_SHORT_555"),
    ("RGBA", "UNORM_INT_101010_2"),
    ("RGBA", "SFIXED14"),
    ("RG", "SNORM_INT8"),
    ("R", "UNORM_INT16"),
    ("LUMINANCE", "UNORM_INT8"),
    ("RGB", "UNSIGNED_INT8"),
];

/// The sheet, and each format's largest error in its own codes (or ulps) and in the picture.
fn sheet(engine: &Engine) -> Outcome<(Array, Array)> {
    let picture =
        convert(common::photograph(engine, 1)?.slice(s![..;2, ..;2])?, DType::F32).alpha(1.0 / 256.3).eval()?;
    let (mut tiles, mut errors) = (Vec::new(), Vec::new());
    for (order, ty) in FORMATS {
        let format = PixelFormat::from_names(order, ty)?;
        let bytes = pack(&picture, format).eval()?;
        let restored = Expr::from(unpack(&bytes, format)).slice(s![.., .., ..3]).eval()?;
        errors.push(stack([max(abs(pack_error(&picture, &bytes, format))), max(absdiff(&picture, &restored))], 0));
        tiles.push(pad(convert(restored, DType::U8).alpha(255.0), &[(2, 2), (2, 2), (0, 0)]).value(255));
    }
    let (height, width) = (picture.shape()[0] + 4, picture.shape()[1] + 4);
    let grid = stack(tiles, 0).reshape([3, 4, height, width, 3]).permute(&[0, 2, 1, 3, 4]);
    Ok((grid.reshape([3 * height, 4 * width, 3]).eval()?, stack(errors, 0).eval()?))
}

fn main() -> Outcome<()> {
    let (picture, errors) = sheet(&common::engine()?)?;
    println!("{:30} {:>16} {:>16}", "Left to right, then down", "codes or ulps", "of full scale");
    for ((order, ty), error) in FORMATS.iter().zip(errors.to_vec::<f32>()?.chunks(2)) {
        println!("{order:10} {ty:19} {:16.4} {:16.6}", error[0], error[1]);
    }
    common::validate_and_save(&picture, &sheet(&Engine::reference())?.0, "pixel_formats.png")
}
