//! Files on Linux and macOS.

use std::ffi::CString;
use std::fs::{DirEntry, File, OpenOptions};
pub use std::fs::{Metadata, metadata, symlink_metadata};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt};
use std::path::Path;

use super::{Stamp, modified_ns};

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        let changed = metadata.ctime().saturating_mul(1_000_000_000);
        let changed = changed.saturating_add(metadata.ctime_nsec());
        Self::new(metadata.len(), modified_ns(metadata), changed, metadata.ino(), metadata.nlink())
    }
}

/// Whether a directory there is sure to get a new stamp when an entry comes or goes. On FAT, and on
/// some network and FUSE file systems, it is not.
pub fn restamps_directories(path: &Path) -> bool {
    let Ok(path) = CString::new(path.as_os_str().as_encoded_bytes()) else { return false };
    // SAFETY: all zeros are a valid `statfs`, and the call gets that and a C string.
    let info = unsafe {
        let mut info: libc::statfs = std::mem::zeroed();
        (libc::statfs(path.as_ptr(), &mut info) == 0).then_some(info)
    };
    info.as_ref().is_some_and(is_local_unix_file_system)
}

#[cfg(target_os = "linux")]
fn is_local_unix_file_system(info: &libc::statfs) -> bool {
    // ext2 to ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs
    const KNOWN: [u32; 7] =
        [0xEF53, 0x5846_5342, 0x9123_683E, 0x2FC1_2FC1, 0xF2F5_2010, 0x0102_1994, 0x794C_7630];
    KNOWN.contains(&(info.f_type as u32))
}

#[cfg(not(target_os = "linux"))]
fn is_local_unix_file_system(info: &libc::statfs) -> bool {
    let name = info.f_fstypename.map(|letter| letter as u8);
    name.starts_with(b"apfs\0") || name.starts_with(b"hfs\0")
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
pub fn open_without_blocking(path: &Path) -> io::Result<File> {
    OpenOptions::new().read(true).custom_flags(libc::O_NONBLOCK).open(path)
}
