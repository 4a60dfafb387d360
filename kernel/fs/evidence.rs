//! The stamps of the files that something was read from. While they stay the same, so does it.

use std::collections::HashMap;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use crate::fs::platform::{Stamp, as_bytes, is_gone, now_ns, open_file};
use crate::fs::platform::{restamps_directories, symlink_metadata};

/// None until it is started, and once it has met something whose next change might not show.
#[derive(Default)]
pub struct Evidence(Mutex<Option<HashMap<PathBuf, Option<Stamp>>>>);

impl Evidence {
    pub fn start(&self) {
        *self.0.lock() = Some(HashMap::new());
    }

    pub fn holds(&self) -> bool {
        let is_same = |(path, stamp): (&PathBuf, &_)| Stamp::at(as_bytes(path)).ok() == *stamp;
        self.0.lock().as_ref().is_some_and(|stamps| stamps.iter().all(is_same))
    }

    /// A file's bytes, or none if it cannot be read.
    pub fn read(&self, path: &Path) -> Vec<u8> {
        let (mut text, now) = (Vec::new(), now_ns());
        let stamp = open_file(path).and_then(|(mut file, metadata)| {
            file.read_to_end(&mut text).map(|_| Stamp::of(&metadata))
        });
        self.note(path, stamp, now);
        text
    }

    /// Note some entries of a directory. If it has none of them, its own stamp stands for all.
    pub fn note_entries(&self, dir: &Path, names: &[&str]) {
        if self.0.lock().is_none() {
            return;
        }
        let (now, paths) = (now_ns(), names.iter().map(|name| dir.join(name)));
        let is_absent = |path| symlink_metadata(path).is_err_and(|error| is_gone(&error));
        let own = Stamp::at(as_bytes(dir)).ok().filter(|stamp| stamp.has_settled(now));
        match own.filter(|_| restamps_directories(dir) && paths.clone().all(is_absent)) {
            Some(stamp) => self.note(dir, Ok(stamp), now),
            None => paths.for_each(|path| self.note(&path, Stamp::at(as_bytes(&path)), now)),
        }
    }

    fn note(&self, path: &Path, stamp: io::Result<Stamp>, now: i64) {
        let mut stamps = self.0.lock();
        let is_sure = stamp.as_ref().map_or_else(is_gone, |stamp| stamp.has_settled(now));
        stamps.take_if(|_| !is_sure);
        if let Some(stamps) = &mut *stamps {
            stamps.entry(path.into()).or_insert(stamp.ok());
        }
    }
}
