//! From a regex to the features that any match must have.
//!
//! A plan may admit text that does not match. It never rules out text that does.

use regex_syntax::hir::{Class, Hir, HirKind};

use crate::index::grams::{
    CAPITAL, FOLDED_TO_ASCII, Feature, LONGEST_FEATURE, NON_ASCII, Symbol, features_of,
    normalize_byte, symbol,
};

/// Room to expand one `.`. More strings than this cost more time than they save reads.
const MAX_STRINGS: usize = 40;
/// A class is expanded with up to this many members outside ASCII, enough for a letter's cases.
const MAX_HIGH_MEMBERS: usize = 8;
/// Stands for a character outside ASCII, of unknown length.
const UNKNOWN_HIGH: Symbol = 0x3F;
/// By this many features, only the text itself is left.
const MAX_FEATURES: usize = 96;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub enum Plan {
    Has(Feature),
    /// With no parts, this admits everything.
    All(Vec<Plan>),
    Any(Vec<Plan>),
}

pub const EVERYTHING: Plan = Plan::All(Vec::new());

/// Parses with ripgrep's settings. None if the regex is invalid.
pub fn parse(regex: &str, ignore_case: bool) -> Option<Hir> {
    let mut parser = regex_syntax::ParserBuilder::new();
    parser.utf8(false).multi_line(true).case_insensitive(ignore_case).build().parse(regex).ok()
}

impl Plan {
    pub fn for_regex(regex: Option<&Hir>) -> Self {
        regex.map_or(EVERYTHING, |hir| shape(hir).into_plan())
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let branches = distinct(parts.into_iter().map(Self::into_parts).collect());
        // What every branch needs is asked for once.
        let mut shared = branches.first().cloned().unwrap_or_default();
        shared.retain(|part| branches.iter().all(|branch| branch.contains(part)));
        let own =
            |branch: Vec<Self>| Self::all(branch.into_iter().filter(|part| !shared.contains(part)));
        let rests: Vec<_> = branches.into_iter().map(own).collect();
        if !rests.is_empty() && !rests.contains(&EVERYTHING) {
            shared.push(Self::Any(rests));
        }
        Self::all(shared)
    }

    fn into_parts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts,
            other => vec![other],
        }
    }

    fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = distinct(parts.into_iter().flat_map(Self::into_parts).collect());
        parts.truncate(MAX_FEATURES);
        Self::All(parts)
    }
}

/// Each as `grams::normalize_byte` gives it.
type Strings = Vec<Vec<Symbol>>;

enum Shape {
    /// Every match reads as one of these.
    Exact(Strings),
    Open(Plan),
}

impl Shape {
    fn into_plan(self) -> Plan {
        match self {
            Self::Exact(strings) => plan_for(&strings),
            Self::Open(plan) => plan,
        }
    }
}

fn plan_for(strings: &Strings) -> Plan {
    Plan::any(strings.iter().map(|string| {
        let known = string.split(|&symbol| symbol == UNKNOWN_HIGH).flat_map(features_of);
        let high = NON_ASCII.into_iter().filter(|_| string.contains(&UNKNOWN_HIGH));
        Plan::all(known.chain(high).map(Plan::Has))
    }))
}

fn distinct<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort_unstable();
    items.dedup();
    items
}

fn normalized(bytes: &[u8]) -> Vec<Symbol> {
    bytes.iter().copied().map(normalize_byte).collect()
}

fn shape(hir: &Hir) -> Shape {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => Shape::Exact(vec![vec![]]),
        HirKind::Literal(literal) => Shape::Exact(vec![normalized(&literal.0)]),
        HirKind::Class(class) => class_shape(class),
        HirKind::Capture(capture) => shape(&capture.sub),
        HirKind::Concat(parts) => sequence(parts.iter().map(shape)),
        HirKind::Alternation(branches) => choice(branches.iter().map(shape).collect()),
        HirKind::Repetition(repeat) => match (repeat.min, repeat.max, shape(&repeat.sub)) {
            (0, Some(1), once) => choice(vec![once, Shape::Exact(vec![vec![]])]),
            (0, ..) => Shape::Open(EVERYTHING),
            (min, max, Shape::Exact(once))
                if once.len() < 8 && once.iter().all(|string| string.len() < 256) =>
            {
                let copies = min.min(LONGEST_FEATURE as u32);
                let start = sequence((0..copies).map(|_| Shape::Exact(once.clone())));
                if max == Some(copies) { start } else { Shape::Open(start.into_plan()) }
            }
            (.., once) => Shape::Open(once.into_plan()),
        },
    }
}

fn class_shape(class: &Class) -> Shape {
    let members: Vec<Vec<u8>> = match class {
        Class::Unicode(class) => (class.iter().flat_map(|range| range.start()..=range.end()))
            .filter(|member| !FOLDED_TO_ASCII.contains(member))
            .take(128 + MAX_HIGH_MEMBERS + 1)
            .map(|member| member.to_string().into_bytes())
            .collect(),
        Class::Bytes(class) => (class.iter().flat_map(|range| range.start()..=range.end()))
            .map(|member| vec![member])
            .collect(),
    };
    let (ascii, high) = members.split_at(members.partition_point(|member| member.is_ascii()));
    let present = ascii.iter().fold(0u128, |all, member| all | 1 << symbol(member[0]));
    // A small letter stands for both cases, and any other gap for an underscore too.
    let is_needed = |&it: &Symbol| {
        present >> it & 1 == 1 && (it & CAPITAL == 0 || present >> (it ^ CAPITAL) & 1 == 0)
    };
    let mut strings: Strings = (0..128).filter(is_needed).map(|it| vec![it]).collect();
    if high.len() > MAX_HIGH_MEMBERS {
        strings.push(vec![UNKNOWN_HIGH]);
    } else {
        strings.extend(distinct(high.iter().map(|member| normalized(member)).collect()));
    }
    if (1..=MAX_STRINGS).contains(&strings.len()) {
        Shape::Exact(strings)
    } else {
        Shape::Open(EVERYTHING)
    }
}

fn choice(branches: Vec<Shape>) -> Shape {
    let mut strings = Vec::new();
    for branch in &branches {
        match branch {
            Shape::Exact(more) if strings.len() + more.len() <= MAX_STRINGS => {
                strings.extend_from_slice(more);
            }
            _ => return Shape::Open(Plan::any(branches.into_iter().map(Shape::into_plan))),
        }
    }
    Shape::Exact(distinct(strings))
}

fn sequence(parts: impl Iterator<Item = Shape>) -> Shape {
    let mut required = Vec::new();
    let mut run: Strings = vec![vec![]];
    for part in parts {
        let next = match part {
            Shape::Exact(next) => next,
            Shape::Open(plan) => {
                required.extend([plan_for(&run), plan]);
                run = vec![vec![]];
                continue;
            }
        };
        if run.len() * next.len() > MAX_STRINGS || run[0].len() > MAX_FEATURES {
            // Go on from the run's last symbols, so that windows across the cut still count.
            required.push(plan_for(&run));
            let tail = |string: &Vec<Symbol>| {
                string[string.len().saturating_sub(LONGEST_FEATURE - 1)..].to_vec()
            };
            run = distinct(run.iter().map(tail).collect());
            if run.len() * next.len() > MAX_STRINGS {
                run = vec![vec![]];
            }
        }
        if let [only] = &next[..] {
            run.iter_mut().for_each(|head| head.extend(only));
        } else {
            run = run
                .iter()
                .flat_map(|head| next.iter().map(move |end| [&head[..], end].concat()))
                .collect();
        }
    }
    if required.is_empty() {
        return Shape::Exact(run);
    }
    required.push(plan_for(&run));
    Shape::Open(Plan::all(required))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::index::testing::Random;

    fn admits(plan: &Plan, text: &str) -> bool {
        holds(plan, &distinct(features_of(&normalized(text.as_bytes()))))
    }

    fn holds(plan: &Plan, features: &[Feature]) -> bool {
        match plan {
            Plan::Has(feature) => features.binary_search(feature).is_ok(),
            Plan::All(parts) => parts.iter().all(|part| holds(part, features)),
            Plan::Any(parts) => parts.iter().any(|part| holds(part, features)),
        }
    }

    #[test]
    fn plans_admit_matches_and_rule_out_near_misses() {
        for (regex, matching, ruled_out) in [
            ("needle", "a needle", "a needl e"),
            ("(?i)stack", "STACK", "stick"),
            ("TODO", "TODO", "todo"),
            ("f_op", "file->f_op", "out of options"),
            ("f[ _]op", "of options", "f_ok"),
            ("f[ _]op", "f_op", "f ok"),
            ("(?i)f_op", "F_OP", "F OP"),
            ("alpha|gamma", "gamma", "alph gamm"),
            ("def (load|save)_user", "def save_user", "def drop_user"),
            ("gr[ae]yish", "greyish", "groyish"),
            ("use.after", "use-after", "use of after"),
            ("use.after", "use→after", "use of after"),
            ("colou?red", "colored", "coloared"),
            (r"\w+_lock\w*", "x_locked", "x_lick"),
            ("first.*second", "first, second", "first, third"),
            ("(abc){2,}", "abcabc", "abc abc"),
            (r"\p{Greek}", "λ", "lambda"),
            ("文档", "文档", "説明"),
            ("文档", "写文档吧", "档文 文件 存档"),
            ("文", "文档", "档案"),
            ("文[档件]夹", "文件夹", "文件 夹"),
            ("第3章", "第3章", "第3节"),
            ("文.夹", "文件夹", "文件"),
            ("(?i)σοφια", "ΣΟΦΙΑ", "σοφος"),
            (r"(?-u)\xE6\x96", "文", "text"),
            (r"\bword\b$", "a word", "a ward"),
            (r"one\ntwo", "one\ntwo", "two\none"),
        ] {
            let plan = Plan::for_regex(parse(regex, false).as_ref());
            assert!(admits(&plan, matching), "{regex} lost {matching}");
            assert!(!admits(&plan, ruled_out), "{regex} admitted {ruled_out}");
        }
    }

    #[test]
    fn a_plan_admits_every_text_that_its_regex_matches() {
        let atoms = [
            "ab",
            "Ab",
            "CDE",
            "_",
            " ",
            "1",
            "文",
            "档文",
            "é",
            ".",
            "[a-c]",
            "[文档]",
            "[^a]",
            r"\w",
            "(ab|文档)",
            "(CDE)?",
            "(ab)+",
            "(?:b_){2}",
            "c*",
            "(?i:cde)",
            r"\b",
            "(a|.*)",
        ];
        let pieces = ["ab", "Ab", "CDE", "cde", "_", " ", "1", "文", "档", "档文", "é", "b_", "c"];
        let mut random = Random(7);
        let mut string = |parts: &[&str], least: usize| -> String {
            (0..least + random.below(4)).map(|_| parts[random.below(parts.len())]).collect()
        };
        let texts: Vec<_> = (0..400).map(|_| string(&pieces, 8)).collect();
        let (mut matched, mut ruled_out) = (0, 0);
        for _ in 0..300 {
            let regex = string(&atoms, 2);
            let plan = Plan::for_regex(parse(&regex, false).as_ref());
            let matcher = regex_automata::meta::Regex::new(&regex).unwrap();
            for text in &texts {
                if matcher.is_match(text) {
                    assert!(admits(&plan, text), "{regex} lost {text}");
                    matched += usize::from(plan != EVERYTHING);
                } else if ruled_out < 1000 {
                    ruled_out += usize::from(!admits(&plan, text));
                }
            }
        }
        assert!(matched > 500 && ruled_out == 1000, "{matched} and {ruled_out}");
    }

    #[test]
    fn what_every_branch_needs_is_asked_for_once() {
        let all = |features: &[Feature]| Plan::all(features.iter().copied().map(Plan::Has));
        let either = Plan::Any(vec![all(&[2]), all(&[3])]);
        assert_eq!(Plan::any([all(&[1, 2]), all(&[1, 3])]), Plan::All(vec![Plan::Has(1), either]));
        assert_eq!(Plan::any([all(&[1, 2]), all(&[1])]), all(&[1]));
        assert_eq!(Plan::any([all(&[1]), EVERYTHING]), EVERYTHING);
    }

    #[test]
    fn a_regex_with_nothing_to_go_on_admits_everything() {
        for regex in [r"\w{5}\s+\w{5}", "abc", "needle|x", "(needle)*", ""] {
            assert_eq!(Plan::for_regex(parse(regex, false).as_ref()), EVERYTHING, "{regex}");
        }
    }
}
