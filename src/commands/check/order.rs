//! Orders sources so that each module is compiled before its users.

use std::collections::HashMap;

use crate::frontend::outline::Outline;

/// Groups the indices of `sources` into waves, each of which needs only the waves before it.
pub(super) fn waves(sources: &[Outline]) -> Vec<Vec<usize>> {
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
        waves(&texts.iter().map(|text| Outline::of(text.as_bytes(), crate::frontend::Syntax::FREE)).collect::<Vec<_>>())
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
