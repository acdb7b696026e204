//! `treewright complete`

use std::io::{self, Write};

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::{generate, shells};
use clap_complete_nushell::Nushell;

use super::Verdict;
use crate::{Arguments, identity};

#[derive(clap::Args)]
pub struct Complete {
    /// The shell to complete for
    #[arg(short, long, value_enum)]
    shell: Shell,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Shell {
    Bash,
    Elvish,
    Fish,
    Nushell,
    #[value(name = "power-shell", alias = "powershell")]
    Power,
    Zsh,
}

impl Complete {
    pub fn run(&self) -> Result<Verdict> {
        let (command, name) = (&mut Arguments::command(), identity::name());
        // `generate` panics if it cannot write, as to a closed pipe.
        let script = &mut Vec::new();
        match self.shell {
            Shell::Bash => generate(shells::Bash, command, name, script),
            Shell::Elvish => generate(shells::Elvish, command, name, script),
            Shell::Fish => generate(shells::Fish, command, name, script),
            Shell::Nushell => generate(Nushell, command, name, script),
            Shell::Power => generate(shells::PowerShell, command, name, script),
            Shell::Zsh => generate(shells::Zsh, command, name, script),
        }
        io::stdout().write_all(script)?;
        Ok(Verdict::Passed)
    }
}
