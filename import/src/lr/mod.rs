//! Carries a Yacc parser's decisions over into Tree-sitter's model.
//!
//! Yacc accepts less than its rules derive: in each conflict it *denies* all actions but one. It
//! does so by state and token, in an LALR automaton with empty productions. Tree-sitter compares
//! positions in rules, in a canonical automaton without them. Copying `%left` to `prec.left` is
//! therefore often right, and sometimes silently wrong. So nothing is copied. Instead:
//!
//! 1. `original` builds Yacc's automaton and settles its conflicts as Yacc does.
//! 2. `split` writes the rules without empty productions. A denial that is *built in* is enforced by
//!    splitting rules into variants, such as statements that can stand before an `else`.
//! 3. `compare` builds Tree-sitter's automaton for those rules and walks both automata together.
//!    Wherever Tree-sitter has a choice, Yacc's action gives an inequality between precedences.
//! 4. `levels` solves the inequalities.
//!
//! A denial that steps 3 or 4 cannot express is built in, and all is done again. At first none is,
//! and for most grammars that is the end. At worst all are, which needs no precedence at all.
//!
//! `%nonassoc` denies every action, which no precedence can. There a copy of the production wins
//! instead, and leads only to a token that matches nothing.

mod automaton;
mod bans;
mod compare;
mod levels;
mod original;
mod rebuild;
mod split;

use self::original::Original;
use self::split::Split;
use crate::grammar::{Grammar, Resolution};
use crate::report::{Fault, Notes};

pub(crate) fn carry_over_decisions(
    grammar: &mut Grammar,
    resolution: &Resolution,
    notes: &mut Notes,
) -> Result<(), Fault> {
    let transitions = &mut 0;
    let mut original = Original::new(grammar, resolution, transitions)?;
    let (split, levels) = loop {
        let split = Split::new(&original)?;
        let orders = compare::compare(&original, &split, transitions)?;
        match orders.and_then(|orders| levels::solve(&orders, &original.levels)) {
            Ok(levels) => break (split, levels),
            Err(cells) => {
                if !original.build_in(&cells) && !original.build_in_all() {
                    break (split, levels::Levels::default());
                }
            }
        }
    };
    rebuild::rebuild(grammar, &original, &split, &levels, notes)
}
