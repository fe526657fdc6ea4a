//! The `memref` dialect: buffers that know their shape.

mod acc_declare;
mod acc_types;
mod access;
mod storage;
mod views;

pub use access::{AtomicRmw, Copy, Load, RmwKind, Store};
use accolade_ir_core::schema::{Constraint, Dialect};
use accolade_ir_core::{Attr, Context, Op, Registry, Result, Type, TypeData, ValueId};
pub use storage::{Alloc, AllocaScope, Dealloc, GetGlobal, Global, Realloc};
pub use views::{Cast, CollapseShape, Dim, ExpandShape, ExtractPointer, Rank, Reshape, Slice, Transpose, View};

const MEMREF: Constraint = Constraint::new("a memref", |cx, ty| matches!(cx.type_data(ty), TypeData::MemRef { .. }));
const RANKED: Constraint = Constraint::new("a memref of known rank", |cx, ty| Buffer::of(cx, ty).shape.is_some());

pub(crate) fn register(registry: &mut Registry) {
    acc_declare::register(registry);
    acc_types::register(registry);
    registry.add_dialect(Dialect::new("memref").complete().ops(storage::OPS).ops(access::OPS).ops(views::OPS));
}

/// The parts of a memref type; any other type has none.
#[derive(Clone, Copy, Default)]
struct Buffer<'a> {
    shape: Option<&'a [Option<i64>]>,
    element: Option<Type>,
    layout: Option<Attr>,
    memory_space: Option<Attr>,
}

impl<'a> Buffer<'a> {
    fn of(cx: &'a Context, ty: Type) -> Self {
        match *cx.type_data(ty) {
            TypeData::MemRef { ref shape, element, layout, memory_space } => {
                Self { shape: shape.as_deref(), element: Some(element), layout, memory_space }
            }
            _ => Self::default(),
        }
    }

    fn at(op: Op<'a>, value: ValueId) -> Self {
        Self::of(op.cx(), op.ty(value))
    }

    fn extents(self) -> &'a [Option<i64>] {
        self.shape.unwrap_or_default()
    }

    fn rank(self) -> usize {
        self.extents().len()
    }

    fn dynamic_extents(self) -> usize {
        self.extents().iter().filter(|extent| extent.is_none()).count()
    }

    /// Checks that the op has an operand in `sizes` for each extent that is not known.
    fn verify_sizes(self, op: Op<'_>, sizes: usize) -> Result<()> {
        let wanted = self.dynamic_extents();
        op.ensure(sizes == wanted, format_args!("has {sizes} sizes for {wanted} dynamic extents"))
    }
}

/// The first operand and the result, which must have one element type and one memory space.
fn source_and_result(op: Op<'_>) -> Result<(Buffer<'_>, Buffer<'_>)> {
    let (source, result) = (Buffer::at(op, op.operands()[0]), Buffer::at(op, op.result()));
    op.ensure(source.element == result.element, "must keep the element type")?;
    op.ensure(source.memory_space == result.memory_space, "must keep the memory space")?;
    Ok((source, result))
}

fn verify_alignment(op: Op<'_>) -> Result<()> {
    let alignment = op.attr("alignment").and_then(|alignment| op.cx().as_int(alignment));
    op.ensure(alignment.is_none_or(|bytes| bytes > 0 && bytes.count_ones() == 1), "alignment must be a power of two")
}
