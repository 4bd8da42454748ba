//! Conversions to and from the `image` crate.

use image::{DynamicImage, GenericImageView, ImageBuffer, Pixel};

use crate::{
    api::{Array, Engine},
    base::{
        dtype::{DType, Element},
        error::{Error, Result, error},
        memory,
    },
};

/// `[height, width]` for one channel, else `[height, width, channels]`.
fn shape_of((width, height): (u32, u32), channels: u8) -> Vec<usize> {
    [height as usize, width as usize].into_iter().chain((channels > 1).then_some(channels.into())).collect()
}

impl Engine {
    /// Copies an image in its own type and channels. Grey has no channel axis.
    pub fn upload_image(&self, image: &DynamicImage) -> Result<Array> {
        let (color, shape) = (image.color(), shape_of(image.dimensions(), image.color().channel_count()));
        let dtype = match color.bytes_per_pixel() / color.channel_count() {
            1 => DType::U8,
            2 => DType::U16,
            _ => DType::F32,
        };
        // An image's buffer may be longer than its pixels.
        self.upload_bytes(&image.as_bytes()[..shape.iter().product::<usize>() * dtype.size()], shape, dtype)
    }

    /// Copies the pixels of any typed image or view, such as an `ImageBuffer` or a `SubImage`.
    pub fn upload_image_view<P: Pixel<Subpixel: Element>>(
        &self,
        view: &impl GenericImageView<Pixel = P>,
    ) -> Result<Array> {
        let shape = shape_of(view.dimensions(), P::CHANNEL_COUNT);
        let mut samples = memory::allocate(shape.iter().fold(1, |len: usize, &extent| len.saturating_mul(extent)))?;
        for (slot, (_, _, pixel)) in samples.chunks_exact_mut(P::CHANNEL_COUNT.into()).zip(view.pixels()) {
            slot.copy_from_slice(pixel.channels());
        }
        self.upload(&samples, shape)
    }
}

impl Array {
    /// Waits for the elements, and returns them as an image.
    ///
    /// # Errors
    ///
    /// Fails unless the array is u8 or u16 with 1 to 4 channels, or f32 with 3 or 4.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_image(&self) -> Result<DynamicImage> {
        self.image_of(&self.to_bytes()?)
    }

    /// The elements as an image, without blocking.
    pub async fn to_image_async(&self) -> Result<DynamicImage> {
        self.image_of(&self.to_bytes_async().await?)
    }

    fn image_of(&self, bytes: &[u8]) -> Result<DynamicImage> {
        let refusal = || -> Error {
            error!(
                Type,
                "to_image",
                "an image is u8 or u16 with 1 to 4 channels, or f32 with 3 or 4, not {} {:?}",
                self.dtype,
                self.shape()
            )
        };
        let (height, width, channels) = match *self.shape() {
            [height, width] => (height, width, 1),
            [height, width, channels] => (height, width, channels),
            _ => return Err(refusal()),
        };
        let (width, height) = u32::try_from(width).ok().zip(u32::try_from(height).ok()).ok_or_else(refusal)?;
        macro_rules! image {
            ($variant:ident) => {
                ImageBuffer::from_raw(width, height, memory::copy_of(bytes)?).map(DynamicImage::$variant)
            };
        }
        let image = match (self.dtype, channels) {
            (DType::U8, 1) => image!(ImageLuma8),
            (DType::U8, 2) => image!(ImageLumaA8),
            (DType::U8, 3) => image!(ImageRgb8),
            (DType::U8, 4) => image!(ImageRgba8),
            (DType::U16, 1) => image!(ImageLuma16),
            (DType::U16, 2) => image!(ImageLumaA16),
            (DType::U16, 3) => image!(ImageRgb16),
            (DType::U16, 4) => image!(ImageRgba16),
            (DType::F32, 3) => image!(ImageRgb32F),
            (DType::F32, 4) => image!(ImageRgba32F),
            _ => None,
        };
        image.ok_or_else(refusal)
    }
}
