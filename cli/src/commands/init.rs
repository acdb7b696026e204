//! `treewright init`

use std::io::{self, IsTerminal, Write};
use std::path::{self, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use treewright_generator::project::{GenerateOptions, find_grammar, generate};
use treewright_generator::scanner;
use treewright_generator::source::{GrammarSource, SourceOptions};

use super::Verdict;
use treewright_system::files::real_path;

use crate::console;
use crate::scaffold::{self, Author, Binding, Links, Manifest, Skeleton};

#[derive(clap::Args)]
pub struct Init {
    /// The project's directory, which is made if need be
    #[arg(short = 'p', long, value_name = "DIR", default_value = ".")]
    grammar_path: PathBuf,
    /// Also refresh the bindings that an earlier `init` wrote, unless they have been edited
    #[arg(short, long)]
    update: bool,
    /// Also write the skeleton of an external scanner, src/scanner.c
    #[arg(long)]
    scanner: bool,
    /// Ask nothing, even on a terminal
    #[arg(short, long)]
    yes: bool,
    #[command(flatten)]
    answers: Answers,
}

#[derive(clap::Args, Default, PartialEq)]
#[command(next_help_heading = "For a new tree-sitter.json")]
struct Answers {
    /// The grammar's name [default: that of grammar.js, or else the directory's]
    #[arg(long, value_parser = scaffold::grammar_name)]
    name: Option<String>,
    /// One line about the grammar
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// The grammar's scope [default: source.NAME]
    #[arg(long)]
    scope: Option<String>,
    /// The extensions of its files, with commas between [default: NAME]
    #[arg(long, value_name = "LIST")]
    file_types: Option<String>,
    /// An SPDX licence, such as MIT
    #[arg(long)]
    license: Option<String>,
    /// The author's name
    #[arg(long, value_name = "NAME")]
    author: Option<String>,
    /// The author's address
    #[arg(long, value_name = "ADDRESS", requires = "author")]
    email: Option<String>,
    /// The project's repository
    #[arg(long, value_name = "URL")]
    repository: Option<String>,
    /// The bindings to write, with commas between; none if the list is left out [default: all]
    #[arg(long, value_enum, value_name = "LIST", value_delimiter = ',', num_args = 0..)]
    bindings: Option<Vec<Binding>>,
}

impl Init {
    pub fn run(&self) -> Result<Verdict> {
        let root = &self.grammar_path;
        let manifest = match Manifest::read(root)? {
            Some(manifest) => {
                ensure!(
                    self.answers == Answers::default(),
                    "tree-sitter.json describes this project already; edit it instead"
                );
                manifest
            }
            None => self.new_manifest()?,
        };
        let (grammar, src) = (find_grammar(root), root.join("src"));
        let skeleton = match &grammar {
            _ if !self.scanner || scanner::find_in(&src).is_some() => None,
            Some(grammar) => Some(Skeleton::new(&Head::of(grammar)?.externals)?),
            None => Some(Skeleton::of_starter()),
        };
        // The bindings compile src/parser.c.
        let lacks_parser = grammar.is_none() && !src.exists();
        let mut written = scaffold::write_project_with(root, &manifest, skeleton, self.update)?;
        if lacks_parser {
            let notify = &mut |notice| console::grammar_notice(&notice);
            written.extend(generate(root, &GenerateOptions::default(), notify)?);
        }
        let absolute = real_path(root)?;
        for path in &written {
            let name = path.strip_prefix(&absolute).or(path.strip_prefix(root));
            console::notice(format_args!("Wrote {}", name.unwrap_or(path).display()));
        }
        if written.is_empty() {
            console::notice("The project has all its files.");
        }
        Ok(Verdict::Passed)
    }

    fn new_manifest(&self) -> Result<Manifest> {
        let answers = &self.answers;
        let mut manifest = Manifest::new(self.name()?, answers.bindings.as_deref());
        let (grammar, metadata) = (&mut manifest.grammars[0], &mut manifest.metadata);
        grammar.scope = answers.scope.clone().or(grammar.scope.take());
        let default = metadata.description.take().unwrap_or_default();
        metadata.description = self.ask(&answers.description, "Description", &default)?;
        let list = self.ask(&answers.file_types, "File extensions", &grammar.name)?;
        let file_types = (list.iter().flat_map(|list| list.split([',', ' '])))
            .map(|extension| extension.trim_start_matches('.').to_owned())
            .filter(|extension| !extension.is_empty());
        grammar.file_types = Some(file_types.collect());
        metadata.license = self.ask(&answers.license, "Licence, such as MIT", "")?;
        let author = self.ask(&answers.author, "Author", "")?;
        metadata.authors.extend(author.map(|name| Author {
            name,
            email: answers.email.clone(),
        }));
        let repository = self.ask(&answers.repository, "Repository URL", "")?;
        metadata.links = repository.map(|url| Links {
            repository: Some(url),
        });
        Ok(manifest)
    }

    fn name(&self) -> Result<String> {
        let given = &self.answers.name;
        if let Some(grammar) = find_grammar(&self.grammar_path) {
            let name = Head::of(&grammar)?.name;
            ensure!(
                given.as_ref().is_none_or(|given| *given == name),
                "{} names the grammar `{name}`; leave out --name",
                grammar.display()
            );
            return Ok(name);
        }
        let dir = real_path(&self.grammar_path).or(path::absolute(&self.grammar_path))?;
        let folder = dir.file_name().unwrap_or_default().to_string_lossy();
        let default = scaffold::grammar_name(&folder.to_lowercase()).unwrap_or_default();
        loop {
            let answer = self.ask(given, "Grammar name", &default)?;
            let answer = answer.with_context(|| {
                format!("`{folder}` will not do as a grammar's name; give one with --name")
            })?;
            match scaffold::grammar_name(&answer) {
                Ok(name) => return Ok(name),
                Err(error) => console::error(&error),
            }
        }
    }

    /// The flag's value, or else the user's answer, or else the default. An empty one is `None`.
    fn ask(&self, flag: &Option<String>, question: &str, default: &str) -> Result<Option<String>> {
        let mut answer = flag.clone().unwrap_or_default();
        if flag.is_none() && !self.yes && io::stdin().is_terminal() && io::stderr().is_terminal() {
            let shown = if default.is_empty() { "none" } else { default };
            write!(io::stderr(), "{question} [{shown}]: ")?;
            let length = io::stdin().read_line(&mut answer)?;
            ensure!(length > 0, "the input ended, and nothing was written");
        }
        let mut choices = [answer.trim(), default].into_iter();
        Ok(choices.find(|text| !text.is_empty()).map(str::to_owned))
    }
}

/// What is needed of an existing grammar.
#[derive(serde::Deserialize)]
struct Head {
    name: String,
    #[serde(default)]
    externals: Vec<serde_json::Value>,
}

impl Head {
    fn of(grammar: &Path) -> Result<Self> {
        let source = GrammarSource::load(grammar, &SourceOptions::default(), &mut drop)?;
        serde_json::from_str(source.json()).with_context(|| {
            format!(
                "cannot read the name and the externals in {}",
                grammar.display()
            )
        })
    }
}
