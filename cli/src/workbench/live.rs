//! A grammar that is built again when its files change.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};

use anyhow::Result;
use treewright::Language;
use treewright_generator::source;
use treewright_highlight::HighlightConfiguration;
use treewright_loader::{Grammar, Notice, QueryKind};
use treewright_tools::formats::Palette;

use super::{Built, Sources};
use crate::languages::{LanguageFlags, Languages};
use crate::queries::QueryFiles;

/// What to build.
pub struct Target {
    pub flags: LanguageFlags,
    /// The rule to start at, if not the first.
    pub start: Option<String>,
    /// A file whose type and text help to choose the grammar.
    pub file: Option<(PathBuf, String)>,
    /// The names that highlights are numbered by, if not those of the user's theme.
    pub highlight_names: Option<&'static [&'static str]>,
}

pub struct LiveGrammar {
    target: Target,
    sources: Sources,
    /// The last build that worked. It outlasts faults, which are most of a grammar's life.
    pub built: Option<Arc<Built>>,
    /// Why the files as they are now give no language.
    pub fault: Option<anyhow::Error>,
    /// What the last build had to say besides.
    pub notices: Vec<String>,
}

impl LiveGrammar {
    /// Fails only if there is nothing to watch, so that no edit could mend it.
    pub fn new(target: Target) -> Result<Self> {
        let mut live = Self {
            target,
            sources: Sources::default(),
            built: None,
            fault: None,
            notices: Vec::new(),
        };
        live.reload();
        // A compiled parser that does not load at the start is a mistake in the command.
        let is_hopeless =
            live.sources.folders().is_empty() || live.target.flags.parser_file().is_some();
        match live.fault.take_if(|_| is_hopeless) {
            Some(fault) => Err(fault),
            None => Ok(live),
        }
    }

    /// Builds the grammar again if its files have changed, and says whether they had.
    pub fn refresh(&mut self) -> bool {
        let has_changed = self.sources.take_change();
        if has_changed {
            self.reload();
        }
        has_changed
    }

    pub fn start(&self) -> Option<&str> {
        self.target.start.as_deref()
    }

    /// If this fails, the start stays as it was.
    pub fn set_start(&mut self, start: Option<String>) -> Result<()> {
        let old = std::mem::replace(&mut self.target.start, start);
        let built = self.build().inspect_err(|_| self.target.start = old)?;
        (self.built, self.fault) = (Some(Arc::new(built)), None);
        Ok(())
    }

    /// The folders to watch.
    pub fn folders(&self) -> BTreeSet<PathBuf> {
        self.sources.folders()
    }

    fn reload(&mut self) {
        match self.build() {
            Ok(built) => (self.built, self.fault) = (Some(Arc::new(built)), None),
            Err(fault) => self.fault = Some(fault),
        }
    }

    fn build(&mut self) -> Result<Built> {
        self.notices.clear();
        let target = &self.target;
        let (path, text) = match &target.file {
            Some((path, text)) => (Some(&**path), text.as_bytes()),
            None => (None, &b""[..]),
        };
        self.sources.add_files(target.flags.parser_file());
        let mut languages = Languages::anew(&target.flags)?;
        let (notify, notices) = mpsc::channel();
        languages.on_notice(move |notice| _ = notify.send(describe(&notice)));
        let grammar = languages.choose(path, text)?;
        grammar.inspect(|grammar| self.sources.add_grammar(grammar));
        let whole = languages.for_text(path, text);
        self.sources.add_files(languages.loader().files_read());
        self.notices.extend(notices.try_iter());
        let whole = whole?;

        let language = match &target.start {
            None => whole.clone(),
            Some(rule) => {
                let mut fragments = Languages::starting_at(&target.flags, Some(rule))?;
                fragments.on_notice(drop);
                fragments.for_text(path, text)?
            }
        };
        let theme = languages.theme()?;
        let name = whole.name().or(grammar.map(Grammar::name));
        let name = name.unwrap_or("grammar").to_owned();
        let own_grammar = grammar.filter(|grammar| {
            let own = languages.for_grammar(grammar);
            own.is_ok_and(|language| language == whole)
        });
        let mut highlights = own_grammar.and_then(|grammar| {
            let report = |error| self.notices.push(format!("Warning: {error:#}"));
            highlights(grammar, &whole).map_err(report).ok()
        });
        match (&mut highlights, target.highlight_names) {
            (Some(highlights), Some(names)) => highlights.configure(names),
            (Some(highlights), None) => highlights.configure(theme.names()),
            (None, _) => {}
        }
        Ok(Built {
            name,
            root: own_grammar.and_then(Grammar::root).map(ToOwned::to_owned),
            language,
            whole,
            highlights,
            theme,
            overdue: Mutex::default(),
            palette: Palette::new(|key| languages.parse_theme_color(key)),
        })
    }
}

fn describe(notice: &Notice) -> String {
    match notice {
        Notice::Source(source::Notice::Warning(_)) | Notice::Ignored(_) => {
            format!("Warning: {notice}")
        }
        _ => notice.to_string(),
    }
}

fn highlights(grammar: &Grammar, language: &Language) -> Result<HighlightConfiguration> {
    let locals = QueryFiles::of_grammar(grammar, QueryKind::Locals)?;
    let highlights = QueryFiles::of_grammar(grammar, QueryKind::Highlights)?;
    let name = grammar.name();
    let mut config =
        HighlightConfiguration::new(language.clone(), name, highlights.text(), "", locals.text())
            .map_err(|error| QueryFiles::join(&[&locals, &highlights]).explain(language, &error))?;
    config.read_editor_predicates();
    Ok(config)
}
