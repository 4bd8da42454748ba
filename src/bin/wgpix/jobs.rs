//! Turns the inputs and the output of a command line into jobs: one, or one per matching file.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use crate::{
    Outcome, Usage,
    files::{Format, destination::Identity},
};

/// An input as the command line gives it.
#[derive(Clone)]
pub struct Input {
    pub name: String,
    pub path: PathBuf,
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

fn usage<T>(message: String) -> Outcome<T> {
    Err(Usage(message).into())
}

/// A file that exists is never taken for a pattern.
fn is_pattern(input: &Input) -> bool {
    input.path.to_string_lossy().contains(['*', '?', '[']) && !input.path.exists()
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
    output.map(Format::of).transpose().or_else(|error| usage(error.to_string()))?;
    let (patterns, shared): (Vec<_>, Vec<_>) = inputs.iter().cloned().partition(is_pattern);
    let lists = patterns.iter().map(matches).collect::<Outcome<Vec<_>>>()?;
    let counts: Vec<_> = lists.iter().map(Vec::len).collect();
    if counts.iter().any(|&count| count != counts[0]) {
        return usage(format!(
            "patterns are paired in order of name, so they must match equally many files, not {counts:?}"
        ));
    }
    let job = |index: usize| {
        let inputs: Vec<_> = lists.iter().map(|list| list[index].clone()).collect();
        let stem = inputs
            .first()
            .or(shared.first())
            .and_then(|input| input.path.file_stem())
            .unwrap_or_default()
            .to_string_lossy();
        let named =
            |path: &Path| path.to_str().map_or_else(|| path.to_owned(), |text| text.replace("{stem}", &stem).into());
        Job { output: output.map(named), inputs }
    };
    let each: Vec<_> = (0..counts.first().copied().unwrap_or(1)).map(job).collect();
    check_outputs(lists.iter().flatten().chain(&shared), &each)?;
    Ok(Jobs { shared, each, is_batch: !patterns.is_empty() })
}

/// Refuses an output that is an input, or another job's output, however its path is spelt.
fn check_outputs<'a>(inputs: impl Iterator<Item = &'a Input>, jobs: &[Job]) -> Outcome<()> {
    // An input whose path leads nowhere fails when it is read.
    let inputs: HashSet<_> = inputs.filter_map(|input| Identity::of(&input.path).ok()).collect();
    let mut outputs = HashSet::new();
    for path in jobs.iter().filter_map(|job| job.output.as_deref()) {
        let file = Identity::of(path).map_err(|error| format!("cannot write {}: {error}", path.display()))?;
        if inputs.contains(&file) {
            return usage(format!("the output {} is also an input, and inputs are never changed", path.display()));
        }
        if !outputs.insert(file) {
            return usage(format!(
                "several results would go to {}; put {{stem}} in its name, and give each input its own",
                path.display()
            ));
        }
    }
    Ok(())
}
