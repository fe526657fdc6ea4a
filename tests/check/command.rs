//! The inputs, formats and flags of `accolade check`.

use accolade_test_support::{Outcome, Trial};
use serde_json::{Value, json};

use crate::{Project, with_flang};

const LEAK: &str = "program p\n  real :: a(8)\n  !$acc enter data create(a)\n  if (.false.) then\n    !$acc exit data delete(a)\n  end if\nend\n";
const MAIN: &str = "program p\n  use grid\n#include \"size.h\"\n  call drop()\nend\n";
const GRID: &str = "\
module grid
  real :: a(8)
contains
  subroutine drop()
#ifdef GPU
    !$acc exit data delete(a)
#endif
  end
end
";

pub(crate) fn trials() -> Vec<Trial> {
    vec![
        with_flang("command::a_folder_is_one_program", a_folder_is_one_program),
        with_flang("command::a_database_gives_each_file_its_options", a_database_gives_each_file_its_options),
        with_flang("command::an_included_use_orders_the_sources", an_included_use_orders_the_sources),
        with_flang("command::main_programs_are_kept_apart", main_programs_are_kept_apart),
        with_flang("command::machine_formats", machine_formats),
        with_flang("command::flags_and_comments_set_levels", flags_and_comments_set_levels),
        with_flang("command::flang_errors_are_passed_on", flang_errors_are_passed_on),
        Trial::test("command::mlir_needs_no_flang", mlir_needs_no_flang),
        Trial::test("command::bad_inputs_are_named", bad_inputs_are_named),
    ]
}

fn a_folder_is_one_program() -> Outcome {
    let files = [("src/a.F90", MAIN), ("src/lib/z.F90", GRID), ("inc/size.h", ""), ("grid.mod", "of another compiler")];
    let project = Project::with(&files)?;
    assert_eq!(project.run(&["check", "-Iinc", "src"])?.status, Some(0));
    let run = project.run(&["check", "-I", "inc", "-DGPU", "src"])?;
    let expected = "\
src/lib/z.F90:6:28: error[exit-without-enter]: `a` is unmapped here, but it is not on the device
    6 |     !$acc exit data delete(a)
      |                            ^
src/a.F90:4:3: note: `drop` is called from here
    4 |   call drop()
      |   ^
help: pair it with an `!$acc enter data copyin(a)`, or remove it

1 finding. For an example, try `accolade check --explain exit-without-enter`.
The check followed 2 of 2 procedures, 1 of 1 data directives and 0 of 0 kernels.
";
    assert_eq!((run.status, &*run.stdout), (Some(1), expected));
    assert_eq!(std::fs::read_dir(&project.0)?.count(), 3, "nothing is written");
    Ok(())
}

fn a_database_gives_each_file_its_options() -> Outcome {
    let database = json!([
        { "directory": "..", "file": "a.F90", "command": "gfortran -Wall -I inc -c a.F90" },
        { "directory": "..", "file": "z.F90", "arguments": ["nvfortran", "-acc", "-DGPU", "z.F90"] },
        { "directory": "..", "file": "timer.c", "command": "cc -c timer.c" },
    ]);
    let files =
        [("a.F90", MAIN), ("z.F90", GRID), ("inc/size.h", ""), ("build/compile_commands.json", &database.to_string())];
    let run = Project::with(&files)?.run(&["check", "--format=short", "build/compile_commands.json"])?;
    assert!(run.stdout.starts_with("z.F90:6:28: error[exit-without-enter]"), "{}{}", run.stdout, run.stderr);
    Ok(())
}

fn an_included_use_orders_the_sources() -> Outcome {
    let files = [("a.f90", "include 'uses.h'\nend\n"), ("inc/uses.h", "use grid\n"), ("z.F90", GRID)];
    let run = Project::with(&files)?.run(&["check", "-Iinc", "."])?;
    assert_eq!((run.status, &*run.stderr), (Some(0), ""));
    Ok(())
}

fn main_programs_are_kept_apart() -> Outcome {
    let run = Project::with(&[("one.f90", LEAK), ("two.f90", LEAK)])?.run(&["check", "--format=short", "."])?;
    assert_eq!(run.stdout.lines().map(|line| &line[..9]).collect::<Vec<_>>(), ["one.f90:3", "two.f90:3"]);
    Ok(())
}

fn machine_formats() -> Outcome {
    let project = Project::with(&[("my leak.f90", LEAK)])?;
    let parse = |format| {
        Ok::<Value, accolade_test_support::Failed>(serde_json::from_str(&project.run(&["check", format, "."])?.stdout)?)
    };
    let finding = &parse("--format=json")?[0];
    assert_eq!(
        [&finding["kind"], &finding["file"], &finding["line"]],
        [&json!("leak"), &json!("my leak.f90"), &json!(3)]
    );
    let log = parse("--format=sarif")?;
    let (run, location) = (&log["runs"][0], &log["runs"][0]["results"][0]["locations"][0]["physicalLocation"]);
    assert_eq!(log["version"], "2.1.0");
    assert_eq!(run["results"][0]["ruleId"], run["tool"]["driver"]["rules"][0]["id"]);
    assert_eq!(
        *location,
        json!({ "artifactLocation": { "uri": "my%20leak.f90" }, "region": { "startLine": 3, "startColumn": 27 } })
    );
    Ok(())
}

fn flags_and_comments_set_levels() -> Outcome {
    let commented = |level| LEAK.replace("create(a)", &format!("create(a) ! accolade: {level}(leak)"));
    let project =
        Project::with(&[("plain.f90", LEAK), ("allow.f90", &commented("allow")), ("deny.f90", &commented("deny"))])?;
    for (arguments, status, label) in [
        (&["--allow=leak", "plain.f90"][..], 0, None),
        (&["--warn=all", "plain.f90"], 0, Some("warning[leak]:")),
        (&["--deny=leak", "--allow=all", "plain.f90"], 1, Some("error[leak]:")),
        (&["--deny=leak", "allow.f90"], 0, None),
        (&["--allow=leak", "deny.f90"], 1, Some("error[leak]:")),
        (&["--allow=leek", "plain.f90"], 2, None),
    ] {
        let run = project.run(&[&["check", "--format=short"], arguments].concat())?;
        assert_eq!((run.status, run.stdout.split(' ').nth(1)), (Some(status), label), "{arguments:?}");
    }
    Ok(())
}

fn flang_errors_are_passed_on() -> Outcome {
    let run = Project::with(&[("broken.f90", "use nowhere\nend\n")])?.run(&["check", "broken.f90"])?;
    assert!(run.status == Some(1) && run.stderr.contains("nowhere"), "{}", run.stderr);
    Ok(())
}

fn mlir_needs_no_flang() -> Outcome {
    let text = r#"func.func @_QQmain() {
  %a = fir.alloca f32
  %0 = acc.create varPtr(%a : !fir.ref<f32>) -> !fir.ref<f32> {name = "a", structured = false}
  acc.enter_data dataOperands(%0 : !fir.ref<f32>)
  return
}"#;
    let run =
        Project::with(&[("m.mlir", text)])?.run(&["check", "--format=short", "--deny=never-unmapped", "m.mlir"])?;
    assert!(run.stdout.starts_with("m.mlir:3:8: error[never-unmapped]"), "{}{}", run.stdout, run.stderr);
    Ok(())
}

fn bad_inputs_are_named() -> Outcome {
    let project =
        Project::with(&[("empty/notes.txt", ""), ("list.json", "[{}]"), ("cut.json", "[{"), ("cut.mlir", "module {")])?;
    for input in ["missing.f90", "empty", "empty/notes.txt", "list.json", "cut.json", "cut.mlir"] {
        let run = project.run(&["check", input])?;
        assert!(run.status == Some(1) && run.stderr.starts_with(input), "{input}: {}", run.stderr);
    }
    Ok(())
}
