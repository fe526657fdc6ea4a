//! Finding what a GPU cannot run in the optimised text of an image, where only what kernels reach is left.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::env;
use std::path::Path;

use accolade_dialects::fir::library::Routine;
use accolade_dialects::fir::mangle;
use accolade_ir_core::{Diagnostic, Place};
use accolade_passes::gpu::{GANG_SUFFIX, SHARED_VARIABLE, Unsupported, VECTOR_SUFFIX};

use super::text::{first_symbol, symbol_at};
use super::{math, nvidia};

/// LLVM's types that a GPU has no arithmetic for, with their kinds.
const WIDE_REALS: [(&str, u8); 2] = [("fp128", 16), ("x86_fp80", 10)];
/// The start of the names of the intrinsics and of the functions of C that use the floating-point environment.
const ENVIRONMENT: [&str; 8] =
    ["llvm.get.", "llvm.set.", "llvm.reset.", "feget", "feset", "fetestexcept", "feclearexcept", "feraiseexcept"];
/// The start of the names of flang's routines for the first and the last moment of an object of derived type.
const LIFETIMES: [&str; 3] = ["Initialize", "Destroy", "Finalize"];
const INDIRECT_CALL: &str = "a kernel cannot call through a procedure pointer";

/// The text of an image.
pub(super) struct Image<'a> {
    text: &'a str,
    /// The metadata nodes, by their numbers.
    nodes: HashMap<&'a str, &'a str>,
}

impl<'a> Image<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text, nodes: text.lines().filter_map(|line| line.strip_prefix('!')?.split_once(" = ")).collect() }
    }

    /// One error for each fault on each line of the source. `program` is the text that the image was made from.
    pub(super) fn faults(&self, program: &str) -> Vec<Diagnostic> {
        let is_provided = |name: &str| {
            nvidia::DRIVER_FUNCTIONS.contains(&name)
                || name.starts_with("llvm.") && !uses_environment(name) && !is_trampoline(name)
        };
        let is_undefined =
            |line: &&str| line.starts_with("declare ") || line.starts_with('@') && line.contains(" = external ");
        let undefined = self.text.lines().filter(is_undefined).filter_map(first_symbol);
        let undefined: HashSet<&str> = undefined.filter(|name| !is_provided(name)).collect();
        let headers = program.lines().filter(|line| line.starts_with("define "));
        let defined = LazyCell::new(|| headers.filter_map(first_symbol).map(split_level).collect());
        let has_wide_reals = WIDE_REALS.iter().any(|(name, _)| self.text.contains(name));

        let (mut faults, mut function) = (BTreeSet::new(), "");
        for line in self.text.lines() {
            if line.starts_with("define ") {
                function = line;
            } else if line.starts_with("  ") {
                let error = |message: String| Diagnostic::error(self.place(line, function), message);
                let wide = WIDE_REALS.iter().find(|(name, _)| has_wide_reals && line.contains(name));
                if let Some((_, kind)) = wide {
                    faults.insert(error(format!("a GPU has no `real({kind})`")).with_help("use `real(8)` in kernels"));
                    continue;
                }
                for symbol in line.split('@').skip(1).map(symbol_at).filter(|symbol| undefined.contains(symbol)) {
                    let (message, help) = other_level(symbol, &defined)
                        .unwrap_or_else(|| describe(&split_level(symbol).0, line.contains(&format!("@{symbol}("))));
                    faults.insert(help.into_iter().fold(error(message), Diagnostic::with_help));
                }
                // A dummy procedure is one that device code has passed. Any other pointer was made on the host.
                if indirect_callee(line).is_some_and(|callee| !is_parameter(callee, function)) {
                    faults.insert(error(INDIRECT_CALL.to_owned()).with_help("call the procedure by its name"));
                }
            }
        }
        let mut faults = Vec::from_iter(faults);
        faults.dedup_by(|a, b| {
            (&a.place().file, a.place().line, a.message()) == (&b.place().file, b.place().line, b.message())
        });
        faults
    }

    /// An error for each parallel routine that calls itself through another file, which its own did not show. This is
    /// for the text before inlining.
    pub(super) fn hidden_recursion(&self) -> Vec<Diagnostic> {
        let is_parallel = |symbol: &&str| symbol.contains(VECTOR_SUFFIX) || symbol.contains(GANG_SUFFIX);
        let definitions = self.text.split("\ndefine ").skip(1).filter_map(|text| text.split("\n}").next());
        let routines: BTreeMap<_, _> =
            definitions.filter_map(|text| Some((first_symbol(text).filter(is_parallel)?, text))).collect();
        let recurs = |routine: &str| {
            let (mut pending, mut seen) = (vec![routine], HashSet::new());
            while let Some(caller) = pending.pop() {
                let named = routines.get(caller).into_iter().flat_map(|text| text.split('@').skip(2).map(symbol_at));
                pending.extend(named.filter(|&symbol| is_parallel(&symbol) && seen.insert(symbol)));
            }
            seen.contains(routine)
        };
        let error = |(symbol, text): (&&str, &&str)| {
            let name = source_name(&split_level(symbol).0).to_owned();
            let place = self.place("", text.lines().next().unwrap_or_default());
            Diagnostic::error(place, format_args!("on a GPU, `{name}` cannot call itself through another file"))
                .with_help("put the parallel routines that call each other in one file")
        };
        routines.iter().filter(|(symbol, text)| text.contains(SHARED_VARIABLE) && recurs(symbol)).map(error).collect()
    }

    /// An error for each function whose variables do not fit in a thread's memory.
    pub(super) fn large_frames(&self, ptx: &str) -> Vec<Diagnostic> {
        let error = |(name, bytes): (&str, usize)| {
            let is_header = |line: &&str| line.starts_with("define ") && first_symbol(line) == Some(name);
            let place = self.place("", self.text.lines().find(is_header).unwrap_or_default());
            let most = nvidia::MAX_FRAME;
            Diagnostic::error(
                place,
                format_args!("each lane needs {bytes} bytes for the variables here, and can have {most}"),
            )
            .with_help("give the large arrays another dimension for the iteration, and put them in a `create` clause")
        };
        nvidia::frames(ptx).filter(|&(_, bytes)| bytes > nvidia::MAX_FRAME).map(error).collect()
    }

    /// The place of an instruction, or failing that of the function with this header.
    fn place(&self, instruction: &str, function: &str) -> Place {
        let attached = |line: &str| self.node(line.split_once("!dbg ")?.1);
        let mut scopes = std::iter::successors(attached(instruction).or_else(|| attached(function)), |node| {
            self.node(field(node, "scope")?)
        });
        let number = |node, name| field(node, name).and_then(|number| number.parse().ok()).filter(|&number| number > 0);
        let (line, column) =
            scopes.clone().find_map(|node| Some((number(node, "line")?, number(node, "column")))).unzip();
        let file = scopes.find_map(|node| self.node(field(node, "file")?)).map(file_name);
        Place::new(file.unwrap_or_else(|| "accolade".to_owned()), line.unwrap_or(0), column.flatten().unwrap_or(1))
    }

    /// The node that `text` starts by naming.
    fn node(&self, text: &str) -> Option<&'a str> {
        self.nodes.get(text.strip_prefix('!')?.split(|it: char| !it.is_ascii_digit()).next()?).copied()
    }
}

fn field<'a>(node: &'a str, name: &str) -> Option<&'a str> {
    node.split(['(', ',', ')']).find_map(|part| part.trim_start().strip_prefix(name)?.strip_prefix(": "))
}

/// The path of a `!DIFile`, from the current folder if it is below that.
fn file_name(node: &str) -> String {
    let unescape = |text: &str| {
        let (mut bytes, mut rest) = (Vec::new(), text.as_bytes());
        while let Some(&byte) = rest.split_off_first() {
            let code = rest.get(..2).and_then(|digits| u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok());
            if byte == b'\\' {
                _ = rest.split_off(..if code.is_some() { 2 } else { 1 });
            }
            bytes.push(code.filter(|_| byte == b'\\').unwrap_or(byte));
        }
        String::from_utf8_lossy(&bytes).into_owned()
    };
    let [name, folder] = [1, 3].map(|index| unescape(node.split('"').nth(index).unwrap_or_default()));
    let path = Path::new(&folder).join(name);
    env::current_dir().ok().and_then(|here| path.strip_prefix(here).ok()).unwrap_or(&path).display().to_string()
}

/// The value that an instruction calls, unless it is a symbol.
fn indirect_callee(line: &str) -> Option<&str> {
    let (_, call) = line.split_once(" call ")?;
    let callee = call.split(' ').find(|word| word.starts_with(['%', '@']) && word.contains('('))?;
    callee.split('(').next().filter(|callee| callee.starts_with('%'))
}

fn is_parameter(value: &str, header: &str) -> bool {
    header.split([' ', ',', ')']).any(|word| word == value)
}

fn uses_environment(symbol: &str) -> bool {
    let name = Routine::of(symbol).map_or(symbol, Routine::name);
    ENVIRONMENT.iter().any(|start| name.starts_with(start))
}

fn is_trampoline(symbol: &str) -> bool {
    symbol.starts_with("llvm.") && symbol.ends_with(".trampoline")
}

/// The symbol that a routine has on the host, and its level.
fn split_level(symbol: &str) -> (String, &'static str) {
    let suffix = [VECTOR_SUFFIX, GANG_SUFFIX].into_iter().find(|&suffix| symbol.contains(suffix));
    let symbol = symbol.trim_matches('"');
    suffix.map_or((symbol.to_owned(), "seq"), |suffix| (symbol.replace(suffix, ""), &suffix[1..]))
}

fn source_name(symbol: &str) -> &str {
    if mangle::is_mangled(symbol) { mangle::source_name(symbol) } else { symbol.trim_end_matches('_') }
}

/// What to say if a routine that has no definition is `defined` with another level.
fn other_level(symbol: &str, defined: &HashMap<String, &str>) -> Option<(String, Option<String>)> {
    let (symbol, called) = split_level(symbol);
    let (name, level) = (source_name(&symbol), defined.get(&symbol)?);
    let message = format!("a kernel calls `{name}` as a `{called}` routine, but it is defined as a `{level}` routine");
    Some((message, Some(format!("put `!$acc routine({name}) {level}` among the declarations of the caller"))))
}

/// What it means that a kernel needs this symbol, which has no definition, and what to do.
fn describe(symbol: &str, is_called: bool) -> (String, Option<String>) {
    let name = source_name(symbol);
    let (message, help) = match (Unsupported::of_symbol(symbol), Routine::of(symbol)) {
        (Some(unsupported), _) => (unsupported.to_string(), None),
        _ if uses_environment(symbol) => ("a GPU has no floating-point flags or modes to read or set".to_owned(), None),
        _ if is_trampoline(symbol) => ("a kernel cannot pass an internal procedure as an argument".to_owned(), None),
        (_, Some(routine)) if routine.is_io() => (
            "a kernel cannot do this input or output".to_owned(),
            Some("it can `print`, or `write` to standard output, items of intrinsic types"),
        ),
        (_, Some(routine)) if LIFETIMES.iter().any(|start| routine.name().starts_with(start)) => (
            "a kernel cannot make or destroy an object that is polymorphic, or has allocatable components or a final \
             procedure"
                .to_owned(),
            Some("use separate arrays for what is private or local"),
        ),
        (_, Some(routine)) => {
            (format!("this needs `{}` of flang's run-time library, which kernels cannot call", routine.name()), None)
        }
        _ if math::is_bessel(symbol) => (
            "libclc has no Bessel functions".to_owned(),
            Some("set CUDA_HOME to a CUDA toolkit, whose libdevice has them"),
        ),
        _ if symbol.starts_with("acc_") && !symbol.ends_with('_') || symbol.starts_with("accolade_") => {
            ("a kernel can call no routine of OpenACC's but `acc_on_device`".to_owned(), None)
        }
        _ if is_called => (
            format!("a kernel calls `{name}`, which has no code for the GPU"),
            Some(
                "put `!$acc routine` in its definition, compile that with `--acc=gpu`, and name the object in this link",
            ),
        ),
        _ => (
            format!("a kernel uses `{name}`, which is not on the GPU"),
            Some("name it in an `!$acc declare` or `routine`"),
        ),
    };
    (message, help.map(str::to_owned))
}
