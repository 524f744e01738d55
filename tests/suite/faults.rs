//! A GPU that fails gives an error, never a panic or wrong cells.

use gigalife::{Engine, ErrorKind, Simulation};
use libtest_mimic::Trial;

use crate::{
    Need, internals,
    internals::{Fault, Loss, Tweaks},
    support::*,
    trials,
};

pub fn all() -> Vec<Trial> {
    trials![
        faults_are_errors[Need::Gpu],
        any_submission_that_is_lost_in_silence_is_an_error[Need::Gpu],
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

/// Each operation runs once to leave a valid result in the readback buffers. It is then repeated with each of its
/// submissions dropped in turn, and the stale result must not pass for a new one.
fn any_submission_that_is_lost_in_silence_is_an_error() {
    type Operation = fn(&mut Simulation) -> gigalife::Result<()>;
    let (both, copies) = (&[Loss::Everything, Loss::Work][..], &[Loss::Everything][..]);
    let operations: [(&str, &[Loss], Operation); 6] = [
        ("step", both, |simulation| simulation.advance(1)),
        ("census", both, |simulation| simulation.census().map(drop)),
        ("picture", both, |simulation| internals::counts(simulation, 2, rect(0, 0, 9, 9)).map(drop)),
        ("fill", both, |simulation| internals::fill(simulation, 0.3, 2)),
        ("download", copies, |simulation| simulation.to_pattern().map(drop)),
        ("upload", copies, |simulation| simulation.set_alive((3, 4), true)),
    ];
    for (name, losses, operation) in operations {
        for &loss in losses {
            for lost in 0.. {
                let builder = Simulation::builder().torus(128, 128).soup(0.5, 1).engine(Engine::Gpu);
                let tweaks = Tweaks { has_own_device: true, ..Tweaks::default() };
                let mut simulation = internals::tweaked(builder, tweaks).build().unwrap();
                operation(&mut simulation).unwrap();
                let before = internals::stats(&simulation).submissions;
                internals::lose_submission(&simulation, loss, lost);
                let Err(error) = operation(&mut simulation) else {
                    assert!(
                        lost > 0 && internals::stats(&simulation).submissions - before == u64::from(lost),
                        "{name} {loss:?}"
                    );
                    break;
                };
                assert!(error.kind() == ErrorKind::Device && error.to_string().contains("dropped"), "{name}: {error}");
            }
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

/// The GPU fails during the run, or in the extra steps past the cap that decide whether the cycle closed.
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
