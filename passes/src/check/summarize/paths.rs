//! The memory that values designate.

use accolade_dialects::fir::{self, FirType, VariableFlags};
use accolade_dialects::{acc, arith, hlfir};
use accolade_ir_core::schema::AddressOf;
use accolade_ir_core::{Def, Op, Type, ValueId};

use super::{Summarizer, globals, source_name};
use crate::check::summary::{Expr, ExprId, Home, Link, Operator, Path, PathId, Subscript, Variable, VariableId};

/// Values defined through more ops than this are unknown, which bounds every recursion over paths and expressions.
const DEEPEST_DEFINITION: u32 = 48;
/// No Fortran array has more dimensions.
const MOST_DIMENSIONS: usize = 15;

impl<'a> Summarizer<'a> {
    /// Runs `find` one definition deeper, unless that is too deep.
    pub(super) fn deeper<T>(&mut self, find: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let found = if self.depth <= DEEPEST_DEFINITION { find(self) } else { None };
        self.depth -= 1;
        found
    }

    /// The value that `value` is a conversion of.
    pub(super) fn unconverted(&self, value: ValueId) -> ValueId {
        let input = |value: &ValueId| Some(self.unit.defining_op(*value)?.cast::<fir::Convert>()?.operands()[0]);
        std::iter::successors(Some(value), input).take(DEEPEST_DEFINITION as usize).last().unwrap_or(value)
    }

    /// The op that `value` comes from, past conversions.
    pub(super) fn origin(&self, value: ValueId) -> Option<Op<'a>> {
        self.unit.defining_op(self.unconverted(value))
    }

    /// The type that `value` had before it was converted.
    pub(super) fn original_type(&self, value: ValueId) -> Type {
        self.unit.ty(self.unconverted(value))
    }

    pub(super) fn is_memory(&self, ty: Type) -> bool {
        fir::pointee(self.cx, ty).is_some()
            || matches!(
                FirType::of(self.cx, ty),
                Some(FirType::Box { .. } | FirType::Class { .. } | FirType::BoxChar { .. })
            )
    }

    pub(super) fn rank(&self, ty: Type) -> usize {
        fir::rank(self.cx, ty).unwrap_or(0).min(MOST_DIMENSIONS)
    }

    pub(super) fn add_path(&mut self, path: Path) -> PathId {
        self.procedure.paths.push(path);
        PathId(self.procedure.paths.len() as u32 - 1)
    }

    fn add_variable(&mut self, variable: Variable) -> PathId {
        self.procedure.variables.push(variable);
        self.add_path(Path::Variable(VariableId(self.procedure.variables.len() as u32 - 1)))
    }

    /// A nameless scalar.
    pub(super) fn temporary(&mut self) -> PathId {
        self.add_variable(Variable {
            name: String::new(),
            home: Home::Local,
            extents: Vec::new(),
            is_target: false,
            declared: None,
        })
    }

    pub(super) fn as_variable(&self, path: PathId) -> Option<VariableId> {
        match self.procedure.path(path) {
            Path::Variable(variable) => Some(*variable),
            _ => None,
        }
    }

    /// What `value` designates. For an allocatable or a pointer, that is its descriptor.
    pub(super) fn path(&mut self, value: ValueId) -> Option<PathId> {
        if let Some(&known) = self.paths.get(&value) {
            return known;
        }
        self.paths.insert(value, None);
        let path = self.deeper(|this| this.find_path(value));
        let path = path.filter(|&path| self.procedure.ancestors(path).nth(DEEPEST_DEFINITION as usize).is_none());
        self.paths.insert(value, path);
        path
    }

    /// The data that `value` designates, through its descriptor if it is the address of one.
    pub(super) fn data_path(&mut self, value: ValueId) -> Option<PathId> {
        let (path, ty) = (self.path(value)?, self.original_type(value));
        Some(if fir::is_box_address(self.cx, ty) { self.follow(path, fir::unwrap_ref(self.cx, ty)) } else { path })
    }

    pub(super) fn link(&self, held: Type) -> Link {
        match (fir::is_allocatable(self.cx, held), fir::is_pointer(self.cx, held)) {
            (true, _) if fir::is_box(self.cx, held) => Link::Allocatable,
            (_, true) if fir::is_box(self.cx, held) => Link::Pointer,
            _ => Link::Capture,
        }
    }

    fn follow(&mut self, base: PathId, held: Type) -> PathId {
        let rank = if fir::is_box_address(self.cx, held) { 0 } else { self.rank(held) };
        self.add_path(Path::Follow { base, link: self.link(held), rank })
    }

    fn find_path(&mut self, value: ValueId) -> Option<PathId> {
        let op = match self.unit.def(value) {
            Def::Result(op) => self.unit.op(op),
            Def::Argument(_) => {
                let position = self.dummy_position(value)?;
                return Some(self.variable(value, Home::Dummy(position)));
            }
        };
        if let Some(declare) = op.cast::<hlfir::Declare>() {
            return self.declared(declare);
        }
        if let Some(designate) = op.cast::<hlfir::Designate>() {
            return self.designated(designate);
        }
        if op.is::<fir::Load>() {
            let (base, held) = (self.path(op.operands()[0])?, op.ty(value));
            return self.is_memory(held).then(|| self.follow(base, held));
        }
        if op.is::<fir::Alloca>() || op.is::<hlfir::Associate>() {
            return match op.results()[0] {
                first if first == value => Some(self.variable(value, Home::Local)),
                first => self.path(first),
            };
        }
        if let Some(address) = op.interface::<AddressOf>() {
            let symbol = (address.symbol)(op);
            // Literals are never mapped by name.
            return (!symbol.starts_with("_QQ")).then(|| self.variable(value, Home::Global(symbol.to_owned())));
        }
        if op.is::<fir::CoordinateOf>() {
            return self.coordinate(op);
        }
        if let Some(entry) = op.cast::<acc::DataEntry>() {
            return self.clause_variable(entry);
        }
        self.viewed(op, value).and_then(|source| self.path(source))
    }

    pub(super) fn dummy_position(&self, value: ValueId) -> Option<usize> {
        self.unit.region_arguments(self.function.regions()[0]).iter().position(|&argument| argument == value)
    }

    /// The operand whose memory `value`, a result of `op`, is all of.
    fn viewed(&self, op: Op<'a>, value: ValueId) -> Option<ValueId> {
        let is_absent = |value: ValueId| self.origin(value).is_some_and(|op| op.is::<fir::Absent>());
        let unless_absent = |present, absent| is_absent(absent).then_some(present);
        if let Some(select) = op.cast::<arith::Select>() {
            return unless_absent(select.if_true(), select.if_false());
        }
        if op.is::<fir::If>() {
            let index = op.results().iter().position(|&result| result == value)?;
            let yielded = |branch: usize| {
                self.unit.terminator(self.unit.entry_block(op.regions()[branch])?)?.operands().get(index).copied()
            };
            return unless_absent(yielded(0)?, yielded(1)?);
        }
        let is_view = op.cast::<fir::Embox>().is_some_and(|embox| embox.slice().is_none())
            || op.cast::<fir::Rebox>().is_some_and(|rebox| rebox.slice().is_none())
            || op.is::<fir::Convert>()
            || op.is::<fir::BoxAddr>()
            || op.is::<fir::EmboxChar>()
            || op.is::<fir::UnboxChar>()
            || op.is::<fir::ReboxAssumedRank>()
            || op.is::<fir::PackArray>()
            || op.is::<hlfir::CopyIn>()
            || op.is::<hlfir::NoReassoc>();
        is_view.then(|| op.operands()[0])
    }

    fn declared(&mut self, declare: hlfir::Declare<'a>) -> Option<PathId> {
        // Equivalenced variables overlap in ways that paths do not tell.
        if matches!(FirType::of(self.cx, declare.ty(declare.memref())), Some(FirType::Ptr(_)))
            && declare.storage().is_some()
        {
            return None;
        }
        self.path(declare.memref())
    }

    fn clause_variable(&mut self, entry: acc::DataEntry<'a>) -> Option<PathId> {
        match entry.clause() {
            acc::DataClause::UseDevice | acc::DataClause::Deviceptr => None,
            acc::DataClause::Private | acc::DataClause::Firstprivate => {
                Some(self.variable(entry.acc_var(), Home::Private))
            }
            _ => self.path(entry.var()),
        }
    }

    /// A member of a common block, or of the tuple of addresses that an internal procedure gets.
    fn coordinate(&mut self, op: Op<'a>) -> Option<PathId> {
        let &[base, index] = op.operands() else { return None };
        let index = u32::try_from(self.constant(index)?).ok()?;
        if let Some(origin) = self.origin(base)
            && let Some(address) = origin.interface::<AddressOf>()
        {
            return Some(self.variable(op.result(), Home::Global(format!("{}+{index}", (address.symbol)(origin)))));
        }
        let base = self.path(base).filter(|_| !fir::is_array(self.cx, fir::data_type(self.cx, op.ty(base))))?;
        Some(self.add_path(Path::Field { base, index, name: Box::default(), extents: Box::default() }))
    }

    /// The `hlfir.declare` that gives the memory at `root` its name and shape.
    fn declaration(&self, root: ValueId) -> Option<hlfir::Declare<'a>> {
        let unit = self.unit;
        let mut value = root;
        for _ in 0..3 {
            let mut declares = unit.users(value).filter_map(Op::cast::<hlfir::Declare>);
            if let Some(declare) = declares.find(|declare| declare.memref() == value) {
                return Some(declare);
            }
            value = unit.users(value).find(|op| op.is::<fir::Convert>() || op.is::<fir::UnboxChar>())?.results()[0];
        }
        None
    }

    fn variable(&mut self, root: ValueId, home: Home) -> PathId {
        let declaration = self.declaration(root);
        let ty = declaration.map_or(self.unit.ty(root), |declare| declare.ty(declare.variable()));
        let rank = if fir::is_box_address(self.cx, ty) { 0 } else { self.rank(ty) };
        let shape = declaration.and_then(|declare| declare.shape());
        let extents = (0..rank).map(|dimension| self.known_extent(ty, shape, dimension)).collect();
        let clause_name = || acc::DataEntry::defining(self.unit, root)?.var_name();
        let name = declaration.map(|declare| source_name(declare.uniq_name())).or_else(clause_name).unwrap_or_default();
        let flags = declaration.and_then(|declare| declare.flags());
        let is_target = flags.is_some_and(|flags| flags.contains(VariableFlags::TARGET));
        let declared = declaration.and_then(|declare| globals::declared(*declare));
        self.add_variable(Variable { name: name.to_owned(), home, extents, is_target, declared })
    }

    /// An extent that a type or a shape states.
    pub(super) fn known_extent(&mut self, ty: Type, shape: Option<ValueId>, dimension: usize) -> Option<ExprId> {
        match fir::extents(self.cx, ty).and_then(|extents| *extents.get(dimension)?) {
            Some(extent) => Some(self.add_expr(Expr::Constant(extent))),
            None => self.shape_extent(shape?, dimension),
        }
    }

    pub(super) fn shape_extent(&mut self, shape: ValueId, dimension: usize) -> Option<ExprId> {
        let op = self.unit.defining_op(shape)?;
        let index =
            if op.is::<fir::ShapeShift>() { 2 * dimension + 1 } else { op.is::<fir::Shape>().then_some(dimension)? };
        let extent = self.expr(*op.operands().get(index)?);
        (!matches!(self.procedure.expr(extent), Expr::Unknown)).then_some(extent)
    }

    fn shape_lower_bound(&mut self, shape: Option<ValueId>, dimension: usize) -> ExprId {
        let bound = shape.and_then(|shape| self.unit.defining_op(shape)).and_then(|op| {
            let index =
                if op.is::<fir::ShapeShift>() { 2 * dimension } else { op.is::<fir::Shift>().then_some(dimension)? };
            op.operands().get(index)
        });
        match bound {
            Some(&bound) => self.expr(bound),
            None => self.add_expr(Expr::Constant(1)),
        }
    }

    /// The lower bound that the subscripts of the array `value` count from.
    pub(super) fn lower_bound(&mut self, value: ValueId, dimension: usize) -> ExprId {
        let Some(op) = self.origin(value) else { return self.shape_lower_bound(None, dimension) };
        let bound = if op.is::<fir::Load>() {
            self.path(value).map(|path| self.add_expr(Expr::LowerBound(path, dimension)))
        } else if let Some(entry) = op.cast::<acc::DataEntry>() {
            self.deeper(|this| Some(this.lower_bound(entry.var(), dimension)))
        } else if op.is::<fir::BoxAddr>() {
            self.deeper(|this| Some(this.lower_bound(op.operands()[0], dimension)))
        } else {
            let is_shape = |shape: &ValueId| {
                self.unit.defining_op(*shape).is_some_and(|op| op.is::<fir::ShapeShift>() || op.is::<fir::Shift>())
            };
            let shape = op
                .cast::<hlfir::Designate>()
                .map_or_else(|| op.operands().iter().copied().find(is_shape), |it| it.shape());
            Some(self.shape_lower_bound(shape, dimension))
        };
        bound.unwrap_or_else(|| self.add_expr(Expr::Unknown))
    }

    fn designated(&mut self, designate: hlfir::Designate<'a>) -> Option<PathId> {
        let mut path = self.path(designate.memref())?;
        if let Some(name) = designate.component() {
            let record = fir::as_record(self.cx, fir::scalar_type(self.cx, designate.ty(designate.memref())))?;
            let (index, ty) = record.component(name)?;
            let extents = fir::extents(self.cx, ty).filter(|_| !fir::is_box(self.cx, ty)).unwrap_or_default();
            let extents = extents.iter().take(MOST_DIMENSIONS).copied().collect::<Option<_>>()?;
            path = self.add_path(Path::Field { base: path, index: index as u32, name: name.into(), extents });
        }
        if !designate.indices().is_empty() {
            let subscripts = self.subscripts(designate)?;
            path = self.add_path(Path::Elements { base: path, subscripts });
        }
        let is_part = !designate.substring().is_empty() || designate.imaginary().is_some();
        Some(if is_part { self.add_path(Path::Part(path)) } else { path })
    }

    fn subscripts(&mut self, designate: hlfir::Designate<'a>) -> Option<Box<[Subscript]>> {
        let mut indices = designate.indices();
        let subscript = |(dimension, &is_triplet): (usize, &i64)| {
            let lower = match designate.component() {
                Some(_) => self.shape_lower_bound(designate.component_shape(), dimension),
                None => self.lower_bound(designate.memref(), dimension),
            };
            let offset = |this: &mut Self, index| {
                let index = this.expr(index);
                this.add_expr(Expr::Binary(Operator::Subtract, index, lower))
            };
            Some(match *indices.split_off(..if is_triplet == 0 { 1 } else { 3 })? {
                [index] => Subscript::At(offset(self, index)),
                [first, last, step] if self.constant(step) == Some(1) => {
                    Subscript::Range(offset(self, first), offset(self, last))
                }
                _ => Subscript::Scattered,
            })
        };
        designate.is_triplet().iter().enumerate().map(subscript).collect()
    }
}
