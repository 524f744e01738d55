//! A hash table that interns items: it numbers distinct items from 0, and finds an item's number from its key.

use crate::memory::{counts_reserved, prefetch, table_with_capacity};

pub trait Item: Copy {
    type Key: PartialEq;

    fn new(key: &Self::Key) -> Self;
    fn key(&self) -> &Self::Key;
    fn hash(key: &Self::Key) -> u64;
}

/// The most items that a table can hold. The limit arises because each 32-bit slot must hold both an item's index and
/// at least one bit of its hash.
pub const MOST_ITEMS: usize = 1 << 30;

/// The number of lookups that are prefetched together. Lookups in a large table mostly miss the CPU cache, so the
/// table's speed depends on how many misses overlap.
const GROUP: usize = 32;

#[derive(Clone)]
pub struct Table<T> {
    items: Vec<T>,
    /// The slots use linear probing, and are at most half full. A free slot is 0. Any other has an item's number in its
    /// low bits, and part of the item's hash in its high bits.
    slots: Vec<u32>,
}

/// Mixes two words by multiplying them. Both halves of the product are used, so every input bit affects the result.
#[inline(always)]
pub fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}

/// The slot at which the search for a key starts, and the hash bits that the key's slot must hold.
#[derive(Clone, Copy, Default)]
struct Probe {
    home: u32,
    tag: u32,
}

impl Probe {
    #[inline(always)]
    fn new(hash: u64, slots: &[u32]) -> Self {
        Self {
            home: hash as u32 & (slots.len() - 1) as u32,
            tag: ((hash >> 32) as u32 | 1 << 31) & !number_bits(slots),
        }
    }

    /// Guesses the index of the item that a lookup will find, from the first two slots that the lookup will probe, so
    /// that the item can be prefetched. Returns 0 if neither slot has the key's hash bits. The code has no branch,
    /// since the slots may still be loading from memory.
    #[inline(always)]
    fn guess(self, slots: &[u32]) -> usize {
        let number = |at: usize| {
            let rest = slots[at & (slots.len() - 1)] ^ self.tag;
            std::hint::select_unpredictable(rest <= number_bits(slots), rest, 0)
        };
        number(self.home as usize).max(number(self.home as usize + 1)) as usize
    }

    #[inline(always)]
    fn find_or_add<T: Item>(self, key: &T::Key, slots: &mut [u32], items: &mut Vec<T>) -> u32 {
        let mut at = self.home as usize;
        while slots[at] != 0 {
            let number = slots[at] ^ self.tag;
            if number <= number_bits(slots) && items[number as usize].key() == key {
                return number;
            }
            at = (at + 1) & (slots.len() - 1);
        }
        let number = items.len() as u32;
        slots[at] = self.tag | number;
        items.push(T::new(key));
        number
    }
}

/// Returns the mask of the bits of a slot that hold the item's number.
#[inline(always)]
fn number_bits(slots: &[u32]) -> u32 {
    (slots.len() / 2 - 1) as u32
}

impl<T: Item> Table<T> {
    pub fn starting_with(first: T) -> Self {
        let mut table = Self { items: vec![first], slots: Vec::new() };
        table.rebuild(1);
        table
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.items[..]) + size_of_val(&self.slots[..])
    }

    /// Returns a key's number, and adds the key if it is new.
    pub fn intern(&mut self, key: &T::Key) -> u32 {
        self.reserve(1);
        Probe::new(T::hash(key), &self.slots).find_or_add(key, &mut self.slots, &mut self.items)
    }

    /// Interns all the keys, and writes their numbers to `numbers`. This is several times faster than one at a time.
    pub fn intern_all(&mut self, keys: &[T::Key], numbers: &mut Vec<u32>) {
        self.reserve(keys.len());
        numbers.resize(keys.len(), 0);
        let (slots, items, mut probes) = (&mut self.slots[..], &mut self.items, [Probe::default(); GROUP]);
        for (keys, numbers) in keys.chunks(GROUP).zip(numbers.chunks_mut(GROUP)) {
            for (probe, key) in probes.iter_mut().zip(keys) {
                *probe = Probe::new(T::hash(key), slots);
                prefetch(&slots[probe.home as usize]);
            }
            for probe in &probes[..keys.len()] {
                prefetch(&items[probe.guess(slots)]);
            }
            for ((number, key), probe) in numbers.iter_mut().zip(keys).zip(&probes) {
                *number = probe.find_or_add(key, slots, items);
            }
        }
    }

    #[inline(always)]
    fn reserve(&mut self, more: usize) {
        if 2 * (self.items.len() + more) > self.slots.len() {
            self.rebuild(self.items.len() + more);
        }
    }

    /// Makes room for `count` items, and rebuilds the slots.
    #[cold]
    fn rebuild(&mut self, count: usize) {
        let room = count.next_power_of_two().max(16);
        // The old slots are freed first, to lower the peak memory use.
        self.slots = Vec::new();
        if self.items.capacity() < room || self.items.capacity() > 4 * room {
            // Reserving twice the needed capacity avoids copying the items when the table next grows, and reserved
            // pages use no memory until they are written. Under `ulimit` they do count, so nothing extra is reserved.
            let mut items = table_with_capacity(if counts_reserved() { room } else { 2 * room });
            items.extend_from_slice(&self.items);
            self.items = items;
        }
        self.slots = table_with_capacity(2 * room);
        self.slots.resize(2 * room, 0);
        let mut probes = [Probe::default(); GROUP];
        for (items, first) in self.items.chunks(GROUP).zip((0..).step_by(GROUP)) {
            for (probe, item) in probes.iter_mut().zip(items) {
                *probe = Probe::new(T::hash(item.key()), &self.slots);
                prefetch(&self.slots[probe.home as usize]);
            }
            for (probe, number) in probes[..items.len()].iter().zip(first..) {
                let mut at = probe.home as usize;
                while self.slots[at] != 0 {
                    at = (at + 1) & (2 * room - 1);
                }
                self.slots[at] = probe.tag | number;
            }
        }
    }

    /// Keeps only the items with these numbers, which must be in rising order, and renumbers them from 0. `update` is
    /// applied to each kept item, and must leave the keys distinct.
    pub fn keep(&mut self, numbers: impl Iterator<Item = usize>, update: impl Fn(&mut T)) {
        let mut count = 0;
        for number in numbers {
            self.items[count] = self.items[number];
            update(&mut self.items[count]);
            count += 1;
        }
        self.items.truncate(count);
        // Memory that held the removed items would stay resident, so the vector's spare capacity is freed.
        self.items.shrink_to_fit();
        self.rebuild(count + 1);
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }
}

impl<T> std::ops::Index<u32> for Table<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, number: u32) -> &T {
        &self.items[number as usize]
    }
}

/// A caller that modifies an item must not change its key, or lookups will no longer find the item.
impl<T> std::ops::IndexMut<u32> for Table<T> {
    #[inline(always)]
    fn index_mut(&mut self, number: u32) -> &mut T {
        &mut self.items[number as usize]
    }
}
