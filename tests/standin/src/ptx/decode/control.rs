//! Branches, calls, the stack, and what threads do together.

use super::{Argument, Control, Named, Op, Operand, Result, Statement, Type, unknown};
use crate::ptx::{Barrier, Call, Collective, Poll, Shuffle, Slot, Special, Tally};

impl<'t> Statement<'_, '_, 't, '_> {
    pub(super) fn control_flow(&mut self, name: &str) -> Result<()> {
        if matches!(name, "bra" | "brx" | "call" | "ret") {
            self.has("uni");
        }
        let control = match name {
            "bra" => {
                let label = self.name()?;
                let label = self.body.label(label);
                return self.emit(Op::Branch(label));
            }
            "brx" if self.has("idx") => {
                let (index, table) = (self.source(Type::U32)?, self.name()?);
                Control::Switch {
                    index,
                    targets: self.body.tables.get(table).ok_or("its table is not declared")?.clone(),
                }
            }
            "call" => Control::Call(self.call()?),
            "ret" => Control::Return,
            "exit" => Control::Exit,
            "trap" => Control::Trap,
            "alloca" if self.has("u64") => {
                let (result, len) = (self.result(Type::U64)?, self.source(Type::U64)?);
                let alignment = match self.arguments.next() {
                    None => 8,
                    Some(Argument::Literal(literal)) => Type::U32.encode(literal)?.max(8) as usize,
                    Some(_) => return Err("an alignment must be a constant".to_owned()),
                };
                Control::Alloca { result, len, alignment }
            }
            "stacksave" if self.has("u64") => Control::StackSave(self.result(Type::U64)?),
            "stackrestore" if self.has("u64") => Control::StackRestore(self.source(Type::U64)?),
            "bar" if self.has("warp") => self.collective(Collective::Meet)?,
            "bar" | "barrier" => Control::Barrier(self.barrier(name == "bar")?),
            "shfl" if self.has("b32") => self.shuffle().and_then(|action| self.collective(action))?,
            "vote" => self.vote().and_then(|action| self.collective(action))?,
            "activemask" if self.has("b32") => {
                let result = self.result(Type::U32)?;
                return self.emit(Op::Special(result, Special::ActiveMask));
            }
            "nanosleep" if self.has("u32") => return self.source(Type::U32).map(drop),
            _ => return unknown(),
        };
        self.control(control)
    }

    fn name(&mut self) -> Result<&'t str> {
        if let Argument::Name(name, 0) = self.argument()? { Ok(name) } else { Err("expected a name".to_owned()) }
    }

    fn call(&mut self) -> Result<Call> {
        let (results, name, arguments) = (self.parameters()?, self.name()?, self.parameters()?);
        let callee = match self.body.find(name)? {
            Named::Function(address) => self.constant(address),
            // An indirect call also names a prototype.
            Named::Register(register, Type { bits: 64, .. }) => self.name().map(|_| register)?,
            _ => return Err(format!("`{name}` is not a function")),
        };
        Ok(Call { callee, arguments, results })
    }

    /// The list in parentheses that comes next, if one does.
    fn parameters(&mut self) -> Result<Vec<Slot>> {
        let is_next = matches!(self.arguments.as_slice(), [Argument::List(_), ..]);
        let Some(Argument::List(arguments)) = is_next.then(|| self.arguments.next()).flatten() else {
            return Ok(Vec::new());
        };
        let slot = |argument| match argument {
            Argument::Name(name, 0) if let Named::InFrame(slot) = self.body.find(name)? => Ok(slot),
            _ => Err("the arguments of a call must be `.param` variables".to_owned()),
        };
        arguments.into_iter().map(slot).collect()
    }

    /// A barrier for the whole block. One with a count of threads has an operand too many.
    fn barrier(&mut self, is_aligned: bool) -> Result<Barrier> {
        let is_aligned = self.has("aligned") | is_aligned;
        self.has("cta");
        if self.has("sync") {
            return Ok(Barrier { name: self.source(Type::U32)?, is_aligned, poll: None });
        }
        let tally = match (self.has("red"), self.one_of(&["popc", "and", "or"])) {
            (true, Some("popc")) => Tally::Count,
            (true, Some("and")) => Tally::All,
            (true, Some(_)) => Tally::Any,
            _ => return unknown(),
        };
        let ty = self.ty()?;
        let (result, name, condition) = (self.result(ty)?, self.source(Type::U32)?, self.condition()?);
        Ok(Barrier { name, is_aligned, poll: Some(Poll { result, condition, tally }) })
    }

    /// Only the `.sync` forms exist from sm_70 on.
    fn collective(&mut self, action: Collective) -> Result<Control> {
        if self.has("sync") { Ok(Control::Collective { members: self.source(Type::U32)?, action }) } else { unknown() }
    }

    fn vote(&mut self) -> Result<Collective> {
        let tally = match self.one_of(&["all", "any", "uni", "ballot"]) {
            Some("all") => Tally::All,
            Some("any") => Tally::Any,
            Some("uni") => Tally::Uniform,
            Some(_) => Tally::Ballot,
            None => return unknown(),
        };
        let ty = self.ty()?;
        Ok(Collective::Vote(Poll { result: self.result(ty)?, condition: self.condition()?, tally }))
    }

    fn shuffle(&mut self) -> Result<Collective> {
        let mode = match self.one_of(&["up", "down", "bfly", "idx"]) {
            Some("up") => Shuffle::Up,
            Some("down") => Shuffle::Down,
            Some("bfly") => Shuffle::Butterfly,
            Some(_) => Shuffle::Index,
            None => return unknown(),
        };
        let word = Type { class: super::Class::Bits, bits: 32 };
        let (result, is_valid) = match self.argument()? {
            Argument::Pair(result, is_valid) => {
                (Argument::Name(result, 0), self.destination(&Argument::Name(is_valid, 0), Type::PREDICATE, false)?.0)
            }
            result => (result, Operand::SINK),
        };
        let (result, _) = self.destination(&result, word, false)?;
        Ok(Collective::Shuffle { mode, result, is_valid, sources: self.sources([word; 3])? })
    }
}
