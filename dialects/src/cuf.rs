//! The `cuf` dialect: the memory, transfers and kernels of CUDA Fortran. Its attributes are kept as text.

use accolade_ir_core::schema::{
    Array, Custom, Dialect, Dictionary, Effect, Flag, INDEX, INTEGER, Label, Many, Maybe, One, Optional, Required,
    SymbolRef,
};
use accolade_ir_core::{Attr, Op, OpState, Reader, RegionStyle, Registry, Result, Traits, Type, ValueId, Writer, ops};

use crate::common::{add_result, verify_arguments};
use crate::{fir, gpu};

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("cuf").ops(OPS));
}

/// The piece of syntax for a kernel's grid or block: `*`, `%x` or `(%x, %y)`.
macro_rules! sizes_piece {
    ($group:ident) => {
        Custom::new(
            concat!(stringify!($group), "_sizes"),
            |r, state| read_sizes(r, state, stringify!($group)),
            |w, op| write_sizes(w, Kernel(op).$group()),
        )
    };
}

ops! {
    /// Memory for a local variable that has a CUDA data attribute.
    Alloc = "cuf.alloc" {
        operands { type_params: Many, extents: Many }
        results { address: One }
        attrs {
            in_type: Required<Type>, uniq_name: Optional<Label>, bindc_name: Optional<Label>, data_attr: Required<Attr>,
        }
        .effects(&[(Effect::Allocate, "address")])
        .format(" $in_type{($type_params : %type(type_params))}{, $extents : %type(extents)}%attrs -> %type(address)")
    }
    /// Frees what `cuf.alloc` made.
    Free = "cuf.free" {
        operands { address: One }
        attrs { data_attr: Required<Attr> }
        .effects(&[(Effect::Free, "address")])
        .format(" $address : %type(address)%attrs")
    }
    /// A variable that the threads of a block share.
    SharedMemory = "cuf.shared_memory" {
        operands { type_params: Many, extents: Many, offset: Maybe }
        results { address: One }
        attrs {
            in_type: Required<Type>, uniq_name: Optional<Label>, bindc_name: Optional<Label>, alignment: Optional<i64>,
            is_static "isStatic": Flag,
        }
        .format("{[$offset : %type(offset)]} $in_type{($type_params : %type(type_params))}\
                 {, $extents : %type(extents)}{ align $alignment}%attrs -> %type(address)")
    }
    /// An `allocate` statement, which yields its status.
    Allocate = "cuf.allocate" {
        operands { descriptor: One, errmsg: Maybe, stream: Maybe, pinned: Maybe, source: Maybe }
        results { status: One }
        attrs {
            data_attr: Optional<Attr>, has_stat "hasStat": Flag, has_double_descriptor "hasDoubleDescriptor": Flag,
            pointer: Flag, device_source: Flag,
        }
        .format(" $descriptor : %type(descriptor){ source($source : %type(source))}{ errmsg($errmsg : %type(errmsg))}\
                 { stream($stream : %type(stream))}{ pinned($pinned : %type(pinned))}%attrs -> %type(status)")
    }
    /// A `deallocate` statement, which yields its status.
    Deallocate = "cuf.deallocate" {
        operands { descriptor: One, errmsg: Maybe }
        results { status: One }
        attrs {
            data_attr: Required<Attr>, has_stat "hasStat": Flag, has_double_descriptor "hasDoubleDescriptor": Flag,
            pointer: Flag,
        }
        .format(" $descriptor : %type(descriptor){ errmsg($errmsg : %type(errmsg))}%attrs -> %type(status)")
    }
    /// Copies the host's descriptor of a global to the device.
    SyncDescriptor = "cuf.sync_descriptor" {
        attrs { global "globalName": Required<SymbolRef> }
        .format(" $globalName%attrs")
    }
    /// The address that a global has on the device.
    DeviceAddress = "cuf.device_address" {
        results { address: One }
        attrs { global "hostSymbol": Required<SymbolRef> }
        .format(" $hostSymbol%attrs -> %reference")
        .customs(&[Custom::new("reference", read_reference, write_reference)])
    }
    /// An assignment that involves device memory.
    DataTransfer = "cuf.data_transfer" {
        operands { source: One, destination: One, shape: Maybe }
        attrs { transfer_kind: Required<Attr> }
        .format(" $source to $destination{, $shape : %type(shape)}%attrs : %type(source), %type(destination)")
    }
    /// A call with chevrons.
    KernelLaunch = "cuf.kernel_launch" {
        operands {
            grid_x: One = INTEGER, grid_y: One = INTEGER, grid_z: One = INTEGER, block_x: One = INTEGER,
            block_y: One = INTEGER, block_z: One = INTEGER, shared_bytes: Maybe = INTEGER, stream: Maybe,
            arguments: Many,
        }
        attrs {
            callee: Required<SymbolRef>, arg_attrs: Optional<Array<Dictionary>>, res_attrs: Optional<Array<Dictionary>>,
        }
        .format(" $callee<<<$grid_x, $grid_y, $grid_z, $block_x, $block_y, $block_z\
                 {, $shared_bytes{, $stream : %type(stream)}}>>>($arguments){ : (%type(arguments))}%attrs")
        .verify_parts(|op| {
            let launch = KernelLaunch(op);
            op.ensure(launch.stream().is_none() || launch.shared_bytes().is_some(), "with a stream needs its bytes")
        })
    }
    /// The loops under `!$cuf kernel do`.
    Kernel = "cuf.kernel" {
        operands {
            grid: Many = INTEGER, thread_block: Many = INTEGER, stream: Maybe, lower_bounds: Many = INDEX,
            upper_bounds: Many = INDEX, steps: Many = INDEX, reduced: Many,
        }
        attrs { depth "n": Optional<i64>, reductions "reduceAttrs": Optional<Array> }
        regions { body: One }
        .traits(Traits::LOOP)
        .format("<<<%grid_sizes, %thread_block_sizes{, stream = $stream : %type(stream)}>>>\
                 { reduce($reduced : %type(reduced) : $reduceAttrs)} %control%attrs")
        .customs(&[sizes_piece!(grid), sizes_piece!(thread_block), Custom::new("control", read_control, write_control)])
        .verify(|op, _| verify_kernel(Kernel(op)))
    }
    /// Registers a `gpu.module` with the runtime.
    RegisterModule = "cuf.register_module" {
        results { handle: One }
        attrs { module "name": Required<SymbolRef> }
        .format(" $name%attrs -> %type(handle)")
    }
    /// Registers a kernel of such a module.
    RegisterKernel = "cuf.register_kernel" {
        operands { handle: One }
        attrs { kernel "name": Required<SymbolRef> }
        .format(" $name($handle : %type(handle))%attrs")
    }
    /// A stream as a token of the `gpu` dialect.
    StreamCast = "cuf.stream_cast" {
        operands { stream: One }
        results { token: One = gpu::TOKEN }
        .format(" $stream%attrs : %type(stream)")
        .infer(|r, state| add_result(state, gpu::token_type(r.cx())))
    }
}

fn verify_kernel(kernel: Kernel<'_>) -> Result<()> {
    let depth = kernel.lower_bounds().len();
    let has_control = kernel.upper_bounds().len() == depth && kernel.steps().len() == depth;
    kernel.ensure(has_control, "needs as many upper bounds and steps as lower bounds")?;
    let operators = kernel.reductions().map_or(0, |operators| operators.len());
    kernel.ensure(operators == kernel.reduced().len(), "needs an operator for each variable that it reduces")?;
    verify_arguments(*kernel, kernel.body(), std::iter::repeat_n(Type::INDEX, depth))
}

/// Reads a `!fir.ref<T>`, which may be spelled as just `<T>`.
fn read_reference(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    add_result(state, if r.at("<") { fir::ref_type(r.cx(), r.enclosed("<", ">", Reader::ty)?) } else { r.ty()? })
}

fn write_reference<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let (cx, ty) = (op.cx(), op.ty(op.result()));
    match fir::pointee(cx, ty).filter(|&pointee| fir::ref_type(cx, pointee) == ty) {
        Some(pointee) => w.text("<").ty(pointee).text(">"),
        None => w.ty(ty),
    };
}

fn read_sizes(r: &mut Reader<'_>, state: &mut OpState, group: &str) -> Result<()> {
    if r.at("(") {
        state.add_operands(group, r.enclosed("(", ")", Reader::operands)?);
    } else if !r.eat("*") {
        state.add_operands(group, [r.operand()?]);
    }
    Ok(())
}

fn write_sizes(w: &mut Writer<'_>, sizes: &[ValueId]) {
    match *sizes {
        [] => w.text("*"),
        [only] => w.value(only),
        _ => w.text("(").values(sizes).text(")"),
    };
}

/// Reads `(%i : index) = (%first : index) to (%last : index) step (%step : index) {...}`.
fn read_control(r: &mut Reader<'_>, state: &mut OpState) -> Result<()> {
    let mut variables = Vec::new();
    if r.at("(") {
        variables = r.list("(", ")", Reader::argument)?;
        for (keyword, group) in [("=", "lower_bounds"), ("to", "upper_bounds"), ("step", "steps")] {
            r.expect(keyword)?;
            state.add_operands(group, r.enclosed("(", ")", Reader::typed_operands)?);
        }
    }
    r.region(&variables).map(|body| state.add_region("body", body))
}

fn write_control<'a>(w: &mut Writer<'a>, op: Op<'a>) {
    let kernel = Kernel(op);
    if let variables @ [_, ..] = op.unit().region_arguments(kernel.body()) {
        w.text("(").list(variables, |w, &variable| w.value(variable).text(" : ").ty(op.ty(variable)));
        w.text(") = (").typed_values(kernel.lower_bounds()).text(") to (").typed_values(kernel.upper_bounds());
        w.text(")  step (").typed_values(kernel.steps()).text(") ");
    }
    w.region(kernel.body(), RegionStyle::BODY);
}
