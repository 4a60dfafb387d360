//! Everything that differs between operating systems.

use std::ffi::OsStr;
use std::fs::File;
use std::io;
use std::path::Path;
use std::time::{SystemTime, UNIX_EPOCH};

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::*;

/// A stamp this young may not change with the next write, since file times move in ticks.
const SETTLE_NS: i64 = 30_000_000;
/// The same for a file system that keeps whole seconds, or even ones.
pub const COARSE_SETTLE_NS: i64 = 2_000_000_000;

/// Enough of a file's metadata to tell that it has changed.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Stamp {
    pub changed_ns: i64,
    pub mtime_ns: i64,
    /// The size, above one bit that says "has other hard links".
    size_and_links: u64,
    pub inode: u64,
}

/// A stamp in the form that Python's caches use: ctime, mtime, size and inode.
pub type StatFields = (i64, i64, u64, u64);

impl Stamp {
    fn new(size: u64, mtime_ns: i64, changed_ns: i64, inode: u64, links: u64) -> Self {
        Self { changed_ns, mtime_ns, size_and_links: size << 1 | u64::from(links > 1), inode }
    }

    /// It follows links.
    pub fn at(path: &[u8]) -> io::Result<Self> {
        Ok(Self::of(&metadata(as_path(path))?))
    }

    pub fn size(self) -> u64 {
        self.size_and_links >> 1
    }

    pub fn is_linked(self) -> bool {
        self.size_and_links & 1 == 1
    }

    /// Whether the file's next change after `now` is sure to give it another stamp.
    pub fn has_settled(self, now: i64) -> bool {
        let is_coarse = self.changed_ns % 1_000_000_000 == 0;
        self.changed_ns <= now - if is_coarse { COARSE_SETTLE_NS } else { SETTLE_NS }
    }

    /// On Windows, Python's ctime and inode are other values, which vary with its version.
    pub fn fields(self) -> Option<StatFields> {
        cfg!(unix).then_some((self.changed_ns, self.mtime_ns, self.size(), self.inode))
    }
}

pub fn now_ns() -> i64 {
    epoch_ns(SystemTime::now())
}

pub fn epoch_ns(time: SystemTime) -> i64 {
    match time.duration_since(UNIX_EPOCH) {
        Ok(after) => after.as_nanos().try_into().unwrap_or(i64::MAX),
        Err(before) => before.duration().as_nanos().try_into().map_or(i64::MIN, |ns: i64| -ns),
    }
}

fn modified_ns(metadata: &std::fs::Metadata) -> i64 {
    metadata.modified().map_or(0, epoch_ns)
}

/// The kernel keeps paths as bytes and joins them with `/`, which every system accepts.
pub fn as_path(bytes: &[u8]) -> &Path {
    // SAFETY: all such bytes come from an `OsStr`, and are only cut or joined at ASCII.
    Path::new(unsafe { OsStr::from_encoded_bytes_unchecked(bytes) })
}

pub fn as_bytes(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}

pub fn join(dir: &[u8], name: &[u8]) -> Vec<u8> {
    let plain = dir.is_empty() || name.is_empty() || dir.ends_with(b"/");
    [dir, if plain { b"" } else { b"/" }, name].concat()
}

/// A path's directory and its name.
pub fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    memchr::memrchr(b'/', path).map_or((b"", path), |slash| (&path[..slash], &path[slash + 1..]))
}

/// The part of `path` below `dir`, if it is `dir` or inside it.
pub fn below<'a>(dir: &[u8], path: &'a [u8]) -> Option<&'a [u8]> {
    match path.strip_prefix(dir)? {
        [b'/', rest @ ..] => Some(rest),
        rest if rest.is_empty() || dir.is_empty() || dir.ends_with(b"/") => Some(rest),
        _ => None,
    }
}

pub fn open_file(path: &Path) -> io::Result<(File, Metadata)> {
    let file = open_without_blocking(path)?;
    regular_metadata(&file).map(|metadata| (file, metadata))
}

/// Anything but a regular file that has taken a file's place counts as gone.
pub fn regular_metadata(file: &File) -> io::Result<Metadata> {
    Some(file_metadata(file)?).filter(|it| it.is_file()).ok_or(io::ErrorKind::NotFound.into())
}

/// A path that vanished during a search was not there to be found, so it is no failure.
pub fn is_gone(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory)
}

pub fn errno(error: &io::Error) -> i32 {
    match (error.raw_os_error(), error.kind()) {
        (Some(code), _) if cfg!(unix) => code,
        // Windows' codes for too many open files, and for a file that another program has locked.
        (Some(4), _) => libc::EMFILE,
        (Some(32 | 33), _) | (_, io::ErrorKind::PermissionDenied) => libc::EACCES,
        // The searcher's only failure of its own is a line over its limit.
        (None, _) => libc::EFBIG,
        _ => libc::EIO,
    }
}

/// Hand freed memory back to the system; glibc otherwise keeps it.
pub fn release_memory() {
    // SAFETY: `malloc_trim` has no preconditions.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    unsafe {
        libc::malloc_trim(0);
    }
}
