//! NumPy's `.npy` files.

use std::io::Write;

use npyz::{Endianness, NpyHeader, Order, TypeChar};
use wgpix::DType;

use super::Host;
use crate::Outcome;

/// What NumPy itself allows, and enough for any array that is not a record.
const MAX_HEADER_BYTES: usize = 10_000;

/// Keeps what would exhaust the header's parser away from it.
fn check_header(file: &[u8]) -> Outcome<()> {
    let (len, start) = match *file {
        [_, _, _, _, _, _, 1, _, a, b, ..] => (u32::from_le_bytes([a, b, 0, 0]) as usize, 10),
        [_, _, _, _, _, _, _, _, a, b, c, d, ..] => (u32::from_le_bytes([a, b, c, d]) as usize, 12),
        _ => return Err("the file is truncated in its header".into()),
    };
    if len > MAX_HEADER_BYTES {
        return Err(format!("the header claims to be {len} bytes long; the limit is {MAX_HEADER_BYTES}").into());
    }
    let text = String::from_utf8_lossy(file[start..].get(..len).ok_or("the file is truncated in its header")?);
    if text.matches(['(', '[', '{']).count() > 3 {
        return Err("arrays of records are not supported".into());
    }
    let shape = text.split_once("shape").and_then(|(_, rest)| rest.split([')', ']']).next()).unwrap_or_default();
    let extents = shape.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse::<f64>().ok());
    match extents.map(|extent| extent.max(1.0)).product::<f64>() {
        elements if elements > 2f64.powi(56) => {
            Err(format!("the header claims {elements:e} elements, far more than the file holds").into())
        }
        _ => Ok(()),
    }
}

pub fn read(mut bytes: Vec<u8>) -> Outcome<Host> {
    check_header(&bytes)?;
    let mut data = &bytes[..];
    let header = NpyHeader::from_reader(&mut data)?;
    let npyz::DType::Plain(ty) = header.dtype() else { return Err("arrays of records are not supported".into()) };
    let size = ty.size_field() as usize;
    let dtype = match (ty.type_char(), size) {
        (TypeChar::Bool, 1) => DType::U8,
        (TypeChar::Int, 1 | 2 | 4 | 8) => format!("i{}", 8 * size.min(4)).parse()?,
        (TypeChar::Uint, 1 | 2 | 4 | 8) => format!("u{}", 8 * size.min(4)).parse()?,
        (TypeChar::Float, 2 | 4 | 8) => format!("f{}", 8 * size).parse()?,
        _ => {
            return Err(format!(
                "the element type {ty} is not supported; use bool, an integer or a float of up to 64 bits"
            )
            .into());
        }
    };
    let (claimed, held) = (header.shape().iter().product::<u64>() * size as u64, data.len());
    if claimed > held as u64 {
        return Err(
            format!("the file is truncated: its header claims {claimed} bytes of data, but it has {held}").into()
        );
    }
    bytes.drain(..bytes.len() - held);
    bytes.truncate(claimed as usize);

    if ty.endianness() == Endianness::Big {
        bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    if ty.type_char() == TypeChar::Bool {
        bytes.iter_mut().for_each(|byte| *byte = if *byte == 0 { 0 } else { 255 });
    }
    if size > dtype.size() {
        bytes = narrowed(&bytes, dtype)?;
    }
    let mut host = Host { dtype, shape: header.shape().iter().map(|&extent| extent as usize).collect(), bytes };
    if header.order() == Order::Fortran {
        host.shape.reverse();
        let reversed: Vec<_> = (0..host.shape.len() as isize).rev().collect();
        host = host.rearranged(|array| array.permute(&reversed))?;
    }
    Ok(host)
}

/// 64-bit integers as 32-bit ones, if every value fits.
pub fn narrowed(bytes: &[u8], dtype: DType) -> Outcome<Vec<u8>> {
    let mut narrow = Vec::with_capacity(bytes.len() / 2);
    for &element in bytes.as_chunks().0 {
        let (signed, unsigned) = (i64::from_le_bytes(element), u64::from_le_bytes(element));
        let misfit = match dtype {
            DType::I32 => i32::try_from(signed).err().map(|_| format!("int64 loads as i32, but {signed}")),
            _ => u32::try_from(unsigned).err().map(|_| format!("uint64 loads as u32, but {unsigned}")),
        };
        if let Some(misfit) = misfit {
            return Err(format!("{misfit} does not fit; save the array as float64").into());
        }
        narrow.extend_from_slice(&element[..4]);
    }
    Ok(narrow)
}

pub fn write(writer: &mut impl Write, host: &Host) -> Outcome<()> {
    let (kind, size) = (&host.dtype.to_string()[..1], host.dtype.size());
    let shape: String = host.shape.iter().map(|extent| format!("{extent}, ")).collect();
    let text = format!(
        "{{'descr': '{}{kind}{size}', 'fortran_order': False, 'shape': ({shape}), }}",
        if size == 1 { '|' } else { '<' }
    );
    // Padding starts the data at a multiple of 64 bytes.
    let len = (10 + text.len() + 1).next_multiple_of(64) - 10;
    writer.write_all(b"\x93NUMPY\x01\x00")?;
    writer.write_all(&(len as u16).to_le_bytes())?;
    writeln!(writer, "{text:0$}", len - 1)?;
    Ok(writer.write_all(&host.bytes)?)
}
