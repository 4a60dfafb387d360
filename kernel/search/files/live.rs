//! Walking the directories that are not resident, and the links of those that are.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::Path;

use crate::fs::listing::{Item, Listing};
use crate::fs::platform::{as_bytes, as_path, below, errno, is_gone, is_hidden, join};
use crate::fs::platform::{changed_ns, metadata};
use crate::fs::rules::{Layer, OuterIgnoreRules, Rules};
use crate::parallel::{self, Stop};
use crate::search::files::report::Report;
use crate::search::files::selection::{Order, Place, Selection};

/// A directory that is yet to be walked live.
pub struct LiveDir {
    pub place: Place,
    order: Order,
    part: Part,
}

enum Part {
    /// With the rules that reach it from above, or None if they are yet to be read.
    Whole(Option<Rules>),
    /// With the rules in force inside it.
    Links(Rules),
}

impl LiveDir {
    pub fn new(place: Place, order: Order, inherited: Option<Rules>) -> Self {
        Self { place, order, part: Part::Whole(inherited) }
    }

    pub fn links_of(place: Place, order: Order, rules: Rules) -> Self {
        Self { place, order, part: Part::Links(rules) }
    }
}

impl Selection {
    /// Read one directory, pass on the files that the filter admits, and return such directories.
    pub fn walk_live(
        &self,
        dir: &LiveDir,
        report: &mut Report,
        mut visit_file: impl FnMut(Place, Order),
    ) -> Vec<LiveDir> {
        let (items, rules) = match self.read(dir, report) {
            Ok(read) => read,
            Err(error) => {
                report.note_unlisted(self, &dir.place, &error);
                return Vec::new();
            }
        };
        let (mut dirs, mut memo) = (Vec::new(), None);
        let folder = dir.place.as_folder();
        let gated = self.gated_paths(folder);
        for (Item { name, is_dir, is_hidden, .. }, position) in items.iter().zip(0..) {
            let verdict = || self.verdict(&rules, folder, name, *is_dir);
            if self.filter.admits(
                name,
                *is_dir,
                *is_hidden,
                &mut memo,
                || self.ripgrep_path(folder, name),
                verdict,
            ) && !self.is_denied(&gated, name, *is_dir)
            {
                let (place, order) = (folder.place(name), [&dir.order[..], &[position]].concat());
                if !is_dir {
                    visit_file(place, order);
                } else if !self.can_skip_dir(place.as_folder()) {
                    dirs.push(LiveDir::new(place, order, Some(rules.clone())));
                }
            }
        }
        dirs
    }

    fn read(&self, dir: &LiveDir, report: &mut Report) -> io::Result<(Vec<Item>, Rules)> {
        let inherited = match &dir.part {
            Part::Links(rules) => return Ok((self.links(&dir.place, report)?, rules.clone())),
            Part::Whole(inherited) => inherited.clone(),
        };
        let path = self.canonical_path(&dir.place);
        let mut listing = Listing::read(&path, |_| false)?;
        report.walked.push(dir.place.clone());
        if self.follow && listing.has_links {
            listing.items.extend(self.links(&dir.place, report)?);
        }
        let rules = if self.filter.no_ignore {
            Rules::none()
        } else {
            let inherited = inherited.unwrap_or_else(|| {
                let outer = Rules::new(&OuterIgnoreRules::read(&path), &self.cwd);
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
            selection.is_recent(changed_ns(&metadata)).then_some(metadata)
        };
        let live_dir = |dir: &Place| LiveDir::new(dir.clone(), Order::new(), None);
        let mut dirs = parallel::filter_map(self.walked.iter().collect(), stop, |dir| {
            has_changed(dir).map(|_| live_dir(dir))
        });
        let walked: HashSet<_> = self.walked.iter().filter(|_| !dirs.is_empty()).collect();
        while let Some(dir) = dirs.pop().filter(|_| !stop.is_due()) {
            let below = selection.walk_live(&dir, &mut Self::default(), |_, _| {});
            for child in below.into_iter().filter(|child| !walked.contains(&child.place)) {
                match has_changed(&child.place) {
                    Some(metadata) if selection.is_new(&metadata) => dirs.push(child),
                    // One that cannot be listed was never going to be walked.
                    Some(_)
                        if fs::read_dir(as_path(&selection.canonical_path(&child.place)))
                            .is_err() => {}
                    Some(_) => return self.tree_changed = true,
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
        let (canonical_path, [ripgrep_path, display_path, way_to_root]) =
            (as_bytes(&root).to_vec(), Default::default());
        let filter =
            Filter::new(&canonical_path, &[], &Default::default(), false, true, Vec::new())
                .unwrap();
        let argument_path = Default::default();
        let scope = Scope {
            canonical_path: canonical_path.clone(),
            ripgrep_path,
            argument_path,
            display_path,
            is_dir: true,
            way_to_root,
        };
        let selection = Selection::new(canonical_path, vec![scope], filter.into(), false);
        let mut report = Report::default();
        let mut dirs = vec![LiveDir::new(Place { scope: 0, rest: Vec::new() }, Vec::new(), None)];
        while let Some(dir) = dirs.pop() {
            dirs.extend(selection.walk_live(&dir, &mut report, |_, _| {}));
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
