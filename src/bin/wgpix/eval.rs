//! `wgpix eval`: runs a program on files, one set of them or a batch.

use std::{
    io::Write,
    path::PathBuf,
    process::ExitCode,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    time::Instant,
};

use clap::Args;
use indicatif::ProgressBar;
use serde_json::json;
use wgpix::Engine;

use crate::{
    Outcome,
    check::{Answer, answer, verify},
    files::{self, Contents, Settings, temporary},
    is_closed_pipe,
    jobs::{self, Input, Job, Jobs},
    language::Program,
    report, say,
};

/// The stages that `--stats` times.
const STAGES: [&str; 4] = ["load_ms", "run_ms", "check_ms", "save_ms"];
/// The parser and the interpreter recurse as deep as a program nests.
const STACK_BYTES: usize = 16 << 20;

#[derive(Args)]
pub struct Eval {
    /// Such as 'add_weighted(a, 0.7, flip(b, [1]), 0.3, 0)'; its last expression is the result
    #[arg(allow_hyphen_values = true)]
    program: String,
    /// A .npy, PNG, JPEG, TIFF, WebP, BMP, GIF or PNM file, or a quoted pattern such as 'frames/*.png' for a batch
    #[arg(value_name = "NAME=FILE", value_parser = jobs::parse_input)]
    inputs: Vec<Input>,
    /// A .npy, .png, .jpg, .tif or .raw file, where {stem}, {name} and {dir} are the input's; without it, print JSON
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The quality of a JPEG output, from 1 to 100
    #[arg(long, value_name = "N", default_value_t = 95, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    /// Load every picture as three channels: repeat grey, and drop alpha and further bands
    #[arg(long)]
    rgb: bool,
    /// Also run the reference, and fail on the first difference
    #[arg(long)]
    check: bool,
    /// Print counters and timings as one JSON line, last on stderr
    #[arg(long)]
    stats: bool,
}

/// What the jobs of one command share.
struct Run<'a> {
    settings: &'a Eval,
    program: Program,
    jobs: Jobs,
    engine: Engine,
    microseconds: [AtomicU64; STAGES.len()],
}

impl Eval {
    pub fn run(&self, open: impl FnOnce() -> Outcome<Engine>) -> ExitCode {
        let start = Instant::now();
        let prepare = || -> Outcome<Run> {
            let jobs = jobs::plan(&self.inputs, self.output.as_deref())?;
            if self.output.is_some() {
                temporary::watch_for_interruption()?;
            }
            Ok(Run {
                settings: self,
                program: Program::parse(&self.program)?,
                jobs,
                engine: open()?,
                microseconds: Default::default(),
            })
        };
        let run = match prepare() {
            Ok(run) => run,
            Err(error) => return report(Err(error)),
        };
        let status = report(run.all());
        if self.stats {
            let adapter = run.engine.info().adapter;
            let mut stats = json!({"adapter": adapter.name, "backend": adapter.backend.to_string(), "total_ms": start.elapsed().as_secs_f64() * 1e3});
            run.engine.stats().entries().for_each(|(name, count)| stats[name] = count.into());
            STAGES
                .iter()
                .zip(&run.microseconds)
                .for_each(|(name, time)| stats[name] = (time.load(Relaxed) as f64 / 1e3).into());
            say(stats);
        }
        status
    }
}

impl Run<'_> {
    fn timed<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let (start, value) = (Instant::now(), work());
        if let Some(index) = STAGES.iter().position(|&name| name == stage) {
            self.microseconds[index].fetch_add(start.elapsed().as_micros() as u64, Relaxed);
        }
        value
    }

    fn load(&self, inputs: &[Input]) -> Outcome<Vec<Contents>> {
        self.timed("load_ms", || inputs.iter().map(|input| files::load(&input.path, self.settings.rgb)).collect())
    }

    /// Each thread takes a job from its files to its result, so that decoding, the device's
    /// work and encoding overlap, and memory holds one job per thread.
    fn all(&self) -> Outcome<()> {
        let (shared, jobs) = (self.load(&self.jobs.shared)?, &self.jobs.each);
        if !self.jobs.is_batch {
            return self.one(&jobs[0], &shared);
        }
        let (next, failures, progress) =
            (AtomicUsize::new(0), AtomicUsize::new(0), ProgressBar::new(jobs.len() as u64));
        let work = || {
            while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                match self.one(job, &shared) {
                    Ok(()) => {}
                    Err(error) if is_closed_pipe(&error) => next.store(jobs.len(), Relaxed),
                    Err(error) => {
                        progress.suspend(|| say(format_args!("error: {}: {error}", job.inputs[0].path.display())));
                        failures.fetch_add(1, Relaxed);
                    }
                }
                progress.inc(1);
            }
        };
        let threads = std::thread::available_parallelism().map_or(1, usize::from).min(jobs.len());
        std::thread::scope(|scope| {
            (0..threads).try_for_each(|_| {
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, work).map(drop)
            })
        })?;
        progress.finish_and_clear();
        match failures.into_inner() {
            0 => Ok(()),
            failures => Err(format!("{failures} of {} files failed", jobs.len()).into()),
        }
    }

    fn one(&self, job: &Job, shared: &[Contents]) -> Outcome<()> {
        let own = self.load(&job.inputs)?;
        let names = self.jobs.shared.iter().chain(&job.inputs).map(|input| input.name.as_str());
        let files: Vec<_> = names.zip(shared.iter().chain(&own)).collect();
        let inputs: Vec<_> = files.iter().map(|&(name, file)| (name, &file.host)).collect();
        let result = self.timed("run_ms", || answer(&self.program, &self.engine, &inputs))?;
        if self.settings.check {
            self.timed("check_ms", || verify(&self.program, &result, &inputs))?;
        }
        self.timed("save_ms", || match (result, &job.output) {
            (Answer::Array(host), Some(path)) => {
                if let Some(folder) = files::destination::resolve(path)?.parent().filter(|_| self.jobs.is_batch) {
                    std::fs::create_dir_all(folder)
                        .map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
                }
                let first = self.settings.inputs.first().map(|input| input.name.as_str());
                let source = files.iter().find(|(name, _)| Some(*name) == first).map(|&(_, file)| file);
                files::save(path, &host, &Settings { jpeg_quality: self.settings.quality, source })
            }
            (Answer::Json(_), Some(_)) => {
                Err("the result is not an array, so it cannot go to a file; leave out -o to print it".into())
            }
            (Answer::Array(host), None) => self.print(job, crate::json::of_host(&host)?),
            (Answer::Json(json), None) => self.print(job, json),
        })
    }

    fn print(&self, job: &Job, result: serde_json::Value) -> Outcome<()> {
        let line = match job.inputs.first() {
            Some(input) => json!({"file": input.path.to_string_lossy(), "result": result}),
            None => result,
        };
        Ok(writeln!(std::io::stdout().lock(), "{line}")?)
    }
}
