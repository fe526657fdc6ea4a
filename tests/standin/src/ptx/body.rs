//! The body of a function: its scopes, registers, frame and labels.

use foldhash::HashMap;

use super::declarations::{Declarator, Loader, Symbol, declarator};
use super::decode;
use super::lexer::Result;
use super::types::Type;
use super::{Control, Definition, Function, Instruction, Location, Op, SHARED_OFFSET_BITS, Slot, Space, window};
use crate::registers::Operand;

/// What a name in a function stands for.
#[derive(Clone, Copy)]
pub(super) enum Named {
    Register(Operand, Type),
    /// A local variable, or a parameter of a function or of a call.
    InFrame(Slot),
    /// A variable whose address is a constant.
    Fixed(Space, u64),
    Function(u64),
}

#[derive(Default)]
struct Scope<'t> {
    names: HashMap<&'t str, Named>,
    /// The registers that `%r<8>` declares, by prefix: the first row, the count and the type.
    series: HashMap<&'t str, (u32, u32, Type)>,
    /// The frame's length when the scope began.
    frame_start: usize,
}

pub(super) struct Body<'a, 't, 'm> {
    pub(super) loader: &'a mut Loader<'t, 'm>,
    pub(super) function: Function,
    scopes: Vec<Scope<'t>>,
    frame_end: usize,
    /// The number of each label that has been mentioned, and by number, its instruction.
    labels: HashMap<&'t str, usize>,
    targets: Vec<Option<usize>>,
    /// The labels of each `.branchtargets`.
    pub(super) tables: HashMap<&'t str, Vec<usize>>,
    location: Option<Location>,
}

impl<'a, 't, 'm> Body<'a, 't, 'm> {
    pub(super) fn new(
        loader: &'a mut Loader<'t, 'm>,
        function: Function,
        results: &[Declarator<'t>],
        parameters: &[Declarator<'t>],
    ) -> Result<Self> {
        let function = Function { rows: Operand::RESERVED as usize, frame_alignment: 16, ..function };
        let (labels, targets, tables) = Default::default();
        let scopes = vec![Scope::default()];
        let mut body = Body { loader, function, scopes, frame_end: 0, labels, targets, tables, location: None };
        body.function.results = results.iter().map(|it| body.declare(it)).collect::<Result<_>>()?;
        body.function.parameters = parameters.iter().map(|it| body.declare(it)).collect::<Result<_>>()?;
        if body.function.is_kernel {
            for (parameter, slot) in parameters.iter().zip(&body.function.parameters) {
                body.scopes[0].names.insert(parameter.name, Named::Fixed(Space::Parameters, slot.offset as u64));
            }
            (body.frame_end, body.function.frame_len) = (0, 0);
        }
        Ok(body)
    }

    /// Reads and decodes the statements.
    pub(super) fn read(&mut self) -> Result<()> {
        let start = self.loader.module.code.len();
        self.function.definition = Definition::Code(start);
        self.loader.lexer.expect("{")?;
        while !self.scopes.is_empty() {
            self.statement()?;
        }
        self.emit(Instruction { guard: None, op: Op::Control(Box::new(Control::Return)) });

        if let Some(name) = self.labels.iter().filter(|&(_, &label)| self.targets[label].is_none()).map(|it| it.0).min()
        {
            return Err(format!("the label `{name}` is not defined"));
        }
        let resolve = |label: &mut usize| *label = self.targets[*label].expect("every label is defined");
        for instruction in &mut self.loader.module.code[start..] {
            match &mut instruction.op {
                Op::Branch(label) => resolve(label),
                Op::Control(control) => {
                    if let Control::Switch { targets, .. } = &mut **control {
                        targets.iter_mut().for_each(resolve);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        let lexer = &mut self.loader.lexer;
        match lexer.take() {
            "" => return Err("a function does not end".to_owned()),
            "{" => self.scopes.push(Scope { frame_start: self.frame_end, ..Scope::default() }),
            "}" => self.frame_end = self.scopes.pop().map_or(0, |scope| scope.frame_start),
            ".reg" => self.registers()?,
            ".local" | ".param" => {
                let variable = declarator(lexer)?;
                lexer.expect(";")?;
                self.declare(&variable)?;
            }
            space @ (".shared" | ".global" | ".const") => {
                let (name, symbol) = self.loader.variable(space, false)?;
                let named = self.use_symbol(name, symbol)?;
                self.scope().names.insert(name, named);
            }
            ".loc" => {
                self.location = Some(Location { file: lexer.count()?, line: lexer.count()?, column: lexer.count()? });
                lexer.skip_line();
            }
            ".pragma" => lexer.skip_past(";")?,
            "@" => {
                let (value, name) = (!lexer.eat("!"), lexer.name()?);
                let Named::Register(predicate, Type::PREDICATE) = self.find(name)? else {
                    return Err(format!("`{name}` is not a predicate"));
                };
                let opcode = self.loader.lexer.take();
                decode::instruction(self, opcode, Some((predicate, value)))?;
            }
            name if lexer.eat(":") => self.labelled(name)?,
            opcode => decode::instruction(self, opcode, None)?,
        }
        Ok(())
    }

    fn labelled(&mut self, name: &'t str) -> Result<()> {
        if self.loader.lexer.eat(".callprototype") {
            // A call's own parameters are compared with the callee's when it runs.
            self.loader.lexer.skip_past(";")?;
        } else if self.loader.lexer.eat(".branchtargets") {
            let names = self.loader.lexer.list(";", |lexer| lexer.name())?;
            let labels = names.into_iter().map(|name| self.label(name)).collect();
            self.tables.insert(name, labels);
        } else {
            let label = self.label(name);
            if self.targets[label].replace(self.loader.module.code.len()).is_some() {
                return Err(format!("the label `{name}` is defined twice"));
            }
        }
        Ok(())
    }

    fn registers(&mut self) -> Result<()> {
        let word = self.loader.lexer.take();
        let ty = word.strip_prefix('.').and_then(Type::named).ok_or_else(|| format!("`{word}` is not a known type"))?;
        let names = self.loader.lexer.list(";", |lexer| {
            let (name, count) = (lexer.name()?, lexer.eat("<").then(|| lexer.count()).transpose()?);
            count.map_or(Ok(()), |_| lexer.expect(">")).map(|()| (name, count))
        })?;
        for (name, count) in names {
            let row = self.function.rows as u32;
            self.function.rows += count.unwrap_or(1) as usize;
            match count {
                Some(count) => _ = self.scope().series.insert(name, (row, count, ty)),
                None => _ = self.scope().names.insert(name, Named::Register(Operand::Register(row), ty)),
            }
        }
        Ok(())
    }

    fn declare(&mut self, variable: &Declarator<'t>) -> Result<Slot> {
        let len = variable.len.ok_or_else(|| format!("`{}` has no size", variable.name))?;
        let slot = Slot { offset: self.frame_end.next_multiple_of(variable.alignment), len };
        self.frame_end = slot.offset + len;
        self.function.frame_len = self.function.frame_len.max(self.frame_end);
        self.function.frame_alignment = self.function.frame_alignment.max(variable.alignment);
        self.scope().names.insert(variable.name, Named::InFrame(slot));
        Ok(slot)
    }

    fn scope(&mut self) -> &mut Scope<'t> {
        self.scopes.last_mut().expect("a statement is in a scope")
    }

    /// The number of a label, which stands for its instruction until the function ends.
    pub(super) fn label(&mut self, name: &'t str) -> usize {
        *self.labels.entry(name).or_insert_with(|| {
            self.targets.push(None);
            self.targets.len() - 1
        })
    }

    pub(super) fn find(&mut self, name: &str) -> Result<Named> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = name[prefix.len()..].parse::<u32>().ok();
        for scope in self.scopes.iter().rev() {
            if let Some((number, &(first, count, ty))) = number.zip(scope.series.get(prefix))
                && number < count
            {
                return Ok(Named::Register(Operand::Register(first + number), ty));
            }
            if let Some(&named) = scope.names.get(name) {
                return Ok(named);
            }
        }
        let symbol = *self.loader.symbols.get(name).ok_or_else(|| format!("`{name}` is not declared"))?;
        self.use_symbol(name, symbol)
    }

    fn use_symbol(&mut self, name: &str, symbol: Symbol) -> Result<Named> {
        match symbol {
            Symbol::Variable(space, address) => {
                self.function
                    .shared
                    .extend((space == Space::Shared).then_some((address >> SHARED_OFFSET_BITS) as usize));
                Ok(Named::Fixed(space, address))
            }
            Symbol::Function(index) => {
                self.function.callees.insert(index);
                Ok(Named::Function(window::FUNCTIONS + index as u64))
            }
            Symbol::Undefined => Err(format!("unresolved extern variable `{name}`")),
        }
    }

    pub(super) fn emit(&mut self, instruction: Instruction) {
        self.loader.module.code.push(instruction);
        self.loader.module.places.push((self.loader.lexer.line, self.location));
    }
}
