//! The keywords of clauses, and the two types of handle.

use accolade_ir_core::schema::{AttrKind, ReadAttr, ReadType};
use accolade_ir_core::{Attr, DialectType, Reader, Result, Type, Writer, keyword_attr, keyword_enum, keyword_flags};

/// Declares enumerations that are attributes, spelled `#omp<mnemonic case>` or `#omp<mnemonic(case)>`.
macro_rules! enum_attrs {
    ($($(#[$meta:meta])* $name:ident: $prefix:literal $open:literal $close:literal { $($cases:tt)* })*) => {$(
        keyword_enum! { $(#[$meta])* #[non_exhaustive] pub enum $name { $($cases)* } }
        keyword_attr!($name: $prefix $open $close ">");
    )*};
}

enum_attrs! {
    /// The threads that share an `omp.loop`.
    Binding: "#omp<bindkind " "" "" { Parallel "parallel", Teams "teams", Thread "thread" }
    /// The construct that is cancelled.
    Cancelled: "#omp<cancellationconstructtype " "" "" {
        Parallel "parallel", Loop "loop", Sections "sections", Taskgroup "taskgroup",
    }
    /// How a mapped variable reaches the device's code.
    Capture: "#omp<variable_capture_kind" "(" ")" { This "This", ByRef "ByRef", ByCopy "ByCopy", VlaType "VLAType" }
    /// Which end of a dependence between iterations an `omp.ordered` is.
    Doacross: "#omp<clause_depend" "(" ")" { Source "dependsource", Sink "dependsink" }
    /// How a task depends on a variable.
    Dependence: "#omp<clause_task_depend" "(" ")" {
        In "taskdependin", Out "taskdependout", InOut "taskdependinout", MutexInOutSet "taskdependmutexinoutset",
        InOutSet "taskdependinoutset",
    }
    /// Makes a grain size exact.
    GrainsizeModifier: "#omp<grainsizetype " "" "" { Strict "strict" }
    /// What an atomic op orders.
    MemoryOrder: "#omp<memoryorderkind " "" "" {
        SeqCst "seq_cst", AcqRel "acq_rel", Acquire "acquire", Release "release", Relaxed "relaxed",
    }
    /// Makes a number of tasks exact.
    NumTasksModifier: "#omp<numtaskstype " "" "" { Strict "strict" }
    /// Says that iterations may run in any order.
    Order: "#omp<orderkind " "" "" { Concurrent "concurrent" }
    /// Whether that order must be the same each time.
    OrderModifier: "#omp<order_mod " "" "" { Reproducible "reproducible", Unconstrained "unconstrained" }
    /// Where threads are placed.
    ProcBind: "#omp<procbindkind " "" "" { Primary "primary", Master "master", Close "close", Spread "spread" }
    /// The kind of a construct's reductions.
    ReductionModifier: "#omp<reduction_modifier" "(" ")" { Default "defaultmod", InScan "inscan", Task "task" }
    /// How iterations are dealt to threads.
    Schedule: "#omp<schedulekind " "" "" {
        Static "static", Dynamic "dynamic", Guided "guided", Auto "auto", Runtime "runtime", Distribute "distribute",
    }
    /// The order in which a thread gets its iterations.
    ScheduleModifier: "#omp<sched_mod " "" "" {
        None "none", Monotonic "monotonic", NonMonotonic "nonmonotonic", Simd "simd",
    }
}

keyword_enum! {
    /// Whether a private copy starts with the original's value.
    pub enum Sharing { Private "private", FirstPrivate "firstprivate" }
}
keyword_attr!(Sharing: "#omp<data_sharing_type{type = " "" "" "}>");

fn read_sharing(r: &mut Reader<'_>) -> Result<Attr> {
    r.enclosed("{", "}", |r| ["type", "="].iter().try_for_each(|token| r.expect(token)).and_then(|()| Sharing::read(r)))
}

keyword_flags! {
    /// What a program expects of a lock.
    pub struct Hint separated by ", " {
        NONE "none" = 0,
        UNCONTENDED "uncontended" = 1,
        CONTENDED "contended" = 2,
        NONSPECULATIVE "nonspeculative" = 4,
        SPECULATIVE "speculative" = 8,
    }
}

keyword_flags! {
    /// What a mapping does, as the generic form spells it.
    pub struct MapFlags separated by "|" {
        NONE "none" = 0, STORAGE "storage" = 1, TO "to" = 1 << 1, FROM "from" = 1 << 2, ALWAYS "always" = 1 << 3,
        DELETE "del" = 1 << 4, RETURN_PARAM "return_param" = 1 << 5, PRIVATE "priv" = 1 << 6,
        LITERAL "literal" = 1 << 7, IMPLICIT "implicit" = 1 << 8, CLOSE "close" = 1 << 9, PRESENT "present" = 1 << 10,
        HOLD "ompx_hold" = 1 << 11, ATTACH "attach" = 1 << 12, ATTACH_ALWAYS "attach_always" = 1 << 13,
        ATTACH_NONE "attach_none" = 1 << 14, ATTACH_AUTO "attach_auto" = 1 << 15, REF_PTR "ref_ptr" = 1 << 16,
        REF_PTEE "ref_ptee" = 1 << 17, REF_PTR_PTEE "ref_ptr_ptee" = 1 << 18, IS_DEVICE_PTR "is_device_ptr" = 1 << 19,
    }
}
keyword_attr!(MapFlags: "#omp<clause_map_flags " "" "" ">");

keyword_flags! {
    /// The same bits as [`MapFlags`], as the custom form spells and orders them.
    pub struct MapClauses separated by ", " {
        NONE "none" = 0, ALWAYS "always" = 1 << 3, IMPLICIT "implicit" = 1 << 8, HOLD "ompx_hold" = 1 << 11,
        CLOSE "close" = 1 << 9, PRESENT "present" = 1 << 10, TO_FROM "tofrom" = 3 << 1, FROM "from" = 1 << 2,
        TO "to" = 1 << 1, DELETE "delete" = 1 << 4, RETURN_PARAM "return_param" = 1 << 5, STORAGE "storage" = 1,
        PRIVATE "private" = 1 << 6, LITERAL "literal" = 1 << 7, ATTACH "attach" = 1 << 12,
        ATTACH_ALWAYS "attach_always" = 1 << 13, ATTACH_NONE "attach_none" = 1 << 14,
        ATTACH_AUTO "attach_auto" = 1 << 15, REF_PTR "ref_ptr" = 1 << 16, REF_PTEE "ref_ptee" = 1 << 17,
        REF_PTR_PTEE "ref_ptr_ptee" = 1 << 18, IS_DEVICE_PTR "is_device_ptr" = 1 << 19,
    }
}

pub(super) const ATTRS: &[(&str, ReadAttr)] = &[
    ("bindkind", Binding::read),
    ("cancellationconstructtype", Cancelled::read),
    ("clause_depend", Doacross::read),
    ("clause_map_flags", MapFlags::read),
    ("clause_task_depend", Dependence::read),
    ("data_sharing_type", read_sharing),
    ("grainsizetype", GrainsizeModifier::read),
    ("memoryorderkind", MemoryOrder::read),
    ("numtaskstype", NumTasksModifier::read),
    ("order_mod", OrderModifier::read),
    ("orderkind", Order::read),
    ("procbindkind", ProcBind::read),
    ("reduction_modifier", ReductionModifier::read),
    ("sched_mod", ScheduleModifier::read),
    ("schedulekind", Schedule::read),
    ("variable_capture_kind", Capture::read),
];

keyword_enum! {
    /// The type of a value that only names a loop, or the bounds of a mapping.
    pub(super) enum Handle { Loop "cli", Bounds "map_bounds_ty" }
}

impl DialectType for Handle {
    fn write(&self, _: Type, w: &mut Writer<'_>) {
        w.text("!omp.").text(self.keyword());
    }
}

pub(super) const TYPES: &[(&str, ReadType)] = &[
    ("cli", |r| Ok(r.cx().dialect_type(Handle::Loop))),
    ("map_bounds_ty", |r| Ok(r.cx().dialect_type(Handle::Bounds))),
];
