//! One op: its results, its generic form, and the way into its custom form.

use smallvec::SmallVec;

use super::Reader;
use super::locations::LocOwner;
use super::scope::Key;
use super::tokens::ascii;
use super::versions::MAY_BE_LATER;
use crate::schema::{AttrKind, DenseArray, varying_length};
use crate::state::groups;
use crate::text::recall::NewLine;
use crate::unit::AttrKey;
use crate::verify::check_shape;
use crate::{BlockId, Diagnostic, Loc, OpId, OpKind, OpState, Result, Traits, ValueId};

/// `%name` or `%name:count`, before the `=`.
#[derive(Clone, Copy)]
struct ResultName {
    key: Key,
    position: usize,
    count: usize,
}

impl Reader<'_> {
    /// Reads the ops up to the next label or the end of the region onto the end of `block`.
    pub(super) fn block_ops(&mut self, block: BlockId) -> Result<()> {
        loop {
            let line = self.recall_ops(block)?;
            if matches!(self.peek(), b'^' | b'}') {
                return Ok(());
            }
            self.op(block, line)?;
        }
    }

    /// Reads one op onto the end of `block` the long way, and remembers it if it is on a new `line`.
    pub(super) fn op(&mut self, block: BlockId, line: Option<NewLine>) -> Result<()> {
        let mut names = SmallVec::<[_; 2]>::new();
        if self.peek() == b'%' {
            names.push(self.result_name()?);
            while self.eat(",") {
                names.push(self.result_name()?);
            }
            self.expect("=")?;
        }
        let op = self.new_op(block, line)?;
        if names.is_empty() { Ok(()) } else { self.define_results(&names, op) }
    }

    /// Reads an op from its name to its location.
    fn new_op(&mut self, block: BlockId, line: Option<NewLine>) -> Result<OpId> {
        let start = self.position;
        let mut state = OpState::new(OpKind::UNKNOWN);
        let outer = (self.default_dialect, self.implicit_terminator.take());
        self.stamps.labels_read.clear();
        if self.peek() == b'"' {
            self.generic_op(&mut state)?;
        } else {
            self.custom_op(&mut state, block).map_err(|error| self.suspect_version(error, state.kind))?;
        }
        (self.default_dialect, self.implicit_terminator) = outer;

        if state.kind.has(Traits::ISOLATED) && self.scope.mark() != 0 {
            self.unit.doubt_dominance();
        }
        state.loc = Some(Loc::at_offset(start));
        let (op, end) = (self.unit.create(&mut state), self.position);
        self.unit.append(op, block);
        self.locate(op, start)?;
        check_shape(self.unit.op(op))?;
        if let Some(form) = line.and_then(|line| self.remember_op(line, (start, end), &state)) {
            self.unit.set_form(op, form);
        }
        Ok(op)
    }

    pub(crate) fn locate(&mut self, op: OpId, start: usize) -> Result<()> {
        let read = self.trailing_loc(start)?;
        self.unit.set_written_loc(op, read.loc.written);
        self.body.await_alias(read, LocOwner::Op(op));
        Ok(())
    }

    fn define_results(&mut self, names: &[ResultName], op: OpId) -> Result<()> {
        let mut results = &mut SmallVec::<[ValueId; 4]>::from_slice(self.unit.op(op).results())[..];
        let (named, made) = (names.iter().map(|name| name.count).sum::<usize>(), results.len());
        if named != made {
            let message = format_args!("{named} results are named, but the op has {made}");
            return Err(self.error_at(names[0].position, message));
        }
        for &ResultName { key, position, count } in names {
            let (own, rest) = results.split_at_mut(count);
            self.define(key, position, own)?;
            results = rest;
        }
        Ok(())
    }

    fn result_name(&mut self) -> Result<ResultName> {
        let (position, key) = (self.position, self.value_name("a result name")?);
        let count = if self.eat(":") { self.integer::<u32>()? as usize } else { 1 };
        if count == 0 {
            return Err(self.error_at(position, "a name must stand for at least one result"));
        }
        Ok(ResultName { key, position, count })
    }

    #[inline]
    fn custom_op(&mut self, state: &mut OpState, block: BlockId) -> Result<()> {
        let (name, registry) = (self.peek_name(), self.cx.registry());
        let prefixed = |dialect: &str| {
            let mut whole = SmallVec::<[u8; 32]>::new();
            [dialect.as_bytes(), b".", name].into_iter().for_each(|part| whole.extend_from_slice(part));
            registry.op(whole)
        };
        let kind = registry.op(name).or_else(|| prefixed(self.default_dialect)).or_else(|| prefixed("builtin"));
        let Some((kind, format)) = kind.and_then(|kind| Some((kind, kind.format()?))) else {
            return Err(self.no_custom_form(name, block));
        };
        self.advance_to(self.position + name.len());
        let spec = kind.spec();
        state.kind = kind;
        self.implicit_terminator = spec.implicit_terminator;
        if !spec.default_dialect.is_empty() {
            self.default_dialect = spec.default_dialect;
        }
        self.elements(&format.elements, state)?;
        if let Some(infer) = spec.infer {
            infer(self, state)?;
        }
        if kind.has(Traits::SAME_TYPE) && state.results.is_empty() {
            let known =
                state.operands.iter().map(|&(_, value)| self.unit.ty(value)).find(|&ty| ty != crate::Type::NONE);
            state.add_results(spec.results.iter().map(|_| known.unwrap_or(crate::Type::NONE)));
        }
        Ok(())
    }

    #[cold]
    fn no_custom_form(&self, name: &[u8], block: BlockId) -> Diagnostic {
        if name.is_empty() {
            return self.expected("an op");
        }
        if let Some(error) = self.unit.ops(block).next_back().and_then(|last| self.later_clause(last.kind())) {
            return error;
        }
        let (name, dialect) = (ascii(name), self.cx.registry().dialect_of(ascii(name)));
        if dialect.is_some_and(|dialect| dialect.is_complete) {
            let help = format_args!("{MAY_BE_LATER}, and other ops only in generic form (`--mlir-print-op-generic`)");
            return self.error(format_args!("there is no op `{name}`")).with_help(help);
        }
        let help = match dialect {
            Some(dialect) if dialect.is_unsettled => MAY_BE_LATER,
            _ => "flang takes that option as `-mmlir --mlir-print-op-generic`",
        };
        let advice = "print the input with `--mlir-print-op-generic`";
        self.error(format_args!("the custom form of `{name}` is not known; {advice}")).with_help(help)
    }

    fn generic_op(&mut self, state: &mut OpState) -> Result<()> {
        let start = self.position;
        self.generic_name(state)?;
        self.each("(", ")", |r| r.operand().map(|value| state.operands.push((0, value))))?;
        if self.at("[") {
            self.each("[", "]", |r| r.successor().map(|block| state.successors.push((0, block))))?;
        }
        if self.eat("<") {
            if state.kind == OpKind::UNKNOWN {
                state.attrs.push((AttrKey::PROPERTIES, self.attr()?));
            } else {
                self.op_attrs(state, true)?;
            }
            self.expect(">")?;
        }
        if self.at("(") {
            self.each("(", ")", |r| r.region(&[]).map(|region| state.regions.push((0, region))))?;
        }
        let spec = state.kind.spec();
        if varying_length(spec.regions, state.regions.len()).is_none() {
            return Err(
                self.error_at(start, format_args!("'{}' op cannot have {} regions", spec.name, state.regions.len()))
            );
        }
        groups(spec.regions, state.regions.len()).zip(&mut state.regions).for_each(|(group, region)| region.0 = group);
        self.attr_dict(state)?;
        self.expect(":")?;
        self.signature(state)?;
        self.group_operands(start, state)
    }

    fn generic_name(&mut self, state: &mut OpState) -> Result<()> {
        let (start, name, registry) = (self.position, self.keyword_or_string()?, self.cx.registry());
        if let Some(kind) = registry.op(&*name) {
            state.kind = kind;
            return Ok(());
        }
        if name.is_empty() {
            return Err(self.error_at(start, "an op needs a name"));
        }
        *state = OpState::unknown(self.cx, &name);
        Ok(())
    }

    /// Reads `(operand types) -> result types`, for the operands that `state` has.
    pub fn signature(&mut self, state: &mut OpState) -> Result<()> {
        state.sort_groups();
        if self.peek() == b'!' {
            return self.aliased_signature(state);
        }
        self.expect("(")?;
        self.types_of(&state.operands, None)?;
        if !self.eat(")") {
            return Err(self.expected(format_args!("`)` after the types of {} operands", state.operands.len())));
        }
        self.expect("->")?;
        if self.peek() == b'(' {
            return self.each("(", ")", |r| r.ty().map(|ty| state.results.push((u8::MAX, ty))));
        }
        state.results.push((u8::MAX, self.ty()?));
        Ok(())
    }

    fn aliased_signature(&mut self, state: &mut OpState) -> Result<()> {
        let (start, ty) = (self.position, self.ty()?);
        let fitting = self.cx.as_function_type(ty).filter(|(inputs, _)| inputs.len() == state.operands.len());
        let (inputs, results) =
            fitting.ok_or_else(|| self.error_at(start, "expected a function type for the operands"))?;
        state.operands.iter().zip(inputs).try_for_each(|(&(_, value), &ty)| self.require_type(value, ty))?;
        state.add_results(results.iter().copied());
        Ok(())
    }

    /// Reads the types of the operands of one group, or of all.
    #[inline]
    pub(super) fn types_of(&mut self, operands: &[(u8, ValueId)], group: Option<usize>) -> Result<()> {
        let mut first = true;
        for &(_, value) in operands.iter().filter(|&&(own, _)| group.is_none_or(|group| group == usize::from(own))) {
            if !std::mem::take(&mut first) && !self.eat(",") {
                return Err(self.expected("`,` and the type of another operand"));
            }
            self.operand_type(value)?;
        }
        Ok(())
    }

    /// Shares a flat list of operands out among the declared groups.
    pub(super) fn group_operands(&self, start: usize, state: &mut OpState) -> Result<()> {
        let (kind, total) = (state.kind, state.operands.len());
        let fields = kind.spec().operands;
        if !kind.derived().has_segments {
            if varying_length(fields, total).is_none() {
                return Err(self.error_at(start, format_args!("'{}' op cannot have {total} operands", kind.name())));
            }
            if fields.len() > 1 {
                groups(fields, total).zip(&mut state.operands).for_each(|(group, operand)| operand.0 = group);
            }
            return Ok(());
        }
        let sizes =
            state.segments.map_or(Some(&[][..]), |sizes| DenseArray::<32>::get(self.cx, sizes)).filter(|sizes| {
                (sizes.len() == fields.len() || state.segments.is_none())
                    && sizes.iter().all(|&size| size >= 0)
                    && sizes.iter().sum::<i64>() == total as i64
            });
        let Some(sizes) = sizes else {
            let (name, count) = (kind.name(), fields.len());
            let message =
                format_args!("'{name}' op needs {count} `operandSegmentSizes` that add up to its {total} operands");
            return Err(self.error_at(start, message));
        };
        let groups = (0..).zip(sizes).flat_map(|(group, &size)| std::iter::repeat_n(group, size as usize));
        groups.zip(&mut state.operands).for_each(|(group, operand)| operand.0 = group);
        Ok(())
    }
}
