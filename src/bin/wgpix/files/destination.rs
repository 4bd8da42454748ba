//! Finds the file that a path means, and replaces it so that a failure leaves the old one whole.

use std::{
    fs,
    io::{self, BufWriter, Cursor, Seek, Write},
    path::{Component, Path, PathBuf},
};

use super::temporary;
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

/// Writes beside a file and renames. A FIFO or a device gets the bytes once they are all encoded.
pub fn write(path: &Path, encode: impl FnOnce(&mut dyn Sink) -> Outcome<()>) -> Outcome<()> {
    let old = fs::metadata(path).ok();
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        let mut bytes = Cursor::new(Vec::new());
        encode(&mut bytes)?;
        return Ok(fs::OpenOptions::new().write(true).open(path)?.write_all(bytes.get_ref())?);
    }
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
