//! A shader under construction: its generated declarations, and a record of what they need.
//!
//! Emitters name everything in `shaders/` through a [`Module`]. Linking then adds those declarations
//! and no others, because software drivers pay for dead code and f64 is not valid on every device.

use std::{cell::RefCell, collections::BTreeSet, fmt::Display};

use super::library::{Library, copy_name, declared_twice};
use crate::base::{
    dtype::Ty,
    error::{Error, Result},
};

/// Extensions of WGSL, each with the functions of `shaders/` that need it.
const EXTENSIONS: [(&str, &[&str]); 2] =
    [("wgpu_f64", &["as_f64", "bits_of_f64", "wide_funnel"]), ("f16", &["min_of_each", "max_of_each"])];

pub(crate) struct Shader {
    pub source: String,
    pub entry_point: &'static str,
    pub overrides: Vec<(String, f64)>,
    /// Whether all its loops are sure to end, and it pays not to count their iterations.
    pub has_trusted_loops: bool,
}

#[derive(Default)]
pub(crate) struct Module {
    /// The type that each override `T0_TYPE`, `T1_TYPE`... stands for.
    types: Vec<Ty>,
    /// Each generated declaration's name and text.
    declarations: RefCell<Vec<(String, String)>>,
    /// Each alias's name and type.
    aliases: RefCell<Vec<(String, String)>>,
    needs: RefCell<BTreeSet<String>>,
    /// Whether the device has 64-bit integers.
    pub has_wide_shifts: bool,
}

impl Module {
    /// A module whose code works on these types.
    pub fn new(types: impl IntoIterator<Item = Ty>) -> Self {
        let mut module = Self::default();
        for ty in types {
            if !module.types.contains(&ty) {
                module.types.push(ty);
            }
        }
        module
    }

    pub fn declare(&self, name: &str, text: String) {
        self.declarations.borrow_mut().push((name.to_owned(), text));
    }

    pub fn constant(&self, name: &str, ty: &str, value: usize) {
        self.declare(name, format!("const {name}: {ty} = {value};"));
    }

    pub fn alias(&self, name: &str, ty: impl Display) {
        self.declare(name, format!("alias {name} = {ty};"));
        self.aliases.borrow_mut().push((name.to_owned(), ty.to_string()));
    }

    /// An array's type, by its alias if it has one. naga takes the two spellings for two types, and
    /// in HLSL gives both their constructors the same name, which does not compile.
    pub fn array_type(&self, element: &str, len: usize) -> String {
        let ty = format!("array<{element}, {len}>");
        self.aliases.borrow().iter().find(|(_, known)| *known == ty).map_or(ty, |(name, _)| name.clone())
    }

    /// Names the struct of `shaders/` that the kernel's family adds to the parameters.
    pub fn family_params(&self, name: &str) {
        self.alias("FamilyParams", self.need(name));
    }

    /// A function that returns one expression. `signature` is what follows its name.
    pub fn formula(&self, name: &str, signature: impl Display, value: impl Display) {
        self.declare(name, format!("fn {name}{signature} {{ return {value}; }}"));
    }

    /// A function of some lines, which then returns a value.
    pub fn function(&self, name: &str, signature: impl Display, lines: &str, value: impl Display) {
        self.declare(name, format!("fn {name}{signature} {{\n{lines}return {value};\n}}"));
    }

    /// A function of some lines, which returns nothing.
    pub fn procedure(&self, name: &str, parameters: &str, lines: &str) {
        self.declare(name, format!("fn {name}({parameters}) {{\n{lines}}}"));
    }

    /// A name that `shaders/` declares.
    pub fn need<'a>(&self, name: &'a str) -> &'a str {
        if !self.needs.borrow().contains(name) {
            self.needs.borrow_mut().insert(name.to_owned());
        }
        name
    }

    /// A call of a function in `shaders/`.
    pub fn call(&self, function: &str, arguments: impl Display) -> String {
        format!("{}({arguments})", self.need(function))
    }

    /// The word that starts within the first of two, at the low bits of a byte address.
    pub fn funnel(&self, low: &str, high: &str, byte: &str) -> String {
        self.call(if self.has_wide_shifts { "wide_funnel" } else { "funnel" }, format!("{low}, {high}, {byte}"))
    }

    /// A call of a function in `shaders/` whose last parameter is a type.
    pub fn call_for(&self, ty: Ty, function: &str, arguments: impl Display) -> String {
        let number = self.types.iter().position(|&known| known == ty).expect("every step's type has an override");
        self.call(&copy_name(function, &type_override(number)), arguments)
    }

    /// Adds the entry point and all that is needed. Each of the `settings` becomes an override if
    /// the linked code has one of its name.
    pub fn link(self, entry_point: &'static str, settings: &[(&str, f64)]) -> Result<Shader> {
        let mut overrides: Vec<_> =
            self.types.iter().enumerate().map(|(number, &ty)| (type_override(number), type_code(ty))).collect();
        overrides.iter().for_each(|(name, _)| self.declare(name, format!("override {name}: u32;")));
        self.need(entry_point);

        let library = Library::get()?;
        let (mut source, mut generated) = (String::new(), BTreeSet::new());
        for (name, text) in self.declarations.into_inner() {
            if library.declares(&name) || generated.contains(&name) {
                return Err(declared_twice(&name));
            }
            generated.insert(name);
            source = source + &text + "\n";
        }
        let mut linked = self.needs.into_inner();
        let mut pending: Vec<_> = linked.iter().cloned().collect();
        while let Some(name) = pending.pop() {
            let missing = || Error::Shader(format!("error: no shader declares `{name}`"));
            let text = library.declaration(&name).ok_or_else(missing)?;
            pending.extend(library.mentioned_in(&text).map(str::to_owned).filter(|name| linked.insert(name.clone())));
            source = source + "\n" + &text + "\n";
        }
        for (extension, _) in EXTENSIONS.iter().filter(|(_, names)| names.iter().any(|&name| linked.contains(name))) {
            source.insert_str(0, &format!("enable {extension};\n\n"));
        }
        let applied = settings.iter().filter(|(name, _)| linked.contains(*name));
        overrides.extend(applied.map(|&(name, value)| (name.to_owned(), value)));
        Ok(Shader { source, entry_point, overrides, has_trusted_loops: false })
    }
}

fn type_override(number: usize) -> String {
    format!("T{number}_TYPE")
}

/// What `shaders/arithmetic/words.wgsl` knows a type by: its size in bytes, and a flag.
pub(super) fn type_code(ty: Ty) -> f64 {
    const SIGNED: usize = 16;
    const FLOAT: usize = 32;
    let flag = match ty {
        _ if ty.is_float() => FLOAT,
        _ if ty.is_unsigned() => 0,
        _ => SIGNED,
    };
    (flag | ty.size()) as f64
}
