//! Which rank holds which rows, and which rows each needs of the others.

use std::ops::Range;

use gigalife_core::{Rect, Topology, geometry::Edges};

/// Where slabs are tall, seams lie on multiples of this, so that they cut no CPU tile and no block of a picture.
const WIDEST_SPACING: u64 = 256;

/// A seam moves by at most this share of a slab for that.
const SPACINGS_IN_A_SLAB: u64 = 16;

pub struct Division {
    /// One for each rank, from the top down. If there are fewer rows than ranks, the last ranks have none.
    pub slabs: Vec<Rect>,
    grid: Rect,
    wraps: bool,
}

/// Rows of one slab that lie in the halo of another, or in its own.
#[derive(Debug, PartialEq)]
pub struct Route {
    pub sender: usize,
    pub rows: Range<i64>,
    /// How far down from there the receiver sees them, around a torus.
    pub shift: i64,
}

impl Division {
    pub fn new(topology: Topology, ranks: usize) -> Self {
        let grid = topology.extent();
        let count = grid.height().min(ranks as u64);
        let spacing = 1 << (grid.height() / count / SPACINGS_IN_A_SLAB).clamp(1, WIDEST_SPACING).ilog2();
        let seam = |rank: u64| match rank {
            _ if rank == count => grid.bottom,
            _ => grid.top + (rank * grid.height() / count / spacing * spacing) as i64,
        };
        let slabs = (0..count).map(|rank| Rect::spanning(grid.columns(), seam(rank)..seam(rank + 1))).collect();
        Self { slabs, grid, wraps: topology.edges() == Edges::Wrapped }
    }

    /// A rectangle cut at the seams, with the rank of each part. Rows off the grid are left out, and columns are not.
    pub fn parts(&self, rect: Rect) -> impl Iterator<Item = (usize, Rect)> {
        self.slabs.iter().enumerate().filter_map(move |(rank, slab)| {
            Some((rank, Rect::spanning(rect.columns(), slab.rows()).intersection(rect)?))
        })
    }

    /// What fills a rank's halos of so many rows. Thin slabs take several to fill one.
    pub fn routes_to(&self, receiver: usize, depth: i64) -> Vec<Route> {
        let (own, grid, mut routes) = (self.slabs[receiver], self.grid, Vec::new());
        for mut halo in [own.top - depth..own.top, own.bottom..own.bottom + depth] {
            if !self.wraps {
                halo = halo.start.max(grid.top)..halo.end.min(grid.bottom);
            }
            while !halo.is_empty() {
                let first = grid.top + (halo.start - grid.top).rem_euclid(grid.height() as i64);
                let sender = self.slabs.partition_point(|slab| slab.bottom <= first);
                let count = (halo.end - halo.start).min(self.slabs[sender].bottom - first);
                routes.push(Route { sender, rows: first..first + count, shift: halo.start - first });
                halo.start += count;
            }
        }
        routes
    }
}

#[cfg(test)]
mod tests {
    use gigalife_core::Point;

    use super::*;

    #[test]
    fn halos_hold_what_the_topology_shows_there() {
        for (height, ranks) in [(1, 3), (5, 5), (37, 16), (100, 1), (4099, 3), (100_003, 7)] {
            for topology in [Topology::torus(9, height).unwrap(), Topology::bounded(9, height).unwrap()] {
                let division = Division::new(topology, ranks);
                let heights = || division.slabs.iter().map(Rect::height);
                assert_eq!(heights().sum::<u64>(), height);
                assert!(heights().max().unwrap() <= heights().min().unwrap() * 9 / 8 + 1);
                for (rank, own) in division.slabs.iter().enumerate() {
                    let mut found = Vec::new();
                    for Route { sender, rows, shift } in division.routes_to(rank, 24) {
                        assert!(division.slabs[sender].covers(Rect::spanning(0..1, rows.clone())));
                        found.extend(rows.map(|y| (y + shift, y)));
                    }
                    let halo = (own.top - 24..own.top).chain(own.bottom..own.bottom + 24);
                    let seen = halo.filter_map(|y| Some((y, topology.resolve(Point::new(0, y))?.y)));
                    assert_eq!(found, seen.collect::<Vec<_>>());
                }
            }
        }
    }
}
