//! Leaving out what a caller may not be shown, before it is read. Python writes the rules.
//!
//! Rules see absolute paths, and a directory's ends in a slash.

use std::path::Path;

use regex_automata::meta::Regex;
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

use crate::fs::platform::{as_bytes, below, join};

/// Regexes over bytes, each with whether it denies. The first that matches a whole path decides.
pub type RuleList = Vec<(String, bool)>;

pub struct Gate {
    /// A path is denied if any one list denies it.
    lists: Vec<(Regex, Vec<bool>)>,
    /// A link may lead only into these. None means anywhere.
    folders: Option<Vec<Vec<u8>>>,
}

impl Gate {
    pub fn new(lists: Vec<RuleList>, folders: Option<Vec<Vec<u8>>>) -> Result<Self, String> {
        let bytes = syntax::Config::new().unicode(false).utf8(false);
        let config = Regex::config().utf8_empty(false).nfa_size_limit(None);
        let compile = |list: RuleList| {
            let whole: Vec<_> = list.iter().map(|rule| format!("(?is:{})$", rule.0)).collect();
            let regex = Regex::builder().syntax(bytes).configure(config.clone()).build_many(&whole);
            Ok((regex.map_err(|it| it.to_string())?, list.iter().map(|rule| rule.1).collect()))
        };
        Ok(Self { lists: lists.into_iter().map(compile).collect::<Result<_, String>>()?, folders })
    }

    /// Whether a rule names this very path.
    pub fn names(&self, path: &[u8]) -> bool {
        let input = Input::new(path).anchored(Anchored::Yes);
        self.lists.iter().any(|(regex, denies)| {
            regex.search_half(&input).is_some_and(|found| denies[found.pattern().as_usize()])
        })
    }

    /// Whether a rule names this path, or a directory above it.
    pub fn covers(&self, path: &[u8]) -> bool {
        self.names(path) || memchr::memchr_iter(b'/', path).any(|at| self.names(&path[..=at]))
    }

    /// For an entry of a directory that is not denied.
    pub fn denies_entry(&self, dir: &[u8], name: &[u8], is_dir: bool) -> bool {
        !self.lists.is_empty() && self.names(&marked(join(dir, name), is_dir))
    }

    /// Whether a link leads to something that is denied, or outside the folders.
    pub fn denies_target(&self, link: &Path, is_dir: bool) -> bool {
        real_path(link).is_none_or(|target| {
            let holds = |folder: &Vec<u8>| below(folder, &target).is_some();
            self.folders.as_ref().is_some_and(|folders| !folders.iter().any(holds))
                || self.covers(&marked(target, is_dir))
        })
    }
}

pub fn marked(mut path: Vec<u8>, is_dir: bool) -> Vec<u8> {
    if is_dir && !path.ends_with(b"/") {
        path.push(b'/');
    }
    path
}

/// With links resolved, in the form that Python gives a scope.
pub fn real_path(path: &Path) -> Option<Vec<u8>> {
    let real = path.canonicalize().ok()?;
    if !cfg!(windows) {
        return Some(as_bytes(&real).to_vec());
    }
    let real: Vec<_> =
        as_bytes(&real).iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
    Some(match real.strip_prefix(b"//?/UNC/") {
        Some(share) => [b"//", share].concat(),
        None => real.strip_prefix(b"//?/").unwrap_or(&real).to_vec(),
    })
}
