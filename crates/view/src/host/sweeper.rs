//! Removes a half-written file if this process is killed while saving it. The file may be many gigabytes, and it is
//! hidden, so the user would not find it.

use std::{
    io::{self, Write},
    os::unix::process::CommandExt,
    path::Path,
    process::{Child, Command, Stdio},
};

/// A shell that waits for a line from this process. If its input ends with no line, this process has died, and the
/// shell removes a folder. Dropping this sends the line.
pub struct Sweeper(Child);

impl Sweeper {
    pub fn watch(folder: &Path) -> io::Result<Self> {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", r#"read -r line || command -p rm -rf -- "$0""#]).arg(folder);
        // `mpirun` kills a rank's whole process group, and waits for whatever holds the rank's output open.
        shell.process_group(0).stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }
}

impl Drop for Sweeper {
    fn drop(&mut self) {
        let _ = self.0.stdin.as_mut().map(|input| input.write_all(b"\n"));
        let _ = self.0.wait();
    }
}

#[cfg(test)]
mod tests {
    use gigalife_testing::with_folders;

    use super::*;

    #[test]
    fn the_folder_is_removed_only_if_the_process_dies() {
        let name = "-a $b *";
        let sandbox = with_folders(&[name, "other"]);
        sandbox.write(&format!("{name}/.draft"), "half");
        drop(Sweeper::watch(&sandbox.path(name)).unwrap());
        assert_eq!(sandbox.names(), [name, "other"]);

        let mut sweeper = Sweeper::watch(&sandbox.path(name)).unwrap();
        // The death of a process closes its pipes.
        sweeper.0.stdin = None;
        drop(sweeper);
        assert_eq!(sandbox.names(), ["other"]);
    }
}
