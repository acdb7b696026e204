//! Runs each target on its seeds and its findings.

use std::panic::catch_unwind;
use std::path::PathBuf;
use std::{env, fs};

use treewright_fuzz_checks::TARGETS;

/// `TREEWRIGHT_FUZZ_INPUTS` names a folder to take the place of `findings`.
fn replay(name: &str) {
    let target = TARGETS.iter().find(|target| target.name == name).unwrap();
    let seeds = (target.seeds)().into_iter().enumerate();
    let mut inputs = Vec::from_iter(seeds.map(|(number, seed)| (format!("seed-{number}"), seed)));
    assert!(!inputs.is_empty() && !(target.words)().is_empty());

    let folder = env::var_os("TREEWRIGHT_FUZZ_INPUTS").map_or("../findings".into(), PathBuf::from);
    for entry in fs::read_dir(folder.join(name)).into_iter().flatten() {
        let path = entry.unwrap().path();
        inputs.push((path.display().to_string(), fs::read(path).unwrap()));
    }
    let mut failures = Vec::new();
    for (place, input) in inputs {
        if catch_unwind(|| (target.check)(&input)).is_err() {
            eprintln!("That was {place}.\n");
            failures.push(place);
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

macro_rules! tests {
    ($($name:ident),*) => {$(
        #[test]
        fn $name() {
            replay(stringify!($name));
        }
    )*};
}

tests![edits, tables, queries, corpus, import, grammar];
