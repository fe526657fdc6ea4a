//! `accolade opt` as a command: its inputs, its outputs, its exit status, and how it ends when they fail.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::{FileTypeExt, MetadataExt, PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

const ACCOLADE: &str = env!("CARGO_BIN_EXE_accolade");
const GOOD: &str = "\"test.op\"() : () -> ()\n";
const GOOD_WRITTEN: &str = "module {\n  \"test.op\"() : () -> ()\n}\n\n";
const BAD: &str = "\n  \"test.op\"(%nothing) : (i32) -> ()\n";

/// A folder to run in.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            fs::create_dir_all(folder.path(name).parent().unwrap()).unwrap();
            fs::write(folder.path(name), text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn list(&self, name: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(name)).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(ACCOLADE);
        command.arg("opt").args(arguments).current_dir(&self.0);
        command
    }

    fn opt(&self, arguments: &[&str]) -> Ended {
        self.command(arguments).output().unwrap().into()
    }

    /// Runs `script` in a shell where `$0` is the executable.
    fn shell(&self, script: &str) -> Ended {
        Command::new("sh").args(["-c", script, ACCOLADE]).current_dir(&self.0).output().unwrap().into()
    }
}

#[derive(Debug, PartialEq)]
struct Ended {
    status: Option<i32>,
    stdout: String,
    stderr: String,
}

impl From<Output> for Ended {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

impl Ended {
    #[track_caller]
    fn prints(&self, stdout: &str) {
        assert_eq!((self.status, self.stdout.as_str(), self.stderr.as_str()), (Some(0), stdout, ""));
    }

    #[track_caller]
    fn fails(&self, status: i32, complaint: &str) {
        assert!(self.status == Some(status) && self.stderr.contains(complaint), "{self:?}");
    }
}

#[test]
fn standard_input_is_the_default() {
    let folder = Folder::with(&[("a.mlir", GOOD), ("bad.mlir", BAD)]);
    folder.shell("$0 opt < a.mlir").prints(GOOD_WRITTEN);
    folder.shell("cat a.mlir | $0 opt - -o -").prints(GOOD_WRITTEN);
    folder.shell("$0 opt < bad.mlir").fails(1, "<stdin>:2:");
}

#[test]
fn flags_take_one_dash_or_two() {
    let folder = Folder::with(&[("a.mlir", GOOD)]);
    let two = folder.opt(&["a.mlir", "--mlir-print-op-generic", "--cse", "--allow-unregistered-dialect"]);
    assert!(two.stdout.starts_with("\"builtin.module\"()"), "{two:?}");
    assert_eq!(folder.opt(&["-mlir-print-op-generic=true", "-cse", "-allow-unregistered-dialect", "a.mlir"]), two);
    folder.opt(&["-mlir-print-op-generic=false", "-mlir-disable-threading", "a.mlir"]).prints(GOOD_WRITTEN);
}

#[test]
fn wrong_usage_is_status_2() {
    let folder = Folder::with(&[("a.mlir", GOOD), ("sub/a.mlir", GOOD)]);
    folder.opt(&["a.mlir", "-no-such-pass"]).fails(2, "no-such-pass");
    folder.opt(&["a.mlir", "--pass-pipeline=builtin.module(no-such-pass)"]).fails(2, "no-such-pass");
    folder.opt(&["a.mlir", "--cse=no-such-option=1"]).fails(2, "no-such-option");
    folder.opt(&["a.mlir", "-j0"]).fails(2, "--jobs");
    folder.opt(&["a.mlir", "sub/a.mlir"]).fails(2, "--out-dir");
    folder.opt(&["a.mlir", "sub/a.mlir", "--out-dir", "out"]).fails(2, "would both be written to `out/a.mlir`");
    folder.opt(&["-", "--out-dir", "out"]).fails(2, "standard input");
    assert_eq!(folder.list("."), ["a.mlir", "sub"]);
}

#[test]
fn help_has_examples_and_passes() {
    let help = Folder::with(&[]).opt(&["--help"]).stdout;
    assert!(help.contains("Examples:") && help.contains("--acc-pipeline") && help.contains("--symbol-dce"), "{help}");
}

#[test]
fn passes_run_in_the_order_given() {
    let folder = Folder::with(&[("a.mlir", GOOD)]);
    let flags = ["--symbol-dce", "--cse", "--symbol-dce", "--mlir-print-ir-after-all", "--mlir-timing", "a.mlir"];
    let log = folder.opt(&flags).stderr;
    let dumps: Vec<_> = log.lines().filter_map(|line| line.strip_prefix("// -----// IR Dump After ")).collect();
    assert_eq!(dumps, ["symbol-dce", "cse", "symbol-dce"].map(|pass| format!("({pass}) //----- //")));
    assert!(log.contains("%)  Parser\n") && log.contains("%)  cse\n") && log.contains("(100.0%)  Total\n"), "{log}");
}

#[test]
fn folders_and_lists_keep_their_names() {
    let files = [("in/a.mlir", GOOD), ("in/deep/a.fir", GOOD), ("in/notes.txt", BAD), ("b c.mlir", GOOD)];
    let folder = Folder::with(&[&files[..], &[("list", "b c.mlir\r\n\nin\n")]].concat());
    for _ in 0..2 {
        folder.opt(&["@list", "--out-dir", "in/out"]).prints("");
        assert_eq!(folder.list("in/out"), ["a.mlir", "b c.mlir", "deep"]);
    }
    assert_eq!(folder.read("in/out/deep/a.fir"), GOOD_WRITTEN);
}

#[test]
fn paths_may_start_with_a_dash() {
    let folder = Folder::with(&[("-cse", GOOD)]);
    folder.opt(&["-o", "-symbol-dce", "--", "-cse"]).prints("");
    folder.opt(&["--out-dir", "-out dir", "./-cse"]).prints("");
    assert_eq!([folder.read("-symbol-dce"), folder.read("-out dir/-cse")], [GOOD_WRITTEN; 2]);
}

#[test]
fn bad_files_are_reported_in_order_while_the_others_finish() {
    let slow_and_bad = GOOD.repeat(3000) + BAD;
    let folder = Folder::with(&[("a.mlir", &slow_and_bad), ("b.mlir", GOOD), ("c.mlir", BAD), ("e.mlir", GOOD)]);
    let run = |threads| folder.opt(&["a.mlir", "b.mlir", "c.mlir", "d.mlir", "e.mlir", "--out-dir=out", threads]);
    let ended = run("-j8");
    ended.fails(1, "    2 |   \"test.op\"(%nothing) : (i32) -> ()\n");
    let errors = ended.stderr.lines().filter_map(|line| Some(line.split_once(": error: ")?.0));
    assert_eq!(errors.collect::<Vec<_>>(), ["a.mlir:3002:13", "c.mlir:2:13", "d.mlir", "accolade"]);
    assert_eq!(folder.list("out"), ["b.mlir", "e.mlir"]);
    assert_eq!(run("-j1"), ended);
}

#[test]
fn inputs_that_are_not_text_are_refused() {
    let folder = Folder::with(&[("empty/notes.txt", ""), ("list", "\n")]);
    fs::write(folder.path("a.mlirbc"), b"ML\xefR\x0dMLIR22\0").unwrap();
    folder.opt(&["a.mlirbc"]).fails(1, "bytecode");
    folder.opt(&["empty", "--out-dir", "out"]).fails(1, "empty: error: this folder holds no");
    folder.opt(&["@list"]).fails(1, "list: error: this list names no input");
    File::create(folder.path("huge.mlir")).unwrap().set_len(5 << 30).unwrap();
    folder.opt(&["huge.mlir"]).fails(1, "smaller than 4 GiB");
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all() {
    let folder = Folder::with(&[("a.mlir", GOOD), ("bad.mlir", BAD), ("out", "old")]);
    fs::set_permissions(folder.path("out"), fs::Permissions::from_mode(0o640)).unwrap();
    symlink("out", folder.path("link")).unwrap();
    folder.opt(&["bad.mlir", "-o", "link"]).fails(1, "bad.mlir:2:");
    assert_eq!(folder.read("out"), "old");
    folder.opt(&["a.mlir", "-o", "link"]).prints("");
    assert_eq!(folder.read("out"), GOOD_WRITTEN);
    assert_eq!(fs::metadata(folder.path("out")).unwrap().permissions().mode() & 0o777, 0o640);
    assert!(folder.path("link").is_symlink());
    assert_eq!(folder.list("."), ["a.mlir", "bad.mlir", "link", "out"]);
}

#[test]
fn a_file_keeps_no_more_room_than_it_fills() {
    let folder = Folder::with(&[("long.mlir", &format!("// {}\n{GOOD}", "x".repeat(4 << 20)))]);
    folder.opt(&["long.mlir", "-o", "short.mlir"]).prints("");
    assert_eq!(folder.read("short.mlir"), GOOD_WRITTEN);
    assert!(fs::metadata(folder.path("short.mlir")).unwrap().blocks() < 1024);
}

#[test]
fn pipes_and_open_descriptors_are_written_directly() {
    let folder = Folder::with(&[("a.mlir", GOOD)]);
    folder.shell("mkfifo pipe; $0 opt a.mlir -o pipe & cat pipe; wait $!").prints(GOOD_WRITTEN);
    assert!(fs::metadata(folder.path("pipe")).unwrap().file_type().is_fifo());
    folder.shell("(echo first; $0 opt a.mlir -o /dev/fd/1) > log; cat log").prints(&format!("first\n{GOOD_WRITTEN}"));
}

#[test]
fn a_full_disk_leaves_nothing_behind() {
    let folder = Folder::with(&[("a.mlir", &GOOD.repeat(1000))]);
    folder.shell("ulimit -f 4; $0 opt a.mlir -o out").fails(1, "out: error: cannot write: ");
    assert_eq!(folder.list("."), ["a.mlir"]);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let folder = Folder::with(&[("a.mlir", GOOD)]);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut child = folder.command(&[]).stdin(Stdio::piped()).stdout(writer).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(GOOD.repeat(5000).as_bytes()).unwrap();
    let ended = Ended::from(child.wait_with_output().unwrap());
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(1), ""));
}

#[test]
fn a_signal_leaves_nothing_behind() {
    // The dump is larger than a pipe holds, so the command stands still with its output open.
    let folder = Folder::with(&[("a.mlir", &GOOD.repeat(20_000))]);
    let mut command = folder.command(&["a.mlir", "-o", "out", "--cse", "--mlir-print-ir-after-all"]);
    let mut child = command.stderr(Stdio::piped()).spawn().unwrap();
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    assert_eq!(folder.list(".").len(), 2);
    folder.shell(&format!("kill -TERM {}", child.id())).prints("");
    assert_eq!(child.wait().unwrap().signal(), Some(libc::SIGTERM));
    assert_eq!(folder.list("."), ["a.mlir"]);
}

#[test]
fn the_jobservers_tokens_are_handed_back() {
    let folder = Folder::with(&[("a.mlir", GOOD), ("b.mlir", GOOD), ("c.mlir", GOOD)]);
    let script = "mkfifo jobs; exec 3<> jobs; printf + >&3
        MAKEFLAGS='-j2 --jobserver-auth=fifo:jobs' $0 opt *.mlir --out-dir out; printf . >&3; dd bs=9 count=1 <&3 2> log";
    folder.shell(script).prints("+.");
    assert_eq!(folder.list("out"), ["a.mlir", "b.mlir", "c.mlir"]);
}

#[test]
fn a_folder_stands_for_its_clangir_too() {
    let folder = Folder::with(&[("in/a.cir", GOOD), ("in/a.f90", "end")]);
    folder.opt(&["in", "--out-dir", "out"]).prints("");
    assert_eq!(folder.list("out"), ["a.cir"]);
}

#[test]
fn aliases_cost_memory_once_and_within_a_limit() {
    let doubled: String = (1..=10).map(|n| format!("!t{n} = tuple<!t{0}, !t{0}>\n", n - 1)).collect();
    let module = |ty: fn(usize) -> String| {
        let functions: String = (0..300).map(|n| format!("func.func private @f{n}({})\n", ty(n))).collect();
        format!("!t0 = !other.{}\n{doubled}{functions}", "x".repeat(3000))
    };
    // Each type spells 3 MB.
    let same = module(|_| "!t10".into());
    let distinct = module(|n| format!("tuple<!t10, i{}>", n + 1));
    let kept_as_text = module(|n| format!("!other.type<!t10, {n}>"));
    let folder = Folder::with(&[("same", &same), ("distinct", &distinct), ("text", &kept_as_text)]);
    let limited = |name| folder.shell(&format!(r#"ulimit -v 1048576; "$0" opt -j2 -o /dev/null {name}"#));
    limited("same").prints("");
    limited("distinct").fails(1, "spell more than");
    limited("text").fails(1, "the aliases up to here expand to more than");
}

#[test]
fn deeply_nested_modules_take_little_memory() {
    let folder = Folder::with(&[("deep", &["module {\n".repeat(1000), "}\n".repeat(1000)].concat())]);
    folder.shell(r#"ulimit -v 1048576; "$0" opt -j2 --acc-pipeline -o /dev/null deep"#).prints("");
}
