//! The `hashlife` engine: the plane as a quadtree in which equal squares are one, and each remembers its future.

mod jump;
mod step;

use std::time::{Duration, Instant};

use jump::{Jump, full_generations};
use rustc_hash::FxHashMap;

use super::{
    HostEngine, Layout, Outline, Snapshot,
    tiled::{Logic, Simd},
};
use crate::{
    Census, Error, Point, Rect, Result, Rule,
    cells::{
        Bitmap, Cells, Raster,
        tree::{HIGHEST_ROOT, LOWEST_ROOT, Square, Store, Summary, Sums},
    },
    geometry::off_the_plane,
    memory,
    numbers::grouped,
};

/// A call pauses its jump after this long.
const CALL: Duration = Duration::from_millis(20);

/// The next jump is four times as long after one that took less than the first of these, and twice as long
/// up to the second. Past the third it is half as long, so that a run has generations to stop and save at.
const JUMP_TIMES: [Duration; 3] = [Duration::from_millis(20), Duration::from_secs(1), Duration::from_secs(4)];

const LONGEST_JUMP: u64 = 1 << 62;

/// The most tiles that are ever listed one by one.
const MOST_TILES: u128 = 1 << 23;

pub struct HashLife {
    store: Store,
    root: Square,
    /// The cells before the last jump.
    earlier: Square,
    /// See [`Jump::in_hand`].
    in_hand: Vec<Square>,
    /// A jump that has been paused, and the time spent on it.
    paused: Option<(u64, Duration)>,
    /// The longest jump to try next.
    stride: u64,
    /// Stands for a number of generations, and the parity of the first.
    tags: FxHashMap<(u64, u64), u32>,
    logic: Logic,
    alternates: bool,
    simd: Simd,
    memory_limit: u64,
    results: u64,
}

impl HashLife {
    pub fn new(rule: Rule, simd: Option<Simd>, memory_limit: u64) -> Result<Self> {
        let root = Square { number: 0, level: LOWEST_ROOT };
        Ok(Self {
            store: Store::default(),
            root,
            earlier: root,
            in_hand: Vec::new(),
            paused: None,
            stride: 16,
            tags: FxHashMap::default(),
            logic: Logic::new(&rule)?,
            alternates: rule.alternates(),
            simd: simd.unwrap_or_else(Simd::best),
            memory_limit,
            results: 0,
        })
    }

    /// The rest of the limit is for the copy that a table makes when it doubles, and for the collector.
    fn most_bytes(&self) -> usize {
        usize::try_from(self.memory_limit / 2).unwrap_or(usize::MAX - 1)
    }

    /// Collects garbage if the store is full: first sparing what the kept squares become, and then not.
    fn make_room(&mut self) -> Result<()> {
        if self.store.bytes() <= self.most_bytes() {
            return Ok(());
        }
        for (keeps_results, most) in [(true, self.most_bytes() / 2), (false, self.most_bytes() / 8 * 7)] {
            let mut roots = [&[self.root, self.earlier], &self.in_hand[..]].concat();
            self.store.collect(&mut roots, keeps_results);
            self.in_hand = roots.split_off(2);
            [self.root, self.earlier] = [roots[0], roots[1]];
            if self.store.bytes() <= most {
                return Ok(());
            }
        }
        let limit = memory::describe(self.memory_limit.into());
        Err(Error::limit(format!("the pattern has outgrown the memory limit of {limit}")))
    }

    /// The root after so many generations, or `None` if the jump was paused.
    fn jump(&mut self, generations: u64, parity: u64, deadline: Instant) -> Option<Square> {
        // Light must not reach the edge of the middle, which is all that a result holds.
        let mut padded = self.store.expanded(self.root);
        while full_generations(padded.level) < generations {
            padded = self.store.expanded(padded);
        }
        padded = self.store.expanded(padded);
        let tag = |level: u32| {
            let next = self.tags.len() as u32 + 1;
            *self.tags.entry((generations % full_generations(level.max(2)), parity)).or_insert(next)
        };
        let tags: Vec<u32> = (0..=padded.level).map(tag).collect();
        let mut jump = Jump {
            most_bytes: self.most_bytes(),
            store: &mut self.store,
            logic: &self.logic,
            simd: self.simd,
            first_generation: parity,
            tags: &tags,
            deadline,
            work: 0,
            in_hand: vec![padded],
            wires: Vec::new(),
        };
        let result = jump.result(padded.number, padded.level, generations);
        self.results += jump.work;
        self.in_hand = if result.is_some() { Vec::new() } else { jump.in_hand };
        Some(self.store.trimmed(Square { number: result?, level: padded.level - 1 }))
    }

    fn is_on_the_plane(&self, root: Square) -> bool {
        let fits = || Sums::new(&self.store).summary(root).bounds.is_none_or(|bounds| Rect::PLANE.covers(bounds));
        root.level < HIGHEST_ROOT || root.level == HIGHEST_ROOT && fits()
    }

    /// Pictures compare the two roots, so they are kept at one level.
    fn set_roots(&mut self, mut root: Square, mut earlier: Square) {
        earlier = self.store.trimmed(earlier);
        while root.level < earlier.level {
            root = self.store.expanded(root);
        }
        while earlier.level < root.level {
            earlier = self.store.expanded(earlier);
        }
        self.root = root;
        self.earlier = earlier;
    }

    fn summary(&self) -> Summary {
        Sums::new(&self.store).summary(self.root)
    }

    /// Refuses a tree that is too vast to be taken apart.
    fn require_few_tiles(&self) -> Result<()> {
        let Summary { population, tiles, .. } = self.summary();
        if tiles <= MOST_TILES {
            Ok(())
        } else {
            Err(too_many_tiles(&format!("its {population} cells lie in {tiles}")))
        }
    }
}

fn too_many_tiles(found: &str) -> Error {
    let most = grouped(MOST_TILES as u64);
    Error::limit(format!("at most {most} tiles of 64x64 cells can be taken out of the tree, and {found}"))
}

fn tile_at(corner: Point) -> Rect {
    Rect::spanning(0..64, 0..64).moved(corner.x, corner.y)
}

impl Cells for HashLife {
    fn occupied(&self) -> Vec<Rect> {
        self.occupied_in(Rect::PLANE).unwrap_or_else(|_| self.summary().bounds.into_iter().collect())
    }

    fn occupied_in(&self, region: Rect) -> Result<Vec<Rect>> {
        if region == Rect::PLANE {
            self.require_few_tiles()?;
        }
        let mut tiles = Vec::new();
        let is_complete = self.store.each_tile(self.root, region, &mut |corner, _| {
            tiles.extend(tile_at(corner).intersection(Rect::PLANE));
            tiles.len() as u128 <= MOST_TILES
        });
        if is_complete { Ok(tiles) } else { Err(too_many_tiles(&format!("{region} has more"))) }
    }

    fn read(&self, rect: Rect) -> Result<Bitmap> {
        let mut bitmap = Bitmap::new(rect);
        self.store.each_tile(self.root, rect, &mut |corner, number| {
            let rows = self.store.rows_of_tile(number).into_iter().zip(0..).filter(|&(row, _)| row != 0);
            rows.for_each(|(row, y)| bitmap.or_word(corner.moved(0, y), row));
            true
        });
        Ok(bitmap)
    }

    fn census(&self) -> Result<Census> {
        self.require_few_tiles()?;
        let mut census = Census::default();
        self.store.each_tile(self.root, Rect::PLANE, &mut |corner, number| {
            let rows = self.store.rows_of_tile(number).into_iter().zip(0..).filter(|&(row, _)| row != 0);
            rows.for_each(|(row, y)| census.add_row(corner.moved(0, y), &[row]));
            true
        });
        Ok(census)
    }
}

impl HostEngine for HashLife {
    fn advance_some(&mut self, generation: u64, limit: u64) -> Result<u64> {
        self.make_room()?;
        // Under a rule that alternates, a single step from an odd generation leads back to the even ones.
        let parity = u64::from(self.alternates && generation % 2 == 1);
        let fresh = (if parity == 1 { 1 } else { limit.min(self.stride) }, Duration::ZERO);
        let (generations, spent) = self.paused.take().filter(|&(generations, _)| generations <= limit).unwrap_or(fresh);
        let started = Instant::now();
        let result = self.jump(generations, parity, started + CALL);
        let spent = spent + started.elapsed();
        match result {
            None => self.paused = Some((generations, spent)),
            Some(root) if self.is_on_the_plane(root) => {
                self.set_roots(root, self.root);
                self.stride = match JUMP_TIMES.partition_point(|&time| time <= spent) {
                    3 => generations.div_ceil(2).next_power_of_two(),
                    quickness if generations == self.stride => {
                        (self.stride << (2 - quickness)).clamp(self.stride, LONGEST_JUMP)
                    }
                    _ => self.stride,
                };
                return Ok(generations);
            }
            Some(_) if generations == 1 => return Err(off_the_plane()),
            // Shorter jumps find the last generation that fits.
            Some(_) => self.stride = (generations / 2).next_power_of_two(),
        }
        Ok(0)
    }

    /// Here, the squares whose future had to be worked out.
    fn tiles_stepped(&self) -> u64 {
        self.results
    }

    fn whole_population(&self) -> Result<u128> {
        Ok(self.summary().population)
    }

    fn outline(&self) -> Result<Outline> {
        let Summary { population, bounds, tiles } = self.summary();
        Ok(Outline { population, bounds, digest: if tiles <= MOST_TILES { Some(self.census()?.digest) } else { None } })
    }

    fn count_into(&self, raster: &mut Raster) -> Result<()> {
        Sums::new(&self.store).count_into(raster, self.root, self.earlier.number);
        Ok(())
    }

    fn layout(&self) -> Layout {
        let decode = |_, corner: Point, rows: &[u64]| {
            Bitmap::from_words(tile_at(corner), |start| rows[(start.y - corner.y) as usize])
        };
        Layout { name: "squares", decode }
    }

    fn snapshot(&self) -> Result<Snapshot> {
        self.require_few_tiles()?;
        memory::require(600 * self.summary().tiles, "a copy of the cells")?;
        let mut snapshot = Snapshot { layout: self.layout(), parts: Default::default() };
        self.store.each_tile(self.root, Rect::PLANE, &mut |corner, number| {
            snapshot.parts.insert(corner, self.store.rows_of_tile(number).to_vec());
            true
        });
        Ok(snapshot)
    }

    fn write(&mut self, bitmap: &Bitmap) -> Result<()> {
        self.paused = None;
        self.make_room()?;
        self.root = self.store.written(self.root, bitmap);
        self.earlier = self.root;
        Ok(())
    }

    fn restore(&mut self, snapshot: &Snapshot) -> Result<()> {
        self.paused = None;
        self.root = Square { number: 0, level: LOWEST_ROOT };
        self.earlier = self.root;
        snapshot.bitmaps(crate::Topology::UNBOUNDED).try_for_each(|bitmap| self.write(&bitmap))
    }
}
