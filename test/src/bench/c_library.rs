//! Figures that go through the C API. The work is in `c-library/timing.c`.

use std::ffi::c_void;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use libloading::Library;
use tempfile::TempDir;
use tree_sitter_language::LanguageFn;

use super::comparison::{Comparison, SPEED};
use super::runtime::add_row;
use super::{Bench, best_of, time};
use crate::fetch::Package;
use crate::ours;
use crate::process::{c_compiler, run};
use crate::table::Table;

const HERE: &str = env!("CARGO_MANIFEST_DIR");

pub(super) fn parse(bench: &Bench) -> Result<Table> {
    let program = Program::on_ours()?;
    let mut table = Comparison::between(["Rust API", "C API"], [SPEED]);
    for (grammar, samples) in bench.languages()? {
        let language = grammar.emitted()?;
        let (mut in_rust, in_c) = (ours::parser(&language.into()), program.parser(language)?);
        add_row(&mut table, grammar, &samples, |text| {
            let round = || {
                let rust_time = ours::timing::parse(&mut in_rust, text);
                [rust_time, time(|| drop(in_c.parse(text)))]
            };
            // One runtime makes both trees, and `c-walk` compares them with stock's.
            (best_of(round), true)
        });
    }
    Ok(table.finish())
}

pub(super) fn walk(bench: &Bench) -> Result<Table> {
    let (on_stock, on_ours) = (Program::on_stock(bench)?, Program::on_ours()?);
    let mut table = Comparison::new([SPEED]);
    for (grammar, samples) in bench.languages()? {
        let parsers = [
            on_stock.parser(grammar.published()?)?,
            on_ours.parser(grammar.emitted()?)?,
        ];
        add_row(&mut table, grammar, &samples, |text| {
            let trees = parsers.each_ref().map(|parser| parser.parse(text));
            let times = best_of(|| trees.each_ref().map(|tree| time(|| _ = tree.walk())));
            (times, trees[0].walk() == trees[1].walk())
        });
    }
    Ok(table.finish())
}

/// `timing.c`, linked to one shared library.
struct Program {
    library: Library,
    _folder: TempDir,
}

type Pointer = *const c_void;

struct Parser<'p> {
    raw: Pointer,
    parse: unsafe extern "C" fn(Pointer, *const u8, u32) -> Pointer,
    walk: unsafe extern "C" fn(Pointer) -> u64,
    drop_tree: unsafe extern "C" fn(Pointer),
    close: unsafe extern "C" fn(Pointer),
    _program: &'p Program,
}

struct Tree<'p>(Pointer, &'p Parser<'p>);

impl Program {
    fn on_ours() -> Result<Self> {
        let folder = tempfile::tempdir()?;
        let mut install = Command::new(Path::new(HERE).join("../capi/install"));
        run(install.arg(folder.path()).stderr(Stdio::inherit()))?;
        let library = folder.path().join("lib/libtreewright_capi.so");
        Self::link(&library, &folder.path().join("include/treewright"), folder)
    }

    fn on_stock(bench: &Bench) -> Result<Self> {
        const STOCK: &str = "crates:tree-sitter@0.27.3";
        let source = Package::named(STOCK)?.unpacked(bench.cache)?;
        let compiler = run(c_compiler().arg("--version"))?;
        let built = bench.cache.folder("stock-c", (STOCK, compiler), |out| {
            let mut compile = c_compiler();
            // Hiding the rest keeps calls inside the library direct.
            compile.args([
                "-O3",
                "-std=gnu11",
                "-w",
                "-fvisibility=hidden",
                "-shared",
                "-fPIC",
            ]);
            compile.args(["-Iinclude", "-Isrc", "src/lib.c", "-o"]);
            run(compile.arg(out.join("stock.so")).current_dir(&source)).map(drop)
        })?;
        Self::link(
            &built.join("stock.so"),
            &source.join("include"),
            tempfile::tempdir()?,
        )
    }

    fn link(library: &Path, headers: &Path, folder: TempDir) -> Result<Self> {
        let program = folder.path().join("timing.so");
        let mut compile = c_compiler();
        compile.args(["-O2", "-shared", "-fPIC", "-I"]).arg(headers);
        compile.arg(Path::new(HERE).join("c-library/timing.c"));
        run(compile.arg(library).arg("-o").arg(&program))?;
        Ok(Self {
            // SAFETY: loading it runs nothing. Its symbols stay local, so the two do not mix.
            library: unsafe { Library::new(program) }?,
            _folder: folder,
        })
    }

    fn parser(&self, language: LanguageFn) -> Result<Parser<'_>> {
        // SAFETY: these are the types that the functions have in `timing.c`.
        unsafe {
            let open: unsafe extern "C" fn(Pointer) -> Pointer =
                *self.library.get(b"open_parser")?;
            let raw = open(language.into_raw()().cast());
            ensure!(!raw.is_null(), "the library made no parser");
            Ok(Parser {
                raw,
                parse: *self.library.get(b"parse")?,
                walk: *self.library.get(b"walk")?,
                drop_tree: *self.library.get(b"drop_tree")?,
                close: *self.library.get(b"close_parser")?,
                _program: self,
            })
        }
    }
}

impl Parser<'_> {
    fn parse(&self, text: &[u8]) -> Tree<'_> {
        // SAFETY: a live parser, and a text with its length.
        let tree = unsafe { (self.parse)(self.raw, text.as_ptr(), text.len() as u32) };
        assert!(!tree.is_null(), "the library made no tree");
        Tree(tree, self)
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        // SAFETY: a live parser, which is not used again.
        unsafe { (self.close)(self.raw) }
    }
}

impl Tree<'_> {
    fn walk(&self) -> u64 {
        // SAFETY: a live tree of the same library.
        unsafe { (self.1.walk)(self.0) }
    }
}

impl Drop for Tree<'_> {
    fn drop(&mut self) {
        // SAFETY: as above, and it is not used again.
        unsafe { (self.1.drop_tree)(self.0) }
    }
}
