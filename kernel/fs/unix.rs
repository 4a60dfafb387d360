//! Files on Linux and macOS.

use std::fs::{DirEntry, File, OpenOptions};
pub use std::fs::{Metadata, metadata, symlink_metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};

use super::{Stamp, StatFields, modified_ns};

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let (modified, changed) = (modified_ns(metadata), changed_ns(metadata));
        Self::new(metadata.len(), modified, changed, metadata.ino(), metadata.nlink())
    }
}

pub fn changed_ns(metadata: &Metadata) -> i64 {
    metadata.ctime().saturating_mul(1_000_000_000).saturating_add(metadata.ctime_nsec())
}

pub fn stat_fields(metadata: &Metadata) -> Option<StatFields> {
    Some((changed_ns(metadata), modified_ns(metadata), metadata.len(), metadata.ino()))
}

pub fn file_metadata(file: &File) -> io::Result<Metadata> {
    file.metadata()
}

pub fn entry_stamp(entry: &DirEntry) -> io::Result<Stamp> {
    Ok(Stamp::of(&entry.metadata()?))
}

/// ripgrep takes a path that ends in a dot to have no name, and so not to be hidden.
pub fn is_hidden(_: &DirEntry, name: &[u8]) -> bool {
    name.starts_with(b".") && !name.ends_with(b".")
}

/// Whether reading the file would download it, as from iCloud.
#[cfg(target_os = "macos")]
pub fn is_placeholder(metadata: &Metadata) -> bool {
    const SF_DATALESS: u32 = 0x4000_0000;
    std::os::macos::fs::MetadataExt::st_flags(metadata) & SF_DATALESS != 0
}

#[cfg(not(target_os = "macos"))]
pub fn is_placeholder(_: &Metadata) -> bool {
    false
}

pub fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    file.read_at(buffer, offset)
}

/// Opening a FIFO would otherwise wait for a writer.
pub(super) fn without_blocking(options: &mut OpenOptions) -> &mut OpenOptions {
    options.custom_flags(libc::O_NONBLOCK)
}
