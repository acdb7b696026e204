//! Makes a small grammar, most often an ambiguous one, and texts for it.

use fastrand::Rng;
use serde_json::{Value, json};
use treewright_test::text::mutate;

/// A rule refers to itself and to earlier ones only between brackets.
const RULES: [&str; 5] = ["start", "one", "_two", "three", "_four"];
const STRINGS: [&str; 9] = ["if", "in", "+", "++", "-", ",", ";", "=", "=="];
/// Each with a text that it matches.
const TOKENS: [(&str, &str, &str); 3] = [
    ("word", "[a-z]+", "inn"),
    ("number", r"\d+", "42"),
    ("note", "#[^\\n]*", "# é\n"),
];

pub struct RandomGrammar {
    pub json: String,
    /// Those of `RULES`.
    bodies: Vec<Value>,
    /// Whether `< >` is a non-terminal extra.
    has_asides: bool,
}

impl RandomGrammar {
    /// The external tokens are extras.
    pub fn new(random: &mut Rng, externals: &[&str]) -> Self {
        let body = |rule| match rule {
            0 => {
                json!({"type": "REPEAT", "content": {"type": "CHOICE", "members": [symbol("one"), expression(random, 0, 2)]}})
            }
            _ => {
                json!({"type": "SEQ", "members": [expression(random, rule, 0), expression(random, rule, 2)]})
            }
        };
        let bodies: Vec<_> = (0..RULES.len()).map(body).collect();
        // The order of rules matters, so they are not put through a map.
        let tokens =
            TOKENS.map(|(name, pattern, _)| (name, json!({"type": "PATTERN", "value": pattern})));
        let aside = json!({"type": "SEQ", "members": [string("<"), string(">")]});
        let rules = RULES
            .into_iter()
            .zip(bodies.iter().cloned())
            .chain(tokens)
            .chain([("aside", aside)]);
        let rules: Vec<_> = rules
            .map(|(name, body)| format!("\"{name}\":{body}"))
            .collect();

        let is_inlined = random.u8(..4) == 0;
        let ambiguous = &RULES[..RULES.len() - usize::from(is_inlined)];
        let subset = |bits: u32| {
            Vec::from_iter(
                (0..ambiguous.len())
                    .filter(|i| bits >> i & 1 == 1)
                    .map(|i| ambiguous[i]),
            )
        };
        let subsets = if random.u8(..6) == 0 {
            0..0
        } else {
            1..1 << ambiguous.len()
        };
        let word = random.bool().then_some("word");
        // It is drawn apart, so that the seeds which tests name keep their rules.
        let has_asides = Rng::with_seed(random.get_seed()).u8(..3) == 0;
        let externals = Vec::from_iter(externals.iter().map(|name| symbol(name)));
        let mut extras = vec![json!({"type": "PATTERN", "value": r"\s"}), symbol("note")];
        extras.extend(
            externals
                .iter()
                .cloned()
                .chain(has_asides.then(|| symbol("aside"))),
        );
        let options = json!({
            "name": "small",
            "word": word,
            "extras": extras,
            "externals": externals,
            "inline": Vec::from_iter(is_inlined.then_some("_four")),
            "conflicts": Vec::from_iter(subsets.map(subset)),
        });
        let json = format!(
            "{{\"rules\":{{{}}},{}",
            rules.join(","),
            &options.to_string()[1..]
        );
        Self {
            json,
            bodies,
            has_asides,
        }
    }

    /// A text of the grammar, with some changes.
    pub fn text(&self, changes: usize, random: &mut Rng) -> Vec<u8> {
        let mut text = Vec::new();
        derive(&self.bodies[0], &self.bodies, 0, random, &mut text);
        while self.has_asides && random.bool() {
            let spaces = (0..text.len()).filter(|&at| text[at] == b' ');
            let at = random.choice(Vec::from_iter(spaces)).unwrap_or(0);
            text.splice(at..at, *b" <>");
        }
        for _ in 0..changes {
            mutate(random, &mut text);
        }
        text
    }
}

fn expression(random: &mut Rng, rule: usize, depth: u32) -> Value {
    if depth == 0 {
        return match random.u8(..8) {
            0..3 if rule + 1 < RULES.len() => symbol(RULES[random.usize(rule + 1..RULES.len())]),
            3 => {
                json!({"type": "SEQ", "members": [string("("), symbol(RULES[random.usize(1..RULES.len())]), string(")")]})
            }
            4 | 5 => symbol(TOKENS[random.usize(..2)].0),
            _ => string(STRINGS[random.usize(..STRINGS.len())]),
        };
    }
    let (first, second) = (
        expression(random, rule, depth - 1),
        expression(random, rule, depth - 1),
    );
    let value = random.i32(-1..2);
    match random.u8(..12) {
        0..3 => json!({"type": "SEQ", "members": [first, second]}),
        3..5 => json!({"type": "CHOICE", "members": [first, second]}),
        5 => json!({"type": "CHOICE", "members": [first, {"type": "BLANK"}]}),
        6 => json!({"type": "REPEAT1", "content": first}),
        7 | 8 => {
            json!({"type": "FIELD", "name": random.choice(["left", "right"]), "content": first})
        }
        9 => {
            json!({"type": "ALIAS", "value": random.choice(["other", "one"]), "named": random.bool(), "content": first})
        }
        _ => {
            json!({"type": random.choice(["PREC", "PREC_LEFT", "PREC_RIGHT", "PREC_DYNAMIC"]), "value": value, "content": first})
        }
    }
}

fn symbol(name: &str) -> Value {
    json!({"type": "SYMBOL", "name": name})
}

fn string(value: &str) -> Value {
    json!({"type": "STRING", "value": value})
}

/// Writes a text that the expression matches, unless that would be long.
fn derive(expression: &Value, rules: &[Value], depth: u32, random: &mut Rng, text: &mut Vec<u8>) {
    let members = expression["members"]
        .as_array()
        .map_or(&[][..], Vec::as_slice);
    let parts = match expression["type"].as_str().unwrap() {
        _ if depth > 30 || text.len() > 80 => return,
        "BLANK" => return,
        "STRING" => {
            return text.extend(expression["value"].as_str().unwrap().bytes().chain([b' ']));
        }
        "SYMBOL" => match RULES.iter().position(|name| expression["name"] == *name) {
            Some(rule) => vec![&rules[rule]],
            None => {
                let token = TOKENS
                    .iter()
                    .find(|token| expression["name"] == token.0)
                    .unwrap();
                let after = if random.u8(..8) == 0 {
                    TOKENS[2].2
                } else {
                    " "
                };
                return text.extend(token.2.bytes().chain(after.bytes()));
            }
        },
        "SEQ" => members.iter().collect(),
        "CHOICE" => vec![random.choice(members).unwrap()],
        "REPEAT" | "REPEAT1" => vec![&expression["content"]; random.usize(1..4)],
        _ => vec![&expression["content"]],
    };
    for part in parts {
        derive(part, rules, depth + 1, random, text);
    }
}
