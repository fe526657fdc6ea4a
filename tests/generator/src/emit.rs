//! Writes a [`Program`] as MLIR text, by hand, so that no builder under test has a say.
//!
//! Programs act through three kinds of external function, which the model supplies: `@choose` picks a path, `@bumpN`
//! changes element N of an array, and `@observe` shows the host's values. The last function is `@start`.

use crate::clause::{self, Clause, Mapped, data_operands, pick};
use crate::program::Statement;
use crate::{Flavor, Program};

/// A parameter, two locals and two globals. Those in [`SECTIONED`] are mapped as `[1:2]` only, and so never in part.
const VARS: [&str; 5] = ["%p", "%a", "%s", "%g", "%h"];
const SECTIONED: [&str; 2] = ["%s", "%h"];
const WHOLE: [&str; 3] = ["%p", "%a", "%g"];
const GLOBALS: [&str; 2] = ["%g", "%h"];
const CONSTANTS: &str =
    "%c0 = arith.constant 0 : index\n%c1 = arith.constant 1 : index\n%c2 = arith.constant 2 : index";
const SECTION: &str =
    "%section = acc.bounds lowerbound(%c1 : index) extent(%c2 : index) stride(%c1 : index) startIdx(%c0 : index)";

const DEEPEST: usize = 4;
const MOST_FUNCTIONS: usize = 3;
const MOST_CALLS: usize = 3;

/// What the code around a statement allows.
#[derive(Clone, Default)]
struct Scope {
    depth: usize,
    /// Whether an op's region is open, which rules out new blocks.
    in_region: bool,
    /// Whether a data construct or an `enter data` is open, which rules out a return.
    must_finish: bool,
    /// Whether the statements end at an `exit data`, which unlike the end of a block would not end a `declare`.
    ends_mid_block: bool,
    present: Vec<&'static str>,
    /// The token and the variables of each open `declare`.
    declares: Vec<(String, Vec<Mapped>)>,
}

struct Emitter<'a> {
    flavor: Flavor,
    closes_declares: bool,
    statements: std::slice::Iter<'a, Statement>,
    out: String,
    names: usize,
    callees: usize,
    calls: usize,
}

pub(crate) fn emit(program: &Program, closes_declares: bool) -> String {
    let (flavor, statements) = (program.flavor, program.statements.iter());
    let mut emitter =
        Emitter { flavor, closes_declares, statements, out: String::new(), names: 0, callees: 0, calls: 0 };
    emitter.line("func.func private @choose() -> i1");
    for name in ["observe", "bump0", "bump1", "bump2", "bump3"] {
        emitter.line(format!("{}.func private @{name}({})", flavor.functions(), flavor.pointer()));
    }
    let mut scope = Scope::default();
    for (var, &choices) in GLOBALS.into_iter().zip(program.header.as_chunks().0) {
        scope.present.extend(emitter.global(var, choices).then_some(var));
    }
    while emitter.callees == 0 || emitter.statements.len() > 0 {
        emitter.function(&scope);
    }
    emitter.line(format!("{}.func @start(%p: {}) {{", flavor.functions(), flavor.pointer()));
    (0..emitter.callees).for_each(|callee| emitter.line(flavor.call(&format!("f{callee}"), "%p")));
    emitter.line(format!("{}.return\n}}", flavor.functions()));
    emitter.out
}

impl Emitter<'_> {
    fn line(&mut self, text: impl AsRef<str>) {
        self.out.extend([text.as_ref(), "\n"]);
    }

    fn fresh(&mut self, sigil: char) -> String {
        self.names += 1;
        format!("{sigil}n{}", self.names)
    }

    fn choose(&mut self) -> String {
        let condition = self.fresh('%');
        self.line(format!("{condition} = func.call @choose() : () -> i1"));
        condition
    }

    fn entry(&mut self, clause: Clause, var: &'static str, modifier: u8, structured: bool) -> Mapped {
        let bounds = if SECTIONED.contains(&var) { " bounds(%section)" } else { "" };
        let (modifier, pointer) = (pick(clause.modifiers, modifier), self.flavor.pointer());
        let mapped = Mapped { clause, modifier, structured, pointer, var, bounds, acc_var: self.fresh('%') };
        self.line(mapped.entry());
        mapped
    }

    fn exits(&mut self, mapped: &[Mapped]) {
        mapped.iter().filter_map(Mapped::exit).for_each(|exit| self.line(exit));
    }

    /// Returns whether the global is on the device while the program runs.
    fn global(&mut self, var: &'static str, [is_declared, clause, modifier]: [u8; 3]) -> bool {
        let (name, clause) = (&var[1..], pick(clause::ON_GLOBAL, clause));
        if is_declared < 96 {
            self.line(self.flavor.global(name, ""));
            return false;
        }
        self.line(
            self.flavor.global(name, &format!("{{acc.declare = #acc.declare<dataClause = acc_{}>}}", clause.name)),
        );
        let prologue = format!("{CONSTANTS}\n{SECTION}\n{var} = {}", self.flavor.address_of(name));
        // The mark alone cannot give a section or a modifier.
        if self.closes_declares || SECTIONED.contains(&var) || pick(clause.modifiers, modifier) != "none" {
            self.line(format!("acc.global_ctor @{name}_acc_ctor {{\n{prologue}"));
            // ClangIR leaves these ops structured.
            let mapped = self.entry(clause, var, modifier, self.flavor == Flavor::Cir);
            self.line(format!("acc.declare_enter{}\nacc.terminator\n}}", data_operands([&mapped])));
        }
        if self.closes_declares && clause.exit.is_some() {
            self.line(format!("acc.global_dtor @{name}_acc_dtor {{\n{prologue}"));
            let mapped =
                self.entry(Clause { entry: "getdeviceptr", ..clause }, var, modifier, self.flavor == Flavor::Cir);
            self.line(format!("acc.declare_exit{}", data_operands([&mapped])));
            self.exits(&[mapped]);
            self.line("acc.terminator\n}");
        }
        clause.makes_present()
    }

    fn function(&mut self, scope: &Scope) {
        let (flavor, number) = (self.flavor, self.callees);
        self.line(format!("{}.func @f{number}({}: {}) {{", flavor.functions(), flavor.storage("%p"), flavor.pointer()));
        self.line(format!("{CONSTANTS}\n{SECTION}"));
        for var in &VARS[1..] {
            let source = if GLOBALS.contains(var) { flavor.address_of(&var[1..]) } else { flavor.local(&var[1..]) };
            self.line(format!("{} = {source}", flavor.storage(var)));
        }
        self.line(flavor.name_variables(&VARS));
        self.calls = 0;
        self.block(scope.clone());
        self.line(format!("{}.return\n}}", flavor.functions()));
        self.callees += 1;
    }

    /// Writes statements up to an end, and then ends the `declare`s among them.
    fn block(&mut self, mut scope: Scope) {
        let outer_declares = scope.declares.len();
        while let Some(&[kind, a, b, c, d, e]) = self.statements.next() {
            let may_nest = scope.depth < DEEPEST;
            let inner = Scope { depth: scope.depth + 1, ends_mid_block: false, ..scope.clone() };
            match kind % 20 {
                0..4 if scope.depth > 0 || (kind % 20 == 0 && self.callees + 1 < MOST_FUNCTIONS) => break,
                4..7 => self.compute(&scope, [a, b, c, d, e]),
                7 | 8 if may_nest => self.data(inner, [a, b, c, d]),
                9 if may_nest => self.dynamic(inner, [a, b, c, d]),
                10 | 11 if !scope.ends_mid_block => self.declare(&mut scope, [a, b, c, d]),
                12 => self.update(&scope, pick(&VARS, a), b),
                13 if may_nest => self.conditional(inner, a),
                14 if may_nest => self.repeat(inner, a),
                15 if !scope.must_finish && (!scope.in_region || self.flavor == Flavor::Cir) => {
                    self.early_return(&scope)
                }
                16 if self.callees > 0 && self.calls < MOST_CALLS => {
                    self.calls += 1;
                    self.line(self.flavor.call(&format!("f{}", usize::from(b) % self.callees), pick(&WHOLE, a)));
                }
                17 => self.line(self.flavor.call("observe", pick(&VARS, a))),
                _ => self.bump(pick(&VARS, a), b),
            }
        }
        self.end_declares(&scope.declares[outer_declares..]);
    }

    fn bump(&mut self, var: &str, element: u8) {
        let element = if SECTIONED.contains(&var) { 1 + element % 2 } else { element % 4 };
        self.line(self.flavor.call(&format!("bump{element}"), var));
    }

    /// Writes the entry ops of `count` clauses on different variables.
    fn clauses(
        &mut self,
        scope: &mut Scope,
        allowed: &[Clause],
        count: u8,
        [var, clause, modifier]: [u8; 3],
    ) -> Vec<Mapped> {
        let one = |position: u8| {
            let var = pick(&VARS, var % 5 + position);
            let clause = pick(allowed, clause.wrapping_mul(2 * position + 1) >> position);
            let is_absent = clause == clause::PRESENT && !scope.present.contains(&var);
            let clause = if is_absent { clause::COPY } else { clause };
            scope.present.extend(clause.makes_present().then_some(var));
            self.entry(clause, var, modifier >> position, true)
        };
        (0..count).map(one).collect()
    }

    fn compute(&mut self, scope: &Scope, [shape, var, clause, modifier, element]: [u8; 5]) {
        let condition = if shape % 4 == 3 { format!(" if({})", self.choose()) } else { String::new() };
        let mapped = self.clauses(&mut scope.clone(), clause::ON_CONSTRUCT, shape / 4 % 3, [var, clause, modifier]);
        let (op, end) = pick(&[("parallel", "yield"), ("kernels", "terminator"), ("serial", "yield")], shape / 12);
        self.line(format!("acc.{op}{}{condition} {{", data_operands(&mapped)));
        mapped.iter().for_each(|one| self.bump(one.var, element));
        // This one is mapped implicitly, unless it is in a clause too.
        self.bump(pick(&WHOLE, element / 4), element);
        self.line(format!("acc.{end}\n}}"));
        self.exits(&mapped);
    }

    fn data(&mut self, mut scope: Scope, [count, var, clause, modifier]: [u8; 4]) {
        let mapped = self.clauses(&mut scope, clause::ON_CONSTRUCT, 1 + count % 3, [var, clause, modifier]);
        self.line(format!("acc.data{} {{", data_operands(&mapped)));
        self.block(Scope { in_region: true, must_finish: true, ..scope });
        self.line("acc.terminator\n}");
        self.exits(&mapped);
    }

    fn dynamic(&mut self, scope: Scope, [var, clause, modifier, exit]: [u8; 4]) {
        let var = pick(&VARS, var);
        let entered = self.entry(pick(&[clause::COPYIN, clause::CREATE], clause), var, modifier, false);
        self.line(format!("acc.enter_data{}", data_operands([&entered])));
        self.block(Scope { must_finish: true, ends_mid_block: true, ..scope });
        let found = self.entry(pick(&[clause::EXIT_COPYOUT, clause::EXIT_DELETE], exit), var, 0, false);
        let finalize = if exit >= 192 { " attributes {finalize}" } else { "" };
        self.line(format!("acc.exit_data{}{finalize}", data_operands([&found])));
        self.exits(&[found]);
    }

    fn update(&mut self, scope: &Scope, var: &'static str, direction: u8) {
        let mapped = self.entry(pick(&[clause::UPDATE_HOST, clause::UPDATE_DEVICE], direction), var, 0, false);
        let if_present = if scope.present.contains(&var) { "" } else { " attributes {ifPresent}" };
        self.line(format!("acc.update{}{if_present}", data_operands([&mapped])));
        self.exits(&[mapped]);
    }

    fn declare(&mut self, scope: &mut Scope, [count, var, clause, modifier]: [u8; 4]) {
        let mapped = self.clauses(scope, clause::ON_LOCAL, 1 + count % 2, [var, clause, modifier]);
        let token = self.fresh('%');
        self.line(format!("{token} = acc.declare_enter{}", data_operands(&mapped)));
        scope.declares.push((token, mapped));
    }

    fn end_declares(&mut self, declares: &[(String, Vec<Mapped>)]) {
        for (token, mapped) in if self.closes_declares { declares } else { &[] }.iter().rev() {
            let with_exits = mapped.iter().filter(|one| one.clause.exit.is_some());
            self.line(format!("acc.declare_exit token({token}){}", data_operands(with_exits)));
            self.exits(mapped);
        }
    }

    fn conditional(&mut self, mut scope: Scope, form: u8) {
        let condition = self.choose();
        scope.in_region |= form.is_multiple_of(2);
        let [before, between, after] = if scope.in_region {
            self.flavor.conditional(&condition)
        } else {
            let [then, otherwise, join] = [(); 3].map(|()| self.fresh('^'));
            [
                format!("cf.cond_br {condition}, {then}, {otherwise}\n{then}:"),
                format!("cf.br {join}\n{otherwise}:"),
                format!("cf.br {join}\n{join}:"),
            ]
        };
        for text in [before, between] {
            self.line(text);
            self.block(scope.clone());
        }
        self.line(after);
    }

    fn repeat(&mut self, scope: Scope, form: u8) {
        if scope.in_region || form.is_multiple_of(2) {
            let index = self.fresh('%');
            self.line(self.flavor.repeat(&index));
            self.block(Scope { in_region: true, ..scope });
            return self.line("}");
        }
        let [head, body, done] = [(); 3].map(|()| self.fresh('^'));
        self.line(format!("cf.br {head}\n{head}:"));
        let condition = self.choose();
        self.line(format!("cf.cond_br {condition}, {body}, {done}\n{body}:"));
        self.block(scope);
        self.line(format!("cf.br {head}\n{done}:"));
    }

    fn early_return(&mut self, scope: &Scope) {
        let condition = self.choose();
        let (before, after) = if self.flavor == Flavor::Cir {
            let [before, _, after] = self.flavor.conditional(&condition);
            (before, after)
        } else {
            let [leave, stay] = [(); 2].map(|()| self.fresh('^'));
            (format!("cf.cond_br {condition}, {leave}, {stay}\n{leave}:"), format!("{stay}:"))
        };
        self.line(before);
        self.end_declares(&scope.declares);
        self.line(format!("{}.return\n{after}", self.flavor.functions()));
    }
}
