//! The engines by name, and what each can do.

use std::{fmt, str::FromStr};

use gigalife_core::{Error, Result, Topology};

/// The algorithm that steps the cells. All engines give the same cells.
///
/// ```
/// # use gigalife_cpu as gigalife;
/// assert_eq!("cpu".parse::<gigalife::Engine>()?, gigalife::Engine::Cpu);
/// # Ok::<(), gigalife_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Compute shaders. On the plane they step a grid that grows with the pattern.
    Gpu,
    /// SIMD on all cores, on a bounded grid.
    Cpu,
    /// The same SIMD code as `Cpu`, with memory only for the tiles that hold live cells. It runs grids of any size and
    /// the unbounded plane.
    Sparse,
    /// One cell at a time, on any topology. It is slow, and simple enough to check the others against.
    Reference,
    /// A quadtree that memoises the future of each square, on the unbounded plane. It takes regular patterns very far
    /// ahead.
    HashLife,
    /// The default, which picks the fastest engine. A large universe starts on `Gpu` if there is a hardware GPU. Any
    /// other starts on `Cpu` or `Sparse`, measures its own speed, and moves to a GPU or to `HashLife` for as long as
    /// that is faster.
    #[default]
    Auto,
}

/// What an engine can do. Code that chooses or drives an engine reads this, and does not match on the engine.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    /// The engine runs the unbounded plane.
    pub takes_the_plane: bool,
    pub takes_grids: bool,
    /// The engine's memory and time depend on the live cells, and not on the size of the grid.
    pub is_sparse: bool,
    /// The engine stores a quadtree, whose cost does not depend on the number of live cells.
    pub is_tree: bool,
    /// The engine can skip settled regions.
    pub skips: bool,
    /// The engine is fastest when it is asked to advance by multiples of this many generations. It steps several
    /// generations at a time, and can go on skipping settled regions only while none of those steps is cut short.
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
            Self::Gpu => Abilities { takes_the_plane: true, ..DENSE },
            Self::Cpu => DENSE,
            Self::Sparse | Self::Auto => SPARSE,
            Self::HashLife => Abilities { takes_grids: false, is_tree: true, ..SPARSE },
            Self::Reference => Abilities { takes_the_plane: true, skips: false, stride: 1, ..DENSE },
        }
    }

    #[doc(hidden)]
    pub fn takes(self, topology: Topology) -> bool {
        let Abilities { takes_the_plane, takes_grids, .. } = self.abilities();
        // A grid that is infinite along only one axis, such as a tube, needs an engine that supports both bounded grids
        // and the unbounded plane.
        topology.sides().iter().all(|side| if side.is_some() { takes_grids } else { takes_the_plane })
    }

    /// Whether the engine can split a grid over the ranks of an MPI job.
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
