//! Finds a rank's position in its MPI job and on its machine.

use mpi::{
    collective::SystemOperation,
    topology::{Color, SimpleCommunicator},
    traits::*,
};

#[derive(Clone, Debug)]
pub struct Place {
    pub rank: usize,
    pub ranks: usize,
    pub machines: usize,
    /// The rank that takes over reporting the job's failure if rank 0 dies. If the job has several machines, this rank
    /// is not on rank 0's.
    pub deputy: usize,
    pub host: String,
    /// The ranks on this machine, in order.
    pub neighbours: Vec<usize>,
    /// How many of the machine's cores this rank may use.
    pub cores: usize,
}

impl Place {
    /// This is a collective MPI operation, so every rank must call it.
    pub fn find(world: &SimpleCommunicator) -> Self {
        let machine = world.split_shared(world.rank());
        let mut neighbours = vec![0; machine.size() as usize];
        machine.all_gather_into(&world.rank(), &mut neighbours[..]);
        let mut machines = 0;
        world.all_reduce_into(&i32::from(machine.rank() == 0), &mut machines, SystemOperation::sum());
        let (distant, mut deputy) = (if neighbours[0] == 0 { i32::MAX } else { world.rank() }, 0);
        world.all_reduce_into(&distant, &mut deputy, SystemOperation::min());
        // A launcher may bind ranks to cores, to a socket or to nothing. Ranks whose sets of allowed cores start at the
        // same core are taken to share that set, and divide it evenly.
        let sharers = machine.split_by_color(Color::with_value(first_allowed_core())).map_or(1, |group| group.size());
        let allowed = std::thread::available_parallelism().map_or(1, usize::from);
        Self {
            rank: world.rank() as usize,
            ranks: world.size() as usize,
            machines: machines as usize,
            deputy: if machines > 1 { deputy } else { 1.min(world.size() - 1) } as usize,
            host: mpi::environment::processor_name().unwrap_or_default(),
            neighbours: neighbours.into_iter().map(|rank| rank as usize).collect(),
            cores: (allowed / sharers as usize).max(1),
        }
    }

    /// The index of this rank's GPU adapter, when the machine's ranks share `count` adapters round-robin.
    pub fn turn_among(&self, count: usize) -> usize {
        self.neighbours.partition_point(|&rank| rank < self.rank) % count
    }
}

#[cfg(target_os = "linux")]
fn first_allowed_core() -> i32 {
    use rustix::thread::{CpuSet, sched_getaffinity};
    let first = sched_getaffinity(None).ok().and_then(|set| (0..CpuSet::MAX_CPU).find(|&core| set.is_set(core)));
    first.unwrap_or(0) as i32
}

#[cfg(not(target_os = "linux"))]
fn first_allowed_core() -> i32 {
    0
}

#[cfg(test)]
mod tests {
    use super::Place;

    #[test]
    fn the_ranks_of_a_machine_take_its_adapters_in_turn() {
        let neighbours = vec![1, 3, 5];
        let place = |rank| Place {
            rank,
            ranks: 6,
            machines: 2,
            deputy: 1,
            host: String::new(),
            neighbours: neighbours.clone(),
            cores: 1,
        };
        assert_eq!([1, 3, 5].map(|rank| place(rank).turn_among(4)), [0, 1, 2]);
        assert_eq!([1, 3, 5].map(|rank| place(rank).turn_among(2)), [0, 1, 0]);
    }
}
