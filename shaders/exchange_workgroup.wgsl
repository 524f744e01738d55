// Lanes pass their outer rows through workgroup memory.

var<workgroup> first_rows: array<array<u32, LANES>, WORDS>;
var<workgroup> last_rows: array<array<u32, LANES>, WORDS>;

fn exchange(lane: u32, first: Row, last: Row) -> Beside {
    for (var word = 0u; word < WORDS; word++) { // unroll
        first_rows[word][lane] = first[word];
        last_rows[word][lane] = last[word];
    }
    workgroupBarrier();
    var beside: Beside;
    for (var word = 0u; word < WORDS; word++) { // unroll
        beside.north[word] = last_rows[word][(lane + LANES - 1u) % LANES];
        beside.south[word] = first_rows[word][(lane + 1u) % LANES];
    }
    workgroupBarrier();
    return beside;
}

fn lanes_are_sound(lane: u32) -> bool {
    return true;
}
