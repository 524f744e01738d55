// Counts the workgroups of a kernel that covers a whole band in several dispatches. See the GPU engine's sweep.rs.

// The host compares this count with what it dispatched, to notice work that a driver dropped.
@group(1) @binding(2) var<storage, read_write> workgroups_run: atomic<u32>;

// Counts the workgroup, and returns whether this invocation is one of the `count` that have work to do.
fn takes_part(id: u32, count: u32) -> bool {
    if id % INVOCATIONS == 0u {
        atomicAdd(&workgroups_run, 1u);
    }
    return id < count;
}
