//! Ignore files, with ripgrep's precedence.
//!
//! The `ignore` crate matches each file's globs, but keeps the chain of files private to its
//! walker. A resident tree needs the chain to test one new entry, and to see when it changes.

use std::array::from_fn;
use std::io::BufRead;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use ignore::gitignore::{Gitignore, GitignoreBuilder, Glob, gitconfig_excludes_path};

use crate::fs::evidence::Evidence;
use crate::fs::platform::{Stamp, as_bytes, as_path, below, symlink_metadata};

/// Strongest first. Only the first two apply outside a repository.
const RULE_FILES: [&str; 3] = [".rgignore", ".ignore", ".gitignore"];
const RULE_NAMES: [&str; 5] = [RULE_FILES[0], RULE_FILES[1], RULE_FILES[2], ".git", ".jj"];
const FIRST_GIT_KIND: usize = 2;
const KINDS: usize = RULE_FILES.len() + 1;

pub fn affects_rules(name: &[u8]) -> bool {
    // Some file systems ignore case.
    name.starts_with(b".") && RULE_NAMES.iter().any(|it| name.eq_ignore_ascii_case(it.as_bytes()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    NoRule,
    Ignored,
    Kept,
}

/// What one directory adds to the rules, as text.
#[derive(Clone, Default, PartialEq)]
pub struct Sources {
    /// The rule files, then the repository's `info/exclude`.
    pub texts: [Vec<u8>; KINDS],
    pub is_repository: bool,
    /// ripgrep follows a worktree's relative `gitdir` from the working directory, not from here.
    has_relative_pointer: bool,
    /// Some of it lies where a watch on the directory sees no change.
    pub is_unwatched: bool,
}

impl Sources {
    /// As in ripgrep, a rule file that cannot be read has no rules.
    pub fn read(dir: &Path, evidence: &Evidence) -> Self {
        evidence.note_entries(dir, &RULE_NAMES);
        let mut sources = Self::default();
        for (text, name) in sources.texts.iter_mut().zip(RULE_FILES) {
            let path = dir.join(name);
            if let Ok(metadata) = symlink_metadata(&path) {
                *text = evidence.read(&path);
                // A read that failed may work the next time, with no event in between.
                let failed = text.is_empty() && metadata.len() > 0;
                sources.is_unwatched |=
                    failed || metadata.is_symlink() || Stamp::of(&metadata).is_linked();
            }
        }
        let git = fs::metadata(dir.join(".git"));
        sources.is_repository = git.is_ok() || dir.join(".jj").exists();
        sources.is_unwatched |= sources.is_repository;
        if git.as_ref().is_ok_and(|git| git.is_file()) {
            let pointer = evidence.read(&dir.join(".git"));
            let pointer = String::from_utf8_lossy(&pointer).replace('\\', "/");
            let target = pointer.trim_end().strip_prefix("gitdir: ").map(Path::new);
            let folder = target.filter(|target| target.is_relative()).and_then(Path::parent);
            sources.has_relative_pointer = folder.is_some_and(|it| it.ends_with("worktrees"));
        }
        if let Some(exclude) = git.ok().and_then(|_| exclude_file(dir, evidence)) {
            sources.texts[KINDS - 1] = evidence.read(&exclude);
        }
        sources
    }
}

/// It lies among what a repository's worktrees share. ripgrep finds none for a submodule.
fn exclude_file(dir: &Path, evidence: &Evidence) -> Option<PathBuf> {
    let first_line = |path: &Path| evidence.read(path).lines().next()?.ok();
    let mut git = dir.join(".git");
    if git.is_file() {
        git = dir.join(first_line(&git)?.strip_prefix("gitdir: ")?);
        git = git.join(first_line(&git.join("commondir"))?);
    }
    Some(git.join("info/exclude"))
}

/// The lines that ripgrep reads of a rule file: it stops at one that is not UTF-8.
fn lines(text: &[u8]) -> impl Iterator<Item = String> {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).lines().map_while(Result::ok)
}

/// One rule file.
#[derive(Default)]
struct Matcher {
    globs: Option<Gitignore>,
    /// ripgrep warns of such a line, skips it and keeps the rest.
    has_bad_lines: bool,
}

impl Matcher {
    fn new(text: &[u8], file: impl FnOnce() -> Option<PathBuf>) -> Self {
        if text.is_empty() {
            return Self::default();
        }
        let (mut builder, file) = (GitignoreBuilder::new("."), file());
        let mut has_bad_lines = str::from_utf8(text).is_err();
        for line in lines(text) {
            has_bad_lines |= builder.add_line(file.clone(), &line).is_err();
        }
        Self { globs: builder.build().ok().filter(|globs| !globs.is_empty()), has_bad_lines }
    }

    fn find(&self, path: &[u8], is_dir: bool) -> Option<&Glob> {
        self.globs.as_ref()?.matched(as_path(path), is_dir).inner().copied()
    }
}

pub struct Layer {
    pub dir: Vec<u8>,
    pub sources: Sources,
    matchers: [Matcher; KINDS],
}

impl Layer {
    pub fn new(dir: &[u8], sources: Sources) -> Option<Arc<Self>> {
        (sources != Sources::default()).then(|| {
            let file = |kind: usize| match RULE_FILES.get(kind) {
                Some(name) => Some(as_path(dir).join(name)),
                None => exclude_file(as_path(dir), &Evidence::default()),
            };
            let matchers = from_fn(|kind| Matcher::new(&sources.texts[kind], || file(kind)));
            Arc::new(Self { dir: dir.to_vec(), sources, matchers })
        })
    }

    /// Whether ripgrep warns of a line, or may read other rules than these.
    pub fn has_bad_lines(&self) -> bool {
        self.sources.has_relative_pointer
            || self.matchers.iter().any(|matcher| matcher.has_bad_lines)
    }
}

/// The text of git's global ignore file.
pub fn read_global_rules(evidence: &Evidence) -> Vec<u8> {
    // The settings in which `ignore` looks for that file's name.
    let home = env::home_dir().unwrap_or_default();
    let settings = env::var_os("XDG_CONFIG_HOME").filter(|dir| !dir.is_empty());
    evidence.read(&home.join(".gitconfig"));
    evidence.read(&settings.map_or(home.join(".config"), PathBuf::from).join("git/config"));
    gitconfig_excludes_path().map_or(Vec::new(), |path| evidence.read(&path))
}

/// The rule texts that reach a directory from outside it.
#[derive(Default, PartialEq)]
pub struct OuterIgnoreRules {
    global: Vec<u8>,
    /// Innermost first.
    parents: Vec<(Vec<u8>, Sources)>,
}

impl OuterIgnoreRules {
    pub fn read(dir: &[u8], evidence: &Evidence) -> Self {
        let parents = as_path(dir).ancestors().skip(1);
        let parents = parents.map(|dir| (as_bytes(dir).to_vec(), Sources::read(dir, evidence)));
        Self { global: read_global_rules(evidence), parents: parents.collect() }
    }

    pub fn global_lines(&self) -> impl Iterator<Item = String> {
        lines(&self.global)
    }
}

/// The rules in force inside one directory.
#[derive(Clone, Default)]
pub struct Rules(Arc<Chain>);

#[derive(Default)]
struct Chain {
    /// Innermost first.
    layers: Vec<Arc<Layer>>,
    /// With the directory that `verdict` matches them from.
    global: Arc<(Vec<u8>, Matcher)>,
}

impl Verdict {
    pub fn of(rule: Option<&Glob>) -> Self {
        match rule {
            None => Self::NoRule,
            Some(rule) if rule.is_whitelist() => Self::Kept,
            Some(_) => Self::Ignored,
        }
    }
}

impl Rules {
    pub fn new(outer_rules: &OuterIgnoreRules, cwd: &[u8]) -> Self {
        let layers = outer_rules.parents.iter();
        Self(Arc::new(Chain {
            layers: layers.filter_map(|(dir, sources)| Layer::new(dir, sources.clone())).collect(),
            global: Arc::new((
                cwd.to_vec(),
                Matcher::new(&outer_rules.global, gitconfig_excludes_path),
            )),
        }))
    }

    /// Those that reach a directory from outside it.
    pub fn read_above(dir: &[u8], cwd: &[u8]) -> Self {
        Self::new(&OuterIgnoreRules::read(dir, &Evidence::default()), cwd)
    }

    pub fn with(&self, layer: Option<&Arc<Layer>>) -> Self {
        let Some(layer) = layer else { return self.clone() };
        let layers = [layer].into_iter().chain(&self.0.layers).cloned().collect();
        Self(Arc::new(Chain { layers, global: self.0.global.clone() }))
    }

    pub fn layers(&self) -> &[Arc<Layer>] {
        &self.0.layers
    }

    pub fn has_bad_lines(&self) -> bool {
        self.0.global.1.has_bad_lines || self.0.layers.iter().any(|layer| layer.has_bad_lines())
    }

    /// `path` is absolute, and directly inside the directory that these rules are for.
    pub fn verdict(&self, path: &[u8], is_dir: bool) -> Verdict {
        let match_path = || below(&self.0.global.0, path).unwrap_or(path);
        Verdict::of(self.rule(path, match_path, is_dir))
    }

    /// The one that decides. ripgrep matches the global rules with the path as the caller wrote
    /// it: `match_path`.
    pub fn rule<P: AsRef<[u8]>>(
        &self,
        path: &[u8],
        match_path: impl FnOnce() -> P,
        is_dir: bool,
    ) -> Option<&Glob> {
        let Chain { layers, global } = &*self.0;
        // Git's rules stop at the top of the nearest repository.
        let git_layers =
            layers.iter().position(|layer| layer.sources.is_repository).map_or(0, |top| top + 1);
        let local = (0..KINDS).find_map(|kind| {
            let reach = if kind < FIRST_GIT_KIND { layers.len() } else { git_layers };
            let with_rules = |layer: &&Arc<Layer>| layer.matchers[kind].globs.is_some();
            let mut layers = layers[..reach].iter().filter(with_rules);
            layers.find_map(|layer| layer.matchers[kind].find(below(&layer.dir, path)?, is_dir))
        });
        if local.is_some() || git_layers == 0 || global.1.globs.is_none() {
            return local;
        }
        global.1.find(match_path().as_ref(), is_dir)
    }
}

#[cfg(test)]
mod tests;
