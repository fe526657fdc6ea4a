//! When a device does queued work.

use accolade_test_support::Trial;

use crate::project::Project;

pub(crate) fn trials() -> Vec<Trial> {
    crate::trials![
        a_queued_download_happens_at_its_wait,
        a_construct_runs_at_its_wait_or_before_its_data_ends,
        an_upload_reads_the_host_at_once_but_after_a_download_on_its_queue,
        outlined_regions_wait_in_their_queues,
        a_wait_can_name_another_device
    ]
}

fn a_queued_download_happens_at_its_wait() {
    let main = "\
use openacc
integer :: a(4, 4) = 1, b(4) = 1
!$acc enter data copyin(a, b)
a = 2; b = 2
!$acc update self(a(2:2, :)) async(1)
!$acc exit data copyout(b) async(2)
!$acc wait(1) async(3)
if (any(a /= 2) .or. any(b /= 2)) error stop 1
!$acc wait(3)
if (any(a(2, :) /= 1) .or. sum(a) /= 28 .or. any(b /= 2)) error stop 2
do while (.not. acc_async_test(2))
end do
if (all(b == 1)) print *, 'ok'
end
";
    Project::new(&[("late.f90", main)]).is_ok("accolade run --acc=discrete late.f90");
}

fn a_construct_runs_at_its_wait_or_before_its_data_ends() {
    let main = "\
integer :: a(4) = 0
!$acc data copy(a)
do step = 1, 2
  !$acc parallel loop async(1)
  do i = 1, 4
    a(i) = a(i) + step
  end do
  !$acc update self(a)
  if (any(a /= step - 1)) error stop 1
  !$acc wait(1) if(step == 1)
end do
!$acc end data
if (all(a == 3)) print *, 'ok'
end
";
    Project::new(&[("late.f90", &format!("integer :: step\n{main}"))]).is_ok("accolade run --acc=discrete late.f90");
}

fn an_upload_reads_the_host_at_once_but_after_a_download_on_its_queue() {
    let main = "\
integer :: a(4) = 1, b(4) = 1
!$acc enter data copyin(a, b)
a = 2; b = 2
!$acc update self(a) async(1)
!$acc update device(b) async(1)
b = 3
!$acc update device(a) async(1)
!$acc exit data copyout(a, b) wait(1)
if (all(a == 1) .and. all(b == 2)) print *, 'ok'
end
";
    Project::new(&[("order.f90", main)]).is_ok("accolade run --acc=discrete order.f90");
}

fn outlined_regions_wait_in_their_queues() {
    let files = [("abi.h", include_str!("abi/abi.h")), ("main.c", include_str!("abi/deferred.c"))];
    Project::new(&files).is_ok("cc -Wall -Werror -c main.c; accolade fc main.o; ./a.out");
}

fn a_wait_can_name_another_device() {
    let main = "\
!$acc set device_num(1)
!$acc serial async(2)
print '(a)', 'first'
!$acc end serial
!$acc set device_num(0)
!$acc wait(devnum: 1: queues: 2)
!$acc serial
print '(a)', 'second'
!$acc end serial
!$acc wait(devnum: 1: 2)
end
";
    let project = Project::new(&[
        ("two.f90", main),
        ("bad.f90", "!$acc serial wait(devnum: 1: 2) wait(3)\n!$acc end serial\nend\n"),
    ]);
    assert_eq!(project.exits(0, "accolade fc --acc=gpu two.f90; STANDIN_DEVICES=2 ./a.out"), "first\nsecond\n");
    project.prints(
        1,
        "accolade fc bad.f90",
        &["bad.f90:1:33: error: a `wait` clause with `devnum` must be the only one"],
    );
}
