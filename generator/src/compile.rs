//! The passes in order, from the text of `grammar.json` to tables.

use treewright_tables::Tables;

use crate::{GrammarError, Warning};

/// How to compile a grammar.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CompileOptions {
    /// The grammar's own major, minor and patch version.
    pub version: [u8; 3],
    /// Whether states with the same items are merged where that is safe. On by default.
    pub merge_states: bool,
}

impl Default for CompileOptions {
    fn default() -> Self {
        Self {
            version: [0; 3],
            merge_states: true,
        }
    }
}

/// What compiling a grammar gives.
#[derive(Clone, Debug)]
pub struct Compiled {
    /// The automata and symbols. They serve every ABI: ABI 14 only leaves parts out.
    pub tables: Tables,
    /// The text of `node-types.json`.
    pub node_types: String,
    /// What looks wrong in the grammar but did not stop it compiling.
    pub warnings: Vec<Warning>,
}

/// The node types of a grammar whose tables were not built.
#[derive(Clone, Debug)]
pub struct NodeTypes {
    /// The text of `node-types.json`.
    pub node_types: String,
    /// The warnings that can be found without tables.
    pub warnings: Vec<Warning>,
}

/// Compiles the text of a `grammar.json`.
pub fn compile(_grammar_json: &str, _options: &CompileOptions) -> Result<Compiled, GrammarError> {
    todo!()
}

/// Works out `node-types.json` alone, which is much quicker than building tables.
pub fn node_types(_grammar_json: &str) -> Result<NodeTypes, GrammarError> {
    todo!()
}
