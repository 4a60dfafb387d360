//! Which entries a search takes, with the meaning of ripgrep's flags.

use std::cell::LazyCell;
use std::sync::LazyLock;

use ignore::Match;
use ignore::overrides::{Override, OverrideBuilder};
use ignore::types::{FileTypeDef, Types, TypesBuilder};

use crate::fs::platform::as_path;
use crate::fs::rules::Verdict;
use crate::search::files::name_glob::NameGlobs;
use crate::tree::fingerprint::NameFingerprint;
use crate::tree::visibility::Visibility;

static FILE_TYPES: LazyLock<Vec<FileTypeDef>> =
    LazyLock::new(|| TypesBuilder::new().add_defaults().definitions());

#[derive(Clone, Default)]
pub struct Filter {
    /// None if there are no globs.
    globs: Option<Override>,
    has_includes: bool,
    has_excludes: bool,
    types: Option<Types>,
    /// Every file that is admitted fits one of these.
    pub names: Option<NameGlobs>,
    /// A file that fits them is admitted, if its directory fits too.
    names_decide: bool,
    pub hidden: bool,
    pub no_ignore: bool,
    skipped_names: Vec<Vec<u8>>,
}

/// Whether the globs admit a directory's files, their names aside.
pub type DirMemo = Option<bool>;

/// File types by their names in ripgrep 15.0, and by the globs that another version gives them.
pub type FileTypes = (Vec<String>, Vec<String>);

fn select_types((names, globs): &FileTypes) -> Result<Option<Types>, ignore::Error> {
    if names.is_empty() && globs.is_empty() {
        return Ok(None);
    }
    let mut builder = TypesBuilder::new();
    let is_named = |kind: &&FileTypeDef| names.iter().any(|it| it == kind.name() || it == "all");
    for kind in FILE_TYPES.iter().filter(is_named) {
        kind.globs().iter().try_for_each(|glob| builder.add(kind.name(), glob))?;
    }
    if !globs.is_empty() {
        globs.iter().try_for_each(|glob| builder.add("given", glob))?;
        builder.select("given");
    }
    names.iter().fold(&mut builder, |builder, name| builder.select(name)).build().map(Some)
}

impl Filter {
    pub fn new(
        cwd: &[u8],
        globs: &[String],
        types: &FileTypes,
        hidden: bool,
        no_ignore: bool,
        skipped_names: Vec<Vec<u8>>,
    ) -> Result<Self, ignore::Error> {
        let mut overrides = OverrideBuilder::new(as_path(cwd));
        for glob in globs {
            overrides.add(glob)?;
        }
        let (overrides, types) = (overrides.build()?, select_types(types)?);
        let (has_includes, has_excludes) =
            (overrides.num_whitelists() > 0, overrides.num_ignores() > 0);
        let names = match &types {
            _ if has_includes => NameGlobs::new(globs.iter().filter(|glob| !glob.starts_with('!'))),
            Some(types) => NameGlobs::new(types.definitions().iter().flat_map(FileTypeDef::globs)),
            None => None,
        };
        let can_decide = |it: &NameGlobs| it.is_exact && (it.is_unanchored || globs.len() == 1);
        Ok(Self {
            globs: (!overrides.is_empty()).then_some(overrides),
            has_includes,
            has_excludes,
            types,
            names_decide: has_includes && !has_excludes && names.as_ref().is_some_and(can_decide),
            names,
            hidden,
            no_ignore,
            skipped_names,
        })
    }

    /// The least visible entries that it can take.
    pub fn reach(&self) -> Visibility {
        match self {
            _ if self.no_ignore || self.has_includes => Visibility::Ignored,
            _ if self.hidden || self.types.is_some() => Visibility::Hidden,
            _ => Visibility::Visible,
        }
    }

    /// False only for a file that `admits` would refuse.
    #[inline]
    pub fn may_admit_file(&self, name: NameFingerprint) -> bool {
        self.names.as_ref().is_none_or(|names| names.may_match(name))
    }

    /// `ripgrep_path` gives the path as ripgrep would print it, which is what globs see.
    #[inline]
    pub fn admits(
        &self,
        name: &[u8],
        is_dir: bool,
        is_hidden: bool,
        memo: &mut DirMemo,
        ripgrep_path: impl FnOnce() -> Vec<u8>,
        verdict: impl FnOnce() -> Verdict,
    ) -> bool {
        // They are the folders of version control, which all start with a dot.
        if name.starts_with(b".") && self.skipped_names.iter().any(|skipped| skipped == name) {
            return false;
        }
        let by_globs = || {
            let Some(globs) = &self.globs else { return Match::None };
            let path = ripgrep_path();
            globs.matched(as_path(path.strip_prefix(b"./").unwrap_or(&path)), is_dir)
        };
        // globset treats a name that ends in a dot in its own way.
        if let Some(names) = self.names.as_ref().filter(|_| !is_dir && name.last() != Some(&b'.')) {
            if !names.matches(name) {
                return false;
            } else if self.names_decide {
                return names.is_unanchored
                    || *memo.get_or_insert_with(|| by_globs().is_whitelist());
            }
        }
        let verdict = LazyCell::new(|| if self.no_ignore { Verdict::NoRule } else { verdict() });
        let passes = || match *verdict {
            Verdict::NoRule => self.hidden || !is_hidden,
            decided => decided == Verdict::Kept,
        };
        if is_dir && !self.has_excludes && passes() {
            return true;
        }
        if let decided @ (Match::Ignore(_) | Match::Whitelist(_)) = by_globs() {
            return decided.is_whitelist();
        }
        match &self.types {
            Some(types) if !is_dir => {
                *verdict != Verdict::Ignored && types.matched(as_path(name), false).is_whitelist()
            }
            _ => passes(),
        }
    }
}
