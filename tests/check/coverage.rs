//! What `accolade check` says that it covered, how it words a fault of some paths, and what it keeps between runs.

use std::fmt::Write;
use std::fs;
use std::os::unix::fs::PermissionsExt;

use accolade_test_support::{Failed, Outcome, Trial};
use serde_json::{Value, json};

use crate::{Project, with_flang};

const PARTLY_KNOWN: &str = "\
program p
  real :: a(8)
  !$acc data create(a)
  call elsewhere(a)
  !$acc end data
  if (.false.) then
    !$acc wait
  end if
end
";

pub(crate) fn trials() -> Vec<Trial> {
    vec![
        with_flang("coverage::gaps_are_listed_in_every_format", gaps_are_listed_in_every_format),
        with_flang("coverage::endless_calls_blind_nothing_else", endless_calls_blind_nothing_else),
        with_flang("coverage::many_returns_are_all_followed", many_returns_are_all_followed),
        with_flang("coverage::a_warning_names_its_conditions", a_warning_names_its_conditions),
        with_flang("coverage::one_cause_is_one_finding", one_cause_is_one_finding),
        with_flang("coverage::only_what_changed_is_translated_again", only_what_changed_is_translated_again),
        with_flang("coverage::every_suffix_of_fixed_form_is_read", every_suffix_of_fixed_form_is_read),
    ]
}

fn gaps_are_listed_in_every_format() -> Outcome {
    let project = Project::with(&[("t.f90", PARTLY_KNOWN)])?;
    let check = |options: &[&str]| project.run(&[&["check", "t.f90"], options].concat());
    let extent =
        "The check followed 1 of 1 procedures, 1 of 2 data directives and 0 of 0 kernels, and lost track in 3 places";
    assert_eq!(check(&[])?.stdout, format!("{extent} (see `--gaps`).\n"));
    assert!(check(&["--gaps"])?.stdout.contains("t.f90:4:3: remark[missing-procedure]: `elsewhere` is not among"));

    let short = check(&["--gaps", "--format=short"])?;
    assert_eq!((short.status, short.stderr), (Some(0), format!("{extent}.\n")));
    assert!(
        short.stdout.ends_with("t.f90:7:11: remark[unreached]: no path reaches this directive\n"),
        "{}",
        short.stdout
    );

    let parse = |options| Ok::<Value, Failed>(serde_json::from_str(&check(options)?.stdout)?);
    let (json, sarif) = (parse(&["--gaps", "--format=json"])?, parse(&["--gaps", "--format=sarif"])?);
    assert_eq!(parse(&["--format=json"])?, json!([]));
    assert_eq!(
        [&json["gaps"][2]["line"], &json["coverage"]["directives"]],
        [&json!(7), &json!({ "followed": 1, "total": 2 })]
    );
    assert_eq!(sarif["runs"][0]["properties"]["coverage"], json["coverage"]);
    assert_eq!(sarif["runs"][0]["invocations"][0]["toolExecutionNotifications"][2]["descriptor"]["id"], "unreached");
    Ok(())
}

/// The last procedure is called a thousand million times.
fn endless_calls_blind_nothing_else() -> Outcome {
    let mut text =
        "real :: a(8), b(8)\n!$acc data create(a, b)\n!$acc kernels\na = 1\n!$acc end kernels\ncall s0(b)\n".to_owned();
    text += "print *, a\n!$acc end data\nend\nsubroutine s30(b)\nreal :: b(8)\n!$acc update device(b)\nend\n";
    for level in 0..30 {
        write!(text, "subroutine s{level}(b)\nreal :: b(8)\ncall s{0}(b)\ncall s{0}(b)\nend\n", level + 1)?;
    }
    let run = Project::with(&[("t.f90", &text)])?.run(&["check", "--gaps", "--format=short", "t.f90"])?;
    assert!(
        run.stdout.starts_with("t.f90:7:10: error[stale-host]") && run.stdout.contains("remark[out-of-work]"),
        "{}",
        run.stdout
    );
    Ok(())
}

fn many_returns_are_all_followed() -> Outcome {
    let mut text = "subroutine s(c)\nlogical :: c(1000)\nreal :: a(8)\n!$acc declare create(a)\n".to_owned();
    (1..=1000).try_for_each(|k| write!(text, "if (c({k})) return\n!$acc wait\n"))?;
    let run = Project::with(&[("t.f90", &(text + "!$acc serial\nprint *, a\n!$acc end serial\nend\n"))])?
        .run(&["check", "t.f90"])?;
    assert!(
        run.stdout.contains("[uninitialized-device]") && run.stdout.contains("1001 of 1001 data directives"),
        "{}",
        run.stdout
    );
    Ok(())
}

fn a_warning_names_its_conditions() -> Outcome {
    let text =
        "real :: a(8)\nread *, mode\n!$acc data create(a) if(mode > 2)\n!$acc update self(a)\n!$acc end data\nend\n";
    let project = Project::with(&[("t.f90", text)])?;
    let run = project.run(&["check", "--format=json", "t.f90"])?;
    let finding = &serde_json::from_str::<Value>(&run.stdout)?[0];
    assert_eq!((run.status, &finding["severity"]), (Some(0), &json!("warning")));
    assert_eq!(
        [&finding["related"][0]["line"], &finding["related"][0]["message"]],
        [&json!(3), &json!("if this condition is false")]
    );
    assert_eq!(project.run(&["check", "--deny=all", "t.f90"])?.status, Some(1));
    Ok(())
}

fn one_cause_is_one_finding() -> Outcome {
    let text = "\
module m
  type base
    real, private :: w(8)
  end type
  type, extends(base) :: child
    real :: v(8)
  end type
contains
  subroutine s()
    type(child) :: c
    !$acc data create(c)
    !$acc kernels
    c%w = 1
    !$acc end kernels
    call t(c%w)
    print *, c%w
    !$acc end data
  end
  subroutine t(x)
    real :: x(8), y(8), z(8)
    !$acc update self(y, z)
  end
end
";
    let run = Project::with(&[("t.f90", text)])?.run(&["check", "--format=short", "t.f90"])?;
    let expected = "\
t.f90:16:14: error[stale-host]: the host reads `c%w`, but its newest value was left on the device
t.f90:21:23: error[not-present]: `y` is not on the device; likewise `z`
";
    assert_eq!(run.stdout, expected);
    Ok(())
}

fn only_what_changed_is_translated_again() -> Outcome {
    let module =
        |size: u32, body: &str| format!("module m\nreal :: a({size})\ncontains\nsubroutine s()\n{body}\nend\nend\n");
    // This stands in for flang's driver, which is asked once about each source that is translated.
    let counting = "#!/bin/sh\ncase $1 in '-###') echo >> \"$(dirname \"$0\")/asked\";; esac\nexec flang-22 \"$@\"\n";
    let main = "use m\ncall s()\n#include \"end.h\"\n";
    let project = Project::with(&[
        ("src/m.f90", &module(8, "")),
        ("src/p.F90", main),
        ("src/end.h", "end\n"),
        ("bin/flang-22", counting),
    ])?;
    let path = |name| project.0.path().join(name);
    fs::set_permissions(path("bin/flang-22"), fs::Permissions::from_mode(0o755))?;
    let translations = |option: &str| {
        fs::write(path("bin/asked"), "")?;
        let run = project.run_with(
            &["check", option, "src"],
            &[("ACCOLADE_FLANG", &path("bin/flang-22")), ("ACCOLADE_CACHE", &path("cache"))],
        )?;
        Ok::<_, Failed>((fs::read(path("bin/asked"))?.len(), run.status))
    };
    assert_eq!(
        [translations("-j1")?, translations("-j1")?, translations("--no-cache")?],
        [2, 0, 2].map(|it| (it, Some(0)))
    );
    fs::write(path("src/m.f90"), module(8, "!$acc update self(a)"))?;
    assert_eq!([translations("-j1")?, translations("-j1")?], [(1, Some(1)), (0, Some(1))]);
    fs::write(path("src/end.h"), "\nend\n")?;
    assert_eq!(translations("-j1")?, (1, Some(1)));
    fs::write(path("src/m.f90"), module(9, ""))?;
    assert_eq!([translations("-j1")?, translations("-DOTHER")?], [(2, Some(0)); 2]);
    Ok(())
}

fn every_suffix_of_fixed_form_is_read() -> Outcome {
    for name in ["t.ftn", "t.F77", "t.For"] {
        let text = "C     A comment\n      REAL A(8)\n!$ACC EXIT DATA DELETE(A)\n      END\n";
        let run = Project::with(&[(name, text)])?.run(&["check", name])?;
        assert!(run.stdout.contains("[exit-without-enter]"), "{name}: {}", run.stderr);
    }
    Ok(())
}
