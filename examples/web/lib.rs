//! The Rust half of a page that blends, shifts, filters and packs a picture through WebGPU.

use wasm_bindgen::prelude::*;
use wgpix::*;

/// Two RGBA pictures on an engine.
#[wasm_bindgen]
pub struct Scene {
    pictures: [Array; 2],
}

/// A picture after the filter of a name.
fn filtered(picture: Expr, name: &str) -> Option<Expr> {
    let slope = |order| sobel(&picture, order).dtype(DType::F32);
    Some(match name {
        "None" => picture,
        "Blur" => gaussian_blur(&picture, 9).into(),
        "Sharpen" => add_weighted(&picture, 2.0, gaussian_blur(&picture, 5), -1.0, 0.0).into(),
        "Median" => median_blur(&picture, 3).into(),
        "Edges" => convert(magnitude(slope([0, 1]), slope([1, 0])), DType::U8).into(),
        _ => return None,
    })
}

#[wasm_bindgen]
impl Scene {
    /// Uploads the pictures to the GPU, or to the CPU reference.
    pub async fn open(
        on_gpu: bool,
        first: Vec<u8>,
        second: Vec<u8>,
        width: usize,
        height: usize,
    ) -> Result<Scene, JsError> {
        let engine = if on_gpu { Engine::gpu_async().await? } else { Engine::reference() };
        let upload = |pixels: &[u8]| engine.upload(pixels, [height, width, 4]);
        Ok(Self { pictures: [upload(&first)?, upload(&second)?] })
    }

    /// The name of the engine's back end.
    pub fn backend(&self) -> String {
        self.pictures[0].engine().info().adapter.backend.to_string()
    }

    /// The RGBA bytes of the blend, after a filter and a trip through a pixel format.
    pub async fn draw(
        &self,
        weight: f64,
        amount: isize,
        filter: String,
        order: String,
        ty: String,
    ) -> Result<Vec<u8>, JsError> {
        let ([first, second], format) = (&self.pictures, PixelFormat::from_names(&order, &ty)?);
        let blend = add_weighted(first, 1.0 - weight, shift(second, 1, amount), weight, 0.0);
        let filtered = filtered(blend.into(), &filter).ok_or_else(|| JsError::new("there is no such filter"))?;
        let packed = pack(convert(filtered, DType::F32).alpha(1.0 / 255.0), format);
        let shown = convert(unpack(packed, format), DType::U8).alpha(255.0) | [0, 0, 0, 255];
        Ok(shown.eval()?.to_vec_async().await?)
    }
}
