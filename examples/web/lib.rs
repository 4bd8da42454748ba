//! The Rust half of a page that blends, shifts, filters and packs a picture through WebGPU.

use wasm_bindgen::prelude::*;
use wgpix::*;

const SLANT: [[f64; 3]; 3] = [[0.9, 0.15, 10.0], [-0.05, 0.9, 40.0], [0.0004, 0.0002, 1.0]];

/// Two RGBA pictures on an engine.
#[wasm_bindgen]
pub struct Scene {
    pictures: [Array; 2],
}

/// A picture after the filter of a name.
async fn filtered(picture: Expr, name: &str) -> Result<Expr, JsError> {
    let slope = |order| sobel(&picture, order).dtype(DType::F32);
    let grey = || convert_color(&picture, ColorSpace::Rgba, ColorSpace::Gray);
    let shown = |grey: Expr| convert_color(grey, ColorSpace::Gray, ColorSpace::Rgba).into();
    Ok(match name {
        "None" => picture,
        "Blur" => gaussian_blur(&picture, 9).into(),
        "Sharpen" => add_weighted(&picture, 2.0, gaussian_blur(&picture, 5), -1.0, 0.0).into(),
        "Median" => median_blur(&picture, 3).into(),
        "Slopes" => convert(magnitude(slope([0, 1]), slope([1, 0])), DType::U8).into(),
        "Slant" => warp_perspective(&picture, &[SLANT]).into(),
        "Equalise" => shown(equalize_hist(grey()).into()),
        "Edges" => shown(canny(grey(), 50.0, 150.0).into()),
        "Distances" => shown(convert(distance_transform(greater(grey(), 100)), DType::U8).alpha(6.0).into()),
        "Objects" => large_objects(&picture, greater(grey(), 140)).await?,
        "Centroid" => marked_centroid(&picture, greater(grey(), 140)).await?,
        _ => return Err(JsError::new("there is no such filter")),
    })
}

/// The picture, dimmed but for the large components of a mask.
async fn large_objects(picture: &Expr, mask: Expr) -> Result<Expr> {
    let labels = connected_components(mask).eval()?.labels;
    let areas = component_stats(&labels).eval_async().await?.slice(s![.., 4])?;
    let is_large = greater(take_by(areas, &labels, 0), 100) & not_equal(&labels, 0);
    Ok(select(is_large, picture, picture / 4))
}

/// The picture, with a red cross through the centroid of a mask.
async fn marked_centroid(picture: &Expr, mask: Expr) -> Result<Expr> {
    let Moments { m00, m10, m01, .. } = moments(mask).get_async().await?;
    let marked = picture.eval()?;
    if m00 > 0.0 {
        marked.slice(s![(m01 / m00) as isize])?.assign([255, 0, 0, 255])?;
        marked.slice(s![.., (m10 / m00) as isize])?.assign([255, 0, 0, 255])?;
    }
    Ok(marked.into())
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
        let filtered = filtered(blend.into(), &filter).await?;
        let packed = pack(convert(filtered, DType::F32).alpha(1.0 / 255.0), format);
        let shown = convert(unpack(packed, format), DType::U8).alpha(255.0) | [0, 0, 0, 255];
        Ok(shown.eval()?.to_vec_async().await?)
    }
}
