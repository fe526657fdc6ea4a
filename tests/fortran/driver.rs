//! `accolade fc` as the compiler of real builds.

use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

const LIBRARY: &str = "\
module library
contains
  subroutine double(a)
    integer :: a(4), i
    !$acc parallel loop present(a)
    do i = 1, 4
      a(i) = 2 * a(i)
    end do
  end subroutine
end module
";

const MAIN: &str = "\
use library
integer :: a(4) = 1
!$acc data copy(a)
call double(a)
!$acc end data
if (all(a == 2)) print '(a)', 'ok'
end
";

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = crate::trials![
        a_shared_library_and_its_program_have_one_table,
        modes_do_not_mix,
        sources_of_one_name_build_in_one_command,
        serial_needs_no_libomp,
        plain_sources_go_straight_to_flang,
        fixed_form_and_included_directives,
        odd_paths_and_line_ends,
        a_missing_or_wrong_flang_is_explained,
        errors_point_at_fortran,
        run_passes_arguments_and_status,
        run_never_reads_an_older_module,
        the_library_links_without_underscores,
        a_signal_leaves_no_temporary_files,
        doctor_tries_every_mode,
    ];
    let with_tools: [(&str, fn()); 4] = [("make", make), ("cmake", cmake), ("mpifort", mpifort), ("gdb", gdb)];
    trials.extend(with_tools.map(|(tool, test)| trial(&[tool], format!("with_{tool}"), test)));
    trials
}

fn two_files(more: &[(&str, &str)]) -> Project {
    Project::new(&[&[("library.f90", LIBRARY), ("main.f90", MAIN)], more].concat())
}

fn make() {
    let makefile = "app: main.o other.o library.a\n\t$(FC) $^ -o $@\nlibrary.a: library.o\n\tar rc $@ $^\n\
                    main.o: library.o\n%.o: %.f90\n\t$(FC) -fopenacc --acc=discrete -c $<\n";
    let project = two_files(&[("Makefile", makefile), ("other.f90", "subroutine other\nuse openacc\nend\n")]);
    project.is_ok("ACCOLADE_CACHE=fresh make -s -j2 FC=accolade-fc; ./app");
    assert_eq!(project.exits(0, "ls -A fresh").lines().count(), 1);
}

fn cmake() {
    let lists =
        "cmake_minimum_required(VERSION 3.24)\nproject(app Fortran)\nadd_executable(app main.f90 library.f90)\n";
    let script = "cmake -B build -DCMAKE_Fortran_COMPILER=accolade-fc -DCMAKE_Fortran_FLAGS=--acc=discrete
                  cmake --build build; build/app";
    two_files(&[("CMakeLists.txt", lists)]).prints(0, script, &["LLVMFlang", "\nok\n"]);
}

fn mpifort() {
    let main = MAIN.replace("integer ::", "logical started\ninteger ::");
    let main = main.replace("call double(a)", "call mpi_initialized(started, i)\nif (.not. started) call double(a)");
    two_files(&[("mpi.f90", &main)]).is_ok("OMPI_FC=accolade-fc mpifort -w library.f90 mpi.f90; ./a.out");
}

fn gdb() {
    let script = "accolade fc -g --acc=serial library.f90 main.f90
                  gdb -batch -nx -ex 'break library.f90:7' -ex run -ex 'print i' -ex continue -ex 'print i' ./a.out";
    two_files(&[]).prints(0, script, &["a(i) = 2 * a(i)", "$1 = 1", "$2 = 2"]);
}

fn a_shared_library_and_its_program_have_one_table() {
    two_files(&[]).is_ok(
        "accolade fc --acc=discrete -shared -fPIC library.f90 -o libdouble.so
         accolade fc --acc=discrete main.f90 -L. -ldouble; LD_LIBRARY_PATH=. ./a.out",
    );
}

fn modes_do_not_mix() {
    let project = two_files(&[]);
    project.exits(0, "accolade fc --acc=discrete -fPIC -c library.f90; accolade fc --acc=multicore -c main.f90");
    project.prints(1, "accolade fc main.o library.o", &["`main.o` was built with `--acc=multicore`", "--acc=discrete"]);
    project.prints(1, "ar rc libparts.a library.o; accolade fc main.o -L. -l:libparts.a", &["libparts.a` was built"]);
    let replace_library = "accolade fc --acc=multicore -shared -fPIC library.f90 -o libdouble.so
                           accolade fc main.o -L. -ldouble
                           accolade fc -shared library.o -o libdouble.so; LD_LIBRARY_PATH=. ./a.out";
    project.prints(1, replace_library, &["in `discrete` mode and another in `multicore` mode"]);
}

fn sources_of_one_name_build_in_one_command() {
    let project = two_files(&[("bad.f90", "!$acc parallel copy(1)\nend\n")]);
    project.is_ok("mkdir a b; cp library.f90 a/x.f90; cp main.f90 b/x.f90; accolade fc -g a/x.f90 b/x.f90; ./a.out");
    project.prints(1, "accolade fc -c library.f90 bad.f90", &["bad.f90:1:"]);
    project.is_ok("accolade fc library.o main.f90; ./a.out");
}

fn serial_needs_no_libomp() {
    two_files(&[]).is_ok("accolade fc --acc=serial library.f90 main.f90; ! grep -q libomp.so a.out && ./a.out");
}

fn plain_sources_go_straight_to_flang() {
    let project = Project::new(&[("plain.F90", "#ifdef _OPENACC\nprint '(a)', 'ok'\n#endif\nend\n")]);
    project.is_ok("accolade fc --acc-save-temps plain.F90; test ! -e plain.hlfir.mlir; ./a.out");
}

fn fixed_form_and_included_directives() {
    let body = "C$ACC SERIAL COPYOUT(AWAY)\n      AWAY = ACC_ON_DEVICE(ACC_DEVICE_NOT_HOST)\nC$ACC END SERIAL\n";
    let main = "      INCLUDE 'head.h'\n      LOGICAL AWAY\n      INCLUDE 'body.h'
      IF (AWAY) PRINT *, 'ok'\n      END\n";
    let files = [("head.h", "      INCLUDE 'openacc_lib.h'\n"), ("body.h", body), ("old.f", main)];
    Project::new(&files).is_ok("accolade run --acc=discrete old.f");
}

fn odd_paths_and_line_ends() {
    let text = format!("\u{feff}{LIBRARY}{MAIN}").replace('\n', "\r\n");
    let project = Project::new(&[("-a \"b\".f90", &text)]);
    project.is_ok("mkdir 't m p'; TMPDIR='t m p' accolade fc -g '-a \"b\".f90' -o 'o u t'; rmdir 't m p'; './o u t'");
}

fn a_missing_or_wrong_flang_is_explained() {
    let project = two_files(&[("flang", "#!/bin/sh\necho flang version 19.1.7\n")]);
    project.prints(1, "ACCOLADE_FLANG=./none accolade fc main.f90", &["flang 22 is needed", "apt install flang-22"]);
    project.prints(1, "chmod +x flang; ACCOLADE_FLANG=./flang accolade doctor", &["is flang 19.1.7"]);
}

fn errors_point_at_fortran() {
    let project = Project::new(&[("bad.f90", "!$acc parallel copy(1)\nend\n")]);
    project.prints(1, "accolade fc -c bad.f90", &["bad.f90:1:"]);
    let strided = Project::new(&[("strided.f90", "real a(8)\n!$acc enter data copyin(a(1:8:2))\nend\n")]);
    strided.prints(1, "accolade fc -c strided.f90", &["strided.f90:2:", "stride"]);
    project.prints(1, "accolade fc -c absent.f90", &["absent.f90"]);
    project.prints(2, "accolade fc --acc=fpga bad.f90", &["multicore, discrete or serial"]);
}

fn run_passes_arguments_and_status() {
    let project = Project::new(&[("status.f90", "module m\nend\ncall exit(command_argument_count())\nend\n")]);
    project.exits(3, "accolade run status.f90 -- -O2 -- --acc=x");
    assert_eq!(project.exits(0, "ls"), "status.f90\n");
}

fn run_never_reads_an_older_module() {
    let sizes = |n| format!("module sizes\ninteger, parameter :: n = {n}\nend\n");
    let main = "use sizes\nif (n == 2) print *, 'ok'\nend\n";
    let project = Project::new(&[("old.f90", &sizes(1)), ("new.f90", &sizes(2)), ("main.f90", main)]);
    project.prints(1, "accolade fc -c old.f90; accolade run new.f90 main.f90", &["`./sizes.mod`", "remove it"]);
    project.is_ok("cat new.f90 main.f90 > both.f90; accolade run both.f90");
    project.is_ok("mkdir older; mv sizes.mod older; accolade run -I older new.f90 main.f90");
    project.is_ok("accolade fc -c new.f90; accolade run new.f90 main.f90");
}

fn the_library_links_without_underscores() {
    let main = "use openacc\nreal a(4)\ncall acc_create(a)\nif (acc_is_present(a, 8)) print *, 'ok'\nend\n";
    Project::new(&[("main.f90", main)]).is_ok("accolade run --acc=discrete -fno-underscoring main.f90");
}

fn a_signal_leaves_no_temporary_files() {
    let project = Project::new(&[("slow.f90", "open(1, file='started')\nclose(1)\ncall sleep(600)\nend\n")]);
    project.exits(
        0,
        "mkdir tmp; TMPDIR=tmp accolade run slow.f90 &
         while [ ! -e started ]; do kill -0 $!; sleep 0.1; done
         kill $!; ! wait $! && rmdir tmp",
    );
}

fn doctor_tries_every_mode() {
    Project::new(&[]).prints(0, "accolade doctor", &["ok      flang     22.", "ok      discrete"]);
}
