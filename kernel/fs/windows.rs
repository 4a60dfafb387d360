//! Files on Windows.
//!
//! NTFS copies a file's size and times to its directory entry only when a handle is closed, and
//! only to the entry of the hard link that was opened. So a stamp is asked of the file itself.
//! The standard library opens files with every share mode, so others can still write, rename and
//! delete them.

use std::fs::{self, DirEntry, File, OpenOptions};
use std::io;
use std::ops::Deref;
use std::os::windows::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::os::windows::io::AsRawHandle;
use std::path::Path;

use windows_sys::Win32::Storage::FileSystem::{
    BY_HANDLE_FILE_INFORMATION, FILE_ATTRIBUTE_HIDDEN, FILE_ATTRIBUTE_OFFLINE,
    FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS, FILE_BASIC_INFO, FILE_FLAG_BACKUP_SEMANTICS,
    FILE_FLAG_OPEN_NO_RECALL, FILE_FLAG_OPEN_REPARSE_POINT, FileBasicInfo,
    GetFileInformationByHandle, GetFileInformationByHandleEx,
};

use super::{Stamp, modified_ns};

/// The standard library's, and what that leaves out.
pub struct Metadata {
    standard: fs::Metadata,
    stamp: Stamp,
}

impl Deref for Metadata {
    type Target = fs::Metadata;

    fn deref(&self) -> &fs::Metadata {
        &self.standard
    }
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        metadata.stamp
    }
}

/// Windows does not always restamp a directory that gains an entry.
pub fn restamps_directories(_: &Path) -> bool {
    false
}

pub fn metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    let opened = open_attributes(path.as_ref(), 0);
    opened.map_or_else(|_| fs::metadata(path).map(from_listing), |file| file_metadata(&file))
}

pub fn symlink_metadata(path: impl AsRef<Path>) -> io::Result<Metadata> {
    let opened = open_attributes(path.as_ref(), FILE_FLAG_OPEN_REPARSE_POINT);
    opened
        .map_or_else(|_| fs::symlink_metadata(path).map(from_listing), |file| file_metadata(&file))
}

pub fn file_metadata(file: &File) -> io::Result<Metadata> {
    Ok(Metadata { stamp: file_stamp(file)?, standard: file.metadata()? })
}

pub fn entry_stamp(entry: &DirEntry) -> io::Result<Stamp> {
    let listed = from_listing(entry.metadata()?);
    if listed.is_dir() {
        return Ok(listed.stamp);
    }
    let opened = open_attributes(&entry.path(), FILE_FLAG_OPEN_REPARSE_POINT);
    Ok(opened.and_then(|file| file_stamp(&file)).unwrap_or(listed.stamp))
}

/// As in ripgrep, the attribute hides a file, and so does a leading dot.
pub fn is_hidden(entry: &DirEntry, name: &[u8]) -> bool {
    entry.metadata().is_ok_and(|listed| listed.file_attributes() & FILE_ATTRIBUTE_HIDDEN != 0)
        || (name.starts_with(b".") && str::from_utf8(name).is_ok())
}

/// Whether reading the file would download it.
pub fn is_placeholder(metadata: &Metadata) -> bool {
    let elsewhere = FILE_ATTRIBUTE_RECALL_ON_DATA_ACCESS | FILE_ATTRIBUTE_OFFLINE;
    metadata.file_attributes() & elsewhere != 0
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.seek_read(buffer, offset)
}

pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// With no access to the data, the open conflicts with no other program's, and fetches nothing.
fn open_attributes(path: &Path, flags: u32) -> io::Result<File> {
    let flags = flags | FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_NO_RECALL;
    OpenOptions::new().access_mode(0).custom_flags(flags).open(path)
}

/// For a file that cannot be opened. Its stamp has no identity, so it equals none
/// that was taken of an open file, and the file is always read whole.
fn from_listing(standard: fs::Metadata) -> Metadata {
    let modified = modified_ns(&standard);
    let stamp = Stamp::new(standard.len(), modified, modified, u64::MAX, 1);
    Metadata { standard, stamp }
}

fn file_stamp(file: &File) -> io::Result<Stamp> {
    let (mut info, mut times) = (BY_HANDLE_FILE_INFORMATION::default(), FILE_BASIC_INFO::default());
    let (handle, size) = (file.as_raw_handle(), size_of_val(&times) as u32);
    // SAFETY: the handle is open, and each call gets a buffer of the type that it fills.
    let succeeded = unsafe {
        GetFileInformationByHandle(handle, &mut info) != 0
            && GetFileInformationByHandleEx(handle, FileBasicInfo, (&raw mut times).cast(), size)
                != 0
    };
    if !succeeded {
        return Err(io::Error::last_os_error());
    }
    let whole = |high: u32, low: u32| u64::from(high) << 32 | u64::from(low);
    let modified = ticks_to_ns(times.LastWriteTime);
    // FAT keeps no change time.
    let changed = if times.ChangeTime == 0 { modified } else { ticks_to_ns(times.ChangeTime) };
    let len = whole(info.nFileSizeHigh, info.nFileSizeLow);
    let inode = whole(info.nFileIndexHigh, info.nFileIndexLow);
    Ok(Stamp::new(len, modified, changed, inode, info.nNumberOfLinks.into()))
}

/// Windows counts tenths of a microsecond from 1601.
fn ticks_to_ns(ticks: i64) -> i64 {
    ticks.saturating_sub(116_444_736_000_000_000).saturating_mul(100)
}
