//! An interpreter for generated programs, as the passes leave them. It reads ops by name, and shares no code with the
//! `acc` dialect, the passes or the runtime.

use std::collections::HashMap;

use accolade_ir_core::{Module, Op, RegionId, Symbols, ValueId};

use crate::memory::{Cell, LENGTH, Memory, Section, Transfer};

/// The choices that are tried both ways; later ones are false, which ends every loop.
const FREE_CHOICES: usize = 10;
const MOST_PATHS: usize = 24;

/// What the host sees on one path: each array that is observed, then at the end the parameter and the globals.
pub type Trace = Vec<[Cell; LENGTH]>;

/// Runs the constructors, `@start` and the destructors, once for each path (up to a limit).
///
/// # Errors
/// If on some path data is missing, an exit has no entry, or a reference counter does not return to zero.
pub fn run(module: &Module) -> Result<Vec<Trace>, String> {
    let (symbols, mut traces) = (module.symbols(), Vec::new());
    // Breadth first, so that the limit cuts off the paths that differ least from those already run.
    let mut prefixes = std::collections::VecDeque::from([Vec::new()]);
    while let Some(choices) = prefixes.pop_front().filter(|_| traces.len() < MOST_PATHS) {
        let mut machine = Machine { symbols: &symbols, choices: &choices, state: State::default() };
        machine.program(module).map_err(|fault| format!("with the choices {choices:?}: {fault}"))?;
        for flipped in choices.len()..machine.state.chosen.min(FREE_CHOICES) {
            prefixes
                .push_back((0..=flipped).map(|index| index == flipped || choices.get(index) == Some(&true)).collect());
        }
        traces.push(machine.state.trace);
    }
    Ok(traces)
}

#[derive(Clone)]
enum Value {
    Int(i64),
    Host(usize),
    Device(Section),
    Bounds(std::ops::Range<usize>),
    Token,
}

#[derive(Default)]
struct State {
    memory: Memory,
    globals: HashMap<String, usize>,
    trace: Trace,
    chosen: usize,
    on_device: bool,
    /// Whether a compute construct is running on the host, because its `if` clause is false.
    falls_back: bool,
}

struct Machine<'a> {
    symbols: &'a Symbols<'a>,
    choices: &'a [bool],
    state: State,
}

/// The values of one call.
#[derive(Default)]
struct Frame(HashMap<ValueId, Value>);

impl Frame {
    fn int(&self, value: ValueId) -> i64 {
        match self.0[&value] {
            Value::Int(int) => int,
            _ => panic!("an integer was expected"),
        }
    }

    fn group(&self, op: Op<'_>, name: &str) -> Option<i64> {
        op.operand_group(name).first().map(|&value| self.int(value))
    }

    /// Whether the `if` clause of a compute construct is false.
    fn stays_on_host(&self, op: Op<'_>) -> bool {
        matches!(op.name(), "acc.parallel" | "acc.kernels" | "acc.serial") && self.group(op, "if_cond") == Some(0)
    }

    fn section(&self, op: Op<'_>, var: ValueId) -> Section {
        let range = match op.operand_group("bounds").first().map(|bounds| &self.0[bounds]) {
            Some(Value::Bounds(range)) => range.clone(),
            _ => 0..LENGTH,
        };
        match &self.0[&var] {
            Value::Host(array) | Value::Device(Section { array, .. }) => Section { array: *array, range },
            _ => panic!("an address was expected"),
        }
    }
}

/// Whether the function has returned.
type Returned = bool;
type Outcome<T> = Result<T, String>;

fn spelled(op: Op<'_>, attr: &str) -> String {
    op.attr(attr).map(|attr| op.cx().spell_attr(attr)).unwrap_or_default()
}

fn fault<T>(op: Op<'_>, message: &str) -> Outcome<T> {
    Err(op.error(message).to_string())
}

/// Constructors and destructors are called by no construct, so their references count as structured.
fn is_structured(op: Op<'_>) -> bool {
    spelled(op, "structured") == "true" || op.parent().is_some_and(|parent| parent.name().starts_with("acc.global_"))
}

fn transfer(op: Op<'_>, copies: bool, always: &str) -> Transfer {
    let modifiers = spelled(op, "modifiers");
    let is_always = modifiers.split([' ', ',', '>']).any(|word| word == "always" || word == always);
    match (copies, is_always) {
        (false, _) => Transfer::Never,
        (true, false) => Transfer::AtEdge,
        (true, true) => Transfer::Always,
    }
}

impl Machine<'_> {
    fn program(&mut self, module: &Module) -> Outcome<()> {
        let argument = self.state.memory.allocate();
        for name in ["g", "h"] {
            self.state.globals.insert(name.into(), self.state.memory.allocate());
        }
        let named = |name: &'static str| module.ops().filter(move |op| op.name() == name);
        named("acc.global_ctor").try_for_each(|op| self.call(op, Vec::new()))?;
        self.call(self.symbols.get("start").ok_or("there is no `@start`")?, vec![Value::Host(argument)])?;
        named("acc.global_dtor").try_for_each(|op| self.call(op, Vec::new()))?;
        self.state.trace.extend(self.state.memory.all_host_values().take(1 + self.state.globals.len()));
        if self.state.memory.is_empty() { Ok(()) } else { Err("a reference counter is not zero at the end".into()) }
    }

    fn call(&mut self, function: Op<'_>, arguments: Vec<Value>) -> Outcome<()> {
        let body = function.regions()[0];
        let mut frame = Frame(function.unit().region_arguments(body).iter().copied().zip(arguments).collect());
        self.region(function, body, &mut frame).map(|_| ())
    }

    fn region(&mut self, owner: Op<'_>, region: RegionId, frame: &mut Frame) -> Outcome<Returned> {
        let mut next = owner.unit().entry_block(region);
        while let Some(block) = next.take() {
            for op in owner.unit().ops(block) {
                match op.name() {
                    "func.return" | "cir.return" => return Ok(true),
                    "cf.br" => next = Some(op.successors()[0]),
                    "cf.cond_br" => next = Some(op.successors()[usize::from(frame.int(op.operands()[0]) == 0)]),
                    _ if op.regions().is_empty() => {
                        let result = self.simple_op(op, frame)?;
                        frame.0.extend(result.map(|value| (op.result(), value)));
                    }
                    _ if self.region_op(op, frame)? => return Ok(true),
                    _ => {}
                }
            }
        }
        Ok(false)
    }

    fn region_op(&mut self, op: Op<'_>, frame: &mut Frame) -> Outcome<Returned> {
        let first = op.regions()[0];
        match op.name() {
            "acc.data" | "cir.scope" | "scf.execute_region" => self.region(op, first, frame),
            "fir.if" | "scf.if" | "cir.if" => {
                self.region(op, op.regions()[usize::from(frame.int(op.operands()[0]) == 0)], frame)
            }
            "fir.do_loop" | "scf.for" => {
                let [lower, upper] = [0, 1].map(|index| frame.int(op.operands()[index]));
                let end = upper + i64::from(op.name() == "fir.do_loop");
                (lower..end).try_fold(false, |_, _| self.region(op, first, frame))
            }
            "acc.parallel" | "acc.kernels" | "acc.serial" => {
                self.state.falls_back = frame.stays_on_host(op);
                self.state.on_device = !self.state.falls_back;
                self.region(op, first, frame)?;
                (self.state.on_device, self.state.falls_back) = (false, false);
                Ok(false)
            }
            _ => fault(op, "is not in the model"),
        }
    }

    fn simple_op(&mut self, op: Op<'_>, frame: &Frame) -> Outcome<Option<Value>> {
        let symbol = || op.attrs().find_map(|(_, attr)| op.cx().as_symbol(attr)).expect("a symbol");
        Ok(Some(match op.name() {
            "arith.constant" => {
                Value::Int(op.attr("value").and_then(|value| op.cx().as_int(value)).expect("an integer"))
            }
            "builtin.unrealized_conversion_cast" | "fir.declare" => frame.0[&op.operands()[0]].clone(),
            "fir.alloca" | "memref.alloca" | "cir.alloca" => Value::Host(self.state.memory.allocate()),
            "fir.address_of" | "memref.get_global" | "cir.get_global" => Value::Host(self.state.globals[symbol()]),
            "fir.call" | "func.call" | "cir.call" => return self.call_named(op, symbol(), frame),
            "acc.bounds" => {
                let lower = frame.group(op, "lower").unwrap_or(0);
                let end = frame
                    .group(op, "upper")
                    .map(|upper| upper + 1)
                    .or(frame.group(op, "extent").map(|extent| lower + extent));
                Value::Bounds(lower as usize..end.expect("an end") as usize)
            }
            "acc.declare_enter" | "fir.shape" => Value::Token,
            "acc.copyout" | "acc.delete" | "acc.update_host" => return self.exit(op, frame).map(|()| None),
            "acc.enter_data" | "acc.exit_data" | "acc.update" | "acc.declare_exit" | "acc.yield" | "acc.terminator"
            | "fir.result" | "scf.yield" | "cir.yield" => return Ok(None),
            name if name.starts_with("acc.") && op.attr("dataClause").is_some() => self.entry(op, frame)?,
            _ => return fault(op, "is not in the model"),
        }))
    }

    fn call_named(&mut self, op: Op<'_>, callee: &str, frame: &Frame) -> Outcome<Option<Value>> {
        let Some(argument) = op.operands().first().map(|value| frame.0[value].clone()) else {
            self.state.chosen += 1;
            return Ok(Some(Value::Int((self.choices.get(self.state.chosen - 1) == Some(&true)).into())));
        };
        match (callee.strip_prefix("bump").and_then(|index| index.parse().ok()), argument) {
            (Some(index), argument) => self.bump(op, &argument, index)?,
            (None, Value::Host(array)) if callee == "observe" => {
                self.state.trace.push(self.state.memory.host_values(array))
            }
            (None, argument @ Value::Host(_)) => {
                self.call(self.symbols.get(callee).expect("a callee"), vec![argument])?
            }
            _ => return fault(op, "passes a device address to host code"),
        }
        Ok(None)
    }

    fn bump(&mut self, op: Op<'_>, address: &Value, index: usize) -> Outcome<()> {
        let State { memory, on_device, falls_back, .. } = &mut self.state;
        let (array, in_device_memory) = match *address {
            // Data that is in no clause is copied in and out if it is absent, which is the same as using the host's.
            Value::Host(array) => (array, *on_device && memory.is_present(&Section { array, range: index..index + 1 })),
            Value::Device(ref section) if *falls_back => (section.array, false),
            Value::Device(ref section)
                if *on_device && section.range.contains(&index) && memory.is_present(section) =>
            {
                (section.array, true)
            }
            _ => return fault(op, "uses a device address that is not valid here"),
        };
        memory.bump(array, index, in_device_memory, if *on_device { 5 } else { 3 });
        Ok(())
    }

    /// A result that is a host address stands for a clause that did nothing, and whose exit does nothing.
    fn entry(&mut self, op: Op<'_>, frame: &Frame) -> Outcome<Value> {
        let (section, memory) = (frame.section(op, op.operands()[0]), &mut self.state.memory);
        let any_user = |test: &dyn Fn(Op<'_>) -> bool| op.unit().users(op.result()).any(test);
        // The clauses of one construct act together, so an implicit `present` may stand for the explicit clause beside
        // it.
        let is_sibling = |other: Op<'_>| other != op && other.operands().first() == op.operands().first();
        let has_sibling =
            |user: Op<'_>| user.operands().iter().filter_map(|&value| op.unit().defining_op(value)).any(is_sibling);
        let is_present = memory.is_present(&section);
        let may_be_absent = any_user(&|user| user.name() == "acc.exit_data" || user.attr("ifPresent").is_some());
        let zero = spelled(op, "modifiers").contains("zero") || spelled(op, "dataClause").contains("zero");
        match op.name() {
            _ if any_user(&|user| frame.stays_on_host(user)) => return Ok(Value::Host(section.array)),
            "acc.present" if spelled(op, "implicit") == "true" && any_user(&has_sibling) => {
                return Ok(Value::Host(section.array));
            }
            "acc.deviceptr" | "acc.declare_link" => return Ok(Value::Host(section.array)),
            name if !is_present && (name == "acc.nocreate" || may_be_absent) => return Ok(Value::Host(section.array)),
            "acc.present" | "acc.getdeviceptr" | "acc.update_device" if !is_present => {
                return fault(op, "finds no data");
            }
            "acc.getdeviceptr" => {}
            "acc.update_device" => memory.update(&section, false),
            "acc.copyin" | "acc.create" | "acc.declare_device_resident" | "acc.present" | "acc.nocreate" => {
                memory.enter(&section, is_structured(op), transfer(op, op.name() == "acc.copyin", "alwaysin"), zero);
            }
            _ => return fault(op, "is not in the model"),
        }
        Ok(Value::Device(section))
    }

    fn exit(&mut self, op: Op<'_>, frame: &Frame) -> Outcome<()> {
        let acc_var = op.operands()[0];
        if matches!(frame.0[&acc_var], Value::Host(_)) {
            return Ok(());
        }
        let section = frame.section(op, acc_var);
        if op.name() == "acc.update_host" {
            self.state.memory.update(&section, true);
            return Ok(());
        }
        let finalize = op.unit().users(acc_var).any(|user| user.attr("finalize").is_some());
        let (structured, transfer) = (is_structured(op), transfer(op, op.name() == "acc.copyout", "alwaysout"));
        let had_reference = self.state.memory.exit(&section, structured, transfer, finalize);
        // An `exit data` may find its counter at zero.
        if had_reference || !structured { Ok(()) } else { fault(op, "has no entry") }
    }
}
