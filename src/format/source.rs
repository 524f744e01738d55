//! Unwraps an input's compression and encoding, by its content.

use std::{
    cell::Cell,
    io::{self, Cursor, Read},
    rc::Rc,
};

use crate::error::{Error, Result};

/// Compressed bytes that may go by with nothing coming out of them.
const IDLE_COMPRESSED_BYTES: u64 = 4 << 20;

pub type Input<'a> = Box<dyn Read + 'a>;

pub struct Source<'a> {
    /// A PBM file, or text in UTF-8 or Latin-1.
    pub bytes: Input<'a>,
    pub is_bitmap: bool,
    pub is_compressed: bool,
}

pub fn open(mut input: Input<'_>) -> Result<Source<'_>> {
    // A browser may have compressed a compressed file again.
    for layer in 0..3 {
        let mut magic = Vec::new();
        input.by_ref().take(4).read_to_end(&mut magic).map_err(Error::read)?;
        input = Box::new(Cursor::new(magic.clone()).chain(input));
        let decoded = |bytes, is_bitmap| Ok(Source { bytes, is_bitmap, is_compressed: layer > 0 });
        let refuse =
            |kind: &str| Err(Error::pattern(format!("this is {kind}, which is not a supported pattern format")));
        input = match magic[..] {
            [0x1f, 0x8b, ..] => watched(input, |inner| Ok(Box::new(flate2::read::MultiGzDecoder::new(inner))))?,
            [0x28, 0xb5, 0x2f, 0xfd] | [0x50..=0x5f, 0x2a, 0x4d, 0x18] => {
                watched(input, |inner| Ok(Box::new(zstd::Decoder::new(inner)?)))?
            }
            [b'P', b'4', b'\n' | b'\r' | b' ' | b'\t', b'#' | b'\n' | b' ' | b'0'..=b'9'] => {
                return decoded(input, true);
            }
            [b'P', b'1'..=b'6', b'\n', b'#' | b'0'..=b'9'] => {
                return refuse("a Netpbm picture other than binary PBM (P4)");
            }
            [b'P', b'K', 3, 4] => return refuse("a ZIP archive"),
            [0x89, b'P', b'N', b'G'] | [b'G', b'I', b'F', b'8'] | [0xff, 0xd8, 0xff, _] => return refuse("a picture"),
            [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0] => {
                return decoded(from_utf16(input, encoding_rs::UTF_16LE), false);
            }
            [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255] => {
                return decoded(from_utf16(input, encoding_rs::UTF_16BE), false);
            }
            _ => return decoded(input, false),
        };
    }
    Err(Error::pattern("the input is compressed more than twice"))
}

fn from_utf16<'a>(input: Input<'a>, encoding: &'static encoding_rs::Encoding) -> Input<'a> {
    Box::new(encoding_rs_io::DecodeReaderBytesBuilder::new().encoding(Some(encoding)).build(input))
}

/// Makes a decoder fail if it consumes without producing, as on an endless run of empty members.
fn watched<'a>(input: Input<'a>, decoder: impl FnOnce(Input<'a>) -> io::Result<Input<'a>>) -> Result<Input<'a>> {
    let idle = Rc::new(Cell::new(0));
    let decoder =
        decoder(Box::new(Watched { input, idle: Rc::clone(&idle), is_output: false })).map_err(Error::read)?;
    Ok(Box::new(Watched { input: decoder, idle, is_output: true }))
}

struct Watched<'a> {
    input: Input<'a>,
    idle: Rc<Cell<u64>>,
    is_output: bool,
}

impl Read for Watched<'_> {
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
