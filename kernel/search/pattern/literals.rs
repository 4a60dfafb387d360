//! Finding the lines that hold a text which every match must have.
//!
//! The regex engine looks only at a regex's ends, and may settle for one common letter there.

use std::ops::Range;

use aho_corasick::{Span, packed};
use memchr::memmem;
use regex_syntax::hir::literal::{Extractor, Seq};
use regex_syntax::hir::{Hir, HirKind};

/// Shorter texts are found too often, and more of them too slowly.
const MIN_BYTES: usize = 4;
/// The same for texts that are the whole match, and so are seldom found in vain.
const MIN_WHOLE_BYTES: usize = 3;
const MAX_TEXTS: usize = 32;

pub struct Literals {
    finder: Finder,
    /// Finding one of them is finding a match.
    pub is_exact: bool,
}

enum Finder {
    One(Box<memmem::Finder<'static>>),
    Several(Box<packed::Searcher>),
}

/// Every match has one of these texts. The shortest of them is as long as can be found.
pub fn required(hir: &Hir) -> Option<Seq> {
    let start = |hir: &Hir| Some(Extractor::new().limit_total(MAX_TEXTS).extract(hir));
    let mut choices = vec![start(hir)];
    match hir.kind() {
        HirKind::Capture(group) => return required(&group.sub),
        HirKind::Concat(parts) => {
            let is_after_a_gap =
                |at: &usize| start(&parts[at - 1]).is_some_and(|it| !it.is_exact());
            let rests = (1..parts.len().min(16)).filter(is_after_a_gap);
            choices.extend(rests.map(|at| start(&Hir::concat(parts[at..].to_vec()))));
        }
        HirKind::Alternation(branches) if branches.len() <= MAX_TEXTS => {
            choices.push(branches.iter().try_fold(Seq::empty(), |mut all, branch| {
                all.union(&mut required(branch)?);
                Some(all)
            }));
        }
        _ => {}
    }
    choices[1..].iter_mut().flatten().for_each(Seq::make_inexact);
    let usable = choices.into_iter().flatten().filter(|texts| {
        texts.len().is_some_and(|len| len <= MAX_TEXTS) && texts.min_literal_len() > Some(0)
    });
    usable.rev().max_by_key(Seq::min_literal_len)
}

impl Literals {
    /// None if the regex requires no texts that are quick to find.
    pub fn new(hir: &Hir, whole_word: bool) -> Option<Self> {
        let texts = required(hir)?;
        let all = texts.literals()?;
        let least = if texts.is_exact() { MIN_WHOLE_BYTES } else { MIN_BYTES };
        if all.iter().any(|text| text.len() < least || text.as_bytes().contains(&b'\n')) {
            return None;
        }
        let finder = match all {
            [text] => Finder::One(Box::new(memmem::Finder::new(text).into_owned())),
            _ => Finder::Several(Box::new(packed::Searcher::new(all)?)),
        };
        let is_exact = texts.is_exact() && hir.properties().look_set().is_empty() && !whole_word;
        Some(Self { finder, is_exact })
    }

    /// The leftmost of the texts from `at` on. Of two that start together, the regex's first.
    #[inline]
    pub fn find(&self, text: &[u8], at: usize) -> Option<Range<usize>> {
        match &self.finder {
            Finder::One(finder) => {
                let start = at + finder.find(&text[at..])?;
                Some(start..start + finder.needle().len())
            }
            Finder::Several(finder) => {
                Some(finder.find_in(text, Span::from(at..text.len()))?.range())
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::plan::parse;

    #[test]
    fn the_longest_required_texts_are_chosen() {
        for (regex, expected, is_exact) in [
            ("kzalloc|kcalloc", "kzalloc kcalloc", true),
            (r"\w+_barrier\w*", "_barrier", false),
            (r"int .* long_name|(\d+second)", " long_name second", false),
            (r"first|\w+", "", false),
            ("(maybe)?", "", false),
        ] {
            let texts = required(&parse(regex, false).unwrap());
            let found = texts.iter().flat_map(|texts| texts.literals().unwrap());
            let found: Vec<_> =
                found.map(|text| str::from_utf8(text.as_bytes()).unwrap()).collect();
            assert_eq!(found.join(" "), expected);
            assert_eq!(texts.is_some_and(|texts| texts.is_exact()), is_exact, "{regex}");
        }
    }
}
