//! Tests of `gigalife bench --card` and `bench --auto`. None depends on how fast anything runs.

use gigalife_testing::*;
use serde_json::Value;

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        the_cards_table_has_checked_rates_and_busy_shares[Need::Vulkan],
        the_cards_table_gives_no_rate_for_a_wrong_result[Need::Gpu],
        auto_is_timed_beside_the_other_engines,
        a_mode_takes_only_its_own_names,
    ]
}

/// Parses the benchmark's JSON lines, except the first, which describes the hardware.
fn rows(json: &str) -> Vec<Value> {
    json.lines().skip(1).map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn the_cards_table_has_checked_rates_and_busy_shares() {
    let rows = rows(&Sandbox::new().run("bench --card --only size-512,generations --json").ok());
    let kinds = rows.iter().map(|row| (row["workload"].as_str().unwrap(), row["effective"] == true));
    assert!(kinds.eq([("generations", false), ("size-512", false), ("size-512", true)]), "{rows:?}");
    for row in rows {
        assert!(row["correct"] == true && row["checked_generation"].as_u64() >= Some(48), "{row}");
        // `busy` is the share of the run's time for which the GPU worked, so it lies between 0 and 1 on any machine.
        let busy = row["busy"].as_f64().unwrap();
        assert!(busy > 0.0 && busy < 1.01 && row["cell_updates_per_second"].as_f64() > Some(0.0), "{row}");
    }
}

fn the_cards_table_gives_no_rate_for_a_wrong_result() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("bench --card --only size-512 --json");
    let outcome = Outcome::from(command.env("GIGALIFE_INJECT", "flip:48").output().unwrap());
    let row = outcome.json();
    assert!(outcome.code == Some(1) && row["correct"] == false && row["cell_updates_per_second"].is_null(), "{row}");
}

fn auto_is_timed_beside_the_other_engines() {
    let sandbox = Sandbox::new();
    let mut command = sandbox.command("bench --auto --only acorn --json");
    let row = &rows(&Outcome::from(command.env("WGPU_BACKEND", "noop").output().unwrap()).ok())[0];
    assert!(row["correct"] == true && row["seconds"]["auto"].is_f64() && row["seconds"]["gpu"].is_null(), "{row}");
    assert!(row["within_bounds"].is_boolean() && (row["ends_on"] == "sparse" || row["ends_on"] == "hashlife"), "{row}");
}

fn a_mode_takes_only_its_own_names() {
    let sandbox = Sandbox::new();
    sandbox.run("bench --card --only acorn").refused(2, "size-256");
    sandbox.run("bench --only sphere").refused(2, "acorn");
    sandbox.run("bench --card --auto").refused(2, "cannot be used with");
}
