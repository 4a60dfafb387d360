//! Finding the lines that hold a text which every match must have.
//!
//! The regex engine looks only at a regex's ends, and may settle for one common letter there.

use grep_matcher::LineMatchKind;
use regex_automata::util::prefilter::Prefilter;
use regex_automata::{MatchKind, Span};
use regex_syntax::hir::literal::{Extractor, Seq};
use regex_syntax::hir::{Hir, HirKind};

/// Shorter texts are found too often, and more of them too slowly.
const MIN_BYTES: usize = 4;
const MAX_TEXTS: usize = 32;

#[derive(Clone)]
pub struct Literals {
    finder: Prefilter,
    /// To hold one is to match.
    is_exact: bool,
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
    /// `texts` are required by `hir`. With `has_more_conditions`, to match it is not enough.
    pub fn new(hir: &Hir, texts: &Seq, has_more_conditions: bool) -> Option<Self> {
        let all = texts.literals()?;
        if all.iter().any(|text| text.len() < MIN_BYTES || text.as_bytes().contains(&b'\n')) {
            return None;
        }
        let finder = Prefilter::new(MatchKind::LeftmostFirst, all).filter(Prefilter::is_fast)?;
        let is_exact =
            texts.is_exact() && hir.properties().look_set().is_empty() && !has_more_conditions;
        Some(Self { finder, is_exact })
    }

    #[inline]
    pub fn find_line(&self, text: &[u8]) -> Option<LineMatchKind> {
        let at = self.finder.find(text, Span::from(0..text.len()))?.start;
        Some(if self.is_exact {
            LineMatchKind::Confirmed(at)
        } else {
            LineMatchKind::Candidate(at)
        })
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
