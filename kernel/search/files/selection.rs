//! Which files a search covers, and the forms that a path takes within it.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use crate::fs::platform::{Metadata, Stamp, as_path, below, epoch_ns, join, now_ns, split_name};
use crate::fs::rules::{Rules, Verdict};
use crate::search::files::filter::Filter;
use crate::search::files::gate::{Gate, real_path};

/// File times move in ticks, and so can lag the clock.
pub const TICK_NS: i64 = 20_000_000;

/// One file or directory to search.
#[derive(Clone, Default)]
pub struct Scope {
    /// Absolute, with links resolved.
    pub canonical_path: Vec<u8>,
    /// As the caller wrote it.
    pub argument_path: PathBuf,
    /// `argument_path` with `/` as its separator, which is what globs see.
    pub ripgrep_path: Vec<u8>,
    /// As results name it.
    pub display_path: Vec<u8>,
    pub is_dir: bool,
    /// Empty unless it is above the workspace's root, from which paths are then shown.
    pub way_to_root: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Selection {
    pub cwd: Vec<u8>,
    pub scopes: Vec<Scope>,
    pub filter: Arc<Filter>,
    pub follow: bool,
    /// Links that lead into a scope are not followed.
    pub skip_inner_links: bool,
    /// The files that are known not to match, as they are shown.
    pub misses: HashSet<Vec<u8>>,
    /// It judges what lies below the scopes. The scopes themselves are the caller's to judge.
    pub gate: Option<Arc<Gate>>,
    /// The gate stops only links, so that the files which it denies can be counted.
    pub walks_denied: bool,
    /// When the search began.
    pub started_ns: i64,
}

/// A path below one of the scopes.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Place {
    pub scope: usize,
    pub rest: Vec<u8>,
}

impl Place {
    pub fn as_folder(&self) -> Folder<'_> {
        Folder { scope: self.scope, rest: &self.rest }
    }

    /// Its directory and its name.
    pub fn split(&self) -> (Folder<'_>, &[u8]) {
        let (rest, name) = split_name(&self.rest);
        (Folder { scope: self.scope, rest }, name)
    }
}

/// Sorts as a depth-first walk visits.
pub type Order = Vec<u32>;

/// A directory as one scope sees it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Folder<'t> {
    pub scope: usize,
    pub rest: &'t [u8],
}

impl Folder<'_> {
    pub fn place(self, name: &[u8]) -> Place {
        Place { scope: self.scope, rest: join(self.rest, name) }
    }
}

/// What ripgrep leaves of a path before it matches a glob or a global rule.
pub fn strip_cwd<'a>(cwd: &[u8], ripgrep_path: &'a [u8]) -> &'a [u8] {
    let path = ripgrep_path.strip_prefix(b"./").unwrap_or(ripgrep_path);
    let path = path.strip_prefix(b"./").unwrap_or(path);
    // On Unix it cuts by bytes, so that from `/app` it sees `/apple` as `le`.
    let rest = if cfg!(unix) { path.strip_prefix(cwd) } else { below(cwd, path) };
    rest.map_or(path, |rest| rest.strip_prefix(b"/").unwrap_or(rest))
}

/// Whether `strip_cwd` cuts some of the paths below a directory and not others.
pub fn contains_cwd(cwd: &[u8], dir: &[u8]) -> bool {
    !dir.is_empty() && below(dir, cwd).is_some_and(|rest| !rest.is_empty())
}

impl Selection {
    pub fn new(cwd: Vec<u8>, scopes: Vec<Scope>, mut filter: Arc<Filter>, follow: bool) -> Self {
        if scopes.iter().any(|scope| contains_cwd(&cwd, &scope.ripgrep_path)) {
            // The globs may not see every name whole.
            Arc::make_mut(&mut filter).names = None;
        }
        Self { cwd, scopes, filter, follow, started_ns: now_ns(), ..Self::default() }
    }

    pub fn canonical_path(&self, place: &Place) -> Vec<u8> {
        join(&self.scopes[place.scope].canonical_path, &place.rest)
    }

    pub fn display_path(&self, place: &Place) -> Vec<u8> {
        let Scope { display_path, way_to_root, .. } = &self.scopes[place.scope];
        let in_root = below(way_to_root, &place.rest).filter(|_| !way_to_root.is_empty());
        in_root.map_or_else(|| join(display_path, &place.rest), <[u8]>::to_vec)
    }

    /// An entry's path as ripgrep walks it.
    pub fn ripgrep_path(&self, folder: Folder, name: &[u8]) -> Vec<u8> {
        join(&self.scopes[folder.scope].ripgrep_path, &join(folder.rest, name))
    }

    /// An entry's path as ripgrep matches it with globs and with the global rules.
    pub fn match_path(&self, folder: Folder, name: &[u8]) -> Vec<u8> {
        strip_cwd(&self.cwd, &self.ripgrep_path(folder, name)).to_vec()
    }

    pub fn verdict(&self, rules: &Rules, folder: Folder, name: &[u8], is_dir: bool) -> Verdict {
        let path = join(&self.scopes[folder.scope].canonical_path, &join(folder.rest, name));
        Verdict::of(rules.rule(&path, || self.match_path(folder, name), is_dir))
    }

    /// Whether the globs can admit no file below a directory.
    #[inline]
    pub fn can_skip_dir(&self, folder: Folder) -> bool {
        let names = self.filter.names.as_ref().filter(|names| names.fixes_directories());
        !folder.rest.is_empty()
            && names.is_some_and(|it| !it.may_match_below(&self.match_path(folder, b"")))
    }

    /// The paths by which the gate judges a directory: as it was reached, and as it really is.
    pub fn gated_paths(&self, folder: Folder) -> Vec<Vec<u8>> {
        if self.gate.is_none() {
            return Vec::new();
        }
        let path = join(&self.scopes[folder.scope].canonical_path, folder.rest);
        let real = self.follow.then(|| real_path(as_path(&path))).flatten();
        real.filter(|real| *real != path).into_iter().chain([path]).collect()
    }

    /// Whether a walk must pass over an entry of the directory that has these `gated_paths`.
    pub fn is_denied(&self, dirs: &[Vec<u8>], name: &[u8], is_dir: bool) -> bool {
        let gate = self.gate.as_ref().filter(|_| !self.walks_denied);
        gate.is_some_and(|gate| dirs.iter().any(|dir| gate.denies_entry(dir, name, is_dir)))
    }

    pub fn is_recent(&self, time_ns: i64) -> bool {
        time_ns >= self.started_ns - TICK_NS
    }

    pub fn is_new(&self, dir: &Metadata) -> bool {
        dir.created().is_ok_and(|time| self.is_recent(epoch_ns(time)))
    }

    /// A rename sets a directory's change time alone, and a change of its entries both times.
    pub fn has_moved(&self, dir: &Metadata) -> bool {
        let Stamp { changed_ns, mtime_ns, .. } = Stamp::of(dir);
        self.is_recent(changed_ns) && changed_ns != mtime_ns
    }
}
