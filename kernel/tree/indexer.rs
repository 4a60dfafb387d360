//! Reading pending files into the index.

use std::io;

use parking_lot::RwLock;

use crate::fs::platform::{COARSE_SETTLE_NS, Stamp, as_path, errno, is_placeholder};
use crate::fs::platform::{metadata, now_ns, open_file};
use crate::index::signature::SignatureBuilder;
use crate::parallel::{self, Stop};
use crate::tree::Tree;
use crate::tree::catalog::Reading;

/// More than a call's time allows, on any machine that it matters on.
const BATCH_FILES: usize = 8192;

/// A file that keeps changing would be read again and again, so a large one must first be left
/// alone for some hundred times as long as reading it takes.
const QUIET_NS_PER_BYTE: i64 = 250;

/// Which pending files to index.
#[derive(Clone, Copy)]
pub struct Pass {
    pub max_file_bytes: u64,
    /// Hidden ones, or else visible ones.
    pub hidden: bool,
    /// Whether large ones that have just changed can wait.
    pub defer_large: bool,
}

/// Index pending files from id `start` on, until `stop`. Returns where to go on, if anywhere.
pub fn index_some(tree: &RwLock<Tree>, start: usize, pass: Pass, stop: &Stop) -> Option<usize> {
    let reading = tree.read();
    let pending = reading.catalog.pending.ones().skip_while(|&id| id < start);
    let pending = pending.filter(|&id| reading.catalog.visible[id] != pass.hidden);
    let mut batch: Vec<_> = pending.take(BATCH_FILES).collect();
    drop(reading);
    batch.reverse();
    let parts = parallel::run(
        batch,
        stop,
        || (SignatureBuilder::new(), None),
        |(builder, last), id, _| {
            *last = Some(id);
            let reading = tree.read();
            if !reading.catalog.pending[id] {
                return;
            }
            let (path, version) = (reading.file_path(id as u32), reading.catalog.files[id].version);
            drop(reading);
            // A search reads a file that cannot be indexed, and reports the error if it persists.
            match read(builder, &path, pass) {
                Err(error) if is_temporary(&error) => {}
                done => tree.write().catalog.commit(id as u32, version, done.ok().flatten()),
            }
        },
    );
    let last = parts.into_iter().filter_map(|(_, last)| last).max();
    last.map(|id| id + 1).or(stop.has_stopped().then_some(start))
}

/// Whether the file is to be tried again later.
fn is_temporary(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::Interrupted
        || matches!(errno(error), libc::EMFILE | libc::ENFILE)
}

fn read(builder: &mut SignatureBuilder, path: &[u8], pass: Pass) -> io::Result<Option<Reading>> {
    let now = now_ns();
    // On macOS, opening a placeholder can already download it.
    if cfg!(target_os = "macos") && is_placeholder(&metadata(as_path(path))?) {
        return Ok(None);
    }
    let (file, metadata) = open_file(as_path(path))?;
    let stamp = Stamp::of(&metadata);
    // Reading a cloud placeholder would download it.
    let is_costly = stamp.size() > pass.max_file_bytes || is_placeholder(&metadata);
    if is_costly || stamp.changed_ns > now + COARSE_SETTLE_NS {
        return Ok(None);
    }
    let quiet_ns = if pass.defer_large { stamp.size() as i64 * QUIET_NS_PER_BYTE } else { 0 };
    if !stamp.has_settled(now) || stamp.changed_ns > now - quiet_ns {
        return Err(io::ErrorKind::Interrupted.into());
    }
    Ok(builder.sign(file)?.map(|signed| (stamp, signed)))
}
