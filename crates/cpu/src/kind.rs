//! The engines by name, and what each can do.

use std::{fmt, str::FromStr};

use gigalife_core::{Error, Result, Topology};

/// What steps the cells. All engines give the same cells.
///
/// ```
/// # use gigalife_cpu as gigalife;
/// assert_eq!("cpu".parse::<gigalife::Engine>()?, gigalife::Engine::Cpu);
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Compute shaders, on a bounded grid. The default there, if there is an adapter.
    Gpu,
    /// SIMD on all cores, on a bounded grid.
    Cpu,
    /// The `Cpu` kernel with memory only for the occupied tiles. The default on the unbounded plane.
    Sparse,
    /// A cell at a time, anywhere: slow, and plainly right.
    Reference,
    /// A quadtree that remembers what each square becomes, on the unbounded plane. It takes regular patterns
    /// very far ahead.
    HashLife,
    /// The default on a grid. On the unbounded plane it starts as `Sparse`, measures its own progress, and moves
    /// between that and `HashLife`.
    Auto,
}

/// What an engine can do. Whoever chooses or drives one reads this, and never asks which it is.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// It runs the unbounded plane, and not only grids.
    pub takes_the_plane: bool,
    pub takes_grids: bool,
    /// Its memory and its work follow the live cells, however large the grid.
    pub is_sparse: bool,
    /// It keeps the cells as a tree, whose cost does not follow their number.
    pub is_tree: bool,
    /// It can leave settled regions alone.
    pub skips: bool,
    /// Advancing by a multiple of this takes only whole passes, so that settled regions stay asleep.
    pub stride: u64,
}

impl Engine {
    #[doc(hidden)]
    pub const ALL: [Self; 6] = [Self::Auto, Self::Gpu, Self::Cpu, Self::Sparse, Self::HashLife, Self::Reference];

    #[doc(hidden)]
    pub fn abilities(self) -> Abilities {
        const DENSE: Abilities = Abilities {
            takes_the_plane: false,
            takes_grids: true,
            is_sparse: false,
            is_tree: false,
            skips: true,
            stride: 24,
        };
        const SPARSE: Abilities = Abilities { takes_the_plane: true, is_sparse: true, ..DENSE };
        match self {
            Self::Gpu | Self::Cpu => DENSE,
            Self::Sparse | Self::Auto => SPARSE,
            Self::HashLife => Abilities { takes_grids: false, is_tree: true, ..SPARSE },
            Self::Reference => Abilities { takes_the_plane: true, skips: false, stride: 1, ..DENSE },
        }
    }

    #[doc(hidden)]
    pub fn takes(self, topology: Topology) -> bool {
        let Abilities { takes_the_plane, takes_grids, .. } = self.abilities();
        // A tube or a strip has something of both.
        topology.sides().iter().all(|side| if side.is_some() { takes_grids } else { takes_the_plane })
    }

    /// Whether its grid can be split over the ranks of an MPI job.
    #[doc(hidden)]
    pub fn splits(self) -> bool {
        matches!(self, Self::Auto | Self::Gpu | Self::Cpu)
    }

    #[doc(hidden)]
    pub fn name(self) -> &'static str {
        match self {
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
            Self::Sparse => "sparse",
            Self::Reference => "reference",
            Self::HashLife => "hashlife",
            Self::Auto => "auto",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let named = Self::ALL.into_iter().find(|engine| engine.name().eq_ignore_ascii_case(text));
        named.ok_or_else(|| {
            Error::invalid(format!(
                "there is no engine '{text}'; there are auto, gpu, cpu, sparse, hashlife and reference"
            ))
        })
    }
}
