//! Why a search passes over a path.

use std::fs;
use std::path::PathBuf;

use crate::fs::evidence::Evidence;
use crate::fs::platform::{as_path, below, is_hidden};
use crate::fs::rules::{Layer, Rules, Sources, Verdict};
use crate::search::files::selection::{Place, Selection};

/// "hidden", "link" or "ignored", and for the last the rule's text and its file.
pub type Cause = (&'static str, Option<String>, Option<PathBuf>);

/// The outermost directory on the way to `path` that is left out, or else the path itself.
/// None if a scope reaches it, if none holds it, or if only a glob or a type leaves it out.
pub fn why_left_out(selection: &Selection, path: &[u8]) -> Option<(Place, Cause)> {
    let scopes = selection.scopes.iter().enumerate();
    let each =
        scopes.filter_map(|(index, scope)| Some((index, below(&scope.canonical_path, path)?)));
    let causes: Option<Vec<_>> = each.map(|(scope, rest)| cause(selection, scope, rest)).collect();
    causes?.into_iter().next()
}

fn cause(selection: &Selection, scope: usize, rest: &[u8]) -> Option<(Place, Cause)> {
    let mut place = Place { scope, rest: Vec::new() };
    let mut rules = Rules::read_above(&selection.canonical_path(&place), &selection.cwd);
    for name in rest.split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
        let (dir, folder) = (selection.canonical_path(&place), place.as_folder());
        let sources = Sources::read(as_path(&dir), &Evidence::default());
        rules = rules.with(Layer::new(&dir, sources).as_ref());
        let entry = folder.place(name);
        let path = selection.canonical_path(&entry);
        if !selection.follow && as_path(&path).is_symlink() {
            return Some((entry, ("link", None, None)));
        }
        let is_dir = fs::metadata(as_path(&path)).ok()?.is_dir();
        let mut listed = fs::read_dir(as_path(&dir)).ok()?.flatten();
        let is_hidden = is_hidden(&listed.find(|it| it.file_name() == as_path(name))?, name);
        let rule = rules.rule(&path, || selection.match_path(folder, name), is_dir);
        let rule = rule.filter(|_| !selection.filter.no_ignore);
        let (verdict, ripgrep_path) = (Verdict::of(rule), || selection.ripgrep_path(folder, name));
        if !selection.filter.admits(name, is_dir, is_hidden, &mut None, ripgrep_path, || verdict) {
            let cause = match rule {
                Some(rule) if verdict == Verdict::Ignored => {
                    ("ignored", Some(rule.original().into()), rule.from().map(PathBuf::from))
                }
                None if is_hidden && !selection.filter.hidden => ("hidden", None, None),
                _ => return None,
            };
            return Some((entry, cause));
        }
        place = entry;
    }
    None
}
