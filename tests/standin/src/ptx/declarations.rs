//! The top level of a module: its header, its variables and the heads of its functions.

use foldhash::HashMap;

use super::body::Body;
use super::lexer::{Lexer, Literal, Result};
use super::types::Type;
use super::{Builtin, Definition, Function, Module, SHARED_OFFSET_BITS, SHARED_START, Space, window};
use crate::memory::{Memory, Origin};
use crate::registers::{Operand, row_of};

/// The newest that the driver which we claim to be knows, and the architecture of its devices.
const NEWEST_VERSION: (u32, u32) = (8, 8);
const ARCHITECTURE: u32 = 90;

/// What a name at the top level stands for.
#[derive(Clone, Copy)]
pub(super) enum Symbol {
    Variable(Space, u64),
    Function(usize),
    /// A variable of another module, of which there is none.
    Undefined,
}

pub(super) struct Loader<'t, 'm> {
    pub(super) lexer: Lexer<'t>,
    pub(super) module: Module,
    pub(super) symbols: HashMap<&'t str, Symbol>,
    constants: HashMap<u64, u32>,
    memory: &'m mut Memory,
    device: usize,
    /// The functions whose address is in a variable.
    in_tables: Vec<usize>,
}

/// A variable or a parameter, as it is declared after its state space.
pub(super) struct Declarator<'t> {
    pub(super) name: &'t str,
    pub(super) alignment: usize,
    element: Type,
    /// It is not given for `[]`.
    pub(super) len: Option<usize>,
}

/// Decodes a module, and gives its variables memory. An error is a line for the log.
pub(crate) fn load(text: &str, memory: &mut Memory, device: usize) -> Result<Module> {
    let (lexer, module) = (Lexer::new(text), Module { shared: vec![0], ..Module::default() });
    let (symbols, constants, in_tables) = Default::default();
    let mut loader = Loader { lexer, module, symbols, constants, memory, device, in_tables };
    loader.module().map_err(|error| format!("line {}: error: {error}", loader.lexer.line))?;
    let functions = &loader.module.functions;
    let used = functions.iter().flat_map(|function| &function.callees).chain(&loader.in_tables);
    match used.filter(|&&index| functions[index].definition == Definition::Missing).min() {
        Some(&index) => Err(format!("error: unresolved extern function `{}`", functions[index].name)),
        None => Ok(loader.module),
    }
}

pub(super) fn declarator<'t>(lexer: &mut Lexer<'t>) -> Result<Declarator<'t>> {
    let (mut alignment, mut element, mut is_pointer) = (None, None, false);
    while let Some(word) = lexer.peek().strip_prefix('.') {
        lexer.take();
        match word {
            "ptr" => is_pointer = true,
            // After `.ptr`, these describe what it points to.
            "global" | "shared" | "const" | "local" if is_pointer => {}
            "align" if is_pointer => _ = lexer.count()?,
            "align" => alignment = Some(lexer.count()? as usize),
            _ => element = Some(Type::named(word).ok_or_else(|| format!("`.{word}` is not a known type"))?),
        }
    }
    let (name, element) = (lexer.name()?, element.ok_or("a variable needs a type")?);
    let mut len = Some(element.len());
    while lexer.eat("[") {
        let count = if lexer.peek() == "]" { None } else { Some(lexer.count()? as usize) };
        len = len.zip(count).map(|(len, count)| len.saturating_mul(count));
        lexer.expect("]")?;
    }
    let alignment = Some(alignment.unwrap_or(element.len())).filter(|it| it.is_power_of_two());
    Ok(Declarator { name, alignment: alignment.ok_or("an alignment must be a power of two")?, element, len })
}

impl<'t> Loader<'t, '_> {
    pub(super) fn constant(&mut self, value: u64) -> Operand {
        Operand::Constant(*self.constants.entry(value).or_insert_with(|| {
            self.module.constants.push(row_of(value));
            self.module.constants.len() as u32 - 1
        }))
    }

    fn module(&mut self) -> Result<()> {
        self.header()?;
        let mut is_external = false;
        loop {
            match self.lexer.take() {
                "" => return Ok(()),
                linkage @ (".visible" | ".weak" | ".common" | ".extern") => {
                    is_external = linkage == ".extern";
                    continue;
                }
                kind @ (".func" | ".entry") => self.function(kind == ".entry")?,
                space @ (".global" | ".const" | ".shared") => {
                    let (name, symbol) = self.variable(space, is_external)?;
                    self.symbols.insert(name, symbol);
                }
                ".file" => {
                    let (number, name) = (self.lexer.count()?, self.lexer.take().trim_matches('"'));
                    self.module.files.insert(number, name.to_owned());
                    self.lexer.skip_line();
                }
                ".section" => self.lexer.skip_past("}")?,
                ".pragma" => self.lexer.skip_past(";")?,
                other => return Err(format!("`{other}` is not a known directive")),
            }
            is_external = false;
        }
    }

    fn header(&mut self) -> Result<()> {
        self.lexer.expect(".version")?;
        let version = self.lexer.take();
        let parts = version.split_once('.').and_then(|(major, minor)| major.parse().ok().zip(minor.parse().ok()));
        parts.filter(|&parts| parts <= NEWEST_VERSION).ok_or_else(|| format!("version {version} is not supported"))?;
        self.lexer.expect(".target")?;
        let target = self.lexer.take();
        let number = target.strip_prefix("sm_").and_then(|number| number.parse::<u32>().ok());
        number
            .filter(|&it| it <= ARCHITECTURE)
            .ok_or_else(|| format!("code for {target} cannot run on sm_{ARCHITECTURE}"))?;
        self.lexer.skip_line();
        self.lexer.expect(".address_size")?;
        self.lexer.expect("64")
    }

    /// Reads a variable that is not a thread's own, after its state space.
    pub(super) fn variable(&mut self, space: &str, is_external: bool) -> Result<(&'t str, Symbol)> {
        let Declarator { name, element, len, .. } = declarator(&mut self.lexer)?;
        let shared =
            |index: usize| Symbol::Variable(Space::Shared, (index as u64) << SHARED_OFFSET_BITS | SHARED_START);
        let symbol = match (space, len) {
            (".shared", None) if is_external => shared(0),
            _ if is_external => Symbol::Undefined,
            (_, None) => return Err(format!("`{name}` has no size")),
            (".shared", Some(len)) => {
                self.module.shared.push(len);
                shared(self.module.shared.len() - 1)
            }
            (_, Some(len)) => {
                let (space, origin) = if space == ".const" {
                    (Space::Constant, Origin::Constant)
                } else {
                    (Space::Global, Origin::Variable)
                };
                let address = self.memory.allocate(self.device, origin, len).ok_or("a variable is too large")?;
                if self.module.variables.insert(name.to_owned(), (address, len)).is_some() {
                    return Err(format!("`{name}` is defined twice"));
                }
                // Its initial value may hold its own address.
                self.symbols.insert(name, Symbol::Variable(space, address));
                if self.lexer.eat("=") {
                    let mut bytes = Vec::new();
                    self.initial_value(element, &mut bytes)?;
                    let room = self.memory.bytes(address, bytes.len());
                    room.map_err(|_| format!("`{name}` has too many initial values"))?.copy_from_slice(&bytes);
                }
                Symbol::Variable(space, address)
            }
        };
        self.lexer.expect(";").map(|()| (name, symbol))
    }

    fn initial_value(&mut self, element: Type, bytes: &mut Vec<u8>) -> Result<()> {
        if self.lexer.eat("{") {
            while self.initial_value(element, bytes).map(|()| self.lexer.eat(","))? {}
            return self.lexer.expect("}");
        }
        let value = match self.lexer.is_at_number().then(|| self.lexer.literal()).transpose()? {
            // One byte of an address: `0xFF00(name)`.
            Some(Literal::Integer(mask @ 1..)) if self.lexer.eat("(") => {
                let byte = (self.address()? & mask) >> mask.trailing_zeros();
                self.lexer.expect(")").map(|()| byte)?
            }
            Some(literal) => element.encode(literal)?,
            None => self.address()?,
        };
        bytes.extend(&value.to_le_bytes()[..element.len()]);
        Ok(())
    }

    /// An address in an initial value. Global and constant addresses are generic ones too.
    fn address(&mut self) -> Result<u64> {
        let is_generic = self.lexer.eat("generic") && self.lexer.eat("(");
        let name = self.lexer.name()?;
        if is_generic {
            self.lexer.expect(")")?;
        }
        let address = match self.symbols.get(name) {
            Some(&Symbol::Variable(Space::Global | Space::Constant, address)) => address,
            Some(&Symbol::Function(index)) => {
                self.in_tables.push(index);
                window::FUNCTIONS + index as u64
            }
            _ => return Err(format!("`{name}` is not a global that has been defined")),
        };
        Ok(address.wrapping_add(self.lexer.offset()?))
    }

    fn function(&mut self, is_kernel: bool) -> Result<()> {
        let parameters = |lexer: &mut Lexer<'t>| match lexer.eat("(") {
            true => lexer.list(")", |lexer| lexer.expect(".param").and_then(|()| declarator(lexer))),
            false => Ok(Vec::new()),
        };
        let (results, name, parameters) =
            (parameters(&mut self.lexer)?, self.lexer.name()?, parameters(&mut self.lexer)?);
        let mut function = Function { name: name.to_owned(), is_kernel, ..Function::default() };
        self.attributes(&mut function)?;

        let next = self.module.functions.len();
        let Symbol::Function(index) = *self.symbols.entry(name).or_insert(Symbol::Function(next)) else {
            return Err(format!("`{name}` is a variable already"));
        };
        let mut body = Body::new(self, function, &results, &parameters)?;
        if body.loader.lexer.eat(";") {
            body.function.definition = match name {
                "malloc" => Definition::Builtin(Builtin::Malloc),
                "free" => Definition::Builtin(Builtin::Free),
                "vprintf" => Definition::Builtin(Builtin::Printf),
                _ => Definition::Missing,
            };
        } else {
            body.read()?;
        }
        let function = body.function;
        match (self.module.functions.get_mut(index), function.definition) {
            (None, _) => self.module.functions.push(function),
            (Some(Function { definition: Definition::Code(_), .. }), Definition::Code(_)) => {
                return Err(format!("`{name}` is defined twice"));
            }
            (Some(declared), Definition::Code(_)) => *declared = function,
            _ => {}
        }
        Ok(())
    }

    fn attributes(&mut self, function: &mut Function) -> Result<()> {
        while self.lexer.peek().starts_with('.') {
            let (attribute, mut numbers) = (self.lexer.take(), [1; 3]);
            for number in &mut numbers {
                if self.lexer.is_at_number() {
                    *number = self.lexer.count()?;
                    self.lexer.eat(",");
                }
            }
            match attribute {
                ".maxntid" => function.most_threads = Some(numbers.into_iter().fold(1, u32::saturating_mul)),
                ".reqntid" => function.required_threads = Some(numbers),
                ".noreturn" | ".minnctapersm" | ".maxnreg" => {}
                _ => return Err(format!("`{attribute}` is not a known attribute")),
            }
        }
        Ok(())
    }
}
