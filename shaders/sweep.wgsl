// Counts the workgroups that really run, for a kernel that covers the grid in several dispatches. See the GPU engine's
// sweep.rs.

// The number of workgroups that have run. The host compares it with what it dispatched, to notice work that a driver
// dropped.
@group(0) @binding(1) var<storage, read_write> workgroups_run: atomic<u32>;

// Adds this workgroup to `workgroups_run`, and returns whether this invocation is among the first `count`, which have
// work to do.
fn takes_part(id: u32, count: u32) -> bool {
    if id % INVOCATIONS == 0u {
        atomicAdd(&workgroups_run, 1u);
    }
    return id < count;
}
