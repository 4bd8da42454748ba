//! New arrays and views, which Rust has as methods of `Engine` and `Array`.

use crate::{
    api::{Engine, Expr},
    base::{
        dtype::DType::{F16, F32, I8, I16, I32, U8, U16},
        error::{Result, ensure},
        layout::{check_shape, count},
        slice,
    },
    ops::declaration::{Arguments, Body, Example, Group, Kind, Literal, Operation, required},
    ops::movement::join,
    term::Term,
};

pub(crate) const GROUP: Group =
    Group { name: "arrays", operations: &[ZEROS, FULL, INDICES, FLIP, PERMUTE, RESHAPE, BROADCAST, ROT90] };

const ZEROS: Operation = Operation {
    name: "zeros",
    doc: "A new array of zeros.",
    refuses: "more than six axes, and more bytes than a buffer holds",
    parameters: &[required("shape", Kind::Shape), required("dtype", Kind::DType)],
    body: Body::Creation(|x, engine| engine.zeros(x.shape("shape")?, x.named("dtype")?)),
    example: Example { arrays: &[], arguments: r#"(1, 2), "f32""#, result: "[[0.0, 0.0]]" },
    samples: &[(&[I8], "[5, 7], 'i8'")],
};

const FULL: Operation = Operation {
    name: "full",
    doc: "A new array of one number, or of a list for the last axis, saturated to `dtype`.",
    refuses: "what `zeros` refuses, and a list that does not fit the last axis",
    parameters: &[required("shape", Kind::Shape), required("value", Kind::Operand), required("dtype", Kind::DType)],
    body: Body::Creation(|x, engine| engine.full(x.shape("shape")?, x.expr("value")?, x.named("dtype")?)),
    example: Example { arrays: &[], arguments: r#"(2, 2), [7, 300], "u8""#, result: "[[7, 255], [7, 255]]" },
    samples: &[(&[F16], "[5, 3], [1, 0.1, 1e9], 'f16'")],
};

impl Engine {
    /// The coordinates of each index of a shape, as i32 `[axes, ...]`, like NumPy's `indices`. They take no
    /// memory: a kernel that uses them works them out.
    ///
    /// # Errors
    ///
    /// Refuses no axes or more than five, and an extent beyond i32.
    ///
    /// # Examples
    ///
    /// ```
    /// use wgpix::s;
    ///
    /// let grid = wgpix::Engine::cpu().indices([2, 3]);
    /// let ramp = grid.slice(s![0]) * 10 + grid.slice(s![1]);
    /// assert_eq!(ramp.eval()?.to_vec::<i32>()?, [0, 1, 2, 10, 11, 12]);
    /// # Ok::<(), wgpix::Error>(())
    /// ```
    pub fn indices(&self, shape: impl AsRef<[usize]>) -> Expr {
        let shape = shape.as_ref();
        Expr::new(|| {
            check_shape("indices", &[&[shape.len()], shape].concat())?;
            let fits = !shape.is_empty() && shape.iter().all(|&extent| extent <= i32::MAX as usize);
            ensure!(fits, Shape, "indices", "{shape:?} needs at least one axis, and extents that fit i32");
            let planes = (0..shape.len()).map(|axis| Term::indices(shape, axis).broadcast(shape).with_axis(0));
            Ok(join(planes, 0).on_engine_of(&self.allocate(&[0], U8)?.term()))
        })
    }
}

const INDICES: Operation = Operation {
    name: "indices",
    doc: "The coordinates of each index of a shape, as i32 `[axes, ...]`. They take no memory until they are written \
        to or read whole.",
    refuses: "no axes or more than five, and an extent beyond i32",
    parameters: &[required("shape", Kind::Shape)],
    body: Body::Formula(|x, engine| Ok(engine.indices(x.shape("shape")?))),
    example: Example { arrays: &[], arguments: "(2, 2)", result: "[[[0, 0], [1, 1]], [[0, 1], [0, 1]]]" },
    samples: &[(&[I32], "[5, 7, 3]")],
};

const FLIP: Operation = Operation {
    name: "flip",
    doc: "A view with these axes backwards.",
    refuses: "an axis that is out of range or named twice",
    parameters: &[required("a", Kind::ArrayLike), required("axes", Kind::Axes)],
    body: Body::View(|shape, x| slice::flip(shape, &x.get::<Vec<_>>("axes")?)),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a, 1",
        result: "[[3, 2, 1], [6, 5, 4]]",
    },
    samples: &[(&[U8], "a, [0, 1]")],
};

const PERMUTE: Operation = Operation {
    name: "permute",
    doc: "A view whose axis `i` is `a`'s axis `axes[i]`.",
    refuses: "axes that do not name every axis once",
    parameters: &[required("a", Kind::ArrayLike), required("axes", Kind::Axes)],
    body: Body::View(|shape, x| slice::permute(shape, &x.get::<Vec<_>>("axes")?)),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a, (1, 0)",
        result: "[[1, 4], [2, 5], [3, 6]]",
    },
    samples: &[(&[U8, F32], "a, [1, 0, 2]")],
};

const RESHAPE: Operation = Operation {
    name: "reshape",
    doc: "A view under another shape, in which one extent may be -1.",
    refuses: "another number of elements, and a view whose strides allow no such shape; copy that first",
    parameters: &[required("a", Kind::ArrayLike), required("shape", Kind::Shape)],
    body: Body::View(|shape, x| slice::reshape(shape, &completed_shape(shape, x)?)),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a, (3, -1)",
        result: "[[1, 2], [3, 4], [5, 6]]",
    },
    samples: &[(&[I16], "a[::2], [18, -1]")],
};

const BROADCAST: Operation = Operation {
    name: "broadcast",
    doc: "A view that repeats the elements to fill a shape. A write to it is refused, but a part that repeats no \
          element, such as one row, can be written, and that changes the array.",
    refuses: "a shape that the array does not broadcast to by NumPy's rules",
    parameters: &[required("a", Kind::ArrayLike), required("shape", Kind::Shape)],
    body: Body::View(|shape, x| slice::broadcast("broadcast", shape, &x.shape("shape")?)),
    example: Example { arrays: &[("a", "[1, 2]", U8)], arguments: "a, (2, 2)", result: "[[1, 2], [1, 2]]" },
    samples: &[(&[U16], "a[:, :1], [2, 36, 5, 3]")],
};

const ROT90: Operation = Operation {
    name: "rot90",
    doc: "A view turned anticlockwise by `k` quarter turns in its first two axes.",
    refuses: "an array of fewer than two axes",
    parameters: &[required("a", Kind::ArrayLike), required("k", Kind::Integer).or(Literal::Integer(1))],
    body: Body::View(|shape, x| slice::rot90(shape, x.get("k")?)),
    example: Example {
        arrays: &[("a", "[[1, 2, 3], [4, 5, 6]]", U8)],
        arguments: "a",
        result: "[[3, 6], [2, 5], [1, 4]]",
    },
    samples: &[(&[U8], "a, 3")],
};

/// The `shape` of a reshape, with the extent that a single -1 stands for.
fn completed_shape(shape: &[usize], x: &Arguments) -> Result<Vec<usize>> {
    let extents: Vec<isize> = x.get("shape")?;
    let negative: Vec<_> = extents.iter().filter(|&&extent| extent < 0).collect();
    if negative != [&-1] {
        return x.shape("shape");
    }
    let known = extents.iter().fold(1usize, |product, extent| product.saturating_mul(extent.unsigned_abs()));
    let missing = count(shape) / known.max(1);
    Ok(extents.iter().map(|&extent| usize::try_from(extent).unwrap_or(missing)).collect())
}
