//! Which file a module's name means, by Node's rules.

use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};
use std::{fs, io};

use oxc_resolver::{
    FileMetadata, FileSystem, FileSystemOs, ResolveError, ResolveOptions, ResolverGeneric,
};
use serde::{Deserialize, Serialize};

use treewright_system::files::{FileError, decode_lossy, decode_text};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct ModuleRequest {
    /// The folder of the file that asks.
    pub dir: PathBuf,
    pub specifier: String,
    /// Whether it asks by `import` rather than by `require`.
    pub is_import: bool,
    /// Whether a file must be named in full, with its extension.
    pub is_exact: bool,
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
    /// Whether no file has this name, with or without an extension.
    pub fn is_absent(&self) -> bool {
        let lenient = Self {
            is_exact: false,
            ..self.clone()
        };
        matches!(lenient.resolve(), Resolution::Absent {})
    }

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
                fully_specified: self.is_exact,
                ..ResolveOptions::default()
            },
        );
        let resolution = resolver.resolve(&self.dir, &self.specifier);
        if let (Err(_), Some(fault)) = (&resolution, fault.get()) {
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

    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.read_to_string(path).map(String::into_bytes)
    }

    /// A file that does not decode is noted, since that may be why a module is not found.
    fn read_to_string(&self, path: &Path) -> io::Result<String> {
        let bytes = fs::read(path)?;
        Ok(decode_text(path, &bytes).unwrap_or_else(|error| {
            self.fault.get_or_init(|| error);
            decode_lossy(&bytes).into_owned()
        }))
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
