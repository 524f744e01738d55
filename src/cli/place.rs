//! Parses the value of `--place`, which is `PATTERN@X,Y[,TRANSFORM][,+N]`.

use std::{path::PathBuf, str::FromStr};

use gigalife_core::{Error, Point, Result, Transform, numbers::parse_generations};
use gigalife_sim::{Builder, Input, universe::Position};

#[derive(Clone)]
pub struct Place {
    pub pattern: PathBuf,
    position: Position,
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let malformed = || Error::invalid("expected PATTERN@X,Y[,TRANSFORM][,+N], such as glider@-10,4,rcw,+2");
        // A file's name may contain an @ too, so the text is split at the last one.
        let (pattern, rest) = text.rsplit_once('@').filter(|(pattern, _)| !pattern.is_empty()).ok_or_else(malformed)?;
        let mut parts = rest.split(',').map(str::trim).peekable();
        let mut coordinate = || parts.next().and_then(|part| part.parse().ok()).ok_or_else(malformed);
        let corner = Point::new(coordinate()?, coordinate()?);
        let transform =
            parts.next_if(|part| part.starts_with(char::is_alphabetic)).map_or(Ok(Transform::Identity), str::parse)?;
        let generations =
            parts.next_if(|part| part.starts_with('+')).map_or(Ok(0), |part| parse_generations(&part[1..]))?;
        match parts.next() {
            Some(_) => Err(malformed()),
            None => Ok(Self { pattern: pattern.into(), position: Position { corner, transform, generations } }),
        }
    }
}

impl Place {
    pub fn add_to(&self, builder: Builder) -> Result<Builder> {
        let Position { corner, transform, generations } = self.position;
        Ok(builder.place(Input::named(&self.pattern)?, corner, transform, generations))
    }
}
