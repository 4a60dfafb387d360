//! Using the index for the files behind a link that leads to another part of the search.

use std::collections::HashMap;

use crate::fs::platform::{as_bytes, as_path, below, split_name};
use crate::search::files::live::LiveDir;
use crate::search::files::report::Report;
use crate::search::files::selection::{Place, Selection};
use crate::search::grep::candidates::Candidate;
use crate::tree::catalog::Candidates;
use crate::tree::{Contents, Tree};

/// The tree is locked meanwhile, and links can multiply its directories without end.
const MAX_DIRECTORIES: usize = 2000;

/// Walk those of `dirs` that are resident under another name, and leave the others.
/// They are still listed from disk, since the rules and the globs see the link's name.
pub fn pick_behind_links(
    tree: &Tree,
    candidates: &Candidates,
    selection: &Selection,
    dirs: &mut Vec<LiveDir>,
    report: &mut Report,
) -> Vec<Candidate> {
    let (mut files, mut others, catalog) = (Vec::new(), Vec::new(), &tree.catalog);
    for _ in 0..MAX_DIRECTORIES {
        let Some(dir) = dirs.pop() else { break };
        let Some(contents) = resident(tree, selection, &dir.place) else {
            others.push(dir);
            continue;
        };
        let indexed =
            contents.entries.iter().filter(|it| !it.is_dir && catalog.indexed[it.id as usize]);
        let ids: HashMap<_, _> = indexed.map(|entry| (contents.name(entry), entry.id)).collect();
        dirs.extend(selection.walk_live(&dir, report, |place, _| {
            match ids.get(split_name(&place.rest).1).copied() {
                None => files.push(Candidate { place, parts: None, mtime_ns: 0, is_binary: None }),
                Some(id) if candidates.files[id as usize] => files.push(Candidate {
                    place,
                    parts: catalog.parts(candidates, id),
                    mtime_ns: catalog.files[id as usize].stamp.mtime_ns,
                    is_binary: catalog.is_binary(id),
                }),
                Some(_) => {}
            }
        }));
    }
    dirs.extend(others);
    files
}

fn resident<'t>(tree: &'t Tree, selection: &Selection, dir: &Place) -> Option<&'t Contents> {
    let canonical_path = as_path(&selection.canonical_path(dir)).canonicalize().ok()?;
    let canonical_path = as_bytes(&canonical_path);
    // Only within the scopes is the tree known to be up to date.
    let mut swept =
        selection.scopes.iter().filter(|scope| below(&tree.root, &scope.canonical_path).is_some());
    swept.find_map(|scope| below(&scope.canonical_path, canonical_path))?;
    tree.dir(tree.find_absolute(canonical_path)?).contents.as_ref()
}
