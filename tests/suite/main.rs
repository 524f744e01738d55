//! The test suite. A test that needs something the machine lacks is ignored, and fails under `--include-ignored`.

mod arrays;
mod census;
mod cli;
mod colours;
mod composing;
mod contracts;
mod engines;
mod exact_editing;
mod faults;
mod findings;
mod formats;
mod general_rules;
mod golly;
mod golly_rules;
mod gpu_states;
mod hashlife;
mod identify;
mod internals;
mod kernels;
mod long_runs;
mod losses;
mod measures;
mod mpi;
mod one_rule;
mod panel;
mod pictures;
mod plane;
mod published;
mod random_rules;
mod reuse;
mod rig;
mod rule_lookup;
mod rules;
mod screen;
mod search;
mod state_files;
mod states;
mod support;
mod terminal;
mod trees;
mod verify;
mod video;
mod viewer;
mod watching;

use libtest_mimic::{Arguments, Trial};

#[derive(Clone, Copy, Debug, PartialEq)]
enum Need {
    Gpu,
    Gl,
    Vulkan,
    Subgroups,
    Golly,
    /// The `mpi` cargo feature must be on, and Open MPI installed.
    Mpi,
    Program(&'static str),
}

impl Need {
    fn is_met(self) -> bool {
        let on_path = |name: &str| {
            std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default())
                .any(|folder| folder.join(name).is_file())
        };
        match self {
            Self::Gpu => crate::internals::has_adapter(false),
            Self::Gl => crate::internals::has_adapter(true),
            Self::Vulkan => crate::internals::is_on_vulkan(),
            Self::Subgroups => crate::internals::subgroup_size().is_some(),
            Self::Golly => on_path("bgolly") && std::path::Path::new(golly::COLLECTION).is_dir(),
            Self::Mpi => cfg!(feature = "mpi") && on_path("mpirun"),
            Self::Program(name) => cfg!(unix) && on_path(name),
        }
    }
}

fn trial(name: impl Into<String>, needs: &[Need], test: impl FnOnce() + Send + 'static) -> Trial {
    let unmet = needs.iter().copied().find(|need| !need.is_met());
    let run = move || match unmet {
        Some(need) => Err(format!("this machine lacks {need:?}").into()),
        None => {
            test();
            Ok(())
        }
    };
    Trial::test(name, run).with_ignored_flag(unmet.is_some())
}

/// Lists a module's tests, each with what it needs.
#[macro_export]
macro_rules! trials {
    ($($test:ident $([$($need:expr),*])?),* $(,)?) => {
        vec![$($crate::trial(
            concat!(module_path!(), "::", stringify!($test)).trim_start_matches("suite::"),
            &[$($($need),*)?],
            $test,
        )),*]
    };
}

fn main() -> std::process::ExitCode {
    let modules = [
        arrays::all(),
        census::all(),
        cli::all(),
        colours::all(),
        composing::all(),
        contracts::all(),
        engines::all(),
        exact_editing::all(),
        faults::all(),
        findings::all(),
        formats::all(),
        general_rules::all(),
        golly::all(),
        golly_rules::all(),
        gpu_states::all(),
        hashlife::all(),
        identify::all(),
        kernels::all(),
        long_runs::all(),
        losses::all(),
        measures::all(),
        mpi::all(),
        one_rule::all(),
        panel::all(),
        pictures::all(),
        plane::all(),
        published::all(),
        reuse::all(),
        rule_lookup::all(),
        rules::all(),
        screen::all(),
        search::all(),
        state_files::all(),
        states::all(),
        terminal::all(),
        trees::all(),
        verify::all(),
        video::all(),
        viewer::all(),
        watching::all(),
    ];
    libtest_mimic::run(&Arguments::from_args(), modules.into_iter().flatten().collect()).exit_code()
}
