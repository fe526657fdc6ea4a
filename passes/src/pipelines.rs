//! The chain of passes for each mode of `accolade fc`.

use crate::PipelineInfo;

/// The passes of a mode, given those that only some modes have.
macro_rules! lowering {
    ($mode:literal, before_data: $before_data:literal, threads: $threads:literal, last: $last:literal) => {
        concat!(
            "flang-repair-loops,flang-repair-private-uses,",
            // The dependence analysis needs the variables that the data passes hide behind calls.
            $before_data,
            "acc-bind-calls,acc-initialize-fir-analyses,",
            "openacc-legalize-data-values{apply-to-acc-data-construct=false},acc-implicit-data,",
            "openacc-legalize-data-values{apply-to-acc-data-construct=false},flang-repair-recipes,",
            "flang-repair-implicit-clauses,",
            "acc-declare-to-runtime{mode=",
            $mode,
            "},acc-data-to-runtime{mode=",
            $mode,
            "},",
            "acc-fork-loops,acc-inline-recipes,acc-lower-loops,acc-lower-constructs,",
            "acc-lower-atomics{threads=",
            $threads,
            "},",
            $last,
            "acc-finish-lowering",
        )
    };
}

pub(crate) const MULTICORE: PipelineInfo = PipelineInfo::new(
    "acc-lower-multicore",
    "Lower flang's OpenACC to threads that share the host's memory",
    lowering!("multicore", before_data: "acc-schedule-loops,acc-relax-reductions,", threads: true, last: ""),
);

pub(crate) const DISCRETE: PipelineInfo = PipelineInfo::new(
    "acc-lower-discrete",
    "Lower flang's OpenACC to threads with separate device memory",
    lowering!(
        "discrete",
        before_data: "acc-schedule-loops,acc-relax-reductions,acc-implicit-routine,",
        threads: true,
        last: "acc-mark-device-threads,"
    ),
);

pub(crate) const SERIAL: PipelineInfo = PipelineInfo::new(
    "acc-lower-serial",
    "Lower flang's OpenACC to one thread, with no OpenMP",
    lowering!("serial", before_data: "", threads: false, last: ""),
);

pub(crate) const SANITIZE: PipelineInfo = PipelineInfo::new(
    "acc-lower-sanitize",
    "Lower flang's OpenACC to one thread with separate device memory, and check every access",
    lowering!(
        "sanitize",
        before_data: "acc-implicit-routine,",
        threads: false,
        last: "acc-mark-device-threads,acc-sanitize,"
    ),
);
