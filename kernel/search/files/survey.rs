//! Counting a selection's files and their bytes.

use crate::fs::platform::Stamp;
use crate::parallel::Stop;
use crate::search::files::live::{LiveEntry, PendingWalk};
use crate::search::files::selection::{Folder, Selection};
use crate::tree::{Entry, Tree};

/// Those on the disk, without holding them. It gives up soon after `most` of them.
pub fn survey(selection: &Selection, most: usize, stop: &Stop) -> (u64, u64) {
    let add = |sums: &mut (u64, u64), file: LiveEntry, _: &mut _| {
        let size = Stamp::at(&selection.canonical_path(&file.place)).map_or(0, Stamp::size);
        *sums = (sums.0 + 1, sums.1 + size);
    };
    let walk = PendingWalk { most: Some(most), ..selection.walk_unlisted() };
    let (parts, _) = selection.finish_walk(walk, Vec::new(), stop, || (0, 0), add);
    parts.into_iter().fold((0, 0), |sums, part| (sums.0 + part.0, sums.1 + part.1))
}

/// Those that are indexed. As in ripgrep's statistics, a binary file has no bytes.
pub fn count_indexed(tree: &Tree, selection: &Selection) -> (u64, u64) {
    let (mut files, mut bytes) = (0, 0);
    selection.walk_resident(Some(tree), &mut |_: Folder, entry: &Entry, _: &[u8]| {
        if tree.catalog.indexed[entry.id as usize] {
            files += 1;
            bytes += u64::from(tree.catalog.text_bytes[entry.id as usize]);
        }
    });
    (files, bytes)
}
