//! A GPU that fails gives an error, never a panic or wrong cells.

use gigalife::{
    Engine, ErrorKind, Simulation,
    internals::{self, Fault, Tweaks},
};
use libtest_mimic::Trial;

use crate::{Need, support::*, trials};

pub fn all() -> Vec<Trial> {
    trials![
        faults_are_errors[Need::Gpu],
        a_checkpointed_run_continues[Need::Gpu],
        waiting_for_a_repeat_survives_a_fault[Need::Gpu],
        a_universe_that_cannot_fit_is_refused[Need::Gpu]
    ]
}

fn faults_are_errors() {
    for (fault, cause) in [(Fault::LostDevice, "lost"), (Fault::DroppedPass, "dropped")] {
        for skips in [true, false] {
            let builder = Simulation::builder().torus(128, 128).soup(0.5, 1).engine(Engine::Gpu).skip_settled(skips);
            let mut simulation =
                internals::tweaked(builder, Tweaks { fault: Some((fault, 10)), ..Tweaks::default() }).build().unwrap();
            simulation.advance(10).unwrap();
            let error = simulation.advance(10).unwrap_err();
            assert!(error.kind() == ErrorKind::Device && error.to_string().contains(cause), "{error}");
            assert_eq!(simulation.generation(), 10);
            assert!(
                simulation.census().is_err()
                    && simulation.to_pattern().is_err()
                    && simulation.set_alive((0, 0), true).is_err()
                    && simulation.advance(1).is_err()
            );
        }
    }
}

fn a_checkpointed_run_continues() {
    let sandbox = Sandbox::new();
    let run = "run --size 128 --engine gpu -g 100 --every 10 --json";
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
            (&sound.json()["digest"], 11, sandbox.read("sound.csv"))
        );
    }
}

/// The faults strike on the way, and in the steps past the cap that decide whether the cycle closed.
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
