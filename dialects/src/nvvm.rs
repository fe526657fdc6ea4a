//! The ops of the `nvvm` dialect that flang makes of CUDA Fortran's device intrinsics. The others pass through in generic
//! form.

use accolade_ir_core::schema::{
    AttrKind, Constraint, Custom, Dialect, Flag, INTEGER, Many, Maybe, One, Optional, Required, Str,
};
use accolade_ir_core::{
    Attr, Op, OpState, Reader, Registry, Result, Traits, ValueId, Writer, keyword_attr, keyword_enum, ops,
};

use crate::common::set_group_type;
use crate::llvm::Pointer;

pub(crate) fn register(registry: &mut Registry) {
    registry.add_dialect(Dialect::new("nvvm").ops(OPS).attrs(&[
        ("mem_scope", Scope::read),
        ("vote_sync_kind", VoteKind::read),
        ("match_sync_kind", MatchKind::read),
    ]));
}

keyword_enum! {
    /// The threads that see an access in order.
    pub enum Scope { Block "cta", Cluster "cluster", Device "gpu", System "sys" }
}
keyword_attr!(Scope: "#nvvm.mem_scope" "<" ">" "");

keyword_enum! {
    /// What a vote yields.
    pub enum VoteKind { Any "any", All "all", Ballot "ballot", Uniform "uni" }
}
keyword_attr!(VoteKind: "#nvvm<vote_sync_kind " "" "" ">");

keyword_enum! {
    /// Whether a match finds the threads with the same value, or asks if all have one.
    pub enum MatchKind { Any "any", All "all" }
}
keyword_attr!(MatchKind: "#nvvm<match_sync_kind " "" "" ">");

const POINTER: Constraint = Constraint::new("an `!llvm.ptr`", |cx, ty| cx.type_as::<Pointer>(ty).is_some());

/// The piece of syntax for the type of a pointer that can have only one address space: just that, as in `<3>`.
macro_rules! space_piece {
    ($view:ident::$group:ident) => {
        Custom::new(
            concat!(stringify!($group), "_space"),
            |r, state| read_space(r, state, stringify!($group)),
            |w, op| write_space(w, op, $view(op).$group()),
        )
    };
}

ops! {
    /// Reads a register that tells where the thread is in its launch, or how large that is.
    Register = [
        TID_X = "nvvm.read.ptx.sreg.tid.x",
        TID_Y = "nvvm.read.ptx.sreg.tid.y",
        TID_Z = "nvvm.read.ptx.sreg.tid.z",
        NTID_X = "nvvm.read.ptx.sreg.ntid.x",
        NTID_Y = "nvvm.read.ptx.sreg.ntid.y",
        NTID_Z = "nvvm.read.ptx.sreg.ntid.z",
        CTAID_X = "nvvm.read.ptx.sreg.ctaid.x",
        CTAID_Y = "nvvm.read.ptx.sreg.ctaid.y",
        CTAID_Z = "nvvm.read.ptx.sreg.ctaid.z",
        NCTAID_X = "nvvm.read.ptx.sreg.nctaid.x",
        NCTAID_Y = "nvvm.read.ptx.sreg.nctaid.y",
        NCTAID_Z = "nvvm.read.ptx.sreg.nctaid.z",
        CLUSTERID_X = "nvvm.read.ptx.sreg.clusterid.x",
        CLUSTERID_Y = "nvvm.read.ptx.sreg.clusterid.y",
        CLUSTERID_Z = "nvvm.read.ptx.sreg.clusterid.z",
        NCLUSTERID_X = "nvvm.read.ptx.sreg.nclusterid.x",
        NCLUSTERID_Y = "nvvm.read.ptx.sreg.nclusterid.y",
        NCLUSTERID_Z = "nvvm.read.ptx.sreg.nclusterid.z",
        CLUSTER_CTAID_X = "nvvm.read.ptx.sreg.cluster.ctaid.x",
        CLUSTER_CTAID_Y = "nvvm.read.ptx.sreg.cluster.ctaid.y",
        CLUSTER_CTAID_Z = "nvvm.read.ptx.sreg.cluster.ctaid.z",
        CLUSTER_NCTAID_X = "nvvm.read.ptx.sreg.cluster.nctaid.x",
        CLUSTER_NCTAID_Y = "nvvm.read.ptx.sreg.cluster.nctaid.y",
        CLUSTER_NCTAID_Z = "nvvm.read.ptx.sreg.cluster.nctaid.z",
        CLUSTER_CTARANK = "nvvm.read.ptx.sreg.cluster.ctarank",
        CLUSTER_NCTARANK = "nvvm.read.ptx.sreg.cluster.nctarank",
        LANEID = "nvvm.read.ptx.sreg.laneid",
        WARPID = "nvvm.read.ptx.sreg.warpid",
        WARPSIZE = "nvvm.read.ptx.sreg.warpsize",
    ] {
        results { value: One = INTEGER }
        attrs { range: Optional<Attr> }
        .traits(Traits::PURE)
        .format("%attrs : %type(value)")
    }
    /// Reads a counter of time.
    Clock = [
        CLOCK = "nvvm.read.ptx.sreg.clock",
        CLOCK64 = "nvvm.read.ptx.sreg.clock64",
        GLOBALTIMER = "nvvm.read.ptx.sreg.globaltimer",
    ] {
        results { value: One = INTEGER }
        .format("%attrs : %type(value)")
    }
    /// An instruction with no operands.
    Plain = [
        /// Waits for every thread of the block.
        BARRIER0 = "nvvm.barrier0",
        /// Closes a group of bulk copies.
        COMMIT_GROUP = "nvvm.cp.async.bulk.commit.group",
    ] {
        .format("%attrs")
    }
    /// Waits for threads of the block, and may combine a condition of each.
    Barrier = "nvvm.barrier" {
        operands { barrier: Maybe = INTEGER, threads: Maybe = INTEGER, condition: Maybe = INTEGER }
        results { combined: Maybe = INTEGER }
        attrs { reduction "reductionOp": Optional<Attr> }
        .format("{ id = $barrier}{ number_of_threads = $threads}{ %qualified(reductionOp) $condition}\
                 { -> %type(combined)}%attrs")
        .verify_parts(|op| {
            let agrees = Barrier(op).reduction().is_some() == Barrier(op).condition().is_some();
            op.ensure(agrees, "needs a reduction and a condition, or neither")
        })
    }
    /// Waits for threads of the warp.
    SyncWarp = "nvvm.bar.warp.sync" {
        operands { mask: One = INTEGER }
        .format(" $mask%attrs : %type(mask)")
    }
    /// Orders the thread's accesses for others.
    MemoryBarrier = "nvvm.memory.barrier" {
        attrs { scope: Required<Scope> }
        .format(" $scope%attrs")
    }
    /// Orders accesses that reach memory by different ways.
    FenceProxy = "nvvm.fence.proxy" {
        attrs { proxy "kind": Required<Attr>, space: Optional<Attr> }
        .format("%attrs")
    }
    /// Combines a condition over threads of the warp.
    Vote = "nvvm.vote.sync" {
        operands { mask: One = INTEGER, condition: One = INTEGER }
        results { outcome: One = INTEGER }
        attrs { vote "kind": Required<VoteKind> }
        .format("  $kind $mask, $condition%attrs -> %type(outcome)")
    }
    /// Compares a value over threads of the warp.
    Match = "nvvm.match.sync" {
        operands { mask: One = INTEGER, value: One = INTEGER }
        results { outcome: One }
        attrs { comparison "kind": Required<MatchKind> }
        .format("  $kind $mask, $value%attrs : %type(value) -> %type(outcome)")
    }
    /// Sets up a barrier in memory for a number of threads.
    BarrierInit = "nvvm.mbarrier.init" {
        operands { address: One = POINTER, count: One = INTEGER, predicate: Maybe }
        .format(" $address, $count{, predicate = $predicate}%attrs : %type(operands)")
    }
    /// Arrives at such a barrier.
    BarrierArrive = "nvvm.mbarrier.arrive" {
        operands { address: One = POINTER, count: Maybe = INTEGER }
        results { state: Maybe = INTEGER }
        attrs { scope: Required<Scope> = "#nvvm.mem_scope<cta>", relaxed: Required<bool> = "false" }
        .format(" $address{, $count}%attrs : %type(address){ -> %type(state)}")
    }
    /// Starts a bulk copy from global to shared memory.
    BulkLoad = "nvvm.cp.async.bulk.shared.cluster.global" {
        operands {
            destination: One = POINTER, source: One = POINTER, barrier: One = POINTER, size: One = INTEGER,
            multicast_mask: Maybe, cache_hint: Maybe,
        }
        .format(" $destination, $source, $barrier, $size{ multicast_mask = $multicast_mask}\
                 { l2_cache_hint = $cache_hint}%attrs : %type(destination), %source_space")
        .customs(&[space_piece!(BulkLoad::source)])
    }
    /// Starts a bulk copy from shared to global memory.
    BulkStore = "nvvm.cp.async.bulk.global.shared.cta" {
        operands {
            destination: One = POINTER, source: One = POINTER, size: One = INTEGER, cache_hint: Maybe, byte_mask: Maybe,
        }
        .format(" $destination, $source, $size{ l2_cache_hint = $cache_hint}{ byte_mask = $byte_mask}%attrs \
                 : %destination_space, %source_space")
        .customs(&[space_piece!(BulkStore::destination), space_piece!(BulkStore::source)])
    }
    /// Waits until at most a number of groups of bulk copies are pending.
    WaitGroup = "nvvm.cp.async.bulk.wait_group" {
        attrs { pending "group": Required<i32>, reads_only "read": Flag }
        .format(" $group%attrs")
    }
    /// Instructions as text.
    InlinePtx = "nvvm.inline_ptx" {
        operands { inputs: Many, updated: Many, predicate: Maybe }
        results { outputs: Many }
        attrs { code "ptxCode": Required<Str> }
        .format(" $ptxCode{ ro($inputs : %type(inputs))}{ rw($updated : %type(updated))}{, predicate = $predicate}\
                 %attrs{ -> %type(outputs)}")
    }
}

fn read_space(r: &mut Reader<'_>, state: &mut OpState, group: &str) -> Result<()> {
    let ty = match r.peek() {
        b'<' => r.cx().dialect_type(Pointer { address_space: r.enclosed("<", ">", Reader::integer)? }),
        _ => r.ty()?,
    };
    set_group_type(r, state, group, ty)
}

fn write_space(w: &mut Writer<'_>, op: Op<'_>, pointer: ValueId) {
    let space = op.cx().type_as::<Pointer>(op.ty(pointer)).map_or(0, |pointer| pointer.address_space);
    w.text("<").int(space).text(">");
}
