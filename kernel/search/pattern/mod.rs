//! Compiling a search's patterns as ripgrep does.

pub mod dfa_prefilter;
pub mod light_regex;
pub mod literals;
pub mod matcher;

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use grep_regex::{Error, RegexMatcher, RegexMatcherBuilder};
use grep_searcher::{ConfigError, Encoding};
use parking_lot::Mutex;
use regex_syntax::hir::Hir;

use crate::index::plan::{EVERYTHING, Plan, parse};
use crate::search::pattern::dfa_prefilter::DfaPrefilter;
use crate::search::pattern::light_regex::LightRegex;
use crate::search::pattern::matcher::{Compiled, LinePrefilter};

/// Up to this many files are searched in less time than a prefilter takes to build.
const MAX_PLAIN_FILES: usize = 8;
const MAX_RECENT: usize = 16;

/// The small regexes of the last searches, oldest first. A page's context, its hints and its next
/// page all search for the same one again. It is only ever tried, as a fork may leave it locked.
static RECENT: Mutex<VecDeque<Arc<Parsed>>> = Mutex::new(VecDeque::new());

/// What the kernel needs of Python's `GrepOptions`.
#[cfg_attr(feature = "python", derive(pyo3::FromPyObject))]
pub struct Options {
    pattern: Vec<String>,
    ignore_case: bool,
    smart_case: bool,
    fixed_string: bool,
    whole_word: bool,
    pub multiline: bool,
    pub invert: bool,
    /// Binary files are searched as text.
    pub text: bool,
    encoding: Option<String>,
    mode: String,
    pub max_count: Option<u64>,
    pub lines_before: usize,
    pub lines_after: usize,
}

impl Options {
    pub fn reads_bom(&self) -> bool {
        self.encoding.as_deref() != Some("none")
    }

    /// Whether the files with no match are wanted.
    pub fn wants_unmatched(&self) -> bool {
        self.mode == "unmatched"
    }
}

/// All that a parsed regex depends on.
#[derive(PartialEq)]
struct Source {
    regex: String,
    ignore_case: bool,
    smart_case: bool,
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
        let hir = parse(&source.regex, source.ignore_case);
        let mut plan = Plan::for_regex(hir.as_ref());
        if source.smart_case {
            plan = Plan::any([plan, Plan::for_regex(parse(&source.regex, true).as_ref())]);
        }
        let hir = hir.filter(|_| !source.smart_case && !source.multiline);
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
    pub encoding: Option<Encoding>,
    pub max_line_bytes: usize,
    max_regex_bytes: usize,
    parsed: Arc<Parsed>,
    // Compiling can take longer than finding that the index has no candidate.
    full: OnceLock<Result<RegexMatcher, Error>>,
    prefilter: OnceLock<Option<Arc<LinePrefilter>>>,
}

impl Pattern {
    pub fn new(
        mut options: Options,
        max_regex_bytes: usize,
        max_line_bytes: usize,
    ) -> Result<Self, ConfigError> {
        options.smart_case &= !options.ignore_case;
        let named = options.encoding.as_deref().filter(|label| !matches!(*label, "auto" | "none"));
        let encoding = named.map(Encoding::new).transpose()?;
        // Joined as the matcher joins them, since a group may open in one and close in the next.
        let group = |pattern: &String| match options.fixed_string {
            true => format!("(?:{})", regex_syntax::escape(pattern)),
            false => format!("(?:{pattern})"),
        };
        let regex = options.pattern.iter().map(group).collect::<Vec<_>>().join("|");
        let Options { ignore_case, smart_case, whole_word, multiline, .. } = options;
        let parsed =
            Parsed::cached(Source { regex, ignore_case, smart_case, whole_word, multiline });
        let (full, prefilter) = Default::default();
        Ok(Self { options, encoding, max_line_bytes, max_regex_bytes, parsed, full, prefilter })
    }

    pub fn plan(&self) -> &Plan {
        static UNPLANNED: Plan = EVERYTHING;
        // A line can fail to match anywhere, and the index knows one decoding of the bytes.
        let is_blind = self.options.invert || self.encoding.is_some() || !self.options.reads_bom();
        if is_blind { &UNPLANNED } else { &self.parsed.plan }
    }

    /// The error that ripgrep would give. Only a regex that might have one is compiled.
    pub fn error(&self) -> Option<&Error> {
        if self.parsed.light.is_some() { None } else { self.full().err() }
    }

    /// The matcher that suits a search of so many files.
    pub fn matcher(&self, files: usize) -> Result<Compiled, &Error> {
        if let Some(light) = &self.parsed.light
            && (light.literals().is_some()
                || *self.plan() != EVERYTHING && !light.has_word_boundaries())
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
        // ripgrep's own way is as good if there is a text to look for.
        literals::required(hir).is_none().then(|| DfaPrefilter::new(hir).map(LinePrefilter::Dfa))?
    }

    fn full(&self) -> Result<&RegexMatcher, &Error> {
        let options = &self.options;
        let compile = || {
            RegexMatcherBuilder::new()
                .multi_line(true)
                .fixed_strings(options.fixed_string)
                .case_insensitive(options.ignore_case)
                .case_smart(options.smart_case)
                .word(options.whole_word)
                .line_terminator((!options.multiline).then_some(b'\n'))
                .ban_byte((!options.text).then_some(0))
                .size_limit(self.max_regex_bytes)
                .build_many(&options.pattern)
        };
        self.full.get_or_init(compile).as_ref()
    }
}
