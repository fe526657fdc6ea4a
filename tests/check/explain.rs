//! The text and the page of `accolade explain`.

use std::fs;

use accolade_test_support::{Outcome, Trial};

use crate::{Project, repository, with_flang};

pub(crate) fn trials() -> Vec<Trial> {
    vec![
        with_flang("explain::text", text),
        with_flang("explain::source_stays_text", source_stays_text),
        with_flang("explain::filters", filters),
    ]
}

fn text() -> Outcome {
    let folder = repository().join("tests/check/explain");
    let run =
        Project::with(&[("heat.f90", &fs::read_to_string(folder.join("heat.f90"))?)])?.run(&["explain", "heat.f90"])?;
    if std::env::var_os("ACCOLADE_BLESS").is_some_and(|value| value == "1") {
        fs::write(folder.join("heat.expected"), &run.stdout)?;
    }
    assert_eq!(run.stdout + &run.stderr, fs::read_to_string(folder.join("heat.expected"))?);
    Ok(())
}

fn source_stays_text() -> Outcome {
    let source = "real :: a(4)\n!$acc data copy(a) ! </div><script>\nprint *, '<b>&amp;'\n!$acc end data\nend\n";
    let project = Project::with(&[("<i>.f90", source)])?;
    assert_eq!(project.run(&["explain", "--html", "page.html", "<i>.f90"])?.status, Some(0));
    let page = fs::read_to_string(project.0.path().join("page.html"))?;
    assert!(
        page.contains("&#60;b&#62;&#38;amp;") && page.contains("title=\"from line 2 to &#60;i&#62;.f90:4\""),
        "{page}"
    );
    assert!(!page.contains("<script") && !page.contains("<i>") && !page.contains("http:"));
    Ok(())
}

fn filters() -> Outcome {
    let arrays = "subroutine s(a, b)\nreal :: a(99), b(99)\n!$acc kernels\na = b\n!$acc end kernels\n\
                  !$acc serial\nb = a\ndo i = 1, 2\na(i) = 0\nend do\n!$acc end serial\nend\n";
    let project = Project::with(&[("src/a.f90", arrays), ("src/b.f90", &arrays.replace("s(a", "t(a"))])?;
    let expected = "\
Loops that run in parallel: 0 of 1
Array statements that run in parallel: 1 of 2

src/b.f90:4: a = b
    array     runs in parallel: its elements are independent (gang worker vector)
src/b.f90:7: b = a
    array     runs in order: it is in a `serial` construct
src/b.f90:8: do i = 1, 2
    loop      runs in order: it is in a `serial` construct
";
    assert_eq!(project.run(&["explain", "--kind=loop,array", "--file", "b.f90", "src"])?.stdout, expected);
    assert_eq!(project.run(&["explain", "--kind=lop", "src"])?.status, Some(2));
    Ok(())
}
