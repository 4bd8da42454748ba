//! Finds the file that a path means, and replaces it so that a failure leaves the old one whole.

use std::{
    fs,
    io::{self, BufWriter, Cursor, IsTerminal, Seek, Write},
    path::{Component, Path, PathBuf},
};

use super::{is_standard, temporary};
use crate::Outcome;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// An absolute path with no link, `.` or `..` in it. Its last parts need not exist, and a link may
/// point at what does not.
pub fn resolve(path: &Path) -> io::Result<PathBuf> {
    follow(PathBuf::new(), &std::path::absolute(path)?, &mut 0)
}

fn follow(mut reached: PathBuf, path: &Path, links: &mut usize) -> io::Result<PathBuf> {
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = reached.pop(),
            Component::Prefix(_) | Component::RootDir => reached.push(component),
            Component::Normal(name) => match fs::read_link(reached.join(name)) {
                Ok(_) if *links == MAX_LINKS => return Err(io::Error::other("its links run in a circle")),
                Ok(target) => {
                    *links += 1;
                    reached = follow(reached, &target, links)?;
                }
                Err(_) => reached.push(name),
            },
        }
    }
    Ok(reached)
}

/// What all spellings of one file share: the last folder of its path that exists, and the rest.
#[derive(PartialEq, Eq, Hash)]
pub struct Identity(FolderId, PathBuf);

/// A folder that is mounted in two places has two paths, but one device and inode.
#[cfg(unix)]
type FolderId = (u64, u64);
#[cfg(not(unix))]
type FolderId = PathBuf;

#[cfg(unix)]
fn folder_id(folder: &Path) -> io::Result<FolderId> {
    use std::os::unix::fs::MetadataExt;
    fs::metadata(folder).map(|folder| (folder.dev(), folder.ino()))
}

#[cfg(not(unix))]
fn folder_id(folder: &Path) -> io::Result<FolderId> {
    fs::canonicalize(folder)
}

impl Identity {
    pub fn of(path: &Path) -> io::Result<Self> {
        let path = resolve(path)?;
        let folder = path.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&path);
        let rest = path.strip_prefix(folder).map_err(io::Error::other)?;
        let ignores_case = cfg!(any(windows, target_vendor = "apple"));
        Ok(Self(
            folder_id(folder)?,
            if ignores_case { rest.to_string_lossy().to_lowercase().into() } else { rest.into() },
        ))
    }
}

pub trait Sink: Write + Seek {}

impl<T: Write + Seek> Sink for T {}

/// Whether a path is stdout, a FIFO or a device.
fn is_no_file(path: &Path) -> bool {
    is_standard(path) || fs::metadata(path).is_ok_and(|old| !old.is_file())
}

/// Writes beside a file and renames. Anything else gets the bytes once they are all encoded.
pub fn write(path: &Path, encode: impl FnOnce(&mut dyn Sink) -> Outcome<()>) -> Outcome<()> {
    if is_no_file(path) {
        let mut bytes = Cursor::new(Vec::new());
        encode(&mut bytes)?;
        return Ok(open(path)?.write_all(bytes.get_ref())?);
    }
    let old = fs::metadata(path).ok();
    temporary::replace(&resolve(path)?, |file| {
        let mut writer = BufWriter::new(file);
        encode(&mut writer)?;
        writer.flush()?;
        if let Some(old) = old {
            file.set_permissions(old.permissions())?;
        }
        Ok(file.sync_all()?)
    })
}

/// Likewise, but what is no file gets each byte at once.
pub fn stream(path: &Path, encode: impl FnOnce(&mut dyn Write) -> Outcome<()>) -> Outcome<()> {
    if is_no_file(path) { encode(&mut open(path)?) } else { write(path, |mut sink| encode(&mut sink)) }
}

fn open(path: &Path) -> Outcome<fs::File> {
    if !is_standard(path) {
        return Ok(fs::OpenOptions::new().write(true).open(path)?);
    }
    if io::stdout().is_terminal() {
        return Err("it is a terminal; send it to a program or a file".into());
    }
    Ok(unbuffered_stdout()?)
}

/// Rust's own would search each frame for the ends of lines, and hold back what follows the last.
fn unbuffered_stdout() -> io::Result<fs::File> {
    #[cfg(not(windows))]
    return std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned().map(fs::File::from);
    #[cfg(windows)]
    return std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned().map(fs::File::from);
}
