//! A published grammar with its samples, and each way to make a language of it.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{Context, Result, ensure};
use tree_sitter_generate::{OptLevel, generate_parser_in_directory};
use tree_sitter_language::LanguageFn;
use treewright_generator::project::{self, GenerateOptions, ProjectError};
use treewright_generator::source::SourceError;
use treewright_highlight::HighlightConfiguration;
use treewright_loader::{Loader, Options, QueryKind};

use crate::cache::{Cache, digest};
use crate::process::{c_compiler, c_flags, compile_parser, run};

/// A grammar's folder.
pub struct Grammar {
    /// The name of its folder in the data.
    pub name: String,
    /// The folder that holds `src`, with links resolved.
    pub dir: PathBuf,
    /// The folder that holds all that it needs: `dir`, or the crate that `dir` is part of.
    pub package: PathBuf,
    samples: PathBuf,
    cache: Cache,
    sources_digest: OnceLock<u64>,
}

/// A text to parse.
pub struct Sample {
    /// Where it is from.
    pub name: String,
    /// Its bytes.
    pub text: Vec<u8>,
}

impl Grammar {
    /// The grammars in a data folder: all of them, or those named in `only`.
    pub fn list(data: &Path, only: &[String], cache: &Cache) -> Result<Vec<Self>> {
        let folder = data.join("grammars");
        let mut names = only.to_vec();
        if only.is_empty() {
            names.extend(entries(&folder)?.iter().map(|path| file_name(path)));
            ensure!(!names.is_empty(), "{} has no grammars", folder.display());
        }
        let open = |name: &String| {
            let mut grammar = Self::open(&folder.join(name), cache)?;
            if let Ok(samples) = data.join("samples").join(name).canonicalize() {
                grammar.samples = samples;
            }
            if let Ok(package) = data.join("crates").join(name).canonicalize() {
                grammar.package = package;
            }
            Ok(grammar)
        };
        names.iter().map(open).collect()
    }

    /// The grammar in one folder, whose samples are its `examples`.
    pub fn open(dir: &Path, cache: &Cache) -> Result<Self> {
        let resolved = dir
            .canonicalize()
            .with_context(|| format!("there is no grammar at {}", dir.display()))?;
        Ok(Self {
            name: file_name(dir),
            samples: resolved.join("examples"),
            package: resolved.clone(),
            dir: resolved,
            cache: cache.clone(),
            sources_digest: OnceLock::new(),
        })
    }

    /// Its sample files, of which there may be none.
    pub fn samples(&self) -> Result<Vec<Sample>> {
        let read = |path: PathBuf| {
            let (name, text) = (file_name(&path), fs::read(&path)?);
            Ok(Sample { name, text })
        };
        self.sample_files()?.into_iter().map(read).collect()
    }

    pub(crate) fn sample_files(&self) -> Result<Vec<PathBuf>> {
        files_below(&self.samples)
    }

    /// The inputs of its corpus tests, of which there may be none.
    pub fn corpus(&self) -> Result<Vec<Sample>> {
        let mut inputs = Vec::new();
        for path in files_below(&self.dir.join("test/corpus"))? {
            let file = fs::read_to_string(&path)?;
            for (text, number) in corpus_inputs(&file).into_iter().zip(1..) {
                inputs.push(Sample {
                    name: format!("{} case {number}", file_name(&path)),
                    text: text.into(),
                });
            }
        }
        Ok(inputs)
    }

    /// Every query file in its package, named by its path there.
    pub fn query_files(&self) -> Result<Vec<Sample>> {
        let mut files = self.own_files(&["scm"])?;
        // Links lead to some files twice.
        files.retain(|path| path.canonicalize().is_ok_and(|real| real == *path));
        let read = |path: PathBuf| {
            let name = path.strip_prefix(&self.package)?.display().to_string();
            let text = fs::read(&path)?;
            Ok(Sample { name, text })
        };
        files.into_iter().map(read).collect()
    }

    /// All the C code in its package but the generated parsers, their headers and the bindings.
    pub fn scanner_code(&self) -> Result<String> {
        let is_generated = |path: &PathBuf| {
            let mut parts = path.iter().skip(self.package.iter().count());
            path.ends_with("src/parser.c")
                || parts.any(|it| it == "tree_sitter" || it == "bindings")
        };
        let mut code = Vec::new();
        for path in self
            .own_files(&["c", "h"])?
            .iter()
            .filter(|it| !is_generated(it))
        {
            code.extend(fs::read(path)?);
        }
        Ok(String::from_utf8_lossy(&code).into_owned())
    }

    /// The `grammar.json` that stock made its parser from.
    pub fn json_by_stock(&self) -> Result<String> {
        let made = fs::read_to_string(self.generated_by_stock()?.join("grammar.json"));
        Ok(made.or_else(|_| fs::read_to_string(self.dir.join("src/grammar.json")))?)
    }

    /// Our tables, made as `treewright parse` makes them.
    pub fn tables(&self) -> Result<treewright::Language> {
        let mut loader = Loader::new(Options {
            cache_dir: Some(self.cache.path().join("treewright")),
            ..Options::default()
        });
        loader.add_directory(&self.dir)?;
        let grammar = loader.local_grammars().next().context("no grammar")?;
        Ok(loader.language(grammar)?)
    }

    /// The text of one of its queries, which is empty if it has none.
    pub fn query(&self, kind: QueryKind) -> Result<String> {
        let mut loader = Loader::new(Options::default());
        loader.add_directory(&self.dir)?;
        let grammar = loader.local_grammars().next().context("no grammar")?;
        Ok(grammar.query(kind)?)
    }

    /// Its highlights, injections and locals, on our tables.
    pub fn highlights(&self) -> Result<HighlightConfiguration> {
        Ok(HighlightConfiguration::new(
            self.tables()?,
            &self.name,
            &self.query(QueryKind::Highlights)?,
            &self.query(QueryKind::Injections)?,
            &self.query(QueryKind::Locals)?,
        )?)
    }

    /// The `parser.c` that was published with it, compiled.
    pub fn published(&self) -> Result<LanguageFn> {
        self.published_library()?.load()
    }

    pub(crate) fn published_library(&self) -> Result<Library> {
        self.compile_at("-O2", &self.dir.join("src/parser.c"))
    }

    /// Our `parser.c` for it, compiled.
    pub fn emitted(&self) -> Result<LanguageFn> {
        self.emitted_library()?.load()
    }

    pub(crate) fn emitted_library(&self) -> Result<Library> {
        self.compile_at("-O2", &self.generated_by_us()?.join("parser.c"))
    }

    /// What we generate from `grammar.js`, or from `src/grammar.json` if that cannot be loaded.
    pub fn generated_by_us(&self) -> Result<PathBuf> {
        let inputs = (self.sources_digest()?, treewright_generator::BUILD_ID);
        self.cache.folder(&self.entry("ours"), inputs, |out| {
            let options = GenerateOptions {
                output_dir: Some(out.to_owned()),
                ..GenerateOptions::default()
            };
            let generate = |source: &Path| project::generate(source, &options, &mut drop);
            match generate(&self.dir) {
                Err(ProjectError::Source(SourceError::ModuleAbsent(_))) => {
                    generate(&self.dir.join("src/grammar.json"))?
                }
                result => result?,
            };
            Ok(())
        })
    }

    /// As [`Grammar::generated_by_us`], by stock's generator. It needs Node.
    pub fn generated_by_stock(&self) -> Result<PathBuf> {
        let inputs = self.sources_digest()?;
        self.cache.folder(&self.entry("stock"), inputs, |out| {
            // Without Node every script would seem unloadable, and that would be kept.
            run(std::process::Command::new("node").arg("--version"))?;
            let generate = |source: &str| {
                generate_parser_in_directory(
                    &self.dir,
                    Some(out),
                    Some(self.dir.join(source)),
                    tree_sitter::LANGUAGE_VERSION,
                    None,
                    None,
                    true,
                    OptLevel::default(),
                    &mut Vec::new(),
                )
            };
            Ok(generate("grammar.js").or_else(|_| generate("src/grammar.json"))?)
        })
    }

    /// Compiles a `parser.c` at `-O2` with this grammar's scanner, and loads it for good.
    pub fn compile(&self, parser: &Path) -> Result<LanguageFn> {
        self.compile_at("-O2", parser)?.load()
    }

    /// As [`Grammar::compile`], for a parser that will see only short texts.
    pub fn compile_quickly(&self, parser: &Path) -> Result<LanguageFn> {
        self.compile_at("-O0", parser)?.load()
    }

    fn compile_at(&self, level: &str, parser: &Path) -> Result<Library> {
        let src = self.dir.join("src");
        let compiler = run(c_compiler().arg("--version"))? + &c_flags() + level;
        let header = fs::read(parser.with_file_name("tree_sitter/parser.h"))?;
        let inputs = (self.sources_digest()?, fs::read(parser)?, header, compiler);
        let folder = self.cache.folder(&self.entry("library"), inputs, |out| {
            run(&mut compile_parser(
                parser,
                &src,
                level,
                &out.join("parser.so"),
            ))
            .map(drop)
        })?;
        let json: serde_json::Value = serde_json::from_slice(&fs::read(src.join("grammar.json"))?)?;
        let name = json["name"].as_str().context("the grammar has no name")?;
        Ok(Library::new(folder.join("parser.so"), name))
    }

    /// The files of its package that have one of these extensions, without those of other packages.
    fn own_files(&self, extensions: &[&str]) -> Result<Vec<PathBuf>> {
        let mut files = files_below(&self.package)?;
        files.retain(|path| {
            let mut parts = path.iter().skip(self.package.iter().count());
            has_extension(path, extensions) && parts.all(|part| part != "node_modules")
        });
        Ok(files)
    }

    fn entry(&self, what: &str) -> String {
        format!("{}-{what}", self.name)
    }

    fn sources_digest(&self) -> Result<u64> {
        if let Some(&known) = self.sources_digest.get() {
            return Ok(known);
        }
        let mut sum = digest(self.dir.strip_prefix(&self.package)?);
        for path in files_below(&self.package)? {
            let is_source = has_extension(&path, &["js", "mjs", "json", "c", "h"]);
            if is_source && !path.ends_with("src/parser.c") {
                sum = digest((sum, path.strip_prefix(&self.package)?, fs::read(&path)?));
            }
        }
        Ok(*self.sources_digest.get_or_init(|| sum))
    }
}

/// Compiles the text of a `parser.c` that needs no scanner, as quickly as can be, and loads it.
pub fn load_parser_c(name: &str, parser: &str, header: &str) -> Result<LanguageFn> {
    let dir = tempfile::tempdir()?;
    let (source, library) = (dir.path().join("parser.c"), dir.path().join("parser.so"));
    fs::create_dir(dir.path().join("tree_sitter"))?;
    fs::write(dir.path().join("tree_sitter/parser.h"), header)?;
    fs::write(&source, parser)?;
    run(&mut compile_parser(&source, dir.path(), "-O0", &library))?;
    Library::new(library, name).load()
}

/// A compiled parser.
pub(crate) struct Library {
    pub path: PathBuf,
    /// The function that returns its language.
    pub function: String,
}

impl Library {
    fn new(path: PathBuf, name: &str) -> Self {
        let function = format!("tree_sitter_{name}");
        Self { path, function }
    }

    fn load(&self) -> Result<LanguageFn> {
        // SAFETY: the library is a parser, in which this function returns a language. It is leaked, so
        // the language lasts.
        unsafe {
            let library = Box::leak(Box::new(libloading::Library::new(&self.path)?));
            Ok(LanguageFn::from_raw(
                *library.get(self.function.as_bytes())?,
            ))
        }
    }
}

/// What lies between each pair of `===` lines and the next `---` line. That misreads a case that
/// holds such a line itself, which does no harm where any text will do.
fn corpus_inputs(file: &str) -> Vec<String> {
    let mut inputs = Vec::new();
    let mut lines = file.split_inclusive('\n');
    while lines.any(|line| line.starts_with("===")) && lines.any(|line| line.starts_with("===")) {
        let input = lines.by_ref().take_while(|line| !line.starts_with("---"));
        inputs.push(input.collect());
    }
    inputs
}

fn entries(dir: &Path) -> Result<Vec<PathBuf>> {
    let listing = fs::read_dir(dir).with_context(|| format!("cannot list {}", dir.display()))?;
    let mut paths = listing
        .map(|entry| Ok(entry?.path()))
        .collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

fn files_below(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(Vec::from_iter(path.is_file().then(|| path.to_owned())));
    }
    let mut files = Vec::new();
    for entry in entries(path)? {
        files.extend(files_below(&entry)?);
    }
    Ok(files)
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions
        .iter()
        .any(|&it| path.extension() == Some(it.as_ref()))
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().display().to_string()
}
