//! The tests of rules and pattern files.

mod dialects;
mod general_rules;
mod numpy;
mod pattern;
mod pictures;
mod refusals;
mod rule_lookup;
mod rules;
mod saved_files;
mod state_files;

fn main() -> std::process::ExitCode {
    gigalife_testing::run([
        dialects::all(),
        general_rules::all(),
        numpy::all(),
        pictures::all(),
        refusals::all(),
        rule_lookup::all(),
        rules::all(),
        saved_files::all(),
        state_files::all(),
    ])
}
