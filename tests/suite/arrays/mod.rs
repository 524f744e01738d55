//! Arrays and pictures as input and output. The input files are built here from the formats' specifications.

mod either;
mod numpy;
mod pictures;

use std::io::Write;

use fastrand::Rng;
use gigalife::{Engine, ErrorKind, Format, Pattern, Simulation};
use libtest_mimic::Trial;

use crate::{support::*, trials};

pub fn all() -> Vec<Trial> {
    [either::all(), numpy::all(), pictures::all()].into_iter().flatten().collect()
}

/// The sample pattern has no symmetry, so a reader that flips or transposes it is caught.
const ROWS: [[u8; 5]; 3] = [[0, 1, 0, 0, 1], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0]];

fn cells_where(state: u8) -> CellSet {
    cells_of(rect(0, 0, 5, 3)).filter(|&(x, y)| ROWS[y as usize][x as usize] == state).collect()
}

fn read(bytes: &[u8]) -> CellSet {
    set(Pattern::read(bytes).unwrap().cells())
}

#[track_caller]
fn assert_refused(bytes: &[u8], cause: &str) {
    let error = Pattern::read(bytes).unwrap_err().to_string();
    assert!(error.contains(cause), "not '{cause}': {error}");
}

fn npy_with_header(version: u8, header: &str, values: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32 + 1).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), b"\n", values]
        .concat()
}

fn npy(descr: &str, order: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    npy_with_header(1, &format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}  "), values)
}

fn plain_npy() -> Vec<u8> {
    npy("'|u1'", "False", "(3, 5)", ROWS.as_flattened())
}

fn pgm(highest: u8, values: &[u8]) -> Vec<u8> {
    [format!("P5\n5 3\n{highest}\n").as_bytes(), values].concat()
}

fn shaded(dead: u8, live: u8) -> Vec<u8> {
    ROWS.as_flattened().iter().map(|&state| if state == 0 { dead } else { live }).collect()
}

type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

#[derive(Clone, Copy)]
struct Png<'a> {
    size: [u32; 2],
    colour_type: u8,
    depth: u8,
    is_interlaced: bool,
    extra: &'a [Chunk<'a>],
}

const GREY: Png = Png { size: [5, 3], colour_type: 0, depth: 8, is_interlaced: false, extra: &[] };

impl Png<'_> {
    /// Encodes a PNG file. `samples` returns the channel values of the pixel at a column and a row.
    fn of<S: AsRef<[u16]>>(self, samples: impl Fn(usize, usize) -> S) -> Vec<u8> {
        let adam7 = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)];
        let ([width, height], depth) = (self.size.map(|side| side as usize), usize::from(self.depth));
        let mut data = Vec::new();
        for &(left, top, across, down) in if self.is_interlaced { &adam7[..] } else { &[(0, 0, 1, 1)] } {
            for y in (top..height).step_by(down).filter(|_| left < width) {
                let mut row = Vec::new();
                (left..width).step_by(across).for_each(|x| row.extend_from_slice(samples(x, y).as_ref()));
                // Each PNG row starts with its filter type, and 0 means no filter.
                data.push(0);
                if depth == 16 {
                    data.extend(row.iter().flat_map(|sample| sample.to_be_bytes()));
                    continue;
                }
                for group in row.chunks(8 / depth) {
                    data.push(group.iter().zip(1..).map(|(&sample, nth)| (sample as u8) << (8 - nth * depth)).sum());
                }
            }
        }
        self.with_data(&data)
    }

    fn with_data(self, data: &[u8]) -> Vec<u8> {
        let fields = [self.depth, self.colour_type, 0, 0, self.is_interlaced.into()];
        let header = [self.size.map(u32::to_be_bytes).as_flattened(), &fields].concat();
        let mut encoder = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
        encoder.write_all(data).unwrap();
        let (compressed, mut file) = (encoder.finish().unwrap(), b"\x89PNG\r\n\x1a\n".to_vec());
        for (name, data) in [&[(b"IHDR", &header[..])], self.extra, &[(b"IDAT", &compressed), (b"IEND", &[])]].concat()
        {
            let (named, mut crc) = ([name, data].concat(), flate2::Crc::new());
            crc.update(&named);
            file.extend([&(data.len() as u32).to_be_bytes(), &named[..], &crc.sum().to_be_bytes()].concat());
        }
        file
    }
}

fn grey_png(values: &[u8]) -> Vec<u8> {
    GREY.of(|x, y| [values[5 * y + x].into()])
}

/// Builds a PNG that has gigalife's label in an iTXt chunk, with no compression or language tag.
fn labelled_png(label: &str) -> Vec<u8> {
    let text = format!("gigalife\0\0\0\0\0{label}");
    Png { extra: &[(b"iTXt", text.as_bytes())], ..GREY }.of(|x, y| [255 * u16::from(ROWS[y][x])])
}
