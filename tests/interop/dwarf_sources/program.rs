// Generics, closures and methods, inlined into each other, for test_dwarf.py.
use std::collections::BTreeMap;

struct Counter {
    seen: BTreeMap<usize, usize>,
}

impl Counter {
    #[inline(never)]
    fn add(&mut self, word: &str) {
        *self.seen.entry(word.chars().filter(|c| c.is_alphabetic()).count()).or_default() += 1;
    }
}

fn main() {
    let mut counter = Counter { seen: BTreeMap::new() };
    std::env::args().for_each(|word| counter.add(&word));
    println!("{}", counter.seen.iter().map(|(length, count)| length * count).sum::<usize>());
}
