//! The options of nvfortran and gfortran. `docs/options.md` shows this table, and a test keeps it in step.

use super::Meaning::{self, Code, Dependencies, Flang, Harmless, Notes, Quiet, Refused, Source, Targets, Unchecked};
use super::Rule;

const fn rule(spellings: &'static str, meaning: Meaning) -> Rule {
    Rule { spellings, meaning }
}

/// The first rule that matches decides. What none matches goes to flang as it is.
pub(super) const RULES: &[Rule] = &[
    // OpenACC.
    rule("-fopenacc, -acc, -acc=*, -ta=*, -gpu=*", Targets),
    rule("-stdpar, -stdpar=*", Source(&[super::STDPAR])),
    rule("-Minfo, -Minfo=*, -fopt-info-omp*, -fopt-info-optimized-omp*, -fopt-info-all-omp*", Notes),
    rule("-Wno-openacc-extensions", Quiet(&[])),
    rule("-w, -silent, -Minform=severe, -Minform=fatal", Quiet(&["-w"])),
    rule("-M, -MM, -MD, -MMD, -MP, -MF *, -MF*, -MT *, -MT*, -MQ *, -MQ*", Dependencies),
    // How a source is read.
    rule("-I *, -I*, -isystem *, -isystem*, -idirafter *", Source(&["-I*"])),
    rule("-D *, -D*", Source(&["-D*"])),
    rule("-U *, -U*", Source(&["-U*"])),
    rule("-cpp, -Mpreprocess, -fpp", Source(&["-cpp"])),
    rule("-nocpp", Source(&["-nocpp"])),
    rule("-x f95-cpp-input, -xf95-cpp-input", Source(&["-xf95-cpp-input", "-cpp"])),
    rule("-x f77-cpp-input, -xf77-cpp-input", Source(&["-xf95-cpp-input", "-cpp", "-ffixed-form"])),
    rule("-x f77, -xf77", Source(&["-xf95", "-ffixed-form"])),
    rule("-ffree-form, -Mfree, -Mfreeform", Source(&["-ffree-form"])),
    rule("-ffixed-form, -Mfixed, -Mnofree, -Mnofreeform", Source(&["-ffixed-form"])),
    rule("-ffixed-line-length-*, -ffixed-line-length=*", Source(&["-ffixed-line-length=*"])),
    rule("-Mextend", Source(&["-ffixed-line-length=132"])),
    rule("-fd-lines-as-code, -Mdlines", Source(&["-fd-lines-as-code"])),
    rule("-fd-lines-as-comments, -Mnodlines", Source(&["-fd-lines-as-comments"])),
    rule("-fbackslash, -Mnobackslash", Source(&["-fbackslash"])),
    rule("-fno-backslash, -Mbackslash", Source(&["-fno-backslash"])),
    rule("-fimplicit-none, -Mdclchk", Source(&["-fimplicit-none"])),
    rule("-fno-implicit-none, -Mnodclchk", Source(&["-fno-implicit-none"])),
    rule("-r8, -Mr8", Source(&["-fdefault-real-8", "-fdefault-double-8"])),
    rule("-fdefault-real-8", Source(&["-fdefault-real-8"])),
    rule("-fdefault-double-8", Source(&["-fdefault-double-8"])),
    rule("-r4, -Mnor8", Source(&["-fdefault-real-4"])),
    rule("-fdefault-integer-8, -i8, -Mi8", Source(&["-fdefault-integer-8"])),
    rule("-i4, -Mi4", Source(&["-fdefault-integer-4"])),
    rule("-fno-automatic, -Msave, -Mnorecursive", Source(&["-fno-automatic"])),
    rule("-frealloc-lhs, -Mallocatable=03", Source(&["-frealloc-lhs"])),
    rule("-fno-realloc-lhs, -Mallocatable=95", Source(&["-fno-realloc-lhs"])),
    rule("-fopenmp, -mp, -mp=*, -openmp, -qopenmp", Source(&["-fopenmp"])),
    rule("-fno-openmp, -nomp", Source(&["-fno-openmp"])),
    rule("-fopenmp=*", Source(&["-fopenmp=*"])),
    rule("-funsigned", Source(&["-funsigned"])),
    rule("-fxor-operator", Source(&["-fxor-operator"])),
    rule("-flogical-abbreviations", Source(&["-flogical-abbreviations"])),
    // What is generated and linked.
    rule("-module *", Code(&["-J*"])),
    rule("-fast, -fastsse, -O4, -O5", Code(&["-O3"])),
    rule("-Os, -Oz", Code(&["-O2"])),
    rule("-Og", Code(&["-O1"])),
    rule("-Kieee", Code(&["-fno-fast-math"])),
    rule("-Mnofma, -nofma, -mno-fma", Code(&["-ffp-contract=off"])),
    rule("-Mbyteswapio, -byteswapio", Code(&["-fconvert=big-endian"])),
    rule("-tp=native, -tp=host, -tp native, -tp host", Code(&["-march=native"])),
    rule("-gopt, -ggdb*", Code(&["-g"])),
    rule("-Mframe", Code(&["-fno-omit-frame-pointer"])),
    rule("-Kpic, -KPIC", Code(&["-fPIC"])),
    rule("-Mstandard, -pedantic-errors, -Wpedantic", Code(&["-pedantic"])),
    rule("-Bstatic", Code(&["-static"])),
    rule("-s", Code(&["-Wl,-s"])),
    rule("-c++libs", Code(&["-lstdc++"])),
    rule("-V", Code(&["--version"])),
    rule("-dryrun", Code(&["-###"])),
    rule(
        "-o *, -x *, -J *, -L *, -l *, -B *, -module-dir *, -fintrinsic-modules-path *, -Xflang *, -Xlinker *, \
         -mllvm *, -mmlir *, -std=f2018, -W[no-]unused-command-line-argument",
        Flang,
    ),
    // What would change results.
    rule("-noacc, -fno-openacc", Refused("OpenACC is always on; flang itself builds a program without it")),
    rule(
        "-cuda, -cuda=*, -Mcuda*, -cudalib*, -cudaforlibs",
        Refused("there is no CUDA Fortran, and there are none of its libraries"),
    ),
    rule(
        "-finit-local-zero, -finit-real=zero, -finit-integer=0, -finit-logical=false, -Minit-local-zero, \
         -Minit-real=zero, -Minit-integer=0",
        Refused("flang cannot give local variables a first value; initialise them in the source"),
    ),
    rule(
        "-fdefault-real-10, -fdefault-real-16, -freal-4-real-*, -freal-8-real-*, -finteger-4-integer-8, -i2, \
         -Mr8intrinsics",
        Refused("flang can only make the default kinds 8 bytes"),
    ),
    rule(
        "-fsecond-underscore, -Msecond_underscore, -ff2c, -Mupcase, -fleading-underscore",
        Refused("flang has no such convention for names and calls"),
    ),
    rule(
        "-fpack-derived, -fshort-enums, -fno-align-commons, -Mnodalign, -frecord-marker=8, -fmax-subrecord-length=*",
        Refused("flang has no such layout of data"),
    ),
    rule("-Monetrip, -fno-sign-zero, -fno-pad-source", Refused("flang has no such dialect")),
    rule("-fcoarray=lib", Refused("flang cannot use gfortran's coarray library")),
    // Aids to debugging and profiling.
    rule(
        "-fcheck=*, -fbounds-check, -fcheck-array-temporaries, -C, -Mbounds, -Mchkptr, -Mchkstk, -Mchkfpstk, \
         -ffpe-trap=*, -Ktrap=*, -ftrapv, -fsanitize=*, -fstack-check*, -finit-real=*, -finit-integer=*, \
         -finit-logical=*, -finit-character=*, -finit-derived, -Minit-real=*, -Minit-integer=*, -pg, -Mprof*, \
         --coverage, -fprofile-arcs, -ftest-coverage",
        Unchecked,
    ),
    // What flang allows or does anyway.
    rule(
        "-ffree-line-length-*, -fallow-argument-mismatch, -fallow-invalid-boz, -std=f*, -std=gnu, -std=legacy, \
         -f[no-]range-check, -fcray-pointer, -Mcray*, -fdollar-ok, -fdec*, -fall-intrinsics, \
         -fmax-identifier-length=*, -fmax-array-constructor=*, -fmodule-private, -frecursive, -Mrecursive, \
         -M[no]reentrant, -Mnosave, -fautomatic, -fmax-stack-var-size=*, -M[no]stack_arrays, -M[no]large_arrays, \
         -Munixlogical, -Mnomain, -Miomutex, -Mnoupcase, -fno-second-underscore, -Mnosecond_underscore, -fno-f2c, \
         -fsign-zero, -falign-commons, -Mdalign, -frecord-marker=4, -fcoarray=none, -fcoarray=single, \
         -frounding-math, -fsignaling-nans, -mieee-fp, -Mfma",
        Harmless,
    ),
    // Tuning.
    rule(
        "-tp=*, -tp *, -m[no-]avx*, -m[no-]sse*, -mfma, -mfpmath=*, -M[no]vect*, -M[no]unroll*, -M[no]inline*, \
         -M[no]autoinline*, -M[no]ipa*, -M[no]prefetch*, -M[no]lre*, -M[no]pre, -M[no]smart*, -M[no]cache_align, \
         -M[no]concur*, -M[no]depchk, -M[no]flushz, -M[no]daz, -M[no]fprelaxed*, -M[no]fpapprox*, -Mnoframe, \
         -Knoieee, -f[no-]inline*, -funroll-all-loops, -fpeel-loops, -fprefetch-loop-arrays, -f[no-]frontend-*, \
         -f[no-]tree-loop-*, -fvect-cost-model=*, -floop-nest-optimize, -fgraphite*, -fipa-*, -fwhole-program, \
         -falign-functions*, -falign-loops*, -fexpensive-optimizations, -f[no-]aggressive-*, \
         -f[no-]unsafe-math-optimizations, -f[no-]finite-math-only, -f[no-]math-errno, -f[no-]trapping-math, \
         -f[no-]protect-parens, -fcx-*, -ffloat-store, -fexternal-blas, -fblas-matmul-limit=*, \
         -f[no-]strict-aliasing, -f[no-]optimize-sibling-calls, --param *, --param=*",
        Harmless,
    ),
    // Offloading, hardening and the compilers' own libraries.
    rule(
        "-foffload*, -fopenacc-dim=*, -fno-offload*, -acclibs, -fortranlibs, -pgf90libs, -static-libgfortran, \
         -static-libquadmath, -static-nvidia, -Bstatic_pgi, -Bdynamic, -f[no-]stack-protector*, \
         -f[no-]stack-clash-protection, -fcf-protection*, -f[no-]plt, -f[no-]common, -ffunction-sections, \
         -fdata-sections, -f[no-]asynchronous-unwind-tables, -fexceptions, -pipe",
        Harmless,
    ),
    // Messages.
    rule(
        "-f[no-]backtrace, -[no]traceback, -fno-check*, -fno-bounds-check, -Mnobounds, -ffpe-summary=*, \
         -fmax-errors=*, -fmessage-length=*, -fdiagnostics-show-*, -fopt-info*, -Minform=*, -Mneginfo*, -M[no]list, \
         -Wall, -Wextra, -Wno-error, -W[no-]error=*, -Wfatal-errors, -Wopenacc-parallelism, -W[no-]aliasing, \
         -W[no-]align-commons, -W[no-]ampersand, -W[no-]argument-mismatch, -W[no-]array-bounds, \
         -W[no-]array-temporaries, -W[no-]c-binding-type, -W[no-]character-truncation, -W[no-]compare-reals, \
         -W[no-]conversion*, -W[no-]do-subscript, -W[no-]frontend-loop-interchange, -W[no-]function-elimination, \
         -W[no-]implicit-interface, -W[no-]implicit-procedure, -W[no-]integer-division, -W[no-]intrinsic-shadow, \
         -W[no-]intrinsics-std, -W[no-]line-truncation, -W[no-]maybe-uninitialized, -W[no-]missing-include-dirs, \
         -W[no-]overwrite-recursive, -W[no-]real-q-constant, -W[no-]realloc-lhs*, -W[no-]shadow, -W[no-]surprising, \
         -W[no-]tabs, -W[no-]target-lifetime, -W[no-]undefined-do-loop, -W[no-]underflow, -W[no-]uninitialized, \
         -W[no-]unused*, -W[no-]use-without-only, -W[no-]zerotrip",
        Harmless,
    ),
];
