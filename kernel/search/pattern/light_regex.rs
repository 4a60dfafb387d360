//! A regex that compiles no more of itself than a search needs.
//!
//! ripgrep builds a whole DFA before it starts, which takes up to 15 ms. That is several times
//! longer than searching the few blocks that the index leaves. Here a list of plain names needs no
//! automaton, and Unicode classes are compiled only once a candidate line is not ASCII.

use std::ops::Range;
use std::sync::OnceLock;

use grep_matcher::LineMatchKind;
use regex_automata::Input;
use regex_automata::meta::Regex;
use regex_syntax::hir::{
    Class, ClassBytes, ClassBytesRange, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Look,
    Repetition,
};

use crate::search::pattern::literals::Literals;

/// About a dozen `\w`. That is far below ripgrep's size limit, so it would accept the regex too.
const MAX_WEIGHT: usize = 10_000;
/// A longer line is not tested for ASCII, since it may be searched once for each of its matches.
const MAX_ASCII_LINE_BYTES: usize = 1024;

pub struct LightRegex {
    hir: Hir,
    /// They find the candidate lines, so that the regex only ever reads those.
    literals: Option<Literals>,
    ascii: OnceLock<Regex>,
    unicode: OnceLock<Regex>,
}

impl LightRegex {
    /// None unless the regex is plain enough that ripgrep would surely accept it and agree.
    pub fn new(hir: &Hir, whole_word: bool) -> Option<Self> {
        let mut hir = (weight(hir) <= MAX_WEIGHT).then(|| within_a_line(hir))??;
        let literals = Literals::new(&hir, whole_word);
        if whole_word {
            let edges = [Look::WordStartHalfUnicode, Look::WordEndHalfUnicode];
            let [start, end] = edges.map(Hir::look);
            hir = Hir::concat(vec![start, hir, end]);
        }
        Some(Self { hir, literals, ascii: OnceLock::new(), unicode: OnceLock::new() })
    }

    pub fn has_literals(&self) -> bool {
        self.literals.is_some()
    }

    /// A lazy DFA gives up on these in text that is not ASCII, and a far slower engine takes over.
    pub fn has_word_boundaries(&self) -> bool {
        self.hir.properties().look_set().contains_word()
    }

    #[inline]
    pub fn find_line(&self, text: &[u8]) -> Option<LineMatchKind> {
        match &self.literals {
            Some(literals) => literals.find_line(text),
            None => self.find_end(text, 0).map(LineMatchKind::Confirmed),
        }
    }

    #[inline]
    pub fn find(&self, line: &[u8], at: usize) -> Option<Range<usize>> {
        match &self.literals {
            Some(literals) if literals.is_exact => literals.find(line, at),
            _ => Some(self.regex_for(line).search(&Input::new(line).range(at..))?.range()),
        }
    }

    #[inline]
    pub fn find_end(&self, text: &[u8], at: usize) -> Option<usize> {
        match &self.literals {
            Some(literals) if literals.is_exact => Some(literals.find(text, at)?.end),
            _ => Some(self.regex_for(text).search_half(&Input::new(text).range(at..))?.offset()),
        }
    }

    fn regex_for(&self, text: &[u8]) -> &Regex {
        let is_ascii = self.has_literals() && text.len() <= MAX_ASCII_LINE_BYTES && text.is_ascii();
        let slot = if is_ascii { &self.ascii } else { &self.unicode };
        // Built outside the cell's lock, which a fork would leave held in the child.
        slot.get().unwrap_or_else(|| {
            let config =
                Regex::config().utf8_empty(false).dfa(false).onepass(false).nfa_size_limit(None);
            let mut builder = Regex::builder();
            builder.configure(config.auto_prefilter(!is_ascii));
            let built = match is_ascii {
                true => builder.build_from_hir(&in_ascii(&self.hir)),
                false => builder.build_from_hir(&self.hir),
            };
            slot.get_or_init(|| built.expect("a small regex compiles"))
        })
    }
}

/// Roughly how many states its automaton has.
fn weight(hir: &Hir) -> usize {
    let below = hir.kind().subs().iter().map(weight).fold(1, usize::saturating_add);
    match hir.kind() {
        HirKind::Literal(text) => text.0.len(),
        HirKind::Class(Class::Unicode(class)) => 1 + class.ranges().len(),
        HirKind::Class(Class::Bytes(class)) => 1 + class.ranges().len(),
        HirKind::Repetition(repeat) => {
            below.saturating_mul(repeat.max.unwrap_or(repeat.min).max(1) as usize)
        }
        _ => below,
    }
}

/// The regex with no line break in its classes and no groups. None if ripgrep might refuse it,
/// or treats its anchors specially.
fn within_a_line(hir: &Hir) -> Option<Hir> {
    let all = |parts: &[Hir]| parts.iter().map(within_a_line).collect::<Option<Vec<_>>>();
    match hir.kind() {
        HirKind::Look(Look::Start | Look::End | Look::StartCRLF | Look::EndCRLF) => None,
        HirKind::Empty | HirKind::Look(_) => Some(hir.clone()),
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

/// A regex that matches the same ASCII text, and has a far smaller automaton.
pub fn in_ascii(hir: &Hir) -> Hir {
    match hir.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
            ascii.intersect(class);
            Hir::class(Class::Unicode(ascii))
        }
        HirKind::Repetition(repeat) => {
            Hir::repetition(Repetition { sub: Box::new(in_ascii(&repeat.sub)), ..*repeat })
        }
        HirKind::Capture(group) => in_ascii(&group.sub),
        HirKind::Concat(parts) => Hir::concat(parts.iter().map(in_ascii).collect()),
        HirKind::Alternation(branches) => Hir::alternation(branches.iter().map(in_ascii).collect()),
        _ => hir.clone(),
    }
}
