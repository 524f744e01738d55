//! Parses the header of a `.npy` file: a Python dictionary with the array's element type, order and shape.

use std::{ffi::c_long, io::Read, num::IntErrorKind::PosOverflow};

use crate::{
    error::{Error, Result},
    format::{compression::Input, seal},
};

pub const MAGIC: &[u8] = b"\x93NUMPY";

/// The longest header that is read, which is also NumPy's limit.
const LONGEST_HEADER: u32 = 10_000;

pub struct Header {
    /// The element type as the file gives it, such as `<u1`.
    pub value_type: String,
    pub is_by_columns: bool,
    pub shape: Vec<u64>,
}

impl Header {
    pub fn read(input: &mut Input) -> Result<Self> {
        let text = read_text(input)?;
        let malformed = || seal::damaged("its .npy header is not a dictionary of descr, fortran_order and shape");
        let value_of = |key: &str| Some(text.split_once(key)?.1.split_once(':')?.1.trim_start());
        let (Some(descr), Some(order), Some(shape)) = (value_of("descr"), value_of("fortran_order"), value_of("shape"))
        else {
            return Err(malformed());
        };
        if descr.starts_with('[') {
            return Err(unsupported("records"));
        }
        let is_by_columns = order.starts_with("True");
        let (Some(value_type), Some(sides), true) = (
            enclosed(descr, ['\'', '"'], ['\'', '"']),
            enclosed(shape, ['(', '['], [')', ']']),
            is_by_columns || order.starts_with("False"),
        ) else {
            return Err(malformed());
        };
        // An integer that Python 2 wrote ends in `L`.
        let side = |side: &str| match side.trim().trim_end_matches('L').parse::<u64>() {
            Err(error) if *error.kind() == PosOverflow => {
                Err(Error::limit("the array is too large: the limit is 2^40 cells"))
            }
            side => side.map_err(|_| malformed()),
        };
        let shape = sides.trim().split_terminator(',').map(side).collect::<Result<_>>()?;
        Ok(Self { value_type: value_type.into(), is_by_columns, shape })
    }

    pub fn is_big_endian(&self) -> bool {
        self.value_type.starts_with('>') || !self.value_type.starts_with('<') && cfg!(target_endian = "big")
    }

    /// Parses an element type such as `<u1`, `B` or `uint8` into NumPy's kind letter and a size in bytes.
    pub fn kind_and_size(&self) -> Option<(char, usize)> {
        let name = self.value_type.trim_start_matches(['<', '>', '=', '|']);
        let (letters, digits) = name.split_at(name.find(|c: char| c.is_ascii_digit()).unwrap_or(name.len()));
        Some(match (letters, digits.parse::<usize>().ok()) {
            ("?" | "bool", None) => ('b', 1),
            ("b", None) => ('i', 1),
            ("B", None) => ('u', 1),
            ("h", None) => ('i', 2),
            ("H", None) => ('u', 2),
            ("i", None) => ('i', 4),
            ("I", None) => ('u', 4),
            ("l", None) => ('i', size_of::<c_long>()),
            ("L", None) => ('u', size_of::<c_long>()),
            ("q" | "int", None) => ('i', 8),
            ("Q" | "uint", None) => ('u', 8),
            ("e", None) => ('f', 2),
            ("f", None) => ('f', 4),
            ("d" | "float" | "double", None) => ('f', 8),
            ("O", _) => ('O', 0),
            ("b" | "i" | "u" | "f" | "c", Some(bytes)) => (letters.chars().next()?, bytes),
            ("int" | "uint" | "float" | "complex", Some(bits)) if bits % 8 == 0 => (letters.chars().next()?, bits / 8),
            _ => return None,
        })
    }
}

/// The contents of the quoted string or the tuple at the start of `text`.
fn enclosed(text: &str, opening: [char; 2], closing: [char; 2]) -> Option<&str> {
    Some(text.strip_prefix(opening)?.split_once(closing)?.0)
}

fn read_text(input: &mut Input) -> Result<String> {
    let mut read = |count: u32| -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        if input.by_ref().take(count.into()).read_to_end(&mut bytes).map_err(Error::read)? < count as usize {
            return Err(seal::damaged("its .npy header does not end"));
        }
        Ok(bytes)
    };
    let length = match read(8)?.strip_prefix(MAGIC) {
        Some([1, 0]) => read(2)?,
        Some([2 | 3, 0]) => read(4)?,
        _ => return Err(Error::pattern("this is no .npy file of version 1.0, 2.0 or 3.0")),
    };
    let length = length.iter().rfold(0, |length, &byte| length << 8 | u32::from(byte));
    if length > LONGEST_HEADER {
        return Err(Error::limit(format!("the .npy header is longer than the limit of {LONGEST_HEADER} bytes")));
    }
    Ok(String::from_utf8_lossy(&read(length)?).into_owned())
}

pub fn unsupported(values: &str) -> Error {
    Error::pattern(format!("the array holds {values}, and it must hold booleans, integers or floats of up to 64 bits"))
}
