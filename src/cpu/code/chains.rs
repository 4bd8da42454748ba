//! Finds the links that can share a pass over a block.

use crate::{
    base::dtype::Ty,
    cpu::{
        kernels::chain::{Chain, End, Form, Link, Place},
        lower::dag::{Dag, Node, Op, Value, bounds_of, holds},
    },
};

/// A run of narrower links joins a chain if it has no more than these. A longer one is quicker on its own.
const FEW_LINKS: usize = 2;
const WORD: usize = size_of::<u32>();

/// What is known of a node's place among the others.
#[derive(Clone, Copy, Default)]
pub(super) struct Role {
    pub uses: usize,
    /// For a link of integers: the bytes that it has to be worked in, and the links that lead up to it.
    work: usize,
    length: usize,
}

/// The roles of the nodes that some results need.
pub(super) fn roles(dag: &Dag, results: &[Value]) -> Vec<Role> {
    let mut roles = vec![Role::default(); dag.nodes.len()];
    results.iter().for_each(|result| roles[result.node].uses += 1);
    for (number, node) in dag.nodes.iter().enumerate().rev() {
        if roles[number].uses > 0 {
            node.args.iter().for_each(|arg| roles[arg.node].uses += 1);
        }
    }
    for (number, node) in dag.nodes.iter().enumerate() {
        roles[number] = role_of(dag, &roles, node, roles[number].uses);
    }
    roles
}

/// Gives a role to each node that is new since then.
pub(super) fn add_roles(dag: &Dag, roles: &mut Vec<Role>) {
    for node in &dag.nodes[roles.len()..] {
        roles.push(role_of(dag, roles, node, usize::MAX));
    }
}

fn role_of(dag: &Dag, roles: &[Role], node: &Node, uses: usize) -> Role {
    if !is_link_of_integers(dag, node) {
        return Role { uses, work: 0, length: 0 };
    }
    if node.op == Op::Link(Link::Quotient) {
        return Role { uses, work: WORD, length: FEW_LINKS + 1 };
    }
    if node.op == Op::Link(Link::HighProduct) {
        return Role { uses, work: 2, length: FEW_LINKS + 1 };
    }
    let own = node.args.iter().fold(node.ty.size().max(2), |size, &arg| size.max(dag[arg].ty.size()));
    let earlier =
        node.args.iter().filter(|arg| roles[arg.node].uses == 1 && is_exact_in(&dag[**arg], roles[arg.node].work));
    let (work, length) = earlier
        .map(|arg| roles[arg.node])
        .fold((own, 0), |(work, length), role| (role.work.max(work), role.length.max(length)));
    Role { uses, work, length: length + 1 }
}

fn is_link_of_integers(dag: &Dag, node: &Node) -> bool {
    matches!(node.op, Op::Link(_) | Op::Convert) && !node.ty.is_float() && !dag[node.args[0]].ty.is_float()
}

/// Whether a node has its own value when it is worked in so many bytes. One that may have wrapped needs its own type.
fn is_exact_in(node: &Node, work: usize) -> bool {
    node.bounds != bounds_of(node.ty) || node.ty.size() == work
}

/// Makes a value the next of a kernel's inputs.
fn input(value: Value, inputs: &mut Vec<Value>) -> Place {
    inputs.push(value);
    Place::Input(inputs.len() - 1)
}

/// A link with its operands, or none for a conversion.
type Split = Option<(Link, Vec<Value>)>;

/// Builds the chain that ends in one node.
pub(super) struct Linker<'a> {
    dag: &'a mut Dag,
    roles: &'a mut Vec<Role>,
    last: Node,
    work: Ty,
}

impl<'a> Linker<'a> {
    /// The chain, and its inputs.
    pub fn chain(dag: &'a mut Dag, roles: &'a mut Vec<Role>, last: Value) -> (Chain, Vec<Value>) {
        let types = [dag[last].ty, dag[dag[last].args[0]].ty];
        let work = match roles[last.node].work {
            2 => Ty::U16,
            4 => Ty::U32,
            8 => Ty::I64,
            _ if types.contains(&Ty::F64) => Ty::F64,
            _ => Ty::F32,
        };
        let mut linker = Self { last: dag[last].clone(), dag, roles, work };
        let (mut current, mut links, mut inputs) = (last, Vec::new(), Vec::new());
        let (end, drops_clamp) = linker.end();
        loop {
            // A node that others use too is computed again, but nothing before it is.
            let is_shared = current != last && linker.roles[current.node].uses > 1;
            let (before, link) = linker.split(current);
            let (before, link) = linker.with_short_product(before, link);
            if let Some((link, own)) = link.filter(|_| !(drops_clamp && current == last)) {
                links.push((link, [0, 1].map(|number| own.get(number).map(|&own| linker.operand(own, number == 0)))));
            }
            current = before;
            if is_shared || !linker.takes(current) {
                break;
            }
        }
        // The conversion of a uniform value is a chain too, which has no links.
        let is_uniform = linker.dag[current].width.is_none() && !links.is_empty();
        let first = if is_uniform { linker.operand(current, false).0 } else { current };
        let start = match is_uniform {
            true => (linker.place(first, &mut inputs), None),
            false => (input(first, &mut inputs), Some(linker.dag[first].ty)),
        };
        let mut placed = |operand: Option<(Value, Form)>| {
            operand
                .map_or((Place::Constant([0; 8]), Form::Uniform), |(own, form)| (linker.place(own, &mut inputs), form))
        };
        let links = links.into_iter().rev().map(|(link, operands)| (link, operands.map(&mut placed))).collect();
        (Chain { work, start, links, end }, inputs)
    }

    fn place(&self, value: Value, inputs: &mut Vec<Value>) -> Place {
        if let Op::Constant(bits) = self.dag[value].op {
            Place::Constant(bits.to_le_bytes())
        } else {
            input(value, inputs)
        }
    }

    /// The chain's end, and whether that does the work of its last link.
    fn end(&self) -> (End, bool) {
        let Node { op, args, ty, bounds, .. } = &self.last;
        if self.work.is_float() || self.work.size() > WORD || ty.size() > 1 || !holds(bounds_of(Ty::U8), *bounds) {
            return (End::As(*ty), false);
        }
        let before = self.dag[args[0]].bounds;
        let clamps_to_bytes =
            *op == Op::Link(Link::Clamp) && *bounds == (before.0.max(0), before.1.min(u8::MAX.into()));
        // With all the bounds of its type, it may have wrapped.
        let is_exact = *bounds != bounds_of(*ty) || self.exact_bounds().is_some_and(|own| holds(*bounds, own));
        (if clamps_to_bytes || is_exact { End::Byte } else { End::As(*ty) }, clamps_to_bytes)
    }

    /// Those of the last node before it wraps, if they are plain to see.
    fn exact_bounds(&self) -> Option<(i128, i128)> {
        let Node { op, args, .. } = &self.last;
        let (low, high) = self.dag[args[0]].bounds;
        match op {
            Op::Convert => Some((low, high)),
            Op::Link(Link::ShiftRight | Link::ShiftRightSigned) => {
                self.dag.known(args[1]).map(|bits| (low >> bits, high >> bits))
            }
            _ => None,
        }
    }

    /// The same link, as a product of halves if it can be one. Only Arm multiplies words as quickly.
    fn with_short_product(&mut self, before: Value, link: Split) -> (Value, Split) {
        let are_short = |dag: &Dag, factors: &[Value]| {
            let bounds = || factors.iter().map(|&own| dag[own].bounds);
            bounds().all(|own| holds(bounds_of(Ty::I16), own)) && bounds().any(|(low, _)| low >= 0)
        };
        match link {
            _ if self.work != Ty::U32 || cfg!(target_arch = "aarch64") => (before, link),
            Some((Link::AddProduct, factors)) if are_short(self.dag, &factors) => {
                (before, Some((Link::AddShortProduct, factors)))
            }
            Some((Link::Multiply, other)) if !self.leads_on(before) && are_short(self.dag, &[before, other[0]]) => {
                let zero = self.dag.integer(0);
                add_roles(self.dag, self.roles);
                (zero, Some((Link::AddShortProduct, self.factors(before, other[0]))))
            }
            _ => (before, link),
        }
    }

    /// Whether the chain can go on through a value.
    fn takes(&self, value: Value) -> bool {
        let (node, role) = (&self.dag[value], self.roles[value.node]);
        let fits = match node.op {
            _ if !self.work.is_float() => {
                let is_worth_it = role.work == self.work.size() || role.length <= FEW_LINKS;
                (1..=self.work.size()).contains(&role.work) && is_worth_it && is_exact_in(node, self.work.size())
            }
            Op::Link(_) => node.ty == self.work,
            Op::Convert => node.ty == self.work && (self.work == Ty::F64 || self.dag[node.args[0]].ty != Ty::F64),
            _ => false,
        };
        let is_cheap = node.op == Op::Link(Link::Multiply) && role.uses <= 2 && self.roles[node.args[0].node].uses > 1;
        fits && self.changes_alike(node) && (role.uses == 1 || is_cheap || self.narrow_source(value).is_some())
    }

    /// Whether a node is computed as often as the chain, and for as many elements.
    fn changes_alike(&self, node: &Node) -> bool {
        (node.rate, node.width) == (self.last.rate, self.last.width)
    }

    fn is_product(&self, value: Value) -> bool {
        self.dag[value].op == Op::Link(Link::Multiply) && self.takes(value)
    }

    /// Whether going on through a value saves a pass.
    fn leads_on(&self, value: Value) -> bool {
        self.takes(value) && self.narrow_source(value).is_none()
    }

    /// The narrow integers that a float is made of, if converting those at each use is the quicker way.
    fn narrow_source(&self, value: Value) -> Option<Value> {
        let node = &self.dag[value];
        let is_conversion = node.op == Op::Convert && node.ty == Ty::F32 && self.work == Ty::F32;
        (is_conversion && self.changes_alike(node) && self.roles[value.node].uses <= 2)
            .then(|| self.args(value)[0])
            .filter(|&source| Form::narrow(self.dag[source].ty, self.work).is_some())
    }

    fn args(&self, value: Value) -> Vec<Value> {
        self.dag[value].args.iter().map(|&arg| self.dag.moved(arg, value.up, value.right)).collect()
    }

    /// Two factors, of which only the first may be narrow.
    fn factors(&self, a: Value, b: Value) -> Vec<Value> {
        let size = |value: Value| self.dag[self.narrow_source(value).unwrap_or(value)].ty.size();
        let key = |value: Value| (self.dag[value].width.is_none(), size(value));
        if key(b) < key(a) { vec![b, a] } else { vec![a, b] }
    }

    /// The value so far before a node, and the link that it is, with its operands.
    fn split(&self, value: Value) -> (Value, Split) {
        let (Op::Link(link), args) = (&self.dag[value].op, self.args(value)) else {
            return (self.args(value)[0], None);
        };
        if *link == Link::Magnitude {
            return (args[0], Some((*link, Vec::new())));
        }
        let rank = |value: Value| (self.leads_on(value), self.dag[value].width.is_some());
        let (a, b) = (args[0], args[1]);
        let (first, second) = if rank(b) > rank(a) { (b, a) } else { (a, b) };
        let product = |total: Value, product: Value| {
            let factors = self.args(product);
            (total, Some((Link::AddProduct, self.factors(factors[0], factors[1]))))
        };
        // A product that ends a longer chain is better off as the value so far.
        let is_term =
            |value: Value| self.is_product(value) && !self.args(value).into_iter().any(|own| self.leads_on(own));
        match link {
            Link::Add if is_term(b) => product(a, b),
            Link::Add if is_term(a) => product(b, a),
            Link::Add if self.is_product(second) => product(first, second),
            Link::Add | Link::Multiply => (first, Some((*link, vec![second]))),
            Link::Fma if self.leads_on(first) && !self.leads_on(args[2]) => {
                (first, Some((Link::Horner, vec![args[2], second])))
            }
            Link::Fma => (args[2], Some((Link::Fma, self.factors(a, b)))),
            _ => (a, Some((*link, args[1..].into()))),
        }
    }

    /// An operand in a form that the chain can read.
    fn operand(&mut self, value: Value, may_be_narrow: bool) -> (Value, Form) {
        let source = self.narrow_source(value).filter(|_| may_be_narrow).unwrap_or(value);
        let Node { ty, width, .. } = self.dag[source];
        if let Some(form) = Form::narrow(ty, self.work).filter(|_| may_be_narrow && width.is_some()) {
            return (source, form);
        }
        let own = match (ty.size(), ty.is_float()) == (self.work.size(), self.work.is_float()) {
            true => value,
            false if self.work.is_float() => self.dag.cast(value, self.work),
            false => self.dag.stored(value, self.work),
        };
        add_roles(self.dag, self.roles);
        (own, if width.is_none() { Form::Uniform } else { Form::Own })
    }
}
