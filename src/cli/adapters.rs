//! `gigalife adapters` lists the GPU adapters and their limits.

use clap::Args;
use gigalife_core::{Result, memory};
use gigalife_gpu::{Adapter, block_on, limits_on_cards};
use serde_json::json;

use super::{Ending, console};

#[derive(Args)]
pub struct Arguments {
    /// Print a JSON object for each adapter
    #[arg(long)]
    json: bool,
}

pub fn execute(arguments: &Arguments) -> Result<Ending> {
    let adapters = block_on(Adapter::all());
    if let Err(reason) = Adapter::choose(adapters.clone(), None) {
        console::remark("note", reason);
    } else if let Some(limits) = limits_on_cards() {
        console::note(&limits);
    }
    for adapter in &adapters {
        let (limits, subgroups) = (adapter.handle.limits(), adapter.subgroup_sizes());
        if arguments.json {
            console::print(json!({
                "name": adapter.name(),
                "driver": adapter.driver(),
                "software": adapter.is_software(),
                "subgroup_sizes": subgroups,
                "memory_bytes": adapter.memory().filter(|_| !adapter.uses_host_memory()),
                "texture_side": limits.max_texture_dimension_2d,
                "buffer_bytes": limits.max_storage_buffer_binding_size,
                "number": adapter.number,
                "pci_address": adapter.address(),
            }))?;
            continue;
        }
        let kind = if adapter.is_software() { "software".into() } else { format!("{:?}", adapter.info.device_type) };
        let address = adapter.address().map_or(String::new(), |address| format!(", at PCI {address}"));
        let memory = match adapter.memory() {
            _ if adapter.uses_host_memory() => "the host's".into(),
            Some(bytes) => memory::describe(bytes.into()),
            None => "unknown".into(),
        };
        console::print(format_args!(
            "{}: {}{}\n  type       {kind}{address}\n  driver     {}\n  memory     {memory}\n  subgroups  {}\n  textures   {} texels a side\n  buffers    {}",
            adapter.number,
            adapter.name(),
            if adapter.number == 0 { " (default)" } else { "" },
            adapter.driver(),
            subgroups.map_or("none".into(), |(least, greatest)| format!("{least} to {greatest} lanes")),
            limits.max_texture_dimension_2d,
            memory::describe(limits.max_storage_buffer_binding_size.into()),
        ))?;
    }
    Ok(Ending::Done)
}
