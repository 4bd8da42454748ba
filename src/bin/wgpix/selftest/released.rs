//! The programs behind the last digest that `selftest` prints. It was published, so they never change.

use wgpix::{ChannelOrder, ChannelType, DType, PixelFormat};

use super::Row;

/// `TYPE` is the type under test, and `FLOAT_TYPE` is that or f32. `tame` is `a` without its huge
/// values and NaNs.
const PROGRAMS: &[(&str, &[&str])] = &[
    ("add, subtract", &["a + b", "[1, -2, 300.5] - a", "a[1:, 3:9] = add(a[:-1, :6], b[1:, 1:7], mask=m[1:, :6]); a"]),
    ("multiply, divide", &["multiply(a, b, scale=0.25)", "a / b", "divide(a * 0.7, 3)"]),
    ("add_weighted, scale_add", &["add_weighted(a, 0.7, b, 0.3, 10)", "scale_add(a, -1.5, b)"]),
    ("absdiff, abs, sqrt", &["absdiff(a, b) ^ abs(b)", "sqrt(convert(a, 'FLOAT_TYPE'))"]),
    ("minimum, maximum, clamp", &["minimum(a, b) ^ maximum(a, b) ^ clamp(b, -3, 99.5)"]),
    ("bitwise", &["~(a & b) ^ (a | 77)"]),
    (
        "comparisons, in_range",
        &[
            "(a < b) & 1 | (a <= 7.5) & 2 | (a == b) & 4 | (a != 1) & 8 | (a > b) & 16 | (a >= 0) & 32",
            "in_range(a, [0, -9, 1], 200)",
        ],
    ),
    (
        "convert",
        &[
            "convert(a, 'u8')",
            "convert(a, 'i32')",
            "convert(a, 'f16')",
            "convert(a, 'f64', alpha=0.1, beta=3)",
            "convert_scale_abs(a, alpha=0.3)",
        ],
    ),
    (
        "threshold, select, lut",
        &["select(m, threshold(a, 7.5, 200, 'binary'), threshold(b, 9, 0, 'trunc'))", "lut(m, t)"],
    ),
    (
        "views, copy, full",
        &[
            "copy(rot90(a[..., 0]))",
            "flip(permute(a, [2, 0, 1]), [2])[:, ::2]",
            "a[2:5, ::3] = full([3], [1, 2, 3], 'TYPE'); a",
        ],
    ),
    (
        "shift, roll, pad",
        &[
            "shift(roll(a, 0, 5), 1, -3, high=[1, 2, 3])",
            "pad(shift_carry(a, 1, 2, 1, 2, component_axis=2), 1, value=9)",
        ],
    ),
    (
        "reverse, take, stack",
        &[
            "reverse(a, full([1], 1, 'i32'))",
            "stack([take(a, [2, 0, 1], 2), b], 1)",
            "take(a, [5, 1, 1, 0, 9, 8, 3, 2, 7], 0)",
        ],
    ),
    ("sum, mean, norm", &["sum(tame)", "mean(tame, axis=[0], mask=m)", "norm(tame, 'l2')"]),
    ("min, max, count_nonzero", &["min_max_loc(a)", "max(a, axis=[2])", "count_nonzero(a)"]),
    ("histogram", &["histogram(a, bins=37, range=[-20, 250])"]),
];

/// These run for some formats, in the column of f32.
const FORMAT_PROGRAMS: [(&str, &str); 3] = [
    ("pack", "pack(p, FORMAT)"),
    ("unpack", "unpack(BYTES, FORMAT)"),
    ("pack_error", "pack_error(p, pack(p, FORMAT), FORMAT)"),
];

pub fn rows() -> Vec<Row> {
    let by_type = |&(name, programs): &(&'static str, &[&str])| {
        Row::new(name, |dtype| programs.iter().map(|program| spelt_out(program, dtype)).collect())
    };
    let by_format = |(name, program): (&'static str, &str)| {
        let for_format = |format: PixelFormat| {
            let bytes = format!("reshape(m, [-1, 48])[:, :{}]", format.pixel_bytes());
            let names = format!("'{}', '{}'", format.order(), format.channel_type());
            program.replace("FORMAT", &names).replace("BYTES", &bytes)
        };
        Row::new(name, |dtype| if dtype == DType::F32 { formats().map(for_format).collect() } else { Vec::new() })
    };
    PROGRAMS.iter().map(by_type).chain(FORMAT_PROGRAMS.map(by_format)).collect()
}

fn spelt_out(program: &str, dtype: DType) -> String {
    let float = if dtype.is_float() { dtype } else { DType::F32 };
    program
        .replace("FLOAT_TYPE", &float.to_string())
        .replace("TYPE", &dtype.to_string())
        .replace("tame", "clamp(a, -30000, 30000)")
}

/// Each channel type once, and each order once.
fn formats() -> impl Iterator<Item = PixelFormat> {
    let of_type = |&ty| PixelFormat::all().filter(|format| format.channel_type() == ty).last();
    let of_order = |&order| PixelFormat::all().filter(|format| format.order() == order).last();
    ChannelType::ALL.iter().filter_map(of_type).chain(ChannelOrder::ALL.iter().filter_map(of_order))
}
