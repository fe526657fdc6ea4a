//! Loads, stores, atomics, and the conversion of addresses.

use super::real::{Format, Rounding};
use super::{Argument, Named, Op, Operand, Result, Statement, Type, computation, unknown};
use crate::ptx::{Address, Atomic, Coherence, Load, Space, Transfer, window};

const ORDERS: &[&str] = &["volatile", "relaxed", "acquire", "release", "acq_rel", "sc"];
const SCOPES: &[&str] = &["cta", "cluster", "gpu", "gl", "sys"];
const CACHE_HINTS: &[&str] = &["weak", "ca", "cg", "cs", "lu", "cv", "wb", "wt"];

impl<'t> Statement<'_, '_, 't, '_> {
    pub(super) fn memory(&mut self, name: &str) -> Result<()> {
        // Every access is at once visible to all threads, so an order only says that it is no race.
        let is_strong = self.one_of(ORDERS).is_some();
        self.one_of(SCOPES);
        let space = self.one_of(&["global", "const", "shared", "local", "param"]);
        match name {
            "fence" | "membar" => Ok(()),
            "atom" | "red" => self.atomic(name == "atom", space),
            "cvta" | "isspacep" => self.convert_address(name == "isspacep", space),
            _ => self.transfer(name == "st", space, if is_strong { Coherence::Strong } else { Coherence::Weak }),
        }
    }

    fn transfer(&mut self, is_store: bool, space: Option<&str>, coherence: Coherence) -> Result<()> {
        let coherence =
            if space == Some("global") && !is_store && self.has("nc") { Coherence::Cached } else { coherence };
        self.one_of(CACHE_HINTS);
        let (ty, count) = (self.ty()?, self.one_of(&["v2", "v4"]).map_or(1, |it| if it == "v2" { 2 } else { 4 }));
        let (first, second) = (self.argument()?, self.argument()?);
        let (address, arguments) = if is_store { (first, second) } else { (second, first) };
        let arguments = if let Argument::List(arguments) = arguments { arguments } else { vec![arguments] };
        if arguments.len() != count || count * ty.len() > 16 || ty == Type::PREDICATE {
            return Err("the values do not fit its type".to_owned());
        }
        let (mut values, mut register) = (Vec::new(), ty);
        for argument in &arguments {
            let value;
            (value, register) =
                if is_store { self.operand(argument, ty, true)? } else { self.destination(argument, ty, true)? };
            values.push(value);
        }
        let transfer = Transfer { address: self.address(&address, space)?, element_len: ty.len(), values, coherence };
        let sign_bits = if ty.is_signed() { register.mask() & !ty.mask() } else { 0 };
        self.emit(if is_store {
            Op::Store(Box::new(transfer))
        } else {
            Op::Load(Box::new(Load { transfer, sign_bits }))
        })
    }

    fn address(&mut self, argument: &Argument<'t>, space: Option<&str>) -> Result<Address> {
        let &Argument::Address(name, offset) = argument else { return Err("an address needs brackets".to_owned()) };
        let (own, base, start) = match name.map(|name| self.body.find(name)).transpose()? {
            None => (None, self.constant(0), 0),
            Some(Named::Register(register, ty)) if ty.bits >= 32 && !ty.is_float() => (None, register, 0),
            Some(Named::InFrame(slot)) => (Some(Space::Local), Operand::FRAME, slot.offset as u64),
            Some(Named::Fixed(own, address)) => (Some(own), self.constant(address), 0),
            Some(_) => return Err("that is not an address".to_owned()),
        };
        let space = match space {
            None => own.unwrap_or(Space::Generic),
            Some("param") if own == Some(Space::Local) => Space::Local,
            Some(space) => self.space(space),
        };
        if own.is_some_and(|own| own != space) {
            return Err("the variable is in another state space".to_owned());
        }
        Ok(Address { space, base, offset: offset.wrapping_add(start) })
    }

    fn space(&self, name: &str) -> Space {
        match name {
            "global" => Space::Global,
            "const" => Space::Constant,
            "shared" => Space::Shared,
            "param" if self.body.function.is_kernel => Space::Parameters,
            _ => Space::Local,
        }
    }

    fn convert_address(&mut self, only_asks: bool, space: Option<&str>) -> Result<()> {
        let start = match self.space(space.map_or_else(unknown, Ok)?) {
            Space::Shared => window::SHARED,
            Space::Local => window::LOCAL,
            Space::Parameters => window::PARAMETERS,
            _ => 0,
        };
        if only_asks && space != Some("const") {
            return self
                .compute(Type::PREDICATE, [Type::U64], move |[a]| (a >> window::BITS == start >> window::BITS).into());
        }
        if only_asks || !self.has("u64") {
            return unknown();
        }
        let (result, source) = (self.result(Type::U64)?, self.argument()?);
        let (base, offset) = self.value_or_address(&source, Type::U64)?;
        let offset = if self.has("to") { offset.wrapping_sub(start) } else { offset.wrapping_add(start) };
        self.step(computation(result, [base], move |[base]| base.wrapping_add(offset)))
    }

    fn atomic(&mut self, has_result: bool, space: Option<&str>) -> Result<()> {
        let ty = self.ty()?;
        let operation = self.one_of(&["add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas"]);
        let (result, address) = (if has_result { self.result(ty)? } else { Operand::SINK }, self.argument()?);
        let (address, first) = (self.address(&address, space)?, self.source(ty)?);
        let operands = [first, if operation == Some("cas") { self.source(ty)? } else { first }];
        let (sign, is_single) = (ty.sign(), ty.bits == 32);
        let flushes = is_single && address.space != Space::Shared;
        let it = Format { is_single, flushes, saturates: false, rounding: Rounding::Nearest };
        let update: Box<dyn Fn(u64, u64, u64) -> u64 + Send> = match operation {
            Some("cas") if ty.bits >= 16 => Box::new(|old, expected, new| if old == expected { new } else { old }),
            _ if ty.bits < 32 => return unknown(),
            Some("add") if ty.is_float() => Box::new(move |old, a, _| it.put(it.get(old) + it.get(a))),
            _ if ty.is_float() => return unknown(),
            Some("add") => Box::new(|old, a, _| old.wrapping_add(a)),
            Some("and") => Box::new(|old, a, _| old & a),
            Some("or") => Box::new(|old, a, _| old | a),
            Some("xor") => Box::new(|old, a, _| old ^ a),
            Some("min") => Box::new(move |old, a, _| (old ^ sign).min(a ^ sign) ^ sign),
            Some("max") => Box::new(move |old, a, _| (old ^ sign).max(a ^ sign) ^ sign),
            Some("inc") => Box::new(|old, limit, _| if old >= limit { 0 } else { old + 1 }),
            Some("dec") => Box::new(|old, limit, _| if old == 0 || old > limit { limit } else { old - 1 }),
            Some("exch") => Box::new(|_, new, _| new),
            _ => return unknown(),
        };
        self.emit(Op::Atomic(Box::new(Atomic { address, len: ty.len(), result, operands, update })))
    }
}
