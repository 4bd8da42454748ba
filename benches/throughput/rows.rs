//! The work that is timed.

use wgpix::{DType::*, *};

/// What the height of an odd image is a multiple of.
pub const ODD_SLABS: usize = 63;
/// The sides of a frame of video.
pub const FRAME: [usize; 2] = [1080, 1920];

/// One timed piece of work on images of one type.
pub struct Row {
    pub name: String,
    pub dtype: DType,
    pub channels: usize,
    /// Distinct bytes read and written, per byte of one image.
    pub traffic: f64,
    /// Whether the images are regions that start at odd pixels of larger ones.
    pub region: bool,
    /// Whether the result is assigned through the mask.
    pub masked: bool,
    /// Whether both sides of the images are odd.
    pub odd: bool,
    /// Whether the images are whole numbers of frames, in RGB or in 4:2:0.
    pub video: bool,
    /// What one in a hundred of `b`'s f32 elements is replaced by.
    pub sprinkled: Option<f32>,
    /// Whether it finds the extrema of its result, and waits for them, rather than storing it.
    pub searches: bool,
    pub work: fn(&Operands) -> Expr,
}

pub struct Operands {
    pub a: Array,
    pub b: Array,
    pub c: Array,
    /// u8, one per pixel, half of them set.
    pub mask: Array,
}

fn format(order: &str, ty: &str) -> PixelFormat {
    PixelFormat::from_names(order, ty).expect("a legal format")
}

fn weighted(x: &Operands) -> Expr {
    add_weighted(&x.a, 0.7, &x.b, 0.3, 10.0).into()
}

fn row(name: &str, dtype: DType, channels: usize, traffic: f64, work: fn(&Operands) -> Expr) -> Row {
    let name = format!("{name} {dtype}x{channels}");
    Row {
        name,
        dtype,
        channels,
        traffic,
        region: false,
        masked: false,
        odd: false,
        video: false,
        sprinkled: None,
        searches: false,
        work,
    }
}

pub fn all() -> Vec<Row> {
    let mut rows = Vec::new();
    for (dtype, channels) in [(U8, 1), (U8, 3), (U8, 4), (U16, 1), (F32, 1), (F64, 1)] {
        rows.push(row("add", dtype, channels, 3.0, |x| &x.a + &x.b));
        rows.push(row("xor", dtype, channels, 3.0, |x| &x.a ^ &x.b));
        rows.push(row("add_weighted", dtype, channels, 3.0, weighted));
        rows.push(Row { region: true, ..row("region add_weighted", dtype, channels, 3.0, weighted) });
        let with_mask = 4.0 + 1.0 / (channels * dtype.size()) as f64;
        rows.push(Row { masked: true, ..row("masked add", dtype, channels, with_mask, |x| &x.a + &x.b) });
    }
    rows.push(Row { region: true, ..row("region add", U8, 3, 3.0, |x| &x.a + &x.b) });
    rows.push(row("add list", U8, 3, 2.0, |x| &x.a + [10, -20, 30]));
    rows.push(row("threshold", U8, 1, 2.0, |x| threshold(&x.a, 100.0, 255.0, Threshold::Binary)));
    rows.push(row("convert to f32", U8, 1, 5.0, |x| convert(&x.a, F32).into()));
    rows.push(row("chain", U8, 3, 4.0, |x| {
        maximum(absdiff(multiply(weighted(x) - &x.c, &x.a).scale(1.0 / 255.0), &x.b), &x.c)
    }));
    for dtype in [U8, F32] {
        rows.push(row("multiply", dtype, 1, 3.0, |x| &x.a * &x.b));
        rows.push(row("divide", dtype, 1, 3.0, |x| &x.a / &x.b));
        rows.push(row("shift x", dtype, 1, 2.0, |x| shift(volume(&x.a), 2, 1).into()));
        rows.push(row("shift y", dtype, 1, 2.0, |x| shift(volume(&x.a), 1, 1).into()));
        rows.push(row("shift z", dtype, 1, 2.0 - 1.0 / 64.0, |x| shift(volume(&x.a), 0, 1).into()));
        rows.push(row("transpose", dtype, 1, 2.0, |x| Expr::from(&x.a).permute(&[1, 0, 2])));
        rows.push(row("sum", dtype, 1, 1.0, |x| sum(&x.a).into()));
        rows.push(row("max", dtype, 1, 1.0, |x| max(&x.a).into()));
    }
    rows.push(row("reverse x", F32, 1, 2.0, |x| reverse(volume(&x.a), [2]).into()));
    rows.push(row("reverse y", F32, 1, 2.0, |x| reverse(volume(&x.a), [1]).into()));
    rows.push(row("reverse z", F32, 1, 2.0, |x| reverse(volume(&x.a), [0]).into()));
    rows.push(row("mirror", U8, 3, 2.0, |x| reverse(&x.a, [1]).into()));
    rows.push(row("transpose", U8, 3, 2.0, |x| Expr::from(&x.a).permute(&[1, 0, 2])));
    rows.push(row("HWC to CHW f32", U8, 3, 5.0, |x| Expr::from(convert(&x.a, F32)).permute(&[2, 0, 1])));
    rows.push(row("swap R and B", U8, 4, 2.0, |x| take(&x.a, &[2, 1, 0, 3], -1)));
    rows.push(row("channel means", U8, 3, 1.0, |x| mean(&x.a).axis(&[0, 1]).into()));
    rows.push(row("histogram", U8, 1, 1.0, |x| histogram(&x.a, 256, (0.0, 256.0)).into()));
    rows.push(row("pack UNORM_INT8", F32, 4, 1.25, |x| pack(&x.a, format("RGBA", "UNORM_INT8")).into()));
    rows.push(row("pack 565", F32, 4, 1.125, |x| pack(&x.a, format("RGB", "UNORM_SHORT_565")).into()));
    rows.push(row("pack half", F32, 4, 1.5, |x| pack(&x.a, format("RGBA", "HALF_FLOAT")).into()));
    rows.push(row("pack sRGB", F32, 4, 1.25, |x| pack(&x.a, format("sRGBA", "UNORM_INT8")).into()));
    rows.push(row("unpack UNORM_INT8", U8, 4, 5.0, |x| unpack(&x.a, format("RGBA", "UNORM_INT8")).into()));
    rows.extend(vision());
    rows.extend(geometry());
    rows.extend(filters());
    rows.extend(growth());
    rows.extend(everyday().map(|row| Row { name: format!("odd {}", row.name), odd: true, ..row }));
    rows
}

/// Colour, compositing, tone and maths.
fn vision() -> impl Iterator<Item = Row> {
    use ColorSpace::*;
    let (video, odd) = (|row| Row { video: true, ..row }, |row| Row { odd: true, ..row });
    [
        odd(row("RGB to grey", U8, 3, 4.0 / 3.0, |x| convert_color(&x.a, Rgb, Gray).into())),
        odd(row("RGB to BGRA", U8, 3, 7.0 / 3.0, |x| convert_color(&x.a, Rgb, Bgra).into())),
        odd(row("RGB to HSV", U8, 3, 2.0, |x| convert_color(&x.a, Rgb, Hsv).into())),
        odd(row("HSV to RGB", U8, 3, 2.0, |x| convert_color(&x.a, Hsv, Rgb).into())),
        odd(row("RGB to Lab", U8, 3, 2.0, |x| convert_color(&x.a, Rgb, Lab).into())),
        video(row("NV12 frames to RGB", U8, 1, 3.0, |x| convert_color(frames(&x.a), Nv12, Rgb).into())),
        video(row("RGB frames to NV12", U8, 3, 1.5, |x| convert_color(frames(&x.a), Rgb, Nv12).into())),
        row("RGB image to NV12", U8, 3, 1.5, |x| convert_color(&x.a, Rgb, Nv12).into()),
        odd(row("Bayer to RGB", U8, 1, 4.0, |x| {
            convert_color(Expr::from(&x.a).slice(s![.., .., 0]), BayerRggb, Rgb).into()
        })),
        odd(row("alpha_blend", U8, 3, 10.0 / 3.0, |x| alpha_blend(&x.a, &x.b, &x.mask))),
        odd(row("alpha_composite", U8, 4, 3.0, |x| alpha_composite(&x.a, &x.b).into())),
        odd(row("exp", F32, 1, 2.0, |x| exp(&x.a))),
        odd(row("log", F32, 1, 2.0, |x| log(&x.a))),
        odd(row("gamma", U8, 3, 2.0, |x| {
            convert(power(convert(&x.a, F32).alpha(1.0 / 255.0), 0.45), U8).alpha(255.0).into()
        })),
        odd(row("equalize_hist", U8, 1, 2.0, |x| equalize_hist(&x.a).into())),
        odd(row("clahe", U8, 1, 2.0, |x| clahe(&x.a).into())),
        odd(row("integral of a quarter", U8, 1, 1.25, |x| {
            integral(Expr::from(&x.a).slice(s![..x.a.shape()[0] / 4])).into()
        })),
    ]
    .into_iter()
    .map(|row| Row { name: format!("vision: {}", row.name), ..row })
}

/// Resizes and warps. The whole source counts as read.
fn geometry() -> impl Iterator<Item = Row> {
    use Interpolation::*;
    fn scaled(x: &Operands, scale: f64, method: Interpolation) -> Expr {
        resize(&x.a, None).scale([scale; 2]).method(method).into()
    }
    fn turned(x: &Operands) -> builder::Warp {
        let ((sine, cosine), [y, x0]) =
            (15f64.to_radians().sin_cos(), [0, 1].map(|side| x.a.shape()[side] as f64 / 2.0));
        warp_affine(&x.a, &[[[cosine, sine, x0 - cosine * x0 - sine * y], [-sine, cosine, y + sine * x0 - cosine * y]]])
    }
    fn models_input(rgb: Expr) -> Expr {
        let boxed = convert(letterbox(rgb, [640, 640]).value(114), F32).alpha(1.0 / 255.0);
        Expr::from(convert(boxed, F16)).permute(&[0, 3, 1, 2])
    }
    const TWO_THIRDS: f64 = 1.0 + 4.0 / 9.0;
    const INPUT_BYTES: f64 = 640.0 * 640.0 * 6.0 / (FRAME[0] * FRAME[1]) as f64;
    let video = |row| Row { video: true, ..row };
    [
        row("linear by 2/3", U8, 1, TWO_THIRDS, |x| scaled(x, 2.0 / 3.0, Linear)),
        row("linear by 2/3", F32, 3, TWO_THIRDS, |x| scaled(x, 2.0 / 3.0, Linear)),
        row("cubic by 2/3", U8, 3, TWO_THIRDS, |x| scaled(x, 2.0 / 3.0, Cubic)),
        row("lanczos4 by 2/3", U8, 3, TWO_THIRDS, |x| scaled(x, 2.0 / 3.0, Lanczos4)),
        row("area by 2/3", U8, 3, TWO_THIRDS, |x| scaled(x, 2.0 / 3.0, Area)),
        row("area by 1/3", U8, 3, 1.0 + 1.0 / 9.0, |x| scaled(x, 1.0 / 3.0, Area)),
        row("pyr_down", U8, 3, 1.25, |x| pyr_down(&x.a).into()),
        row("reflected border", U8, 3, 2.0, |x| pad(&x.a, &[(6, 6), (6, 6), (0, 0)]).border(Border::Reflect).into()),
        row("affine", F32, 3, 2.0, |x| turned(x).into()),
        row("cubic affine", U8, 3, 2.0, |x| turned(x).method(Cubic).into()),
        row("perspective", U8, 3, 2.0, |x| {
            warp_perspective(&x.a, &[[[1.0, 0.1, 0.0], [0.0, 1.0, 0.0], [1e-6, 1e-5, 1.0]]]).into()
        }),
        video(row("NV12 frames to a model's input", U8, 1, 1.0 + INPUT_BYTES / 1.5, |x| {
            models_input(convert_color(frames(&x.a), ColorSpace::Nv12, ColorSpace::Rgb).into())
        })),
    ]
    .into_iter()
    .map(|row| Row { name: format!("geometry: {}", row.name), ..row })
}

/// Filters other than those that the peers are given.
fn filters() -> impl Iterator<Item = Row> {
    fn slope(x: &Operands, order: [usize; 2]) -> builder::Derivative {
        sobel(&x.a, order).dtype(F32)
    }
    [
        row("unsharp mask", U8, 3, 2.0, |x| add_weighted(&x.a, 1.5, gaussian_blur(&x.a, 5), -0.5, 0.0).into()),
        row("grey, blur, difference, threshold", U8, 3, 5.0 / 3.0, |x| {
            let blurred = gaussian_blur(convert_color(&x.a, ColorSpace::Rgb, ColorSpace::Gray), 5);
            threshold(absdiff(blurred, &x.mask), 25.0, 255.0, Threshold::Binary)
        }),
        row("magnitude of two Sobels", U8, 1, 5.0, |x| magnitude(slope(x, [0, 1]), slope(x, [1, 0]))),
        row("Gaussian 5", U16, 1, 2.0, |x| gaussian_blur(&x.a, 5).into()),
        row("Gaussian 5 of a volume", U16, 1, 2.0, |x| gaussian_blur(volume(&x.a), 5).axes([0, 1, 2]).into()),
        row("Gaussian 11", F32, 1, 2.0, |x| gaussian_blur(&x.a, 11).into()),
        row("Gaussian 21", F32, 1, 2.0, |x| gaussian_blur(&x.a, 21).into()),
        row("Gaussian 31", U8, 1, 2.0, |x| gaussian_blur(&x.a, 31).into()),
        row("Gaussian 63", U8, 1, 2.0, |x| gaussian_blur(&x.a, 63).into()),
        row("correlate 7", U8, 1, 2.0, |x| correlate(&x.a, &[[0.02; 7]; 7]).into()),
        row("erode by a disc of 11", U8, 1, 2.0, |x| erode(&x.a).size(11).shape(ElementShape::Ellipse).into()),
        row("median 7", U8, 1, 2.0, |x| median_blur(&x.a, 7).into()),
        row("bilateral 9", U8, 3, 2.0, |x| bilateral_filter(&x.a, 9, 75.0, 75.0).into()),
        row("adaptive threshold 11", U8, 1, 2.0, |x| adaptive_threshold(&x.a, 11).into()),
    ]
    .into_iter()
    .map(|row| Row { name: format!("filters: {}", row.name), ..row })
}

/// Boxes and rectangles, from a stencil's side to a very long one.
fn growth() -> impl Iterator<Item = Row> {
    fn of_side<const SIDE: usize>() -> [Row; 2] {
        [
            row(&format!("growth: box {SIDE}"), U8, 1, 2.0, |x| box_filter(&x.a, SIDE).into()),
            row(&format!("growth: erode {SIDE}"), U8, 1, 2.0, |x| erode(&x.a).size(SIDE).into()),
        ]
    }
    [of_side::<15>(), of_side::<31>(), of_side::<63>(), of_side::<255>(), of_side::<1023>()].into_iter().flatten()
}

/// An image's rows as frames: of 4:2:0 if it has one channel.
fn frames(image: &Array) -> Expr {
    let frame: &[usize] = if image.shape()[2] == 1 { &[FRAME[0] * 3 / 2, FRAME[1]] } else { &[FRAME[0], FRAME[1], 3] };
    Expr::from(image).reshape([&[image.shape()[0] / frame[0]], frame].concat())
}

/// Work on data as it comes: with odd sides, fractions for gains, and holes.
fn everyday() -> impl Iterator<Item = Row> {
    let sprinkled = |value, row| Row { sprinkled: Some(value), ..row };
    [
        sprinkled(f32::NAN, row("add with 1% NaN", F32, 1, 3.0, |x| &x.a + &x.b)),
        sprinkled(0.0, row("divide by 1% zeros", F32, 1, 3.0, |x| &x.a / &x.b)),
        sprinkled(1e-40, row("multiply by 1% denormals", F32, 1, 3.0, |x| &x.a * &x.b)),
        row("add", F16, 1, 3.0, |x| &x.a + &x.b),
        row("lut", U8, 1, 2.0, |x| lut(&x.a, Expr::from(&x.b).slice(s![0, ..256, 0]))),
        row("times 0.7", U8, 1, 2.0, |x| &x.a * 0.7),
        row("times gains", U8, 3, 2.0, |x| &x.a * [0.9, 1.1, 1.3]),
        row("BGR to normalised CHW f16", U8, 3, 3.0, |x| {
            let rgb = convert(Expr::from(&x.a).flip(&[2]), F32);
            Expr::from(convert((rgb - [123.7, 116.3, 103.5]) / [58.4, 57.1, 57.4], F16)).permute(&[2, 0, 1])
        }),
        row("times 1.3", U16, 1, 2.0, |x| &x.a * 1.3),
        row("in_range", U8, 3, 4.0 / 3.0, |x| in_range(&x.a, [10, 20, 30], [200, 210, 220])),
        row("pad", U8, 3, 2.0, |x| pad(&x.a, &[(5, 5), (5, 5), (0, 0)]).into()),
        row("stack of three", U8, 1, 6.0, |x| {
            stack([&x.a, &x.b, &x.c].map(|plane| Expr::from(plane).slice(s![.., .., 0])), 2)
        }),
        row("transpose", U8, 1, 2.0, |x| Expr::from(&x.a).permute(&[1, 0, 2])),
        row("rot90", U8, 3, 2.0, |x| Expr::from(&x.a).rot90(1)),
        row("max along a volume's first axis", F32, 1, 1.0 + 1.0 / 63.0, |x| max(volume(&x.a)).axis(&[0]).into()),
        row("row sums", F32, 1, 1.0, |x| sum(&x.a).axis(&[1]).into()),
        row("column means", U8, 1, 1.0, |x| mean(&x.a).axis(&[0]).into()),
        row("max of channels", U8, 3, 4.0 / 3.0, |x| max(&x.a).axis(&[2]).into()),
        row("sum of channels", U8, 3, 11.0 / 3.0, |x| sum(&x.a).axis(&[2]).into()),
        Row { searches: true, ..row("min_max_loc", F32, 1, 1.0, |x| Expr::from(&x.a)) },
        row("histogram", F32, 1, 1.0, |x| histogram(&x.a, 256, (0.0, 1.0)).into()),
        row("histogram of 65,536 bins", U16, 1, 1.0, |x| histogram(&x.a, 1 << 16, (0.0, 65536.0)).into()),
    ]
    .into_iter()
}

/// An image's rows as 64 slabs. An odd image has 63, which are odd too.
fn volume(image: &Array) -> Expr {
    let (height, width) = (image.shape()[0], image.shape()[1]);
    let slabs = if height % 64 == 0 { 64 } else { ODD_SLABS };
    Expr::from(image).reshape([slabs, height / slabs, width])
}
