//! A compiled script and its state, with its errors in words.

use super::language::{CALL_DEPTH, ITEMS, Meter, engine};
use numalab_base::{Problem, Random, Result, near_miss, prose};
use rhai::{AST, CallFnOptions, Dynamic, Engine, EvalAltResult, FuncArgs, Map, Position, Scope};
use std::collections::BTreeSet;
use std::rc::Rc;

const SOURCE_BYTES: usize = 16 << 10;
/// Each call earns so many steps, and may use what earlier calls have saved, up to the second figure.
const STEPS_PER_CALL: u64 = 2_000;
const SAVED_STEPS: u64 = 250_000;

pub type Outcome<T> = std::result::Result<T, Box<EvalAltResult>>;

/// A function that the engine calls: its name and its parameters.
pub type Hook = (&'static str, &'static [&'static str]);

struct Compiled {
    engine: Engine,
    ast: AST,
    /// Each of the lab's hooks that the script defines, and its line.
    hooks: Vec<(&'static str, Position)>,
    /// Of the lab's functions, such as `migrate(page, node)`.
    signatures: Vec<&'static str>,
    meter: Rc<Meter>,
}

impl Compiled {
    /// Rhai reports a misspelt name and wrong arguments alike, as `name (types)`.
    fn explain_failed_call(&self, call: &str) -> String {
        let name = call.split(' ').next().unwrap_or(call);
        let own = Vec::from_iter(
            self.ast.iter_fn_def().map(|def| format!("{}({})", def.name, def.params.join(", "))),
        );
        let signature = |name: &str| {
            let mut all = self.signatures.iter().copied().chain(own.iter().map(String::as_str));
            all.find(|signature| signature.split('(').next() == Some(name))
        };
        let mut names =
            self.engine.collect_fn_metadata(None, |info| Some(info.metadata.name.to_string()), true);
        names.extend(self.ast.iter_fn_def().map(|def| def.name.to_string()));
        // Rhai keeps its functions in a hash map, and the message must be the same everywhere.
        let names = BTreeSet::from_iter(names.iter().map(String::as_str));
        let is_operator = !name.starts_with(|letter: char| letter.is_alphabetic() || letter == '_');
        if is_operator || names.contains(name) {
            let remedy = signature(name)
                .map_or(format!("It was called as `{call}`"), |form| format!("Call it as `{form}`"));
            return format!("`{name}` cannot take these values. {remedy}");
        }
        match near_miss(name, names) {
            Some(meant) => format!(
                "there is no function `{name}`. Did you mean `{}`?",
                signature(meant).unwrap_or(meant)
            ),
            None => format!(
                "there is no function `{name}`. The lab's functions are `{}`",
                self.signatures.join("`, `")
            ),
        }
    }
}

#[derive(Clone)]
pub struct Script {
    compiled: Rc<Compiled>,
    this: Dynamic,
    saved_steps: u64,
}

impl Script {
    /// `offer` registers the lab's functions, and gives their signatures.
    pub fn compile(
        source: &str,
        hooks: &[Hook],
        offer: impl FnOnce(&mut Engine) -> Vec<&'static str>,
    ) -> Result<Self> {
        if source.len() > SOURCE_BYTES {
            return Err(at(Position::NONE, "it is longer than 16 KiB"));
        }
        let meter = Rc::<Meter>::default();
        let mut engine = engine(&meter);
        let signatures = offer(&mut engine);
        let ast =
            engine.compile(source).map_err(|error| at(error.position(), &error.err_type().to_string()))?;
        if let Some(statement) = ast.statements().iter().find(|statement| !statement.is_noop()) {
            let problem = at(statement.position(), "this is outside any function, so it would never run");
            return Err(problem.hint("Set things up in `fn start()`, and keep them in `this`."));
        }
        let mut defined = Vec::new();
        for &(name, parameters) in hooks {
            let Some(function) = ast.iter_fn_def().find(|function| function.name == name) else { continue };
            if function.params.len() != parameters.len() {
                return Err(at(
                    place_of(name, source),
                    &format!("write this as `fn {name}({})`", parameters.join(", ")),
                ));
            }
            defined.push((name, place_of(name, source)));
        }
        check_spelling(&ast, source, hooks)?;
        let compiled = Rc::new(Compiled { engine, ast, hooks: defined, signatures, meter });
        Ok(Self { compiled, this: Map::new().into(), saved_steps: SAVED_STEPS })
    }

    pub fn defines(&self, hook: &str) -> bool {
        self.compiled.hooks.iter().any(|(name, _)| *name == hook)
    }

    /// A hook that the script does not define gives nothing.
    pub fn call(&mut self, hook: &str, arguments: impl FuncArgs) -> Result<Dynamic> {
        if !self.defines(hook) {
            return Ok(Dynamic::UNIT);
        }
        let Compiled { engine, ast, meter, .. } = &*self.compiled;
        meter.variables_read.set(0);
        meter.latest.set(Position::NONE);
        meter.steps_left.set((self.saved_steps + STEPS_PER_CALL).min(SAVED_STEPS));
        let options = CallFnOptions::new().eval_ast(false).bind_this_ptr(&mut self.this);
        let outcome = engine.call_fn_with_options(options, &mut Scope::new(), ast, hook, arguments);
        self.saved_steps = meter.steps_left.get();
        outcome.map_err(|error| self.explain(hook, *error))
    }

    /// A problem with what a hook gave back.
    pub fn blame(&self, hook: &str, message: &str) -> Problem {
        let found = self.compiled.hooks.iter().find(|(name, _)| *name == hook);
        at(found.map_or(Position::NONE, |(_, position)| *position), message)
    }

    fn explain(&self, hook: &str, mut error: EvalAltResult) -> Problem {
        let mut position = self.compiled.meter.latest.get();
        while let EvalAltResult::ErrorInFunctionCall(_, _, inner, _) = error {
            error = *inner;
        }
        if error.is_catchable() {
            position = error.position().or_else(position);
        }
        let message = match error.clear_position() {
            EvalAltResult::ErrorTerminated(..) => format!(
                "it takes too long, as an endless loop would. A call may take {} steps, and {} on average",
                prose::whole(SAVED_STEPS as f64),
                prose::whole(STEPS_PER_CALL as f64)
            ),
            EvalAltResult::ErrorDataTooLarge(..) => {
                format!("it keeps more than {} items", prose::whole(ITEMS as f64))
            }
            EvalAltResult::ErrorStackOverflow(_) => format!("calls are nested more than {CALL_DEPTH} deep"),
            EvalAltResult::ErrorRuntime(value, _) => value.to_string(),
            EvalAltResult::ErrorFunctionNotFound(call, _)
                if call.contains("(()") || call.contains(", ()") =>
            {
                format!("`{call}` uses a value that has not been set. Set it first, in `fn start()`")
            }
            EvalAltResult::ErrorFunctionNotFound(call, _) => self.compiled.explain_failed_call(call),
            other => other.to_string(),
        };
        if position.is_none() { self.blame(hook, &message) } else { at(position, &message) }
    }
}

/// The app finds the line in these words.
fn at(position: Position, message: &str) -> Problem {
    let place = position.line().map_or("The script".into(), |line| format!("Line {line} of the script"));
    let stop = if message.ends_with(['.', '?']) { "" } else { "." };
    Problem::new(format!("{place}: {message}{stop}"))
}

/// Rhai does not say where a function is defined.
fn place_of(function: &str, source: &str) -> Position {
    let defines = |code: &str| {
        code.split("fn ").skip(1).any(|rest| rest.split('(').next().map(str::trim) == Some(function))
    };
    let line = code_lines(source).position(defines);
    line.map_or(Position::NONE, |line| Position::new(line as u16 + 1, 1))
}

fn code_lines(source: &str) -> impl Iterator<Item = &str> {
    source.lines().flat_map(|line| line.split("//").next())
}

/// A function that nothing calls is most likely a misspelt hook.
fn check_spelling(ast: &AST, source: &str, hooks: &[Hook]) -> Result<()> {
    let names = || hooks.iter().map(|(name, _)| *name);
    let words = || code_lines(source).flat_map(|code| code.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let unused = ast.iter_fn_def().filter(|function| {
        !names().any(|name| function.name == name)
            && words().filter(|word| function.name == *word).count() == 1
    });
    match unused.min_by_key(|function| place_of(&function.name, source)) {
        Some(function) => {
            Err(at(place_of(&function.name, source), &format!("nothing calls `{}`", function.name))
                .suggest(&function.name, names()))
        }
        None => Ok(()),
    }
}

/// What `random(bound)` gives.
pub fn draw(random: &mut Random, bound: i64) -> Outcome<i64> {
    match bound {
        1.. => Ok((random.unit() * bound as f64) as i64),
        _ => Err(format!("`random` needs a bound of 1 or more, not {bound}").into()),
    }
}

/// For a message about a value.
pub fn shown(value: &Dynamic) -> String {
    match value.as_int() {
        Ok(number) => number.to_string(),
        Err(_) if value.is_unit() => "nothing".into(),
        Err(kind) => format!("a value of type {kind}"),
    }
}
