//! Finding the files that match, or that may.

pub mod candidates;
pub mod lines;
pub mod page;
pub mod rows;
pub mod scan;
pub mod tally;

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::Relaxed};

use parking_lot::RwLock;

use crate::fs::platform::{Stamp, StatFields, as_path, metadata};
use crate::index::plan::EVERYTHING;
use crate::parallel::{self, Stop};
use crate::search::files::linked_dirs::pick_behind_links;
use crate::search::files::live::LiveDir;
use crate::search::files::report::Report;
use crate::search::files::selection::{Place, Selection};
use crate::search::grep::candidates::{Candidate, Picked, pick_at_most};
use crate::search::grep::lines::{Collector, Line, Scanned, Wanted};
use crate::search::grep::scan::{Scanner, Target};
use crate::search::pattern::Pattern;
use crate::tree::{ROOT, Tree};

/// Up to this many files are read in the order of their paths, so that the lines held on the way
/// are mostly the first page's. With more, reading that page again costs less than the sort.
const MAX_FILES_IN_ORDER: usize = 4096;
/// Among the lines that are held, a longer one counts as several.
const LINE_BYTES: usize = 256;

/// A file that matches or, until it has been read, that may.
#[derive(Clone)]
pub struct Hit {
    pub target: Target,
    pub count: u64,
    pub mtime_ns: i64,
    /// None unless it is in the index.
    pub is_binary: Option<bool>,
    /// The index shows that no line of it matches.
    pub is_ruled_out: bool,
    /// Its first matching lines, if there was room to hold them.
    pub held: Option<Box<HeldLines>>,
}

#[derive(Clone)]
pub struct HeldLines {
    pub lines: Vec<Line>,
    /// Of the file when they were read.
    pub stat: Option<StatFields>,
}

impl Hit {
    fn unread(place: Place, is_explicit: bool) -> Self {
        let target = Target { place, is_explicit, parts: None };
        Self { target, count: 0, mtime_ns: 0, is_binary: None, is_ruled_out: false, held: None }
    }

    pub fn lines(&self) -> &[Line] {
        self.held.as_ref().map_or(&[], |held| &held.lines)
    }
}

impl From<Candidate> for Hit {
    fn from(Candidate { place, parts, mtime_ns, is_binary }: Candidate) -> Self {
        let target = Target { place, is_explicit: false, parts };
        Self { target, count: 0, mtime_ns, is_binary, is_ruled_out: false, held: None }
    }
}

#[derive(Default)]
pub struct GrepResult {
    pub hits: Vec<Hit>,
    pub report: Report,
    pub files_read: usize,
    /// How many of the selected files are not indexed.
    pub unindexed: usize,
    pub used_index: bool,
    pub walked_live: bool,
    pub too_many: bool,
}

enum Job {
    Walk(LiveDir),
    Scan(Hit),
}

#[derive(Clone)]
pub struct Grep {
    pub pattern: Arc<Pattern>,
    pub selection: Arc<Selection>,
}

impl Grep {
    /// The files that match, sorted by path. It holds about `keep` lines on the way, which
    /// saves a small result from being read twice. A pattern that does not compile matches nothing.
    pub fn find(&self, tree: Option<&RwLock<Tree>>, keep: usize, stop: &Stop) -> GrepResult {
        let (mut found, dirs) = self.pick(tree.map(RwLock::read).as_deref(), usize::MAX);
        if keep > 0 && found.hits.len() <= MAX_FILES_IN_ORDER {
            found.hits.sort_unstable_by(|a, b| b.target.place.rest.cmp(&a.target.place.rest));
        }
        let mut found = self.scan(found, dirs, keep, stop);
        found.report.check_walked(&self.selection, stop);
        self.sort(&mut found.hits);
        found
    }

    /// The files that may match, unread and sorted by path. None of them if they are over `most`.
    pub fn candidates(&self, tree: Option<&RwLock<Tree>>, most: usize, stop: &Stop) -> GrepResult {
        let guard = tree.map(RwLock::read);
        let (mut found, dirs) = self.pick(guard.as_deref(), most);
        if let Some(tree) = guard {
            report_rules(&tree, &mut found.report);
        }
        let count = AtomicUsize::new(found.hits.len());
        let date = |hit: &mut Hit| {
            let metadata = metadata(as_path(&self.selection.canonical_path(&hit.target.place)));
            // Reading it will report what is wrong.
            hit.mtime_ns = metadata.map_or(0, |metadata| Stamp::of(&metadata).mtime_ns);
        };
        found.hits.iter_mut().filter(|hit| hit.mtime_ns == 0).for_each(date);
        let parts = parallel::run(dirs, stop, GrepResult::default, |part, dir, more| {
            if count.load(Relaxed) <= most {
                more.extend(self.selection.walk_live(&dir, &mut part.report, |place, _| {
                    let mut hit = Hit::unread(place, false);
                    date(&mut hit);
                    part.hits.push(hit);
                    count.fetch_add(1, Relaxed);
                }));
            }
        });
        if count.into_inner() > most {
            return GrepResult { hits: Vec::new(), too_many: true, ..found };
        }
        for part in parts {
            found.unindexed += part.hits.len();
            found.hits.extend(part.hits);
            found.report.merge(part.report);
        }
        found.report.check_walked(&self.selection, stop);
        self.sort(&mut found.hits);
        found
    }

    /// Those of some candidates that match, in their order.
    pub fn search(&self, files: &[&Hit], keep: usize, stop: &Stop) -> GrepResult {
        let order: HashMap<_, _> = files.iter().map(|hit| &hit.target.place).zip(0..).collect();
        let hits = files.iter().rev().copied().cloned().collect();
        let mut found =
            self.scan(GrepResult { hits, ..GrepResult::default() }, Vec::new(), keep, stop);
        found.hits.sort_by_cached_key(|hit| order[&hit.target.place]);
        found
    }

    /// The resident and the named files to read, and the directories to walk.
    fn pick(&self, tree: Option<&Tree>, most: usize) -> (GrepResult, Vec<LiveDir>) {
        let (plan, options) = (self.pattern.plan(), &self.pattern.options);
        if options.max_count == Some(0) {
            return Default::default();
        }
        let pick =
            |plan| pick_at_most(tree, plan, options.multiline, options.text, &self.selection, most);
        let Picked { mut files, mut left, used_index } = pick(plan);
        let (walked_live, mut report) = (!left.dirs.is_empty(), Report::default());
        if let Some(tree) = tree
            && self.selection.follow
            && used_index
            && walked_live
            && !options.unmatched
        {
            let all = tree.catalog.candidates(plan, options.multiline, options.text);
            files.extend(pick_behind_links(
                tree,
                &all,
                &self.selection,
                &mut left.dirs,
                &mut report,
            ));
        }
        if !self.selection.misses.is_empty() {
            files.retain(|file| {
                !self.selection.misses.contains(&self.selection.display_path(&file.place))
            });
        }
        let mut hits: Vec<_> = files.into_iter().map(Hit::from).collect();
        if options.unmatched && *plan != EVERYTHING {
            let mut all: HashMap<_, _> = (pick(&EVERYTHING).files.into_iter())
                .filter(|file| file.is_binary == Some(false))
                .map(|file| (file.place.clone(), Hit { is_ruled_out: true, ..file.into() }))
                .collect();
            hits.iter().for_each(|hit| drop(all.remove(&hit.target.place)));
            hits.extend(all.into_values());
        }
        hits.extend(left.files.into_iter().map(|(place, _)| Hit::unread(place, true)));
        let unindexed = hits.iter().filter(|hit| hit.is_binary.is_none()).count();
        (
            GrepResult {
                hits,
                report,
                unindexed,
                used_index,
                walked_live,
                ..GrepResult::default()
            },
            left.dirs,
        )
    }

    /// Read the files of `found`, last first, and those in `dirs`, and keep the ones that match.
    fn scan(
        &self,
        mut found: GrepResult,
        dirs: Vec<LiveDir>,
        keep: usize,
        stop: &Stop,
    ) -> GrepResult {
        let Self { pattern, selection } = self;
        let options = &pattern.options;
        let files = if dirs.is_empty() { found.hits.len() } else { usize::MAX };
        let mut jobs: Vec<_> = std::mem::take(&mut found.hits).into_iter().map(Job::Scan).collect();
        jobs.extend(dirs.into_iter().map(Job::Walk));
        let Some(Ok(matcher)) = (!jobs.is_empty()).then(|| pattern.matcher(files)) else {
            return found;
        };
        let holds_lines = options.before + options.after == 0 && !options.unmatched;
        let room = AtomicIsize::new(keep.min(isize::MAX as usize) as isize * holds_lines as isize);
        let max_count = if options.unmatched { Some(1) } else { options.max_count };
        let new_state = || {
            (Scanner::new(pattern, selection, false, stop), matcher.clone(), GrepResult::default())
        };
        let parts = parallel::run(jobs, stop, new_state, |state, job, more| match (state, job) {
            ((_, _, part), Job::Walk(dir)) => {
                let scan = |place, _| more.push(Job::Scan(Hit::unread(place, false)));
                let dirs = selection.walk_live(&dir, &mut part.report, scan);
                part.unindexed += more.len();
                // Files go first, which keeps the queue short.
                more.splice(..0, dirs.into_iter().map(Job::Walk));
            }
            ((_, _, part), Job::Scan(hit)) if hit.is_ruled_out => part.hits.push(hit),
            ((scanner, matcher, part), Job::Scan(hit)) => {
                let take = room.load(Relaxed).max(0) as usize;
                let wanted = Wanted { take, count_all: true, max_count, ..Wanted::default() };
                let mut collector = Collector::new(matcher, wanted);
                let read = scanner.scan(matcher, &hit.target, &mut collector);
                if let Err(error) = &read
                    && !stop.has_stopped()
                {
                    part.report.note_unread(selection, &hit.target.place, error);
                }
                part.files_read += 1;
                let Scanned { lines, count, mtime_ns, stat, is_binary, .. } = collector.scanned;
                let is_unmatched = count == 0 && !is_binary && read.is_ok() && !stop.has_stopped();
                if options.unmatched && is_unmatched || !options.unmatched && count > 0 {
                    let held = (!lines.is_empty()).then(|| {
                        let weights = lines.iter().map(|line| 1 + line.text.len() / LINE_BYTES);
                        room.fetch_sub(weights.sum::<usize>() as isize, Relaxed);
                        Box::new(HeldLines { lines, stat })
                    });
                    part.hits.push(Hit { count, mtime_ns, held, ..hit });
                }
            }
        });
        for (_, _, part) in parts {
            found.hits.extend(part.hits);
            found.report.merge(part.report);
            found.files_read += part.files_read;
            found.unindexed += part.unindexed;
        }
        found
    }

    fn sort(&self, hits: &mut Vec<Hit>) {
        let display_path = |hit: &Hit| self.selection.display_path(&hit.target.place);
        if matches!(&self.selection.scopes[..], [scope] if scope.way_to_root.is_empty()) {
            hits.sort_unstable_by(|a, b| a.target.place.rest.cmp(&b.target.place.rest));
        } else {
            // Scopes may overlap. A file that is named is searched further than one that is found.
            hits.sort_by_cached_key(|hit| (display_path(hit), !hit.target.is_explicit));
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
