//! `accolade fc` in the place of another compiler: its options, its build systems, its MPI and its linkers.

use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

/// Prints `ok` only if the device has memory of its own.
const SEPARATE: &str = "\
integer :: a(4) = 1
!$acc serial copyin(a)
a = 2
!$acc end serial
if (all(a == 1)) print '(a)', 'ok'
end
";

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        the_options_of_nvfortran_and_gfortran,
        check_takes_them_too,
        response_files_of_any_length,
        static_links,
        dependency_files_name_the_users_files,
        the_help_has_the_words_that_meson_looks_for,
        an_object_of_another_version_is_refused,
        no_input_is_overwritten,
        a_damaged_cache_is_rebuilt,
        a_cache_that_others_can_write_is_not_used,
    ];
    trials.extend([
        trial(&["cmake", "make"], "cmake_finds_openacc", cmake_finds_openacc),
        trial(&["mpifort", "mpirun"], "gfortrans_mpi", gfortrans_mpi),
        trial(&["gfortran"], "gfortrans_module_is_named", gfortrans_module_is_named),
        trial(&["ld.lld-22"], "the_mode_survives_lld", the_mode_survives_lld),
        trial(&["ld.lld-22"], "the_sanitizer_survives_any_link", the_sanitizer_survives_any_link),
    ]);
    trials
}

fn dependency_files_name_the_users_files() {
    let grid = "#include \"only macros.h\"\nmodule grid\nuse kinds\nuse openacc\nuse iso_c_binding\n\
                #if 0\nuse gone\n#endif\n#include CELLS\n!$acc declare create(n)\nend";
    let project = Project::new(&[
        ("kinds.f90", "module kinds\nend"),
        ("grid.F90", grid),
        ("only macros.h", "#define CELLS \"cells.h\"\n"),
        ("cells.h", "integer :: n\n"),
    ]);
    let needs = "grid.F90 \\\n cells.h \\\n only\\ macros.h \\\n m/kinds.mod\n";
    let rules = project.exits(0, "mkdir m; accolade fc -Jm -MMD -MP -c kinds.f90 grid.F90; cat kinds.d grid.d");
    assert_eq!(
        rules,
        format!("kinds.o m/kinds.mod: kinds.f90\ngrid.o m/grid.mod: {needs}cells.h:\nonly\\ macros.h:\n")
    );
    let rules = project.exits(0, "rm grid.o; accolade fc -Jm -M -MQ 'a$' grid.F90; test ! -f grid.o");
    assert_eq!(rules, format!("a$$ m/grid.mod: {needs}"));
    project.prints(1, "accolade fc -MD -MF kinds.f90 -c kinds.f90", &["is also an input"]);
}

fn the_options_of_nvfortran_and_gfortran() {
    let text = "\
module kinds
  real :: x(4) = 1
end module
use kinds
#ifndef WIDE
error stop
#endif
!$acc kernels
x = x / 3
!$acc end kernels
if (storage_size(x) == 64 .and. storage_size(1d0) == 64) print '(a)', 'ok'
end
";
    let project = Project::new(&[("t.f", text)]);
    let nvfortran = "accolade fc -acc -gpu=cc80 -fast -Kieee -r8 -Mfree -Mpreprocess -DWIDE -module modules t.f";
    project.is_ok(&format!("mkdir modules; {nvfortran}; test -f modules/kinds.mod; ./a.out"));
    project.prints(0, &format!("{nvfortran} -c -Minfo=accel"), &["t.f:8:", "remark[implicit]"]);
    project.prints(0, &format!("{nvfortran} -c -Mbounds"), &["warning", "`-Mbounds`"]);
    project.prints(2, &format!("{nvfortran} -cuda"), &["`-cuda` is not supported"]);
    project.is_ok(
        "accolade run -fopenacc -foffload=disable -fdefault-real-8 -fdefault-double-8 -ffree-form -std=f2008 -Wall \
         -Wextra -Wno-unused -ffree-line-length-none -fallow-argument-mismatch -fbacktrace -Og -cpp -DWIDE t.f",
    );
}

fn check_takes_them_too() {
    let database = r#"[{"directory": ".", "file": "t.f", "command": "nvfortran -acc @more -module m -c t.f"}]"#;
    let files = [("t.f", "real :: a(9)\n!$acc update self(a)\nend\n"), ("more", "-Mfree"), ("all.json", database)];
    let project = Project::new(&files);
    for arguments in ["all.json", "-acc=gpu -Mfree t.f", "--flang -Mfree t.f"] {
        project.prints(1, &format!("accolade check --format=short {arguments}"), &["t.f:2:", "[not-present]"]);
    }
}

fn response_files_of_any_length() {
    let project = Project::new(&[("a b.f90", SEPARATE), ("inner", "\u{feff}--acc=serial\r\n"), ("loop", "@loop")]);
    assert_eq!(project.exits(0, "echo '@inner \"a b.f90\"' > outer; accolade fc @outer; ./a.out"), "");
    project.prints(2, "accolade fc @loop", &["leads back to itself"]);
    project.is_ok(
        "name=$(printf '%0200d' 0); mkdir -p $name/$name; ar rc $name/$name/empty.a
         yes $name/$name/empty.a | head -n 6000 > objects; accolade fc 'a b.f90' @objects -o 'o \"t'; './o \"t'",
    );
}

fn static_links() {
    let project = Project::new(&[("plain.f90", "print '(a)', 'ok'\nend\n"), ("t.f90", SEPARATE)]);
    project.is_ok("accolade run -static plain.f90");
    assert_eq!(project.exits(0, "accolade run -static --acc=serial t.f90"), "");
    let threaded = project.exits(0, "accolade run -static t.f90 || true");
    assert!(threaded == "ok\n" || threaded.contains("there is no libomp.a"), "{threaded}");
}

fn an_object_of_another_version_is_refused() {
    let script = "accolade fc -c t.f90; LC_ALL=C sed -i 's/accolade-object:./accolade-object:0/' t.o; accolade fc t.o";
    Project::new(&[("t.f90", SEPARATE)]).prints(1, script, &["`t.o` was built for another runtime", "rebuild"]);
}

fn no_input_is_overwritten() {
    let project = Project::new(&[("a.f90", SEPARATE), ("b.f90", SEPARATE)]);
    project.prints(1, "ln -s a.f90 link; accolade fc a.f90 -o link", &["is also an input"]);
    project.prints(1, "accolade fc -E a.f90 -o ./a.f90", &["is also an input"]);
    project.prints(1, "accolade fc -c a.f90; accolade fc a.o -o a.o", &["is also an input"]);
    project.prints(1, "accolade fc -o *.f90", &["would replace a source"]);
    project.prints(2, "accolade explain --html *.f90", &["would replace `a.f90`"]);
    project
        .is_ok("accolade explain --html page a.f90; accolade explain --html page b.f90; cmp *.f90; accolade run a.o");
}

fn a_damaged_cache_is_rebuilt() {
    Project::new(&[("t.f90", &format!("use openacc\n{SEPARATE}"))]).is_ok(
        "export ACCOLADE_CACHE=cache; accolade fc -c t.f90
         truncate -s 0 cache/*/lib/libaccolade_rt.a; accolade fc t.o
         truncate -s 99 cache/*/modules/openacc.mod; accolade run t.f90",
    );
}

fn a_cache_that_others_can_write_is_not_used() {
    let project = Project::new(&[("t.f90", SEPARATE)]);
    project.is_ok("mkdir -m 777 open; ACCOLADE_CACHE=open accolade run t.f90; rmdir open");
    let reopened =
        "export ACCOLADE_CACHE=own; accolade fc -c t.f90; chmod 777 own/*; accolade fc t.o; stat -c %a own/*";
    assert_eq!(project.exits(0, reopened), "700\n");
}

fn cmake_finds_openacc() {
    let lists = "\
cmake_minimum_required(VERSION 3.24)
project(app Fortran)
find_package(OpenACC REQUIRED)
add_executable(app t.f90)
target_link_libraries(app OpenACC::OpenACC_Fortran)
";
    let script = "cmake -B build --toolchain \"$(accolade doctor | sed -n 's/^ok *cmake *//p')\"
                  cmake --build build; build/app";
    let project = Project::new(&[("CMakeLists.txt", lists), ("t.f90", SEPARATE)]);
    project.prints(0, script, &["Found OpenACC_Fortran: -fopenacc", "\nok\n"]);
}

fn the_help_has_the_words_that_meson_looks_for() {
    Project::new(&[]).prints(0, "accolade-fc --help", &["flang LLVM compiler"]);
}

fn gfortrans_mpi() {
    let text = "\
subroutine with_header(sums)
  include 'mpif.h'
  integer :: sums(2), status
  !$acc data copy(sums)
  !$acc host_data use_device(sums)
  call mpi_allreduce(mpi_in_place, sums, 2, mpi_integer, mpi_sum, mpi_comm_world, status)
  !$acc end host_data
  !$acc end data
end
subroutine with_module(sums)
  use mpi, only: mpi_allreduce, mpi_in_place, mpi_integer, mpi_sum, mpi_comm_world, mpi_sizeof, mpi_wtime
  integer :: sums(2), status, bytes
  call mpi_allreduce(mpi_in_place, sums, 2, mpi_integer, mpi_sum, mpi_comm_world, ierror=status)
  call mpi_sizeof(mpi_wtime(), bytes, status)
  if (bytes /= 8) error stop 1
end
use mpi_f08
integer :: sums(2), rank, other, length
type(mpi_comm) :: copy
type(mpi_status) :: status
character(mpi_max_object_name) :: name
call mpi_init()
call mpi_comm_dup(mpi_comm_world, copy)
if (copy == mpi_comm_world .or. .not. copy /= mpi_comm_null) error stop 2
call mpi_comm_set_name(copy, 'copy')
call mpi_comm_get_name(copy, name, length)
call mpi_comm_rank(copy, rank)
call mpi_sendrecv(rank, 1, mpi_integer, 1 - rank, 7, other, 1, mpi_integer, mpi_any_source, 7, copy, status)
if (name /= 'copy' .or. other /= 1 - rank .or. status%mpi_source /= other) error stop 3
sums = rank + 1
call with_header(sums)
call with_module(sums)
call mpi_allreduce(mpi_in_place, sums, 2, mpi_integer, mpi_sum, copy)
call mpi_finalize()
if (any(sums /= 12)) error stop 4
if (rank == 0) print '(a)', 'ok'
end
";
    Project::new(&[("t.f90", text)]).is_ok(
        "OMPI_FC=accolade-fc mpifort t.f90
         export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
         mpirun --oversubscribe --mca btl self,vader -n 2 ./a.out 2> log || cat log",
    );
}

fn gfortrans_module_is_named() {
    let project = Project::new(&[("m.f90", "module m\nend\n"), ("t.f90", &format!("use m\n{SEPARATE}"))]);
    project.prints(1, "gfortran -c m.f90; accolade fc t.f90", &["m.mod` was written by gfortran"]);
    project.prints(1, "echo 'V34 :0x24 m' > m.mod; accolade fc t.f90", &["m.mod` was written by another compiler"]);
}

fn the_mode_survives_lld() {
    Project::new(&[("t.f90", SEPARATE)]).is_ok("accolade run -O2 -fuse-ld=lld -Wl,--gc-sections t.f90");
}

fn the_sanitizer_survives_any_link() {
    let text = "real, allocatable :: a(:)\nallocate (a(9))\n!$acc enter data create(a)\ndeallocate (a)\nstop\nend\n";
    let (project, finding) = (Project::new(&[("t.f90", text)]), ["freed-while-mapped"]);
    project.prints(1, "accolade fc --sanitize -flto -c t.f90; accolade run -flto -fuse-ld=lld t.o", &finding);
    project.prints(1, "accolade fc --sanitize -c t.f90; ar rcT thin.a t.o; accolade run thin.a", &finding);
    let by_hand = "flang-22 t.o -L\"$(accolade doctor | sed -n 's/^ok *runtime *//p')\" -laccolade_rt -lomp; ./a.out";
    project.prints(0, by_hand, &["link with `-Wl,--wrap=free`"]);
}
