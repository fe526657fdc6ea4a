//! The attributes that are one keyword, or a set of them.

use accolade_ir_core::schema::{AttrKind, ReadAttr};
use accolade_ir_core::{keyword_attr, keyword_enum, keyword_flags};

keyword_enum! {
    /// The clause in the source that a data op comes from. `copy(x)` becomes a `copyin` and a `copyout` op, and both
    /// say [`DataClause::Copy`].
    #[non_exhaustive]
    pub enum DataClause {
        Copyin "acc_copyin" = 1,
        CopyinReadonly "acc_copyin_readonly",
        Copy "acc_copy",
        Copyout "acc_copyout",
        CopyoutZero "acc_copyout_zero",
        Present "acc_present",
        Create "acc_create",
        CreateZero "acc_create_zero",
        Delete "acc_delete",
        Attach "acc_attach",
        Detach "acc_detach",
        NoCreate "acc_no_create",
        Private "acc_private",
        Firstprivate "acc_firstprivate",
        Deviceptr "acc_deviceptr",
        Getdeviceptr "acc_getdeviceptr",
        UpdateHost "acc_update_host",
        UpdateSelf "acc_update_self",
        UpdateDevice "acc_update_device",
        UseDevice "acc_use_device",
        Reduction "acc_reduction",
        DeviceResident "acc_declare_device_resident",
        Link "acc_declare_link",
        Cache "acc_cache",
        CacheReadonly "acc_cache_readonly",
    }
}
keyword_attr!(DataClause: "#acc<data_clause " "" "" ">");

keyword_flags! {
    /// The modifiers of a data clause, as in `create(zero: x)`.
    pub struct Modifiers separated by "," {
        NONE "none" = 0,
        ALWAYS "always" = 4 | 8,
        ZERO "zero" = 1,
        READONLY "readonly" = 2,
        ALWAYS_IN "alwaysin" = 4,
        ALWAYS_OUT "alwaysout" = 8,
        CAPTURE "capture" = 16,
    }
}

keyword_enum! {
    /// The devices that a clause applies to. [`DeviceType::None`] marks a clause that no `device_type` precedes.
    #[non_exhaustive]
    pub enum DeviceType {
        None "none", Star "star", Default "default", Host "host", Multicore "multicore",
        Nvidia "nvidia", Radeon "radeon",
    }
}
keyword_attr!(DeviceType: "#acc.device_type" "<" ">" "");

keyword_enum! {
    /// How a reduction combines two values.
    #[non_exhaustive]
    pub enum ReductionOperator {
        None "none", Add "add", Mul "mul", Max "max", Min "min", Iand "iand", Ior "ior", Xor "xor",
        Eqv "eqv", Neqv "neqv", Land "land", Lor "lor",
    }
}
keyword_attr!(ReductionOperator: "#acc.reduction_operator" "<" ">" "");

keyword_enum! {
    /// The meaning of one argument of a `gang` clause.
    pub enum GangArg { Num "Num", Dim "Dim", Static "Static" }
}
keyword_attr!(GangArg: "#acc.gang_arg_type" "<" ">" "");

keyword_enum! {
    /// The combined directive that a loop comes from.
    pub enum Combined { KernelsLoop "kernels_loop" = 1, ParallelLoop "parallel_loop", SerialLoop "serial_loop" }
}
keyword_attr!(Combined: "#acc.combined_constructs" "<" ">" "");

keyword_enum! {
    /// The argument of a `default` clause.
    #[non_exhaustive]
    pub enum DefaultClause { Present "present", None "none" }
}
keyword_attr!(DefaultClause: "#acc<defaultvalue " "" "" ">");

keyword_enum! {
    /// A level of parallelism.
    #[non_exhaustive]
    pub enum ParLevel {
        Seq "seq", GangDim1 "gang_dim1", GangDim2 "gang_dim2", GangDim3 "gang_dim3", Worker "worker", Vector "vector",
    }
}
keyword_attr!(ParLevel: "#acc.par_level" "<" ">" "");

keyword_enum! {
    /// Which clause a recipe serves.
    pub(crate) enum RecipeKind { Private "private_recipe", Firstprivate "firstprivate_recipe", Reduction "reduction_recipe" }
}
keyword_attr!(RecipeKind: "#acc.recipe_kind" "<" ">" "");

keyword_enum! {
    /// A directive or construct of the language. No op here has one, but it is read and written.
    enum Construct {
        Parallel "acc_construct_parallel",
        Kernels "acc_construct_kernels",
        Loop "acc_construct_loop",
        Data "acc_construct_data",
        EnterData "acc_construct_enter_data",
        ExitData "acc_construct_exit_data",
        HostData "acc_construct_host_data",
        Atomic "acc_construct_atomic",
        Declare "acc_construct_declare",
        Init "acc_construct_init",
        Shutdown "acc_construct_shutdown",
        Set "acc_construct_set",
        Update "acc_construct_update",
        Routine "acc_construct_routine",
        Wait "acc_construct_wait",
        RuntimeApi "acc_construct_runtime_api",
        Serial "acc_construct_serial",
    }
}
keyword_attr!(Construct: "#acc<construct " "" "" ">");
keyword_attr!(Modifiers: "#acc<data_clause_modifier " "" "" ">");

pub(super) const READERS: &[(&str, ReadAttr)] = &[
    ("data_clause", DataClause::read),
    ("data_clause_modifier", super::attrs::read_modifiers),
    ("device_type", DeviceType::read),
    ("reduction_operator", ReductionOperator::read),
    ("gang_arg_type", GangArg::read),
    ("combined_constructs", Combined::read),
    ("defaultvalue", DefaultClause::read),
    ("par_level", ParLevel::read),
    ("recipe_kind", RecipeKind::read),
    ("construct", Construct::read),
];
