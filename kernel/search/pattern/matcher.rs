//! The matcher that ripgrep's searcher is given: a light regex, or else ripgrep's own.

use std::ops::Range;
use std::sync::Arc;

use grep_matcher::{ByteSet, LineMatchKind, LineTerminator, Match, Matcher, NoCaptures, NoError};
use grep_regex::RegexMatcher;

use crate::search::pattern::dfa_prefilter::DfaPrefilter;
use crate::search::pattern::light_regex::LightRegex;

#[derive(Clone)]
pub enum Compiled {
    Light(Arc<LightRegex>),
    Full(RegexMatcher, Option<Arc<LinePrefilter>>),
}

/// A faster way to the lines that may match than ripgrep's own.
pub enum LinePrefilter {
    Dfa(DfaPrefilter),
    /// Not even ripgrep's own is used.
    Off,
}

impl Matcher for Compiled {
    type Captures = NoCaptures;
    type Error = NoError;

    fn new_captures(&self) -> Result<NoCaptures, NoError> {
        Ok(NoCaptures::new())
    }

    #[inline]
    fn find_at(&self, text: &[u8], at: usize) -> Result<Option<Match>, NoError> {
        match self {
            Self::Light(regex) => Ok(regex.find(text, at).map(|it| Match::new(it.start, it.end))),
            Self::Full(matcher, _) => matcher.find_at(text, at),
        }
    }

    #[inline]
    fn shortest_match_at(&self, text: &[u8], at: usize) -> Result<Option<usize>, NoError> {
        match self {
            Self::Light(regex) => Ok(regex.find_end(text, at)),
            Self::Full(matcher, _) => matcher.shortest_match_at(text, at),
        }
    }

    #[inline]
    fn find_candidate_line(&self, text: &[u8]) -> Result<Option<LineMatchKind>, NoError> {
        let (matcher, prefilter) = match self {
            Self::Light(regex) => return Ok(regex.find_line(text)),
            Self::Full(matcher, prefilter) => (matcher, prefilter.as_deref()),
        };
        let among =
            |lines: Range<usize>| match matcher.find_candidate_line(&text[lines.clone()]).ok()?? {
                LineMatchKind::Candidate(at) => Some(LineMatchKind::Candidate(lines.start + at)),
                LineMatchKind::Confirmed(at) => {
                    // A match at the very end of these lines belongs to the line after them.
                    let is_within = at < lines.len() || lines.end == text.len();
                    is_within.then_some(LineMatchKind::Confirmed(lines.start + at))
                }
            };
        match prefilter {
            Some(LinePrefilter::Dfa(dfa)) => Ok(dfa.find(text, among)),
            Some(LinePrefilter::Off) => {
                Ok(matcher.shortest_match(text)?.map(LineMatchKind::Confirmed))
            }
            None => matcher.find_candidate_line(text),
        }
    }

    fn non_matching_bytes(&self) -> Option<&ByteSet> {
        match self {
            Self::Light(_) => None,
            Self::Full(matcher, _) => matcher.non_matching_bytes(),
        }
    }

    fn line_terminator(&self) -> Option<LineTerminator> {
        match self {
            Self::Light(_) => Some(LineTerminator::byte(b'\n')),
            Self::Full(matcher, _) => matcher.line_terminator(),
        }
    }
}
