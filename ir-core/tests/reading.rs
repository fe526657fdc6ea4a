//! The reader and the writer on large, odd and absurd text.

use std::fmt::Write;

use accolade_ir_core::{Dominance, MAX_NESTING, Module, Registry, Source, WriteOptions};

/// The text written back, or the errors, on a pool of `threads` with ordinary stacks.
fn round_trip(text: &str, threads: usize, options: WriteOptions) -> Result<String, String> {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
        let module = Module::read(&Registry::new(), Source::new("in.mlir", text.to_owned()));
        let module = module.map_err(|errors| errors.iter().map(|error| format!("{error}\n")).collect::<String>())?;
        let mut out = Vec::new();
        module.write(&options, &mut out).map_err(|error| error.to_string())?;
        Ok(String::from_utf8(out).unwrap())
    })
}

fn rewritten(text: &str) -> Result<String, String> {
    round_trip(text, 1, WriteOptions::default())
}

/// Large enough to be read and written in many pieces.
fn large_module() -> String {
    let mut text = String::from("module {\n");
    for n in 0..3000 {
        let ty = format!("!t.box<{}>", n % 7);
        writeln!(text, "  \"t.func\"() ({{\n    %0 = \"t.make\"() {{n = {n} : i32}} : () -> {ty}").unwrap();
        writeln!(text, "    \"t.use\"(%0) : ({ty}) -> ()\n  }}) : () -> ()").unwrap();
    }
    text + "}\n\n"
}

#[test]
fn layout_and_threads_change_nothing() {
    let text = large_module();
    let misleading = text.replace("\n    ", "\n  ");
    let layouts = [
        text.clone(),
        misleading,
        text.replace('\n', " "),
        text.replace('\n', " // } \" {\r\n"),
        format!("\u{feff}{text}"),
    ];
    for layout in layouts {
        assert_eq!(round_trip(&layout, 4, WriteOptions::default()).as_ref(), Ok(&text));
    }
}

#[test]
fn generic_numbers_and_location_aliases_do_not_depend_on_threads() {
    let mut options = WriteOptions::default();
    (options.generic, options.locations) = (true, true);
    let serial = round_trip(&large_module(), 1, options).unwrap();
    assert!(serial.contains("%2999 = \"t.make\"() {n = 0 : i32}"));
    assert_eq!(round_trip(&large_module(), 4, options).as_ref(), Ok(&serial));
    assert_eq!(round_trip(&serial, 4, options), Ok(serial));
}

#[test]
fn the_first_error_is_reported_on_any_number_of_threads() {
    let text = large_module().replace("n = 1500 :", "n = ? :").replace("n = 2900 :", "n = ? :");
    for threads in [1, 4] {
        let error = round_trip(&text, threads, WriteOptions::default()).unwrap_err();
        assert_eq!(error, "in.mlir:6003:26: error: expected an attribute\n");
    }
}

#[test]
fn top_level_ops_may_share_values_across_a_large_file() {
    let text = large_module().replacen("module {\n", "module {\n  \"t.early\"(%late) : (i1) -> ()\n", 1);
    let text = text.replace("\n}\n", "\n  %late = \"t.late\"() : () -> i1\n}\n");
    let written = round_trip(&text, 4, WriteOptions::default()).unwrap();
    assert!(written.starts_with("module {\n  \"t.early\"(%0) : (i1) -> ()\n  \"t.func\"() ({\n    %1 = "));
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_past_it() {
    let shapes: [fn(usize) -> String; 3] = [
        |n| "\"t.op\"() ({".repeat(n) + &"}) : () -> ()".repeat(n),
        |n| format!("\"t.op\"() : () -> {}i8{}", "tuple<".repeat(n), ">".repeat(n)),
        |n| format!("\"t.op\"() {{a = {}{}}} : () -> ()", "[".repeat(n), "]".repeat(n)),
    ];
    for shape in shapes {
        let written = rewritten(&shape(MAX_NESTING as usize)).unwrap();
        assert_eq!(rewritten(&written), Ok(written));
        assert!(rewritten(&shape(MAX_NESTING as usize + 1)).unwrap_err().contains("nest more than"));
    }
}

#[test]
fn aliases_cannot_get_round_the_limits() {
    let chain = |count, link: fn(usize) -> String| (0..count).fold("!t0 = i8\n".to_owned(), |text, n| text + &link(n));
    let deep = chain(2000, |n| format!("!t{} = tuple<!t{n}>\n", n + 1));
    assert!(rewritten(&deep).unwrap_err().contains("nest more than"));
    let wide = chain(60, |n| format!("!t{} = tuple<!t{n}, !t{n}>\n", n + 1));
    assert!(rewritten(&wide).unwrap_err().contains("expands to more than"));
}

#[test]
fn aliases_inside_unknown_types_are_spelled_out() {
    let written = rewritten("!int = !t.int<s, 32>\n\"t.op\"() : () -> !t.ptr<!int>").unwrap();
    assert!(written.contains("-> !t.ptr<!t.int<s, 32>>"), "{written}");
}

#[test]
fn wide_floats_keep_every_digit() {
    let text = "\"t.op\"() {x = 0.333333333333333333333333333333333317 : f128} : () -> ()";
    assert!(rewritten(text).unwrap().contains(text));
    let mut options = WriteOptions::default();
    options.exact_floats = true;
    assert!(round_trip(text, 1, options).unwrap().contains("0x3FFD5555555555555555555555555555 : f128"));
}

#[test]
fn faults_are_named_and_located() {
    let cases = [
        (
            "t.custom %0",
            "1:1: error: the custom form of `t.custom` is not known; print the input with `--mlir-print-op-generic`",
        ),
        ("\"t.op\"(%x) : (i1) -> ()", "1:8: error: `%x` is not defined"),
        ("%0:4000000000 = \"t.op\"() : () -> i8", "1:1: error: 4000000000 results are named, but the op has 1"),
        ("%0 = \"t.op\"() : () -> i8\n\"t.op\"(%0) : (i1) -> ()", "2:15: error: a value of type `i8` is used as `i1`"),
        ("\"t.op\"() {a = 256 : i8} : () -> ()", "1:15: error: this integer does not fit in `i8`"),
        ("\"t.op\"() ({ \"t.br\"()[^gone] : () -> () }) : () -> ()", "1:22: error: the block `^gone` is not defined"),
        (
            "%0 = \"t.op\"() : () -> i8\nmodule { \"t.op\"(%0) : (i8) -> () }",
            "2:10: error: 't.op' op operand 0 is defined outside",
        ),
        ("module @a {}\nmodule @a {}", "2:1: error: 'builtin.module' op defines the symbol `@a` again"),
        ("module {", "1:9: error: expected `}`, but the input ends"),
        ("module attributes {a.b = #.c<1>} {}", "1:26: error: expected the name of a dialect"),
    ];
    for (text, expected) in cases {
        let error = rewritten(text).unwrap_err();
        assert!(error.contains(expected), "{text}\n{error}");
    }
}

#[test]
fn a_branch_dominates_its_arms_but_an_arm_not_the_join() {
    let diamond = |used| {
        format!(
            r#""t.func"() ({{
              %top = "t.make"() : () -> i1
              "t.br"()[^left, ^right] : () -> ()
            ^left:
              %arm = "t.make"() : () -> i1
              "t.br"()[^join] : () -> ()
            ^right:
              "t.br"()[^join] : () -> ()
            ^join:
              "t.use"({used}) : (i1) -> ()
            }}) : () -> ()"#
        )
    };
    assert!(rewritten(&diamond("%arm")).unwrap_err().contains("operand 0 is not dominated by its definition"));

    let module = Module::read(&Registry::new(), Source::new("in.mlir", diamond("%top"))).unwrap();
    let unit = &module.units()[0];
    let (dominance, user) = (unit.analysis::<Dominance>(), unit.walk().last().unwrap().id());
    let made = unit.walk().filter(|op| op.name() == "t.make");
    assert_eq!(made.map(|op| dominance.value_dominates(unit, op.result(), user)).collect::<Vec<_>>(), [true, false]);
}
