//! The declarations and rules of a `.y` file, as they are written.

use std::sync::LazyLock;

use regex::Regex;

use crate::grammar::{Method, Precedence, Tie};
use crate::limits;
use crate::read::Cursor;
use crate::read::code::Code;
use crate::report::{Fault, Notes, Spot};

static GRMTOOLS_MARK: LazyLock<Regex> = LazyLock::new(|| {
    let marks = r"(?m)^\s*%(grmtools|actiontype|avoid_insert|epp)\b|^%%\s*(//.*\s*)*[\w.]+\s*->";
    Regex::new(marks).expect("the pattern is fixed")
});

/// Declarations that say nothing about the language, with `-` for `_`.
const IGNORED: &str = "actiontype avoid-insert code debug defines destructor epp error-verbose expect \
    expect-rr expect-unused file-prefix fixed-output-files grmtools header initial-action language \
    lex-param locations name-prefix no-lines nondeterministic-parser nterm output param parse-generics \
    parse-param printer pure-parser require skeleton token-table type union verbose yacc";

/// What an action can change the course of the parse with.
const STEERING: &str = "YYABORT YYACCEPT YYBACKUP YYERROR yyclearin yylex";

pub(super) struct File<'a> {
    pub is_grmtools: bool,
    pub tokens: Vec<TokenDeclaration<'a>>,
    pub levels: Vec<(Precedence, Vec<Mention<'a>>)>,
    pub alternatives: Vec<Alternative<'a>>,
    pub start: Option<(&'a str, Spot)>,
    pub method: Method,
    pub forks: bool,
    pub has_default_precedence: bool,
    pub token_prefix: &'a str,
}

pub(super) struct TokenDeclaration<'a> {
    pub token: Mention<'a>,
    pub alias: Option<String>,
    /// Whether its number is 0.
    pub is_end: bool,
}

pub(super) struct Alternative<'a> {
    pub rule: (&'a str, Spot),
    pub elements: Vec<Element<'a>>,
    pub precedence: Option<Mention<'a>>,
}

pub(super) enum Element<'a> {
    Symbol(Mention<'a>),
    /// In the middle of an alternative.
    Action(Spot),
}

pub(super) struct Mention<'a> {
    pub name: Name<'a>,
    pub spot: Spot,
}

pub(super) enum Name<'a> {
    Word(&'a str),
    Character(char),
    Quoted(String),
}

struct Parser<'a, 'n> {
    cursor: Cursor<'a>,
    code: Code,
    file: File<'a>,
    actions: Vec<Spot>,
    notes: &'n mut Notes,
}

impl<'a> File<'a> {
    pub fn read(cursor: Cursor<'a>, has_lrlex: bool, notes: &mut Notes) -> Result<Self, Fault> {
        let is_grmtools = has_lrlex || GRMTOOLS_MARK.is_match(cursor.rest());
        let mut parser = Parser {
            cursor,
            code: if is_grmtools { Code::Rust } else { Code::C },
            file: Self {
                is_grmtools,
                tokens: Vec::new(),
                levels: Vec::new(),
                alternatives: Vec::new(),
                start: None,
                method: if is_grmtools {
                    Method::Pager
                } else {
                    Method::Lalr
                },
                forks: false,
                has_default_precedence: true,
                token_prefix: "",
            },
            actions: Vec::new(),
            notes,
        };
        while !parser.space()?.eat("%%") {
            if !parser.cursor.eat(";") {
                parser.declaration("a declaration or `%%`")?;
            }
        }
        while !parser.space()?.is_at("%%") && !parser.cursor.is_at_end() {
            match parser.cursor.peek() {
                Some(';') => _ = parser.cursor.bump(),
                Some('%') => parser.declaration("a rule")?,
                _ => parser.rule()?,
            }
        }
        if parser.file.alternatives.is_empty() {
            return Err(parser.cursor.expected("a rule"));
        }
        parser.notes.actions_left_behind(&parser.actions);
        Ok(parser.file)
    }
}

impl<'a> Parser<'a, '_> {
    fn space(&mut self) -> Result<&mut Cursor<'a>, Fault> {
        Code::C.skip_space(&mut self.cursor)?;
        Ok(&mut self.cursor)
    }

    fn identifier(&mut self) -> Option<&'a str> {
        let starts = |c: char| c.is_alphabetic() || c == '_' || c == '.';
        let continues = |c: char| starts(c) || c.is_numeric() || c == '-';
        let mut ahead = self.cursor;
        let word = ahead
            .peek()
            .filter(|&c| starts(c))
            .map(|_| ahead.take_while(continues))?;
        let arrow = usize::from(word.ends_with('-') && ahead.is_at(">"));
        Some(self.cursor.advance(word.len() - arrow))
    }

    fn declaration(&mut self, wanted: &str) -> Result<(), Fault> {
        let spot = self.cursor.spot();
        if self.cursor.is_at("%{") {
            return self.cursor.skip_between("%{", "%}");
        }
        if !self.cursor.eat("%") {
            return Err(self.cursor.expected(wanted));
        }
        let directive = self.identifier().unwrap_or_default().replace('_', "-");
        match &*directive {
            "token" | "term" => self.token_declarations()?,
            "left" => self.level(Tie::Reduce)?,
            "right" => self.level(Tie::Shift)?,
            "nonassoc" | "binary" => self.level(Tie::Error)?,
            "precedence" => self.level(Tie::Undecided)?,
            "start" => {
                let spot = self.space()?.spot();
                let name = self
                    .identifier()
                    .ok_or_else(|| self.cursor.expected("a rule's name"))?;
                self.file.start.get_or_insert((name, spot));
                self.skip_arguments()?;
            }
            "define" => {
                self.space()?;
                let variable = self.identifier();
                let value = self.skip_arguments()?.trim_start();
                let value = value.trim_start_matches(['{', '"']).trim_start();
                match (variable, Cursor::new(value, 0).word()) {
                    (Some("lr.type"), "ielr" | "canonical") => self.file.method = Method::Canonical,
                    (Some("api.token.prefix"), prefix) => self.file.token_prefix = prefix,
                    _ => {}
                }
            }
            "glr-parser" => self.file.forks = true,
            "default-prec" => self.file.has_default_precedence = true,
            "no-default-prec" => self.file.has_default_precedence = false,
            "implicit-tokens" => {
                self.notes.add(
                    spot,
                    "`%implicit_tokens` is left out; add its tokens to `extras`",
                );
                self.skip_arguments()?;
            }
            "actiontype" | "parse-param" | "parse-generics" if self.file.is_grmtools => {
                self.cursor.line();
            }
            _ if IGNORED.split(' ').any(|known| known == directive) => _ = self.skip_arguments()?,
            _ => return Err(spot.fault(format!("unknown declaration `%{directive}`"))),
        }
        Ok(())
    }

    fn skip_arguments(&mut self) -> Result<&'a str, Fault> {
        let start = self.cursor.spot();
        self.code.skip_until(&mut self.cursor, "%;")?;
        Ok(self.cursor.since(start))
    }

    /// The next symbol in a declaration, and its number.
    fn declared(&mut self) -> Result<Option<(Mention<'a>, &'a str)>, Fault> {
        while matches!(self.space()?.peek(), Some('<' | ',')) {
            if !self.cursor.eat(",") {
                self.code.skip_block(&mut self.cursor)?;
            }
        }
        let Some(mention) = self.mention()? else {
            return Ok(None);
        };
        let is_numbered = self.space()?.peek().is_some_and(|c| c.is_ascii_digit());
        Ok(Some((
            mention,
            if is_numbered { self.cursor.word() } else { "" },
        )))
    }

    fn token_declarations(&mut self) -> Result<(), Fault> {
        while let Some((token, number)) = self.declared()? {
            let is_translated = self.space()?.eat("_(");
            let has_alias = !self.file.is_grmtools && self.space()?.is_at("\"");
            let alias = has_alias.then(|| self.quoted()).transpose()?;
            if is_translated {
                self.space()?.expect(")")?;
            }
            self.file.tokens.push(TokenDeclaration {
                token,
                alias,
                is_end: number == "0",
            });
        }
        Ok(())
    }

    fn level(&mut self, tie: Tie) -> Result<(), Fault> {
        let mut members = Vec::new();
        while let Some((member, _)) = self.declared()? {
            members.push(member);
        }
        if members.is_empty() {
            return Err(self.cursor.expected("a token"));
        }
        let level = self.file.levels.len() + 1;
        self.file.levels.push((Precedence { level, tie }, members));
        Ok(())
    }

    fn mention(&mut self) -> Result<Option<Mention<'a>>, Fault> {
        let spot = self.space()?.spot();
        let name = match self.cursor.peek() {
            Some('\'') if !self.file.is_grmtools => {
                let only = self.quoted()?.parse();
                Name::Character(only.map_err(|_| spot.fault("single quotes hold one character"))?)
            }
            Some('\'' | '"') => Name::Quoted(self.quoted()?),
            _ => match self.identifier() {
                Some(word) => Name::Word(word),
                None => return Ok(None),
            },
        };
        Ok(Some(Mention { name, spot }))
    }

    /// grmtools has no escapes, and a quote can be the first character.
    fn quoted(&mut self) -> Result<String, Fault> {
        let (spot, quote) = (self.cursor.spot(), self.cursor.bump());
        let mut text = String::new();
        loop {
            match self.cursor.bump() {
                None | Some('\n') => return Err(spot.fault("this quote is never closed")),
                c if c == quote && !(self.file.is_grmtools && text.is_empty()) => return Ok(text),
                Some('\\') if !self.file.is_grmtools => text.push(self.cursor.escape()?),
                Some(c) => text.push(c),
            }
        }
    }

    /// A rule's name and its colon. Between them may be a name for actions, or a type.
    fn head(&mut self) -> Result<(&'a str, Spot), Fault> {
        let spot = self.cursor.spot();
        let name = self
            .identifier()
            .ok_or_else(|| self.cursor.expected("a rule's name"))?;
        if self.space()?.is_at("[") {
            self.cursor.skip_between("[", "]")?;
        }
        if self.space()?.eat("->") {
            self.code.skip_until(&mut self.cursor, ":;")?;
            while self.cursor.eat("::") {
                self.code.skip_until(&mut self.cursor, ":;")?;
            }
        }
        self.space()?.expect(":")?;
        Ok((name, spot))
    }

    fn is_at_head(&mut self) -> bool {
        let before = self.cursor;
        let is_head = self.identifier().is_some() && {
            self.cursor = before;
            self.head().is_ok()
        };
        self.cursor = before;
        is_head
    }

    fn rule(&mut self) -> Result<(), Fault> {
        let rule = self.head()?;
        loop {
            let alternative = self.alternative(rule)?;
            self.file.alternatives.push(alternative);
            while self.space()?.eat(";") {}
            if !self.cursor.eat("|") {
                return Ok(());
            }
        }
    }

    fn alternative(&mut self, rule: (&'a str, Spot)) -> Result<Alternative<'a>, Fault> {
        let (mut elements, mut precedence, mut action) = (Vec::new(), None, None);
        loop {
            let spot = self.space()?.spot();
            spot.within(limits::ALTERNATIVE_LENGTH, elements.len())?;
            let mut ahead = self.cursor;
            let is_declaration = ahead.eat("%")
                && !ahead.is_at("?")
                && !matches!(
                    ahead.word(),
                    "empty" | "prec" | "expect" | "dprec" | "merge"
                );
            let is_over = is_declaration || self.is_at_head();
            match self.cursor.peek().filter(|_| !is_over) {
                None | Some('|' | ';') => break,
                Some('{') => {
                    self.action()?;
                    elements.extend(action.replace(spot).map(Element::Action));
                }
                // The oldest Yacc has one before an action.
                Some('=') => _ = self.cursor.bump(),
                Some('[' | '<') => self.code.skip_block(&mut self.cursor)?,
                Some('%') => precedence = self.annotation()?.or(precedence),
                _ => {
                    let wanted = "a symbol, an action, `|` or `;`";
                    let mention = self
                        .mention()?
                        .ok_or_else(|| self.cursor.expected(wanted))?;
                    elements.extend(action.take().map(Element::Action));
                    elements.push(Element::Symbol(mention));
                }
            }
        }
        Ok(Alternative {
            rule,
            elements,
            precedence,
        })
    }

    fn action(&mut self) -> Result<(), Fault> {
        let spot = self.cursor.spot();
        self.actions.push(spot);
        self.code.skip_block(&mut self.cursor)?;
        let mut words = self
            .cursor
            .since(spot)
            .split(|c: char| !c.is_alphanumeric() && c != '_');
        let steers = |word: &&str| STEERING.split(' ').any(|known| known == *word);
        if let Some(word) = words.find(steers) {
            let message = format!("this action steers the parser with `{word}`, which is left out");
            self.notes.add(spot, message);
        }
        Ok(())
    }

    /// Reads a directive inside an alternative. `%prec` gives its token.
    fn annotation(&mut self) -> Result<Option<Mention<'a>>, Fault> {
        let spot = self.cursor.spot();
        self.cursor.bump();
        let directive = if self.cursor.eat("?") {
            Some("?")
        } else {
            self.identifier()
        };
        match directive.unwrap_or_default() {
            "empty" => {}
            "prec" => {
                return self
                    .mention()?
                    .ok_or_else(|| self.cursor.expected("a token"))
                    .map(Some);
            }
            "expect" | "expect-rr" => _ = self.space()?.word(),
            name @ ("dprec" | "merge" | "?") => {
                match self.space()?.peek() {
                    Some('<' | '{') => self.code.skip_block(&mut self.cursor)?,
                    _ => _ = self.cursor.word(),
                }
                let message =
                    format!("`%{name}` is left out, so it no longer chooses among readings");
                self.notes.add(spot, message);
            }
            other => return Err(spot.fault(format!("`%{other}` cannot stand in a rule"))),
        }
        Ok(None)
    }
}
