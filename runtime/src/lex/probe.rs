//! Lexing a text other than the one being parsed, to learn what a spelling stands for.

use super::{
    DeadEnds, DependencyList, EmptyTokens, Encoding, Input, Lexer, LineIndex, Reader, ScanState,
    Source, Text, Token,
};
use crate::ids::StateId;
use crate::position::Span;

impl Lexer<'_> {
    /// The first token of `text`, which is UTF-8, in `state`.
    pub fn probe(&mut self, text: &[u8], state: StateId, before: ScanState) -> Token {
        let (mut line_index, mut dependencies) = (LineIndex::default(), DependencyList::default());
        line_index.clear(true);
        let everything = [Span::EVERYTHING];
        let source = Source::new(
            Text::Whole(text),
            Encoding::Utf8,
            &everything,
            &mut line_index,
        );
        let mut lexer = Lexer {
            input: Input {
                grammar: self.input.grammar,
                reader: Reader::new(source),
                states: self.input.states,
                dependencies: &mut dependencies,
            },
            scanner: self.scanner.as_deref_mut(),
            dead_ends: &mut DeadEnds::default(),
            keywords: self.keywords,
            ..*self
        };
        lexer.next(state, 0, before, EmptyTokens::Refused)
    }
}
