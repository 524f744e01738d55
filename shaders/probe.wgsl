// Reports how many invocations the driver really puts into a subgroup.

@group(0) @binding(0) var<storage, read_write> size: u32;

@compute @workgroup_size(INVOCATIONS)
fn main(@builtin(local_invocation_index) lane: u32) {
    let together = subgroupAdd(1u);
    if lane == 0u {
        size = together;
    }
}
