//! Keeps the programs that we start from outliving us.
//!
//! A process that is killed runs no clean-up, and a signal that is meant for it alone reaches none
//! of its children. So they join the process group of a shell that waits on a pipe from us. However
//! we end, the system closes that pipe, and the shell ends its group and removes their folder.

use std::path::Path;
use std::process::{Child, Command, Stdio};

const SCRIPT: &str =
    r#"trap '' TERM; read -r _; kill -s TERM 0; [ -z "$1" ] || command -p rm -rf -- "$1""#;

/// Holds programs until it is dropped. Where there is no POSIX shell, it does nothing.
pub struct ChildGuard {
    shell: Option<Child>,
}

impl ChildGuard {
    /// `scratch` is a temporary folder, which is removed if this process ends before the guard does.
    pub fn new(scratch: Option<&Path>) -> Self {
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", SCRIPT, "sh"]).args(scratch);
        shell.stdin(Stdio::piped());
        shell.stdout(Stdio::null()).stderr(Stdio::null());
        let shell = join_group(&mut shell, 0).and_then(|shell| shell.spawn().ok());
        Self { shell }
    }

    /// Makes `command`, and all that it starts, end with this process. It must not read the terminal.
    pub fn hold<'a>(&self, command: &'a mut Command) -> &'a mut Command {
        if let Some(shell) = &self.shell {
            join_group(command, shell.id());
        }
        command
    }
}

impl Drop for ChildGuard {
    fn drop(&mut self) {
        // Before its pipe closes, so that it does nothing.
        if let Some(shell) = &mut self.shell {
            let _ = shell.kill().and_then(|()| shell.wait());
        }
    }
}

/// Group 0 is a new one.
#[cfg(unix)]
fn join_group(command: &mut Command, group: u32) -> Option<&mut Command> {
    use std::os::unix::process::CommandExt;
    Some(command.process_group(group.cast_signed()))
}

#[cfg(not(unix))]
fn join_group(_: &mut Command, _: u32) -> Option<&mut Command> {
    None
}
