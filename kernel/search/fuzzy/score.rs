//! How well one word of a fuzzy query fits a path.
//!
//! The kinds of fit are tried best first: in the name, in the path, scattered, then mistyped.

use crate::tree::fingerprint::letters;

const WHOLE_NAME: i32 = 1000;
const WHOLE_STEM: i32 = 900;
const NAME_START: i32 = 760;
const NAME_WORD: i32 = 700;
const IN_NAME: i32 = 600;
const WHOLE_FOLDER: i32 = 620;
const IN_FOLDER: i32 = 480;
const MISTYPED: i32 = 520;
const PER_TYPO: i32 = 90;
const SCATTERED_IN_NAME: i32 = 460;
const SCATTERED_IN_PATH: i32 = 100;
const PER_GAP: i32 = 30;

/// In lower case, as are all the texts that it is matched with.
pub struct Word {
    text: Vec<u8>,
    letters: u32,
    /// For each length of its start, the letters of the rest.
    letters_after: Vec<u32>,
    typos: u32,
    /// It was followed by a slash, and so fits a folder only.
    is_folder: bool,
    /// For each byte, where in the word it stands.
    places: Box<[u64; 256]>,
}

/// How a word fits a directory's path, worked out once for all its entries.
#[derive(Clone, Copy, Default)]
pub struct FolderFit {
    score: Option<i32>,
    /// How many of the word's bytes the path has in order.
    reached: usize,
}

fn starts_word(text: &[u8], at: usize) -> bool {
    at == 0 || !text[at - 1].is_ascii_alphanumeric()
}

fn stem_len(name: &[u8]) -> usize {
    name.iter().rposition(|&byte| byte == b'.').filter(|&dot| dot > 0).unwrap_or(name.len())
}

/// How many of `word`'s bytes `text` has in order.
#[inline]
fn reach(word: &[u8], text: &[u8]) -> usize {
    text.iter().fold(0, |reached, byte| reached + usize::from(word.get(reached) == Some(byte)))
}

/// The jumps that it takes to find `word` scattered in `text`. One to mid-word counts twice.
fn gaps(word: &[u8], text: &[u8]) -> i32 {
    let (mut reached, mut gaps, mut next) = (0, 0, 0);
    for (at, byte) in text.iter().enumerate() {
        if word.get(reached) == Some(byte) {
            gaps += i32::from(at != next) * (2 - i32::from(starts_word(text, at)));
            (reached, next) = (reached + 1, at + 1);
        }
    }
    gaps
}

impl Word {
    pub fn new(word: &[u8]) -> Self {
        let text = word.strip_suffix(b"/").unwrap_or(word);
        let mut places = Box::new([0; 256]);
        for (place, &byte) in text.iter().take(64).enumerate() {
            places[usize::from(byte)] |= 1 << place;
        }
        Self {
            text: text.to_vec(),
            letters: letters(text),
            letters_after: (0..=text.len()).map(|start| letters(&text[start..])).collect(),
            typos: match text.len() {
                4..=8 => 1,
                9..=64 => 2,
                _ => 0,
            },
            is_folder: text.len() < word.len(),
            places,
        }
    }

    /// The fit of a directory, from that of its parent and its own name.
    pub fn fit_folder(&self, parent: FolderFit, name: &[u8], name_letters: u32) -> FolderFit {
        let lacking = (self.letters & !name_letters).count_ones();
        let own = if lacking > self.typos {
            None
        } else if lacking == 0 && self.find_in(name).next().is_some() {
            Some(if name.len() == self.text.len() { WHOLE_FOLDER } else { IN_FOLDER })
        } else {
            self.count_typos(name).map(|typos| IN_FOLDER - 2 * PER_TYPO * typos)
        };
        let reached = parent.reached + reach(&self.text[parent.reached..], name);
        let scattered =
            (reached == self.text.len() && !self.is_folder).then_some(SCATTERED_IN_PATH);
        FolderFit { score: parent.score.max(own).max(scattered), reached }
    }

    /// False only if `score` would give None.
    #[inline]
    pub fn may_fit(&self, folder: FolderFit, name_letters: u32) -> bool {
        let mut lacking = self.letters & !name_letters;
        for _ in 0..self.typos {
            lacking &= lacking.wrapping_sub(1);
        }
        let may_scatter = self.letters_after[folder.reached] & !name_letters == 0;
        folder.score.is_some() | (!self.is_folder & ((lacking == 0) | may_scatter))
    }

    pub fn score(&self, folder: FolderFit, name: &[u8], name_letters: u32) -> Option<i32> {
        let mut best = folder.score;
        if self.is_folder {
            return best;
        }
        let lacking = (self.letters & !name_letters).count_ones();
        if lacking == 0 && reach(&self.text, name) == self.text.len() {
            let quality = |at: usize| match at {
                0 if self.text.len() == name.len() => WHOLE_NAME,
                0 if self.text.len() == stem_len(name) => WHOLE_STEM,
                0 => NAME_START,
                _ if starts_word(name, at) => NAME_WORD,
                _ => IN_NAME,
            };
            if let Some(score) = self.find_in(name).map(quality).max() {
                return best.max(Some(score));
            }
            let scattered = SCATTERED_IN_NAME - PER_GAP * gaps(&self.text, name);
            best = best.max(Some(scattered.max(2 * SCATTERED_IN_PATH)));
        }
        if let Some(typos) = (lacking <= self.typos).then(|| self.count_typos(name)).flatten() {
            // A name of about the word's length is likelier to be what was meant.
            let surplus = |len: usize| len.abs_diff(self.text.len()).min(10) as i32;
            let surplus = surplus(stem_len(name)).min(surplus(name.len()));
            best = best.max(Some(MISTYPED + PER_TYPO * (1 - typos) - 12 * surplus));
        }
        best.or_else(|| {
            let rest = &self.text[folder.reached..];
            let may_scatter =
                folder.reached > 0 && self.letters_after[folder.reached] & !name_letters == 0;
            (may_scatter && reach(rest, name) == rest.len()).then_some(SCATTERED_IN_PATH)
        })
    }

    fn find_in(&self, text: &[u8]) -> impl Iterator<Item = usize> {
        let is_word = |window: &[u8]| window.iter().zip(&self.text).all(|(a, b)| a == b);
        text.windows(self.text.len().max(1))
            .zip(0..)
            .filter_map(move |(window, at)| is_word(window).then_some(at))
    }

    /// The fewest edits, a swap of neighbours being one, that put the word somewhere in `text`.
    /// This is Hyyrö's bit-parallel form of the edit-distance table, a column at a time.
    fn count_typos(&self, text: &[u8]) -> Option<i32> {
        if self.typos == 0 || text.len() + (self.typos as usize) < self.text.len() {
            return None;
        }
        let last = 1 << (self.text.len() - 1);
        let (mut rises, mut falls, mut level, mut previous) = (u64::MAX, 0u64, 0u64, 0u64);
        let mut distance = self.text.len() as i32;
        let mut least = distance;
        for &byte in text {
            let equal = self.places[usize::from(byte)];
            let swapped = (!level & equal) << 1 & previous;
            level = ((equal & rises).wrapping_add(rises) ^ rises) | equal | falls | swapped;
            let (up, down) = (falls | !(level | rises), level & rises);
            distance += i32::from(up & last != 0) - i32::from(down & last != 0);
            least = least.min(distance);
            (rises, falls, previous) = (down << 1 | !(level | up << 1), level & up << 1, equal);
        }
        (least <= self.typos as i32).then_some(least)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typos_are_counted_anywhere_in_the_text() {
        for (word, text, typos) in [
            ("tcp_input", "xtcp_input.c", Some(0)),
            ("tcp_inptu", "tcp_input.c", Some(1)),
            ("tpc_inptu", "tcp_input.c", Some(2)),
            ("wrokspace", "my_workspace.py", Some(1)),
            ("confg", "config", Some(1)),
            ("conffig", "config", Some(1)),
            ("cnofgi", "config", None),
        ] {
            assert_eq!(Word::new(word.as_bytes()).count_typos(text.as_bytes()), typos, "{word}");
        }
    }
}
