//! LALRPOP. The grammar's types and actions need its own crate, so they are blanked first. The
//! importer is given the file as it was.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, anyhow};
use regex::Regex;

use crate::sentences::Rules;
use crate::{Original, run, verdicts_of};

const MANIFEST: &str = r#"[workspace]
[package]
name = "judge"
edition = "2024"
[[bin]]
name = "judge"
path = "main.rs"
[dependencies]
lalrpop-util = { version = "=0.23.2", features = ["lexer", "unicode"] }
[profile.dev]
debug = false
"#;

const MAIN: &str = r#"#![allow(warnings)]
mod grammar;
static RECOVERED: std::sync::atomic::AtomicBool = std::sync::atomic::AtomicBool::new(false);
fn recovered(is_so: bool) -> bool {
    RECOVERED.swap(is_so, std::sync::atomic::Ordering::Relaxed)
}
fn main() {
    let parser = grammar::STARTParser::new();
    for sentence in std::io::read_to_string(std::io::stdin()).unwrap().split_terminator('\0') {
        print!("{}", u8::from(parser.parse(sentence).is_ok() & !recovered(false)));
    }
}
"#;

/// A string, raw or not.
const STRING: &str = r##"r#"(?s:.*?)"#|r"[^"]*"|"(?:\\.|[^"\\])*""##;

pub struct Lalrpop {
    rules: Rules,
    program: PathBuf,
}

impl Lalrpop {
    /// The first public rule is the start.
    pub fn new(file: &Path, work: &Path) -> Result<Self> {
        let folder = work.join("lalrpop");
        let text = fs::read_to_string(file)?;
        let start = &Regex::new(r"(?m)^pub (\w+)")?
            .captures(&text)
            .context("no public rule")?[1];
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("Cargo.toml"), MANIFEST)?;
        fs::write(folder.join("main.rs"), MAIN.replace("START", start))?;
        fs::write(folder.join("grammar.lalrpop"), without_code(&text, start)?)?;
        let mut generator = ::lalrpop::Configuration::new();
        let generator = generator.force_build(true).emit_comments(false).log_quiet();
        generator
            .process_file(folder.join("grammar.lalrpop"))
            .map_err(|e| anyhow!("{e}"))?;
        run(Command::new("cargo")
            .args(["build", "--target-dir=target"])
            .current_dir(&folder))?;
        Ok(Self {
            rules: rules(&fs::read_to_string(folder.join("grammar.rs"))?, start)?,
            program: folder.join("target/debug/judge"),
        })
    }
}

/// Relies on each item starting its line.
fn without_code(text: &str, start: &str) -> Result<String> {
    let piece = Regex::new(&format!(r"{STRING}|'(?:\\.|.)'|//.*|=>\??|![=~]|(?s:.)"))?;
    let mut items = Vec::<String>::new();
    for line in text.lines() {
        match items.last_mut() {
            Some(item) if !line.starts_with(|c: char| c.is_alphabetic() || c == '#') => {
                *item += line
            }
            _ => items.push(line.to_owned()),
        }
        items
            .last_mut()
            .into_iter()
            .for_each(|item| item.push('\n'));
    }
    let head = Regex::new(r"^(?:pub )?(\w+(?:<[^>]*>)?)\s*(?::[^=]*)?=")?;
    let mut out = "grammar;\n".to_owned();
    for item in items {
        let Some(found) = head.captures(&item) else {
            out += if item.starts_with("match") || item.starts_with("#[inline") {
                &item
            } else {
                ""
            };
            continue;
        };
        out += &format!(
            "{} {}: () =",
            if &found[1] == start { "pub" } else { "" },
            &found[1]
        );
        // How many brackets the current action has open.
        let (mut depth, mut recovers) = (None, false);
        for piece in piece
            .find_iter(&item[found[0].len()..])
            .map(|found| found.as_str())
        {
            match (depth, piece) {
                (None, "=>" | "=>?") => {
                    out += if std::mem::take(&mut recovers) {
                        "=> drop(crate::recovered(true))"
                    } else {
                        "=> ()"
                    };
                    depth = Some(0);
                }
                (None, _) | (Some(0), "," | ";" | "}") => {
                    (depth, recovers) = (None, recovers || piece == "!");
                    out += piece;
                }
                (Some(open), "(" | "[" | "{") => depth = Some(open + 1),
                (Some(open), ")" | "]" | "}") => depth = Some(open - 1),
                _ => {}
            }
        }
    }
    Ok(out)
}

/// The generated parser has each production in a comment: `// A = B, "c" => ActionFn(1);`.
fn rules(parser: &str, start: &str) -> Result<Rules> {
    let piece = Regex::new(&format!(r"{STRING}|, | = |(?s:.)"))?;
    let mut rules = Rules {
        start: start.to_owned(),
        ..Rules::default()
    };
    for comment in Regex::new(r"(?m)^ *// (.* = .*) => ActionFn")?.captures_iter(parser) {
        let (mut symbols, mut depth) = (vec![String::new()], 0);
        for piece in piece.find_iter(&comment[1]).map(|found| found.as_str()) {
            depth += i32::from(matches!(piece, "(" | "<")) - i32::from(matches!(piece, ")" | ">"));
            match symbols.last_mut() {
                Some(symbol) if depth > 0 || !matches!(piece, ", " | " = ") => *symbol += piece,
                _ => symbols.push(String::new()),
            }
        }
        symbols.retain(|symbol| !symbol.trim().is_empty());
        rules.productions.push((symbols.remove(0), symbols));
    }
    rules.productions.sort();
    rules.productions.dedup();
    for symbol in rules.productions.iter().flat_map(|(_, symbols)| symbols) {
        let inner =
            |opening: &str, closing: &str| symbol.strip_prefix(opening)?.strip_suffix(closing);
        let pattern = match (inner("r#\"", "\"#"), inner("\"", "\"")) {
            _ if symbol == "error" || rules.productions.iter().any(|(rule, _)| rule == symbol) => {
                continue;
            }
            (Some(regex), _) => regex.replace("\\\"", "\"").replace(r"\\", r"\"),
            (_, Some(text)) => regex::escape(text),
            _ => symbol.to_lowercase(),
        };
        rules.tokens.insert(symbol.clone(), pattern);
    }
    Ok(rules)
}

impl Original for Lalrpop {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn accepts(&self, sentences: &[String]) -> Result<Vec<bool>> {
        verdicts_of(&self.program, sentences)
    }
}
