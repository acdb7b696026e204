//! Generates the two parsers.

use treewright_generator::build::{Build, BuildError};

fn main() -> Result<(), BuildError> {
    Build::new("../../grammars/calculator")
        .actions()
        .lazy("function_definition.body")
        .run()?;
    Build::new("../../grammars/wdl").typed().run()
}
