//! Draws the arguments of any declared operation, by the kinds of its parameters.

use fastrand::Rng;
use wgpix::{
    script::{Argument, Kind, Operation, Parameter},
    *,
};

use crate::support::*;

/// Draws one call. It makes the same choices with and without an engine.
pub struct Draw<'a> {
    pub rng: Rng,
    /// Without one, arrays are stand-ins with no elements, which cost nothing to try.
    pub engine: Option<&'a Engine>,
    /// The chain so far, which is one of the arguments.
    pub x: Expr,
}

impl Draw<'_> {
    /// An argument for each of the operation's own parameters. It may well refuse them.
    pub fn arguments(&mut self, operation: &Operation) -> Vec<Argument<Expr>> {
        let parameters = operation.parameters;
        let is_array = |own: &Parameter| {
            own.default.is_none()
                && matches!(own.kind, Kind::Array | Kind::ArrayLike | Kind::Arrays | Kind::Planes | Kind::Bytes)
        };
        let operands: Vec<_> = (0..parameters.len()).filter(|&i| matches!(parameters[i].kind, Kind::Operand)).collect();
        let place = parameters.iter().position(is_array).unwrap_or_else(|| pick(&mut self.rng, &operands));
        let options = parameters.iter().filter(|own| own.default.is_some()).count();
        let draw = |(index, parameter): (usize, &Parameter)| match parameter.kind {
            Kind::Arrays => self.argument(Kind::Arrays),
            _ if index == place => Argument::Array(self.x.clone()),
            // Options often rule each other out, so a call has about two of however many there are.
            _ if parameter.default.is_some() && self.rng.usize(..options.max(3)) > 1 => Argument::None,
            kind => self.argument(kind),
        };
        parameters.iter().enumerate().map(draw).collect()
    }

    /// A mask over some leading axes of a shape.
    pub fn mask(&mut self, shape: &[usize]) -> Expr {
        let leading = &shape[..self.rng.usize(..=shape.len())];
        self.array(DType::U8, leading, |engine, rng| random_mask(engine, rng, leading))
    }

    fn argument(&mut self, kind: Kind) -> Argument<Expr> {
        let (dtype, shape) = (self.x.dtype().unwrap(), self.x.shape().unwrap().to_vec());
        let (rank, last) = (shape.len() as isize, shape.last().copied().unwrap_or(1));
        let extent = if shape.is_empty() { 1 } else { pick(&mut self.rng, &shape).max(1) as isize };
        match kind {
            Kind::Array | Kind::ArrayLike | Kind::Planes => Argument::Array(self.view(dtype, &shape)),
            Kind::Arrays => {
                let (x, other) = (self.x.clone(), self.view(dtype, &shape));
                let first = if rank > 0 { x.flip(&[self.rng.isize(0..rank)]) } else { x.clone() };
                Argument::Arrays([first, other, x].map(Argument::Array).into())
            }
            Kind::Operand => self.operand(dtype, &shape),
            Kind::Mask => Argument::Array(self.mask(&shape)),
            Kind::Table => {
                let entries = if dtype.size() == 1 { 1 << 8 } else { 1 << 16 };
                let channels = if self.rng.bool() && entries * last <= 1 << 18 { last } else { 1 };
                let dtype = pick(&mut self.rng, DType::ALL);
                Argument::Array(self.packed(dtype, &[entries, channels]))
            }
            Kind::Bytes => {
                let pixel = pick(&mut self.rng, &[1, 2, 3, 4, 6, 8, 12, 16]);
                Argument::Array(self.view(DType::U8, &[&shape[..shape.len().saturating_sub(1)], &[pixel]].concat()))
            }
            Kind::Out => Argument::None,
            Kind::NumberOrArray if self.rng.bool() => self.operand(dtype, &shape),
            Kind::Number | Kind::NumberOrArray => Argument::Number(self.number()),
            Kind::Numbers => Argument::Numbers((0..self.rng.usize(1..3)).map(|_| 100.0 * self.rng.f64()).collect()),
            Kind::Matrix => {
                let (rows, columns) = (pick(&mut self.rng, &[1, 2, last]), last.min(9) + self.rng.usize(..2));
                Argument::Rows((0..rows).map(|_| (0..columns).map(|_| self.rng.f64() - 0.3).collect()).collect())
            }
            Kind::Matrices => {
                let (rows, batch) =
                    (self.rng.usize(2..4), pick(&mut self.rng, &[1, 1, shape.first().map_or(1, |&n| n.min(9))]));
                Argument::Matrices(
                    (0..batch).map(|_| random_matrix(&mut self.rng)[..rows].iter().map(Vec::from).collect()).collect(),
                )
            }
            Kind::Boxes if self.rng.u8(..3) == 0 => Argument::Array(self.view(DType::I8, &[3, 4])),
            Kind::Boxes => {
                let first = shape.len().saturating_sub(3);
                let sides = [first, first + 1].map(|axis| shape.get(axis).map_or(1, |&side| side.max(1)));
                Argument::Rows((0..3).map(|_| random_box(&mut self.rng, sides).map(f64::from).into()).collect())
            }
            Kind::Sides => Argument::Integers((0..2).map(|_| self.rng.isize(1..=2 * extent.min(200))).collect()),
            Kind::Integer => {
                let within = self.rng.isize(-extent..=extent);
                Argument::Integer(pick(&mut self.rng, &[within, within, within, within, 1, 256]))
            }
            Kind::Count => Argument::Integer(pick(&mut self.rng, &[1, 2, 3, 3, 5])),
            Kind::Sizes => Argument::Integers(self.per_axis(|rng| pick(rng, &[1, 2, 3, 3, 5, 7]))),
            Kind::Orders => Argument::Integers(self.per_axis(|rng| rng.isize(0..=2))),
            Kind::Lengths => Argument::Numbers(self.per_axis(|rng| 1.5 * rng.f64())),
            Kind::Kernels => {
                Argument::Rows(self.per_axis(|rng| (0..rng.usize(1..6)).map(|_| rng.f64() - 0.3).collect()))
            }
            Kind::Flag => Argument::Flag(self.rng.bool()),
            Kind::Axis => Argument::Integer(self.rng.isize(-rank..=rank)),
            Kind::Axes => Argument::Integers(self.axes(rank)),
            Kind::AxesOrArray if self.rng.u8(..3) == 0 => {
                Argument::Numbers(self.axes(rank).into_iter().map(|axis| axis as f64).collect())
            }
            Kind::AxesOrArray => {
                let axes = [self.rng.isize(0..=rank) as i32, 9, -1];
                Argument::Array(self.array(DType::I32, &[3], |engine, _| engine.upload(&axes, [3]).unwrap()))
            }
            Kind::IndicesOrArray if self.rng.u8(..3) == 0 => {
                let (dtype, shape) = (pick(&mut self.rng, DType::ALL), [self.rng.usize(1..4), self.rng.usize(1..9)]);
                Argument::Array(self.view(dtype, &shape))
            }
            Kind::Indices | Kind::IndicesOrArray => {
                let len = pick(&mut self.rng, &[2, 3, 4, 11]);
                Argument::Integers((0..len).map(|_| self.rng.isize(-extent..extent)).collect())
            }
            Kind::Shape | Kind::ShapeOrArray => {
                let mut extents: Vec<_> = shape.iter().map(|&extent| extent as isize).collect();
                match self.rng.u8(..3) {
                    0 => extents.insert(0, 2),
                    1 => extents = vec![-1, extent],
                    _ => self.rng.shuffle(&mut extents),
                }
                Argument::Integers(extents)
            }
            Kind::Widths => Argument::Pairs(shape.iter().map(|_| (self.rng.usize(..2), self.rng.usize(..3))).collect()),
            Kind::Range => Argument::Numbers(pick(&mut self.rng, &[[-20.5, 300.0], [0.0, 256.0], [0.0, 1.0]]).into()),
            Kind::DType => Argument::Name(pick(&mut self.rng, DType::ALL).to_string()),
            Kind::Name(names) => Argument::Name(pick(&mut self.rng, &names()).to_owned()),
        }
    }

    fn number(&mut self) -> f64 {
        pick(&mut self.rng, &[0.0, 1.0, 2.0, 0.5, 0.7, -3.0, 7.6, 300.0, -0.3, 1e10, 1e-30])
    }

    /// An entry for all of a filter's axes, or for each.
    fn per_axis<T>(&mut self, entry: fn(&mut Rng) -> T) -> Vec<T> {
        (0..pick(&mut self.rng, &[1, 2, 2, 3])).map(|_| entry(&mut self.rng)).collect()
    }

    /// Most axes, in any order.
    fn axes(&mut self, rank: isize) -> Vec<isize> {
        let mut axes: Vec<_> = (0..rank).filter(|_| self.rng.u8(..3) > 0).collect();
        self.rng.shuffle(&mut axes);
        axes
    }

    /// A number, a list, the chain itself, a broadcast or a view. An array may be of another type.
    fn operand(&mut self, own: DType, shape: &[usize]) -> Argument<Expr> {
        let dtype = if self.rng.bool() { own } else { pick(&mut self.rng, DType::ALL) };
        match (self.rng.u8(..12), shape.last()) {
            (0, _) => Argument::Number(self.number()),
            (1, Some(&last)) => Argument::Numbers((0..last).map(|_| self.number()).collect()),
            (2 | 3, _) => {
                let shape: Vec<_> = shape.iter().map(|&extent| if self.rng.bool() { extent } else { 1 }).collect();
                Argument::Array(self.packed(dtype, &shape))
            }
            (4, _) => Argument::Array(self.x.clone()),
            // The same value by another way, which only a compiler can tell.
            (5, _) => Argument::Array(minimum(&self.x, &self.x)),
            (6, _) => Argument::Array(self.packed(dtype, &[])),
            _ => Argument::Array(self.view(dtype, shape)),
        }
    }

    fn packed(&mut self, dtype: DType, shape: &[usize]) -> Expr {
        self.array(dtype, shape, |engine, rng| random(engine, rng, dtype, shape))
    }

    fn view(&mut self, dtype: DType, shape: &[usize]) -> Expr {
        self.array(dtype, shape, |engine, rng| random_view(engine, rng, dtype, shape).1)
    }

    fn array(&mut self, dtype: DType, shape: &[usize], make: impl FnOnce(&Engine, &mut Rng) -> Array) -> Expr {
        let mut rng = self.rng.fork();
        match self.engine {
            Some(engine) => make(engine, &mut rng).into(),
            None => Expr::from(REFERENCE.upload_bytes(&vec![0; dtype.size()], [], dtype).unwrap()).broadcast(shape),
        }
    }
}
