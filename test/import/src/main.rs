//! Checks that imported grammars accept and reject the same sentences as the tools that they were
//! written for.
//!
//! Usage: `compare-imports TREEWRIGHT WORK_FOLDER RANDOM_COUNT CASE_FOLDER...`
//!
//! Sentences are derived from the rules as the original tool reports them, with no regard for
//! precedence, and half are then damaged. Nothing in them comes from the importer.

#![forbid(unsafe_code)]

mod bison;
mod grmtools;
mod lalrpop;
mod pegasus;
mod random;
mod sentences;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};

use crate::sentences::Rules;

const SENTENCES: usize = 2000;
const SENTENCES_OF_RANDOM_GRAMMARS: usize = 200;

/// A grammar in the hands of its own tool.
trait Original {
    fn rules(&self) -> &Rules;
    fn accepts(&self, sentences: &[String]) -> Result<Vec<bool>>;
}

struct Tally {
    productions: usize,
    accepted: usize,
    rejected: usize,
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [treewright, work, random_count, cases @ ..] = &arguments[..] else {
        bail!("usage: compare-imports TREEWRIGHT WORK_FOLDER RANDOM_COUNT CASE_FOLDER...");
    };
    let (treewright, work) = (Path::new(treewright), Path::new(work));
    for case in cases.iter().map(Path::new) {
        let name = case.file_name().unwrap_or_default().display();
        let tally = compare(treewright, work, case, SENTENCES).context(name.to_string())?;
        let Tally {
            productions,
            accepted,
            rejected,
        } = tally;
        println!(
            "{name:<20} {productions:>4} productions {accepted:>5} accepted {rejected:>5} rejected by both"
        );
        ensure!(
            accepted.min(rejected) >= SENTENCES / 10,
            "{name}: too few of one kind to tell"
        );
    }
    for (tool, write) in random::WRITERS {
        let (mut accepted, mut rejected) = (0, 0);
        for seed in 0..random_count.parse()? {
            let case = tempfile::tempdir()?;
            let text = write(seed, case.path())?;
            let tally = compare(treewright, work, case.path(), SENTENCES_OF_RANDOM_GRAMMARS);
            let tally = tally.with_context(|| format!("{tool}, seed {seed}:\n{text}"))?;
            (accepted, rejected) = (accepted + tally.accepted, rejected + tally.rejected);
        }
        println!(
            "{tool:<20} {random_count:>4} grammars    {accepted:>5} accepted {rejected:>5} rejected by both"
        );
    }
    Ok(())
}

fn compare(treewright: &Path, work: &Path, case: &Path, count: usize) -> Result<Tally> {
    let scratch = tempfile::tempdir()?;
    let scratch = scratch.path();
    let files = ["y", "l", "lalrpop", "grammar"].map(|extension| files_with(case, extension));
    let files = files.concat();
    let original: Box<dyn Original> = match &files[..] {
        [yacc, lex] if fs::read_to_string(yacc)?.starts_with("%grmtools") => {
            Box::new(grmtools::Grmtools::new(yacc, lex)?)
        }
        [yacc, lex] => Box::new(bison::Bison::new(yacc, lex, scratch)?),
        [file] if file.extension() == Some("lalrpop".as_ref()) => {
            Box::new(lalrpop::Lalrpop::new(file, work)?)
        }
        [file] => Box::new(pegasus::Pegasus::new(file)?),
        _ => bail!("{} does not hold one grammar", case.display()),
    };
    let spellings = fs::read_to_string(case.join("spellings")).unwrap_or_default();
    let sentences = original.rules().sentences(&spellings, count)?;
    let expected = original.accepts(&sentences)?;
    ensure!(
        expected.len() == count,
        "the original gave {} verdicts",
        expected.len()
    );
    let found = imported_accepts(treewright, &files, scratch, &sentences)?;

    let verdicts = sentences.iter().zip(expected.iter().zip(&found));
    let mut wrong = Vec::from_iter(verdicts.filter(|(_, (theirs, ours))| theirs != ours));
    wrong.sort_by_key(|(sentence, _)| sentence.len());
    if let Some((sentence, (is_accepted, _))) = wrong.first() {
        let verb = if **is_accepted { "accepts" } else { "rejects" };
        bail!(
            "{} verdicts differ; only the original {verb} {sentence:?}",
            wrong.len()
        );
    }
    let accepted = expected.iter().filter(|&&verdict| verdict).count();
    Ok(Tally {
        productions: original.rules().productions.len(),
        accepted,
        rejected: count - accepted,
    })
}

fn imported_accepts(
    treewright: &Path,
    files: &[PathBuf],
    scratch: &Path,
    sentences: &[String],
) -> Result<Vec<bool>> {
    let project = scratch.join("project");
    let command = |name: &str| {
        let mut command = Command::new(treewright);
        command
            .env("TREE_SITTER_DIR", scratch)
            .env("TREE_SITTER_LIBDIR", scratch);
        command.arg(name);
        command
    };
    match run(command("import").args(files).arg("-o").arg(&project)) {
        Err(error) if error.to_string().contains("matches no text") => {
            return Ok(vec![false; sentences.len()]);
        }
        other => other?,
    };
    let names = Vec::from_iter((0..sentences.len()).map(|number| format!("{number}.txt")));
    for (name, sentence) in names.iter().zip(sentences) {
        fs::write(project.join(name), sentence)?;
    }
    // Each file gets a line, which ends with its first error if it has one.
    let output = command("parse")
        .args(["--quiet", "--time"])
        .args(&names)
        .current_dir(&project)
        .output()?;
    let summaries = String::from_utf8_lossy(&output.stdout);
    let summaries = summaries.lines().filter(|line| line.contains("Parse:"));
    let verdicts = Vec::from_iter(summaries.map(|line| !line.contains('(')));
    ensure!(
        verdicts.len() == names.len(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(verdicts)
}

fn files_with(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    paths
        .filter(|path| path.extension() == Some(extension.as_ref()))
        .collect()
}

fn run(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("{command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?}\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Runs a program that reads sentences, each ended by a NUL, and prints 1 or 0 for each.
fn verdicts_of(program: &Path, sentences: &[String]) -> Result<Vec<bool>> {
    let input = tempfile::NamedTempFile::new()?;
    fs::write(&input, sentences.join("\0") + "\0")?;
    let verdicts = run(Command::new(program).stdin(input.reopen()?))?;
    Ok(verdicts.chars().map(|digit| digit == '1').collect())
}
