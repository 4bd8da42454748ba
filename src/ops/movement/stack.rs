//! Joining arrays.

use super::concatenate;
use crate::{
    api::{Expr, IntoExpr},
    base::{
        error::{Result, ensure, error},
        layout::{check_shape, resolve_axis, with_extent},
    },
    term::operand::{Operand, common_type},
};

/// Arrays of one shape and type along a new axis, like NumPy's `stack`.
pub fn stack<T: IntoExpr>(arrays: impl IntoIterator<Item = T>, axis: isize) -> Expr {
    Expr::new(|| {
        let parts =
            arrays.into_iter().map(|array| array.into_expr().term("stack").cloned()).collect::<Result<Vec<_>>>()?;
        let first = parts.first().ok_or_else(|| error!(Argument, "stack", "there are no arrays to stack"))?;
        for part in &parts {
            common_type("stack", &[&Operand::Term(first.clone()), &Operand::Term(part.clone())])?;
            ensure!(
                part.shape == first.shape,
                Shape,
                "stack",
                "the shapes {:?} and {:?} differ",
                &first.shape[..],
                &part.shape[..]
            );
        }
        let mut shape = first.shape.clone();
        let axis = resolve_axis("stack", axis, shape.len() + 1)?;
        shape.insert(axis, 1);
        check_shape("stack", &with_extent(&shape, axis, parts.len()))?;
        Ok(concatenate(parts.into_iter().map(|part| part.reshape(&shape)), axis))
    })
}
