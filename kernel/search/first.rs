//! The first few of many results, in their own order.

use std::collections::BinaryHeap;

pub struct First<T> {
    items: BinaryHeap<T>,
    most: usize,
    /// How many were offered.
    pub total: usize,
}

impl<T: Ord> First<T> {
    pub fn new(most: usize) -> Self {
        Self { items: BinaryHeap::new(), most, total: 0 }
    }

    /// Once there is no more room, the item is made only if it `may_beat` the last one.
    #[inline]
    pub fn offer(&mut self, may_beat: impl FnOnce(&T) -> bool, make: impl FnOnce() -> T) {
        self.total += 1;
        if self.items.len() < self.most {
            self.items.push(make());
        } else if let Some(mut last) = self.items.peek_mut().filter(|last| may_beat(last))
            && let Some(item) = Some(make()).filter(|item| *item < *last)
        {
            *last = item;
        }
    }

    pub fn merge<U>(&mut self, other: First<U>, convert: impl Fn(U) -> T) {
        self.total += other.total - other.items.len();
        other.items.into_iter().for_each(|item| self.offer(|_| true, || convert(item)));
    }

    pub fn into_sorted(self) -> Vec<T> {
        let mut items = self.items.into_vec();
        items.sort_unstable();
        items
    }
}
