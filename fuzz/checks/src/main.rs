//! Writes each target's seeds into `FOLDER/TARGET/`, and its dictionary into `FOLDER/TARGET.dict`.

use std::fs;
use std::path::PathBuf;

use treewright_fuzz_checks::TARGETS;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let folder = PathBuf::from(std::env::args_os().nth(1).ok_or("usage: seeds FOLDER")?);
    for target in TARGETS {
        let corpus = folder.join(target.name);
        fs::create_dir_all(&corpus)?;
        for (number, seed) in (target.seeds)().iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed)?;
        }
        let mut dictionary = String::new();
        for word in (target.words)() {
            let escaped = String::from_iter(word.bytes().map(|byte| format!("\\x{byte:02x}")));
            dictionary += &format!("\"{escaped}\"\n");
        }
        fs::write(corpus.with_extension("dict"), dictionary)?;
    }
    Ok(())
}
