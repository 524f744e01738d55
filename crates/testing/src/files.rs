//! Sample files, built here from their formats' specifications, and their mutation for fuzzing.

use std::io::Write;

use fastrand::Rng;

use crate::cells::{CellSet, cells_of, rect};

pub fn fuzz_rounds(usual: usize) -> usize {
    std::env::var("GIGALIFE_FUZZ_ROUNDS").map_or(usual, |rounds| rounds.parse().unwrap())
}

/// Returns a copy of `file` that is truncated, or has a few bytes dropped or inserted.
pub fn mutated(rng: &mut Rng, file: &[u8]) -> Vec<u8> {
    let splices =
        ["9999999999999999999", "-", "\n", "é", "#", "$", " ", "0", ",", "=", "99999", ":K", "4000000000000000000"];
    let mut bytes = file.to_vec();
    for _ in 0..rng.usize(1..4) {
        let at = rng.usize(..=bytes.len());
        match rng.u8(..4) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, rng.u8(..)),
            2 => drop(bytes.drain(at..bytes.len().min(at + 3))),
            _ => drop(bytes.splice(at..at, splices[rng.usize(..splices.len())].bytes())),
        }
    }
    bytes
}

/// The cells of the pattern that the sample files hold. It has no symmetry, so a reader that flips or transposes it is
/// caught.
pub const ROWS: [[u8; 5]; 3] = [[0, 1, 0, 0, 1], [0, 0, 1, 0, 0], [1, 1, 1, 0, 0]];

pub fn cells_where(state: u8) -> CellSet {
    cells_of(rect(0, 0, 5, 3)).filter(|&(x, y)| ROWS[y as usize][x as usize] == state).collect()
}

pub fn npy_with_header(version: u8, header: &str, values: &[u8]) -> Vec<u8> {
    let length = (header.len() as u32 + 1).to_le_bytes();
    [b"\x93NUMPY", &[version, 0][..], &length[..if version == 1 { 2 } else { 4 }], header.as_bytes(), b"\n", values]
        .concat()
}

pub fn npy(descr: &str, order: &str, shape: &str, values: &[u8]) -> Vec<u8> {
    npy_with_header(1, &format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}, }}  "), values)
}

pub fn plain_npy() -> Vec<u8> {
    npy("'|u1'", "False", "(3, 5)", ROWS.as_flattened())
}

pub fn pgm(highest: u8, values: &[u8]) -> Vec<u8> {
    [format!("P5\n5 3\n{highest}\n").as_bytes(), values].concat()
}

pub fn shaded(dead: u8, live: u8) -> Vec<u8> {
    ROWS.as_flattened().iter().map(|&state| if state == 0 { dead } else { live }).collect()
}

pub type Chunk<'a> = (&'a [u8; 4], &'a [u8]);

#[derive(Clone, Copy)]
pub struct Png<'a> {
    pub size: [u32; 2],
    pub colour_type: u8,
    pub depth: u8,
    pub is_interlaced: bool,
    pub extra: &'a [Chunk<'a>],
}

pub const GREY: Png = Png { size: [5, 3], colour_type: 0, depth: 8, is_interlaced: false, extra: &[] };

impl Png<'_> {
    /// Encodes a PNG file. `samples` returns the channel values of the pixel at a column and a row.
    pub fn of<S: AsRef<[u16]>>(self, samples: impl Fn(usize, usize) -> S) -> Vec<u8> {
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

    pub fn with_data(self, data: &[u8]) -> Vec<u8> {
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

pub fn grey_png(values: &[u8]) -> Vec<u8> {
    GREY.of(|x, y| [values[5 * y + x].into()])
}

/// Builds a PNG of the sample pattern, with `label` in the text chunk where gigalife records a picture's rule and grid.
pub fn labelled_png(label: &str) -> Vec<u8> {
    let text = format!("gigalife\0\0\0\0\0{label}");
    Png { extra: &[(b"iTXt", text.as_bytes())], ..GREY }.of(|x, y| [255 * u16::from(ROWS[y][x])])
}

/// Returns an RLE file with two rows, 63 apart, that each repeat `cells` `count` times. It tests the memory use of file
/// writers: one that held all 64 rows at once would need 32 times as much as the cells do.
pub fn two_long_rows(rule: &str, cells: &str, count: usize) -> String {
    format!("#CXRLE Pos=-70,0\nx = 0, y = 0, rule = {rule}\n{0}63${0}!", cells.repeat(count))
}

pub const GLIDER: [(i64, i64); 5] = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];

/// Returns a macrocell file of side 2^`level` with a block in every 8×8 square, so it has 4^(`level` - 2) stable cells.
pub fn blocks(level: u32) -> String {
    (4..=level).fold("[M2]\n**$**$\n".to_owned(), |text, level| format!("{text}{level} {0} {0} {0} {0}\n", level - 3))
}
