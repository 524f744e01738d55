//! `gigalife bench --kernels` checks and times every configuration of the step kernel that tuning could choose.

use std::{sync::Arc, time::Instant};

use gigalife_core::{Result, numbers::metric};
use gigalife_gpu::{
    Gpu, Queue, block_on,
    engine::{KernelConfig, probe},
};
use gigalife_sim::universe::{trial::Trial, tuning::SIDES};
use serde_json::json;

use crate::cli::{Ending, console};

/// A software adapter is timed on one small grid only, since the larger grids would take it minutes.
const SOFTWARE_SIDES: [u32; 1] = [2048];

struct Row {
    /// The kernel's configuration as it really ran, which may differ from the one requested.
    config: KernelConfig,
    is_exact: bool,
    /// The time taken to compile and check the kernel.
    seconds: f64,
    /// The cell updates a second on each size of grid.
    rates: Vec<f64>,
}

pub fn compare(gpu: &Arc<Gpu>, repeat: u32, as_json: bool) -> Result<Ending> {
    let queue = Queue::new(Arc::clone(gpu))?;
    let card = block_on(probe(&queue))?;
    let sides: &[u32] = if card.is_software { &SOFTWARE_SIDES } else { &SIDES };
    let mut configs = card.candidates();
    configs.extend(card.is_software.then(|| card.for_software()));
    if !as_json {
        let size = card.subgroup_size.map_or("no subgroups".into(), |size| format!("subgroups of {size}"));
        let heads: String = sides.iter().map(|side| format!("{:>9}", format!("{side}²"))).collect();
        console::print(format_args!(
            "Life with no skipping, on tori of these sides. Kernels get {size}.\n\n #{heads}  check  set-up  kernel"
        ))?;
    }
    let mut ending = Ending::Done;
    for (index, config) in configs.into_iter().enumerate().take_while(|_| !console::pipe_is_closed()) {
        let row = measure(Trial { gpu, config }, sides, repeat);
        gpu.check()?;
        match row {
            Ok(row) => {
                if !row.is_exact {
                    ending = Ending::Different;
                }
                console::print(if as_json { row.as_json(index, sides) } else { row.as_text(index, sides) })?;
            }
            Err(error) if as_json => {
                console::print(json!({ "shape": index, "kernel": config.to_string(), "error": error.to_string() }))?
            }
            Err(error) => console::print(format_args!("{index:>2}  {config}: {error}"))?,
        }
    }
    Ok(ending)
}

fn measure(trial: Trial, sides: &[u32], repeat: u32) -> Result<Row> {
    let started = Instant::now();
    // Both variants of the kernel are checked: real runs use the one that skips settled cells, and this benchmark times
    // the one that steps every cell.
    let (skips_exactly, _) = block_on(trial.check(true))?;
    let (steps_exactly, config) = block_on(trial.check(false))?;
    let mut row = Row {
        config,
        is_exact: skips_exactly && steps_exactly,
        seconds: started.elapsed().as_secs_f64(),
        rates: Vec::new(),
    };
    if row.is_exact {
        for &side in sides {
            let mut best = 0.0f64;
            for _ in 0..repeat {
                best = best.max(block_on(trial.rate(side))?.0);
            }
            row.rates.push(best);
        }
    }
    Ok(row)
}

impl Row {
    fn as_text(&self, index: usize, sides: &[u32]) -> String {
        let rate = |column: usize| format!("{:>9}", self.rates.get(column).map_or("-".into(), |&rate| metric(rate)));
        let rates: String = (0..sides.len()).map(rate).collect();
        let check = if self.is_exact { "ok" } else { "WRONG" };
        format!("{index:>2}{rates}  {check:<5} {:>5.1} s  {}", self.seconds, self.config)
    }

    fn as_json(&self, index: usize, sides: &[u32]) -> String {
        let rates = sides.iter().zip(&self.rates).map(|(side, &rate)| (side.to_string(), rate.into()));
        json!({
            "shape": index,
            "kernel": self.config.to_string(),
            "correct": self.is_exact,
            "setup_seconds": self.seconds,
            "cell_updates_per_second": rates.collect::<serde_json::Map<_, _>>(),
        })
        .to_string()
    }
}
