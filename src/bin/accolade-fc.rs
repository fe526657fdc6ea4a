//! `accolade fc` under a name of its own, for `FC=accolade-fc`.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    accolade::fc_main()
}
