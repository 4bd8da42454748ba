//! The hand-written declarations in `shaders/`, each by its name.
//!
//! A function whose last parameter is `ty` is copied for each type override that it is called with.
//! Drivers inline before they fold, so a type that is passed down through small functions makes
//! them compile several times slower. A copy reads the override instead, and a function of the
//! type alone becomes an override itself, which naga folds.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::base::error::{Error, Result};

/// Joins a function's name to that of the type override that it is copied for.
const FOR: &str = "_for_";

const FILES: &[&str] = &[
    include_str!("../../../shaders/arithmetic/checked_float.wgsl"),
    include_str!("../../../shaders/arithmetic/exact_sum.wgsl"),
    include_str!("../../../shaders/arithmetic/float_bits.wgsl"),
    include_str!("../../../shaders/arithmetic/fma.wgsl"),
    include_str!("../../../shaders/arithmetic/held.wgsl"),
    include_str!("../../../shaders/arithmetic/integer.wgsl"),
    include_str!("../../../shaders/arithmetic/native_f64.wgsl"),
    include_str!("../../../shaders/arithmetic/native_float.wgsl"),
    include_str!("../../../shaders/arithmetic/pixel.wgsl"),
    include_str!("../../../shaders/arithmetic/rounding.wgsl"),
    include_str!("../../../shaders/arithmetic/shared_fma.wgsl"),
    include_str!("../../../shaders/arithmetic/soft_float.wgsl"),
    include_str!("../../../shaders/arithmetic/words.wgsl"),
    include_str!("../../../shaders/families/count.wgsl"),
    include_str!("../../../shaders/families/filter.wgsl"),
    include_str!("../../../shaders/families/map.wgsl"),
    include_str!("../../../shaders/families/objects/bits.wgsl"),
    include_str!("../../../shaders/families/objects/distance.wgsl"),
    include_str!("../../../shaders/families/objects/extents.wgsl"),
    include_str!("../../../shaders/families/objects/forest.wgsl"),
    include_str!("../../../shaders/families/objects/jobs.wgsl"),
    include_str!("../../../shaders/families/objects/labels.wgsl"),
    include_str!("../../../shaders/families/objects/moments.wgsl"),
    include_str!("../../../shaders/families/params.wgsl"),
    include_str!("../../../shaders/families/probe.wgsl"),
    include_str!("../../../shaders/families/reduce.wgsl"),
    include_str!("../../../shaders/families/sample.wgsl"),
    include_str!("../../../shaders/families/scan.wgsl"),
    include_str!("../../../shaders/families/stage.wgsl"),
    include_str!("../../../shaders/families/strips.wgsl"),
    include_str!("../../../shaders/families/sweep.wgsl"),
    include_str!("../../../shaders/families/table.wgsl"),
    include_str!("../../../shaders/families/tally.wgsl"),
    include_str!("../../../shaders/families/transpose.wgsl"),
    include_str!("../../../shaders/families/walk.wgsl"),
];

/// Declarations without their comments.
pub(crate) struct Library(HashMap<String, String>);

impl Library {
    /// All of `shaders/`.
    pub fn get() -> Result<&'static Self> {
        static LIBRARY: LazyLock<Result<Library>> = LazyLock::new(|| Library::parse(FILES));
        LIBRARY.as_ref().map_err(Error::clone)
    }

    /// A declaration ends on an unindented line that ends in `;` or `}`.
    pub fn parse(files: &[&str]) -> Result<Self> {
        let (mut declarations, mut text) = (HashMap::default(), String::new());
        for line in files.iter().flat_map(|file| file.lines()) {
            let code = line.split("//").next().unwrap_or(line).trim_end();
            text += code;
            text.push('\n');
            if !code.starts_with(' ') && code.ends_with([';', '}']) {
                if let Some(name) = declared_name(&text)
                    && declarations.insert(name.to_owned(), text.trim().to_owned()).is_some()
                {
                    return Err(declared_twice(name));
                }
                text.clear();
            }
        }
        Ok(Self(declarations))
    }

    pub fn declares(&self, name: &str) -> bool {
        self.0.contains_key(name.split_once(FOR).map_or(name, |(function, _)| function))
    }

    /// A declaration, or a function's copy for one type.
    pub fn declaration(&self, name: &str) -> Option<String> {
        let Some((function, ty)) = name.split_once(FOR) else {
            return self.0.get(name).map(|text| call_copies(text));
        };
        let (signature, body) = self.0.get(function)?.split_once('{')?;
        let (parameters, result) = signature.split_once('(')?.1.rsplit_once("ty: u32) -> ")?;
        let rename = |word: &str| if identifiers(word).eq(["ty"]) { word.replace("ty", ty) } else { word.to_owned() };
        let body = call_copies(&body.split_inclusive(|c| !is_name(c)).map(rename).collect::<String>());
        Some(match parameters {
            "" => format!("override {name}: {result}= {}", body.trim().strip_prefix("return ")?.trim_end_matches('}')),
            _ => format!("fn {name}({}) -> {result}{{{body}", parameters.trim_end_matches(", ")),
        })
    }

    /// The names of this library that one of its declarations mentions.
    pub fn mentioned_in<'a>(&self, declaration: &'a str) -> impl Iterator<Item = &'a str> {
        identifiers(declaration).filter(|word| self.declares(word))
    }
}

/// The name of a function's copy for a type override.
pub(super) fn copy_name(function: &str, type_override: &str) -> String {
    format!("{function}{FOR}{type_override}")
}

pub(super) fn declared_twice(name: &str) -> Error {
    Error::Shader(format!("error: a shader declares `{name}` twice"))
}

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name(c)).filter(|word| !word.is_empty())
}

fn declared_name(declaration: &str) -> Option<&str> {
    let keywords = ["fn", "struct", "alias", "const", "override", "var"];
    let qualifiers = ["uniform", "storage", "read", "read_write", "workgroup", "private"];
    identifiers(declaration)
        .skip_while(|word| !keywords.contains(word))
        .find(|word| !keywords.contains(word) && !qualifiers.contains(word))
}

/// Turns each `f(a, X_TYPE)` into `f_for_X_TYPE(a)`, and each `f(X_TYPE)` into `f_for_X_TYPE`.
fn call_copies(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    // Where in `out` each bracket that is still open lies.
    let mut open_brackets = Vec::new();
    for piece in text.split_inclusive(['(', ')']) {
        out += piece;
        if piece.ends_with('(') {
            open_brackets.push(out.len() - 1);
        } else if let Some(open) = open_brackets.pop().filter(|_| piece.ends_with("_TYPE)")) {
            let close = out.len() - 1;
            let type_start = out[..close].trim_end_matches(is_name).len();
            let suffix = copy_name("", &out[type_start..close]);
            if type_start == open + 1 {
                out.truncate(open);
            } else {
                out.replace_range(type_start - ", ".len()..close, "");
            }
            out.insert_str(open, &suffix);
        }
    }
    out
}
