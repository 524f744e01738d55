// Updates the density and the memory (heat or age) of each block (square of cells) in a picture, from the block's cell
// counts. It must agree with picture/heat.rs, which explains the arithmetic and the fields of `Update` and
// `Inheritance`.
//
// A block is one word, with its density in the low half and its memory in the high half.

struct Update {
    cell_share: f32,
    generations: f32,
    decay: f32,
    has_changes: u32,
}

struct Inheritance {
    offset: vec2<i32>,
    wrap: vec2<i32>,
    size: vec2<u32>,
    up: u32,
    down: u32,
}

struct HeatJob {
    update: Update,
    inheritance: Inheritance,
    // This dispatch updates the blocks (squares of cells) numbered `first..end`, row by row, in a rectangle of the
    // picture that is `width` blocks wide and starts at `blocks[corner]`.
    width: u32,
    first: u32,
    end: u32,
    corner: u32,
    // The number of words from one row to the next, in the new picture (`blocks`) and in the previous one (`earlier`).
    stride: u32,
    earlier_stride: u32,
    // These fields say how `counts` is packed, as in the host's `DeviceCounts`. A shift is the log2 of a size.
    groups_across: u32,
    blocks_shift: u32,
    words_shift: u32,
    field_bits: u32,
    skipped: u32,
}

@group(1) @binding(0) var<uniform> job: HeatJob;
@group(0) @binding(0) var<storage, read_write> counts: array<u32>;
@group(0) @binding(1) var<storage, read_write> earlier: array<u32>;
@group(0) @binding(2) var<storage, read_write> blocks: array<u32>;

fn quantised(fraction: f32) -> u32 {
    return u32(min(fraction, 1.0) * 65535.0);
}

fn root_share(count: u32) -> u32 {
    return max(quantised(sqrt(f32(count) * job.update.cell_share)), u32(count > 0u));
}

fn faded(memory: u32) -> u32 {
    return u32(f32(memory) * job.update.decay);
}

// The numbers of live and of changed cells in the square of cells at this position in the picture.
fn counts_of(at: vec2<u32>) -> vec2<u32> {
    let column = at.x + job.skipped;
    let group = at.y * job.groups_across + (column >> job.blocks_shift);
    let in_group = column & ((1u << job.blocks_shift) - 1u);
    let words = 1u << job.words_shift;
    let index = ((group * words) << job.update.has_changes) + (in_group & (words - 1u));
    let both = vec2(counts[index], counts[index + words * job.update.has_changes] * job.update.has_changes);
    return (both >> vec2((in_group >> job.words_shift) * job.field_bits)) & vec2(0xffffffffu >> (32u - job.field_bits));
}

fn age(is_known: bool, before: u32, live: u32, changed: u32) -> u32 {
    let lasting = max(1.0 - f32(changed) / f32(live), 0.0);
    var age = 0.0;
    if is_known && (before & 0xffffu) != 0u {
        if job.update.generations == 0.0 {
            return before >> 16u;
        }
        age = (exp2(f32(before >> 16u) / 65535.0 * f32(AGE_OCTAVES)) - 2.0 + job.update.generations) * lasting;
    } else if !is_known && job.update.has_changes != 0u {
        age = exp2(lasting * f32(AGE_OCTAVES)) - 1.0;
    }
    return quantised(log2(age + 2.0) / f32(AGE_OCTAVES));
}

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let index = job.first + id.x;
    if index >= job.end {
        return;
    }
    let at = vec2(index % job.width, index / job.width);
    let inheritance = job.inheritance;
    var source = (vec2<i32>(at << vec2(inheritance.up)) + inheritance.offset) >> vec2(inheritance.down);
    source += select(vec2(0), inheritance.wrap, source < vec2(0));
    let is_known = all(vec2<u32>(source) < inheritance.size);
    let before = select(0u, earlier[select(0u, u32(source.y) * job.earlier_stride + u32(source.x), is_known)], is_known);

    let counted = counts_of(at);
    var memory = root_share(counted.y);
    if SHOWS_HEAT {
        memory = max(memory, faded(before >> 16u));
    }
    if SHOWS_AGE {
        if counted.x > 0u {
            memory = age(is_known, before, counted.x, counted.y);
        } else if is_known {
            memory = faded(select(before >> 16u, 0xffffu, (before & 0xffffu) != 0u));
        }
    }
    blocks[job.corner + at.y * job.stride + at.x] = root_share(counted.x) | (memory << 16u);
}
