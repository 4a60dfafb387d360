//! The resident files of a selection that the index cannot rule out.

use std::collections::HashMap;

use fixedbitset::FixedBitSet;

use crate::fs::platform::{Stamp, as_path, below};
use crate::index::plan::EVERYTHING;
use crate::index::signature::Block;
use crate::search::files::gate::real_path;
use crate::search::files::live::{LiveEntry, PendingWalk};
use crate::search::files::selection::{Folder, Place, Selection};
use crate::search::files::walk::Visitor;
use crate::search::grep::lines::Line;
use crate::search::pattern::Pattern;
use crate::tree::catalog::Candidates;
use crate::tree::visibility::Visibility;
use crate::tree::{Contents, Entry, Tree};

/// The tree is locked while they are walked, and links can multiply them without end.
const MAX_LINKED_DIRECTORIES: usize = 2000;

/// A file that matches or, until it has been read, that may.
#[derive(Clone, Default)]
pub struct Hit {
    pub place: Place,
    /// Of the version that the fields below are about.
    pub stamp: Stamp,
    /// None if it must be read whole. There are none if the index rules it out.
    pub parts: Option<Vec<Block>>,
    pub has_bom: bool,
    /// None unless it is in the index.
    pub is_binary: Option<bool>,
    pub count: u64,
    /// Its first matching lines, if there was room to hold them.
    pub lines: Vec<Line>,
}

impl From<LiveEntry> for Hit {
    fn from(entry: LiveEntry) -> Self {
        Self { place: entry.place, ..Self::default() }
    }
}

/// The resident files to read, and the rest of the walk. It gives up once they are over `most`.
pub fn pick(
    tree: Option<&Tree>,
    pattern: &Pattern,
    selection: &Selection,
    most: usize,
) -> (Vec<Hit>, PendingWalk) {
    let (plan, options) = (pattern.plan(), &pattern.options);
    if options.max_count == Some(0) {
        return Default::default();
    }
    let Some(tree) = tree else { return (Vec::new(), selection.walk_unlisted()) };
    let candidates = tree.catalog.candidates(plan, options.multiline, options.text);
    let takes_all = options.wants_unmatched();
    let relevant_dirs = relevant_dirs(tree, selection, &candidates).filter(|_| !takes_all);
    let hits = Vec::with_capacity(if relevant_dirs.is_some() {
        0
    } else {
        candidates.files.count_ones(..)
    });
    let mut picker = Picker { tree, candidates, takes_all, relevant_dirs, hits, most };
    let mut left = selection.walk_resident(Some(tree), &mut picker);
    left.report.used_tree &= !tree.catalog.indexed.is_clear() && *plan != EVERYTHING;
    if selection.follow && left.report.used_tree {
        picker.pick_behind_links(selection, &mut left);
    }
    if !selection.misses.is_empty() {
        picker.hits.retain(|hit| !selection.misses.contains(&selection.display_path(&hit.place)));
    }
    (picker.hits, left)
}

struct Picker<'t> {
    tree: &'t Tree,
    candidates: Candidates,
    /// The text files that the index rules out are wanted too.
    takes_all: bool,
    /// The only directories with something to read below them, when that is known.
    relevant_dirs: Option<FixedBitSet>,
    hits: Vec<Hit>,
    most: usize,
}

impl<'t> Picker<'t> {
    /// Use the index for the directories of a walk that are resident under another name. They are
    /// still listed from disk, since the rules and the globs see the link's name.
    fn pick_behind_links(&mut self, selection: &Selection, left: &mut PendingWalk) {
        let mut dirs = std::mem::take(&mut left.dirs);
        left.report.walked_live = !dirs.is_empty();
        for _ in 0..MAX_LINKED_DIRECTORIES {
            let Some(dir) = dirs.pop() else { break };
            let Some(contents) = resident(self.tree, selection, &dir.place) else {
                left.dirs.push(dir);
                continue;
            };
            let known: HashMap<_, _> = contents.named_entries().filter(|it| !it.1.is_dir).collect();
            let (below, entries) = selection.walk_live(&dir, &mut left.report);
            dirs.extend(below);
            for file in entries.into_iter().filter(|entry| !entry.is_dir) {
                match known.get(file.place.split().1) {
                    Some(entry) if self.wants(entry) => self.add(file.place, entry.id),
                    Some(_) => {}
                    None => left.files.push(file),
                }
            }
        }
        left.dirs.extend(dirs);
    }

    fn add(&mut self, place: Place, id: u32) {
        let catalog = &self.tree.catalog;
        let parts =
            if self.may_match(id) { catalog.parts(&self.candidates, id) } else { Some(vec![]) };
        let (stamp, has_bom, is_binary) =
            (catalog.stamp(id), catalog.has_bom(id), catalog.is_binary(id));
        self.hits.push(Hit { place, stamp, parts, has_bom, is_binary, ..Hit::default() });
    }

    #[inline]
    fn may_match(&self, file: u32) -> bool {
        self.candidates.files[file as usize] || !self.tree.catalog.indexed[file as usize]
    }
}

impl<'t> Visitor<'t> for Picker<'t> {
    #[inline]
    fn wants(&self, &Entry { id, is_dir, .. }: &Entry) -> bool {
        let is_text = || self.tree.catalog.is_binary(id) == Some(false);
        match is_dir {
            _ if self.hits.len() > self.most => false,
            true => self.relevant_dirs.as_ref().is_none_or(|dirs| dirs[id as usize]),
            false => self.may_match(id) || self.takes_all && is_text(),
        }
    }

    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], _: u32) {
        if !entry.is_dir {
            self.add(folder.place(name), entry.id);
        }
    }
}

/// Only within the scopes is the tree known to be up to date.
fn resident<'t>(tree: &'t Tree, selection: &Selection, dir: &Place) -> Option<&'t Contents> {
    let real = real_path(as_path(&selection.canonical_path(dir)))?;
    let tops = selection.scopes.iter().map(|scope| &scope.canonical_path);
    tops.filter(|top| below(&tree.root, top).is_some()).find_map(|top| below(top, &real))?;
    tree.dir(tree.find_absolute(&real)?).contents.as_ref()
}

/// None if most directories would have a candidate below them.
fn relevant_dirs(
    tree: &Tree,
    selection: &Selection,
    candidates: &Candidates,
) -> Option<FixedBitSet> {
    let (catalog, most) = (&tree.catalog, tree.dirs.len() / 2);
    let tops =
        selection.scopes.iter().filter_map(|scope| tree.find_absolute(&scope.canonical_path));
    let reach = tops.map(|id| tree.dir(id).visibility).fold(selection.filter.reach(), Ord::max);
    let files = candidates.files.ones().filter(|&id| catalog.visibility(id as u32) <= reach);
    // Ignored files are not indexed.
    let ignored = tree.dirs_with_ignored_files.ones().take_while(|_| reach == Visibility::Ignored);
    let ends = files.map(|id| catalog.files[id].dir).chain(ignored.map(|id| id as u32));
    let ends: Vec<_> = ends.take(most + 1).collect();
    let unlisted = tree.unlisted_among(Visibility::Visible..=reach);
    (ends.len() <= most).then(|| tree.with_ancestors(ends.into_iter().chain(unlisted)))
}
