//! Orders sources so that each module is compiled before its users.

use std::collections::HashMap;

/// The modules and submodules that a source defines and needs, in lower case.
#[derive(Debug, Default, PartialEq, Eq)]
pub(super) struct Modules {
    defined: Vec<String>,
    used: Vec<String>,
}

impl Modules {
    /// Finds them without preprocessing, so it lists those of every conditional branch.
    pub(super) fn scan(text: &[u8]) -> Self {
        let text = String::from_utf8_lossy(text).to_ascii_lowercase();
        let lines =
            text.lines().map(|line| line.trim_start().trim_start_matches("!$ ").split('!').next().unwrap_or_default());
        let code: String = lines
            .map(|line| line.trim_end().strip_suffix('&').map_or(format!("{line};"), |it| format!("{it} ")))
            .collect();
        let mut modules = Self::default();
        for statement in code.split(';') {
            let words =
                statement.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty());
            match words.take(5).collect::<Vec<_>>()[..] {
                ["module", name] => modules.defined.push(name.into()),
                ["use", "non_intrinsic", name, ..] | ["use", name, ..] => modules.used.push(name.into()),
                ["submodule", root, ref parent @ .., name] => {
                    modules.defined.push(format!("{root}:{name}"));
                    modules.used.push(parent.first().map_or(root.into(), |parent| format!("{root}:{parent}")));
                }
                _ => {}
            }
        }
        modules
    }
}

/// Groups the indices of `sources` into waves, each of which needs only the waves before it.
pub(super) fn waves(sources: &[Modules]) -> Vec<Vec<usize>> {
    let mut definers = HashMap::new();
    for (index, source) in sources.iter().enumerate() {
        for name in &source.defined {
            definers.entry(name).or_insert(index);
        }
    }
    let (mut users, mut missing) = (vec![Vec::new(); sources.len()], vec![0usize; sources.len()]);
    for (index, source) in sources.iter().enumerate() {
        for &definer in
            source.used.iter().filter(|name| !source.defined.contains(name)).filter_map(|name| definers.get(name))
        {
            users[definer].push(index);
            missing[index] += 1;
        }
    }
    let mut waves = Vec::new();
    let mut ready: Vec<_> = (0..sources.len()).filter(|&index| missing[index] == 0).collect();
    loop {
        if ready.is_empty() {
            // A cycle may exist only between branches of the preprocessor, so it is for flang to judge.
            let Some(index) = missing.iter().position(|&count| count > 0) else { return waves };
            missing[index] = 0;
            ready.push(index);
        }
        let wave = std::mem::take(&mut ready);
        for &user in wave.iter().flat_map(|&index| &users[index]) {
            ready.extend((missing[user] == 1).then_some(user));
            missing[user] = missing[user].saturating_sub(1);
        }
        waves.push(wave);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn order(texts: &[&str]) -> Vec<Vec<usize>> {
        waves(&texts.iter().map(|text| Modules::scan(text.as_bytes())).collect::<Vec<_>>())
    }

    #[test]
    fn users_follow_their_modules() {
        let main = "program p; USE, non_intrinsic :: &\n  Grid, only: n\nend";
        let grid = "module grid ! of cells\n use kinds\n interface f\n module procedure g\n end interface\nend module";
        assert_eq!(
            order(&[main, "submodule (grid) body", grid, "module kinds\n! use grid"]),
            [vec![3], vec![2], vec![0, 1]]
        );
    }

    #[test]
    fn a_cycle_is_broken() {
        assert_eq!(order(&["module a\nuse b", "module b\nuse a"]), [[0], [1]]);
    }
}
