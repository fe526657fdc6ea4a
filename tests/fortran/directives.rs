//! What the front end says about wrong directives, and that it keeps the user's files and lines in sight.

use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

const DECLARATIONS: &str = "implicit none\nreal :: a(4), s\ninteger :: i\n";

/// The name of a fault, the statements that have it after [`DECLARATIONS`], and the parts of its message.
const FAULTS: &[(&str, &str, &[&str])] = &[
    ("misspelt_directive", "!$acc paralel", &["t.f90:4:7: error", "!$acc paralel", "did you mean `parallel`?"]),
    ("misspelt_clause", "!$acc data &\n!$acc  copyinn(a)", &["t.f90:5:8: error", "did you mean `copyin`?"]),
    ("clause_of_a_loop", "!$acc parallel gang", &["t.f90:4:16: error", "did you mean `parallel loop`?"]),
    ("clause_of_another", "!$acc enter data copyout(a)", &["t.f90:4:18: error", "`exit data`"]),
    ("open_parenthesis", "!$acc update self(a(1:2)", &["t.f90:4:18: error", "never closed"]),
    ("no_variable", "!$acc update self(a + 1)", &["t.f90:4:19: error", "`a + 1` is not a variable"]),
    ("undeclared", "!$acc update self(a, b)", &["t.f90:4:22: error", "!$acc update self(a, b)", "'b'"]),
    ("bad_expression", "!$acc wait(i +* 2)", &["t.f90:4:12: error", "`i +* 2`"]),
    ("wrong_type", "!$acc wait(s)", &["t.f90:4:12: error", "not a scalar integer"]),
    ("wrong_rank", "!$acc update self(a(1, 2))", &["t.f90:4:19: error", "has rank 1"]),
    ("stride", "!$acc enter data copyin(a(1:4:2))", &["t.f90:4:31: error", "stride"]),
    ("operator", "!$acc serial reduction(mux:s)", &["t.f90:4:24: error", "did you mean `max`?"]),
    ("two_modes", "!$acc loop seq independent", &["t.f90:4:16: error", "contradicts `seq`"]),
    ("after_device_type", "!$acc kernels dtype(nvidia) copy(a)", &["t.f90:4:29: error", "cannot follow"]),
    ("lost_continuation", "!$acc update &\ns = 1", &["t.f90:4:", "does not go on"]),
    ("no_end", "!$acc data copy(a)", &["t.f90:4:7: error", "add `!$acc end data`"]),
    ("wrong_end", "!$acc kernels\n!$acc end parallel", &["t.f90:5:7: error", "did you mean `end kernels`?"]),
    ("no_loop", "!$acc parallel loop\ns = 1", &["t.f90:4:7: error", "a `do` loop must follow"]),
    ("across_a_loop", "!$acc kernels\ndo i = 1, 2\n!$acc end kernels\nend do", &["t.f90:6:7: error", "`end do`"]),
    ("across_an_if", "!$acc serial\nif (i > 0) then\n!$acc end serial\nend if", &["t.f90:6:7: error", "`end if`"]),
    ("jump_in", "if (i > 0) goto 1\n!$acc serial\n1 s = 1\n!$acc end serial", &["t.f90:5:7: error", "enters"]),
    ("jump_out", "!$acc serial\nif (i > 0) goto 1\n!$acc end serial\ns = 1\n1 i = 2", &["t.f90:4:7: error", "leaves"]),
    ("on_the_device", "!$acc serial\n!$acc init\n!$acc end serial", &["t.f90:5:7: error", "only on the host"]),
    ("collapse_count", "!$acc kernels loop collapse(i)\ndo i = 1, 2\nend do", &["t.f90:4:29: error", "constant"]),
    ("atomic_form", "!$acc atomic capture\ns = a(1)\ni = i + 1", &["t.f90:4:7: error", "not an atomic capture"]),
    ("default_none", "!$acc serial default(none)\na = 1\n!$acc end serial", &["t.f90:5:1: error", "`present(a)`"]),
    ("late_declare", "s = 1\n!$acc declare create(a)", &["t.f90:5:7: error", "among the declarations"]),
];

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        extensions_warn_unless_told_not_to,
        a_routine_directive_may_name_several,
        flang_names_the_users_line_and_column,
        objects_name_only_the_users_files,
        a_pipe_is_read_once,
        macros_are_expanded_once,
        long_fixed_lines_keep_their_constants,
        declare_is_found_in_hermetic_modules,
        a_crash_of_flang_takes_two_lines,
    ];
    trials.extend(FAULTS.iter().map(|&(name, body, parts)| {
        trial(&[], format!("wrong_directive::{name}"), move || {
            let project = Project::new(&[("t.f90", &format!("{DECLARATIONS}{body}\nend\n"))]);
            let output = project.exits(1, "accolade fc -fsyntax-only t.f90");
            assert!(parts.iter().all(|part| output.contains(part)) && !output.contains("accolade_"), "{output}");
        })
    }));
    trials
}

fn extensions_warn_unless_told_not_to() {
    let body = "!$acc serial default(none) copy(a) copy(a)\na = s\n!$acc end serial\nend\n";
    let project = Project::new(&[("t.f90", &format!("{DECLARATIONS}{body}"))]);
    let warnings = ["t.f90:4:41: warning[openacc-extensions]: `a` is named twice", "`s` is in no data clause"];
    project.prints(0, "accolade fc -c t.f90", &warnings);
    assert_eq!(project.exits(0, "accolade fc -Wno-openacc-extensions -c t.f90"), "");
}

fn a_routine_directive_may_name_several() {
    let source = "!$acc routine(f, g) seq\n!$acc serial copyout(x)\nx = f() + g()\n!$acc end serial\nend\n";
    let project = Project::new(&[("t.f90", source), ("u.f90", "!$acc routine(f, 1)\nend\n")]);
    project.prints(0, "accolade fc -c t.f90", &["t.f90:1:18: warning[openacc-extensions]"]);
    assert_eq!(project.exits(0, "accolade opt t.f90 2>/dev/null | grep -c 'acc.routine @'"), "2\n");
    project.prints(1, "accolade fc -c u.f90", &["u.f90:1:18: error: expected the name of a procedure"]);
}

fn flang_names_the_users_line_and_column() {
    let source = "#define N 4\nreal :: a(N)\n!$acc kernels\n#include \"body.h\"\n!$acc end kernels\nend\n";
    let project = Project::new(&[("t.F90", source), ("body.h", "do i = 1, 4; a(i) = 1 + &\n    a(i, i)\nend do\n")]);
    project.prints(1, "accolade fc -c t.F90", &["body.h:2:5: error", "\n      a(i, i)\n", "errors in t.F90"]);
}

fn objects_name_only_the_users_files() {
    let source = "real :: a(4)\n!$acc kernels\na = 1\n!$acc end kernels\nopen (1, file='/', status='new')\nend\n";
    let project = Project::new(&[("t.F90", &format!("#define N\n{source}"))]);
    let script = "mkdir scratch_folder; TMPDIR=scratch_folder accolade fc -g -gsplit-dwarf -c t.F90
                  test -e t.dwo; ! grep -q scratch_folder t.o t.dwo; accolade fc t.o; ./a.out || exit 1";
    project.prints(1, script, &["/t.F90:6)"]);
}

fn a_pipe_is_read_once() {
    let source =
        "      integer :: a(N) = 0\n!$acc parallel loop\n      do concurrent (i = 1:N, i > 2)\n        a(i) = 1
      end do\n      if (sum(a) == 2) print '(a)', 'ok'\n      end\n";
    Project::new(&[("t", source)]).is_ok("cat t | accolade fc -cpp -DN=4 -x f95 -; ./a.out");
}

fn macros_are_expanded_once() {
    let source =
        "n = 1\n!$acc serial copyout(k) if(N == 2)\nk = N\n!$acc end serial\nif (k == 2) print '(a)', 'ok'\nend\n";
    Project::new(&[("t.F90", source)]).is_ok("accolade run '-DN=(N+1)' t.F90");
}

fn long_fixed_lines_keep_their_constants() {
    let text = "x".repeat(90);
    let source =
        format!("c$acc wait\n      if (len('{text}'//\n     &'{text}') .eq. N) print '(a)', 'ok'\n      end\n");
    Project::new(&[("t.F", &source)]).is_ok("accolade run -DN=180 -ffixed-line-length=132 t.F");
}

fn declare_is_found_in_hermetic_modules() {
    let project = Project::new(&[
        ("inner.f90", "module inner\ninteger :: n = 1\n!$acc declare copyin(n)\nend\n"),
        ("outer.f90", "module outer\nuse inner\nend\n"),
        ("main.f90", "use outer\n!$acc serial\nn = 5\n!$acc end serial\n!$acc update self(n)\nprint '(i0)', n\nend\n"),
    ]);
    let script = "accolade fc -c inner.f90; accolade fc -c -fhermetic-module-files outer.f90; rm inner.mod
                  accolade fc main.f90 inner.o outer.o; ./a.out";
    assert_eq!(project.exits(0, script), "5\n");
}

fn a_crash_of_flang_takes_two_lines() {
    // It plans as flang does, with itself as the program to run.
    let flang = "#!/bin/sh
case \"$*\" in
*-###*) flang-22 \"$@\" 2>&1 | sed \"s|^ \\\"[^\\\"]*\\\" \\\"-fc1| \\\"$0\\\" \\\"-fc1|\" >&2 ;;
-fc1*t.f90*) echo 'Stack dump:' >&2; echo '#0 0x1' >&2; kill -SEGV $$ ;;
*) exec flang-22 \"$@\" ;;
esac\n";
    let project = Project::new(&[("flang", flang), ("t.f90", "!$acc wait\nend\n")]);
    let output = project.exits(1, "chmod +x flang; ACCOLADE_FLANG=$PWD/flang accolade fc -c t.f90");
    assert!(output.starts_with("accolade: error: flang crashed on `t.f90`") && output.lines().count() == 2, "{output}");
}
