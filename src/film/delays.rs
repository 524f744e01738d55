//! How long a GIF shows each frame.

/// Gives each frame's delay in hundredths of a second, rounded so that the running total keeps to the frame rate.
pub struct Delays {
    fps: f64,
    frames: u64,
}

impl Delays {
    /// A GIF's default frame rate, at which a frame lasts six hundredths of a second.
    pub const USUAL_FPS: f64 = 100.0 / 6.0;

    pub fn new(fps: f64) -> Self {
        Self { fps, frames: 0 }
    }

    pub fn next_delay(&mut self) -> u16 {
        let end_of = |frames: u64| (frames as f64 * 100.0 / self.fps).round();
        self.frames += 1;
        (end_of(self.frames) - end_of(self.frames - 1)) as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_keep_to_the_rate() {
        let (mut thirty, mut usual) = (Delays::new(30.0), Delays::new(Delays::USUAL_FPS));
        assert_eq!([(); 6].map(|()| thirty.next_delay()), [3, 4, 3, 3, 4, 3]);
        assert!((0..1_000_000).all(|_| usual.next_delay() == 6));
    }
}
