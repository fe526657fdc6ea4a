//! Calls from device code: of procedures of other files that have no interface, and of those that are passed on.

use accolade_test_support::Trial;

use crate::project::Project;
use crate::trial;

const ROUTINES: &str = "\
subroutine lanes(a)
  !$acc routine vector
  integer :: a(1000)
  !$acc loop vector
  do i = 1, 1000
    a(i) = a(i) + 1
  end do
end
subroutine gangs(a)
  !$acc routine gang
  integer :: a(4000)
  !$acc loop gang
  do i = 1, 4000
    a(i) = a(i) + 10
  end do
end
subroutine slow(a)
  integer :: a(1000)
  error stop 'the device must not call this'
end
subroutine fast(a)
  !$acc routine worker
  integer :: a(1000)
  !$acc loop worker
  do i = 1, 1000
    a(i) = a(i) + 100
  end do
end
integer function plain(i)
  !$acc routine seq
  plain = 1000 * i
end
";

const MODULE: &str = "module old\nexternal gangs\n!$acc routine(gangs) gang\nend\nmodule older\nuse old\nend\n";

const MAIN: &str = "\
use older
integer :: a(1000, 4)
integer, external :: plain
!$acc routine(lanes) vector
!$acc routine(slow) worker bind(fast)
!$acc routine(plain)
a = 0
!$acc parallel num_gangs(3)
call gangs(a)
!$acc end parallel
!$acc parallel loop gang
do j = 1, 4
  call lanes(a(1, j))
  call slow(a(1, j))
  a(1, j) = a(1, j) + plain(j)
end do
if (all(a(2:, :) == 111) .and. all(a(1, :) == [1111, 2111, 3111, 4111])) print '(a)', 'ok'
end
";

const CALLBACK: &str = "\
subroutine outer(step)
  integer :: step, results(4)
  call apply(count_up, step)
  !$acc parallel loop
  do i = 1, 4
    results(i) = next(i)
  end do
  associate (step => results(4))
    if (step == 14) print '(a)', 'ok'
  end associate
contains
  subroutine count_up(n)
    n = n + 1
  end subroutine
  function next(k)
    next = k * step + 1
    call count_up(next)
  end function
end
subroutine apply(change, n)
  call change(n)
end
n = 2
call outer(n)
end
";

pub(crate) fn trials() -> Vec<Trial> {
    let tools = |mode| if mode == "gpu" { &["llvm-link-22"][..] } else { &[] };
    let levels = |mode| trial(tools(mode), format!("externals/levels --acc={mode}"), move || levels_apply(mode));
    let mut trials = Vec::from(["discrete", "multicore", "gpu"].map(levels));
    trials.push(trial(tools("gpu"), "externals/levels_must_agree", levels_must_agree));
    trials.push(trial(tools("gpu"), "externals/what_lanes_cannot_call", what_lanes_cannot_call));
    trials.push(trial(tools("gpu"), "externals/a_callback_is_also_called_by_name", a_callback_is_also_called_by_name));
    trials.push(trial(&[], "externals/the_hosts_memory_is_refused", the_hosts_memory_is_refused));
    trials
}

fn levels_apply(mode: &str) {
    let project = Project::new(&[("routines.f90", ROUTINES), ("old.f90", MODULE), ("main.f90", MAIN)]);
    project
        .is_ok(&format!("for f in routines old main; do accolade fc --acc={mode} -c $f.f90; done; accolade run *.o"));
    project.is_ok(&format!("cat old.f90 main.f90 routines.f90 >all.f90; accolade run --acc={mode} -w all.f90"));
}

fn levels_must_agree() {
    let cases = [
        (
            "",
            "call lanes(a)",
            "t.f90:4:1: error: a kernel calls `lanes` as a `seq` routine, but it is defined as a `vector`",
        ),
        ("routine(gangs) worker", "call gangs(a)", "`gangs` as a `vector` routine, but it is defined as a `gang`"),
        ("routine(plain) vector", "a(1) = plain(1)", "`plain` as a `vector` routine, but it is defined as a `seq`"),
        ("routine(nowhere) vector", "call nowhere", "a kernel calls `nowhere`, which has no code for the GPU"),
        ("routine(gangs) gang(dim:1+1)", "call gangs(a)", "`gangs` has no interface, so the `dim`"),
    ];
    for (directive, call, message) in cases {
        let source =
            format!("integer a(4000), plain\n!$acc {directive}\n!$acc parallel\n{call}\n!$acc end parallel\nend");
        let project = Project::new(&[("routines.f90", ROUTINES), ("t.f90", &source)]);
        project.prints(1, "accolade fc --acc=gpu routines.f90 t.f90", &[message]);
    }
}

fn what_lanes_cannot_call() {
    let routine = |own: &str, other: &str| {
        format!(
            "recursive subroutine {own}(n)\n!$acc routine vector\n!$acc routine({other}) vector\nm = n - 1\n\
             if (n > 0) call {other}(m)\nend\n"
        )
    };
    let main = "!$acc routine(ping) vector\n!$acc parallel\ncall ping(3)\n!$acc end parallel\nend\n";
    let masked = "real a(9)\n!$acc routine(f) vector\n!$acc parallel\nwhere (a > 0) a = f()\n!$acc end parallel\nend\n";
    let (ping, pong) = (routine("ping", "pong"), routine("pong", "ping"));
    let project = Project::new(&[("a.f90", &ping), ("b.f90", &pong), ("main.f90", main), ("masked.f90", masked)]);
    let message = "a.f90:1:1: error: on a GPU, `ping` cannot call itself through another file";
    project.prints(1, "accolade fc --acc=gpu a.f90 b.f90 main.f90", &[message]);
    project.exits(0, "cat a.f90 b.f90 >both.f90; accolade run --acc=gpu both.f90 main.f90");
    project.prints(1, "accolade fc --acc=gpu -c masked.f90", &["masked.f90:4:", "cannot be called in `where`"]);
}

fn a_callback_is_also_called_by_name() {
    let project = Project::new(&[("t.f90", CALLBACK)]);
    for mode in ["discrete", "gpu"] {
        project.is_ok(&format!("accolade run --acc={mode} -Wl,--no-warn-execstack t.f90"));
    }
}

fn the_hosts_memory_is_refused() {
    let declarations = [
        "real :: b(4); call outside(set)",
        "real, save :: b(4), c(4); equivalence (b, c)",
        "real :: b(4), c(4); pointer (p, b); p = loc(c)",
    ];
    for declaration in declarations {
        let construct = "!$acc serial copy(b)\ncall set\n!$acc end serial";
        let source = format!("{declaration}\n{construct}\ncontains\nsubroutine set\nb = 1\nend\nend\n");
        let project = Project::new(&[("t.f90", &source)]);
        project.prints(1, "accolade fc -c t.f90", &["t.f90:3:1: error: with separate memory, `set` cannot reach"]);
        project.exits(0, "accolade fc --acc=multicore -c t.f90");
    }
}
