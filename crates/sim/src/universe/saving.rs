//! Saves a universe straight from its engine, with no intermediate copy.

use std::{io::Write, path::Path};

use gigalife_core::{
    Error, Format, Rect, Result,
    format::{Document, SaveBudget, Target},
};

use super::Universe;

/// A grid of more cells than this is checkpointed as RLE and not as a bitmap, since so large a grid is usually mostly
/// empty. The first limit is for PBM, with a bit for each cell, and the second for PGM, with a byte.
const LARGEST_PBM: u128 = 1 << 38;
const LARGEST_PGM: u128 = 1 << 36;

/// An MPI job checkpoints as PBM or PGM up to this many cells, which is the limit of those formats.
const LARGEST_OF_RANKS: u128 = 1 << 40;

impl Universe {
    /// Writes the universe to a file, as [`Pattern::save`] does, but with no copy in between.
    ///
    /// ```
    /// # use gigalife_sim as gigalife;
    /// use gigalife::{Pattern, Simulation};
    ///
    /// let path = std::env::temp_dir().join(format!("acorn-{}.rle.gz", std::process::id()));
    /// let mut life = Simulation::builder().pattern(Pattern::builtin("acorn")?).build()?;
    /// life.advance(100)?;
    /// life.save(&path)?;
    /// assert_eq!(Simulation::builder().file(&path).build()?.generation(), 100);
    /// # std::fs::remove_file(path).ok();
    /// # Ok::<(), gigalife::Error>(())
    /// ```
    pub async fn save(&self, path: impl AsRef<Path>) -> Result<Vec<String>> {
        Target::from_extension(path.as_ref())?.save(&self.document(None).await?).await
    }

    /// Saves just the cells inside a rectangle, like [`save`](Self::save). Fails if the rectangle reaches off the grid.
    pub async fn save_rect(&self, path: impl AsRef<Path>, rect: Rect) -> Result<Vec<String>> {
        self.require_on_grid(rect)?;
        Target::from_extension(path.as_ref())?.save(&self.document(Some(rect)).await?).await
    }

    /// Writes the universe to a stream, and returns a note for each thing that the format cannot hold.
    pub async fn write_to(&self, mut output: impl Write, format: Format) -> Result<Vec<String>> {
        self.document(None).await?.write(format, &mut output).await
    }

    /// Encodes the whole universe as a compressed checkpoint, which [`Input::Bytes`](crate::Input::Bytes) loads again.
    /// To restore History marks, load it with [`keep_states`](crate::Builder::keep_states).
    pub async fn to_bytes(&self) -> Result<Vec<u8>> {
        let is_mostly_empty = self.engine().abilities().is_sparse && self.topology().grid().is_some();
        let format = if is_mostly_empty && self.header.widened_side().is_none() {
            Format::Rle
        } else {
            self.checkpoint_format()
        };
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).map_err(Error::write)?;
        self.sealed_document().await?.write(format, &mut encoder).await?;
        encoder.finish().map_err(Error::write)
    }

    #[doc(hidden)]
    pub fn checkpoint_format(&self) -> Format {
        let (dense, largest) =
            if self.header.has_general_rule() { (Format::Pgm, LARGEST_PGM) } else { (Format::Pbm, LARGEST_PBM) };
        let largest = if self.split().is_some() { LARGEST_OF_RANKS } else { largest };
        match self.topology().grid() {
            Some(grid) if grid.area() <= largest => dense,
            _ if self.engine().abilities().is_tree => Format::Macrocell,
            _ => Format::Rle,
        }
    }

    #[doc(hidden)]
    pub async fn save_checkpoint(&self, path: &Path) -> Result<()> {
        let (document, target) = (self.sealed_document().await?, Target::in_format(path, self.checkpoint_format()));
        match self.split().zip(target.raw_depth()) {
            Some((split, depth)) => super::split::save_on_ranks(split, &document, depth, path).await,
            None => target.save(&document).await.map(drop),
        }
    }

    pub(crate) fn save_budget(&self) -> SaveBudget {
        SaveBudget::new(self.settings.tiled.memory_limit, self.header.states())
    }

    async fn sealed_document(&self) -> Result<Document<'_>> {
        let mut document = self.document(None).await?;
        document.is_sealed = true;
        Ok(document)
    }
}
