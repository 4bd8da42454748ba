//! Thresholds that the host works out from a histogram.

use crate::{
    api::{Array, Expr, IntoExpr},
    base::{dtype::Ty, error::Result},
    ops::{image::check_type, reduce::scope::Scope},
    term::operand::cast,
};
#[cfg(not(target_family = "wasm"))]
use crate::{
    base::dtype::DType::{U8, U16},
    ops::declaration::{A, Body, Example, Given, MASK, Operation},
};

/// Waits for Otsu's threshold of u8 or u16: the level that best parts the elements in two. It is 0 if none does.
///
/// # Errors
///
/// Refuses other types, and a mask that is not u8 or i8 over the leading axes.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 10, 10, 20, 200, 210], [6])?;
/// assert_eq!(wgpix::otsu(&a).get()?, 20.0);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn otsu(a: impl IntoExpr) -> Level {
    Level { method: Method::Otsu, a: a.into_expr(), mask: None }
}

#[cfg(not(target_family = "wasm"))]
pub(super) const OTSU: Operation = Operation {
    name: "otsu",
    doc: "Waits for Otsu's threshold of u8 or u16: the level that best parts the elements in two. It is 0 if \
        none does.",
    refuses: "other types, and a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, MASK.by_keyword()],
    body: Body::Number(|x| otsu(x.expr("a")?).given(x.get::<Option<Expr>>("mask")?, Level::mask).get()),
    example: Example { arrays: &[("a", "[10, 10, 10, 20, 200, 210]", U8)], arguments: "a", result: "20.0" },
    samples: &[(&[U8, U16], "a, mask=m")],
};

/// Waits for the triangle threshold of u8: the level at which the histogram lies furthest below the line from its peak
/// to its far end.
///
/// # Errors
///
/// Refuses other types, and a mask that is not u8 or i8 over the leading axes.
///
/// # Examples
///
/// ```
/// let engine = wgpix::Engine::cpu();
/// let a = engine.upload(&[10u8, 10, 10, 20, 200, 210], [6])?;
/// assert_eq!(wgpix::triangle(&a).get()?, 12.0);
/// # Ok::<(), wgpix::Error>(())
/// ```
pub fn triangle(a: impl IntoExpr) -> Level {
    Level { method: Method::Triangle, a: a.into_expr(), mask: None }
}

#[cfg(not(target_family = "wasm"))]
pub(super) const TRIANGLE: Operation = Operation {
    name: "triangle",
    doc: "Waits for the triangle threshold of u8: the level at which the histogram lies furthest below the \
        line from its peak to its far end.",
    refuses: "other types, and a mask that is not u8 or i8 over the leading axes",
    parameters: &[A, MASK.by_keyword()],
    body: Body::Number(|x| triangle(x.expr("a")?).given(x.get::<Option<Expr>>("mask")?, Level::mask).get()),
    example: Example { arrays: &[("a", "[10, 10, 10, 20, 200, 210]", U8)], arguments: "a", result: "12.0" },
    samples: &[(&[U8], "minimum(a, b)")],
};

#[derive(Debug, Clone, Copy)]
enum Method {
    Otsu,
    Triangle,
}

/// A call of [`otsu`] or [`triangle`].
#[derive(Debug, Clone)]
#[must_use]
pub struct Level {
    method: Method,
    a: Expr,
    mask: Option<Expr>,
}

impl Level {
    /// Takes only the elements where a mask is not zero.
    pub fn mask(self, mask: impl IntoExpr) -> Self {
        Self { mask: Some(mask.into_expr()), ..self }
    }

    /// Waits for the histogram, and gives the level.
    #[cfg(not(target_family = "wasm"))]
    pub fn get(self) -> Result<f64> {
        Ok(self.of_counts(self.histogram()?.to_vec()?))
    }

    /// The level, without blocking.
    pub async fn get_async(self) -> Result<f64> {
        Ok(self.of_counts(self.histogram()?.to_vec_async().await?))
    }

    fn histogram(&self) -> Result<Array> {
        let (name, types) = match self.method {
            Method::Otsu => ("otsu", &[Ty::U8, Ty::U16][..]),
            Method::Triangle => ("triangle", &[Ty::U8][..]),
        };
        let (a, scope) = (self.a.term(name)?, Scope { mask: self.mask.clone(), ..Scope::default() });
        check_type(name, "the array", a, types)?;
        Expr::new(|| scope.tally(name, &cast(name, a, Ty::U32)?, a.ty.all_bits() as usize + 1)).eval()
    }

    fn of_counts(&self, counts: Vec<u32>) -> f64 {
        match self.method {
            Method::Otsu => best_parting(&counts) as f64,
            Method::Triangle => furthest_below_line(counts) as f64,
        }
    }
}

/// The first level with the greatest variance between the two sides. Rounding settles ties, so the
/// arithmetic is in OpenCV's order.
fn best_parting(counts: &[u32]) -> usize {
    let unit = 1.0 / counts.iter().map(|&count| f64::from(count)).sum::<f64>();
    let mean = counts.iter().zip(0..).map(|(&count, level)| u64::from(count) * level).sum::<u64>() as f64 * unit;
    let (margin, mut share, mut dark_mean, mut best) = (f64::from(f32::EPSILON), 0.0, 0.0, (0, 0.0));
    for (level, &count) in counts.iter().enumerate() {
        let own = f64::from(count) * unit;
        (dark_mean, share) = (dark_mean * share, share + own);
        if (margin..=1.0 - margin).contains(&share) {
            dark_mean = (dark_mean + level as f64 * own) / share;
            let gap = dark_mean - (mean - share * dark_mean) / (1.0 - share);
            let score = share * (1.0 - share) * gap * gap;
            best = if score > best.1 { (level, score) } else { best };
        }
    }
    best.0
}

/// Where the longer side of the peak is the bright one, this works on the histogram's mirror image.
fn furthest_below_line(mut counts: Vec<u32>) -> i64 {
    let last = counts.len() - 1;
    let (Some(low), Some(high)) =
        (counts.iter().position(|&count| count > 0), counts.iter().rposition(|&count| count > 0))
    else {
        return 0;
    };
    let (low, high, tallest) = (low.saturating_sub(1), (high + 1).min(last), counts.iter().copied().fold(0, u32::max));
    let peak = counts.iter().position(|&count| count == tallest).unwrap_or(0);
    let is_mirrored = peak - low < high - peak;
    let (foot, peak) = if is_mirrored { (last - high, last - peak) } else { (low, peak) };
    if is_mirrored {
        counts.reverse();
    }
    let depth = |level: usize| i64::from(tallest) * level as i64 - (peak - foot) as i64 * i64::from(counts[level]);
    let deepest =
        (foot + 1..=peak).rev().filter(|&level| depth(level) > 0).max_by_key(|&level| depth(level)).unwrap_or(foot);
    if is_mirrored { (last - deepest) as i64 + 1 } else { deepest as i64 - 1 }
}
