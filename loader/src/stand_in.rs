//! When `src/grammar.json` may stand in for a `grammar.js` that lacks a module.
//!
//! Published packages hold both files but not their dependencies, and they must work as they are.
//! But once `grammar.js` has been edited, the JSON is another grammar, and its trees would be wrong.
//! So all of the script that can be run without the module must agree with the JSON. An edit to the
//! rest shows only as a change in the files since the JSON first stood in, which the cache knows.

use std::path::{Path, PathBuf};

use treewright_generator::inputs::Inputs;
use treewright_generator::source::{GrammarSource, SourceError, SourceOptions};
use treewright_system::files::real_path;

use crate::cache::Key;
use crate::{LoadError, Loader, Notice};

impl Loader {
    /// The grammar in the `src/grammar.json` beside `script`, whose evaluation gave `error`, if it
    /// can stand in. Otherwise the result is that error, or says why it cannot.
    pub fn stand_in(&self, script: &Path, error: SourceError) -> Result<GrammarSource, LoadError> {
        let (source, module) = self.stand_in_recording(script, error, &mut Inputs::default())?;
        self.notify(notice(script, module));
        Ok(source)
    }

    /// Also gives the name of the absent module.
    pub(crate) fn stand_in_recording(
        &self,
        script: &Path,
        error: SourceError,
        inputs: &mut Inputs,
    ) -> Result<(GrammarSource, String), LoadError> {
        let path = json_beside(script);
        let module = match &error {
            SourceError::ModuleAbsent(absent) if path.is_file() => absent.cause.clone(),
            _ => return Err(error.into()),
        };
        let outdated = |cause| LoadError::OutdatedGrammarJson {
            path: path.clone(),
            module: module.clone(),
            cause,
        };
        let source =
            GrammarSource::load_recording(&path, &SourceOptions::default(), inputs, &mut drop)?;
        let checked = source.check_against(script, inputs);
        checked.map_err(|error| match error {
            SourceError::Script(fault) => outdated(fault.cause),
            other => outdated(other.to_string()),
        })?;

        let key = Key::new("stand-in", (real_path(script).ok(), source.digest()));
        if let Some(first) = self.cache.get_json::<Inputs>(&key) {
            if let Some(changed) = first.files_that_changed().next() {
                return Err(outdated(format!("{} has been edited", changed.display())));
            }
        } else {
            let mut scripts = Inputs::default();
            let is_own =
                |file: &&Path| *file != path && !file.iter().any(|part| part == "node_modules");
            inputs
                .files()
                .filter(is_own)
                .for_each(|file| scripts.record_file(file));
            self.cache.put_json(&key, &scripts);
        }
        Ok((source, module))
    }
}

pub(crate) fn notice(script: &Path, module: String) -> Notice {
    let path = json_beside(script);
    Notice::UsedGrammarJson { path, module }
}

fn json_beside(script: &Path) -> PathBuf {
    script.with_file_name("src/grammar.json")
}
