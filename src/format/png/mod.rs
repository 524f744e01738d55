//! Reads a PNG picture as cells, and makes the label by which one of ours keeps its rule and its place.
//!
//! A picture in our own colours is read by its legend, whether or not it still has its label. Any other is read by
//! its lightness, a pixel to a cell.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use png::{BitDepth, ColorType, Decoder, DecodingError, Info, Transformations};

use super::{
    collector::Collector,
    compression::Input,
    dense::{self, Greys},
    header::Header,
    legend::{Legend, Pixel},
    metadata::{Body, Metadata},
    rule_file, seal,
};
use crate::{
    error::{Error, Result},
    geometry::{Point, Rect},
    memory,
};

/// Of the text chunk that holds the label.
pub const LABEL_KEYWORD: &str = "gigalife";

/// A row is decoded whole, and so is an interlaced picture.
const LONGEST_ROW: u32 = 1 << 23;
const MOST_INTERLACED_PIXELS: u64 = 1 << 28;

/// Of the rows that are turned into cells together.
const STRIP_PIXELS: u64 = 1 << 22;

/// For a picture of just these cells, each `zoom` pixels a side.
pub fn label(header: &Header, cells: Rect, zoom: u64) -> String {
    format!(
        "# cells {}x{} scale {zoom}\n{}# rule {}\n# generation {}\n# position {},{}\n",
        cells.width(),
        cells.height(),
        rule_file::as_comments(header.rule),
        header.rule_field(),
        header.generation,
        cells.left,
        cells.top
    )
}

/// The decoder asks for an input that can seek, and never does.
struct Stream<'a>(Input<'a>);

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl Seek for Stream<'_> {
    fn seek(&mut self, _: SeekFrom) -> io::Result<u64> {
        Err(io::ErrorKind::Unsupported.into())
    }
}

fn failed(cause: DecodingError) -> Error {
    match cause {
        DecodingError::IoError(cause) if cause.kind() == io::ErrorKind::UnexpectedEof => {
            seal::damaged("the PNG does not end")
        }
        DecodingError::IoError(cause) => Error::read(cause),
        DecodingError::LimitsExceeded => Error::limit("the PNG is too large to decode"),
        cause => seal::damaged(&format!("in the PNG: {cause}")),
    }
}

pub fn open<'a>(input: Input<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    let mut decoder = Decoder::new(BufReader::with_capacity(1 << 16, Stream(input)));
    decoder.set_transformations(Transformations::EXPAND);
    decoder.set_ignore_iccp_chunk(true);
    let &Info { width, height, interlaced, .. } = decoder.read_header_info().map_err(failed)?;
    if width > LONGEST_ROW || interlaced && u64::from(width) * u64::from(height) > MOST_INTERLACED_PIXELS {
        return Err(Error::limit(format!(
            "a {width}x{height} PNG is too large: the limits are 2^23 pixels a row, and 2^28 in all if it is interlaced"
        )));
    }
    let decoder = decoder.read_info().map_err(failed)?;
    // The decoder panics on such a palette.
    if decoder.info().palette.as_ref().is_some_and(|palette| palette.len() % 3 != 0 || palette.len() > 3 * 256) {
        return Err(seal::damaged("the PNG's palette is not a list of up to 256 colours"));
    }
    let label = take_label(decoder.info(), metadata).map_err(|error| error.about("the PNG's label"))?;
    let (position, zoom) = label.unwrap_or((None, 1));
    let rect = dense::declare("PNG", position, (width / zoom).into(), (height / zoom).into(), metadata)?;
    let rows = Rows { decoder, whole: None, next: 0, zoom: zoom as usize };
    Ok(Box::new(move |metadata, collector| read_cells(rows, rect, label.is_some(), metadata, collector)))
}

/// Returns the position and the pixels a cell. An editor may have kept the label of a picture that it has resized.
fn take_label(info: &Info, metadata: &mut Metadata) -> Result<Option<(Option<Point>, u32)>> {
    let Some(mut chunk) = info.utf8_text.iter().find(|chunk| chunk.keyword == LABEL_KEYWORD).cloned() else {
        return Ok(None);
    };
    let text = chunk.decompress_text().and_then(|()| chunk.get_text()).map_err(failed)?;
    let (size, comments) = text.split_once('\n').unwrap_or_default();
    let zoom = size.rsplit(' ').next().and_then(|zoom| zoom.parse::<u32>().ok()).filter(|&zoom| {
        let divides = zoom > 0 && info.width.is_multiple_of(zoom) && info.height.is_multiple_of(zoom);
        divides && size == format!("# cells {}x{} scale {zoom}", info.width / zoom, info.height / zoom)
    });
    let Some(zoom) = zoom else {
        metadata.notes.push("the picture has another size than was saved, so its rule and place are not used".into());
        return Ok(None);
    };
    let mut position = None;
    for (line, number) in comments.lines().zip(2..) {
        dense::take_comment(line, number, metadata, &mut position)?;
    }
    Ok(Some((position, zoom)))
}

struct Rows<'a> {
    decoder: png::Reader<BufReader<Stream<'a>>>,
    /// An interlaced picture, once it is decoded.
    whole: Option<Vec<u8>>,
    next: usize,
    zoom: usize,
}

impl Rows<'_> {
    fn next_bytes(&mut self) -> Result<&[u8]> {
        let (&Info { height, interlaced, .. }, row) = (self.decoder.info(), self.next);
        self.next += 1;
        if !interlaced {
            let row = self.decoder.next_row().map_err(failed)?;
            return row.map(|row| row.data()).ok_or_else(|| seal::damaged("the PNG has too few rows"));
        }
        let whole = match &mut self.whole {
            Some(whole) => whole,
            empty => {
                let size = self.decoder.output_buffer_size().ok_or_else(|| failed(DecodingError::LimitsExceeded))?;
                memory::require(size as u128, "an interlaced PNG")?;
                let whole = empty.insert(vec![0; size]);
                self.decoder.next_frame(whole).map_err(failed)?;
                whole
            }
        };
        let stride = whole.len() / height as usize;
        Ok(&whole[row * stride..][..stride])
    }

    /// Appends the middle pixel of each cell in the next row of cells, and the low byte of each 16-bit grey.
    fn append_to(&mut self, pixels: &mut Vec<Pixel>, low_bytes: &mut Vec<u8>) -> Result<()> {
        let ((colour_type, depth), zoom) = (self.decoder.output_color_type(), self.zoom);
        for line in 0..zoom {
            let mut bytes = self.next_bytes()?;
            let high_bytes: Vec<u8>;
            if depth == BitDepth::Sixteen {
                if colour_type == ColorType::Grayscale && line == zoom / 2 {
                    low_bytes.extend(bytes.iter().skip(zoom / 2 * 2 + 1).step_by(2 * zoom));
                }
                high_bytes = bytes.iter().step_by(2).copied().collect();
                bytes = &high_bytes;
            }
            match colour_type {
                _ if line != zoom / 2 => {}
                ColorType::Rgba => append(pixels, bytes, zoom, |pixel| pixel),
                ColorType::Rgb => append(pixels, bytes, zoom, |[red, green, blue]| [red, green, blue, u8::MAX]),
                ColorType::GrayscaleAlpha => append(pixels, bytes, zoom, |[grey, alpha]| [grey, grey, grey, alpha]),
                // A palette has been looked up already.
                _ => append(pixels, bytes, zoom, |[grey]| [grey, grey, grey, u8::MAX]),
            }
        }
        Ok(())
    }
}

fn append<const N: usize>(pixels: &mut Vec<Pixel>, bytes: &[u8], zoom: usize, pixel: impl Fn([u8; N]) -> Pixel) {
    pixels.extend(bytes.as_chunks().0.iter().skip(zoom / 2).step_by(zoom).map(|&samples| pixel(samples)));
}

fn is_visible([.., alpha]: Pixel) -> bool {
    alpha >= 128
}

/// The luma of Rec. 601, which leaves a grey as it is.
fn lightness(pixel @ [red, green, blue, _]: Pixel) -> u8 {
    let luma = (77 * u16::from(red) + 150 * u16::from(green) + 29 * u16::from(blue)) >> 8;
    luma as u8 * u8::from(is_visible(pixel))
}

fn read_cells(
    mut rows: Rows,
    rect: Rect,
    is_labelled: bool,
    metadata: &mut Metadata,
    collector: &mut Collector,
) -> Result<()> {
    // The colours are those of the rule that the picture was drawn under.
    let rule = metadata.header.rule.unwrap_or(metadata.rule_in_use());
    let (mut pixels, mut legend, mut greys) = (Vec::new(), None, Greys::default());
    let mut has_high_bytes = false;
    for strip in rect.pieces(rect.width() as usize, (STRIP_PIXELS / rect.width()).max(1) as usize) {
        pixels.clear();
        let mut low_bytes = Vec::new();
        strip.rows().try_for_each(|_| rows.append_to(&mut pixels, &mut low_bytes))?;
        if pixels.len() as u128 != strip.area() {
            return Err(seal::damaged("the PNG's rows are not of its width"));
        }
        if strip.top == rect.top {
            legend = Legend::find(&pixels, rule, is_labelled);
        }
        let mut states = match &mut legend {
            Some(legend) => legend.states(&pixels),
            None => {
                let mut values: Vec<u8> = pixels.iter().map(|&pixel| lightness(pixel)).collect();
                // An array of 16-bit integers that was saved as a picture has its values in the low bytes.
                has_high_bytes |= dense::highest(&values) > 0;
                if !has_high_bytes && !low_bytes.is_empty() {
                    values = low_bytes;
                }
                greys.turn_into_states(&mut values, metadata);
                values
            }
        };
        if metadata.options.inverts {
            states.iter_mut().for_each(|state| *state = u8::from(*state == 0));
        }
        // What is transparent is the background, however the drawing is read.
        states.iter_mut().zip(&pixels).for_each(|(state, &pixel)| *state *= u8::from(is_visible(pixel)));
        if dense::highest(&states) > 0 {
            collector.bitmap(&dense::bitmap_of_states(strip, rect, states, metadata)?)?;
        }
    }
    rows.decoder.finish().map_err(failed)?;
    let Some(legend) = legend else { return greys.finish(metadata) };
    metadata.notes.extend(legend.doubts(rule));
    Ok(())
}
