// Loads cells for long-range rules: a mask of those in state 1, from any position, on a torus or a grid with dead
// edges.

// Wraps a coordinate around the torus. Division is slow, and only a grid smaller than the range needs it.
fn wrapped(at: i32, size: u32) -> u32 {
    var inside: u32;
    if TINY {
        inside = select(u32(at) % size, size - 1u - u32(-1 - at) % size, at < 0);
    }
    if !TINY {
        inside = u32(at) + select(0u, size, at < 0) - select(0u, size, at >= i32(size));
    }
    return inside;
}

fn in_state_one(states: States) -> vec4<u32> {
    return states[0] & ~above_one(states);
}

// The 128 cells that start `offset` cells (0 to 127) into `left` and continue in `right`.
fn straddling_texels(left: vec4<u32>, right: vec4<u32>, offset: u32) -> vec4<u32> {
    let shift = vec4(offset / 4u);
    let near = (left >> shift) | ((right << vec4(1u)) << (31u - shift));
    let far = ((left >> vec4(1u)) >> shift) | (right << (31u - shift));
    let by_two = (offset & 2u) != 0u;
    let even = select(near, vec4(near.z, near.w, far.x, far.y), by_two);
    return select(even, vec4(even.y, even.z, even.w, select(far.x, far.z, by_two)), (offset & 1u) != 0u);
}

// Loads 128 cells of a line from `x` on. Cells past the grid's edge are dead, except on a torus whose width is a
// multiple of 128, where the load wraps around to the first column.
fn cells_in_line(x: i32, line: u32) -> vec4<u32> {
    let column = u32(x >> 7u);
    let after = select(column + 1u, 0u, WHOLE_TEXELS & (column + 1u == band.columns));
    let left = in_state_one(load_states(current, column, line));
    return straddling_texels(left, in_state_one(load_states(current, after, line)), u32(x) % 128u);
}

// Loads the 128 cells that start at (x, y).
fn cells_at(x: i32, y: i32) -> vec4<u32> {
    // A grid that fits one texture has no halo rows, so `y` is wrapped instead. The clamp to the texture's last row
    // affects only invocations whose cells lie below the grid.
    let row = select(band_row(u32(y)), wrapped(y, band.height), band.halo == 0u);
    let line = min(row, band.rows + 2u * band.halo - 1u) * PLANES;
    var cells: vec4<u32>;
    if WALLED {
        cells = select(vec4(0u), cells_in_line(x, line), is_within_walls(u32(y)));
    }
    if WRAPPED {
        let start = i32(wrapped(x, band.width));
        cells = cells_in_line(start, line);
        if !WHOLE_TEXELS {
            cells |= cells_in_line(start - i32(band.width), line);
        }
        if NARROW {
            for (var doubling = 0u; doubling < 7u; doubling++) { // unroll
                cells |= straddling_texels(vec4(0u), cells, 128u - min(band.width << doubling, 128u));
            }
        }
    }
    return cells;
}
