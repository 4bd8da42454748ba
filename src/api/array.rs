//! Arrays: their views, and writing and reading them.

use std::{fmt, sync::Arc};

use crate::{
    api::{Engine, Expr, IntoExpr, evaluate},
    base::{
        dtype::{DType, Element},
        error::{Result, ensure},
        layout::Layout,
        memory,
        slice::{self, Slice, Views},
    },
    device::Storage,
    gpu::run::Waiting,
    term::{
        Term,
        mask::{aligned_mask, choose},
    },
};

/// A handle to elements on an [`Engine`].
///
/// Shapes are in NumPy's order: an image is `[height, width]` or `[height, width, channels]`,
/// with no padding. Clones and views share the elements, and copy nothing.
#[derive(Clone)]
pub struct Array {
    pub(crate) engine: Engine,
    pub(crate) storage: Arc<Storage>,
    pub(crate) dtype: DType,
    pub(crate) layout: Layout,
}

impl Array {
    /// The engine that holds the elements.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// The type of the elements.
    pub fn dtype(&self) -> DType {
        self.dtype
    }

    /// The extent of each axis.
    pub fn shape(&self) -> &[usize] {
        &self.layout.shape
    }

    /// The number of elements.
    pub fn len(&self) -> usize {
        self.layout.count()
    }

    /// Whether some axis has no indices.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether the elements are packed in C order.
    pub fn is_contiguous(&self) -> bool {
        self.is_empty() || self.layout.is_contiguous()
    }

    /// A view of some indices, chosen as in Python.
    ///
    /// # Errors
    ///
    /// Refuses too many indices, one that is out of range, and a step of zero.
    ///
    /// # Examples
    ///
    /// ```
    /// use wgpix::s;
    ///
    /// let a = wgpix::Engine::new()?.upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
    /// assert_eq!(a.slice(s![-1, ..;2])?.to_vec::<u8>()?, [4, 6]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn slice(&self, slices: &[Slice]) -> Result<Self> {
        self.view(slice::slice(self.shape(), slices)?)
    }

    /// A view with these axes backwards.
    ///
    /// # Errors
    ///
    /// Refuses an axis that is out of range or named twice.
    ///
    /// # Examples
    ///
    /// ```
    /// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
    /// assert_eq!(a.flip(&[1])?.to_vec::<u8>()?, [3, 2, 1, 6, 5, 4]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn flip(&self, axes: &[isize]) -> Result<Self> {
        self.view(slice::flip(self.shape(), axes)?)
    }

    /// A view whose axis `i` is this array's axis `axes[i]`, like NumPy's `transpose`.
    ///
    /// # Errors
    ///
    /// Refuses axes that do not name every axis once.
    ///
    /// # Examples
    ///
    /// ```
    /// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
    /// assert_eq!(a.permute(&[1, 0])?.to_vec::<u8>()?, [1, 4, 2, 5, 3, 6]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn permute(&self, axes: &[isize]) -> Result<Self> {
        self.view(slice::permute(self.shape(), axes)?)
    }

    /// A view of the same elements, in C order, under another shape.
    ///
    /// # Errors
    ///
    /// Refuses another number of elements, and a view whose strides allow no such shape;
    /// [`copy`](crate::copy) that first.
    ///
    /// # Examples
    ///
    /// ```
    /// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
    /// assert_eq!(a.reshape([3, 2])?.shape(), [3, 2]);
    /// assert!(a.permute(&[1, 0])?.reshape([6]).is_err());
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn reshape(&self, shape: impl AsRef<[usize]>) -> Result<Self> {
        self.view(slice::reshape(self.shape(), shape.as_ref())?)
    }

    /// A view that repeats the elements to fill a shape, by NumPy's rules.
    ///
    /// A write to it is refused. A part that repeats no element, such as one row, can be written,
    /// and that changes this array.
    ///
    /// # Errors
    ///
    /// Refuses a shape that the array does not broadcast to by NumPy's rules.
    ///
    /// # Examples
    ///
    /// ```
    /// let a = wgpix::Engine::cpu().upload(&[1u8, 2], [2])?;
    /// assert_eq!(a.broadcast([2, 2])?.to_vec::<u8>()?, [1, 2, 1, 2]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn broadcast(&self, shape: impl AsRef<[usize]>) -> Result<Self> {
        self.view(slice::broadcast("broadcast", self.shape(), shape.as_ref())?)
    }

    /// A view turned anticlockwise by quarter turns in its first two axes, like NumPy's `rot90`.
    ///
    /// # Errors
    ///
    /// Refuses an array of fewer than two axes.
    ///
    /// # Examples
    ///
    /// ```
    /// let a = wgpix::Engine::cpu().upload(&[1u8, 2, 3, 4, 5, 6], [2, 3])?;
    /// assert_eq!(a.rot90(1)?.to_vec::<u8>()?, [3, 6, 2, 5, 1, 4]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn rot90(&self, turns: isize) -> Result<Self> {
        self.view(slice::rot90(self.shape(), turns)?)
    }

    pub(crate) fn view(&self, views: Views) -> Result<Self> {
        Ok(Self { layout: slice::viewed(&self.layout, &views)?, ..self.clone() })
    }

    /// Writes a value, a number or a list to these elements, broadcasting it to their shape.
    ///
    /// The value may read this array anywhere: all of it is read before anything is written.
    ///
    /// # Errors
    ///
    /// Refuses another element type, and a view that overlaps itself. The array is then unchanged.
    pub fn assign(&self, value: impl IntoExpr) -> Result<()> {
        self.write("assign", None, value.into_expr())
    }

    /// Like [`assign`](Self::assign), where a mask is not zero; other elements keep their values.
    ///
    /// The mask is u8 or i8, and its shape is this array's leading axes.
    ///
    /// ```
    /// let engine = wgpix::Engine::new()?;
    /// let pixels = engine.upload(&[1u8, 2, 3, 4], [2, 2])?;
    /// pixels.assign_where(engine.upload(&[0u8, 1], [2])?, &pixels + [10, 20])?;
    /// assert_eq!(pixels.to_vec::<u8>()?, [1, 2, 13, 24]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn assign_where(&self, mask: impl IntoExpr, value: impl IntoExpr) -> Result<()> {
        self.write("assign_where", Some(mask.into_expr()), value.into_expr())
    }

    pub(crate) fn write(&self, operation: &'static str, mask: Option<Expr>, value: Expr) -> Result<()> {
        evaluate::write(operation, &self.assigned(operation, mask, value)?, self, &mut |_, _| ())
    }

    /// What the elements are after an assignment.
    pub(crate) fn assigned(&self, operation: &'static str, mask: Option<Expr>, value: Expr) -> Result<Term> {
        ensure!(
            self.layout.is_nested(),
            Argument,
            operation,
            "the destination overlaps itself, as a broadcast does; copy it first"
        );
        let value = value.operand()?.filling(operation, self.dtype.into(), self.shape())?;
        let Some(mask) = mask else { return Ok(value.broadcast(self.shape())) };
        choose(operation, &aligned_mask(operation, mask.term(operation)?, self.shape())?, &value, &self.term())
    }

    pub(crate) fn term(&self) -> Term {
        Term::in_memory(self.storage.clone(), self.dtype.into(), self.layout.clone())
    }

    /// Reads the elements in C order, without blocking.
    ///
    /// # Errors
    ///
    /// Fails unless `T` is the array's type.
    pub async fn to_vec_async<T: Element>(&self) -> Result<Vec<T>> {
        self.collect(Some(T::DTYPE), Waiting::Yield).await
    }

    /// Reads the elements' little-endian bytes in C order, without blocking.
    pub async fn to_bytes_async(&self) -> Result<Vec<u8>> {
        self.collect(None, Waiting::Yield).await
    }

    /// Reads the elements in C order into a slice of their number and type, without blocking.
    pub async fn read_into_async<T: Element>(&self, out: &mut [T]) -> Result<()> {
        self.fill(out, Waiting::Yield).await
    }

    /// Reads the elements as `T`, which is `dtype` or bytes.
    async fn collect<T: Element>(&self, dtype: Option<DType>, waiting: Waiting) -> Result<Vec<T>> {
        self.check_type("to_vec", dtype.unwrap_or(self.dtype))?;
        let packed = self.packed()?;
        let mut out = memory::allocate(self.len() * self.dtype.size() / size_of::<T>())?;
        packed.download(bytemuck::cast_slice_mut(&mut out), waiting).await?;
        Ok(out)
    }

    pub(crate) async fn fill<T: Element>(&self, out: &mut [T], waiting: Waiting) -> Result<()> {
        self.check_type("read_into", T::DTYPE)?;
        let (shape, len) = (self.shape(), self.len());
        ensure!(out.len() == len, Shape, "read_into", "{shape:?} has {len} elements, but the slice has {}", out.len());
        self.packed()?.download(bytemuck::cast_slice_mut(out), waiting).await
    }

    fn check_type(&self, operation: &'static str, wanted: DType) -> Result<()> {
        ensure!(
            wanted == self.dtype,
            Type,
            operation,
            "the array holds {}, not {wanted}; convert it first",
            self.dtype
        );
        Ok(())
    }

    fn packed(&self) -> Result<Self> {
        if self.is_contiguous() && self.storage.can_download() { Ok(self.clone()) } else { Expr::from(self).eval() }
    }

    async fn download(&self, out: &mut [u8], waiting: Waiting) -> Result<()> {
        let offset = if out.is_empty() { 0 } else { self.layout.offset as u64 * self.dtype.size() as u64 };
        self.storage.download(offset, out, waiting).await
    }
}

#[cfg(not(target_family = "wasm"))]
impl Array {
    /// Waits for the elements, and returns them in C order.
    ///
    /// # Errors
    ///
    /// Fails unless `T` is the array's type.
    pub fn to_vec<T: Element>(&self) -> Result<Vec<T>> {
        pollster::block_on(self.collect(Some(T::DTYPE), Waiting::Block))
    }

    /// Waits for the elements, and returns their little-endian bytes in C order.
    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        pollster::block_on(self.collect(None, Waiting::Block))
    }

    /// Waits for the elements, and writes them in C order to a slice of their number and type.
    pub fn read_into<T: Element>(&self, out: &mut [T]) -> Result<()> {
        pollster::block_on(self.fill(out, Waiting::Block))
    }
}

impl fmt::Debug for Array {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Array({}, {:?})", self.dtype, self.shape())
    }
}
