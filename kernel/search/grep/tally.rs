//! Counting what the index holds of a selection, for ripgrep's statistics.

use crate::search::files::selection::{Folder, Selection};
use crate::search::files::walk::Visitor;
use crate::tree::catalog::Catalog;
use crate::tree::{Entry, Tree};

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub files: u64,
    /// As ripgrep counts them: none for a binary file.
    pub bytes: u64,
}

struct Counter<'t> {
    catalog: &'t Catalog,
    tally: Tally,
}

impl<'t> Visitor<'t> for Counter<'t> {
    #[inline]
    fn visit(&mut self, _: Folder<'t>, entry: &Entry, _: &'t [u8], _: u32) {
        if !entry.is_dir && self.catalog.indexed[entry.id as usize] {
            self.tally.files += 1;
            self.tally.bytes += u64::from(self.catalog.text_bytes[entry.id as usize]);
        }
    }
}

/// The indexed files of a selection. Its other files are candidates of every search.
pub fn count_indexed(tree: &Tree, selection: &Selection) -> Tally {
    let mut counter = Counter { catalog: &tree.catalog, tally: Tally::default() };
    selection.walk_resident(Some(tree), &mut counter);
    counter.tally
}
