//! The commands, each with its flags.

mod build;
mod check;
mod complete;
mod dump_languages;
mod fuzz;
mod generate;
mod highlight;
mod import;
mod init;
mod init_config;
mod inspect;
mod install;
mod parse;
mod playground;
mod query;
mod repl;
mod tags;
mod test;
mod version;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Generate a parser from a grammar
    #[command(visible_aliases = ["gen", "g"])]
    Generate(generate::Generate),
    /// Look for conflicts and likely mistakes in a grammar
    Check(check::Check),
    /// Print a grammar's parse states, or draw its parser or lexer
    Inspect(inspect::Inspect),
    /// Parse files and print their syntax trees
    #[command(visible_alias = "p")]
    Parse(parse::Parse),
    /// Run a grammar's tests
    #[command(visible_alias = "t")]
    Test(test::Test),
    /// Type texts and see their trees, while the grammar changes
    Repl(repl::Repl),
    /// Explore trees and queries in a browser, while the grammar changes
    #[command(visible_aliases = ["play", "pg", "web-ui"])]
    Playground(playground::Playground),
    /// Add a language, so that its files can be parsed anywhere
    Install(install::Install),
    /// Search files with a query
    #[command(visible_alias = "q")]
    Query(query::Query),
    /// Print files with syntax highlighting
    #[command(visible_alias = "hi")]
    Highlight(highlight::Highlight),
    /// List the definitions and references in files
    Tags(tags::Tags),
    /// Edit texts at random, and check that reparsing gives the same tree as parsing afresh
    #[command(visible_alias = "f")]
    Fuzz(fuzz::Fuzz),
    /// Compile a grammar's parser into a shared library
    #[command(visible_alias = "b")]
    Build(build::Build),
    /// Start a grammar project, or add the files that one lacks
    #[command(visible_alias = "i")]
    Init(init::Init),
    /// Make a grammar project from a Yacc and Lex, LALRPOP or Pegasus grammar
    Import(import::Import),
    /// Print or set a grammar project's version
    #[command(visible_alias = "publish")]
    Version(version::Version),
    /// Write a config.json for the user
    InitConfig(init_config::InitConfig),
    /// List the known grammars
    #[command(visible_alias = "langs")]
    DumpLanguages(dump_languages::DumpLanguages),
    /// Print a shell's completion script
    #[command(visible_alias = "comp")]
    Complete(complete::Complete),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Generate(command) => command.run(),
            Self::Check(command) => command.run(),
            Self::Inspect(command) => command.run(),
            Self::Parse(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Repl(command) => command.run(),
            Self::Playground(command) => command.run(),
            Self::Install(command) => command.run(),
            Self::Query(command) => command.run(),
            Self::Highlight(command) => command.run(),
            Self::Tags(command) => command.run(),
            Self::Fuzz(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Init(command) => command.run(),
            Self::Import(command) => command.run(),
            Self::Version(command) => command.run(),
            Self::InitConfig(command) => command.run(),
            Self::DumpLanguages(command) => command.run(),
            Self::Complete(command) => command.run(),
        }
    }
}

/// How a command that ran to its end came out. It has already said why.
pub enum Verdict {
    Passed,
    Failed,
}

impl Verdict {
    fn passed_if(condition: bool) -> Self {
        if condition {
            Self::Passed
        } else {
            Self::Failed
        }
    }
}
