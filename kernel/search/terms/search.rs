//! Counting a query's terms over a selection, and shortlisting the files that are worth ranking.
//!
//! Files outside the index are always read, and so are all the candidates if they fit the read
//! limit. Otherwise a sample shows how often the index is right about each term, and the most
//! promising files are read. A term's rarity is then an estimate, but never zero by mistake.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::{Mutex, RwLock};
use regex_automata::meta::{BuildError, Regex};
use regex_automata::util::syntax;

use crate::index::ones;
use crate::parallel::Stop;
use crate::search::files::live::{LiveEntry, PendingWalk};
use crate::search::files::report::Report;
use crate::search::files::selection::{Place, Selection};
use crate::search::terms::candidates::{TermCandidate, TermCandidates, pick};
use crate::search::terms::counter::{FileCounts, TermCount, TermCounter};
use crate::search::terms::matcher::{Term, TermMatcher, TermSet};
use crate::tree::Tree;

/// Opening a file takes as long as counting in this many bytes.
const OPEN_COST_BYTES: u64 = 8 * 1024;
const SAMPLE_FILES: usize = 500;
/// A file of this size has to promise twice as much as a small one to be read. None is sampled.
const LARGE_FILE_BYTES: u32 = 1 << 20;

#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct TermQuery {
    pub terms: Vec<Term>,
    heading: String,
    /// What a term in a file's path or in a heading adds, where one in its text adds up to 1.
    bonus: f64,
    read_limit_bytes: u64,
    shortlist_files: usize,
}

pub struct TermSearch {
    pub selection: Arc<Selection>,
    query: TermQuery,
    matcher: TermMatcher,
    heading: Regex,
}

#[derive(Default)]
pub struct TermSearchResult {
    pub files: Vec<FileCounts>,
    /// By term, how many files have it in their text.
    pub matching_files: Vec<f64>,
    pub text_files: u64,
    pub text_bytes: u64,
    pub files_read: usize,
    pub report: Report,
}

impl From<LiveEntry> for Place {
    fn from(entry: LiveEntry) -> Self {
        entry.place
    }
}

impl TermSearch {
    pub fn new(query: TermQuery, selection: Arc<Selection>) -> Result<Self, Box<BuildError>> {
        let in_bytes = syntax::Config::new().unicode(false).utf8(false);
        let heading = Regex::builder().syntax(in_bytes).build(&query.heading)?;
        Ok(Self { selection, matcher: TermMatcher::new(&query.terms), heading, query })
    }

    /// The shortlist is sorted by path.
    pub fn run(&self, tree: Option<&RwLock<Tree>>, stop: &Stop) -> TermSearchResult {
        let (mut candidates, left) = match tree.map(RwLock::read) {
            Some(tree) => pick(&tree, &self.selection, &self.query.terms, &self.matcher),
            None => (TermCandidates::default(), self.selection.walk_unlisted()),
        };
        let matching_files = vec![0.0; self.query.terms.len()];
        let mut found = TermSearchResult { matching_files, ..TermSearchResult::default() };
        found.report.used_tree = candidates.text_files > 0;
        let unindexed = std::mem::take(&mut candidates.unindexed);
        let (text_files, text_bytes) = self.read(unindexed, left, &mut found, stop);
        found.text_files = text_files + candidates.text_files;
        found.text_bytes = text_bytes + candidates.text_bytes;
        self.read_candidates(&candidates, &mut found, stop);
        self.shortlist(&mut found);
        found
    }

    /// For each file and term, the lines of its first `most` occurrences.
    pub fn lines(
        &self,
        files: &[&Place],
        most: usize,
        stop: &Stop,
    ) -> (Vec<Vec<Vec<u32>>>, Report) {
        let mut counter = TermCounter::new(&self.matcher, &self.heading, stop);
        let mut report = Report::default();
        let lines = files.iter().map(|place| {
            let read =
                counter.lines(&self.selection.canonical_path(place), self.query.terms.len(), most);
            read.inspect_err(|error| report.note_unread(&self.selection, place, error))
                .unwrap_or_else(|_| vec![Vec::new(); self.query.terms.len()])
        });
        (lines.collect(), report)
    }

    fn read_candidates(&self, all: &TermCandidates, found: &mut TermSearchResult, stop: &Stop) {
        let read = |files: &[&TermCandidate], found: &mut TermSearchResult| {
            let places = files.iter().rev().map(|file| all.place(file));
            self.read(places.collect(), PendingWalk::default(), found, stop);
        };
        let cost = |file: &TermCandidate| u64::from(file.bytes) + OPEN_COST_BYTES;
        let mut unread: Vec<_> = all.files.iter().collect();
        if all.files.iter().map(cost).sum::<u64>() <= self.query.read_limit_bytes {
            return read(&unread, found);
        }

        let (step, mut seen) = (unread.len().div_ceil(SAMPLE_FILES).max(8), 0);
        let is_sampled = |file: &mut &TermCandidate| {
            seen += 1;
            seen % step == 0 && file.bytes < LARGE_FILE_BYTES
        };
        let sample: Vec<_> = unread.extract_if(.., is_sampled).collect();
        let before = found.matching_files.clone();
        read(&sample, found);
        let admitted = self.count_admitted(&sample);
        let precision: Vec<_> = (0..self.query.terms.len())
            .map(|term| (found.matching_files[term] - before[term] + 0.5) / (admitted[term] + 1.0))
            .collect();
        let estimate = |found: &TermSearchResult, unread: &[&TermCandidate]| -> Vec<f64> {
            let expected = self.count_admitted(unread).into_iter().zip(&precision);
            expected.zip(&found.matching_files).map(|((n, share), seen)| seen + n * share).collect()
        };

        let weights = rarity_weights(&estimate(found, &unread), found.text_files);
        unread.sort_by_cached_key(|file| {
            let in_text = ones(file.together).map(|term| weights[term] * precision[term].sqrt());
            let in_path = ones(file.in_path).map(|term| weights[term] * self.query.bonus);
            let size = 1.0 + f64::from(file.bytes) / f64::from(LARGE_FILE_BYTES);
            // Numbers that are not negative sort as their bits do.
            std::cmp::Reverse((in_text.chain(in_path).sum::<f64>().abs() / size).to_bits())
        });
        let mut room = self.query.read_limit_bytes;
        let fits = |file: &mut &TermCandidate| {
            room.checked_sub(cost(file)).inspect(|&left| room = left).is_some()
        };
        let best: Vec<_> = unread.extract_if(.., fits).collect();
        read(&best, found);

        // To say that a term is nowhere takes reading every file that may have it.
        while !stop.has_stopped() {
            let unseen =
                (0..self.query.terms.len()).filter(|&term| found.matching_files[term] == 0.0);
            let unseen: TermSet = unseen.map(|term| 1 << term).sum();
            let may_have = unread.extract_if(.., |file| file.admitted & unseen != 0);
            let batch: Vec<_> = may_have.take(2 * SAMPLE_FILES).collect();
            if batch.is_empty() {
                break;
            }
            read(&batch, found);
        }
        found.matching_files = estimate(found, &unread);
    }

    /// Adds the files that have a term to `found`. Returns the number and bytes of all text read.
    fn read(
        &self,
        files: Vec<Place>,
        left: PendingWalk,
        found: &mut TermSearchResult,
        stop: &Stop,
    ) -> (u64, u64) {
        let shared = Mutex::new((found, (0, 0)));
        let new_counter = || TermCounter::new(&self.matcher, &self.heading, stop);
        let count = |counter: &mut TermCounter, place: Place, report: &mut Report| {
            let read = counter.count(&self.selection.canonical_path(&place), &place);
            let read = read.inspect_err(|error| report.note_unread(&self.selection, &place, error));
            let (found, text) = &mut *shared.lock();
            found.files_read += 1;
            let Ok(Some(file)) = read else { return };
            *text = (text.0 + 1, text.1 + file.bytes);
            for count in &file.terms {
                found.matching_files[usize::from(count.term)] += f64::from(count.in_text.min(1));
            }
            found.files.extend(Some(file).filter(|file| !file.terms.is_empty()));
        };
        let (_, report) = self.selection.finish_walk(left, files, stop, new_counter, count);
        let (found, text) = shared.into_inner();
        found.report.merge(report);
        text
    }

    /// Keeps the best files by a rough BM25. The caller ranks them.
    fn shortlist(&self, found: &mut TermSearchResult) {
        let weights = rarity_weights(&found.matching_files, found.text_files);
        let average_bytes = (found.text_bytes / found.text_files.max(1)).max(1) as f64;
        let score = |file: &FileCounts| {
            let half_worth = 0.5 + 0.5 * file.bytes as f64 / average_bytes;
            let worth = |count: &TermCount| {
                let in_text = f64::from(count.in_text);
                let bonuses =
                    u8::from(count.in_name | count.in_folder) + u8::from(count.in_heading);
                let worth =
                    in_text / (in_text + half_worth) + self.query.bonus * f64::from(bonuses);
                weights[usize::from(count.term)] * worth
            };
            file.terms.iter().map(worth).sum::<f64>()
        };
        let mut scored: Vec<_> = found.files.drain(..).map(|file| (score(&file), file)).collect();
        scored.sort_unstable_by(|(a, one), (b, other)| {
            b.total_cmp(a).then_with(|| one.place.rest.cmp(&other.place.rest))
        });
        let path = |file: &FileCounts| self.selection.display_path(&file.place);
        // Scopes may overlap.
        let mut paths = HashSet::new();
        let distinct = scored.into_iter().map(|it| it.1).filter(|file| paths.insert(path(file)));
        found.files = distinct.take(self.query.shortlist_files).collect();
        found.files.sort_by_cached_key(path);
    }

    /// By term, how many of these files may have it.
    fn count_admitted(&self, files: &[&TermCandidate]) -> Vec<f64> {
        let mut counts = vec![0.0; self.query.terms.len()];
        files.iter().flat_map(|file| ones(file.admitted)).for_each(|term| counts[term] += 1.0);
        counts
    }
}

fn rarity_weights(matching_files: &[f64], text_files: u64) -> Vec<f64> {
    let idf = |matching: &f64| ((text_files as f64 + 1.0) / (matching + 0.5)).ln().max(0.0);
    matching_files.iter().map(idf).collect()
}
