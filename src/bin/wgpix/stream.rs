//! Runs a program on every frame of some streams. A thread reads each stream and another writes, while this one keeps the
//! device busy.

use std::{
    io::{IsTerminal, Write},
    path::Path,
    sync::{
        atomic::Ordering::Relaxed,
        mpsc::{Receiver, SyncSender, sync_channel},
    },
};

use indicatif::{ProgressBar, ProgressStyle};
use wgpix::{Array, Engine};

use crate::{
    Outcome,
    check::{Answer, compare},
    eval::Run,
    files::{
        self, Format, Host, destination,
        video::{Header, Reader, Y4mWriter},
    },
    jobs::{FRAME_FIELD, Input, Job},
    language::{Given, Output, Session},
};

/// The frames that may wait between two threads.
const QUEUE: usize = 2;
/// What a program calls the number of its frame.
const FRAME_NAME: &str = "frame";

/// A stream that a thread is reading.
struct Incoming<'a> {
    input: &'a Input,
    is_i420: bool,
    frames: Receiver<Outcome<Host>>,
}

/// A frame's result, and whether that would be I420 in Y4M.
type Computed = (Output, bool);

impl Run<'_> {
    /// Whatever fails, the frames before it are written.
    pub fn stream(&self, job: &Job, stills: &[(&str, Given)], readers: Vec<(&Input, Reader)>) -> Outcome<()> {
        let header = readers.iter().find_map(|(_, reader)| reader.header.clone());
        let format = self.format_of(job, Some(if header.is_some() { Format::Y4m } else { Format::Raw }))?;
        let streams =
            readers.into_iter().map(|(input, reader)| read_ahead(input, reader)).collect::<Outcome<Vec<_>>>()?;
        let (sender, results) = sync_channel(QUEUE);
        let progress = self.progress(job)?;
        let outcome = std::thread::scope(|scope| {
            let write = || self.write_all(job, format, &header.unwrap_or_default(), results);
            let writer = std::thread::Builder::new().spawn_scoped(scope, write)?;
            let computed = self.compute_all(stills, &streams, sender, &progress);
            writer.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)).and(computed)
        });
        progress.finish_and_clear();
        outcome
    }

    /// It shows only on a terminal that has nothing else to show.
    fn progress(&self, job: &Job) -> Outcome<ProgressBar> {
        let is_alone = !self.is_batch() && (job.output.is_some() || !std::io::stdout().is_terminal());
        let style = ProgressStyle::with_template("{pos} frames, {per_sec:1}")?;
        Ok(if is_alone { ProgressBar::no_length().with_style(style) } else { ProgressBar::hidden() })
    }

    /// It stops early if the writer has.
    fn compute_all(
        &self,
        stills: &[(&str, Given)],
        streams: &[Incoming],
        results: SyncSender<Computed>,
        progress: &ProgressBar,
    ) -> Outcome<()> {
        let mut session = Session::new(&self.engine, true);
        let mut reference = self.settings.check.then(|| Session::new(&Engine::reference(), true));
        let numbers_frames = stills.iter().all(|&(name, _)| name != FRAME_NAME);
        for number in 0.. {
            let Some(frames) = self.timed("load_ms", || next_frames(streams, number))? else { break };
            let mut inputs = if number == 0 { stills.to_vec() } else { Vec::new() };
            inputs.extend(numbers_frames.then_some((FRAME_NAME, Given::Number(number as f64))));
            inputs.extend(streams.iter().zip(&frames).map(|(stream, frame)| {
                (stream.input.name.as_str(), if stream.is_i420 { Given::Frame(frame) } else { Given::Array(frame) })
            }));
            let mut compute = || -> Outcome<Output> {
                let output = self.timed("run_ms", || self.step(&mut session, &inputs, number == 0))?;
                if let Some(reference) = &mut reference {
                    let expected =
                        self.timed("check_ms", || Answer::of(&self.step(reference, &inputs, number == 0)?))?;
                    compare(&self.program, &Answer::of(&output)?, &expected)?;
                }
                Ok(output)
            };
            let output = compute().map_err(|error| format!("frame {number}: {error}"))?;
            let is_i420 = matches!(&output, Output::Array(array) if session.is_i420(array.shape()));
            if results.send((output, is_i420)).is_err() {
                break;
            }
            self.frames.fetch_add(1, Relaxed);
            progress.inc(1);
        }
        Ok(())
    }

    fn write_all(
        &self,
        job: &Job,
        format: Option<Format>,
        header: &Header,
        results: Receiver<Computed>,
    ) -> Outcome<()> {
        let mut results = results.into_iter().enumerate().peekable();
        let Some((path, format)) = job.output.as_deref().zip(format) else {
            return results.try_for_each(|(number, (output, _))| {
                self.timed("save_ms", || self.print(job, Some(number), output.json()?))
            });
        };
        let Some((_, (first, is_i420))) = results.peek() else { return Ok(()) };
        let (first, is_i420) = (array_of(first)?.clone(), *is_i420);
        if let Some(pattern) = path.to_str().filter(|pattern| pattern.contains(FRAME_FIELD)) {
            return results.try_for_each(|(number, (output, is_i420))| {
                let path = pattern.replace(FRAME_FIELD, &format!("{number:06}"));
                let save = || self.save(Path::new(&path), format, &Host::of(array_of(&output)?)?, is_i420, None);
                self.timed("save_ms", save)
            });
        }

        // A result that cannot follow the others ends the file, which is kept.
        let mut misfit = Ok(());
        let frames = results.map_while(|(number, (output, _))| {
            let frame = self.timed("save_ms", || downloaded(number, &output, &first));
            frame.map_err(|error| misfit = Err(error)).ok()
        });
        self.make_folder_of(path)?;
        let written = destination::stream(path, |sink| self.write_frames(sink, format, is_i420, header, frames));
        written.map_err(|error| files::cannot_write(path, error)).and(misfit)
    }

    fn write_frames(
        &self,
        sink: &mut dyn Write,
        format: Format,
        is_i420: bool,
        header: &Header,
        frames: impl Iterator<Item = Host>,
    ) -> Outcome<()> {
        let mut frames = frames.peekable();
        let Some(first) = frames.peek() else { return Ok(()) };
        if format == Format::Raw {
            return frames.try_for_each(|frame| Ok(self.timed("save_ms", || sink.write_all(&frame.bytes))?));
        }
        let mut writer = Y4mWriter::new(sink, first, format.is_i420(is_i420), header)?;
        frames.try_for_each(|frame| self.timed("save_ms", || writer.write(&frame)))
    }
}

/// Nothing waits for its thread, which a pipe can block for ever.
fn read_ahead(input: &Input, mut reader: Reader) -> Outcome<Incoming<'_>> {
    let ((sender, frames), is_i420) = (sync_channel(QUEUE), reader.is_i420());
    std::thread::Builder::new().spawn(move || {
        while let Some(frame) = reader.next().transpose() {
            let is_last = frame.is_err();
            if sender.send(frame).is_err() || is_last {
                return;
            }
        }
    })?;
    Ok(Incoming { input, is_i420, frames })
}

/// A frame of each stream, or `None` if all have ended.
fn next_frames(streams: &[Incoming], number: usize) -> Outcome<Option<Vec<Host>>> {
    let next =
        |own: &Incoming| own.frames.recv().ok().transpose().map_err(|error| files::cannot_read(&own.input.path, error));
    let frames = streams.iter().map(next).collect::<Outcome<Vec<_>>>()?;
    let name = |has_frame: bool| Some(&streams[frames.iter().position(|own| own.is_some() == has_frame)?].input.name);
    match (name(false), name(true)) {
        (Some(ended), _) if number == 0 => Err(format!("the stream `{ended}` has no frames").into()),
        (Some(ended), Some(other)) => {
            Err(format!("`{ended}` ends after {number} frames, but `{other}` has more").into())
        }
        _ => Ok(frames.into_iter().collect()),
    }
}

fn array_of(output: &Output) -> Outcome<&Array> {
    if let Output::Array(array) = output { Ok(array) } else { Err(files::NO_ARRAY.into()) }
}

fn downloaded(number: usize, output: &Output, first: &Array) -> Outcome<Host> {
    let array = array_of(output)?;
    let [own, wanted] = [array, first].map(|array| format!("{} {:?}", array.dtype(), array.shape()));
    if own != wanted {
        return Err(format!("the result of frame {number} is {own}, but those before it were {wanted}").into());
    }
    Ok(Host::of(array)?)
}
