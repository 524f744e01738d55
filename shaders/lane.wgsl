// The rows of cells that a lane (an invocation) keeps in registers while it runs a rule's circuit.
//
// Under a gated multi-state rule, neighbours see only one bit of a cell. A two-state rule is run on those bits, and
// `aged` computes the next state from that rule's result and the cell's own state.

// This lane's cells. Every index is a constant once functions are inlined, so these are registers.
var<private> planes: array<array<Row, ROWS>, PLANES>;

// The bits that neighbours see of this lane's cells, plus one row from each of the lanes above and below.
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
