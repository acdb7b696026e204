//! Downloads the pinned grammars and samples, through each registry's own client. No package's code
//! is run.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};
use serde_json::json;

use crate::cache::Cache;
use crate::pinned::{PINNED, Pin, WIDE};
use crate::process::{cargo, copy_folder, run};

/// Makes a data folder for the languages in `only`, or for all, of the wide set or the other. What
/// is there is written over, and anything added to a grammar's folder, such as its tests, stays.
pub fn fetch(data: &Path, only: &[String], is_wide: bool, cache: &Cache) -> Result<()> {
    let pins = if is_wide { &*WIDE } else { &*PINNED };
    for name in only {
        ensure!(pins.contains_key(name), "`{name}` is not pinned");
    }
    fs::create_dir_all(data.join("grammars"))?;
    for (name, pin) in pins {
        if only.is_empty() || only.contains(name) {
            eprintln!("fetching {name}");
            place_grammar(data, name, pin, cache)?;
            place_samples(&data.join("samples").join(name), pin, cache)?;
        }
    }
    Ok(())
}

fn place_grammar(data: &Path, name: &str, pin: &Pin, cache: &Cache) -> Result<()> {
    let dir = data.join("grammars").join(name);
    let root = match pin.folder {
        Some(_) => data.join("crates").join(name),
        None => dir.clone(),
    };
    let package = Package::named(&pin.package)?;
    let part = pin.part.as_deref().unwrap_or_default();
    copy_folder(&package.unpacked(cache)?.join(part), &root)?;
    if let Some(script) = &pin.script {
        let source = Package::named(script)?.unpacked(cache)?;
        fs::copy(source.join("grammar.js"), root.join("grammar.js"))?;
    }
    for module in &pin.modules {
        let module = Package::named(module)?;
        let (source, target) = (module.unpacked(cache)?, root.join("node_modules"));
        for file in matching(&source, &["package.json", "**/*grammar.js", "queries/*"])? {
            copy_file(&source.join(&file), &target.join(module.name).join(&file))?;
        }
    }
    if let Some(folder) = &pin.folder {
        link(&format!("../crates/{name}/{folder}"), &dir)?;
        for shared in ["queries", "node_modules"] {
            if root.join(shared).exists() {
                let up = "../".repeat(folder.split('/').count());
                link(&(up + shared), &dir.join(shared))?;
            }
        }
    }
    if let Some(description) = &pin.description {
        let file = json!({ "grammars": [description], "metadata": { "version": package.version } });
        fs::write(dir.join("tree-sitter.json"), format!("{file:#}\n"))?;
    }
    Ok(())
}

fn place_samples(dir: &Path, pin: &Pin, cache: &Cache) -> Result<()> {
    for (package, patterns) in &pin.samples {
        let package = Package::named(package)?;
        let source = package.unpacked(cache)?;
        let files = matching(&source, patterns)?;
        ensure!(!files.is_empty(), "{} has no samples", package.name);
        for file in files {
            let path = Path::new(package.name.trim_start_matches('@')).join(&file);
            let flat = path.to_string_lossy().replace('/', "__").replace(' ', "_");
            copy_file(&source.join(file), &dir.join(flat))?;
        }
    }
    Ok(())
}

pub(crate) struct Package<'a> {
    registry: &'a str,
    name: &'a str,
    version: &'a str,
}

impl<'a> Package<'a> {
    pub fn named(text: &'a str) -> Result<Self> {
        let (registry, rest) = text.split_once(':').context("no registry")?;
        let (name, version) = rest.rsplit_once('@').context("no version")?;
        Ok(Self {
            registry,
            name,
            version,
        })
    }

    pub fn unpacked(&self, cache: &Cache) -> Result<PathBuf> {
        let entry = format!("package-{}", self.name.replace('/', "-"));
        cache.folder(&entry, (self.registry, self.version), |out| {
            self.download(tempfile::tempdir()?.path(), out)
        })
    }

    fn download(&self, scratch: &Path, out: &Path) -> Result<()> {
        let Self { name, version, .. } = *self;
        let client = |program: &str, arguments: &[&str], wanted: String| -> Result<PathBuf> {
            let mut command = Command::new(program);
            run(command.args(arguments).arg(wanted).current_dir(scratch))?;
            let file = fs::read_dir(scratch)?.next().context("nothing arrived")?;
            Ok(file?.path())
        };
        let untar = |archive: PathBuf| {
            let mut tar = Command::new("tar");
            tar.args(["--extract", "--no-same-owner", "--strip-components=1"]);
            run(tar.arg("--file").arg(archive).current_dir(out))
        };
        match self.registry {
            "crates" => untar(self.crate_file(scratch)?)?,
            "npm" => {
                let arguments = ["pack", "--ignore-scripts"];
                untar(client("npm", &arguments, format!("{name}@{version}"))?)?
            }
            "pypi" => {
                let arguments = ["-m", "pip", "download", "--no-deps", "--only-binary=:all:"];
                let wheel = client("python3", &arguments, format!("{name}=={version}"))?;
                let mut unzip = Command::new("python3");
                run(unzip.args(["-m", "zipfile", "-e"]).arg(wheel).arg(out))?
            }
            "sdist" => {
                let arguments = ["-c", include_str!("sdist.py")];
                untar(client("python3", &arguments, format!("{name}=={version}"))?)?
            }
            "debian" => {
                let archive = client("apt-get", &["download"], format!("{name}={version}"))?;
                run(Command::new("dpkg-deb").arg("-x").arg(archive).arg(out))?
            }
            other => bail!("`{other}` is not a registry"),
        };
        Ok(())
    }

    /// Cargo has no command that only downloads, but describing a crate leaves it in Cargo's home.
    fn crate_file(&self, scratch: &Path) -> Result<PathBuf> {
        let Self { name, version, .. } = *self;
        let mut describe = cargo();
        describe.arg("info").arg(format!("{name}@{version}"));
        run(describe.current_dir(scratch))?;
        let home = std::env::var_os("CARGO_HOME")
            .map(PathBuf::from)
            .or_else(|| Some(std::env::home_dir()?.join(".cargo")))
            .context("CARGO_HOME is not set")?;
        let pattern = format!("registry/cache/*/{name}-{version}.crate");
        let file = matching(&home, &[pattern])?.pop_first();
        Ok(home.join(file.context("Cargo did not keep the crate")?))
    }
}

/// The ordinary files in `root` that the patterns select, relative to it.
fn matching(root: &Path, patterns: &[impl AsRef<str>]) -> Result<BTreeSet<PathBuf>> {
    let prefix = glob::Pattern::escape(&root.to_string_lossy());
    let mut files = BTreeSet::new();
    for pattern in patterns.iter().map(AsRef::as_ref) {
        for path in glob::glob(&format!("{prefix}/{}", pattern.trim_start_matches('!')))? {
            let path = path?;
            let file = path.strip_prefix(root)?;
            // A file that is reached through a link is also there under its real name.
            if pattern.starts_with('!') {
                files.remove(file);
            } else if path.is_file() && path.canonicalize()? == root.canonicalize()?.join(file) {
                files.insert(file.to_owned());
            }
        }
    }
    Ok(files)
}

fn copy_file(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to.parent().context("no folder")?)?;
    Ok(fs::write(to, fs::read(from)?)?)
}

fn link(target: &str, path: &Path) -> Result<()> {
    if !path.exists() {
        symlink(target, path).with_context(|| format!("cannot link {}", path.display()))?;
    }
    Ok(())
}
