//! Fortran modules of any size, and flang's IR for them. They are meant to be compiled, not run.

use std::fmt::Write;
use std::process::Command;

use accolade_test_support::stdout_of;

/// The HLFIR of free-form `source`.
pub(crate) fn hlfir(source: &str) -> String {
    let modules = tempfile::tempdir().expect("a temporary folder");
    let mut flang = Command::new("flang-22");
    flang.args(["-fc1", "-fopenacc", "-emit-hlfir", "-ffree-form", "-x", "f95", "-", "-o", "-"]).current_dir(&modules);
    stdout_of(&mut flang, source).expect("the benchmarks need flang-22")
}

/// A loop nest with its directives; `n` varies the shape and the constants.
fn construct(n: usize) -> String {
    let (c, d) = (format!("{}.{:04}d0", n % 9, n * 7919 % 10_000), 1 + n % 3);
    let nest = |body: String| format!("do j = {d}, ny - {d}\ndo i = {d}, nx - {d}\n{body}\nend do\nend do");
    match n % 6 {
        0 => format!(
            "!$acc parallel loop collapse(2) async({d})\n{}\n!$acc wait",
            nest(format!("u(i, j) = {c} * (v(i - {d}, j) + v(i + {d}, j)) + dt * (v(i, j - {d}) + v(i, j + {d}))"))
        ),
        1 => format!(
            "!$acc parallel loop gang vector reduction(max:total) copyin(u)\n{}",
            nest(format!("total = max(total, abs(u(i, j) - {c} * v(i, j)))"))
        ),
        2 => format!(
            "!$acc data copy(u) copyin(v) if(nx > {n})\n!$acc kernels loop independent\n{}\n!$acc end data",
            nest(format!("if (v(i, j) > {c}) u(i, j) = sqrt(v(i, j)) / table(1 + mod(i, 64))"))
        ),
        3 => format!(
            "!$acc enter data copyin(v(1:nx, 1:{d}))\n!$acc parallel loop private(work) default(present)\n{}\n\
             !$acc exit data delete(v(1:nx, 1:{d}))",
            nest(format!("work({d}) = {c} * v(i, 1)\nu(i, j) = work({d}) + sin(dt)"))
        ),
        4 => format!(
            "!$acc kernels\nu(:, {d}) = {c} * v(:, {d}) + dt\n!$acc end kernels\n!$acc update self(u) if_present"
        ),
        _ => format!(
            "!$acc parallel loop tile(8, 8)\n{}",
            nest(format!("!$acc atomic\nu(1, j) = u(1, j) + {c} * v(i, j)"))
        ),
    }
}

/// A module of `procedures` subroutines with `constructs` compute constructs each; modules of different `seed`s differ.
pub(crate) fn kernels(procedures: usize, constructs: usize, seed: usize) -> String {
    let mut text = "module kernels\nreal(8) :: table(64) = 1\n!$acc declare copyin(table)\ncontains\n".to_owned();
    for p in 0..procedures {
        let shape = if p % 3 == 0 { ":, :" } else { "nx, ny" };
        _ = writeln!(text, "subroutine step{p}(nx, ny, dt, u, v, total)\ninteger :: nx, ny, i, j");
        _ = writeln!(text, "real(8) :: dt, total, work({}), u({shape}), v({shape})", 4 + p % 50);
        (0..constructs).for_each(|c| _ = writeln!(text, "{}", construct(seed + p * constructs + c)));
        text += "end subroutine\n";
    }
    text + "end module\n"
}

/// A module of `count` variables, each with a constructor and a destructor.
pub(crate) fn globals(count: usize) -> String {
    let declare = |n| format!("real :: g{n}({})\n!$acc declare create(g{n})\n", 1 + n % 100);
    format!("module globals\n{}end module\n", (0..count).map(declare).collect::<String>())
}

/// A module of `count` derived types. As for real applications, its IR is mostly the text of type descriptors.
pub(crate) fn derived_types(count: usize) -> String {
    let (mut types, mut procedures) = (String::new(), String::new());
    for t in 0..count {
        _ = writeln!(types, "type :: patch{t}\ninteger :: cells = {t}\nreal :: ghost(0:{})", 1 + t % 5);
        (0..5).for_each(|f| _ = writeln!(types, "real(8), allocatable :: f{f}({})", vec![":"; 1 + f % 3].join(",")));
        if t % 3 != 0 {
            _ = writeln!(types, "type(patch{}) :: coarse", t - 1);
        }
        types += "end type\n";
        _ = writeln!(procedures, "subroutine clear{t}(p)\ntype(patch{t}) :: p\ninteger :: i");
        procedures += "!$acc parallel loop\ndo i = 1, p%cells\np%f0(i) = 0\nend do\nend subroutine\n";
    }
    format!("module patches\n{types}contains\n{procedures}end module\n")
}
