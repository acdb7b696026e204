//! What the REPL has to say. It is given back as text, for either thread to print.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::io::Cursor;
use std::path::PathBuf;
use std::sync::Arc;

use anstyle::{AnsiColor, Style};
use anyhow::{Context, Result};
use treewright::{Language, Parser, Tree};
use treewright_highlight::printable;

use super::command::{self, Command, Switch};
use crate::diagnostics;
use crate::render::{self, CstStyle, Printer};
use crate::source::{Encoding, Source};
use crate::workbench::{Built, Captures, LiveGrammar};

/// The indentation of a very deep tree alone would fill gigabytes.
const MAX_TREE_BYTES: usize = 1 << 20;
const CAPTURE_CHARS: usize = 60;
const END_OF_INPUT: u16 = 0;
const ERROR: Style = AnsiColor::Red.on_default().bold();
const NOTE: Style = Style::new().dimmed();
const CAPTURE: Style = AnsiColor::Yellow.on_default();

pub struct Settings {
    pub cst: bool,
    pub ranges: bool,
    pub repair: bool,
    /// Whether only an empty line ends an entry.
    pub multiline: bool,
    pub query: Option<String>,
}

pub struct Session {
    grammar: LiveGrammar,
    settings: Settings,
    last_entry: Option<String>,
    /// Whether the grammar has been built again since the user was last told.
    has_news: bool,
}

impl Session {
    pub fn new(grammar: LiveGrammar, settings: Settings) -> Self {
        Self {
            grammar,
            settings,
            last_entry: None,
            has_news: false,
        }
    }

    pub fn built(&self) -> Option<Arc<Built>> {
        self.grammar.built.clone()
    }

    pub fn folders(&self) -> BTreeSet<PathBuf> {
        self.grammar.folders()
    }

    pub fn prompt(&self) -> String {
        let name = self.grammar.built.as_ref().map_or("", |built| &built.name);
        let start = self.grammar.start().map(|rule| format!(":{rule}"));
        format!("{}{}> ", printable(name), start.unwrap_or_default())
    }

    /// Whether Enter should add a line to this entry, instead of ending it.
    pub fn wants_more(&mut self, entry: &str) -> bool {
        self.refresh();
        let is_unfinished =
            |built: &Arc<Built>| is_unfinished(&built.language, entry) == Some(true);
        self.settings.multiline || self.grammar.built.as_ref().is_some_and(is_unfinished)
    }

    pub fn enter(&mut self, entry: &str) -> String {
        self.refresh();
        self.last_entry = Some(entry.to_owned());
        self.take_news().unwrap_or_default() + &self.describe_last_entry()
    }

    pub fn obey(&mut self, command: Command) -> String {
        self.refresh();
        let news = self.take_news().unwrap_or_default();
        let settings = &mut self.settings;
        let answer = match command {
            Command::Help => command::help(),
            Command::Quit => String::new(),
            Command::Start(rule) => match self.grammar.set_start(rule.map(Into::into)) {
                Ok(()) => String::new(),
                Err(error) => describe_error(&error),
            },
            Command::Query(query) => self.set_query(query),
            Command::Switch(switch) => {
                let (setting, name) = match switch {
                    Switch::Cst => (&mut settings.cst, "cst"),
                    Switch::Ranges => (&mut settings.ranges, "ranges"),
                    Switch::Repair => (&mut settings.repair, "repair"),
                    Switch::Multiline => (&mut settings.multiline, "multiline"),
                };
                *setting = !*setting;
                let state = note(&format!("{name}: {}", if *setting { "on" } else { "off" }));
                match switch {
                    Switch::Multiline => state,
                    _ => state + &self.describe_last_entry(),
                }
            }
        };
        news + &answer
    }

    /// If the grammar has changed: how that went, and the last entry's new tree.
    pub fn follow_change(&mut self) -> Option<String> {
        self.refresh();
        let mut report = self.take_news()?;
        if let (Some(entry), None) = (&self.last_entry, &self.grammar.fault) {
            report += &format!("{}{}\n", self.prompt(), printable(entry));
            report += &self.describe_last_entry();
        }
        Some(report)
    }

    /// The grammar's warnings and its fault.
    pub fn grammar_report(&self) -> String {
        let notices = self.grammar.notices.iter().map(|text| format!("{text}\n"));
        let fault = self.grammar.fault.iter().map(describe_error);
        notices.chain(fault).collect()
    }

    fn refresh(&mut self) {
        self.has_news |= self.grammar.refresh();
    }

    fn take_news(&mut self) -> Option<String> {
        let heading = match self.grammar.fault {
            Some(_) => "The grammar has changed, and does not build.",
            None => "The grammar has been reloaded.",
        };
        std::mem::take(&mut self.has_news).then(|| note(heading) + &self.grammar_report())
    }

    /// A faulty query is not kept.
    fn set_query(&mut self, query: Option<&str>) -> String {
        let compile = |built: &Arc<Built>| Some(Captures::compile(query?, &built.language));
        if let Some(Err(error)) = self.grammar.built.as_ref().and_then(compile) {
            return describe_error(&error);
        }
        self.settings.query = query.map(Into::into);
        query.map_or(String::new(), |_| self.describe_last_entry())
    }

    fn describe_last_entry(&self) -> String {
        let mut text = String::new();
        if let Some(entry) = &self.last_entry
            && let Err(error) = self.describe(entry, &mut text)
        {
            text += &describe_error(&error);
        }
        text
    }

    fn describe(&self, entry: &str, text: &mut String) -> Result<()> {
        let built = self.grammar.built.as_ref();
        let built = built.context("the grammar does not build; mend it, and save it")?;
        if self.grammar.fault.is_some() {
            *text += &note("This is the last grammar that worked.");
        }
        let (mut parser, source, tree) = parse(&built.language, entry, self.settings.repair)?;
        *text += &self.render(&tree, &source);
        for diagnostic in parser.diagnose(source.bytes(), &tree) {
            writeln!(
                text,
                "{}",
                diagnostics::render("entry", &source, &diagnostic)
            )?;
        }
        if entry.starts_with(':') && tree.root_node().has_error() {
            *text += &note("If that was meant as a command, :help lists them.");
        }
        if let Some(query) = &self.settings.query {
            list_captures(
                text,
                &Captures::find(query, &tree, source.bytes())?,
                &source,
            )?;
        }
        Ok(())
    }

    fn render(&self, tree: &Tree, source: &Source) -> String {
        let mut space = vec![0; MAX_TREE_BYTES];
        let mut sink = Cursor::new(&mut space[..]);
        let mut out = Printer::new(&mut sink);
        let with_ranges = self.settings.ranges;
        let printed = if self.settings.cst {
            let palette = self.grammar.built.as_ref().map(|built| &built.palette);
            render::cst(
                &mut out,
                tree,
                source,
                CstStyle {
                    with_ranges,
                    palette,
                },
            )
        } else {
            render::sexp(&mut out, tree, with_ranges)
        };
        let is_whole = printed.and_then(|()| out.flush()).is_ok();
        let length = sink.position() as usize;
        let text = String::from_utf8_lossy(&space[..length]);
        if is_whole {
            return text.into_owned();
        }
        let lines = text.rsplit_once('\n').map_or("", |(lines, _)| lines);
        format!("{lines}\n") + &note("The rest is left out; `treewright parse` prints all of it.")
    }
}

/// An entry gets a line break at its end if the grammar needs one there.
fn parse(language: &Language, entry: &str, repair: bool) -> Result<(Parser, Source, Tree)> {
    let mut parser = Parser::new();
    parser.set_language(language)?;
    let line = Source::new(format!("{entry}\n").into(), Some(Encoding::Utf8));
    let source = line.into_fragment(|source| {
        let tree = source.parse(&mut parser, None, None);
        tree.is_some_and(|tree| !tree.root_node().has_error())
    });
    parser.set_repair(repair);
    let tree = source.parse(&mut parser, None, None);
    Ok((parser, source, tree.context("the text is too long")?))
}

/// Whether an entry has errors, and with a line break after it the first is that the text ends.
fn is_unfinished(language: &Language, entry: &str) -> Option<bool> {
    let (mut parser, _, tree) = parse(language, entry, false).ok()?;
    if !tree.root_node().has_error() {
        return Some(false);
    }
    let line = format!("{entry}\n");
    let tree = parser.parse(&line, None)?;
    let first = parser.diagnose_slice(line.as_bytes(), treewright::Encoding::Utf8, &tree, 1);
    Some(first.first()?.found.kind_id == END_OF_INPUT)
}

fn list_captures(text: &mut String, captures: &Captures, source: &Source) -> Result<()> {
    for capture in &captures.list {
        let (node, name) = (capture.node, &captures.names[capture.index as usize]);
        let (start, end) = (node.start_position(), node.end_position());
        // Enough bytes for one more character than is shown.
        let most = node.start_byte() + 4 * (CAPTURE_CHARS + 1);
        let content = source.text(node.start_byte()..node.end_byte().min(most));
        let line = content.lines().next().unwrap_or_default();
        let shown: String = line.chars().take(CAPTURE_CHARS).collect();
        writeln!(
            text,
            "{CAPTURE}@{name}{CAPTURE:#} [{}, {}] - [{}, {}] `{}`{}",
            start.row,
            start.column,
            end.row,
            end.column,
            printable(&shown),
            if shown.len() < content.len() {
                "…"
            } else {
                ""
            },
        )?;
    }
    if !captures.is_complete {
        *text += &note("A limit stopped the query.");
    } else if captures.list.is_empty() {
        *text += &note("The query captures nothing.");
    }
    Ok(())
}

fn describe_error(error: &anyhow::Error) -> String {
    format!("{ERROR}Error:{ERROR:#} {error:#}\n")
}

fn note(text: &str) -> String {
    format!("{NOTE}{text}{NOTE:#}\n")
}
