//! The parts of a scanner's skeleton that depend on the grammar.

use anyhow::{Result, ensure};
use serde_json::Value;

/// C code for the blanks of `scanner.c`.
pub struct Skeleton {
    pub tokens: String,
    pub body: String,
}

impl Skeleton {
    /// For the grammar of a new project, whose one external token it finds.
    pub fn of_starter() -> Self {
        let body = include_str!("../../templates/scanner/comments.c.in");
        Self {
            tokens: "  TOKEN_BLOCK_COMMENT,".to_owned(),
            body: body.trim_end().to_owned(),
        }
    }

    /// For the `externals` of a `grammar.json`. It finds none of them yet.
    pub fn new(externals: &[Value]) -> Result<Self> {
        ensure!(
            !externals.is_empty(),
            "the grammar has no external tokens; list those that the scanner is to find first, \
             as in `externals: $ => [$.heredoc]`"
        );
        let (mut names, mut lines) = (Vec::new(), Vec::new());
        for (index, external) in externals.iter().enumerate() {
            let written = external.get("name").unwrap_or(&external["value"]);
            let words = written.as_str().unwrap_or_default();
            let words = words.split(|it: char| !it.is_ascii_alphanumeric());
            let mut name = Vec::from_iter(words.filter(|it| !it.is_empty()))
                .join("_")
                .to_uppercase();
            if name.is_empty() {
                name = index.to_string();
            }
            while names.contains(&name) {
                name += "_";
            }
            // As JSON, no text can end the comment or join the next line to it.
            lines.push(match external["type"] == "SYMBOL" {
                true => format!("  TOKEN_{name},"),
                false => format!("  TOKEN_{name}, // {written}"),
            });
            names.push(name);
        }
        let branch = |name: &String| {
            format!(
                "\n  if (valid_symbols[TOKEN_{name}]) {{\n    \
                 // If the token is here: advance over it, set lexer->result_symbol, and return true.\n  }}"
            )
        };
        Ok(Self {
            tokens: lines.join("\n"),
            body: format!(
                "  (void)lexer;\n{}\n  return false;",
                String::from_iter(names.iter().map(branch))
            ),
        })
    }
}
