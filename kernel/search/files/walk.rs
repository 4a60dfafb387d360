//! Walking a search's scopes through the resident tree. What is not listed is left to `live`.

use std::cell::LazyCell;

use fixedbitset::FixedBitSet;

use crate::search::files::cwd_ignores::CwdRelativeIgnores;
use crate::search::files::live::{LiveEntry, PendingWalk};
use crate::search::files::selection::{Folder, Place, Selection};
use crate::tree::visibility::Visibility;
use crate::tree::{Dir, Entry, Tree};

pub trait Visitor<'t> {
    /// A cheap test that comes before the filter.
    fn wants(&self, _entry: &Entry) -> bool {
        true
    }

    /// An entry that the filter admits. `files_before` counts such files over the whole walk.
    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], files_before: u32);

    /// The walk is done with the directory that it visited last.
    fn leave(&mut self) {}
}

/// A function is a visitor of the files alone.
impl<'t, F: FnMut(Folder<'t>, &Entry, &'t [u8])> Visitor<'t> for F {
    #[inline]
    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], _: u32) {
        if !entry.is_dir {
            self(folder, entry, name);
        }
    }
}

impl Selection {
    /// With no tree, all is left to do.
    pub fn walk_unlisted(&self) -> PendingWalk {
        self.walk_resident(None, &mut |_: Folder, _: &Entry, _: &[u8]| {})
    }

    pub fn walk_resident<'t>(
        &self,
        tree: Option<&'t Tree>,
        visitor: &mut impl Visitor<'t>,
    ) -> PendingWalk {
        let mut left = PendingWalk::default();
        let mut relevant_dirs = None;
        for (index, scope) in self.scopes.iter().enumerate() {
            let place = Place { scope: index, rest: Vec::new() };
            let resident =
                tree.and_then(|tree| Some((tree, tree.find_absolute(&scope.canonical_path)?)));
            if !scope.is_dir {
                left.files.push(LiveEntry { place, order: left.next_order(), is_dir: false });
            } else if let Some((tree, id)) = resident {
                let top = tree.dir(id);
                // A deeper scope is walked in less time than the whole tree's suffixes are tested.
                if relevant_dirs.is_none() && !top.path.contains(&b'/') {
                    relevant_dirs = self.relevant_dirs(tree);
                }
                let cwd_ignores = CwdRelativeIgnores::new(self, scope, tree, top);
                let parent_dirs = || tree.with_ancestors(tree.dirs_with_links.iter().copied());
                let walk = Walk {
                    selection: self,
                    tree,
                    scope: index,
                    top,
                    relevant_dirs: relevant_dirs.as_ref(),
                    dirs_above_links: self.follow.then(parent_dirs),
                };
                walk.descend(id, cwd_ignores.as_ref(), visitor, &mut left);
            } else {
                left.add_dir(place, None, false);
            }
        }
        left
    }

    /// The only directories with a name below them that fits the globs, if that is worth knowing.
    fn relevant_dirs(&self, tree: &Tree) -> Option<FixedBitSet> {
        // Directories that the globs fix prune better.
        let names = self.filter.names.as_ref().filter(|names| !names.fixes_directories())?;
        let fitting = (0..).zip(&tree.suffixes).filter(|(_, files)| names.may_match_among(files));
        let parent_dirs: Vec<_> = fitting.map(|(id, _)| id).collect();
        let unknown = tree.unlisted_among(Visibility::Visible..=Visibility::Ignored);
        let existing = parent_dirs.iter().copied().filter(|&id| tree.dirs.contains(id as usize));
        (parent_dirs.len() <= tree.dirs.len() / 2)
            .then(|| tree.with_ancestors(existing.chain(unknown)))
    }
}

/// The walk of one scope.
struct Walk<'a, 't> {
    selection: &'a Selection,
    tree: &'t Tree,
    scope: usize,
    top: &'t Dir,
    relevant_dirs: Option<&'a FixedBitSet>,
    /// Set if links are followed. The tree knows nothing of what lies behind them.
    dirs_above_links: Option<FixedBitSet>,
}

impl<'t> Walk<'_, 't> {
    fn folder(&self, dir: &'t Dir) -> Folder<'t> {
        // By length alone, so that the path is not fetched from memory.
        let rest = dir.path.get(self.top.path.len() + usize::from(!self.top.path.is_empty())..);
        Folder { scope: self.scope, rest: rest.unwrap_or_default() }
    }

    /// With `cwd_ignores`, the stored verdicts may be wrong here or below.
    fn descend(
        &self,
        id: u32,
        cwd_ignores: Option<&CwdRelativeIgnores>,
        visitor: &mut impl Visitor<'t>,
        left: &mut PendingWalk,
    ) {
        let Self { selection, tree, .. } = *self;
        let (dir, filter) = (tree.dir(id), &selection.filter);
        let folder = self.folder(dir);
        if selection.can_skip_dir(folder) {
            return;
        }
        let Some(contents) = &dir.contents else {
            return left.add_dir(folder.place(b""), Some(tree.inherited_rules(id).clone()), false);
        };
        left.report.used_tree = true;
        if selection.follow && tree.dirs_with_links.contains(&id) {
            left.add_dir(folder.place(b""), Some(contents.rules.clone()), true);
        }
        let mut memo = None;
        let gated = LazyCell::new(|| selection.gated_paths(folder));
        for entry in &contents.entries {
            let mut cwd_ignores_below = None;
            if entry.is_dir {
                cwd_ignores_below = cwd_ignores.filter(|cwd_ignores| {
                    let child = tree.dir(entry.id);
                    child.visibility != Visibility::Visible
                        || cwd_ignores.matters_in(selection, self.folder(child), child)
                });
                let index = entry.id as usize;
                let is_wanted = self.relevant_dirs.is_none_or(|relevant_dirs| relevant_dirs[index])
                    && (cwd_ignores_below.is_some() || visitor.wants(entry));
                if !is_wanted && !self.dirs_above_links.as_ref().is_some_and(|ways| ways[index]) {
                    continue;
                }
            } else if !filter.may_admit_file(entry.fingerprint) || !visitor.wants(entry) {
                continue;
            }
            let name = contents.name(entry);
            let verdict = || match cwd_ignores {
                None => entry.verdict,
                Some(_) => selection.verdict(&contents.rules, folder, name, entry.is_dir),
            };
            let ripgrep_path = || selection.ripgrep_path(folder, name);
            if filter.admits(name, entry.is_dir, entry.is_hidden, &mut memo, ripgrep_path, verdict)
                && !(selection.gate.is_some() && selection.is_denied(&gated, name, entry.is_dir))
            {
                visitor.visit(folder, entry, name, left.files_visited);
                if entry.is_dir {
                    self.descend(entry.id, cwd_ignores_below, visitor, left);
                    visitor.leave();
                } else {
                    left.files_visited += 1;
                }
            }
        }
    }
}
