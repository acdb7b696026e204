//! Reads each notation into a [`Grammar`].

mod code;
mod cursor;
mod flex;
mod lalrpop;
mod lrlex;
mod pegasus;
mod yacc;

use self::cursor::Cursor;
use crate::grammar::{Grammar, RuleId};
use crate::report::{Fault, Notes, Spot};
use crate::{ImportError, Source};

pub(crate) enum Files<'a> {
    Yacc(Cursor<'a>, Option<Cursor<'a>>),
    Lalrpop(Cursor<'a>),
    Pegasus(Cursor<'a>),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Notation {
    Yacc,
    Lex,
    Lalrpop,
    Pegasus,
}

impl<'a> Files<'a> {
    pub fn sort(sources: &'a [Source]) -> Result<Self, ImportError> {
        let mut files = Vec::new();
        for (file, source) in sources.iter().enumerate() {
            let extension = source.path.extension().unwrap_or_default();
            let notation = match &*extension.to_string_lossy().to_lowercase() {
                "y" | "yy" | "ypp" | "yxx" | "y++" | "yacc" => Notation::Yacc,
                "l" | "ll" | "lpp" | "lxx" | "l++" | "lex" | "flex" => Notation::Lex,
                "lalrpop" => Notation::Lalrpop,
                "grammar" => Notation::Pegasus,
                _ => return Err(ImportError::UnknownNotation(source.path.clone())),
            };
            files.push((notation, Cursor::new(&source.text, file)));
        }
        files.sort_by_key(|&(notation, _)| notation);
        Ok(match files[..] {
            [(Notation::Yacc, yacc)] => Self::Yacc(yacc, None),
            [(Notation::Yacc, yacc), (Notation::Lex, lex)] => Self::Yacc(yacc, Some(lex)),
            [(Notation::Lalrpop, file)] => Self::Lalrpop(file),
            [(Notation::Pegasus, file)] => Self::Pegasus(file),
            _ => return Err(ImportError::NotOneGrammar),
        })
    }

    pub fn read(&self, start: Option<&str>, notes: &mut Notes) -> Result<Grammar, Fault> {
        match *self {
            Self::Yacc(yacc, lex) => yacc::read(yacc, lex, start, notes),
            Self::Lalrpop(file) => lalrpop::read(file, start, notes),
            Self::Pegasus(file) => pegasus::read(file, start, notes),
        }
    }
}

fn start_rule(found: Option<RuleId>, name: &str, spot: Spot) -> Result<RuleId, Fault> {
    found.ok_or_else(|| spot.fault(format!("there is no rule `{name}` to start from")))
}

fn undefined(name: &str, spot: Spot) -> Fault {
    spot.fault(format!("`{name}` is neither a rule nor a token"))
}
