//! Keeps Ctrl-C from reaching COMMAND, since `mpirun` would answer it by killing ranks that are saving the universe.
//!
//! COMMAND gets a process group of its own. Only a terminal's foreground group may read from it, so that group is put
//! in the foreground until gigalife has answered, and `ssh` can ask for a password.

use std::{fs::File, os::fd::AsRawFd, process::Child};

/// The terminal, while it is lent to COMMAND. Dropping this takes it back.
pub struct Foreground(File);

impl Foreground {
    /// Lends the terminal to a child that leads its own group, if this process has a terminal and is in its foreground.
    pub fn lend_to(child: &Child) -> Option<Self> {
        let (terminal, group) = (File::open("/dev/tty").ok()?, child.id() as libc::pid_t);
        // SAFETY: these calls take only numbers, and the descriptor stays open.
        unsafe {
            if libc::tcgetpgrp(terminal.as_raw_fd()) != libc::getpgrp() {
                return None;
            }
            libc::tcsetpgrp(terminal.as_raw_fd(), group);
            // The child has been stopped if it reached for the terminal before it had it.
            libc::killpg(group, libc::SIGCONT);
        }
        Some(Self(terminal))
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        // SAFETY: these calls take only numbers, and the descriptor stays open. SIGTTOU, which would stop a process that
        // takes the terminal from the background, gets its earlier action back.
        unsafe {
            let earlier = libc::signal(libc::SIGTTOU, libc::SIG_IGN);
            libc::tcsetpgrp(self.0.as_raw_fd(), libc::getpgrp());
            libc::signal(libc::SIGTTOU, earlier);
        }
    }
}
