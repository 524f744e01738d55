//! Writes a GIF from full-colour frames, storing only what differs from the frame before.

use std::{
    ops::Range,
    path::{Path, PathBuf},
};

use gigalife_core::{Result, output::OutputFile};
use gigalife_sim::picture::{Frame, encoder_failed};

use super::{Delays, gif_colours::GifPalette};

/// One frame in this many is compressed both with and without making unchanged pixels transparent, to learn which gives
/// the smaller file.
const FRAMES_BETWEEN_TRIALS: u64 = 8;

pub struct GifWriter {
    path: PathBuf,
    encoder: gif::Encoder<OutputFile>,
    colours: GifPalette,
    delays: Delays,
    /// The pixels that a GIF player shows after the frames written so far.
    shown: Vec<[u8; 3]>,
    frames: u64,
    /// Whether unchanged pixels are written as transparent.
    has_holes: bool,
}

/// Returns the bounding box of the changed pixels. With no change it is one pixel, since a GIF frame cannot be empty.
fn changed_box(is_changed: &[bool], width: usize) -> [Range<usize>; 2] {
    let spans = is_changed.chunks(width).enumerate().filter_map(|(y, row)| {
        Some([row.iter().position(|&changed| changed)?..row.iter().rposition(|&changed| changed)? + 1, y..y + 1])
    });
    spans
        .reduce(|[columns, rows], [more, row]| {
            [columns.start.min(more.start)..columns.end.max(more.end), rows.start..row.end]
        })
        .unwrap_or([0..1, 0..1])
}

impl GifWriter {
    pub fn create(path: &Path, [width, height]: [u16; 2], fps: f64) -> Result<Self> {
        let encoder = gif::Encoder::new(OutputFile::create(path)?, width, height, &[])
            .and_then(|mut encoder| encoder.set_repeat(gif::Repeat::Infinite).map(|()| encoder))
            .map_err(|cause| encoder_failed(cause).about(path.display()))?;
        let (colours, delays) = (GifPalette::default(), Delays::new(fps));
        Ok(Self { path: path.to_owned(), encoder, colours, delays, shown: Vec::new(), frames: 0, has_holes: false })
    }

    pub fn add(&mut self, frame: &Frame) -> Result<()> {
        let indices = self.colours.index(&frame.pixels);
        let entries = self.colours.entries();
        let shown: Vec<_> = indices.iter().map(|&index| entries[usize::from(index)]).collect();
        let is_changed: Vec<_> = shown.iter().enumerate().map(|(at, now)| self.shown.get(at) != Some(now)).collect();
        self.shown = shown;

        let [columns, rows] = changed_box(&is_changed, frame.width);
        let delay = self.delays.next_delay();
        let encode = |transparent: Option<u8>| {
            let mut buffer = Vec::with_capacity(columns.len() * rows.len());
            for row in rows.clone().map(|y| y * frame.width + columns.start..y * frame.width + columns.end) {
                let pixels = indices[row.clone()].iter().zip(&is_changed[row]);
                buffer.extend(pixels.map(|(&index, &is_changed)| transparent.filter(|_| !is_changed).unwrap_or(index)));
            }
            let mut encoded = gif::Frame {
                left: columns.start as u16,
                top: rows.start as u16,
                width: columns.len() as u16,
                height: rows.len() as u16,
                delay,
                dispose: gif::DisposalMethod::Keep,
                transparent,
                palette: Some([entries.as_flattened(), &[0; 3]].concat()),
                buffer: buffer.into(),
                ..Default::default()
            };
            encoded.make_lzw_pre_encoded();
            encoded
        };
        // Making unchanged pixels transparent shrinks a still scene but enlarges a busy one, so both ways are tried now
        // and then.
        let ways = [None, Some(entries.len() as u8)];
        let mut smaller = encode(ways[usize::from(self.has_holes)]);
        if self.frames % FRAMES_BETWEEN_TRIALS == 1 {
            let other = encode(ways[usize::from(!self.has_holes)]);
            smaller = std::cmp::min_by_key(smaller, other, |encoded| encoded.buffer.len());
            self.has_holes = smaller.transparent.is_some();
        }
        self.frames += 1;
        self.encoder
            .write_lzw_pre_encoded_frame(&smaller)
            .map_err(|cause| encoder_failed(cause).about(self.path.display()))
    }

    pub fn finish(self) -> Result<()> {
        self.encoder.into_inner().map_err(|cause| encoder_failed(cause).about(self.path.display()))?.commit(&self.path)
    }
}
