//! The functions of C's `math.h` on a GPU. LLVM has no calls to expand its own math intrinsics into there.

use std::fmt::Write;

use super::nvidia::MathLibrary;

/// The functions that flang calls or that the device library needs, by their parameters: `r` is real, and `i` integer.
const FUNCTIONS: [(&str, &str); 4] = [
    ("r", "sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh sinpi cospi cbrt"),
    ("r", "exp exp2 exp10 expm1 log log2 log10 log1p erf erfc tgamma lgamma ilogb"),
    ("rr", "atan2 pow hypot fmod remainder nextafter"),
    ("ri", "ldexp"),
];
const BESSEL_FUNCTIONS: [(&str, &str); 2] = [("r", "j0 j1 y0 y1"), ("ir", "jn yn")];
/// The intrinsics that the device library defines itself.
const OWN_INTRINSICS: [&str; 2] = ["lround", "powi"];

fn names_in(table: &'static [(&str, &str)]) -> impl Iterator<Item = (&'static str, &'static str)> {
    table.iter().flat_map(|&(parameters, names)| names.split(' ').map(move |name| (name, parameters)))
}

/// Whether `name` is a Bessel function's, of either kind of real.
pub(super) fn is_bessel(name: &str) -> bool {
    names_in(&BESSEL_FUNCTIONS).any(|(known, _)| name.strip_suffix('f').unwrap_or(name) == known)
}

/// The library's function that stands for an intrinsic: `accolade_sin_f64` for `llvm.sin.f64`.
pub(super) fn replacement(intrinsic: &str) -> Option<String> {
    let (name, types) = intrinsic.strip_prefix("llvm.")?.split_once('.')?;
    let is_replaced = OWN_INTRINSICS.contains(&name) || names_in(&FUNCTIONS).any(|(known, _)| known == name);
    is_replaced.then(|| format!("accolade_{name}_{}", types.replace('.', "_")))
}

/// LLVM text that defines each function by a call of `library`: under C's name, and as the [`replacement`].
pub(super) fn definitions(library: &MathLibrary) -> String {
    let mut text = String::new();
    for (name, parameters) in names_in(&FUNCTIONS).chain(names_in(&BESSEL_FUNCTIONS)) {
        for (real, letter, suffix, overload) in [("float", "f", "f", "f32"), ("double", "d", "", "f64")] {
            let Some(symbol) = library.symbol(name, &parameters.replace('r', letter)) else { continue };
            let list =
                parameters.chars().zip(0..).map(|(it, n)| format!("{} %p{n}", if it == 'r' { real } else { "i32" }));
            let (list, result) = (list.collect::<Vec<_>>().join(", "), if name == "ilogb" { "i32" } else { real });
            let overload = if parameters == "ri" { format!("{overload}_i32") } else { overload.to_owned() };
            _ = writeln!(text, "declare {result} @{symbol}({list})");
            for own in [format!("{name}{suffix}"), format!("accolade_{name}_{overload}")] {
                _ = writeln!(
                    text,
                    "define {result} @{own}({list}) {{\n  %r = call {result} @{symbol}({list})\n  ret {result} %r\n}}"
                );
            }
        }
    }
    text
}
