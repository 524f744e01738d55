//! An `sshd` of a test's own, on loopback, with keys and settings that last as long as the test.

use std::{
    io::{BufRead, BufReader},
    net::TcpListener,
};

use gigalife_testing::*;

use crate::desktop::Stopped;

/// `sshd` refuses to start unless it is run by its absolute path.
const PROGRAM: &str = "/usr/sbin/sshd";

pub const SSHD: Need = Need::Program(PROGRAM);

pub const SSH: Need = Need::Program("ssh");

pub struct Sshd {
    _server: Stopped,
    port: u16,
    keys: Sandbox,
    /// The working directory and the home folder of the remote side.
    pub home: Sandbox,
}

impl Sshd {
    pub fn start() -> Self {
        let (keys, home) = (Sandbox::new(), Sandbox::new());
        for name in ["host", "user"] {
            Outcome::from(keys.program("ssh-keygen", "-q -t ed25519 -f").args([name, "-N", ""]).output().unwrap()).ok();
        }
        keys.write("known", format!("sandbox {}", keys.read("host.pub")));
        let [folder, home_folder] = [&keys, &home].map(|sandbox| sandbox.path("").display().to_string());
        let settings = format!(
            "ListenAddress 127.0.0.1\nHostKey {folder}host\nAuthorizedKeysFile {folder}user.pub\nPidFile none\n\
             AuthenticationMethods publickey\nUsePAM no\nStrictModes no\nDisableForwarding yes\nPermitUserRC no\n\
             SetEnv HOME={home_folder}\n"
        );
        keys.write("settings", settings);
        // Under root, `sshd` needs this empty folder, which only its system service would otherwise make.
        let _ = std::fs::create_dir("/run/sshd");
        let mut said = String::new();
        // Try several times, since another program may take the port between our finding it free and `sshd` binding it.
        for _ in 0..5 {
            let port = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().port();
            let mut command = keys.program(PROGRAM, &format!("-D -e -f {folder}settings -p {port}"));
            let mut server = Stopped(command.spawn().unwrap());
            let lines = BufReader::new(server.0.stderr.as_mut().unwrap()).lines().map(Result::unwrap);
            if lines.inspect(|line| said += line).any(|line| line.starts_with("Server listening")) {
                return Self { _server: server, port, keys, home };
            }
        }
        panic!("sshd does not start: {said}");
    }

    /// Returns a command that logs in, greets as a login script might, and starts gigalife. The remote side leaves its
    /// process id in the file `pid`.
    pub fn command(&self) -> String {
        let (keys, port) = (self.keys.path("").display().to_string(), self.port);
        let program = shlex::try_quote(env!("CARGO_BIN_EXE_gigalife")).unwrap();
        let script = format!("printf 'Welcome!\\nNo mail.'; cd; echo $$ > pid; exec {program}");
        format!(
            "ssh -F none -p {port} -i {keys}user -o IdentitiesOnly=yes -o IdentityAgent=none -o BatchMode=yes \
             -o HostKeyAlias=sandbox -o UserKnownHostsFile={keys}known 127.0.0.1 {}",
            shlex::try_quote(&script).unwrap()
        )
    }
}
