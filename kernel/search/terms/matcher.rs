//! Finding the terms of a search by words in a text.
//!
//! A word starts and ends where an identifier splits: at punctuation, between letters and digits,
//! and before a capital that follows a small letter or precedes one, as in `parse|HTTP|Server`.

use memchr::memmem;
use regex_syntax::hir::Hir;

use crate::index::plan::Plan;

/// A set of terms, one bit for each.
pub type TermSet = u64;
pub const MAX_TERMS: usize = TermSet::BITS as usize;

/// The texts that count as one term.
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct Term {
    /// In lower-case ASCII, of two characters or more. They match whole words in any case, and
    /// runs of words: `websocket` matches `WebSocket`.
    pub words: Vec<String>,
    /// These match as written, but not as a part of a longer identifier.
    pub literals: Vec<String>,
}

impl Term {
    pub fn plan(&self) -> Plan {
        let texts = || self.words.iter().chain(&self.literals);
        let extends_another =
            |text: &String| self.words.iter().any(|word| word != text && text.starts_with(word));
        let shortest = texts().filter(|text| !extends_another(text));
        Plan::any(shortest.map(|text| Plan::for_regex(Some(&Hir::literal(text.as_bytes())))))
    }
}

struct Word {
    text: Vec<u8>,
    /// Its first eight bytes, and which of those exist.
    head: u64,
    head_mask: u64,
    term: usize,
}

pub struct TermMatcher {
    /// By the low five bits of three bytes, whether a word may start with them.
    may_start: Box<[bool; 1 << 15]>,
    /// By the low five bits of their first two bytes.
    words: Vec<Vec<Word>>,
    literals: Vec<(memmem::Finder<'static>, usize)>,
}

impl TermMatcher {
    pub fn new(terms: &[Term]) -> Self {
        let mut may_start = Box::new([false; 1 << 15]);
        let mut words: Vec<Vec<Word>> = (0..1 << 10).map(|_| Vec::new()).collect();
        let mut literals = Vec::new();
        for (term, texts) in terms.iter().enumerate() {
            for text in texts.words.iter().map(String::as_bytes) {
                let pair = push_byte(push_byte(0, text[0]), text[1]);
                match text.get(2) {
                    Some(&third) => may_start[push_byte(pair, third)] = true,
                    None => may_start[pair << 5..][..32].fill(true),
                }
                let head_mask = u64::MAX >> (8 * 8usize.saturating_sub(text.len()));
                let head = folded_head(text) & head_mask;
                words[pair].push(Word { text: text.to_vec(), head, head_mask, term });
            }
            let finder = |text: &String| (memmem::Finder::new(text).into_owned(), term);
            literals.extend(texts.literals.iter().map(finder));
        }
        Self { may_start, words, literals }
    }

    /// Calls `found(offset, term)`: for the words in order, and then for each literal in order.
    pub fn find(&self, text: &[u8], mut found: impl FnMut(usize, usize)) {
        let mut recent = 0;
        for (at, &byte) in text.iter().enumerate() {
            recent = push_byte(recent, byte);
            if self.may_start[recent % (1 << 15)] && at >= 2 {
                self.find_words_at(text, at - 2, &mut found);
            }
        }
        if text.len() >= 2 {
            self.find_words_at(text, text.len() - 2, &mut found);
        }
        let is_inside_name = |at: usize| {
            let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
            at > 0 && is_name(&text[at - 1]) && text.get(at).is_some_and(is_name)
        };
        for (finder, term) in &self.literals {
            for at in finder.find_iter(text) {
                if !is_inside_name(at) && !is_inside_name(at + finder.needle().len()) {
                    found(at, *term);
                }
            }
        }
    }

    pub fn terms_in(&self, text: &[u8]) -> TermSet {
        let mut terms = 0;
        self.find(text, |_, term| terms |= 1 << term);
        terms
    }

    #[inline(never)]
    fn find_words_at(&self, text: &[u8], at: usize, found: &mut impl FnMut(usize, usize)) {
        if !is_boundary(text, at) {
            return;
        }
        let (rest, mut seen): (_, TermSet) = (&text[at..], 0);
        let head = folded_head(rest);
        for word in &self.words[push_byte(push_byte(0, rest[0]), rest[1])] {
            if head & word.head_mask == word.head
                && rest.get(..word.text.len()).is_some_and(|it| it.eq_ignore_ascii_case(&word.text))
                && is_boundary(text, at + word.text.len())
                && seen >> word.term & 1 == 0
            {
                seen |= 1 << word.term;
                found(at, word.term);
            }
        }
    }
}

/// The low five bits of a letter are the same in both cases.
#[inline(always)]
fn push_byte(recent: usize, byte: u8) -> usize {
    recent << 5 | usize::from(byte & 31)
}

fn folded_head(text: &[u8]) -> u64 {
    let padded = || std::array::from_fn(|at| text.get(at).copied().unwrap_or(0));
    u64::from_le_bytes(text.first_chunk().copied().unwrap_or_else(padded)) | 0x2020_2020_2020_2020
}

fn is_boundary(text: &[u8], at: usize) -> bool {
    if at == 0 {
        return true;
    }
    match &text[at - 1..] {
        [b'A'..=b'Z', b'A'..=b'Z', next, ..] => next.is_ascii_lowercase(),
        [b'A'..=b'Z', b'A'..=b'Z']
        | [b'A'..=b'Z' | b'a'..=b'z', b'a'..=b'z', ..]
        | [b'0'..=b'9', b'0'..=b'9', ..] => false,
        _ => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_match_where_identifiers_split_and_literals_as_written() {
        let texts = |texts: &str| texts.split_whitespace().map(String::from).collect();
        for (words, literals, text, expected) in [
            ("port ports", "", "port Ports PORT_x export portal xPort", &[0, 5, 11, 33][..]),
            ("http server", "", "parseHTTPServer HTTPS", &[5, 9]),
            ("websocket", "", "WebSocket websockets web_socket", &[0]),
            ("io", "", "io ratio IOError x.io", &[0, 9, 19]),
            ("sha 256", "", "SHA256 2560", &[0, 3]),
            ("configuration", "", "configurations Configuration", &[15]),
            ("", "get_x", "get_x _get_x get_xy GET_X (get_x)", &[0, 27]),
            ("", "登录", "a登录b", &[1]),
        ] {
            let matcher =
                TermMatcher::new(&[Term { words: texts(words), literals: texts(literals) }]);
            let mut found = Vec::new();
            matcher.find(text.as_bytes(), |at, _| found.push(at));
            assert_eq!(found, expected, "{text}");
        }
    }
}
