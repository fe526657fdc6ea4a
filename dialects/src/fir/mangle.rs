//! The symbols that flang makes of Fortran's names.
//!
//! After `_Q` come the scopes from the outside in, and then the entity. Each is a tag in capitals and a name in lower
//! case: `_QMgridFstepEdt` is the variable (`E`) `dt` in the procedure (`F`) `step` of the module (`M`) `grid`. `S`
//! tags a submodule, `P` a procedure, `T` a derived type, `EC` a named constant, and `Q` what has no name in the
//! source.

const PREFIX: &str = "_Q";
const GENERATED: &str = "_QQ";

/// The symbol of the main program.
pub const MAIN_PROGRAM: &str = "_QQmain";

fn is_tag(letter: char) -> bool {
    letter.is_ascii_uppercase()
}

/// Whether `symbol` is mangled, unlike that of a common block or of something that is bound to C.
pub fn is_mangled(symbol: &str) -> bool {
    symbol.starts_with(PREFIX)
}

/// Whether `symbol` stands for something that has no name in the source, such as a literal.
pub fn is_generated(symbol: &str) -> bool {
    symbol.starts_with(GENERATED)
}

/// A symbol for something that the lowering of OpenACC adds, which no name in a program can have.
pub fn generated(name: impl std::fmt::Display) -> String {
    format!("{GENERATED}accX{name}")
}

/// The name of the entity, without its scopes: `dt` for `_QMgridFstepEdt`. A symbol that is not mangled is its own.
pub fn source_name(symbol: &str) -> &str {
    let last_part = || symbol.strip_prefix(PREFIX)?.rsplit(is_tag).find(|part| !part.is_empty());
    symbol.strip_prefix(GENERATED).or_else(last_part).unwrap_or(symbol)
}

/// The [`source_name`] of a variable; `None` for a named constant, a temporary and anything else.
pub fn variable_name(symbol: &str) -> Option<&str> {
    let name = source_name(symbol);
    symbol.strip_suffix(name)?.ends_with('E').then_some(name)
}

/// The name of a component, without the type that a private one has before it: `w` for `_QMmTchild.w`.
pub fn component_name(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// The name of a procedure that is in no module or other procedure.
pub fn external_procedure(symbol: &str) -> Option<&str> {
    symbol.strip_prefix(PREFIX)?.strip_prefix('P')
}

/// The symbol of such a procedure.
pub fn external_symbol(name: &str) -> String {
    format!("{PREFIX}P{name}")
}

/// Whether `symbol` belongs to a procedure or to the main program, so that no other file can name it.
pub fn is_in_procedure(symbol: &str) -> bool {
    is_mangled(symbol) && symbol.contains('F')
}

/// The module that `symbol` is in, and the part of the symbol after it.
fn split_module(symbol: &str) -> Option<(&str, &str)> {
    let scopes = symbol.strip_prefix(PREFIX)?.strip_prefix('M')?;
    Some(scopes.split_at(scopes.find(is_tag)?))
}

/// The module that `symbol` is in, directly or through a submodule.
pub fn module(symbol: &str) -> Option<&str> {
    Some(split_module(symbol)?.0)
}

/// The innermost submodule that `symbol` is in.
pub fn submodule(symbol: &str) -> Option<&str> {
    symbol.rsplit_once('S').filter(|_| module(symbol).is_some())?.1.split(is_tag).next()
}

/// Whether `symbol` is in one of the modules that come with the compiler.
pub fn is_in_intrinsic_module(symbol: &str) -> bool {
    module(symbol).is_some_and(|module| module.starts_with("__") || module.starts_with("ieee_"))
}

/// The module of a table that describes its derived types, such as `_QMgridE.dt.cell`. No Fortran name has a dot.
pub fn module_of_type_table(symbol: &str) -> Option<&str> {
    split_module(symbol).and_then(|(module, rest)| rest.starts_with("E.").then_some(module))
}

/// The symbol of the table that describes a derived type to flang's runtime, given the type's mangled name.
pub(crate) fn type_descriptor(record: &str) -> Option<String> {
    type_table(record, "dt")
}

/// The symbol of the table of a derived type's final procedures, and of its defined assignment, input and output.
pub fn special_bindings(record: &str) -> Option<String> {
    type_table(record, "s")
}

/// In the name of a type, `K` comes before each kind parameter, and `KN` before a negative one.
fn type_table(record: &str, table: &str) -> Option<String> {
    let (scope, name) = record.rsplit_once('T').filter(|_| is_mangled(record))?;
    Some(format!("{scope}E.{table}.{}", name.replace("KN", ".-").replace('K', ".")))
}

/// The mangled name of the type whose [`special_bindings`] are `symbol`, which may be spelled for the assembler.
pub fn record_of_special_bindings(symbol: &str) -> Option<String> {
    let (scope, name) = symbol.split_once("E.s.").or_else(|| symbol.split_once("EXsX"))?;
    Some(format!("{scope}T{}", name.replace(['.', 'X'], "K").replace("K-", "KN")))
}

/// Whether `symbol` is the global that holds the default values of a derived type's components.
pub fn is_default_initializer(symbol: &str) -> bool {
    symbol.ends_with("DerivedInit")
}

/// The spelling without dots that a late pass of flang's gives to every symbol.
pub(crate) fn for_assembler(symbol: &str) -> String {
    symbol.replace('.', "X")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_source_name_is_the_last_part() {
        let symbols = ["_QMgridFstepEdt", "_QMgridSimplPstep", "_QFECpi", "_QQmain", "MPI_Send", ".tmp.func_result"];
        assert_eq!(symbols.map(source_name), ["dt", "step", "pi", "main", "MPI_Send", ".tmp.func_result"]);
        assert_eq!(symbols.map(variable_name), [Some("dt"), None, None, None, None, None]);
    }

    #[test]
    fn scopes_are_found() {
        assert_eq!((module("_QMgridSaSbEn"), submodule("_QMgridSaSbEn")), (Some("grid"), Some("b")));
        assert_eq!((module("_QFstepEn"), submodule("_QMgridEn")), (None, None));
    }

    #[test]
    fn a_type_with_kind_parameters_is_found_from_its_bindings() {
        let (record, table) = ("_QMgridTcellK8KN4", "_QMgridE.s.cell.8.-4");
        assert_eq!(special_bindings(record).as_deref(), Some(table));
        assert_eq!(record_of_special_bindings(table).as_deref(), Some(record));
        assert_eq!(record_of_special_bindings(&for_assembler(table)).as_deref(), Some(record));
    }
}
