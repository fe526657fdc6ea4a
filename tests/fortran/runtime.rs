//! What the runtime tells the user, and what needs several files.

use accolade_test_support::Trial;

use crate::project::Project;

pub(crate) fn trials() -> Vec<Trial> {
    crate::trials![
        a_fault_names_the_variable_and_prints_the_table,
        trace_and_profile,
        declare_reaches_across_files,
        a_declared_scalar_of_another_file_is_shared,
        so_is_one_that_is_bound_to_c_or_in_a_common_block,
        so_is_one_of_a_submodule_or_in_initialised_shared_storage,
        the_gaps_of_a_subarray_are_not_present,
        a_region_needs_one_address_for_a_variable,
        the_environment_names_the_default_device,
        the_sanitizer_tells_neighbours_in_a_pool_apart,
        sections_that_cannot_share_a_copy_are_refused,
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
    project.is_ok("accolade run state.f90 main.f90");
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
    project.is_ok("accolade run -fno-underscoring state.f90 main.f90");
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
    let overlap = "\
real :: a(8), tail(4)
equivalence (a(5), tail)
!$acc serial
tail(1) = 1
a(1) = 2
!$acc end serial
end
";
    let project = Project::new(&[("pieces.f90", pieces), ("overlap.f90", overlap)]);
    let fault = "error[partially-present]: `a` (32 bytes)";
    project.prints(1, "accolade run --acc=discrete pieces.f90", &["pieces.f90:3:", fault, "separate pieces"]);
    project.prints(1, "accolade run --acc=discrete overlap.f90", &["overlap.f90:3:", fault, "`tail`"]);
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
    Project::new(&[("host.f90", main)]).is_ok("ACC_DEVICE_TYPE=host accolade run --acc=discrete host.f90");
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
