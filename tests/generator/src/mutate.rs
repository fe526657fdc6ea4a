//! Breaks one exit of a generated program, in ways that leave valid MLIR.

const EXITS: [&str; 4] = ["acc.copyout ", "acc.delete ", "acc.update_host ", "acc.declare_exit "];

/// For each op, changes of one part of its text.
const ALTERATIONS: &[(&str, &str, &str)] = &[
    ("acc.", "structured = true", "structured = false"),
    ("acc.", "structured = false", "structured = true"),
    ("acc.delete", "acc_copyin>", "acc_create>"),
    ("acc.delete", "acc_create>", "acc_present>"),
    ("acc.delete", "acc_present>", "acc_delete>"),
    ("acc.delete", "acc_delete>", "acc_copyin>"),
    ("acc.copyout", "acc_copy>", "acc_copyout>"),
    ("acc.copyout", "acc_copyout>", "acc_copy>"),
    ("acc.update_host", "acc_update_host>", "acc_update_self>"),
    ("acc.", "varPtr(%p ", "varPtr(%a "),
    ("acc.", "varPtr(%a ", "varPtr(%p "),
    ("acc.", "varPtr(%s ", "varPtr(%h "),
    ("acc.", "varPtr(%g ", "varPtr(%p "),
    ("acc.", " bounds(%section) to", " to"),
    ("acc.", ") bounds(%section)", ") bounds(%section, %section)"),
];

/// Every text that differs from `text` in that one exit is dropped, doubled or altered, or one destructor is dropped.
/// `text` must come from [`Program::text`](crate::Program::text).
pub fn mutants(text: &str) -> Vec<String> {
    let lines: Vec<&str> = text.lines().collect();
    let replace = |start: usize, end: usize, with: &str| [&lines[..start], &[with], &lines[end..]].concat().join("\n");
    let mut mutants = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        if line.starts_with("acc.global_dtor") {
            let length = lines[index..].iter().position(|&line| line == "}").expect("the end of a destructor");
            mutants.push(replace(index, index + length + 1, ""));
        } else if EXITS.iter().any(|exit| line.starts_with(exit)) {
            let alterations = ALTERATIONS.iter().filter(|(op, from, _)| line.starts_with(op) && line.contains(from));
            let altered = alterations.map(|(_, from, to)| line.replacen(from, to, 1));
            let changes = [String::new(), format!("{line}\n{line}")].into_iter().chain(altered);
            mutants.extend(changes.map(|change| replace(index, index + 1, &change)));
        }
    }
    mutants
}
