//! Reads and writes one MPI rank's rows of a shared checkpoint file.

use std::{
    fs::File,
    io::{self, BufWriter, Read, Seek, SeekFrom, Write},
};

use gigalife_core::{
    Error, Result, Summary,
    cells::{Bitmap, RunningSummary},
    format::netpbm::{Depth, bitmap_of_bits},
};
use gigalife_sim::{block_on, universe::RowFile};

use super::slab::Slab;

impl Slab {
    fn open_at_own_rows(&self, file: &RowFile, writes: bool) -> io::Result<File> {
        let mut opened = File::options().read(!writes).write(writes).open(&file.path).map_err(|cause| {
            let advice = "every rank must see the file, unless it is compressed and so goes through rank 0";
            io::Error::new(cause.kind(), format!("{cause}: {advice}"))
        })?;
        opened.seek(SeekFrom::Start(file.rows.offset(self.topology.extent(), self.rows.top)))?;
        Ok(opened)
    }

    /// Writes this rank's rows, and returns their population, bounds and digest.
    pub fn write_rows(&self, file: &RowFile) -> Result<Summary> {
        let mut out = BufWriter::with_capacity(1 << 20, self.open_at_own_rows(file, true).map_err(Error::write)?);
        let mut summary = RunningSummary::default();
        for piece in file.rows.depth.pieces(self.rows).map(|piece| [piece]) {
            for bitmap in block_on(self.backend.ask(|engine| engine.read(&piece)))? {
                summary.add(&bitmap);
                file.rows.depth.write(&bitmap, &mut out).map_err(Error::write)?;
            }
        }
        out.flush().and_then(|()| out.get_ref().sync_all()).map_err(Error::write)?;
        summary.finish()
    }

    pub fn read_rows(&mut self, file: &RowFile) -> Result<()> {
        let (mut input, depth) = (self.open_at_own_rows(file, false).map_err(Error::read)?, file.rows.depth);
        for piece in depth.pieces(self.rows) {
            let mut bytes = vec![0; (depth.bytes_across(piece) * piece.height()) as usize];
            input.read_exact(&mut bytes).map_err(Error::read)?;
            let bitmap = match (depth, bytes.iter().copied().fold(0, u8::max)) {
                (_, 0) => continue,
                (Depth::Bit, _) => bitmap_of_bits(piece, &mut bytes),
                (Depth::Byte, highest) if u16::from(highest) < self.rule.states() => Bitmap::from_states(piece, bytes),
                (Depth::Byte, highest) => {
                    return Err(Error::pattern(format!("the rule {} has no state {highest}", self.rule)));
                }
            };
            block_on(self.backend.edit(|engine| engine.write(&bitmap)))?;
        }
        Ok(())
    }
}
