//! What `--sanitize` finds of races and of calls into libraries. It must agree with `check` on the races of `cases/`.

use accolade_test_support::{Outcome, Trial};

use crate::cases::{cases_in, marks, versions};
use crate::{Project, Run, repository, with_flang};

const SCATTER: &str = "\
integer :: a(100), place(10)
a = 0
place = [1, 2, 3, 4, 5, 6, 7, 8, 9, 3]
!$acc parallel loop gang
do i = 1, 10
  a(place(i)) = VALUE
end do
end
";

const LIBRARY: &str = "\
interface
  integer function getpid(x) bind(c)
    real, intent(in) :: x(*)
  end
  subroutine scale(x) bind(c)
    real, intent(in) :: x(*)
  end
end interface
real :: a(8)
a = 0
!$acc data copyin(a)
!$acc kernels
a = 1
!$acc end kernels
call scale(a)
n = getpid(a)
call mpi_send(a(8), 0, 0, 0, 0, 0, n)
call mpi_send(a, 4, 0, 0, 0, 0, n)
!$acc end data
end
";

pub(crate) fn trials() -> Vec<Trial> {
    let mut trials = vec![
        with_flang("sanitizer::names_both_iterations", names_both_iterations),
        with_flang("sanitizer::reports_the_harmless_only_on_request", reports_the_harmless_only_on_request),
        with_flang("sanitizer::checks_the_arguments_of_libraries", checks_the_arguments_of_libraries),
    ];
    for (name, text) in cases_in(&repository().join("tests/check/cases/races.f90")) {
        trials.push(with_flang(format!("sanitizer::{name}"), move || {
            versions(&text).iter().try_for_each(|it| agrees(it))
        }));
    }
    trials
}

fn run(text: &str) -> Result<Run, accolade_test_support::Failed> {
    Project::with(&[("t.f90", text)])?.run(&["run", "--sanitize", "t.f90"])
}

fn error_lines(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter(|line| line.contains(": error[")).filter_map(|line| line.split(':').nth(1)).collect()
}

/// It reports the access that comes second, which need not be the marked one.
fn agrees(text: &str) -> Outcome {
    let (run, has_race) = (run(text)?, !marks(text).is_empty());
    assert_eq!((run.status, run.stderr.contains("error[race]")), (Some(has_race.into()), has_race), "{}", run.stderr);
    Ok(())
}

fn names_both_iterations() -> Outcome {
    let stderr = run(&SCATTER.replace("VALUE", "i"))?.stderr;
    let messages: Vec<_> = stderr.lines().filter_map(|line| line.split_once("t.f90:")).map(|it| it.1).collect();
    let expected = [
        "6:3: error[race]: iteration i=10 (gang) writes `a`, which another may be using at the same time",
        "6:3: note: iteration i=3 (gang) writes it here",
        "4:7: note: these are iterations of this loop; it needs `private`, `reduction`, `atomic` or `seq`",
    ];
    assert_eq!(messages, expected);
    Ok(())
}

fn reports_the_harmless_only_on_request() -> Outcome {
    let project = Project::with(&[(
        "t.f90",
        &SCATTER.replace("VALUE", "1\n").replace("end do", "end do\n!$acc enter data copyin(a)"),
    )])?;
    assert_eq!(project.run(&["fc", "--sanitize", "t.f90", "-o", "t"])?.status, Some(0));
    let kinds = |requests| {
        let output =
            std::process::Command::new(project.0.path().join("t")).env("ACCOLADE_REPORT", requests).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        stderr.lines().filter_map(|line| line.split(['[', ']']).nth(1)).collect::<Vec<_>>().join(" ")
    };
    assert_eq!(["", "same-value", "same-value,never-unmapped"].map(kinds), ["", "race", "race never-unmapped"]);
    Ok(())
}

fn checks_the_arguments_of_libraries() -> Outcome {
    let own = "subroutine scale(x) bind(c)\nreal :: x(8)\n!$acc update self(x(8:8))\nend\n";
    let project = Project::with(&[("t.f90", LIBRARY), ("own.f90", own), ("mpi.f90", "subroutine mpi_send\nend\n")])?;
    let plain = std::process::Command::new("flang-22").args(["-c", "mpi.f90"]).current_dir(&project.0).status()?;
    let run = project.run(&["run", "--sanitize", "t.f90", "own.f90", "mpi.o"])?;
    assert_eq!((plain.success(), error_lines(&run)), (true, vec!["16", "18"]), "{}", run.stderr);
    Ok(())
}
