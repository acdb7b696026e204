//! Parsing, against other parsers than stock. They are built on first use, from `test/peers`.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Result, ensure};
use libloading::Library;

use super::comparison::{Comparison, SPEED};
use super::runtime::add_row;
use super::{Bench, best_in_a_row, time};
use crate::ours;
use crate::process::{cargo, run};
use crate::table::Table;

type SetLanguage = unsafe extern "C" fn(unsafe extern "C" fn() -> *const ()) -> bool;
type Parse = unsafe extern "C" fn(*const u8, usize) -> bool;

pub(super) fn tree_sitter_sg(bench: &Bench) -> Result<Table> {
    let peers = load(bench)?;
    // SAFETY: these are the types that the functions have.
    let (set_language, parse): (SetLanguage, Parse) =
        unsafe { (*peers.get("sg_set_language")?, *peers.get("sg_parse")?) };
    let mut table = Comparison::between(["tree-sitter-sg", "Ours"], [SPEED]);
    for (grammar, samples) in bench.languages()? {
        // SAFETY: a compiled grammar is never unloaded.
        let is_supported = unsafe { set_language(grammar.published()?.into_raw()) };
        ensure!(is_supported, "tree-sitter-sg refuses {}", grammar.name);
        let mut mine = ours::parser(&grammar.tables()?);
        add_row(&mut table, grammar, &samples, |text| {
            // SAFETY: the pointer and length are a slice's.
            let is_valid = || unsafe { parse(text.as_ptr(), text.len()) };
            let times = [
                best_in_a_row(|| time(|| _ = is_valid())),
                best_in_a_row(|| ours::timing::parse(&mut mine, text)),
            ];

            let tree = ours::reparse(&mut mine, text, None);
            (times, is_valid() != tree.root_node().has_error())
        });
    }
    Ok(table.finish())
}

pub(super) fn oxc(bench: &Bench) -> Result<Table> {
    let mut table = Comparison::between(["oxc_parser", "Ours"], [SPEED]);
    for (grammar, mut samples) in bench.languages()? {
        if grammar.name != "javascript" {
            continue;
        }
        // SAFETY: this is the type that the function has.
        let parse: Parse = unsafe { *load(bench)?.get("oxc_parse")? };
        samples.retain(|sample| str::from_utf8(&sample.text).is_ok());
        let mut mine = ours::parser(&grammar.tables()?);
        add_row(&mut table, grammar, &samples, |text| {
            // SAFETY: the pointer and length are a slice's, and it holds UTF-8.
            let finishes = || unsafe { parse(text.as_ptr(), text.len()) };
            let times = [
                best_in_a_row(|| time(|| _ = finishes())),
                best_in_a_row(|| ours::timing::parse(&mut mine, text)),
            ];
            (times, finishes())
        });
    }
    Ok(table.finish())
}

/// The library stays loaded, since it has thread-local values to destroy.
fn load(bench: &Bench) -> Result<&'static Library> {
    let target = bench.cache.path().join("peers");
    run(cargo()
        .args(["build", "--release", "--locked", "--quiet", "--target-dir"])
        .arg(&target)
        .current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("peers"))
        .stderr(Stdio::inherit()))?;
    let path = target
        .join("release")
        .join(libloading::library_filename("treewright_peers"));
    // SAFETY: loading it runs nothing. Its symbols stay local, so they do not mix with stock's.
    Ok(Box::leak(Box::new(unsafe { Library::new(path) }?)))
}
