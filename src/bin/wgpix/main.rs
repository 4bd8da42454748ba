//! The `wgpix` command.

// These macros panic when a stream is full or closed.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod catalogue;
mod check;
mod eval;
mod files;
mod jobs;
mod json;
mod language;
mod selftest;
mod stream;

use std::{fmt::Display, io::Write, process::ExitCode};

use clap::{Args, Parser, Subcommand};
use wgpix::{
    Backend, Engine, EngineOptions, ExactFloats, PixelFormat, interop::wgpu31::wgpu::TextureFormat, script::Profile,
};

type Failure = Box<dyn std::error::Error + Send + Sync>;
type Outcome<T> = Result<T, Failure>;

/// A mistake in the command line itself, which exits with status 2.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
struct Usage(String);

/// Exact image and array kernels on any GPU.
#[derive(Parser)]
#[command(version)]
struct Command {
    #[command(subcommand)]
    action: Action,
    #[command(flatten)]
    engine: EngineChoice,
}

#[derive(Subcommand)]
enum Action {
    /// Run a program on files, or on every frame of a video
    #[command(after_long_help = format!("Functions (a name with = may be left out):\n{}", language::signatures()))]
    Eval(eval::Eval),
    /// Show the adapters, and the limits and float behaviour of the chosen one
    Info,
    /// List the pixel formats
    Formats,
    /// Check every operation and type on this device against the reference
    Selftest(selftest::Selftest),
    /// Print every function's declaration as JSON, in a form that any release may change
    #[command(hide = true)]
    Catalogue,
}

#[derive(Args)]
struct EngineChoice {
    /// Use this back end or fail: vulkan, metal, dx12, gl, cpu or reference
    #[arg(long, global = true)]
    backend: Option<Backend>,
    /// Use the adapter that has this index, as `info` shows it
    #[arg(long, global = true, value_name = "N")]
    index: Option<usize>,
    /// Force software floats and WebGPU's default limits
    #[arg(long, global = true)]
    portable: bool,
    /// The most threads of the CPU engine, or of transfers; by default one for each core
    #[arg(long, global = true, value_name = "N")]
    threads: Option<usize>,
    /// Run the code for a device that lacks these: fast-math, no-fma, no-f64, default-limits, no-avx512, no-avx2
    #[arg(long, global = true, hide = true)]
    profile: Option<Profile>,
}

impl EngineChoice {
    /// `unchosen` opens the engine if no option chooses one.
    fn open(&self, unchosen: impl FnOnce() -> wgpix::Result<Engine>) -> wgpix::Result<Engine> {
        let options = EngineOptions::new().portable(self.portable).profile(self.profile.unwrap_or_default());
        let options = options.threads(self.threads.unwrap_or(0));
        let options = self.index.into_iter().fold(options, EngineOptions::index);
        match self.backend {
            Some(backend) => Engine::with_options(options.backend(backend)),
            None if self.portable || self.profile.is_some() || self.index.is_some() => Engine::with_options(options),
            None => unchosen(),
        }
    }
}

fn info(engine: &Engine) -> Outcome<()> {
    let (mut out, info) = (std::io::stdout().lock(), engine.info());
    writeln!(out, "Adapters")?;
    let adapters = Engine::adapters();
    let advice = adapters.iter().all(|adapter| adapter.software).then(|| engine.unreachable_gpu()).flatten();
    let cpu = if info.adapter.backend == Backend::Cpu { engine.clone() } else { Engine::cpu() };
    for adapter in adapters.into_iter().chain([cpu, Engine::reference()].map(|engine| engine.info().adapter)) {
        let (mark, kind) =
            (if adapter == info.adapter { '*' } else { ' ' }, if adapter.software { ", software" } else { "" });
        writeln!(
            out,
            "{mark} {:9} {} ({}{kind}), index {}",
            adapter.backend, adapter.name, adapter.driver, adapter.index
        )?;
    }
    advice.map(|advice| writeln!(out, "\nA GPU is out of reach: {advice}")).transpose()?;
    writeln!(out, "\nLimits of {}\n  largest array: {} bytes", info.adapter.name, info.buffer_limit)?;
    if !matches!(info.adapter.backend, Backend::Cpu | Backend::Reference) {
        writeln!(out, "  one dispatch binds: {} buffers, {} bytes of each", info.bindings, info.binding_limit)?;
    }
    writeln!(out, "\nFloat behaviour (results are exact either way)")?;
    for (name, ExactFloats { add_multiply, fma, divide, sqrt, .. }) in [("f32", info.f32), ("f64", info.f64)] {
        let how = |exact: bool| if exact { "native" } else { "software" };
        // In f32, the rest is built from exact sums and products.
        let builds = add_multiply && name == "f32";
        let fma = if builds && !fma { "emulated" } else { how(fma) };
        let [divide, sqrt] = [divide, sqrt].map(|exact| if builds { "native, corrected" } else { how(exact) });
        writeln!(out, "  {name}: add and multiply {}; fma {fma}; divide {divide}; sqrt {sqrt}", how(add_multiply))?;
    }
    Ok(())
}

fn formats() -> Outcome<()> {
    let mut out = std::io::stdout().lock();
    writeln!(out, "{:10} {:19} BYTES  WGPU", "ORDER", "TYPE")?;
    for format in PixelFormat::all() {
        let texture = TextureFormat::try_from(format).map_or("-".to_owned(), |texture| format!("{texture:?}"));
        writeln!(out, "{:10} {:19} {:5}  {texture}", format.order(), format.channel_type(), format.pixel_bytes())?;
    }
    Ok(())
}

/// Writes a line to stderr. If that fails there is nowhere left to say so.
fn say(line: impl Display) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// Whether the reader of stdout has seen enough, which is no failure.
fn is_closed_pipe(error: &Failure) -> bool {
    error.downcast_ref::<std::io::Error>().is_some_and(|error| error.kind() == std::io::ErrorKind::BrokenPipe)
}

/// Prints a failure, and gives its exit status.
fn report(outcome: Outcome<()>) -> ExitCode {
    match outcome {
        Err(error) if !is_closed_pipe(&error) => {
            say(format_args!("error: {error}"));
            ExitCode::from(if error.is::<Usage>() { 2 } else { 1 })
        }
        _ => ExitCode::SUCCESS,
    }
}

fn main() -> ExitCode {
    env_logger::Builder::from_env(env_logger::Env::default().default_filter_or("wgpix=warn"))
        .format(|out, record| writeln!(out, "{}: {}", record.level().as_str().to_lowercase(), record.args()))
        .init();
    let Command { action, engine } = Command::parse();
    let open = || engine.open(Engine::new).map_err(Into::into);
    let fastest = || Engine::fastest_with_threads(engine.threads.unwrap_or(0));
    let status = match action {
        Action::Eval(eval) => eval.run(|| Ok(engine.open(fastest)?)),
        Action::Info => report(open().and_then(|engine| info(&engine))),
        Action::Formats => report(formats()),
        Action::Catalogue => report(writeln!(std::io::stdout(), "{}", catalogue::describe()).map_err(Into::into)),
        Action::Selftest(selftest) => report(open().and_then(|engine| selftest.run(&engine))),
    };
    files::temporary::end_if_interrupted();
    status
}
