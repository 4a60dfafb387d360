//! Compiling a search's patterns as ripgrep does.

use std::sync::{Arc, OnceLock};

use grep_regex::{Error, RegexMatcherBuilder};
use grep_searcher::Encoding;
use regex_syntax::hir::Hir;

use crate::index::plan::{EVERYTHING, Plan, parse};
use crate::search::dfa_prefilter::DfaPrefilter;
use crate::search::literals::{self, Literals};
use crate::search::matcher::{Build, Compiled, LinePrefilter};

/// Up to this many files are searched sooner than a shortcut is built.
const MAX_PLAIN_FILES: usize = 8;
/// Past this many files, ripgrep's matcher repays the time that it takes to build.
const MAX_LIGHT_FILES: usize = 256;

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

pub struct Pattern {
    pub plan: Plan,
    pub options: Options,
    /// Set if it is the regex that ripgrep builds, apart from `whole_word`, for single lines.
    hir: Option<Hir>,
    // Compiling can take longer than finding that the index has no candidate.
    light: OnceLock<Option<Build>>,
    full: OnceLock<Result<Build, Error>>,
    prefilter: OnceLock<Option<LinePrefilter>>,
}

impl Pattern {
    pub fn new(options: Options) -> Self {
        // Joined as the matcher joins them, since a group may open in one and close in the next.
        let group = |pattern: &String| match options.fixed_string {
            true => format!("(?:{})", regex_syntax::escape(pattern)),
            false => format!("(?:{pattern})"),
        };
        let regex = options.patterns.iter().map(group).collect::<Vec<_>>().join("|");
        let hir = parse(&regex, options.case == Case::Ignore);
        let mut plan = Plan::for_regex(hir.as_ref());
        if options.case == Case::Smart {
            plan = Plan::any([plan, Plan::for_regex(parse(&regex, true).as_ref())]);
        }
        if options.invert || options.encoding.is_some() || !options.reads_bom {
            // A line can fail to match anywhere, and the index knows one reading of the bytes.
            plan = EVERYTHING;
        }
        let hir = hir.filter(|_| options.case != Case::Smart && !options.multiline);
        let (light, full, prefilter) = Default::default();
        Self { plan, options, hir, light, full, prefilter }
    }

    /// The matcher that suits a search of so many files.
    pub fn matcher(&self, files: usize) -> Result<Compiled, &Error> {
        let hir = self.hir.as_ref().filter(|hir| {
            let is_plain = self.plan != EVERYTHING && !self.options.whole_word;
            let is_early = files <= MAX_LIGHT_FILES && self.full.get().is_none();
            is_plain && is_early && !hir.properties().is_alternation_literal()
        });
        let light = hir.and_then(|hir| self.light.get_or_init(|| Build::light(hir)).as_ref());
        let build = light.map_or_else(|| self.full(), Ok)?.clone();
        let prefilter =
            (files > MAX_PLAIN_FILES).then(|| self.prefilter.get_or_init(|| self.prefilter()));
        Ok(Compiled { build, prefilter: prefilter.cloned().flatten() })
    }

    fn prefilter(&self) -> Option<LinePrefilter> {
        let hir = self.hir.as_ref().filter(|hir| !hir.properties().is_literal())?;
        match literals::required(hir) {
            Some(texts) => {
                Literals::new(hir, &texts, self.options.whole_word).map(LinePrefilter::Literals)
            }
            None => DfaPrefilter::new(hir).map(Arc::new).map(LinePrefilter::Dfa),
        }
    }

    fn full(&self) -> Result<&Build, &Error> {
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
                .map(Build::Full)
        };
        self.full.get_or_init(compile).as_ref()
    }
}
