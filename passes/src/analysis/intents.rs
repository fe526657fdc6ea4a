//! What a procedure whose code we lack does with its arguments: by its interface, or because it is a well-known
//! library's.

use accolade_dialects::fir::{self, mangle};
use accolade_ir_core::{Op, ValueId};

/// What a procedure does with the data of an argument.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    /// It reads it.
    In,
    /// It writes it.
    Out,
    /// It reads and then writes it.
    InOut,
}

impl Intent {
    /// The attribute of a function's declaration that holds the intents of its dummy arguments.
    pub const ATTRIBUTE: &str = "accolade.intents";
    const LETTERS: [(char, Self); 3] = [('r', Self::In), ('w', Self::Out), ('u', Self::InOut)];

    /// The value of the [`ATTRIBUTE`](Self::ATTRIBUTE) for these intents.
    pub fn spell(intents: &[Option<Self>]) -> String {
        let letter =
            |intent: &Option<Self>| Self::LETTERS.iter().find(|it| Some(it.1) == *intent).map_or('-', |it| it.0);
        intents.iter().map(letter).collect()
    }

    fn parse(letters: &str) -> Vec<Option<Self>> {
        letters.chars().map(|letter| Some(Self::LETTERS.iter().find(|it| it.0 == letter)?.1)).collect()
    }

    pub(crate) fn reads(self) -> bool {
        self != Self::Out
    }

    pub(crate) fn writes(self) -> bool {
        self != Self::In
    }
}

/// Libraries that cannot name a program's variables, by the start of their routines' names.
const LIBRARIES: [&str; 10] = ["mpi_", "pmpi_", "omp_", "nf_", "nf90", "nfmpi_", "h5", "nvtx", "roctx", "dr_hook"];
/// The most used routines of BLAS and LAPACK, without the letter for their type.
const LINEAR_ALGEBRA: [&str; 18] = [
    "axpy", "copy", "dot", "nrm2", "scal", "gemv", "gemm", "trsm", "syrk", "gesv", "getrf", "getrs", "getri", "potrf",
    "syev", "heev", "gtsv", "gbsv",
];

/// The buffers of MPI, by the names of the routines without `mpi_`, and without the `i` of those that do not block. A
/// buffer that only some ranks read, as that of `mpi_bcast`, counts as written.
const MPI_BUFFERS: [(&str, &[&str]); 11] = [
    ("r", &["send", "bsend", "ssend", "rsend", "put", "accumulate"]),
    ("w", &["recv", "mrecv", "bcast", "get"]),
    ("u", &["sendrecv_replace"]),
    ("rw", &["reduce", "allreduce", "scan", "exscan", "reduce_scatter", "reduce_scatter_block"]),
    ("r--w", &["gather", "gatherv", "allgather", "allgatherv", "alltoall", "scatter", "pack", "unpack"]),
    ("r--w", &["neighbor_allgather", "neighbor_allgatherv", "neighbor_alltoall"]),
    ("r---w", &["alltoallv", "alltoallw", "scatterv", "neighbor_alltoallv", "neighbor_alltoallw"]),
    ("r----w", &["sendrecv"]),
    ("-r", &["file_write", "file_write_all", "file_write_ordered", "file_write_shared"]),
    ("-w", &["file_read", "file_read_all", "file_read_ordered", "file_read_shared"]),
    ("--r", &["file_write_at", "file_write_at_all"]),
];

/// The routines of NetCDF, PnetCDF and HDF5 that move data, by the start of their names, with what they do to every
/// argument after the first two.
const FILE_ROUTINES: [(Intent, &[&str]); 2] = [
    (Intent::In, &["nf90_put_", "nf_put_", "nf90mpi_put_", "nfmpi_put_", "h5dwrite", "h5awrite", "h5ltmake_dataset"]),
    (Intent::Out, &["nf90_get_", "nf_get_", "nf90mpi_get_", "nfmpi_get_", "h5dread", "h5aread", "h5ltread_dataset"]),
];

fn library_name(symbol: &str) -> String {
    mangle::source_name(symbol).trim_end_matches('_').to_ascii_lowercase()
}

/// Whether `symbol` is a routine of a well-known library.
pub(crate) fn is_library(symbol: &str) -> bool {
    let name = library_name(symbol);
    let is_algebra = name.strip_prefix(['s', 'd', 'c', 'z']).is_some_and(|stem| LINEAR_ALGEBRA.contains(&stem));
    is_algebra || LIBRARIES.iter().any(|prefix| name.starts_with(prefix))
}

pub(crate) fn is_mpi(symbol: &str) -> bool {
    library_name(symbol).trim_start_matches('p').starts_with("mpi_")
}

/// The intents of the buffers that `call` passes to `symbol`, if that is a routine of a well-known library.
pub(crate) fn of_library(call: Op<'_>, symbol: &str, arguments: &[ValueId]) -> Option<Vec<Option<Intent>>> {
    let name = library_name(symbol);
    let mut intents = match name.trim_start_matches('p').strip_prefix("mpi_") {
        Some(routine) => of_mpi(routine.trim_end_matches("ts").trim_end_matches("_f08").trim_end_matches("_f"))?,
        None => {
            let (intent, _) = FILE_ROUTINES.iter().find(|(_, names)| names.iter().any(|it| name.starts_with(it)))?;
            let position = if name.contains("mpi_") && !name.starts_with("nf90") || name.starts_with("nf_") {
                arguments.len().checked_sub(1)?
            } else if name.starts_with("h5ltmake") {
                4
            } else {
                2
            };
            (0..=position).map(|index| (index == position).then_some(*intent)).collect()
        }
    };
    if arguments.first().is_some_and(|&first| is_in_place(call, first)) {
        intents.iter_mut().for_each(|intent| *intent = (*intent == Some(Intent::Out)).then_some(Intent::InOut));
    }
    Some(intents)
}

fn of_mpi(routine: &str) -> Option<Vec<Option<Intent>>> {
    let names = [routine, routine.strip_prefix('i').unwrap_or(routine)];
    let listed = MPI_BUFFERS.iter().find(|(_, routines)| names.iter().any(|name| routines.contains(name)));
    listed.map(|(letters, _)| *letters).or(routine.starts_with("file_read_at").then_some("--w")).map(Intent::parse)
}

fn is_in_place(call: Op<'_>, argument: ValueId) -> bool {
    fir::Place::of(call.unit(), argument)
        .declarations()
        .any(|(it, _)| mangle::source_name(it.uniq_name()) == "mpi_in_place")
}

/// All that is known of what `call` does with its first `arguments`. `declaration` is that of `symbol`.
pub(crate) fn of_call(
    call: Op<'_>,
    symbol: &str,
    declaration: Option<Op<'_>>,
    arguments: &[ValueId],
) -> Vec<Option<Intent>> {
    // They do not fit the arguments of a function whose result is passed too.
    let letters =
        declaration.and_then(|it| it.cx().as_str(it.attr(Intent::ATTRIBUTE)?)).filter(|it| it.len() == arguments.len());
    let declared = Intent::parse(letters.unwrap_or_default());
    let Some(buffers) = of_library(call, symbol, arguments) else { return declared };
    // Such a routine only reads its other arguments, but for a status and an error code at the end.
    let intent = |index: usize| {
        let known = [&buffers, &declared].into_iter().find_map(|intents| *intents.get(index)?);
        known.or((index + 2 < arguments.len()).then_some(Intent::In))
    };
    (0..arguments.len()).map(intent).collect()
}
