//! Fetches a grammar through the user's own programs, which know their mirrors, proxies and credentials.

use std::path::{Component, Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use sha2::{Digest, Sha256};
use treewright_system::files::FileError;

use super::{InstallError, run};
use crate::Published;
use crate::published::{Archive, Package};

/// Puts a package's sources in `to`, and says which it was.
pub(super) fn package(
    published: &Published,
    scratch: &Path,
    to: &Path,
) -> Result<String, InstallError> {
    let origin = fetch(&published.package, scratch, to)?;
    if let Some(base) = &published.queries_from {
        fetch(
            base,
            scratch,
            &to.join("node_modules").join(&base.in_npm.name),
        )?;
    }
    if published.lacks_manifest {
        let path = to.join("tree-sitter.json");
        let manifest = serde_json::json!({ "grammars": published.grammars, "metadata": { "version": published.version() } });
        fs::write(&path, format!("{manifest:#}\n")).map_err(FileError::writing(&path))?;
    }
    Ok(origin)
}

fn fetch(package: &Package, scratch: &Path, to: &Path) -> Result<String, InstallError> {
    let version = &package.version;
    let (archive, files) = match by_cargo(&package.in_cargo, version, scratch)? {
        Some(files) => (&package.in_cargo, Some(files)),
        None => (&package.in_npm, by_npm(&package.in_npm, version, scratch)?),
    };
    let what = format!("{} {version}", archive.name);
    let fault = |cause: &str| InstallError::Fetch {
        what: what.clone(),
        cause: cause.into(),
    };
    let mut refusal = fault("the program that fetched it did not keep it");
    for path in files.ok_or_else(|| fault("that takes cargo or npm, and neither is on the PATH"))? {
        let bytes = fs::read(&path).map_err(FileError::reading(&path))?;
        let found = String::from_iter(
            Sha256::digest(&bytes)
                .iter()
                .map(|byte| format!("{byte:02x}")),
        );
        if found == archive.sha256 {
            unpack(&bytes, to).map_err(FileError::writing(to))?;
            return Ok(what);
        }
        refusal = InstallError::Checksum {
            what: what.clone(),
            found,
            wanted: archive.sha256.clone(),
        };
    }
    Err(refusal)
}

/// Cargo has no command that only downloads, but describing a crate leaves it in Cargo's home. There is a
/// folder there for each registry.
fn by_cargo(
    archive: &Archive,
    version: &str,
    scratch: &Path,
) -> Result<Option<Vec<PathBuf>>, InstallError> {
    let wanted = format!("{}@{version}", archive.name);
    let mut cargo = Command::new("cargo");
    let described = run(
        cargo
            .args(["info", "--quiet", &wanted])
            .current_dir(scratch),
        &wanted,
    )?;
    let home = crate::config::path_variable("CARGO_HOME")
        .or_else(|| Some(env::home_dir()?.join(".cargo")));
    let registries = home
        .into_iter()
        .flat_map(|home| fs::read_dir(home.join("registry/cache")))
        .flatten();
    let files = registries
        .flatten()
        .map(|it| it.path().join(format!("{}-{version}.crate", archive.name)));
    Ok(described.map(|_| files.filter(|file| file.is_file()).collect()))
}

fn by_npm(
    archive: &Archive,
    version: &str,
    scratch: &Path,
) -> Result<Option<Vec<PathBuf>>, InstallError> {
    let wanted = format!("{}@{version}", archive.name);
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    let arguments = ["pack", "--ignore-scripts", "--loglevel=error", &wanted];
    let listed = run(npm.args(arguments).current_dir(scratch), &wanted)?;
    Ok(listed.map(|listed| Vec::from_iter(listed.lines().last().map(|file| scratch.join(file)))))
}

/// Takes only what a language is built from, with its queries and its licence. So no JavaScript is ever
/// run: `grammar.json` is what the published parser was generated from.
fn unpack(archive: &[u8], to: &Path) -> io::Result<()> {
    for entry in tar::Archive::new(flate2::read::GzDecoder::new(archive)).entries()? {
        let mut entry = entry?;
        let path = PathBuf::from_iter(entry.path()?.components().skip(1));
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let is_wanted = match name.rsplit_once('.') {
            Some(("parser", "c")) => false,
            Some((_, "c" | "h" | "scm") | ("grammar" | "tree-sitter", "json")) => {
                !path.starts_with("bindings")
            }
            _ => name.starts_with("LICENSE"),
        };
        let is_inside = path
            .components()
            .all(|part| matches!(part, Component::Normal(_)));
        if is_wanted && is_inside && entry.header().entry_type().is_file() {
            let path = to.join(path);
            fs::create_dir_all(path.parent().unwrap_or(to))?;
            io::copy(&mut entry, &mut fs::File::create(path)?)?;
        }
    }
    Ok(())
}

/// Puts one revision's files in `to`, and says which commit that was.
pub(super) fn repository(url: &str, revision: &str, to: &Path) -> Result<String, InstallError> {
    fs::create_dir(to).map_err(FileError::writing(to))?;
    let (shown, git_dir) = (without_credentials(url), to.with_extension("git"));
    let git = |arguments: &[&str]| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &git_dir)
            .env("GIT_WORK_TREE", to)
            .env_remove("GIT_INDEX_FILE");
        run(git.args(arguments).current_dir(to), &shown)?.ok_or_else(|| InstallError::Fetch {
            what: shown.clone(),
            cause: "git is not on the PATH".into(),
        })
    };
    git(&["init", "--quiet"])?;
    git(&["fetch", "--quiet", "--depth=1", "--", url, revision])?;
    git(&["checkout", "--quiet", "FETCH_HEAD"])?;
    Ok(format!(
        "{shown}#{}",
        git(&["rev-parse", "HEAD"])?.trim_end()
    ))
}

/// A URL as it may be shown and kept. Over HTTP, even the user's name can be a token.
pub(super) fn without_credentials(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://").filter(|it| it.0.starts_with("http")) else {
        return url.into();
    };
    let authority = rest.split('/').next().unwrap_or(rest);
    format!(
        "{scheme}://{}",
        &rest[authority.rfind('@').map_or(0, |at| at + 1)..]
    )
}
