//! `wgpix eval`: runs a program on files, one set of them or a batch. `stream` takes over where they have frames.

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
    sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed},
    time::Instant,
};

use clap::Args;
use indicatif::ProgressBar;
use serde_json::json;
use wgpix::Engine;

use crate::{
    Outcome, Usage,
    check::{Answer, compare},
    files::{self, Contents, Format, Host, Loaded, Settings, is_standard, temporary, video::Layout},
    is_closed_pipe,
    jobs::{self, FRAME_FIELD, Input, Job, Jobs},
    language::{Given, Output, Program, Session},
    report, say,
};

/// The stages that `--stats` times.
const STAGES: [&str; 4] = ["load_ms", "run_ms", "check_ms", "save_ms"];
/// The parser and the interpreter recurse as deep as a program nests.
const STACK_BYTES: usize = 16 << 20;

#[derive(Args)]
pub struct Eval {
    /// Such as 'add_weighted(a, 0.7, flip(b, [1]), 0.3, 0)'; its last expression is the result. @FILE reads it from a file
    #[arg(allow_hyphen_values = true)]
    program: String,
    /// A .npy, PNG, JPEG, TIFF, WebP, BMP, GIF, PNM or Y4M file, - for stdin, a quoted pattern such as 'frames/*.png' for a batch, or a number
    #[arg(value_name = "NAME=FILE", value_parser = jobs::parse_input)]
    inputs: Vec<Input>,
    /// A .npy, .png, .jpg, .tif, .y4m or .raw file, or - for stdout. {stem}, {name} and {dir} are the input's, and {frame} a frame's number. Without it, print JSON
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// The output's format, whatever its name
    #[arg(long, requires = "output")]
    format: Option<Format>,
    /// Run this first, on the first frame; the names that it assigns last from frame to frame
    #[arg(long, value_name = "PROGRAM", allow_hyphen_values = true)]
    init: Option<String>,
    /// Read an input as bare frames, such as a=1080x1920x3:u8
    #[arg(long, value_name = "NAME=SHAPE:TYPE", value_parser = jobs::parse_raw)]
    raw: Vec<(String, Layout)>,
    /// The quality of a JPEG output, from 1 to 100
    #[arg(long, value_name = "N", default_value_t = 95, value_parser = clap::value_parser!(u8).range(1..=100))]
    quality: u8,
    /// Load every picture as three channels: repeat grey, and drop alpha and further bands
    #[arg(long)]
    rgb: bool,
    /// Also run the reference, and fail on the first difference
    #[arg(long)]
    pub check: bool,
    /// Print counters and timings as one JSON line, last on stderr
    #[arg(long)]
    stats: bool,
}

/// What the jobs of one command share.
pub struct Run<'a> {
    pub settings: &'a Eval,
    pub program: Program,
    init: Option<Program>,
    jobs: Jobs,
    pub engine: Engine,
    microseconds: [AtomicU64; STAGES.len()],
    pub frames: AtomicU64,
}

/// The files that have been read whole, and the streams.
#[derive(Default)]
struct Files<'a> {
    stills: Vec<(&'a str, Contents)>,
    streams: Vec<(&'a Input, files::video::Reader)>,
}

/// A program as it is given, or from the file that follows an `@`.
fn text_of(program: &str) -> Outcome<String> {
    let Some(path) = program.strip_prefix('@') else { return Ok(program.to_owned()) };
    std::fs::read_to_string(path).map_err(|error| format!("cannot read the program {path}: {error}").into())
}

impl Eval {
    pub fn run(&self, open: impl FnOnce() -> Outcome<Engine>) -> ExitCode {
        let start = Instant::now();
        let prepare = || -> Outcome<Run> {
            let jobs = jobs::plan(&self.inputs, self.output.as_deref())?;
            if let Some((name, _)) =
                self.raw.iter().find(|(name, _)| self.inputs.iter().all(|input| input.name != *name))
            {
                return Err(Usage(format!("--raw names `{name}`, which is no input")).into());
            }
            if let Some(path) = self.output.as_deref().filter(|path| self.format.is_none() && !is_standard(path)) {
                let first = jobs.each[0].output.as_deref().unwrap_or(path);
                Format::of(first).map_err(|error| Usage(error.to_string()))?;
            }
            if self.output.is_some() {
                temporary::watch_for_interruption()?;
            }
            Ok(Run {
                settings: self,
                program: Program::parse(&text_of(&self.program)?)?,
                init: self
                    .init
                    .as_deref()
                    .map(|init| Outcome::Ok(Program::of_statements(&text_of(init)?)?))
                    .transpose()?,
                jobs,
                engine: open()?,
                microseconds: Default::default(),
                frames: AtomicU64::new(0),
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
            stats["frames"] = run.frames.load(Relaxed).into();
            say(stats);
        }
        status
    }
}

impl Run<'_> {
    pub fn timed<T>(&self, stage: &str, work: impl FnOnce() -> T) -> T {
        let (start, value) = (Instant::now(), work());
        if let Some(index) = STAGES.iter().position(|&name| name == stage) {
            self.microseconds[index].fetch_add(start.elapsed().as_micros() as u64, Relaxed);
        }
        value
    }

    pub fn is_batch(&self) -> bool {
        self.jobs.is_batch
    }

    fn load<'a>(&self, inputs: &'a [Input]) -> Outcome<Files<'a>> {
        let mut files = Files::default();
        for input in inputs.iter().filter(|input| input.number().is_none()) {
            let raw = self.settings.raw.iter().find(|(name, _)| *name == input.name).map(|(_, layout)| layout);
            match self.timed("load_ms", || files::load(&input.path, self.settings.rgb, raw))? {
                Loaded::Still(contents) => files.stills.push((&input.name, contents)),
                Loaded::Stream(reader) => files.streams.push((input, *reader)),
            }
        }
        Ok(files)
    }

    /// Each thread takes a job from its files to its result, so that decoding, the device's
    /// work and encoding overlap, and memory holds one job per thread.
    fn all(&self) -> Outcome<()> {
        let (shared, jobs) = (self.load(&self.jobs.shared)?, &self.jobs.each);
        if !self.jobs.is_batch {
            return self.one(&jobs[0], &[], shared);
        }
        if let Some((input, _)) = shared.streams.first() {
            return Err(Usage(format!(
                "the stream `{}` can be read only once, so a batch cannot share it",
                input.name
            ))
            .into());
        }
        let shared = shared.stills;
        let (next, failures, progress) =
            (AtomicUsize::new(0), AtomicUsize::new(0), ProgressBar::new(jobs.len() as u64));
        let work = || {
            while let Some(job) = jobs.get(next.fetch_add(1, Relaxed)) {
                match self.load(&job.inputs).and_then(|own| self.one(job, &shared, own)) {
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

    fn one(&self, job: &Job, shared: &[(&str, Contents)], own: Files) -> Outcome<()> {
        let stills = || shared.iter().chain(&own.stills);
        let numbers =
            self.jobs.shared.iter().filter_map(|input| Some((input.name.as_str(), Given::Number(input.number()?))));
        let inputs: Vec<_> = stills().map(|(name, file)| (*name, Given::Array(&file.host))).chain(numbers).collect();
        if !own.streams.is_empty() {
            return self.stream(job, &inputs, own.streams);
        }
        let (format, mut session) = (self.format_of(job, None)?, Session::new(&self.engine, false));
        let result = self.timed("run_ms", || Answer::of(&self.step(&mut session, &inputs, true)?))?;
        if self.settings.check {
            let expected = || Answer::of(&self.step(&mut Session::new(&Engine::reference(), false), &inputs, true)?);
            compare(&self.program, &result, &self.timed("check_ms", expected)?)?;
        }
        self.timed("save_ms", || match (result, job.output.as_deref().zip(format)) {
            (Answer::Array(host), Some((path, format))) => {
                let first = self.settings.inputs.iter().find(|input| input.number().is_none());
                let source = stills().find(|(name, _)| first.is_some_and(|first| first.name == *name));
                self.save(path, format, &host, session.is_i420(&host.shape), source.map(|(_, file)| file))
            }
            (Answer::Json(_), Some(_)) => Err(files::NO_ARRAY.into()),
            (Answer::Array(host), None) => self.print(job, None, crate::json::of_host(&host)?),
            (Answer::Json(json), None) => self.print(job, None, json),
        })
    }

    /// Runs the program on some new inputs, and the first time `--init` before it.
    pub fn step(&self, session: &mut Session, inputs: &[(&str, Given)], is_first: bool) -> Outcome<Output> {
        session.give(inputs)?;
        self.init.iter().filter(|_| is_first).try_for_each(|init| session.start(init))?;
        session.run(&self.program)
    }

    /// That of a job's output, if it has one. A stream gives the format that it has on stdout.
    pub fn format_of(&self, job: &Job, of_stream: Option<Format>) -> Outcome<Option<Format>> {
        let Some(path) = &job.output else { return Ok(None) };
        let format = match self.settings.format {
            Some(format) => format,
            None if is_standard(path) => {
                of_stream.ok_or_else(|| Usage("for a picture, -o - needs a --format".to_owned()))?
            }
            None => Format::of(path)?,
        };
        if of_stream.is_some() && !format.holds_frames() && !path.to_string_lossy().contains(FRAME_FIELD) {
            let remedy = format!("write .y4m or .raw, or put {FRAME_FIELD} in the name");
            return Err(Usage(format!("{} cannot hold the frames of a stream; {remedy}", path.display())).into());
        }
        Ok(Some(format))
    }

    /// Missing folders are made where there are many outputs.
    pub fn make_folder_of(&self, path: &Path) -> Outcome<()> {
        let has_many = self.is_batch()
            || self.settings.output.as_ref().is_some_and(|own| own.to_string_lossy().contains(FRAME_FIELD));
        if has_many && let Some(folder) = files::destination::resolve(path)?.parent() {
            std::fs::create_dir_all(folder).map_err(|error| format!("cannot create {}: {error}", folder.display()))?;
        }
        Ok(())
    }

    pub fn save(
        &self,
        path: &Path,
        format: Format,
        host: &Host,
        seems_i420: bool,
        source: Option<&Contents>,
    ) -> Outcome<()> {
        self.make_folder_of(path)?;
        files::save(path, host, &Settings { format, seems_i420, jpeg_quality: self.settings.quality, source })
    }

    /// A result that is one of many says which.
    pub fn print(&self, job: &Job, frame: Option<usize>, result: serde_json::Value) -> Outcome<()> {
        let file = job.inputs.first().map(|input| ("file", json!(input.path.to_string_lossy())));
        let names: Vec<_> = file.into_iter().chain(frame.map(|frame| ("frame", json!(frame)))).collect();
        let line = if names.is_empty() { result } else { names.into_iter().chain([("result", result)]).collect() };
        Ok(writeln!(std::io::stdout().lock(), "{line}")?)
    }
}
