//! Counting the files that the gate takes from a selection.

use parking_lot::RwLock;

use crate::fs::platform::split_name;
use crate::parallel::{self, Stop};
use crate::search::files::gate::{Gate, marked};
use crate::search::files::report::Report;
use crate::search::files::selection::{Folder, Selection};
use crate::search::files::walk::Visitor;
use crate::tree::{Entry, Tree};

/// Counts the denied files of a resident walk.
struct Counter<'a> {
    selection: &'a Selection,
    gate: &'a Gate,
    /// For each directory on the way down from the scope, whether it is denied.
    denied_dirs: Vec<bool>,
    path: Vec<u8>,
    count: usize,
}

impl<'t> Visitor<'t> for Counter<'_> {
    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], _: u32) {
        self.path.clear();
        for dir in [&self.selection.scopes[folder.scope].canonical_path[..], folder.rest] {
            self.path.extend_from_slice(dir);
            self.path = marked(std::mem::take(&mut self.path), true);
        }
        self.path.extend_from_slice(name);
        self.path = marked(std::mem::take(&mut self.path), entry.is_dir);
        let is_denied = self.denied_dirs.last() == Some(&true) || self.gate.names(&self.path);
        if entry.is_dir {
            self.denied_dirs.push(is_denied);
        } else {
            self.count += usize::from(is_denied);
        }
    }

    fn leave(&mut self) {
        self.denied_dirs.pop();
    }
}

/// How many files the gate takes from a selection that `walks_denied`. It opens none of them.
/// A link that it may not follow counts as one.
///
/// If the resident tree alone gave the count, its `names_clock` comes too.
pub fn count_denied(
    tree: Option<&RwLock<Tree>>,
    selection: &Selection,
    stop: &Stop,
) -> (usize, Option<u64>) {
    let Some(gate) = selection.gate.as_deref() else { return (0, None) };
    let mut resident =
        Counter { selection, gate, denied_dirs: Vec::new(), path: Vec::new(), count: 0 };
    let guard = tree.map(RwLock::read);
    let left = selection.walk_resident(guard.as_deref(), &mut resident);
    let clock = guard.map(|tree| tree.names_clock).filter(|_| left.dirs.is_empty());
    let live = parallel::run(left.dirs, stop, usize::default, |count, dir, more| {
        let (dirs, mut report) = (selection.gated_paths(dir.place.as_folder()), Report::default());
        let is_covered = dirs.iter().any(|dir| gate.covers(&marked(dir.clone(), true)));
        more.extend(selection.walk_live(&dir, &mut report, |place, _| {
            let name = split_name(&place.rest).1;
            let is_named = || dirs.iter().any(|dir| gate.denies_entry(dir, name, false));
            *count += usize::from(is_covered || is_named());
        }));
        *count += report.denied_links;
    });
    (resident.count + live.into_iter().sum::<usize>(), clock)
}
