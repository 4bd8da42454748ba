//! Links generated code with the declarations in `shaders/` that it needs, and no others:
//! software drivers pay for dead code, and f64 is not valid on every device.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

/// Joins a function's name to that of the type override that it is specialised for.
const FOR: &str = "_for_";

const FILES: [&str; 13] = [
    include_str!("../../../shaders/families/transpose.wgsl"),
    include_str!("../../../shaders/families/params.wgsl"),
    include_str!("../../../shaders/families/walk.wgsl"),
    include_str!("../../../shaders/families/map.wgsl"),
    include_str!("../../../shaders/families/reduce.wgsl"),
    include_str!("../../../shaders/families/count.wgsl"),
    include_str!("../../../shaders/arithmetic/words.wgsl"),
    include_str!("../../../shaders/arithmetic/integer.wgsl"),
    include_str!("../../../shaders/arithmetic/float_bits.wgsl"),
    include_str!("../../../shaders/arithmetic/soft_float.wgsl"),
    include_str!("../../../shaders/arithmetic/native_float.wgsl"),
    include_str!("../../../shaders/arithmetic/pixel.wgsl"),
    include_str!("../../../shaders/families/probe.wgsl"),
];

/// Each declaration by its name, without comments. One ends on an unindented line that ends in
/// `;` or `}`.
static DECLARATIONS: LazyLock<HashMap<String, String>> = LazyLock::new(|| {
    let mut declarations = HashMap::default();
    let mut text = String::new();
    for line in FILES.iter().flat_map(|file| file.lines()) {
        let code = line.split("//").next().unwrap_or(line).trim_end();
        text += code;
        text.push('\n');
        if !code.starts_with(' ') && code.ends_with([';', '}']) {
            let keywords = ["fn", "struct", "alias", "const", "override", "var"];
            let qualifiers = ["uniform", "storage", "read", "read_write", "workgroup", "private"];
            let name = identifiers(&text)
                .skip_while(|word| !keywords.contains(word))
                .find(|word| !keywords.contains(word) && !qualifiers.contains(word));
            declarations.extend(name.map(|name| (name.to_owned(), text.trim().to_owned())));
            text.clear();
        }
    }
    declarations
});

fn is_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c| !is_name(c)).filter(|word| !word.is_empty())
}

/// Rewrites each `f(.., X_TYPE)` as a call of `f_for_X_TYPE(..)`, or as that name alone if the
/// type is the only argument.
fn call_specialised(text: &str) -> String {
    let (mut out, mut calls) = (String::with_capacity(text.len()), Vec::new());
    for piece in text.split_inclusive(['(', ')']) {
        out += piece;
        if piece.ends_with('(') {
            calls.push(out.len() - 1);
        } else if let Some(open) = calls.pop().filter(|_| piece.ends_with("_TYPE)")) {
            let start = out[..out.len() - 1].trim_end_matches(is_name).len();
            let suffix = format!("{FOR}{}", &out[start..out.len() - 1]);
            if start == open + 1 {
                out.truncate(open);
            } else {
                out.replace_range(start - ", ".len()..out.len() - 1, "");
            }
            out.insert_str(open, &suffix);
        }
    }
    out
}

/// A declaration, or a function's copy for one type.
///
/// Drivers inline before they fold, so a type that is passed down through small functions makes
/// them compile several times slower. A copy reads the override instead, and a function of the
/// type alone becomes an override itself, which naga folds.
fn declaration(name: &str) -> Option<String> {
    let Some((function, ty)) = name.split_once(FOR) else {
        return DECLARATIONS.get(name).map(|text| call_specialised(text));
    };
    let (signature, body) = DECLARATIONS.get(function)?.split_once('{')?;
    let (parameters, result) = signature.split_once('(')?.1.rsplit_once("ty: u32) -> ")?;
    let words = body.split_inclusive(|c| !is_name(c));
    let renamed: String =
        words.map(|word| if identifiers(word).eq(["ty"]) { word.replace("ty", ty) } else { word.to_owned() }).collect();
    let body = call_specialised(&renamed);
    Some(match parameters {
        "" => format!("override {name}: {result}= {}", body.trim().strip_prefix("return ")?.trim_end_matches('}')),
        _ => format!("fn {name}({}) -> {result}{{{body}", parameters.trim_end_matches(", ")),
    })
}

/// `generated`, followed by the entry point and everything that either mentions.
pub(crate) fn link(entry_point: &str, generated: &str) -> String {
    let (mut source, mut seen) = (String::new(), HashSet::default());
    let mut pending = vec![call_specialised(generated)];
    pending.extend(seen.insert(entry_point.to_owned()).then(|| declaration(entry_point)).flatten());
    while let Some(text) = pending.pop() {
        let known = |word: &&str| word.contains(FOR) || DECLARATIONS.contains_key(*word);
        pending.extend(
            identifiers(&text).filter(known).filter(|&word| seen.insert(word.to_owned())).filter_map(declaration),
        );
        source = source + &text + "\n\n";
    }
    let doubles = seen.contains("as_f64") || seen.contains("bits_of_f64");
    if doubles { format!("enable wgpu_f64;\n{source}") } else { source }
}
