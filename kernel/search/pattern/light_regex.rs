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
};

use crate::index::plan::parse;
use crate::search::pattern::literals::Literals;

/// About a dozen `\w`. That is far below ripgrep's size limit, so it would accept the regex too.
const MAX_WEIGHT: usize = 10_000;
/// A longer line is not tested for ASCII, since it may be searched once for each of its matches.
const MAX_ASCII_LINE_BYTES: usize = 1024;
/// The most members that a letter in any case has.
const MAX_CASES: usize = 4;

pub struct LightRegex {
    hir: Hir,
    whole_word: bool,
    /// They find the candidate lines, so that the regex only ever reads those.
    literals: OnceLock<Option<Literals>>,
    /// It is exact on ASCII text, and elsewhere matches too much.
    loose: OnceLock<Regex>,
    unicode: OnceLock<Regex>,
}

/// The value is made outside the cell's lock, which a fork would leave held in the child.
#[inline]
fn get_or_make<T>(cell: &OnceLock<T>, make: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let made = make();
        cell.get_or_init(|| made)
    })
}

impl LightRegex {
    /// None unless the regex is plain enough that ripgrep would surely accept it and agree.
    pub fn new(hir: &Hir, whole_word: bool) -> Option<Self> {
        let hir = (weight(hir) <= MAX_WEIGHT).then(|| within_a_line(hir))??;
        let (literals, loose, unicode) = Default::default();
        Some(Self { hir, whole_word, literals, loose, unicode })
    }

    #[inline]
    pub fn literals(&self) -> Option<&Literals> {
        get_or_make(&self.literals, || Literals::new(&self.hir, self.whole_word)).as_ref()
    }

    /// A lazy DFA gives up on these in text that is not ASCII, and a far slower engine takes over.
    pub fn has_word_boundaries(&self) -> bool {
        self.whole_word || self.hir.properties().look_set().contains_word()
    }

    #[inline]
    pub fn find_line(&self, text: &[u8]) -> Option<LineMatchKind> {
        use LineMatchKind::{Candidate, Confirmed};
        Some(match self.literals() {
            Some(literals) if literals.is_exact => Confirmed(literals.find(text, 0)?.start),
            Some(literals) => Candidate(literals.find(text, 0)?.start),
            None => Candidate(self.regex(true).search_half(&Input::new(text))?.offset()),
        })
    }

    #[inline]
    pub fn find(&self, line: &[u8], at: usize) -> Option<Range<usize>> {
        match self.literals() {
            Some(literals) if literals.is_exact => literals.find(line, at),
            _ => Some(self.regex_for(line).search(&Input::new(line).range(at..))?.range()),
        }
    }

    #[inline]
    pub fn find_end(&self, line: &[u8], at: usize) -> Option<usize> {
        let input = Input::new(line).range(at..).earliest(true);
        Some(self.regex_for(line).search_half(&input)?.offset())
    }

    fn regex_for(&self, line: &[u8]) -> &Regex {
        self.regex(line.len() <= MAX_ASCII_LINE_BYTES && line.is_ascii())
    }

    fn regex(&self, is_loose: bool) -> &Regex {
        get_or_make(if is_loose { &self.loose } else { &self.unicode }, || {
            let config =
                Regex::config().utf8_empty(false).dfa(false).onepass(false).nfa_size_limit(None);
            let mut builder = Regex::builder();
            builder.configure(config.auto_prefilter(!is_loose || self.literals().is_none()));
            let other = parse(r"(?-u)[\x80-\xFF]+", false).expect("it is valid");
            let mut hir = if is_loose { in_ascii(&self.hir, &other) } else { self.hir.clone() };
            if self.whole_word {
                let [start, end] = [Look::WordStartHalfUnicode, Look::WordEndHalfUnicode];
                hir = Hir::concat(vec![Hir::look(start), hir, Hir::look(end)]);
            }
            builder.build_from_hir(&hir).expect("a small regex compiles")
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
        HirKind::Repetition(it) => Some(Hir::repetition(it.with(within_a_line(&it.sub)?))),
        HirKind::Capture(group) => within_a_line(&group.sub),
        HirKind::Concat(parts) => all(parts).map(Hir::concat),
        HirKind::Alternation(branches) => all(branches).map(Hir::alternation),
    }
}

/// A regex that matches the same ASCII text, and has a far smaller automaton: each large class
/// keeps its ASCII members, and has `other` in place of the rest.
pub fn in_ascii(hir: &Hir, other: &Hir) -> Hir {
    let all = |parts: &[Hir]| parts.iter().map(|part| in_ascii(part, other)).collect();
    match hir.kind() {
        HirKind::Class(Class::Unicode(class))
            if !class.is_ascii()
                && class.iter().map(ClassUnicodeRange::len).sum::<usize>() > MAX_CASES =>
        {
            let mut ascii = ClassUnicode::new([ClassUnicodeRange::new('\0', '\x7f')]);
            ascii.intersect(class);
            Hir::alternation(vec![Hir::class(Class::Unicode(ascii)), other.clone()])
        }
        HirKind::Repetition(repeat) => Hir::repetition(repeat.with(in_ascii(&repeat.sub, other))),
        HirKind::Capture(group) => in_ascii(&group.sub, other),
        HirKind::Concat(parts) => Hir::concat(all(parts)),
        HirKind::Alternation(branches) => Hir::alternation(all(branches)),
        _ => hir.clone(),
    }
}
