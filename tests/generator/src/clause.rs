//! The data clauses, and the text of their ops. The table follows the specification, not the code under test.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Clause {
    pub name: &'static str,
    pub entry: &'static str,
    pub exit: Option<&'static str>,
    pub modifiers: &'static [&'static str],
}

const fn clause(
    name: &'static str,
    entry: &'static str,
    exit: Option<&'static str>,
    modifiers: &'static [&'static str],
) -> Clause {
    Clause { name, entry, exit, modifiers }
}

const DELETES: Option<&str> = Some("delete");
const COPIES_OUT: Option<&str> = Some("copyout");
const PLAIN: &[&str] = &["none"];

pub(crate) const COPY: Clause =
    clause("copy", "copyin", COPIES_OUT, &["none", "none", "always", "alwaysin", "alwaysout", "capture"]);
pub(crate) const COPYIN: Clause =
    clause("copyin", "copyin", DELETES, &["none", "none", "readonly", "always", "alwaysin"]);
pub(crate) const COPYOUT: Clause = clause("copyout", "create", COPIES_OUT, &["none", "zero", "always", "alwaysout"]);
pub(crate) const CREATE: Clause = clause("create", "create", DELETES, &["none", "zero"]);
pub(crate) const PRESENT: Clause = clause("present", "present", DELETES, PLAIN);
pub(crate) const NO_CREATE: Clause = clause("no_create", "nocreate", DELETES, PLAIN);
pub(crate) const DEVICEPTR: Clause = clause("deviceptr", "deviceptr", None, PLAIN);
pub(crate) const LINK: Clause = clause("declare_link", "declare_link", None, PLAIN);
pub(crate) const RESIDENT: Clause = clause("declare_device_resident", "declare_device_resident", DELETES, PLAIN);
pub(crate) const COPYIN_READONLY: Clause = clause("copyin_readonly", "copyin", DELETES, PLAIN);
pub(crate) const COPYOUT_ZERO: Clause = clause("copyout_zero", "create", COPIES_OUT, PLAIN);
pub(crate) const CREATE_ZERO: Clause = clause("create_zero", "create", DELETES, PLAIN);
pub(crate) const EXIT_DELETE: Clause = clause("delete", "getdeviceptr", DELETES, PLAIN);
pub(crate) const EXIT_COPYOUT: Clause = clause("copyout", "getdeviceptr", COPIES_OUT, PLAIN);
pub(crate) const UPDATE_HOST: Clause = clause("update_host", "getdeviceptr", Some("update_host"), PLAIN);
pub(crate) const UPDATE_DEVICE: Clause = clause("update_device", "update_device", None, PLAIN);

pub(crate) const ON_CONSTRUCT: &[Clause] =
    &[COPY, COPYIN, COPYOUT, CREATE, PRESENT, NO_CREATE, COPYIN_READONLY, COPYOUT_ZERO];
pub(crate) const ON_LOCAL: &[Clause] =
    &[COPY, COPYIN, COPYOUT, CREATE, PRESENT, DEVICEPTR, RESIDENT, LINK, COPYIN_READONLY, COPYOUT_ZERO, CREATE_ZERO];
pub(crate) const ON_GLOBAL: &[Clause] = &[COPYIN, CREATE, RESIDENT, LINK, COPYIN_READONLY, CREATE_ZERO];

pub(crate) fn pick<T: Copy>(items: &[T], choice: u8) -> T {
    items[usize::from(choice) % items.len()]
}

impl Clause {
    /// Whether the variable is surely on the device until the clause's exit.
    pub(crate) fn makes_present(self) -> bool {
        self.exit.is_some() && self != NO_CREATE
    }
}

/// One variable in one clause.
#[derive(Clone)]
pub(crate) struct Mapped {
    pub clause: Clause,
    pub modifier: &'static str,
    pub structured: bool,
    pub pointer: &'static str,
    pub var: &'static str,
    /// ` bounds(...)` or nothing.
    pub bounds: &'static str,
    pub acc_var: String,
}

impl Mapped {
    pub(crate) fn entry(&self) -> String {
        let Self { clause, pointer, var, bounds, acc_var, .. } = self;
        format!("{acc_var} = acc.{} varPtr({var} : {pointer}){bounds} -> {pointer} {}", clause.entry, self.attrs())
    }

    pub(crate) fn exit(&self) -> Option<String> {
        let (Self { pointer, var, bounds, acc_var, .. }, op) = (self, self.clause.exit?);
        let target = if op == "delete" { String::new() } else { format!(" to varPtr({var} : {pointer})") };
        Some(format!("acc.{op} accPtr({acc_var} : {pointer}){bounds}{target} {}", self.attrs()))
    }

    fn attrs(&self) -> String {
        let Self { clause, modifier, structured, var, .. } = self;
        format!(
            "{{dataClause = #acc<data_clause acc_{}>, modifiers = #acc<data_clause_modifier {modifier}>, name = \"{}\", \
             structured = {structured}}}",
            clause.name,
            &var[1..]
        )
    }
}

/// ` dataOperands(...)`, or nothing for no variables.
pub(crate) fn data_operands<'a>(mapped: impl IntoIterator<Item = &'a Mapped>) -> String {
    let (values, types): (Vec<_>, Vec<_>) = mapped.into_iter().map(|one| (&*one.acc_var, one.pointer)).unzip();
    if values.is_empty() {
        String::new()
    } else {
        format!(" dataOperands({} : {})", values.join(", "), types.join(", "))
    }
}
