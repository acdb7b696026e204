//! Digests the generator's source, so that caches can tell its builds apart.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::{fs, io};

fn main() -> io::Result<()> {
    let mut hasher = DefaultHasher::new();
    // In a published crate the other crates' source is elsewhere, and their versions stand for it.
    for dir in ["src", "../tables/src", "../system/src"]
        .map(Path::new)
        .into_iter()
        .filter(|dir| dir.exists())
    {
        println!("cargo::rerun-if-changed={}", dir.display());
        digest(dir, &mut hasher)?;
    }
    println!("cargo::rustc-env=SOURCE_DIGEST={:016x}", hasher.finish());
    Ok(())
}

fn digest(path: &Path, hasher: &mut DefaultHasher) -> io::Result<()> {
    if path.is_file() {
        (path, fs::read(path)?).hash(hasher);
    } else if path.is_dir() {
        let children = fs::read_dir(path)?.map(|child| Ok(child?.path()));
        let mut children = children.collect::<io::Result<Vec<_>>>()?;
        children.sort();
        children
            .iter()
            .try_for_each(|child| digest(child, hasher))?;
    }
    Ok(())
}
