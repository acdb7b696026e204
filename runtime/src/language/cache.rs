//! Shares the tables that are derived from a compiled parser among all its uses in the process.
//!
//! Deriving them costs more than parsing a small file. But an address alone does not identify a parser,
//! since a host may unload its library and load a rebuilt one in the same place. So an entry also has the
//! identity of the library. Parsers, trees and queries own their tables, so dropping an entry harms none.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::Grammar;
use super::abi::Compiled;
use super::image::ImageId;

struct Entry {
    address: usize,
    image: ImageId,
    grammar: Arc<Grammar>,
}

static ENTRIES: Mutex<Vec<Entry>> = Mutex::new(Vec::new());

/// The system's loader has locks of its own, so it is never asked anything while this one is held.
fn entries() -> MutexGuard<'static, Vec<Entry>> {
    ENTRIES.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(super) fn grammar_of(compiled: Compiled) -> Arc<Grammar> {
    let address = compiled.address().addr();
    let read = || Arc::new(Grammar::from_compiled(compiled, None));
    let Some(image) = ImageId::at(address) else {
        return read();
    };
    let find = |entries: &[Entry]| {
        let entry = entries
            .iter()
            .find(|it| it.address == address && it.image == image);
        entry.map(|it| it.grammar.clone())
    };
    if let Some(grammar) = find(&entries()) {
        return grammar;
    }
    let grammar = read();
    let mut unloaded = Vec::from_iter(entries().iter().map(|it| (it.address, it.image)));
    unloaded.retain(|&(address, image)| ImageId::at(address) != Some(image));
    let mut entries = entries();
    entries.retain(|it| !unloaded.contains(&(it.address, it.image)));
    // Another thread may have read the same parser meanwhile.
    find(&entries).unwrap_or_else(|| {
        let kept = grammar.clone();
        entries.push(Entry {
            address,
            image,
            grammar: kept,
        });
        grammar
    })
}

/// Runs when the program ends, or when a library that holds this runtime is unloaded, so that nothing is left
/// allocated. It stands beside the entries because a linker takes only the parts of an archive that are used.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".fini_array")]
static FORGET_ENTRIES: extern "C" fn() = {
    extern "C" fn forget() {
        if let Ok(mut entries) = ENTRIES.try_lock() {
            *entries = Vec::new();
        }
    }
    forget
};
