//! Makes the image that a camera sees, counting as few cells as it can.

use super::{Camera, Image, Overview, palette::OUTSIDE};
use crate::{Point, Rect, Result, Simulation, cells::Raster};

/// All that an image depends on, besides the place.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Content {
    revision: u64,
    level: u32,
    with_changes: bool,
}

/// Keeps the last image, so that a pan counts only what it uncovers.
#[derive(Default)]
pub struct Survey {
    last: Option<(Content, Rect)>,
    image: Image,
}

/// Copies the part `rect` of an image that covers `from_rect` to `corner` in another.
fn blit(from: &Image, from_rect: Rect, rect: Rect, to: &mut Image, corner: Point) {
    let (left, width) = ((rect.left - from_rect.left) as usize, rect.width() as usize);
    for (y, row) in rect.rows().zip(corner.y as usize..) {
        let source = &from.pixels[(y - from_rect.top) as usize * from.width + left..][..width];
        to.pixels[row * to.width + corner.x as usize..][..width].copy_from_slice(source);
    }
}

impl Survey {
    /// One pixel for each of the camera's units. If an `overview` is given, it is used wherever it is
    /// fine enough, even if it is of an earlier generation.
    pub fn image(
        &mut self,
        simulation: &Simulation,
        revision: u64,
        overview: Option<&Overview>,
        camera: &Camera,
        with_changes: bool,
    ) -> Result<&Image> {
        let (level, units) = (camera.level(), camera.units());
        let source = overview.and_then(|overview| Some((overview.revision, overview.source_for(level, with_changes)?)));
        let content = Content { revision: source.map_or(revision, |(revision, _)| revision), level, with_changes };
        if self.last == Some((content, units)) {
            return Ok(&self.image);
        }
        let mut image = Image {
            width: units.width() as usize,
            height: units.height() as usize,
            pixels: vec![OUTSIDE; units.area() as usize],
        };
        let mut missing = vec![units];
        if let Some((old, kept)) =
            self.last.filter(|&(last, _)| last == content).and_then(|(_, old)| Some((old, old.intersection(units)?)))
        {
            blit(&self.image, old, kept, &mut image, kept.corner().moved(-units.left, -units.top));
            missing = vec![
                Rect { bottom: kept.top, ..units },
                Rect { top: kept.bottom, ..units },
                Rect::spanning(units.left..kept.left, kept.rows()),
                Rect::spanning(kept.right..units.right, kept.rows()),
            ];
        }
        let count = |blocks: Rect| {
            let mut raster = Raster::new(simulation.topology().origin(), level, blocks, with_changes);
            match source {
                Some((_, finer)) => raster.add_raster(finer),
                None => simulation.count_into(&mut raster)?,
            }
            Ok::<_, crate::Error>((blocks, Image::of(&raster)))
        };
        for rect in missing.into_iter().filter(|rect| rect.area() > 0) {
            let (across, down) = (camera.parts(rect.columns(), 0), camera.parts(rect.rows(), 1));
            let mut wanted: Vec<(Point, Rect)> = down
                .iter()
                .flat_map(|(y, rows)| {
                    across
                        .iter()
                        .map(|(x, columns)| (Point::new(*x, *y), Rect::spanning(columns.clone(), rows.clone())))
                })
                .collect();
            // The largest first, since the other copies of a small torus lie within it.
            wanted.sort_by_key(|(_, blocks)| std::cmp::Reverse(blocks.area()));
            let mut counted: Vec<(Rect, Image)> = Vec::new();
            for (corner, blocks) in wanted {
                let index = counted.iter().position(|(known, _)| known.covers(blocks)).unwrap_or(counted.len());
                if index == counted.len() {
                    counted.push(count(blocks)?);
                }
                blit(&counted[index].1, counted[index].0, blocks, &mut image, corner.moved(-units.left, -units.top));
            }
        }
        (self.last, self.image) = (Some((content, units)), image);
        Ok(&self.image)
    }
}
