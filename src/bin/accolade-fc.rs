//! `accolade fc` under a name of its own, for `FC=accolade-fc`.

fn main() -> std::process::ExitCode {
    accolade::fc_main()
}
