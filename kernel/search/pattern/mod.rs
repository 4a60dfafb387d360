//! Compiling a search's patterns as ripgrep does.

pub mod dfa_prefilter;
pub mod light_regex;
pub mod literals;
pub mod matcher;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use grep_regex::{Error, RegexMatcher, RegexMatcherBuilder};
use grep_searcher::Encoding;
use parking_lot::Mutex;
use regex_syntax::hir::Hir;

use crate::index::plan::{EVERYTHING, Plan, parse};
use crate::search::pattern::dfa_prefilter::DfaPrefilter;
use crate::search::pattern::light_regex::LightRegex;
use crate::search::pattern::literals::Literals;
use crate::search::pattern::matcher::{Compiled, LinePrefilter};

/// Up to this many files are searched in less time than a prefilter takes to build.
const MAX_PLAIN_FILES: usize = 8;
/// Past this many files, ripgrep's matcher is worth building for a regex with no literals.
const MAX_LIGHT_FILES: usize = 256;
const MAX_RECENT: usize = 16;

/// The small regexes of the last searches, oldest first. A page's context, its hints and its next
/// page all search for the same one again. It is only ever tried, as a fork may leave it locked.
static RECENT: Mutex<VecDeque<Arc<Parsed>>> = Mutex::new(VecDeque::new());

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Sensitive,
    Ignore,
    Smart,
}

pub struct Options {
    pub patterns: Vec<String>,
    pub case: Case,
    pub fixed_string: bool,
    pub whole_word: bool,
    pub multiline: bool,
    pub invert: bool,
    /// Binary files are searched as text.
    pub text: bool,
    pub encoding: Option<Encoding>,
    pub reads_bom: bool,
    /// The files with no match are wanted.
    pub unmatched: bool,
    pub max_count: Option<u64>,
    pub before: usize,
    pub after: usize,
    pub max_regex_bytes: usize,
    pub max_line_bytes: usize,
}

/// All that a parsed regex depends on.
#[derive(PartialEq)]
struct Source {
    regex: String,
    case: Case,
    whole_word: bool,
    multiline: bool,
}

struct Parsed {
    source: Source,
    plan: Plan,
    /// Set if it is the regex that ripgrep builds, apart from `whole_word`, for single lines.
    hir: Option<Hir>,
    light: Option<Arc<LightRegex>>,
}

impl Parsed {
    fn new(source: Source) -> Self {
        let hir = parse(&source.regex, source.case == Case::Ignore);
        let mut plan = Plan::for_regex(hir.as_ref());
        if source.case == Case::Smart {
            plan = Plan::any([plan, Plan::for_regex(parse(&source.regex, true).as_ref())]);
        }
        let hir = hir.filter(|_| source.case != Case::Smart && !source.multiline);
        let light = hir.as_ref().and_then(|hir| LightRegex::new(hir, source.whole_word));
        Self { source, plan, hir, light: light.map(Arc::new) }
    }

    fn cached(source: Source) -> Arc<Self> {
        let known = RECENT
            .try_lock()
            .and_then(|recent| recent.iter().find(|parsed| parsed.source == source).cloned());
        known.unwrap_or_else(|| {
            let parsed = Arc::new(Self::new(source));
            if let Some(mut recent) = RECENT.try_lock().filter(|_| parsed.light.is_some()) {
                if recent.len() == MAX_RECENT {
                    recent.pop_front();
                }
                recent.push_back(parsed.clone());
            }
            parsed
        })
    }
}

pub struct Pattern {
    pub options: Options,
    parsed: Arc<Parsed>,
    // Compiling can take longer than finding that the index has no candidate.
    full: OnceLock<Result<RegexMatcher, Error>>,
    prefilter: OnceLock<Option<Arc<LinePrefilter>>>,
}

impl Pattern {
    pub fn new(options: Options) -> Self {
        // Joined as the matcher joins them, since a group may open in one and close in the next.
        let group = |pattern: &String| match options.fixed_string {
            true => format!("(?:{})", regex_syntax::escape(pattern)),
            false => format!("(?:{pattern})"),
        };
        let regex = options.patterns.iter().map(group).collect::<Vec<_>>().join("|");
        let Options { case, whole_word, multiline, .. } = options;
        let parsed = Parsed::cached(Source { regex, case, whole_word, multiline });
        Self { options, parsed, full: OnceLock::new(), prefilter: OnceLock::new() }
    }

    pub fn plan(&self) -> &Plan {
        static UNPLANNED: Plan = EVERYTHING;
        let Options { invert, encoding, reads_bom, .. } = &self.options;
        // A line can fail to match anywhere, and the index knows one decoding of the bytes.
        if *invert || encoding.is_some() || !reads_bom { &UNPLANNED } else { &self.parsed.plan }
    }

    /// The error that ripgrep would give. Only a regex that might have one is compiled.
    pub fn error(&self) -> Option<&Error> {
        if self.parsed.light.is_some() { None } else { self.full().err() }
    }

    /// The matcher that suits a search of so many files.
    pub fn matcher(&self, files: usize) -> Result<Compiled, &Error> {
        let is_small = files <= MAX_LIGHT_FILES && self.full.get().is_none();
        if let Some(light) = &self.parsed.light
            && (light.has_literals()
                || is_small && *self.plan() != EVERYTHING && !light.has_word_boundaries())
        {
            return Ok(Compiled::Light(light.clone()));
        }
        let full = self.full()?.clone();
        let looks = self.parsed.hir.as_ref().map(|hir| hir.properties().look_set());
        if looks.is_some_and(|looks| looks.contains_anchor_crlf()) {
            // A candidate line is checked without its line feed, so that `(?R:$)` matches after its
            // carriage return. ripgrep mostly takes that way for a regex with word boundaries only.
            let has_words =
                self.options.whole_word || looks.is_some_and(|it| it.contains_word_unicode());
            return Ok(Compiled::Full(full, (!has_words).then(|| Arc::new(LinePrefilter::Off))));
        }
        let build = || self.prefilter.get_or_init(|| self.prefilter().map(Arc::new)).clone();
        Ok(Compiled::Full(full, (files > MAX_PLAIN_FILES).then(build).flatten()))
    }

    fn prefilter(&self) -> Option<LinePrefilter> {
        let hir = self.parsed.hir.as_ref()?;
        match literals::required(hir) {
            Some(_) => Literals::new(hir, self.options.whole_word).map(LinePrefilter::Literals),
            None => DfaPrefilter::new(hir).map(LinePrefilter::Dfa),
        }
    }

    fn full(&self) -> Result<&RegexMatcher, &Error> {
        let options = &self.options;
        let compile = || {
            RegexMatcherBuilder::new()
                .multi_line(true)
                .fixed_strings(options.fixed_string)
                .case_insensitive(options.case == Case::Ignore)
                .case_smart(options.case == Case::Smart)
                .word(options.whole_word)
                .line_terminator((!options.multiline).then_some(b'\n'))
                .ban_byte((!options.text).then_some(0))
                .size_limit(options.max_regex_bytes)
                .build_many(&options.patterns)
        };
        self.full.get_or_init(compile).as_ref()
    }
}
