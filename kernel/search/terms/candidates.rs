//! What the index and the paths tell of the terms in each resident file, before any is read.

use std::ops::Range;

use crate::search::files::selection::{Folder, Place};
use crate::search::files::walk::Visitor;
use crate::search::terms::matcher::{TermMatcher, TermSet, members};
use crate::tree::catalog::Candidates;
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

pub struct TermPicker<'t> {
    tree: Option<&'t Tree>,
    matcher: &'t TermMatcher,
    by_term: Vec<Candidates>,
    /// The terms in the path of the last of `picked.folders`.
    in_folder: TermSet,
    pub picked: TermCandidates,
}

impl<'t> TermPicker<'t> {
    pub fn new(tree: Option<&'t Tree>, matcher: &'t TermMatcher, by_term: Vec<Candidates>) -> Self {
        Self { tree, matcher, by_term, in_folder: 0, picked: TermCandidates::default() }
    }

    fn most_in_one_block(&self, tree: &Tree, id: u32, admitted: TermSet) -> TermSet {
        let mut found = Vec::new();
        for term in members(admitted) {
            match tree.catalog.parts(&self.by_term[term], id) {
                Some(parts) => found.extend(parts.blocks.iter().map(|it| (it.offset, 1 << term))),
                // The index knows nothing of a term that is too short, so any block may have it.
                None => found.push((u32::MAX, 1 << term)),
            }
        }
        found.sort_unstable();
        let union = |block: &[(u32, TermSet)]| block.iter().fold(0, |all, (_, term)| all | term);
        let (known, anywhere) = found.split_at(found.partition_point(|it| it.0 < u32::MAX));
        let blocks = known.chunk_by(|a, b| a.0 == b.0).map(union);
        blocks.max_by_key(|terms| terms.count_ones()).unwrap_or(0) | union(anywhere)
    }
}

impl<'t> Visitor<'t> for TermPicker<'t> {
    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], _: u32) {
        let Some(tree) = self.tree.filter(|_| !entry.is_dir) else { return };
        match tree.catalog.is_binary(entry.id) {
            None => return self.picked.unindexed.push(folder.place(name)),
            Some(true) => return,
            Some(false) => {}
        }
        let bytes = tree.catalog.text_bytes[entry.id as usize];
        self.picked.text_files += 1;
        self.picked.text_bytes += u64::from(bytes);
        let last = self.picked.folders.last();
        if last.is_none_or(|last| (last.scope, &last.rest[..]) != (folder.scope, folder.rest)) {
            self.picked.folders.push(folder.place(b""));
            self.in_folder = self.matcher.terms_in(folder.rest);
        }
        let in_path = self.in_folder | self.matcher.terms_in(name);
        let admits = |(term, it): (usize, &Candidates)| {
            TermSet::from(it.files.contains(entry.id as usize)) << term
        };
        let admitted: TermSet = self.by_term.iter().enumerate().map(admits).sum();
        if admitted | in_path == 0 {
            return;
        }
        let together = match bytes > ONE_BLOCK_BYTES {
            true => self.most_in_one_block(tree, entry.id, admitted),
            false => admitted,
        };
        let TermCandidates { folders, names, files, .. } = &mut self.picked;
        let start = names.len() as u32;
        names.extend(name);
        let (folder, name) = (folders.len() as u32 - 1, start..names.len() as u32);
        files.push(TermCandidate { folder, name, bytes, in_path, admitted, together });
    }
}
