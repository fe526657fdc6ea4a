//! What the runtime tells the user, and what needs several files.

use accolade_test_support::Trial;

use crate::project::Project;

pub(crate) fn trials() -> Vec<Trial> {
    crate::trials![
        a_fault_names_the_variable_and_prints_the_table,
        of_a_long_table_it_prints_what_matters,
        trace_and_profile,
        declare_reaches_across_files,
        a_declared_scalar_of_another_file_is_shared,
        so_is_one_that_is_bound_to_c_or_in_a_common_block,
        so_is_one_of_a_submodule_or_in_initialised_shared_storage,
        the_gaps_of_a_subarray_are_not_present,
        a_region_needs_one_address_for_a_variable,
        copies_that_nothing_can_observe_are_left_out,
        bind_reaches_routines_across_files,
        a_team_has_the_device_of_its_launcher,
        a_reduction_of_a_record_with_descriptors_is_refused,
        the_environment_names_the_default_device,
        the_sanitizer_tells_neighbours_in_a_pool_apart,
        sections_that_cannot_share_a_copy_are_refused,
        any_kind_of_accelerator_is_found,
        each_host_thread_has_its_current_device,
        the_api_takes_any_kind_of_integer,
        attach_is_given_the_pointer_itself,
        the_c_api
    ]
}

const FILL: &str = "\
integer :: a(4), b(2)
!$acc enter data create(b)
!$acc serial CLAUSE(a)
a = 1
!$acc end serial
end
";

fn a_fault_names_the_variable_and_prints_the_table() {
    let parts = ["fill.F90:3:", "error[not-present]: `a` (16 bytes)", "present table:", "`b` from"];
    Project::new(&[("fill.F90", &FILL.replace("CLAUSE", "present"))]).prints(
        1,
        "accolade run --acc=discrete fill.F90",
        &parts,
    );
}

fn of_a_long_table_it_prints_what_matters() {
    let main = "\
real :: a(8), others(2, 50)
!$acc enter data create(a(1:4))
do i = 1, 50
  !$acc enter data create(others(:, i))
end do
!$acc update self(a(6:8))
end
";
    let project = Project::new(&[("long.f90", main)]);
    project.prints(1, "accolade fc long.f90; ./a.out", &["`a(1:4)` from", "and 43 more"]);
    assert_eq!(project.exits(1, "ACCOLADE_TRACE=1 ./a.out").matches("` from").count(), 51);
}

fn trace_and_profile() {
    let project = Project::new(&[("fill.f90", &FILL.replace("CLAUSE", "copy"))]);
    assert_eq!(project.exits(0, "accolade fc --acc=discrete fill.f90; ./a.out"), "");
    project.prints(0, "ACCOLADE_TRACE=1 ./a.out", &["upload `a`, 16 bytes", "launch", "download `a`, 16 bytes"]);
    let profile = project.exits(0, "ACCOLADE_PROFILE=1 ./a.out");
    let row: Vec<&str> = profile.lines().last().unwrap().split_whitespace().collect();
    assert!(row[1..4] == ["1", "16", "16"] && row[4].ends_with("fill.f90:3"), "{profile}");
}

fn declare_reaches_across_files() {
    let state =
        "module state\ninteger, allocatable :: a(:)\ninteger, pointer :: p(:)\n!$acc declare create(a, p)\nend\n";
    let setup =
        "subroutine setup\nuse state\nallocate(a(2), p(2))\ndeallocate(p)\nallocate(p(3))\na = [1, 2, 3]\np = 4\nend\n";
    let total = "integer function total()\nuse state\n!$acc routine seq\ntotal = sum(a) + sum(p)\nend\n";
    let main = "\
use state
integer, external :: total
!$acc routine(total) seq
call setup
!$acc update device(a, p)
a = 0
p = 0
!$acc serial copyout(n)
n = total()
!$acc end serial
if (n == 18 .and. total() == 0) print *, 'ok'
end
";
    let files = [("state.f90", state), ("setup.f90", setup), ("total.f90", total), ("main.f90", main)];
    Project::new(&files).is_ok("accolade run --acc=discrete state.f90 setup.f90 total.f90 main.f90");
}

fn a_declared_scalar_of_another_file_is_shared() {
    let state = "module state\ninteger :: steps = 1, plain = 1\n!$acc declare copyin(steps)\nend\n";
    let main = "\
use state
!$acc serial
steps = steps + 1
plain = plain + 1
!$acc end serial
!$acc update self(steps)
if (steps == 2 .and. plain == 1) print *, 'ok'
end
";
    let project = Project::new(&[("state.f90", state), ("main.f90", main)]);
    project.is_ok("accolade run --acc=multicore state.f90 main.f90");
    project.is_ok("accolade run --acc=discrete state.f90 main.f90");
}

fn so_is_one_that_is_bound_to_c_or_in_a_common_block() {
    let state = "\
module state
integer, bind(c, name='Labelled') :: a
integer, bind(c), target :: b
integer, bind(c, name='') :: c
integer, bind(c) :: plain
integer :: d, e, f, other
common /first/ d, e /second/ f /third/ other
bind(c, name='Second') :: /second/
!$acc declare create(a, b, c, /first/, /second/)
end
module all
use state
end
";
    let main = "\
use all
!$acc serial
a = 1; b = 1; c = 1; e = 1; f = 1; plain = 1; other = 1
!$acc end serial
!$acc update self(a, b, c, e, f)
if (all([a, b, c, e, f] == 1) .and. plain == 0 .and. other == 0) print *, 'ok'
end
";
    let project = Project::new(&[("state.f90", state), ("main.f90", main)]);
    project.is_ok("accolade run --acc=multicore -fno-underscoring state.f90 main.f90");
    project.is_ok("accolade run --acc=discrete state.f90 main.f90");
}

fn so_is_one_of_a_submodule_or_in_initialised_shared_storage() {
    let state = "\
module state
integer :: pair(2) = 0, second, c = 0
equivalence (second, pair(2))
common /block/ c
!$acc declare copyin(second, /block/)
interface
module subroutine step
end
end interface
end
submodule(state) outer
end
submodule(state:outer) inner
integer :: k = 0
!$acc declare copyin(k)
end
";
    let main = "\
submodule(state:inner) body
contains
module procedure step
!$acc serial
second = 1; c = 1; k = 1
!$acc end serial
!$acc update self(second, c, k)
if (all([second, c, k] == 1)) print *, 'ok'
end
end
use state
call step
end
";
    let project = Project::new(&[("state.f90", state), ("main.f90", main)]);
    project.is_ok("accolade run --acc=discrete state.f90 main.f90");
    project.is_ok("cat state.f90 main.f90 > both.f90; accolade run --acc=discrete both.f90");
}

fn the_gaps_of_a_subarray_are_not_present() {
    let main = "\
use openacc
use iso_c_binding
real :: a(4, 4)
!$acc data create(a(1:1, :))
if (acc_is_present(a(2, 1)) .or. c_associated(acc_deviceptr(a(2, 1)))) error stop
if (acc_is_present(a(1:1, :)) .and. acc_is_present(a(1, 2))) print *, 'ok'
!$acc end data
end
";
    Project::new(&[("gaps.f90", main)]).is_ok("accolade run --acc=discrete gaps.f90");
}

fn a_region_needs_one_address_for_a_variable() {
    let pieces = "\
real :: a(4, 2)
!$acc data create(a(:, 1), a(:, 2))
!$acc serial
a = 1
!$acc end serial
!$acc end data
end
";
    let parts = ["pieces.f90:3:", "error[partially-present]: `a` (32 bytes)", "separate pieces"];
    Project::new(&[("pieces.f90", pieces)]).prints(1, "accolade run --acc=discrete pieces.f90", &parts);
}

fn copies_that_nothing_can_observe_are_left_out() {
    let main = "\
integer :: both(4) = 1, read(4) = 1, scratch(4) = 1, out(4), implied(4) = 1
integer(8) :: at(5)
!$acc serial copy(both) copyin(read, scratch) copyout(out, at)
scratch = read
out = scratch
both = both + implied
at = [loc(both(1)), loc(read(1)), loc(implied(1)), loc(scratch(1)), loc(out(1))]
!$acc end serial
print '(5l1)', at == [loc(both(1)), loc(read(1)), loc(implied(1)), loc(scratch(1)), loc(out(1))]
end
";
    let project = Project::new(&[("place.f90", main)]);
    project.prints(0, "accolade run place.f90", &["TTTFF"]);
    project.prints(0, "accolade run --sanitize place.f90", &["FFFFF"]);
}

fn bind_reaches_routines_across_files() {
    let choice = "\
module choice
contains
integer function on_device()
!$acc routine seq
on_device = 2
end
integer function which()
!$acc routine seq bind(on_device)
which = 1
end
end
";
    let outer = "integer function outer()\nuse choice, only: which\n!$acc routine seq\nouter = which()\nend\n";
    let main = "\
integer, external :: outer
!$acc routine(outer) seq
!$acc serial copyout(n)
n = outer()
!$acc end serial
if (n == 2 .and. outer() == 1) print *, 'ok'
end
";
    let project = Project::new(&[("choice.f90", choice), ("outer.f90", outer), ("main.f90", main)]);
    project.is_ok("accolade run choice.f90 outer.f90 main.f90");
    project.is_ok("accolade run --acc=multicore choice.f90 outer.f90 main.f90");
}

fn a_team_has_the_device_of_its_launcher() {
    let main = "\
use openacc
integer :: kinds(64)
call acc_set_device_type(acc_device_host)
!$acc parallel loop
do i = 1, 64
  kinds(i) = acc_get_device_type()
end do
if (all(kinds == acc_device_host)) print *, 'ok'
end
";
    Project::new(&[("team.f90", main)]).is_ok("ACC_NUM_CORES=3 accolade run team.f90");
}

fn a_reduction_of_a_record_with_descriptors_is_refused() {
    let text = "type t\nreal, allocatable :: x(:)\nend type\ntype(t) :: s\n!$acc serial reduction(+:s)\ns%x = 1\n!$acc end serial\nend\n";
    let parts = ["sum.f90:5:", "error: cannot make a private copy of `s`: its component `x`"];
    Project::new(&[("sum.f90", text)]).prints(1, "accolade fc -c sum.f90", &parts);
}

fn the_environment_names_the_default_device() {
    let main = "\
use openacc
call acc_set_device_type(acc_device_not_host)
if (acc_get_device_type() == acc_device_host) error stop
call acc_init(acc_device_default)
if (acc_get_device_type() == acc_device_host) print *, 'ok'
end
";
    Project::new(&[("host.f90", main)]).is_ok("ACC_DEVICE_TYPE=' Host ' accolade run --acc=discrete host.f90");
}

fn any_kind_of_accelerator_is_found() {
    let main = "\
use openacc
logical :: away
if (acc_get_device_type() /= acc_device_nvidia) error stop 1
if (acc_get_num_devices(acc_device_not_host) /= 1 .or. acc_get_num_devices(acc_device_radeon) /= 1) error stop 2
call acc_set_device_num(0, acc_device_radeon)
!$acc serial copyout(away)
away = acc_on_device(acc_device_radeon) .and. .not. acc_on_device(acc_device_host)
!$acc end serial
if (away .and. acc_get_device_type() == acc_device_radeon .and. acc_get_cuda_stream(1) == 0) print *, 'ok'
end
";
    let project = Project::new(&[("pick.f90", main)]);
    project.is_ok("ACC_DEVICE_TYPE=nvidia accolade run pick.f90");
    project.prints(1, "ACC_DEVICE_TYPE=nvidia accolade run --acc=multicore pick.f90", &["code 1"]);
}

fn each_host_thread_has_its_current_device() {
    let main = "\
use openacc
use omp_lib
integer :: kinds(0:1)
!$omp parallel num_threads(2)
if (omp_get_thread_num() == 1) call acc_set_device_type(acc_device_host)
!$omp barrier
kinds(omp_get_thread_num()) = acc_get_device_type()
!$omp end parallel
if (all(kinds == [acc_device_discrete, acc_device_host])) print *, 'ok'
end
";
    Project::new(&[("threads.f90", main)]).is_ok("accolade run -fopenmp threads.f90");
}

fn the_api_takes_any_kind_of_integer() {
    let main = "\
use openacc
integer(4) :: a(10) = 0, b(10) = 7
integer :: bytes = 40, queue = 4, device = 0
integer(acc_handle_kind) :: queues(2) = [integer :: acc_async_sync, 4]
call acc_set_device_num(dev_num=device, dev_type=acc_get_device_type())
call acc_create(data_arg=a, bytes=bytes)
call acc_copyin_async(b, async_arg=queue)
if (acc_wait_any(count=2, wait_arg=queues) /= 2) error stop
call acc_memcpy_d2d(a, b, bytes, device, device)
call acc_copyout_async(a(1), bytes, queue)
call acc_wait(wait_arg=queue)
if (all(a == 7) .and. acc_is_present(b, 40_2) .and. .not. acc_is_present(a)) print *, 'ok'
end
";
    let project = Project::new(&[("kinds.f90", main)]);
    project.is_ok("accolade run kinds.f90");
    project.is_ok("accolade run -fdefault-integer-8 kinds.f90");
}

fn attach_is_given_the_pointer_itself() {
    let gpu = "\
module gpu
use openacc, only: attach => acc_attach_async, put => acc_copyin
type box
  integer :: plain(16) = 1
  integer, allocatable :: a(:)
  class(box), pointer :: next
end type
end
";
    let setup = "\
subroutine setup(b)
use gpu
type(box) :: b
call put(b); call put(b%a); call put(b%next)
call attach(b%a, 1); call attach(b%next, 1); call attach(b%plain, 1)
end
";
    let main = "\
use gpu
type(box) :: b
allocate (b%a(4), source=1)
allocate (b%next)
call setup(b)
!$acc serial present(b) wait
b%a = 5
b%next%plain = 5
!$acc end serial
if (any(b%a /= 1) .or. any(b%next%plain /= 1)) error stop
!$acc update self(b%a, b%next%plain)
if (all(b%a == 5) .and. all(b%next%plain == 5)) print *, 'ok'
end
";
    let files = [("gpu.f90", gpu), ("setup.f90", setup), ("main.f90", main)];
    Project::new(&files).is_ok("accolade run gpu.f90 setup.f90 main.f90");
}

fn sections_that_cannot_share_a_copy_are_refused() {
    let text = "\
subroutine count(a)
integer :: a(EXTENT)
!$acc parallel loop reduction(+:a(1)) reduction(OPERATOR:a(9))
do i = 1, 4
  a(1) = a(1) + 1
end do
end
";
    let project = Project::new(&[("count.F90", text)]);
    project.prints(1, "accolade fc -c -DEXTENT=9 -DOPERATOR=max count.F90", &["count.F90:3:", "another kind"]);
    project.prints(1, "accolade fc -c '-DEXTENT=*' -DOPERATOR=+ count.F90", &["count.F90:3:", "assumed-size"]);
}

fn the_sanitizer_tells_neighbours_in_a_pool_apart() {
    let main = "\
use openacc
use iso_c_binding
real :: a(8), b(8)
type(c_ptr) :: pool
pool = acc_malloc(64_c_size_t)
call acc_map_data(a, pool, 32_c_size_t)
call acc_map_data(b, transfer(transfer(pool, 0_c_intptr_t) + 32, pool), 32_c_size_t)
!$acc serial present(a, b)
a = 1
b = 2
!$acc end serial
!$acc update self(a, b)
call acc_unmap_data(a)
call acc_unmap_data(b)
if (all(a == 1) .and. all(b == 2)) print *, 'ok'
end
";
    Project::new(&[("pool.f90", main)]).is_ok("accolade run --sanitize pool.f90");
}

fn the_c_api() {
    let c = "\
#include <openacc.h>
int through_device(void) {
  int host = 1, two = 2;
  int *device = acc_copyin(&host, sizeof host);
  acc_memcpy_to_device(device, &two, sizeof two);
  if (host != 1 || acc_hostptr(device) != &host || acc_deviceptr(&host) != device) return 0;
  acc_copyout(&host, sizeof host);
  return acc_is_present(&host, sizeof host) ? 0 : host;
}
";
    let main = "use openacc\ninterface\ninteger function through_device() bind(c)\nend\nend interface\n\
                if (through_device() == 2) print *, 'ok'\nend\n";
    Project::new(&[("api.c", c), ("main.f90", main)]).is_ok(
        "cc -Wall -Werror -c api.c -I\"$(accolade doctor | sed -n 's/^ok *headers *//p')\"
         accolade run --acc=discrete main.f90 api.o",
    );
}
