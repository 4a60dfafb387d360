//! Reading one directory.

use std::fs;
use std::io;

use crate::fs::evidence::Evidence;
use crate::fs::platform::{Stamp, as_path, entry_stamp, is_gone, is_hidden};
use crate::fs::rules::{Sources, affects_rules};

pub struct Item {
    pub name: Vec<u8>,
    pub is_dir: bool,
    pub is_hidden: bool,
    pub stamp: Option<Stamp>,
}

/// The regular files and directories, in the system's order, which breaks ties in a glob.
/// ripgrep passes over links and special files.
pub struct Listing {
    pub items: Vec<Item>,
    pub has_links: bool,
    /// Some entry has the name of an ignore file or a repository.
    pub has_rules: bool,
}

impl Listing {
    /// Takes the stamps of the entries that `wants_stamp` names.
    pub fn read(dir: &[u8], mut wants_stamp: impl FnMut(&Item) -> bool) -> io::Result<Self> {
        let mut listing = Self { items: Vec::new(), has_links: false, has_rules: false };
        for entry in fs::read_dir(as_path(dir))? {
            let entry = entry?;
            let name = entry.file_name().into_encoded_bytes();
            listing.has_rules |= affects_rules(&name);
            let item = entry.file_type().and_then(|kind| {
                let is_dir = kind.is_dir();
                listing.has_links |= kind.is_symlink();
                if !is_dir && !kind.is_file() {
                    return Ok(None);
                }
                let mut item =
                    Item { is_hidden: is_hidden(&entry, &name), name, is_dir, stamp: None };
                item.stamp = wants_stamp(&item).then(|| entry_stamp(&entry)).transpose()?;
                Ok(Some(item))
            });
            match item {
                Ok(item) => listing.items.extend(item),
                Err(error) if is_gone(&error) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(listing)
    }

    pub fn sources(&self, dir: &[u8]) -> Sources {
        let read = || Sources::read(as_path(dir), &Evidence::default());
        self.has_rules.then(read).unwrap_or_default()
    }
}
