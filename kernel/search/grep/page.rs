//! Reading the lines of the files that reach a page.

use crate::parallel::{self, Stop};
use crate::search::files::report::Report;
use crate::search::grep::Grep;
use crate::search::grep::candidates::Hit;
use crate::search::grep::lines::{Collector, Scanned, Wanted};
use crate::search::grep::scan::Scanner;

impl Grep {
    /// For each hit, its first `take` matching lines after a line.
    pub fn read_lines(
        &self,
        ranges: Vec<(&Hit, u64, usize)>,
        stop: &Stop,
    ) -> (Vec<Scanned>, Report) {
        let Self { pattern, selection } = self;
        let (mut results, mut report) = (Vec::new(), Report::default());
        let Some(Ok(matcher)) = (!ranges.is_empty()).then(|| pattern.matcher(ranges.len())) else {
            return (results, report);
        };
        let (max_count, after) = (pattern.options.max_count, pattern.options.lines_after as u64);
        let mut jobs = Vec::new();
        for (index, (hit, after_line, take)) in ranges.into_iter().enumerate() {
            let skipped = hit.lines.partition_point(|line| line.number <= after_line);
            let (held, stamp) = (&hit.lines[skipped..], hit.stamp);
            let mut scanned = Scanned { skipped: skipped as u64, stamp, ..Scanned::default() };
            if held.len() >= take || hit.lines.len() as u64 == hit.count {
                scanned.lines = held.iter().take(take).map(|it| it.with_spans(&matcher)).collect();
            } else {
                // A search that ran out of time must not now read on past what it counted.
                let take = take.min(hit.count as usize);
                let (allowed_lines, count_all) = (max_count.map(|_| hit.count), false);
                let wanted =
                    Wanted { after_line, take, count_all, max_count, after, allowed_lines };
                jobs.push((index, hit, wanted));
            }
            results.push(scanned);
        }
        let new_state = || (Scanner::new(pattern, selection, &matcher, true, stop), Vec::new());
        let parts =
            parallel::run(jobs, stop, new_state, |(scanner, done), (at, hit, wanted), _| {
                let mut collector = Collector::new(&matcher, wanted);
                let read = scanner.scan(hit, &mut collector);
                done.push((at, &hit.place, collector.scanned, read));
            });
        for (index, place, scanned, read) in parts.into_iter().flat_map(|(_, done)| done) {
            results[index] = scanned;
            read.unwrap_or_else(|error| report.note_unread(selection, place, &error));
        }
        (results, report)
    }
}
