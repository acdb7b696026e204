//! Generates the parser.

fn main() -> Result<(), treewright_generator::build::BuildError> {
    treewright_generator::build::parser("grammar.js")
}
