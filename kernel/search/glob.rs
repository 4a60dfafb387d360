//! Listing the files of a selection in order.

use std::cmp::Ordering;

use parking_lot::RwLock;

use crate::fs::platform::{Stamp, as_path, metadata};
use crate::parallel::{self, Stop};
use crate::search::files::report::Report;
use crate::search::files::selection::{Folder, Order, Place, Selection};
use crate::search::files::walk::Visitor;
use crate::tree::{Entry, Tree};

#[derive(Clone, Copy, PartialEq)]
pub enum Sort {
    Oldest,
    Newest,
    Path,
}

pub struct Listed {
    pub path: Vec<u8>,
    pub mtime_ns: i64,
    order: Order,
}

#[derive(Default)]
pub struct GlobResult {
    pub files: Vec<Listed>,
    pub total: usize,
    pub report: Report,
    pub used_tree: bool,
    pub walked_live: bool,
}

impl Sort {
    fn by_time(self, a: i64, b: i64) -> Ordering {
        if self == Self::Newest { b.cmp(&a) } else { a.cmp(&b) }
    }

    fn compare(self, a: &Listed, b: &Listed) -> Ordering {
        match self {
            Self::Path => a.path.cmp(&b.path),
            _ => self.by_time(a.mtime_ns, b.mtime_ns).then_with(|| a.order.cmp(&b.order)),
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
struct GlobCollector<'t> {
    tree: Option<&'t Tree>,
    files: Vec<(i64, u32, Folder<'t>, &'t [u8])>,
    /// Their times can change with no event, and so are read afresh.
    linked: Vec<(Place, Order)>,
    /// A later file must be ahead of this time to be among the first.
    cut_off: Option<i64>,
    sort: Sort,
    most: usize,
    total: usize,
}

impl GlobCollector<'_> {
    fn trim(&mut self) {
        let sort = self.sort;
        let compare =
            |a: &(i64, u32, _, _), b: &(i64, u32, _, _)| sort.by_time(a.0, b.0).then(a.1.cmp(&b.1));
        if sort != Sort::Path && self.files.len() > self.most {
            keep_first(&mut self.files, self.most, compare);
            self.cut_off = self.files.iter().max_by(|a, b| compare(a, b)).map(|last| last.0);
        }
    }
}

impl<'t> Visitor<'t> for GlobCollector<'t> {
    #[inline]
    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], files_before: u32) {
        let Some(tree) = self.tree.filter(|_| !entry.is_dir) else { return };
        let stamp = tree.catalog.files[entry.id as usize].stamp;
        if stamp.is_linked() {
            return self.linked.push((folder.place(name), vec![files_before, u32::MAX]));
        }
        self.total += 1;
        if self.cut_off.is_some_and(|last| self.sort.by_time(stamp.mtime_ns, last).is_ge()) {
            return;
        }
        self.files.push((stamp.mtime_ns, files_before, folder, name));
        if self.files.len() > self.most.saturating_mul(2).max(256) {
            self.trim();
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
) -> GlobResult {
    let guard = tree.map(RwLock::read);
    let mut resident = GlobCollector {
        tree: guard.as_deref(),
        files: Vec::new(),
        linked: Vec::new(),
        cut_off: None,
        sort,
        most,
        total: 0,
    };
    let mut left = selection.walk_resident(guard.as_deref(), &mut resident);
    left.files.append(&mut resident.linked);
    resident.trim();
    let files = resident.files.into_iter().map(|(mtime_ns, files_before, folder, name)| Listed {
        path: selection.display_path(&folder.place(name)),
        mtime_ns,
        order: vec![files_before, u32::MAX],
    });
    let mut found =
        GlobResult { files: files.collect(), total: resident.total, ..GlobResult::default() };
    drop(guard);

    let add = |found: &mut GlobResult, place: Place, order: Order| match metadata(as_path(
        &selection.canonical_path(&place),
    )) {
        Ok(metadata) => {
            let mtime_ns = Stamp::of(&metadata).mtime_ns;
            found.files.push(Listed { path: selection.display_path(&place), mtime_ns, order });
            found.total += 1;
        }
        Err(error) => found.report.note_unread(selection, &place, &error),
    };
    left.files.into_iter().for_each(|(place, order)| add(&mut found, place, order));
    found.walked_live = !left.dirs.is_empty();
    let parts = parallel::run(left.dirs, stop, GlobResult::default, |part, dir, more| {
        let mut report = Report::default();
        more.extend(selection.walk_live(&dir, &mut report, |place, order| add(part, place, order)));
        part.report.merge(report);
        if part.files.len() > most.saturating_mul(2) {
            keep_first(&mut part.files, most, |a, b| sort.compare(a, b));
        }
    });
    for part in parts {
        found.files.extend(part.files);
        found.report.merge(part.report);
        found.total += part.total;
    }
    found.report.check_walked(selection, stop);
    keep_first(&mut found.files, most, |a, b| sort.compare(a, b));
    found.files.sort_unstable_by(|a, b| sort.compare(a, b));
    GlobResult { used_tree: left.used_tree, ..found }
}
