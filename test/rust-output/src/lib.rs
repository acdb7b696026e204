//! The parsers under test. A warning in any of them fails the build.

#![deny(warnings, unsafe_code)]

use runs::{Lexer, Scanner, Token, ValidTokens};

treewright::include_parser!(
    /// A grammar with every feature, and a scanner in C.
    pub features
);
treewright::include_parser!(
    /// A real grammar, in ABI 14.
    pub workflow = "wdl"
);
treewright::include_parser!(
    /// Each character is `new` or has been seen before, but for a `}` in column 0.
    pub runs, scanner = Seen
);
treewright::include_parser!(
    /// With actions, for names that are hard to give to Rust.
    pub names
);
treewright::include_parser!(
    /// With actions, for each way of holding children.
    pub shapes
);

#[derive(Default)]
struct Seen(String);

impl Scanner for Seen {
    fn scan(&mut self, lexer: &mut Lexer<'_>, valid: ValidTokens<'_>) -> Option<Token> {
        while lexer.lookahead()?.is_whitespace() {
            lexer.skip();
        }
        let token = match lexer.lookahead()? {
            '}' if lexer.column() == 0 => Token::Rbrace,
            next if self.0.contains(next) => Token::Again,
            next => {
                self.0.push(next);
                Token::First
            }
        };
        lexer.advance();
        lexer.mark_end();
        lexer.advance();
        valid.contains(token).then_some(token)
    }

    fn serialize(&self, state: &mut Vec<u8>) {
        state.extend(self.0.bytes());
    }

    fn deserialize(&mut self, state: &[u8]) {
        self.0 = String::from_utf8_lossy(state).into_owned();
    }
}
