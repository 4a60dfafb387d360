//! What the index and the paths tell of the terms in each resident file, before any is read.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::index::ones;
use crate::search::files::live::PendingWalk;
use crate::search::files::selection::{Folder, Place, Selection};
use crate::search::terms::matcher::{Term, TermMatcher, TermSet};
use crate::tree::catalog::{Candidates, Catalog};
use crate::tree::{Entry, Tree};

/// A file up to this size has one block in the index.
const ONE_BLOCK_BYTES: u32 = 40 * 1024;

/// An indexed file that may have a term.
pub struct TermCandidate {
    folder: u32,
    name: Range<u32>,
    pub bytes: u32,
    pub in_path: TermSet,
    /// The terms that the index does not rule out: in the file, and in its block with the most.
    pub admitted: TermSet,
    pub together: TermSet,
}

/// Most of a tree can be a candidate, so the paths share their storage.
#[derive(Default)]
pub struct TermCandidates {
    folders: Vec<Place>,
    names: Vec<u8>,
    pub files: Vec<TermCandidate>,
    pub unindexed: Vec<Place>,
    /// Of all the indexed text files that were selected.
    pub text_files: u64,
    pub text_bytes: u64,
}

impl TermCandidates {
    pub fn place(&self, file: &TermCandidate) -> Place {
        let name = &self.names[file.name.start as usize..file.name.end as usize];
        self.folders[file.folder as usize].as_folder().place(name)
    }
}

pub fn pick(
    tree: &Tree,
    selection: &Selection,
    terms: &[Term],
    matcher: &TermMatcher,
) -> (TermCandidates, PendingWalk) {
    let catalog = &tree.catalog;
    let by_term: Vec<_> =
        terms.iter().map(|it| catalog.candidates(&it.plan(), false, false)).collect();
    // `in_folder` has the terms in the path of the last of `picked.folders`.
    let (mut picked, mut in_folder) = (TermCandidates::default(), 0);
    let mut visit = |folder: Folder, &Entry { id, .. }: &Entry, name: &[u8]| {
        match catalog.is_binary(id) {
            None => return picked.unindexed.push(folder.place(name)),
            Some(true) => return,
            Some(false) => {}
        }
        let bytes = catalog.text_bytes[id as usize];
        picked.text_files += 1;
        picked.text_bytes += u64::from(bytes);
        if picked.folders.last().is_none_or(|last| last.as_folder() != folder) {
            picked.folders.push(folder.place(b""));
            in_folder = matcher.terms_in(folder.rest);
        }
        let in_path = in_folder | matcher.terms_in(name);
        let admits =
            |(term, it): (usize, &Candidates)| TermSet::from(it.files[id as usize]) << term;
        let admitted: TermSet = by_term.iter().enumerate().map(admits).sum();
        if admitted | in_path == 0 {
            return;
        }
        let together = match bytes > ONE_BLOCK_BYTES {
            true => most_in_one_block(catalog, &by_term, id, admitted),
            false => admitted,
        };
        let start = picked.names.len() as u32;
        picked.names.extend(name);
        let (folder, name) = (picked.folders.len() as u32 - 1, start..picked.names.len() as u32);
        picked.files.push(TermCandidate { folder, name, bytes, in_path, admitted, together });
    };
    let left = selection.walk_resident(Some(tree), &mut visit);
    (picked, left)
}

fn most_in_one_block(
    catalog: &Catalog,
    by_term: &[Candidates],
    id: u32,
    terms: TermSet,
) -> TermSet {
    let (mut by_block, mut anywhere) = (BTreeMap::<_, TermSet>::new(), 0);
    for term in ones(terms) {
        let parts = catalog.parts(&by_term[term], id);
        // The index knows nothing of a term that is too short, so any block may have it.
        anywhere |= TermSet::from(parts.is_none()) << term;
        for block in parts.unwrap_or_default() {
            *by_block.entry(block.offset).or_default() |= 1 << term;
        }
    }
    by_block.into_values().max_by_key(|terms| terms.count_ones()).unwrap_or(0) | anywhere
}
