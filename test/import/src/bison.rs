//! Bison and Flex, compiled with a driver. A case can bring its own `driver.c`.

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
        run(tool("bison")
            .args(["--header=parser.h", "--xml=parser.xml", "-oparser.c"])
            .arg(yacc))?;
        run(tool("flex")
            .args(["--header-file=lexer.h", "-olexer.c"])
            .arg(lex))?;
        let case = yacc.parent().unwrap_or(yacc);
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

/// A character or an alias is its own text, and any other token its name in lower case.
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
    for found in terminal
        .captures_iter(xml)
        .filter(|found| !matches!(&found[1], "0" | "1" | "2"))
    {
        let name = text(&found[2]);
        let spelling = match name.starts_with(['"', '\'']) {
            true => name[1..name.len() - 1].replace(r"\n", "\n"),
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
