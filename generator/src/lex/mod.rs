//! From tokens' expressions to lexers, and to what the parse table must know about tokens.
//!
//! Each token is determinised once, alone ([`TokenDfas`]). Everything else runs several of those
//! automata side by side: two, to see how tokens get in each other's way ([`Relations`]), or all
//! that are valid in a parse state, to make a lexer ([`build_lexer`]).

mod alphabet;
mod keywords;
mod lexer;
mod minimize;
mod odd_input;
mod overlay;
mod pack;
mod pools;
mod relations;
mod samples;
mod token_dfa;

pub(crate) use keywords::find_keywords;
pub(crate) use lexer::build_lexer;
pub(crate) use pools::Pools;
pub(crate) use relations::{Relation, Relations};
pub(crate) use token_dfa::TokenDfas;
