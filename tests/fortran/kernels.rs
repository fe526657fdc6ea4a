//! How kernels use the GPU: what the stand-in counts, and what `ptxas` says.

use std::fs;
use std::path::Path;

use accolade_test_support::Trial;

use crate::project::Project;
use crate::{trial, trials as named};

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = named![
        neighbouring_lanes_touch_neighbouring_addresses,
        a_reduction_gives_the_same_bits_in_any_order,
        the_lanes_of_a_gang_do_not_race,
        loops_under_conditions_take_many_gangs,
        loops_that_repeat_take_many_gangs,
        a_gang_frees_its_temporaries,
        explain_gives_the_mapping,
    ];
    for entry in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/kernels")).unwrap() {
        let path = entry.unwrap().path();
        if path.extension().is_some_and(|extension| extension == "F90") {
            let name = format!("{} needs neither heap nor spills", path.file_name().unwrap().display());
            trials.push(trial(&["ptxas"], name, move || is_lean(&fs::read_to_string(path).unwrap())));
        }
    }
    trials
}

fn is_lean(source: &str) {
    let script =
        "accolade fc --acc=gpu -O2 --acc-save-temps a.F90 -o a; ptxas -arch=sm_90 --warning-as-error -v a.ptx -o cubin";
    let project = Project::new(&[("a.F90", source)]);
    let report = project.exits(0, script);
    let frames: Vec<_> = report.lines().filter(|line| line.contains("spill stores")).collect();
    assert!(!frames.is_empty() && frames.iter().all(|line| line.contains(" 0 bytes spill stores")), "{report}");
    project.exits(1, "grep malloc a.ptx");
}

const NESTS: &str = "
real(8) :: a(256, 6, 4), b(256, 6, 4), s(6)
a = 1; b = 2
!$acc data copy(a) copyin(b) copyout(s)
!$acc parallel loop collapse(3)
do k = 1, 4; do j = 1, 6; do i = 1, 256
  a(i, j, k) = a(i, j, k) + b(i, j, k)
end do; end do; end do
!$acc kernels
do k = 1, 4; do j = 1, 6; do i = 1, 256
  a(i, j, k) = a(i, j, k) * b(i, j, k)
end do; end do; end do
a = a - b
!$acc end kernels
!$acc parallel loop gang
do j = 1, 6
  t = 0
  !$acc loop vector reduction(+:t)
  do i = 1, 256
    t = t + a(i, j, 1)
  end do
  s(j) = t
end do
!$acc end data
if (any(s /= 1024)) error stop
end";

fn neighbouring_lanes_touch_neighbouring_addresses() {
    let report = Project::new(&[("a.f90", NESTS)]).exits(0, "STANDIN_COUNTS=1 accolade run --acc=gpu a.f90");
    assert_eq!(report.lines().count(), 4, "{report}");
    for line in report.lines() {
        let numbers: Vec<usize> = line.split(' ').filter_map(|word| word.parse().ok()).collect();
        let &[blocks, threads, bytes, sectors] = &numbers[..] else { panic!("{line}") };
        // A sector has 32 bytes, of which a strided access would use 8.
        assert!(blocks > 1 && threads == 128 && bytes >= 24 * sectors, "{line}");
    }
}

fn a_reduction_gives_the_same_bits_in_any_order() {
    let source = "
real :: s
complex :: z
s = 0; z = 1
!$acc parallel loop reduction(+:s) reduction(*:z)
do i = 1, 20000
  s = s + 1.0 / i**0.3
  z = z * cmplx(cos(1.0 / i), sin(1.0 / i))
end do
print '(3z9)', s, z
end";
    let script = "accolade fc --acc=gpu a.f90; for n in 1 2 3 4; do STANDIN_SEED=$n ./a.out; done | uniq | wc -l";
    assert_eq!(Project::new(&[("a.f90", source)]).exits(0, script), "1\n");
}

fn the_lanes_of_a_gang_do_not_race() {
    let source = include_str!("../programs/correct/gang_private_arguments.f90");
    Project::new(&[("a.f90", source)]).is_ok("STANDIN_RACES=1 accolade run --acc=gpu -w a.f90");
}

fn loops_under_conditions_take_many_gangs() {
    let source = "
real :: a(4096)
n = command_argument_count()
!$acc kernels
if (n == 0) then
  a = 1
end if
!$acc end kernels
end";
    let report = Project::new(&[("a.f90", source)]).exits(0, "STANDIN_COUNTS=1 accolade run --acc=gpu a.f90");
    let blocks: Vec<usize> = report.lines().filter_map(|line| line.split(' ').find_map(|it| it.parse().ok())).collect();
    assert!(matches!(blocks[..], [blocks] if blocks > 1), "{report}");
}

fn loops_that_repeat_take_many_gangs() {
    let source = "
real :: a(4096)
a = 0
!$acc kernels
do k = 1, 3
  do i = 1, 4096
    a(i) = a(i) + k
  end do
  a = a(1) + a(2)
end do
do while (a(1) < 100)
  select case (int(a(1)))
  case (:50)
    a = 2 * a
  case default
    a = a + 60
  end select
end do
!$acc end kernels
if (any(a /= 148)) error stop
end";
    let report = Project::new(&[("a.f90", source)]).exits(0, "STANDIN_COUNTS=1 accolade run --acc=gpu a.f90");
    let blocks = report.lines().filter_map(|line| line.split(' ').find_map(|it| it.parse::<usize>().ok()));
    assert_eq!(blocks.filter(|&blocks| blocks > 1).count(), 9, "{report}");
}

fn a_gang_frees_its_temporaries() {
    let source = "
real :: a(10000)
a = 1
n = size(a)
!$acc parallel vector_length(32)
k = 0
do
  k = k + 1
  call first(a(:n) + k, x)
  if (x > 40) exit
end do
a(1) = x
!$acc end parallel
if (a(1) == 41) print '(a)', 'ok'
contains
subroutine first(values, x)
  !$acc routine vector
  real :: values(:)
  x = values(1)
end
end";
    Project::new(&[("a.f90", source)]).is_ok("ACCOLADE_HEAP_SIZE=512K accolade run --acc=gpu a.f90");
}

fn explain_gives_the_mapping() {
    let parts = [
        "5:7: remark[loop]: runs in parallel: on the gangs and their lanes",
        "10:1: remark[loop]: runs in parallel: on the gangs and their lanes",
        "remark[loop]: runs in parallel: as a part of the loop around it",
        "15:7: remark[loop]: runs in parallel: on the gangs\n",
        "remark[loop]: runs in parallel: on the lanes of a gang",
        "is a kernel of many gangs with 128 lanes",
    ];
    Project::new(&[("a.f90", NESTS)]).prints(0, "accolade fc --acc=gpu -Minfo -fsyntax-only a.f90", &parts);
}
