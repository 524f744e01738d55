// A tile's summary is one word that says what is known about the tile without reading its cells.
//
// Each tile has a summary for each of the two textures. It holds the population, above five flags that say whether the
// last batch of generations changed the tile and each of its four margins. A margin is the strip along an edge from
// which the next tile loads its halo. An edit sets every flag and no population, so a summary of 0 always means an
// empty tile.

const CHANGED = 1u;
const CHANGED_NORTH = 2u;
const CHANGED_SOUTH = 4u;
const CHANGED_WEST = 8u;
const CHANGED_EAST = 16u;

@group(0) @binding(0) var<storage, read_write> summaries: array<atomic<u32>>;

fn summary_index(side: u32, tile: u32) -> u32 {
    return side * band.tiles_across * band.tiles_down + tile;
}

fn population_of(summary: u32) -> u32 {
    return summary >> FLAG_BITS;
}

// Whether rows `top..bottom` of a column of texels may hold a live cell, judged by their tiles' summaries alone. A
// column off the grid counts as the last column.
fn may_hold_cells(side: u32, column: u32, top: u32, bottom: u32) -> bool {
    let across = min(column, band.columns - 1u) / band.tile_columns;
    var all_summaries = 0u;
    for (var down = top / band.tile_rows; down * band.tile_rows < bottom; down++) {
        all_summaries |= atomicLoad(&summaries[summary_index(side, down * band.tiles_across + across)]);
    }
    return all_summaries != 0u;
}
