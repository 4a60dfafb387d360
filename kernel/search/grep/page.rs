//! Reading the lines of the files that reach a page.

use crate::parallel::{self, Stop};
use crate::search::files::report::Report;
use crate::search::grep::lines::{Collector, Scanned, Wanted};
use crate::search::grep::scan::Scanner;
use crate::search::grep::{Grep, Hit};

impl Grep {
    /// For each hit, its first `take` matching lines after a line.
    pub fn read_lines(
        &self,
        ranges: Vec<(&Hit, u64, usize)>,
        stop: &Stop,
    ) -> (Vec<Scanned>, Report) {
        let Self { pattern, selection } = self;
        let (mut results, mut jobs, mut report) = (Vec::new(), Vec::new(), Report::default());
        let Some(Ok(matcher)) = (!ranges.is_empty()).then(|| pattern.matcher(1)) else {
            return (results, report);
        };
        for (index, (hit, after_line, take)) in ranges.into_iter().enumerate() {
            let skipped = hit.lines().partition_point(|line| line.number <= after_line);
            let held = &hit.lines()[skipped..];
            let mut scanned = Scanned { skipped: skipped as u64, ..Scanned::default() };
            if held.len() >= take || hit.lines().len() as u64 == hit.count {
                scanned.lines =
                    held.iter().take(take).map(|line| line.with_spans(&matcher)).collect();
                scanned.stat = hit.held.as_ref().and_then(|held| held.stat);
            } else {
                let max_count = pattern.options.max_count;
                let wanted = Wanted {
                    after_line,
                    // A search that ran out of time must not now read on past what it counted.
                    take: take.min(hit.count as usize),
                    count_all: false,
                    max_count,
                    after: pattern.options.after as u64,
                    allowed_lines: max_count.map(|_| hit.count),
                };
                jobs.push((index, &hit.target, wanted));
            }
            results.push(scanned);
        }
        let Some(Ok(matcher)) = (!jobs.is_empty()).then(|| pattern.matcher(jobs.len())) else {
            return (results, report);
        };
        let new_state =
            || (Scanner::new(pattern, selection, true, stop), matcher.clone(), Vec::new());
        let parts = parallel::run(jobs, stop, new_state, |state, (index, target, wanted), _| {
            let (scanner, matcher, done) = state;
            let mut collector = Collector::new(matcher, wanted);
            let error = scanner.scan(matcher, target, &mut collector).err();
            done.push((index, collector.scanned, error.map(|error| (&target.place, error))));
        });
        for (index, scanned, failure) in parts.into_iter().flat_map(|(_, _, done)| done) {
            results[index] = scanned;
            if let Some((place, error)) = failure {
                report.note_unread(selection, place, &error);
            }
        }
        (results, report)
    }
}
