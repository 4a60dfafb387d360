//! Files with other hard links. A write through another name sends their directory no event, so
//! each needs a watch of its own, or else a stat before every search of it.

use parking_lot::RwLock;

use crate::fs::platform::{Stamp, below};
use crate::parallel::{self, Stop};
use crate::tree::Tree;

/// Stat those within the scopes that have no watch. True if any has changed.
pub fn check(tree: &RwLock<Tree>, scopes: &[Vec<u8>]) -> bool {
    let reading = tree.read();
    let is_inside = |id: &usize| {
        let dir = &reading.dir(reading.catalog.files[*id].dir).path;
        scopes.iter().any(|scope| below(scope, dir).is_some())
    };
    let files = reading.catalog.linked.ones().filter(is_inside).collect();
    drop(reading);
    restamp(tree, files)
}

/// The ids of some that have no watch, from `start` on, with their paths from the root.
pub fn unwatched(tree: &Tree, start: usize) -> impl Iterator<Item = (usize, Vec<u8>)> {
    let ids = tree.catalog.linked.ones().skip_while(move |&id| id < start);
    ids.filter_map(|id| Some((id, below(&tree.root, &tree.file_path(id as u32))?.to_vec())))
}

/// Stop checking these, after one last stat for a write that came before the watch.
pub fn set_watched(tree: &RwLock<Tree>, files: Vec<usize>) {
    restamp(tree, files.clone());
    let catalog = &mut tree.write().catalog;
    files.into_iter().for_each(|id| catalog.linked.remove(id));
}

fn restamp(tree: &RwLock<Tree>, files: Vec<usize>) -> bool {
    let reading = tree.read();
    let changed = parallel::filter_map(files, &Stop::never(), |id| {
        let stamp = Stamp::at(&reading.file_path(id as u32)).ok()?;
        (stamp != reading.catalog.files[id].stamp).then_some((id as u32, stamp))
    });
    drop(reading);
    for &(id, stamp) in &changed {
        tree.write().catalog.mark_changed(id, stamp);
    }
    !changed.is_empty()
}
