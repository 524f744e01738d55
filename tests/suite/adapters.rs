//! The choice of a GPU adapter.

use gigalife_testing::*;
use serde_json::Value;

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![an_adapter_is_chosen_by_its_number[Need::Gpu], a_variable_that_limits_the_cards_is_named]
}

fn an_adapter_is_chosen_by_its_number() {
    let sandbox = Sandbox::new();
    let (table, json) = (sandbox.run("adapters").ok(), sandbox.run("adapters --json").ok());
    let listed: Vec<Value> = json.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    for (number, adapter) in listed.iter().enumerate() {
        let name = adapter["name"].as_str().unwrap();
        assert!(adapter["number"] == number && table.contains(&format!("{number}: {name}")), "{table}");
        let report = sandbox.run(&format!("run --size 9 -g 0 --engine gpu --adapter {number} --json")).json();
        assert_eq!(report["adapter"], name);
    }
    let past = listed.len();
    let outcome = sandbox.run(&format!("run --size 9 --engine gpu --adapter {past}"));
    outcome.refused(2, &format!("no adapter has the number {past}; there are 0: "));

    let start =
        |number| gigalife::Simulation::builder().torus(9, 9).engine(gigalife::Engine::Gpu).adapter_number(number);
    assert_eq!(start(past - 1).build().unwrap().adapter().unwrap(), listed[past - 1]["name"]);
    // A large number must be refused. It must not be matched against the adapters' names, which may hold text such as
    // "256 bits".
    assert!(start(256).build().unwrap_err().to_string().contains("below 100"));
}

fn a_variable_that_limits_the_cards_is_named() {
    let sandbox = Sandbox::new();
    for (arguments, code) in [("adapters", 0), ("run --size 9 --engine gpu", 3)] {
        let mut command = sandbox.command(arguments);
        let outcome =
            Outcome::from(command.env("CUDA_VISIBLE_DEVICES", "").env("WGPU_BACKEND", "noop").output().unwrap());
        outcome.refused(code, "cards are limited by CUDA_VISIBLE_DEVICES=''");
    }
}
