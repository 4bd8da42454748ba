//! Pictures for notebooks.

use numpy::{PyReadonlyArray3, PyUntypedArrayMethods};
use png::{ColorType, Compression, Encoder};
use pyo3::{exceptions::PyValueError, prelude::*};

/// The PNG file of packed pixels of grey, RGB or RGBA.
#[pyfunction]
pub fn encode_png(pixels: PyReadonlyArray3<'_, u8>) -> PyResult<Vec<u8>> {
    let (shape, bytes, mut file) = (pixels.shape(), pixels.as_slice()?, Vec::new());
    let mut encoder = Encoder::new(&mut file, shape[1] as u32, shape[0] as u32);
    encoder.set_color(match shape[2] {
        1 => ColorType::Grayscale,
        3 => ColorType::Rgb,
        _ => ColorType::Rgba,
    });
    encoder.set_compression(Compression::Fast);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(bytes).and(writer.finish()));
    written.map(|()| file).map_err(|error| PyValueError::new_err(error.to_string()))
}
