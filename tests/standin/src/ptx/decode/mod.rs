//! Turns one statement into instructions. Every modifier and operand must be understood, or the module is refused.

mod control;
mod convert;
mod float;
mod integer;
mod memory;
mod real;

use std::vec;

use super::body::{Body, Named};
use super::lexer::{Lexer, Literal, Result};
use super::types::{Class, Type};
use super::{Condition, Control, Instruction, Op};
use crate::registers::{Computation, LANES, Operand, computation};

/// An operand as it is written.
enum Argument<'t> {
    /// A name, and the offset after it.
    Name(&'t str, u64),
    Not(&'t str),
    Literal(Literal),
    /// `[name + offset]`, or an absolute address.
    Address(Option<&'t str>, u64),
    /// A vector in braces, or parameters in parentheses.
    List(Vec<Argument<'t>>),
    /// `a|b`.
    Pair(&'t str, &'t str),
}

struct Statement<'s, 'a, 't, 'm> {
    body: &'s mut Body<'a, 't, 'm>,
    guard: Option<Condition>,
    /// Those that have not been understood yet.
    modifiers: Vec<&'t str>,
    arguments: vec::IntoIter<Argument<'t>>,
}

/// Reads the operands of `opcode`, and emits its instructions.
pub(super) fn instruction<'t>(body: &mut Body<'_, 't, '_>, opcode: &'t str, guard: Option<Condition>) -> Result<()> {
    let arguments = body.loader.lexer.list(";", argument)?.into_iter();
    let mut modifiers = opcode.split('.');
    let name = modifiers.next().unwrap_or_default();
    let mut statement = Statement { body, guard, modifiers: modifiers.collect(), arguments };
    statement.decode(name).map_err(|error| format!("`{opcode}`: {error}"))
}

fn argument<'t>(lexer: &mut Lexer<'t>) -> Result<Argument<'t>> {
    if lexer.is_at_number() {
        return lexer.literal().map(Argument::Literal);
    }
    Ok(match lexer.take() {
        "{" => Argument::List(lexer.list("}", argument)?),
        "(" => Argument::List(lexer.list(")", argument)?),
        "!" => Argument::Not(lexer.name()?),
        "[" => {
            let name = (!lexer.is_at_number()).then(|| lexer.name()).transpose()?;
            let offset = if name.is_some() { lexer.offset()? } else { lexer.integer()? };
            lexer.expect("]").map(|()| Argument::Address(name, offset))?
        }
        name if lexer.eat("|") => Argument::Pair(name, lexer.name()?),
        name => Argument::Name(name, lexer.offset()?),
    })
}

fn unknown<T>() -> Result<T> {
    Err("the instruction is not known".to_owned())
}

impl<'t> Statement<'_, '_, 't, '_> {
    fn decode(&mut self, name: &str) -> Result<()> {
        match name {
            "ld" | "ldu" | "st" | "atom" | "red" | "cvta" | "isspacep" | "fence" | "membar" => self.memory(name)?,
            "bra" | "brx" | "call" | "ret" | "exit" | "trap" | "alloca" | "stacksave" | "stackrestore" | "bar"
            | "barrier" | "shfl" | "vote" | "activemask" | "nanosleep" => self.control_flow(name)?,
            "mov" => self.mov()?,
            "cvt" => self.convert()?,
            _ => match self.ty()? {
                ty if name == "selp" => {
                    self.compute(ty, [ty, ty, Type::PREDICATE], |[a, b, c]| if c != 0 { a } else { b })?
                }
                ty if ty.is_float() => self.float(name, ty)?,
                ty => self.integer(name, ty)?,
            },
        }
        match (self.modifiers.first(), self.arguments.len()) {
            (Some(modifier), _) => Err(format!("`.{modifier}` is not known here")),
            (_, 1..) => Err("there are too many operands".to_owned()),
            _ => Ok(()),
        }
    }

    fn has(&mut self, modifier: &str) -> bool {
        self.one_of(&[modifier]).is_some()
    }

    fn one_of(&mut self, choices: &[&str]) -> Option<&'t str> {
        let index = self.modifiers.iter().position(|modifier| choices.contains(modifier))?;
        Some(self.modifiers.remove(index))
    }

    /// The last type that has not been taken.
    fn ty(&mut self) -> Result<Type> {
        let index = self.modifiers.iter().rposition(|modifier| Type::named(modifier).is_some());
        index.and_then(|index| Type::named(self.modifiers.remove(index))).map_or_else(unknown, Ok)
    }

    fn argument(&mut self) -> Result<Argument<'t>> {
        self.arguments.next().ok_or_else(|| "there are too few operands".to_owned())
    }

    fn constant(&mut self, value: u64) -> Operand {
        self.body.loader.constant(value)
    }

    /// A register or a constant, and its type. Only loads, stores and conversions may use one that is wider than `ty`.
    fn operand(&mut self, argument: &Argument<'t>, ty: Type, may_be_wider: bool) -> Result<(Operand, Type)> {
        match *argument {
            Argument::Literal(literal) => Ok((self.constant(ty.encode(literal)?), ty)),
            Argument::Name("WARP_SZ", 0) => Ok((self.constant(LANES as u64), ty)),
            Argument::Name("_", 0) => Ok((Operand::SINK, ty)),
            Argument::Name(name, 0) if let Named::Register(register, own) = self.body.find(name)? => {
                let is_compatible =
                    own.is_float() == ty.is_float() || own.class == Class::Bits || ty.class == Class::Bits;
                let fits = own.bits == ty.bits || may_be_wider && own.bits > ty.bits;
                if is_compatible && fits { Ok((register, own)) } else { Err(format!("`{name}` has the wrong type")) }
            }
            _ => Err("an operand is neither a register nor a constant".to_owned()),
        }
    }

    fn destination(&mut self, argument: &Argument<'t>, ty: Type, may_be_wider: bool) -> Result<(Operand, Type)> {
        match self.operand(argument, ty, may_be_wider)? {
            (Operand::Constant(_), _) => Err("a result must be a register".to_owned()),
            register => Ok(register),
        }
    }

    fn source(&mut self, ty: Type) -> Result<Operand> {
        let argument = self.argument()?;
        Ok(self.operand(&argument, ty, false)?.0)
    }

    fn sources<const N: usize>(&mut self, types: [Type; N]) -> Result<[Operand; N]> {
        let mut sources = [Operand::SINK; N];
        sources.iter_mut().zip(types).try_for_each(|(source, ty)| self.source(ty).map(|operand| *source = operand))?;
        Ok(sources)
    }

    fn result(&mut self, ty: Type) -> Result<Operand> {
        let argument = self.argument()?;
        Ok(self.destination(&argument, ty, false)?.0)
    }

    fn condition(&mut self) -> Result<Condition> {
        let (argument, value) = match self.argument()? {
            Argument::Not(name) => (Argument::Name(name, 0), false),
            argument => (argument, true),
        };
        Ok((self.operand(&argument, Type::PREDICATE, false)?.0, value))
    }

    fn emit(&mut self, op: Op) -> Result<()> {
        self.body.emit(Instruction { guard: self.guard, op });
        Ok(())
    }

    fn control(&mut self, control: Control) -> Result<()> {
        self.emit(Op::Control(Box::new(control)))
    }

    fn step(&mut self, computation: Computation) -> Result<()> {
        self.emit(Op::Compute(computation))
    }

    fn copy(&mut self, to: Operand, from: Operand) -> Result<()> {
        self.step(computation(to, [from], |[value]| value))
    }

    /// Emits an instruction whose operands are a result and sources of these types. The result is cut to its size.
    fn compute<const N: usize>(
        &mut self,
        result: Type,
        sources: [Type; N],
        function: impl Fn([u64; N]) -> u64 + Send + 'static,
    ) -> Result<()> {
        let (mask, result, sources) = (result.mask(), self.result(result)?, self.sources(sources)?);
        self.step(computation(result, sources, move |values| function(values) & mask))
    }
}
