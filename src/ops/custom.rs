//! A caller's own WGSL function as a step of a chain.

use std::{
    hash::{DefaultHasher, Hash, Hasher},
    sync::Arc,
};

use naga::{Module, Span, TypeInner, valid};

use crate::{
    api::{Expr, IntoExpr},
    base::{
        dtype::Ty,
        error::{Error, Result, ensure},
        layout::{Shape, broadcast_shapes},
    },
    graph::{Op, UserFunction},
    term::{Term, operand::Operand, recipe::Recipe},
};

const MAX_PARAMETERS: usize = 6;

/// A function of one element of each operand, written in WGSL, that fuses like any other step.
///
/// Its arithmetic is the device's own, so the last bits of floats can differ between devices, and
/// so can an integer divided by zero. The CPU engine cannot run it.
///
/// ```
/// use wgpix::{DType, Engine, WgslFunction, convert};
///
/// let gamma = WgslFunction::new("fn gamma(x: f32, g: f32) -> f32 { return 255.0 * pow(x / 255.0, g); }", "gamma")?;
/// let a = Engine::gpu()?.upload(&[51u8, 255], [2])?;
/// let darker = convert(gamma.apply([(&a).into(), wgpix::Expr::from(2)]), DType::U8);
/// assert_eq!(darker.eval()?.to_vec::<u8>()?, [10, 255]);
/// # Ok::<(), wgpix::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct WgslFunction(Arc<UserFunction>);

impl WgslFunction {
    /// Checks the function `name` in `source`, which may hold helpers, structs and constants too.
    /// It takes one to six parameters, and each of them and its result is f32, i32 or u32.
    ///
    /// # Errors
    ///
    /// [`Error::Shader`], whose text points into `source`.
    pub fn new(source: &str, name: &str) -> Result<Self> {
        let mut module =
            naga::front::wgsl::parse_str(source).map_err(|error| Error::Shader(error.emit_to_string(source)))?;
        let validator = || valid::Validator::new(valid::ValidationFlags::all(), valid::Capabilities::empty());
        let validate =
            |module: &Module| validator().validate(module).map_err(|error| Error::Shader(error.emit_to_string(source)));
        validate(&module)?;
        let refusal = |span: Span, what: &str| {
            let at = span.location(source);
            Error::Shader(format!("error: {what} at wgsl:{}:{}", at.line_number, at.line_position))
        };
        let variables = module.global_variables.iter().map(|(handle, _)| module.global_variables.get_span(handle));
        if let Some(span) =
            variables.chain(module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle))).next()
        {
            return Err(refusal(span, "a step can have no module-scope variable or override, but there is one"));
        }
        if let Some(entry_point) = module.entry_points.first() {
            return Err(Error::Shader(format!(
                "error: a step can have no entry point, but `{}` is one",
                entry_point.name
            )));
        }
        let found = module.functions.iter().find(|(_, function)| function.name.as_deref() == Some(name));
        let (handle, function) =
            found.ok_or_else(|| Error::Shader(format!("error: the source has no function `{name}`")))?;
        let scalar = |ty| match module.types[ty].inner {
            TypeInner::Scalar(naga::Scalar::F32) => Some(Ty::F32),
            TypeInner::Scalar(naga::Scalar::I32) => Some(Ty::I32),
            TypeInner::Scalar(naga::Scalar::U32) => Some(Ty::U32),
            _ => None,
        };
        let parameters: Option<Vec<_>> = function.arguments.iter().map(|argument| scalar(argument.ty)).collect();
        let parameters = parameters.filter(|parameters| (1..=MAX_PARAMETERS).contains(&parameters.len()));
        let Some((parameters, result)) = parameters.zip(function.result.as_ref().and_then(|result| scalar(result.ty)))
        else {
            let what =
                format!("`{name}` must take 1 to {MAX_PARAMETERS} of f32, i32 or u32 and return one, but does not");
            return Err(refusal(module.functions.get_span(handle), &what));
        };

        let mut hasher = DefaultHasher::new();
        (source, name).hash(&mut hasher);
        let prefix = format!("user_{:016x}", hasher.finish());
        rename(&mut module, &prefix);
        let name = format!("{prefix}_main");
        module.functions[handle].name = Some(name.clone());
        let written =
            naga::back::wgsl::write_string(&module, &validate(&module)?, naga::back::wgsl::WriterFlags::empty());
        let source = written.map_err(|error| Error::Shader(error.to_string()))?;
        Ok(Self(Arc::new(UserFunction { name, source, parameters, result })))
    }

    /// A name that no other function or operation has.
    pub(crate) fn unique_name(&self) -> &str {
        &self.0.name
    }

    /// Calls the function on each element. Operands broadcast, and are converted to its
    /// parameters' types as by [`convert`](crate::convert).
    pub fn apply<T: IntoExpr>(&self, operands: impl IntoIterator<Item = T>) -> Expr {
        Expr::new(|| {
            let operands =
                operands.into_iter().map(|operand| operand.into_expr().operand()).collect::<Result<Vec<_>>>()?;
            let (wanted, given) = (self.0.parameters.len(), operands.len());
            ensure!(wanted == given, Argument, "apply", "the function takes {wanted} operands, not {given}");
            let mut arrays = operands.iter().filter_map(Operand::term);
            let shape = arrays.try_fold(Shape::new(), |shape, term| broadcast_shapes("apply", &shape, &term.shape))?;
            let convert = |(operand, &ty): (&Operand, &Ty)| match operand {
                Operand::Term(term) => Recipe::of("apply", [term], |recipe, [value]| recipe.cast(value, ty)),
                Operand::Scalar(_) | Operand::Held(_) => operand.filling("apply", ty, &shape),
            };
            let inputs = operands.iter().zip(&self.0.parameters).map(convert).collect::<Result<Vec<_>>>()?;
            Ok(Term::new(Op::Custom(self.0.clone()), self.0.result, &shape, inputs))
        })
    }
}

/// Gives every module-scope name a prefix, so that none meets ours or another function's.
fn rename(module: &mut Module, prefix: &str) {
    for (handle, function) in module.functions.iter_mut() {
        function.name = Some(format!("{prefix}_{}f", handle.index()));
    }
    for (handle, constant) in module.constants.iter_mut() {
        constant.name = Some(format!("{prefix}_{}c", handle.index()));
    }
    let is_ours = |handle| module.special_types.predeclared_types.values().any(|&special| special == handle);
    let named: Vec<_> = module
        .types
        .iter()
        .filter(|&(handle, ty)| ty.name.is_some() && !is_ours(handle))
        .map(|(handle, _)| handle)
        .collect();
    for handle in named {
        let renamed = naga::Type {
            name: Some(format!("{prefix}_{}t", handle.index())),
            inner: module.types[handle].inner.clone(),
        };
        module.types.replace(handle, renamed);
    }
}
