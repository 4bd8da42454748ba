//! The work that is timed.

use wgpix::{DType::*, *};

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
    Row { name: format!("{name} {dtype}x{channels}"), dtype, channels, traffic, region: false, masked: false, work }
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
    rows
}

/// An image's rows as 64 slabs, or as one where they do not divide.
fn volume(image: &Array) -> Expr {
    let (height, width) = (image.shape()[0], image.shape()[1]);
    let slabs = if height % 64 == 0 { 64 } else { 1 };
    Expr::from(image).reshape([slabs, height / slabs, width])
}
