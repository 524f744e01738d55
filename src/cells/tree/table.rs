//! Finds a square's number from its hash. The squares themselves are elsewhere, so a slot is 8 bytes.

/// Open addressing, with linear probing. A slot is a hash above a number, and 0 if it is free.
pub struct Index {
    slots: Vec<u64>,
    count: usize,
}

const FEWEST_SLOTS: usize = 64;

/// Both halves of the product are kept, so that every bit reaches every other.
#[inline(always)]
pub fn fold(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x9e37_79b9_7f4a_7c15) * u128::from(b ^ 0xd1b5_4a32_d192_ed03);
    product as u64 ^ (product >> 64) as u64
}

fn free_slots(count: usize) -> Vec<u64> {
    let mut slots = crate::memory::table_with_capacity(count);
    slots.resize(count, 0);
    slots
}

impl Index {
    pub fn for_count(count: usize) -> Self {
        Self { slots: free_slots((2 * count).next_power_of_two().max(FEWEST_SLOTS)), count: 0 }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }

    #[inline(always)]
    fn home(&self, hash: u32) -> usize {
        hash as usize & (self.slots.len() - 1)
    }

    /// Starts fetching a slot from memory, so that several lookups wait at once.
    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        crate::memory::prefetch(&self.slots[self.home(hash)]);
    }

    /// A number that is likely to be the one under this hash, or 0.
    #[inline(always)]
    pub fn guess(&self, hash: u32) -> u32 {
        // With no branch, since the slots may still be on their way from memory.
        let [first, second] = [hash, hash.wrapping_add(1)].map(|at| self.slots[self.home(at)]);
        let number = |slot: u64| slot as u32 * u32::from((slot >> 32) as u32 == hash);
        number(first).max(number(second))
    }

    /// The number under this hash for which `is_wanted` holds. If there is none, `new` goes in and is returned.
    #[inline(always)]
    pub fn find_or_add(&mut self, hash: u32, new: u32, is_wanted: impl Fn(u32) -> bool) -> u32 {
        let mut at = self.home(hash);
        loop {
            match self.slots[at] {
                0 => break,
                slot if (slot >> 32) as u32 == hash && is_wanted(slot as u32) => return slot as u32,
                _ => at = (at + 1) & (self.slots.len() - 1),
            }
        }
        self.slots[at] = u64::from(hash) << 32 | u64::from(new);
        self.count += 1;
        if 4 * self.count > 3 * self.slots.len() {
            self.grow();
        }
        new
    }

    #[cold]
    fn grow(&mut self) {
        let larger = free_slots(2 * self.slots.len());
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|&slot| slot != 0) {
            let mut at = self.home((slot >> 32) as u32);
            while self.slots[at] != 0 {
                at = (at + 1) & (self.slots.len() - 1);
            }
            self.slots[at] = slot;
        }
    }
}
