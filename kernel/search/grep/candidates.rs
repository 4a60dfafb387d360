//! The resident files of a selection that the index cannot rule out.

use fixedbitset::FixedBitSet;

use crate::index::plan::{EVERYTHING, Plan};
use crate::search::files::selection::{Folder, Place, Selection};
use crate::search::files::walk::{PendingWalk, Visitor};
use crate::tree::catalog::{Candidates, Parts};
use crate::tree::visibility::Visibility;
use crate::tree::{Entry, Tree};

pub struct Candidate {
    pub place: Place,
    pub parts: Option<Parts>,
    pub mtime_ns: i64,
    /// None if it is not indexed.
    pub is_binary: Option<bool>,
}

pub struct Picked {
    pub files: Vec<Candidate>,
    pub left: PendingWalk,
    pub used_index: bool,
}

/// `with_binary` adds every binary file, of which the index knows only the start.
/// If there are more than `most`, it gives up with one more than that.
pub fn pick_at_most(
    tree: Option<&Tree>,
    plan: &Plan,
    multiline: bool,
    with_binary: bool,
    selection: &Selection,
    most: usize,
) -> Picked {
    let resident = tree.map(|tree| (tree, tree.catalog.candidates(plan, multiline, with_binary)));
    let relevant_dirs =
        resident.as_ref().and_then(|(tree, candidates)| relevant_dirs(tree, selection, candidates));
    let mut picker = Picker { resident, relevant_dirs, files: Vec::new(), most };
    let left = selection.walk_resident(tree, &mut picker);
    let has_index = tree.is_some_and(|tree| !tree.catalog.indexed.is_clear());
    let used_index = left.used_tree && has_index && *plan != EVERYTHING;
    Picked { files: picker.files, left, used_index }
}

/// Picks the resident files that the index cannot rule out.
struct Picker<'t> {
    resident: Option<(&'t Tree, Candidates)>,
    /// The only directories with something to read below them, when that is known.
    relevant_dirs: Option<FixedBitSet>,
    files: Vec<Candidate>,
    most: usize,
}

impl<'t> Visitor<'t> for Picker<'t> {
    #[inline]
    fn wants(&self, entry: &Entry) -> bool {
        let id = entry.id as usize;
        match &self.resident {
            _ if self.files.len() > self.most => false,
            _ if entry.is_dir => {
                self.relevant_dirs.as_ref().is_none_or(|relevant_dirs| relevant_dirs[id])
            }
            Some((tree, candidates)) => candidates.files[id] || !tree.catalog.indexed[id],
            None => true,
        }
    }

    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], _: u32) {
        let Some((tree, candidates)) = self.resident.as_ref().filter(|_| !entry.is_dir) else {
            return;
        };
        self.files.push(Candidate {
            place: folder.place(name),
            parts: tree.catalog.parts(candidates, entry.id),
            mtime_ns: tree.catalog.files[entry.id as usize].stamp.mtime_ns,
            is_binary: tree.catalog.is_binary(entry.id),
        });
    }
}

/// None if most directories would have a candidate below them.
fn relevant_dirs(
    tree: &Tree,
    selection: &Selection,
    candidates: &Candidates,
) -> Option<FixedBitSet> {
    let reach = match &selection.filter {
        filter if filter.may_take_ignored() => Visibility::Ignored,
        filter if filter.widens() => Visibility::Hidden,
        _ => Visibility::Visible,
    };
    let tops =
        selection.scopes.iter().filter_map(|scope| tree.find_absolute(&scope.canonical_path));
    let reach = tops.map(|id| tree.dir(id).visibility).fold(reach, Visibility::max);
    let files = candidates.files.ones().map(|id| &tree.catalog.files[id]);
    let parent_dirs = files.filter(|file| file.visibility <= reach).map(|file| file.dir);
    // Ignored files are not indexed.
    let ignored = (reach == Visibility::Ignored).then(|| tree.dirs_with_ignored_files.ones());
    let ends = parent_dirs.chain(ignored.into_iter().flatten().map(|id| id as u32));
    let most = tree.dirs.len() / 2;
    let ends: Vec<_> = ends.take(most + 1).collect();
    let unlisted = tree.unlisted_among(Visibility::Visible..=reach);
    (ends.len() <= most).then(|| tree.with_ancestors(ends.into_iter().chain(unlisted)))
}
