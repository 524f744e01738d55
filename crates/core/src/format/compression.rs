//! Detects gzip and zstd compression by its magic bytes, and decompresses the input.

use std::{
    cell::Cell,
    io::{self, Cursor, Read},
    rc::Rc,
};

use crate::error::{Error, Result};

/// An input is refused once this many compressed bytes have produced no output.
const IDLE_COMPRESSED_BYTES: u64 = 4 << 20;

pub type Input<'a> = Box<dyn Read + 'a>;

pub struct Decompressed<'a> {
    pub bytes: Input<'a>,
    /// A copy of the first four decompressed bytes, which identify the binary formats.
    pub magic: Vec<u8>,
    pub is_compressed: bool,
}

pub fn decompress(mut input: Input<'_>) -> Result<Decompressed<'_>> {
    // Two layers of compression are accepted, because a browser may compress a compressed download again.
    for layer in 0..3 {
        let mut magic = Vec::new();
        input.by_ref().take(4).read_to_end(&mut magic).map_err(Error::read)?;
        input = Box::new(Cursor::new(magic.clone()).chain(input));
        input = match magic[..] {
            [0x1f, 0x8b, ..] => {
                guard_against_stalls(input, |inner| Ok(Box::new(flate2::read::MultiGzDecoder::new(inner))))?
            }
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => guard_against_stalls(input, zstd_decoder)?,
            _ => return Ok(Decompressed { bytes: input, magic, is_compressed: layer > 0 }),
        };
    }
    Err(Error::pattern("the input is compressed more than twice"))
}

/// Creates a zstd decoder that accepts the largest window that `zstd --long` can produce.
fn zstd_decoder(input: Input<'_>) -> io::Result<Input<'_>> {
    let mut decoder = zstd::Decoder::new(input)?;
    decoder.window_log_max(if usize::BITS < 64 { 30 } else { 31 })?;
    Ok(Box::new(decoder))
}

/// Wraps a decompressor so that it fails if it keeps consuming input without producing output, as on an endless stream
/// of empty gzip members.
fn guard_against_stalls<'a>(
    input: Input<'a>,
    decoder: impl FnOnce(Input<'a>) -> io::Result<Input<'a>>,
) -> Result<Input<'a>> {
    let idle = Rc::new(Cell::new(0));
    let decoder =
        decoder(Box::new(StallGuard { input, idle: Rc::clone(&idle), is_output: false })).map_err(Error::read)?;
    Ok(Box::new(StallGuard { input: decoder, idle, is_output: true }))
}

struct StallGuard<'a> {
    input: Input<'a>,
    idle: Rc<Cell<u64>>,
    is_output: bool,
}

impl Read for StallGuard<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.idle.get() > IDLE_COMPRESSED_BYTES {
            return Err(io::Error::other("it goes on without decompressing to anything"));
        }
        let count = self.input.read(buffer).map_err(|cause| match cause.kind() {
            kind if self.is_output && kind != io::ErrorKind::Interrupted => {
                io::Error::other(format!("the compressed data is cut off or damaged: {cause}"))
            }
            _ => cause,
        })?;
        self.idle.set(if self.is_output { 0 } else { self.idle.get() + count as u64 });
        Ok(count)
    }
}
