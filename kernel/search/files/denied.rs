//! Counting the files that the gate takes from a selection.

use parking_lot::RwLock;

use crate::parallel::Stop;
use crate::search::files::gate::{Gate, marked};
use crate::search::files::live::LiveEntry;
use crate::search::files::selection::{Folder, Place, Selection};
use crate::tree::{Entry, Tree};

#[derive(Default)]
struct Counter {
    /// The last file's directory, its paths for the gate, and whether the whole of it is denied.
    folder: Option<(Place, Vec<Vec<u8>>, bool)>,
    count: usize,
}

impl Counter {
    fn add(&mut self, selection: &Selection, gate: &Gate, folder: Folder, name: &[u8]) {
        self.folder.take_if(|(last, ..)| last.as_folder() != folder);
        let (_, dirs, is_covered) = self.folder.get_or_insert_with(|| {
            let dirs = selection.gated_paths(folder);
            let is_covered = dirs.iter().any(|dir| gate.covers(&marked(dir.clone(), true)));
            (folder.place(b""), dirs, is_covered)
        });
        let is_named = || dirs.iter().any(|dir| gate.denies_entry(dir, name, false));
        self.count += usize::from(*is_covered || is_named());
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
    let (mut resident, guard) = (Counter::default(), tree.map(RwLock::read));
    let mut add =
        |folder: Folder, _: &Entry, name: &[u8]| resident.add(selection, gate, folder, name);
    let mut left = selection.walk_resident(guard.as_deref(), &mut add);
    let clock = guard.map(|tree| tree.names_clock).filter(|_| left.dirs.is_empty());
    left.files.clear();
    let add = |counter: &mut Counter, file: LiveEntry, _: &mut _| {
        let (folder, name) = file.place.split();
        counter.add(selection, gate, folder, name);
    };
    let (live, report) = selection.finish_walk(left, Vec::new(), stop, Counter::default, add);
    let live: usize = live.iter().map(|counter| counter.count).sum();
    (resident.count + live + report.denied_links, clock)
}
