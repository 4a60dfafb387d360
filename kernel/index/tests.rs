use super::testing::{Random, plan, sign};
use super::*;
use crate::index::signature::position;

const ROWS: usize = 256;

fn admits(bits: &[u64], plan: &Plan) -> bool {
    match plan {
        Plan::Has(feature) => {
            let row = position(*feature, ROWS);
            bits[row / 64] >> (row % 64) & 1 == 1
        }
        Plan::All(parts) => parts.iter().all(|part| admits(bits, part)),
        Plan::Any(parts) => parts.iter().any(|part| admits(bits, part)),
    }
}

fn random_plan(random: &mut Random, depth: usize) -> Plan {
    let (kind, most) = (if depth == 0 { 0 } else { random.below(4) }, [3, 30][random.below(2)]);
    let mut parts = || (0..random.below(most)).map(|_| random_plan(random, depth - 1)).collect();
    match kind {
        2 => Plan::All(parts()),
        3 => Plan::Any(parts()),
        _ => Plan::Has(random.word() as u32),
    }
}

fn admitted(matrix: &Matrix, plan: &Plan, columns: usize) -> Vec<usize> {
    let mut found = Vec::new();
    for (word, bits) in matrix.admit(plan) {
        found.extend(ones(bits).map(|bit| word * 64 + bit));
    }
    found.retain(|&column| column < columns);
    found
}

#[test]
fn a_matrix_admits_what_its_signatures_do_through_any_pushing_replacing_and_packing() {
    let (mut random, mut matrix, mut signatures) = (Random(3), Matrix::new(ROWS), Vec::new());
    for _ in 0..1500 {
        let bits: Vec<_> = (0..4).map(|_| random.word() | random.word() | random.word()).collect();
        match random.below(20) {
            0 => matrix.pack(),
            1..5 if !signatures.is_empty() => {
                let back = [2, signatures.len()][random.below(2)].min(signatures.len());
                let column = signatures.len() - 1 - random.below(back);
                matrix.replace(column, &bits);
                signatures[column] = bits;
            }
            _ => {
                matrix.push(bits.clone());
                signatures.push(bits);
            }
        }
        let plan = random_plan(&mut random, 2);
        let expected: Vec<_> =
            (0..signatures.len()).filter(|&column| admits(&signatures[column], &plan)).collect();
        let found = admitted(&matrix, &plan, signatures.len());
        assert!(expected.iter().all(|column| found.binary_search(column).is_ok()));
        if random.below(10) == 0 {
            matrix.write_staged();
            assert_eq!(admitted(&matrix, &plan, signatures.len()), expected);
        }
    }
}

fn files(index: &mut Index, regex: &str) -> Vec<usize> {
    while index.pack_one() {}
    let mut files = FixedBitSet::with_capacity(1000);
    index.add_files(&index.admit(&plan(regex)), &mut files);
    files.ones().collect()
}

#[test]
fn a_reused_slot_forgets_its_last_text_and_takes_no_more_memory() {
    let mut index = Index::default();
    let first = index.insert(1, sign("the first_text").signatures);
    index.insert(2, sign("the second_text").signatures);
    assert_eq!(files(&mut index, "first_text"), [1]);
    let bytes = index.memory_bytes();
    index.remove(first);
    assert_eq!(files(&mut index, "_text"), [2]);
    assert!(index.insert(3, sign("the other_words").signatures) == first);
    assert_eq!(files(&mut index, "first_text"), [0; 0]);
    assert_eq!(files(&mut index, "other_words"), [3]);
    assert_eq!(index.memory_bytes(), bytes);
}

#[test]
fn packing_ends_and_loses_nothing() {
    let mut index = Index::default();
    for file in 0..1000 {
        index.insert(file, sign(&format!("file_{file}_only")).signatures);
    }
    assert!(index.pack_one() && !index.pack_one());
    for file in [0, 63, 64, 999] {
        assert_eq!(files(&mut index, &format!("file_{file}_only")), [file]);
    }
}

#[test]
fn a_match_lies_within_one_block_unless_it_may_span_lines() {
    let filler = "filler\n".repeat(10_000);
    let text = format!("early_name\n{filler}middle_name\n{filler}late_name\n");
    let mut index = Index::default();
    let chain = index.insert(0, sign(&text).signatures);
    assert_eq!(files(&mut index, "(?s)early_name.*late_name"), [0; 0]);
    let blocks = index.blocks(&index.admit(&plan("middle_name|late_name")), chain);
    let part = |block: &Block| &text[block.offset as usize..][..block.len as usize];
    assert_eq!(blocks.len(), 2);
    assert!(part(&blocks[0]).contains("middle_name") && part(&blocks[1]).contains("late_name"));
    for (regex, count) in [("(?s)early_name.*late_name", 1), ("(?s)early_name.*absent_name", 0)] {
        let mut files = FixedBitSet::from_iter([0]);
        index.narrow_files(&plan(regex), &mut files);
        assert_eq!(files.count_ones(..), count);
    }
}
