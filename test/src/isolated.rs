//! Calls to code that may hang or crash, as published scanners and stock's runtime can.

use std::fmt;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::time::Duration;

use anyhow::{Result, ensure};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// The address space that a process may use.
const MEMORY: u64 = 4 << 30;

type Function<'a, Answer> = Box<dyn FnMut(&[u8]) -> Answer + 'a>;

/// A function that runs in a forked process. The process lasts, with all that the function
/// remembers, until a call ends it. The next call then forks again.
///
/// The calling process must have only one thread.
pub(crate) struct Isolated<'a, Answer> {
    function: Function<'a, Answer>,
    /// The processor time for a call on a short text. Each 4 KB of text gets as much again.
    patience: Duration,
    child: Option<Child>,
}

/// Why a call gave no answer.
pub(crate) enum Death {
    Hang,
    Crash(String),
}

struct Child {
    id: libc::pid_t,
    channel: BufReader<UnixStream>,
}

impl<'a, Answer: Serialize + DeserializeOwned> Isolated<'a, Answer> {
    pub fn new(patience: Duration, function: impl FnMut(&[u8]) -> Answer + 'a) -> Self {
        Self {
            function: Box::new(function),
            patience,
            child: None,
        }
    }

    pub fn call(&mut self, text: &[u8]) -> Result<Result<Answer, Death>> {
        let mut child = match self.child.take() {
            Some(child) => child,
            None => self.fork()?,
        };
        let request = [&text.len().to_le_bytes(), text].concat();
        child.channel.get_ref().write_all(&request)?;
        let mut line = String::new();
        child.channel.read_line(&mut line)?;
        if !line.ends_with('\n') {
            return Ok(Err(child.death()));
        }
        let reply: Result<Answer, String> = serde_json::from_str(&line)?;
        self.child = reply.is_ok().then_some(child);
        Ok(reply.map_err(Death::Crash))
    }

    fn fork(&mut self) -> Result<Child> {
        let (near, far) = UnixStream::pair()?;
        // SAFETY: there is only one thread, so the child inherits no lock that is held.
        let id = unsafe { libc::fork() };
        ensure!(id >= 0, "cannot fork: {}", io::Error::last_os_error());
        if id == 0 {
            drop(near);
            _ = self.serve(far);
            leave();
        }
        let channel = BufReader::new(near);
        Ok(Child { id, channel })
    }

    /// Answers calls until the parent is gone.
    fn serve(&mut self, channel: UnixStream) -> Result<()> {
        let nowhere = File::create("/dev/null")?;
        let limit = |bytes| libc::rlimit {
            rlim_cur: bytes,
            rlim_max: bytes,
        };
        // SAFETY: these take only numbers, and limits that outlive the calls.
        unsafe {
            // Some scanners print.
            libc::dup2(nowhere.as_raw_fd(), libc::STDOUT_FILENO);
            libc::dup2(nowhere.as_raw_fd(), libc::STDERR_FILENO);
            libc::setrlimit(libc::RLIMIT_AS, &limit(MEMORY));
            libc::setrlimit(libc::RLIMIT_CORE, &limit(0));
        }
        let for_panic = channel.try_clone()?;
        std::panic::set_hook(Box::new(move |panic| {
            _ = reply::<()>(&for_panic, Err(panic.to_string()));
            leave();
        }));
        let mut requests = BufReader::new(&channel);
        loop {
            let mut length = 0_usize.to_le_bytes();
            requests.read_exact(&mut length)?;
            let mut text = vec![0; usize::from_le_bytes(length)];
            requests.read_exact(&mut text)?;
            end_after(self.patience * (1 + text.len() as u32 / 4096));
            reply(&channel, Ok((self.function)(&text)))?;
        }
    }
}

fn reply<T: Serialize>(mut channel: &UnixStream, answer: Result<T, String>) -> Result<()> {
    let mut line = serde_json::to_vec(&answer)?;
    line.push(b'\n');
    Ok(channel.write_all(&line)?)
}

/// Has this process killed once it has computed for that much longer. Unlike a clock, this does not
/// depend on how busy the machine is.
pub(crate) fn end_after(time: Duration) {
    let timeval = |time: Duration| libc::timeval {
        tv_sec: time.as_secs() as _,
        tv_usec: time.subsec_micros() as _,
    };
    let timer = libc::itimerval {
        it_interval: timeval(Duration::ZERO),
        it_value: timeval(time),
    };
    // SAFETY: the timer outlives the call, and the old one is not asked for.
    unsafe { libc::setitimer(libc::ITIMER_VIRTUAL, &timer, std::ptr::null_mut()) };
}

/// Ends a child without running the destructors of what it inherited.
fn leave() -> ! {
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(0) }
}

impl Child {
    fn death(&mut self) -> Death {
        let mut status = 0;
        // SAFETY: the status outlives the call.
        unsafe { libc::waitpid(std::mem::take(&mut self.id), &mut status, 0) };
        match libc::WIFSIGNALED(status).then(|| libc::WTERMSIG(status)) {
            Some(libc::SIGVTALRM) => Death::Hang,
            Some(signal) => Death::Crash(format!("signal {signal}")),
            None => Death::Crash(format!("exit code {}", libc::WEXITSTATUS(status))),
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        if self.id != 0 {
            // SAFETY: the child has not been waited for, so the id is still its own.
            unsafe { libc::kill(self.id, libc::SIGKILL) };
            self.death();
        }
    }
}

impl fmt::Display for Death {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Hang => write!(out, "hangs"),
            Self::Crash(how) => write!(out, "crashes with {how}"),
        }
    }
}
