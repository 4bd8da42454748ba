//! Files that are still being written, and are removed if the command fails or is interrupted.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{
        Arc, LazyLock,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use parking_lot::Mutex;
use signal_hook::consts::{SIGINT, SIGTERM};

/// A handler may do no more than set a flag, so a thread looks at that flag this often.
const WATCH_PERIOD: Duration = Duration::from_millis(10);

static UNFINISHED: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());
/// The number of the signal that has come, or 0.
static SIGNAL: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// Makes Ctrl-C and a request to terminate remove the unfinished files first.
pub fn watch_for_interruption() -> io::Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, SIGNAL.clone(), signal as usize)?;
    }
    let watch = || {
        loop {
            std::thread::sleep(WATCH_PERIOD);
            end_if_interrupted();
        }
    };
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// The process ends by the signal itself, which is what stops a shell's loop.
pub fn end_if_interrupted() {
    let signal = SIGNAL.load(SeqCst);
    if signal != 0 {
        // The lock is held to the end, so that no thread starts another file.
        let unfinished = UNFINISHED.lock();
        unfinished.iter().for_each(|path| _ = fs::remove_file(path));
        _ = signal_hook::low_level::emulate_default_handler(signal as i32);
    }
}

/// Has a new file beside `path` filled, and then renames it to `path`.
pub fn replace<E: From<io::Error>>(path: &Path, fill: impl FnOnce(&fs::File) -> Result<(), E>) -> Result<(), E> {
    let create = |own: &Path| {
        let mut unfinished = UNFINISHED.lock();
        fs::File::create_new(own).inspect(|_| unfinished.push(own.to_owned()))
    };
    let temporary = tempfile::Builder::new().prefix(".wgpix").make_in(path.parent().unwrap_or(path), create)?;
    let own = temporary.path().to_owned();
    let outcome =
        fill(temporary.as_file()).and_then(|()| Ok(temporary.persist(path).map_err(|failure| failure.error)?));
    UNFINISHED.lock().retain(|other| *other != own);
    outcome.map(drop)
}
