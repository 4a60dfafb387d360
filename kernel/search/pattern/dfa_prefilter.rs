//! Skipping the lines that cannot match a regex which has no text to look for.
//!
//! Each step of a DFA waits for the one before. No match spans lines, so several stretches of
//! lines can take their steps side by side. The regex itself then searches those that may match.

use std::array::from_fn;
use std::ops::Range;

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::start;
use regex_syntax::hir::Hir;

use crate::search::pattern::light_regex::in_ascii;

const LANES: usize = 8;
/// A lane's length grows while nothing is found, since a find wastes the lanes after it.
const LANE_BYTES: Range<usize> = 48..1024;
const MAX_BUILD_BYTES: usize = 256 << 10;
/// A line has matched, or has a byte that is not ASCII. No byte leads out of this state.
const MAYBE: u8 = 0;
const LINE_START: u8 = 1;

pub struct DfaPrefilter {
    /// The next state, by state and byte.
    steps: Box<[[u8; 256]; 256]>,
}

/// The start of the line after the one that holds `at`.
fn next_line(text: &[u8], at: usize) -> usize {
    let rest = text.get(at..).unwrap_or_default();
    memchr::memchr(b'\n', rest).map_or(text.len(), |end| at + end + 1)
}

impl DfaPrefilter {
    /// None if it would have too many states.
    pub fn new(hir: &Hir) -> Option<Self> {
        let config = thompson::Config::new()
            .utf8(false)
            .which_captures(WhichCaptures::None)
            .nfa_size_limit(Some(MAX_BUILD_BYTES));
        let nfa = thompson::Compiler::new()
            .configure(config)
            .build_from_hir(&in_ascii(hir, &Hir::fail()))
            .ok()?;
        let config = dense::Config::new()
            .start_kind(StartKind::Unanchored)
            .unicode_word_boundary(true)
            .accelerate(false)
            .determinize_size_limit(Some(MAX_BUILD_BYTES))
            .dfa_size_limit(Some(MAX_BUILD_BYTES));
        let dfa = dense::Builder::new().configure(config).build_from_nfa(&nfa).ok()?;
        let mut steps: Box<[[u8; 256]; 256]> = vec![[MAYBE; 256]; 256].try_into().ok()?;
        let mut states = vec![dfa.start_state(&start::Config::new()).ok()?];
        let mut done = 0;
        while let Some(&state) = states.get(done) {
            done += 1;
            for byte in 0..0x80 {
                let is_end = byte == b'\n';
                let next =
                    if is_end { dfa.next_eoi_state(state) } else { dfa.next_state(state, byte) };
                steps[done][usize::from(byte)] = if dfa.is_match_state(next) {
                    MAYBE
                } else if is_end {
                    LINE_START
                } else {
                    let known = states.iter().position(|known| *known == next);
                    states.extend(known.is_none().then_some(next));
                    u8::try_from(known.map_or(states.len(), |at| at + 1)).ok()?
                };
            }
        }
        Some(Self { steps })
    }

    /// The first answer that `search` gives for a stretch of whole lines that may match.
    #[inline]
    pub fn find<T>(&self, text: &[u8], search: impl Fn(Range<usize>) -> Option<T>) -> Option<T> {
        let search = |lines: Range<usize>| if lines.is_empty() { None } else { search(lines) };
        // Where most lines match, the next match is near.
        let mut at = next_line(text, LANE_BYTES.start);
        if let Some(found) = search(0..at) {
            return Some(found);
        }
        let mut lane_bytes = 2 * LANE_BYTES.start;
        loop {
            lane_bytes = lane_bytes.min((text.len() - at) / (LANES + 2));
            if lane_bytes < LANE_BYTES.start {
                return search(at..text.len());
            }
            let mut starts = [at; LANES + 1];
            for lane in 1..=LANES {
                starts[lane] = next_line(text, (at + lane * lane_bytes).max(starts[lane - 1]));
            }
            let lanes: [_; LANES] = from_fn(|lane| starts[lane]..starts[lane + 1]);
            at = starts[LANES];
            // A shorter lane runs on into the next, which can only make it a false alarm.
            let len = lanes.iter().map(Range::len).max().unwrap_or(0);
            let is_even = len <= 4 * lane_bytes && starts[LANES - 1] + len < text.len();
            let ends = match is_even && text[at - 1] == b'\n' {
                true => self.run(from_fn(|lane| &text[starts[lane]..][..len]), len),
                false => [MAYBE; LANES],
            };
            let mut possible = lanes.into_iter().zip(ends).filter(|(_, end)| *end == MAYBE);
            if let Some(found) = possible.find_map(|(lane, _)| search(lane)) {
                return Some(found);
            }
            lane_bytes = LANE_BYTES.end.min(2 * lane_bytes);
        }
    }

    #[inline(never)]
    fn run(&self, lanes: [&[u8]; LANES], len: usize) -> [u8; LANES] {
        assert!(lanes.iter().all(|lane| lane.len() == len));
        let mut states = [LINE_START; LANES];
        for at in 0..len {
            for (state, lane) in states.iter_mut().zip(&lanes) {
                *state = self.steps[usize::from(*state)][usize::from(lane[at])];
            }
        }
        states
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;
    use crate::index::plan::parse;

    #[test]
    fn a_match_is_found_on_any_line_and_most_others_are_skipped() {
        let dfa_prefilter = DfaPrefilter::new(&parse(r"\b\w{3}\s+\d$", false).unwrap()).unwrap();
        for (place, line) in (0..400).zip(["abc 1", "é.abc\t2", "añb 3"].into_iter().cycle()) {
            let hay = |number: usize| format!("{}abc\n1 abcd 1\n", " ".repeat(number * 7 % 40));
            let (before, after): (String, String) =
                ((0..place).map(hay).collect(), (place..399).map(hay).collect());
            let text = format!("{before}{line}{}{after}", if after.is_empty() { "" } else { "\n" });
            let searched = Cell::new(0);
            let found = dfa_prefilter.find(text.as_bytes(), |lines| {
                searched.set(searched.get() + lines.len());
                lines.contains(&before.len()).then_some(lines)
            });
            assert!(found.is_some_and(|lines| lines.end >= before.len() + line.len()), "{place}");
            assert!(searched.get() < 3000, "{place}");
        }
    }
}
