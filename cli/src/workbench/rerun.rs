//! `test --watch`: the same command without that flag, whenever the grammar or a test changes.
//!
//! Each run is a process of its own, because a scanner that is being written may crash or hang.

use std::convert::Infallible;
use std::io::{self, IsTerminal, Write};
use std::process::{Command, ExitStatus};
use std::time::{Duration, Instant};
use std::{env, thread};

use anyhow::{Context, Result};
use treewright_report::{BAD, GOOD};
use treewright_system::children::ChildGuard;

use super::{Sources, Watcher};
use crate::console;
use crate::languages::{LanguageFlags, Languages};

const CLEAR_SCREEN: &str = "\x1b[H\x1b[2J";
/// How often a run is checked for having ended, and for being out of date.
const END_CHECK: Duration = Duration::from_millis(10);
const CHANGE_CHECK: Duration = Duration::from_secs(2);

/// Goes on until the user stops the program.
pub fn rerun_on_change(flags: &LanguageFlags) -> Result<Infallible> {
    let (mut sources, mut watcher) = (Sources::with_tests(), Watcher::new()?);
    let languages = Languages::anew(flags)?;
    if languages.choose(None, b"")?.is_none() {
        // Where there is no grammar at all, that is a mistake in the command.
        languages.for_test(None)?;
    }
    sources.add_folder(languages.directory());
    loop {
        let mut out = io::stdout();
        if out.is_terminal() {
            write!(out, "{CLEAR_SCREEN}").and_then(|()| out.flush())?;
        }
        let passed = match build(flags, &mut sources).and_then(|()| run(&mut sources)) {
            Ok(None) => continue,
            Ok(Some(status)) => {
                if status.code().is_none() {
                    console::notice(format_args!("The tests were ended by {status}."));
                }
                status.success()
            }
            Err(error) => {
                console::error(&error);
                false
            }
        };
        // A closed pipe ends a run as a success, and only a write of our own tells of it.
        writeln!(out)?;
        let (style, verdict) = if passed {
            (GOOD.bold(), "Passed.")
        } else {
            (BAD.bold(), "Failed.")
        };
        console::notice(format_args!(
            "{style}{verdict}{style:#} Watching for changes; Ctrl-C stops."
        ));
        while !sources.take_change() {
            watcher.wait(sources.folders())?;
        }
    }
}

/// Learns which files the grammars are made of. The run then finds the languages in the cache.
fn build(flags: &LanguageFlags, sources: &mut Sources) -> Result<()> {
    sources.add_files(flags.parser_file());
    let languages = Languages::anew(flags)?;
    let loader = languages.loader();
    for grammar in loader.local_grammars().chain(languages.choose(None, b"")?) {
        sources.add_grammar(grammar);
    }
    let first = languages.for_test(None);
    if first.is_ok() {
        // If the tests need one of these, the run reports its fault.
        for grammar in loader.local_grammars() {
            let _ = languages.for_grammar(grammar);
        }
    }
    sources.add_files(loader.files_read());
    first.map(drop)
}

/// Gives no status for a run that was stopped because the files had changed again.
fn run(sources: &mut Sources) -> Result<Option<ExitStatus>> {
    // A file may have been half saved when it was last looked at. A later change back to that would then go unseen.
    if sources.take_change() {
        return Ok(None);
    }
    let arguments = env::args_os().skip(1).filter(|word| word != "--watch");
    let (guard, mut command) = (ChildGuard::new(None), Command::new(env::current_exe()?));
    let child = guard.spawn(command.args(arguments));
    let mut child = child.context("cannot start the tests")?;
    let mut last_check = Instant::now();
    loop {
        if let Some(status) = child.try_wait()? {
            return Ok(Some(status));
        }
        if last_check.elapsed() > CHANGE_CHECK {
            if sources.take_change() {
                child.kill()?;
                child.wait()?;
                return Ok(None);
            }
            last_check = Instant::now();
        }
        thread::sleep(END_CHECK);
    }
}
