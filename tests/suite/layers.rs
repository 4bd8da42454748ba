//! Each folder of `src/` uses only the folders above it, and by their own paths.

use std::{fs, path::Path};

use syn::visit::{self, Visit};

/// From the top. `src/tests` and `src/bin` stand outside, and may use all of the library.
const LAYERS: [&str; 14] = [
    "base",
    "graph",
    "fuse",
    "reference",
    "cpu",
    "gpu/plan",
    "gpu/wgsl",
    "gpu/run",
    "device",
    "term",
    "api",
    "ops",
    "script",
    "interop",
];

/// What a folder may not use, though the order would allow it.
const BARRED: [(&str, &str); 5] = [
    ("reference", "fuse"),
    ("cpu", "reference"),
    ("gpu/plan", "reference"),
    ("gpu/plan", "wgpu"),
    ("gpu/wgsl", "wgpu"),
];

/// Every path that a file mentions, with `/` between its parts.
#[derive(Default)]
struct Paths(Vec<String>);

impl Paths {
    fn add_tree(&mut self, prefix: String, tree: &syn::UseTree) {
        match tree {
            syn::UseTree::Path(path) => self.add_tree(format!("{prefix}{}/", path.ident), &path.tree),
            syn::UseTree::Group(group) => group.items.iter().for_each(|item| self.add_tree(prefix.clone(), item)),
            syn::UseTree::Name(syn::UseName { ident }) | syn::UseTree::Rename(syn::UseRename { ident, .. }) => {
                self.0.push(format!("{prefix}{ident}/"));
            }
            syn::UseTree::Glob(_) => self.0.push(prefix),
        }
    }
}

impl Visit<'_> for Paths {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(String::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        self.0.push(path.segments.iter().map(|segment| format!("{}/", segment.ident)).collect());
        visit::visit_path(self, path);
    }

    /// `pub(crate)` uses nothing.
    fn visit_visibility(&mut self, _: &syn::Visibility) {}

    /// An exported macro runs in other crates, so it has to go through `lib.rs`.
    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        if !item.attrs.iter().any(|attribute| attribute.path().is_ident("macro_export")) {
            visit::visit_item_macro(self, item);
        }
    }

    /// A macro's tokens have no syntax yet, so its paths are found in their text.
    fn visit_macro(&mut self, own: &syn::Macro) {
        let text = own.tokens.to_string().replace(" :: ", "/");
        let words = text.split(|c: char| !(c.is_alphanumeric() || "_/".contains(c)));
        self.0.extend(words.filter(|word| word.contains('/')).map(|word| format!("{word}/")));
        self.visit_path(&own.path);
    }
}

fn layer_of(path: &str) -> Option<usize> {
    LAYERS.iter().position(|layer| path.starts_with(&format!("{layer}/")))
}

/// The paths that a module, such as `gpu/plan/map`, should not have.
fn violations(module: &str, source: &str) -> Vec<String> {
    let mut paths = Paths::default();
    paths.visit_file(&syn::parse_file(source).unwrap());
    let own = layer_of(&format!("{module}/")).unwrap_or_else(|| panic!("{module} is in no layer"));
    let is_barred =
        |path: &str| BARRED.iter().any(|(user, used)| *user == LAYERS[own] && path.starts_with(&format!("{used}/")));
    let offends = |path: &String| {
        let (mut start, mut rest) = (module, path.as_str());
        while let Some(after) = rest.strip_prefix("super/") {
            (start, rest) = (start.rsplit_once('/').map_or("", |(parent, _)| parent), after);
        }
        let within_crate = match path.strip_prefix("crate/") {
            Some(rest) => rest.to_owned(),
            None if rest.len() < path.len() => format!("{start}/{rest}").trim_start_matches('/').to_owned(),
            None => return is_barred(path),
        };
        is_barred(&within_crate) || layer_of(&within_crate).is_none_or(|used| used > own)
    };
    paths.0.into_iter().filter(offends).collect()
}

fn check_folder(folder: &Path, found: &mut Vec<String>) -> usize {
    let mut files = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        let name = path.strip_prefix("src").unwrap().to_str().unwrap().replace('\\', "/");
        if ["bin", "tests", "lib.rs", "gpu/mod.rs"].contains(&name.as_str()) {
            continue;
        }
        if path.is_dir() {
            files += check_folder(&path, found);
        } else {
            let module = name.trim_end_matches(".rs").trim_end_matches("/mod");
            let paths = violations(module, &fs::read_to_string(&path).unwrap());
            found.extend(paths.iter().map(|used| format!("{name} uses {used}")));
            files += 1;
        }
    }
    files
}

#[test]
fn no_folder_uses_one_below_it() {
    let mut found = Vec::new();
    assert!(check_folder(Path::new("src"), &mut found) > LAYERS.len());
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn every_way_of_reaching_down_is_noticed() {
    let cases = [
        ("term/mask", "use crate::{base::dtype::Ty, api::Array};", "crate/api/Array/"),
        ("term/mask", "use crate::Array;", "crate/Array/"),
        ("term/mask", "use crate::*;", "crate/"),
        ("gpu/plan/map", "use super::super::run::Gpu;", "super/super/run/Gpu/"),
        ("gpu/plan/map", "fn f(_: wgpu::Buffer) {}", "wgpu/Buffer/"),
        ("base/error", "macro_rules! m { () => { $crate::ops::add() } }", "crate/ops/add/"),
        ("reference", "fn f() { crate::fuse::magnitudes(); }", "crate/fuse/magnitudes/"),
    ];
    for (module, source, path) in cases {
        assert_eq!(violations(module, source), [path], "{source}");
    }
}
