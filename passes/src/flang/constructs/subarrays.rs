//! The variables of clauses as values: one that the type interfaces cover, and the bounds of a subarray.

use accolade_dialects::acc::{BoundsSpec, DataClause, EntrySpec};
use accolade_dialects::fir::{self, build};
use accolade_dialects::{acc, arith, hlfir};
use accolade_ir_core::{Builder, Loc, Op, Point, Result, Type, ValueId};

use super::{Function, Variable};

/// A variable in a clause.
pub(super) struct Named {
    /// What the code around the directive knows it as.
    pub(super) host: ValueId,
    /// Its clause, but for the clause's name and modifiers.
    pub(super) spec: EntrySpec,
    pub(super) loc: Loc,
}

impl Function<'_> {
    /// Inserts the bounds at `point`. A named constant needs no clause: it is on every device.
    pub(super) fn named(&mut self, clause: DataClause, variable: &Variable, point: Point) -> Result<Option<Named>> {
        let operand = self.operands[&variable.base];
        if !operand.is_variable {
            return Ok(None);
        }
        let (cx, host) = (self.cx, operand.value);
        let var = described(&mut self.at(point, operand.loc), host);
        if acc::mappable(cx, self.unit.ty(var)).is_none() {
            return Err(self.refuse(variable.base, "is not data that a clause can name"));
        }
        let (rank, is_string) =
            (fir::rank(cx, self.unit.ty(var)), fir::as_char(cx, fir::scalar_type(cx, self.unit.ty(var))));
        let is_substring = rank == Some(0) && is_string.is_some() && variable.subscripts.len() == 1;
        let subscripts = if is_substring { &[] } else { &variable.subscripts[..] };
        if !subscripts.is_empty() && rank != Some(subscripts.len()) {
            let rank = rank.map_or("an assumed rank".to_owned(), |rank| format!("rank {rank}"));
            let why = format!("has {rank}, so it cannot have {} subscripts", subscripts.len());
            return Err(self.refuse(variable.base, &why));
        }
        let mut spec = EntrySpec::new(clause, var);
        spec.name = Some(variable.name.clone());
        if subscripts.iter().flatten().any(Option::is_some) {
            for (dimension, ends) in subscripts.iter().enumerate() {
                let [first, last] = ends.map(|end| end.map(|end| self.integer(end, point)).transpose());
                let ends = [first?, last?];
                spec.bounds.push(bounds(&mut self.at(point, operand.loc), var, dimension, ends));
            }
        }
        Ok(Some(Named { host, spec, loc: operand.loc }))
    }
}

/// A string that comes with its length gets a descriptor.
pub(super) fn described(b: &mut Builder<'_>, variable: ValueId) -> ValueId {
    let cx = b.cx();
    if !fir::is_boxchar(cx, b.ty(variable)) {
        return variable;
    }
    let (address, length) = build::unbox_char(b, variable);
    build::embox(b, fir::box_type(cx, fir::unwrap_ref(cx, b.ty(address))), address, None, &[length])
}

/// `ends` are the first and last subscript, where they are given.
fn bounds(b: &mut Builder<'_>, var: ValueId, dimension: usize, ends: [Option<ValueId>; 2]) -> ValueId {
    let [start, extent] = whole_dimension(b, var, dimension);
    let [lower, upper] = ends.map(|end| {
        let end = as_index(b, end?);
        Some(arith::sub(b, end, start))
    });
    let lower = lower.unwrap_or_else(|| arith::index(b, 0));
    let upper = upper.unwrap_or_else(|| {
        let one = arith::index(b, 1);
        arith::sub(b, extent, one)
    });
    let [lower, upper, extent, start] = [lower, upper, extent, start].map(Some);
    BoundsSpec { lower, upper, extent, start, ..Default::default() }.build(b)
}

fn as_index(b: &mut Builder<'_>, value: ValueId) -> ValueId {
    let source = b.defining(value).map_or(value, fir::Convert::value);
    match arith::constant_int(b, source) {
        Some(constant) => arith::index(b, constant),
        None => build::convert(b, value, Type::INDEX),
    }
}

/// The lower bound and the extent. An absent array has no elements.
fn whole_dimension(b: &mut Builder<'_>, var: ValueId, dimension: usize) -> [ValueId; 2] {
    let (cx, ty, origin) = (b.cx(), b.ty(var), b.defining_op(var));
    let declared = origin.and_then(Op::cast::<hlfir::Declare>).and_then(hlfir::Declare::shape);
    let shape = declared.or_else(|| origin?.cast::<hlfir::Designate>()?.shape());
    if let Some([start, Some(extent)]) = shape.map(|shape| fir::shape_dimension(b, shape, dimension)) {
        let start = start.unwrap_or_else(|| arith::index(b, 1));
        return [start, extent].map(|value| as_index(b, value));
    }
    let read = |b: &mut Builder<'_>| {
        let descriptor = if fir::is_box_address(cx, ty) { build::load(b, var) } else { var };
        let dimension = build::box_dims(b, descriptor, dimension);
        vec![dimension.lower_bound, dimension.extent]
    };
    let parts = if acc::mappable(cx, ty).is_some_and(|model| model.may_be_absent(b, var)) {
        let is_present = build::is_present(b, var);
        build::if_else(b, is_present, &[Type::INDEX; 2], read, |b| vec![arith::index(b, 1), arith::index(b, 0)])
    } else {
        read(b)
    };
    [parts[0], parts[1]]
}
