//! Runs a program, and compares its result with the reference's.

use wgpix::{DType, Engine};

use crate::{
    Outcome,
    files::Host,
    language::{Given, Output, Program, Session},
};

/// The sRGB curve in `pack_error` is the one result that is not exact.
const SRGB_ERROR_TOLERANCE: f32 = 1e-3;

/// A program's result on the host.
pub enum Answer {
    Array(Host),
    Json(serde_json::Value),
}

impl Answer {
    pub fn of(output: &Output) -> Outcome<Self> {
        Ok(if let Output::Array(array) = output { Self::Array(Host::of(array)?) } else { Self::Json(output.json()?) })
    }
}

pub fn answer(program: &Program, engine: &Engine, inputs: &[(&str, Given)]) -> Outcome<Answer> {
    let mut session = Session::new(engine, false);
    session.give(inputs)?;
    Answer::of(&session.run(program)?)
}

/// Fails on the first difference from the reference's answer.
pub fn compare(program: &Program, got: &Answer, expected: &Answer) -> Outcome<()> {
    match (got, expected) {
        (Answer::Json(got), Answer::Json(expected)) if got == expected => Ok(()),
        (Answer::Array(got), Answer::Array(expected))
            if (got.dtype, &got.shape) == (expected.dtype, &expected.shape) =>
        {
            let near = |a: &[u8], b: &[u8]| {
                let [a, b] = [a, b].map(bytemuck::pod_read_unaligned::<f32>);
                (a - b).abs() <= SRGB_ERROR_TOLERANCE
            };
            let approximate = program.is_approximate() && got.dtype == DType::F32;
            let mut pairs = got.bytes.chunks(got.dtype.size()).zip(expected.bytes.chunks(got.dtype.size())).enumerate();
            let Some((mut position, (a, b))) = pairs.find(|&(_, (a, b))| a != b && !(approximate && near(a, b))) else {
                return Ok(());
            };
            let mut index = got.shape.clone();
            for extent in index.iter_mut().rev() {
                (*extent, position) = (position % *extent, position / *extent);
            }
            Err(format!("the check failed at {index:?}: the bytes are {a:02x?}, but the reference's are {b:02x?}")
                .into())
        }
        _ => Err("the check failed: the result differs from the reference's".into()),
    }
}
