//! Divides a grid's rows among MPI ranks, and works out which rows each rank needs from the others.

use std::ops::Range;

use gigalife_core::{Rect, Topology, geometry::Edges};

/// On a tall grid each rank's rows start at a multiple of this number, so that no CPU tile, and no square of cells that
/// is drawn as one pixel, is split between two ranks.
const WIDEST_SPACING: u64 = 256;

/// The boundaries between ranks are rounded to a multiple of some number of rows. That number is at most one rank's
/// rows divided by this constant, so that the ranks' shares stay nearly equal.
const SPACINGS_IN_A_SLAB: u64 = 16;

pub struct Division {
    /// The rows of each rank, from the top down. If there are fewer rows than ranks, the last ranks hold nothing.
    pub slabs: Vec<Rect>,
    grid: Rect,
    wraps: bool,
}

/// A run of rows that one rank sends to fill a halo. On a torus the receiver may be the sender itself.
#[derive(Debug, PartialEq)]
pub struct Route {
    pub sender: usize,
    pub rows: Range<i64>,
    /// The vertical offset at which the receiver sees the rows. It is nonzero when they wrap around a torus.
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

    /// Cuts a rectangle into the part that each rank holds. Rows off the grid are dropped, but columns are not clipped.
    pub fn parts(&self, rect: Rect) -> impl Iterator<Item = (usize, Rect)> {
        self.slabs.iter().enumerate().filter_map(move |(rank, slab)| {
            Some((rank, Rect::spanning(rect.columns(), slab.rows()).intersection(rect)?))
        })
    }

    /// Lists the rows that fill a rank's two halos of `depth` rows. If ranks hold fewer rows than that, one halo has
    /// several senders.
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
