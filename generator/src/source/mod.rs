//! A grammar's source, `grammar.js` or `grammar.json`, as JSON that remembers where each rule was
//! written.

#[cfg(feature = "js")]
mod embedded;
mod error;
mod external;
mod json_keys;
mod outcome;

use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

pub use crate::report::{Located, Place};
pub use error::{Notice, SourceError};

use crate::error::GrammarError;
use crate::inputs::{Digest, Inputs};
use crate::warning::Warning;
use json_keys::JsonKeys;
use treewright_system::files::read_text;

/// The DSL, for every JavaScript runtime.
const DSL: &str = include_str!("dsl.js");

/// What evaluates `grammar.js`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum JsRuntime {
    /// The embedded runtime, or Node if the grammar needs it and it is installed.
    #[default]
    Automatic,
    /// QuickJS, inside this process. A grammar can load modules and read the environment, and can
    /// do nothing else to the machine. One that would mean something else in Node is refused.
    Embedded,
    /// A program such as `node`.
    External(PathBuf),
}

impl JsRuntime {
    /// The runtime that a value of `--js-runtime` names: `native` is the embedded one.
    pub fn named(name: impl AsRef<OsStr>) -> Self {
        match name.as_ref() {
            name if name == "native" => Self::Embedded,
            name => Self::External(name.into()),
        }
    }
}

/// How `grammar.js` is evaluated.
#[derive(Clone, Debug)]
pub struct SourceOptions {
    /// What evaluates it. By default, the embedded runtime alone.
    pub runtime: JsRuntime,
    /// How long it may run. By default 8 seconds, which is over 50 times what large grammars take.
    pub time_limit: Duration,
    /// How many bytes it may hold in the embedded runtime, or on Node's heap. By default 512 MiB.
    pub memory_limit: usize,
}

impl Default for SourceOptions {
    fn default() -> Self {
        Self {
            runtime: JsRuntime::Embedded,
            time_limit: Duration::from_secs(8),
            memory_limit: 512 << 20,
        }
    }
}

/// A grammar that has been read, and is ready to compile.
#[derive(Clone, Debug)]
pub struct GrammarSource {
    path: PathBuf,
    json: String,
    is_script: bool,
    /// Where each rule and top-level key is defined. In JSON, that is found out on demand.
    places: OnceLock<HashMap<String, Place>>,
    /// How many of those are defined at each place.
    sharers: OnceLock<HashMap<Place, usize>>,
}

impl GrammarSource {
    /// Reads a `.json` file, or evaluates any other as JavaScript.
    pub fn load(
        path: &Path,
        options: &SourceOptions,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Self, SourceError> {
        Self::load_recording(path, options, &mut Inputs::default(), notify)
    }

    /// As [`GrammarSource::load`], and adds to `inputs` all that the result depends on, even when
    /// that result is an error.
    pub fn load_recording(
        path: &Path,
        options: &SourceOptions,
        inputs: &mut Inputs,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Self, SourceError> {
        if is_json(path) {
            return Ok(Self::new(path, inputs.read_text(path)?, None));
        }
        let program = match &options.runtime {
            JsRuntime::External(program) => Some(program.as_path()),
            JsRuntime::Automatic | JsRuntime::Embedded => None,
        };
        let error = match Self::evaluate(path, program, None, options, inputs, notify) {
            Err(error) if options.runtime == JsRuntime::Automatic => error,
            result => return result,
        };
        let node = Path::new("node");
        match &error {
            SourceError::NeedsNode(needed) if external::is_installed(node) => {
                let built_in = needed.cause.clone();
                notify(Notice::UsingNode { built_in });
                Self::evaluate(path, Some(node), None, options, inputs, notify)
            }
            // The engine may be at fault. If Node fails too, the engine's error has the better place.
            SourceError::Script(fault) if external::is_installed(node) => {
                let mut notices = vec![Notice::RetriedInNode((**fault).clone())];
                let hold = &mut |notice| notices.push(notice);
                let source = Self::evaluate(path, Some(node), None, options, inputs, hold);
                source
                    .inspect(|_| notices.into_iter().for_each(notify))
                    .map_err(|_| error)
            }
            _ => Err(error),
        }
    }

    /// Fails unless this is what `script` gives, as far as that can be told without the modules
    /// that it lacks. The files that it reads are added to `inputs`.
    pub fn check_against(&self, script: &Path, inputs: &mut Inputs) -> Result<(), SourceError> {
        let options = SourceOptions::default();
        Self::evaluate(script, None, Some(&self.json), &options, inputs, &mut drop).map(drop)
    }

    /// Runs a script in `program`, or else in the embedded runtime.
    #[cfg_attr(not(feature = "js"), allow(unused_variables))]
    fn evaluate(
        path: &Path,
        program: Option<&Path>,
        stored_json: Option<&str>,
        options: &SourceOptions,
        inputs: &mut Inputs,
        notify: &mut dyn FnMut(Notice),
    ) -> Result<Self, SourceError> {
        let entry = inputs.real_path(path)?;
        let outcome = match program {
            Some(program) => external::evaluate(program, &entry, options, inputs, notify),
            #[cfg(feature = "js")]
            None => embedded::evaluate(&entry, stored_json, options, inputs, notify),
            #[cfg(not(feature = "js"))]
            None => Err(outcome::Abort::Failed(
                "this build has no JavaScript engine; name an outside runtime".to_owned(),
            )),
        };
        let source = outcome::interpret(outcome, path, &entry, options, notify);
        // Bytes that do not decode are read as U+FFFD, as in Node. In a comment that does no harm.
        let may_be_garbled = match &source {
            Ok(source) => source.json.contains('\u{FFFD}'),
            Err(error) => matches!(error, SourceError::Script(_) | SourceError::ModuleAbsent(_)),
        };
        for file in inputs
            .files()
            .filter(|file| may_be_garbled && file.is_file())
        {
            read_text(file)?;
        }
        source
    }

    fn new(path: &Path, json: String, script_places: Option<HashMap<String, Place>>) -> Self {
        Self {
            path: path.to_owned(),
            json,
            is_script: script_places.is_some(),
            places: script_places.map(OnceLock::from).unwrap_or_default(),
            sharers: OnceLock::new(),
        }
    }

    /// The file that was loaded.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The text of `grammar.json`.
    pub fn json(&self) -> &str {
        &self.json
    }

    /// Tells grammars apart, whatever the indentation and line ends of their JSON. It is the same
    /// in every build.
    pub fn digest(&self) -> Digest {
        let lines = self.json.lines().map(str::trim_ascii);
        Digest::of(lines.collect::<String>().as_bytes())
    }

    /// Whether the source was JavaScript.
    pub fn is_script(&self) -> bool {
        self.is_script
    }

    /// Where a rule, or a top-level key such as `extras`, is written.
    pub fn place_of(&self, name: &str) -> Option<Place> {
        self.places().get(name).cloned()
    }

    fn places(&self) -> &HashMap<String, Place> {
        let in_json = || JsonKeys::of(&self.json).places(&self.path);
        self.places.get_or_init(in_json)
    }

    /// Where the JavaScript has a function that defines `name` and nothing else.
    pub(crate) fn own_callback(&self, name: &str) -> Option<&Place> {
        let place = self.is_script.then(|| self.places().get(name))??;
        let sharers = self.sharers.get_or_init(|| {
            let mut sharers = HashMap::new();
            for place in self.places().values() {
                *sharers.entry(place.clone()).or_default() += 1;
            }
            sharers
        });
        (sharers[place] == 1).then_some(place)
    }

    pub(crate) fn warn(&self, warnings: &[Warning], notify: &mut dyn FnMut(Notice)) {
        for warning in warnings {
            notify(Notice::Warning(
                self.locate(&warning.rules(), warning.to_string()),
            ));
        }
    }

    pub(crate) fn blame(&self, error: GrammarError) -> SourceError {
        if let GrammarError::Conflicts(conflicts) = error {
            return SourceError::Conflicts(conflicts);
        }
        let Some(position) = error.position() else {
            return SourceError::Grammar(Box::new(self.locate(&error.rules(), error.clone())));
        };
        let keys = JsonKeys::of(&self.json);
        let mut located = self.locate(keys.name_at(position).as_slice(), error);
        if !self.is_script() {
            located.place = Place::at(&self.path, position);
        }
        SourceError::Grammar(Box::new(located))
    }

    /// Blames the first of `names` that is written somewhere.
    fn locate<T>(&self, names: &[&str], cause: T) -> Located<T> {
        let found = names
            .iter()
            .find_map(|&name| Some((name, self.place_of(name)?)));
        let (rule, place) = match found {
            Some((name, place)) => (Some(name), place),
            None => (names.first().copied(), Place::whole(&self.path)),
        };
        Located {
            place,
            rule: rule.map(str::to_owned),
            cause,
        }
    }
}

pub(crate) fn is_json(path: &Path) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case("json"))
}
