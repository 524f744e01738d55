//! `gigalife shader` prints the WGSL of the step kernel.

use clap::{
    Args,
    builder::{PossibleValuesParser, TypedValueParser},
};
use gigalife_core::{Error, Result};
use gigalife_gpu::engine::{Card, Kernel, Vendor, bands::base_source};
use serde_json::json;

use super::{Ending, console, universe::RuleAndGrid};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    rule_and_grid: RuleAndGrid,
    /// The kernel for this maker's cards
    #[arg(long, ignore_case = true, value_parser = PossibleValuesParser::new(Vendor::ALL.map(Vendor::name)).try_map(|name| Vendor::of(0, &name).ok_or("unknown")))]
    vendor: Option<Vendor>,
    /// The GPU's subgroup size: 4, 8, 16, 32, 64 or 128, or 0 for none [default: the maker's usual one, or 32]
    #[arg(long, value_name = "N")]
    subgroup_size: Option<u32>,
    /// Which of the shapes that tuning tries, counting from the default
    #[arg(long, value_name = "N", default_value_t = 0)]
    shape: usize,
    /// The kernel that steps every cell, settled or not
    #[arg(long)]
    no_skip: bool,
    /// Print a JSON object: the source, and a workgroup's lanes, kept cells and generations in one pass
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let subgroup_size = arguments.subgroup_size.unwrap_or(arguments.vendor.map_or(32, Vendor::usual_subgroup_size));
    if ![0, 4, 8, 16, 32, 64, 128].contains(&subgroup_size) {
        return Err(Error::invalid("a subgroup size is a power of two from 4 to 128, or 0 for none"));
    }
    let configs = Card { vendor: arguments.vendor, subgroup_size: Some(subgroup_size), ..Card::default() }.candidates();
    let config = configs
        .get(arguments.shape)
        .ok_or_else(|| Error::invalid(format!("the shapes are numbered from 0 to {}", configs.len() - 1)))?;
    let rule = arguments.rule_and_grid.rule()?.unwrap_or_default();
    let topology = arguments.rule_and_grid.soup_topology()?;
    if topology.grid().is_none() {
        return Err(Error::invalid("a kernel is written for a grid, so give a size; the plane runs that of a torus"));
    }
    let kernel = Kernel::new(&rule, &topology, *config, !arguments.no_skip)?;
    let kernel = if arguments.shape == 0 { kernel.holding_grid_if_small() } else { kernel };
    let config = kernel.config;
    let source =
        format!("// {rule}{topology}: {config}\n{}", kernel.step_source(base_source(false, kernel.planes)).trim_end());
    if arguments.json {
        let kept_cells = config.tile_width() * config.tile_height();
        console::print(
            json!({ "source": source, "lanes": config.lanes, "kept_cells": kept_cells, "generations": config.depth }),
        )?;
    } else {
        console::print(source)?;
    }
    Ok(Ending::Done)
}
