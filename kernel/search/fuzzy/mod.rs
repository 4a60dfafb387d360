//! Finding the paths that best fit the words of a query.

pub mod score;

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use parking_lot::RwLock;
use unicode_normalization::UnicodeNormalization;

use crate::fs::platform::join;
use crate::parallel::Stop;
use crate::search::files::live::LiveEntry;
use crate::search::files::report::Report;
use crate::search::files::selection::{Folder, Selection};
use crate::search::files::walk::Visitor;
use crate::search::first::First;
use crate::search::fuzzy::score::{FolderFit, Word};
use crate::tree::fingerprint::letters;
use crate::tree::{Entry, Tree};

type Names = HashSet<Vec<u8>>;

pub struct Query {
    pub words: Vec<Word>,
    pub files: bool,
    pub dirs: bool,
    pub most: usize,
    /// Names, by directory, to return whenever they fit, since the caller will raise them.
    pub favoured: HashMap<Vec<u8>, Names>,
}

/// Its score, its path, and whether it is a directory. The best sorts first.
pub type FuzzyHit = (Reverse<i32>, Vec<u8>, bool);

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

/// Scores the entries of a depth-first walk.
struct Scorer<'a> {
    query: &'a Query,
    selection: &'a Selection,
    /// For each directory on the way down from the scope, one for each word.
    fits: Vec<FolderFit>,
    /// The last directory that had a hit or was jumped to, and its favoured names.
    folder: Option<(Vec<u8>, Option<&'a Names>)>,
    buffer: Vec<u8>,
    favoured: Vec<FuzzyHit>,
    hits: First<FuzzyHit>,
}

impl<'a> Scorer<'a> {
    fn new(query: &'a Query, selection: &'a Selection) -> Self {
        let fits = vec![FolderFit::default(); query.words.len()];
        let (folder, buffer, favoured) = Default::default();
        Self { query, selection, fits, folder, buffer, favoured, hits: First::new(query.most) }
    }

    fn descend(&mut self, name: &[u8], name_letters: u32) {
        let (name, parent) =
            (lowercase(name, &mut self.buffer), self.fits.len() - self.query.words.len());
        for (word, at) in self.query.words.iter().zip(parent..) {
            self.fits.push(word.fit_folder(self.fits[at], name, name_letters));
        }
    }

    /// Returns whether it is another directory than the last.
    fn turn_to(&mut self, folder: Folder) -> bool {
        let is_new = self.folder.as_ref().is_none_or(|(last, _)| last != folder.rest);
        if is_new {
            let names = self.query.favoured.get(&self.selection.display_path(&folder.place(b"")));
            self.folder = Some((folder.rest.to_vec(), names));
        }
        is_new
    }

    /// For an entry whose directory is not reached from its parent.
    fn consider_live(&mut self, entry: LiveEntry, _: &mut Report) {
        let (folder, name) = entry.place.split();
        if self.turn_to(folder) {
            self.fits.truncate(self.query.words.len());
            for name in folder.rest.split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
                self.descend(name, letters(name));
            }
        }
        self.consider(folder, name, entry.is_dir, letters(name));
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
        let query = self.query;
        let lowered = lowercase(name, &mut self.buffer);
        let words = query.words.iter().zip(&self.fits[self.fits.len() - query.words.len()..]);
        let scores = words.map(|(word, fit)| word.score(*fit, lowered, name_letters));
        let Some(sum) = scores.sum::<Option<i32>>() else { return };
        // Of equal fits, the short name in the shallow directory is the likelier.
        let length = (name.len() + folder.rest.len() / 2).min(100);
        let score = sum / query.words.len().max(1) as i32 - length as i32;
        self.turn_to(folder);
        let dir = || self.selection.display_path(&folder.place(b""));
        let hit = || (Reverse(score), join(&dir(), name), is_dir);
        if matches!(self.folder, Some((_, Some(favoured))) if favoured.contains(name)) {
            self.favoured.push(hit());
        } else {
            self.hits.offer(|last| Reverse(score) <= last.0, hit);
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
        self.fits.truncate(self.fits.len() - self.query.words.len());
    }
}

/// How many fit, and the best `most` with the favoured ones. The selection has one scope.
pub fn fuzzy(
    tree: Option<&RwLock<Tree>>,
    query: &Query,
    selection: &Selection,
    stop: &Stop,
) -> ((usize, Vec<FuzzyHit>), Report) {
    let new_scorer = || Scorer::new(query, selection);
    let mut resident = new_scorer();
    let mut left = selection.walk_resident(tree.map(RwLock::read).as_deref(), &mut resident);
    (left.wants_dirs, left.files) = (true, Vec::new());
    let (live, report) =
        selection.finish_walk(left, Vec::new(), stop, new_scorer, Scorer::consider_live);
    let Scorer { mut hits, mut favoured, .. } = resident;
    for part in live {
        hits.merge(part.hits, |hit| hit);
        favoured.extend(part.favoured);
    }
    ((hits.total + favoured.len(), [hits.into_sorted(), favoured].concat()), report)
}
