//! grmtools, through its libraries.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};
use cfgrammar::Symbol;
use cfgrammar::yacc::YaccGrammar;
use lrlex::{DefaultLexerTypes, LRNonStreamingLexerDef, LexerDef};
use lrpar::{RTParserBuilder, RecoveryKind};
use lrtable::{Minimiser, StateTable};

use crate::Original;
use crate::sentences::Rules;

pub struct Grmtools {
    rules: Rules,
    grammar: YaccGrammar,
    table: StateTable<u32>,
    lexer: LRNonStreamingLexerDef<DefaultLexerTypes>,
}

impl Grmtools {
    pub fn new(yacc: &Path, lex: &Path) -> Result<Self> {
        let grammar: YaccGrammar = fs::read_to_string(yacc)?
            .parse()
            .map_err(|e| anyhow!("{e:?}"))?;
        let (_, table) = lrtable::from_yacc(&grammar, Minimiser::Pager)?;
        let lexer = LRNonStreamingLexerDef::from_str(&fs::read_to_string(lex)?);
        let mut lexer = lexer.map_err(|errors| anyhow!("{errors:?}"))?;
        lexer.set_rule_ids(
            &grammar
                .tokens_map()
                .into_iter()
                .map(|(name, id)| (name, id.0))
                .collect(),
        );

        let name = |symbol: &Symbol<u32>| match *symbol {
            Symbol::Rule(rule) => grammar.rule_name_str(rule).to_owned(),
            Symbol::Token(token) => format!("'{}'", grammar.token_name(token).unwrap_or_default()),
        };
        let productions = grammar.iter_pidxs().map(|production| {
            let rule = name(&Symbol::Rule(grammar.prod_to_rule(production)));
            (rule, grammar.prod(production).iter().map(name).collect())
        });
        let tokens = lexer
            .iter_rules()
            .filter_map(|rule| Some((format!("'{}'", rule.name()?), rule.re_str().to_owned())));
        let rules = Rules {
            start: name(&Symbol::Rule(grammar.start_rule_idx())),
            productions: productions.collect(),
            tokens: tokens.collect(),
        };
        Ok(Self {
            rules,
            grammar,
            table,
            lexer,
        })
    }
}

impl Original for Grmtools {
    fn rules(&self) -> &Rules {
        &self.rules
    }

    fn accepts(&self, sentences: &[String]) -> Result<Vec<bool>> {
        let verdicts = sentences.iter().map(|sentence| {
            let parser =
                RTParserBuilder::new(&self.grammar, &self.table).recoverer(RecoveryKind::None);
            parser
                .parse_map(&self.lexer.lexer(sentence), &|_| (), &|_, _| ())
                .1
                .is_empty()
        });
        Ok(verdicts.collect())
    }
}
