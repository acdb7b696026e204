//! `treewright playground`

use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use treewright_system::files::read_text;

use super::Verdict;
use crate::languages::LanguageFlags;
use crate::playground::{self, HIGHLIGHT_NAMES, MAX_TEXT_BYTES};
use crate::workbench::{LiveGrammar, Target};

const USUAL_PORT: u16 = 8000;

#[derive(clap::Args)]
pub struct Playground {
    /// A file to start with, which also chooses the grammar; it is never written
    file: Option<PathBuf>,
    /// The port on 127.0.0.1, or 0 for any free one [default: 8000 if it is free]
    #[arg(long, env = "TREE_SITTER_PLAYGROUND_PORT")]
    port: Option<u16>,
    /// Do not open a browser
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    language: LanguageFlags,
}

impl Playground {
    pub fn run(self) -> Result<Verdict> {
        let file = self.file.map(read_file).transpose()?;
        let grammar = LiveGrammar::new(Target {
            flags: self.language,
            start: None,
            file: file.clone(),
            highlight_names: Some(HIGHLIGHT_NAMES),
        })?;
        let bind = |port| {
            TcpListener::bind((Ipv4Addr::LOCALHOST, port))
                .with_context(|| format!("cannot listen on port {port}"))
        };
        let listener = match self.port {
            Some(port) => bind(port)?,
            None => bind(USUAL_PORT).or_else(|_| bind(0))?,
        };
        let address = format!("http://{}/", listener.local_addr()?);
        writeln!(io::stdout(), "The playground is at {address} until Ctrl-C.")?;
        if !self.quiet && io::stdout().is_terminal() {
            // Without a browser, the address will do.
            let _ = open::that_detached(&address);
        }
        match playground::serve(listener, grammar, file)? {}
    }
}

fn read_file(path: PathBuf) -> Result<(PathBuf, String)> {
    let size = path.metadata().map_or(0, |file| file.len());
    ensure!(
        size <= MAX_TEXT_BYTES as u64,
        "{} is too long: the playground takes {} MiB of text",
        path.display(),
        MAX_TEXT_BYTES >> 20
    );
    let text = read_text(&path)?;
    Ok((path, text))
}
