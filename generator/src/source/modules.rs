//! Which file a module's name means, by Node's rules.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric,
};
use serde::{Deserialize, Serialize};

use crate::files::{FileError, decode_text};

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
        let files = Decoding::new();
        let fault = Arc::clone(&files.fault);
        let resolver = ResolverGeneric::new_with_file_system(
            files,
            ResolveOptions {
                condition_names: ["node", condition].map(str::to_owned).into(),
                extensions: [".js", ".json", ".node"].map(str::to_owned).into(),
                builtin_modules: true,
                ..ResolveOptions::default()
            },
        );
        let resolution = resolver.resolve(&self.dir, &self.specifier);
        if let Some(fault) = fault.get() {
            return Resolution::Failed(fault.to_string());
        }
        match resolution {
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

/// The real files, with each `package.json` decoded as any other text is.
struct Decoding {
    files: FileSystemOs,
    fault: Arc<OnceLock<FileError>>,
}

impl FileSystem for Decoding {
    fn new() -> Self {
        Self {
            files: FileSystemOs::new(),
            fault: Arc::default(),
        }
    }

    /// The resolver takes any error to mean that the file is absent, so a file that does not decode
    /// is noted here.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = fs::read(path)?;
        match decode_text(path, &bytes) {
            Ok(text) => Ok(text.into_bytes()),
            Err(error) => Err(io::Error::other(self.fault.get_or_init(|| error).clone())),
        }
    }

    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        decode_text(path, &fs::read(path)?).map_err(io::Error::other)
    }

    fn metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.files.metadata(path)
    }

    fn symlink_metadata(&self, path: &Path) -> io::Result<FileMetadata> {
        self.files.symlink_metadata(path)
    }

    fn read_link(&self, path: &Path) -> Result<PathBuf, ResolveError> {
        self.files.read_link(path)
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.files.canonicalize(path)
    }
}
