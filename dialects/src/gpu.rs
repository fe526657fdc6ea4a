//! The part of the `gpu` dialect that flang makes of CUDA Fortran. The rest passes through in generic form.

use accolade_ir_core::schema::{
    Array, AttrKind, Constraint, Custom, DenseArray, Dialect, Dictionary, INDEX, INTEGER, INTEGER_OR_INDEX, Many,
    Maybe, One, Optional, Required, SymbolName, SymbolRef,
};
use accolade_ir_core::{
    Attr, Context, Op, OpState, Reader, Registry, Result, Symbols, Traits, Type, TypeData, ValueId, Writer,
    keyword_attr, keyword_enum, ops,
};

use crate::common::function_like::{self, Signature};
use crate::common::{BLOCK_BODY, Position, YIELDS, add_result, types_of, verify_types};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("gpu").ops(OPS).attrs(&[("dim", Dimension::read)]));
}

/// `!gpu.async.token`.
pub(crate) fn token_type(cx: &Context) -> Type {
    cx.intern_type(TypeData::Opaque { dialect: "gpu".into(), body: b"async.token"[..].into() })
}

pub(crate) const TOKEN: Constraint = Constraint::new("`!gpu.async.token`", |cx, ty| ty == token_type(cx));

keyword_enum! {
    /// A dimension of a grid or of a block.
    pub enum Dimension { X "x", Y "y", Z "z" }
}
keyword_attr!(Dimension: "#gpu<dim " "" "" ">");

/// Marks a function that the host can launch.
const KERNEL: &str = "gpu.kernel";
/// How many of the arguments that follow a function's inputs are memory of its block. The rest are private.
const WORKGROUP_COUNT: &str = "workgroup_attributions";

ops! {
    /// The functions and globals of a device.
    Module = "gpu.module" {
        attrs {
            sym_name: Required<SymbolName>, targets: Optional<Array>, handler "offloadingHandler": Optional<Attr>,
        }
        regions { body: One }
        .traits(Traits::ISOLATED.union(Traits::SYMBOL).union(Traits::SYMBOL_TABLE))
        .traits(Traits::NO_TERMINATOR.union(Traits::GRAPH_REGIONS).union(Traits::SINGLE_BLOCK))
        .format(" $sym_name{ <$offloadingHandler>}{ $targets}%attributes %body")
        .customs(&[BLOCK_BODY])
    }
    /// A function of such a module. Its body may take shared and private memory after its inputs.
    Func = "gpu.func" {
        attrs {
            function_type: Required<Type>, arg_attrs: Optional<Array<Dictionary>>,
            res_attrs: Optional<Array<Dictionary>>, workgroup_attrib_attrs: Optional<Array<Dictionary>>,
            private_attrib_attrs: Optional<Array<Dictionary>>, known_block_size: Optional<DenseArray<32>>,
            known_grid_size: Optional<DenseArray<32>>, known_cluster_size: Optional<DenseArray<32>>,
        }
        regions { body: One }
        .traits(function_like::TRAITS)
        .parents(&["gpu.module"])
        .format("%function")
        .customs(&[Custom::new("function", read_function, write_function)])
        .verify(verify_function)
    }
    /// Leaves a `gpu.func`.
    Return = "gpu.return" {
        operands { values: Many }
        .traits(YIELDS)
        .parents(&["gpu.func"])
        .format("%attrs{ $values : %type(values)}")
    }
    /// Starts a kernel. With a token, it does not wait for it.
    LaunchFunc = "gpu.launch_func" {
        operands {
            dependencies: Many = TOKEN, grid_x: One = INTEGER_OR_INDEX, grid_y: One, grid_z: One, block_x: One,
            block_y: One, block_z: One, cluster_x: Maybe, cluster_y: Maybe, cluster_z: Maybe,
            shared_bytes: Maybe = INTEGER, arguments: Many, stream: Maybe,
        }
        results { token: Maybe = TOKEN }
        attrs { kernel: Required<SymbolRef> }
        .format(" %async{<$stream : %type(stream)>} $kernel{ clusters in ($cluster_x, $cluster_y, $cluster_z)} \
                 blocks in ($grid_x, $grid_y, $grid_z) threads in ($block_x, $block_y, $block_z) %size_type\
                 { dynamic_shared_memory_size $shared_bytes} %arguments%attrs")
        .customs(&[
            Custom::new("async", read_async, write_async),
            Custom::new("size_type", |r, _| if r.eat(":") { r.ty().map(drop) } else { Ok(()) }, write_size_type),
            Custom::new("arguments", read_arguments, write_arguments),
        ])
        .verify_parts(|op| {
            let launch = LaunchFunc(op);
            let given = [launch.cluster_x(), launch.cluster_y(), launch.cluster_z()].into_iter().flatten().count();
            op.ensure(given % 3 == 0, "needs all three sizes of a cluster, or none")
        })
    }
    /// Where the thread is in its launch, or how large that is, in one dimension.
    Index = [
        THREAD_ID = "gpu.thread_id", BLOCK_ID = "gpu.block_id", BLOCK_DIM = "gpu.block_dim", GRID_DIM = "gpu.grid_dim",
        GLOBAL_ID = "gpu.global_id",
    ] {
        results { index: One = INDEX }
        attrs { dimension: Required<Dimension>, upper_bound: Optional<Position> }
        .traits(Traits::PURE)
        .format("  $dimension{ upper_bound $upper_bound}%attrs")
        .infer(|_, state| add_result(state, Type::INDEX))
        .name_results(|op, name| {
            let stem = op.name().trim_start_matches("gpu.");
            name(op.result(), &format!("{stem}_{}", Index(op).dimension().keyword()));
        })
    }
    /// Waits for every thread of the block.
    Barrier = "gpu.barrier" {
        .format("%attrs")
    }
}

impl<'a> Func<'a> {
    fn signature(self) -> (&'a [Type], &'a [Type]) {
        self.cx().as_function_type(self.function_type()).unwrap_or_default()
    }

    /// The arguments that are memory of the block, and those that are private; `None` if there are too few.
    fn memories(self) -> Option<(&'a [ValueId], &'a [ValueId])> {
        let shared = self.attr(WORKGROUP_COUNT).map_or(Some(0), |count| self.cx().as_int(count))?;
        let memories = self.unit().region_arguments(self.body()).get(self.signature().0.len()..)?;
        memories.split_at_checked(shared.try_into().ok()?)
    }
}

fn read_function(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let cx = r.cx();
    state.set_attr("sym_name", cx.string_attr(&r.symbol()?));
    let mut signature = Signature::read(r, state, false)?;
    state.set_attr("function_type", cx.type_attr(cx.function_type(&signature.inputs, &signature.results)));
    let mut read_memories = |keyword| {
        let memories = if r.eat(keyword) { r.list("(", ")", Reader::argument)? } else { Vec::new() };
        signature.add_arguments(&memories);
        Result::Ok(memories.len())
    };
    state.set_attr(WORKGROUP_COUNT, cx.int_attr(read_memories("workgroup")? as i64, Type::I64));
    read_memories("private")?;
    if r.eat("kernel") {
        state.set_attr(KERNEL, Attr::UNIT);
    }
    r.keyword_attr_dict(state)?;
    signature.read_body(r, state)
}

fn write_function<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let function = Func(op);
    let ((inputs, results), (shared, private)) = (function.signature(), function.memories().unwrap_or_default());
    w.text(" ").symbol(op.symbol_name().unwrap_or_default());
    function_like::write_inputs(w, op, inputs.iter().copied(), false);
    function_like::write_results(w, op, results);
    for (keyword, memories) in [(" workgroup(", shared), (" private(", private)] {
        if !memories.is_empty() {
            w.text(keyword).list(memories, |w, &memory| w.value(memory).text(" : ").ty(op.ty(memory))).text(")");
        }
    }
    w.text(if op.attr(KERNEL).is_some() { " kernel" } else { "" });
    w.attr_dict(op, " attributes ", &["sym_name", "function_type", "arg_attrs", "res_attrs", KERNEL, WORKGROUP_COUNT]);
    function_like::write_body(w, op);
}

fn verify_function(op: Op<'_>, _: &Symbols<'_>) -> Result<()> {
    let function = Func(op);
    op.ensure(op.symbol_name().is_some(), "needs a name")?;
    op.ensure(op.cx().as_function_type(function.function_type()).is_some(), "needs a function type")?;
    op.ensure(function_like::is_defined(op) && function.memories().is_some(), "needs a body with all its arguments")?;
    let (inputs, arguments) = (function.signature().0, op.unit().region_arguments(function.body()));
    verify_types(op, &arguments[..inputs.len()], inputs.iter().copied(), "argument", "its signature")
}

fn read_async(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if r.eat("async") {
        state.add_results([token_type(r.cx())]);
    }
    if r.at("[") {
        state.add_operands("dependencies", r.enclosed("[", "]", Reader::operands)?);
    }
    Ok(())
}

fn write_async<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let launch = LaunchFunc(op);
    w.text(if launch.token().is_some() { "async" } else { "" });
    if !launch.dependencies().is_empty() {
        w.text(if launch.token().is_some() { " [" } else { "[" }).values(launch.dependencies()).text("]");
    }
}

fn write_size_type<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let ty = op.ty(LaunchFunc(op).grid_x());
    if ty != Type::INDEX {
        w.text(": ").ty(ty);
    }
}

fn read_arguments(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    if r.eat("args") {
        state.add_operands("arguments", r.list("(", ")", Reader::typed_operand)?);
    }
    Ok(())
}

fn write_arguments<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let arguments = LaunchFunc(op).arguments();
    if !arguments.is_empty() {
        let typed = arguments.iter().zip(types_of(op, arguments));
        w.text("args(").list(typed, |w, (&argument, ty)| w.value(argument).text(" : ").ty(ty)).text(")");
    }
}
