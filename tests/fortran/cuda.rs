//! The runtime's CUDA device, on the stand-in, called as lowered code calls it.

use accolade_test_support::Trial;

use crate::project::Project;

pub(crate) fn trials() -> Vec<Trial> {
    crate::trials![cuda_runs_kernels_and_moves_data, cuda_explains_what_goes_wrong, cuda_kernels_print_and_stop]
}

fn program(main: &str) -> Project {
    let main = format!("interface\nsubroutine scenario() bind(c)\nend\nend interface\n{main}\nend\n");
    let project = Project::new(&[
        ("abi.h", include_str!("abi/abi.h")),
        ("cuda.c", include_str!("abi/cuda.c")),
        ("kernels.ptx", include_str!("abi/kernels.ptx")),
        ("main.f90", &main),
    ]);
    project.exits(0, "cc -Wall -Werror -c cuda.c; flang-22 -c main.f90; accolade fc main.o cuda.o");
    project
}

fn cuda_runs_kernels_and_moves_data() {
    let project = program("call scenario");
    for (device, sums) in [("", "7 7\n"), ("discrete", "7 7\n"), ("host", "102 102\n")] {
        assert_eq!(project.exits(0, &format!("ACC_DEVICE_TYPE={device} SCENARIO=basics ./a.out")), sums);
    }
    for scenario in ["queues", "transfers", "libraries", "stack", "transfers ACCOLADE_POOL=0"] {
        assert_eq!(project.exits(0, &format!("SCENARIO={scenario} ./a.out")), "");
    }
    assert_eq!(project.exits(0, "STANDIN_DEVICES=3 ACC_DEVICE_NUM=1 SCENARIO=devices ./a.out"), "");
    project.prints(0, "ACC_DEVICE_NUM=5 SCENARIO=basics ./a.out", &["there is no device 5; using device 0", "7 7"]);
    project.prints(
        0,
        "ACCOLADE_TRACE=1 SCENARIO=basics ./a.out",
        &["upload `data`, 1200 bytes", "add.f90:3:1: launch"],
    );
    let profile = project.exits(0, "ACCOLADE_PROFILE=1 SCENARIO=basics ./a.out");
    assert!(profile.lines().any(|line| line.split_whitespace().skip(1).eq(["2", "0", "0", "add.f90:3"])), "{profile}");
}

fn cuda_explains_what_goes_wrong() {
    let project = program("call scenario");
    project.prints(1, "CUDA_VISIBLE_DEVICES= SCENARIO=basics ./a.out", &["finds no GPU", "ACC_DEVICE_TYPE=host"]);
    project.prints(
        1,
        "echo >libcuda.so.1; LD_LIBRARY_PATH=. SCENARIO=basics ./a.out",
        &["cannot be loaded", "ACC_DEVICE_TYPE=host"],
    );
    project.prints(0, "CUDA_VISIBLE_DEVICES= ACC_DEVICE_TYPE=host SCENARIO=basics ./a.out", &["102"]);
    let fault = project.exits(1, "SCENARIO=fault ./a.out");
    let parts = ["second.f90:8:1: error[kernel-fault]", "illegal memory access", "first.f90:4:1: note"];
    assert!(parts.iter().all(|part| fault.contains(part)) && !fault.contains("add.f90"), "{fault}");
    project.prints(1, "SCENARIO=too_large ./a.out", &["error[out-of-memory]", "`data` (1099511627776 bytes"]);
    project.prints(1, "SCENARIO=missing ./a.out", &["missing.f90:2:1: error[device]", "`absent`"]);
    project.prints(1, "ACCOLADE_STACK_SIZE=2k SCENARIO=stack ./a.out", &["stack.f90:2:1: error[kernel-fault]"]);
    project.prints(1, "echo nonsense >>kernels.ptx; SCENARIO=basics ./a.out", &["cannot load", "`nonsense`"]);
}

fn cuda_kernels_print_and_stop() {
    let project = program("print '(a)', 'before'\ncall scenario\nprint '(a)', 'after'");
    for (queue, kind, status, text) in [
        (-2, 0, 0, "before\ndevice\nafter\n"),
        (1, 0, 0, "before\nafter\ndevice\n"),
        (-2, 2, 7, "before\ndevice\nbye\n"),
        (1, 1, 7, "before\nafter\ndevice\nbye\n"),
        (-2, 3, 1, "before\ndevice\nbye\n"),
    ] {
        assert_eq!(project.exits(status, &format!("QUEUE={queue} KIND={kind} SCENARIO=talk ./a.out")), text);
    }
}
