//! Advances one tile by several generations under a multi-state or long-range rule. Each bit of the states has its own
//! plane of tiles, which is read and written back in the same way as under a two-state rule.

use gigalife_core::Rect;

use super::job::{KernelJob, Window, hull};
use crate::{
    general::{ByteKernel, ByteWindow, GatedKernel},
    simd::{HALO, Row, SimdTask, Vector},
};

impl SimdTask for KernelJob<'_, GatedKernel> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { job, context, scratch, kernel } = self;
        let (needed, left) = (job.needed(context), context.planes[0].corner(job.key).x);
        let (height, window, mut live) = (needed.height() as usize, &mut scratch.window, 0..0);
        window.clear();
        window.resize(kernel.window_length(height), Row::DEAD);
        for (bit, rows) in window.chunks_mut(height).take(context.planes.len()).enumerate() {
            let mut plane = Window { rows, left, needed, live: 0..0 };
            plane.gather::<V>(context, bit);
            live = hull(live, plane.live);
        }
        if !context.skips {
            live = 0..height;
        }
        let inside = context.clip_to_dead_edges(needed).moved(-left, -needed.top);
        let edge_mask = (inside.width() < needed.width()).then(|| Row::mask(inside.columns()));
        kernel.compute_visible::<V>(window, height, live.clone());
        for done in 0..context.depth as usize {
            // Each generation invalidates one more halo row at each end, and live cells spread by one row.
            let start = live.start.saturating_sub(1).max(done + 1).max(inside.top as usize);
            let end = (live.end + 1).min(height - done - 1).min(inside.bottom as usize);
            if live.is_empty() || start >= end {
                live = 0..0;
                break;
            }
            live = start..end;
            kernel.inner.sweep::<V>(&mut window[kernel.planes * height..][start - 1..end + 1], 0, &mut scratch.wires);
            if let Some(mask) = &edge_mask {
                // Cells beyond the edge of a bounded grid must stay in state 0. They leave that state only if the
                // two-state rule, which has just run on the cells that count as alive, gives a birth there. So it is
                // enough to clear that rule's output beyond the edge.
                for row in &mut window[kernel.planes * height..][start..end] {
                    *row = (V::load(row) & V::load(mask)).store();
                }
            }
            kernel.compute_next::<V>(window, height, start..end);
        }
        for (bit, rows) in window.chunks_mut(height).take(kernel.planes).enumerate() {
            job.plane_mut(bit).store_result::<V>(&context.planes[bit], rows, needed.top, live.clone());
        }
    }
}

impl SimdTask for KernelJob<'_, ByteKernel> {
    type Output = ();

    #[inline(always)]
    fn run<V: Vector>(self) {
        let Self { job, context, scratch, kernel } = self;
        let (needed, corner) = (job.needed(context), context.planes[0].corner(job.key));
        // A tile's 512-cell rows include a halo of `HALO` cells at each end. A long-range rule may need `extra` cells
        // beyond that, and each row is then gathered in several pieces of 512 cells.
        let extra = ((context.reach - HALO).max(0) as usize).next_multiple_of(32);
        let (left, height) = (corner.x - extra as i64, needed.height() as usize);
        // The last tile of a grid's row may be narrower than the others.
        let width = ((needed.right - left) as usize).next_multiple_of(64);
        let (window, mut live) = (&mut scratch.window, 0..0);
        // Cells are unpacked to bytes 512 at a time, so a row's last piece may run on into the next row, where it
        // changes nothing. The buffer is padded so that the bottom row can overrun too.
        let words = scratch.bytes.zeroed::<u64>((width * height + extra) / 8 + 64);
        for first in (0..width).step_by(512) {
            let left = left + first as i64;
            let Some(needed) = needed.intersection(Rect::spanning(left..left + 512, needed.rows())) else { continue };
            for bit in 0..context.planes.len() {
                window.clear();
                window.resize(height, Row::DEAD);
                let mut plane = Window { rows: window, left, needed, live: 0..0 };
                plane.gather::<V>(context, bit);
                for y in plane.live.clone().filter(|&y| !V::load(&plane.rows[y]).is_dead()) {
                    if let Some(bytes) = words[(y * width + first) / 8..].first_chunk_mut() {
                        plane.rows[y].spread_into(bytes, bit);
                    }
                }
                live = hull(live, plane.live);
            }
        }
        let inside = context.clip_to_dead_edges(needed).moved(-left, -needed.top);
        let mut bytes = ByteWindow {
            cells: &mut bytemuck::cast_slice_mut(words)[..width * height],
            width,
            live: if context.skips { live } else { 0..height },
            columns: inside.left as usize..inside.right as usize,
            rows: inside.top as usize..inside.bottom as usize,
            has_dead_edges: inside != needed.moved(-left, -needed.top),
            skips: context.skips,
        };
        kernel.evolve_from(context.generation, &mut bytes, context.depth as usize, &mut scratch.general);
        let live = bytes.live;
        for (bit, space) in context.planes.iter().enumerate() {
            window.fill(Row::DEAD);
            for y in live.clone() {
                // This packs 512 cells, which may run past the end of the row and into the next. The surplus cells land
                // outside the tile's own columns, where `store_result` discards them.
                if let Some(bytes) = words[(y * width + extra) / 8..].first_chunk()
                    && bytes.iter().fold(0, |all, eight| all | eight) != 0
                {
                    window[y] = Row::gathered_from(bytes, bit);
                }
            }
            job.plane_mut(bit).store_result::<V>(space, window, needed.top, live.clone());
        }
    }
}
