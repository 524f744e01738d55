//! The ways of colouring cells, and the sets of colours that they draw on.

use colorous::Gradient;
pub use gigalife_core::colours::{Colour, blend};

/// The colour of a cell on which an engine and the reference engine disagree. No theme uses this colour.
pub const DIFFERENCE: Colour = [255, 0, 255];

/// Packs a colour into RGBA bytes, as textures and shaders take it.
pub fn packed([red, green, blue]: Colour, opacity: u8) -> u32 {
    u32::from_le_bytes([red, green, blue, opacity])
}

pub fn unpacked(colour: u32) -> Colour {
    let [red, green, blue, _] = colour.to_le_bytes();
    [red, green, blue]
}

/// What the colours of a picture show.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colouring {
    /// Each state has its own colour, and from afar a pixel shows the density of its cells.
    #[default]
    Plain,
    /// Cells that have changed lately glow, and then fade.
    Heat,
    /// Cells are coloured by how long they have lived.
    Age,
    /// The cells that were born or died in the last generation are highlighted.
    Changes,
    /// The cells changed by the engine's last pass (a batch of generations) are highlighted. A pass is usually a
    /// multiple of 6 generations long, so oscillators of periods 2 and 3 are left out.
    Activity,
}

impl Colouring {
    pub const ALL: [Self; 5] = [Self::Plain, Self::Heat, Self::Age, Self::Changes, Self::Activity];

    pub fn name(self) -> &'static str {
        match self {
            Self::Plain => "plain",
            Self::Heat => "heat",
            Self::Age => "age",
            Self::Changes => "changes",
            Self::Activity => "activity",
        }
    }

    /// Returns how many generations to step first, on the way to a picture `distance` generations ahead, so that the
    /// last batch of generations has the right length. Colours show what that batch changed. It should be 1 generation
    /// for `Changes`, and otherwise a multiple of 6, over which oscillators of periods 2 and 3 look still.
    #[doc(hidden)]
    pub fn first_stretch(self, distance: u64) -> u64 {
        let remainder = match (self, distance) {
            (Self::Plain, _) | (_, ..=1) => 0,
            (Self::Changes, _) => distance - 1,
            (_, 6..) => distance % 6,
            _ => distance % 2,
        };
        if remainder == 0 { distance } else { remainder }
    }
}

/// The set of colours that a picture is drawn in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Theme {
    #[default]
    Dark,
    Light,
    Ice,
    Viridis,
    Magma,
    /// This theme suits every common kind of colour blindness.
    Cividis,
}

/// A colour map, and the two positions along it that stand for cold and for hot.
#[derive(Clone, Copy)]
pub struct Ramp(Gradient, [f32; 2]);

impl Ramp {
    pub fn at(self, share: f32) -> Colour {
        let Self(gradient, [cold, hot]) = self;
        gradient.eval_continuous((cold + (hot - cold) * share).into()).as_array()
    }
}

/// A theme's colours for the heat and age colourings.
pub struct Glow {
    pub background: Colour,
    pub ash: Colour,
    /// The colour, close up, of a settled cell with few neighbours.
    pub lone_ash: Colour,
    pub fire: Ramp,
    /// The colour map for ages, from old to young.
    pub age: Ramp,
}

impl Theme {
    pub const ALL: [Self; 6] = [Self::Dark, Self::Light, Self::Ice, Self::Viridis, Self::Magma, Self::Cividis];

    pub fn name(self) -> &'static str {
        match self {
            Self::Dark => "dark",
            Self::Light => "light",
            Self::Ice => "ice",
            Self::Viridis => "viridis",
            Self::Magma => "magma",
            Self::Cividis => "cividis",
        }
    }

    pub fn is_light(self) -> bool {
        self == Self::Light
    }

    pub(super) fn glow(self) -> Glow {
        use colorous::{CIVIDIS, INFERNO, MAGMA, TURBO, VIRIDIS, YELLOW_GREEN_BLUE, YELLOW_ORANGE_RED};
        let [background, ash, lone_ash] = match self {
            Self::Dark => [[5, 5, 14], [128, 132, 236], [84, 206, 214]],
            Self::Light => [[252, 251, 247], [62, 70, 140], [20, 140, 150]],
            Self::Ice => [[3, 7, 18], [140, 128, 214], [214, 140, 200]],
            Self::Viridis => [[10, 4, 18], [156, 128, 214], [226, 140, 190]],
            Self::Magma => [[4, 3, 10], [96, 156, 190], [120, 214, 170]],
            Self::Cividis => [[2, 7, 18], [70, 124, 226], [150, 200, 255]],
        };
        let (fire, age) = match self {
            Self::Dark => (Ramp(INFERNO, [0.05, 1.0]), Ramp(TURBO, [0.1, 0.8])),
            Self::Light => (Ramp(YELLOW_ORANGE_RED, [0.1, 1.0]), Ramp(INFERNO, [0.15, 0.78])),
            Self::Ice => (Ramp(YELLOW_GREEN_BLUE, [1.0, 0.0]), Ramp(YELLOW_GREEN_BLUE, [0.7, 0.0])),
            Self::Viridis => (Ramp(VIRIDIS, [0.0, 1.0]), Ramp(VIRIDIS, [0.3, 1.0])),
            Self::Magma => (Ramp(MAGMA, [0.05, 1.0]), Ramp(MAGMA, [0.42, 1.0])),
            Self::Cividis => (Ramp(CIVIDIS, [0.0, 1.0]), Ramp(CIVIDIS, [0.3, 1.0])),
        };
        Glow { background, ash, lone_ash, fire, age }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub colouring: Colouring,
    pub theme: Theme,
}

impl From<Colouring> for Style {
    fn from(colouring: Colouring) -> Self {
        Self { colouring, theme: Theme::default() }
    }
}
