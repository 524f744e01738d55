//! The test harness. A test that needs something the machine lacks, such as a GPU or Golly, is reported as ignored.
//! Under `--include-ignored` it fails instead.

use std::{
    path::Path,
    process::ExitCode,
    time::{Duration, Instant},
};

use libtest_mimic::Arguments;
pub use libtest_mimic::Trial;
use parking_lot::Mutex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Need {
    #[cfg(feature = "engines")]
    Gpu,
    #[cfg(feature = "engines")]
    Gl,
    #[cfg(feature = "engines")]
    Vulkan,
    #[cfg(feature = "engines")]
    Subgroups,
    Golly,
    /// Open MPI must be installed, and the program built with the `mpi` feature.
    Mpi {
        is_built: bool,
    },
    Program(&'static str),
}

impl Need {
    pub fn is_met(self) -> bool {
        let on_path = |name: &str| {
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .any(|folder| folder.join(name).is_file())
        };
        match self {
            #[cfg(feature = "engines")]
            Self::Gpu => crate::has_adapter(false),
            #[cfg(feature = "engines")]
            Self::Gl => crate::has_adapter(true),
            #[cfg(feature = "engines")]
            Self::Vulkan => crate::is_on_vulkan(),
            #[cfg(feature = "engines")]
            Self::Subgroups => crate::subgroup_size().is_some(),
            Self::Golly => on_path("bgolly") && Path::new(crate::golly::COLLECTION).is_dir(),
            Self::Mpi { is_built } => is_built && on_path("mpirun"),
            Self::Program(name) => cfg!(unix) && on_path(name),
        }
    }
}

/// Tests that take longer than this are listed after the run, so that the suite does not grow slow unnoticed.
const SLOW: Duration = Duration::from_secs(2);
static SLOW_TESTS: Mutex<Vec<(Duration, String)>> = Mutex::new(Vec::new());

pub fn trial(name: impl Into<String>, needs: &[Need], test: impl FnOnce() + Send + 'static) -> Trial {
    let unmet = needs.iter().copied().find(|need| !need.is_met());
    let name = name.into();
    let label = name.clone();
    let run = move || match unmet {
        Some(need) => Err(format!("this machine lacks {need:?}").into()),
        None => {
            let started = Instant::now();
            test();
            if started.elapsed() > SLOW {
                SLOW_TESTS.lock().push((started.elapsed(), label));
            }
            Ok(())
        }
    };
    Trial::test(name, run).with_ignored_flag(unmet.is_some())
}

/// Turns a list of test functions into tests for the harness. A name may be followed by what the test needs from the
/// machine, as in `my_test[Need::Gpu]`.
#[macro_export]
macro_rules! trials {
    ($($test:ident $([$($need:expr),*])?),* $(,)?) => {
        vec![$($crate::trial(
            concat!(module_path!(), "::", stringify!($test)).trim_start_matches("suite::"),
            &[$($($need),*)?],
            $test as fn(),
        )),*]
    };
}

/// Runs the tests that the command line selects, and then lists the slow ones.
pub fn run(modules: impl IntoIterator<Item = Vec<Trial>>) -> ExitCode {
    let mut arguments = Arguments::from_args();
    // Many tests spend time waiting for another process or for the shared GPU, so a spare thread keeps the cores busy.
    arguments.test_threads.get_or_insert(std::thread::available_parallelism().map_or(1, usize::from) + 1);
    let conclusion = libtest_mimic::run(&arguments, modules.into_iter().flatten().collect());
    let mut slow = SLOW_TESTS.lock();
    slow.sort();
    slow.iter().rev().for_each(|(time, name)| eprintln!("slow: {:5.1} s  {name}", time.as_secs_f64()));
    conclusion.exit_code()
}
