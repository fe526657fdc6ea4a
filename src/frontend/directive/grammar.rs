//! The words of OpenACC 3.3 for Fortran, and which clauses each directive takes.

use accolade_dialects::acc::{DataClause, DeviceType, Modifiers, ReductionOperator};

/// A directive's name, less any `end` before it and any `loop` after it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(in crate::frontend) enum Name {
    Parallel,
    Serial,
    Kernels,
    Data,
    HostData,
    Loop,
    EnterData,
    ExitData,
    Update,
    Wait,
    Init,
    Shutdown,
    Set,
    Atomic,
    Cache,
    Declare,
    Routine,
}

pub(super) const DIRECTIVES: [(&str, Name); 17] = [
    ("parallel", Name::Parallel),
    ("serial", Name::Serial),
    ("kernels", Name::Kernels),
    ("data", Name::Data),
    ("host_data", Name::HostData),
    ("loop", Name::Loop),
    ("enter data", Name::EnterData),
    ("exit data", Name::ExitData),
    ("update", Name::Update),
    ("wait", Name::Wait),
    ("init", Name::Init),
    ("shutdown", Name::Shutdown),
    ("set", Name::Set),
    ("atomic", Name::Atomic),
    ("cache", Name::Cache),
    ("declare", Name::Declare),
    ("routine", Name::Routine),
];

/// Directives and clauses of NVIDIA's compilers that change no result: checks, and hints for their code generator.
pub(super) const VENDORS: [&str; 5] = ["compare", "shortloop", "unroll", "nocache", "nounroll"];

const MAPPINGS: [&str; 9] =
    ["copy", "copyin", "copyout", "create", "no_create", "present", "deviceptr", "attach", "default"];
const QUEUES: [&str; 3] = ["if", "async", "wait"];
const SIZES: [&str; 3] = ["num_gangs", "num_workers", "vector_length"];
const COPIES: [&str; 3] = ["private", "firstprivate", "reduction"];
const LEVELS: [&str; 4] = ["gang", "worker", "vector", "seq"];

/// The clauses that may follow a `device_type` clause.
pub(super) fn may_differ_by_device(clause: &str) -> bool {
    let others = ["async", "wait", "collapse", "independent", "auto", "tile", "bind", "device_type"];
    SIZES.iter().chain(&LEVELS).chain(&others).any(|&it| it == clause)
}

impl Name {
    pub(in crate::frontend) fn keyword(self) -> &'static str {
        DIRECTIVES.iter().find(|(_, name)| *name == self).expect("all are listed").0
    }

    pub(in crate::frontend) fn is_compute(self) -> bool {
        matches!(self, Self::Parallel | Self::Serial | Self::Kernels)
    }

    pub(super) fn has_end(self) -> bool {
        self.is_compute() || matches!(self, Self::Data | Self::HostData | Self::Loop | Self::Atomic)
    }

    pub(super) fn clauses(self) -> Vec<&'static str> {
        let groups: &[&[&str]] = match self {
            Self::Parallel => &[&MAPPINGS, &QUEUES, &SIZES, &COPIES, &["self", "device_type"]],
            Self::Serial => &[&MAPPINGS, &QUEUES, &COPIES, &["self", "device_type"]],
            Self::Kernels => &[&MAPPINGS, &QUEUES, &SIZES, &["self", "device_type"]],
            Self::Data => &[&MAPPINGS, &QUEUES, &["device_type"]],
            Self::HostData => &[&["use_device", "if", "if_present"]],
            Self::Loop => {
                &[&LEVELS, &["collapse", "independent", "auto", "tile", "private", "reduction", "device_type"]]
            }
            Self::EnterData => &[&QUEUES, &["copyin", "create", "attach"]],
            Self::ExitData => &[&QUEUES, &["copyout", "delete", "detach", "finalize"]],
            Self::Update => &[&QUEUES, &["self", "host", "device", "if_present", "device_type"]],
            Self::Wait => &[&["async", "if"]],
            Self::Init | Self::Shutdown => &[&["device_type", "device_num", "if"]],
            Self::Set => &[&["default_async", "device_num", "device_type", "if"]],
            Self::Atomic => &[&["read", "write", "update", "capture", "if"]],
            Self::Cache => &[],
            Self::Declare => {
                &[&["copy", "copyin", "copyout", "create", "present", "deviceptr", "device_resident", "link"]]
            }
            Self::Routine => &[&LEVELS, &["bind", "nohost", "device_type"]],
        };
        groups.concat()
    }
}

/// Older and shorter spellings of clauses.
pub(super) const ALIASES: [(&str, &str); 9] = [
    ("pcopy", "copy"),
    ("pcopyin", "copyin"),
    ("pcopyout", "copyout"),
    ("pcreate", "create"),
    ("present_or_copy", "copy"),
    ("present_or_copyin", "copyin"),
    ("present_or_copyout", "copyout"),
    ("present_or_create", "create"),
    ("dtype", "device_type"),
];

pub(super) const DATA_CLAUSES: [(&str, DataClause); 16] = [
    ("copy", DataClause::Copy),
    ("copyin", DataClause::Copyin),
    ("copyout", DataClause::Copyout),
    ("create", DataClause::Create),
    ("no_create", DataClause::NoCreate),
    ("present", DataClause::Present),
    ("deviceptr", DataClause::Deviceptr),
    ("attach", DataClause::Attach),
    ("detach", DataClause::Detach),
    ("delete", DataClause::Delete),
    ("use_device", DataClause::UseDevice),
    ("device_resident", DataClause::DeviceResident),
    ("link", DataClause::Link),
    ("self", DataClause::UpdateSelf),
    ("host", DataClause::UpdateHost),
    ("device", DataClause::UpdateDevice),
];

/// A data clause with one more modifier, if it takes that. The `always` ones are OpenACC 3.4's.
pub(super) fn modified(clause: DataClause, modifier: &str) -> Option<(DataClause, Modifiers)> {
    use DataClause::{Copy, Copyin, CopyinReadonly, Copyout, CopyoutZero, Create, CreateZero};
    Some(match (clause, modifier) {
        (Copyin, "readonly") => (CopyinReadonly, Modifiers::NONE),
        (Copyout, "zero") => (CopyoutZero, Modifiers::NONE),
        (Create, "zero") => (CreateZero, Modifiers::NONE),
        (Copy, "always") => (clause, Modifiers::ALWAYS),
        (Copy, "alwaysin") | (Copyin | CopyinReadonly, "always" | "alwaysin") => (clause, Modifiers::ALWAYS_IN),
        (Copy, "alwaysout") | (Copyout | CopyoutZero, "always" | "alwaysout") => (clause, Modifiers::ALWAYS_OUT),
        _ => return None,
    })
}

pub(super) const OPERATORS: [(&str, ReductionOperator); 11] = [
    ("+", ReductionOperator::Add),
    ("*", ReductionOperator::Mul),
    ("max", ReductionOperator::Max),
    ("min", ReductionOperator::Min),
    ("iand", ReductionOperator::Iand),
    ("ior", ReductionOperator::Ior),
    ("ieor", ReductionOperator::Xor),
    (".and.", ReductionOperator::Land),
    (".or.", ReductionOperator::Lor),
    (".eqv.", ReductionOperator::Eqv),
    (".neqv.", ReductionOperator::Neqv),
];

pub(super) const DEVICE_TYPES: [(&str, DeviceType); 6] = [
    ("*", DeviceType::Star),
    ("default", DeviceType::Default),
    ("host", DeviceType::Host),
    ("multicore", DeviceType::Multicore),
    ("nvidia", DeviceType::Nvidia),
    ("radeon", DeviceType::Radeon),
];

/// What `table` has for `word`.
pub(super) fn look_up<T: Copy>(table: &[(&str, T)], word: &str) -> Option<T> {
    table.iter().find(|(key, _)| *key == word).map(|&(_, value)| value)
}

/// Advice for a wrong `word`: the choice that it is likely to be a slip for, or else all of them.
pub(super) fn advice<'c>(word: &str, choices: impl IntoIterator<Item = &'c str>) -> String {
    let choices: Vec<_> = choices.into_iter().collect();
    let distances = choices.iter().map(|choice| (strsim::damerau_levenshtein(word, choice), choice));
    match distances.min_by_key(|&(distance, _)| distance) {
        Some((distance, nearest)) if distance <= word.len().div_ceil(3) => format!("did you mean `{nearest}`?"),
        Some(_) => format!("the choices here are `{}`", choices.join("`, `")),
        None => "remove it".to_owned(),
    }
}
