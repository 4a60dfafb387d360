//! Listing the files of a selection in order.

use parking_lot::RwLock;

use crate::fs::platform::Stamp;
use crate::parallel::Stop;
use crate::search::files::live::LiveEntry;
use crate::search::files::report::Report;
use crate::search::files::selection::{Folder, Order, Place, Selection};
use crate::search::files::walk::Visitor;
use crate::search::first::First;
use crate::tree::{Entry, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Oldest,
    Newest,
    Path,
}

impl Sort {
    /// The lowest comes first.
    fn time_of(self, stamp: &Stamp) -> i64 {
        if self == Self::Newest { !stamp.mtime_ns } else { stamp.mtime_ns }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Listed {
    /// Its time and its place in the walk. None if the paths decide.
    rank: Option<(i64, Order)>,
    pub path: Vec<u8>,
    pub stamp: Stamp,
}

/// Holds resident files without building their paths, since most are only counted.
struct GlobCollector<'t> {
    tree: Option<&'t Tree>,
    sort: Sort,
    files: First<(i64, u32, Folder<'t>, &'t [u8], &'t Stamp)>,
    /// Their times can change with no event, and so are read afresh.
    linked: Vec<LiveEntry>,
}

impl<'t> Visitor<'t> for GlobCollector<'t> {
    #[inline]
    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], files_before: u32) {
        let Some(tree) = self.tree.filter(|_| !entry.is_dir) else { return };
        let stamp = &tree.catalog.files[entry.id as usize].stamp;
        if stamp.is_linked() {
            let (place, order) = (folder.place(name), vec![files_before, u32::MAX]);
            return self.linked.push(LiveEntry { place, order, is_dir: false });
        }
        let time = self.sort.time_of(stamp);
        self.files.offer(|last| time < last.0, || (time, files_before, folder, name, stamp));
    }
}

/// How many files there are, and the first `most` of them.
pub fn glob(
    tree: Option<&RwLock<Tree>>,
    selection: &Selection,
    sort: Sort,
    most: usize,
    stop: &Stop,
) -> ((usize, Vec<Listed>), Report) {
    let listed = |place: &Place, stamp: Stamp, order: Order| {
        let rank = (sort != Sort::Path).then(|| (sort.time_of(&stamp), order));
        Listed { rank, path: selection.display_path(place), stamp }
    };
    let (guard, mut first) = (tree.map(RwLock::read), First::new(most));
    let files = First::new(if sort == Sort::Path { usize::MAX } else { most });
    let mut resident = GlobCollector { tree: guard.as_deref(), sort, files, linked: Vec::new() };
    let left = selection.walk_resident(guard.as_deref(), &mut resident);
    let GlobCollector { files, linked, .. } = resident;
    first.merge(files, |(_, files_before, folder, name, stamp)| {
        listed(&folder.place(name), *stamp, vec![files_before, u32::MAX])
    });
    drop(guard);

    let add = |part: &mut First<_>, file: LiveEntry, report: &mut Report| match Stamp::at(
        &selection.canonical_path(&file.place),
    ) {
        Ok(stamp) => part.offer(|_| true, || listed(&file.place, stamp, file.order)),
        Err(error) => report.note_unread(selection, &file.place, &error),
    };
    let (parts, report) = selection.finish_walk(left, linked, stop, || First::new(most), add);
    parts.into_iter().for_each(|part| first.merge(part, |file| file));
    ((first.total, first.into_sorted()), report)
}
