//! The items of a `.lalrpop` file, as they are written, without their types and actions.

use crate::limits;
use crate::read::Cursor;
use crate::read::code::{Code, raw_string};
use crate::report::{Fault, Notes, Spot};

#[derive(Default)]
pub(super) struct File<'a> {
    pub definitions: Vec<Definition<'a>>,
    /// The `match` block and each `else`, whose earlier groups win ties.
    pub groups: Vec<Vec<(MatchItem, Spot)>>,
    /// Where the tokens of an external lexer are declared.
    pub external: Option<Spot>,
    /// Each of them, and whether it carries a value.
    pub external_tokens: Vec<(Terminal, Spot, bool)>,
}

pub(super) struct Definition<'a> {
    pub name: &'a str,
    pub spot: Spot,
    pub is_public: bool,
    pub is_inline: bool,
    pub parameters: Vec<&'a str>,
    pub alternatives: Vec<Alternative<'a>>,
}

pub(super) struct Alternative<'a> {
    pub spot: Spot,
    pub symbols: Vec<Symbol<'a>>,
    pub condition: Option<Condition<'a>>,
    pub level: Option<u32>,
    pub side: Option<String>,
}

pub(super) struct Condition<'a> {
    pub parameter: &'a str,
    pub operator: &'static str,
    pub text: String,
}

pub(super) enum Symbol<'a> {
    /// With a macro's arguments.
    Name(&'a str, Vec<Symbol<'a>>, Spot),
    Terminal(Terminal, Spot),
    Group(Vec<Symbol<'a>>),
    Repeat(Box<Symbol<'a>>, char),
    Recovery(Spot),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Terminal {
    Quoted(String),
    Regex(String),
    Bare(String),
}

pub(super) enum MatchItem {
    /// `_`
    AllOthers,
    Token(Terminal, Terminal),
    Skip(Terminal),
}

#[derive(Default)]
struct Attributes {
    is_inline: bool,
    is_off: bool,
    level: Option<u32>,
    side: Option<String>,
}

struct Parser<'a, 'n> {
    cursor: Cursor<'a>,
    actions: Vec<Spot>,
    notes: &'n mut Notes,
}

impl<'a> File<'a> {
    pub fn read(cursor: Cursor<'a>, notes: &mut Notes) -> Result<Self, Fault> {
        let mut parser = Parser {
            cursor,
            actions: Vec::new(),
            notes,
        };
        let mut file = Self::default();
        let mut has_header = false;
        while !parser.space()?.is_at_end() {
            let attributes = parser.attributes()?;
            let is_header = !has_header && parser.cursor.eat_word("grammar");
            if is_header || parser.cursor.eat_word("use") {
                has_header |= is_header;
                Code::Rust.skip_until(&mut parser.cursor, ";")?;
                parser.cursor.expect(";")?;
            } else if !has_header {
                return Err(parser.cursor.expected("`grammar;`"));
            } else if parser.cursor.eat_word("match") {
                parser.match_block(&mut file)?;
            } else if parser.cursor.eat_word("extern") {
                parser.extern_block(&mut file)?;
            } else {
                let definition = parser.definition(attributes.is_inline)?;
                (file.definitions).extend((!attributes.is_off).then_some(definition));
            }
        }
        if file.definitions.is_empty() {
            return Err(parser.cursor.expected("a rule"));
        }
        parser.notes.actions_left_behind(&parser.actions);
        Ok(file)
    }
}

impl<'a> Parser<'a, '_> {
    fn space(&mut self) -> Result<&mut Cursor<'a>, Fault> {
        Code::Rust.skip_space(&mut self.cursor)?;
        Ok(&mut self.cursor)
    }

    fn name(&mut self) -> Result<&'a str, Fault> {
        if self.space()?.eat("`") {
            let name = self.cursor.take_while(|c| c != '`' && c != '\n');
            return self.cursor.expect("`").map(|()| name);
        }
        match self.cursor.word() {
            "" => Err(self.cursor.expected("a name")),
            name => Ok(name),
        }
    }

    /// Reads items with commas between, up to `closing`.
    fn list<T>(
        &mut self,
        closing: &str,
        mut item: impl FnMut(&mut Self) -> Result<T, Fault>,
    ) -> Result<Vec<T>, Fault> {
        let mut items = Vec::new();
        while !self.space()?.eat(closing) {
            items.push(item(self)?);
            if !self.space()?.eat(",") && !self.cursor.is_at(closing) {
                return Err(self.cursor.expected(&format!("`,` or `{closing}`")));
            }
        }
        Ok(items)
    }

    fn attributes(&mut self) -> Result<Attributes, Fault> {
        let mut all = Attributes::default();
        while self.space()?.eat("#") {
            let spot = self.cursor.spot();
            self.cursor.eat("!");
            let mut after = *self.space()?;
            self.cursor.expect("[")?;
            Code::Rust.skip_block(&mut after)?;
            match self.name()? {
                "inline" => all.is_inline = true,
                "precedence" => {
                    let level = self.argument("level")?.parse();
                    all.level = Some(level.map_err(|_| spot.fault("a level is a number"))?);
                }
                "assoc" => all.side = Some(self.argument("side")?),
                "cfg" => {
                    all.is_off |= !self.is_on_without_features(0)?;
                    self.notes
                        .add(spot, "`cfg` is read as if no feature were on");
                }
                _ => {}
            }
            self.cursor = after;
        }
        Ok(all)
    }

    fn argument(&mut self, key: &str) -> Result<String, Fault> {
        for text in ["(", key, "="] {
            self.space()?.expect(text)?;
        }
        self.string()
    }

    /// Whether each of the `cfg` conditions in the parentheses that are next holds.
    fn conditions(&mut self, depth: usize) -> Result<Vec<bool>, Fault> {
        self.cursor.spot().within(limits::NESTING, depth)?;
        self.space()?.expect("(")?;
        self.list(")", |parser| match parser.name()? {
            "not" => Ok(!parser.is_on_without_features(depth + 1)?),
            "all" => parser.is_on_without_features(depth + 1),
            "any" => Ok(parser.conditions(depth + 1)?.contains(&true)),
            _ => Code::Rust
                .skip_until(&mut parser.cursor, ",)")
                .map(|()| false),
        })
    }

    fn is_on_without_features(&mut self, depth: usize) -> Result<bool, Fault> {
        Ok(!self.conditions(depth)?.contains(&false))
    }

    fn string(&mut self) -> Result<String, Fault> {
        let spot = self.space()?.spot();
        self.cursor.expect("\"")?;
        let mut text = String::new();
        loop {
            match self.cursor.bump() {
                None => return Err(spot.fault("this string is never closed")),
                Some('"') => return Ok(text),
                Some('\\') if self.cursor.eat("u{") => {
                    let code = self.cursor.digits(16, 6).and_then(char::from_u32);
                    text.push(code.ok_or_else(|| self.cursor.expected("a character's code"))?);
                    self.cursor.expect("}")?;
                }
                Some('\\') => text.push(self.cursor.escape()?),
                Some(c) => text.push(c),
            }
        }
    }

    fn literal(&mut self) -> Result<Option<Terminal>, Fault> {
        let mut ahead = *self.space()?;
        if ahead.eat("r")
            && let Some(regex) = raw_string(&mut ahead)?
        {
            self.cursor = ahead;
            return Ok(Some(Terminal::Regex(regex.to_owned())));
        }
        (self
            .cursor
            .is_at("\"")
            .then(|| self.string().map(Terminal::Quoted)))
        .transpose()
    }

    fn terminal(&mut self) -> Result<Terminal, Fault> {
        match self.literal()? {
            Some(literal) => Ok(literal),
            None => Ok(Terminal::Bare(self.name()?.to_owned())),
        }
    }

    fn match_block(&mut self, file: &mut File) -> Result<(), Fault> {
        loop {
            self.space()?.expect("{")?;
            file.groups.push(self.list("}", |parser| {
                let spot = parser.cursor.spot();
                if parser.cursor.eat("_") {
                    return Ok((MatchItem::AllOthers, spot));
                }
                let wanted = "a string, a pattern or `_`";
                let literal = parser
                    .literal()?
                    .ok_or_else(|| parser.cursor.expected(wanted))?;
                let item = if !parser.space()?.eat("=>") {
                    MatchItem::Token(literal.clone(), literal)
                } else if parser.space()?.eat("{") {
                    parser.space()?.expect("}")?;
                    MatchItem::Skip(literal)
                } else {
                    MatchItem::Token(literal, parser.terminal()?)
                };
                Ok((item, spot))
            })?);
            if !self.space()?.eat_word("else") {
                return Ok(());
            }
        }
    }

    fn extern_block(&mut self, file: &mut File) -> Result<(), Fault> {
        self.space()?.expect("{")?;
        while !self.space()?.eat("}") {
            let spot = self.cursor.spot();
            if self.cursor.eat_word("type") {
                Code::Rust.skip_until(&mut self.cursor, ";}")?;
                self.cursor.expect(";")?;
                continue;
            } else if !self.cursor.eat_word("enum") {
                return Err(self.cursor.expected("`type`, `enum` or `}`"));
            }
            Code::Rust.skip_until(&mut self.cursor, "{")?;
            self.cursor.expect("{")?;
            file.external = Some(spot);
            file.external_tokens = self.list("}", |parser| {
                parser.attributes()?;
                let (spot, terminal) = (parser.cursor.spot(), parser.terminal()?);
                parser.space()?.expect("=>")?;
                let start = parser.cursor.spot();
                Code::Rust.skip_until(&mut parser.cursor, ",}")?;
                let pattern = parser.cursor.since(start);
                let has_value = pattern.contains('<') && pattern.contains('>');
                Ok((terminal, spot, has_value))
            })?;
        }
        Ok(())
    }

    fn definition(&mut self, is_inline: bool) -> Result<Definition<'a>, Fault> {
        let is_public = self.cursor.eat_word("pub");
        if is_public && self.space()?.is_at("(") {
            Code::Rust.skip_block(&mut self.cursor)?;
        }
        let (spot, name) = (self.space()?.spot(), self.name()?);
        let is_macro = self.cursor.eat("<");
        let parameters = is_macro.then(|| self.list(">", Self::name)).transpose()?;
        if self.space()?.eat(":") {
            Code::Rust.skip_until(&mut self.cursor, "=;{")?;
        }
        self.cursor.expect("=")?;
        let alternatives = if self.space()?.eat("{") {
            let alternatives = self.list("}", Self::alternative)?;
            self.space()?.eat(";");
            alternatives
        } else {
            let only = self.alternative()?;
            self.space()?.expect(";")?;
            vec![only]
        };
        Ok(Definition {
            name,
            spot,
            is_public,
            is_inline,
            parameters: parameters.unwrap_or_default(),
            alternatives: alternatives.into_iter().flatten().collect(),
        })
    }

    /// `None` if `cfg` leaves it out.
    fn alternative(&mut self) -> Result<Option<Alternative<'a>>, Fault> {
        let attributes = self.attributes()?;
        let spot = self.cursor.spot();
        let symbols = self.symbols(0)?;
        let condition = self
            .cursor
            .eat_word("if")
            .then(|| self.condition())
            .transpose()?;
        let action = self.space()?.spot();
        if self.cursor.eat("=>") {
            self.actions.push(action);
            if self.cursor.eat("?") {
                self.notes.add(
                    action,
                    "this action can reject its text, and that check is left out",
                );
            }
            Code::Rust.skip_until(&mut self.cursor, ",;})]")?;
        } else if symbols.is_empty() {
            return Err(self.cursor.expected("a symbol or `=>`"));
        }
        Ok((!attributes.is_off).then_some(Alternative {
            spot,
            symbols,
            condition,
            level: attributes.level,
            side: attributes.side,
        }))
    }

    fn condition(&mut self) -> Result<Condition<'a>, Fault> {
        let parameter = self.name()?;
        let cursor = self.space()?;
        let operator = ["==", "!=", "~~", "!~"].into_iter().find(|o| cursor.eat(o));
        Ok(Condition {
            parameter,
            operator: operator.ok_or_else(|| cursor.expected("`==`, `!=`, `~~` or `!~`"))?,
            text: self.string()?,
        })
    }

    fn symbols(&mut self, depth: usize) -> Result<Vec<Symbol<'a>>, Fault> {
        let mut symbols = Vec::new();
        loop {
            let mut ahead = *self.space()?;
            if ahead.eat_word("if") || ahead.peek().is_none_or(|c| ",;=)}>".contains(c)) {
                return Ok(symbols);
            }
            ahead
                .spot()
                .within(limits::ALTERNATIVE_LENGTH, symbols.len() + 1)?;
            symbols.push(self.symbol(depth)?);
        }
    }

    fn symbol(&mut self, mut depth: usize) -> Result<Symbol<'a>, Fault> {
        let spot = self.space()?.spot();
        depth += 1;
        spot.within(limits::NESTING, depth)?;
        let mut symbol = if self.cursor.eat("<") {
            self.skip_binding()?;
            let inner = self.symbol(depth)?;
            self.space()?.expect(">")?;
            inner
        } else if self.cursor.eat("(") {
            let inner = self.symbols(depth)?;
            self.cursor.expect(")")?;
            Symbol::Group(inner)
        } else if self.cursor.eat("@L") || self.cursor.eat("@R") {
            Symbol::Group(Vec::new())
        } else if self.cursor.eat("!") {
            Symbol::Recovery(spot)
        } else if let Some(terminal) = self.literal()? {
            Symbol::Terminal(terminal, spot)
        } else {
            let before = self.cursor;
            let name = self.name().map_err(|_| before.expected("a symbol"))?;
            let is_macro = self.cursor.eat("<");
            let arguments = is_macro.then(|| self.list(">", |parser| parser.symbol(depth)));
            Symbol::Name(name, arguments.transpose()?.unwrap_or_default(), spot)
        };
        while let Some(operator @ ('*' | '+' | '?')) = self.space()?.peek() {
            depth += 1;
            spot.within(limits::NESTING, depth)?;
            self.cursor.bump();
            symbol = Symbol::Repeat(Box::new(symbol), operator);
        }
        Ok(symbol)
    }

    /// Passes `name:`, `mut name:` or `(a, b):`, if one is next.
    fn skip_binding(&mut self) -> Result<(), Fault> {
        let mut ahead = *self.space()?;
        ahead.take_while(|c| c.is_alphanumeric() || c.is_whitespace() || "_(),".contains(c));
        if ahead.eat(":") {
            self.cursor = ahead;
        }
        Ok(())
    }
}
