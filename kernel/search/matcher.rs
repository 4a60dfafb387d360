//! ripgrep's matcher, and a lighter build of the same regex for searches that read little.
//!
//! ripgrep builds a whole DFA before it starts, which takes up to 15 ms. That is several times
//! longer than searching the few blocks that the index leaves of a rare pattern.

use std::sync::Arc;

use grep_matcher::{ByteSet, LineMatchKind, LineTerminator, Match, Matcher, NoCaptures, NoError};
use grep_regex::RegexMatcher;
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look,
    Repetition,
};

use crate::search::dfa_prefilter::DfaPrefilter;
use crate::search::literals::Literals;

/// Far below ripgrep's limit, so that a regex which builds here would build there.
const MAX_LIGHT_BYTES: usize = 1 << 20;

#[derive(Clone)]
pub struct Compiled {
    pub build: Build,
    pub prefilter: Option<LinePrefilter>,
}

#[derive(Clone)]
pub enum Build {
    Full(RegexMatcher),
    Light(Regex),
}

/// A faster way to the lines that may match than the regex's own.
#[derive(Clone)]
pub enum LinePrefilter {
    Literals(Literals),
    Dfa(Arc<DfaPrefilter>),
}

impl Build {
    #[inline]
    fn find_line(&self, text: &[u8]) -> Option<LineMatchKind> {
        match self {
            Self::Full(matcher) => matcher.find_candidate_line(text).ok().flatten(),
            Self::Light(regex) => regex
                .search_half(&Input::new(text))
                .map(|end| LineMatchKind::Confirmed(end.offset())),
        }
    }

    /// None unless the regex is plain enough that ripgrep would surely accept it and agree.
    pub fn light(hir: &Hir) -> Option<Self> {
        let config = Regex::config()
            .utf8_empty(false)
            .dfa(false)
            .onepass(false)
            .nfa_size_limit(Some(MAX_LIGHT_BYTES))
            .hybrid_cache_capacity(16 * MAX_LIGHT_BYTES);
        Regex::builder()
            .configure(config)
            .build_from_hir(&within_a_line(hir)?)
            .ok()
            .map(Self::Light)
    }
}

/// The regex with no line break in its classes and no groups.
fn within_a_line(hir: &Hir) -> Option<Hir> {
    let all = |parts: &[Hir]| parts.iter().map(within_a_line).collect::<Option<Vec<_>>>();
    match hir.kind() {
        HirKind::Empty | HirKind::Look(Look::StartLF | Look::EndLF) => Some(hir.clone()),
        HirKind::Look(_) => None,
        HirKind::Literal(text) => memchr::memchr2(0, b'\n', &text.0).is_none().then(|| hir.clone()),
        HirKind::Class(class) => {
            let mut class = class.clone();
            match &mut class {
                Class::Unicode(class) => {
                    class.difference(&ClassUnicode::new([ClassUnicodeRange::new('\n', '\n')]));
                }
                Class::Bytes(class) => {
                    class.difference(&ClassBytes::new([ClassBytesRange::new(b'\n', b'\n')]));
                }
            }
            (!class.is_empty()).then(|| Hir::class(class))
        }
        HirKind::Repetition(repeat) => {
            let sub = Box::new(within_a_line(&repeat.sub)?);
            Some(Hir::repetition(Repetition { sub, ..*repeat }))
        }
        HirKind::Capture(group) => within_a_line(&group.sub),
        HirKind::Concat(parts) => all(parts).map(Hir::concat),
        HirKind::Alternation(branches) => all(branches).map(Hir::alternation),
    }
}

impl Matcher for Compiled {
    type Captures = NoCaptures;
    type Error = NoError;

    fn new_captures(&self) -> Result<NoCaptures, NoError> {
        Ok(NoCaptures::new())
    }

    #[inline]
    fn find_at(&self, text: &[u8], at: usize) -> Result<Option<Match>, NoError> {
        match &self.build {
            Build::Full(matcher) => matcher.find_at(text, at),
            Build::Light(regex) => {
                let found = regex.search(&Input::new(text).range(at..));
                Ok(found.map(|found| Match::new(found.start(), found.end())))
            }
        }
    }

    #[inline]
    fn shortest_match_at(&self, text: &[u8], at: usize) -> Result<Option<usize>, NoError> {
        match &self.build {
            Build::Full(matcher) => matcher.shortest_match_at(text, at),
            Build::Light(regex) => {
                Ok(regex.search_half(&Input::new(text).range(at..)).map(|end| end.offset()))
            }
        }
    }

    #[inline]
    fn find_candidate_line(&self, text: &[u8]) -> Result<Option<LineMatchKind>, NoError> {
        let among =
            |lines: std::ops::Range<usize>| match self.build.find_line(&text[lines.clone()])? {
                LineMatchKind::Candidate(at) => Some(LineMatchKind::Candidate(lines.start + at)),
                LineMatchKind::Confirmed(at) => {
                    // The end of these lines is no empty line.
                    let is_within = at < lines.len() || lines.end == text.len();
                    is_within.then_some(LineMatchKind::Confirmed(lines.start + at))
                }
            };
        Ok(match &self.prefilter {
            Some(LinePrefilter::Literals(literals)) => literals.find_line(text),
            Some(LinePrefilter::Dfa(dfa)) => dfa.find(text, among),
            None => self.build.find_line(text),
        })
    }

    fn non_matching_bytes(&self) -> Option<&ByteSet> {
        match &self.build {
            Build::Full(matcher) => matcher.non_matching_bytes(),
            Build::Light(_) => None,
        }
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        match &self.build {
            Build::Full(matcher) => matcher.line_terminator(),
            Build::Light(_) => Some(LineTerminator::byte(b'\n')),
        }
    }
}
