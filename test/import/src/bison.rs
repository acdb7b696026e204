//! Bison and Flex, compiled with a driver. A case can bring its own `driver.c`.
//!
//! A case with a `stubs.h` is built without the program that it comes from. Its parser's actions are
//! blanked, and its lexer's actions get what they need from that header.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use regex::Regex;

use crate::sentences::Rules;
use crate::{Original, files_with, run, verdicts_of};

pub struct Bison {
    rules: Rules,
    program: PathBuf,
}

impl Bison {
    pub fn new(yacc: &Path, lex: &Path, scratch: &Path) -> Result<Self> {
        let tool = |name: &str| {
            let mut command = Command::new(name);
            command.current_dir(scratch);
            command
        };
        let case = yacc.parent().unwrap_or(yacc);
        let (mut yacc, mut lex) = (yacc.to_owned(), lex.to_owned());
        if case.join("stubs.h").exists() {
            let (parser, lexer) = (fs::read_to_string(&yacc)?, fs::read_to_string(&lex)?);
            (yacc, lex) = (scratch.join("alone.y"), scratch.join("alone.l"));
            fs::write(&yacc, alone(&without_actions(&parser)?)?)?;
            fs::write(
                &lex,
                alone(&lexer)?.replacen("%%\n", "%{\n#include \"parser.h\"\n%}\n%%\n", 1),
            )?;
        }
        run(tool("bison")
            .args(["--header=parser.h", "--xml=parser.xml", "-oparser.c"])
            .arg(yacc))?;
        run(tool("flex")
            .args(["--header-file=lexer.h", "-olexer.c"])
            .arg(lex))?;
        let mut sources = files_with(case, "c");
        if !case.join("driver.c").exists() {
            fs::write(scratch.join("driver.c"), include_str!("driver.c"))?;
            sources.push("driver.c".into());
        }
        fs::write(scratch.join("main.c"), include_str!("main.c"))?;
        let flags = [
            "-w",
            "-Wno-implicit-function-declaration",
            "-D_GNU_SOURCE",
            "-I.",
            "-oparser",
            "main.c",
            "parser.c",
            "lexer.c",
        ];
        run(tool("cc")
            .args(flags)
            .args(case.join("stubs.h").exists().then_some("-includestubs.h"))
            .arg("-I")
            .arg(case)
            .args(sources)
            .arg("-lm"))?;
        Ok(Self {
            rules: rules(&fs::read_to_string(scratch.join("parser.xml"))?)?,
            program: scratch.join("parser"),
        })
    }
}

/// A file without its last section, its program's headers, and its choice of names.
fn alone(file: &str) -> Result<String> {
    let sections = Vec::from_iter(file.splitn(3, "\n%%").take(2));
    let lines = r#"(?m)^\s*(#include "|%output|%name-prefix|%option (prefix|outfile|header)).*"#;
    Ok(Regex::new(lines)?
        .replace_all(&sections.join("\n%%"), "")
        .into_owned()
        + "\n")
}

fn without_actions(yacc: &str) -> Result<String> {
    let yacc = Regex::new(r"(?s)%\{.*?%\}")?.replace_all(yacc, "");
    let (declarations, rules) = yacc.split_at(yacc.find("\n%%").unwrap_or(0));
    let piece = Regex::new(r#"(?s)/\*.*?\*/|//[^\n]*|"(\\.|[^"])*"|'(\\.|[^'])'|."#)?;
    let (mut out, mut depth) = (declarations.to_owned(), 0);
    for piece in piece.find_iter(rules).map(|found| found.as_str()) {
        depth -= usize::from(piece == "}");
        out += if depth == 0 { piece } else { "" };
        depth += usize::from(piece == "{");
    }
    Ok(out)
}

/// A character or an alias is its own text. So is a name after its prefix; any other is in lower case.
fn rules(xml: &str) -> Result<Rules> {
    let text = |escaped: &str| {
        let escaped = escaped.replace("&quot;", "\"").replace("&lt;", "<");
        escaped.replace("&gt;", ">").replace("&amp;", "&")
    };
    let mut rules = Rules::default();
    let symbol = Regex::new("<symbol>(.*)</symbol>")?;
    for rule in Regex::new("(?s)<lhs>(.*?)</lhs>(.*?)</rule>")?.captures_iter(xml) {
        let symbols = symbol.captures_iter(&rule[2]).map(|found| text(&found[1]));
        rules.productions.push((text(&rule[1]), symbols.collect()));
    }
    rules.start = rules.productions.remove(0).1.remove(0);
    // The first three are the end of input, `error` and the undefined token.
    let terminal = Regex::new(r#"<terminal symbol-number="(\d+)"[^>]* name="([^"]*)""#)?;
    let prefix = Regex::new("^(TOK|K)_")?;
    for found in terminal
        .captures_iter(xml)
        .filter(|found| !matches!(&found[1], "0" | "1" | "2"))
    {
        let name = text(&found[2]);
        let spelling = match name.starts_with(['"', '\'']) {
            true => name[1..name.len() - 1].replace(r"\n", "\n"),
            false if prefix.is_match(&name) => prefix.replace(&name, "").into_owned(),
            false => name.to_lowercase(),
        };
        rules.tokens.insert(name, regex::escape(&spelling));
    }
    Ok(rules)
}

impl Original for Bison {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn accepts(&self, sentences: &[String]) -> Result<Vec<bool>> {
        verdicts_of(&self.program, sentences)
    }
}
