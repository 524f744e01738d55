//! `gigalife shader`

use clap::Args;

use super::{Ending, console, universe::Laws};
use crate::{
    Error, Result,
    engine::gpu::{Kernel, Shape, bands::base_source},
};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    laws: Laws,
    /// The GPU's subgroup size: 4, 8, 16, 32, 64 or 128, or 0 for none
    #[arg(long, value_name = "N", default_value_t = 32)]
    subgroup_size: u32,
    /// Which of the tile shapes that tuning tries, counting from the default
    #[arg(long, value_name = "N", default_value_t = 0)]
    shape: usize,
    /// The kernel that steps every cell, settled or not
    #[arg(long)]
    no_skip: bool,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    if ![0, 4, 8, 16, 32, 64, 128].contains(&arguments.subgroup_size) {
        return Err(Error::invalid("a subgroup size is a power of two from 4 to 128, or 0 for none"));
    }
    let shapes = Shape::for_hardware(Some(arguments.subgroup_size));
    let shape = shapes
        .get(arguments.shape)
        .ok_or_else(|| Error::invalid(format!("the shapes are numbered from 0 to {}", shapes.len() - 1)))?;
    let (rule, topology) = (arguments.laws.rule()?.unwrap_or_default(), arguments.laws.soup_topology()?);
    if topology.grid().is_none() {
        return Err(Error::invalid("the GPU steps only bounded grids"));
    }
    let kernel = Kernel::new(&rule, &topology, *shape, !arguments.no_skip)?;
    let source = kernel.step_source(base_source(false));
    console::print(format_args!("// {rule}{topology}: {}\n{}", kernel.shape, source.trim_end())).map(|()| Ending::Done)
}
