//! Counts the objects that soups have left. The counts do not depend on the order in which the soups are added.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::soup::{Outcome, Settling};

/// How many sample soups are kept for each object, and how many of the longest-lived soups are kept.
pub const KEPT: usize = 10;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occurrences {
    pub count: u64,
    /// The numbers, within the search, of the first ten soups that left this object.
    pub soups: Vec<u64>,
}

impl Occurrences {
    fn add(&mut self, count: u64, soups: &[u64]) {
        self.count = self.count.saturating_add(count);
        for &soup in soups {
            if let Err(at @ ..KEPT) = self.soups.binary_search(&soup) {
                self.soups.insert(at, soup);
                self.soups.truncate(KEPT);
            }
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LongLived {
    pub soup: u64,
    #[serde(flatten)]
    pub settling: Settling,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub objects: FxHashMap<String, Occurrences>,
    /// The soups that took longest to settle, the longest first.
    pub longest_lived: Vec<LongLived>,
}

impl Tally {
    pub fn add(&mut self, soup: u64, outcome: &Outcome) {
        match outcome {
            Outcome::Ash { found, settling } => {
                let objects = found.iter().flat_map(|found| &found.cluster.objects);
                objects.for_each(|object| self.add_object(&object.apgcode, 1, &[soup]));
                self.add_long_lived(LongLived { soup, settling: *settling });
            }
            Outcome::Grows(code) => self.add_object(code, 1, &[soup]),
            Outcome::GivenUp(class) => self.add_object(class, 1, &[soup]),
        }
    }

    pub fn merge(&mut self, other: Self) {
        other.objects.iter().for_each(|(code, found)| self.add_object(code, found.count, &found.soups));
        other.longest_lived.into_iter().for_each(|soup| self.add_long_lived(soup));
    }

    pub fn add_object(&mut self, code: &str, count: u64, soups: &[u64]) {
        match self.objects.get_mut(code) {
            Some(known) => known.add(count, soups),
            None => self.objects.entry(code.to_owned()).or_default().add(count, soups),
        }
    }

    pub fn add_long_lived(&mut self, soup: LongLived) {
        let order = |soup: &LongLived| (Reverse(soup.settling.generation), soup.soup);
        self.longest_lived.insert(self.longest_lived.partition_point(|other| order(other) < order(&soup)), soup);
        self.longest_lived.truncate(KEPT);
    }
}
