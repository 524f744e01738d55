//! Keeps Ctrl-C from reaching the command that `--remote` starts. If that is `mpirun`, it would kill its ranks while
//! they save the universe.
//!
//! So the command gets a process group of its own. But only a terminal's foreground group may read from it, and `ssh`
//! may need to ask for a password. So the command's group is in the foreground until the remote gigalife has answered.

use std::{fs::File, os::fd::AsRawFd, process::Child};

/// The terminal, while the command that `--remote` started is in its foreground. Dropping this puts our own process
/// group back in the foreground.
pub struct Foreground(File);

impl Foreground {
    /// Puts the child's process group in the terminal's foreground. The child must lead its own group. Returns `None`
    /// if this process has no terminal, or is not in the foreground itself.
    pub fn lend_to(child: &Child) -> Option<Self> {
        let (terminal, group) = (File::open("/dev/tty").ok()?, child.id() as libc::pid_t);
        // SAFETY: these calls take only numbers, and the descriptor stays open.
        unsafe {
            if libc::tcgetpgrp(terminal.as_raw_fd()) != libc::getpgrp() {
                return None;
            }
            libc::tcsetpgrp(terminal.as_raw_fd(), group);
            // If the child tried to read the terminal before it was in the foreground, the kernel stopped it, so resume
            // it.
            libc::killpg(group, libc::SIGCONT);
        }
        Some(Self(terminal))
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        // SAFETY: these calls take only numbers, and the descriptor stays open. SIGTTOU is ignored only for the moment,
        // since it would stop a background process that takes the terminal.
        unsafe {
            let earlier = libc::signal(libc::SIGTTOU, libc::SIG_IGN);
            libc::tcsetpgrp(self.0.as_raw_fd(), libc::getpgrp());
            libc::signal(libc::SIGTTOU, earlier);
        }
    }
}
