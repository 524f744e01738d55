//! The options that say how a picture or a film looks.

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use gigalife_core::{
    Error, Result,
    numbers::{parse_generations, parse_size},
};
use gigalife_sim::picture::{Colouring, Theme};

use super::{camera::Keyframe, parse_positive};
use crate::film::check_frame_size;

#[derive(Args, Clone)]
#[command(next_help_heading = "Pictures and films")]
pub struct PictureOptions {
    /// How cells are coloured, in a file or in the window [default in a file: plain]
    #[arg(long, visible_alias = "colors", value_name = "MODE", value_parser = one_of(Colouring::ALL, Colouring::name))]
    pub colours: Option<Colouring>,
    /// The palette, in a file or in the window
    #[arg(long, value_name = "NAME", value_parser = one_of(Theme::ALL, Theme::name))]
    pub theme: Option<Theme>,
    /// The picture's size in pixels [default for video and numbered frames: 1280x720]
    #[arg(long, value_name = "WxH", requires = "output", value_parser = parse_frame)]
    pub frame: Option<[u32; 2]>,
    /// Frames a second [default: 30 in a video, 16.7 in a GIF]
    #[arg(long, value_name = "N", requires = "output", value_parser = parse_positive, allow_negative_numbers = true)]
    pub fps: Option<f64>,
    /// The centre cell and the pixels a cell at a generation, or GEN:fit. Repeat it, and the camera eases from
    /// each to the next
    #[arg(long, value_name = "GEN:X,Y,SCALE", requires = "output", conflicts_with = "scale")]
    pub camera: Vec<Keyframe>,
    /// No frames before this generation
    #[arg(long, value_name = "GEN", requires = "output", value_parser = parse_generations)]
    pub from: Option<u64>,
}

fn one_of<T: Copy + Send + Sync + 'static, const N: usize>(
    all: [T; N],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name))
        .try_map(move |text| all.into_iter().find(|&value| name(value) == text).ok_or("there is no such name"))
}

fn parse_frame(text: &str) -> Result<[u32; 2]> {
    check_frame_size(parse_size(text).map_err(|_| Error::invalid("expected WxH in pixels, such as 1920x1080"))?.into())
}

impl PictureOptions {
    /// Returns the name of an option that was given and that asks for a view through a camera.
    pub fn camera_option(&self) -> Option<&'static str> {
        let options = [
            ("--frame", self.frame.is_some()),
            ("--camera", !self.camera.is_empty()),
            ("--colours", self.colours.is_some()),
            ("--theme", self.theme.is_some()),
        ];
        options.into_iter().find_map(|(name, is_given)| is_given.then_some(name))
    }

    /// Returns whether the options make sense only for more than one frame.
    pub fn imply_motion(&self) -> bool {
        self.from.is_some() || self.fps.is_some() || self.camera.len() > 1
    }

    /// Returns whether an option asks for a view through a camera. If none does, a PNG or a GIF shows just its cells,
    /// in plain colours.
    pub fn ask_for_camera(&self) -> bool {
        self.camera_option().is_some()
    }
}
