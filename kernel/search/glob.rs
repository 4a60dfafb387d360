//! Listing the files of a selection in order.

use std::cmp::Ordering;

use parking_lot::RwLock;

use crate::fs::platform::Stamp;
use crate::parallel::Stop;
use crate::search::files::live::LiveEntry;
use crate::search::files::report::Report;
use crate::search::files::selection::{Folder, Order, Selection};
use crate::search::files::walk::Visitor;
use crate::tree::{Entry, Tree};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Sort {
    #[default]
    Oldest,
    Newest,
    Path,
}

pub struct Listed {
    pub path: Vec<u8>,
    pub stamp: Stamp,
    order: Order,
}

impl Sort {
    fn by_time(self, a: Stamp, b: Stamp) -> Ordering {
        let order = a.mtime_ns.cmp(&b.mtime_ns);
        if self == Self::Newest { order.reverse() } else { order }
    }

    fn compare(self, a: &Listed, b: &Listed) -> Ordering {
        match self {
            Self::Path => a.path.cmp(&b.path),
            _ => self.by_time(a.stamp, b.stamp).then_with(|| a.order.cmp(&b.order)),
        }
    }
}

/// Keep the first `most`, in no order.
pub fn keep_first<T>(items: &mut Vec<T>, most: usize, compare: impl FnMut(&T, &T) -> Ordering) {
    if items.len() > most {
        items.select_nth_unstable_by(most, compare);
        items.truncate(most);
    }
}

/// Holds resident files without building their paths, since most are only counted.
#[derive(Default)]
struct GlobCollector<'t> {
    tree: Option<&'t Tree>,
    files: Vec<(&'t Stamp, u32, Folder<'t>, &'t [u8])>,
    /// Their times can change with no event, and so are read afresh.
    linked: Vec<LiveEntry>,
    /// A later file must be ahead of this one to be among the first.
    cut_off: Option<Stamp>,
    sort: Sort,
    most: usize,
    total: usize,
}

impl GlobCollector<'_> {
    fn trim(&mut self) {
        if self.sort != Sort::Path && self.files.len() > self.most {
            let sort = self.sort;
            let (.., first_out, _) = (self.files).select_nth_unstable_by(self.most, |a, b| {
                sort.by_time(*a.0, *b.0).then(a.1.cmp(&b.1))
            });
            self.cut_off = Some(*first_out.0);
            self.files.truncate(self.most);
        }
    }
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
        self.total += 1;
        if self.cut_off.is_none_or(|last| self.sort.by_time(*stamp, last).is_lt()) {
            self.files.push((stamp, files_before, folder, name));
            if self.files.len() > self.most.saturating_mul(2).max(256) {
                self.trim();
            }
        }
    }
}

/// The first `most` files, and how many there are.
pub fn glob(
    tree: Option<&RwLock<Tree>>,
    selection: &Selection,
    sort: Sort,
    most: usize,
    stop: &Stop,
) -> ((Vec<Listed>, usize), Report) {
    let guard = tree.map(RwLock::read);
    let mut resident = GlobCollector { tree: guard.as_deref(), sort, most, ..Default::default() };
    let left = selection.walk_resident(guard.as_deref(), &mut resident);
    resident.trim();
    let GlobCollector { files, linked, mut total, .. } = resident;
    let listed = |(&stamp, files_before, folder, name): (_, _, Folder, _)| {
        let path = selection.display_path(&folder.place(name));
        Listed { path, stamp, order: vec![files_before, u32::MAX] }
    };
    let mut files: Vec<_> = files.into_iter().map(listed).collect();
    drop(guard);

    let compare = |a: &Listed, b: &Listed| sort.compare(a, b);
    let add = |(files, total): &mut (Vec<_>, usize), file: LiveEntry, report: &mut Report| {
        let LiveEntry { place, order, .. } = file;
        match Stamp::at(&selection.canonical_path(&place)) {
            Ok(stamp) => files.push(Listed { path: selection.display_path(&place), stamp, order }),
            Err(error) => return report.note_unread(selection, &place, &error),
        }
        *total += 1;
        if files.len() > most.saturating_mul(2) {
            keep_first(files, most, compare);
        }
    };
    let (parts, report) = selection.finish_walk(left, linked, stop, Default::default, add);
    for (more, count) in parts {
        files.extend(more);
        total += count;
    }
    keep_first(&mut files, most, compare);
    files.sort_unstable_by(compare);
    ((files, total), report)
}
