//! The `gigalife` program.

fn main() -> std::process::ExitCode {
    gigalife::__program()
}
