//! Parses files once, with one fast path off, so that Callgrind can tell what that path gains.
//!
//! The arguments are the path's name or `none`, a compiled parser, and the files. `docs/parser.md` has
//! the commands and the figures.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use treewright::raw::FastPath;
use treewright::{Language, LanguageError, Parser};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let [name, library, files @ ..] = &arguments[..] else {
        return Err("give a fast path or `none`, a compiled parser, and files".into());
    };
    let mut off = FastPath::ALL.to_vec();
    off.retain(|path| format!("{path:?}") == *name);
    if off.is_empty() && name != "none" {
        return Err(format!("the fast paths are {:?}", FastPath::ALL).into());
    }
    FastPath::turn_off(&off);
    let language = treewright_loader::load_library(Path::new(library), None)?;
    let texts = files.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?;
    Ok(parse_all(&language, &texts)?)
}

#[inline(never)]
fn parse_all(language: &Language, texts: &[Vec<u8>]) -> Result<(), LanguageError> {
    let mut parser = Parser::new();
    parser.set_language(language)?;
    for text in texts {
        parser.parse(text, None);
    }
    Ok(())
}
