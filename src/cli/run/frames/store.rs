//! Keeps the frames of an `--until-stable` run until it is known that the run does not end before them.
//!
//! The search for the first repeat rules out generations in batches that can be thousands long, however many frames are
//! waiting. So frames are compressed, and any that still exceed the memory budget wait in a temporary file.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    rc::Rc,
};

use gigalife_core::{Error, Result};
use gigalife_sim::picture::Frame;

/// Once a temporary file of waiting frames reaches this size, a new one is started, so that the old one can be deleted
/// as soon as its frames have been written out.
const FILE_BYTES: u64 = 256 << 20;

enum Place {
    Memory(Vec<u8>),
    File { file: Rc<File>, start: u64 },
}

pub struct StoredFrame {
    width: usize,
    height: usize,
    pub bytes: usize,
    place: Place,
}

#[derive(Default)]
pub struct Store {
    file: Option<Rc<File>>,
}

fn failed(cause: io::Error) -> Error {
    Error::write(cause).about(format_args!("the frames that wait in {}", std::env::temp_dir().display()))
}

impl Store {
    /// Compresses a frame, and keeps it in memory if it fits in `room` bytes, and otherwise in a file.
    pub fn keep(&mut self, frame: &Frame, room: usize) -> Result<StoredFrame> {
        let packed = zstd::bulk::compress(frame.pixels.as_flattened(), 1).map_err(failed)?;
        let bytes = packed.len();
        let place =
            if bytes <= room { Place::Memory(packed.to_vec()) } else { self.append(&packed).map_err(failed)? };
        Ok(StoredFrame { width: frame.width, height: frame.height, bytes, place })
    }

    fn append(&mut self, bytes: &[u8]) -> io::Result<Place> {
        let file = self.file.take().map_or_else(|| tempfile::tempfile().map(Rc::new), Ok)?;
        let start = (&*file).seek(SeekFrom::End(0))?;
        (&*file).write_all(bytes)?;
        self.file = (start < FILE_BYTES).then(|| Rc::clone(&file));
        Ok(Place::File { file, start })
    }
}

impl StoredFrame {
    pub fn into_frame(self) -> Result<Frame> {
        let packed = match self.place {
            Place::Memory(packed) => packed,
            Place::File { file, start } => {
                let mut packed = vec![0; self.bytes];
                (&*file).seek(SeekFrom::Start(start)).and_then(|_| (&*file).read_exact(&mut packed)).map_err(failed)?;
                packed
            }
        };
        let mut pixels = vec![[0; 3]; self.width * self.height];
        zstd::bulk::decompress_to_buffer(&packed, pixels.as_flattened_mut()).map_err(failed)?;
        Ok(Frame { width: self.width, height: self.height, pixels })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn frames_come_back_from_memory_and_from_the_file() {
        let frame = |seed: u8| Frame { width: 9, height: 5, pixels: (0..45).map(|at| [at, seed, at / seed]).collect() };
        let mut store = Store::default();
        let [first, second, third] =
            [(1, 1000), (2, 0), (3, 0)].map(|(seed, room)| store.keep(&frame(seed), room).unwrap());
        assert!(matches!((&first.place, &second.place), (Place::Memory(_), Place::File { .. })));
        assert_eq!(second.into_frame().unwrap().pixels, frame(2).pixels);
        let fourth = store.keep(&frame(4), 0).unwrap();
        for (stored, seed) in [(first, 1), (third, 3), (fourth, 4)] {
            assert_eq!(stored.into_frame().unwrap().pixels, frame(seed).pixels);
        }
    }
}
