//! Finding the paths that best fit the words of a query.

pub mod score;

use std::cmp::Ordering;
use std::collections::{HashMap, HashSet};

use parking_lot::RwLock;
use unicode_normalization::UnicodeNormalization;

use crate::fs::platform::{join, split_name};
use crate::parallel::{self, Stop};
use crate::search::files::report::Report;
use crate::search::files::selection::{Folder, Selection};
use crate::search::files::walk::Visitor;
use crate::search::fuzzy::score::{FolderFit, Word};
use crate::search::glob::keep_first;
use crate::tree::fingerprint::letters;
use crate::tree::{Entry, Tree};

pub struct Query {
    pub words: Vec<Word>,
    pub files: bool,
    pub dirs: bool,
    pub most: usize,
    /// Names, by directory, to return whenever they fit, since the caller will raise them.
    pub favoured: HashMap<Vec<u8>, HashSet<Vec<u8>>>,
}

pub struct FuzzyHit {
    pub path: Vec<u8>,
    pub is_dir: bool,
    pub score: i32,
}

#[derive(Default)]
pub struct FuzzyResult {
    pub hits: Vec<FuzzyHit>,
    pub total: usize,
    pub report: Report,
    pub used_tree: bool,
    pub walked_live: bool,
}

fn best_first(a: &FuzzyHit, b: &FuzzyHit) -> Ordering {
    b.score.cmp(&a.score).then_with(|| a.path.cmp(&b.path))
}

fn lowercase<'a>(text: &[u8], buffer: &'a mut Vec<u8>) -> &'a [u8] {
    buffer.clear();
    if text.is_ascii() {
        buffer.extend(text.iter().map(u8::to_ascii_lowercase));
    } else {
        // Some systems store an accent apart from its letter.
        buffer
            .extend(String::from_utf8_lossy(text).to_lowercase().nfc().collect::<String>().bytes());
    }
    buffer
}

/// A directory on the way down from the scope.
struct Level<'a> {
    /// Its favoured names, once a hit has made it worth looking them up.
    favoured: Option<Option<&'a HashSet<Vec<u8>>>>,
}

/// Scores the entries of a depth-first walk.
struct Scorer<'a> {
    query: &'a Query,
    selection: &'a Selection,
    levels: Vec<Level<'a>>,
    /// For each level, one for each word.
    fits: Vec<FolderFit>,
    buffer: Vec<u8>,
    /// A hit that scores less cannot be among the best.
    floor: i32,
    favoured: Vec<FuzzyHit>,
    found: FuzzyResult,
}

impl<'a> Scorer<'a> {
    fn new(query: &'a Query, selection: &'a Selection) -> Self {
        Self {
            query,
            selection,
            levels: vec![Level { favoured: None }],
            fits: vec![FolderFit::default(); query.words.len()],
            buffer: Vec::new(),
            floor: i32::MIN,
            favoured: Vec::new(),
            found: FuzzyResult::default(),
        }
    }

    fn descend(&mut self, name: &[u8], name_letters: u32) {
        let (name, parent) =
            (lowercase(name, &mut self.buffer), self.fits.len() - self.query.words.len());
        for (word, at) in self.query.words.iter().zip(parent..) {
            self.fits.push(word.fit_folder(self.fits[at], name, name_letters));
        }
        self.levels.push(Level { favoured: None });
    }

    fn climb_to(&mut self, depth: usize) {
        self.levels.truncate(depth);
        self.fits.truncate(depth * self.query.words.len());
    }

    /// For a directory that is not reached from its parent.
    fn jump_to(&mut self, rest: &[u8]) {
        self.climb_to(1);
        for name in rest.split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
            self.descend(name, letters(name));
        }
    }

    #[inline]
    fn may_fit(&self, is_dir: bool, name_letters: u32) -> bool {
        let fits = &self.fits[self.fits.len() - self.query.words.len()..];
        let is_wanted = if is_dir { self.query.dirs } else { self.query.files };
        is_wanted
            && self.query.words.iter().zip(fits).all(|(word, fit)| word.may_fit(*fit, name_letters))
    }

    #[inline]
    fn consider(&mut self, folder: Folder, name: &[u8], is_dir: bool, name_letters: u32) {
        if self.may_fit(is_dir, name_letters) {
            self.score(folder, name, is_dir, name_letters);
        }
    }

    fn score(&mut self, folder: Folder, name: &[u8], is_dir: bool, name_letters: u32) {
        let Self { query, found, .. } = self;
        let lowered = lowercase(name, &mut self.buffer);
        let words = query.words.iter().zip(&self.fits[self.fits.len() - query.words.len()..]);
        let scores = words.map(|(word, fit)| word.score(*fit, lowered, name_letters));
        let Some(sum) = scores.sum::<Option<i32>>() else { return };
        // Of equal fits, the short name in the shallow directory is the likelier.
        let length = (name.len() + folder.rest.len() / 2).min(100);
        let score = sum / query.words.len().max(1) as i32 - length as i32;
        found.total += 1;
        let dir = || self.selection.display_path(&folder.place(b""));
        let hit = || FuzzyHit { path: join(&dir(), name), is_dir, score };
        let level = self.levels.last_mut().expect("the scope's level stays");
        let favoured = level.favoured.get_or_insert_with(|| query.favoured.get(&dir()));
        if favoured.is_some_and(|names| names.contains(name)) {
            self.favoured.push(hit());
        } else if score >= self.floor {
            found.hits.push(hit());
            if found.hits.len() > query.most.saturating_mul(2).max(64) {
                keep_first(&mut found.hits, query.most, best_first);
                self.floor = found.hits.iter().map(|hit| hit.score).min().unwrap_or(i32::MAX);
            }
        }
    }
}

impl<'t> Visitor<'t> for Scorer<'_> {
    #[inline]
    fn wants(&self, entry: &Entry) -> bool {
        entry.is_dir || self.may_fit(false, entry.fingerprint.letters)
    }

    #[inline]
    fn visit(&mut self, folder: Folder<'t>, entry: &Entry, name: &'t [u8], _: u32) {
        self.consider(folder, name, entry.is_dir, entry.fingerprint.letters);
        if entry.is_dir {
            self.descend(name, entry.fingerprint.letters);
        }
    }

    fn leave(&mut self) {
        self.climb_to(self.levels.len() - 1);
    }
}

/// The best `most` hits and the favoured ones, in no order. The selection has one scope.
pub fn fuzzy(
    tree: Option<&RwLock<Tree>>,
    query: &Query,
    selection: &Selection,
    stop: &Stop,
) -> FuzzyResult {
    let mut resident = Scorer::new(query, selection);
    let left = selection.walk_resident(tree.map(RwLock::read).as_deref(), &mut resident);
    (resident.found.used_tree, resident.found.walked_live) =
        (left.used_tree, !left.dirs.is_empty());
    let live = parallel::run(
        left.dirs,
        stop,
        || Scorer::new(query, selection),
        |scorer, dir, more| {
            let (folder, mut report) = (dir.place.as_folder(), Report::default());
            scorer.jump_to(folder.rest);
            let mut consider = |rest: &[u8], is_dir| {
                let name = split_name(rest).1;
                scorer.consider(folder, name, is_dir, letters(name));
            };
            more.extend(
                selection.walk_live(&dir, &mut report, |place, _| consider(&place.rest, false)),
            );
            more.iter().for_each(|dir| consider(&dir.place.rest, true));
            scorer.found.report.merge(report);
        },
    );
    let Scorer { mut found, mut favoured, .. } = resident;
    for part in live {
        found.hits.extend(part.found.hits);
        found.report.merge(part.found.report);
        found.total += part.found.total;
        favoured.extend(part.favoured);
    }
    found.report.check_walked(selection, stop);
    keep_first(&mut found.hits, query.most, best_first);
    found.hits.extend(favoured);
    found
}
