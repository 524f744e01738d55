//! The shape of the step kernel's tiles.

use std::fmt;

/// How much a workgroup holds, and how deep a pass goes. See `shaders/step.wgsl`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    pub texels: u32,
    pub rows: u32,
    pub lanes: u32,
    /// At most 32. Multiples of 6 let the common oscillators, of periods 2 and 3, sleep.
    pub depth: u32,
    /// Lanes exchange rows by subgroup shuffles, and not through workgroup memory.
    pub shuffles: bool,
    /// A lane goes down one column of words at a time, and not along whole rows. A CPU has few
    /// registers, and spills least this way.
    pub sweeps_columns: bool,
    /// To see what changed, a lane keeps what it loaded. A GPU cannot spare the registers, and loads it again.
    pub keeps_loaded: bool,
}

/// Texels, rows and depth that are worth timing on a real GPU, the default first. None spills on RDNA 2.
const HARDWARE: [(u32, u32, u32); 4] = [(2, 14, 12), (2, 8, 12), (1, 8, 12), (2, 12, 24)];

/// Without subgroups a workgroup is as wide as the widest common one, so that no lane idles.
const WORKGROUP_LANES: u32 = 64;

impl Shape {
    pub const fn new(texels: u32, rows: u32, lanes: u32, depth: u32, shuffles: bool) -> Self {
        Self { texels, rows, lanes, depth, shuffles, sweeps_columns: false, keeps_loaded: false }
    }

    /// As a software adapter runs it best.
    pub const fn on_a_cpu(self) -> Self {
        Self { sweeps_columns: true, keeps_loaded: true, ..self }
    }

    /// The shapes for a real GPU, the default first.
    pub fn for_hardware(subgroup_size: Option<u32>) -> Vec<Self> {
        let shapes = |lanes: u32, shuffles: bool| {
            HARDWARE.map(|(texels, rows, depth)| Self::new(texels, rows, lanes, depth, shuffles))
        };
        let shuffling = subgroup_size.filter(|&size| size >= 16).map(|size| shapes(size, true));
        let plain = shapes(WORKGROUP_LANES, false);
        shuffling.map_or(plain.to_vec(), |shuffling| [&shuffling[..], &plain[..1]].concat())
    }

    /// On a CPU, spills are cheap and texture access is dear, so tiles are large and passes deep.
    pub fn for_software(subgroup_size: Option<u32>) -> Self {
        match subgroup_size {
            Some(lanes @ 8..) => Self::new(2, 32, lanes, 24, true).on_a_cpu(),
            _ => Self::new(2, 12, 32, 24, false).on_a_cpu(),
        }
    }

    /// For grids so small that compiling takes longer than stepping.
    pub fn small(subgroup_size: Option<u32>) -> Self {
        match subgroup_size {
            Some(lanes @ 8..) => Self::new(1, (64 / lanes).max(4), lanes, 12, true),
            _ => Self::new(1, 4, 32, 12, false),
        }
    }

    /// A large circuit needs registers of its own, and is slow to compile when unrolled many times.
    pub fn fitted_to_circuit(self, gates: usize) -> Self {
        match gates {
            0..=40 => self,
            41..=100 => self.resized(self.texels, self.rows / 2),
            _ => self.resized(1, (self.rows / 4).max(4)),
        }
    }

    /// The same kernel where the driver does not give it a whole subgroup.
    pub fn without_shuffles(self) -> Self {
        Self { shuffles: false, ..self }
    }

    /// Keeps at least half of the rows, and tiles at least as tall as a pass is deep.
    fn resized(self, texels: u32, rows: u32) -> Self {
        let depth = self.depth.min(self.lanes * rows / 24 * 6).max(1);
        Self { texels, rows, depth, ..self }
    }

    pub fn tile_width(&self) -> u32 {
        128 * self.texels
    }

    pub fn tile_height(&self) -> u32 {
        self.lanes * self.rows - 2 * self.depth
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let exchange = if self.shuffles { "subgroup shuffles" } else { "workgroup memory" };
        write!(
            f,
            "{}x{} tiles, {} generations a pass, {} lanes, {exchange}",
            self.tile_width(),
            self.tile_height(),
            self.depth,
            self.lanes
        )
    }
}
