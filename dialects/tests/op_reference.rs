//! `docs/ops.md` is what the declarations of the ops say. `ACCOLADE_BLESS=1` writes it anew.

use std::{env, fs};

const PAGE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/ops.md");
const HEADING: &str = "# Ops

Every op that has a typed view and a custom syntax. Any other passes through in generic form. This page is generated from the
`ops!` declarations by `ACCOLADE_BLESS=1 cargo test -p accolade-dialects --test op_reference`.

Fields are `(operands)`, `-> results`, `{attributes}`, regions and successors. `?` marks one that may be missing, and `*` a list.
";

#[test]
fn the_page_is_current() {
    let page = format!("{HEADING}{}", accolade_dialects::registry().op_reference());
    if env::var_os("ACCOLADE_BLESS").is_some_and(|value| value == "1") {
        fs::write(PAGE, &page).unwrap();
    }
    assert!(fs::read_to_string(PAGE).is_ok_and(|old| old == page), "run this test with ACCOLADE_BLESS=1");
}
