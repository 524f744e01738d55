//! Grids, and what lies across their edges.

use std::{fmt, str::FromStr};

use super::{Point, Rect};
use crate::{Error, Result};

/// This is Golly's limit on a grid's side, so Golly can open any grid that is saved.
const LONGEST_SIDE: u64 = 2_000_000_000;

/// The shape of a universe: the unbounded plane, a grid and the way that its edges join, or a tube or a strip,
/// which is unbounded along one axis.
///
/// It parses from, and prints as, Golly's grid suffix. A grid's top-left cell is (-⌊w/2⌋, -⌊h/2⌋).
///
/// ```
/// # use gigalife_core as gigalife;
/// use gigalife::Topology;
///
/// assert_eq!(Topology::torus(10, 8)?.to_string(), ":T10,8");
/// let klein_bottle: Topology = ":K10*,8".parse()?;
/// assert_eq!(klein_bottle.grid().map(|grid| grid.x()), Some(-5));
/// # Ok::<(), gigalife::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Topology {
    /// The rectangle of all the cells that can be alive. Along an unbounded axis it is as long as the whole plane.
    extent: Rect,
    gluing: Gluing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Gluing {
    None,
    Torus { shift_x: i64, shift_y: i64 },
    Klein { mirrors_x: bool, shifted: bool },
    CrossSurface,
    Sphere,
}

/// How an engine must treat the edges of a grid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// All cells beyond the edge are dead.
    Dead,
    /// The grid wraps around as a plain torus.
    Wrapped,
    /// The edges are joined with a shift, flip or turn. [`Topology::resolve`] finds the cells just beyond them.
    Twisted,
}

impl Topology {
    /// The unbounded plane, which has no edges.
    pub const UNBOUNDED: Self = Self { extent: Rect::PLANE, gluing: Gluing::None };

    /// Returns a grid that wraps around. Each side is from 1 to 2,000,000,000 cells.
    pub fn torus(width: u64, height: u64) -> Result<Self> {
        Self::new(width, height, Gluing::Torus { shift_x: 0, shift_y: 0 })
    }

    /// Returns a grid with dead cells all around it: Golly's `:P`.
    pub fn bounded(width: u64, height: u64) -> Result<Self> {
        Self::new(width, height, Gluing::None)
    }

    /// Returns the grid's rectangle, or `None` on the unbounded plane, a tube or a strip.
    pub fn grid(&self) -> Option<Rect> {
        self.sides().iter().all(Option::is_some).then_some(self.extent)
    }

    /// Returns the width and the height, each of which is `None` if that axis is unbounded.
    #[doc(hidden)]
    pub fn sides(&self) -> [Option<u64>; 2] {
        [self.extent.width(), self.extent.height()].map(|side| (side <= LONGEST_SIDE).then_some(side))
    }

    /// Returns the rectangle that cells must stay in, or `None` on the unbounded plane.
    #[doc(hidden)]
    pub fn limits(&self) -> Option<Rect> {
        (*self != Self::UNBOUNDED).then_some(self.extent)
    }

    /// Returns a rectangle that spans the whole grid along each bounded axis, and spans `rect` along each unbounded
    /// one.
    #[inline]
    #[doc(hidden)]
    pub fn extent_beside(&self, rect: Rect) -> Rect {
        let [columns, rows] = self.sides().map(|side| if side.is_some() { self.extent } else { rect });
        Rect::spanning(columns.columns(), rows.rows())
    }

    /// Clips a rectangle to the grid along each bounded axis. A rectangle that is wholly outside is returned as it is.
    #[inline]
    #[doc(hidden)]
    pub fn within_sides(&self, rect: Rect) -> Rect {
        self.extent_beside(rect).intersection(rect).unwrap_or(rect)
    }

    /// Makes a tube or a strip. One of the sides is 0, which means that the axis is unbounded.
    fn half_infinite(width: u64, height: u64, gluing: Gluing) -> Result<Self> {
        let grid = Self::new(width.max(1), height.max(1), gluing)?.extent;
        let [columns, rows] = if width == 0 { [Rect::PLANE, grid] } else { [grid, Rect::PLANE] };
        Ok(Self { extent: Rect::spanning(columns.columns(), rows.rows()), gluing })
    }

    fn new(width: u64, height: u64, gluing: Gluing) -> Result<Self> {
        if ![width, height].iter().all(|side| (1..=LONGEST_SIDE).contains(side)) {
            return Err(Error::invalid(format!(
                "a {width}x{height} grid is impossible: each side must be from 1 to {LONGEST_SIDE}"
            )));
        }
        let (w, h) = (width as i64, height as i64);
        let gluing = match gluing {
            Gluing::Sphere if w != h => return Err(Error::invalid("a sphere's grid must be square")),
            Gluing::Torus { shift_x, shift_y } => Gluing::Torus { shift_x: shift_x % w, shift_y: shift_y % h },
            Gluing::Klein { mirrors_x, shifted } => {
                Gluing::Klein { mirrors_x, shifted: shifted && (if mirrors_x { w } else { h }) % 2 == 0 }
            }
            other => other,
        };
        Ok(Self { extent: Rect::centred(w, h), gluing })
    }

    /// Returns the same kind of grid at another size. The unbounded plane becomes a torus.
    #[doc(hidden)]
    pub fn resized(&self, width: u64, height: u64) -> Result<Self> {
        if *self == Self::UNBOUNDED { Self::torus(width, height) } else { Self::new(width, height, self.gluing) }
    }

    /// Returns this topology with its grid replaced by `rows`, a horizontal slice of the grid. The edges are joined in
    /// the same way as before.
    #[doc(hidden)]
    pub fn cut_to(&self, rows: Rect) -> Self {
        Self { extent: rows, ..*self }
    }

    /// Names the topology for an error message, or returns `None` for a plain torus or a grid with dead edges.
    #[doc(hidden)]
    pub fn unusual_name(&self) -> Option<&'static str> {
        match (self.gluing, self.edges()) {
            _ if *self == Self::UNBOUNDED => Some("the unbounded plane"),
            (Gluing::None, _) if self.grid().is_none() => Some("a strip"),
            _ if self.grid().is_none() => Some("a tube"),
            (Gluing::None, _) | (_, Edges::Wrapped) => None,
            (Gluing::Torus { .. }, _) => Some("a shifted torus"),
            (Gluing::Klein { .. }, _) => Some("a Klein bottle"),
            (Gluing::CrossSurface, _) => Some("a cross-surface"),
            (Gluing::Sphere, _) => Some("a sphere"),
        }
    }

    /// Returns the rectangle of all the cells that can be alive.
    #[doc(hidden)]
    pub fn extent(&self) -> Rect {
        self.extent
    }

    /// Returns the cell to which engines align their tiles. Each coordinate is that of the grid's top-left cell, or 0
    /// if the grid is unbounded along that axis.
    #[doc(hidden)]
    pub fn origin(&self) -> Point {
        let [width, height] = self.sides();
        Point::new(width.map_or(0, |_| self.extent.left), height.map_or(0, |_| self.extent.top))
    }

    #[doc(hidden)]
    pub fn edges(&self) -> Edges {
        match self.gluing {
            Gluing::None => Edges::Dead,
            Gluing::Torus { shift_x: 0, shift_y: 0 } => Edges::Wrapped,
            _ => Edges::Twisted,
        }
    }

    /// Returns the grid cell that a position stands for, or `None` beyond a dead edge. On a twisted grid, the position
    /// must be at most one cell outside.
    #[doc(hidden)]
    pub fn resolve(&self, position: Point) -> Option<Point> {
        if self.extent.contains(position) {
            return Some(position);
        }
        let Some(grid) = self.grid() else {
            let along = |at: i64, first: i64, side: Option<u64>| match side {
                Some(side) if self.gluing != Gluing::None => Some(first + (at - first).rem_euclid(side as i64)),
                Some(side) => (first..first + side as i64).contains(&at).then_some(at),
                None => Some(at),
            };
            let [width, height] = self.sides();
            return Some(Point::new(
                along(position.x, self.extent.left, width)?,
                along(position.y, self.extent.top, height)?,
            ));
        };
        let (w, h) = (grid.width() as i64, grid.height() as i64);
        let (u, v) = (position.x - grid.left, position.y - grid.top);
        let (across_x, across_y) = (u.div_euclid(w), v.div_euclid(h));
        let (u, v) = match self.gluing {
            Gluing::None => return None,
            Gluing::Torus { shift_x, shift_y } => (u + across_y * shift_x, v + across_x * shift_y),
            Gluing::Klein { mirrors_x: true, shifted } if across_y != 0 => (w - 1 - u - i64::from(shifted), v),
            Gluing::Klein { mirrors_x: false, shifted } if across_x != 0 => (u, h - 1 - v - i64::from(shifted)),
            Gluing::Klein { .. } => (u, v),
            _ if across_x != 0 && across_y != 0 => (u.clamp(0, w - 1), v.clamp(0, h - 1)),
            Gluing::CrossSurface if across_y != 0 => (w - 1 - u, v),
            Gluing::CrossSurface => (u, h - 1 - v),
            Gluing::Sphere => (v.clamp(0, h - 1), u.clamp(0, w - 1)),
        };
        Some(grid.corner().moved(u.rem_euclid(w), v.rem_euclid(h)))
    }

    /// Returns the grid cell that a position stands for, however far outside the grid it lies. The plane is tiled with
    /// copies of the grid, each shifted, flipped or turned as the joined edges require. Up to one cell outside the
    /// grid, this agrees with [`resolve`](Self::resolve).
    #[doc(hidden)]
    pub fn unfold(&self, position: Point) -> Option<Point> {
        let Some(grid) = self.grid() else { return self.resolve(position) };
        let (w, h) = (grid.width() as i64, grid.height() as i64);
        let (u, v) = (position.x - grid.left, position.y - grid.top);
        let is_odd = (u.div_euclid(w) % 2 != 0, v.div_euclid(h) % 2 != 0);
        let (u, v) = match (self.gluing, is_odd) {
            (Gluing::None | Gluing::Torus { .. }, _) => return self.resolve(position),
            (Gluing::Klein { mirrors_x: true, shifted }, (_, true)) => (-1 - u - i64::from(shifted), v),
            (Gluing::Klein { mirrors_x: false, shifted }, (true, _)) => (u, -1 - v - i64::from(shifted)),
            (Gluing::Klein { .. }, _) | (_, (false, false)) => (u, v),
            (_, (true, true)) => (-1 - u, -1 - v),
            (Gluing::CrossSurface, (false, true)) => (-1 - u, v),
            (Gluing::CrossSurface, (true, false)) => (u, -1 - v),
            (Gluing::Sphere, (false, true)) => (-1 - v, u),
            (Gluing::Sphere, (true, false)) => (v, -1 - u),
        };
        Some(grid.corner().moved(u.rem_euclid(w), v.rem_euclid(h)))
    }

    /// Returns the flips and turns that patterns undergo as they cross the edges, as matrices that act on (x, y).
    pub(crate) fn turns(&self) -> &'static [[[i64; 2]; 2]] {
        const MIRROR_X: [[i64; 2]; 2] = [[-1, 0], [0, 1]];
        const MIRROR_Y: [[i64; 2]; 2] = [[1, 0], [0, -1]];
        match self.gluing {
            Gluing::None | Gluing::Torus { .. } => &[],
            Gluing::Klein { mirrors_x: true, .. } => &[MIRROR_X],
            Gluing::Klein { mirrors_x: false, .. } => &[MIRROR_Y],
            Gluing::CrossSurface => &[MIRROR_X, MIRROR_Y],
            Gluing::Sphere => &[[[0, -1], [1, 0]]],
        }
    }

    /// Returns whether a pattern is flipped or turned when it crosses an edge.
    #[doc(hidden)]
    pub fn turns_patterns(&self) -> bool {
        !self.turns().is_empty()
    }

    /// Returns whether a pattern that stays inside `rect` evolves just as it would on the unbounded plane. `rect` may
    /// extend across joined edges, into the copies of the grid that lie beyond them. It must not cross a dead edge, or
    /// include a corner of a sphere or a cross-surface.
    #[doc(hidden)]
    pub fn is_flat_within(&self, rect: Rect) -> bool {
        match self.gluing {
            Gluing::None => self.extent.covers(rect),
            Gluing::Torus { .. } | Gluing::Klein { .. } => true,
            Gluing::CrossSurface | Gluing::Sphere => {
                let copies =
                    rect.grown(1).blocks(self.origin(), self.extent.width() as i64, self.extent.height() as i64);
                copies.width() == 1 || copies.height() == 1
            }
        }
    }
}

impl fmt::Display for Topology {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if *self == Self::UNBOUNDED {
            return Ok(());
        }
        let [w, h] = self.sides().map(|side| side.unwrap_or(0));
        let shift = |by: i64| if by == 0 { String::new() } else { format!("{by:+}") };
        match self.gluing {
            Gluing::None => write!(f, ":P{w},{h}"),
            Gluing::Torus { shift_x, shift_y } => write!(f, ":T{w}{},{h}{}", shift(shift_x), shift(shift_y)),
            Gluing::Klein { mirrors_x: true, shifted } => write!(f, ":K{w}*{},{h}", shift(shifted.into())),
            Gluing::Klein { mirrors_x: false, shifted } => write!(f, ":K{w},{h}*{}", shift(shifted.into())),
            Gluing::CrossSurface => write!(f, ":C{w},{h}"),
            Gluing::Sphere => write!(f, ":S{w}"),
        }
    }
}

/// One side in a grid suffix, such as `10*+1`.
#[derive(Clone, Copy)]
struct Side {
    length: u64,
    starred: bool,
    shift: i64,
}

impl Side {
    fn parse(text: &str) -> Option<Self> {
        let (length, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
        let shift = rest.strip_prefix('*').unwrap_or(rest);
        Some(Self {
            length: if length.is_empty() { 0 } else { length.parse().ok()? },
            starred: shift.len() < rest.len(),
            shift: if shift.is_empty() { 0 } else { shift.parse().ok().filter(|_| shift.starts_with(['+', '-']))? },
        })
    }
}

impl FromStr for Topology {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let suffix = text.trim().strip_prefix(':').unwrap_or(text.trim());
        let refuse = |reason: &str| Error::invalid(format!("cannot use the grid ':{suffix}': {reason}"));
        let mut letters = suffix.chars();
        let Some(letter) = letters.next().map(|letter| letter.to_ascii_uppercase()) else {
            return Ok(Self::UNBOUNDED);
        };
        let (x, y) = match letters.as_str().split_once(',') {
            Some((x, y)) => (Side::parse(x), Side::parse(y)),
            None => {
                let x = Side::parse(letters.as_str());
                (x, x.map(|x| Side { starred: false, shift: 0, ..x }))
            }
        };
        let (x, y) = x.zip(y).ok_or_else(|| refuse("expected a letter and a size, such as :T100,80"))?;
        let (starred, shifted) = (x.starred || y.starred, x.shift != 0 || y.shift != 0);
        let gluing = match letter {
            'P' | 'T' if x.length == 0 && y.length == 0 && !starred && !shifted => return Ok(Self::UNBOUNDED),
            'P' | 'T' if (x.length == 0 || y.length == 0) && (starred || shifted) => {
                return Err(refuse("a tube or a strip, with one side of 0, takes no shift and no *"));
            }
            'P' if x.length == 0 || y.length == 0 => return Self::half_infinite(x.length, y.length, Gluing::None),
            'T' if x.length == 0 || y.length == 0 => {
                return Self::half_infinite(x.length, y.length, Gluing::Torus { shift_x: 0, shift_y: 0 });
            }
            'K' if x.starred && y.starred => return Err(refuse("only one side can have a *")),
            'K' if (if x.starred { y.shift } else { x.shift }) != 0 => {
                return Err(refuse("only the side with the * can be shifted"));
            }
            'K' => Gluing::Klein { mirrors_x: x.starred, shifted },
            'P' | 'T' | 'C' | 'S' if starred => return Err(refuse("only a Klein bottle (K) takes a *")),
            'T' if x.shift != 0 && y.shift != 0 => return Err(refuse("only one side can be shifted")),
            'T' => Gluing::Torus { shift_x: x.shift, shift_y: y.shift },
            'P' | 'C' | 'S' if shifted => return Err(refuse("only T and K grids can be shifted")),
            'P' => Gluing::None,
            'C' => Gluing::CrossSurface,
            'S' => Gluing::Sphere,
            _ => return Err(refuse("the letter must be P, T, K, C or S")),
        };
        Self::new(x.length, y.length, gluing)
    }
}
