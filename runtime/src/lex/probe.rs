//! Lexing a text other than the one being parsed, to learn what a spelling stands for.

use treewright_tables::StateId;

use super::{DeadEnds, Encoding, Lexer, Reader, ScanState, Source, Stalls, Survey, Text, Token};
use crate::parse::Notes;
use crate::position::Span;

impl Lexer<'_> {
    /// The first token of `text`, which is UTF-8, in `state`.
    pub fn probe(&mut self, text: &[u8], state: StateId, before: ScanState) -> Token {
        let (mut survey, mut notes) = (Survey::default(), Notes::default());
        survey.clear(true);
        let everything = [Span::EVERYTHING];
        let source = Source::new(Text::Whole(text), Encoding::Utf8, &everything, &mut survey);
        let mut lexer = Lexer {
            reader: Reader::new(source),
            scanner: self.scanner.as_deref_mut(),
            states: self.states,
            notes: &mut notes,
            dead_ends: &mut DeadEnds::default(),
            keywords: self.keywords,
            ..*self
        };
        lexer.next(state, 0, before, Stalls::Refused)
    }
}
