//! Bringing a tree up to date with the disk. The caller says what to look at, one call at a time.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::RwLock;

use crate::fs::listing::{Item, Listing};
use crate::fs::platform::{
    Stamp, as_path, below, epoch_ns, has_settled, join, restamps_directories, symlink_metadata,
};
use crate::fs::rules::{Layer, OuterIgnoreRules, Sources, affects_rules};
use crate::parallel::{self, Stop};
use crate::tree::{Contents, DirStamp, Entry, ListedEntry, ROOT, Tree};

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
    Entries {
        listed: Vec<ListedEntry>,
        has_links: bool,
        layer: Option<Arc<Layer>>,
        rules_changed: bool,
    },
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
        let update = examine(&tree, id, &request, is_wanted, &mut stamp);
        let restamp = (update.is_some() || stamp != old_stamp).then_some(Update::DirStamp(stamp));
        Some(update.into_iter().chain(restamp).map(move |update| (request.dir.clone(), update)))
    });
    let updates = updates.into_iter().flatten().collect();
    apply(tree, updates);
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
    check_rules_of(tree, above);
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
    // Nothing lies above the empty path, so this reads only the global rules.
    let is_same = reading.ancestors.lock().stay_without_rules(&reading.root)
        && OuterIgnoreRules::read(b"").global_lines().eq(reading.outer_rules.global_lines());
    let outer_rules = (!is_same).then(|| OuterIgnoreRules::read(&reading.root));
    let outer_rules = outer_rules.filter(|now| *now != reading.outer_rules);
    let dirs = reading.unwatched_rules.iter().copied().collect();
    drop(reading);
    let changed = outer_rules.map(|now| tree.write().set_outer_rules(now)).is_some();
    check_rules_of(tree, dirs) || changed
}

fn check_rules_of(tree: &RwLock<Tree>, dirs: Vec<u32>) -> bool {
    let updates = parallel::filter_map(dirs, &Stop::never(), |id| {
        let tree = tree.read();
        // New rules further out may have removed it.
        let (dir, path) = (tree.dirs.get(id as usize)?, tree.absolute(id));
        let sources = Sources::read(as_path(&path));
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

/// It keeps `has_rules` from the old one, until the directory is listed.
fn stamp_of_dir(path: &[u8], old: DirStamp) -> DirStamp {
    if old == DirStamp::Unreliable {
        return old;
    }
    let now = epoch_ns(SystemTime::now());
    let Ok(metadata) = symlink_metadata(as_path(path)) else { return DirStamp::Unknown };
    let stamp = Stamp::of(&metadata);
    match old {
        DirStamp::Settled { stamp: known, .. } if known == stamp => old,
        _ if !restamps_directories(as_path(path)) => DirStamp::Unreliable,
        _ if has_settled(&metadata, now) => DirStamp::Settled { stamp, has_rules: false },
        _ => DirStamp::Unknown,
    }
}

/// For a directory with the stamp that it had: whether its rules and wanted files are as they were.
fn is_unchanged(tree: &Tree, id: u32, is_wanted: NameTest) -> bool {
    let dir = tree.dir(id);
    let (DirStamp::Settled { has_rules, .. }, Some(old)) = (dir.stamp, &dir.contents) else {
        return false;
    };
    let path = tree.absolute(id);
    let has_its_stamp = |entry: &Entry| {
        symlink_metadata(as_path(&join(&path, old.name(entry))))
            .is_ok_and(|now| Stamp::of(&now) == tree.catalog.files[entry.id as usize].stamp)
    };
    let mut files = old.entries.iter().filter(|entry| !entry.is_dir && is_wanted(old.name(entry)));
    (!has_rules || has_sources(old, &Sources::read(as_path(&path)))) && files.all(has_its_stamp)
}

fn examine(
    tree: &Tree,
    id: u32,
    request: &Request,
    is_wanted: NameTest,
    stamp: &mut DirStamp,
) -> Option<Update> {
    let (path, old) = (tree.absolute(id), tree.dir(id).contents.as_ref());
    let touched = request.touched.as_ref();
    if let Some(touched) = touched {
        // Events cannot list a directory for the first time: it has to be watched before that.
        let old = old?;
        if let Some(files) = restamp(&path, old, touched).filter(|_| !request.relist) {
            return Some(Update::Files(files));
        }
    }
    let mut known = OldEntries::new(old);
    let mut matched = Vec::new();
    let is_touched = |name: &[u8]| touched.is_some_and(|touched| touched.contains(name));
    // A directory's stamp goes unused, but taking it shows whether its parent can be entered.
    let listing = Listing::read(&path, |item| match touched {
        _ if known.find(item).is_none() => true,
        Some(touched) => touched.contains(&item.name),
        None => item.is_dir || is_wanted(&item.name),
    });
    let Ok(listing) = listing else { return Some(Update::Unreadable) };
    if let DirStamp::Settled { has_rules, .. } = stamp {
        *has_rules = listing.has_rules;
    }
    let sources = listing.sources(&path);
    let same_rules = old.filter(|old| has_sources(old, &sources));
    let mut is_same = same_rules.is_some_and(|old| old.entries.len() == listing.items.len());
    let has_links = listing.has_links;
    is_same &= has_links == tree.dirs_with_links.contains(&id);
    for (position, item) in listing.items.iter().enumerate() {
        let entry = known.find(item);
        let is_new = |stamp: &Stamp| {
            let old_stamp = entry.map(|(_, entry)| tree.catalog.files[entry.id as usize].stamp);
            old_stamp != Some(*stamp) || is_touched(&item.name)
        };
        let new_stamp = item.stamp.filter(|stamp| !item.is_dir && is_new(stamp));
        is_same &= new_stamp.is_none() && entry.is_some_and(|(was, _)| was == position);
        matched.push((entry.map(|(_, entry)| entry), new_stamp));
    }
    if is_same {
        return None;
    }
    let layer = same_rules.map_or_else(|| Layer::new(&path, sources), |old| old.layer.clone());
    let rules = tree.inherited_rules(id).with(layer.as_ref());
    let mut claimed = HashSet::new();
    let listed = listing.items.into_iter().zip(matched).filter_map(|(item, (entry, new_stamp))| {
        // A name can be read twice while another process renames entries.
        claimed.insert(item.name.clone()).then(|| ListedEntry {
            verdict: entry.map_or_else(
                || rules.verdict(&join(&path, &item.name), item.is_dir),
                |entry| entry.verdict,
            ),
            known: entry.map(|entry| entry.id),
            name: item.name,
            is_dir: item.is_dir,
            is_hidden: item.is_hidden,
            new_stamp,
        })
    });
    let rules_changed = old.is_some() && same_rules.is_none();
    Some(Update::Entries { listed: listed.collect(), has_links, layer, rules_changed })
}

/// The new stamps of a few files, if that is all that has changed.
fn restamp(dir: &[u8], old: &Contents, names: &HashSet<Vec<u8>>) -> Option<Vec<(u32, Stamp)>> {
    let stamp = |name: &Vec<u8>| {
        let entry = old.find(name).filter(|entry| !entry.is_dir && !affects_rules(name))?;
        let metadata = symlink_metadata(as_path(&join(dir, name))).ok()?;
        metadata.is_file().then(|| (entry.id, Stamp::of(&metadata)))
    };
    if names.len() > MAX_LOOKUPS { None } else { names.iter().map(stamp).collect() }
}

/// Finds a directory's old entries by name, fastest when they are asked for in their old order.
struct OldEntries<'a> {
    old: Option<&'a Contents>,
    next: usize,
    by_name: Option<HashMap<&'a [u8], usize>>,
}

impl<'a> OldEntries<'a> {
    fn new(old: Option<&'a Contents>) -> Self {
        Self { old, next: 0, by_name: None }
    }

    fn find(&mut self, item: &Item) -> Option<(usize, Entry)> {
        let (old, name) = (self.old?, &item.name[..]);
        let mut position = self.next % old.entries.len().max(1);
        if old.name(old.entries.get(position)?) != name {
            let names = || old.entries.iter().map(|entry| old.name(entry)).zip(0..).collect();
            position = *self.by_name.get_or_insert_with(names).get(name)?;
        }
        self.next = position + 1;
        let entry = old.entries[position];
        // On Windows an entry can become hidden under the same name.
        (entry.is_dir == item.is_dir && entry.is_hidden == item.is_hidden)
            .then_some((position, entry))
    }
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
            Update::Entries { listed, has_links, layer, rules_changed } => {
                let stamps = listed.iter().filter_map(|listed| listed.new_stamp);
                linked.extend(
                    stamps.filter(|stamp| stamp.is_linked()).map(|stamp| (stamp.inode, stamp)),
                );
                tree.list(id, listed, has_links, layer);
                changed_rules.extend(rules_changed.then_some(path));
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
