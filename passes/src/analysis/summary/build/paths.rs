//! The memory that values designate.

use accolade_dialects::dlti::DataLayout;
use accolade_dialects::fir::{self, Place, Step, StepKind, VariableFlags, mangle};
use accolade_dialects::{acc, hlfir};
use accolade_ir_core::{Op, Type, ValueId};

use super::types::component_number;
use super::{Summarizer, globals, source_name};
use crate::analysis::summary::{Expr, ExprId, Home, Link, Operator, Path, PathId, Subscript, Variable, VariableId};

/// Expressions and paths of more levels than this are unknown, which bounds the machine's recursion over them.
const DEEPEST_DEFINITION: u32 = 48;
/// No Fortran array has more dimensions.
const MOST_DIMENSIONS: usize = 15;

/// Whether paths cannot tell which memory the step leads to. Volatile variables change unseen.
fn is_opaque(step: StepKind<'_>) -> bool {
    match step {
        // Only HLFIR's subscripts are understood.
        StepKind::Declare(fir::Declaration::Low(_)) => true,
        StepKind::Declare(declaration) => declaration.has(VariableFlags::VOLATILE),
        StepKind::Clause(entry) => entry.clause() == acc::DataClause::Deviceptr,
        StepKind::Slice => true,
        _ => false,
    }
}

fn is_on_device(place: &Place<'_>) -> bool {
    place
        .steps
        .iter()
        .any(|step| matches!(step.kind, StepKind::Clause(it) if it.clause() == acc::DataClause::UseDevice))
}

fn overlay<'a>(step: &Step<'a>) -> Option<hlfir::Declare<'a>> {
    match step.kind {
        StepKind::Declare(it @ fir::Declaration::High(op)) if it.is_equivalenced() && it.storage().is_some() => {
            Some(op)
        }
        _ => None,
    }
}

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
        fir::unconverted(self.unit, value)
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
        fir::is_variable(self.cx, ty)
    }

    pub(super) fn rank(&self, ty: Type) -> usize {
        fir::rank(self.cx, ty).unwrap_or(0).min(MOST_DIMENSIONS)
    }

    pub(super) fn add_path(&mut self, path: Path) -> PathId {
        self.procedure.paths.push(path);
        PathId(self.procedure.paths.len() as u32 - 1)
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> PathId {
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
        let place = Place::of(self.unit, value);
        if is_on_device(&place) { None } else { self.path_to(&place) }
    }

    /// The memory whose device copy `value` is the address of, within `host_data`.
    pub(super) fn device_path(&mut self, value: ValueId) -> Option<PathId> {
        let place = Place::of(self.unit, value);
        if is_on_device(&place) { self.path_to(&place) } else { None }
    }

    fn path_to(&mut self, place: &Place<'a>) -> Option<PathId> {
        if place.steps.iter().any(|step| is_opaque(step.kind)) {
            return None;
        }
        let overlaid = place.steps.iter().position(|step| overlay(step).is_some());
        let member = place.global().zip(place.steps.iter().position(|step| !step.is_cast()));
        let (mut path, steps) = match (overlaid, member.map(|(block, position)| (block, &place.steps[position..]))) {
            // The members of a common block are taken to be apart, which these are not.
            (Some(_), Some((block, _))) if !mangle::is_mangled(block.symbol()) => return None,
            (None, Some((block, [Step { value, kind: StepKind::Coordinate(op) }, steps @ ..]))) => {
                let home = Home::Global(format!("{}+{}", block.symbol(), self.coordinate(*op)?));
                (self.remembered(*value, |this| Some(this.variable(*value, home)))?, steps)
            }
            _ => (self.remembered(place.root, |this| this.root(place))?, &place.steps[overlaid.unwrap_or(0)..]),
        };
        for step in steps {
            path = self.remembered(step.value, |this| {
                let next = this.step(path, step)?;
                this.procedure.ancestors(next).nth(DEEPEST_DEFINITION as usize).is_none().then_some(next)
            })?;
        }
        Some(path)
    }

    /// The path of `value`, which `find` is asked for once. It is unknown to the subscripts and extents in itself.
    fn remembered(&mut self, value: ValueId, find: impl FnOnce(&mut Self) -> Option<PathId>) -> Option<PathId> {
        if let Some(&known) = self.paths.get(value) {
            return known;
        }
        self.paths.insert(value, None);
        let path = find(self);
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

    fn root(&mut self, place: &Place<'a>) -> Option<PathId> {
        let home = match (place.origin(), place.global()) {
            (None, _) => Home::Dummy(self.dummy_position(place.root)?),
            // Literals are never mapped by name.
            (_, Some(global)) if !mangle::is_generated(global.symbol()) => Home::Global(global.symbol().to_owned()),
            (Some(op), _) if op.is::<fir::Alloca>() || op.is::<hlfir::Associate>() => {
                let is_on_device = |outer: Op<'_>| outer.is::<acc::Loop>() || acc::Compute::of(outer).is_some();
                let declaration = self.declaration(place.root).map_or(op, |declare| *declare);
                if declaration.ancestors().any(is_on_device) { Home::Private } else { Home::Local }
            }
            (Some(op), _) => match op.cast::<acc::DataEntry>()? {
                entry if entry.kind() == acc::DataEntry::REDUCTION => {
                    return self.deeper(|this| this.path(entry.var()));
                }
                _ => Home::Private,
            },
        };
        Some(self.variable(place.root, home))
    }

    fn step(&mut self, base: PathId, step: &Step<'a>) -> Option<PathId> {
        if let Some(member) = overlay(step) {
            let size =
                fir::size_of(self.cx, &DataLayout::default(), fir::data_type(self.cx, member.ty(member.base())))?;
            let (first, name) = (member.storage_offset() as i64, source_name(member.uniq_name()).into());
            return Some(self.add_path(Path::Overlay { base, bytes: [first, first + size as i64 - 1], name }));
        }
        match step.kind {
            StepKind::Declare(declaration) if declaration.has(VariableFlags::HOST_ASSOC) => {
                Some(self.add_path(Path::Named { base, name: source_name(declaration.uniq_name()).into() }))
            }
            StepKind::Designate(designate) => self.designated(base, designate),
            StepKind::Follow(_) => Some(self.follow(base, self.unit.ty(step.value))),
            // A member of the tuple of addresses that an internal procedure gets.
            StepKind::Coordinate(op) => {
                let holder = op.cast::<fir::CoordinateOf>()?.base();
                let index = self.coordinate(op).filter(|_| self.rank(op.ty(holder)) == 0)?;
                Some(self.add_path(Path::Field { base, index, name: Box::default(), extents: Box::default() }))
            }
            _ => Some(base),
        }
    }

    /// The only index of a `fir.coordinate_of`, if it is a constant.
    fn coordinate(&self, op: Op<'a>) -> Option<u32> {
        let &[index] = op.cast::<fir::CoordinateOf>()?.indices() else { return None };
        self.constant(index)?.try_into().ok()
    }

    pub(super) fn dummy_position(&self, value: ValueId) -> Option<usize> {
        self.unit.region_arguments(self.function.body()).iter().position(|&argument| argument == value)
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
            value = unit.users(value).find(|op| op.is::<fir::Convert>() || op.is::<fir::UnboxChar>())?.result();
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
        let [_, extent] = fir::shape_dimension(self.unit, shape, dimension);
        let extent = self.expr(extent?);
        (!matches!(self.procedure.expr(extent), Expr::Unknown)).then_some(extent)
    }

    fn shape_lower_bound(&mut self, shape: Option<ValueId>, dimension: usize) -> ExprId {
        match shape.map(|shape| fir::shape_dimension(self.unit, shape, dimension)) {
            Some([Some(bound), _]) => self.expr(bound),
            _ => self.add_expr(Expr::Constant(1)),
        }
    }

    /// The lower bound that the subscripts of the array `value` count from.
    pub(super) fn lower_bound(&mut self, value: ValueId, dimension: usize) -> ExprId {
        let Some(op) = self.origin(value) else { return self.shape_lower_bound(None, dimension) };
        let bound = if op.is::<fir::Load>() {
            self.path(value).map(|path| self.add_expr(Expr::LowerBound(path, dimension)))
        } else if let Some(entry) = op.cast::<acc::DataEntry>() {
            self.deeper(|this| Some(this.lower_bound(entry.var(), dimension)))
        } else if let Some(address) = op.cast::<fir::BoxAddr>() {
            self.deeper(|this| Some(this.lower_bound(address.descriptor(), dimension)))
        } else {
            let has_lower_bounds = |&it: &ValueId| fir::shape_dimension(self.unit, it, 0)[0].is_some();
            let listed = || op.operands().iter().copied().find(has_lower_bounds);
            let shape = op.cast().map_or_else(listed, hlfir::Designate::shape);
            Some(self.shape_lower_bound(shape, dimension))
        };
        bound.unwrap_or_else(|| self.add_expr(Expr::Unknown))
    }

    fn designated(&mut self, mut path: PathId, designate: hlfir::Designate<'a>) -> Option<PathId> {
        if let Some(name) = designate.component() {
            let record = fir::scalar_type(self.cx, designate.ty(designate.memref()));
            let (_, ty) = fir::as_record(self.cx, record)?.component(name)?;
            let extents = fir::extents(self.cx, ty).filter(|_| !fir::is_box(self.cx, ty)).unwrap_or_default();
            let extents = extents.iter().take(MOST_DIMENSIONS).copied().collect::<Option<_>>()?;
            if let Some(index) = component_number(self.cx, self.symbols, record, name)? {
                path = self.add_path(Path::Field {
                    base: path,
                    index,
                    name: mangle::component_name(name).into(),
                    extents,
                });
            }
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
