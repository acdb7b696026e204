//! Evaluates `grammar.js` in QuickJS. This side supplies a few primitives and enforces the limits;
//! `embedded.js` builds modules out of them, and `node.js` builds `console` and `process`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{env, mem, panic, thread};

use rquickjs::context::EvalOptions;
use rquickjs::function::Func;
use rquickjs::loader::{ImportAttributes, Loader, Resolver};
use rquickjs::{
    CatchResultExt, CaughtError, Context, Ctx, Exception, Function, Module, Object, Promise,
    Runtime, Value,
};

use super::outcome::Abort;
use super::{DSL, Notice, SourceOptions};
use crate::inputs::{Inputs, Question, variable_names};
use crate::limits;
use crate::modules::ModuleRequest;

/// The engine throws once it has used this much stack, and its thread has twice as much.
const STACK_BYTES: usize = 8 << 20;
/// The global through which the module hooks reach their JavaScript halves.
const HOOKS: &str = "treewright:hooks";
/// How long past the time limit the engine is given to stop by itself.
const GRACE: Duration = Duration::from_millis(250);

type SharedInputs = Arc<Mutex<Inputs>>;

fn lock(inputs: &SharedInputs) -> MutexGuard<'_, Inputs> {
    inputs.lock().unwrap_or_else(PoisonError::into_inner)
}

/// What the engine's thread is to do.
struct Job {
    entry: PathBuf,
    stored_json: Option<String>,
    options: SourceOptions,
    inputs: SharedInputs,
    start: Instant,
}

/// With `stored_json`, the script is only compared with that, as `sketch.js` describes.
pub(super) fn evaluate(
    entry: &Path,
    stored_json: Option<&str>,
    options: &SourceOptions,
    inputs: &mut Inputs,
    notify: &mut dyn FnMut(Notice),
) -> Result<String, Abort> {
    let shared = Arc::new(Mutex::new(mem::take(inputs)));
    let job = Job {
        entry: entry.to_owned(),
        stored_json: stored_json.map(str::to_owned),
        options: options.clone(),
        inputs: Arc::clone(&shared),
        start: Instant::now(),
    };
    let report = supervise(job, notify);
    *inputs = mem::take(&mut lock(&shared));
    report
}

/// Some built-in functions, such as `indexOf`, never look whether time is up. No thread can be
/// stopped from outside, so one that is stuck in those is left behind.
fn supervise(job: Job, notify: &mut dyn FnMut(Notice)) -> Result<String, Abort> {
    let (console, printed) = mpsc::sync_channel(64);
    let (start, patience) = (job.start, job.options.time_limit.saturating_add(GRACE));
    let attempts = move || match run(&job, false, console.clone())? {
        Some(report) => Ok(report),
        None => run(&job, true, console).map(Option::unwrap_or_default),
    };
    let engine = thread::Builder::new().stack_size(2 * STACK_BYTES);
    let engine = engine.spawn(attempts).map_err(failed)?;
    loop {
        match printed.recv_timeout(patience.saturating_sub(start.elapsed())) {
            Ok(notice) => notify(notice),
            Err(RecvTimeoutError::Timeout) => return Err(Abort::OutOfTime),
            Err(RecvTimeoutError::Disconnected) => {
                return engine
                    .join()
                    .unwrap_or_else(|payload| panic::resume_unwind(payload));
            }
        }
    }
}

fn failed(error: impl std::fmt::Display) -> Abort {
    Abort::Failed(format!(
        "the JavaScript engine failed: {}",
        error.to_string().trim_end()
    ))
}

/// Why there is no report. With no room even for an error, the engine throws null.
fn explain(error: &CaughtError<'_>) -> Abort {
    let out_of_memory = match error {
        CaughtError::Error(rquickjs::Error::WouldBlock) => {
            return Abort::Failed("the JavaScript awaits something that never happens".into());
        }
        CaughtError::Error(error) => matches!(error, rquickjs::Error::Allocation),
        CaughtError::Exception(error) => error.message().is_none_or(|text| text == "out of memory"),
        CaughtError::Value(value) => value.is_null(),
    };
    match out_of_memory {
        true => Abort::OutOfMemory,
        false => failed(error),
    }
}

/// Gives no report if a lenient run should follow.
fn run(job: &Job, is_lenient: bool, console: SyncSender<Notice>) -> Result<Option<String>, Abort> {
    let (options, start, time_limit) = (&job.options, job.start, job.options.time_limit);
    let out_of_time = move || start.elapsed() > time_limit;
    let runtime = Runtime::new().map_err(failed)?;
    let context = Context::full(&runtime).map_err(failed)?;
    runtime.set_max_stack_size(STACK_BYTES);
    runtime.set_memory_limit(options.memory_limit);
    runtime.set_interrupt_handler(Some(Box::new(out_of_time)));
    runtime.set_loader(Hooks, Hooks);

    let report = context.with(|ctx| {
        let drive = || {
            let script = include_str!("embedded.js").into();
            let main: Function = compile(ctx.clone(), "treewright:main".into(), script)?;
            let host = host(&ctx, job, is_lenient, console)?;
            main.call::<_, Promise>((host, HOOKS, &*job.entry.to_string_lossy()))?
                .finish()
        };
        drive().catch(&ctx).map_err(|error| explain(&error))
    });
    if out_of_time() {
        Err(Abort::OutOfTime)
    } else {
        report
    }
}

/// The primitives that `embedded.js` is given.
fn host<'js>(
    ctx: &Ctx<'js>,
    job: &Job,
    is_lenient: bool,
    console: SyncSender<Notice>,
) -> rquickjs::Result<Object<'js>> {
    let (host, inputs) = (Object::new(ctx.clone())?, &job.inputs);
    let add_script = |name: &str, text: &str| {
        host.set(
            name,
            compile(ctx.clone(), format!("treewright:{name}"), text.into())?,
        )
    };
    add_script("installDsl", DSL)?;
    add_script("installNode", include_str!("node.js"))?;
    add_script("installRegExps", include_str!("regexps.js"))?;
    if let Some(json) = &job.stored_json {
        add_script("installSketch", include_str!("sketch.js"))?;
        host.set("storedJson", json.as_str())?;
    }
    host.set("isLenient", is_lenient)?;
    host.set("compile", Func::from(compile))?;
    host.set("importNow", Func::from(import_now))?;
    host.set("dirname", Func::from(dirname))?;
    host.set("platform", env::consts::OS)?;
    host.set("nesting", limits::NESTING.maximum)?;
    let print = move |text, is_error| console.send(Notice::Console { text, is_error }).is_ok();
    host.set("print", Func::from(print))?;

    let seen = Arc::clone(inputs);
    let read = move |ctx: Ctx<'js>, path: String| {
        let text = lock(&seen).read_lossy(Path::new(&path));
        text.map_err(|error| Exception::throw_message(&ctx, &error.to_string()))
    };
    host.set("read", Func::from(read))?;

    let seen = Arc::clone(inputs);
    let resolve = move |from: String, specifier: String, is_import: bool| {
        let request = ModuleRequest {
            dir: dirname(from).into(),
            specifier,
            is_import,
            is_exact: is_import && !is_lenient,
        };
        let resolution = request.resolve();
        lock(&seen).record(Question::Module(request), &resolution);
        serde_json::to_string(&resolution).ok()
    };
    host.set("resolve", Func::from(resolve))?;

    let seen = Arc::clone(inputs);
    let variable = move |name: String| lock(&seen).read_variable(name);
    host.set("variable", Func::from(variable))?;

    let seen = Arc::clone(inputs);
    let names = move || {
        let names = variable_names();
        lock(&seen).record(Question::VariableNames, &names);
        names
    };
    host.set("variableNames", Func::from(names))?;
    Ok(host)
}

/// Evaluates a script whose value is a function.
fn compile(ctx: Ctx<'_>, path: String, text: String) -> rquickjs::Result<Function<'_>> {
    let mut options = EvalOptions::default();
    options.strict = false;
    options.filename = Some(path);
    ctx.eval_with_options(text, options)
}

/// Evaluates an ES module to its end, for `require`.
fn import_now(ctx: Ctx<'_>, path: String) -> rquickjs::Result<Value<'_>> {
    Module::import(&ctx, path)?.finish()
}

fn dirname(path: String) -> String {
    Path::new(&path)
        .parent()
        .map(|dir| dir.to_string_lossy().into_owned())
        .unwrap_or(path)
}

/// Serves `import`. It holds no state, because loading one module can start loading another.
struct Hooks;

fn hook<'js>(ctx: &Ctx<'js>, name: &str) -> rquickjs::Result<Function<'js>> {
    ctx.globals().get::<_, Object>(HOOKS)?.get(name)
}

impl Resolver for Hooks {
    fn resolve<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        base: &str,
        name: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<String> {
        hook(ctx, "resolveImport")?.call((base, name))
    }
}

impl Loader for Hooks {
    fn load<'js>(
        &mut self,
        ctx: &Ctx<'js>,
        path: &str,
        _: Option<ImportAttributes<'js>>,
    ) -> rquickjs::Result<Module<'js>> {
        let mut text: String = hook(ctx, "moduleText")?.call((path,))?;
        let module = loop {
            match Module::declare(ctx.clone(), path, text.as_str()) {
                Err(rquickjs::Error::Exception) => {
                    let error = ctx.catch();
                    text = hook(ctx, "mendLiterals")?.call((error, text))?;
                }
                declared => break declared?,
            }
        };
        hook(ctx, "fillMeta")?.call::<_, ()>((module.meta()?, path))?;
        Ok(module)
    }
}
