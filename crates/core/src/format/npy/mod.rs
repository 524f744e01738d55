//! Reads and writes NumPy's `.npy` format, as a two-dimensional array of states indexed by row and column.

mod header;

use std::io::{self, Read, Write};

use header::{Header, MAGIC, unsupported};

use super::{
    collector::Collector,
    compression::Input,
    dense,
    document::Document,
    metadata::{Body, Metadata},
    seal,
};
use crate::{
    error::{Error, Result},
    geometry::Rect,
};

/// The number of bytes read at a time, which is small enough to stay in the CPU cache while they are converted to
/// states.
const CHUNK_BYTES: usize = 1 << 16;

/// Converts array elements to states. It stops at the first element that is not a whole number from 0 to 255, and
/// returns that element as text.
type Convert = fn(bytes: &[u8], states: &mut Vec<u8>) -> Option<String>;

struct Layout {
    value_bytes: usize,
    is_big_endian: bool,
    convert: Convert,
    is_by_columns: bool,
}

pub fn open<'a>(mut input: Input<'a>, metadata: &mut Metadata) -> Result<Body<'a>> {
    let header = Header::read(&mut input)?;
    let layout = Layout::of(&header)?;
    // Image libraries give a greyscale picture a channel axis of length 1, either first or last.
    let (&[height @ 1..=u64::MAX, width @ 1..=u64::MAX]
    | &[height @ 1..=u64::MAX, width @ 1..=u64::MAX, 1]
    | &[1, height @ 1..=u64::MAX, width @ 1..=u64::MAX]) = &header.shape[..]
    else {
        return Err(Error::pattern(format!(
            "the array's shape is {:?}, and it must have two dimensions, rows and columns, neither of them empty, \
             and at most one channel",
            header.shape
        )));
    };
    let rect = dense::declare("array", None, width, height, metadata)?;
    Ok(Box::new(move |metadata, collector| read_cells(&mut input, &layout, rect, metadata, collector)))
}

impl Layout {
    fn of(header: &Header) -> Result<Self> {
        let unknown = || unsupported(&format!("values of the type '{:.24}'", header.value_type));
        let (kind, value_bytes) = header.kind_and_size().ok_or_else(unknown)?;
        let convert: Convert = match (kind, value_bytes) {
            // NumPy takes any byte but 0 for true.
            ('b', 1) => |bytes, states| integers(bytes, states, |[byte]| u8::from(byte != 0)),
            ('u', 1) => |bytes, states| integers(bytes, states, u8::from_le_bytes),
            ('u', 2) => |bytes, states| integers(bytes, states, u16::from_le_bytes),
            ('u', 4) => |bytes, states| integers(bytes, states, u32::from_le_bytes),
            ('u', 8) => |bytes, states| integers(bytes, states, u64::from_le_bytes),
            ('i', 1) => |bytes, states| integers(bytes, states, i8::from_le_bytes),
            ('i', 2) => |bytes, states| integers(bytes, states, i16::from_le_bytes),
            ('i', 4) => |bytes, states| integers(bytes, states, i32::from_le_bytes),
            ('i', 8) => |bytes, states| integers(bytes, states, i64::from_le_bytes),
            ('f', 2) => |bytes, states| floats(bytes, states, half::f16::from_le_bytes),
            ('f', 4) => |bytes, states| floats(bytes, states, f32::from_le_bytes),
            ('f', 8) => |bytes, states| floats(bytes, states, f64::from_le_bytes),
            ('O', _) => return Err(unsupported("Python objects")),
            ('c', _) => return Err(unsupported("complex numbers")),
            _ => return Err(unknown()),
        };
        Ok(Self { value_bytes, is_big_endian: header.is_big_endian(), convert, is_by_columns: header.is_by_columns })
    }

    /// Converts a rectangle between array order and file order, by transposing it if the file is column-major.
    fn stored(&self, rect: Rect) -> Rect {
        if self.is_by_columns { Rect::spanning(rect.rows(), rect.columns()) } else { rect }
    }

    /// Describes, for an error message, the row and column of the element at `index` in a piece of the file.
    fn place(&self, piece: Rect, index: usize) -> String {
        let line = piece.top as u64 + index as u64 / piece.width();
        let along = piece.left as u64 + index as u64 % piece.width();
        let (row, column) = if self.is_by_columns { (along, line) } else { (line, along) };
        format!("row {row}, column {column} of the array, counted from 0")
    }

    /// Reads one piece of the array as states, in file order.
    fn read_states(&self, input: &mut Input, piece: Rect) -> Result<Vec<u8>> {
        let (count, mut chunk) = (piece.area() as usize, [0; CHUNK_BYTES]);
        let mut states = Vec::with_capacity(count);
        while states.len() < count {
            let bytes = &mut chunk[..CHUNK_BYTES.min((count - states.len()) * self.value_bytes)];
            input.read_exact(bytes).map_err(|cause| match cause.kind() {
                io::ErrorKind::UnexpectedEof => seal::damaged("it has fewer values than its shape says"),
                _ => Error::read(cause),
            })?;
            if self.is_big_endian {
                bytes.chunks_mut(self.value_bytes).for_each(<[u8]>::reverse);
            }
            if let Some(value) = (self.convert)(bytes, &mut states) {
                let message = format!("{value} is no state: states are whole numbers from 0 to 255");
                return Err(Error::pattern(message).about(self.place(piece, states.len())));
            }
        }
        Ok(states)
    }
}

fn integers<const N: usize, T>(bytes: &[u8], states: &mut Vec<u8>, value: impl Fn([u8; N]) -> T) -> Option<String>
where
    T: TryInto<u8> + ToString + Copy,
{
    convert(bytes, states, value, |value| value.try_into().ok())
}

fn floats<const N: usize, T>(bytes: &[u8], states: &mut Vec<u8>, value: impl Fn([u8; N]) -> T) -> Option<String>
where
    T: Into<f64> + ToString + Copy,
{
    convert(bytes, states, value, |value| Some(value.into() as u8).filter(|&state| f64::from(state) == value.into()))
}

/// Validates array elements in one pass and converts them in another. Neither loop exits early, so both can be
/// vectorised.
fn convert<const N: usize, T: ToString + Copy>(
    bytes: &[u8],
    states: &mut Vec<u8>,
    value: impl Fn([u8; N]) -> T,
    state: impl Fn(T) -> Option<u8>,
) -> Option<String> {
    let mut values = bytes.as_chunks().0.iter().map(|&bytes| value(bytes));
    if values.clone().filter(|&value| state(value).is_none()).count() == 0 {
        states.extend(values.map(|value| state(value).unwrap_or(0)));
        return None;
    }
    states.extend(values.clone().map_while(&state));
    values.find(|&value| state(value).is_none()).map(|value| value.to_string())
}

fn transposed(states: &[u8], width: usize) -> Vec<u8> {
    let (height, mut result) = (states.len() / width, vec![0; states.len()]);
    // Transposing 64 columns at a time keeps the output rows in the CPU cache.
    for left in (0..width).step_by(64) {
        for (y, row) in states.chunks(width).enumerate() {
            for (x, &state) in (left..).zip(&row[left..width.min(left + 64)]) {
                result[x * height + y] = state;
            }
        }
    }
    result
}

fn read_cells(
    input: &mut Input,
    layout: &Layout,
    rect: Rect,
    metadata: &mut Metadata,
    collector: &mut Collector,
) -> Result<()> {
    for piece in dense::pieces(layout.stored(rect), dense::PIECE_BYTES) {
        let mut states = layout.read_states(input, piece)?;
        let highest = dense::highest(&states);
        if highest == 0 && !metadata.options.inverts {
            continue;
        }
        if u16::from(highest) >= metadata.most_states() {
            let index = states.iter().position(|&state| u16::from(state) >= metadata.most_states()).unwrap_or(0);
            metadata.require_state(states[index].into()).map_err(|error| error.about(layout.place(piece, index)))?;
        }
        if layout.is_by_columns {
            states = transposed(&states, piece.width() as usize);
        }
        let bitmap = dense::bitmap_of_states(layout.stored(piece), rect, states, metadata)?;
        dense::pass_on(&bitmap, metadata, collector)?;
    }
    // Reading past the array also makes a decompressor verify its checksum.
    if metadata.is_compressed && input.read(&mut [0]).map_err(Error::read)? > 0 {
        metadata.notes.push("the file goes on after its first array, and the rest is not read".into());
    }
    Ok(())
}

pub async fn write(document: &Document<'_>, out: &mut dyn Write) -> Result<()> {
    let rect = dense::rect_to_write("array", document)?;
    let fields =
        format!("{{'descr': '|u1', 'fortran_order': False, 'shape': ({}, {}), }}", rect.height(), rect.width());
    // The header is version 1.0, padded so that the elements start at byte 128, as in NumPy's own files.
    let header = [MAGIC, &[1, 0, 118, 0], format!("{fields:117}\n").as_bytes()].concat();
    out.write_all(&header).map_err(Error::write)?;
    for piece in dense::pieces_to_write(rect, 1, document) {
        out.write_all(&document.read(piece).await?.to_states()).map_err(Error::write)?;
    }
    Ok(())
}
