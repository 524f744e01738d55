//! A trial: an alternative engine that `auto` times on its own copy of the cells, to see whether it should take over.

use std::vec;

use gigalife_core::{
    Rect, Result,
    cells::{AsyncCells, Bitmap, Tiles, occupied_strips},
};
use gigalife_cpu::{Count, Engine};
use web_time::Instant;

use crate::universe::{Universe, meter::Meter};

/// The cells that have yet to be copied into the engine that `auto` is about to time.
enum Uncopied {
    /// The remaining pieces of a snapshot. Copying from a snapshot lets the current engine go on stepping.
    Snapshot(Box<dyn Iterator<Item = Bitmap> + Send>),
    /// Rectangles still to be read from the current engine, which pauses meanwhile. Copies to and from a GPU are made
    /// in this way, since it is slow with many small writes, and its snapshot may be larger than the host's memory.
    Live(vec::IntoIter<Rect>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    /// The engine being timed gets only a small share of the run's time.
    Sharing,
    /// The engine being timed is expected to win, so it gets a turn whenever it can step.
    Urgent,
    /// The new engine has been chosen. It takes over once it has the current cells, and stepping pauses until then.
    Won,
}

pub struct Trial {
    pub rival: Box<Universe>,
    uncopied: Option<Uncopied>,
    pub standing: Standing,
    pub meter: Meter,
    /// The most recent population count from the engine being timed, which is reported if that engine takes over.
    pub count: Option<Count>,
}

impl Trial {
    pub async fn new(rival: Box<Universe>, leader: &Universe, standing: Standing) -> Result<Self> {
        let mut trial = Self { rival, uncopied: None, standing, meter: Meter::default(), count: None };
        trial.begin_copy(leader).await.map(|()| trial)
    }

    /// Empties the engine that is to be timed, and lists the cells of `leader`, the universe on the current engine, for
    /// [`copy_until`](Self::copy_until) to copy.
    pub async fn begin_copy(&mut self, leader: &Universe) -> Result<()> {
        self.rival.replace(Rect::PLANE, &Tiles::default()).await?;
        self.rival.set_generation(leader.generation());
        self.uncopied = Some(if [leader.engine(), self.rival.engine()].contains(&Engine::Gpu) {
            let extent = leader.topology().extent();
            let strips = occupied_strips(leader.occupied().await?, extent, 0).into_iter().flat_map(|(_, rects)| rects);
            Uncopied::Live(strips.filter_map(|rect| rect.intersection(extent)).collect::<Vec<_>>().into_iter())
        } else {
            Uncopied::Snapshot(leader.snapshot().await?.into_bitmaps(leader.topology()))
        });
        Ok(())
    }

    pub fn is_copying(&self) -> bool {
        self.uncopied.is_some()
    }

    pub fn pauses_leader(&self) -> bool {
        self.standing == Standing::Won || matches!(self.uncopied, Some(Uncopied::Live(_)))
    }

    /// Copies cells until all are copied, or the deadline has passed.
    pub async fn copy_until(&mut self, leader: &Universe, deadline: Instant) -> Result<()> {
        while let Some(uncopied) = &mut self.uncopied {
            let next = match uncopied {
                Uncopied::Snapshot(bitmaps) => bitmaps.next(),
                Uncopied::Live(rects) => match rects.next() {
                    Some(rect) => Some(leader.fetch(rect).await?),
                    None => None,
                },
            };
            match next {
                Some(bitmap) => self.rival.write(&bitmap).await?,
                None => self.uncopied = None,
            }
            if Instant::now() > deadline {
                break;
            }
        }
        Ok(())
    }
}
