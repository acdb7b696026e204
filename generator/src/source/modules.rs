//! Which file a module's name means, by Node's rules.

use std::path::PathBuf;

use oxc_resolver::{ResolveError, ResolveOptions, Resolver};
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ModuleRequest {
    /// The folder of the file that asks.
    pub dir: PathBuf,
    pub specifier: String,
    /// Whether it asks by `import` rather than by `require`.
    pub is_import: bool,
}

#[derive(Debug, Hash, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Resolution {
    File(String),
    Absent {},
    PartOfNode {},
    Failed(String),
}

impl ModuleRequest {
    pub fn resolve(&self) -> Resolution {
        let condition = if self.is_import { "import" } else { "require" };
        let resolver = Resolver::new(ResolveOptions {
            condition_names: ["node", condition].map(str::to_owned).into(),
            extensions: [".js", ".json", ".node"].map(str::to_owned).into(),
            builtin_modules: true,
            ..ResolveOptions::default()
        });
        match resolver.resolve(&self.dir, &self.specifier) {
            Ok(found)
                if found
                    .path()
                    .extension()
                    .is_some_and(|extension| extension == "node") =>
            {
                Resolution::PartOfNode {}
            }
            Ok(found) => Resolution::File(found.path().to_string_lossy().into_owned()),
            Err(ResolveError::NotFound(_)) => Resolution::Absent {},
            Err(ResolveError::Builtin { .. }) => Resolution::PartOfNode {},
            Err(error) => Resolution::Failed(error.to_string()),
        }
    }
}
