//! Bringing a tree up to date with the disk. The caller says what to look at, one call at a time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::RwLock;

use crate::fs::evidence::Evidence;
use crate::fs::listing::{Item, Listing};
use crate::fs::platform::symlink_metadata;
use crate::fs::platform::{Stamp, as_path, below, join, now_ns, restamps_directories};
use crate::fs::rules::{Layer, OuterIgnoreRules, Sources, affects_rules};
use crate::parallel::{self, Stop};
use crate::tree::{Contents, DirStamp, Entry, ListedDir, ListedEntry, ROOT, Tree};

/// Looking up more names than this, one by one, is slower than listing their directory.
const MAX_LOOKUPS: usize = 16;

/// Whether a file that is already known must be compared with the disk, by its name.
pub type NameTest<'a> = &'a (dyn Fn(&[u8]) -> bool + Sync);

pub struct Request {
    pub dir: Vec<u8>,
    /// Entries that are known to have changed. With None, stamps tell which have.
    pub touched: Option<HashSet<Vec<u8>>>,
    /// Whether entries may have come or gone.
    pub relist: bool,
}

enum Update {
    Files(Vec<(u32, Stamp)>),
    Entries(ListedDir),
    Rules(Option<Arc<Layer>>),
    DirStamp(DirStamp),
    Unreadable,
}

pub fn refresh(tree: &RwLock<Tree>, requests: Vec<Request>, is_wanted: NameTest, stop: &Stop) {
    let updates = parallel::filter_map(requests, stop, |request| {
        let tree = tree.read();
        let id = tree.find_dir(&request.dir)?;
        let old_stamp = tree.dir(id).stamp;
        let mut stamp = DirStamp::Unknown;
        if request.touched.is_none() {
            stamp = stamp_of_dir(&tree.absolute(id), old_stamp);
            if stamp == old_stamp && is_unchanged(&tree, id, is_wanted) {
                return None;
            }
        }
        let update = examine(&tree, id, &request, is_wanted);
        let restamp = (update.is_some() || stamp != old_stamp).then_some(Update::DirStamp(stamp));
        Some(update.into_iter().chain(restamp).map(move |update| (request.dir.clone(), update)))
    });
    apply(tree, updates.into_iter().flatten().collect());
}

/// Compare `dirs` with the disk, and of those `above` them only the rules.
///
/// A file that is not wanted keeps its old stamp, so the next sweep that wants it sees its change.
pub fn sweep(
    tree: &RwLock<Tree>,
    mut dirs: Vec<Vec<u8>>,
    above: &[Vec<u8>],
    is_wanted: NameTest,
    stop: &Stop,
) {
    let above = above.iter().filter_map(|path| tree.read().find_dir(path)).collect();
    check_rules_of(tree, above, false);
    // New rules may have dropped some. Listed again, they would be left with nothing to sweep them.
    let reading = tree.read();
    if !reading.dropped.is_empty() {
        dirs.retain(|path| reading.is_listed(path));
    }
    drop(reading);
    list(tree, dirs, is_wanted, stop);
}

/// List directories, anew or again.
pub fn list(tree: &RwLock<Tree>, dirs: Vec<Vec<u8>>, is_wanted: NameTest, stop: &Stop) {
    let request = |dir| Request { dir, touched: None, relist: true };
    refresh(tree, dirs.into_iter().map(request).collect(), is_wanted, stop);
}

/// Take in the rules that no watch covers, outside the tree or behind a link. True if they changed.
pub fn check_outer_rules(tree: &RwLock<Tree>) -> bool {
    let reading = tree.read();
    if reading.rule_evidence.holds() {
        return false;
    }
    reading.rule_evidence.start();
    let outer_rules = Some(OuterIgnoreRules::read(&reading.root, &reading.rule_evidence));
    let outer_rules = outer_rules.filter(|now| *now != reading.outer_rules);
    let dirs = reading.unwatched_rules.iter().copied().collect();
    drop(reading);
    let changed = outer_rules.map(|now| tree.write().set_outer_rules(now)).is_some();
    check_rules_of(tree, dirs, true) || changed
}

fn check_rules_of(tree: &RwLock<Tree>, dirs: Vec<u32>, keeps_evidence: bool) -> bool {
    let unkept = Evidence::default();
    let updates = parallel::filter_map(dirs, &Stop::never(), |id| {
        let tree = tree.read();
        // New rules further out may have removed it.
        let (dir, path) = (tree.dirs.get(id as usize)?, tree.absolute(id));
        let evidence = if keeps_evidence { &tree.rule_evidence } else { &unkept };
        let sources = Sources::read(as_path(&path), evidence);
        let changed = !has_sources(dir.contents.as_ref()?, &sources);
        changed.then(|| (dir.path.to_vec(), Update::Rules(Layer::new(&path, sources))))
    });
    let changed = !updates.is_empty();
    apply(tree, updates);
    changed
}

fn has_sources(contents: &Contents, sources: &Sources) -> bool {
    contents.layer.as_ref().map_or(&Sources::default(), |layer| &layer.sources) == sources
}

fn stamp_of_dir(path: &[u8], old: DirStamp) -> DirStamp {
    if old == DirStamp::Unreliable {
        return old;
    }
    let now = now_ns();
    let Ok(metadata) = symlink_metadata(as_path(path)) else { return DirStamp::Unknown };
    let stamp = Stamp::of(&metadata);
    match old {
        _ if old == DirStamp::Settled(stamp) => old,
        _ if !restamps_directories(as_path(path)) => DirStamp::Unreliable,
        _ if stamp.has_settled(now) => DirStamp::Settled(stamp),
        _ => DirStamp::Unknown,
    }
}

/// For a directory with the stamp that it had: whether its rules and wanted files are as they were.
fn is_unchanged(tree: &Tree, id: u32, is_wanted: NameTest) -> bool {
    let dir = tree.dir(id);
    let (DirStamp::Settled(_), Some(old)) = (dir.stamp, &dir.contents) else {
        return false;
    };
    let path = tree.absolute(id);
    let has_its_stamp = |entry: &Entry| {
        symlink_metadata(as_path(&join(&path, old.name(entry))))
            .is_ok_and(|now| Stamp::of(&now) == tree.catalog.stamp(entry.id))
    };
    let mut files = old.entries.iter().filter(|entry| !entry.is_dir && is_wanted(old.name(entry)));
    let has_rules = old.layer.is_some()
        || tree.dirs_with_links.contains(&id)
        || old.named_entries().any(|(name, _)| affects_rules(name));
    let has_its_rules = || has_sources(old, &Sources::read(as_path(&path), &Evidence::default()));
    (!has_rules || has_its_rules()) && files.all(has_its_stamp)
}

fn examine(tree: &Tree, id: u32, request: &Request, is_wanted: NameTest) -> Option<Update> {
    let (path, old) = (tree.absolute(id), tree.dir(id).contents.as_ref());
    let touched = request.touched.as_ref();
    if let Some(touched) = touched {
        // Events cannot list a directory for the first time: it has to be watched before that.
        let old = old?;
        if let Some(files) = restamp(&path, old, touched).filter(|_| !request.relist) {
            return Some(Update::Files(files));
        }
    }
    let by_name: HashMap<_, _> = old.into_iter().flat_map(Contents::named_entries).collect();
    // On Windows an entry can become hidden under the same name.
    let known = |item: &Item| {
        let entry = by_name.get(&item.name[..]);
        entry.filter(|entry| (entry.is_dir, entry.is_hidden) == (item.is_dir, item.is_hidden))
    };
    // A directory's stamp goes unused, but taking it shows whether its parent can be entered.
    let listing = Listing::read(&path, |item| match touched {
        _ if known(item).is_none() => true,
        Some(touched) => touched.contains(&item.name),
        None => item.is_dir || is_wanted(&item.name),
    });
    let Ok(listing) = listing else { return Some(Update::Unreadable) };
    let (sources, has_links) = (listing.sources(&path), listing.has_links);
    let same_rules = old.filter(|old| has_sources(old, &sources));
    let layer = same_rules.map_or_else(|| Layer::new(&path, sources), |old| old.layer.clone());
    let rules = tree.inherited_rules(id).with(layer.as_ref());
    let listed = listing.items.into_iter().map(|mut item| {
        let entry = known(&item);
        let is_touched = touched.is_some_and(|touched| touched.contains(&item.name));
        let has_stamp = |entry: &&Entry| item.stamp == Some(tree.catalog.stamp(entry.id));
        if item.is_dir || !is_touched && entry.is_some_and(has_stamp) {
            item.stamp = None;
        }
        let judge = || rules.verdict(&join(&path, &item.name), item.is_dir);
        let verdict = entry.map_or_else(judge, |entry| entry.verdict);
        ListedEntry { verdict, known: entry.map(|entry| entry.id), item }
    });
    let mut listed: Vec<_> = listed.collect();
    let unchanged = listed.iter().map(|it| (it.item.is_dir, it.known, it.item.stamp.is_none()));
    let was = |entry: &Entry| (entry.is_dir, Some(entry.id), true);
    if same_rules.is_some_and(|old| unchanged.eq(old.entries.iter().map(was)))
        && has_links == tree.dirs_with_links.contains(&id)
    {
        return None;
    }
    // A name can be read twice while another process renames entries.
    let mut claimed = HashSet::new();
    listed.retain(|listed| claimed.insert(listed.item.name.clone()));
    Some(Update::Entries(ListedDir { entries: listed, has_links, layer }))
}

/// The new stamps of a few files, if that is all that has changed.
fn restamp(dir: &[u8], old: &Contents, names: &HashSet<Vec<u8>>) -> Option<Vec<(u32, Stamp)>> {
    let stamp = |name: &Vec<u8>| {
        let (_, entry) = old.named_entries().find(|(own, entry)| own == name && !entry.is_dir)?;
        let metadata = symlink_metadata(as_path(&join(dir, name))).ok()?;
        (metadata.is_file() && !affects_rules(name)).then(|| (entry.id, Stamp::of(&metadata)))
    };
    if names.len() > MAX_LOOKUPS { None } else { names.iter().map(stamp).collect() }
}

fn apply(tree: &RwLock<Tree>, mut updates: Vec<(Vec<u8>, Update)>) {
    if updates.is_empty() {
        return;
    }
    // Parents go first, so that the update of a directory that is gone finds no directory.
    updates.sort_by_key(|(path, _)| path.len());
    let mut tree = tree.write();
    let mut changed_rules: Vec<Vec<u8>> = Vec::new();
    let mut linked = HashMap::new();
    for (path, update) in updates {
        let Some(id) = tree.find_dir(&path) else { continue };
        match update {
            Update::Files(files) => {
                files.into_iter().for_each(|(file, stamp)| tree.catalog.mark_changed(file, stamp));
            }
            Update::Entries(listed) => {
                let stamps = listed.entries.iter().filter_map(|entry| entry.item.stamp);
                linked.extend(stamps.filter(|it| it.is_linked()).map(|it| (it.inode, it)));
                let old = tree.dir(id).contents.as_ref();
                let address = |layer: &Option<_>| layer.as_ref().map(Arc::as_ptr);
                let has_new_rules =
                    old.is_some_and(|it| address(&it.layer) != address(&listed.layer));
                tree.list(id, listed);
                changed_rules.extend(has_new_rules.then_some(path));
            }
            Update::Rules(layer) => {
                tree.set_layer(id, layer);
                changed_rules.push(path);
            }
            Update::DirStamp(stamp) => tree.dirs[id as usize].stamp = stamp,
            Update::Unreadable => tree.unlist(id),
        }
    }
    if !linked.is_empty() {
        tree.catalog.share_stamps(&linked);
    }
    for (index, path) in changed_rules.iter().enumerate() {
        if !changed_rules[..index].iter().any(|outer| below(outer, path).is_some()) {
            let id = tree.find_dir(path).unwrap_or(ROOT);
            tree.reapply_rules(id);
        }
    }
}
