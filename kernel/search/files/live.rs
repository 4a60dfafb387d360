//! Walking the directories that are not resident, and the links of those that are.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use crate::fs::listing::{Item, Listing};
use crate::fs::platform::{
    Stamp, as_bytes, as_path, below, errno, is_gone, is_hidden, join, metadata,
};
use crate::fs::rules::{Layer, Rules};
use crate::parallel::{self, Stop};
use crate::search::files::report::Report;
use crate::search::files::selection::{Order, Place, Selection};

/// A directory that is yet to be walked live.
#[derive(Default)]
pub struct LiveDir {
    pub place: Place,
    order: Order,
    /// Those that reach it from above, or None if they are yet to be read.
    rules: Option<Rules>,
    /// It is resident, but for its links. The rules are then those in force inside it.
    only_links: bool,
}

/// An entry that the resident tree does not answer for.
pub struct LiveEntry {
    pub place: Place,
    pub order: Order,
    pub is_dir: bool,
}

/// What a walk of the resident tree leaves to do.
#[derive(Default)]
pub struct PendingWalk {
    pub dirs: Vec<LiveDir>,
    /// Scopes that are files. No rule or glob applies to them.
    pub files: Vec<LiveEntry>,
    pub report: Report,
    pub files_visited: u32,
    /// The work is to get the directories too.
    pub wants_dirs: bool,
    /// No more is listed once there have been more jobs than this.
    pub most: Option<usize>,
}

impl PendingWalk {
    /// Before the next resident file, whose order is `[files_before, u32::MAX]`.
    pub fn next_order(&self) -> Order {
        vec![self.files_visited, (self.dirs.len() + self.files.len()) as u32]
    }

    pub fn add_dir(&mut self, place: Place, rules: Option<Rules>, only_links: bool) {
        self.dirs.push(LiveDir { place, order: self.next_order(), rules, only_links });
    }
}

enum Job<F> {
    Walk(LiveDir),
    Work(F),
}

impl Selection {
    /// Do `work` on all cores: for each file that the rest of a walk finds, and for `files`, last
    /// first. Each thread has a state; all are returned.
    pub fn finish_walk<F: From<LiveEntry> + Send, S: Send>(
        &self,
        left: PendingWalk,
        files: Vec<F>,
        stop: &Stop,
        new_state: impl Fn() -> S + Sync,
        work: impl Fn(&mut S, F, &mut Report) + Sync,
    ) -> (Vec<S>, Report) {
        let mut report = left.report;
        report.walked_live |= !left.dirs.is_empty();
        let mut jobs: Vec<_> = files.into_iter().map(Job::Work).collect();
        jobs.extend(left.files.into_iter().map(|file| Job::Work(file.into())));
        let found = AtomicUsize::new(jobs.len());
        jobs.extend(left.dirs.into_iter().map(Job::Walk));
        let new_part = || (new_state(), Report::default());
        let parts = parallel::run(jobs, stop, new_part, |(state, report), job, more| match job {
            Job::Work(file) => work(state, file, report),
            Job::Walk(_) if left.most.is_some_and(|most| found.load(Relaxed) > most) => {}
            Job::Walk(dir) => {
                let (dirs, mut entries) = self.walk_live(&dir, report);
                entries.retain(|entry| left.wants_dirs || !entry.is_dir);
                found.fetch_add(entries.len(), Relaxed);
                // Files are taken first, which keeps the queue short.
                more.extend(dirs.into_iter().map(Job::Walk));
                more.extend(entries.into_iter().map(|entry| Job::Work(entry.into())));
            }
        });
        let (states, reports): (_, Vec<_>) = parts.into_iter().unzip();
        reports.into_iter().for_each(|part| report.merge(part));
        report.check_walked(self, stop);
        (states, report)
    }

    /// The directories that are to be walked below one, and its entries that the filter admits.
    pub fn walk_live(&self, dir: &LiveDir, report: &mut Report) -> (Vec<LiveDir>, Vec<LiveEntry>) {
        let (items, rules) = self.read(dir, report).unwrap_or_else(|error| {
            match is_gone(&error) {
                true => report.tree_changed = true,
                false => report.fail(self, &dir.place, errno(&error)),
            }
            Default::default()
        });
        let (mut dirs, mut entries, mut memo) = (Vec::new(), Vec::new(), None);
        let folder = dir.place.as_folder();
        let gated = self.gated_paths(folder);
        for (Item { name, is_dir, is_hidden, .. }, position) in items.into_iter().zip(0..) {
            let verdict = || self.verdict(&rules, folder, &name, is_dir);
            let ripgrep_path = || self.ripgrep_path(folder, &name);
            if self.filter.admits(&name, is_dir, is_hidden, &mut memo, ripgrep_path, verdict)
                && !self.is_denied(&gated, &name, is_dir)
            {
                let (place, order) = (folder.place(&name), [&dir.order[..], &[position]].concat());
                if is_dir && !self.can_skip_dir(place.as_folder()) {
                    let (place, order, rules) = (place.clone(), order.clone(), Some(rules.clone()));
                    dirs.push(LiveDir { place, order, rules, only_links: false });
                }
                entries.push(LiveEntry { place, order, is_dir });
            }
        }
        (dirs, entries)
    }

    fn read(&self, dir: &LiveDir, report: &mut Report) -> io::Result<(Vec<Item>, Rules)> {
        if let Some(rules) = dir.rules.as_ref().filter(|_| dir.only_links) {
            return Ok((self.links(&dir.place, report)?, rules.clone()));
        }
        let path = self.canonical_path(&dir.place);
        let mut listing = Listing::read(&path, |_| false)?;
        report.walked.push(dir.place.clone());
        if self.follow && listing.has_links {
            listing.items.extend(self.links(&dir.place, report)?);
        }
        let rules = if self.filter.no_ignore {
            Rules::default()
        } else {
            let inherited = dir.rules.clone().unwrap_or_else(|| {
                let outer = Rules::read_above(&path, &self.cwd);
                report.layers.extend_from_slice(outer.layers());
                outer
            });
            let layer = Layer::new(&path, listing.sources(&path));
            report.layers.extend(layer.clone());
            inherited.with(layer.as_ref())
        };
        report.has_bad_rules |= rules.has_bad_lines();
        Ok((listing.items, rules))
    }

    /// What a directory's links lead to. Like ripgrep, this reports a broken link or a loop
    /// before any rule or glob is applied.
    fn links(&self, dir: &Place, report: &mut Report) -> io::Result<Vec<Item>> {
        let mut items = Vec::new();
        for entry in fs::read_dir(as_path(&self.canonical_path(dir)))? {
            let entry = entry?;
            if !entry.file_type().is_ok_and(|kind| kind.is_symlink()) {
                continue;
            }
            if self.skip_inner_links && self.leads_into_a_scope(&entry.path()) {
                continue;
            }
            let name = entry.file_name().into_encoded_bytes();
            let is_denied = |is_dir| {
                self.gate.as_ref().is_some_and(|gate| gate.denies_target(&entry.path(), is_dir))
            };
            let mut fail = |code| report.fail(self, &dir.as_folder().place(&name), code);
            match fs::metadata(entry.path()) {
                Ok(target) if is_denied(target.is_dir()) => report.denied_links += 1,
                Ok(target) if target.is_dir() && self.is_loop(dir, &name) => fail(libc::ELOOP),
                Ok(target) if target.is_dir() || target.is_file() => {
                    let is_hidden = is_hidden(&entry, &name);
                    items.push(Item { name, is_dir: target.is_dir(), is_hidden, stamp: None });
                }
                Ok(_) => {}
                Err(error) if is_gone(&error) && !entry.path().is_symlink() => {}
                Err(error) if error.kind() == io::ErrorKind::NotFound => fail(libc::ENOENT),
                Err(error) => fail(errno(&error)),
            }
        }
        Ok(items)
    }

    fn leads_into_a_scope(&self, link: &Path) -> bool {
        link.canonicalize().is_ok_and(|target| {
            self.scopes
                .iter()
                .any(|scope| below(&scope.canonical_path, as_bytes(&target)).is_some())
        })
    }

    /// Whether a link leads to a directory that the walk has come through.
    fn is_loop(&self, dir: &Place, name: &[u8]) -> bool {
        let path = self.canonical_path(dir);
        let Ok(target) = as_path(&join(&path, name)).canonicalize() else { return false };
        let walked = as_path(&path).ancestors().take(as_path(&dir.rest).components().count() + 1);
        walked.filter_map(|dir| dir.canonicalize().ok()).any(|dir| dir == target)
    }
}

impl Report {
    /// A folder that moves from where a live walk has yet to go to where it has been causes no
    /// error. So look again at each directory that has changed since the search began.
    pub fn check_walked(&mut self, selection: &Selection, stop: &Stop) {
        if self.tree_changed || self.walked.is_empty() || stop.has_stopped() {
            return;
        }
        let has_changed = |dir: &Place| {
            let metadata = metadata(as_path(&selection.canonical_path(dir))).ok()?;
            selection.is_recent(Stamp::of(&metadata).changed_ns).then_some(metadata)
        };
        let live_dir = |dir: &Place| LiveDir { place: dir.clone(), ..LiveDir::default() };
        let mut dirs = parallel::filter_map(self.walked.iter().collect(), stop, |dir| {
            has_changed(dir).map(|_| live_dir(dir))
        });
        let walked: HashSet<_> = self.walked.iter().filter(|_| !dirs.is_empty()).collect();
        while let Some(dir) = dirs.pop().filter(|_| !self.tree_changed && !stop.is_due()) {
            let (below, _) = selection.walk_live(&dir, &mut Self::default());
            for child in below.into_iter().filter(|child| !walked.contains(&child.place)) {
                let path = selection.canonical_path(&child.place);
                match has_changed(&child.place) {
                    Some(metadata) if selection.is_new(&metadata) => dirs.push(child),
                    // One that cannot be listed was never going to be walked.
                    Some(_) => self.tree_changed |= fs::read_dir(as_path(&path)).is_ok(),
                    None => {}
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::search::files::filter::Filter;
    use crate::search::files::selection::{Scope, TICK_NS};

    /// Whether it is noticed that `change` ran after "seen" was listed and before "later" was.
    fn is_noticed(name: &str, change: impl Fn(&Path) -> io::Result<()>) -> bool {
        let root = std::env::temp_dir().join(format!("surefind-{name}-{}", std::process::id()));
        for dir in ["seen", "later/inner"] {
            fs::create_dir_all(root.join(dir)).unwrap();
            fs::write(root.join(dir).join("file"), "").unwrap();
        }
        std::thread::sleep(Duration::from_nanos(2 * TICK_NS as u64));
        let canonical_path = as_bytes(&root).to_vec();
        let filter = Filter::new(b"", &[], &Default::default(), false, true, Vec::new()).unwrap();
        let scope = Scope { canonical_path, is_dir: true, ..Scope::default() };
        let selection = Selection::new(as_bytes(&root).to_vec(), vec![scope], filter.into(), false);
        let mut report = Report::default();
        let mut dirs = vec![LiveDir::default()];
        while let Some(dir) = dirs.pop() {
            dirs.extend(selection.walk_live(&dir, &mut report).0);
            dirs.sort_by(|a, b| a.place.rest.cmp(&b.place.rest));
            if dir.place.rest == b"seen" {
                change(&root).unwrap();
            }
        }
        report.check_walked(&selection, &Stop::never());
        fs::remove_dir_all(root).unwrap();
        report.tree_changed
    }

    #[test]
    fn a_folder_that_moves_behind_a_live_walk_is_noticed() {
        assert!(is_noticed("ahead", |root| fs::rename(root.join("later"), root.join("other"))));
        assert!(is_noticed("behind", |root| {
            fs::create_dir(root.join("seen/new"))?;
            fs::rename(root.join("later/inner"), root.join("seen/new/inner"))
        }));
    }

    #[test]
    fn ordinary_changes_are_not() {
        assert!(!is_noticed("deleted", |root| fs::remove_file(root.join("seen/file"))));
        assert!(!is_noticed("made", |root| fs::create_dir(root.join("seen/new"))));
    }
}
