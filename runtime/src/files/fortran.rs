//! The Fortran interfaces of OpenACC 3.3, section 3.2. Most routines come in several forms, so they are generated.

const CONSTANTS: &[(&str, i32)] = &[
    ("openacc_version", 202211),
    ("acc_device_kind", 4),
    ("acc_device_property", 4),
    ("acc_device_property_kind", 4),
    ("acc_handle_kind", 4),
    ("acc_device_none", 0),
    ("acc_device_default", 1),
    ("acc_device_host", 2),
    ("acc_device_not_host", 3),
    ("acc_device_nvidia", 4),
    ("acc_device_radeon", 5),
    ("acc_device_discrete", 6),
    ("acc_device_current", 10),
    ("acc_property_memory", 1),
    ("acc_property_free_memory", 2),
    ("acc_property_shared_memory_support", 3),
    ("acc_property_name", 0x10001),
    ("acc_property_vendor", 0x10002),
    ("acc_property_driver", 0x10003),
    ("acc_async_noval", -1),
    ("acc_async_sync", -2),
    ("acc_async_default", -3),
];

/// The routines with one form: result type (none for a subroutine), name without `acc_`, and arguments.
const ROUTINES: &[(&str, &str, &str)] = &[
    (INTEGER, "get_num_devices", "dev_type"),
    ("", "set_device_type", "dev_type"),
    (INTEGER, "get_device_type", ""),
    ("", "set_device_num", "dev_num dev_type"),
    (INTEGER, "get_device_num", "dev_type"),
    ("integer(c_size_t)", "get_property", "dev_num dev_type property"),
    ("", "get_property_string", "dev_num dev_type property string"),
    ("", "init", "dev_type"),
    ("", "init_device", "dev_num dev_type"),
    ("", "shutdown", "dev_type"),
    ("", "shutdown_device", "dev_num dev_type"),
    (LOGICAL, "async_test", "wait_arg"),
    (LOGICAL, "async_test_device", "wait_arg dev_num"),
    (LOGICAL, "async_test_all", ""),
    (LOGICAL, "async_test_all_device", "dev_num"),
    ("", "wait", "wait_arg"),
    ("", "wait_device", "wait_arg dev_num"),
    ("", "wait_async", "wait_arg async_arg"),
    ("", "wait_device_async", "wait_arg async_arg dev_num"),
    ("", "wait_all", ""),
    ("", "wait_all_device", "dev_num"),
    ("", "wait_all_async", "async_arg"),
    ("", "wait_all_device_async", "async_arg dev_num"),
    (INTEGER, "wait_any", "count wait_arg(*)"),
    (INTEGER, "wait_any_device", "count wait_arg(*) dev_num"),
    ("", "async_wait", "wait_arg"),
    ("", "async_wait_all", ""),
    (INTEGER, "get_default_async", ""),
    ("", "set_default_async", "async_arg"),
    ("pure logical(4)", "on_device", "dev_type"),
    (POINTER, "malloc", "bytes"),
    ("", "free", "data_dev"),
    ("", "map_data", "data_arg data_dev bytes"),
    ("", "unmap_data", "data_arg"),
    (POINTER, "deviceptr", "data_arg"),
    (POINTER, "hostptr", "data_dev"),
    ("", "memcpy_to_device", "data_dev_dest data_host_src bytes"),
    ("", "memcpy_to_device_async", "data_dev_dest data_host_src bytes async_arg"),
    ("", "memcpy_from_device", "data_host_dest data_dev_src bytes"),
    ("", "memcpy_from_device_async", "data_host_dest data_dev_src bytes async_arg"),
    ("", "memcpy_device", "data_dev_dest data_dev_src bytes"),
    ("", "memcpy_device_async", "data_dev_dest data_dev_src bytes async_arg"),
    ("", "memcpy_d2d", "data_arg_dest data_arg_src bytes dev_num_dest dev_num_src"),
    ("", "memcpy_d2d_async", "data_arg_dest data_arg_src bytes dev_num_dest dev_num_src async_arg_src"),
    (HANDLE, "get_current_cuda_device", ""),
    (HANDLE, "get_current_cuda_context", ""),
    (HANDLE, "get_cuda_stream", "async"),
    ("", "set_cuda_stream", "async stream"),
];

/// The routines of [`ROUTINES`] that differ from the C function of the same name.
const UNLIKE_C: &[&str] = &["get_property_string", "wait_any", "wait_any_device"];
const CLAUSE_ROUTINES: &[&str] =
    &["copyin", "create", "copyout", "copyout_finalize", "delete", "delete_finalize", "update_device", "update_self"];
const POINTER_ROUTINES: &[&str] = &["attach", "detach", "detach_finalize"];
const OLDER_NAMES: &[(&str, &str)] =
    &[("pcopyin", "copyin"), ("present_or_copyin", "copyin"), ("pcreate", "create"), ("present_or_create", "create")];

const INTEGER: &str = "integer(4)";
const LOGICAL: &str = "logical(4)";
const POINTER: &str = "type(c_ptr)";
const HANDLE: &str = "integer(c_size_t)";
const BY_VALUE: &str = "integer(4), value";
const QUEUE: Argument = ("async_arg", BY_VALUE);
const BYTES: Argument = ("bytes", "integer(c_size_t), value");
/// The last column of a fixed-form statement.
const WIDTH: usize = 72;

/// A name and its declaration.
type Argument = (&'static str, &'static str);

/// The text of `openacc_lib.h`, which is valid in both fixed and free form.
pub fn include_file() -> String {
    let mut file = File("! The OpenACC 3.3 runtime library of Accolade.\n".to_owned());
    for (name, value) in CONSTANTS {
        file.statement(&format!("integer(4), parameter :: {name} = {value}"));
    }
    for (result, name, arguments) in ROUTINES {
        let arguments: Vec<_> = arguments.split_whitespace().map(c_argument).collect();
        let prefix = if UNLIKE_C.contains(name) { "accolade" } else { "acc" };
        file.statement("interface");
        file.procedure(result, &format!("acc_{name}"), &arguments, &format!(" bind(c, name='{prefix}_{name}')"));
        file.statement("end interface");
    }
    file.data_routines("", ["class(*), dimension(..)"; 2]);
    for name in POINTER_ROUTINES {
        // Only this declaration makes flang pass the own descriptor of any pointer or allocatable, and not a copy.
        let pointer = ("ptr_addr", "class(*), allocatable, dimension(..), intent(in)");
        for (name, arguments) in [(name.to_string(), &[pointer][..]), (format!("{name}_async"), &[pointer, QUEUE])] {
            file.statement(&format!("interface acc_{name}"));
            file.procedure("", &format!("accolade_{name}"), arguments, "");
            file.statement("end interface");
        }
    }
    file.0
}

/// The source of the Fortran module `openacc`. It includes [`include_file`], and compiles to no code.
///
/// It must be compiled as CUDA Fortran, though its users need not be. A type with bound procedures matches no `type(*)`
/// dummy, and a `type(*)` argument matches no other. One generic can have both if the second has the `device`
/// attribute, which keeps every other argument from matching it.
pub fn module_source() -> String {
    let mut file = File("module openacc\nimplicit none\ninclude 'openacc_lib.h'\n".to_owned());
    file.data_routines("_untyped", ["type(*), device, dimension(..)", "type(*), device, dimension(*)"]);
    file.0 + "end module openacc\n"
}

fn c_argument(name: &'static str) -> Argument {
    match name {
        "bytes" | "stream" => (name, BYTES.1),
        "string" => (name, "character(*), intent(out)"),
        "wait_arg(*)" => ("wait_arg", "integer(4), dimension(*), intent(in)"),
        _ if name.starts_with("data_dev") => (name, "type(c_ptr), value"),
        _ if name.starts_with("data_") => (name, "type(*), dimension(*)"),
        _ => (name, BY_VALUE),
    }
}

/// What flang is not to compare between a dummy argument and the actual one.
fn ignored_properties(declaration: &str) -> Option<&'static str> {
    match declaration {
        // Any kind of integer is converted, as the default one must be under `-fdefault-integer-8`.
        _ if declaration.starts_with("integer") && declaration.ends_with("value") => Some("k"),
        // A scalar matches as well as an array.
        _ if declaration.starts_with("type(*)") && declaration.ends_with("dimension(*)") => Some("r"),
        _ if declaration.contains("allocatable") => Some("tkcp"),
        _ => None,
    }
}

struct File(String);

impl File {
    /// The generic routines that take a whole variable, or its start and a length, declared in these two ways.
    fn data_routines(&mut self, suffix: &str, [whole, start]: [&'static str; 2]) {
        let clauses = CLAUSE_ROUTINES.iter();
        let clauses =
            clauses.flat_map(|name| [("", name.to_string(), None), ("", format!("{name}_async"), Some(QUEUE))]);
        for (result, name, queue) in clauses.chain([(LOGICAL, "is_present".to_owned(), None)]) {
            let specific = format!("accolade_{name}{suffix}");
            self.statement(&format!("interface acc_{name}"));
            self.procedure(result, &specific, &Vec::from_iter([("data_arg", whole)].into_iter().chain(queue)), "");
            let sized = Vec::from_iter([("data_arg", start), BYTES].into_iter().chain(queue));
            self.procedure(result, &format!("{specific}8"), &sized, "");
            self.statement("end interface");
        }
        for (older, name) in OLDER_NAMES {
            self.statement(&format!("interface acc_{older}"));
            self.statement(&format!("procedure accolade_{name}{suffix}, accolade_{name}{suffix}8"));
            self.statement("end interface");
        }
    }

    fn procedure(&mut self, result: &str, name: &str, arguments: &[Argument], binding: &str) {
        let names: Vec<&str> = arguments.iter().map(|(name, _)| *name).collect();
        let keyword = if result.is_empty() { "subroutine" } else { "function" };
        self.statement(format!("{result} {keyword} {name}({}){binding}", names.join(", ")).trim_start());
        self.statement("use, intrinsic :: iso_c_binding, only: c_ptr, c_size_t");
        for (name, declaration) in arguments {
            self.statement(&format!("{declaration} :: {name}"));
            self.0
                .extend(ignored_properties(declaration).map(|letters| format!("!dir$ ignore_tkr({letters}) {name}\n")));
        }
        self.statement(&format!("end {keyword}"));
    }

    /// A continuation has `&` in column 73, where fixed form ignores it, and again in column 6.
    fn statement(&mut self, text: &str) {
        let mut line = " ".repeat(6);
        for word in text.split_inclusive(' ') {
            if line.len() + word.len() > WIDTH {
                self.0 += &format!("{line:WIDTH$}&\n");
                line = "     &".to_owned();
            }
            line += word;
        }
        self.0 += &line;
        self.0.push('\n');
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{C_HEADER, LIBRARY};

    /// The archive starts with its index of symbols.
    fn is_exported(symbol: &str) -> bool {
        let entry = format!("{symbol}\0");
        LIBRARY[..1 << 14].windows(entry.len()).any(|window| window == entry.as_bytes())
    }

    #[test]
    fn every_fortran_interface_has_its_symbol() {
        let text = include_file() + &module_source();
        let bound = text.split("name='").skip(1).map(|rest| rest.split('\'').next().unwrap().to_owned());
        let external =
            text.split(' ').filter(|word| word.starts_with("accolade_")).filter_map(|word| word.split_once('('));
        let symbols: Vec<String> =
            bound.chain(external.flat_map(|(name, _)| [format!("{name}_"), name.to_owned()])).collect();
        assert!(symbols.len() > 100);
        assert_eq!(symbols.iter().find(|symbol| !is_exported(symbol)), None);
    }

    #[test]
    fn every_c_prototype_has_its_symbol() {
        let names = C_HEADER.split([' ', '*']).filter_map(|word| Some(word.split_once('(')?.0));
        let names: Vec<&str> = names.filter(|name| name.starts_with("acc_")).collect();
        assert!(names.len() > 60);
        assert_eq!(names.iter().find(|name| !is_exported(name)), None);
    }

    #[test]
    fn c_and_fortran_agree_on_the_constants() {
        for (name, value) in CONSTANTS.iter().skip_while(|(name, _)| *name != "acc_device_none") {
            assert!(C_HEADER.contains(&format!("{name} = {value}")), "{name}");
        }
    }
}
