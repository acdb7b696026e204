//! What the REPL has to say. It is given back as text, for either thread to print.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::anyhow;
use treewright_highlight::printable;
use treewright_report::ERROR;

use super::command::{self, Command, Switch};
use super::{entry, note};
use crate::workbench::{Built, Captures, LiveGrammar};

#[derive(Clone)]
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
        let is_unfinished = |built: &Arc<Built>| {
            let entry = entry.to_owned();
            let answer = built.run(move |built| entry::is_unfinished(&built.language, &entry));
            matches!(answer, Ok(Some(true)))
        };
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
        let Some(entry) = self.last_entry.clone() else {
            return String::new();
        };
        let Some(built) = &self.grammar.built else {
            return describe_error(&anyhow!("the grammar does not build; mend it, and save it"));
        };
        let settings = self.settings.clone();
        let text = built.run(move |built| entry::describe(built, &entry, &settings));
        let text = text
            .flatten()
            .unwrap_or_else(|error| describe_error(&error));
        match self.grammar.fault {
            Some(_) => note("This is the last grammar that worked.") + &text,
            None => text,
        }
    }
}

fn describe_error(error: &anyhow::Error) -> String {
    format!("{ERROR}Error:{ERROR:#} {error:#}\n")
}
