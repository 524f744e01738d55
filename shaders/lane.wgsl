// The rows of cells that a lane (an invocation) keeps in registers while it applies a rule's logic gates to them.
//
// Under a multi-state rule such as Generations (GATED), neighbours see only one bit of a cell. A two-state rule is run
// on those bits, and `aged` computes the next state from that rule's result and the cell's own state.

// This invocation's cells. Every index is a constant once functions are inlined, so the array is kept in registers.
var<private> planes: array<array<Row, ROWS>, PLANES>;

// For each of this invocation's cells, whether it counts as a live neighbour. The first and last rows are copies from
// the invocations above and below.
var<private> rows: array<Row, ROWS + 2u>;

fn bits_at(i: u32, word: u32) -> Bits {
    var bits: Bits;
    for (var plane = 0u; plane < PLANES; plane++) { // unroll
        bits[plane] = planes[plane][i][word];
    }
    return bits;
}

fn show_rows() {
    for (var i = 0u; i < ROWS; i++) { // unroll
        if !GATED {
            rows[i + 1u] = planes[0][i];
        }
        if GATED {
            for (var w = 0u; w < WORDS; w++) { // unroll
                rows[i + 1u][w] = seen(bits_at(i, w));
            }
        }
    }
}

fn texel_of(row: Row, t: u32) -> vec4<u32> {
    return vec4(row[4u * t], row[4u * t + 1u], row[4u * t + 2u], row[4u * t + 3u]);
}
