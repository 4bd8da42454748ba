//! `wgpix selftest`: every operation and type on this device, against the reference.

mod inputs;
mod released;

use std::io::Write;

use clap::Args;
use indicatif::ProgressBar;
use wgpix::{
    Backend, DType, Engine,
    script::{GROUPS, Group, Operation, cpu_engines},
};

use crate::{
    Outcome, Usage,
    check::{Answer, answer, compare},
    language::{Given, Program},
};

#[derive(Args)]
pub struct Selftest {
    /// Check only the rows whose name contains this
    #[arg(long, value_name = "TEXT")]
    only: Option<String>,
}

/// A row of the table.
struct Row {
    name: String,
    /// The programs of each type's column.
    cells: Vec<Vec<String>>,
}

impl Row {
    fn new(name: &str, programs: impl Fn(DType) -> Vec<String>) -> Self {
        Self { name: name.to_owned(), cells: DType::ALL.iter().copied().map(programs).collect() }
    }

    /// The samples that a group's operations declare.
    fn of_group(group: &Group) -> Self {
        let calls = |operation: &'static Operation, dtype: DType| {
            let samples = operation.samples.iter().filter(move |(types, _)| types.contains(&dtype));
            samples.map(|(_, arguments)| format!("{}({arguments})", operation.name))
        };
        let programs = |dtype| group.operations.iter().flat_map(|operation| calls(operation, dtype)).collect();
        Self::new(&format!("group {}", group.name), programs)
    }
}

/// Rows that share a digest, and the words that stand before it.
struct Section {
    label: String,
    rows: Vec<Row>,
}

/// Each group, and last the released programs.
fn sections() -> Vec<Section> {
    let of_group =
        |group: &Group| Section { label: format!("digest of {}", group.name), rows: vec![Row::of_group(group)] };
    GROUPS.iter().map(of_group).chain([Section { label: "digest".to_owned(), rows: released::rows() }]).collect()
}

/// FNV-1a of 64 bits.
struct Digest(u64);

impl Digest {
    const START: Self = Self(0xCBF2_9CE4_8422_2325);
    const PRIME: u64 = 0x100_0000_01B3;

    fn absorb(&mut self, bytes: &[u8]) {
        self.0 = bytes.iter().fold(self.0, |digest, &byte| (digest ^ u64::from(byte)).wrapping_mul(Self::PRIME));
    }
}

impl Selftest {
    pub fn run(&self, engine: &Engine) -> Outcome<()> {
        let mut sections = sections();
        for section in &mut sections {
            section.rows.retain(|row| self.only.as_ref().is_none_or(|only| row.name.contains(only)));
        }
        sections.retain(|section| !section.rows.is_empty());
        if sections.is_empty() {
            return Err(Usage("--only matches no row".to_owned()).into());
        }
        let cells = sections.iter().flat_map(|section| &section.rows).flat_map(|row| &row.cells);
        let progress = ProgressBar::new(cells.map(|programs| programs.len() as u64).sum());
        let mut checker = Checker { engines: with_other_vectors(engine), progress, failures: Vec::new() };

        let adapters = checker.engines.iter().map(|engine| engine.info().adapter);
        let mut table: String =
            adapters.map(|own| format!("{} ({}, {})\n", own.name, own.backend, own.driver)).collect();
        table += &format!("\n{:24}", "");
        table.extend(DType::ALL.iter().map(|dtype| format!(" {dtype:>4}")));
        let mut digests = String::new();
        for section in &sections {
            let mut digest = Digest::START;
            table.extend(section.rows.iter().map(|row| checker.row(row, &mut digest)));
            digests += &format!("\n{} {:016x}", section.label, digest.0);
        }
        checker.progress.finish_and_clear();
        writeln!(std::io::stdout(), "{table}\n{digests}")?;
        match &checker.failures[..] {
            [] => Ok(()),
            failures => Err(format!("{} checks failed\n{}", failures.len(), failures.join("\n")).into()),
        }
    }
}

/// An engine and, if it is the CPU's, one for each other instruction set that the machine has.
fn with_other_vectors(engine: &Engine) -> Vec<Engine> {
    let adapter = engine.info().adapter;
    let mut others = if adapter.backend == Backend::Cpu { cpu_engines(std::iter::repeat(0)) } else { Vec::new() };
    others.retain(|other| other.info().adapter.name != adapter.name);
    [vec![engine.clone()], others].concat()
}

struct Checker {
    /// The digests are those of the first.
    engines: Vec<Engine>,
    progress: ProgressBar,
    failures: Vec<String>,
}

impl Checker {
    /// Runs a row, and gives its line of the table.
    fn row(&mut self, row: &Row, digest: &mut Digest) -> String {
        let mut line = format!("\n{:24}", row.name);
        for (&dtype, programs) in DType::ALL.iter().zip(&row.cells) {
            let mut verdict = if programs.is_empty() { "-" } else { "ok" };
            for program in programs {
                if let Err(error) = check(&self.engines, program, dtype, digest) {
                    self.failures.push(format!("{dtype}: {program}: {error}"));
                    verdict = "FAIL";
                }
                self.progress.inc(1);
            }
            line += &format!(" {verdict:>4}");
        }
        line
    }
}

fn check(engines: &[Engine], text: &str, dtype: DType, digest: &mut Digest) -> Outcome<()> {
    let hosts = inputs::inputs(dtype);
    let (program, inputs) = (Program::parse(text)?, hosts.each_ref().map(|(name, host)| (*name, Given::Array(host))));
    let result = answer(&program, &engines[0], &inputs)?;
    match &result {
        _ if program.is_approximate() => {}
        Answer::Array(host) => digest.absorb(&host.bytes),
        Answer::Json(json) => digest.absorb(json.to_string().as_bytes()),
    }
    let expected = answer(&program, &Engine::reference(), &inputs)?;
    compare(&program, &result, &expected)?;
    engines[1..].iter().try_for_each(|engine| {
        compare(&program, &answer(&program, engine, &inputs)?, &expected)
            .map_err(|error| format!("{engine:?}: {error}").into())
    })
}
