//! Measuring a tree without holding it, to tell whether it would fit.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::fs::listing::Listing;
use crate::fs::platform::{as_path, join, metadata};
use crate::fs::rules::{Layer, OuterIgnoreRules, Rules};
use crate::parallel::{self, Stop};
use crate::tree::visibility::Visibility;

/// How many visible files there are, and their bytes. It gives up soon after `max_files`.
pub fn survey(root: Vec<u8>, max_files: u64, stop: &Stop) -> (u64, u64) {
    let files = AtomicU64::new(0);
    let rules = Rules::new(&OuterIgnoreRules::read(&root), &root);
    let visit = |bytes: &mut u64, (dir, rules): (Vec<u8>, Rules), more: &mut Vec<_>| {
        if files.load(Relaxed) > max_files {
            return;
        }
        let Ok(listing) = Listing::read(&dir, |_| false) else { return };
        let rules = rules.with(Layer::new(&dir, listing.sources(&dir)).as_ref());
        for item in listing.items {
            let path = join(&dir, &item.name);
            let verdict = rules.verdict(&path, item.is_dir);
            if Visibility::of(item.is_hidden, verdict) != Visibility::Visible {
                continue;
            }
            if item.is_dir {
                more.push((path, rules.clone()));
            } else {
                files.fetch_add(1, Relaxed);
                *bytes += metadata(as_path(&path)).map_or(0, |metadata| metadata.len());
            }
        }
    };
    let bytes = parallel::run(vec![(root, rules)], stop, || 0, visit).into_iter().sum();
    (files.into_inner(), bytes)
}
