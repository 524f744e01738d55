//! Parses the camera's keyframes, as `--camera` gives them.

use std::str::FromStr;

use gigalife_core::{
    Error, Point, Rect, Result,
    numbers::{parse_fraction, parse_generations},
};
use gigalife_sim::picture::Shot;

/// Scales range from the whole plane in a few pixels to one cell that fills the frame.
const LEAST_SCALE: f64 = 1e-18;
const GREATEST_SCALE: f64 = 4096.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Aim {
    At(Shot),
    /// Fits the frame to `--region` if that was given, or else to the grid, or else to the live cells.
    Fit,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Keyframe {
    pub generation: u64,
    pub aim: Aim,
}

pub fn check_scale(scale: f64) -> Result<f64> {
    if (LEAST_SCALE..=GREATEST_SCALE).contains(&scale) {
        Ok(scale)
    } else {
        Err(Error::invalid(format!("a scale is from {LEAST_SCALE:e} to {GREATEST_SCALE} pixels a cell")))
    }
}

fn parse<T: FromStr>(text: &str, expected: &str) -> Result<T> {
    text.trim().parse().map_err(|_| Error::invalid(format!("'{text}' is not {expected}")))
}

impl FromStr for Keyframe {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::invalid("expected GEN:X,Y,SCALE or GEN:fit, such as 500:-20,40,8");
        let (generation, aim) = text.split_once(':').ok_or_else(malformed)?;
        let aim = match aim.split(',').collect::<Vec<_>>()[..] {
            [word] if word.trim().eq_ignore_ascii_case("fit") => Aim::Fit,
            [x, y, scale] => {
                let cell = Point::new(parse(x, "a column on the plane")?, parse(y, "a row on the plane")?);
                Rect::new(cell.x, cell.y, 1, 1)?;
                let scale =
                    parse_fraction(scale).ok_or_else(|| Error::invalid(format!("'{scale}' is not a number")))?;
                Aim::At(Shot { cell, offset: [0.5; 2], scale: check_scale(scale)? })
            }
            _ => return Err(malformed()),
        };
        Ok(Self {
            generation: parse_generations(generation)
                .map_err(|_| Error::invalid(format!("'{generation}' is not a generation")))?,
            aim,
        })
    }
}
