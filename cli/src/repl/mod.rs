//! The loop that reads an entry and prints its tree.
//!
//! A second thread waits for the grammar to change, and then prints the last entry's new tree above
//! the prompt. The two share a [`Session`].

mod command;
mod editing;
mod entry;
mod history;
mod session;

use std::io::{self, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread;

use anstyle::Style;
use anyhow::Result;
use rustyline::error::ReadlineError;
use rustyline::history::FileHistory;
use rustyline::{Cmd, CompletionType, Config, ExternalPrinter, KeyEvent};

pub use session::Settings;

use crate::console;
use crate::workbench::{LiveGrammar, Watcher};
use command::Command;
use editing::Editing;
use session::Session;

const NOTE: Style = Style::new().dimmed();

type Editor = rustyline::Editor<Editing, FileHistory>;

#[derive(Clone)]
struct Shared(Arc<Mutex<Session>>);

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Session> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn run(mut grammar: LiveGrammar, settings: Settings) -> Result<()> {
    let is_interactive = io::stdin().is_terminal();
    // At a terminal, the user can mend the grammar and go on.
    if let Some(fault) = grammar.fault.take_if(|_| !is_interactive) {
        return Err(fault);
    }
    let session = Shared(Arc::new(Mutex::new(Session::new(grammar, settings))));
    let config = Config::builder()
        .max_history_size(history::MAX_ENTRIES)?
        .completion_type(CompletionType::List)
        .build();
    let mut editor = editor(&session, config.clone())?;
    let history = is_interactive.then(history::file).flatten();
    if let Some(history) = &history {
        // There is none the first time.
        let _ = editor.load_history(history);
    }
    if is_interactive {
        print("Type some text to see its tree. :help lists the commands, and Ctrl-D ends.\n")?;
    }
    print(&session.lock().grammar_report())?;
    if let Ok(printer) = editor.create_external_printer() {
        let session = session.clone();
        thread::spawn(move || follow(&session, printer).inspect_err(console::error));
    }

    loop {
        let prompt = session.lock().prompt();
        let entry = match editor.readline(&prompt) {
            Ok(entry) => entry,
            Err(ReadlineError::Interrupted) => continue,
            Err(ReadlineError::Eof) => break,
            Err(error) => return Err(error.into()),
        };
        // The empty line that ends an entry is no part of it.
        let entry = entry.trim_end_matches(['\r', '\n']);
        if editor.add_history_entry(entry)?
            && let Some(history) = &history
        {
            // A history that cannot be kept is no reason to stop.
            let _ = history::add(history, entry, &config);
        }
        match Command::read(entry) {
            Some(Command::Quit) => return Ok(()),
            Some(command) => print(&session.lock().obey(command))?,
            None if entry.trim().is_empty() => {}
            None => print(&session.lock().enter(entry))?,
        }
    }
    // Piped input can end in the middle of an entry.
    let unfinished = editor.helper().and_then(Editing::take_unfinished);
    if let Some(entry) = unfinished.filter(|_| !is_interactive) {
        print(&session.lock().enter(&entry))?;
    }
    Ok(())
}

fn editor(session: &Shared, config: Config) -> Result<Editor> {
    let mut editor = Editor::with_config(config)?;
    editor.set_helper(Some(Editing::new(session.clone())));
    let alt_enter = KeyEvent(rustyline::KeyCode::Enter, rustyline::Modifiers::ALT);
    editor.bind_sequence(alt_enter, Cmd::Newline);
    Ok(editor)
}

fn follow(session: &Shared, mut printer: impl ExternalPrinter) -> Result<()> {
    let mut watcher = Watcher::new()?;
    loop {
        let folders = session.lock().folders();
        watcher.wait(folders)?;
        let report = session.lock().follow_change();
        match report {
            Some(report) if console::stdout_has_color() => printer.print(report)?,
            Some(report) => printer.print(anstream::adapter::strip_str(&report).to_string())?,
            None => {}
        }
    }
}

fn note(text: &str) -> String {
    format!("{NOTE}{text}{NOTE:#}\n")
}

fn print(text: &str) -> io::Result<()> {
    let mut out = anstream::stdout();
    out.write_all(text.as_bytes())?;
    out.flush()
}
