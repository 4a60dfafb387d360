//! The common kind of glob, whose last part has only text, stars and short lists of choices.
//!
//! Matching that part by hand, and the rest once for each directory, is far faster than a regex.

use memchr::memmem::Finder;

use crate::tree::fingerprint::{NameFingerprint, SuffixFilter, letters, tail};

/// Trying more names than this on each file is slower than the regex.
const MAX_EXPANSIONS: usize = 48;

/// A file can match one of the globs only if its name fits.
#[derive(Clone, Default)]
pub struct NameGlobs {
    pub globs: Vec<String>,
    wildcards: Vec<Wildcard>,
    /// Whether the name alone decides, in any directory.
    pub is_unanchored: bool,
    /// For each glob, the directories that it names outright at its start, each with its slash.
    fixed_starts: Vec<Vec<u8>>,
    /// Otherwise a name that fits may yet not match.
    pub is_exact: bool,
}

#[derive(Clone)]
struct Wildcard {
    prefix: Vec<u8>,
    /// None if there is no star.
    starred: Option<(Vec<Finder<'static>>, Vec<u8>)>,
    fingerprint: NameFingerprint,
    tail_mask: u32,
    suffixes: SuffixFilter,
}

/// A name with its `{a,b}` and `[ab]` written out. None if it has anything more than those.
fn expand(name: &str) -> Option<Vec<String>> {
    if name.matches(['{', '[']).count() > MAX_EXPANSIONS {
        return None;
    }
    let Some(open) = name.find(['{', '[']) else {
        return (!name.contains(['}', ']'])).then(|| vec![name.to_owned()]);
    };
    let (head, is_class) = (&name[..open], name[open..].starts_with('['));
    let (inside, end) = name[open + 1..].split_once(if is_class { ']' } else { '}' })?;
    let choices: Vec<_> = match is_class {
        true => inside.split_inclusive(|_| true).collect(),
        false => inside.split(',').collect(),
    };
    let is_plain = |choice: &&str| match is_class {
        true => choice.bytes().all(|byte| byte.is_ascii_alphanumeric()),
        false => !choice.is_empty() && !choice.contains(['{', '[', ']']),
    };
    if choices.is_empty() || !choices.iter().all(is_plain) || head.contains(['}', ']']) {
        return None;
    }
    let ends = expand(end).filter(|ends| ends.len() * choices.len() <= MAX_EXPANSIONS)?;
    Some(
        choices
            .iter()
            .flat_map(|it| ends.iter().map(move |end| [head, it, end].concat()))
            .collect(),
    )
}

/// With each `[xX]`, which is how a glob ignores case, as `x`.
fn fold_case(name: &str) -> String {
    let mut parts = name.split('[');
    let head = parts.next().unwrap_or_default().to_owned();
    parts.fold(head, |folded, part| match part.as_bytes() {
        [a, b, b']', ..] if a.is_ascii_alphabetic() && a.eq_ignore_ascii_case(b) => {
            folded + &part[..1] + &part[3..]
        }
        _ => folded + "[" + part,
    })
}

impl NameGlobs {
    pub fn new<'a>(globs: impl Iterator<Item = &'a String>) -> Option<Self> {
        let mut all = Self { is_unanchored: true, is_exact: true, ..Self::default() };
        for glob in globs {
            all.globs.push(glob.clone());
            let (dirs, name) = glob.split_at(glob.rfind('/').map_or(0, |slash| slash + 1));
            let name = if name == "**" { "*" } else { name };
            let is_special = |c: char| matches!(c, '\\' | '?') || c.is_whitespace();
            if glob.starts_with(['!', '#'])
                || glob.contains(is_special)
                || dirs.contains('[')
                || name.is_empty()
                || name.contains("**")
            {
                return None;
            }
            if let Some(exact) = expand(name) {
                all.wildcards.extend(exact.iter().map(|name| Wildcard::new(name)));
            } else {
                all.wildcards
                    .extend(expand(&fold_case(name))?.iter().map(|it| Wildcard::in_any_case(it)));
                all.is_exact = false;
            }
            all.is_unanchored &= matches!(dirs, "" | "**/");
            let anchored = dirs.strip_prefix('/').unwrap_or(dirs).split_inclusive('/');
            let fixed = anchored.take_while(|dir| !dir.contains(['*', '{', '}']));
            all.fixed_starts.push(fixed.flat_map(str::bytes).collect());
        }
        (all.wildcards.len() <= MAX_EXPANSIONS).then_some(all)
    }

    pub fn fixes_directories(&self) -> bool {
        self.fixed_starts.iter().all(|start| !start.is_empty())
    }

    /// Whether a file below this directory, given from the working directory, could match.
    pub fn may_match_below(&self, dir: &[u8]) -> bool {
        let agrees =
            |start: &Vec<u8>| start.iter().zip(dir.iter().chain(b"/")).all(|(a, b)| a == b);
        self.fixed_starts.iter().any(agrees)
    }

    #[inline]
    pub fn may_match_among(&self, files: &SuffixFilter) -> bool {
        self.wildcards.iter().any(|wildcard| files.has_all(&wildcard.suffixes))
    }

    #[inline(always)]
    pub fn may_match(&self, name: NameFingerprint) -> bool {
        let fits = |Wildcard { fingerprint: own, tail_mask, .. }: &Wildcard| {
            ((name.tail ^ own.tail) & tail_mask) | (own.letters & !name.letters) == 0
        };
        if let [only] = &self.wildcards[..] { fits(only) } else { self.wildcards.iter().any(fits) }
    }

    /// False only for a file that no filter with these globs admits.
    pub fn may_match_name(&self, name: &[u8]) -> bool {
        // globset treats a name that ends in a dot in its own way.
        name.ends_with(b".") || self.may_match(NameFingerprint::of(name)) && self.matches(name)
    }

    #[inline]
    pub fn matches(&self, name: &[u8]) -> bool {
        !self.is_exact || self.wildcards.iter().any(|wildcard| wildcard.matches(name))
    }
}

impl Wildcard {
    fn new(text: &str) -> Self {
        let end = text.rsplit('*').next().unwrap_or_default().as_bytes();
        let fingerprint = NameFingerprint { letters: letters(text.as_bytes()), tail: tail(end) };
        let mut parts = text.split('*');
        let prefix = parts.next().unwrap_or_default().into();
        let suffix = parts.next_back();
        let middles = parts.map(|part| Finder::new(part).into_owned()).collect();
        let starred = suffix.map(|suffix| (middles, suffix.into()));
        Self {
            prefix,
            starred,
            fingerprint,
            tail_mask: tail(&vec![0xFF; end.len()]),
            suffixes: SuffixFilter::of(end),
        }
    }

    /// Only its fingerprint counts.
    fn in_any_case(text: &str) -> Self {
        let exact = Self::new(text);
        Self {
            tail_mask: exact.tail_mask & !0x2020_2020,
            suffixes: SuffixFilter::default(),
            ..exact
        }
    }

    #[inline]
    fn matches(&self, name: &[u8]) -> bool {
        let Some((middles, suffix)) = &self.starred else { return name == self.prefix };
        // Comparing bytes in place beats a call to `memcmp`, as most names differ at once.
        let fits = name.len() >= self.prefix.len() + suffix.len()
            && self.prefix.iter().zip(name).all(|(a, b)| a == b)
            && suffix.iter().rev().zip(name.iter().rev()).all(|(a, b)| a == b);
        fits && {
            let inner = &name[self.prefix.len()..name.len() - suffix.len()];
            let skip =
                |rest: &'_ [u8], middle: &Finder| Some(middle.find(rest)? + middle.needle().len());
            middles
                .iter()
                .try_fold(0, |at, middle| Some(at + skip(&inner[at..], middle)?))
                .is_some()
        }
    }
}
