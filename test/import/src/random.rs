//! Random Yacc grammars, in which conflicts are the rule.

use std::fs;
use std::path::Path;

use anyhow::Result;
use fastrand::Rng;

/// Writes a case into a folder, and returns its grammar.
type Writer = fn(u64, &Path) -> Result<String>;

pub const WRITERS: [(&str, Writer); 2] = [("random Bison", bison), ("random grmtools", grmtools)];

const TOKENS: [&str; 4] = ["'a'", "'b'", "'c'", "'d'"];

fn bison(seed: u64, folder: &Path) -> Result<String> {
    let method = if seed % 4 == 3 {
        "%define lr.type ielr\n"
    } else {
        ""
    };
    let text = method.to_owned() + &grammar(&mut Rng::with_seed(seed), true);
    fs::write(folder.join("random.y"), &text)?;
    let lexer = "%{\n#include \"parser.h\"\n%}\n%option noyywrap\n%%\n[a-d] return *yytext;\n";
    fs::write(folder.join("random.l"), lexer)?;
    Ok(text)
}

fn grmtools(seed: u64, folder: &Path) -> Result<String> {
    let header = "%grmtools{yacckind: Original(NoAction)}\n";
    let text = header.to_owned() + &grammar(&mut Rng::with_seed(seed), false);
    fs::write(folder.join("random.y"), &text)?;
    fs::write(
        folder.join("random.l"),
        "%%\na 'a'\nb 'b'\nc 'c'\nd 'd'\n[ ] ;\n",
    )?;
    Ok(text)
}

/// grmtools could reduce for ever with no way to stop it, so there each alternative that has a rule
/// has a token too, and none is empty unless it is the last rule's.
fn grammar(rng: &mut Rng, is_bison: bool) -> String {
    let mut tokens = TOKENS;
    rng.shuffle(&mut tokens);
    let ranked = &tokens[..rng.usize(..=tokens.len())];
    let kinds = &["left", "right", "nonassoc", "precedence"][..if is_bison { 4 } else { 3 }];
    let mut text = String::new();
    for token in ranked {
        text += &format!("%{} {token}\n", kinds[rng.usize(..kinds.len())]);
    }
    text += "%%\n";
    let rules = &["S", "T", "U", "V"][..rng.usize(2..=4)];
    for (number, &rule) in rules.iter().enumerate() {
        let can_be_empty = is_bison || number + 1 == rules.len();
        let token = |rng: &mut Rng| TOKENS[rng.usize(..TOKENS.len())];
        let mut bodies = vec![Vec::from_iter(
            (0..rng.usize(usize::from(!can_be_empty)..3)).map(|_| token(rng)),
        )];
        for _ in 0..rng.usize(1..4) {
            let mut body = Vec::from_iter((0..rng.usize(1..4)).map(|_| match rng.usize(..10) {
                0 if is_bison => "{}",
                0..4 => token(rng),
                _ => rules[rng.usize(..rules.len())],
            }));
            if !is_bison {
                body.insert(usize::from(body[0] != rules[rules.len() - 1]), token(rng));
            }
            bodies.push(if rng.usize(..3) == 0 {
                vec![rule, token(rng), rule]
            } else {
                body
            });
        }
        rng.shuffle(&mut bodies);
        for body in bodies {
            let precedence = rng.choice(ranked).filter(|_| rng.usize(..5) == 0);
            let precedence = precedence
                .map(|token| format!(" %prec {token}"))
                .unwrap_or_default();
            text += &format!("{rule}: {}{precedence};\n", body.join(" "));
        }
    }
    text
}
