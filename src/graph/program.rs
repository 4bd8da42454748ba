//! Straight-line code for one element.

use smallvec::SmallVec;

use crate::base::dtype::Ty;

/// The most operands of one [`Step`].
pub(crate) const MAX_ARITY: usize = 8;

/// A function of one element of each operand.
///
/// Float operands share the step's type and round once. Integer operands may be of any
/// integer types: the result is exact, then clamped to the step's type.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Func {
    /// The node's input of this number; in a kernel, its load.
    Input(u8),
    /// The constant of this number.
    Const(u8),
    /// This u32, which is a part of the kernel: a compiler can join a known shift to the next step.
    Literal(u8),
    /// Saturating conversion. A NaN becomes 0, or the canonical NaN.
    Cast,
    /// The same bits as another type of the same size.
    Bitcast,
    Add,
    Subtract,
    /// Integers only.
    AbsDiff,
    /// Floats only, as are the next four.
    Multiply,
    Divide,
    /// `a / b` in f32, for integers of up to 16 bits and a `b` that is not zero. It need only be
    /// close enough to round to the right integer.
    DivideSmall,
    Fma,
    Sqrt,
    /// A tame f32 that is not negative, as it is, but for the sign of a zero. Taking its magnitude hides it from
    /// a compiler as a fence does, and costs no instruction.
    NotNegative,
    /// C's `fmod` of floats, which is exact.
    Fmod,
    /// A float as a whole number of its own type.
    Round(Direction),
    /// `a < b ? a : b`
    Min,
    /// `a > b ? a : b`
    Max,
    And,
    Or,
    Xor,
    /// 255 or 0, as are the next two.
    Less,
    LessEqual,
    Equal,
    /// `mask != 0 ? a : b`, for an integer mask of up to four bytes.
    Select,
    /// Wrapping `a * b + c` on u32.
    MultiplyAdd,
    /// On integers of the step's own type, which has 32 or 64 bits; as are the next four.
    WrappingAdd,
    WrappingSubtract,
    WrappingMultiply,
    /// By a u32 that is less than the type's bits.
    ShiftLeft,
    /// Likewise. A signed value keeps its sign.
    ShiftRight,
    /// `a / b` rounded down, for words that are not negative. A `b` of zero gives `a`.
    Quotient,
    /// `a >> b & c` on u32.
    Field,
    CountOnes,
    /// The i64 whose low word is that of the i64 `a`, and whose high word is the i32 `b`.
    WithHighWord,
    /// The low word of an i64, or its high one. In kernels, also a channel of a [`Func::Sample`].
    Part(u8),
    /// One byte of a word.
    Byte(u8),
    /// Between f32 and i32, or f64 and i64, so that integer order is float order.
    OrderKey,
    /// An f32 clamped to 0..=1, or to -1..=1. NaN gives zero.
    ClampUnit {
        signed: bool,
    },
    /// The f32 product of a clamped value and a code's maximum, rounded to an integer.
    Quantise,
    /// f32 to half bits, keeping NaN payloads.
    PackHalf {
        toward_zero: bool,
    },
    /// Half bits to f32, keeping NaN payloads.
    UnpackHalf,
    /// f32 in 0..=1 to its unrounded sRGB code, within 1e-3.
    SrgbCurve,
    /// `stored - source` in ulps of a half or a float.
    UlpError {
        half: bool,
    },
    /// Stencils only, as are the next six: its operand in the row before.
    Up,
    /// Its operand so many pixels further along the row.
    Right(u8),
    /// Either of two equal operands. Neighbouring pixels take them in turn, which lets each pair share steps.
    Either,
    /// The u32 made of an input of u8 and of its next three columns.
    Word,
    /// The wrapping i32 sum of an input of integers over all the rows of the window, of which there may be any number.
    ColumnSum,
    /// The sum of `c` and of the products of the four bytes of `a` with those of `b`.
    Dot,
    /// An f32 that is to be the tap of tame steps with everyday weights. An engine whose tame steps need that has to check
    /// that it is zero or neither tiny nor huge.
    Screened,
    /// Kernels only: `mask ? a : b` for a mask with all or none of its bits set.
    Blend,
    /// Kernels only: a function that reads the table of this number.
    Lookup(TableFunc, u8),
    /// Kernels only: the entry of the kernel's own table for an 8-bit value, and for a channel if there is a second operand.
    Tabulated,
    /// Kernels only: the caller's function of this number.
    Custom(u8),
    /// Kernels only: the channels that the sample of this number gives, from its inputs after the tables.
    /// Its type says nothing.
    Sample(u8),
    /// Kernels only: a value for each channel, as a sample's last operand. Nor does its type.
    Bundle,
    /// Kernels only: what a reduction makes of its operand's many values. Later steps see only this.
    Total,
    /// Kernels only, as the last step: the results of a pixel, which are stored side by side.
    Channels,
}

/// Which whole number a [`Func::Round`] gives.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Direction {
    Down,
    Up,
    /// Ties go to the even one.
    Nearest,
    TowardZero,
}

impl Direction {
    /// A host number, rounded.
    pub fn round(self, value: f64) -> f64 {
        match self {
            Self::Down => value.floor(),
            Self::Up => value.ceil(),
            Self::Nearest => value.round_ties_even(),
            Self::TowardZero => value.trunc(),
        }
    }
}

/// A function of one element that reads a table.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum TableFunc {
    /// The entry at a position, in C order. In a kernel, one beyond a window of a table is zero.
    Entry,
    /// The sRGB code of an f32, saturated; NaN gives zero. The table is a constant, whose entry `k`
    /// is the least f32 with the code `k`. The reference has no need of it.
    SrgbCode,
}

/// The exponents of the values that a tame [`Step`] works on.
pub(crate) const TAME: std::ops::Range<i32> = -100..100;

/// One call, whose operands are earlier steps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Step {
    pub func: Func,
    pub ty: Ty,
    /// The recipe's promise that an f32 step meets and gives only zeros and magnitudes within [`TAME`],
    /// and that no digit below 2^-126 affects it. An engine then needs no checks. Of a cast from
    /// or to an integer, it promises that the value stays the same.
    pub is_tame: bool,
    arity: u8,
    args: [u8; MAX_ARITY],
}

impl Step {
    pub fn new(func: Func, ty: Ty, operands: &[u8]) -> Self {
        let mut args = [0; MAX_ARITY];
        args[..operands.len()].copy_from_slice(operands);
        Self { func, ty, is_tame: false, arity: operands.len() as u8, args }
    }

    pub fn args(&self) -> &[u8] {
        &self.args[..self.arity.into()]
    }

    /// Whether it is a quotient or a root, which software finds digit by digit.
    pub fn iterates(&self) -> bool {
        matches!(self.func, Func::Divide | Func::DivideSmall | Func::Sqrt)
    }

    /// Whether a fused multiply-add can stand for it.
    pub fn fits_fma(&self) -> bool {
        self.ty.is_float() && matches!(self.func, Func::Add | Func::Subtract | Func::Multiply | Func::Fma)
    }

    /// The same call, in a program whose steps have other numbers.
    pub fn renumbered(mut self, new_number: impl Fn(u8) -> u8) -> Self {
        self.args[..self.arity.into()].iter_mut().for_each(|arg| *arg = new_number(*arg));
        self
    }
}

/// The steps that `root` depends on, itself included, in order. `descend` can stop the search.
pub(crate) fn ancestors(steps: &[Step], root: usize, descend: impl Fn(usize) -> bool) -> Vec<usize> {
    let mut needed = vec![false; steps.len()];
    needed[root] = true;
    for step in (0..=root).rev() {
        if needed[step] && descend(step) {
            steps[step].args().iter().for_each(|&arg| needed[usize::from(arg)] = true);
        }
    }
    (0..=root).filter(|&step| needed[step]).collect()
}

/// Straight-line code for one element. The last step is the result.
#[derive(Debug, Clone, Default, Hash)]
pub(crate) struct Program {
    pub steps: SmallVec<[Step; 12]>,
    pub constants: SmallVec<[u64; 4]>,
}

impl Program {
    pub fn push(&mut self, func: Func, ty: Ty, operands: &[u8]) -> u8 {
        self.push_step(Step::new(func, ty, operands))
    }

    pub fn push_step(&mut self, step: Step) -> u8 {
        self.steps.push(step);
        self.result()
    }

    pub fn constant(&mut self, ty: Ty, bits: u64) -> u8 {
        self.constants.push(bits);
        self.push(Func::Const((self.constants.len() - 1) as u8), ty, &[])
    }

    /// Adds another program, whose inputs are these steps, and returns its result.
    pub fn append(&mut self, other: &Self, inputs: &[u8]) -> u8 {
        self.append_steps(other, inputs)[usize::from(other.result())]
    }

    /// Likewise, and returns the number that each of its steps has here.
    pub fn append_steps(&mut self, other: &Self, inputs: &[u8]) -> SmallVec<[u8; 16]> {
        let mut steps: SmallVec<[u8; 16]> = SmallVec::new();
        for step in &other.steps {
            steps.push(match step.func {
                Func::Input(input) => inputs[usize::from(input)],
                Func::Const(number) => self.constant(step.ty, other.constants[usize::from(number)]),
                _ => self.push_step(step.renumbered(|arg| steps[usize::from(arg)])),
            });
        }
        steps
    }

    /// The number of the last step.
    pub fn result(&self) -> u8 {
        (self.steps.len() - 1) as u8
    }

    pub fn ty(&self, step: u8) -> Ty {
        self.steps[usize::from(step)].ty
    }
}

/// Straight-line code that gives all the channels of one pixel.
#[derive(Debug, Clone, Default, Hash)]
pub(crate) struct PixelProgram {
    pub program: Program,
    /// What each [`Func::Input`] reads: an input of the node, and an index of that input's last axis.
    pub reads: Vec<(usize, usize)>,
    /// The step that gives each channel. There are at most [`MAX_ARITY`].
    pub results: Vec<u8>,
}
