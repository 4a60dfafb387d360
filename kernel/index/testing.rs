//! What the tests of the index share.

use crate::index::plan::{Plan, parse};
use crate::index::signature::{FileSignatures, SignatureBuilder};

pub struct Random(pub u64);

impl Random {
    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        (mixed ^ mixed >> 27).wrapping_mul(0x94D0_49BB_1331_11EB)
    }

    pub fn below(&mut self, end: usize) -> usize {
        (self.word() >> 32) as usize % end
    }
}

pub fn plan(regex: &str) -> Plan {
    Plan::for_regex(parse(regex, false).as_ref())
}

pub fn sign(text: &str) -> FileSignatures {
    SignatureBuilder::new().sign(text.as_bytes()).unwrap().unwrap()
}
