//! Conversions to and from `ndarray`.

use ndarray::{ArrayD, ArrayRef, Dimension};

use crate::{
    api::{Array, Engine},
    base::{
        dtype::Element,
        error::{Result, error},
        memory,
    },
};

impl Engine {
    /// Copies an `ndarray` array or view, whatever its strides.
    pub fn upload_ndarray<T: Element, D: Dimension>(&self, array: &ArrayRef<T, D>) -> Result<Array> {
        match array.as_slice() {
            Some(packed) => self.upload(packed, array.shape()),
            None => self.upload(&memory::collect(array.len(), array.iter().copied())?, array.shape()),
        }
    }
}

impl Array {
    /// Waits for the elements, and returns them as an `ndarray` array.
    #[cfg(not(target_family = "wasm"))]
    pub fn to_ndarray<T: Element>(&self) -> Result<ArrayD<T>> {
        self.shaped(self.to_vec()?)
    }

    /// The elements as an `ndarray` array, without blocking.
    pub async fn to_ndarray_async<T: Element>(&self) -> Result<ArrayD<T>> {
        self.shaped(self.to_vec_async().await?)
    }

    fn shaped<T>(&self, elements: Vec<T>) -> Result<ArrayD<T>> {
        ArrayD::from_shape_vec(self.shape(), elements).map_err(|cause| error!(Shape, "to_ndarray", "{cause}"))
    }
}
