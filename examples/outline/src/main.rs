//! Numbers the items of an indented list on standard input:
//!
//! ```sh
//! printf -- '- fruit\n  - apple\n  - pear\n- bread\n' | cargo run -p example-outline
//! ```

#![deny(unsafe_code)]

use std::error::Error;
use std::io;

use outline::{Lexer, Scanner, Token, ValidTokens};

treewright::include_parser!(outline, scanner = Indents);

/// The indentation of each open list but the outermost.
#[derive(Default)]
struct Indents(Vec<u16>);

impl Scanner for Indents {
    fn scan(&mut self, lexer: &mut Lexer<'_>, valid: ValidTokens<'_>) -> Option<Token> {
        if valid.contains(Token::Recovery) {
            return None;
        }
        // The tokens are empty, so that several can be read from one line break.
        lexer.mark_end();
        let next = next_indentation(lexer)?;
        let current = self.0.last().copied().unwrap_or(0);
        if next > current && valid.contains(Token::Indent) {
            self.0.push(next);
            Some(Token::Indent)
        } else if next < current && valid.contains(Token::Dedent) {
            self.0.pop();
            Some(Token::Dedent)
        } else {
            valid.contains(Token::Newline).then_some(Token::Newline)
        }
    }

    fn serialize(&self, state: &mut Vec<u8>) {
        state.extend(self.0.iter().flat_map(|width| width.to_le_bytes()));
    }

    fn deserialize(&mut self, state: &[u8]) {
        let (widths, _) = state.as_chunks();
        self.0.clear();
        self.0
            .extend(widths.iter().copied().map(u16::from_le_bytes));
    }
}

/// The indentation of the next line that is not blank, if only white space is left on this one.
fn next_indentation(lexer: &mut Lexer<'_>) -> Option<u16> {
    let mut width = None;
    loop {
        match lexer.lookahead() {
            None => return Some(0),
            Some('\n') => width = Some(0),
            Some(' ' | '\t' | '\r') => width = width.map(|width: u16| width.saturating_add(1)),
            Some(_) => return width,
        }
        lexer.skip();
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let text = io::read_to_string(io::stdin())?;
    let mut parser = treewright::Parser::new();
    parser.set_language(&outline::LANGUAGE.into())?;
    let tree = parser.parse(&text, None).ok_or("the parse was cancelled")?;
    let root = tree.root_node();
    if root.has_error() {
        return Err(format!("syntax error in {}", root.to_sexp()).into());
    }
    print_items(root, "", &text);
    Ok(())
}

fn print_items(parent: treewright::Node<'_>, prefix: &str, text: &str) {
    let mut cursor = parent.walk();
    let items = parent.children(&mut cursor).filter(|c| c.kind() == "item");
    for (index, item) in items.enumerate() {
        let number = format!("{prefix}{}.", index + 1);
        if let Some(title) = item.child_by_field_name("title") {
            println!("{number} {}", &text[title.byte_range()]);
        }
        print_items(item, &number, text);
    }
}
