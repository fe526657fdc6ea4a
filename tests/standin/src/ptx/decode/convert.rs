//! `mov` and `cvt`.

use super::real::{Format, Rounding};
use super::{Argument, Class, Named, Op, Operand, Result, Statement, Type, computation};
use crate::ptx::Special;

fn special(name: &str) -> Option<Special> {
    let (name, axis) = name.split_once('.').unwrap_or((name, ""));
    Some(match (name, ["x", "y", "z"].iter().position(|it| *it == axis)) {
        ("%tid", Some(axis)) => Special::Thread(axis),
        ("%ntid", Some(axis)) => Special::Threads(axis),
        ("%ctaid", Some(axis)) => Special::Block(axis),
        ("%nctaid", Some(axis)) => Special::Blocks(axis),
        ("%laneid", None) => Special::Lane,
        ("%warpid", None) => Special::Warp,
        ("%dynamic_smem_size", None) => Special::DynamicSharedSize,
        _ => return None,
    })
}

impl<'t> Statement<'_, '_, 't, '_> {
    pub(super) fn mov(&mut self) -> Result<()> {
        let (ty, to, from) = (self.ty()?, self.argument()?, self.argument()?);
        let part = |parts: &[Argument<'_>]| match parts.len() {
            count @ (2 | 4) if ty.class == Class::Bits && ty.bits >= 8 * count as u32 => {
                Ok(Type { bits: ty.bits / count as u32, ..ty })
            }
            _ => Err("a vector has the wrong length".to_owned()),
        };
        if let Argument::List(parts) = &to {
            let (part, (whole, _)) = (part(parts)?, self.operand(&from, ty, false)?);
            return parts.iter().zip(0..).try_for_each(|(argument, index)| {
                let (result, _) = self.destination(argument, part, false)?;
                self.step(computation(result, [whole], move |[whole]| whole >> (index * part.bits) & part.mask()))
            });
        }
        let (result, _) = self.destination(&to, ty, false)?;
        match &from {
            Argument::List(parts) => {
                let (part, mut sources) = (part(parts)?, [self.constant(0); 4]);
                for (source, argument) in sources.iter_mut().zip(parts) {
                    (*source, _) = self.operand(argument, part, false)?;
                }
                let pack = move |values: [u64; 4]| values.iter().rfold(0, |whole, value| whole << part.bits | value);
                self.step(computation(result, sources, pack))
            }
            Argument::Name(name, 0) if let Some(special) = special(name) => self.emit(Op::Special(result, special)),
            _ => {
                let (base, offset) = self.value_or_address(&from, ty)?;
                self.step(computation(result, [base], move |[base]| base.wrapping_add(offset)))
            }
        }
    }

    /// An operand that may also be the name of a variable or a function, as a sum of two parts.
    pub(super) fn value_or_address(&mut self, argument: &Argument<'t>, ty: Type) -> Result<(Operand, u64)> {
        match *argument {
            Argument::Name(name, offset) if name != "WARP_SZ" => match self.body.find(name)? {
                Named::InFrame(slot) => return Ok((Operand::FRAME, offset.wrapping_add(slot.offset as u64))),
                Named::Fixed(_, address) | Named::Function(address) => return Ok((self.constant(address), offset)),
                Named::Register(..) => {}
            },
            _ => {}
        }
        Ok((self.operand(argument, ty, false)?.0, 0))
    }

    pub(super) fn convert(&mut self) -> Result<()> {
        let (from, to, result, source) = (self.ty()?, self.ty()?, self.argument()?, self.argument()?);
        let ((result, register), (source, _)) =
            (self.destination(&result, to, true)?, self.operand(&source, from, true)?);
        let (flushes, saturates, whole) = (self.has("ftz"), self.has("sat"), self.rounding("i"));
        let needs_rounding = to.is_float() && (!from.is_float() || to.bits < from.bits);
        let rounding = match () {
            _ if needs_rounding => self.rounding(""),
            _ if from.is_float() && !to.is_float() => whole,
            _ => whole.or(Some(Rounding::Nearest)),
        };
        let rounding = rounding.ok_or("it needs a rounding mode")?;
        let format =
            |ty: Type| Format { is_single: ty.bits == 32, flushes: flushes && ty.bits == 32, saturates, rounding };
        let (input, output) = (format(from), format(to));
        let range = (to.number(to.sign()), to.number(to.mask() ^ to.sign()));
        // A result is extended to the width of its register.
        let integer = move |value: u64| to.extend(value & to.mask()) & register.mask();

        macro_rules! step {
            ($function:expr) => {
                self.step(computation(result, [source], $function))
            };
        }
        match (from.is_float(), to.is_float()) {
            (false, false) if saturates => {
                step!(move |[a]| integer(from.number(a & from.mask()).clamp(range.0, range.1) as u64))
            }
            (false, false) => step!(move |[a]| integer(from.extend(a & from.mask()))),
            (false, true) if output.is_plain() && from.bits <= 32 => {
                step!(move |[a]| output.put(from.extend(a & from.mask()) as i64 as f64))
            }
            (false, true) => step!(move |[a]| {
                let number = from.number(a & from.mask());
                output.round(number as f64, (number - number as f64 as i128) as f64)
            }),
            (true, false) => step!(move |[a]| match input.get(a) {
                value if !value.is_nan() => integer((input.whole(value) as i128).clamp(range.0, range.1) as u64),
                _ if from.bits == 64 || to.bits == 64 => integer(1 << (to.bits - 1)),
                _ => 0,
            }),
            (true, true) if whole.is_some() => step!(move |[a]| output.put(input.whole(input.get(a)))),
            (true, true) if rounding == Rounding::Nearest => step!(move |[a]| output.put(input.get(a))),
            (true, true) => step!(move |[a]| output.round(input.get(a), 0.0)),
        }
    }
}
