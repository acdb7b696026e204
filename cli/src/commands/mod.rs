//! The commands, each with its flags.

mod fuzz;
mod generate;
mod parse;
mod test;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Generate a parser from a grammar
    #[command(visible_aliases = ["gen", "g"])]
    Generate(generate::Generate),
    /// Parse files and print their syntax trees
    #[command(visible_alias = "p")]
    Parse(parse::Parse),
    /// Run a grammar's tests
    #[command(visible_alias = "t")]
    Test(test::Test),
    /// Edit texts at random, and check that reparsing gives the same tree as parsing afresh
    #[command(visible_alias = "f")]
    Fuzz(fuzz::Fuzz),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Verdict> {
        match self {
            Self::Generate(command) => command.run(),
            Self::Parse(command) => command.run(),
            Self::Test(command) => command.run(),
            Self::Fuzz(command) => command.run(),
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
