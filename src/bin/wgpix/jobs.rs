//! Turns the inputs and the output of a command line into jobs: one, or one per matching file.

use std::{
    collections::HashSet,
    ffi::{OsStr, OsString},
    path::{Component, Path, PathBuf},
};

use crate::{
    Outcome, Usage,
    files::{
        destination::{self, Identity},
        is_standard,
        video::Layout,
    },
};

/// What the number of a frame takes the place of, in an output's path.
pub const FRAME_FIELD: &str = "{frame}";

/// An input as the command line gives it.
#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub path: PathBuf,
}

impl Input {
    /// A file that exists is never taken for one.
    pub fn number(&self) -> Option<f64> {
        self.path.to_str()?.parse().ok().filter(|_| !self.path.exists())
    }
}

pub fn parse_raw(text: &str) -> Result<(String, Layout), String> {
    const FORM: &str = "raw frames are NAME=SHAPE:TYPE, such as a=1080x1920x3:u8";
    let (name, (shape, dtype)) =
        text.split_once('=').and_then(|(name, rest)| Some((name, rest.split_once(':')?))).ok_or(FORM)?;
    let shape = shape.split('x').map(|extent| extent.parse().ok().filter(|&extent| extent > 0)).collect::<Option<_>>();
    let dtype = dtype.parse().map_err(|error: wgpix::Error| error.to_string())?;
    Ok((name.to_owned(), Layout { shape: shape.ok_or(FORM)?, dtype }))
}

pub fn parse_input(text: &str) -> Result<Input, String> {
    let (name, path) = text.split_once('=').ok_or("an input is NAME=FILE, such as a=photo.png")?;
    if !name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        || name.contains(|c: char| !c.is_alphanumeric() && c != '_')
    {
        return Err(format!("{name:?} cannot be a name in a program"));
    }
    Ok(Input { name: name.to_owned(), path: path.into() })
}

pub struct Job {
    /// One file of each pattern.
    pub inputs: Vec<Input>,
    pub output: Option<PathBuf>,
}

pub struct Jobs {
    /// The inputs that every job has.
    pub shared: Vec<Input>,
    pub each: Vec<Job>,
    pub is_batch: bool,
}

/// What the fields of an output's path stand for.
struct Names {
    stem: OsString,
    name: OsString,
    /// The folders from the pattern's first wildcard on, or else the one that the file is in.
    dir: OsString,
}

impl Names {
    fn of_no_input() -> Self {
        Self { stem: OsString::new(), name: "{name}".into(), dir: "{dir}".into() }
    }

    fn of(file: &Path, pattern: &Path) -> Self {
        let own = |part: Option<&OsStr>| part.unwrap_or_default().to_owned();
        let parts = |path| Path::components(path).filter(|part| *part != Component::CurDir);
        let fixed = parts(pattern).take_while(|part| !has_wildcard(part.as_os_str())).count();
        let folder = file.parent().unwrap_or(file);
        let mut dir = parts(folder).skip(fixed).collect::<PathBuf>().into_os_string();
        if dir.is_empty() {
            dir = own(destination::resolve(&Path::new(".").join(folder)).unwrap_or_default().file_name());
        }
        Self { stem: own(file.file_stem()), name: own(file.file_name()), dir }
    }

    /// Fills the fields in one pass, so that a file's own name is never taken for one.
    fn fill(&self, output: &Path) -> PathBuf {
        let Some(mut rest) = output.to_str() else { return output.to_owned() };
        let fields = [("{stem}", &self.stem), ("{name}", &self.name), ("{dir}", &self.dir)];
        let mut filled = OsString::new();
        while let Some((at, field, value)) =
            fields.iter().filter_map(|&(field, value)| Some((rest.find(field)?, field, value))).min()
        {
            filled.extend([OsStr::new(&rest[..at]), value]);
            rest = &rest[at + field.len()..];
        }
        filled.push(rest);
        filled.into()
    }
}

fn usage<T>(message: String) -> Outcome<T> {
    Err(Usage(message).into())
}

fn has_wildcard(text: &OsStr) -> bool {
    text.to_string_lossy().contains(['*', '?', '['])
}

/// A file that exists is never taken for a pattern.
fn is_pattern(input: &Input) -> bool {
    has_wildcard(input.path.as_os_str()) && !input.path.exists()
}

fn matches(pattern: &Input) -> Outcome<Vec<Input>> {
    let text = pattern.path.to_string_lossy();
    let options = glob::MatchOptions { require_literal_leading_dot: false, ..glob::MatchOptions::new() };
    let paths = glob::glob_with(&text, options)
        .or_else(|error| usage(format!("{text}: {error}")))?
        .collect::<Result<Vec<_>, _>>()?;
    // As in a shell, hidden files need a pattern that starts with a dot.
    let hidden = |path: &Path| path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let wanted = paths.into_iter().filter(|path| !path.is_dir() && (!hidden(path) || hidden(&pattern.path)));
    let found: Vec<_> = wanted.map(|path| Input { name: pattern.name.clone(), path }).collect();
    if found.is_empty() { Err(format!("no file matches {text}").into()) } else { Ok(found) }
}

pub fn plan(inputs: &[Input], output: Option<&Path>) -> Outcome<Jobs> {
    for (index, input) in inputs.iter().enumerate() {
        if inputs[..index].iter().any(|earlier| earlier.name == input.name) {
            return usage(format!("the input `{}` is given twice", input.name));
        }
    }
    if inputs.iter().filter(|input| is_standard(&input.path)).count() > 1 {
        return usage("only one input can be stdin".to_owned());
    }
    let (patterns, shared): (Vec<_>, Vec<_>) = inputs.iter().cloned().partition(is_pattern);
    let lists = patterns.iter().map(matches).collect::<Outcome<Vec<_>>>()?;
    let counts: Vec<_> = lists.iter().map(Vec::len).collect();
    if counts.iter().any(|&count| count != counts[0]) {
        return usage(format!(
            "patterns are paired in order of name, so they must match equally many files, not {counts:?}"
        ));
    }
    let first_file = shared.iter().find(|input| input.number().is_none());
    let job = |index: usize| {
        let inputs: Vec<_> = lists.iter().map(|list| list[index].clone()).collect();
        let first = inputs.first().zip(patterns.first()).or(first_file.zip(first_file));
        let named = |output| {
            first.map_or(Names::of_no_input(), |(input, given)| Names::of(&input.path, &given.path)).fill(output)
        };
        Job { output: output.map(named), inputs }
    };
    let each: Vec<_> = (0..counts.first().copied().unwrap_or(1)).map(job).collect();
    check_outputs(lists.iter().flatten().chain(&shared), &each)?;
    Ok(Jobs { shared, each, is_batch: !patterns.is_empty() })
}

/// Refuses an output that is an input or another job's output, however
/// its path is spelt.
fn check_outputs<'a>(inputs: impl Iterator<Item = &'a Input>, jobs: &[Job]) -> Outcome<()> {
    let files = inputs.filter(|input| !is_standard(&input.path));
    // An input whose path leads nowhere fails when it is read.
    let inputs: HashSet<_> = files.filter_map(|input| Identity::of(&input.path).ok()).collect();
    let mut outputs = HashSet::new();
    for path in jobs.iter().filter_map(|job| job.output.as_deref()) {
        let file = Identity::of(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        if inputs.contains(&file) {
            return usage(format!("the output {} is also an input, and inputs are never changed", path.display()));
        }
        if !outputs.insert(file) {
            return usage(format!(
                "several results would go to {}; put {{stem}} in its name, or where inputs share a stem, \
                 {{name}} for an input's name with its extension, or {{dir}} for its folder",
                path.display()
            ));
        }
    }
    Ok(())
}
