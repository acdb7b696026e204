//! Keeps the programs that we start from outliving us.
//!
//! A process that is killed runs no clean-up, and a signal that is meant for it alone reaches none
//! of its children. So the guard rests on a handle that the system closes however we end.

use std::io;
use std::path::Path;
use std::process::{Child, Command};

/// Holds programs until it is dropped. Where the system offers no way to, they simply run.
pub struct ChildGuard(Option<system::Group>);

impl ChildGuard {
    /// `scratch` is a temporary folder. On Unix it is removed if this process ends before the guard does.
    pub fn new(scratch: Option<&Path>) -> Self {
        Self(system::Group::new(scratch))
    }

    /// Starts a program that ends with this process, as does all that it starts. It must not read the terminal.
    pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        match &self.0 {
            Some(group) => group.spawn(command),
            None => command.spawn(),
        }
    }
}

/// The programs join the process group of a shell, which ends them when its pipe from us closes.
#[cfg(unix)]
mod system {
    use std::os::unix::process::CommandExt;
    use std::process::Stdio;

    use super::{Child, Command, Path, io};

    const SCRIPT: &str =
        r#"trap '' TERM; read -r _; kill -s TERM 0; [ -z "$1" ] || command -p rm -rf -- "$1""#;

    pub struct Group(Child);

    impl Group {
        pub fn new(scratch: Option<&Path>) -> Option<Self> {
            let mut shell = Command::new("/bin/sh");
            shell.args(["-c", SCRIPT, "sh"]).args(scratch);
            shell.stdin(Stdio::piped());
            shell.stdout(Stdio::null()).stderr(Stdio::null());
            shell.process_group(0).spawn().ok().map(Self)
        }

        pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
            command.process_group(self.0.id().cast_signed()).spawn()
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // The shell is killed before its pipe closes, so that it does nothing.
            let _ = self.0.kill().and_then(|()| self.0.wait());
        }
    }
}

/// The programs join a job object, which ends them when its handle closes.
#[cfg(windows)]
mod system {
    use std::os::windows::io::AsRawHandle;

    use win32job::{ExtendedLimitInfo, Job};

    use super::{Child, Command, Path, io};

    pub struct Group(Job);

    impl Group {
        pub fn new(_: Option<&Path>) -> Option<Self> {
            let job =
                Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close());
            job.ok().map(Self)
        }

        pub fn spawn(&self, command: &mut Command) -> io::Result<Child> {
            let child = command.spawn()?;
            // This fails for a program that has ended already.
            let _ = self.0.assign_process(child.as_raw_handle() as isize);
            Ok(child)
        }
    }

    impl Drop for Group {
        fn drop(&mut self) {
            // A compiler may leave a server that other builds share, as MSVC does.
            let _ = self.0.set_extended_limit_info(&ExtendedLimitInfo::new());
        }
    }
}

#[cfg(not(any(unix, windows)))]
mod system {
    use super::{Child, Command, Path, io};

    pub enum Group {}

    impl Group {
        pub fn new(_: Option<&Path>) -> Option<Self> {
            None
        }

        pub fn spawn(&self, _: &mut Command) -> io::Result<Child> {
            match *self {}
        }
    }
}
