//! Finding the files that match, or that may.

pub mod candidates;
pub mod lines;
pub mod page;
pub mod rows;
pub mod scan;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use parking_lot::{Mutex, RwLock};

use crate::fs::platform::Stamp;
use crate::parallel::Stop;
use crate::search::files::live::PendingWalk;
use crate::search::files::report::Report;
use crate::search::files::selection::Selection;
use crate::search::grep::candidates::{Hit, pick};
use crate::search::grep::lines::{Collector, Scanned, Wanted};
use crate::search::grep::scan::Scanner;
use crate::search::pattern::Pattern;
use crate::tree::{ROOT, Tree};

/// Up to this many files are read in the order of their paths, so that the lines held on the way
/// are mostly the first page's. With more, reading that page again costs less than the sort.
const MAX_FILES_IN_ORDER: usize = 4096;
/// Among the lines that are held, a longer one counts as several.
const LINE_BYTES: usize = 256;

#[derive(Default)]
pub struct Found {
    pub hits: Vec<Hit>,
    pub files_read: usize,
    /// How many of the selected files are not indexed.
    pub unindexed: usize,
    pub too_many: bool,
}

#[derive(Clone)]
pub struct Grep {
    pub pattern: Arc<Pattern>,
    pub selection: Arc<Selection>,
}

impl Grep {
    /// The files that match, sorted by path. It holds about `keep` lines on the way, which
    /// saves a small result from being read twice. A pattern that does not compile matches nothing.
    pub fn find(&self, tree: Option<&RwLock<Tree>>, keep: usize, stop: &Stop) -> (Found, Report) {
        let guard = tree.map(RwLock::read);
        let (mut hits, left) = pick(guard.as_deref(), &self.pattern, &self.selection, usize::MAX);
        drop(guard);
        if keep > 0 && hits.len() <= MAX_FILES_IN_ORDER {
            hits.sort_unstable_by(|a, b| b.place.rest.cmp(&a.place.rest));
        }
        let (mut found, report) = self.scan(hits, left, keep, stop);
        self.sort(&mut found.hits);
        (found, report)
    }

    /// The files that may match, unread and sorted by path. None of them if they are over `most`.
    pub fn candidates(
        &self,
        tree: Option<&RwLock<Tree>>,
        most: usize,
        stop: &Stop,
    ) -> (Found, Report) {
        let Self { pattern, selection } = self;
        let guard = tree.map(RwLock::read);
        let (mut hits, mut left) = pick(guard.as_deref(), pattern, selection, most);
        if let Some(tree) = guard {
            report_rules(&tree, &mut left.report);
        }
        left.most = Some(most.saturating_sub(hits.len()));
        let date = |dated: &mut Vec<_>, hit: Hit, _: &mut _| {
            // Reading it will report what is wrong.
            let stamp = Stamp::at(&selection.canonical_path(&hit.place)).unwrap_or_default();
            dated.push(Hit { stamp, ..hit });
        };
        let (live, report) = selection.finish_walk(left, Vec::new(), stop, Vec::new, date);
        hits.extend(live.into_iter().flatten());
        let unindexed = hits.iter().filter(|hit| hit.is_binary.is_none()).count();
        let too_many = hits.len() > most;
        hits.retain(|_| !too_many);
        self.sort(&mut hits);
        (Found { hits, files_read: 0, unindexed, too_many }, report)
    }

    /// Those of some candidates that match, in their order.
    pub fn search(&self, files: &[&Hit], keep: usize, stop: &Stop) -> (Found, Report) {
        let order: HashMap<_, _> = files.iter().map(|hit| &hit.place).zip(0..).collect();
        let hits = files.iter().rev().copied().cloned().collect();
        let (mut found, report) = self.scan(hits, PendingWalk::default(), keep, stop);
        found.hits.sort_by_cached_key(|hit| order[&hit.place]);
        (found, report)
    }

    /// Read `hits`, last first, and the rest of the walk, and keep the files that match.
    fn scan(
        &self,
        hits: Vec<Hit>,
        mut left: PendingWalk,
        keep: usize,
        stop: &Stop,
    ) -> (Found, Report) {
        let Self { pattern, selection } = self;
        let (options, unmatched) = (&pattern.options, pattern.options.wants_unmatched());
        let files = if left.dirs.is_empty() { hits.len() + left.files.len() } else { usize::MAX };
        let Some(Ok(matcher)) = (files > 0).then(|| pattern.matcher(files)) else {
            left.report.check_walked(selection, stop);
            return (Found::default(), left.report);
        };
        let holds_lines = options.lines_before + options.lines_after == 0 && !unmatched;
        let room = AtomicIsize::new(keep.min(isize::MAX as usize) as isize * holds_lines as isize);
        let max_count = if unmatched { Some(1) } else { options.max_count };
        // Made by the caller, since a helper's share of the heap would not be handed back.
        let found = Mutex::new(Found { hits: Vec::with_capacity(hits.len()), ..Found::default() });
        let new_scanner = || Scanner::new(pattern, selection, &matcher, false, stop);
        let scan = |scanner: &mut Scanner, hit: Hit, report: &mut Report| {
            if hit.parts.as_ref().is_some_and(Vec::is_empty) {
                return found.lock().hits.push(hit);
            }
            let take = room.load(Relaxed).max(0) as usize;
            let wanted = Wanted { take, count_all: true, max_count, ..Wanted::default() };
            let mut collector = Collector::new(&matcher, wanted);
            let read = scanner.scan(&hit, &mut collector);
            if let Err(error) = &read
                && !stop.has_stopped()
            {
                report.note_unread(selection, &hit.place, error);
            }
            let Scanned { lines, count, stamp, is_binary, .. } = collector.scanned;
            if take > 0 {
                let weights = lines.iter().map(|line| 1 + line.text.len() / LINE_BYTES);
                room.fetch_sub(weights.sum::<usize>() as isize, Relaxed);
            }
            let mut found = found.lock();
            found.files_read += 1;
            found.unindexed += usize::from(hit.is_binary.is_none());
            let is_unmatched = count == 0 && !is_binary && read.is_ok() && !stop.has_stopped();
            if unmatched && is_unmatched || !unmatched && count > 0 {
                let parts = hit.parts.filter(|_| stamp == hit.stamp);
                found.hits.push(Hit { stamp, parts, count, lines, ..hit });
            }
        };
        let (_, report) = selection.finish_walk(left, hits, stop, new_scanner, scan);
        (found.into_inner(), report)
    }

    fn sort(&self, hits: &mut Vec<Hit>) {
        let display_path = |hit: &Hit| self.selection.display_path(&hit.place);
        if matches!(&self.selection.scopes[..], [scope] if scope.way_to_root.is_empty()) {
            hits.sort_unstable_by(|a, b| a.place.rest.cmp(&b.place.rest));
        } else {
            // Scopes may overlap. A file that is named is searched further than one that is found.
            hits.sort_by_cached_key(|hit| (display_path(hit), !hit.place.rest.is_empty()));
            hits.dedup_by_key(|hit| display_path(hit));
        }
        hits.shrink_to_fit();
    }
}

fn report_rules(tree: &Tree, report: &mut Report) {
    let outer = tree.inherited_rules(ROOT);
    let inner = tree.dirs.iter().filter_map(|(_, dir)| dir.contents.as_ref()?.layer.as_ref());
    report.layers.extend(outer.layers().iter().chain(inner).cloned());
    report.has_bad_rules |=
        outer.has_bad_lines() || report.layers.iter().any(|layer| layer.has_bad_lines());
}
