//! The flags that say which grammar to use, and the loader that they set up.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use treewright::Language;
use treewright_grammars::BUILT_IN;
use treewright_highlight::Theme;
use treewright_loader::{
    Config, Grammar, JsRuntime, LoadError, Loader, Notice, Options, Origin, Published,
    load_library, reload_library, store_dir,
};

use crate::console;
use crate::unhandled::Unhandled;

#[derive(clap::Args)]
#[command(next_help_heading = "Choosing the grammar")]
pub struct LanguageFlags {
    /// Use the grammar in this directory instead of the current one
    #[arg(short = 'p', long, value_name = "DIR")]
    grammar_path: Option<PathBuf>,
    /// Use the grammar with this name or scope, such as python or source.json; node_modules is searched too
    #[arg(long)]
    scope: Option<String>,
    /// Also know the grammars in this directory, such as node_modules
    #[arg(long, value_name = "DIR")]
    parser_directory: Vec<PathBuf>,
    /// Use this compiled parser
    #[arg(short, long, value_name = "LIBRARY")]
    lib_path: Option<PathBuf>,
    /// The language's name in that library [default: the file's stem]
    #[arg(long, value_name = "NAME")]
    lang_name: Option<String>,
    /// Use this tables.json, as `generate --target json` writes it
    #[arg(long, value_name = "FILE", conflicts_with_all = ["lib_path", "scope"])]
    tables: Option<PathBuf>,
    /// Build the grammar again, even if the cache has it
    #[arg(short, long)]
    rebuild: bool,
    /// Compile the scanner for a debugger
    #[arg(short = '0', long)]
    debug_build: bool,
    /// Read this config.json instead of the user's
    #[arg(long, value_name = "FILE")]
    config_path: Option<PathBuf>,
    #[command(flatten)]
    pub js_runtime: JsRuntimeFlag,
    /// Refused, with a better message than an unknown flag gets.
    #[arg(long, hide = true)]
    wasm: bool,
}

impl LanguageFlags {
    /// The compiled parser or the tables that stand in for a grammar, as an absolute path.
    pub fn parser_file(&self) -> Option<PathBuf> {
        std::path::absolute(self.lib_path.as_ref().or(self.tables.as_ref())?).ok()
    }

    /// The arguments that choose the same grammar again.
    pub fn words(&self) -> impl Iterator<Item = String> {
        let path = |path: &Option<PathBuf>| path.as_ref().map(|path| path.display().to_string());
        let values = [
            ("grammar-path", path(&self.grammar_path)),
            ("scope", self.scope.clone()),
            ("lib-path", path(&self.lib_path)),
            ("tables", path(&self.tables)),
            ("lang-name", self.lang_name.clone()),
            ("config-path", path(&self.config_path)),
            (
                "js-runtime",
                self.js_runtime
                    .js_runtime
                    .as_ref()
                    .map(|name| name.display().to_string()),
            ),
        ];
        let directories = self
            .parser_directory
            .iter()
            .map(|dir| ("parser-directory", Some(dir.display().to_string())));
        values
            .into_iter()
            .chain(directories)
            .filter_map(|(flag, value)| Some([format!("--{flag}"), value?]))
            .flatten()
    }
}

#[derive(clap::Args)]
pub struct JsRuntimeFlag {
    /// What evaluates grammar.js: a program such as node, or `native` for the embedded engine
    #[arg(long, value_name = "PROGRAM", env = "TREE_SITTER_JS_RUNTIME")]
    js_runtime: Option<OsString>,
}

impl JsRuntimeFlag {
    pub fn named(&self) -> Option<JsRuntime> {
        self.js_runtime
            .as_ref()
            .filter(|name| !name.is_empty())
            .map(JsRuntime::named)
    }
}

pub struct Languages {
    loader: Loader,
    config: Config,
    directory: PathBuf,
    scope: Option<String>,
    library: Option<Language>,
    library_name: Option<String>,
}

impl Languages {
    pub fn new(flags: &LanguageFlags) -> Result<Self> {
        Self::starting_at(flags, None)
    }

    /// With a `start`, every language parses that rule instead of a whole file.
    pub fn starting_at(flags: &LanguageFlags, start: Option<&str>) -> Result<Self> {
        Self::loading_with(load_library, flags, start)
    }

    /// For a command that keeps running, while a compiled parser may be replaced.
    pub fn anew(flags: &LanguageFlags) -> Result<Self> {
        Self::loading_with(reload_library, flags, None)
    }

    fn loading_with(
        load_library: fn(&Path, Option<&str>) -> Result<Language, LoadError>,
        flags: &LanguageFlags,
        start: Option<&str>,
    ) -> Result<Self> {
        ensure!(
            start.is_none() || flags.lib_path.is_none(),
            "a compiled parser can start only at its first rule; name the grammar instead of --lib-path"
        );
        ensure!(
            start.is_none() || flags.tables.is_none(),
            "tables can start only at their first rule; name the grammar instead of --tables"
        );
        ensure!(
            !flags.wasm,
            "Wasm parsers are not supported; leave out --wasm to run the grammar natively"
        );
        let config = Config::load(flags.config_path.as_deref())?;
        let js_runtime = flags.js_runtime.named().unwrap_or_default();
        let mut loader = Loader::new(Options {
            rebuild: flags.rebuild,
            js_runtime,
            start: start.map(str::to_owned),
            debug_scanners: flags.debug_build,
            ..Options::default()
        });
        loader.on_notice(|notice| match notice {
            Notice::Source(notice) => console::grammar_notice(&notice),
            Notice::Ignored(_) => console::warning(notice),
            _ => console::notice(notice),
        });

        let directory = flags.grammar_path.clone().unwrap_or_else(|| ".".into());
        if loader.add_directory(&directory)? == 0
            && flags.grammar_path.is_some()
            && flags.lib_path.is_none()
            && flags.tables.is_none()
        {
            bail!(no_grammar(&directory));
        }
        for dir in &flags.parser_directory {
            ensure!(dir.is_dir(), "{} is not a directory", dir.display());
        }
        loader.add_parser_directories(&flags.parser_directory);
        // A file's type alone must not be enough to run the code of a project's packages.
        if flags.scope.is_some() {
            loader.add_node_modules(Path::new("."));
        }
        loader.add_parser_directories(&config.parser_directories);
        loader.add_parser_directories(store_dir().as_slice());
        BUILT_IN
            .iter()
            .for_each(|&built_in| loader.add_built_in(built_in));

        let library = flags
            .lib_path
            .as_ref()
            .map(|path| load_library(path, flags.lang_name.as_deref()));
        let stored = || Some(loader.language_of_tables(flags.tables.as_ref()?, &directory));
        let library = library.or_else(stored).transpose()?;
        let library_name = flags
            .lang_name
            .clone()
            .or_else(|| Some(library.as_ref()?.name()?.to_owned()));
        let languages = Self {
            loader,
            config,
            directory,
            scope: flags.scope.clone(),
            library,
            library_name,
        };
        if languages.library.is_none() {
            // An unknown scope is reported before any output.
            languages.choose(None, b"")?;
        }
        Ok(languages)
    }

    /// Sends what building a grammar has to say to `handler`, instead of the console.
    pub fn on_notice(&mut self, handler: impl Fn(Notice) + Send + Sync + 'static) {
        self.loader.on_notice(handler);
    }

    /// The grammar's directory, which holds `test`.
    pub fn directory(&self) -> &Path {
        &self.directory
    }

    /// The language of a file, or of standard input.
    pub fn for_text(&self, path: Option<&Path>, content: &[u8]) -> Result<Language> {
        if let Some(library) = &self.library {
            return Ok(library.clone());
        }
        let grammar = self
            .choose(path, content)?
            .ok_or_else(|| Unhandled::no_grammar(path))?;
        Ok(self.loader.language(grammar)?)
    }

    /// The language of a corpus test, which may name one of the directory's grammars.
    pub fn for_test(&self, name: Option<&str>) -> Result<Language> {
        let grammar = match (name, &self.library) {
            (None, Some(library)) => return Ok(library.clone()),
            (Some(name), Some(library)) if self.library_name.as_deref() == Some(name) => {
                return Ok(library.clone());
            }
            (None, None) if self.scope.is_some() => return self.for_text(None, b""),
            (None, None) => self
                .loader
                .local_grammars()
                .next()
                .with_context(|| no_grammar(&self.directory))?,
            (Some(name), _) => {
                let local = self
                    .loader
                    .by_name(name)
                    .filter(|grammar| grammar.origin() == Origin::Local);
                local.with_context(|| format!("tree-sitter.json has no grammar named `{name}`"))?
            }
        };
        Ok(self.loader.language(grammar)?)
    }

    /// Whether a file that was found in a directory should be parsed. Where one grammar stands in
    /// for all and names no file types, every file is.
    pub fn claims(&self, path: &Path) -> bool {
        let has_type = |grammar: &Grammar| grammar.has_type_of(path);
        if self.library.is_some() {
            return true;
        }
        if let Some(grammar) = self
            .scope
            .as_ref()
            .and_then(|scope| self.loader.by_scope(scope))
        {
            return grammar.file_types().is_empty() || has_type(grammar);
        }
        match self.loader.local_grammars().next() {
            // The local grammar outranks the built-in ones, so it would get their files.
            Some(local) => {
                let mut own = self
                    .loader
                    .grammars()
                    .filter(|grammar| grammar.origin() != Origin::BuiltIn);
                local.file_types().is_empty() || own.any(has_type)
            }
            None => self.loader.knows_file_type(path),
        }
    }

    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// The grammar whose queries suit a file, or standard input. The local grammar gets a file of
    /// an unknown type only if it names no types, since wrong colours and tags show no error.
    pub fn grammar_with_queries(&self, path: Option<&Path>, content: &[u8]) -> Option<&Grammar> {
        let chosen = self.choose(path, content).ok()??;
        match path {
            Some(path) if self.scope.is_none() && !chosen.file_types().is_empty() => {
                self.loader.by_file(path, content)
            }
            _ => Some(chosen),
        }
    }

    /// A grammar's language, or the compiled parser that stands in for it.
    pub fn for_grammar(&self, grammar: &Grammar) -> Result<Language> {
        match &self.library {
            Some(library) if self.library_name.as_deref() == Some(grammar.name()) => {
                Ok(library.clone())
            }
            _ => Ok(self.loader.language(grammar)?),
        }
    }

    /// The configuration's `theme`, or else the default one.
    pub fn theme(&self) -> Result<Theme> {
        let (Some(path), Some(theme)) = (&self.config.path, self.config.other.get("theme")) else {
            return Ok(Theme::default());
        };
        Theme::from_json(theme).with_context(|| path.display().to_string())
    }

    /// The red, green and blue that the configuration's `parse-theme` has for `key`.
    pub fn parse_theme_color(&self, key: &str) -> Option<[u8; 3]> {
        serde_json::from_value(self.config.other.get("parse-theme")?.get(key)?.clone()).ok()
    }

    /// The grammar of a file, or of standard input, if any is known.
    pub fn choose(&self, path: Option<&Path>, content: &[u8]) -> Result<Option<&Grammar>> {
        let chosen = self.loader.choose(self.scope.as_deref(), path, content);
        chosen.map_err(
            |error| match self.scope.as_deref().and_then(Published::called) {
                Some(published) => {
                    anyhow!("{error}. Run `treewright install {}`", published.name())
                }
                None => error.into(),
            },
        )
    }

    /// Whether the choice for a file can depend on what is in it.
    pub fn must_read(&self, path: &Path) -> bool {
        let claimants = self.loader.grammars().filter(|it| it.has_type_of(path));
        self.library.is_none() && self.scope.is_none() && claimants.count() != 1
    }

    /// The language that could be installed for a file which is not [claimed](Self::claims), unless the
    /// user has said which grammar is meant.
    pub fn installable(&self, path: &Path) -> Option<&'static Published> {
        let is_open = self.scope.is_none() && self.loader.local_grammars().next().is_none();
        is_open.then(|| Published::for_file(path))?
    }
}

fn no_grammar(directory: &Path) -> String {
    let name = if directory == "." {
        "the current directory".into()
    } else {
        directory.to_string_lossy()
    };
    format!("{name} has no grammar: no grammar.js, src/grammar.json or tree-sitter.json")
}
