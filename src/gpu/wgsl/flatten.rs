//! Applies a shader's overrides, drops the branches that they rule out, and inlines small functions.
//!
//! A driver inlines every call before it folds anything, and pays for each. Doing both here, once
//! per function rather than once per lane, shortens its work.

use naga::{
    Arena, Block, Expression, Function, Handle, Literal, Module, Range, Span, Statement,
    back::pipeline_constants::process_overrides,
    compact::{KeepUnused, compact},
    valid::{Capabilities, ValidationFlags, Validator},
};

use super::Shader;

/// Longer functions stay calls, since copies of them would cost more than they save.
const MAX_INLINED_EXPRESSIONS: usize = 200;

type Value = Handle<Expression>;

/// `None`, with the reason in the log, where the shader must go as it is. For example, inlining can
/// make a constant of a zero divisor in a caller's function, which WGSL allows only at run time.
pub(crate) fn flatten(shader: &Shader) -> Option<Module> {
    let gave_up =
        |cause: &_| log::info!("{} is compiled without inlining, which takes longer: {cause}", shader.entry_point);
    try_flatten(shader).inspect_err(gave_up).ok()
}

fn try_flatten(shader: &Shader) -> Result<Module, Box<dyn std::error::Error>> {
    let module = naga::front::wgsl::parse_str(&shader.source)?;
    let info = Validator::new(ValidationFlags::empty(), Capabilities::all()).validate(&module)?;
    let overrides = shader.overrides.iter().cloned().collect();
    let entry_point = Some((naga::ShaderStage::Compute, shader.entry_point));
    let mut module = process_overrides(&module, &info, entry_point, &overrides)?.0.into_owned();
    // Callees come before their callers.
    for handle in module.functions.iter().map(|(handle, _)| handle).collect::<Vec<_>>() {
        match rewrite(&module, &module.functions[handle]) {
            Some(flat) => module.functions[handle] = flat,
            None => {
                let name = module.functions[handle].name.as_deref().unwrap_or_default();
                log::info!("nothing is inlined into `{name}`, which uses WGSL that the inliner does not know");
            }
        }
    }
    let entry_point = rewrite(&module, &module.entry_points[0].function);
    module.entry_points[0].function = entry_point.ok_or("the entry point uses WGSL that the inliner does not know")?;
    compact(&mut module, KeepUnused::No);
    Validator::new(ValidationFlags::all(), Capabilities::all()).validate(&module)?;
    Ok(module)
}

/// A function with its calls inlined. `None` if it uses WGSL that [`Copier`] does not know, as a
/// caller's function may.
fn rewrite(module: &Module, function: &Function) -> Option<Function> {
    let mut flat = Function {
        name: function.name.clone(),
        arguments: function.arguments.clone(),
        result: function.result.clone(),
        local_variables: function.local_variables.clone(),
        ..Function::default()
    };
    let mut copier = Copier::new(module, function, None, &mut flat.expressions);
    for (_, local) in flat.local_variables.iter_mut() {
        if let Some(initial) = &mut local.init {
            *initial = copier.value(*initial, &mut Block::new())?;
        }
    }
    flat.body = copier.block(&function.body)?;
    Some(flat)
}

/// Whether a function is short, and straight up to its one `return`.
fn is_inlined(function: &Function) -> bool {
    let straight = |statement: &Statement| matches!(statement, Statement::Emit(_) | Statement::Store { .. });
    function.local_variables.is_empty()
        && function.expressions.len() <= MAX_INLINED_EXPRESSIONS
        && matches!(&function.body[..], [rest @ .., Statement::Return { value: Some(_) }] if rest.iter().all(straight))
}

/// Copies one function's code among another's expressions.
struct Copier<'a> {
    module: &'a Module,
    from: &'a Function,
    /// What stands for the parameters of an inlined function.
    arguments: Option<Vec<Value>>,
    to: &'a mut Arena<Expression>,
    copies: Vec<Option<Value>>,
}

impl<'a> Copier<'a> {
    fn new(
        module: &'a Module,
        from: &'a Function,
        arguments: Option<Vec<Value>>,
        to: &'a mut Arena<Expression>,
    ) -> Self {
        Self { module, from, arguments, to, copies: vec![None; from.expressions.len()] }
    }

    /// The copy of an expression. One that no statement has evaluated is evaluated in `out`.
    fn value(&mut self, value: Value, out: &mut Block) -> Option<Value> {
        use Expression::*;
        if let Some(copy) = self.copies[value.index()] {
            return Some(copy);
        }
        let mut expression = self.from.expressions[value].clone();
        let operands: Vec<&mut Value> = match (&mut expression, &self.arguments) {
            (FunctionArgument(number), Some(arguments)) => return Some(arguments[*number as usize]),
            (
                Literal(_) | Constant(_) | ZeroValue(_) | FunctionArgument(_) | GlobalVariable(_) | LocalVariable(_),
                _,
            )
            | (CallResult(_) | AtomicResult { .. }, _) => {
                self.copies[value.index()] = Some(self.to.append(expression, Span::UNDEFINED));
                return self.copies[value.index()];
            }
            (Compose { components, .. }, _) => components.iter_mut().collect(),
            (
                AccessIndex { base: a, .. } | Splat { value: a, .. } | Swizzle { vector: a, .. } | Load { pointer: a },
                _,
            )
            | (
                Unary { expr: a, .. } | Relational { argument: a, .. } | As { expr: a, .. } | Bitcast { expr: a, .. },
                _,
            ) => {
                vec![a]
            }
            (Access { base: a, index: b } | Binary { left: a, right: b, .. }, _) => vec![a, b],
            (Select { condition, accept, reject }, _) => vec![condition, accept, reject],
            (Math { arg, arg1, arg2, arg3, .. }, _) => [arg].into_iter().chain(arg1).chain(arg2).chain(arg3).collect(),
            _ => return None,
        };
        for operand in operands {
            *operand = self.value(*operand, out)?;
        }
        let copy = self.to.append(expression, Span::UNDEFINED);
        out.push(Statement::Emit(Range::new_from_bounds(copy, copy)), Span::UNDEFINED);
        Some(copy)
    }

    /// The value of a condition that the overrides decide.
    fn decided(&self, condition: Value) -> Option<bool> {
        let expression = match self.from.expressions[condition] {
            Expression::Constant(constant) => &self.module.global_expressions[self.module.constants[constant].init],
            ref other => other,
        };
        if let Expression::Literal(Literal::Bool(holds)) = *expression { Some(holds) } else { None }
    }

    fn block(&mut self, block: &[Statement]) -> Option<Block> {
        let mut out = Block::new();
        self.append(block, &mut out).map(|()| out)
    }

    fn append(&mut self, block: &[Statement], out: &mut Block) -> Option<()> {
        use Statement::*;
        for statement in block {
            if out.last().is_some_and(Statement::is_terminator) {
                break;
            }
            let copy = match *statement {
                Emit(ref range) => {
                    for value in range.clone() {
                        self.copies[value.index()] = Some(self.value(value, out)?);
                    }
                    continue;
                }
                Block(ref inner) => {
                    self.append(inner, out)?;
                    continue;
                }
                If { condition, ref accept, ref reject } => {
                    if let Some(holds) = self.decided(condition) {
                        self.append(if holds { accept } else { reject }, out)?;
                        continue;
                    }
                    If {
                        condition: self.value(condition, out)?,
                        accept: self.block(accept)?,
                        reject: self.block(reject)?,
                    }
                }
                Call { function, ref arguments, result } => {
                    let arguments = arguments.iter().map(|&value| self.value(value, out)).collect::<Option<_>>()?;
                    let callee = &self.module.functions[function];
                    if let Some(result) = result.filter(|_| is_inlined(callee)) {
                        let (Return { value }, rest) = callee.body.split_last()? else { return None };
                        let mut inner = Copier::new(self.module, callee, Some(arguments), self.to);
                        inner.append(rest, out)?;
                        self.copies[result.index()] = Some(inner.value((*value)?, out)?);
                        continue;
                    }
                    Call { function, arguments, result: self.optional(result, out)? }
                }
                Loop { ref body, ref continuing, break_if: None } => {
                    Loop { body: self.block(body)?, continuing: self.block(continuing)?, break_if: None }
                }
                Return { value } => Return { value: self.optional(value, out)? },
                Store { pointer, value } => {
                    Store { pointer: self.value(pointer, out)?, value: self.value(value, out)? }
                }
                Atomic { pointer, mut fun, value, result } => {
                    if let naga::AtomicFunction::Exchange { compare } = &mut fun {
                        *compare = self.optional(*compare, out)?;
                    }
                    let (pointer, value) = (self.value(pointer, out)?, self.value(value, out)?);
                    Atomic { pointer, fun, value, result: self.optional(result, out)? }
                }
                Break | Continue | ControlBarrier(_) => statement.clone(),
                _ => return None,
            };
            out.push(copy, Span::UNDEFINED);
        }
        Some(())
    }

    fn optional(&mut self, value: Option<Value>, out: &mut Block) -> Option<Option<Value>> {
        value.map_or(Some(None), |value| self.value(value, out).map(Some))
    }
}
