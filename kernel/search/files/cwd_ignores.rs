//! Finding the directories in which the global ignore rules depend on the working directory.
//!
//! ripgrep matches them with each path as the caller wrote it, and the tree with the path from
//! its root. So `.vscode/*` names another folder once the working directory is not the root.

use crate::fs::platform::join;
use crate::search::files::selection::{Folder, Scope, Selection, contains_cwd, strip_cwd};
use crate::tree::{Dir, Tree};

/// A rule that looks at more than a name, by what it asks of each part of a path.
struct RuleShape {
    /// None for a part with a wildcard.
    parts: Vec<Option<Vec<u8>>>,
    /// It starts with `**/`.
    is_floating: bool,
    /// Any number of parts may follow these.
    is_open: bool,
}

impl RuleShape {
    fn of(line: &str) -> Option<Self> {
        let rule = line.trim_end().trim_start_matches('!').trim_end_matches('/');
        let body = rule.trim_start_matches("**/");
        // A class such as `[!a]` can match a slash, and braces or an escape can hide one.
        let is_opaque = rule.contains("[!")
            || rule.contains("[^")
            || (body.contains('/') && body.contains(['{', '\\']));
        if line.starts_with('#') || !(is_opaque || body.contains('/')) {
            return None;
        }
        let all: Vec<_> = body.strip_prefix('/').unwrap_or(body).split('/').collect();
        let known = all.iter().take_while(|part| !is_opaque && **part != "**");
        let parts: Vec<_> =
            known.map(|part| (!part.contains(['*', '?', '['])).then(|| (*part).into())).collect();
        Some(Self { is_open: parts.len() < all.len(), is_floating: body != rule, parts })
    }

    /// Whether it may match something below `dir` in a way that depends on its `first` parts.
    fn may_reach_below(&self, dir: &[u8], first: usize) -> bool {
        let names: Vec<_> = parts(dir).collect();
        let fits = |names: &[&[u8]]| {
            (self.is_open || names.len() < self.parts.len())
                && (self.parts.iter().zip(names))
                    .all(|(part, name)| part.as_deref().is_none_or(|part| part == *name))
        };
        match self.is_floating {
            true => (0..first.min(names.len())).any(|start| fits(&names[start..])),
            false => fits(&names),
        }
    }
}

fn parts(dir: &[u8]) -> impl Iterator<Item = &[u8]> {
    dir.split(|&byte| byte == b'/').filter(|_| !dir.is_empty())
}

pub struct CwdRelativeIgnores {
    shapes: Vec<RuleShape>,
}

impl CwdRelativeIgnores {
    /// None if the tree's verdicts hold throughout the scope, whose directory is `top`.
    pub fn new(selection: &Selection, scope: &Scope, tree: &Tree, top: &Dir) -> Option<Self> {
        let mut lines = tree.outer_rules.global_lines().peekable();
        let is_same = !contains_cwd(&selection.cwd, &scope.ripgrep_path)
            && strip_cwd(&selection.cwd, &join(&scope.ripgrep_path, b"x")) == join(&top.path, b"x");
        (!selection.filter.no_ignore && !is_same && lines.peek().is_some())
            .then(|| Self { shapes: lines.filter_map(|line| RuleShape::of(&line)).collect() })
    }

    /// False only if the tree's verdicts hold for everything below a directory of the scope.
    pub fn matters_in(&self, selection: &Selection, folder: Folder, dir: &Dir) -> bool {
        let ripgrep_path = selection.ripgrep_path(folder, b"");
        let views = [strip_cwd(&selection.cwd, &ripgrep_path), &dir.path];
        let [match_path, own] = views.map(|view| parts(view).collect::<Vec<_>>());
        let shared =
            match_path.iter().rev().zip(own.iter().rev()).take_while(|(a, b)| a == b).count();
        let reaches = |view: &&[u8]| {
            let differing = parts(view).count() - shared;
            self.shapes.iter().any(|shape| shape.may_reach_below(view, differing))
        };
        contains_cwd(&selection.cwd, &ripgrep_path)
            || (match_path != own && views.iter().any(reaches))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_reaches_only_below_the_folders_that_it_can_name() {
        for (rule, dir, first, reaches) in [
            (".vscode/*", "", 0, true),
            (".vscode/*", ".vscode", 0, true),
            (".vscode/*", "src", 1, false),
            (".vscode/*", ".vscode/deep", 1, false),
            ("/*.c", "src", 1, false),
            ("!a/**/b", "a/x/y/z", 1, true),
            ("**/gen/out", "src/gen", 2, true),
            ("**/gen/out", "src/gen", 1, false),
            ("{a/b,c}", "x/y", 1, true),
        ] {
            let shape = RuleShape::of(rule).unwrap();
            assert_eq!(shape.may_reach_below(dir.as_bytes(), first), reaches, "{rule} in {dir}");
        }
        assert!(
            ["*.o", "build/", "**/x", "# a/b", ""].iter().all(|it| RuleShape::of(it).is_none())
        );
    }
}
