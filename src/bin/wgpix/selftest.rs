//! `wgpix selftest`: every operation and type on this device, against the reference.

use std::io::Write;

use clap::Args;
use indicatif::ProgressBar;
use wgpix::{ChannelOrder, ChannelType, DType, Engine, PixelFormat, f16};

use crate::{
    Outcome,
    check::{Answer, answer, verify},
    files::Host,
    language::Program,
};

const SHAPE: [usize; 3] = [36, 44, 3];

/// Programs over `a` and `b` of the type under test, a mask `m`, and a table `t` of that type.
/// `tame` is `a` without its huge values and NaNs.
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

#[derive(Args)]
pub struct Selftest {
    /// Check only the rows whose name contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

/// SplitMix64. The digest depends on it, so it is spelt out rather than borrowed.
fn random(state: &mut u64) -> u64 {
    *state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
    let mixed = (*state ^ *state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    mixed ^ mixed >> 31
}

/// Raw bits, edge values and everyday numbers.
fn noise(state: &mut u64, dtype: DType, shape: &[usize]) -> Host {
    let edges = [0.0, -0.0, 1.0, 0.5, 2.5, 255.0, 65520.0, 1e-7, 1e-40, 1e-310, 3e38, f64::INFINITY];
    let element = |_| {
        let bits = random(state);
        let value = match bits >> 60 {
            0..4 => return bits.to_le_bytes(),
            4..6 => edges[bits as u8 as usize % edges.len()],
            6..10 if dtype.is_float() => f64::from(bits as u32) / 2f64.powi(32),
            _ => f64::from(bits as i32) / 2f64.powi(22),
        };
        let bits: u64 = match dtype {
            DType::F16 => f16::from_f32(value as f32).to_bits().into(),
            DType::F32 => (value as f32).to_bits().into(),
            DType::F64 => value.to_bits(),
            _ => value as i64 as u64,
        };
        bits.to_le_bytes()
    };
    let bytes = (0..shape.iter().product()).map(element).flat_map(|bytes| bytes.into_iter().take(dtype.size()));
    Host { dtype, shape: shape.to_vec(), bytes: bytes.collect() }
}

/// A row of the table, with the programs of each type's column.
fn rows() -> Vec<(&'static str, Vec<Vec<String>>)> {
    let spelt = |program: &str, dtype: DType| {
        let float = if dtype.is_float() { "'TYPE'" } else { "'f32'" };
        program
            .replace("'FLOAT_TYPE'", float)
            .replace("TYPE", &dtype.to_string())
            .replace("tame", "clamp(a, -30000, 30000)")
    };
    let by_type = |programs: &[&str]| {
        DType::ALL.iter().map(|&dtype| programs.iter().map(|program| spelt(program, dtype)).collect()).collect()
    };
    let mut rows: Vec<_> = PROGRAMS.iter().map(|&(name, programs)| (name, by_type(programs))).collect();

    // Each channel type once, and each order once.
    let pick = |wanted: &dyn Fn(&PixelFormat) -> bool| PixelFormat::all().filter(wanted).last();
    let of_types = ChannelType::ALL.iter().filter_map(|&ty| pick(&|format| format.channel_type() == ty));
    let formats: Vec<_> =
        of_types.chain(ChannelOrder::ALL.iter().filter_map(|&order| pick(&|format| format.order() == order))).collect();
    for (name, program) in
        [("pack", "pack(p, F)"), ("unpack", "unpack(BYTES, F)"), ("pack_error", "pack_error(p, pack(p, F), F)")]
    {
        let for_format = |format: &PixelFormat| {
            let bytes = format!("reshape(m, [-1, 48])[:, :{}]", format.pixel_bytes());
            program
                .replace(", F)", &format!(", '{}', '{}')", format.order(), format.channel_type()))
                .replace("BYTES", &bytes)
        };
        rows.push((
            name,
            DType::ALL
                .iter()
                .map(|&dtype| formats.iter().filter(|_| dtype == DType::F32).map(for_format).collect())
                .collect(),
        ));
    }
    rows
}

/// FNV-1a.
fn absorb(digest: &mut u64, bytes: &[u8]) {
    *digest = bytes.iter().fold(*digest, |digest, &byte| (digest ^ u64::from(byte)).wrapping_mul(0x100_0000_01B3));
}

impl Selftest {
    pub fn run(&self, engine: &Engine) -> Outcome<()> {
        let mut rows = rows();
        rows.retain(|(name, _)| self.only.as_ref().is_none_or(|only| name.contains(only)));
        if rows.is_empty() {
            return Err(crate::Usage("--only matches no row".to_owned()).into());
        }
        let progress = ProgressBar::new(rows.iter().flat_map(|(_, cells)| cells).map(|cell| cell.len() as u64).sum());
        let adapter = engine.info().adapter;
        let mut table = format!("{} ({}, {})\n\n{:24}", adapter.name, adapter.backend, adapter.driver, "");
        table.extend(DType::ALL.iter().map(|dtype| format!(" {dtype:>4}")));
        let (mut digest, mut failures) = (0xCBF2_9CE4_8422_2325, Vec::new());
        for (name, cells) in &rows {
            table += &format!("\n{name:24}");
            for (&dtype, programs) in DType::ALL.iter().zip(cells) {
                let known = failures.len();
                for program in programs {
                    failures.extend(
                        check(engine, program, dtype, &mut digest)
                            .err()
                            .map(|error| format!("{dtype}: {program}: {error}")),
                    );
                    progress.inc(1);
                }
                table += if programs.is_empty() {
                    "    -"
                } else if failures.len() == known {
                    "   ok"
                } else {
                    " FAIL"
                };
            }
        }
        progress.finish_and_clear();
        writeln!(std::io::stdout(), "{table}\n\ndigest {digest:016x}")?;
        if failures.is_empty() {
            Ok(())
        } else {
            Err(format!("{} checks failed\n{}", failures.len(), failures.join("\n")).into())
        }
    }
}

fn check(engine: &Engine, text: &str, dtype: DType, digest: &mut u64) -> Outcome<()> {
    let mut state = 1;
    let shapes: [(&str, DType, &[usize]); 5] = [
        ("a", dtype, &SHAPE),
        ("b", dtype, &SHAPE),
        ("m", DType::U8, &SHAPE[..2]),
        ("t", dtype, &[256]),
        ("p", DType::F32, &[999, 4]),
    ];
    let hosts = shapes.map(|(name, dtype, shape)| (name, noise(&mut state, dtype, shape)));
    let (program, inputs) = (Program::parse(text)?, hosts.each_ref().map(|(name, host)| (*name, host)));
    let result = answer(&program, engine, &inputs)?;
    match &result {
        _ if program.is_approximate() => {}
        Answer::Array(host) => absorb(digest, &host.bytes),
        Answer::Json(json) => absorb(digest, json.to_string().as_bytes()),
    }
    verify(&program, &result, &inputs)
}
