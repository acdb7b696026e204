//! Generates the parsers under test.

use treewright_generator::backend::Abi;
use treewright_generator::build::{self, Build, BuildError};

fn main() -> Result<(), BuildError> {
    build::parser("features")?;
    build::parser("runs/grammar.json")?;
    Build::new("names").actions().lazy("if").run()?;
    Build::new("shapes").lazy("when.then").run()?;
    Build::new("../../grammars/wdl/grammar.js")
        .abi(Abi::V14)
        .run()
}
