//! The program must report a GPU that fails, and continue from its checkpoint.

use gigalife_testing::*;

use crate::program::Program;

pub fn all() -> Vec<Trial> {
    trials![
        a_checkpointed_run_continues[Need::Gpu],
        waiting_for_a_repeat_survives_a_fault[Need::Gpu],
        a_universe_that_cannot_fit_is_refused[Need::Gpu],
    ]
}

fn a_checkpointed_run_continues() {
    // A tube runs on the same engine as the plane, and is far quicker on a software adapter.
    ["--size 128", "--rule B3/S23:T128,0 --soup-size 128"].into_iter().for_each(assert_continues);
}

fn assert_continues(universe: &str) {
    let sandbox = Sandbox::new();
    // The injected fault happens only when work is submitted after its generation. So the run is too long for the
    // engine to submit all at once.
    let run = format!("run {universe} --engine gpu -g 1000 --every 1 --json");
    let sound = sandbox.run(&format!("{run} --log sound.csv"));
    for fault in ["lose:50", "drop:50"] {
        let faulty = |more: &str| {
            Outcome::from(sandbox.command(&format!("{run} {more}")).env("GIGALIFE_INJECT", fault).output().unwrap())
        };
        faulty("-o out.rle").refused(3, "GPU");
        assert!(!sandbox.path("out.rle").exists());
        let continued = faulty("--log a.csv --checkpoint state");
        continued.refused(0, "continuing from the checkpoint");
        assert_eq!(
            (&continued.json()["digest"], continued.out.lines().count(), sandbox.read("a.csv")),
            (&sound.json()["digest"], 1001, sandbox.read("sound.csv"))
        );
    }
}

/// The GPU fails during the run, or in the extra steps past `-g` that decide whether the universe had repeated by then.
fn waiting_for_a_repeat_survives_a_fault() {
    for (fault, cap, period) in [("lose:50", 9000, Some(1)), ("drop:131", 131, Some(1)), ("lose:130", 130, None)] {
        let sandbox = Sandbox::new();
        let run = format!("run diehard --size 128 --until-stable -g {cap} --checkpoint state --json");
        let outcome = Outcome::from(sandbox.command(&run).env("GIGALIFE_INJECT", fault).output().unwrap());
        outcome.refused(0, "continuing from the checkpoint");
        let found = ["period", "stable_from", "generation"].map(|field| outcome.json()[field].as_u64());
        assert_eq!(found, [period, period.map(|_| 130), Some(cap.min(131))], "{fault}");
    }
}

fn a_universe_that_cannot_fit_is_refused() {
    Sandbox::new().run("run --size 20000000 --engine gpu").refused(2, "needs 9");
}
