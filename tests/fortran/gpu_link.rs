//! Building for a GPU: the link of device code, its errors, and the device library.

use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

const LIBCLC: &str = "/usr/lib/clc/nvptx64--.bc";
const MATH: &str = include_str!("../programs/gpu/library_math.F90");
const ARRAYS: &str = include_str!("../programs/gpu/library_arrays.f90");

const SCALING: &str = "\
module scaling
  integer :: factor
  !$acc declare create(factor)
contains
  integer function scaled(i)
    !$acc routine seq
    integer, intent(in) :: i
    scaled = factor * i
  end function
  subroutine shift(a)
    integer :: a(4), i
    !$acc parallel loop copy(a)
    do i = 1, 4
      a(i) = a(i) + scaled(1)
    end do
  end subroutine
end module
";

const MAIN: &str = "\
use scaling
integer :: a(4), i
factor = 3
!$acc update device(factor)
!$acc parallel loop copyout(a)
do i = 1, 4
  a(i) = scaled(i)
end do
call shift(a)
if (all(a == [6, 9, 12, 15])) print '(a)', 'ok'
end
";

/// Its kernel cannot be linked.
const UNUSED: &str = "subroutine unused(x)\n!$acc serial\ncall random_number(x)\n!$acc end serial\nend\n";

const WHERE: &str = "\
use openacc
logical :: on_gpu, on_host
!$acc serial copyout(on_gpu, on_host)
on_gpu = acc_on_device(acc_device_nvidia) .and. acc_on_device(acc_device_not_host)
on_host = acc_on_device(acc_device_host)
!$acc end serial
print *, on_gpu, on_host
end
";

const OUTPUT: &str = r#"
real(8) :: x(4) = [1d0 / 3, -2.5d10, 0d0, 1d-300]
character(5) :: word = 'it''s'
!$acc serial
print *, 1, -huge(1_8), 2_1, .true., word, 'x', 0.1, (1.0, -2.5)
print *, x(:3), 123456.7, 1e7, 0.099d0
print *, [1, 2], ['ab', 'cd'], x(4), 1 / x(3), tiny(x) / 8
print *
print '(a, i0, 1x, i5.3, i2, l3, z4, b6.5, a3, a7)', 'n=', -7, 42, 100, .false., 255, 5, word, word
print '(f0.2, f4.3, f8.3, f3.1, f6.2, f5.0, sp, f5.1, ss, f0.0)', 0.5, 0.5, x(1), 99.0, -0.001, 2.5, 9.96, 0.2
print '(2e12.4, es12.4, d12.4, e10.2e3, 1p, e12.4, es0.3)', x(1), x(4), x(2), x(3), 1.5, 9.99999, 1.5
print '(4(g0, 1x), 3g12.4, g0.3)', 1.5, 1d-5, 7, word, 1.5, 1e9, 0.0, x(1)
write (*, '("a""b", t8, 2(i2, :, ",") / i3)') 1, 2, 3, 4
write (6, '(a)', advance='no') 'one '
write (*, 10) 1, 2, 3
10 format ('line', (2i2))
!$acc end serial
end
"#;

/// The further tools that a test needs, its name and its body.
type Test = (&'static [&'static str], &'static str, fn());

pub(crate) fn trials() -> Vec<Trial> {
    let tests: [Test; 14] = [
        (&[], "routines_and_variables_cross_files", routines_and_variables_cross_files),
        (&["ar"], "only_the_chosen_members_of_an_archive_count", only_the_chosen_members_of_an_archive_count),
        (&["ld.lld-22"], "lld_and_link_time_optimisation", lld_and_link_time_optimisation),
        (&[], "a_shared_library_has_kernels_and_routines", a_shared_library_has_kernels_and_routines),
        (&[], "only_the_user_moves_a_program_to_the_host", only_the_user_moves_a_program_to_the_host),
        (&[], "what_cannot_run_is_named_at_its_line", what_cannot_run_is_named_at_its_line),
        (&[], "what_no_kernel_reaches_is_no_error", what_no_kernel_reaches_is_no_error),
        (&[], "output_is_that_of_the_host", output_is_that_of_the_host),
        (&[], "lanes_do_not_mix_their_lines", lanes_do_not_mix_their_lines),
        (&[], "a_kernel_ends_the_program", a_kernel_ends_the_program),
        (&[], "the_library_agrees_with_the_host", the_library_agrees_with_the_host),
        (&["ptxas"], "images_assemble", images_assemble),
        (&["xz"], "the_archive_for_a_gpu_runs", the_archive_for_a_gpu_runs),
        (&[], "doctor_reports_gpus", doctor_reports_gpus),
    ];
    let with_tools =
        |(tools, name, test): Test| trial(&[&["llvm-link-22"], tools].concat(), format!("gpu_link/{name}"), test);
    tests.map(with_tools).into()
}

fn two_objects() -> Project {
    let project = Project::new(&[("scaling.f90", SCALING), ("main.f90", MAIN), ("unused.f90", UNUSED)]);
    project.exits(0, "accolade fc -acc=gpu -fPIC -c scaling.f90 main.f90");
    project
}

/// A program that has `statements` in a kernel from its third line on.
fn kernel(declarations: &str, statements: &str, procedures: &str) -> Project {
    let text = format!("{declarations}\n!$acc serial\n{statements}\n!$acc end serial\nend\n{procedures}");
    Project::new(&[("t.f90", &text)])
}

fn routines_and_variables_cross_files() {
    let project = two_objects();
    project.is_ok("accolade fc --acc-save-temps main.o scaling.o -o program; ./program");
    // The routine is inlined, and plain kernels get nothing from the library.
    project.exits(1, "grep -E '\\.func|malloc|\\.local|accolade_status' program.ptx");
    project.prints(0, "grep target program.ptx", &[".target sm_70"]);
    project.prints(0, "accolade fc --acc-save-temps -gpu=cc90,cc80 *.o; grep target a.out.ptx", &[".target sm_80"]);
    project.is_ok("rm program.ptx; accolade run --acc-save-temps *.o; test -s program.ptx");
    project.is_ok("ld -r main.o scaling.o -o both.o; accolade fc -Wl,-s,--gc-sections both.o; ./a.out");
}

fn only_the_chosen_members_of_an_archive_count() {
    let project = two_objects();
    project.exits(0, "accolade fc --acc=gpu -c unused.f90; ar rc libboth.a unused.o scaling.o");
    project.is_ok("accolade fc -Wl,-s,--gc-sections main.o -L. -lboth; ./a.out");
    let whole = "accolade fc main.o -Wl,--whole-archive libboth.a -Wl,--no-whole-archive";
    project.prints(1, whole, &["unused.f90:3:"]);
    project.exits(1, "test -e a.out");
}

fn lld_and_link_time_optimisation() {
    let project = two_objects();
    project.is_ok("ar rc lib.a scaling.o; accolade fc -fuse-ld=lld -Wl,--gc-sections main.o lib.a; ./a.out");
    project.is_ok("accolade fc --acc=gpu -flto -c scaling.f90 main.f90; accolade fc -flto -fuse-ld=lld *.o; ./a.out");
}

fn a_shared_library_has_kernels_and_routines() {
    two_objects().is_ok("accolade fc -shared scaling.o -o libs.so; accolade fc main.o ./libs.so; ./a.out");
}

fn only_the_user_moves_a_program_to_the_host() {
    let project = Project::new(&[("t.f90", WHERE)]);
    project.prints(0, "accolade fc --acc=gpu t.f90; ./a.out", &["T F"]);
    project.prints(1, "CUDA_VISIBLE_DEVICES= ./a.out", &["ACC_DEVICE_TYPE=host"]);
    project.prints(0, "CUDA_VISIBLE_DEVICES= ACC_DEVICE_TYPE=host ./a.out", &["F T"]);
    project.prints(0, "accolade fc -acc=gpu -gpu=managed -c t.f90", &["warning: `-acc=gpu` asks for a GPU"]);
}

fn what_cannot_run_is_named_at_its_line() {
    let types = "type t; real, allocatable :: a(:); end type; type(t) :: u(2), v(2)";
    let cases = [
        ("real :: x", "call outside(x)", "a kernel calls `outside`, which has no code for the GPU"),
        ("real(10) :: q(2)", "q = q * q", "a GPU has no `real(10)`"),
        ("real :: x", "read *, x", "a kernel cannot do this input or output"),
        ("real :: x", "call random_number(x)", "`RandomNumber` of flang's run-time library"),
        (types, "u = v", "cannot assign an object that is polymorphic, or has allocatable components"),
        (types, "forall (i = 1:2) u(i) = v(i)", "cannot assign an object"),
        (types, "block; type(t) :: w; w%a = [1.0]; end block", "cannot make or destroy an object"),
        ("use openacc", "call acc_wait_all", "no routine of OpenACC's but `acc_on_device`"),
        ("real :: x(2)", "x = bessel_j0(x)", "libclc has no Bessel functions"),
    ];
    for (declarations, statement, message) in cases {
        let build = format!("ACCOLADE_GPU_MATH={LIBCLC} accolade fc --acc=gpu -w t.f90");
        let output = kernel(declarations, statement, "").exits(1, &build);
        let errors: Vec<_> = output.lines().filter(|line| line.contains("error")).collect();
        assert!(matches!(errors[..], [only] if only.starts_with("t.f90:3:") && only.contains(message)), "{output}");
    }
    let passed = "real :: b(400); call outside(f)";
    let procedures = "contains\nfunction f(i)\nf = b(i)\nend\nend\n";
    let project =
        Project::new(&[("t.f90", &format!("{passed}\n!$acc serial\nx = f(1)\n!$acc end serial\n{procedures}"))]);
    project.prints(1, "accolade fc --acc=gpu -c t.f90", &["t.f90:3:1: error: on a GPU, `f` cannot reach all"]);
    let routines = [
        (
            "use iso_c_binding; type(c_funptr) :: p; procedure(), pointer :: f\ncall c_f_procpointer(p, f); call f",
            "t.f90:9:29: error: a kernel cannot call",
        ),
        ("integer :: p, a(200000)\na = 0; a(p) = 1; p = a(2 * p)", "error: each lane needs 800"),
    ];
    let declarations = ["use iso_c_binding; type(c_funptr) :: a(2)", "integer :: a(2)"];
    for (declaration, (body, message)) in declarations.into_iter().zip(routines) {
        let routine = format!("subroutine inner(p)\n!$acc routine seq\n{body}\nend");
        kernel(declaration, "call inner(a(1))", &routine).prints(1, "accolade fc --acc=gpu -w t.f90", &[message]);
    }
}

fn what_no_kernel_reaches_is_no_error() {
    let routine = "subroutine aside(q, p)\n!$acc routine seq\nreal(10) q\nclass(*) p\nread *, q\nq = q * q\n\
                   select type (p)\ntype is (real)\np = 1\nend select\nend";
    kernel("", "print '(a)', 'ok'", routine).is_ok("accolade run --acc=gpu -w t.f90");
}

fn output_is_that_of_the_host() {
    let project = Project::new(&[("t.f90", OUTPUT)]);
    project.exits(0, "accolade fc --acc=gpu -w t.f90");
    assert_eq!(project.exits(0, "./a.out"), project.exits(0, "ACC_DEVICE_TYPE=host ./a.out"));
}

fn lanes_do_not_mix_their_lines() {
    let text = "!$acc parallel loop\ndo i = 1, 70\nprint *, i, 'squared is', i * i\nend do\nend\n";
    let expected: String = (1..=70).map(|i| format!(" {i} squared is {}\n", i * i)).collect();
    assert_eq!(Project::new(&[("t.f90", text)]).exits(0, "accolade run --acc=gpu t.f90 | sort -n"), expected);
}

fn a_kernel_ends_the_program() {
    let text = "\
real, pointer :: a(:)
n = command_argument_count()
!$acc parallel loop private(a)
do i = 1, 70
  if (n == 0) stop
  if (n == 1) stop 3
  if (n == 2) error stop 'no good'
  if (n == 3) then; nullify(a); deallocate(a); end if
  if (n == 4) write (10, *) i
  if (n == 5) print '(l1)', i
end do
print *, 'not reached'
end
";
    let project = Project::new(&[("t.f90", text)]);
    project.exits(0, "accolade fc --acc=gpu -w t.f90");
    let endings = [
        (0, "Fortran STOP"),
        (3, "Fortran STOP: code 3"),
        (1, "Fortran ERROR STOP: no good"),
        (1, "t.f90:8: error: the variable is not allocated"),
        (1, "t.f90:9: error: a kernel can write only to standard output"),
        (1, "t.f90:10: error: an item does not fit the type of its edit descriptor"),
    ];
    for (count, (status, line)) in endings.into_iter().enumerate() {
        let output = project.exits(status, &format!("./a.out{}", " x".repeat(count)));
        assert!(output.lines().last().is_some_and(|last| last.ends_with(line)), "{output}");
    }
}

fn the_library_agrees_with_the_host() {
    let project = Project::new(&[("math.F90", MATH), ("arrays.f90", ARRAYS)]);
    project.is_ok("accolade run --acc=gpu -w arrays.f90");
    project.is_ok(&format!("ACCOLADE_GPU_MATH={LIBCLC} accolade run --acc=gpu -w math.F90"));
}

/// libdevice comes with `ptxas`, and so is the math library here.
fn images_assemble() {
    let bessel = "!$acc serial copy(x)\nx = 1\nx = bessel_j0(x) + bessel_yn(2, x)\n!$acc end serial\n\
                  if (abs(x + 0.885485) < 1e-5) print '(a)', 'ok'\nend\n";
    let files = [("math.F90", MATH), ("bessel.f90", bessel), ("arrays.f90", ARRAYS), ("output.f90", OUTPUT)];
    let project = Project::new(&files);
    for (name, _) in files {
        project.exits(0, &format!("accolade fc --acc=gpu --acc-save-temps -w -g {name} -o {name}.out"));
        project.exits(0, &format!("ptxas -arch=sm_70 --warning-as-error {name}.out.ptx -o cubin"));
    }
    project.is_ok("grep -q '\\.loc' math.F90.out.ptx; ./math.F90.out");
    project.is_ok("./bessel.f90.out");
}

fn doctor_reports_gpus() {
    let project = Project::new(&[]);
    let found =
        ["ok      math      lib", "ok      driver    CUDA", "cc90", "ok      gpu       a test program builds and runs"];
    project.prints(0, "accolade doctor", &found);
    project.prints(0, "CUDA_VISIBLE_DEVICES= accolade doctor", &["absent  driver", "there is no GPU to run it on"]);
}

/// Without a twin no target for speed can be judged, which is the status 2.
fn the_archive_for_a_gpu_runs() {
    let project = Project::new(&[("sizes", "triad -DSIZE=1000 -DSTEPS=2\n")]);
    let pack = concat!(
        "ACCOLADE=accolade PROOF_SIZES=sizes PROOF_TESTS=loop_levels '",
        env!("CARGO_MANIFEST_DIR"),
        "/gpu/proof/pack'"
    );
    project.prints(0, &format!("{pack}; tar -xf accolade-proof.tar.xz"), &["1 tests"]);
    project.prints(2, "TMPDIR=$PWD accolade-proof/run", &["tests: 1 of 1 passed", "GB/s", "not judged: triad within"]);
    project.prints(1, "TMPDIR=$PWD CUDA_VISIBLE_DEVICES= accolade-proof/run", &["FAILED loop_levels"]);
}
