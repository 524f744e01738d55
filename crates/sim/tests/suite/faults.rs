//! A GPU that fails gives an error, never a panic or wrong cells.

use gigalife_gpu::{Loss, engine::Fault};
use gigalife_sim::{Engine, ErrorKind, Simulation};
use gigalife_testing::*;

pub fn all() -> Vec<Trial> {
    trials![faults_are_errors[Need::Gpu], any_submission_that_is_lost_in_silence_is_an_error[Need::Gpu],]
}

fn faults_are_errors() {
    for (fault, cause) in [(Fault::LostDevice, "lost"), (Fault::DroppedPass, "dropped")] {
        for skips in [true, false] {
            let builder = Simulation::builder().torus(128, 128).soup(0.5, 1).engine(Engine::Gpu).skip_settled(skips);
            let mut simulation =
                with_tweaks(builder, Tweaks { fault: Some((fault, 10)), ..Tweaks::default() }).build().unwrap();
            simulation.advance(10).unwrap();
            let error = simulation.advance(10).unwrap_err();
            assert!(error.kind() == ErrorKind::Device && error.to_string().contains(cause), "{error}");
            assert_eq!(simulation.generation(), 10);
            assert!(
                simulation.summary().is_err()
                    && simulation.to_pattern().is_err()
                    && simulation.set_alive((0, 0), true).is_err()
                    && simulation.advance(1).is_err()
            );
        }
    }
}

/// Some drivers drop submitted work without an error. Each operation first runs normally, which leaves a valid result
/// in the readback buffers. It then runs with each of its submissions dropped in turn, and must fail rather than return
/// that old result.
fn any_submission_that_is_lost_in_silence_is_an_error() {
    type Operation = fn(&mut Simulation) -> gigalife_sim::Result<()>;
    let (both, copies) = (&[Loss::Everything, Loss::Work][..], &[Loss::Everything][..]);
    let operations: [(&str, &[Loss], Operation); 6] = [
        ("step", both, |simulation| simulation.advance(1)),
        ("summary", both, |simulation| simulation.summary().map(drop)),
        ("picture", both, |simulation| block_counts(simulation, 2, rect(0, 0, 9, 9)).map(drop)),
        ("fill", both, |simulation| fill_with_soup(simulation, 0.3, 2)),
        ("download", copies, |simulation| simulation.to_pattern().map(drop)),
        ("upload", copies, |simulation| simulation.set_alive((3, 4), true)),
    ];
    for (name, losses, operation) in operations {
        for &loss in losses {
            for lost in 0.. {
                let builder = Simulation::builder().torus(128, 128).soup(0.5, 1).engine(Engine::Gpu);
                let tweaks = Tweaks { has_own_device: true, ..Tweaks::default() };
                let mut simulation = with_tweaks(builder, tweaks).build().unwrap();
                operation(&mut simulation).unwrap();
                let before = simulation.stats().submissions;
                lose_submission(&simulation, loss, lost);
                let Err(error) = operation(&mut simulation) else {
                    assert!(lost > 0 && simulation.stats().submissions - before == u64::from(lost), "{name} {loss:?}");
                    break;
                };
                assert!(error.kind() == ErrorKind::Device && error.to_string().contains("dropped"), "{name}: {error}");
            }
        }
    }
}
