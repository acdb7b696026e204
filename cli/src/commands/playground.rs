//! `treewright playground`

use std::io::{self, IsTerminal, Write};
use std::net::{Ipv4Addr, TcpListener};
use std::path::PathBuf;

use anyhow::{Context, Result};

use super::Verdict;
use crate::console;
use crate::languages::LanguageFlags;
use crate::playground::{self, HIGHLIGHT_NAMES, read_file};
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
        let file = self
            .file
            .map(|path| read_file(&path).map(|text| (path, text)))
            .transpose()?;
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
        let port = listener.local_addr()?.port();
        let address = format!("http://{}:{port}/", Ipv4Addr::LOCALHOST);
        writeln!(io::stdout(), "The playground is at {address} until Ctrl-C.")?;
        if self.port.is_none() && port != USUAL_PORT {
            console::notice(format_args!(
                "Port {USUAL_PORT} is taken. The browser keeps drafts by port, so to find this run's again, give --port {port}."
            ));
        }
        if !self.quiet && io::stdout().is_terminal() {
            // Without a browser, the address will do.
            let _ = open::that_detached(&address);
        }
        match playground::serve(listener, grammar, file)? {}
    }
}
