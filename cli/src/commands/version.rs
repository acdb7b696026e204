//! `treewright version`

use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use treewright_system::files::replace_files;

use super::Verdict;
use crate::{console, version_fields};

#[derive(clap::Args)]
pub struct Version {
    /// The new version, such as 1.2.3
    #[arg(conflicts_with = "bump")]
    version: Option<semver::Version>,
    /// Raise this part of the current version
    #[arg(long, value_enum, value_name = "PART")]
    bump: Option<Part>,
    /// The project's directory
    #[arg(short = 'p', long, value_name = "DIR", default_value = ".")]
    grammar_path: PathBuf,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Part {
    Patch,
    Minor,
    Major,
}

impl Version {
    pub fn run(&self) -> Result<Verdict> {
        let root = &self.grammar_path;
        let new = match (&self.version, self.bump) {
            (Some(version), _) => version.clone(),
            (None, Some(part)) => raised(&version_fields::current(root)?, part)
                .context("that part of the version is as high as it can be")?,
            (None, None) => {
                let current = version_fields::current(root)?;
                writeln!(io::stdout(), "Current version: {current}")?;
                return Ok(Verdict::Passed);
            }
        };
        let files = version_fields::with_version(root, &new)?;
        replace_files(&files)?;
        for (path, _) in &files {
            let name = path.strip_prefix(root).unwrap_or(path).display();
            console::notice(format_args!("Set the version to {new} in {name}"));
        }
        console::notice("A parser holds its version, so generate it again.");
        Ok(Verdict::Passed)
    }
}

fn raised(old: &semver::Version, part: Part) -> Option<semver::Version> {
    Some(match part {
        Part::Patch => semver::Version::new(old.major, old.minor, old.patch.checked_add(1)?),
        Part::Minor => semver::Version::new(old.major, old.minor.checked_add(1)?, 0),
        Part::Major => semver::Version::new(old.major.checked_add(1)?, 0, 0),
    })
}
